//! What stands below the code: the job that was simulated, so that the user can tell whether it is theirs.

use straggler_core::error::quoted;
use straggler_core::time::Nanos;
use straggler_core::units::{capitalised, counted, exact_duration, grouped};

use super::adviser::Answer;
use super::rule::{Flink, Rule};
use super::words::duration;
use super::{Advice, Engine, doubts};

impl Advice {
    /// What was simulated, where a real job may differ, and what else would help.
    pub(super) fn remarks(&self, answer: &Answer) -> Vec<String> {
        let trace = &self.trace;
        let count = grouped(trace.stream.schema.sources.len() as u64);
        let partitions = self.partitions.as_ref().and(trace.source_column.as_ref());
        let partitions = partitions.map(|column| format!("each of the {count} values of {}", quoted(column)));
        let start = |offset: Nanos| {
            let after = if offset == 0 { "at".into() } else { format!("{} after", exact_duration(offset)) };
            format!("Runs start {after} round times in UTC (--run-offset).")
        };
        let mut lines = vec![match (answer.rule, partitions) {
            (Rule::Flink(Flink { interval, .. }), partitions) => {
                let scope = match partitions {
                    Some(partitions) => format!(" for {partitions}. For one over all, give --source ''."),
                    None if trace.source_column.is_some() => ".".into(),
                    None => ". Flink's Kafka source keeps one for each partition: name those with --source.".into(),
                };
                format!("Simulated with a watermark every {}{scope}", exact_duration(interval))
            }
            (Rule::KafkaStreams { is_partitioned: true }, Some(partitions)) => {
                format!("Simulated with a stream time for {partitions}. If the job repartitions, give --source ''.")
            }
            (Rule::KafkaStreams { .. }, _) => {
                "Simulated with one stream time. If the keys are spread over several tasks, fewer events may be lost."
                    .into()
            }
            (Rule::Spark { trigger, .. }, _) => {
                format!("Simulated with a trigger of {} (--trigger).", exact_duration(trigger))
            }
            (Rule::Dbt(schedule), _) => format!(
                "For another schedule, give --every and --batch-size. {} \
                 If a window spans batches, load the events here and aggregate in a later model.",
                start(schedule.offset)
            ),
            (Rule::Cursor { offset, .. }, _) => format!("For another schedule, give --every. {}", start(offset)),
        }];
        if answer.engine == Engine::FlinkSql {
            lines.push(
                "Flink SQL's watermark is 1 ms ahead of the DataStream API's, \
                 so a bound of 0 loses rows that come in order."
                    .into(),
            );
        }
        lines.extend(answer.lateness.map(|lateness| {
            format!(
                "An allowed lateness of {} would win back {} of the {} lost in the later half, \
                 if readers take corrections.",
                duration(lateness.allowed),
                grouped(lateness.won_back),
                counted(lateness.events_lost, "event")
            )
        }));
        lines
    }

    /// What holds for every engine.
    pub(super) fn assumptions(&self) -> Vec<String> {
        let trace = &self.trace;
        let query = capitalised(&self.request.query.describe());
        let mut lines = vec![match &trace.key_column {
            Some(column) => {
                let keys = counted(trace.stream.keys.len() as u64, "key");
                format!("{query}. This groups by {} ({keys}). For one total, give --key ''.", quoted(column))
            }
            None => format!("{query}, as one total. To group by a column, give --key."),
        }];
        if !trace.stream.repeats.is_empty() {
            lines.push("Each id counts once, as if the job removed the repeats.".into());
        }
        if doubts::has_producer_stamps(trace) && trace.offsets.as_ref().is_some_and(|offsets| offsets.gives_order) {
            lines.push(
                "The arrival times are the producers' own stamps, \
                 so rows were read in the order of their offsets. Real latencies are longer."
                    .into(),
            );
        }
        if self.request.goal.accuracy.is_some_and(|accuracy| accuracy.allowed() == 0.0) {
            lines.push(
                "No export can promise that nothing will ever be later. Count or keep the late events too.".into(),
            );
        }
        lines
    }
}
