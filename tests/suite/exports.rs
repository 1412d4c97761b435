//! Exports as people have them: folders, JSON in its many shapes, Kafka dumps, workbooks and local times.

use crate::common::*;

/// These folders in `tests/faults/files` hold the same six events.
const SIX: [f64; 5] = [6.0, 2.0, 0.2, 7.5, 4.0];

#[test]
fn every_form_gives_the_same_six_events() {
    for (folder, words) in [
        ("arrow", "x.arrow"),
        ("cloudwatch-document", "cw.json"),
        ("cloudwatch-document", "cw.json --records events"),
        ("console-consumer", "console.txt --event-time ordered_at --arrival-time LogAppendTime"),
        ("debezium-snapshot", "dbz_snap.jsonl --event-time source.ts_ms --arrival-time ts_ms --where source.ts_ms!=0"),
        ("debezium-tombstone", "dbz_tomb.jsonl --event-time source.ts_ms --arrival-time ts_ms"),
        ("json-array", "arr.json"),
        ("json-no-newlines", "firehose.json"),
        ("json-pretty-objects", "pretty.json"),
        ("kcat-payload", "kcat.jsonl --event-time payload.ordered_at --arrival-time ts"),
        ("kibana-time", "kibana.csv"),
        ("part-folder", "parts"),
        ("part-folder", "parts/*.parquet"),
        ("spark-kafka-value", "sparkkafka.parquet --event-time value.ordered_at --arrival-time timestamp"),
        ("stamp-then-json", "prefixed.log --event-time tick.at --arrival-time 1"),
        ("xlsx", "x.xlsx"),
        ("zone-name", "trino.csv"),
        ("zstd", "x.csv.zst"),
    ] {
        assert_eq!(figures(&fault(folder).json(&format!("profile {words} --json"))), SIX, "{folder}");
    }
}

#[test]
fn a_known_format_that_is_not_read_is_named_with_its_conversion() {
    for (folder, file, parts) in [
        ("avro", "x.avro", ["Avro", "fastavro x.avro"]),
        ("bzip2", "base.csv.bz2", ["bzip2", "bzip2 -dc base.csv.bz2"]),
        ("orc", "x.orc", ["ORC", "pyarrow.orc"]),
        ("zip", "x.zip", ["zip archive", "unzip x.zip"]),
    ] {
        fault(folder).refuses(&format!("profile {file} --json"), &parts);
    }
}

#[test]
fn binary_files_that_were_joined_are_not_read_in_part() {
    fault("cat-parquet").shell("cat parts/*.parquet | $0 profile - --json").is_refusal(&["Parquet", "folder"]);
    fault("arrow").shell("cat x.arrow x.arrow | $0 profile - --json").is_refusal(&["Arrow", "folder"]);
}

#[test]
fn what_may_be_a_misreading_is_said() {
    let snapshot = "profile dbz_snap.jsonl --event-time source.ts_ms --arrival-time ts_ms --json";
    assert_says(&fault("debezium-snapshot").json(snapshot), &["9 rows stamped 0", "--where"]);

    let tuned = "tune dbz_snap.jsonl --event-time source.ts_ms --arrival-time ts_ms --window 1s";
    fault("debezium-snapshot").refuses(tuned, &["9 rows stamped 0", "--where 'source.ts_ms!=0'"]);

    let nan = fault("jsonl-nan").json("profile in.jsonl --json");
    assert_eq!([figures(&nan)[0], figures(&nan)[1], figures(&nan)[3]], [2.0, 0.0, 2.0]);
    assert_says(&nan, &["no value in 1 row"]);

    let days = fault("spreadsheet-serial").json("profile in.csv --unit d --json");
    assert_eq!((days["first_arrival"].as_str(), figures(&days)[3]), (Some("2025-03-14T12:00:00.000000000Z"), 10_800.0));
    assert_says(&days, &["spreadsheet"]);
}

#[test]
fn local_stamps_beside_utc_ones_are_not_simulated_until_their_zone_is_named() {
    let parquet = holding("in.csv", std::fs::read(project("tests/faults/local-beside-utc.parquet")).unwrap());
    for desk in [fault("local-stamps-no-zone"), parquet] {
        assert_says(&desk.json("profile in.csv --json"), &["have no offset", "--zone"]);
        desk.refuses("tune in.csv --window 1m", &["have no offset", "--zone"]);
        let zoned = desk.json("profile in.csv --json --zone America/New_York");
        assert_eq!([figures(&zoned)[1], figures(&zoned)[3]], [0.0, 2.0]);
        assert!(!zoned["warnings"].to_string().contains("zone"), "{zoned}");
    }
    let tuned = "tune in.csv --window 1m --loss 1% --zone America/New_York --json";
    assert_eq!(fault("local-stamps-no-zone").json(tuned)["bound_s"], 0.0);
}

#[test]
fn an_hour_that_occurs_twice_is_read_for_the_least_delay() {
    // On 2 November 2025, clocks in New York showed 01:30 at 05:30 UTC and again at 06:30.
    let rows = "2025-11-02 01:30:00,2025-11-02T05:30:01Z\n2025-11-02 01:30:00,2025-11-02T06:30:03Z\n";
    let desk = holding("t", format!("event_time,arrival_time\n{rows}"));
    let profile = desk.json("profile t --json --zone America/New_York");
    assert_eq!(figures(&profile), [2.0, 0.0, 1.0, 3.0, 0.0]);
    assert_says(&profile, &["occurred twice in 2 rows"]);
    desk.refuses("profile t --zone America/New_Yrok", &["--zone", "America/New_York"]);
}

#[test]
fn typed_parquet_columns_are_judged_by_their_type() {
    let parquet = |name| holding("t", std::fs::read(project(&format!("tests/faults/{name}.parquet"))).unwrap());
    parquet("time-of-day").refuses("profile t", &["time of day"]);
    let desk = parquet("float16");
    desk.write(
        "s.toml",
        format!("trace.path = 't'\nquery = {{ {SUM_10S} }}\nhandler = [{{ kind = 'timeout', wait = '5s' }}]"),
    );
    desk.ok("run s.toml --out out --no-plots --detail");
    assert_eq!(Vec::from_iter(desk.csv("out/events.csv").iter().map(|row| row.number("value"))), [-2.0, 1234.0]);
}

#[test]
fn folders_are_read_in_name_order_and_their_names_become_columns() {
    let desk = Desk::with(&format!(
        "trace = {{ path = 't', unit = 's', key = 'shop', value = '' }}\nquery = {{ {SUM_10S} }}\nhandler = [{{ kind = 'timeout', wait = 0 }}]"
    ));
    desk.write("t/shop=b%2Fc/part-0.csv", "arrival_time,event_time\n5,3\n");
    desk.write("t/shop=a/part-1.json.gz", gzip(br#"{"event_time": 2, "arrival_time": 5}"#));
    desk.write("t/shop=a/part-0.csv", "event_time,arrival_time\n1,5\n");
    for unread in ["t/_SUCCESS", "t/shop=a/.part-0.csv.crc", "t/_temporary/0/part-0.csv"] {
        desk.write(unread, "no events");
    }
    let events = |flags: &str| {
        desk.ok(&format!("run s.toml --out out --no-plots --detail {flags}"));
        let told = |row: &Row| format!("{} {}", row.text("key"), row.number("event_time_ns") / SECOND);
        Vec::from_iter(desk.csv("out/events.csv").iter().map(told))
    };
    assert_eq!(events(""), ["a 1", "a 2", "b/c 3"]);
    assert_eq!(events("--set trace.path=t/*/*.csv"), ["a 1", "b/c 3"]);
    assert_eq!(events("--set trace.where=shop!=a"), ["b/c 3"]);

    let before = desk.snapshot("t/shop=a");
    desk.attempt("run s.toml --no-plots --out t/shop=a").is_refusal(&["inside", "--out"]);
    assert_eq!(desk.snapshot("t/shop=a"), before);
    desk.write("t/shop=d/part-0.csv", "event_time,arrival_time\n1,5\nsoon,6\n");
    desk.refuses("check s.toml", &["t/shop=d/part-0.csv, line 3"]);
    desk.refuses("profile t/*.parquet", &["no file matches"]);
}

#[test]
fn every_condition_must_hold() {
    let desk = holding("t", "op,shop,event_time,arrival_time\nr,a,,\nc,a,1,2\nc,b,1,4\nu,a,1,8\n");
    let profile = desk.json("profile t --unit s --json --where op!=r --where shop=a");
    assert_eq!(figures(&profile), [2.0, 0.0, 1.0, 7.0, 0.0]);
    desk.refuses("profile t --unit s --where shop=c", &["keeps no row", "line 2"]);
    desk.refuses("profile t --unit s --where shpo=a", &["no column `shpo`", "shop"]);
    desk.refuses("profile t --unit s --where shop", &["COLUMN=VALUE"]);
}

#[test]
fn only_columns_that_hold_times_are_offered_and_all_of_them() {
    let payload = r#""{\"placed\": 1741082400000, \"paid\": \"2025-03-04T10:00:01Z\", \"cents\": 950}""#;
    let line = format!(r#"{{"partition": 3, "offset": 1741082400, "appended": 1741082402000, "payload": {payload}}}"#);
    let said = holding("t", line).attempt("profile t").err;
    assert!(said.contains("hold times are: appended, payload.placed, payload.paid\n"), "{said}");
}

#[test]
fn a_document_with_two_arrays_of_events_asks_which() {
    let array = |arrival| format!(r#"[{{"event_time": 1, "arrival_time": {arrival}}}]"#);
    let desk = holding("t", format!(r#"{{"tags": ["a"], "old": {}, "page": {{"new": {}}}}}"#, array(2), array(5)));
    desk.refuses("profile t --unit s", &["`old`", "`page.new`", "--records"]);
    assert_eq!(figures(&desk.json("profile t --unit s --json --records page.new"))[3], 4.0);
}

#[test]
fn the_limits_hold_for_every_form() {
    let event = r#""event_time": 1, "arrival_time": 2"#;
    let deep = format!("{}1{}", "[".repeat(70), "]".repeat(70));
    let long = format!("\"{}\"", "x".repeat(9 << 20));
    for (extra, limit) in [(&deep, "limit of 64 levels"), (&long, "limit of 8,388,608 bytes")] {
        let record = format!("{{{event}, \"x\": {extra}}}");
        for text in [
            format!("[{record}]"),
            format!("{{\"events\": [{record}]}}"),
            format!("{{{event}}}{record}"),
            format!("INFO {record}\n"),
        ] {
            holding("t", text).refuses("profile t --unit s", &[limit]);
        }
    }
    let inside = format!(r#"{{"arrival_time": 2, "p": "{{\"t\": 1, \"x\": {deep}}}"}}"#);
    holding("t", inside).refuses("profile t --unit s --event-time p.t", &["limit of 64 levels"]);

    let zstd = |bytes: &[u8]| ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest);
    let blanks = zstd(format!("{}\n", " ".repeat(1 << 20)).as_bytes());
    let bomb = [zstd(b"event_time,arrival_time\n1,2\n"), blanks.repeat(200)].concat();
    holding("t", bomb).refuses("profile t --unit s", &["limit of 200 times"]);

    // The limit is on a record, so an array on one line may be far longer.
    let array = format!("[{}{{{event}}}]", format!("{{{event}}},").repeat(300_000));
    assert_eq!(holding("t", array).json("profile t --unit s --json")["events"], 300_001);
}
