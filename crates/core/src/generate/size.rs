//! How large a generated stream will be, before it is generated.

use super::schedule::Schedule;
use super::{Episodes, Generator, KeyLaw, Source, SourceKey};
use crate::limits;
use crate::memory::Memory;
use crate::time::Nanos;
use crate::units::counted;

/// Bytes for each event while a stream is generated and sorted by arrival.
pub const GENERATED_EVENT: u64 = 100;
/// Bytes for each episode of the one sender at work.
const EPISODE: u64 = 50;

impl Source {
    /// The mean number of events that one sender draws outside `silences`.
    fn expected_events(&self, duration: Nanos, silences: &[Episodes]) -> f64 {
        let bursts = self.bursts.iter().chain(silences).map(|episodes| episodes.on_average(duration)).collect();
        Schedule::new(self, duration, bursts).expected_events()
    }

    fn expected_heartbeats(&self, duration: Nanos) -> f64 {
        self.heartbeat.map_or(0.0, |every| duration as f64 / every as f64)
    }

    fn expected_episodes(&self, duration: Nanos) -> f64 {
        let episodes = self.outages.iter().chain(&self.silences).chain(&self.bursts);
        let laws = self.phases.iter().map(|phase| &phase.delay).chain(&self.jitter);
        let stays = laws.map(|law| law.expected_stays(duration));
        episodes.map(|episodes| episodes.expected_count(duration)).chain(stays).sum()
    }

    fn expected_phases(&self, duration: Nanos) -> f64 {
        self.cycle.map_or(1.0, |cycle| duration as f64 / cycle as f64) * self.phases.len() as f64
    }
}

impl Generator {
    fn total(&self, each: impl Fn(&Source) -> f64) -> u64 {
        self.sources.iter().map(|source| f64::from(source.count) * each(source)).sum::<f64>().round() as u64
    }

    /// The mean number of events and heartbeats that arrive, if the stream is within the limits and fits in memory.
    pub fn expected_events(&self, memory: Memory) -> Result<u64, String> {
        let duration = self.duration;
        limits::SOURCES.check(self.total(|_| 1.0))?;
        limits::EPISODES.check(self.total(|each| each.expected_episodes(duration) + each.expected_phases(duration)))?;
        let episodes = self.sources.iter().map(|source| source.expected_episodes(duration) as u64).max().unwrap_or(0);
        memory.check(episodes * EPISODE, &counted(episodes, "episode"), "Let them repeat less often")?;

        let events = self.total(|source| {
            let copies = (1.0 - source.loss) * (1.0 + source.retry.map_or(0.0, |(share, _)| share));
            source.expected_events(duration, &source.silences) * copies + source.expected_heartbeats(duration)
        });
        limits::EVENTS.check_estimate(events)?;
        // An event that is silenced or lost takes no memory, but it takes time to draw.
        limits::DRAWS.check_estimate(self.total(|source| source.expected_events(duration, &[])))?;
        memory.check(events * GENERATED_EVENT, &counted(events, "event"), "Use a shorter or thinner stream")?;
        Ok(events)
    }

    /// How far jitter can move an event. It is held to that, so that no tail can reach the end of the clock.
    pub fn most_jitter(&self) -> Nanos {
        if self.sources.iter().any(|source| source.jitter.is_some()) { self.duration } else { 0 }
    }

    /// The least and the largest time that an event can be stamped with, but for jitter.
    pub fn event_times(&self) -> [Nanos; 2] {
        let stamps = self.sources.iter().flat_map(|source| {
            source
                .phases
                .iter()
                .flat_map(|phase| [phase.from.min(self.duration), self.duration].map(|now| source.stamp(now, phase)))
        });
        stamps.fold([Nanos::MAX, Nanos::MIN], |[least, most], stamp| [least.min(stamp), most.max(stamp)])
    }

    /// A generator of about one in `wanted` of the events, and the factor by which its stream is smaller.
    ///
    /// Where keys are alike, it keeps all the events of a few. Otherwise it keeps part of each key's events.
    /// Those share fewer windows, so the number of windows times the factor errs upwards.
    pub fn thinned(&self, wanted: u64) -> (Self, f64) {
        let are_alike = self.keys.zipf == 0.0 && self.sources.iter().all(|source| source.key == SourceKey::Drawn);
        let count =
            if are_alike { (u64::from(self.keys.count) / wanted.max(1)).max(1) as u32 } else { self.keys.count };
        let factor = (f64::from(self.keys.count) / f64::from(count)).max(wanted as f64);
        let mut sample = Self { keys: KeyLaw { count, ..self.keys }, ..self.clone() };
        for source in &mut sample.sources {
            source.heartbeat = None;
            // A regular sender begins with an event, however low its rate.
            source.regular &= factor == 1.0;
            source.phases.iter_mut().for_each(|phase| phase.rate.events /= factor);
        }
        (sample, factor)
    }
}
