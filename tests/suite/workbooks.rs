//! A sheet reads like the same table in CSV.

use crate::common::*;

#[test]
fn a_number_is_a_name_as_it_is_shown() {
    let desk = fault("xlsx-decimal-keys");
    assert_eq!(desk.json("profile in.xlsx --where version=2.5 --json")["events"], 3);
    let sources = desk.json("profile in.xlsx --source version --json")["sources"].to_string();
    assert!(sources.contains("\"1.5\""), "{sources}");
}

#[test]
fn a_merged_name_stands_in_each_of_its_rows() {
    let desk = fault("xlsx-merged-key-cells");
    desk.ok("run s.toml --out out --no-plots --detail");
    let windows = desk.csv("out/windows.csv");
    assert_eq!(windows.len(), 3);
    // pandas gives these sums for the frame that it saved.
    for (key, sum) in [("Bern", 76328.18), ("Basel", 65470.96), ("Zurich", 68043.18)] {
        assert_near(windows.iter().find(|window| window.text("key") == key).unwrap().number("truth"), sum, 1e-6);
    }
}

/// `tests/faults/merged-amount.xlsx` has one total of 30 merged over the rows 2 and 3. Their keys are `a` and `a `.
#[test]
fn a_merged_amount_is_not_added_up_twice() {
    let desk = holding("t", std::fs::read(project("tests/faults/merged-amount.xlsx")).unwrap());
    desk.refuses("tune t --unit s --window 1s --aggregate sum", &["row 3", "merged cell"]);
    let profile = desk.json("profile t --unit s --json");
    assert_eq!([&profile["events"], &profile["keys"]], [2, 1]);
}

/// In `tests/faults/tall-header.xlsx` the names of the times span two rows. `key` and `value` stand under `Reading`.
#[test]
fn a_header_may_be_two_rows_tall() {
    let desk = holding("t", std::fs::read(project("tests/faults/tall-header.xlsx")).unwrap());
    let profile = desk.json("profile t --unit s --json");
    assert_eq!([&profile["events"], &profile["keys"]], [2, 2]);
}
