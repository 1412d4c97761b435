//! Draws the README's figure from the benchmark's results: the best family in each of some everyday situations.
//! docs/study.md has the method and the commands.

use std::error::Error;
use std::path::Path;

use serde::Deserialize;
use straggler::Family;
use straggler::styles::family_colour;
use straggler::tools::compare::Comparison;
use straggler_core::units::{grouped, human_duration};
use straggler_plot::style::{INK, SILVER};
use straggler_plot::{Bar, BarColumn, BarRow, BarTable, Body, Figure, FigureSize};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The share of results that every workload here wants accurate.
const CONFIDENCE: f64 = 0.95;

const FAMILIES: [Family; 5] =
    [Family::Buffer, Family::Punctuation, Family::Speculation, Family::Approximation, Family::Quality];

/// What a situation asks for, besides its workload's goal.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Speed,
    /// Speed, with results that are exact in the end.
    ExactInTheEnd,
    LittleMemory,
}

struct Situation {
    workload: &'static str,
    name: &'static str,
    detail: &'static str,
    need: Need,
}

const SITUATIONS: [Situation; 8] = [
    Situation {
        workload: "steady",
        name: "Delays are steady",
        detail: "The goal is a count to within 2%",
        need: Need::Speed,
    },
    Situation {
        workload: "shift",
        name: "Delays rise for minutes",
        detail: "The same, but delays are ten times as long for five minutes",
        need: Need::Speed,
    },
    Situation {
        workload: "flicker",
        name: "Delays come and go",
        detail: "The same, but delays are ten times as long for 10 s of each minute",
        need: Need::Speed,
    },
    Situation {
        workload: "corrections",
        name: "Readers take corrections",
        detail: "They want a rough mean at first, and the exact one in the end",
        need: Need::ExactInTheEnd,
    },
    Situation {
        workload: "slow-sink",
        name: "Publishing is slow",
        detail: "25 results a second at most, and one rough mean is enough",
        need: Need::Speed,
    },
    Situation {
        workload: "pattern",
        name: "A pattern must be found",
        detail: "Order matters: an event of A, then one of B, then one of A",
        need: Need::Speed,
    },
    Situation {
        workload: "busy",
        name: "An estimate will do",
        detail: "A window has 400 events, and their sum may be 5% off",
        need: Need::Speed,
    },
    Situation {
        workload: "percentile",
        name: "A percentile, in little memory",
        detail: "A window has 2,000 values, and the result may be 1% off",
        need: Need::LittleMemory,
    },
];

/// A row of `comparison.csv`: one handler at its fastest setting that meets the goal. It has no figures if none does.
#[derive(Deserialize)]
struct Compared {
    variant: String,
    setting: String,
    latency_mean_s_ci: Option<f64>,
    note: String,
}

/// A row of `summary.csv`.
#[derive(Deserialize)]
struct Summary {
    variant: String,
    setting: String,
    handler: String,
    family: String,
    waiting_mean_s: Option<f64>,
    final_exact: Option<f64>,
    peak_state: f64,
    revisions: f64,
}

struct Entrant {
    handler: String,
    family: Family,
    /// In seconds.
    wait: f64,
    /// Half the width of the wait's 95% interval.
    chance: f64,
    memory: f64,
}

impl Entrant {
    fn is_as_fast_as(&self, other: &Self) -> bool {
        self.wait - other.wait <= self.chance.hypot(other.chance)
    }
}

/// The handlers that meet the situation's need, with nothing to go by that their rivals lack.
fn entrants(benchmark: &Path, situation: &Situation) -> Result<Vec<Entrant>> {
    let folder = benchmark.join(situation.workload);
    let comparison = Comparison::of(std::slice::from_ref(&folder), None)?.csv();
    let summaries: Vec<Summary> =
        csv::Reader::from_path(folder.join("summary.csv"))?.deserialize().collect::<csv::Result<_>>()?;
    let mut entrants = Vec::new();
    for compared in csv::Reader::from_reader(&comparison[..]).deserialize() {
        let Compared { variant, setting, latency_mean_s_ci, note } = compared?;
        let Some(row) = summaries.iter().find(|row| row.variant == variant && row.setting == setting) else { continue };
        let is_unfair = ["uses numbers", "uses heartbeats", "results run"].iter().any(|mark| note.contains(mark));
        if is_unfair || (situation.need == Need::ExactInTheEnd && row.final_exact < Some(CONFIDENCE - 1e-12)) {
            continue;
        }
        entrants.push(Entrant {
            handler: row.handler.clone(),
            // Any handler can be told to revise. It then speculates.
            family: if row.revisions > 0.0 { Family::Speculation } else { Family::named(&row.family) },
            wait: row.waiting_mean_s.ok_or("a setting that meets its goal has no wait")?,
            chance: latency_mean_s_ci.ok_or("there are no intervals. Run the benchmark with its replications")?,
            memory: row.peak_state,
        });
    }
    Ok(entrants)
}

fn fastest<'a>(entrants: impl IntoIterator<Item = &'a Entrant>) -> Option<&'a Entrant> {
    entrants.into_iter().min_by(|a, b| a.wait.total_cmp(&b.wait))
}

/// Of those that are as fast as `leader`, the one with the least memory. If there are none, the fastest.
fn best<'a>(entrants: &[&'a Entrant], leader: &Entrant, need: Need) -> Option<&'a Entrant> {
    let level = entrants.iter().copied().filter(|each| need == Need::LittleMemory || each.is_as_fast_as(leader));
    level.min_by(|a, b| a.memory.total_cmp(&b.memory)).or(fastest(entrants.iter().copied()))
}

/// With two digits that mean something, as the intervals allow no more.
fn times(ratio: f64) -> String {
    match ratio {
        ..1.095 => format!("{ratio:.2}×"),
        ..9.95 => format!("{ratio:.1}×"),
        _ => {
            let step = 10_f64.powi(ratio.log10() as i32 - 1);
            format!("{}×", grouped(((ratio / step).round() * step) as u64))
        }
    }
}

/// A bar for each family, or `None` if no handler meets the need.
fn bars(entrants: &[Entrant], need: Need) -> Option<Vec<Bar>> {
    let leader = fastest(entrants)?;
    let winner = best(&Vec::from_iter(entrants), leader, need)?;
    let champions = FAMILIES
        .map(|family| best(&Vec::from_iter(entrants.iter().filter(|each| each.family == family)), leader, need));
    let cost = |each: &Entrant| if need == Need::LittleMemory { each.memory } else { each.wait };
    let largest = champions.into_iter().flatten().map(cost).fold(0.0, f64::max);
    let bar = |champion: Option<&Entrant>| {
        let blank =
            Bar { text: "cannot do it".into(), share: 0.0, colour: SILVER, note: String::new(), is_marked: false };
        let Some(champion) = champion else { return blank };
        let bar = Bar { share: cost(champion) / largest, ..blank };
        let memory = format!("{} memory", times(champion.memory / winner.memory));
        if champion.family == winner.family {
            let text = match need {
                Need::LittleMemory => format!("{} entries", grouped(winner.memory.round() as u64)),
                _ => format!("waits {}", human_duration(winner.wait)),
            };
            Bar { text, colour: family_colour(winner.family), note: winner.handler.clone(), is_marked: true, ..bar }
        } else if need == Need::LittleMemory {
            Bar { text: memory, ..bar }
        } else if champion.is_as_fast_as(leader) {
            Bar { text: "about as quick".into(), note: memory, ..bar }
        } else {
            Bar { text: format!("{} the wait", times(champion.wait / winner.wait)), ..bar }
        }
    };
    Some(champions.map(bar).into())
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [benchmark, target] = &arguments[..] else { return Err("usage: families RESULTS FIGURE.svg".into()) };
    let mut rows = Vec::new();
    for situation @ Situation { name, detail, need, workload } in &SITUATIONS {
        let bars = bars(&entrants(Path::new(benchmark), situation)?, *need);
        let bars = bars.ok_or(format!("no handler meets the goal of `{workload}`"))?;
        rows.push(BarRow { name: (*name).into(), detail: (*detail).into(), warning: String::new(), colour: INK, bars });
    }
    let each_wins = (0..FAMILIES.len()).all(|column| rows.iter().any(|row| row.bars[column].is_marked));
    let title =
        if each_wins { "Each family is the best somewhere" } else { "The best family depends on the situation" };
    let columns =
        FAMILIES.map(|family| BarColumn { title: family.title(), meaning: "", colour: family_colour(family) });
    let mut figure = Figure::new("", title, Body::Bars(BarTable { columns: columns.into(), rows }));
    figure.subtitle =
        "All in a row meet the same goal of accuracy. The shaded one answers soonest, or about as soon with less memory."
            .into();
    figure.notes.push(
        "A bar is the mean wait for a window's first result. In the last row it is memory: how many numbers are kept. \
         The winner's handler is named under its bar."
            .into(),
    );
    Ok(std::fs::write(target, figure.svg(FigureSize::Slide))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(need: Need) -> Vec<String> {
        let entrant = |family, wait, memory| Entrant { handler: "h".into(), family, wait, chance: 0.3, memory };
        let entrants = [
            entrant(Family::Buffer, 2.0, 90.0),
            // Two intervals of 0.3 s leave 0.42 s to chance. So the first of these ties, and the second does not.
            entrant(Family::Punctuation, 2.4, 30.0),
            entrant(Family::Punctuation, 2.5, 3.0),
            entrant(Family::Speculation, 6.0, 6.0),
            entrant(Family::Speculation, 4.8, 600.0),
            entrant(Family::Quality, 2.1, 4560.0),
        ];
        bars(&entrants, need).unwrap().into_iter().map(|bar| format!("{}/{}", bar.text, bar.note)).collect()
    }

    #[test]
    fn memory_decides_among_the_fastest_alone() {
        assert_eq!(
            cells(Need::Speed),
            [
                "about as quick/3.0× memory",
                "waits 2.4 s/h",
                "2.0× the wait/",
                "cannot do it/",
                "about as quick/150× memory"
            ]
        );
    }

    #[test]
    fn where_memory_is_short_the_wait_does_not_count() {
        assert_eq!(
            cells(Need::LittleMemory),
            ["30× memory/", "3 entries/h", "2.0× memory/", "cannot do it/", "1,500× memory/"]
        );
    }

    #[test]
    fn only_a_handler_that_revises_enters_with_a_rough_answer() {
        let folder = tempfile::tempdir().unwrap();
        for workload in ["corrections", "pattern", "percentile"] {
            let path = format!("{}/scenarios/benchmark/situations/{workload}.toml", env!("CARGO_MANIFEST_DIR"));
            let mut scenario = straggler::Scenario::from_file(path).unwrap();
            let short =
                [("replications", "2"), ("stream.duration", "40s"), ("score.warmup", "0s"), ("score.cooldown", "15s")];
            for (key, value) in short.into_iter().chain([("stream.source.0.rate", "20/s")]) {
                scenario.set(key, value).unwrap();
            }
            scenario.run(&straggler::Registry::default()).unwrap().write(folder.path().join(workload)).unwrap();
        }
        let entrants = |workload| {
            entrants(folder.path(), SITUATIONS.iter().find(|each| each.workload == workload).unwrap()).unwrap()
        };
        let has = |workload, handler: &str| entrants(workload).iter().any(|each| each.handler == handler);
        assert!(has("pattern", "quality with a budget") && has("percentile", "timeout"));
        assert!(!has("pattern", "sequence") && !has("pattern", "heartbeat"));
        // A fifth of the events take over 2 s, so no exact answer comes sooner.
        let mut early = entrants("corrections").into_iter().filter(|each| each.wait < 2.0).peekable();
        assert!(early.peek().is_some() && early.all(|each| each.family == Family::Speculation));
    }
}
