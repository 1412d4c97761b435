//! Every event in JSON is read or counted, wherever in a document it stands.

use crate::common::*;

fn event(time: u32) -> String {
    format!(r#"{{"event_time": {time}, "arrival_time": {}}}"#, time + 1)
}

/// `@` stands for an event.
fn document(pattern: &str) -> Desk {
    let text: String =
        pattern.split('@').zip(0..).map(|(part, n)| if n == 0 { part.into() } else { event(n) + part }).collect();
    holding("t", text)
}

#[test]
fn events_are_found_at_any_depth_and_in_any_number() {
    for pattern in [
        r#"{"a": [{"b": [@, @]}, {"b": []}, {"b": [@]}]}"#,
        r#"{"a": [{"b": @}, {"b": [@, @]}, {"b": null}, {"b": ""}, {"b": {}}]}"#,
        r#"[{"a": [@, @]}, {"a": [@]}]"#,
        r#"{"a": [[@, @], [@]]}"#,
        "[[@, @], [@]]",
        "{\"a\": @}\n{\"a\": [@]}\n{\"a\": [@]}\n",
        r#"{"links": [{"to": 1}, {"to": 2}], "a": [@, @, @], "more": [[1], [2]]}"#,
    ] {
        assert_eq!(document(pattern).json("profile t --unit s --json")["events"], 3, "{pattern}");
    }
    assert_eq!(fault("json-page-with-one-object-dropped").json("profile t.json --json")["events"], 3);
    assert_eq!(fault("json-nested-hint-dead-end").json("profile t.json --json")["events"], 200);
}

#[test]
fn what_stands_in_place_of_events_is_refused_or_counted() {
    let desk = document("{\"a\": [@, @]}\n{\"a\": \"busy\"}\n{\"error\": 429}\n");
    desk.refuses("profile t --unit s", &["record 3", "not a JSON object"]);
    let profile = desk.json("profile t --unit s --json --bad-rows skip");
    assert_says(&profile, &["skipped 1 row", "1 eventless document, the first at"]);
}

#[test]
fn an_event_outside_the_lists_is_not_passed_over() {
    document("{\"a\": [@, @]}\n@\n").refuses("profile t --unit s --records a", &["outside the list"]);
    document(r#"{"by": {"a": [@, @], "b": @}}"#).refuses("profile t --unit s", &["--records 'by.*'"]);
}

#[test]
fn a_hint_reads_all_the_events() {
    let desk = fault("otlp-first-record-only");
    desk.refuses("profile in.jsonl", &["hold times are: timeUnixNano, observedTimeUnixNano"]);
    let times = "--event-time timeUnixNano --arrival-time observedTimeUnixNano --json";
    let all = figures(&desk.json(&format!("profile in.jsonl {times}")));
    assert_eq!([all[0], all[1], all[3]], [100.0, 19.0, 30.0]);
    assert_eq!(fault("otlp-document-refused").json(&format!("profile in.json {times}"))["events"], 10);

    let item = "resourceLogs.0.scopeLogs.0.logRecords.0";
    desk.refuses(
        &format!("profile in.jsonl --event-time {item}.timeUnixNano --arrival-time {item}.observedTimeUnixNano"),
        &["--records resourceLogs.scopeLogs.logRecords", "--event-time timeUnixNano"],
    );
    let first_only = "profile cw1.json --event-time events.0.timestamp --arrival-time events.0.ingestionTime";
    fault("cloudwatch-first-only").refuses(first_only, &["--records events"]);

    for pattern in
        [r#"{"by": {"x": {"a": [@, @]}, "j.doe": {"a": [@]}}}"#, r#"{"by": {"x": {"a": [@, @]}, "y": {"a": @}}}"#]
    {
        document(pattern).refuses("profile t --unit s", &["--records 'by.*.a'"]);
        assert_eq!(document(pattern).json("profile t --unit s --json --records by.*.a")["events"], 3);
    }
}

#[test]
fn events_that_each_stand_under_a_name_are_not_read_in_part() {
    let event = r#"{"sent": 1741082400, "came": 1741082401}"#;
    let desk = holding("t", format!(r#"{{"orders": {{"a": {event}, "b": {event}, "c": {event}}}}}"#));
    for flags in ["", "--event-time orders.a.sent --arrival-time orders.a.came"] {
        desk.refuses(&format!("profile t {flags}"), &["--records 'orders.*'"]);
    }
    assert_eq!(desk.json("profile t --json --records orders.* --event-time sent --arrival-time came")["events"], 3);
}

#[test]
fn a_pages_id_is_not_that_of_its_events() {
    let page = r#"{"id": 1, "source": "x", "a": [{"time": 1, "received": 2}, {"time": 1, "received": 3}]}"#;
    let profile = holding("t", page).json("profile t --unit s --json");
    assert_eq!(profile["sources"][0]["source"], "x");
    assert!(!profile["inferred"].to_string().contains("`id`"), "{profile}");
}

#[test]
fn batches_with_times_of_their_own_are_not_taken_for_the_events() {
    let desk = document(&"{\"event_time\": 1, \"arrival_time\": 9, \"batch\": [@, @]}\n".repeat(2));
    desk.refuses("profile t --unit s", &["--records batch", "--records ''"]);
    assert_eq!(desk.json("profile t --unit s --json --records batch")["events"], 4);
    assert_eq!(desk.json("profile t --unit s --json --records=")["events"], 2);
}

#[test]
fn a_field_beside_the_array_is_a_column() {
    let flags = "--event-time vehicle.timestamp --arrival-time header.timestamp --json";
    // The vehicles' times are 10, 60, 5, 90 and 20 s before the header's.
    assert_eq!(
        figures(&fault("gtfs-header-time").json(&format!("profile in.json.gz {flags}"))),
        [5.0, 3.0, 5.0, 90.0, 85.0]
    );

    let stamped = r#"{"ts": 0, "received": 10, "a": [{"time": 1}, {"time": 2}]}"#;
    holding("t", stamped).refuses("profile t --unit s", &["--records a", "--records ''"]);
    assert_eq!(
        figures(&holding("t", stamped).json("profile t --unit s --json --records a")),
        [2.0, 0.0, 8.0, 9.0, 0.0]
    );
    assert_eq!(holding("t", stamped.replace("ts", "event_time")).json("profile t --unit s --json")["events"], 1);
    let keyed = r#"{"key": "a", "a": [@, {"event_time": 1, "arrival_time": 2, "key": "a"}]}"#;
    assert_eq!(document(keyed).json("profile t --unit s --json")["keys"], 1);

    // A field may follow the array, and holds for its own object alone.
    let first = r#"{"by": [{"a": [{"time": 1}, {"time": 2}], "name": "x"}, {"a": [{"time": 3}]}], "received": 10}"#;
    let second = r#"{"received": 20, "by": [{"name": "y", "a": [{"time": 4}]}]}"#;
    let profile = holding("t", format!("{first}\n{second}")).json("profile t --unit s --json --source by.name");
    assert_eq!(figures(&profile), [4.0, 0.0, 7.0, 16.0, 0.0]);
    let sources = profile["sources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|source| format!("{} {}", source["source"], source["events"]));
    assert_eq!(Vec::from_iter(sources), [r#""x" 2"#, r#""" 1"#, r#""y" 1"#]);
}

#[test]
fn a_field_counts_however_late_it_first_appears() {
    fault("json-field-after-1000-records").refuses("check s.toml", &["line 1:", "`value` is missing"]);
    let late = r#"{"event_time": 7, "arrival_time": 8, "Key": "a"}"#;
    for (start, between, end) in [("", "\n", ""), ("[", ",", "]"), ("{\"a\": [", ",\n", "]}"), ("INFO ", "\nINFO ", "")]
    {
        let records = Vec::from_iter((0..3000).map(event).chain([late.into(), event(9)]));
        let desk = holding("t", format!("{start}{}{end}\n", records.join(between)));
        let profile = desk.json("profile t --unit s --json");
        assert_eq!([&profile["events"], &profile["keys"]], [3002, 2], "{start}");
    }
}

#[test]
fn keys_that_are_objects_in_some_records_stay_apart() {
    let lines = [r#""a""#, r#"{"n": 1}"#, r#"{"n": 2}"#]
        .map(|key| format!("{{\"event_time\": 1, \"arrival_time\": 2, \"key\": {key}}}\n"));
    assert_eq!(holding("t", lines.concat()).json("profile t --unit s --json")["keys"], 3);
}
