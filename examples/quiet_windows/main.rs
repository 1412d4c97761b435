//! The whole `straggler` command, with one more handler that closes each window by its own rule.
//!
//! `cargo run --release --example quiet_windows -- handlers` lists it.

mod handler;

use std::process::ExitCode;

fn main() -> Result<ExitCode, straggler::Error> {
    let mut registry = straggler::Registry::default();
    registry.add(handler::kind())?;
    Ok(straggler::command_line(std::env::args_os(), &registry).into())
}

#[test]
fn each_window_is_answered_once_it_falls_quiet() {
    use straggler_core::{Aggregate, Incoming, Pipeline, Query, SECOND, Schema};

    let query = Query::tumbling(10 * SECOND, Aggregate::Count).unwrap();
    let mut pipeline =
        Pipeline::of_kind(&query, &Schema::of_sources(&["a"]), &handler::kind(), &[("quiet", "2s")]).unwrap();
    // Key 0 is quiet from its window's end on. Key 1 gets stragglers at 11 and 12, and one more that is too late.
    let emissions =
        [(1, 1, 0), (2, 2, 1), (8, 11, 1), (9, 12, 1), (7, 15, 1)].into_iter().flat_map(|(time, arrival, key)| {
            pipeline.push(Incoming { key, ..Incoming::new(time * SECOND, arrival * SECOND, 1.0) }).unwrap()
        });
    let told =
        emissions.map(|emission| (emission.window.key(), emission.value.unwrap().number(), emission.at / SECOND));
    assert_eq!(Vec::from_iter(told), [(0, 1.0, 12), (1, 3.0, 14)]);
}
