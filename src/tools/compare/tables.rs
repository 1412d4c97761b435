//! A comparison as CSV, Markdown, LaTeX and plain text.

use straggler_core::error::shortened;
use straggler_core::units::{percent, rounded};
use straggler_trace::table::{self, Table};

use super::{Comparison, Contender, Estimate, Group};
use crate::report::terminal::{columns, wrapped};

const HEADER: [&str; 5] = ["Handler", "Setting", "Latency (s)", "Within", "Difference (s)"];

pub(super) fn csv(comparison: &Comparison) -> Vec<u8> {
    let header = "scenario,variant,handler,setting,latency_mean_s,first_within,latency_diff_s,latency_diff_s_ci,\
                  latency_mean_s_ci,first_within_ci,note";
    let mut rows = vec![header.split(',').map(String::from).collect::<Vec<_>>()];
    for group in &comparison.groups {
        for Contender { handler, best, note, .. } in &group.rows {
            let setting = best.as_ref().map_or("", |best| &best.setting);
            let numbers = best.as_ref().map_or([None; 6], |best| {
                let (difference, interval) =
                    best.difference.map_or((None, None), |each| (Some(each.mean), each.interval));
                [
                    Some(best.latency.mean),
                    Some(best.within.mean),
                    difference,
                    interval,
                    best.latency.interval,
                    best.within.interval,
                ]
            });
            let names = [&group.scenario, &group.variant, handler, setting].map(|text| table::text(text).into_owned());
            rows.push(names.into_iter().chain(numbers.map(table::number)).chain([note.clone()]).collect());
        }
    }
    let mut table = Table::new(Vec::new());
    rows.iter().try_for_each(|row| table.row(row)).and_then(|()| table.finish()).expect("writing to memory cannot fail")
}

impl Estimate {
    /// Such as `+1.25 ± 0.03`. Both have the digits that the interval leaves room for.
    pub(super) fn signed(self) -> String {
        match self.interval.filter(|interval| *interval > 0.0) {
            Some(interval) => {
                let first_digit = -libm::floor(libm::log10(interval));
                let decimals = (first_digit + f64::from(first_digit < 3.0)).clamp(0.0, 9.0) as usize;
                format!("{:+.decimals$} ± {interval:.decimals$}", self.mean)
            }
            None => format!("{}{}", if self.mean > 0.0 { "+" } else { "" }, rounded(self.mean, 3)),
        }
    }
}

impl Group {
    pub(super) fn name(&self) -> String {
        shortened(
            &if self.variant.is_empty() {
                self.scenario.clone()
            } else {
                format!("{}, {}", self.scenario, self.variant)
            },
            200,
        )
    }

    fn heading(&self) -> String {
        let samples = self.samples.as_ref().map(|samples| format!("; {samples}")).unwrap_or_default();
        format!("{}: {}{samples}", self.name(), self.goal)
    }
}

/// The cells under [`HEADER`].
fn cells(comparison: &Comparison, row: &Contender) -> [String; 5] {
    let handler = shortened(&row.handler, 100);
    let Some(best) = &row.best else { return [handler, row.note.clone(), "-".into(), "-".into(), "-".into()] };
    let note = if row.note.is_empty() { String::new() } else { format!(" ({})", row.note) };
    let difference = match best.difference {
        _ if row.handler == comparison.baseline => "baseline".into(),
        difference => difference.map_or("-".into(), Estimate::signed),
    };
    let setting = (shortened(&best.parameters, 200) + &note).trim().into();
    [handler, setting, rounded(best.latency.mean, 3), percent(best.within.mean), difference]
}

pub(super) fn method(comparison: &Comparison) -> String {
    format!(
        "Each handler is at its fastest setting that meets the goal. The difference is its mean latency less that of {}, \
         with the 95% interval of the paired differences.",
        shortened(&comparison.baseline, 100)
    )
}

pub(super) fn text(comparison: &Comparison) -> String {
    let group = |group: &Group| {
        let rows = group.rows.iter().map(|row| cells(comparison, row));
        format!("{}\n\n{}\n\n", group.heading(), columns(HEADER, rows, 2))
    };
    comparison.groups.iter().map(group).chain([wrapped(&method(comparison)) + "\n"]).collect()
}

fn markdown_text(text: &str) -> String {
    text.chars().flat_map(|c| "\\`*_[]<>|&~#$!".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

pub(super) fn markdown(comparison: &Comparison) -> String {
    let mut text = String::new();
    for group in &comparison.groups {
        text +=
            &format!("### {}\n\n| {} |\n|---|---|--:|--:|--:|\n", markdown_text(&group.heading()), HEADER.join(" | "));
        for row in &group.rows {
            text += &format!("| {} |\n", cells(comparison, row).map(|cell| markdown_text(&cell)).join(" | "));
        }
        text += "\n";
    }
    text + &markdown_text(&method(comparison)) + "\n"
}

fn latex_text(text: &str) -> String {
    let escaped = |c| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${c}$"),
        '"' => "''".into(),
        '±' => r"$\pm$".into(),
        '…' => r"\ldots{}".into(),
        // Braces keep two hyphens from becoming a dash, and a bracket from being an argument of the line break before it.
        '-' | '[' | '*' | '`' => format!("{{{c}}}"),
        c => c.into(),
    };
    text.chars().map(escaped).collect()
}

/// A `tabular` as wide as its column, which needs no package.
pub(super) fn latex(comparison: &Comparison) -> String {
    let mut text = format!(
        "% Use it as: \\begin{{table}} \\caption{{...}} \\input{{comparison}} \\end{{table}}\n% For the caption: {}\n",
        latex_text(&method(comparison))
    );
    text += "{\\footnotesize\n\\begin{tabular*}{\\linewidth}{@{}p{0.38\\linewidth}@{\\extracolsep{\\fill}}r@{~~}r@{~~}r@{}}\n\\hline\n";
    text += "Handler and setting & Latency & Within & Difference \\\\\n & (s) & & (s) \\\\\n";
    for group in &comparison.groups {
        let heading = latex_text(&group.heading());
        text += &format!(
            "\\hline\n\\multicolumn{{4}}{{@{{}}p{{\\linewidth}}@{{}}}}{{\\raggedright\\rule{{0pt}}{{2.6ex}}\\itshape {heading}}} \\\\\n"
        );
        for row in &group.rows {
            let [handler, setting, numbers @ ..] = cells(comparison, row).map(|cell| latex_text(&cell));
            let [latency, within, difference] = numbers.map(|number| number.replace("{-}", "$-$").replace('+', "$+$"));
            text += &format!(
                "\\raggedright\\hangindent=1em \\textbf{{{handler}}} {setting} & {latency} & {within} & {difference} \\\\\n"
            );
        }
    }
    text + "\\hline\n\\end{tabular*}}\n"
}
