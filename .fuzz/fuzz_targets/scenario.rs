//! Scenarios, durations, rates, sweeps and dotted keys; small scenarios are run too.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A path would make the fuzzer read this machine's files, and an escape could spell one.
    if !text.contains("path") && !text.contains('\\') {
        let set = text.lines().next().and_then(|line| line.strip_prefix('#')?.split_once('='));
        straggler_fuzz::try_scenario(text, set.as_slice());
    }
});
