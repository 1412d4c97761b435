//! Why an export may be unable to show what a setting does.

use straggler_core::error::quoted;
use straggler_core::stream::{Row, Stream};
use straggler_core::time::{DAY, EARLIEST, NEVER, Nanos, SECOND, seconds};
use straggler_core::units::{counted, grouped, human_duration, percent};
use straggler_trace::Trace;

use super::TuneRequest;
use super::tuner::Choice;

/// A sender that retries does so sooner than this.
const LONGEST_RETRY: Nanos = DAY / 24;
/// A trace must show a job close so many ends of windows, or run so many times.
const LEAST_ROUNDS: u64 = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Flaw {
    /// A pass means nothing, but a miss is a miss.
    TooShort,
    HidesLoss,
    /// Neither means anything.
    NoArrivals,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Doubt {
    pub flaw: Flaw,
    pub words: String,
}

pub(super) fn has_one_arrival(stream: &Stream) -> bool {
    stream.rows.len() > 1 && stream.rows.at(0).arrival == stream.stop(0)
}

pub(super) fn all(trace: &Trace, request: &TuneRequest, choice: &Choice) -> Vec<Doubt> {
    let doubt = |flaw| move |words| Doubt { flaw, words };
    let is_ordered = trace.offsets.as_ref().is_some_and(|offsets| offsets.gives_order);
    let export = "Export the time at which each row arrived";
    if has_one_arrival(&trace.stream) {
        let words = format!("Every row has the same arrival time, so this export shows no disorder. {export}.");
        return vec![doubt(Flaw::NoArrivals)(words)];
    }
    // Offsets give the order, and so what a stream engine loses. They do not say how long anything took.
    let needs_clock = choice.rule.is_batch() || request.goal.budget.is_some();
    let stamps = if has_producer_stamps(trace) {
        let remedy = if is_ordered { "Use" } else { "Export `partition` and `offset` too, or use" };
        Some(format!(
            "The arrival times are the producers' own stamps, which hide delays. {remedy} a topic with LogAppendTime."
        ))
    } else {
        let has_no_delay = trace.stream.rows.iter().all(|row| row.delay() == 0);
        has_no_delay.then(|| format!("Every row arrives at its own event time, which hides all delays. {export}."))
    };
    let found = [
        stamps.filter(|_| needs_clock || !is_ordered).map(doubt(Flaw::HidesLoss)),
        (!is_ordered).then(|| ties(&trace.stream, request, choice)).flatten().map(doubt(Flaw::NoArrivals)),
        needs_clock.then(|| misread_clock(&trace.stream)).flatten().map(doubt(Flaw::NoArrivals)),
        skipped(trace, request).map(doubt(Flaw::HidesLoss)),
        sample(trace, request).map(doubt(Flaw::HidesLoss)),
        (!request.names_id).then(|| updates(&trace.stream, request)).flatten().map(doubt(Flaw::HidesLoss)),
        shortness(&trace.stream, request, choice).map(doubt(Flaw::TooShort)),
    ];
    found.into_iter().flatten().collect()
}

/// A broker's own stamps go back only when a partition gets a new leader.
pub(super) fn has_producer_stamps(trace: &Trace) -> bool {
    let backwards = trace.offsets.as_ref().map_or(0, |offsets| offsets.stamped_backwards);
    trace.has_producer_stamps || backwards * 100 > trace.stream.rows.len() as u64
}

/// Rows that share an arrival time came in an order that is not known. That matters if it decides whether they are lost.
fn ties(stream: &Stream, request: &TuneRequest, choice: &Choice) -> Option<String> {
    if choice.rule.is_batch() {
        return None;
    }
    let grid = request.query.grid();
    let reach = request.query.reach();
    let allowed = choice.bound.saturating_add(choice.rule.lateness());
    let is_partitioned = choice.rule.is_partitioned();
    let clock = |source: u32| if is_partitioned { source as usize } else { 0 };
    let mut before = vec![EARLIEST; stream.schema.sources.len()];
    let mut after = before.clone();
    let mut undecided = 0;
    let mut largest = 0;
    let mut first = 0;
    while let Some(arrival) = stream.rows.get(first).map(|row| row.arrival) {
        let mut count = 0;
        for row in stream.rows.range(first..stream.rows.len()).take_while(|row| row.arrival == arrival) {
            after[clock(row.source)] = row.time.max(after[clock(row.source)]);
            count += 1;
        }
        let tied = first..first + count;
        for row in stream.rows.range(tied.clone()).filter(|_| count > 1) {
            let end = grid.map_or(row.time.saturating_add(reach), |grid| grid.end(grid.windows(row.time).start));
            let closing = end.saturating_add(allowed);
            undecided += u64::from(before[clock(row.source)] < closing && closing <= after[clock(row.source)]);
        }
        stream.rows.range(tied).for_each(|row| before[clock(row.source)] = after[clock(row.source)]);
        largest = largest.max(count as u64);
        first += count;
    }
    request.goal.could_be_decided_by(undecided, stream.rows.len()).then(|| {
        format!(
            "Up to {} rows share an arrival time, and their unknown order decides what is lost. \
             Export finer times, or name their order with --order.",
            grouped(largest)
        )
    })
}

/// One clock that is a little fast is a fact of the stream. Most rows from the future are a fault of the export.
fn misread_clock(stream: &Stream) -> Option<String> {
    let early = stream.rows.iter().filter(|row| row.delay() < -i128::from(60 * SECOND)).count();
    let words =
        "Most rows arrive before they happen. Check the two time columns, and give --zone if one is in local time.";
    (early * 2 > stream.rows.len()).then(|| words.into())
}

fn skipped(trace: &Trace, request: &TuneRequest) -> Option<String> {
    let rows = counted(trace.skipped, "row");
    let words =
        format!("The export has {rows} that could not be read, which is more than the goal can spare. Correct them.");
    request.goal.could_be_decided_by(trace.skipped, trace.stream.rows.len()).then_some(words)
}

fn sample(trace: &Trace, request: &TuneRequest) -> Option<String> {
    let of_offsets = trace.offsets.as_ref().and_then(|offsets| Some((quoted(&offsets.column), offsets.sampled_share?)));
    let of_numbers = || numbered_share(&trace.stream).filter(|_| !request.filters_rows);
    let (column, share) = of_offsets.or_else(|| Some(("the sequence numbers".into(), of_numbers()?)))?;
    Some(format!(
        "This looks like a sample: by the gaps in {column}, it has {} of the rows. A sample understates the loss, \
         so export every row of a shorter time.",
        percent(share)
    ))
}

/// Some events never arrive, so only a trace that lacks most of its numbers is taken for a sample.
fn numbered_share(stream: &Stream) -> Option<f64> {
    let mut ranges = vec![[i64::MAX, i64::MIN]; stream.schema.sources.len()];
    for (&number, row) in stream.sequences.iter().zip(stream.rows.iter()) {
        let [least, most] = &mut ranges[row.source as usize];
        *least = number.min(*least);
        *most = number.max(*most);
    }
    ranges.retain(|[least, most]| least <= most);
    let length = |[least, most]: [i64; 2]| most.abs_diff(least) as f64 + 1.0;
    // The sources may share one counter.
    let shared = ranges.iter().copied().reduce(|all, own| [all[0].min(own[0]), all[1].max(own[1])])?;
    let numbers = length(shared).min(ranges.into_iter().map(length).sum());
    Some(stream.rows.len() as f64 / numbers).filter(|share| *share < 0.5)
}

pub(super) fn updates(stream: &Stream, request: &TuneRequest) -> Option<String> {
    let mut first_arrivals = vec![NEVER; if stream.repeats.is_empty() { 0 } else { stream.id_names.len() }];
    let gap = |(&id, row): (&u32, Row)| {
        let first = first_arrivals.get_mut(id as usize)?;
        *first = row.arrival.min(*first);
        Some(row.arrival.saturating_sub(*first)).filter(|gap| *gap > LONGEST_RETRY)
    };
    let mut gaps = Vec::from_iter(stream.ids.iter().zip(stream.rows.iter()).filter_map(gap));
    let count = gaps.len();
    request.goal.could_be_decided_by(count as u64, stream.rows.len()).then(|| {
        format!(
            "{} an id some {} later, and may be updates. They are left out as copies. \
             If the job must load them, give --id ''{}.",
            counted(count as u64, "row") + if count == 1 { " repeats" } else { " repeat" },
            human_duration(seconds(*gaps.select_nth_unstable(count / 2).1)),
            if request.names_id { "" } else { ", and if not, --id id" }
        )
    })
}

fn shortness(stream: &Stream, request: &TuneRequest, choice: &Choice) -> Option<String> {
    let goal = request.goal;
    let evidence = choice.halves().map(|half| half.evidence(goal)).into_iter().min()?;
    let span = stream.stop(0).abs_diff(stream.rows.at(0).arrival);
    let rounds = choice.rule.every().map_or(choice.overall().closings(), |every| span / every.unsigned_abs() + 1);
    let why = if choice.stalls() {
        return None;
    } else if choice.rule.is_batch() && rounds < LEAST_ROUNDS {
        format!("a job that runs so rarely: it covers {}. Export many more", counted(rounds, "run"))
    } else if evidence < goal.evidence_needed() && !(choice.outlasts_trace() && goal.unit() == "window") {
        let wanted = counted(goal.evidence_needed().saturating_mul(6), goal.unit());
        format!("this goal: a half of it has {}. Export at least {wanted}", counted(evidence, goal.unit()))
    } else if choice.outlasts_trace() || rounds < LEAST_ROUNDS {
        let open = percent(choice.overall().open());
        format!("this window and {}: {open} of its windows never close. Export a longer time", choice.rule.dial())
    } else {
        return None;
    };
    Some(format!("The export is too short for {why}."))
}
