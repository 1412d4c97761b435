//! The advice of `tune`, in words and as JSON.

use serde_json::{Value as Json, json};
use straggler_core::time::seconds;
use straggler_core::units::{human_duration, percent};
use straggler_trace::Trace;

use super::rule::Rule;
use super::tuner::Choice;
use super::verdict::{Verdict, dial, dial_value, duration, latency, shown, within};
use super::{Advice, Engine, EngineAdvice, Target, TuneRequest, configuration};
use crate::report::terminal::columns;

fn goal(request: &TuneRequest) -> String {
    match request.target {
        Target::Accuracy(confidence) if request.tolerance == 0.0 => format!("{} of windows exact", percent(confidence)),
        Target::Accuracy(confidence) => {
            format!("{} of windows within {}", percent(confidence), percent(request.tolerance))
        }
        Target::Loss(share) => format!("at most {} of events lost", percent(share)),
        Target::Latency(budget) => format!("a mean latency of at most {}", human_duration(seconds(budget))),
    }
}

fn configuration(answer: &EngineAdvice, request: &TuneRequest, trace: &Trace) -> Option<String> {
    answer.chosen.as_ref().map(|chosen| configuration::of(answer.engine, chosen, request, trace))
}

fn own_batch_job(batch: &Choice) -> String {
    format!(
        "Every {}, rebuild the windows that ended since the previous run, and those that ended up to {} before it.",
        duration(batch.rule.unit()),
        duration(batch.bound)
    )
}

fn table(answer: &EngineAdvice, request: &TuneRequest) -> String {
    let named = [(&answer.chosen, "chosen"), (&answer.safer, "both halves"), (&answer.current, "yours")];
    let mut choices: Vec<_> = named
        .into_iter()
        .filter_map(|(choice, name)| Some((choice.as_ref()?, name)))
        .chain(answer.neighbours.iter().map(|choice| (choice, "")))
        .collect();
    choices.sort_by_key(|choice| choice.0.bound);
    let has_idle = choices.iter().any(|(choice, _)| choice.rule.idle().is_some());
    let rows = choices.iter().map(|(choice, name)| {
        let (earlier, later) = (&choice.earlier, &choice.held_out);
        let open = later.scores.flushes_many().then(|| format!(" ({} open)", percent(later.scores.flushed_share())));
        let idle = has_idle.then(|| format!(", idle {}", choice.rule.idle().map_or("never".into(), duration)));
        [
            name.to_string(),
            dial_value(choice) + &idle.unwrap_or_default(),
            within(earlier, request),
            within(later, request) + &open.unwrap_or_default(),
            shown(later.windows_wrong, percent),
            shown(later.events_lost, percent),
            latency(later),
        ]
    });
    let wait = if answer.rule.is_batch() { "final after" } else { "mean latency" };
    columns(["", dial(answer.rule), "earlier: within", "later: within", "windows wrong", "events lost", wait], rows, 1)
}

pub fn text(request: &TuneRequest, advice: &Advice, trace: &Trace) -> String {
    let verdict = Verdict { request, advice, trace };
    let first = &advice.answers[0];
    let mut parts = vec![
        format!("The goal for {} in {}: {}.", request.query.describe(), first.engine.title(), goal(request)),
        verdict.lines().join("\n"),
    ];
    parts.extend(first.refusal.is_none().then(|| table(first, request)));
    for (place, answer) in advice.answers.iter().enumerate() {
        let code = configuration(answer, request, trace);
        // Flink SQL's figures are those above.
        let is_told = place == 0 || (answer.engine == Engine::FlinkSql && code.is_some());
        let mut remarks = if is_told { Vec::new() } else { verdict.summary(answer) };
        remarks.extend(code.is_some().then(|| verdict.method(answer)));
        let code = code.iter().flat_map(|code| code.lines()).map(|line| format!("\n    {line}"));
        let lines: String = code.chain(remarks.iter().map(|remark| format!("\n  {remark}"))).collect();
        parts.extend((!lines.is_empty()).then(|| format!("{}{lines}", answer.engine.title())));
    }
    parts.extend(advice.batch.as_ref().map(|batch| {
        let figures = verdict.later_half(&batch.held_out, batch.rule);
        format!("A batch job of your own\n    {}\n  This is not dbt's lookback. {figures}", own_batch_job(batch))
    }));
    parts.join("\n\n") + "\n"
}

/// A setting under the names that its engine has for it.
fn values(rule: Rule, choice: Option<&Choice>) -> Json {
    let bound = choice.map(|choice| choice.bound);
    match choice.map_or(rule, |choice| choice.rule) {
        Rule::KafkaStreams => json!({ "grace_s": bound.map(seconds) }),
        Rule::Dbt(size) => json!({ "batch_size": size.name(), "lookback": bound.map(|bound| bound / size.length()) }),
        rule => json!({ "bound_s": bound.map(seconds), "idle_s": rule.idle().map(seconds) }),
    }
}

fn engine_json(answer: &EngineAdvice, verdict: Verdict<'_>) -> Json {
    let setting = |choice: Option<&Choice>| {
        let mut members = values(answer.rule, choice);
        members["earlier"] = json!(choice.map(|choice| &choice.earlier));
        members["held_out"] = json!(choice.map(|choice| &choice.held_out));
        members
    };
    let mut members = setting(answer.chosen.as_ref());
    members["reachable"] = json!(answer.chosen.is_some() && !answer.is_too_short(verdict.request));
    members["configuration"] = json!(configuration(answer, verdict.request, verdict.trace));
    members["verdict"] = json!(verdict.summary(answer));
    members["both_halves"] = json!(answer.safer.as_ref().map(|safer| setting(Some(safer))));
    members["current"] = json!(answer.current.as_ref().map(|current| setting(Some(current))));
    if answer.engine == Engine::Flink {
        members["lateness"] = json!(answer.lateness);
    }
    members
}

pub fn json(request: &TuneRequest, advice: &Advice, trace: &Trace) -> Json {
    let verdict = Verdict { request, advice, trace };
    let answer = &advice.answers[0];
    let chosen = answer.chosen.as_ref();
    let answers = || advice.answers.iter();
    let member = |answer: &EngineAdvice| answer.engine.flag().replace('-', "_");
    json!({
        "goal": goal(request),
        "reachable": chosen.is_some() && !answer.is_too_short(request),
        "too_short": answer.is_too_short(request),
        "bound_s": chosen.map(|chosen| seconds(chosen.bound)),
        "earlier": chosen.map(|chosen| &chosen.earlier),
        "held_out": chosen.map_or(json!({ "first_within": null, "latency_mean_s": null }), |chosen| json!(chosen.held_out)),
        "verdict": verdict.lines(),
        "both_halves": answer.safer,
        "neighbours": answer.neighbours,
        "current": answer.current,
        "current_meets_goal": advice.is_current_good(),
        "engines": answers().map(|answer| (member(answer), engine_json(answer, verdict))).collect::<Json>(),
    })
}
