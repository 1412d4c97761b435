//! A comparison with a row for each workload and handler: as CSV, Markdown, LaTeX and plain text.

use straggler_core::error::shortened;
use straggler_core::score::Unit;
use straggler_core::units::{human_duration, percent};
use straggler_trace::table::{self, Table};

use super::markup::{latex_notes, latex_text, markdown_table, markdown_text};
use super::{Comparison, Contender, Estimate, Workload};
use crate::report::terminal::{columns, wrapped};

const HEADER: [&str; 7] = ["Handler", "Setting", "Latency", "Ratio", "Within", "Memory", "Revisions"];

pub(super) fn csv(comparison: &Comparison) -> Vec<u8> {
    let header = "scenario,variant,handler,setting,latency_mean_s,first_within,latency_diff_s,latency_diff_s_ci,\
                  latency_mean_s_ci,first_within_ci,note,latency_ratio,latency_ratio_ci,peak_state,revisions";
    let mut rows = vec![header.split(',').map(String::from).collect::<Vec<_>>()];
    for workload in &comparison.workloads {
        for row in &workload.rows {
            let (best, choice) = (row.best.as_ref(), row.choice());
            let difference = choice.zip(workload.baseline()).map(|(own, baseline)| own.difference(baseline));
            let [latency, within, difference, ratio] =
                [choice.map(|own| own.latency), choice.map(|own| own.within), difference, workload.ratio(row)];
            let mean = |estimate: Option<Estimate>| table::number(estimate.map(|estimate| estimate.mean));
            let interval = |estimate: Option<Estimate>| table::number(estimate.and_then(|estimate| estimate.interval));
            let names = [&*workload.scenario, &workload.variant, &row.handler, best.map_or("", |best| &best.setting)];
            let aids = row.aids.iter().map(|aid| format!("uses {}", aid.name()));
            let figures = [
                mean(latency),
                mean(within),
                mean(difference),
                interval(difference),
                interval(latency),
                interval(within),
                Vec::from_iter(row.doubts.iter().cloned().chain(aids)).join("; "),
                mean(ratio),
                interval(ratio),
                table::number(best.map(|best| best.peak_state)),
                table::number(best.map(|best| best.revisions)),
            ];
            rows.push(names.map(|text| table::text(text).into_owned()).into_iter().chain(figures).collect());
        }
    }
    let mut table = Table::new(Vec::new());
    rows.iter().try_for_each(|row| table.row(row)).and_then(|()| table.finish()).expect("writing to memory cannot fail")
}

/// Such as `1.25 ± 0.03`. An interval is rounded up, so that it never looks narrower than it is.
fn shown_ratio(Estimate { mean, interval }: Estimate) -> String {
    let decimals = if mean > 0.0 { (2.0 - libm::floor(libm::log10(mean))).clamp(0.0, 6.0) } else { 2.0 };
    let decimals = if (0.1..1.0).contains(&mean) { 2.0 } else { decimals };
    let (scale, decimals) = (libm::exp10(decimals), decimals as usize);
    let half =
        interval.filter(|half| *half > 1e-9).map(|half| format!(" ± {:.decimals$}", (half * scale).ceil() / scale));
    format!("{mean:.decimals$}{}", half.unwrap_or_default())
}

impl Workload {
    fn heading(&self) -> String {
        let samples = self.samples.as_ref().map(|samples| format!("; {samples}")).unwrap_or_default();
        format!("{}: {}{samples}", self.full_name(), self.goal)
    }

    /// The cells under [`HEADER`].
    fn cells(&self, row: &Contender) -> [String; 7] {
        let doubts = row.doubts.join("; ");
        let Some(best) = &row.best else {
            let none = || "–".to_string();
            return [row.name(), doubts, none(), none(), none(), none(), none()];
        };
        let doubts = if doubts.is_empty() { doubts } else { format!(" ({doubts})") };
        let is_baseline = self.baseline.is_some_and(|baseline| std::ptr::eq(&self.rows[baseline], row));
        [
            row.name(),
            (shortened(&best.parameters, 200) + &doubts).trim().into(),
            human_duration(best.choice.latency.mean),
            if is_baseline { "1".into() } else { self.ratio(row).map_or("–".into(), shown_ratio) },
            percent(best.choice.within.mean),
            Unit::Number.show(best.peak_state.round()),
            Unit::Number.show(best.revisions),
        ]
    }
}

pub(super) fn method(comparison: &Comparison) -> String {
    format!(
        "Each handler is at its fastest setting that meets the goal, chosen on these same runs. The ratio is its mean \
         latency over that of {}, with a 95% interval that allows for that choice. Memory is the most entries held at once.",
        comparison.reference()
    )
}

fn footer(comparison: &Comparison) -> impl Iterator<Item = String> {
    [method(comparison)].into_iter().chain(comparison.notes())
}

pub(super) fn text(comparison: &Comparison) -> String {
    let table = |workload: &Workload| {
        let rows = workload.ranked().into_iter().map(|row| workload.cells(row));
        format!("{}\n\n{}\n\n", wrapped(&workload.heading()), columns(HEADER, rows, 2))
    };
    comparison.workloads.iter().map(table).chain(footer(comparison).map(|note| wrapped(&note) + "\n")).collect()
}

pub(super) fn markdown(comparison: &Comparison) -> String {
    let table = |workload: &Workload| {
        let rows = Vec::from_iter(
            workload.ranked().into_iter().map(|row| workload.cells(row).map(|cell| markdown_text(&cell)).into()),
        );
        let table = markdown_table(&HEADER.map(String::from), &rows, 2);
        format!("### {}\n\n{table}\n", markdown_text(&workload.heading()))
    };
    let footer = markdown_text(&Vec::from_iter(footer(comparison)).join(" "));
    comparison.workloads.iter().map(table).chain([footer + "\n"]).collect()
}

/// A `tabular` as wide as its column, which needs no package. Each setting has a line under its handler.
pub(super) fn latex(comparison: &Comparison) -> String {
    let mut text = format!(
        "% Use it as: \\begin{{table}} \\caption{{...}} \\input{{comparison}} \\end{{table}}\n% For the caption: {}\n",
        latex_text(&method(comparison))
    );
    text += "{\\scriptsize\\setlength{\\tabcolsep}{0pt}\\par\\smallskip\\noindent\n";
    text += "\\begin{tabular*}{\\linewidth}{p{0.36\\linewidth}@{\\extracolsep{\\fill}}rrrrr}\n\\hline\n";
    text += "Handler & Latency & Ratio & Within & Mem. & Rev. \\\\\n";
    // A line across all columns is given no width, or the last column would get all the spare room.
    let across = |text: String| {
        format!(
            "\\multicolumn{{1}}{{l}}{{\\makebox[0pt][l]{{\\parbox[t]{{\\linewidth}}{{\\raggedright{text}\\strut}}}}}} \\\\\n"
        )
    };
    for workload in &comparison.workloads {
        text += "\\hline\n";
        text += &across(format!("\\rule{{0pt}}{{2.6ex}}\\bfseries {}", latex_text(&workload.heading())));
        for row in workload.ranked() {
            let [handler, setting, numbers @ ..] = workload.cells(row).map(|cell| latex_text(&cell));
            let numbers = numbers.map(|number| number.replace(' ', "\\,")).join(" & ");
            text += &format!("\\raggedright {handler} & {numbers} \\\\\n");
            text.extend((!setting.is_empty()).then(|| across(format!("\\leftskip=1em\\itshape {setting}"))));
        }
    }
    text + "\\hline\n\\end{tabular*}" + &latex_notes(&comparison.notes()) + "}\n"
}
