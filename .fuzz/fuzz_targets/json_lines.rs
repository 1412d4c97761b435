//! Nested fields.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let keys = [("event_time", "a.b"), ("arrival_time", "c.0"), ("unit", "s"), ("bad_rows", "skip")];
    straggler_fuzz::read_trace(&[b"{", bytes].concat(), &keys);
});
