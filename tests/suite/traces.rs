//! A trace gives the same events however it was saved, or a message that names the cause.

use std::io::Write;

use crate::common::*;

const CLEAN: &str = "event_time,arrival_time,key,value\n\
                     2024-01-13T10:00:00.5Z,2024-01-13T10:00:02Z,Zürich,1234.5\n\
                     2024-01-13T10:00:01Z,2024-01-13T10:00:01.25Z,Bern,-2\n";

/// The clean file's events in arrival order. 2024-01-13 10:00 UTC is 1,705,140,000 s after the epoch.
const EVENTS: [&str; 2] =
    ["1705140001000000000 1705140001250000000 Bern -2", "1705140000500000000 1705140002000000000 Zürich 1234.5"];

fn desk(bytes: impl AsRef<[u8]>) -> Desk {
    let desk = Desk::with(&format!(
        "trace.path = \"t\"\nquery = {{ {SUM_10S} }}\nhandler = [{{ kind = \"timeout\", wait = 0 }}]"
    ));
    desk.write("t", bytes);
    desk
}

#[track_caller]
fn events(bytes: impl AsRef<[u8]>, flags: &str) -> (Vec<String>, String) {
    let desk = desk(bytes);
    let said = desk.ok(&format!("run s.toml --out out --no-plots --detail {flags}")).err;
    let line =
        |row: &Row| ["event_time_ns", "arrival_time_ns", "key", "value"].map(|column| row.text(column)).join(" ");
    (desk.csv("out/events.csv").iter().map(line).collect(), said)
}

#[test]
fn the_ordinary_ways_of_saving_give_the_same_events() {
    let utf16 = |bom: &str, order: fn(u16) -> [u8; 2]| {
        format!("{bom}{CLEAN}").encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let texts = [
        CLEAN.into(),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n,,,\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', "  "),
        CLEAN.replace(',', ";").replace("1234.5", "1.234,5"),
        CLEAN.replace("1234.5", "\"1,234.5\"").replace("Bern", " \"Bern\" "),
        format!("sep=,\nExport of 14 January, page 1\n\n{CLEAN}# the end\n{}", CLEAN.lines().next().unwrap()),
        CLEAN.replace("event_time,arrival_time,key,value", " Event Time ,ARRIVAL-TIME (UTC),Key,VALUE"),
        CLEAN.replace("event_time,arrival_time", "created_at,ingestedAt"),
        CLEAN.replace("2024-01-13T", "13/01/2024 ").replace('Z', "").replace("ürich", "Zürich"),
        CLEAN.replace("2024-01-13T10", "1/13/2024 11").replace("Z,", "+01:00,"),
        "event_time,arrival_time,key,value\n1705140000.5,1705140002000,Zürich,1234.5\n1705140001,1.70514000125E12,Bern,-2\n".into(),
        "{\"event_time\": 1705140000500000000, \"arrival_time\": \"2024-01-13 10:00:02\", \"key\": \"Z\\u00fcrich\", \"value\": 1234.5, \"x\": [{}]}\n\n\
         {\"value\": \"-2\", \"key\": \"Bern\", \"arrival_time\": \"2024-01-13 10:00:01.25\", \"event_time\": 1705140001000000000}"
            .into(),
    ];
    let packed = [gzip(CLEAN.as_bytes()), [gzip(&CLEAN.as_bytes()[..50]), gzip(&CLEAN.as_bytes()[50..])].concat()];
    let encoded = [
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        CLEAN.chars().map(|c| c as u8).collect(),
    ];
    desk(utf16("", u16::to_be_bytes)).refuses("check s.toml", &["UTF-16", "--encoding"]);
    assert_eq!(events(utf16("", u16::to_be_bytes), "--set trace.encoding=utf-16be").0, EVENTS);
    for bytes in texts.map(String::into_bytes).into_iter().chain(packed).chain(encoded) {
        assert_eq!(events(&bytes, "").0, EVENTS, "{}", String::from_utf8_lossy(&bytes));
    }
}

/// `tests/parquet/make.py` wrote these with PyArrow.
#[test]
fn parquet_gives_the_same_events_with_every_codec_and_type() {
    let files: Vec<_> =
        sorted_entries("tests/parquet").into_iter().filter(|path| path.extension().unwrap() == "parquet").collect();
    assert!(files.len() >= 6);
    for file in files {
        let nested = if file.ends_with("nested.parquet") { "--set trace.value=payload.value" } else { "" };
        let bytes = std::fs::read(&file).unwrap();
        assert_eq!(events(&bytes, nested).0, EVENTS, "{}", file.display());
        desk(&bytes[..bytes.len() - 20]).refuses("check s.toml", &["Parquet"]);
    }
}

#[test]
fn nested_fields_are_named_by_their_path() {
    let line = r#"{"meta": {"sent": 1.000000001, "hops": [{"at": 2}]}, "meta.key": "a", "value": 3}"#;
    let flags = "--set trace.event_time=meta.sent --set trace.arrival_time=meta.hops.0.at --set trace.key=meta.key --set trace.unit=s";
    assert_eq!(events(line, flags).0, ["1000000001 2000000000 a 3"]);
}

#[test]
fn what_was_inferred_is_said() {
    let said = events("ts;received;value\n1705140000;13.01.2024 10:00;1,5\n", "").1;
    let parts = ["`ts` is taken for the event time", "`ts` is inferred to be in s", "day first", "decimal comma"];
    assert!(parts.iter().all(|part| said.contains(part)), "{said}");
}

#[test]
fn a_cell_far_down_can_settle_a_column() {
    let text = format!(
        "event_time;arrival_time;value\n{}02/13/2024;02/13/2024;0,5\n",
        "01/02/2024;01/02/2024;1,250\n".repeat(1500)
    );
    assert_eq!(events(text, "").0[0], "1704153600000000000 1704153600000000000  1.25");
}

#[test]
fn an_ambiguous_file_names_the_flag_that_settles_it() {
    for (text, parts, flag) in [
        ("event_time,arrival_time\n5,6\n", &["line 2", "unit", "--unit"][..], "--unit s"),
        ("event_time,arrival_time\n2024011310,2024011311\n", &["line 2", "--time-format"], "--time-format %Y%m%d%H"),
        (
            "event_time,arrival_time\n01/02/2024,01/03/2024\n",
            &["line 2", "day or the month", "--date-order"],
            "--date-order mdy",
        ),
        (
            "event_time,arrival_time\n1/13/24,1/14/24\n",
            &["line 2", "four-digit year", "--time-format"],
            "--time-format %m/%d/%y",
        ),
        (
            "event_time;arrival_time;value\n2024-01-01;2024-01-01;1,234\n",
            &["line 2", "thousands", "--decimal"],
            "--decimal comma",
        ),
        (
            "time,created_at,received\n2024-01-01,2024-01-01,2024-01-01\n",
            &["ambiguous", "--event-time"],
            "--event-time time",
        ),
        (
            "when,arrival_time\n2024-01-01,2024-01-01\n",
            &["no column `event_time`", "when", "--event-time"],
            "--event-time when",
        ),
    ] {
        let desk = desk(text);
        desk.refuses("profile t --json", parts);
        assert_eq!(desk.json(&format!("profile t --json {flag}"))["events"], 1);
    }
}

#[test]
fn an_unusable_row_is_an_error_with_its_line_or_is_skipped_and_counted() {
    for (row, cause) in [
        ("NA,2024-01-13,a,1", "missing"),
        ("#N/A,2024-01-13,a,1", "missing"),
        ("#VALUE!,2024-01-13,a,1", "not a time"),
        ("2024-01-13,2024-01-13,a,null", "missing"),
        ("2024-01-13,2024-01-13,a,12 kg", "not a number"),
        ("2024-01-13,2024-01-13,a,1e999", "limit"),
        ("2024-02-30,2024-01-13,a,1", "calendar"),
        ("2024-01-13 10:00 EST,2024-01-13,a,1", "time zone"),
        ("9999-12-31,2024-01-13,a,1", "limit"),
        ("2024-01-13,2024-01-13,a", "this row has 3"),
        ("2024-01-13,2024-01-13,a,1,5", "this row has 5"),
        ("2024-01-13,2024-01-13,\"a\"b,1", "closing quote"),
    ] {
        let text = format!("{CLEAN}\n{row}\n");
        desk(&text).refuses("run s.toml", &["t, line 5", cause, "bad_rows = \"skip\""]);
        let (events, said) = events(&text, "--set trace.bad_rows=skip");
        assert!(events == EVENTS && said.contains("skipped 1 row, the first at line 5"), "{said}");
    }
}

#[test]
fn what_could_lose_or_misread_other_rows_is_never_skipped() {
    let rows = |rows: &str| format!("event_time;arrival_time;value\n{rows}");
    for (bytes, parts) in [
        (rows("2024-01-01;2024-01-01;\"1\n2024-01-01;2024-01-01;2\n").into_bytes(), &["line 2", "never closes"][..]),
        (
            rows("13/01/2024;13/01/2024;1\n01/14/2024;14/01/2024;1\n").into_bytes(),
            &["line 3", "order of day and month"],
        ),
        (
            rows("2024-01-01;2024-01-01;1.5\n2024-01-01;2024-01-01;2,5\n").into_bytes(),
            &["line 3", "another decimal mark"],
        ),
        (rows("1.70514E+12;1.70514E+12;1\n").into_bytes(), &["line 2", "lost its last digits"]),
        (gzip(CLEAN.as_bytes())[..60].to_vec(), &["cut short"]),
        (b"[{\"event_time\": 1, \"arrival_time\": 1},\n{\"event_time\": 2".to_vec(), &["line 2", "JSON"]),
        (rows("").into_bytes(), &["no events"]),
        (Vec::new(), &["empty"]),
    ] {
        desk(bytes).refuses("check s.toml --set trace.bad_rows=skip", parts);
    }
}

#[test]
fn an_inline_row_is_found_by_its_line_in_the_scenario() {
    let scenario = on_rows("event_time,arrival_time 1,1 x,2", SUM_10S, r#"handler = [{ kind = "timeout", wait = 0 }]"#);
    assert_eq!(scenario.lines().nth(8), Some("x,2"));
    Desk::with(&scenario).refuses("check s.toml", &["s.toml, line 9", "`x`"]);
}

#[test]
fn files_past_a_limit_are_refused() {
    desk(format!("{CLEAN}{}", "x".repeat(9 << 20))).refuses("check s.toml", &["line 4", "limit of 8,388,608 bytes"]);
    desk(format!("{}1{}", "{\"a\":".repeat(70), "}".repeat(70)))
        .refuses("check s.toml", &["line 1", "limit of 64 levels"]);
    let blanks = gzip(format!("{}\n", " ".repeat(1 << 20)).as_bytes());
    desk([gzip(CLEAN.as_bytes()), blanks.repeat(200)].concat()).refuses("check s.toml", &["limit of 200 times"]);
}

#[test]
fn a_trace_can_come_down_a_pipe() {
    let desk = Desk::new();
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(&gzip(CLEAN.as_bytes())).unwrap();
    drop(writer);
    let profile: serde_json::Value =
        serde_json::from_slice(&desk.command("profile - --json").stdin(reader).output().unwrap().stdout).unwrap();
    assert_eq!([&profile["events"], &profile["out_of_order"]], [2, 1]);
    assert_eq!(
        [
            &profile["delay_s"]["min"],
            &profile["delay_s"]["p50"],
            &profile["delay_s"]["max"],
            &profile["disorder_s"]["max"]
        ],
        [0.25, 0.25, 1.5, 0.5]
    );
}

#[test]
fn a_decimal_mark_is_judged_alike_however_late_it_comes() {
    for whole_rows in [3, 2500] {
        let file = |tail: &str| format!("event_time;arrival_time;value\n{}{tail}", "1;1;1\n".repeat(whole_rows));
        let last = |tail: &str| {
            let (events, said) = events(file(tail), "--set trace.unit=ns");
            (events[whole_rows].clone(), said)
        };
        let line = format!("line {}", whole_rows + 2);
        desk(file("2;2;1,234\n")).refuses("check s.toml --set trace.unit=ns", &[&line, "ambiguous"]);
        let (event, said) = last("2;2;1,234\n3;3;0,5\n");
        assert!(event == "2 2  1.234" && said.matches("decimal comma").count() == 1, "{event}: {said}");
        desk(file("2;2;1.234\n")).refuses("check s.toml --set trace.unit=ns", &[&line, "ambiguous", "--decimal"]);
        assert_eq!(last("2,0;2;-7\n3;3,0;2,5\n").0, "2 2  -7");
    }
}

#[test]
fn a_round_time_is_read_only_in_the_spelling_of_r_and_among_exact_ones() {
    let file = |exact: usize, round: &str| {
        format!("event_time,arrival_time,value\n{}{round},{round},1\n", "1705139999999,1705139999999,1\n".repeat(exact))
    };
    assert_eq!(events(file(1, "1.70514e+12"), "").0[1], "1705140000000000000 1705140000000000000  1");
    desk(file(1, "1.70514E+12")).refuses("check s.toml", &["line 3", "lost its last digits"]);
    desk(file(0, "1.70514e+12")).refuses("check s.toml", &["line 2", "lost its last digits"]);
}

#[test]
fn comments_may_hold_anything_and_a_key_may_start_with_a_hash() {
    let rows = "#general,1,2\n# restart, \"planned\n# restarted, see ticket, sorry\n# a,2,3\nKey,Event_Time,Arrival_Time\nb,3,4\n";
    let files = [
        format!("# columns: x,event_time,arrival_time\nkey,event_time,arrival_time\n{rows}{}", "\n".repeat(40)),
        format!("# key,event_time,arrival_time\n{}", rows.replace("Key,", "# key,")),
        format!("# hello\nkey,event_time,arrival_time\n{rows}").replace(',', " "),
    ];
    for file in files {
        assert_eq!(events(&file, "--set trace.unit=ns --set trace.value=").0, ["1 2 #general 1", "3 4 b 1"], "{file}");
    }
}
