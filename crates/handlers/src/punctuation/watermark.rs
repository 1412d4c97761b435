//! Assumes that disorder stays within a known bound. Holds no events, but only events move it.

use straggler_core::time::{EARLIEST, NEVER, next_multiple};
use straggler_core::{Arguments, Context, Event, Family, FixedWait, Handler, Kind, Nanos, Operator, Parameter};

use super::key_clocks::KeyClocks;
use super::source_clocks::SourceClocks;

pub(crate) fn kind() -> Kind {
    let scope = "`source` takes the least of the sources' own watermarks, and `input` of a join's two sides; \
                 `key` gives each key its own";
    let all_idle = "When every source is idle: stay put, as if not given, or move to the largest watermark, \
                    as Flink 2.3 does";
    let max_ahead = "An event stamped further past its arrival counts, but moves no watermark";
    let interval = "The watermark moves only at multiples of this on the arrival clock";
    Kind::new("watermark", Family::Punctuation, "The watermark is the newest event time minus `bound`", build)
        .with_fixed_wait(|arguments| {
            let Options { bound, max_ahead, interval, strict } = Options::read(arguments)?;
            let is_plain =
                arguments.choice("scope")? == "stream" && max_ahead == NEVER && interval.is_none() && !strict;
            Ok(is_plain.then_some(FixedWait::Bound(bound)))
        })
        .with_gist("closes when new events come")
        .with(Parameter::duration("bound", "The disorder to allow for"))
        .with(Parameter::choice("scope", &["stream", "source", "key", "input"], scope).default("stream"))
        .with(super::idle().only_with("scope", &["source", "key", "input"]))
        .with(
            Parameter::choice("all_idle", &["stay", "largest"], all_idle)
                .optional()
                .only_with("scope", &["source", "input"]),
        )
        .with(Parameter::duration("max_ahead", max_ahead).optional())
        .with(Parameter::duration("interval", interval).optional())
        .with(super::strict())
}

#[derive(Clone, Copy)]
struct Options {
    bound: Nanos,
    max_ahead: Nanos,
    interval: Option<Nanos>,
    strict: bool,
}

impl Options {
    fn read(arguments: &Arguments) -> Result<Self, String> {
        Ok(Self {
            bound: arguments.duration("bound")?,
            max_ahead: arguments.optional("max_ahead", Arguments::duration)?.unwrap_or(NEVER),
            interval: arguments.optional("interval", Arguments::duration)?.filter(|interval| *interval > 0),
            strict: arguments.flag("strict")?,
        })
    }
}

fn build(arguments: &Arguments, context: &Context<'_>) -> Result<Watermark, String> {
    let idle = arguments.optional("idle", Arguments::duration)?;
    let scope = match arguments.choice("scope")? {
        "source" => Scope::Sources(SourceClocks::new(context.sources().len(), idle)),
        "input" => {
            let sides = context.sides().ok_or("only a join has two inputs. Use scope = \"source\"")?;
            Scope::Sources(SourceClocks::of_sides(sides, idle))
        }
        "key" if context.has_rollup() => {
            return Err("a rollup is over all keys, and needs one watermark to close on. Use another `scope`".into());
        }
        "key" => Scope::Keys(Box::new(KeyClocks::new(idle))),
        _ => Scope::Stream,
    };
    let follows_largest = arguments.optional("all_idle", Arguments::choice)? == Some("largest");
    if follows_largest && idle.is_none() {
        return Err("without `idle` no source is ever idle. Add that, or remove `all_idle`".into());
    }
    Ok(Watermark { options: Options::read(arguments)?, newest: EARLIEST, scope, follows_largest, alarm: NEVER })
}

enum Scope {
    Stream,
    Sources(SourceClocks),
    Keys(Box<KeyClocks>),
}

struct Watermark {
    options: Options,
    newest: Nanos,
    scope: Scope,
    /// Whether it moves to the largest of the sources' watermarks when all are idle.
    follows_largest: bool,
    /// When its timer is due. A busy worker runs that later, and must not miss the tick.
    alarm: Nanos,
}

impl Watermark {
    /// Moves the watermark, or with an `interval`, sets the timer for the tick at which it will move.
    #[inline(always)]
    fn update(&mut self, on_timer: bool, operator: &mut Operator) {
        let (now, Options { bound, interval, .. }) = (operator.now(), self.options);
        let tick_from = |time: Nanos| interval.map_or(time, |interval| next_multiple(time.max(now), interval));
        let is_tick = interval.is_none_or(|interval| on_timer && next_multiple(self.alarm, interval) <= now);
        let of_stream = self.newest.saturating_sub(bound);
        let (watermark, deadline) = match &mut self.scope {
            Scope::Stream => (of_stream, NEVER),
            Scope::Sources(sources) if self.follows_largest && sources.are_all_idle() => {
                (sources.largest.saturating_sub(bound), NEVER)
            }
            Scope::Sources(sources) => (sources.watermark(bound), sources.next_deadline()),
            Scope::Keys(keys) => {
                if is_tick && on_timer {
                    keys.expire(now);
                }
                if is_tick {
                    keys.tick(of_stream, operator);
                }
                let alarm = tick_from(if keys.is_behind(of_stream) { now } else { keys.next_deadline() });
                return self.wake_at(alarm, operator);
            }
        };
        if is_tick {
            operator.advance(watermark);
        }
        let is_behind = !is_tick && watermark > operator.watermark();
        self.wake_at(if is_behind { deadline.min(tick_from(now)) } else { deadline }, operator);
    }

    #[inline(always)]
    fn wake_at(&mut self, alarm: Nanos, operator: &mut Operator) {
        self.alarm = alarm;
        operator.wake_at(alarm);
    }
}

impl Handler for Watermark {
    fn on_start(&mut self, operator: &mut Operator) {
        if let Scope::Sources(sources) = &mut self.scope {
            sources.start(operator.now());
            // The clock may start with a heartbeat, long before the first event.
            let deadline = sources.next_deadline();
            self.wake_at(deadline, operator);
        }
    }

    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        let is_believed = event.time().saturating_sub(event.arrival()) <= self.options.max_ahead;
        let time = if is_believed { event.time() } else { EARLIEST };
        self.newest = self.newest.max(time);
        match &mut self.scope {
            Scope::Stream => {}
            Scope::Sources(sources) => {
                sources.hear(event.source(), time, event.arrival());
                operator.charge_bookkeeping(1);
            }
            Scope::Keys(keys) => keys.hear(event.key(), time.saturating_sub(self.options.bound), operator),
        }
        super::admit(event, self.options.strict, operator);
        self.update(false, operator);
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        if let Scope::Sources(sources) = &mut self.scope {
            sources.expire(operator.now());
        }
        self.update(true, operator);
    }

    fn state(&self) -> usize {
        match &self.scope {
            Scope::Stream => 0,
            Scope::Sources(sources) => sources.len(),
            Scope::Keys(keys) => keys.entries(),
        }
    }

    fn held_by(&self) -> Option<usize> {
        if let Scope::Sources(sources) = &self.scope { sources.slowest() } else { None }
    }

    fn stall_remedy(&self) -> Option<&'static str> {
        match &self.scope {
            Scope::Stream => None,
            Scope::Sources(sources) => sources.stall_remedy(),
            Scope::Keys(keys) => keys.stall_remedy(),
        }
    }
}
