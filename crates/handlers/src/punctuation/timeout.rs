//! Assumes that the clocks agree and that delay stays within a known wait. Answers on time even in silence.

use straggler_core::kind::Type;
use straggler_core::units::exact_duration;
use straggler_core::{Arguments, Context, Family, FixedWait, Kind, Nanos, Parameter};

pub(crate) fn kind() -> Kind {
    let summary = "Closes a window at its end plus `wait` on the arrival clock";
    Kind::new("timeout", Family::Punctuation, summary, |arguments, context| {
        read_wait(arguments, context).map(FixedWait::Timeout)
    })
    // The scores of a sweep are worked out from what arrives after a window's end. So an earlier answer is replayed.
    .with_fixed_wait(|arguments| arguments.duration("wait").map(|wait| (wait >= 0).then_some(FixedWait::Timeout(wait))))
    .with_gist("closes windows by the clock")
    .with(wait())
}

/// The parameter of a handler that answers by the arrival clock.
pub(crate) fn wait() -> Parameter {
    Parameter::new("wait", Type::Offset, "The wait after a window's end; if negative, it answers before the end")
}

pub(crate) fn read_wait(arguments: &Arguments, context: &Context<'_>) -> Result<Nanos, String> {
    let wait = arguments.duration("wait")?;
    if wait < 0 {
        let size = context.grid("a negative `wait` needs an end that is known in advance")?.size();
        if wait < -size {
            let [wait, least] = [wait, -size].map(exact_duration);
            return Err(format!("a `wait` of {wait} would answer a window before it starts. Use {least} or more"));
        }
    }
    Ok(wait)
}
