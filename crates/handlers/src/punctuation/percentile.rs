//! Assumes that the near future is like the recent past. Costs one entry for each remembered event.

use straggler_core::stats::SlidingQuantile;
use straggler_core::time::EARLIEST;
use straggler_core::{Event, Family, Handler, Kind, Nanos, Operator, Parameter};

pub(crate) fn kind() -> Kind {
    let summary = "A watermark whose bound is a quantile of recent disorder, or a timeout by that of recent delays";
    Kind::new("percentile", Family::Punctuation, summary, |arguments, _| {
        let history = Some(arguments.count("history")?).filter(|history| *history > 0);
        let history = history.ok_or("it has nothing to learn from with `history` = 0. Use 1 or more")?;
        Ok(Percentile {
            recent: SlidingQuantile::new(arguments.number("percentile")?, history),
            of_delay: arguments.choice("of")? == "delay",
            newest: EARLIEST,
        })
    })
    .with_gist("adapts to recent delays")
    .with(Parameter::share("percentile", "The share of recent events that the bound covers"))
    .with(Parameter::count("history", "How many events it remembers").default("5000"))
    .with(Parameter::choice("of", &["disorder", "delay"], "What it measures").default("disorder"))
}

struct Percentile {
    recent: SlidingQuantile,
    of_delay: bool,
    newest: Nanos,
}

impl Handler for Percentile {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.newest = self.newest.max(event.time());
        self.recent.add(if self.of_delay { event.delay() } else { self.newest.saturating_sub(event.time()) });
        operator.charge_bookkeeping(1);
        operator.pass(event);
        let wait = self.recent.get().unwrap_or(0);
        if self.of_delay { operator.trail_clock(wait) } else { operator.advance(self.newest.saturating_sub(wait)) }
    }

    fn state(&self) -> usize {
        self.recent.len()
    }

    fn current_wait(&self) -> Option<Nanos> {
        self.recent.get()
    }
}
