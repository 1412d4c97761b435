//! Reads each `[[handler]]` into its settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use straggler_core::error::{Result, quoted};
use straggler_core::kind::{Argument, Arguments, COMMON, Context, Family, FixedWait, Parameter, Setting};
use straggler_core::limits;
use straggler_core::operator::LatePolicy;
use straggler_core::score::{Retention, Scoring};
use straggler_core::time::{NEVER, Nanos};

use super::node::{Data, Node};
use super::sweep::{self, Dial};
use crate::registry::{OWN_KEYS, Registry};

/// A handler with more combinations of its other parameters than this is drawn as one curve.
const MOST_CURVES: usize = 6;

const NO_NUMBERS: &str = "the events have no sequence numbers";

/// A setting with its place in the comparison.
#[derive(Clone)]
pub struct Entry {
    pub setting: Setting,
    pub handler: String,
    /// The handler, with the values of all swept parameters but the one that the curve runs along.
    pub curve: String,
    /// What tells it from the other settings on its curve.
    pub tag: String,
    /// Its kind and its parameters as the scenario gives them.
    pub written: String,
    pub swept: Vec<(String, Argument)>,
    /// Set if a sweep can score it.
    pub fixed_wait: Option<FixedWait>,
    pub retention: Retention,
    pub stall_remedy: Option<&'static str>,
    /// Set if it only holds the place of a search, whose values are known once that has run.
    pub dial: Option<Arc<Dial>>,
}

impl Entry {
    /// The setting that its search runs to try `value`.
    pub(super) fn at(&self, dial: &Dial, value: Argument, others: &[Self], context: &Context<'_>) -> Result<Self> {
        let name = &dial.parameter.name;
        let [range, tried] = [dial.range(), dial.spell(value)].map(|text| format!("{name}={text}"));
        let spelt = |text: &str| text.replace(&range, &tried);
        let mut label = spelt(&self.setting.label);
        // Two searches of one handler, or a search and a sweep, may try the same value.
        let may_clash = |other: &&Self| match &other.dial {
            Some(own) => other.setting.label.replace(&own.range(), &dial.spell(value)) == label,
            None => other.setting.label == label,
        };
        let clashes: Vec<_> = others.iter().filter(may_clash).collect();
        if clashes.len() > 1 && !(clashes.iter().all(|other| other.dial.is_some()) && std::ptr::eq(clashes[0], self)) {
            label += &format!(" (in {})", dial.range());
        }
        let refuse = |why| dial.place.error(format!("the handler {}: {why}", quoted(&label)));
        let setting = self.setting.with(label.clone(), name, value).map_err(refuse)?;
        let (_, late) = setting.build(context).map_err(refuse)?;
        Ok(Self {
            tag: spelt(&self.tag),
            written: spelt(&self.written),
            swept: self.swept.iter().map(|(own, old)| (own.clone(), if own == name { value } else { *old })).collect(),
            fixed_wait: sweepable(&setting, late),
            dial: None,
            setting,
            ..self.clone()
        })
    }

    /// How many settings it stands for, at most.
    pub fn most_settings(&self) -> u64 {
        if self.dial.is_some() { Dial::MOST_VALUES as u64 } else { 1 }
    }
}

fn sweepable(setting: &Setting, late: LatePolicy) -> Option<FixedWait> {
    setting.fixed_wait.filter(|_| late == LatePolicy::Drop && !setting.dedupe)
}

struct Given<'a> {
    parameter: &'a Parameter,
    values: Vec<Argument>,
    labels: Vec<String>,
    swept: bool,
    dial: Option<Arc<Dial>>,
}

impl<'a> Given<'a> {
    fn read(node: &Node, parameter: &'a Parameter, scoring: &Scoring) -> Result<Self> {
        let swept = matches!(node.data, Data::List(_) | Data::Table(_));
        if let Some(dial) = Dial::read(node, parameter)? {
            let values = vec![dial.ends[1]];
            return Ok(Self { parameter, values, labels: vec![dial.range()], swept, dial: Some(dial.into()) });
        }
        let values = sweep::values(node, parameter, scoring)?;
        Ok(Self { parameter, labels: sweep::labels(&values, parameter), values, swept, dial: None })
    }
}

/// Numbers the repeats of a label.
#[derive(Default)]
struct Unique(BTreeMap<String, usize>);

impl Unique {
    fn make(&mut self, label: &str) -> String {
        let count = *self.0.entry(label.into()).and_modify(|count| *count += 1).or_insert(1);
        if count == 1 { label.into() } else { self.make(&format!("{label} #{count}")) }
    }
}

pub(super) fn entries(
    list: &Node,
    registry: &Registry,
    context: &Context<'_>,
    scoring: &Scoring,
    warnings: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    list.require(!list.items().is_empty(), "at least one [[handler]]")?;
    let mut entries = Vec::new();
    let mut handlers = Unique::default();
    let mut labels = Unique::default();
    for node in list.items() {
        let Some(kind) = node.get("kind") else {
            let parameters = registry.kinds().flat_map(|kind| &kind.parameters).chain(&*COMMON);
            node.table(&OWN_KEYS.into_iter().chain(parameters.map(|p| p.name.as_str())).collect::<Vec<_>>())?;
            return Err(node.error("`kind` is missing. Add one that `straggler handlers` lists"));
        };
        let kind = kind.parse(|name| registry.find(name))?;
        let parameters: Vec<_> = kind.parameters.iter().chain(&*COMMON).collect();
        node.table(&parameters.iter().map(|parameter| parameter.name.as_str()).chain(OWN_KEYS).collect::<Vec<_>>())?;

        let mut given = Vec::new();
        for entry in node.entries() {
            if let Some(parameter) = parameters.iter().find(|parameter| parameter.name == entry.key) {
                given.push(Given::read(entry, parameter, scoring)?);
            }
        }
        let dials: Vec<_> = given.iter().filter_map(|given| given.dial.as_ref()).collect();
        if let Some(second) = dials.get(1) {
            return Err(second.place.error("a handler can have only one search. Give the other parameter a list"));
        }
        let is_optional = node.read("optional", Node::flag)?.unwrap_or(false);
        let count = given.iter().fold(1usize, |count, given| count.saturating_mul(given.values.len()));
        limits::SETTINGS.check(count.saturating_add(entries.len()) as u64).map_err(|refusal| node.error(refusal))?;
        let name = node.read("name", Node::text)?.filter(|name| !name.trim().is_empty());
        let handler = handlers.make(name.unwrap_or(&kind.name));
        let is_number = |given: &Given<'_>| !matches!(given.values[0], Argument::Flag(_) | Argument::Choice(_));
        let along = (0..given.len()).max_by_key(|&index| {
            let given = &given[index];
            (given.dial.is_some(), given.swept, is_number(given), given.values.len())
        });
        let splits = !dials.is_empty() || along.is_some_and(|along| count / given[along].values.len() <= MOST_CURVES);
        let is_swept = given.iter().any(|given| given.swept);

        let mut policies = Vec::new();
        for combination in 0..count {
            let picks = picks(&given, combination);
            let words = |keep: &dyn Fn(usize, &Given<'_>) -> bool| -> String {
                let kept = given.iter().zip(&picks).enumerate().filter(|(index, (given, _))| keep(*index, given));
                kept.map(|(_, (given, &pick))| format!(" {}={}", given.parameter.name, given.labels[pick])).collect()
            };
            let in_label = words(&|_, given| given.swept || name.is_none());
            let label = labels.make(&format!("{}{in_label}", name.unwrap_or(&kind.name)));
            let off_curve = |index, given: &Given<'_>| splits && given.values.len() > 1 && Some(index) != along;
            let argument = |(given, &pick): (&Given<'_>, &usize)| (given.parameter.name.clone(), given.values[pick]);
            let arguments = Arguments::of(given.iter().zip(&picks).map(argument).collect());
            let refuse = |why| node.place.error(format!("the handler {}: {why}", quoted(&label)));
            let setting = Setting::new(label.clone(), kind.clone(), arguments).map_err(refuse)?;
            let lacks_numbers =
                setting.arguments.flag("numbers") == Ok(true) && context.first_sequence_numbers().is_empty();
            let built = setting.build(context);
            let obstacle = built.as_ref().err().map(String::as_str).or(lacks_numbers.then_some(NO_NUMBERS));
            if let Some(why) = obstacle.filter(|_| is_optional) {
                warnings.push(node.place.locate(format!("{} is left out: {why}", quoted(&handler))));
                continue;
            }
            let (driver, late) = built.map_err(refuse)?;
            if lacks_numbers {
                warnings.push(node.place.locate(format!("`numbers` has no effect, as {NO_NUMBERS}")));
            }
            policies.push(late);
            entries.push(Entry {
                handler: handler.clone(),
                curve: handler.clone() + &words(&off_curve),
                tag: words(&|index, given| !off_curve(index, given) && (given.swept || !is_swept)).trim().into(),
                written: kind.name.clone() + &words(&|_, _| true),
                swept: given.iter().zip(&picks).filter(|(given, _)| given.swept).map(argument).collect(),
                fixed_wait: sweepable(&setting, late),
                dial: dials.first().copied().cloned(),
                stall_remedy: driver.handler().stall_remedy(),
                retention: retention(&setting, late),
                setting,
            });
        }
        let own = &entries[entries.len() - policies.len()..];
        for entry in own {
            entry.dial.iter().try_for_each(|dial| entry.at(dial, dial.ends[0], &[], context).map(drop))?;
        }
        if !own.is_empty() {
            check_effect(node, &policies, own, context, warnings)?;
        }
    }
    list.require(!entries.is_empty(), "at least one [[handler]] that can serve this stream and query")?;
    Ok(entries)
}

/// A guess, for the estimate of memory: a handler waits no longer than all its durations together.
fn retention(setting: &Setting, late: LatePolicy) -> Retention {
    let durations = setting.arguments.values().iter().map(|(_, value)| match value {
        Argument::Duration(nanos) => *nanos,
        _ => 0,
    });
    let wait = durations.fold(0, Nanos::saturating_add);
    Retention {
        windows: if late.retention() == NEVER { NEVER } else { wait },
        events: if matches!(setting.kind.family, Family::Buffer | Family::Batch) { wait } else { 0 },
    }
}

/// Which value of each parameter a combination has, the last parameter changing fastest.
fn picks(given: &[Given<'_>], mut combination: usize) -> Vec<usize> {
    let mut picks = vec![0; given.len()];
    for (pick, given) in picks.iter_mut().zip(given).rev() {
        *pick = combination % given.values.len();
        combination /= given.values.len();
    }
    picks
}

/// Speaks up about keys that no setting of the handler would use.
fn check_effect(
    node: &Node,
    policies: &[LatePolicy],
    entries: &[Entry],
    context: &Context<'_>,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let no_effect = |policy| format!("it has no effect here. Add late = \"{policy}\", or remove it");
    if !policies.iter().any(|late| matches!(late, LatePolicy::Correct { .. })) {
        node.forbid("horizon", &no_effect("correct"))?;
        node.forbid("revise", &no_effect("correct"))?;
    }
    if !policies.iter().any(|late| matches!(late, LatePolicy::Quarantine { .. })) {
        node.forbid("reconcile", &no_effect("quarantine"))?;
    }
    let lacks_ids = !context.has_ids() && entries.iter().any(|entry| entry.setting.dedupe);
    if let Some(dedupe) = node.get("dedupe").filter(|_| lacks_ids) {
        let why = "`dedupe` has no effect, as the trace has no ids. Name their column with `id` in [trace]";
        warnings.push(dedupe.place.locate(why));
    }
    for parameter in entries.iter().take(1).flat_map(|entry| &entry.setting.kind.parameters) {
        let Some((given, condition)) = node.get(&parameter.name).zip(parameter.condition.as_ref()) else { continue };
        let is_met = |entry: &Entry| {
            entry.setting.arguments.choice(&condition.other).is_ok_and(|choice| condition.choices.contains(&choice))
        };
        if !entries.iter().any(is_met) {
            let remedies = condition.choices.iter().map(|choice| format!("{} = \"{choice}\"", condition.other));
            let remedy = Vec::from_iter(remedies).join(" or ");
            warnings.push(given.place.locate(format!("`{}` has no effect here. Add {remedy}", parameter.name)));
        }
    }
    Ok(())
}
