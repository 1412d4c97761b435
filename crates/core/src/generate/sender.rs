//! One sender: when its events happen, and what its channel does to them.

use rand_chacha::ChaCha8Rng;

use super::channel::{Channel, Departure};
use super::episodes::Spans;
use super::law::{exponential, uniform};
use super::schedule::{Burst, Schedule, Stretch};
use super::{Episodes, Generator, Phase, Source, random_stream, seed_of};
use crate::limits;
use crate::memory::Memory;
use crate::stream::{Heartbeat, Row, Stream};
use crate::time::{EARLIEST, NEVER, Nanos, next_multiple, seconds};

/// One random stream per purpose, so that changing one law changes no other draw.
pub(super) struct RandomStreams {
    time: ChaCha8Rng,
    key: ChaCha8Rng,
    value: ChaCha8Rng,
    volume: ChaCha8Rng,
    delay: ChaCha8Rng,
    loss: ChaCha8Rng,
    retry: ChaCha8Rng,
    retry_delay: ChaCha8Rng,
    heartbeat_delay: ChaCha8Rng,
    outage: ChaCha8Rng,
    silence: ChaCha8Rng,
    burst: ChaCha8Rng,
    jitter: ChaCha8Rng,
    seed: [u8; 32],
}

/// The numbers of the random streams from which the two channels of a sender count theirs.
const DELAY_STREAMS: u64 = 1 << 32;
const JITTER_STREAMS: u64 = 2 << 32;

impl RandomStreams {
    pub fn new(seed: u64, replication: u32, source: &str, index: u32) -> Self {
        let seed = seed_of(seed, replication, source, index);
        let purpose = |number| random_stream(seed, number);
        Self {
            time: purpose(0),
            key: purpose(1),
            value: purpose(2),
            volume: purpose(3),
            delay: purpose(4),
            loss: purpose(5),
            retry: purpose(6),
            retry_delay: purpose(7),
            heartbeat_delay: purpose(8),
            outage: purpose(9),
            silence: purpose(10),
            burst: purpose(11),
            jitter: purpose(12),
            seed,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Identity {
    /// Its place among all senders, and among those of its source.
    pub number: u32,
    pub index: u32,
    /// The key of all its events, unless each draws one.
    pub key: Option<u32>,
}

pub(super) struct Sender<'a> {
    generator: &'a Generator,
    source: &'a Source,
    identity: Identity,
    random: RandomStreams,
    channel: Channel,
    jitter_channel: Channel,
    outages: Spans,
    silences: Spans,
    has_volume: bool,
    /// How much of the gap before the next event is left, in events.
    gap_left: f64,
    sequence: i64,
    walked: [f64; 2],
    next_heartbeat: Nanos,
    last_arrival: Nanos,
    /// The file being filled: when it is sent, and its delay.
    file: (Nanos, Nanos),
}

impl<'a> Sender<'a> {
    pub fn new(
        generator: &'a Generator,
        source: &'a Source,
        identity: Identity,
        mut random: RandomStreams,
        has_volume: bool,
    ) -> Self {
        let spans = |episodes: &[Episodes], rng: &mut ChaCha8Rng| {
            Spans::union(episodes.iter().flat_map(|each| each.draw(generator.duration, rng)).collect())
        };
        // Regular senders of one source take turns, as real devices do not tick together.
        let turn = f64::from(identity.index) / f64::from(source.count);
        Self {
            generator,
            source,
            identity,
            channel: Channel::new(random.seed, DELAY_STREAMS, 0..=generator.duration),
            jitter_channel: Channel::new(random.seed, JITTER_STREAMS, 0..=generator.duration),
            outages: spans(&source.outages, &mut random.outage),
            silences: spans(&source.silences, &mut random.silence),
            has_volume,
            gap_left: if source.regular { turn } else { exponential(&mut random.time) },
            random,
            sequence: 0,
            walked: [0.0; 2],
            next_heartbeat: source.heartbeat.unwrap_or(NEVER),
            last_arrival: EARLIEST,
            file: (EARLIEST, 0),
        }
    }

    pub fn send(mut self, stream: &mut Stream, memory: Memory) -> Result<(), String> {
        let source = self.source;
        let duration = self.generator.duration;
        let bursts = source.bursts.iter().map(|burst| Burst {
            factor: burst.factor,
            spans: Spans::union(burst.draw(duration, &mut self.random.burst)),
        });
        for stretch in Schedule::new(source, duration, bursts.collect()) {
            self.send_during(stretch, stream, memory)?;
        }
        self.send_heartbeats(duration, stream);
        Ok(())
    }

    fn send_during(&mut self, stretch: Stretch<'_>, stream: &mut Stream, memory: Memory) -> Result<(), String> {
        let Stretch { start, end, rate, phase } = stretch;
        let mean_gap = rate.per as f64 / rate.events;
        let first = start.saturating_add((self.gap_left * mean_gap).round() as Nanos);
        let mut time = first;
        let mut sent = 0;
        let mut fraction = 0.0;
        while time < end {
            let before = stream.messages();
            self.send_heartbeats(time, stream);
            self.send_event(time, phase, stream);
            stream.check_growth(before, memory)?;
            sent += 1;
            time = if self.source.regular {
                // In integers, so that ten a second stays on the tenths for ever.
                let billionths = ((rate.events * 1e9).round() as i128).max(1);
                let offset = i128::from(rate.per).saturating_mul(sent * 1_000_000_000) / billionths;
                first.saturating_add(offset.try_into().unwrap_or(NEVER))
            } else {
                let gap = fraction + exponential(&mut self.random.time) * mean_gap;
                fraction = gap.fract();
                time.saturating_add(gap as Nanos)
            };
        }
        self.gap_left = if sent == 0 {
            (self.gap_left - (end - start) as f64 / mean_gap).max(0.0)
        } else {
            (time - end) as f64 / mean_gap
        };
        Ok(())
    }

    fn send_event(&mut self, due: Nanos, phase: &Phase, stream: &mut Stream) {
        let source = self.source;
        let random = &mut self.random;
        let duration = self.generator.duration;
        let is_silenced = self.silences.end_of(due).is_some();
        let now = source.jitter.as_ref().map_or(due, |law| {
            let jitter =
                law.draw(&mut random.jitter, &mut self.jitter_channel, Departure { at: due, takes_a_turn: true });
            due.saturating_add(jitter.clamp(-duration, duration)).min(NEVER - 1)
        });
        // Everything is drawn even for an event that is never sent, so that a fault changes no other event.
        let key = self.identity.key.unwrap_or_else(|| self.generator.keys.draw(&mut random.key));
        let value = phase.value.draw(&mut random.value, &mut self.walked[0]);
        let volume = source.volume.map_or(1.0, |law| law.draw(&mut random.volume, &mut self.walked[1]));
        let sent = source.files.map_or(now, |period| next_multiple(now + 1, period));
        if source.files.is_none() || sent != self.file.0 {
            let departure = departure(&self.outages, sent, !is_silenced);
            self.file = (sent, phase.delay.draw(&mut random.delay, &mut self.channel, departure));
        }
        let lost = source.loss > 0.0 && uniform(&mut random.loss) < source.loss;
        let retry = source.retry.filter(|retry| uniform(&mut random.retry) < retry.0);
        let retry = retry.map(|(_, after)| {
            let again = sent.saturating_add(after);
            let departure = departure(&self.outages, again, false);
            (again, phase.delay.draw(&mut random.retry_delay, &mut self.channel, departure))
        });
        if is_silenced {
            return;
        }
        self.sequence += 1;
        if lost {
            return;
        }
        let time = self.source.stamp(now, phase);
        let arrival = self.deliver(sent, self.file.1);
        let value = value + source.value_per_delay * seconds(i128::from(arrival) - i128::from(now));
        let row =
            Row { time, arrival, value: value.clamp(-limits::VALUE, limits::VALUE), key, source: self.identity.number };
        // A copy does not hold up an in-order channel, but cannot overtake its original there.
        let floor = if source.in_order { arrival } else { EARLIEST };
        let again = retry.map(|(sent, delay)| self.arrival(sent, delay).max(floor));
        let copies =
            [Some((arrival, again.is_some_and(|again| again < arrival))), again.map(|again| (again, again >= arrival))];
        for (arrival, is_repeat) in copies.into_iter().flatten() {
            stream.rows.push(Row { arrival, ..row });
            stream.sequences.push(self.sequence - 1);
            stream.repeats.push(is_repeat);
            stream.volumes.extend(self.has_volume.then_some(volume));
        }
    }

    fn send_heartbeats(&mut self, until: Nanos, stream: &mut Stream) {
        while self.next_heartbeat <= until && self.next_heartbeat < NEVER {
            let now = self.next_heartbeat;
            self.next_heartbeat = now.saturating_add(self.source.heartbeat.unwrap_or(NEVER));
            let phase = self.source.phase_at(now).0;
            let departure = departure(&self.outages, now, false);
            let delay = phase.delay.draw(&mut self.random.heartbeat_delay, &mut self.channel, departure);
            if self.silences.end_of(now).is_none() {
                let time = self.source.stamp(now, phase);
                let arrival = self.deliver(now, delay);
                stream.heartbeats.push(Heartbeat { time, arrival, source: self.identity.number });
            }
        }
    }

    fn arrival(&self, sent: Nanos, delay: Nanos) -> Nanos {
        departure(&self.outages, sent, false).at.saturating_add(delay).min(NEVER - 1)
    }

    fn deliver(&mut self, sent: Nanos, delay: Nanos) -> Nanos {
        let arrival = self.arrival(sent, delay);
        self.last_arrival = self.last_arrival.max(arrival);
        if self.source.in_order { self.last_arrival } else { arrival }
    }
}

/// What is sent during an outage sets out when that ends.
fn departure(outages: &Spans, sent: Nanos, takes_a_turn: bool) -> Departure {
    Departure { at: outages.end_of(sent).unwrap_or(sent), takes_a_turn }
}
