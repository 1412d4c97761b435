//! Writes a case as a scenario for the product.

use super::aggregate::Aggregate;
use super::calendar::Calendar;
use super::grid::Grid;
use super::join::{Interval, Join};
use super::pipeline::{Pipeline, Rollup};
use super::query::Query;
use super::setting::{Late, Rule, Setting, Watermark};
use super::stream::{Event, Heartbeat, Stream, Time};
use super::worker::{Pause, Processing};

/// The manual's word for a variant with no fields.
pub fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

pub fn label(position: usize) -> String {
    format!("s{position}")
}

pub fn scenario(stream: &Stream, Pipeline { query, rollup }: Pipeline, settings: &[Setting]) -> String {
    let tick = query.tick_seconds();
    let mut text = format!("[query]\n{}", query_keys(query) + "\n");
    if let Some(Rollup { size, revisions, horizon }) = rollup {
        let keys =
            Keys::new(tick).duration("size", size).text("revisions", &word(revisions)).duration("horizon", horizon);
        text += &format!("[query.rollup]\n{}", keys.lines);
    }
    text += &format!("[score]\n{}", Keys::new(tick).duration("drain", stream.drain).lines);
    for (position, setting) in settings.iter().enumerate() {
        text += &format!("[[handler]]\nname = \"{}\"\n{}", label(position), handler_keys(*setting, tick));
    }
    text += "[trace]\nunit = \"s\"\nid = \"id\"\nheartbeat = \"heartbeat\"\nfirst_sequence = 0\n";
    let sources: Vec<String> = stream.sources.iter().map(|&source| sender(query, source)).collect();
    text += &format!("sources = {sources:?}\nrows = \"\"\"\n");
    text += "event_time,arrival_time,source,key,value,volume,id,sequence,heartbeat\n";
    // Heartbeats lead the file, so that only the clock's rule can put them after the events of their instant.
    for Heartbeat { mark, arrival, source } in &stream.heartbeats {
        let source = sender(query, *source);
        let [mark, arrival] = [mark * tick, arrival * tick];
        text += &format!("{mark},{arrival},{source},,,,,,true\n");
    }
    for Event { time, arrival, source, key, value, volume, id, sequence, .. } in &stream.events {
        let source = sender(query, *source);
        let [time, arrival] = [time * tick, arrival * tick];
        text += &format!("{time},{arrival},{source},{key},{value},{volume},{id},{sequence},false\n");
    }
    text + "\"\"\"\n"
}

pub fn processing_table(Processing { event, update, emission, pause }: Processing) -> String {
    let times = Keys::new(1).duration("event", event).duration("update", update).duration("emission", emission);
    let pause = pause.map(|Pause { from, lasts, every }| {
        format!(
            "[processing.pause]\n{}",
            Keys::new(1).duration("from", from).duration("lasts", lasts).duration("every", every).lines
        )
    });
    format!("[processing]\n{}{}", times.lines, pause.unwrap_or_default())
}

/// The senders of a side are named as those of a source with a count, so that the join can name them all.
fn sender(query: Query, source: char) -> String {
    let shared = query.join().into_iter().flat_map(Join::sides).find(|side| side.len() > 1 && side.contains(&source));
    match shared {
        Some(side) => format!("{}#{}", side[0], 1 + side.iter().position(|&other| other == source).unwrap()),
        None => source.into(),
    }
}

fn query_keys(query: Query) -> String {
    let windowed = |window: String, aggregate| match aggregate {
        Aggregate::Quantile { percent } => {
            format!("window = {{ {window} }}\naggregate = {{ kind = 'quantile', q = {} }}", percent as f64 / 100.0)
        }
        _ => format!("window = {{ {window} }}\naggregate = '{}'", word(aggregate)),
    };
    let sides = |join: Join| format!("left = '{}', right = '{}'", join.left[0], join.right[0]);
    match query {
        Query::Windows { grid: Grid::Regular { size, slide, offset }, aggregate } if size == slide => {
            windowed(format!("kind = 'tumbling', size = '{size}s', offset = '{offset}s'"), aggregate)
        }
        Query::Windows { grid: Grid::Regular { size, slide, offset }, aggregate } => {
            windowed(format!("kind = 'sliding', size = '{size}s', slide = '{slide}s', offset = '{offset}s'"), aggregate)
        }
        Query::Windows { grid: Grid::Calendar(Calendar { unit, zone }), aggregate } => {
            windowed(format!("kind = 'calendar', unit = '{}', zone = '{}'", word(unit), zone.name), aggregate)
        }
        Query::Sessions { gap, aggregate } => windowed(format!("kind = 'session', gap = '{gap}s'"), aggregate),
        Query::Pattern { sources } => format!("pattern = {sources:?}"),
        Query::WindowJoin { join, grid, aggregate } => {
            format!("join = {{ {} }}\n{}", sides(join), query_keys(Query::Windows { grid, aggregate }))
        }
        Query::IntervalJoin { join, interval: Interval { lower, upper } } => {
            format!("join = {{ {}, lower = '{lower}s', upper = '{upper}s' }}", sides(join))
        }
    }
}

/// Lines of TOML.
struct Keys {
    lines: String,
    tick_seconds: i64,
}

impl Keys {
    fn new(tick_seconds: i64) -> Self {
        Self { lines: String::new(), tick_seconds }
    }

    fn plain(self, name: &str, value: impl std::fmt::Display) -> Self {
        Self { lines: format!("{}{name} = {value}\n", self.lines), ..self }
    }

    fn text(self, name: &str, value: &str) -> Self {
        self.plain(name, format!("'{value}'"))
    }

    fn duration(self, name: &str, value: impl Into<Option<Time>>) -> Self {
        match value.into().map(|ticks| ticks * self.tick_seconds) {
            Some(seconds) => self.text(name, &format!("{seconds}s")),
            None => self,
        }
    }
}

fn handler_keys(setting: Setting, tick: i64) -> String {
    let keys = Keys::new(tick).text("kind", setting.rule.kind()).plain("dedupe", setting.dedupe);
    let keys = match setting.rule {
        Rule::KSlack { slack } => keys.duration("slack", slack),
        Rule::CountBuffer { capacity } => keys.plain("capacity", capacity),
        Rule::MpKSlack => keys,
        Rule::Watermark(Watermark { bound, scope, idle, max_ahead, interval, strict }) => keys
            .duration("bound", bound)
            .text("scope", &word(scope))
            .duration("idle", idle)
            .duration("max_ahead", max_ahead)
            .duration("interval", interval)
            .plain("strict", strict),
        Rule::Timeout { wait } => keys.duration("wait", wait),
        Rule::Percentile { percent, history, of } => {
            keys.text("percentile", &format!("{percent}%")).plain("history", history).text("of", &word(of))
        }
        Rule::Heartbeat { bound, idle, strict } => {
            keys.duration("bound", bound).duration("idle", idle).plain("strict", strict)
        }
        Rule::Sequence { give_up } => keys.duration("give_up", give_up),
        Rule::Speculation { wait, early, throttle } => {
            keys.duration("wait", wait).duration("early", early).duration("throttle", throttle)
        }
        Rule::Histogram { wait } => keys.duration("wait", wait).plain("compensate", false),
        Rule::Lookback { every, lookback } => keys.duration("every", every).duration("lookback", lookback),
        Rule::ProcessingTime => keys,
        Rule::Spark { bound, trigger, mode } => {
            keys.duration("bound", bound).duration("trigger", trigger).text("mode", &word(mode))
        }
    };
    let keys = match setting.late {
        Late::Drop => keys,
        Late::Correct { horizon } => keys.text("late", "correct").duration("horizon", horizon),
        Late::Quarantine { reconcile } => keys.text("late", "quarantine").duration("reconcile", reconcile),
        Late::Forward => keys.text("late", "forward"),
    };
    if setting.recomputes { keys.text("revise", "recompute").lines } else { keys.lines }
}
