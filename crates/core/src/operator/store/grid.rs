//! The state of tumbling and sliding windows.

use std::collections::{BTreeMap, BTreeSet};

use super::{Input, Store, Windows, boxed};
use crate::collections::{Keyed, Slots};
use crate::event::Sample;
use crate::operator::late::{Fate, LatePolicy, expiry};
use crate::operator::ledger::{Costs, Estimate, Ledger, Pane};
use crate::operator::output::Occasion;
use crate::query::{Grid, Value, Window};
use crate::time::{NEVER, Nanos};

/// All keys' panes of one window.
#[derive(Default)]
struct Slot {
    panes: Keyed<Pane>,
    /// The positions of the panes that may have changed since they were last published.
    changed: Vec<usize>,
}

/// The newest two tumbling windows, or one, while they are open. Most events find theirs here without a division.
#[derive(Default)]
struct Newest {
    edges: [Nanos; 3],
    places: [usize; 2],
}

/// An event that waits for a reconciliation, with the window that refused it.
struct SetAside {
    window: i64,
    input: Input,
}

/// Windows are known by their [number](Grid), and only those with an event take room.
///
/// A pane that a handler has closed ahead of the watermark is never left changed. So a changed pane in a window that
/// the watermark has not reached is open, which is all that [`Self::take_quickly`] checks.
pub(in crate::operator) struct GridStore {
    newest: Newest,
    grid: Grid,
    slots: Slots<Slot>,
    /// The windows with changed panes.
    changed: BTreeSet<i64>,
    set_aside: Vec<SetAside>,
    due: Nanos,
}

impl GridStore {
    pub fn new(grid: Grid) -> Self {
        Self {
            newest: Default::default(),
            grid,
            slots: Default::default(),
            changed: Default::default(),
            set_aside: Default::default(),
            due: NEVER,
        }
    }

    /// Takes an event in the commonest case: one of the newest windows has this key's pane, changed already.
    #[inline(always)]
    pub fn take_quickly(&mut self, key: u32, sample: &Sample, costs: &mut Costs) -> bool {
        let Newest { edges: [from, split, to], places } = &self.newest;
        if (*from..*to).contains(&sample.time)
            && let slot = self.slots.at(places[usize::from(sample.time >= *split)])
            && let Some(position) = slot.panes.position(key)
            && let pane = slot.panes.at_mut(position)
            && pane.is_changed
        {
            if let grown @ 1.. = pane.accumulator.add_sample(sample) {
                costs.entries += grown;
            }
            costs.work += 1;
            return true;
        }
        false
    }

    fn note_open(&mut self, window: i64) {
        let (start, end, Newest { edges: [from, split, to], places }) =
            (self.grid.start(window), self.grid.end(window), &self.newest);
        if self.grid.is_tumbling() && (from == to || end > *to || end == *split) {
            let place = self.slots.place(window);
            self.newest = match () {
                () if from < to && start == *to => Newest { edges: [*split, start, end], places: [places[1], place] },
                () if from < to && end == *split => Newest { edges: [start, end, *to], places: [place, places[1]] },
                () => Newest { edges: [start, start, end], places: [place; 2] },
            };
        }
    }

    #[inline(never)]
    fn take_late(&mut self, window: i64, input: &Input, watermark: Nanos, ledger: &mut Ledger) -> Fate {
        let fate = ledger.judge_late(self.grid.end(window), watermark);
        match fate {
            Fate::Corrected => self.add_to_closed(window, input, watermark, ledger),
            Fate::Quarantined if ledger.late.reconciles() => self.set_aside.push(SetAside { window, input: *input }),
            Fate::Forwarded => {
                let mut later = self.grid.first_open(watermark).max(window + 1);
                while !self.add(later, input, false, ledger) {
                    later += 1;
                }
            }
            _ => {}
        }
        fate
    }

    /// Behind the watermark, the correction waits for the step's end, and so takes in all events of the step.
    fn add_to_closed(&mut self, window: i64, input: &Input, watermark: Nanos, ledger: &mut Ledger) {
        self.add(window, input, true, ledger);
        let (published, (pane, _)) = (self.grid.window(input.key, window), self.pane(window, input.key, ledger));
        ledger.pay_for_correction(&published, pane.kept_events);
        pane.is_closed = true;
        if published.end > watermark {
            ledger.publish(published, pane, Occasion::Update);
        } else {
            self.due = watermark;
        }
    }

    /// One key's pane of a window, made if need be, with its position.
    #[inline(always)]
    fn pane(&mut self, window: i64, key: u32, ledger: &mut Ledger) -> (&mut Pane, usize) {
        let (position, pane) = self.slots.entry(window).panes.entry(key, || {
            let pane = ledger.new_pane();
            ledger.costs.entries += pane.accumulator.entries();
            self.due = self.due.min(self.grid.end(window));
            pane
        });
        (pane, position)
    }

    /// Gives whether the pane took the event. A closed one does so only if it `is_a_correction`, whose work the
    /// caller pays for.
    #[inline(always)]
    fn add(&mut self, window: i64, input: &Input, is_a_correction: bool, ledger: &mut Ledger) -> bool {
        let (pane, position) = self.pane(window, input.key, ledger);
        if pane.is_closed && !is_a_correction {
            return false;
        }
        pane.kept_events += u32::from(ledger.recomputes);
        ledger.costs.entries += pane.accumulator.add_sample(&input.sample) + usize::from(ledger.recomputes);
        ledger.costs.work += u64::from(!is_a_correction);
        if !pane.is_changed {
            (pane.is_changed, pane.is_empty) = (true, false);
            self.note_changed(window, position);
        }
        true
    }

    fn note_changed(&mut self, window: i64, position: usize) {
        let slot = self.slots.entry(window);
        if slot.changed.is_empty() {
            self.changed.insert(window);
        }
        slot.changed.push(position);
    }

    /// Publishes the changed panes of the windows before `limit`.
    fn publish_changes(&mut self, limit: i64, occasion: Occasion, ledger: &mut Ledger) {
        while let Some(&window) = self.changed.first().filter(|window| **window < limit) {
            self.changed.pop_first();
            let slot = self.slots.entry(window);
            for position in slot.changed.drain(..) {
                let (key, pane) = (slot.panes.key_at(position), slot.panes.at_mut(position));
                if pane.is_changed {
                    ledger.publish(self.grid.window(key, window), pane, occasion);
                }
            }
        }
    }

    fn forget_first(&mut self, ledger: &mut Ledger) {
        let Some((window, slot)) = self.slots.pop_first() else { return };
        for (key, mut pane) in slot.panes {
            // Where late events are made good, an estimate that none has replaced gives way to what has arrived.
            let occasion = match ledger.late {
                LatePolicy::Correct { .. } => Some(Occasion::Update),
                late => late.reconciles().then_some(Occasion::Reconciliation),
            };
            match occasion {
                Some(occasion) if pane.has_result() => {
                    ledger.publish(self.grid.window(key, window), &mut pane, occasion)
                }
                Some(_) if pane.published.is_some() => ledger.retract(self.grid.window(key, window)),
                _ => {}
            }
            ledger.costs.entries -= pane.entries();
        }
    }
}

impl Store for GridStore {
    fn take(&mut self, input: &Input, watermark: Nanos, ledger: &mut Ledger) -> Fate {
        let mut fate = Fate::Outside;
        for window in self.grid.windows(input.sample.time) {
            let is_open = self.grid.end(window) > watermark && self.add(window, input, false, ledger);
            // The quick way does not count the events that a pane keeps.
            if is_open && !ledger.recomputes {
                self.note_open(window);
            }
            fate = fate.and(if is_open { Fate::OnTime } else { self.take_late(window, input, watermark, ledger) });
        }
        fate
    }

    fn due(&self) -> Nanos {
        self.due
    }

    fn settle(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        self.newest = Newest::default();
        let grid = self.grid;
        let first_open = self.grid.first_open(watermark);
        let retention = ledger.late.retention();
        self.publish_changes(first_open, Occasion::Closing, ledger);
        let next_expiry = |slots: &Slots<Slot>| slots.first().map_or(NEVER, |first| expiry(grid.end(first), retention));
        while next_expiry(&self.slots) <= watermark {
            self.forget_first(ledger);
        }
        self.due = self.slots.first_from(first_open).map_or(NEVER, |open| grid.end(open)).min(next_expiry(&self.slots));
    }

    fn publish_open(&mut self, ledger: &mut Ledger) {
        self.publish_changes(i64::MAX, Occasion::Update, ledger);
    }

    fn publish(&mut self, window: &Window, ledger: &mut Ledger) {
        if let Some(slot) = self.grid.number_of(window).and_then(|number| self.slots.get_mut(number))
            && let Some(position) = slot.panes.position(window.key)
            && let pane = slot.panes.at_mut(position)
            && pane.is_changed
        {
            ledger.publish(window.clone(), pane, Occasion::Update);
            // The pane is noted again at each change, and the list must not grow with the events.
            slot.changed.pop_if(|last| *last == position);
        }
    }

    fn reconcile(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        let set_aside = std::mem::take(&mut self.set_aside);
        ledger.costs.entries -= set_aside.len();
        ledger.costs.work += set_aside.len() as u64;
        set_aside.iter().for_each(|each| _ = self.add(each.window, &each.input, true, ledger));
        let first_open = self.grid.first_open(watermark);
        self.publish_changes(first_open, Occasion::Reconciliation, ledger);
        for SetAside { window, input } in set_aside.into_iter().filter(|each| each.window >= first_open) {
            let (closed_early, (pane, _)) = (self.grid.window(input.key, window), self.pane(window, input.key, ledger));
            ledger.publish(closed_early, pane, Occasion::Reconciliation);
        }
        while ledger.output.has_stopped && !self.slots.is_empty() {
            self.forget_first(ledger);
        }
    }

    fn flush(&mut self, _: Nanos, ledger: &mut Ledger) {
        self.publish_open(ledger);
        while !ledger.late.reconciles() && !self.slots.is_empty() {
            self.forget_first(ledger);
        }
    }

    fn open_windows(&self, key: Option<u32>, watermark: Nanos) -> Windows<'_> {
        Box::new(self.slots.iter_from(self.grid.first_open(watermark)).flat_map(move |(window, slot)| {
            let open = slot.panes.positions(key).filter(|&position| !slot.panes.at(position).is_closed);
            open.map(move |position| self.grid.window(slot.panes.key_at(position), window))
        }))
    }

    fn value_of(&self, window: &Window) -> Option<Value> {
        let pane = self.slots.get(self.grid.number_of(window)?)?.panes.get(window.key)?;
        (!pane.is_empty).then(|| pane.accumulator.value())
    }

    fn close(&mut self, window: &Window, estimate: Option<Estimate>, watermark: Nanos, ledger: &mut Ledger) {
        let Some(number) = self.grid.number_of(window) else {
            let verb = if estimate.is_some() { "estimated" } else { "closed" };
            return ledger.fail(format!("it {verb} a window that this query does not have"));
        };
        if window.end > watermark {
            let (pane, _) = self.pane(number, window.key, ledger);
            match estimate {
                Some(estimate) if !pane.is_closed => ledger.publish_estimate(window.clone(), pane, estimate),
                None if pane.is_changed => ledger.publish(window.clone(), pane, Occasion::Closing),
                _ => {}
            }
            pane.is_closed = true;
        }
    }

    fn empty(&self) -> Box<dyn Store> {
        Box::new(Self::new(self.grid))
    }

    fn split(&mut self) -> BTreeMap<u32, Box<dyn Store>> {
        let mut parts = BTreeMap::new();
        let grid = self.grid;
        let due = self.due;
        let new_part = || Self { due, ..Self::new(grid) };
        while let Some((window, slot)) = self.slots.pop_first() {
            for (key, pane) in slot.panes {
                let part = parts.entry(key).or_insert_with(new_part);
                let (position, _) = part.slots.entry(window).panes.entry(key, || pane);
                part.note_changed(window, position);
            }
        }
        for each in self.set_aside.drain(..) {
            parts.entry(each.input.key).or_insert_with(new_part).set_aside.push(each);
        }
        boxed(parts)
    }
}
