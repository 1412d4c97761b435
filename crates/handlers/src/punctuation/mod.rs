//! Punctuation passes events at once, and closes windows by a claim about time.

mod adwin;
pub(super) mod adwin_watermark;
pub(super) mod heartbeat;
mod key_clocks;
pub(super) mod percentile;
pub(super) mod sequence;
mod source_clocks;
pub(super) mod timeout;
pub(super) mod watermark;

use straggler_core::{Event, Operator, Parameter};

fn idle() -> Parameter {
    Parameter::period("idle", "A source or a key that is silent this long holds nothing back until it speaks")
        .optional()
}

fn strict() -> Parameter {
    Parameter::flag("strict", "Drop every event behind the watermark, even if its window is open").default("false")
}

#[inline(always)]
fn admit(event: Event, strict: bool, operator: &mut Operator) {
    if strict && event.time() < operator.key_watermark(event.key()) {
        operator.discard(event)
    } else {
        operator.pass(event)
    }
}
