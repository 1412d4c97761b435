//! Hands over the records of JSON as rows, each with the fields that stand beside it.

use rustc_hash::FxHashMap;
use straggler_core::error::Result;

use super::layout::LayoutSplitter;
use super::records::{Found, Leaf, Next, Records, Target};
use super::walk::{Lister, Picker, walk};
use crate::batch::Positions;
use crate::format::{Format, Opened};
use crate::input::Input;
use crate::reading::SelectedFile;
use crate::repeats::Digests;
use crate::role::Role;
use crate::sink::RowSink;

pub(super) struct Json {
    pub target: Target,
    /// Whether messages give a record's number, and not its line.
    pub counts_records: bool,
}

/// A field beside the records, and the slot that it fills.
struct SharedCell {
    slot: usize,
    text: Vec<u8>,
}

/// For the slots whose columns are among `names`, which are the first of a file's.
pub(super) fn picker(names: &[String], sink: &RowSink<'_>) -> Picker {
    let mut picker = Picker::new(sink.positions.map(|position| names.get(position?).map(String::as_str)));
    picker.vacant = sink.selection.vacant;
    picker
}

impl Json {
    /// What `add` makes of the fields beside the records, for each object on the way to them. They may come after the
    /// records, so this is a pass of its own.
    fn beside<T: Default>(&self, input: &Input, mut add: impl FnMut(&mut T, Leaf)) -> Result<FxHashMap<u64, T>> {
        let mut records = Records::new(input, &self.target)?;
        let mut objects = FxHashMap::default();
        while self.target != Target::Top
            && let Some(next) = records.next()?
        {
            match (next, records.enclosing().last()) {
                (Next::Record, _) => drop(records.record(|json, _| Ok(json.next_skip()?))?),
                (Next::Beside(leaves), Some(object)) => {
                    leaves.into_iter().for_each(|leaf| add(objects.entry(object).or_default(), leaf))
                }
                _ => {}
            }
        }
        Ok(objects)
    }

    fn shared_cells(&self, file: &Opened, positions: Positions) -> Result<FxHashMap<u64, Vec<SharedCell>>> {
        let outer_name = |slot: usize| {
            let page = file.page.as_ref()?;
            let position = positions[slot]?;
            let name = &file.names[position];
            // An event with no source or key of its own has that of its document.
            let is_inherited =
                matches!(Role::of_slot(slot), Some(Role::Source | Role::Key)) && page.beside.contains(name);
            (position >= page.own_columns || is_inherited).then_some(name)
        };
        let wanted = Vec::from_iter((0..positions.len()).map(outer_name));
        if wanted.iter().all(Option::is_none) {
            return Ok(FxHashMap::default());
        }
        self.beside(&file.input, |cells: &mut Vec<SharedCell>, leaf| {
            let slots = (0..wanted.len()).filter(|&slot| wanted[slot] == Some(&leaf.name));
            cells.extend(slots.map(|slot| SharedCell { slot, text: leaf.text.clone() }))
        })
    }
}

impl Format for Json {
    fn digest(&self, table: &SelectedFile, digests: &mut Digests) -> Result<()> {
        let input = &table.file.input;
        let beside =
            self.beside(input, |sum: &mut u64, leaf| *sum = sum.wrapping_add(digests.of_cell(&leaf.name, &leaf.text)))?;
        let mut records = Records::new(input, &self.target)?;
        while let Some(next) = records.next()? {
            if matches!(next, Next::Record) {
                let line = if self.counts_records { records.count } else { records.line };
                let mut sum = 0u64;
                records.record(|json, depth| {
                    if !digests.wants(line) {
                        return Ok(json.next_skip()?);
                    }
                    sum = 0;
                    let mut add = Lister::new(|name, _, cell| sum = sum.wrapping_add(digests.of_cell(name, cell)));
                    walk(json, &mut add, depth)
                })?;
                let outer = records.enclosing().filter_map(|object| beside.get(&object).copied());
                digests.add(line, outer.fold(sum, u64::wrapping_add));
            }
        }
        Ok(())
    }

    fn visit(&self, file: &Opened, sink: &mut RowSink<'_>) -> Result<()> {
        let Opened { input, names, page, .. } = file;
        let positions = sink.positions;
        let picker = picker(page.as_ref().map_or(names, |page| &names[..page.own_columns]), sink);
        let beside = self.shared_cells(file, positions)?;
        let mut records = Records::new(input, &self.target)?;
        let mut blocks = LayoutSplitter::new(&picker);
        let mut last_line = None;
        // Whether the document itself has each of the two times.
        let mut has_times = [false; 2];
        while !sink.is_done {
            if !self.counts_records
                && let Some(batch) = records.next_block(&mut blocks)?
            {
                if last_line == Some(batch.lines[0]) {
                    sink.ask_for_full_listing();
                }
                sink.batch(batch)?;
                continue;
            }
            let Some(next) = records.next()? else { break };
            let line = if self.counts_records { records.count.max(1) } else { records.line };
            let found = match next {
                Next::Beside(leaves) => {
                    let has = |at: usize| leaves.iter().any(|leaf| leaf.name == names[at]);
                    has_times = [0, 1].map(|slot| has_times[slot] || positions[slot].is_some_and(has));
                    continue;
                }
                Next::DocumentEnd { is_bare } => match (is_bare, std::mem::take(&mut has_times)) {
                    (false, _) => continue,
                    (true, [true, true]) => Found::Unusable(
                        "this object has both times, and stands outside the list of events. Move it into one".into(),
                    ),
                    (true, _) => Found::Ignored("eventless document"),
                },
                Next::Other(found) => found,
                Next::Record => {
                    for cell in records.enclosing().filter_map(|object| beside.get(&object)).flatten() {
                        sink.row.set(cell.slot, &cell.text);
                    }
                    let mut fields = picker.filling(&mut sink.row);
                    let found = records.record(|json, depth| walk(json, &mut fields, depth))?;
                    let found = if fields.is_tombstone { Found::Ignored("tombstone") } else { found };
                    // A line that turns out to hold two records no longer tells them apart.
                    if fields.has_unlisted_column
                        || (matches!(found, Found::Record) && last_line.replace(line) == Some(line))
                    {
                        sink.ask_for_full_listing();
                    }
                    found
                }
            };
            hand_over(found, line, sink)?;
        }
        Ok(())
    }
}

#[inline]
pub(super) fn hand_over(found: Found, line: u64, sink: &mut RowSink<'_>) -> Result<()> {
    if !matches!(found, Found::Record) {
        sink.row.forget_row();
    }
    match found {
        Found::Record => sink.end_row(line)?,
        Found::Ignored(what) => sink.ignored(line, what),
        Found::Unusable(why) => sink.unusable(line, why)?,
    }
    Ok(())
}
