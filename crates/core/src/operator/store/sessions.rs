//! The state of session windows.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{Input, Store, Windows, boxed};
use crate::operator::late::{Fate, expiry};
use crate::operator::ledger::{Estimate, Ledger, Pane};
use crate::operator::output::Occasion;
use crate::query::{Value, Window};
use crate::time::{NEVER, Nanos};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SessionId {
    key: u32,
    start: Nanos,
}

/// The watermark at which a session closes or is forgotten. Its first row orders ties, as key numbers mean nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Due {
    watermark: Nanos,
    first_row: u32,
}

struct Session {
    id: SessionId,
    end: Nanos,
    pane: Pane,
    due: Due,
}

impl Session {
    fn publish(&mut self, occasion: Occasion, ledger: &mut Ledger) {
        ledger.publish(Window::new(self.id.key, self.id.start, self.end), &mut self.pane, occasion);
    }
}

/// Sessions of which none touches another of the same key. Both maps hold each of them.
#[derive(Default)]
struct Sessions {
    by_id: BTreeMap<SessionId, Session>,
    schedule: BTreeMap<Due, SessionId>,
}

impl Sessions {
    /// The spans of the sessions that overlap or touch the one from `id` to `end`, last first.
    fn touching(&self, id: SessionId, end: Nanos) -> impl Iterator<Item = Range<Nanos>> {
        let before = self.by_id.range(SessionId { start: Nanos::MIN, ..id }..=SessionId { start: end, ..id }).rev();
        before.map(|(other, session)| other.start..session.end).take_while(move |span| span.end >= id.start)
    }

    fn insert(&mut self, session: Session) {
        self.schedule.insert(session.due, session.id);
        self.by_id.insert(session.id, session);
    }

    fn remove(&mut self, id: SessionId) -> Option<Session> {
        self.by_id.remove(&id).inspect(|session| _ = self.schedule.remove(&session.due))
    }

    /// Merges into `session` all that it touches. A published session whose bounds change is retracted.
    fn absorb(&mut self, mut session: Session, ledger: &mut Ledger) -> Session {
        let key = session.id.key;
        let own = session.id.start..session.end;
        let spans: Vec<_> = self.touching(session.id, session.end).collect();
        let merged = spans.iter().fold(own.clone(), |all, span| all.start.min(span.start)..all.end.max(span.end));
        let mut published = vec![(own, session.pane.published.take())];
        for span in spans.iter().rev() {
            let Some(other) = self.remove(SessionId { key, start: span.start }) else { continue };
            published.push((span.clone(), other.pane.published));
            session.due.first_row = session.due.first_row.min(other.due.first_row);
            ledger.costs.entries -= session.pane.accumulator.entries() + other.pane.accumulator.entries();
            session.pane.accumulator.merge(other.pane.accumulator);
            session.pane.kept_events += other.pane.kept_events;
            ledger.costs.entries += session.pane.accumulator.entries();
        }
        ledger.costs.work += spans.len().saturating_sub(1) as u64;
        for (span, value) in published.into_iter().filter(|(_, value)| value.is_some()) {
            if span == merged {
                session.pane.published = value;
            } else {
                ledger.retract(Window::new(key, span.start, span.end));
            }
        }
        Session { id: SessionId { key, start: merged.start }, end: merged.end, ..session }
    }

    /// Publishes in the order of the schedule.
    fn publish_each(&mut self, ids: BTreeSet<SessionId>, occasion: Occasion, ledger: &mut Ledger) {
        let mut ordered: Vec<_> = ids.into_iter().filter_map(|id| Some((self.by_id.get(&id)?.due, id))).collect();
        ordered.sort_unstable();
        for (_, id) in ordered {
            self.by_id.entry(id).and_modify(|session| session.publish(occasion, ledger));
        }
    }
}

#[derive(Default)]
pub(super) struct SessionStore {
    gap: Nanos,
    kept: Sessions,
    /// The open sessions that changed since they were last published.
    changed: BTreeSet<SessionId>,
    /// Under reconciliation: closed sessions and late events since the last one, and all before it.
    set_aside: Vec<Session>,
    archive: Sessions,
    due: Nanos,
}

impl SessionStore {
    pub fn new(gap: Nanos) -> Self {
        Self { gap, due: NEVER, ..Self::default() }
    }

    /// Publishes a session, and forgets it unless the late policy keeps it under this watermark.
    fn answer(&mut self, id: SessionId, watermark: Nanos, ledger: &mut Ledger) {
        let Some(mut session) = self.kept.remove(id) else { return };
        self.changed.remove(&id);
        // A session's end moves, so no estimate applies to it.
        session.publish(Occasion::Update, ledger);
        session.due.watermark = expiry(session.end, ledger.late.horizon());
        if session.due.watermark > watermark {
            self.kept.insert(session);
        } else if ledger.late.reconciles() {
            ledger.expect_reconciliation();
            self.set_aside.push(session);
        } else {
            ledger.costs.entries -= session.pane.entries();
        }
    }
}

impl Store for SessionStore {
    fn take(&mut self, Input { key, sample, .. }: &Input, watermark: Nanos, ledger: &mut Ledger) -> Fate {
        let id = SessionId { key: *key, start: sample.time };
        let end = sample.time.saturating_add(self.gap);
        let mut session =
            Session { id, end, pane: ledger.new_pane(), due: Due { watermark: end, first_row: sample.row } };
        session.pane.accumulator.add_sample(sample);
        let mut merged_end = end;
        let mut reopens = false;
        for span in self.kept.touching(id, end) {
            merged_end = merged_end.max(span.end);
            reopens |= span.end <= watermark;
            self.changed.remove(&SessionId { start: span.start, ..id });
        }
        let is_closed = merged_end <= watermark;
        let fate = match is_closed {
            true => ledger.judge_late(merged_end, watermark),
            false if reopens => Fate::Corrected,
            false => Fate::OnTime,
        };
        if matches!(fate, Fate::Quarantined | Fate::Dropped) {
            self.set_aside.extend(ledger.late.reconciles().then_some(session));
            return fate;
        }
        session.pane.kept_events = ledger.recomputes.into();
        ledger.costs.entries += 1 + usize::from(ledger.recomputes);
        let mut session = self.kept.absorb(session, ledger);
        if fate == Fate::Corrected {
            ledger.pay_for_correction(&Window::new(*key, session.id.start, session.end), session.pane.kept_events);
        } else {
            ledger.costs.work += 1;
        }
        if is_closed {
            session.publish(Occasion::Update, ledger);
        } else {
            self.changed.insert(session.id);
        }
        session.due.watermark = if is_closed { expiry(session.end, ledger.late.horizon()) } else { session.end };
        self.due = self.due.min(session.due.watermark);
        self.kept.insert(session);
        fate
    }

    fn due(&self) -> Nanos {
        self.due
    }

    fn settle(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        while let Some((_, &id)) = self.kept.schedule.first_key_value().filter(|(due, _)| due.watermark <= watermark) {
            self.answer(id, watermark, ledger);
        }
        self.due = self.kept.schedule.first_key_value().map_or(NEVER, |(due, _)| due.watermark);
    }

    fn publish_open(&mut self, ledger: &mut Ledger) {
        self.kept.publish_each(std::mem::take(&mut self.changed), Occasion::Update, ledger);
    }

    fn publish(&mut self, window: &Window, ledger: &mut Ledger) {
        let id = SessionId { key: window.key, start: window.start };
        if let Some(session) = self.kept.by_id.get_mut(&id).filter(|session| session.end == window.end)
            && self.changed.remove(&id)
        {
            session.publish(Occasion::Update, ledger);
        }
    }

    fn reconcile(&mut self, _: Nanos, ledger: &mut Ledger) {
        let mut affected = BTreeSet::new();
        for session in std::mem::take(&mut self.set_aside) {
            ledger.costs.work += u64::from(session.pane.published.is_none());
            let session = self.archive.absorb(session, ledger);
            affected.insert(session.id);
            self.archive.insert(session);
        }
        self.archive.publish_each(affected, Occasion::Reconciliation, ledger);
    }

    fn flush(&mut self, _: Nanos, ledger: &mut Ledger) {
        self.settle(NEVER, ledger);
    }

    fn open_windows(&self, key: Option<u32>, watermark: Nanos) -> Windows<'_> {
        let first = SessionId { key: key.unwrap_or(0), start: Nanos::MIN };
        let sessions = self.kept.by_id.range(first..=SessionId { key: key.unwrap_or(u32::MAX), start: Nanos::MAX });
        let open = sessions.filter(move |(_, session)| session.end > watermark);
        Box::new(open.map(|(id, session)| Window::new(id.key, id.start, session.end)))
    }

    fn value_of(&self, window: &Window) -> Option<Value> {
        let session = self.kept.by_id.get(&SessionId { key: window.key, start: window.start })?;
        (session.end == window.end).then(|| session.pane.accumulator.value())
    }

    fn close(&mut self, window: &Window, _: Option<Estimate>, watermark: Nanos, ledger: &mut Ledger) {
        if window.end > watermark && self.value_of(window).is_some() {
            self.answer(SessionId { key: window.key, start: window.start }, window.end, ledger);
        }
    }

    fn empty(&self) -> Box<dyn Store> {
        Box::new(Self::new(self.gap))
    }

    fn split(&mut self) -> BTreeMap<u32, Box<dyn Store>> {
        let Self { gap, kept, changed, set_aside, archive, due } = std::mem::replace(self, Self::new(self.gap));
        let mut parts = BTreeMap::new();
        let new_part = || Self { due, ..Self::new(gap) };
        kept.by_id.into_values().for_each(|each| parts.entry(each.id.key).or_insert_with(new_part).kept.insert(each));
        archive
            .by_id
            .into_values()
            .for_each(|each| parts.entry(each.id.key).or_insert_with(new_part).archive.insert(each));
        set_aside.into_iter().for_each(|each| parts.entry(each.id.key).or_insert_with(new_part).set_aside.push(each));
        changed.into_iter().for_each(|id| _ = parts.entry(id.key).or_insert_with(new_part).changed.insert(id));
        boxed(parts)
    }
}
