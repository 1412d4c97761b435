//! A trace's profile, for the terminal.

use straggler_core::error::shortened;
use straggler_core::units::{counted, grouped, human_duration, instant, percent};

use super::{Disorder, Profile, Spread};
use crate::report::terminal::columns;

const LISTED_SOURCES: usize = 12;

pub fn subject(profile: &Profile) -> String {
    let overall = &profile.overall;
    format!(
        "{} over {}, {} out of order ({}); {}, {}",
        counted(overall.events, "event"),
        human_duration(profile.span_s),
        grouped(overall.out_of_order),
        percent(overall.out_of_order as f64 / overall.events as f64),
        counted(profile.sources.len() as u64, "source"),
        counted(profile.keys as u64, "key"),
    )
}

fn parts<'a>(title: &str, disorder: &str, rows: impl Iterator<Item = (String, &'a Disorder)>) -> String {
    let rows = rows.map(|(name, part)| {
        let [median, high, longest, disorder] =
            [part.delay_s.p50, part.delay_s.p99, part.delay_s.max, part.disorder_s.max].map(human_duration);
        let out_of_order = percent(part.out_of_order as f64 / part.events as f64);
        [shortened(&name, 40), grouped(part.events), median, high, longest, out_of_order, disorder]
    });
    columns([title, "events", "delay p50", "p99", "max", disorder, "max disorder"], rows, 1)
}

pub fn text(profile: &Profile) -> String {
    let row = |name: &str, Spread { min, p50, p90, p99, p999, max }| {
        let [min, p50, p90, p99, p999, max] = [min, p50, p90, p99, p999, max].map(human_duration);
        [name.into(), min, p50, p90, p99, p999, max]
    };
    let spreads = [row("delay", profile.overall.delay_s), row("disorder", profile.overall.disorder_s)];
    let mut blocks = vec![subject(profile), columns(["", "min", "p50", "p90", "p99", "p99.9", "max"], spreads, 1)];
    if profile.sources.len() > 1 {
        let sources = profile.sources.iter().map(|source| (source.source.clone(), &source.disorder));
        let mut table = parts("source", "out of its own order", sources.take(LISTED_SOURCES));
        if profile.sources.len() > LISTED_SOURCES {
            table += &format!("\nand {} more, which --json lists", profile.sources.len() - LISTED_SOURCES);
        }
        blocks.push(table);
    }
    if profile.periods.len() > 1 {
        let periods = profile.periods.iter().map(|period| (instant(period.first_arrival), period));
        blocks.push(parts("arrivals from", "out of order", periods));
    }
    blocks.join("\n\n") + "\n"
}
