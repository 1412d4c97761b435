//! The Rust API, as a program outside the crate uses it.

use straggler::{Family, FixedWait, Kind, Parameter, Registry, Scenario};

use crate::common::*;

#[test]
fn a_program_learns_what_was_skipped_and_inferred() {
    let rows = "event_time_ms,arrival_time_ms\n1,1\nsoon,2\n";
    let text = format!(
        "trace = {{ bad_rows = 'skip', value = '', rows = '''{rows}''' }}\nquery = {{ {SUM_10S} }}\nhandler = [{{ kind = 'timeout', wait = 0 }}]"
    );
    let results = Scenario::from_toml(&text).unwrap().run(&Registry::default()).unwrap();
    assert!(results.warnings()[0].contains("skipped 1 row, the first at line 3"), "{:?}", results.warnings());
    assert!(
        results.notes().iter().any(|note| note.contains("`event_time_ms` is inferred to be in ms")),
        "{:?}",
        results.notes()
    );
}

#[test]
fn a_parameter_cannot_take_a_name_that_a_scenario_reads_itself() {
    for name in ["kind", "name", "optional", "late", "revise", "variant"] {
        let kind = Kind::new("mine", Family::Custom, "", |_, _| Ok(FixedWait::Timeout(0)));
        let refusal = Registry::default().add(kind.with(Parameter::flag(name, ""))).err();
        assert!(refusal.is_some_and(|error| error.to_string().contains("this name is taken")), "{name}");
    }
}
