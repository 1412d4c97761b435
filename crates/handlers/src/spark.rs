//! Structured Streaming's micro-batches. Its watermark lags one batch, and its filter for late events two.

use std::collections::VecDeque;

use straggler_core::time::{EARLIEST, NEVER, next_multiple};
use straggler_core::{Event, Family, Handler, Kind, LatePolicy, Nanos, Operator, Parameter, Side};

pub(super) fn kind() -> Kind {
    let summary = "Spark Structured Streaming: a micro-batch at each multiple of `trigger`";
    Kind::new("spark", Family::Engine, summary, |arguments, context| {
        context.grid("Spark's rule has been recorded only for windows of a fixed size")?;
        Ok(Spark {
            bound: arguments.duration("bound")?,
            trigger: arguments.duration("trigger")?,
            update: arguments.choice("mode")? == "update",
            unread: VecDeque::new(),
            sides: context.sides().map(<[_]>::to_vec),
            newest_read: [EARLIEST; 2],
            next_batch: NEVER,
        })
    })
    .with_gist("follows Spark's batches")
    .with(Parameter::duration("bound", "The delay threshold of `withWatermark`"))
    .with(Parameter::period("trigger", "The processing-time trigger"))
    .with(Parameter::choice("mode", &["append", "update"], "The output mode").default("append"))
}

struct Spark {
    bound: Nanos,
    trigger: Nanos,
    update: bool,
    unread: VecDeque<Event>,
    /// For a join: the side of each source.
    sides: Option<Vec<Option<Side>>>,
    /// For each side. With one input, the two are the same.
    newest_read: [Nanos; 2],
    next_batch: Nanos,
}

impl Spark {
    /// Of several inputs, Spark goes by the slowest.
    fn watermark(&self) -> Nanos {
        self.newest_read[0].min(self.newest_read[1]).saturating_sub(self.bound)
    }

    fn read(&mut self, event: &Event) {
        match self.sides.as_ref().map(|sides| sides[event.source()]) {
            None => self.newest_read = [self.newest_read[0].max(event.time()); 2],
            Some(Some(side)) => self.newest_read[side as usize] = self.newest_read[side as usize].max(event.time()),
            Some(None) => {}
        }
    }

    fn schedule(&mut self, operator: &mut Operator) {
        self.next_batch = next_multiple(operator.now() + 1, self.trigger);
        operator.wake_at(self.next_batch);
    }
}

impl Handler for Spark {
    fn on_start(&mut self, operator: &mut Operator) {
        operator.advance(0);
    }

    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.unread.push_back(event);
        if self.next_batch == NEVER {
            self.schedule(operator);
        }
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        let watermark = self.watermark();
        while let Some(event) = self.unread.pop_front_if(|event| event.arrival() < operator.now()) {
            self.read(&event);
            operator.pass(event);
        }
        if self.update {
            operator.publish_open();
        }
        operator.advance(watermark);
        self.next_batch = NEVER;
        if !self.unread.is_empty() || self.watermark() > operator.watermark() {
            self.schedule(operator);
        }
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.unread.drain(..).for_each(|event| operator.pass(event));
    }

    fn state(&self) -> usize {
        self.unread.len()
    }

    fn late_policy(&self) -> Option<LatePolicy> {
        Some(LatePolicy::Drop)
    }
}
