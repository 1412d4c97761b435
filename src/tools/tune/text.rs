//! The advice as text: the verdict, a small table, and the code.

use straggler_core::score::verdict::Criterion;
use straggler_core::units::{human_duration, percent};

use super::Advice;
use super::adviser::Answer;
use super::goal::Accuracy;
use super::tuner::Choice;
use super::words::{dial_value, duration, setting};
use crate::report::terminal::columns;

fn indented(lines: impl IntoIterator<Item = impl AsRef<str>>, indent: &str) -> String {
    lines.into_iter().map(|line| format!("\n{indent}{}", line.as_ref())).collect()
}

impl Advice {
    /// Its figures are of the whole trace.
    fn table(&self, answer: &Answer) -> Option<String> {
        let goal = self.request.goal;
        let edge = answer.edge.as_ref()?;
        let is_new = answer.advised.as_ref().is_none_or(|advised| advised.bound != edge.bound);
        let other = answer.incident.as_ref().map(|incident| ("shorter", &incident.without));
        let other = other.or(is_new.then_some((if answer.advised.is_some() { "no margin" } else { "nearest" }, edge)));
        let named = [("advised", &answer.advised), ("yours", &answer.current)];
        let named = named.into_iter().filter_map(|(name, choice)| Some((name, choice.as_ref()?)));
        let mut choices: Vec<(&str, &Choice)> = other.into_iter().chain(named).collect();
        choices.sort_by_key(|(_, choice)| choice.bound);
        choices.dedup_by(|later, earlier| {
            later.0 == "yours" && earlier.0 == "advised" && setting(later.1) == setting(earlier.1)
        });
        let confidence = if let Some(Accuracy::Within(confidence)) = goal.accuracy { confidence } else { 1.0 };
        let criterion = Criterion { tolerance: goal.tolerance, confidence };
        let rows = choices.iter().map(|(name, choice)| {
            let idle = choice.rule.idle().map(|idle| format!(", idle {}", duration(idle)));
            let all = choice.overall();
            [
                name.to_string(),
                dial_value(choice) + &idle.unwrap_or_default(),
                all.lost().value().map_or("-".into(), percent),
                all.missed().value().map_or("-".into(), |missed| criterion.show(1.0 - missed)),
                if choice.stalls() { "stalls".into() } else { all.latency().map_or("-".into(), human_duration) },
            ]
        });
        let within = format!("windows within {}", percent(goal.tolerance));
        let wait = if answer.rule.is_batch() { "final after" } else { "latency" };
        Some(columns(["", answer.rule.dial(), "events lost", &within, wait], rows, 1))
    }

    pub fn text(&self) -> String {
        let first = &self.answers[0];
        let mut parts = vec![self.verdict(first, &Vec::from_iter(self.judged())).join("\n")];
        parts.extend(self.sparkline());
        parts.extend(self.table(first));
        let said = self.verdict(first, &[]);
        for answer in &self.answers {
            let mut lines = if answer.engine == first.engine { Vec::new() } else { self.verdict(answer, &[]) };
            lines.retain(|line| !said.contains(line));
            let mut text = indented(lines, "  ");
            if let Some(advised) = &answer.advised {
                text += &indented(self.configuration(advised).lines(), "    ");
                text += &indented(self.remarks(answer), "  ");
            }
            parts.extend((!text.is_empty()).then(|| format!("For {}{text}", answer.engine.title())));
        }
        if self.answers.iter().any(|answer| answer.edge.is_some()) {
            parts.push(format!("The query{}", indented(self.assumptions(), "  ")));
        }
        parts.join("\n\n") + "\n"
    }
}
