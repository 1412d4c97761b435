//! Assumes that the clocks agree and that delay stays within a known wait. Answers on time even in silence.

use straggler_core::{Arguments, Family, FixedWait, Kind, Parameter};

pub(crate) fn kind() -> Kind {
    let summary = "Closes a window at its end plus `wait` on the arrival clock";
    Kind::new("timeout", Family::Punctuation, summary, |arguments, _| timeout(arguments))
        .with_fixed_wait(|arguments| timeout(arguments).map(Some))
        .with_gist("closes windows by the clock")
        .with(Parameter::duration("wait", "The delay to allow for"))
}

fn timeout(arguments: &Arguments) -> Result<FixedWait, String> {
    arguments.duration("wait").map(FixedWait::Timeout)
}
