//! A deterministic simulator that shows what each way of handling out-of-order events costs.
//!
//! A [`Scenario`] names a stream, a query and some handlers. Running it gives [`Results`]. To compare a handler of
//! your own, implement [`Handler`] and add it to the [`Registry`] as a [`Kind`]:
//!
//! ```
//! use straggler::{Event, Family, Handler, Kind, Nanos, Operator, Parameter, Registry, Scenario};
//!
//! /// Trusts each event's time, less a margin.
//! struct Trusting(Nanos);
//!
//! impl Handler for Trusting {
//!     fn on_event(&mut self, event: Event, operator: &mut Operator) {
//!         let watermark = event.time().saturating_sub(self.0);
//!         operator.pass(event);
//!         operator.advance(watermark);
//!     }
//! }
//!
//! let kind = Kind::new("trusting", Family::Custom, "Trusts event times", |arguments, _| {
//!     Ok(Trusting(arguments.duration("margin")?))
//! });
//! let mut registry = Registry::default();
//! registry.add(kind.with(Parameter::duration("margin", "How much to hold back")))?;
//!
//! let scenario = Scenario::from_toml(r#"
//!     query = { window = { kind = "tumbling", size = "10s" }, aggregate = "count" }
//!     handler = [{ kind = "trusting", margin = ["0s", "2s"] }]
//!
//!     [trace]
//!     unit = "s"
//!     rows = """
//!     event_time,arrival_time
//!     4,5
//!     11,12
//!     9,13
//!     14,15
//!     """
//! "#)?;
//! scenario.check_causality(&registry)?;
//! let results = scenario.run(&registry)?;
//!
//! assert_eq!(results.settings().last(), Some(("", "trusting margin=2s")));
//! // With no margin, the event at 11 s closes the first window before the one at 9 s has come.
//! assert_eq!(results.mean("", "trusting margin=0s", "first_error"), Some(0.5));
//! assert_eq!(results.mean("", "trusting margin=2s", "first_error"), Some(0.0));
//! assert_eq!(results.mean("", "trusting margin=2s", "latency_mean_s"), Some(5.0));
//! # Ok::<(), straggler::Error>(())
//! ```
//!
//! What is at the top of this crate is promised from release to release. Most of it comes from [`straggler_core`], which
//! can also be used alone. The modules serve the command, the Python package and the playground, and may change.

// docs/maintaining.md has the order in which these import each other.
#[cfg(feature = "cli")]
mod cli;
pub mod experiment;
#[cfg(feature = "files")]
pub mod figures;
pub mod inputs;
#[cfg(feature = "files")]
pub mod output;
mod registry;
pub mod replay;
pub mod report;
mod results;
pub mod scenario;
pub mod styles;
pub mod tools;

#[cfg(feature = "cli")]
pub use cli::command_line;
pub use registry::Registry;
pub use results::Results;
pub use scenario::Scenario;
#[doc(no_inline)]
pub use straggler_core::{
    Accumulator, Aggregate, Answered, Arguments, Context, Error, Event, Family, FixedWait, Grid, Handler, Interval,
    Kind, LatePolicy, Load, Nanos, Operator, Parameter, Side, Value, Window,
};
