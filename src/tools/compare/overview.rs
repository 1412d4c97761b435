//! A comparison as one table of handlers by workloads, with what each handler pays in all.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use straggler_core::error::shortened;
use straggler_core::kind::Family;
use straggler_core::score::Unit;
use straggler_core::score::verdict::Aid;
use straggler_core::stats::{mean, quantile};
use straggler_core::units::{human_duration, listed};

use super::markup::{latex_notes, latex_text, markdown_table, markdown_text};
use super::{Comparison, Contender, Estimate, OVERSHOOT, Workload};
use crate::report::terminal::{WIDTH, columns, wrapped};

pub(super) const TOTALS: [&str; 4] = ["Mean ratio", "± (95%)", "Memory", "Revisions"];
/// So many columns fit across a page of LaTeX, beside the names.
const MOST_LATEX_COLUMNS: usize = 20;
/// A search finds a latency to within this factor.
const LEVEL: f64 = 1.01;
/// A ratio is marked if its interval is over this share of it.
const UNCERTAIN: f64 = 0.25;

pub(super) struct Overview {
    pub title: String,
    pub workloads: Vec<String>,
    /// By [`Group`], and within that by the mean ratio.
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
    group: Group,
    mean_ratio: Option<f64>,
}

/// Handlers that are listed together. Those that use no aid come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    is_aided: bool,
    /// Its mean leaves out a workload, which flatters it if that one is hard.
    is_partial: bool,
}

pub(super) struct Outcome {
    text: String,
    /// The same with a digit less, for the figure.
    pub brief: String,
    /// Its latency over the fastest handler's, if it meets the goal.
    pub lag: Option<f64>,
    /// Whether no handler is clearly faster but by an aid that it lacks.
    pub is_fastest: bool,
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

fn brief(ratio: f64) -> String {
    if (0.95..1.995).contains(&ratio) { format!("{ratio:.1}") } else { short(ratio) }
}

impl Outcome {
    fn of(workload: &Workload, row: Option<&Contender>) -> Self {
        let Some((row, choice)) = row.and_then(|row| Some((row, row.choice()?))) else {
            let text = row.map_or("–", |row| if row.is_overloaded { "!" } else { "×" });
            return Self { text: text.into(), brief: text.into(), lag: None, is_fastest: false };
        };
        let ranked = workload.ranked();
        let fastest_peer = ranked.iter().find(|other| other.aids.iter().all(|aid| row.aids.contains(aid)));
        let lag = |other: Option<&&Contender>| choice.ratio(other?.choice()?);
        let ratio = workload.ratio(row);
        let is_uncertain = |ratio: Estimate| ratio.half() > UNCERTAIN * ratio.mean;
        let has_caveat = row.doubts.iter().any(|doubt| doubt != OVERSHOOT);
        let sign = match (ratio.is_some_and(is_uncertain), has_caveat) {
            (true, true) => "?*",
            (true, false) => "?",
            (false, true) => "*",
            (false, false) if row.doubts.is_empty() => "",
            (false, false) => "°",
        };
        // A wide interval would make any slow handler look level with the fastest.
        let least = |lag: Estimate| if is_uncertain(lag) { lag.mean } else { lag.mean - lag.half() };
        Self {
            text: ratio.map_or("met".into(), |ratio| short(ratio.mean)) + sign,
            brief: ratio.map_or("met".into(), |ratio| brief(ratio.mean)) + sign,
            lag: lag(ranked.first()).map(|lag| lag.mean),
            is_fastest: lag(fastest_peer).is_some_and(|lag| least(lag) <= LEVEL),
        }
    }
}

/// Says each workload's goal, and the commonest only once.
fn goals(workloads: &[Workload], name: impl Fn(&Workload) -> String) -> String {
    let mut names = IndexMap::<&str, Vec<_>>::new();
    for workload in workloads {
        names.entry(&workload.goal).or_default().push(name(workload));
    }
    names.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
    let clause = |(rank, (goal, names)): (usize, (&&str, &Vec<String>))| {
        if rank == 0 { goal.to_string() } else { format!("for {}, {goal}", listed(names)) }
    };
    format!("The goal: {}.", Vec::from_iter(names.iter().enumerate().map(clause)).join("; "))
}

impl Record {
    /// `rows` has the handler's row in each workload that it ran on. `with_ratios` workloads give anyone a ratio.
    fn of(handler: &str, workloads: &[Workload], rows: &[Option<&Contender>], with_ratios: usize) -> Self {
        let ran = || rows.iter().flatten();
        let bests = || ran().filter_map(|row| row.best.as_ref());
        let ratios = workloads.iter().zip(rows).filter_map(|(workload, row)| workload.ratio((*row)?));
        let ratios = Vec::from_iter(ratios.filter(|ratio| ratio.mean > 0.0));
        let mean_ratio = mean(ratios.iter().map(|ratio| libm::log(ratio.mean))).map(libm::exp);
        // The workloads' streams are independent, so the intervals of the logarithms add up in squares.
        let squares = ratios.iter().map(|ratio| libm::log1p(ratio.half() / ratio.mean).powi(2));
        let spread = squares.sum::<f64>().sqrt() / ratios.len() as f64;
        let median = |mut costs: Vec<f64>| {
            costs.sort_by(f64::total_cmp);
            quantile(&costs, 0.5).map_or("–".into(), |cost| Unit::Number.show(cost.round()))
        };
        let aids = Vec::from_iter(BTreeSet::from_iter(ran().flat_map(|row| row.aids.clone())));
        // Where the baseline misses the goal nobody has a ratio, so that miss must be looked for.
        let can_be_met = |workload: &&Workload| workload.rows.iter().any(|row| row.best.is_some());
        let is_partial = ratios.len() < with_ratios || bests().count() < workloads.iter().filter(can_be_met).count();
        let shown_mean = |ratio| if is_partial { format!("({})", short(ratio)) } else { short(ratio) };
        Self {
            name: Aid::marked(&shortened(handler, 100), &aids),
            family: ran().next().map_or(Family::Custom, |row| row.family),
            outcomes: workloads.iter().zip(rows).map(|(workload, row)| Outcome::of(workload, *row)).collect(),
            totals: [
                mean_ratio.map_or("–".into(), shown_mean),
                mean_ratio.map_or("–".into(), |_| format!("{}%", (100.0 * libm::expm1(spread)).ceil())),
                median(bests().map(|best| best.peak_state).collect()),
                median(bests().map(|best| best.revisions).collect()),
            ],
            group: Group { is_aided: !aids.is_empty(), is_partial },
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
        let with_ratios = workloads.iter().filter(|each| each.rows.iter().any(|row| each.ratio(row).is_some())).count();
        let mut rows =
            Vec::from_iter(handlers.iter().map(|(handler, rows)| Record::of(handler, workloads, rows, with_ratios)));
        let ratio = |row: &Record| row.mean_ratio.unwrap_or(f64::INFINITY);
        rows.sort_by(|a, b| a.group.cmp(&b.group).then(ratio(a).total_cmp(&ratio(b))));
        let signs = [
            ("×", "× never meets the goal. "),
            ("!", "! is kept from the goal by overload. "),
            ("–", "– was not run. "),
            ("met", "met: there is no ratio, as the other misses the goal or never waits. "),
            ("?", "? is uncertain by over a quarter. "),
            ("*", "* has a caveat, such as a neglected key or a goal barely met. "),
            ("°", "° is more accurate than asked, and its search found nothing quicker. "),
        ];
        let is_used = |sign: &str| rows.iter().flat_map(|row| &row.outcomes).any(|outcome| outcome.text.contains(sign));
        let is_one_scenario = workloads.iter().all(|each| each.scenario == workloads[0].scenario);
        let name = |each: &Workload| if is_one_scenario { shortened(&each.variant, 200) } else { each.name() };
        let heading = |each: &Workload| {
            let latency = each.baseline().map(|baseline| format!(", {}", human_duration(baseline.latency.mean)));
            name(each) + &latency.unwrap_or_default()
        };
        let partial = rows.iter().any(|row| row.group.is_partial).then_some(
            " A mean in parentheses leaves out a workload, so it cannot be set against the others, and follows them.",
        );
        Self {
            title: format!("Latency over that of {}, at each workload's goal", comparison.reference()),
            workloads: workloads.iter().map(heading).collect(),
            key: signs.into_iter().filter(|(sign, _)| is_used(sign)).map(|(_, sign)| sign).collect::<String>()
                + "The mean is geometric, and memory (in entries) and revisions are medians, over the goals met."
                + partial.unwrap_or_default(),
            notes: [vec![goals(workloads, name)], comparison.notes()].concat(),
            rows,
        }
    }

    fn header(&self) -> Vec<String> {
        self.workloads.iter().cloned().chain(TOTALS.map(String::from)).collect()
    }

    /// `how` says how the fastest is marked.
    pub fn footer(&self, how: &str) -> Vec<String> {
        let fastest = format!(
            "A heading has the latency that counts as 1. Settings were chosen on these same runs. {how}: no handler \
             is clearly faster, unless it has a + that this one lacks. {}",
            self.key
        );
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
            let mut above = None;
            for (row, cells) in self.rows.iter().zip(&cells) {
                if above.replace(row.group).is_some_and(|above| above != row.group) {
                    text += "\\hline\n";
                }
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
