//! Keeps count of the rows that could not be taken as they stood, and says so.

use std::collections::BTreeMap;

use straggler_core::stream::Stream;
use straggler_core::units::counted;

use crate::Reading;
use crate::dataset::Places;
use crate::infer::time_column::PLAUSIBLE;
use crate::options::remedy;

/// How many rows had some trouble, and the first of them with its cause.
#[derive(Default)]
pub(crate) struct Count {
    pub rows: u64,
    first: Option<(u64, String)>,
    last_line: Option<u64>,
}

impl Count {
    pub fn add(&mut self, line: u64, cause: impl FnOnce() -> String) {
        // Both times of a row may have the same trouble.
        self.rows += u64::from(self.last_line.replace(line) != Some(line));
        self.first.get_or_insert_with(|| (line, cause()));
    }

    /// As in "3 rows, the first at line 5: the cause".
    fn describe(&self, places: &Places) -> Option<String> {
        let (line, cause) = self.first.as_ref()?;
        Some(format!("{}, the first at {}: {cause}", counted(self.rows, "row"), places.describe(*line)))
    }
}

#[derive(Default)]
pub(crate) struct Irregularities {
    pub skipped: Count,
    pub left_out: Count,
    pub valueless: Count,
    pub stray_units: Count,
    pub rounded: Count,
    pub in_repeated_hour: Count,
    pub in_skipped_hour: Count,
    /// Its cause is the condition that leaves such rows out.
    pub stamped_zero: Count,
    pub ignored: BTreeMap<&'static str, Count>,
}

impl Irregularities {
    pub fn why_no_events(&self, places: &Places) -> String {
        match (self.skipped.describe(places), &self.left_out.first) {
            (Some(rows), _) => format!("there are no events: it had to skip {rows}"),
            (None, Some((line, cell))) => {
                format!("there are no events: `where` keeps no row. For example, {} has {cell}", places.describe(*line))
            }
            (None, None) => "there are no events. Add a row for each under the header".into(),
        }
    }

    pub fn tell(&self, places: &Places, notes: &mut Vec<String>, warnings: &mut Vec<String>) {
        let warned = [
            (&self.skipped, "skipped", ""),
            (&self.stray_units, "mixed units in", ""),
            (&self.rounded, "a time may have lost its last digits in", ". Export times as whole numbers or as text"),
            (&self.valueless, "no value in", ". A count includes such rows"),
            (&self.in_skipped_hour, "the clocks skipped the local time in", ". Check that the zone is the right one"),
        ];
        for (count, before, after) in warned {
            warnings.extend(count.describe(places).map(|rows| format!("{before} {rows}{after}")));
        }
        notes.extend(self.in_repeated_hour.describe(places).map(|rows| {
            format!("the local time occurred twice in {rows}. Each is read so as to give the least delay that is not negative")
        }));
        if self.left_out.rows > 0 {
            notes.push(format!("`where` left out {}", counted(self.left_out.rows, "row")));
        }
        for (what, Count { rows, first, .. }) in &self.ignored {
            notes.extend(first.as_ref().map(|(line, _)| {
                format!("passed over {}, the first at {}", counted(*rows, what), places.describe(*line))
            }));
        }
    }

    /// Among real dates, a time of 0 stands for none. In a recording that counts from its own start, it is a time.
    pub fn zeros(&self, reading: &Reading<'_>, stream: &Stream) -> Option<String> {
        let (line, condition) = self.stamped_zero.first.as_ref()?;
        let newest = stream.extremes?.1.max(stream.stop(0));
        PLAUSIBLE.contains(&newest.into()).then(|| {
            format!(
                "{} stamped 0, which is the start of 1970, the first at {}. Programs write that where they have no time, \
                 as in the snapshot of a database. Such rows make the delays look like decades: leave them out with {}",
                counted(self.stamped_zero.rows, "row"),
                reading.places.describe(*line),
                remedy("where", condition)
            )
        })
    }
}
