//! An Excel workbook: which of its sheets has the events.

use std::io::{self, Read};

use calamine::{Reader, SheetType, Xlsx};
use straggler_core::error::{Result, quoted, suggest};

use crate::foreign::{OTHER_WORKBOOK, ZIP_ARCHIVE};
use crate::format::Opened;
use crate::input::{Input, check_unpacked};
use crate::options::remedy;
use crate::selection::Wanted;
use crate::typed::sheet::Sheet;

pub(crate) fn open(input: &Input, wanted: Wanted<'_>) -> Result<Opened> {
    check_archive(input)?;
    let mut workbook = input.guarded("xlsx", || Ok(Xlsx::new(input.read_from(0))?))?;
    let worksheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut names = Vec::from_iter(worksheets.map(|sheet| sheet.name.clone()));
    if let Some(given) = &wanted.options.records {
        if !names.contains(given) {
            return Err(input.error(format!("there is no sheet {}. {}", quoted(given), suggest(given, &names))));
        }
        names = vec![given.clone()];
    }
    let mut sheets = Vec::new();
    for name in &names {
        let sheet = input.guarded("xlsx", || Sheet::read(&mut workbook, name, input.size()))?.open(input, wanted);
        sheets.extend((!sheet.names.is_empty()).then_some((name, sheet)));
    }
    let times = |sheet: &Opened| wanted.times_among(&sheet.names);
    let most = sheets.iter().map(|(_, sheet)| times(sheet)).max();
    let mut likeliest = sheets.into_iter().filter(|(_, sheet)| Some(times(sheet)) == most);
    let Some((name, mut sheet)) = likeliest.next() else { return Ok(Opened::empty(input)) };
    if let (Some((other, _)), Some(2)) = (likeliest.next(), most) {
        let (first, second) = (quoted(name), quoted(other));
        return Err(input.error(format!(
            "the sheets {first} and {second} both hold events. Choose one, as with {}, or give each a [[trace]] of its own in a scenario",
            remedy("records", name)
        )));
    }
    sheet.notes.extend((names.len() > 1).then(|| format!("the events are those of the sheet {}", quoted(name))));
    Ok(sheet)
}

/// Fails unless it is a workbook, and of a size that may be unpacked. The sizes that it states are not trusted.
fn check_archive(input: &Input) -> Result<()> {
    let mut archive = input.guarded("zip", || Ok(zip::ZipArchive::new(input.read_from(0))?))?;
    let has = |name: &str| archive.index_for_name(name).is_some();
    if !has("xl/workbook.xml") {
        let foreign = if has("xl/workbook.bin") || has("content.xml") { OTHER_WORKBOOK } else { ZIP_ARCHIVE };
        return Err(foreign.refusal(input));
    }
    let mut unpacked = 0;
    for index in 0..archive.len() {
        let mut entry = input.guarded("xlsx", || Ok(archive.by_index(index)?))?;
        while let length @ 1.. =
            io::copy(&mut entry.by_ref().take(1 << 20), &mut io::sink()).map_err(|cause| input.damaged(cause))?
        {
            unpacked += length;
            check_unpacked(unpacked, input.size()).map_err(|refusal| input.error(refusal))?;
        }
    }
    Ok(())
}
