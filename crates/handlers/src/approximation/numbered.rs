//! Finds a window by its number, in a list that is in order.

use std::collections::VecDeque;

/// The position of the window `wanted`, or where it would be.
///
/// Most keys have an event in each window. So it first tries the place where the window is if none is left out.
#[inline(always)]
pub(super) fn find<T>(windows: &VecDeque<T>, wanted: i64, number: impl Fn(&T) -> i64) -> Result<usize, usize> {
    let Some(behind) = windows.back().map(|newest| number(newest).saturating_sub(wanted)).filter(|behind| *behind >= 0)
    else {
        return Err(windows.len());
    };
    let likely = (windows.len() - 1).saturating_sub(usize::try_from(behind).unwrap_or(usize::MAX));
    if number(&windows[likely]) == wanted { Ok(likely) } else { windows.binary_search_by_key(&wanted, number) }
}
