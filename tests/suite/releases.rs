//! What the last release promised. `python/tests/test_releases.py` checks the flags, the fields and the Python names.

use crate::common::*;

#[test]
fn handlers_keep_the_numbers_of_the_last_release() {
    for name in ["every-handler", "every-query", "more-handlers", "more-queries", "processing"] {
        let scenario = std::fs::read_to_string(project(&format!("tests/releases/0.3.0/{name}.toml"))).unwrap();
        let released = read_csv(project(&format!("tests/releases/0.3.0/{name}.csv")));
        let runs = Run::new(&scenario, "").table("runs");
        assert_eq!(runs.len(), released.len());
        for (run, released) in runs.iter().zip(&released) {
            for (column, value) in released.cells() {
                assert_eq!(run.text(column), value, "{column} of {} in {name}", run.text("setting"));
            }
        }
    }
}
