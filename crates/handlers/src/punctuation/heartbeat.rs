//! Assumes that a source's data does not fall behind its marks. Moves on a quiet stream, but waits for every source.

use straggler_core::time::EARLIEST;
use straggler_core::{Arguments, Event, Family, Handler, Kind, Nanos, Operator, Parameter};

use super::source_clocks::SourceClocks;

pub(crate) fn kind() -> Kind {
    let summary = "The watermark is the least over the sources of the newest heartbeat, minus `bound`";
    Kind::new("heartbeat", Family::Punctuation, summary, |arguments, context| {
        if !context.has_heartbeats() {
            return Err("not every source sends heartbeats. Give each [[stream.source]] a key such as \
                        heartbeat = \"1s\", or the trace a `heartbeat` column"
                .into());
        }
        Ok(Heartbeat {
            bound: arguments.duration("bound")?,
            strict: arguments.flag("strict")?,
            sources: SourceClocks::new(context.sources().len(), arguments.optional("idle", Arguments::duration)?),
        })
    })
    .with_gist("closes by the sources' clocks")
    .with(Parameter::duration("bound", "How far a mark may have overtaken data").default("0s"))
    .with(super::idle())
    .with(super::strict())
}

struct Heartbeat {
    bound: Nanos,
    strict: bool,
    sources: SourceClocks,
}

impl Heartbeat {
    fn update(&self, operator: &mut Operator) {
        operator.advance(self.sources.watermark(self.bound));
        operator.wake_at(self.sources.next_deadline());
    }
}

impl Handler for Heartbeat {
    fn on_start(&mut self, operator: &mut Operator) {
        self.sources.start(operator.now());
    }

    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.sources.hear(event.source(), EARLIEST, event.arrival());
        operator.charge_bookkeeping(1);

        super::admit(event, self.strict, operator);
        self.update(operator);
    }

    fn on_heartbeat(&mut self, source: usize, time: Nanos, operator: &mut Operator) {
        self.sources.hear(source, time, operator.now());
        operator.charge_bookkeeping(1);

        self.update(operator);
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        self.sources.expire(operator.now());
        self.update(operator);
    }

    fn state(&self) -> usize {
        self.sources.len()
    }

    fn held_by(&self) -> Option<usize> {
        self.sources.slowest()
    }

    fn stall_remedy(&self) -> Option<&'static str> {
        self.sources.stall_remedy()
    }
}
