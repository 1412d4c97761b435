//! What the last release promised. `python/tests/test_releases.py` checks the flags, the fields and the Python names.

use crate::common::*;

#[test]
fn handlers_keep_the_numbers_of_the_last_release() {
    for name in ["every-handler", "every-query", "new-handlers", "new-queries"] {
        let scenario = std::fs::read_to_string(project(&format!("tests/releases/0.2.0/{name}.toml"))).unwrap();
        let released = read_csv(project(&format!("tests/releases/0.2.0/{name}.csv")));
        let runs = Run::new(&scenario, "").table("runs");
        assert_eq!(runs.len(), released.len());
        for (run, released) in runs.iter().zip(&released) {
            // The changelog has the new estimator, the new `quality`, and that a sum keeps no bins.
            let is_approximate = |word| run.text("setting").contains(word);
            if is_approximate("compensate=true") || run.text("kind") == "quality" {
                continue;
            }
            // Overdue windows were left out of these.
            let has_changed = |column: &str| {
                let is_accuracy = ["error", "within", "exact"].iter().any(|end| column.ends_with(end))
                    && column != "first_absolute_error";
                (column == "peak_state" && is_approximate("histogram"))
                    || released.number("overdue") + run.number("overdue") > 0.0
                        && (is_accuracy || ["windows", "spurious", "recall", "overdue"].contains(&column))
            };
            for (column, value) in released.cells().filter(|(column, _)| !has_changed(column)) {
                assert_eq!(run.text(column), value, "{column} of {} in {name}", run.text("setting"));
            }
        }
    }
}
