//! Stands between a format and a visitor. It gathers single rows into batches, adds the columns that the file does not
//! hold as such, and takes out the rows that `where` does not keep.

use std::ops::ControlFlow;

use straggler_core::error::{Result, quoted};

use crate::batch::{Batch, BatchBuilder, Positions, SLOTS, Texts};
use crate::role::Role;
use crate::selection::{Origin, Selection};
use crate::text::json::{self, Picker};

/// What takes the rows of a trace. It breaks the flow when it has seen enough.
pub(crate) trait Visitor {
    fn batch(&mut self, batch: &Batch<'_>) -> Result<ControlFlow<()>>;

    /// A line that cannot be split into cells.
    fn unusable(&mut self, line: u64, why: String) -> Result<()>;

    /// A line that is plainly no event.
    fn ignored(&mut self, _line: u64, _what: &'static str) {}

    /// What was inferred about one of the files.
    fn note(&mut self, _note: String) {}

    /// A row that `where` does not keep. `cell` describes what it has instead.
    fn left_out(&mut self, _line: u64, _cell: &dyn Fn() -> String) {}
}

/// A look at the cells alone. It leaves bad lines to the pass that refuses or counts them.
impl<F: FnMut(&Batch<'_>) -> ControlFlow<()>> Visitor for F {
    fn batch(&mut self, batch: &Batch<'_>) -> Result<ControlFlow<()>> {
        Ok(self(batch))
    }

    fn unusable(&mut self, _: u64, _: String) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct RowSink<'a> {
    pub selection: &'a Selection,
    visitor: &'a mut dyn Visitor,
    /// What is added to a line's number, to tell its file.
    base: u64,
    /// The columns that the format is to hand over.
    pub positions: Positions,
    /// A format that reads a row at a time sets its cells here, and then calls [`Self::end_row`].
    pub row: BatchBuilder,
    /// Whether the visitor has seen enough.
    pub is_done: bool,
    pub needs_full_listing: bool,
}

/// Why a column of JSON text gives a row no cells.
enum Gap {
    Tombstone,
    Broken(String),
}

impl<'a> RowSink<'a> {
    pub fn new(selection: &'a Selection, visitor: &'a mut dyn Visitor, base: u64) -> Self {
        let positions = selection.positions();
        let row = BatchBuilder::new((0..SLOTS).filter(|&slot| positions[slot].is_some()));
        Self { selection, visitor, base, positions, row, is_done: false, needs_full_listing: false }
    }

    /// Ends the visit, as the first records have given a wrong idea of the file.
    pub fn ask_for_full_listing(&mut self) {
        (self.is_done, self.needs_full_listing) = (true, true);
    }

    #[inline]
    pub fn end_row(&mut self, line: u64) -> Result<()> {
        self.row.end_row(line);
        if self.row.is_full() { self.flush() } else { Ok(()) }
    }

    pub fn batch(&mut self, batch: Batch<'_>) -> Result<()> {
        self.flush()?;
        self.pass_on(batch)
    }

    pub fn unusable(&mut self, line: u64, why: String) -> Result<()> {
        self.flush()?;
        if self.is_done { Ok(()) } else { self.visitor.unusable(self.base + line, why) }
    }

    pub fn ignored(&mut self, line: u64, what: &'static str) {
        self.visitor.ignored(self.base + line, what);
    }

    /// Hands over the rows that it has gathered.
    pub fn flush(&mut self) -> Result<()> {
        if self.row.is_empty() {
            return Ok(());
        }
        let batch = self.row.take();
        self.pass_on(batch)
    }

    fn pass_on(&mut self, mut batch: Batch<'_>) -> Result<()> {
        if self.is_done {
            return Ok(());
        }
        batch.lines.iter_mut().for_each(|line| *line += self.base);
        if !self.selection.is_plain() {
            let gaps = self.complete(&mut batch);
            let mut kept = Vec::new();
            for (row, gap) in gaps.into_iter().enumerate() {
                let line = batch.lines[row];
                let failed = self.selection.tests.iter().find(|test| !test.holds(&batch.text(row, test.slot)));
                match (gap, failed) {
                    (Some(Gap::Tombstone), _) => self.visitor.ignored(line, "tombstone"),
                    (_, Some(test)) => self.visitor.left_out(line, &|| {
                        let column = &test.condition.column;
                        let cell = batch.text(row, test.slot);
                        format!("{} in {}", quoted(&String::from_utf8_lossy(&cell)), quoted(column))
                    }),
                    (Some(Gap::Broken(why)), None) => self.visitor.unusable(line, why)?,
                    (None, None) => kept.push(row),
                }
            }
            batch.keep(&kept);
        }
        self.is_done = self.visitor.batch(&batch)?.is_break();
        Ok(())
    }

    /// Fills the slots whose cells come from a folder's name, or from the JSON in another column.
    fn complete(&self, batch: &mut Batch<'_>) -> Vec<Option<Gap>> {
        let mut gaps: Vec<_> = batch.lines.iter().map(|_| None).collect();
        let mut is_filled = [false; SLOTS];
        for (slot, field) in self.selection.fields.iter().enumerate() {
            match field.as_ref().map(|field| &field.origin) {
                Some(Origin::Folder(value)) => {
                    batch.columns[slot] = Some(Texts::from_iter(std::iter::repeat_n(value, batch.len())).into())
                }
                Some(outer @ Origin::Inside { column, .. }) if !is_filled[slot] => {
                    let fields = self.selection.fields.each_ref();
                    let names = fields.map(|field| field.as_ref().filter(|field| field.origin == *outer));
                    let slots = Vec::from_iter((0..SLOTS).filter(|&slot| names[slot].is_some()));
                    let picker = Picker::new(names.map(|field| field.map(|field| field.name.as_str())));
                    let mut inner = BatchBuilder::new(slots.iter().copied());
                    for (row, gap) in gaps.iter_mut().enumerate() {
                        let text = batch.text(row, slot);
                        let holds_time = slots.iter().any(|&slot| Role::of_slot(slot).is_some_and(Role::is_time));
                        if holds_time && (text.is_empty() || *text == *b"null") {
                            *gap = Some(Gap::Tombstone);
                        } else if let Err(flaw) = json::walk_field(&mut picker.filling(&mut inner), column, &text) {
                            *gap = Some(Gap::Broken(flaw.to_string()));
                        }
                        inner.end_row(batch.lines[row]);
                    }
                    let mut inner = inner.take();
                    for slot in slots {
                        (batch.columns[slot], is_filled[slot]) = (inner.columns[slot].take(), true);
                    }
                }
                _ => {}
            }
        }
        gaps
    }
}
