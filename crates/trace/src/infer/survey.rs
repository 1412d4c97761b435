//! A first look at a trace, which settles each column's conventions before any row is taken.

use std::ops::ControlFlow;

use straggler_core::error::{Result, quoted};
use straggler_core::time::{DAY, Nanos};
use straggler_core::units::UNITS;

use crate::batch::{Batch, Cells, Values, quoted_cell};
use crate::infer::columns;
use crate::infer::date::{self, Order, PlainStamps};
use crate::infer::number::{Decimal, is_missing, plain_integer};
use crate::infer::time_column::{
    PLAUSIBLE, TimeColumn, gives_date, is_spreadsheet_day, is_zero, looks_rounded, plausible_unit, unit_name,
};
use crate::infer::zones::Zones;
use crate::options::remedy;
use crate::reading::{Reading, SelectedFile};
use crate::role::Role;
use crate::sink::Visitor;

/// The survey ends after so many rows, unless something is still ambiguous.
const ENOUGH: u64 = 1000;
/// The roles whose cells may be numbers.
const NUMERIC: [Role; 5] = [Role::EventTime, Role::ArrivalTime, Role::Value, Role::Volume, Role::Sequence];

/// Each role's decimal mark.
pub(crate) type Marks = [Option<Decimal>; Role::COUNT];

/// What a column's cells have shown, where there are two ways to read them.
#[derive(Default)]
enum Evidence<Way> {
    #[default]
    Nothing,
    /// The first cell that reads differently in both ways.
    Doubt { line: u64, text: String },
    /// The first cell that reads only one way. A later cell that disagrees is an error when it is read.
    Verdict { way: Way, text: String },
}

impl<Way: Copy> Evidence<Way> {
    fn weigh<T: PartialEq>(&mut self, ways: [Way; 2], read: impl Fn(Way) -> Option<T>, line: u64, text: &str) {
        *self = match (&*self, ways.map(read)) {
            (Self::Verdict { .. }, _) => return,
            (_, [Some(_), None]) => Self::Verdict { way: ways[0], text: text.into() },
            (_, [None, Some(_)]) => Self::Verdict { way: ways[1], text: text.into() },
            (Self::Nothing, [first, second]) if first != second => Self::Doubt { line, text: text.into() },
            _ => return,
        };
    }

    fn is_doubt(&self) -> bool {
        matches!(self, Self::Doubt { .. })
    }

    /// A column that is in doubt follows the first of `all` that has a verdict.
    fn following<'a>(&'a self, all: &'a [Self]) -> &'a Self {
        all.iter().find(|other| self.is_doubt() && matches!(other, Self::Verdict { .. })).unwrap_or(self)
    }
}

pub(crate) struct Survey<'a> {
    reading: &'a Reading<'a>,
    rows: u64,
    pub has_typed_event_times: bool,
    /// A line that it must reach.
    through: u64,
    decimals: [Evidence<Decimal>; Role::COUNT],
    orders: [Evidence<Order>; 2],
    /// The first cells of the two time columns, with their lines.
    times: [Vec<(u64, String)>; 2],
    stamps: PlainStamps,
}

impl Visitor for Survey<'_> {
    fn batch(&mut self, batch: &Batch<'_>) -> Result<ControlFlow<()>> {
        let event_times = batch.column(Role::EventTime).map(|column| &column.values);
        self.has_typed_event_times |= matches!(event_times, Some(Values::Times { .. }));
        Ok((0..batch.len()).try_for_each(|row| self.row(batch.lines[row], &batch.cells(row))))
    }

    fn unusable(&mut self, line: u64, why: String) -> Result<()> {
        if self.reading.options.skip_bad_rows { Ok(()) } else { Err(self.reading.unusable(line, &why)) }
    }
}

impl<'a> Survey<'a> {
    pub fn new(reading: &'a Reading<'a>, through: u64) -> Self {
        Self {
            reading,
            rows: 0,
            through,
            has_typed_event_times: false,
            decimals: Default::default(),
            orders: Default::default(),
            times: Default::default(),
            stamps: Default::default(),
        }
    }

    fn row(&mut self, line: u64, cells: &Cells<'_>) -> ControlFlow<()> {
        self.rows += 1;
        for role in NUMERIC {
            // The commonest cells show nothing, and a survey may have far to go.
            let mut is_plain =
                |cell: &[u8]| cell.is_empty() || plain_integer(cell).is_some() || self.stamps.read(cell).is_some();
            if self.times.get(role.slot()).is_none_or(|times| times.len() >= ENOUGH as usize) && is_plain(&cells[role])
            {
                continue;
            }
            let text = String::from_utf8_lossy(&cells[role]);
            let text = text.trim();
            self.decimals[role].weigh(Decimal::BOTH, |mark| mark.normalise(text), line, text);
            if role.is_time() && !is_missing(text) {
                self.orders[role].weigh(Order::BOTH, |order| date::parse(text, order).ok(), line, text);
                // A zero shows no unit, and a snapshot may start with millions. One is kept, in case there is nothing else.
                let times = &mut self.times[role];
                times.pop_if(|(_, last)| is_zero(last) && !is_zero(text));
                if times.len() < ENOUGH as usize && (times.is_empty() || !is_zero(text)) {
                    times.push((line, text.into()));
                }
            }
        }
        let options = self.reading.options;
        let marks_settled = options.decimal.is_some() || !self.decimals.iter().any(Evidence::is_doubt);
        let order_settled = options.date_order.is_some() || !self.orders.iter().any(Evidence::is_doubt);
        let has_times = self.times.iter().all(|times| times.first().is_some_and(|(_, text)| !is_zero(text)));
        if self.rows >= ENOUGH && line >= self.through && marks_settled && order_settled && has_times {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Each role's decimal mark. A column that does not settle it follows one that does. `None` if it has no marks.
    pub fn decimals(&self, notes: &mut Vec<String>) -> Result<Marks> {
        let mut marks = [self.reading.options.decimal; Role::COUNT];
        if self.reading.options.decimal.is_none() {
            for role in NUMERIC {
                marks[role] = self.decimal(role, notes)?;
            }
        }
        Ok(marks)
    }

    fn decimal(&self, role: Role, notes: &mut Vec<String>) -> Result<Option<Decimal>> {
        let SelectedFile { file, selection } = &*self.reading.first;
        let column = self.reading.column(role);
        // A file with semicolons may come from where 1.234 is a thousand and more. But the point in a value that is
        // not computed with changes no answer.
        let is_point_doubtful =
            file.separator == Some(b';') && (selection.has_amounts || !matches!(role, Role::Value | Role::Volume));
        match self.decimals[role].following(&self.decimals) {
            Evidence::Nothing => Ok(None),
            Evidence::Verdict { way: Decimal::Comma, text } => {
                notes.push(format!("{column} is read with a decimal comma, as in {}", quoted(text)));
                Ok(Some(Decimal::Comma))
            }
            Evidence::Doubt { line, text } if text.contains(',') || is_point_doubtful => {
                let mark = if text.contains(',') { "comma" } else { "point" };
                let cause =
                    format!("{} in {column} is ambiguous: its {mark} may mark decimals or thousands", quoted(text));
                let advice = format!("Say which with {} or `point`", remedy("decimal", "comma"));
                Err(self.reading.error(*line, format!("{cause}. {advice}")))
            }
            _ => Ok(Some(Decimal::Point)),
        }
    }

    /// How to read the event times and the arrival times.
    pub fn clocks(
        &self,
        marks: &Marks,
        notes: &mut Vec<String>,
        warnings: &mut Vec<String>,
    ) -> Result<[TimeColumn; 2]> {
        let clocks = [self.clock(Role::EventTime, marks, notes)?, self.clock(Role::ArrivalTime, marks, notes)?];
        if let Some(pattern) = &self.reading.options.time_format
            && clocks.iter().all(|clock| clock.pattern.is_none())
            && let Some((line, text)) = self.times[Role::EventTime].first()
            && let Err(cause) = date::parse_with(pattern, text)
        {
            let misfit = format!("{} does not fit the time format {}", quoted(text), quoted(pattern));
            return Err(self.reading.error(*line, format!("{misfit}: {cause}. Correct `time_format`")));
        }
        for role in Role::TIMES {
            let numbers = self.numbers(role, marks[role]);
            let key = ["event_unit", "arrival_unit"][role];
            let other_has_dates = clocks[role.other_time()].holds_dates
                || self.numbers(role.other_time(), marks[role.other_time()]).is_empty();
            if let Some(unit) = usual_unit(&numbers)
                .filter(|unit| clocks[role].unit.is_some_and(|given| given != *unit) && other_has_dates)
            {
                let name = unit_name(unit);
                warnings.push(format!(
                    "mixed units: {} gives a plausible date only in {name}. Use {}",
                    self.reading.column(role),
                    remedy(key, name)
                ));
            }
        }
        Ok(clocks)
    }

    pub fn first_event_time(&self) -> &str {
        self.times[Role::EventTime].first().map_or("", |(_, text)| text)
    }

    fn numbers(&self, role: Role, mark: Option<Decimal>) -> Vec<String> {
        let mark = mark.unwrap_or(Decimal::Point);
        self.times[role].iter().filter_map(|(_, text)| mark.normalise(text)).collect()
    }

    fn clock(&self, role: Role, marks: &Marks, notes: &mut Vec<String>) -> Result<TimeColumn> {
        let decimal = marks[role];
        let reading = self.reading;
        let cells = &self.times[role];
        let options = reading.options;
        let column = reading.column(role);
        let pattern = options
            .time_format
            .clone()
            .filter(|pattern| cells.iter().any(|cell| date::parse_with(pattern, &cell.1).is_ok()));
        let given = options.units[if reading.has_one_time() { Role::EventTime } else { role }].or(options.unit);
        let mut clock = TimeColumn {
            pattern,
            unit: given,
            order: options.date_order,
            decimal,
            zones: Zones::new(options.zone.clone()),
            ..TimeColumn::default()
        };
        let numbers = self.numbers(role, decimal);
        let first_number = cells.iter().find(|cell| decimal.unwrap_or(Decimal::Point).normalise(&cell.1).is_some());
        let Some((line, first)) = first_number.or(cells.first()).filter(|_| clock.pattern.is_none()) else {
            return Ok(clock);
        };

        match self.orders[role].following(&self.orders) {
            _ if clock.order.is_some() => {}
            Evidence::Nothing => {}
            Evidence::Verdict { way, text } => {
                clock.order = Some(*way);
                let part = if *way == Order::DayFirst { "day" } else { "month" };
                notes.push(format!("{column} is read with the {part} first, as in {}", quoted(text)));
            }
            Evidence::Doubt { line, text } => {
                let cause = "no date in the file shows whether the day or the month comes first";
                let advice = format!("Say which with {} or `mdy`, or give --time-format", remedy("date_order", "dmy"));
                return Err(
                    reading.error(*line, format!("{} in {column} is ambiguous: {cause}. {advice}", quoted(text)))
                );
            }
        }
        if numbers.len() * 2 < cells.len() {
            return Ok(clock);
        }

        // R spells a time so if it is exactly that round. Few times are.
        let rounded = Vec::from_iter(cells.iter().filter(|cell| looks_rounded(&cell.1)));
        if let Some((line, first)) = rounded.first().filter(|_| rounded.len() * 2 > cells.len()) {
            let cause = format!("{} in {column} has lost its last digits, as happens in a spreadsheet", quoted(first));
            return Err(reading.error(*line, format!("{cause}. Export the column as whole numbers or as text")));
        }
        let are_spreadsheet_days =
            numbers.iter().filter(|number| is_spreadsheet_day(number)).count() * 2 > numbers.len();
        if are_spreadsheet_days && clock.unit == Some(DAY) {
            notes.push(format!("{column} is read as a spreadsheet's day numbers, which count from the end of 1899"));
            return Ok(TimeColumn { counts_spreadsheet_days: true, ..clock });
        }
        if clock.unit.is_none() {
            let is_hour = |text: &str| {
                text.len() == 10
                    && date::parse_with("%Y%m%d%H", text).is_ok_and(|stamp| PLAUSIBLE.contains(&stamp.nanos))
            };
            let named = columns::unit_in(reading.name(role));
            let usual = usual_unit(&numbers).filter(|_| !cells.iter().all(|cell| is_hour(&cell.1)));
            let Some(unit) = named.or(usual) else {
                return Err(reading.error(*line, format!(
                    "the unit of {} in {column} is ambiguous: it cannot be told from the date that it would give. Give it with {}, \
                     where the choices are {}; for digits such as 20240131, give {}{}",
                    quoted_cell(first),
                    remedy("unit", "ms"),
                    UNITS.map(|unit| unit.0).join(", "),
                    remedy("time_format", "%Y%m%d"),
                    if are_spreadsheet_days { ". If these are a spreadsheet's day numbers, give --unit d" } else { "" },
                )));
            };
            let reason = if named.is_some() { "as its name says" } else { "the only unit that gives a plausible date" };
            notes.push(format!("{column} is inferred to be in {}, {reason}", unit_name(unit)));
            (clock.unit, clock.is_inferred) = (Some(unit), true);
        }
        let dates = numbers.iter().filter(|number| clock.unit.is_some_and(|unit| gives_date(number, unit)));
        clock.holds_dates = dates.count() * 2 >= numbers.len();
        Ok(clock)
    }
}

/// The unit in which at least half of the numbers are plausible dates.
fn usual_unit(numbers: &[String]) -> Option<Nanos> {
    let units: Vec<_> = numbers.iter().map(|number| plausible_unit(number)).collect();
    let is_usual = |unit: &Nanos| units.iter().filter(|found| **found == Some(*unit)).count() * 2 >= units.len().max(1);
    UNITS[..4].iter().map(|unit| unit.1).find(is_usual)
}
