//! Assumes that readers can take revisions. Costs those, and the state of every window within the horizon.

mod governor;

use governor::Governor;
use rustc_hash::FxHashMap;
use straggler_core::time::{EARLIEST, next_multiple};
use straggler_core::{Arguments, Event, Family, Grid, Handler, Kind, LatePolicy, Nanos, Operator, Parameter, Window};

use super::buffer::mp_k_slack::SlackMeter;

pub(super) fn kind() -> Kind {
    let summary = "Answers when the newest event time is `wait` past the end, and revises on each late event";
    let wait = "The wait before the first answer; 0 if none of this, `alpha` and `load` is given";
    let early = "Also publish running results at multiples of this on the arrival clock";
    let early_after = "Or, as in Beam: publish a window this long after its first unpublished event";
    Kind::new("speculation", Family::Speculation, summary, |arguments, context| {
        let given = Vec::from_iter(["wait", "alpha", "load"].into_iter().filter(|name| arguments.is_given(name)));
        if let [one, other, ..] = given[..] {
            return Err(format!("`{one}` and `{other}` both set the wait. Keep one"));
        }
        let slide = context.grid("").map_or(0, |grid| grid.end(1) - grid.end(0));
        let early = arguments.optional("early", Arguments::duration)?;
        if early.is_some() && context.aggregate().is_none() {
            return Err("a pattern or an interval join has no running result to publish. Remove `early`".into());
        }
        let panes = arguments.optional("early_after", Arguments::duration)?.map(|delay| {
            if early.is_some() {
                return Err("`early` and `early_after` both set the early results. Keep one".to_string());
            }
            let grid = context.grid("`early_after` keeps a timer for each window")?;
            Ok(Box::new(EarlyPanes { grid, delay, waiting: FxHashMap::default() }))
        });
        Ok(Speculation {
            panes: panes.transpose()?,
            wait: arguments.optional("wait", Arguments::duration)?.unwrap_or(0),
            adaptive: arguments.optional("alpha", Arguments::number)?.map(|alpha| (alpha, SlackMeter::new(0.0))),
            governor: arguments.optional("load", Arguments::number)?.map(|load| Box::new(Governor::new(load, slide))),
            horizon: arguments.optional("horizon", Arguments::duration)?,
            throttle: arguments.optional("throttle", Arguments::duration)?.unwrap_or(0),
            early,
            newest: EARLIEST,
        })
    })
    .with_gist("answers, then revises")
    .with(Parameter::duration("wait", wait).optional())
    .with(Parameter::share("alpha", "Makes the wait this share of the `mp-k-slack` slack").optional())
    .with(Parameter::share("load", "Or waits as little as keeps the worker's load under this share").optional())
    .with(Parameter::duration("throttle", "The least time between two emissions of a window").optional())
    .with(Parameter::period("early", early).optional())
    .with(Parameter::period("early_after", early_after).optional())
}

/// Beam's early firings. A *pane* is what a window has taken since it last fired.
struct EarlyPanes {
    grid: Grid,
    delay: Nanos,
    /// The windows whose timer is set, and for when.
    waiting: FxHashMap<Window, Nanos>,
}

impl EarlyPanes {
    fn hear(&mut self, event: &Event, operator: &mut Operator) {
        let now = operator.now();
        for window in self.grid.windows_of(event) {
            match self.waiting.get(&window) {
                // Beam fires a timer before it takes an event of the same instant. Our timers come after.
                Some(&due) if due <= now => operator.publish(&window),
                Some(_) => continue,
                None => {}
            }
            if window.end() > operator.watermark() {
                let due = now.saturating_add(self.delay);
                operator.wake_window_at(&window, due);
                self.waiting.insert(window, due);
            }
        }
    }
}

struct Speculation {
    panes: Option<Box<EarlyPanes>>,
    wait: Nanos,
    adaptive: Option<(f64, SlackMeter)>,
    governor: Option<Box<Governor>>,
    horizon: Option<Nanos>,
    throttle: Nanos,
    early: Option<Nanos>,
    newest: Nanos,
}

impl Handler for Speculation {
    fn on_start(&mut self, operator: &mut Operator) {
        operator.throttle(self.throttle);
    }

    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.newest = self.newest.max(event.time());
        if let Some((alpha, meter)) = &mut self.adaptive {
            meter.observe(event.time());
            operator.charge_bookkeeping(1);
            self.wait = meter.share(*alpha);
        } else if let Some(governor) = &mut self.governor {
            self.wait = governor.observe(self.newest.saturating_sub(event.time()), operator.now(), operator.load());
            operator.charge_bookkeeping(1);
        }
        if let Some(panes) = &mut self.panes {
            panes.hear(&event, operator);
        }
        operator.pass(event);
        operator.advance(self.newest.saturating_sub(self.wait));
        if let Some(early) = self.early {
            operator.wake_at(next_multiple(operator.now(), early));
        }
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        operator.publish_open();
    }

    fn on_window_timer(&mut self, window: Window, operator: &mut Operator) {
        self.panes.as_mut().map(|panes| panes.waiting.remove(&window));
        operator.publish(&window);
    }

    fn late_policy(&self) -> Option<LatePolicy> {
        Some(LatePolicy::Correct { horizon: self.horizon })
    }

    fn current_wait(&self) -> Option<Nanos> {
        (self.adaptive.is_some() || self.governor.is_some()).then_some(self.wait)
    }
}
