//! Arrays, documents, objects run together, JSON inside a string, and lines with fields before their JSON.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let always = [("unit", "s"), ("bad_rows", "skip")];
    for keys in [
        &[("event_time", "a"), ("arrival_time", "b")][..],
        &[("event_time", "a"), ("arrival_time", "b"), ("records", "c"), ("where", "d!=1")],
        &[("event_time", "a"), ("arrival_time", "c.*.b"), ("records", "c.*.d")],
        &[],
        &[("event_time", "c.a"), ("arrival_time", "1")],
    ] {
        straggler_fuzz::read_trace(bytes, &[keys, &always].concat());
    }
});
