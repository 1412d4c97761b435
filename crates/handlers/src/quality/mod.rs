//! Quality-driven handlers find the wait from a goal. `docs/quality.md` explains `quality`, which is all but one file here.

mod account;
pub(super) mod aq_k_slack;
mod base;
mod beat;
mod budget;
mod cohort;
mod gaps;
mod goal;
pub(super) mod handler;
mod judge;
mod keys;
mod pace;
mod race;
mod rules;
mod sources;
mod windows;

use straggler_core::{Arguments, Context, Parameter};

fn tolerance() -> Parameter {
    Parameter::share("tolerance", "The relative error that a first result may have")
}

fn confidence() -> Parameter {
    Parameter::share("confidence", "The share of first results that must be within `tolerance`").default("95%")
}

fn read_confidence(arguments: &Arguments) -> Result<f64, String> {
    let confidence = Some(arguments.number("confidence")?).filter(|confidence| 0.0 < *confidence && *confidence < 1.0);
    confidence.ok_or("no wait can promise a `confidence` of 100%, and 0 needs none. Use a share between them".into())
}

fn refuse_rollup(context: &Context<'_>) -> Result<(), String> {
    let why = "it would meet its goal for the first stage, while the results are the rollup's. \
               Use `quality` with `latency`, or another handler";
    if context.has_rollup() { Err(why.into()) } else { Ok(()) }
}
