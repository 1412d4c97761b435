//! Formats whose columns have types. Times and numbers go into a batch as they are; what has no place there becomes
//! the text that a CSV export would hold.

mod arrow;
pub(crate) mod arrow_file;
pub(crate) mod frame;
pub(crate) mod parquet;
mod sheet;
pub(crate) mod workbook;

use std::borrow::Cow;
use std::io::Read;

use straggler_core::error::Result;
use straggler_core::limits;
use straggler_core::time::Nanos;
use straggler_core::units::counted;
use straggler_host::MEMORY;
use straggler_host::digest::hexadecimal;

use crate::batch::{Values, holds_names, without_mark};
use crate::infer::date;
use crate::input::Input;

/// The rows of a batch.
const BATCH: usize = 4096;
/// The bytes that an event takes at the least.
const LEAST_ROW: u64 = 20;

fn check_rows(rows: u64) -> Result<(), String> {
    limits::EVENTS.check(rows)?;
    MEMORY.check(rows * LEAST_ROW, &counted(rows, "row"), "Use a shorter trace")
}

/// Fails if this is several files joined by `cat`. A file's index is at its end, and knows that file's rows alone.
///
/// `seam` is what stands where one file ends and the next begins.
fn refuse_joined(input: &Input, seam: &[u8], format: &str) -> Result<()> {
    let mut reader = input.read_from(0);
    let mut window = Vec::new();
    while reader.by_ref().take(1 << 20).read_to_end(&mut window).map_err(|cause| input.damaged(cause))? > 0 {
        if memchr::memmem::find(&window, seam).is_some() {
            return Err(joined(input, format));
        }
        window.drain(..window.len().saturating_sub(seam.len()));
    }
    Ok(())
}

fn joined(input: &Input, format: &str) -> straggler_core::Error {
    input.error(format!(
        "this is several {format} files joined into one, as by `cat`, which {format} does not allow. \
         Give their folder, or a glob such as 'parts/*'"
    ))
}

fn text<T: AsRef<[u8]>>(cells: impl IntoIterator<Item = T>) -> Values<'static> {
    Values::Text(cells.into_iter().collect())
}

/// `counts` are in `unit`s since 1970. Times past the clock's limit become text, which is refused at its row.
fn times(mut counts: Vec<i64>, unit: Nanos, is_local: bool) -> Values<'static> {
    if counts.iter().any(|count| count.checked_mul(unit).is_none()) {
        return text(counts.iter().map(|&count| date::spelt(i128::from(count) * i128::from(unit), is_local)));
    }
    counts.iter_mut().for_each(|count| *count *= unit);
    Values::Times { nanos: counts, is_local }
}

/// `counts` are in `unit`s since midnight.
fn times_of_day(counts: Vec<i64>, unit: Nanos) -> Values<'static> {
    let spelt = |count: i64| date::spelt(i128::from(count) * i128::from(unit), true).replace("1970-01-01T", "");
    text(counts.into_iter().map(spelt))
}

fn unsigned(numbers: Vec<u64>) -> Values<'static> {
    let signed: Option<Vec<i64>> = numbers.iter().map(|&number| number.try_into().ok()).collect();
    signed.map_or_else(|| text(numbers.iter().map(u64::to_string)), Values::Integers)
}

/// The decimal that was meant, such as 0.1, and not the 0.10000000149 that 32 bits make of it.
fn widened(number: f32) -> f64 {
    let wide = f64::from(number);
    let short = [1.0, 1e2, 1e4].into_iter().find_map(|scale| {
        let digits = (wide * scale).round();
        Some(digits / scale).filter(|&short| digits.abs() < 1e6 && short as f32 == number)
    });
    short.unwrap_or_else(|| number.to_string().parse().unwrap_or(wide))
}

/// `digits` are a whole number, of which `scale` places are after the point.
fn decimal(digits: impl ToString, scale: i32, slot: usize) -> String {
    let digits = digits.to_string();
    let Ok(places @ 1..=100) = usize::try_from(scale) else {
        return if scale == 0 { digits } else { format!("{digits}e{}", -i64::from(scale)) };
    };
    let (sign, digits) = digits.split_at(usize::from(digits.starts_with('-')));
    let padded = format!("{digits:0>width$}", width = places + 1);
    let (whole, fraction) = padded.split_at(padded.len() - places);
    let number = format!("{sign}{whole}.{fraction}");
    if holds_names(slot) { number } else { without_mark(&number) }
}

/// Some writers do not mark text as such. Bytes that are no text, or that look blank or like other bytes in
/// hexadecimal, are spelt out, so that no two become one.
fn binary(bytes: &[u8]) -> Cow<'_, [u8]> {
    let is_plain = |text: &str| {
        let is_json = text.starts_with('{') && text.trim_end().ends_with('}');
        (is_json || !text.contains(char::is_control))
            && !text.starts_with("\\x")
            && text.trim().is_empty() == text.is_empty()
    };
    if str::from_utf8(bytes).is_ok_and(is_plain) {
        bytes.into()
    } else {
        format!("\\x{}", hexadecimal(bytes)).into_bytes().into()
    }
}
