//! Nothing is assumed of a trace that changes the answer: not its values, and not which rows are one event.

use crate::common::*;

/// The truth of the one window that holds all of `t`.
#[track_caller]
fn truth(desk: &Desk, aggregate: &str, flags: &str) -> f64 {
    let query = format!("window = {{ kind = 'tumbling', size = '1h' }}, aggregate = '{aggregate}'");
    let handler = "handler = [{ kind = 'timeout', wait = '1m' }]";
    desk.write("s.toml", format!("trace = {{ path = 't', unit = 's' }}\nquery = {{ {query} }}\n{handler}"));
    desk.ok(&format!("run s.toml --out out --no-plots --detail {flags}"));
    desk.csv("out/windows.csv").iter().map(|window| window.number("truth")).sum()
}

#[test]
fn only_a_count_does_without_a_column_of_values() {
    let desk = fault("run-silent-without-value-column");
    for aggregate in ["sum", "mean", "min", "max", "first", "last", "ohlc", "distinct"] {
        let parts = ["t.csv", "--value amount", "are: amount.", "value = \"\""];
        desk.refuses(&format!("check s.toml --set query.aggregate={aggregate}"), &parts);
        desk.refuses(&format!("tune t.csv --window 1s --aggregate {aggregate}"), &parts);
    }
    desk.refuses("check s.toml --set vary={'query.aggregate'=['count','max']}", &["--value amount"]);
    desk.ok("check s.toml --set query.aggregate=count");

    let desk = holding("t", "event_time,arrival_time,amount\n1,2,5\n2,3,7\n");
    assert_eq!(truth(&desk, "sum", "--set trace.value=amount"), 12.0);
    assert_eq!(truth(&desk, "sum", "--set trace.value="), 2.0);
}

#[test]
fn a_count_includes_the_rows_that_have_no_value() {
    let desk = holding("t", "event_time,arrival_time,value\n1,2,5\n2,3,\n3,9,NA\n");
    assert_eq!(truth(&desk, "count", ""), 3.0);
    desk.refuses("check s.toml --set query.aggregate=sum", &["line 3", "missing"]);
    desk.ok("profile t --unit s --no-plots --scenario starter.toml");
    assert!(desk.ok("run starter.toml --no-plots").out.contains("3 events"));
}

#[test]
fn distinct_tells_apart_what_a_float_cannot() {
    let desk = fault("distinct-merges-long-ids");
    let tuned = |file| desk.json(&format!("tune {file} --window 1s --aggregate distinct --value user_id --json"));
    assert_eq!(tuned("long.csv")["bound_s"], tuned("short.csv")["bound_s"]);
    assert!(tuned("long.csv")["bound_s"].as_f64().unwrap() > 0.0);

    for (cells, different) in [
        ("9007199254740992 9007199254740993 9007199254740992 -9007199254740993", 3.0),
        ("340282366920938463463374607431768211455 340282366920938463463374607431768211454", 2.0),
        ("0.100000000000000000001 0.100000000000000000002", 2.0),
        ("ann bob ann 10.0.0.1 10.0.0.2 7", 5.0),
        ("1 1.0 1e0 2", 2.0),
        ("00501 501", 2.0),
    ] {
        let rows: String = cells.split(' ').map(|cell| format!("1,2,{cell}\n")).collect();
        let desk = holding("t", format!("event_time,arrival_time,value\n{rows}"));
        assert_eq!(truth(&desk, "distinct", ""), different, "{cells}");
    }
}

#[test]
fn orders_and_payments_that_share_a_number_are_all_events() {
    let desk = fault("ids-collide-across-sources");
    let said = desk.ok("run s.toml --out out --no-plots").err;
    assert!(said.contains("`id` repeats in 1,001 rows") && said.contains("--id id"), "{said}");
    let summary = &desk.csv("out/summary.csv")[0];
    assert_eq!(["windows", "spurious", "first_exact"].map(|score| summary.number(score)), [1600.0, 0.0, 1.0]);
}

#[test]
fn a_quoted_space_tells_rows_apart_in_whichever_column_it_stands() {
    // Each id has two rows, which differ in one of twelve columns.
    let cells = |spaced: u8| (0..12).map(|column| if column == spaced { ",\" a\"" } else { ",a" }).collect::<String>();
    let rows: String = (0..12).map(|id| format!("1,2,{id}{}\n1,3,{id}{}\n", cells(12), cells(id))).collect();
    let header: String = (0..12).map(|column| format!(",note{column}")).collect();
    assert_eq!(truth(&holding("t", format!("event_time,arrival_time,id{header}\n{rows}")), "count", ""), 24.0);
}

#[test]
fn an_id_that_was_not_named_removes_plain_copies_alone() {
    // The second row is a copy of the first, and the fourth of the third. The last differs in its time.
    let rows = [(1, 2, "a"), (1, 3, "a"), (1, 4, "b"), (1, 5, "b"), (2, 6, "a")];
    let lines =
        |line: &dyn Fn(u8, u8, &str) -> String| rows.map(|(time, arrival, note)| line(time, arrival, note)).join("\n");
    let padding = |cell: &str| (0..20).map(|n| format!("{cell}{n},")).collect::<String>();
    for (text, flags) in [
        (
            format!(
                "event_time,arrival_time,id,{}note\n{}",
                padding("c"),
                lines(&|t, a, note| format!("{t},{a},7,{}{note}", padding("")))
            ),
            "",
        ),
        (
            lines(&|t, a, note| {
                format!(r#"{{"event_time": {t}, "arrival_time": {a}, "id": 7, "x": [{{"y": "{note}"}}]}}"#)
            }),
            "",
        ),
        (
            lines(&|t, a, note| {
                format!(r#"{{"rows": [{{"event_time": {t}, "arrival_time": {a}, "id": 7}}], "shop": "{note}"}}"#)
            }),
            "",
        ),
        (
            lines(&|t, a, note| format!(r#"INFO {{"event_time": {t}, "arrival_time": {a}, "id": 7, "x": "{note}"}}"#)),
            "",
        ),
        (
            format!("event_time|id|body\n{}", lines(&|t, a, note| format!(r#"{t}|7|{{"at": {a}, "x": "{note}"}}"#))),
            "--set trace.arrival_time=body.at",
        ),
    ] {
        let desk = holding("t", &text);
        assert_eq!(truth(&desk, "count", &format!("{flags} --set handler.0.dedupe=true")), 3.0, "{text}");
        assert_eq!(
            column(&desk.csv("out/events.csv"), "fate"),
            ["on_time", "duplicate", "on_time", "duplicate", "on_time"]
        );
        assert_eq!(truth(&desk, "count", &format!("{flags} --set trace.id=id")), 1.0, "{text}");
        // An export has no column for the note.
        desk.ok(&format!("generate s.toml --out export.csv {flags}"));
        assert_eq!(truth(&desk, "count", "--set trace.path=export.csv"), 3.0, "{text}");
    }
}

#[test]
fn a_folders_column_keeps_rows_apart_too() {
    let desk = holding("t/table=orders/a.csv", "event_time,arrival_time,id\n1,2,7\n");
    desk.write("t/table=payments/a.csv", "event_time,arrival_time,id\n1,3,7\n");
    desk.write("t/table=payments/b.csv", "id,event_time,arrival_time\n7,1,4\n");
    assert_eq!(truth(&desk, "count", ""), 2.0);
}

#[test]
fn rows_that_differ_in_a_column_that_was_not_read_are_no_duplicates() {
    let desk = fault("false-duplicates");
    let warnings = || desk.json("profile in.csv --json")["warnings"].to_string();
    assert!(!warnings().contains("duplicates"), "{}", warnings());
    desk.write("in.csv", desk.read("in.csv") + "1772409600000,1772409699000,o1\n");
    assert!(warnings().contains("duplicates: 1 event") && warnings().contains("repeats line 3"), "{}", warnings());
}
