//! What a handler may know before the first event.

use crate::operator::{LatePolicy, Operator};
use crate::query::{Accumulator, Aggregate, Grid, Query, Side};
use crate::stream::Schema;
use crate::time::Nanos;

/// What a handler may know before the first event: the query, and what a pipeline is configured with.
///
/// ```
/// use straggler_core::{Aggregate, Context, Query, SECOND, Schema};
///
/// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
/// let schema = Schema::of_sources(&["till"]);
/// let context = Context::new(&query, &schema);
/// assert_eq!(context.sources(), ["till"]);
///
/// let grid = context.grid("it has to know where a window ends")?;
/// assert_eq!(grid.windows(25 * SECOND), 2..3);
/// assert_eq!((grid.start(2), grid.end(2)), (20 * SECOND, 30 * SECOND));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Context<'a> {
    pub(crate) query: &'a Query,
    pub(crate) schema: &'a Schema,
}

impl<'a> Context<'a> {
    pub fn new(query: &'a Query, schema: &'a Schema) -> Self {
        Self { query, schema }
    }

    /// An operator that belongs to no run. It can stand in while the real one is lent to another language.
    pub fn idle_operator(&self) -> Operator {
        Operator::new(self.query, self.sources(), LatePolicy::Drop, 0)
    }

    /// Whether events have ids, by which repeats are known.
    pub fn has_ids(&self) -> bool {
        self.schema.has_ids
    }

    /// The names of all sources.
    pub fn sources(&self) -> &[String] {
        &self.schema.sources
    }

    /// Whether every source sends heartbeats.
    pub fn has_heartbeats(&self) -> bool {
        self.schema.has_heartbeats
    }

    /// For each source, the number that its sequence starts from. It is empty if events are not numbered.
    pub fn first_sequence_numbers(&self) -> &[i64] {
        &self.schema.first_sequence
    }

    /// The size and the slide of tumbling or sliding windows; `None` for any other query.
    pub fn window(&self) -> Option<(Nanos, Nanos)> {
        self.query.grid().filter(|grid| grid.calendar.is_none()).map(|grid| (grid.size, grid.slide))
    }

    /// The bounds of tumbling, sliding or calendar windows. Under a rollup, they are those of the first stage.
    ///
    /// # Errors
    /// For any other query: a refusal for the user, which gives `why` the handler needs them.
    pub fn grid(&self, why: &str) -> Result<Grid, String> {
        self.query.grid().ok_or_else(|| {
            let query = self.query.describe();
            format!("it cannot serve {query}, because {why}. Use tumbling or sliding windows, or another handler")
        })
    }

    /// The gap that ends a session; `None` for other queries.
    pub fn session_gap(&self) -> Option<Nanos> {
        if let Query::Sessions { gap, .. } = self.query { Some(*gap) } else { None }
    }

    /// What is computed of each window; `None` for a pattern or an interval join.
    pub fn aggregate(&self) -> Option<Aggregate> {
        self.query.aggregate()
    }

    /// An empty accumulator for one window of this query. For a window join, it is over the pairs.
    pub fn accumulator(&self) -> Option<Accumulator> {
        self.query.accumulator()
    }

    /// For a join: the side that each source is on, if it is on any.
    pub fn sides(&self) -> Option<&[Option<Side>]> {
        self.query.join().map(|join| &join.sides[..])
    }

    /// Whether the results go on to a rollup. That closes on the stream's watermark alone.
    pub fn has_rollup(&self) -> bool {
        self.query.rollup().is_some()
    }

    /// Whether all events of a key come from one source, as in a Kafka topic that is partitioned by key.
    pub fn is_partitioned_by_key(&self) -> bool {
        !self.schema.shares_keys
    }
}
