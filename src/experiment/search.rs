//! Runs a variant's searches side by side. In each round, each tries one more value on all replications.

use straggler_core::error::{Error, Result, quoted};
use straggler_core::kind::Argument;
use straggler_core::score::Scores;
use straggler_core::score::verdict::Standing;
use straggler_host::parallel;

use super::bracket::{self, Probe};
use super::layout::{self, Role, SettingLayout};
use super::{Monitor, Run, Runner, Trial};
use crate::scenario::{Dial, Entry, magnitude};

struct Tried {
    value: Argument,
    entry: Entry,
    /// One for each replication, in order.
    runs: Vec<Run>,
}

struct Search<'a> {
    /// Among the variant's entries.
    position: usize,
    dial: &'a Dial,
    /// In order of their values.
    tried: Vec<Tried>,
}

pub(super) struct Searches<'a> {
    runner: Runner<'a>,
    all: Vec<Search<'a>>,
}

impl<'a> Searches<'a> {
    /// Runs the searches that are among these `positions` to their end. There is memory for so many `streams` at once.
    pub fn finished(runner: Runner<'a>, positions: impl Iterator<Item = usize>, streams: usize) -> Result<Self> {
        let variant = runner.variant();
        let search = |position: usize| {
            Some(Search { position, dial: variant.entries[position].dial.as_ref()?, tried: Vec::new() })
        };
        let mut searches = Self { runner, all: positions.filter_map(search).collect() };
        let replications = Vec::from_iter(0..variant.replications);
        let mut trials = Vec::<Trial<'_>>::new();
        loop {
            let mut round = searches.next_values()?;
            if round.is_empty() {
                break;
            }
            let entries = Vec::from_iter(round.iter().map(|(_, tried)| &tried.entry).enumerate());
            let mut runs = Vec::new();
            for batch in replications.chunks(streams) {
                // If all streams fit in memory, they are made only once.
                if trials.first().is_none_or(|first| first.replication != batch[0]) {
                    trials.clear();
                    let made = parallel::map(batch, |&replication| Trial::new(variant, replication));
                    trials = made.into_iter().collect::<Result<_>>()?;
                }
                for of_stream in parallel::map(&trials, |trial| runner.run(trial, &entries)) {
                    runs.extend(of_stream?);
                }
            }
            runs.into_iter().for_each(|run| round[run.setting].1.runs.push(run));
            for (search, tried) in round {
                let known = &mut searches.all[search].tried;
                known.insert(known.partition_point(|other| magnitude(other.value) < magnitude(tried.value)), tried);
            }
        }
        if let Some(trial) = trials.first() {
            searches.check_for_memory(trial)?;
        }
        let unused: usize = searches.all.iter().map(|search| Dial::MOST_VALUES - search.tried.len()).sum();
        runner.monitor.advance(unused as u64 * u64::from(variant.replications) * Monitor::PER_RUN)?;
        Ok(searches)
    }

    /// A search shows a handler the same stream many times, so one that remembers it would know the future. Such a
    /// handler gives other scores if the first value that it was given, the largest, is run again.
    fn check_for_memory(&self, trial: &Trial<'_>) -> Result<()> {
        let firsts = Vec::from_iter(self.all.iter().filter_map(|search| search.tried.last()));
        let entries = Vec::from_iter(firsts.iter().map(|first| &first.entry).enumerate());
        for again in (Runner { writer: None, ..self.runner }).run(trial, &entries)? {
            let first = firsts[again.setting];
            if again.scores != first.runs[trial.replication as usize].scores {
                return Err(Error::failure(format!(
                    "{} gives other scores when it is run again on the same stream, so it cannot be searched. \
                     Keep nothing between runs, and give any random numbers a fixed seed",
                    quoted(&first.entry.setting.label)
                )));
            }
        }
        Ok(())
    }

    /// What each search that has not ended tries next, with its index.
    fn next_values(&self) -> Result<Vec<(usize, Tried)>> {
        let variant = self.runner.variant();
        let probe = |tried: &Tried| {
            let scores = Scores::mean_of(tried.runs.iter().map(|run| &run.scores));
            let family = tried.entry.setting.kind.family;
            Probe::of(tried.value, Standing { scores: &scores, family, goal: variant.scoring.goal() })
        };
        let next = |(index, search): (usize, &Search<'_>)| {
            let value = bracket::next(search.dial, search.tried.iter().map(probe).collect())?;
            Some(variant.tried(search.position, value).map(|entry| (index, Tried { value, entry, runs: Vec::new() })))
        };
        self.all.iter().enumerate().filter_map(next).collect()
    }

    /// The settings that stand for the variant's entry at this `position`.
    pub fn entries_at(&self, position: usize) -> Vec<&Entry> {
        match self.all.iter().find(|search| search.position == position) {
            Some(search) => search.tried.iter().map(|tried| &tried.entry).collect(),
            None => vec![&self.runner.variant().entries[position]],
        }
    }

    pub fn into_runs(self) -> Vec<Run> {
        let mut all = Vec::new();
        for Search { position, dial, tried } in self.all {
            for Tried { value, entry, runs } in tried {
                let role = Role::Tried { search: position, value: dial.spell(value), magnitude: magnitude(value) };
                let tried = Some(Box::new(SettingLayout { role, ..layout::setting(&entry) }));
                all.extend(runs.into_iter().map(|run| Run { setting: position, tried: tried.clone(), ..run }));
            }
        }
        all
    }
}
