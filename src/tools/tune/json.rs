//! The advice as JSON.

use serde_json::{Value as Json, json};
use straggler_core::time::seconds;
use straggler_core::units::stamp;

use super::adviser::Answer;
use super::rule::Rule;
use super::tuner::Choice;
use super::{Advice, Engine, Gate};

/// A setting under the names that its engine has for it, and how it does.
fn setting(rule: Rule, choice: Option<&Choice>) -> Json {
    let bound = choice.map(|choice| choice.bound);
    let mut members = match choice.map_or(rule, |choice| choice.rule) {
        Rule::KafkaStreams { .. } => json!({ "grace_s": bound.map(seconds) }),
        Rule::Dbt(schedule) => {
            json!({ "batch_size": schedule.batch_size.name(), "lookback": bound.map(|bound| bound / rule.unit()) })
        }
        Rule::Cursor { .. } => json!({ "lookback_s": bound.map(seconds) }),
        rule => json!({ "bound_s": bound.map(seconds), "idle_s": rule.idle().map(seconds) }),
    };
    members["earlier"] = json!(choice.map(|choice| &choice.earlier));
    members["held_out"] = json!(choice.map(|choice| &choice.later));
    members
}

impl Answer {
    fn is_reachable(&self) -> bool {
        self.advised.is_some() && !self.is_too_short()
    }

    fn without_margin(&self) -> Option<&Choice> {
        self.edge.as_ref().filter(|_| self.advised.is_some())
    }
}

impl Advice {
    fn engine_json(&self, answer: &Answer) -> Json {
        let in_full = |choice: Option<&Choice>| {
            let mut members = setting(answer.rule, choice);
            members["configuration"] = json!(choice.map(|choice| self.configuration(choice)));
            members
        };
        let mut members = in_full(answer.advised.as_ref());
        let remarks = answer.advised.iter().flat_map(|_| self.remarks(answer));
        members["reachable"] = json!(answer.is_reachable());
        members["verdict"] = self.verdict(answer, &[]).into_iter().chain(remarks).collect();
        members["both_halves"] = json!(answer.without_margin().map(|edge| in_full(Some(edge))));
        members["current"] = json!(answer.current.as_ref().map(|current| in_full(Some(current))));
        members["incident"] = json!(answer.incident.as_ref().map(|incident| {
            let mut members = in_full(Some(&incident.without));
            members["from"] = json!(stamp(incident.stretch.start));
            members["until"] = json!(stamp(incident.stretch.end));
            members
        }));
        if answer.engine == Engine::Flink {
            members["lateness"] = json!(answer.lateness);
        }
        members
    }

    pub fn json(&self) -> Json {
        let answer = &self.answers[0];
        let advised = answer.advised.as_ref();
        let member = |answer: &Answer| (answer.engine.flag().replace('-', "_"), self.engine_json(answer));
        json!({
            "goal": self.request.goal.describe(),
            "reachable": answer.is_reachable(),
            "too_short": answer.is_too_short(),
            "bound_s": advised.map(|advised| seconds(advised.bound)),
            "earlier": advised.map(|advised| &advised.earlier),
            "held_out": advised.map_or(json!({ "first_within": null, "latency_mean_s": null }), |advised| json!(advised.later)),
            "verdict": self.verdict(answer, &Vec::from_iter(self.judged())),
            "both_halves": answer.without_margin(),
            "neighbours": answer.neighbours,
            "current": answer.current,
            "current_meets_goal": self.gate().filter(|gate| *gate != Gate::CannotShow).map(|gate| gate == Gate::Meets),
            "engines": self.answers.iter().map(member).collect::<Json>(),
        })
    }
}
