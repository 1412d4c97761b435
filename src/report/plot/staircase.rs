//! Event time against arrival time, with the watermark's staircase, the windows, and the late events.

use super::axis::Axis;
use super::figure::Figure;
use super::panel::{Panel, Series};
use super::style::{BLUE, GREEN, GREY, INK, ORANGE, PALE, Style, VERMILION};
use crate::experiment::Trial;
use crate::experiment::explain::Moment;
use crate::query::Window;
use crate::simulation::Fate;
use crate::units::{DAWN, Nanos, instant, seconds};

/// With `focus`, that window alone is shaded and its results alone are drawn.
pub(crate) fn staircase(
    title: &str,
    setting: &str,
    trial: &Trial<'_>,
    moments: &[Moment],
    focus: Option<&Window>,
) -> Figure {
    let stream = &*trial.stream;
    let start = moments.first().map_or(0, |first| first.now);
    let origin = match focus.or(trial.truth.windows.first().map(|first| &first.0)) {
        Some(window) if focus.is_some() || !instant(start).ends_with(" s") => window.start,
        _ => 0,
    };
    let since = |time: Nanos| seconds(i128::from(time) - i128::from(origin));
    let mut panel = Panel::new(setting, Axis::time("Arrival time"), Axis::time("Event time"));

    let mut spans: Vec<_> =
        focus.map_or_else(|| trial.truth.windows.iter().map(|entry| &entry.0).collect(), |window| vec![window]);
    spans.dedup_by_key(|window| (window.start, window.end));
    panel.bands = spans
        .iter()
        .filter(|window| window.rows.is_empty())
        .take(60)
        .map(|window| (since(window.start), since(window.end)))
        .collect();
    panel.series.push(Series::new(
        Style::dots(PALE, 0, 0.0),
        panel.bands.iter().flat_map(|band| [band.0, band.1]).map(|edge| (since(start), edge)),
    ));

    let (diagonal, watermark) = (Style::line(GREY, 2), Style { width: 4.0, ..Style::line(ORANGE, 0) });
    panel.series.push(Series::guide(
        diagonal,
        [moments.first(), moments.last()].into_iter().flatten().map(|moment| (since(moment.now), since(moment.now))),
    ));
    let mut corners = Vec::new();
    for moment in moments {
        let marks = [moment.watermarks.0, moment.watermarks.1].into_iter().filter(|mark| *mark > DAWN);
        corners.extend(marks.map(|mark| (since(moment.now), since(mark))));
    }
    // An engine's first watermark may lie decades before the events, and would squash them.
    let lowest = stream.rows.iter().map(|row| since(row.time)).fold(f64::INFINITY, f64::min)
        - 2.0 * (since(stream.finish) - since(stream.begin));
    panel.series.push(Series::new(watermark, corners.iter().copied().filter(|corner| corner.1 >= lowest)));

    let handled = || moments.iter().flat_map(|moment| &moment.handled);
    let size = if handled().count() < 100 { 9.0 } else { 4.0 };
    let kinds: [(_, _, &[Fate]); 3] = [
        ("on time", Style::dots(BLUE, 0, size), &[Fate::OnTime]),
        (
            "late",
            Style::dots(VERMILION, 2, size.max(8.0)),
            &[Fate::Corrected, Fate::Quarantined, Fate::Forwarded, Fate::Dropped, Fate::Partial],
        ),
        (
            "duplicate or in no window",
            Style { filled: false, ..Style::dots(GREY, 0, size) },
            &[Fate::Duplicate, Fate::Outside],
        ),
    ];
    let mut legend = Vec::new();
    for (name, style, fates) in kinds {
        let rows =
            handled().filter(|handled| fates.contains(&handled.1)).map(|handled| stream.rows.at(handled.0 as usize));
        let series = Series::new(
            style,
            rows.filter(|row| row.arrival >= start).map(|row| (since(row.arrival), since(row.time))),
        );
        legend.extend((!series.points.is_empty()).then(|| (Style { size: 8.0, ..style }, name.into())));
        panel.series.push(series);
    }
    if handled().count() <= 40 {
        let rows = handled().map(|handled| (handled.0, stream.rows.at(handled.0 as usize)));
        panel.labels.extend(rows.map(|(index, row)| ((since(row.arrival), since(row.time)), format!("#{index}"), INK)));
    }
    let result = Style { filled: false, ..Style::dots(GREEN, 1, 12.0) };
    let emissions = moments
        .iter()
        .flat_map(|moment| &moment.emissions)
        .filter(|emission| focus.is_none_or(|window| *window == emission.window));
    panel.series.push(Series::new(
        result,
        emissions.take(500).map(|emission| (since(emission.at), since(emission.window.end))),
    ));

    let band = Style { width: 26.0, ..Style::line(PALE, 0) };
    legend.extend(
        [(watermark, "watermark"), (result, "emission, at its window's end"), (band, "window"), (diagonal, "no delay")]
            .map(|(style, name)| (style, name.into())),
    );
    let notes = (origin != 0).then(|| format!("Times count from {}.", instant(origin))).into_iter().collect();
    Figure { title: title.into(), subtitle: trial.variant.query.describe(), panels: vec![panel], legend, notes }
}
