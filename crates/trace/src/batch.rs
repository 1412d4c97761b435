//! Some hundred rows of a trace, a column at a time. Every format hands its rows over in this form.

use std::borrow::Cow;
use std::ops::Range;

use straggler_core::error::quoted;
use straggler_core::limits;
use straggler_core::time::Nanos;

use crate::infer::date;
use crate::input::trimmed;
use crate::role::Role;

/// A batch has a slot for each role, and then one for each column that `where` tests.
pub(crate) const SLOTS: usize = Role::COUNT + limits::FILTERED.most as usize;

/// For each slot, the position of its column in the file.
pub(crate) type Positions = [Option<usize>; SLOTS];

/// Whether a slot's cells are names, which are compared as they stand, and not numbers or times.
pub(crate) fn holds_names(slot: usize) -> bool {
    matches!(Role::of_slot(slot), None | Some(Role::Source | Role::Key | Role::Id))
}

/// Cells of text in one buffer. A cell runs from its edge to one byte before the next edge, as in a line of CSV.
pub(crate) struct Texts<'a> {
    bytes: Cow<'a, [u8]>,
    edges: Cow<'a, [usize]>,
    /// How many edges there are for each row.
    stride: usize,
    /// Whether no quotes or types set the cells apart, so that the spaces around them mean nothing.
    is_bare: bool,
}

impl<'a> Texts<'a> {
    pub fn new() -> Self {
        Self { bytes: Cow::Owned(Vec::new()), edges: Cow::Owned(vec![0]), stride: 1, is_bare: false }
    }

    /// One field of each of many lines.
    pub fn bare(bytes: &'a [u8], edges: &'a [usize], stride: usize) -> Self {
        Self { bytes: bytes.into(), edges: edges.into(), stride, is_bare: true }
    }

    /// The same, for cells whose spaces count.
    pub fn exact(bytes: &'a [u8], edges: &'a [usize], stride: usize) -> Self {
        Self { is_bare: false, ..Self::bare(bytes, edges, stride) }
    }

    /// Sets the cell that the next [`Self::end_cell`] adds.
    #[inline]
    pub fn set_cell(&mut self, cell: &[u8]) {
        let bytes = self.bytes.to_mut();
        bytes.truncate(self.edges[self.edges.len() - 1]);
        bytes.extend_from_slice(cell);
    }

    #[inline]
    pub fn end_cell(&mut self) {
        self.bytes.to_mut().push(0);
        self.edges.to_mut().push(self.bytes.len());
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// With any spaces around them.
    #[inline(always)]
    pub fn cells(&self, rows: Range<usize>) -> impl Iterator<Item = &[u8]> {
        let bytes = &*self.bytes;
        let edges = &*self.edges;
        let stride = self.stride;
        rows.map(move |row| &bytes[edges[row * stride]..edges[row * stride + 1] - 1])
    }

    /// Spaces around a name are part of it, if it was quoted: `" a"` is not `"a"`.
    #[inline(always)]
    pub fn names(&self, rows: Range<usize>) -> impl Iterator<Item = &[u8]> {
        let is_bare = self.is_bare;
        self.cells(rows).map(move |cell| if is_bare { trimmed(cell) } else { cell })
    }

    fn name(&self, row: usize) -> &[u8] {
        self.names(row..row + 1).next().unwrap_or_default()
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Texts<'_> {
    fn from_iter<I: IntoIterator<Item = T>>(cells: I) -> Self {
        let mut texts = Self::new();
        for cell in cells {
            texts.set_cell(cell.as_ref());
            texts.end_cell();
        }
        texts
    }
}

#[cfg_attr(not(feature = "files"), expect(dead_code, reason = "only the formats of that feature have typed cells"))]
pub(crate) enum Values<'a> {
    Text(Texts<'a>),
    Integers(Vec<i64>),
    Floats(Vec<f64>),
    /// Local times have no zone: they are what a clock on the wall showed.
    Times {
        nanos: Vec<Nanos>,
        is_local: bool,
    },
}

pub(crate) struct Column<'a> {
    pub values: Values<'a>,
    /// Which rows have no value. Empty if all have one.
    pub nulls: Vec<bool>,
}

impl<'a> From<Texts<'a>> for Column<'a> {
    fn from(texts: Texts<'a>) -> Self {
        Self { values: Values::Text(texts), nulls: Vec::new() }
    }
}

impl Column<'_> {
    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.get(row).is_some_and(|is_null| *is_null)
    }

    /// A cell as text, which is empty for a null. This is the slow way, for the survey and for doubtful rows.
    pub fn text(&self, row: usize, slot: usize) -> Cow<'_, [u8]> {
        let owned = |text: String| Cow::Owned(text.into_bytes());
        match &self.values {
            _ if self.is_null(row) => Cow::Borrowed(b""),
            Values::Text(texts) if holds_names(slot) => texts.name(row).into(),
            Values::Text(texts) => trimmed(texts.name(row)).into(),
            Values::Integers(numbers) => owned(numbers[row].to_string()),
            Values::Floats(numbers) if holds_names(slot) => owned(numbers[row].to_string()),
            Values::Floats(numbers) => owned(without_mark(&numbers[row].to_string())),
            Values::Times { nanos, is_local } => owned(date::spelt(nanos[row].into(), *is_local)),
        }
    }

    /// A column of these rows, in this order.
    pub fn gather(&self, rows: &[usize]) -> Column<'static> {
        fn pick<T: Copy>(all: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| all[row]).collect()
        }
        let values = match &self.values {
            Values::Text(texts) => Values::Text(rows.iter().map(|&row| texts.name(row)).collect()),
            Values::Integers(numbers) => Values::Integers(pick(numbers, rows)),
            Values::Floats(numbers) => Values::Floats(pick(numbers, rows)),
            Values::Times { nanos, is_local } => Values::Times { nanos: pick(nanos, rows), is_local: *is_local },
        };
        Column { values, nulls: if self.nulls.is_empty() { Vec::new() } else { pick(&self.nulls, rows) } }
    }
}

/// Spells 1.234 as `1234e-3`. A typed number has no decimal mark that could be taken for one between thousands.
pub(crate) fn without_mark(number: &str) -> String {
    number.split_once('.').map_or(number.into(), |(whole, fraction)| format!("{whole}{fraction}e-{}", fraction.len()))
}

/// A cell for a message, with a typed number as its file shows it.
pub(crate) fn quoted_cell(text: &str) -> String {
    let is_typed = text.split_once("e-").is_some_and(|(digits, _)| !digits.contains('.'));
    quoted(&text.parse::<f64>().ok().filter(|_| is_typed).map_or(text.into(), |number| number.to_string()))
}

/// A row's cell for each role, empty where the role has no column.
pub(crate) type Cells<'a> = [Cow<'a, [u8]>; Role::COUNT];

pub(crate) struct Batch<'a> {
    /// Where each row stands in its file.
    pub lines: Vec<u64>,
    pub columns: [Option<Column<'a>>; SLOTS],
}

impl<'a> Batch<'a> {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn column(&self, role: Role) -> Option<&Column<'a>> {
        self.columns[role].as_ref()
    }

    pub fn text(&self, row: usize, slot: usize) -> Cow<'_, [u8]> {
        self.columns[slot].as_ref().map(|column| column.text(row, slot)).unwrap_or_default()
    }

    pub fn cells(&self, row: usize) -> Cells<'_> {
        std::array::from_fn(|slot| self.text(row, slot))
    }

    /// Keeps these rows alone.
    pub fn keep(&mut self, rows: &[usize]) {
        self.lines = rows.iter().map(|&row| self.lines[row]).collect();
        self.columns.iter_mut().flatten().for_each(|column| *column = column.gather(rows));
    }
}

/// Makes a batch of text, a row at a time. A cell that is not set stays empty.
pub(crate) struct BatchBuilder {
    slots: Vec<usize>,
    texts: [Texts<'static>; SLOTS],
    lines: Vec<u64>,
}

impl BatchBuilder {
    pub fn new(slots: impl IntoIterator<Item = usize>) -> Self {
        Self { slots: slots.into_iter().collect(), texts: std::array::from_fn(|_| Texts::new()), lines: Vec::new() }
    }

    #[inline]
    pub fn set(&mut self, slot: usize, cell: &[u8]) {
        self.texts[slot].set_cell(cell);
    }

    /// Empties the cells that were set since the last row ended.
    pub fn forget_row(&mut self) {
        self.slots.iter().for_each(|&slot| self.texts[slot].set_cell(b""));
    }

    #[inline]
    pub fn end_row(&mut self, line: u64) {
        self.slots.iter().for_each(|&slot| self.texts[slot].end_cell());
        self.lines.push(line);
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Whether it is large enough to be worth handing over, and still fits the processor's cache.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.lines.len() >= 1024 || self.slots.iter().any(|&slot| self.texts[slot].size() >= 1 << 20)
    }

    pub fn take(&mut self) -> Batch<'static> {
        let mut batch = Batch { lines: std::mem::take(&mut self.lines), columns: Default::default() };
        for &slot in &self.slots {
            batch.columns[slot] = Some(std::mem::replace(&mut self.texts[slot], Texts::new()).into());
        }
        batch
    }
}
