//! Numbers as people write them: a decimal point or comma, and marks between the thousands.

use straggler_core::stream::word::word;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    pub(crate) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    /// The number as Rust would write it, or `None` if it is none with this decimal mark.
    pub(crate) fn normalise(self, text: &str) -> Option<String> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (sign, text) =
            text.strip_prefix(['-', '−']).map_or(("", text.strip_prefix('+').unwrap_or(text)), |rest| ("-", rest));
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<_> = whole.split([other, ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
        let is_grouped = (1..=3).contains(&groups[0].len())
            && !whole.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        let whole = groups.concat();
        let is_number = (groups.len() == 1 || is_grouped)
            && whole.len() + fraction.len() > 0
            && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
            && exponent.parse::<i32>().is_ok();
        is_number.then(|| format!("{sign}{whole}.{fraction}0e{exponent}"))
    }
}

/// The commonest cell by far: up to 19 digits and nothing else.
#[inline(always)]
pub(crate) fn plain_integer(cell: &[u8]) -> Option<i64> {
    let number = match cell.len() {
        1..=8 => digits(cell)?,
        length @ 9..=16 => digits(&cell[..length - 8])? * 100_000_000 + digits(&cell[length - 8..])?,
        length @ 17..=19 => {
            let (head, tail) = cell.split_at(length - 16);
            (digits(head)? * 100_000_000 + digits(&tail[..8])?) * 100_000_000 + digits(&tail[8..])?
        }
        _ => return None,
    };
    number.try_into().ok()
}

/// One to eight digits at once: neighbours join into pairs, those into fours, and those into the number.
#[inline(always)]
fn digits(cell: &[u8]) -> Option<u64> {
    const EACH: u64 = u64::from_ne_bytes([1; 8]);
    let digits = (word(cell) ^ (EACH * u64::from(b'0'))) << (64 - 8 * cell.len());
    // The sum sets the top bit of any byte above 9.
    let is_digits = (digits | digits.wrapping_add(EACH * 0x76)) & (EACH * 0x80) == 0;
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    is_digits.then_some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

/// Whether a cell says that it has no value.
pub(crate) fn is_missing(text: &str) -> bool {
    ["", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "\\n"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::Decimal::*;

    #[test]
    fn a_plain_integer_has_digits_alone() {
        let digits = *b"9081726354453627189";
        for length in 1..=digits.len() {
            for (place, byte) in (0..length).flat_map(|place| (0..=255).map(move |byte| (place, byte))) {
                let mut cell = digits[..length].to_vec();
                cell[place] = byte;
                let expected = String::from_utf8_lossy(&cell).parse().ok().filter(|_| byte.is_ascii_digit());
                assert_eq!(super::plain_integer(&cell), expected, "{cell:?}");
            }
        }
    }

    #[test]
    fn each_spelling_reads_with_its_own_mark_alone() {
        for (text, point, comma) in [
            ("1.5", Some(1.5), None),
            ("−1,5", None, Some(-1.5)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,234", None, Some(0.234)),
            ("1.234,5", None, Some(1234.5)),
            ("1'234.5e1", Some(12345.0), None),
            ("1 234", Some(1234.0), Some(1234.0)),
            ("1.2.2024", None, None),
            ("inf", None, None),
        ] {
            let read = [Point, Comma].map(|mark| mark.normalise(text).map(|number| number.parse::<f64>().unwrap()));
            assert_eq!(read, [point, comma], "{text}");
        }
    }
}
