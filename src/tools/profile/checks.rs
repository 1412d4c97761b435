//! What in a trace would trip up a watermark, and the row or source responsible.

use straggler_core::error::quoted;
use straggler_core::stats::{nearest_rank, quantile};
use straggler_core::stream::{Row, Stream};
use straggler_core::time::{Nanos, SECOND, seconds};
use straggler_core::units::{counted, grouped, human_duration, instant};
use straggler_trace::{Duplicates, Trace, Twin};

use super::{Sender, periods};

/// So many sources are named for each kind of trouble.
const NAMED: usize = 3;

pub(super) fn all(trace: &Trace, sources: &[Sender<'_>]) -> Vec<String> {
    let single = [no_delay(trace), future_stamps(trace), duplicates(trace), drifting_tail(trace)];
    let [skewed, silent] =
        [(skew(trace, sources), "clock skew"), (silence(trace, sources), "silent source")].map(|(mut found, what)| {
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            let more = found.len().checked_sub(NAMED + 1).map(|more| format!("{what}: {} more likewise", more + 1));
            found.into_iter().take(NAMED).map(move |found| format!("{what}: {}", found.1)).chain(more)
        });
    single.into_iter().flatten().chain(skewed).chain(silent).collect()
}

/// Nearest-rank quantiles of some delays, in seconds. They are selected, as sorting takes far longer.
fn delay_quantiles<const N: usize>(mut delays: Vec<Nanos>, shares: [f64; N]) -> [f64; N] {
    let count = delays.len();
    shares.map(|q| seconds(*delays.select_nth_unstable(nearest_rank(q, count) - 1).1))
}

fn delay(row: Row) -> Nanos {
    row.arrival.saturating_sub(row.time)
}

/// Something of each row of each source. With many sources, one pass is far quicker than a visit to the rows of each.
fn by_source(stream: &Stream, sources: &[Sender<'_>], of: impl Fn(Row) -> Nanos) -> Vec<Vec<Nanos>> {
    let number = |source: &Sender<'_>| stream.rows.at(source.rows[0] as usize).source as usize;
    let mut all = vec![Vec::new(); stream.schema.sources.len()];
    sources.iter().for_each(|source| all[number(source)].reserve_exact(source.rows.len()));
    stream.rows.iter().for_each(|row| all[row.source as usize].push(of(row)));
    sources.iter().map(|source| std::mem::take(&mut all[number(source)])).collect()
}

fn name(source: &str) -> String {
    if source.is_empty() { "the stream".into() } else { format!("source {}", quoted(source)) }
}

fn locate(trace: &Trace, row: usize) -> String {
    let place = trace.places.describe(trace.stream.lines[row]);
    let source = trace.stream.source(row);
    if source.is_empty() { place } else { format!("{place} ({})", name(source)) }
}

fn no_delay(trace: &Trace) -> Option<String> {
    let advice = "no delay: every event arrives at its own time. Check that the two time columns are different ones";
    trace.stream.rows.iter().all(|row| row.delay() == 0).then(|| advice.into())
}

fn future_stamps(trace: &Trace) -> Option<String> {
    let early = || trace.stream.rows.iter().enumerate().filter(|(_, row)| row.delay() < 0);
    let (index, worst) = early().min_by_key(|(_, row)| row.delay())?;
    let is_all = early().count() * 10 > trace.stream.rows.len() * 9;
    Some(format!(
        "future stamps: {} stamped after arriving, by up to {} at {}. {}",
        counted(early().count() as u64, "event"),
        human_duration(seconds(-worst.delay())),
        locate(trace, index),
        if is_all {
            "Check whether the two time columns are swapped, or in different time zones or units"
        } else {
            "One such stamp drags a watermark ahead and makes later events late: filter them, as a handler's `max_ahead` does"
        }
    ))
}

fn duplicates(trace: &Trace) -> Option<String> {
    let stream = &trace.stream;
    let numbered = !stream.sequences.is_empty();
    let Duplicates { count, first: Twin { original, copy } } = trace.duplicates?;
    let (what, advice) = match () {
        () if stream.schema.has_ids => ("id", "They count twice unless the pipeline removes them, as `dedupe` does"),
        () if numbered => ("source and sequence number", "If they are sent twice, name an id column with --id"),
        () => (
            "event time and all other cells",
            "They are taken as separate events; if they are sent twice, name an id column with --id",
        ),
    };
    Some(format!(
        "duplicates: {} with the {what} of an earlier one, first {} which repeats {}. {advice}",
        counted(count, "event"),
        locate(trace, copy),
        trace.places.describe(stream.lines[original])
    ))
}

/// A source's fastest events show its clock: they differ from other sources' by more than delays usually vary.
fn skew(trace: &Trace, sources: &[Sender<'_>]) -> Vec<(f64, String)> {
    let delays = sources.iter().zip(by_source(&trace.stream, sources, delay)).filter(|(_, own)| own.len() >= 5);
    let measured: Vec<_> = delays.map(|(source, own)| (source, delay_quantiles(own, [0.1, 0.5, 0.9]))).collect();
    let usual = |of: fn([f64; 3]) -> f64| {
        let mut values: Vec<_> = measured.iter().filter(|entry| entry.1[0] >= 0.0).map(|entry| of(entry.1)).collect();
        values.sort_by(f64::total_cmp);
        quantile(&values, 0.5).unwrap_or(0.0)
    };
    let floor = usual(|ends| ends[0]);
    let spread = usual(|ends| ends[2] - ends[0]);
    let judge = |(source, [own, median, _]): &(&Sender<'_>, [f64; 3])| {
        let offset = own - floor;
        let is_clear = offset.abs() > (2.0 * spread).max(0.25);
        let finding = if *median < 0.0 || (is_clear && offset < 0.0) {
            format!("runs about {} ahead", human_duration(-offset))
        } else if is_clear {
            format!("runs about {} behind the others', or its path is that much slower", human_duration(offset))
        } else {
            return None;
        };
        let advice = "Correct its stamps, or keep a watermark for each source";
        Some((offset.abs(), format!("the clock of {} {finding}. {advice}", name(source.name))))
    };
    measured.iter().filter_map(judge).collect()
}

#[derive(Clone, Copy)]
struct Arrival {
    row: usize,
    at: Nanos,
}

/// A time in which a source, or the whole stream, sent nothing.
#[derive(Clone, Copy)]
struct Gap {
    length: u64,
    /// The rows that it lies between.
    after: usize,
    before: usize,
}

/// A silence is far longer than the usual gap. It is a source's own if others speak meanwhile. Silences are warned of
/// if they fill a good part of the trace, or if they are long and come again and again.
fn silence(trace: &Trace, sources: &[Sender<'_>]) -> Vec<(f64, String)> {
    let rows = &trace.stream.rows;
    // The last few stragglers say nothing about when the stream was running.
    let first = rows.len() / 200;
    let last = rows.len() - 1 - rows.len() / 200;
    let arrival = |row: usize| Arrival { row, at: rows.at(row).arrival };
    let span = arrival(last).at.abs_diff(arrival(first).at);
    let describe = |own: &mut dyn Iterator<Item = Arrival>, others: usize| {
        let marks = own.filter(|mark| (first..last).contains(&mark.row)).chain([arrival(last)]);
        let gaps = marks.scan(arrival(first), |latest, before| {
            let after = std::mem::replace(latest, before);
            Some(Gap { length: before.at.abs_diff(after.at), after: after.row, before: before.row })
        });
        let mut gaps: Vec<_> = gaps.filter(|gap| gap.length > 0).collect();
        let middle = gaps.len().checked_sub(1)? / 2;
        let usual = gaps.select_nth_unstable_by_key(middle, |gap| gap.length).1.length;
        gaps.retain(|gap| gap.length / 20 > usual && gap.before - gap.after > others);
        let longest = gaps.iter().max_by_key(|gap| (gap.length, gap.after))?;
        let alike = gaps.iter().filter(|gap| gap.length >= longest.length / 2).count();
        let total: u64 = gaps.iter().map(|gap| gap.length).sum();
        let is_frequent =
            others > 0 && longest.length >= 30 * SECOND.unsigned_abs() && (alike >= 3 || total > span / 20);
        let again = (alike > 1).then(|| format!(", and has {} such silences", grouped(alike as u64)));
        let length = seconds(longest.length);
        let from = instant(rows.at(longest.after).arrival);
        let text = format!("sent nothing for {} from {from}{}", human_duration(length), again.unwrap_or_default());
        (longest.length > span / 20 || is_frequent).then_some((length, text))
    };
    let own = |(source, arrivals): (&Sender<'_>, Vec<Nanos>)| {
        let mut marks = source.rows.iter().zip(arrivals).map(|(&row, at)| Arrival { row: row as usize, at });
        let (length, text) = describe(&mut marks, 5)?;
        let advice = "A watermark kept per source stalls that long unless it has an idle timeout";
        Some((length, format!("{} {text}. {advice}", name(source.name))))
    };
    let everyone = describe(&mut (0..rows.len()).map(arrival), 0).map(|(length, text)| {
        let who = if let [only] = sources { name(only.name) } else { name("") };
        (length, format!("{who} {text}. No window closes on event time meanwhile"))
    });
    let arrivals = if sources.len() > 1 { by_source(&trace.stream, sources, |row| row.arrival) } else { Vec::new() };
    sources.iter().zip(arrivals).filter_map(own).chain(everyone).collect()
}

/// One period's tail is at least twice another's, and by more than chance would give.
fn drifting_tail(trace: &Trace) -> Option<String> {
    let stream = &trace.stream;
    // Rows that all arrive at once have no periods.
    let size = periods(&trace.stream).next().filter(|_| stream.begin < stream.finish)?.len();
    let (q, called) = if size >= 2000 { (0.99, "99th") } else { (0.9, "90th") };
    let tails = periods(stream).filter(|rows| rows.len() * 2 > size);
    let mut tails: Vec<_> = tails
        .map(|rows| (delay_quantiles(stream.rows.range(rows.clone()).map(delay).collect(), [q])[0], rows))
        .collect();
    tails.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ((low, calm), (high, rough)) = (tails.first()?.clone(), tails.last()?.clone());
    let beyond: Vec<_> = stream.rows.range(rough.clone()).filter(|row| seconds(row.delay()) > low).collect();
    let expected = (1.0 - q) * rough.len() as f64;
    if high - low < low.abs() || (beyond.len() as f64) < 2.0 * expected + 4.0 * expected.sqrt() {
        return None;
    }
    let mut counts = vec![0; stream.schema.sources.len()];
    beyond.iter().for_each(|row| counts[row.source as usize] += 1);
    let culprit = counts.iter().position(|count| count * 2 > beyond.len()).filter(|_| counts.len() > 1);
    let from = |row: usize| instant(stream.rows.at(row).arrival);
    Some(format!(
        "drifting tail: the {called} percentile of delay is {} in the period from {}, but {} in that from {} at {}{}. \
         A bound chosen on one part will not fit the other",
        human_duration(low),
        from(calm.start),
        human_duration(high),
        from(rough.start),
        trace.places.describe(stream.lines[rough.start]),
        culprit.map_or(String::new(), |source| format!(", mostly from {}", name(&stream.schema.sources[source]))),
    ))
}
