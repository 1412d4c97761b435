//! How a kind of handler is described: its name, its parameters, and how to make one.

mod arguments;
mod context;
mod family;
mod fixed_wait;
mod parameter;
mod setting;

use std::sync::Arc;

pub use arguments::{Argument, Arguments};
pub use context::Context;
pub use family::Family;
pub use fixed_wait::FixedWait;
pub use parameter::{Parameter, Type};
pub use setting::{COMMON, Goal, Setting};

use crate::engine::{Compiled, Driver};
use crate::operator::Handler;

type Build = dyn Fn(&Arguments, &Context<'_>) -> Result<Box<dyn Driver>, String> + Send + Sync;
type FindFixedWait = fn(&Arguments) -> Result<Option<FixedWait>, String>;

/// A kind of handler: its name in scenarios, its parameters, and how to make one.
///
/// ```
/// use straggler_core::{Aggregate, Arguments, Family, FixedWait, Incoming, Kind, Parameter, Pipeline, Query, SECOND, Schema};
///
/// let kind = Kind::new("patient", Family::Custom, "Waits by the clock", |arguments, _| {
///     let extra = arguments.optional("extra", Arguments::duration)?;
///     Ok(FixedWait::Timeout(arguments.duration("wait")? + extra.unwrap_or(0)))
/// })
/// .with(Parameter::duration("wait", "How long to wait after a window's end").default("3s"))
/// .with(Parameter::duration("extra", "How much longer").optional());
///
/// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
/// let schema = Schema::of_sources(&["till"]);
/// let mut pipeline = Pipeline::of_kind(&query, &schema, &kind, &[("extra", "1s")])?;
/// pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?;
/// assert_eq!(pipeline.advance_clock(60 * SECOND)?[0].at, 14 * SECOND);
/// assert!(Pipeline::of_kind(&query, &schema, &kind, &[("wait", "soon")]).is_err());
/// # Ok::<(), straggler_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Kind {
    pub name: String,
    pub family: Family,
    pub summary: String,
    pub gist: String,
    pub parameters: Vec<Parameter>,
    build: Arc<Build>,
    fixed_wait: FindFixedWait,
}

impl Kind {
    /// `build` makes a fresh handler for each run. It may refuse a query or a stream, with the reason.
    pub fn new<H: Handler + 'static>(
        name: &str,
        family: Family,
        summary: &str,
        build: impl Fn(&Arguments, &Context<'_>) -> Result<H, String> + Send + Sync + 'static,
    ) -> Self {
        Self::of_driver(name, family, summary, move |arguments, context| {
            Ok(Box::new(Compiled(build(arguments, context)?)))
        })
    }

    pub fn of_driver(
        name: &str,
        family: Family,
        summary: &str,
        build: impl Fn(&Arguments, &Context<'_>) -> Result<Box<dyn Driver>, String> + Send + Sync + 'static,
    ) -> Self {
        let gist = String::new();
        let parameters = Vec::new();
        let build = Arc::new(build);
        Self { name: name.into(), family, summary: summary.into(), gist, parameters, build, fixed_wait: |_| Ok(None) }
    }

    /// Adds a parameter, which scenarios can set and sweep.
    #[must_use]
    pub fn with(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Gives its idea in five words or so, such as `"closes windows by the clock"`. Figures show them to newcomers.
    #[must_use]
    pub fn with_gist(self, gist: &str) -> Self {
        Self { gist: gist.into(), ..self }
    }

    /// Says for which arguments this kind is a plain [`FixedWait`], which then runs in place of its handler.
    ///
    /// A fixed wait can be scored without a replay, so a sweep over a thousand takes little longer than one.
    ///
    /// ```
    /// use straggler_core::{Aggregate, Family, FixedWait, Incoming, Kind, Pipeline, Query, SECOND, Schema};
    ///
    /// // This handler would wait 9 s, so the answer at 13 s shows that the fixed wait ran in its place.
    /// let kind = Kind::new("own", Family::Custom, "", |_, _| Ok(FixedWait::Timeout(9 * SECOND)))
    ///     .with_fixed_wait(|_| Ok(Some(FixedWait::Timeout(3 * SECOND))));
    ///
    /// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
    /// let schema = Schema::of_sources(&["till"]);
    /// let mut pipeline = Pipeline::of_kind(&query, &schema, &kind, &[])?;
    /// pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?;
    /// assert_eq!(pipeline.advance_clock(60 * SECOND)?[0].at, 13 * SECOND);
    /// # Ok::<(), straggler_core::Error>(())
    /// ```
    #[must_use]
    pub fn with_fixed_wait(self, find: fn(&Arguments) -> Result<Option<FixedWait>, String>) -> Self {
        Self { fixed_wait: find, ..self }
    }
}
