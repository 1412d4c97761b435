//! Windows on a grid, joined or not, under each late policy.

use std::collections::{BTreeMap, BTreeSet};

use super::clock::Operator;
use super::grid::Grid;
use super::query::{Query, Window};
use super::readers::Readers;
use super::setting::{Late, Setting};
use super::stream::{Event, Fate, Time};

pub struct Windows {
    grid: Grid,
    query: Query,
    late: Late,
    recomputes: bool,
    work: usize,
    events: BTreeMap<Window, Vec<Event>>,
    open: BTreeSet<Window>,
    set_aside: BTreeMap<Window, Vec<Event>>,
}

impl Windows {
    pub fn new(grid: Grid, query: Query, Setting { late, recomputes, .. }: Setting) -> Self {
        Self {
            grid,
            query,
            late,
            recomputes,
            work: 0,
            events: BTreeMap::new(),
            open: BTreeSet::new(),
            set_aside: BTreeMap::new(),
        }
    }

    fn publish(&self, window: &Window, readers: &mut Readers) {
        if let Some(value) = self.query.value(&self.events[window]) {
            readers.tell(window, value);
        }
    }

    fn offer(&mut self, window: Window, event: Event, watermark: Time, readers: &mut Readers) -> Fate {
        if watermark < window.end {
            self.events.entry(window.clone()).or_default().push(event);
            self.work += 1;
            self.open.insert(window);
            return Fate::OnTime;
        }
        match self.late {
            Late::Correct { .. } if self.late.keeps(window.end, watermark) => {
                self.events.entry(window.clone()).or_default().push(event);
                self.work += if self.recomputes { self.events[&window].len() } else { 1 };
                self.publish(&window, readers);
                Fate::Corrected
            }
            Late::Drop | Late::Correct { .. } => Fate::Dropped,
            Late::Quarantine { .. } => {
                self.set_aside.entry(window).or_default().push(event);
                Fate::Quarantined
            }
            Late::Forward => {
                self.offer(self.grid.windows_at(event.key, watermark).remove(0), event, watermark, readers);
                Fate::Forwarded
            }
        }
    }
}

impl Operator for Windows {
    fn take(&mut self, event: Event, watermark: Time, readers: &mut Readers) -> Fate {
        let windows = self.grid.windows_at(event.key, event.time);
        let fates: Vec<Fate> =
            windows.into_iter().map(|window| self.offer(window, event, watermark, readers)).collect();
        Fate::over_windows(&fates)
    }

    fn work(&self) -> usize {
        self.work
    }

    fn close(&mut self, watermark: Time, readers: &mut Readers) {
        for window in self.open.extract_if(.., |window| window.end <= watermark).collect::<Vec<_>>() {
            self.publish(&window, readers);
        }
    }

    fn publish_open(&mut self, readers: &mut Readers) {
        for window in &self.open {
            self.publish(window, readers);
        }
    }

    fn reconcile(&mut self, readers: &mut Readers) {
        for (window, late_events) in std::mem::take(&mut self.set_aside) {
            self.work += late_events.len();
            self.events.entry(window.clone()).or_default().extend(late_events);
            if let Some(value) = self.query.value(&self.events[&window]) {
                readers.adjust(&window, value);
            }
        }
    }
}
