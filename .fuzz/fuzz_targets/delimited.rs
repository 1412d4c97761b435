//! Encodings, lines, headers and fields.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    straggler_fuzz::read_trace(bytes, &[]);
    straggler_fuzz::read_trace(bytes, &[("unit", "ms"), ("bad_rows", "skip")]);
    straggler_fuzz::read_trace(bytes, &[("unit", "ms"), ("encoding", "shift_jis")]);
});
