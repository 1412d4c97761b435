//! Encodings, lines, headers and fields.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    straggler::internals::read_trace(bytes, &[]);
    straggler::internals::read_trace(bytes, &[("unit", "ms"), ("bad_rows", "skip")]);
    straggler::internals::read_trace(bytes, &[("unit", "ms"), ("encoding", "shift_jis")]);
});
