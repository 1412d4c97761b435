//! A comparison as one table of handlers by workloads, with what each handler pays in all.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use straggler_core::error::shortened;
use straggler_core::kind::Family;
use straggler_core::score::Unit;
use straggler_core::score::verdict::Aid;
use straggler_core::stats::{mean, quantile};
use straggler_core::units::rounded;

use super::markup::{latex_notes, latex_text, markdown_table, markdown_text};
use super::{Comparison, Contender, Workload};
use crate::report::terminal::{WIDTH, columns, wrapped};

pub(super) const TOTALS: [&str; 4] = ["Goals met", "Mean ratio", "Memory", "Revisions"];
/// So many columns fit across a page of LaTeX, beside the names.
const MOST_LATEX_COLUMNS: usize = 26;

pub(super) struct Overview {
    pub title: String,
    pub workloads: Vec<String>,
    /// The fastest on average comes first.
    pub rows: Vec<Record>,
    /// How to read a cell.
    pub key: String,
    pub notes: Vec<String>,
}

/// How one handler did everywhere.
pub(super) struct Record {
    pub name: String,
    pub family: Family,
    pub outcomes: Vec<Outcome>,
    /// The cells under [`TOTALS`].
    pub totals: [String; 4],
    goals_met: usize,
    mean_ratio: Option<f64>,
}

pub(super) struct Outcome {
    pub text: String,
    /// Its latency over the fastest handler's, if it meets the goal.
    pub lag: Option<f64>,
    /// Whether it is the fastest, or its interval reaches that.
    pub is_fastest: bool,
    has_doubts: bool,
}

/// At most four characters, so that many columns fit.
fn short(ratio: f64) -> String {
    match ratio {
        ..9.95 if ratio >= 1.995 => format!("{ratio:.1}"),
        ..1.995 => format!("{ratio:.2}"),
        ..999.5 => format!("{ratio:.0}"),
        _ => format!("{ratio:.0e}"),
    }
}

impl Outcome {
    fn of(workload: &Workload, row: Option<&Contender>) -> Self {
        let over_fastest = row.and_then(|row| row.choice()?.ratio(workload.rows[workload.fastest?].choice()?));
        let has_doubts = row.is_some_and(|row| row.best.is_some() && !row.doubts.is_empty());
        let text = match row {
            None => "–".into(),
            Some(row) if row.best.is_none() => "×".into(),
            Some(row) => workload.ratio(row).map_or("met".into(), |ratio| short(ratio.mean)),
        };
        Self {
            text: if has_doubts { text + "*" } else { text },
            lag: over_fastest.map(|ratio| ratio.mean),
            // A wide interval says that little is known, and not that it is close.
            is_fastest: over_fastest.is_some_and(|ratio| ratio.mean - ratio.interval.unwrap_or(0.0).min(0.1) <= 1.0),
            has_doubts,
        }
    }
}

impl Record {
    /// `rows` has the handler's row in each workload that it ran on.
    fn of(handler: &str, workloads: &[Workload], rows: &[Option<&Contender>]) -> Self {
        let ran = || rows.iter().flatten();
        let bests = || ran().filter_map(|row| row.best.as_ref());
        let ratios = workloads.iter().zip(rows).filter_map(|(workload, row)| workload.ratio((*row)?));
        let mean_ratio =
            mean(ratios.filter(|ratio| ratio.mean > 0.0).map(|ratio| libm::log(ratio.mean))).map(libm::exp);
        let median = |mut costs: Vec<f64>| {
            costs.sort_by(f64::total_cmp);
            quantile(&costs, 0.5).map_or("–".into(), |cost| Unit::Number.show(cost.round()))
        };
        let aids = Vec::from_iter(BTreeSet::from_iter(ran().flat_map(|row| row.aids.clone())));
        Self {
            name: Aid::marked(&shortened(handler, 100), &aids),
            family: ran().next().map_or(Family::Custom, |row| row.family),
            outcomes: workloads.iter().zip(rows).map(|(workload, row)| Outcome::of(workload, *row)).collect(),
            totals: [
                format!("{}/{}", bests().count(), ran().count()),
                mean_ratio.map_or("–".into(), |ratio| if ratio < 1.995 { short(ratio) } else { rounded(ratio, 2) }),
                median(bests().map(|best| best.peak_state).collect()),
                median(bests().map(|best| best.revisions).collect()),
            ],
            goals_met: bests().count(),
            mean_ratio,
        }
    }

    fn cells(&self, fastest: fn(&str) -> String, plain: fn(&str) -> String) -> Vec<String> {
        let outcomes = self.outcomes.iter().map(|each| if each.is_fastest { fastest } else { plain }(&each.text));
        outcomes.chain(self.totals.iter().map(|total| plain(total))).collect()
    }
}

impl Overview {
    pub fn of(comparison: &Comparison) -> Self {
        let workloads = &comparison.workloads;
        let mut handlers = IndexMap::<&str, Vec<_>>::new();
        for (index, workload) in workloads.iter().enumerate() {
            for row in &workload.rows {
                handlers.entry(&row.handler).or_insert_with(|| vec![None; workloads.len()])[index] = Some(row);
            }
        }
        let mut rows = Vec::from_iter(handlers.iter().map(|(handler, rows)| Record::of(handler, workloads, rows)));
        let ratio = |row: &Record| row.mean_ratio.unwrap_or(f64::INFINITY);
        rows.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)).then(b.goals_met.cmp(&a.goals_met)));
        let has = |is: fn(&Outcome) -> bool| rows.iter().flat_map(|row| &row.outcomes).any(is);
        let signs = [
            (has(|each| each.text == "×"), "× never meets the goal. "),
            (has(|each| each.text == "–"), "– was not run. "),
            (
                has(|each| each.text.starts_with("met")),
                "met: there is no ratio, as the other misses the goal or never waits. ",
            ),
            (has(|each| each.has_doubts), "* has a caveat, such as a neglected key: see comparison.csv. "),
        ];
        let is_one_scenario = workloads.iter().all(|each| each.scenario == workloads[0].scenario);
        let name = |each: &Workload| if is_one_scenario { shortened(&each.variant, 200) } else { each.name() };
        Self {
            title: format!("Latency over that of {}, at each workload's goal", comparison.reference()),
            workloads: workloads.iter().map(name).collect(),
            key: signs.into_iter().filter(|(is_used, _)| *is_used).map(|(_, sign)| sign).collect::<String>()
                + "The mean is geometric, and memory (in entries) and revisions are medians, over the goals met.",
            notes: comparison.notes(),
            rows,
        }
    }

    pub fn header(&self) -> Vec<String> {
        self.workloads.iter().cloned().chain(TOTALS.map(String::from)).collect()
    }

    /// `how` says how the fastest is marked.
    pub fn footer(&self, how: &str) -> Vec<String> {
        let fastest = format!("{how}: the fastest, or within chance and 10% of it. {}", self.key);
        [fastest].into_iter().chain(self.notes.clone()).collect()
    }

    pub fn text(&self) -> String {
        let header = self.header();
        let cells = Vec::from_iter(self.rows.iter().map(|row| row.cells(|text| format!("[{text}]"), str::to_string)));
        let band = |from: usize, to: usize| {
            let rows = self
                .rows
                .iter()
                .zip(&cells)
                .map(|(row, cells)| [std::slice::from_ref(&row.name), &cells[from..to]].concat());
            columns([&[String::new()], &header[from..to]].concat(), rows, 1)
        };
        let mut text = format!("{}\n\n", self.title);
        let (mut from, totals) = (0, self.workloads.len());
        while from < totals {
            let fits = |to: &usize| band(from, *to).lines().all(|line| line.chars().count() <= WIDTH);
            let to = (from + 1..=totals).take_while(fits).last().unwrap_or(from + 1);
            text += &(band(from, to) + "\n\n");
            from = to;
        }
        let footer: String = self.footer("In brackets").iter().map(|note| wrapped(note) + "\n").collect();
        text + &band(totals, header.len()) + "\n\n" + &footer
    }

    pub fn markdown(&self) -> String {
        let header = [vec!["Handler".into()], self.header()].concat();
        let row = |row: &Record| {
            let cells = row.cells(|text| format!("**{}**", markdown_text(text)), markdown_text);
            [vec![markdown_text(&row.name)], cells].concat()
        };
        let table = markdown_table(&header, &Vec::from_iter(self.rows.iter().map(row)), 1);
        format!("### {}\n\n{table}\n{}\n", markdown_text(&self.title), markdown_text(&self.footer("Bold").join(" ")))
    }

    /// As wide as a page of two columns.
    pub fn latex(&self) -> String {
        let mut text = format!(
            "% Use it as: \\begin{{table*}} \\caption{{...}} \\input{{comparison}} \\end{{table*}}, with the package graphicx\n\
             % For the caption: {}.\n{{\\scriptsize\\setlength{{\\tabcolsep}}{{0pt}}\n",
            latex_text(&self.title)
        );
        let header =
            Vec::from_iter(self.header().iter().map(|name| format!("\\rotatebox{{90}}{{{}\\,}}", latex_text(name))));
        let cells = Vec::from_iter(
            self.rows.iter().map(|row| row.cells(|text| format!("\\textbf{{{}}}", latex_text(text)), latex_text)),
        );
        let per_band = header.len().div_ceil(header.len().div_ceil(MOST_LATEX_COLUMNS));
        for (band, names) in header.chunks(per_band).enumerate() {
            let align = |column| if band * per_band + column < self.workloads.len() { 'c' } else { 'r' };
            text += &format!(
                "\\par\\smallskip\\noindent\\begin{{tabular*}}{{\\linewidth}}{{l@{{\\extracolsep{{\\fill}}}}{}}}\n\\hline\n & {} \\\\\n\\hline\n",
                (0..names.len()).map(align).collect::<String>(),
                names.join(" & ")
            );
            for (row, cells) in self.rows.iter().zip(&cells) {
                text += &format!(
                    "{} & {} \\\\\n",
                    latex_text(&row.name),
                    cells[band * per_band..][..names.len()].join(" & ")
                );
            }
            text += "\\hline\n\\end{tabular*}";
        }
        text + &latex_notes(&self.footer("Bold")) + "}\n"
    }
}
