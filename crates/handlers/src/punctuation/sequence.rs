//! Assumes that each source numbers its events in order of time. Exact with no bound, but a lost event stalls it.

use std::collections::VecDeque;

use straggler_core::collections::RadixHeap;
use straggler_core::time::NEVER;
use straggler_core::{Arguments, Event, Family, Handler, Kind, Nanos, Operator, Parameter};

use super::source_clocks::SourceClocks;

pub(crate) fn kind() -> Kind {
    let summary = "The watermark is the least over the sources of the event time at the end of the gap-free run";
    let give_up = "Skip a gap this long after a later number arrived; never if not given";
    Kind::new("sequence", Family::Punctuation, summary, |arguments, context| {
        if context.first_sequence_numbers().is_empty() {
            return Err("the events have no sequence numbers. Name their column with `sequence` in [trace], or remove `numbered` from [stream]".into());
        }
        let run = |&next: &i64| Run { next, ahead: RadixHeap::new(next) };
        Ok(Sequence {
            give_up: arguments.optional("give_up", Arguments::duration)?,
            runs: context.first_sequence_numbers().iter().map(run).collect(),
            sources: SourceClocks::new(context.sources().len(), None),
            gaps: VecDeque::new(),
            ahead: 0,
        })
    })
    .with_gist("waits for numbered events")
    .with(Parameter::duration("give_up", give_up).optional())
}

struct Run {
    next: i64,
    /// The numbers that arrived past a gap, each with its event time.
    ahead: RadixHeap<Nanos>,
}

/// The numbers below `before` that a source still owes, and when to give up on them.
struct Gap {
    deadline: Nanos,
    source: usize,
    before: i64,
}

struct Sequence {
    give_up: Option<Nanos>,
    runs: Vec<Run>,
    sources: SourceClocks,
    /// In order of their deadlines.
    gaps: VecDeque<Gap>,
    ahead: usize,
}

impl Sequence {
    /// Extends the run as far as it goes, skipping the gaps below `skip_to`.
    fn extend(&mut self, source: usize, skip_to: i64, now: Nanos) {
        let run = &mut self.runs[source];
        while let Some(number) = run.ahead.peek().filter(|number| *number <= run.next.max(skip_to))
            && let Some(time) = run.ahead.pop()
        {
            self.ahead -= 1;
            // Of a number that arrived twice, the first arrival counts.
            if number >= run.next {
                run.next = number.saturating_add(1);
                self.sources.hear(source, time, now);
            }
        }
    }

    fn update(&mut self, operator: &mut Operator) {
        while self.gaps.pop_front_if(|gap| gap.before < self.runs[gap.source].next).is_some() {}
        operator.advance(self.sources.watermark(0));
        operator.wake_at(self.gaps.front().map_or(NEVER, |gap| gap.deadline));
    }
}

impl Handler for Sequence {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        let (source, now) = (event.source(), event.arrival());
        let run = &mut self.runs[source];
        if let Some(number) = event.sequence().filter(|number| *number >= run.next) {
            if let Some(patience) = self.give_up.filter(|_| number > run.next) {
                self.gaps.push_back(Gap { deadline: now.saturating_add(patience), source, before: number });
            }
            run.ahead.push(number, event.time());
            self.ahead += 1;
            // The number is put in order, and then moves its source's clock.
            operator.charge_bookkeeping(2);
            self.extend(source, i64::MIN, now);
        }
        operator.pass(event);
        self.update(operator);
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        while let Some(gap) = self.gaps.pop_front_if(|gap| gap.deadline <= operator.now()) {
            self.extend(gap.source, gap.before, operator.now());
        }
        self.update(operator);
    }

    fn state(&self) -> usize {
        self.runs.len() + self.ahead
    }

    fn held_by(&self) -> Option<usize> {
        self.sources.slowest()
    }

    fn stall_remedy(&self) -> Option<&'static str> {
        let remedy = "A lost event or a silent source holds the watermark back, or the stream is short: set `give_up`";
        self.give_up.is_none().then_some(remedy)
    }
}
