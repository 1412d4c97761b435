//! Dates, zones, numbers and time formats, one to a line.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (pattern, cells) = text.split_once('\n').unwrap_or(("", text));
    let rows: String = cells.lines().map(|cell| format!("{cell}|{cell}|{cell}|{cell}\n")).collect();
    let trace = format!("event_time|arrival_time|value|sequence\n{rows}");
    let zoned = [("zone", "America/New_York"), ("value", ""), ("sequence", "")];
    for keys in [&[("sequence", "")][..], &[("unit", "w")], &[("time_format", pattern), ("value", "")], &zoned] {
        straggler_fuzz::read_trace(trace.as_bytes(), &[keys, &[("bad_rows", "skip")]].concat());
    }
});
