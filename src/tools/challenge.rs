//! The challenges. Each is an ordinary scenario that depends on a seed and on what the player did, so its score can be
//! worked out again from the file that is handed in.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use straggler_core::error::{Error, Result};
use straggler_core::query::Value;
use straggler_core::score::verdict::Standing;
use straggler_core::time::seconds;
use straggler_core::units::{counted, human_duration};

use crate::experiment::{self, Monitor, Options, Shard, Trial};
use crate::scenario::Plan;
use crate::{Registry, Scenario};

/// The small streams have five windows of 10 s.
const WINDOWS: usize = 5;
const WINDOW_S: u32 = 10;
/// A right answer earns so many points, less one for each second of latency.
const POINTS_PER_WINDOW: u32 = 20;
const UNSEEN_STREAMS: u32 = 10;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "challenge", rename_all = "kebab-case")]
pub enum Attempt {
    /// The second at which the player closed each window so far.
    BeTheWatermark {
        closes: Vec<u32>,
    },
    BreakIt {
        moved: Option<Moved>,
    },
    /// Round 0 is practice. Each later round has streams of its own.
    MeetTheGoal {
        kind: String,
        parameter: String,
        value: String,
        round: u32,
    },
}

/// An event, by its position in the scenario's rows, and its new times in seconds.
#[derive(Deserialize, Clone, Copy)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Moved {
    event: usize,
    time: f64,
    arrival: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Grade {
    /// What to show the player.
    scenario: String,
    /// Out of 100. `None` while there is nothing to judge.
    pub points: Option<u32>,
    /// How they came about.
    lines: Vec<String>,
}

struct PlacedEvent {
    time: f64,
    arrival: f64,
    value: u32,
}

struct PlayedWindow {
    is_exact: bool,
    latency: Option<f64>,
}

/// Four events to a window, in the order in which they happen. `delay` draws one, in tenths of a second.
fn events(seed: u32, delay: impl Fn(&mut ChaCha8Rng) -> u32) -> Vec<PlacedEvent> {
    let mut random = ChaCha8Rng::seed_from_u64(seed.into());
    let event = |slot: u32| {
        let tenths = slot * 25 + random.random_range(4..21);
        let arrival = f64::from(tenths + delay(&mut random)) / 10.0;
        PlacedEvent { time: f64::from(tenths) / 10.0, arrival, value: random.random_range(1..10) }
    };
    (0..4 * WINDOWS as u32).map(event).collect()
}

/// `keys` are further lines of `[trace]`, and the first of the `rows` is their header.
fn small_scenario(keys: &str, rows: &[String], rest: &str) -> String {
    format!(
        "[trace]\nunit = \"s\"\n{keys}rows = \"\"\"\n{}\n\"\"\"\n\n[query]\n\
         window = {{ kind = \"tumbling\", size = \"{WINDOW_S}s\" }}\naggregate = \"sum\"\n\n[score]\ntolerance = 0\n{rest}",
        rows.join("\n")
    )
}

/// For each setting, the first result of each true window that ends within the five.
fn first_results(scenario: &str, registry: &Registry) -> Result<Vec<Vec<PlayedWindow>>> {
    let plan = Plan::new(&Scenario::from_toml(scenario)?, registry)?;
    let trial = Trial::new(&plan.variants[0], 0)?;
    let of_setting = |entry| {
        let scorer = trial.score_again(entry, &Monitor::default())?;
        let ends = 1.0..=f64::from(WINDOWS as u32 * WINDOW_S);
        let own = scorer.first_results().filter(|first| ends.contains(&seconds(first.window.end())));
        Ok(own.map(|first| PlayedWindow { is_exact: Value::is_exact(first.error), latency: first.latency() }).collect())
    };
    trial.variant.entries.iter().map(of_setting).collect()
}

impl PlayedWindow {
    fn points(&self) -> u32 {
        let latency = self.latency.filter(|_| self.is_exact);
        latency.map_or(0, |latency| POINTS_PER_WINDOW.saturating_sub(latency.ceil() as u32))
    }
}

/// The player's moves are heartbeats, so that the built-in handler of that name plays them.
fn be_the_watermark(seed: u32, closes: &[u32], registry: &Registry) -> Result<Grade> {
    let ends = (1..).map(|window| window * WINDOW_S);
    let is_fair = closes.is_sorted() && closes.iter().zip(ends.clone()).all(|(&at, end)| (end..=100).contains(&at));
    if closes.len() > WINDOWS || !is_fair {
        return Err(Error::input("the windows close in order, each between its end and second 100"));
    }
    let delay = |random: &mut ChaCha8Rng| {
        if random.random_ratio(1, 4) { random.random_range(40..110) } else { random.random_range(3..20) }
    };
    let mut rows = vec!["event_time,arrival_time,value,heartbeat".to_string(), "0,0,0,true".into()];
    rows.extend(
        events(seed, delay).iter().map(|event| format!("{},{},{},false", event.time, event.arrival, event.value)),
    );
    rows.extend(closes.iter().zip(ends.clone()).map(|(at, end)| format!("{end},{at},0,true")));
    let rest = "drain = \"1m\"\n\n[[handler]]\nname = \"you\"\nkind = \"heartbeat\"\n";
    let alone = small_scenario("heartbeat = \"heartbeat\"\n", &rows, rest);
    if closes.len() < WINDOWS {
        return Ok(Grade { scenario: alone, points: None, lines: Vec::new() });
    }
    let with_rival = |waits: &str| {
        format!("{alone}\n[[handler]]\nname = \"the best fixed wait\"\nkind = \"timeout\"\nwait = {waits}\n")
    };
    let results = first_results(&with_rival("{ from = \"0s\", to = \"12s\", steps = 13 }"), registry)?;
    let total = |results: &[PlayedWindow]| results.iter().map(PlayedWindow::points).sum::<u32>();
    let best_wait = (0..=12).rev().max_by_key(|wait| total(&results[wait + 1])).unwrap_or(0);
    let line = |(result, end): (&PlayedWindow, u32)| {
        let verdict = match result.latency.filter(|_| result.is_exact) {
            Some(latency) => format!("right, after {}", human_duration(latency)),
            None => "closed too early".into(),
        };
        format!("{} to {end} s: {verdict}. {}.", end - WINDOW_S, counted(result.points().into(), "point"))
    };
    let mut lines: Vec<_> = results[0].iter().zip(ends.clone()).map(line).collect();
    let best = total(&results[best_wait + 1]);
    lines.push(format!("The best fixed wait, chosen afterwards, is {best_wait} s. It gets {best} points."));
    Ok(Grade { scenario: with_rival(&format!("\"{best_wait}s\"")), points: Some(total(&results[0])), lines })
}

fn break_it(seed: u32, moved: Option<Moved>, registry: &Registry) -> Result<Grade> {
    let mut events = events(seed, |random| random.random_range(3..30));
    // This one closes the fifth window.
    events.push(PlacedEvent { time: 54.0, arrival: 55.0, value: 1 });
    if let Some(Moved { event, time, arrival }) = moved {
        let is_on_screen = [time, arrival].iter().all(|time| (0.0..=60.0).contains(time));
        let event = events.get_mut(event).filter(|_| is_on_screen);
        let event = event.ok_or_else(|| Error::input("an event has to stay between 0 and 60 s"))?;
        *event = PlacedEvent { time, arrival, ..*event };
    }
    let mut rows = vec!["event_time,arrival_time,value".to_string()];
    rows.extend(events.iter().map(|event| format!("{},{},{}", event.time, event.arrival, event.value)));
    let scenario =
        small_scenario("", &rows, "cooldown = \"1s\"\n\n[[handler]]\nkind = \"watermark\"\nbound = \"3s\"\n");
    let wrong = first_results(&scenario, registry)?[0].iter().filter(|result| !result.is_exact).count();
    let lines = vec![format!("{wrong} of the {WINDOWS} windows went wrong, at {POINTS_PER_WINDOW} points each.")];
    Ok(Grade { scenario, points: moved.map(|_| wrong as u32 * POINTS_PER_WINDOW), lines })
}

fn meet_the_goal(seed: u32, handler: &str, round: u32, registry: &Registry) -> Result<Grade> {
    let median = ChaCha8Rng::seed_from_u64(seed.into()).random_range(200..900u32);
    let scenario = |round: u32| {
        format!(
            "seed = {}\n\n[stream]\nduration = \"6m\"\n\n[[stream.source]]\nrate = \"20/s\"\n\
             delay = {{ kind = \"lognormal\", median = \"{median}ms\", sigma = 0.8 }}\n\n[query]\n\
             window = {{ kind = \"tumbling\", size = \"2s\" }}\naggregate = \"count\"\n\n[score]\ntolerance = \"2%\"\n\
             confidence = \"90%\"\nwarmup = \"30s\"\ncooldown = \"40s\"\n\n[[handler]]\n{handler}",
            (u64::from(round) << 32) + u64::from(seed)
        )
    };
    let is_practice = round == 0;
    let rival =
        "\n[[handler]]\nkind = \"timeout\"\nwait = { from = \"200ms\", to = \"30s\", steps = 300, scale = \"log\" }\n";
    let replications = if is_practice { 1 } else { UNSEEN_STREAMS };
    let text = format!("replications = {replications}\n{}{rival}", scenario(round));
    let plan = Plan::new(&Scenario::from_toml(&text)?, registry)?;
    let board = experiment::run(&plan, Options::of(&plan, false, false, Shard::WHOLE), &Monitor::default())?;
    let (variant, goal) = (&board.layout.variants[0], plan.variants[0].scoring.goal());
    let standing = |run| variant.standing_of(run);
    let mut points = 0.0;
    let mut lines = Vec::new();
    for own in board.runs.iter().filter(|run| run.setting == 0) {
        let rivals = board.runs.iter().filter(|run| run.setting > 0 && run.replication == own.replication);
        let accurate = rivals.map(standing).filter(Standing::is_accurate);
        let best = accurate.filter_map(|rival| rival.waiting()).fold(f64::INFINITY, f64::min);
        let latency = standing(own).waiting().unwrap_or(0.0);
        let is_met = standing(own).is_accurate();
        let earned = if is_met { (best / latency).min(1.0) * 100.0 / f64::from(replications) } else { 0.0 };
        points += earned;
        let within = goal.show(standing(own).within().unwrap_or(0.0));
        let figures = format!("{within} within 2%, at a latency of {}", human_duration(latency));
        lines.push(match (is_practice, is_met) {
            (true, true) => format!("The goal is met on this stream: {figures}."),
            (true, false) => format!("The goal is missed on this stream: {figures}."),
            (false, true) => {
                format!("Met: {figures}. The best fixed wait takes {}. {earned:.1} points.", human_duration(best))
            }
            (false, false) => format!("Missed: {figures}. 0 points."),
        });
    }
    Ok(Grade { scenario: scenario(0), points: (!is_practice).then_some(points.round() as u32), lines })
}

impl Attempt {
    /// # Errors
    /// If the page could not have made this attempt. The remedy is left to the caller.
    pub fn judge(&self, seed: u32, registry: &Registry) -> Result<Grade> {
        match self {
            Self::BeTheWatermark { closes } => be_the_watermark(seed, closes, registry),
            Self::BreakIt { moved } => break_it(seed, *moved, registry),
            Self::MeetTheGoal { round, .. } if *round > 1_000_000 => {
                Err(Error::input(format!("there is no round `{round}`")))
            }
            Self::MeetTheGoal { kind, parameter, value, round } => {
                let [kind, parameter, value] = [kind, parameter, value].map(|text| toml::Value::from(text.as_str()));
                meet_the_goal(seed, &format!("kind = {kind}\n{parameter} = {value}\n"), *round, registry)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(seed: u32, attempt: Attempt) -> Option<u32> {
        attempt.judge(seed, &Registry::default()).unwrap().points
    }

    #[test]
    fn a_watermark_by_hand_earns_twenty_points_a_window_less_its_wait() {
        for seed in 0..20 {
            // No event is over 11 s late, so each window is right and earns 20 - 11.
            assert_eq!(points(seed, Attempt::BeTheWatermark { closes: vec![21, 31, 41, 51, 61] }), Some(45));
            assert_eq!(points(seed, Attempt::BeTheWatermark { closes: vec![21, 31] }), None);
        }
        let before_its_end = Attempt::BeTheWatermark { closes: vec![9] };
        assert!(before_its_end.judge(1, &Registry::default()).is_err());
    }

    #[test]
    fn a_late_event_breaks_one_window_and_a_stamp_from_the_future_breaks_all() {
        let moved = |time, arrival| Attempt::BreakIt { moved: Some(Moved { event: 0, time, arrival }) };
        for seed in 0..20 {
            assert_eq!(points(seed, moved(1.0, 1.5)), Some(0));
            assert_eq!(points(seed, moved(1.0, 30.0)), Some(20));
            assert_eq!(points(seed, moved(59.0, 0.0)), Some(100));
        }
    }

    #[test]
    fn a_missed_goal_earns_nothing_and_a_long_wait_little() {
        let waiting = |wait: &str| Attempt::MeetTheGoal {
            kind: "timeout".into(),
            parameter: "wait".into(),
            value: wait.into(),
            round: 1,
        };
        assert_eq!(points(1, waiting("0s")), Some(0));
        // A median of 0.2 to 0.9 s needs a wait of 1 to 10 s.
        assert!((3..35).contains(&points(1, waiting("30s")).unwrap()));
    }
}
