//! Finds where in a document the events are, so that all of them are read.

use indexmap::{IndexMap, IndexSet};
use straggler_core::error::{Error, Result, quoted, suggest};

use super::listing::Listing;
use super::records::{ANY, Around, Next, Records, Target};
use super::{Page, starts_as_json};
use crate::format::Opened;
use crate::infer::columns::{find_role, is_below, is_rival, plain};
use crate::infer::hints::Examples;
use crate::input::Input;
use crate::options::{remedy, shell_word};
use crate::role::Role;
use crate::selection::Wanted;

const MOST_PLACES: usize = 1000;
/// Once an array has shown both times in so many fields, the rest of it is passed over.
const ENOUGH_FIELDS: u64 = 10_000;

/// All the objects that have one path.
#[derive(Default)]
struct Objects {
    steps: Vec<String>,
    /// Whether any is an item of an array.
    are_items: bool,
    examples: Examples,
    fields: u64,
    is_known: bool,
}

/// The objects at any depth, by their paths. The documents themselves have the empty path.
struct Outline(IndexMap<String, Objects>);

impl Outline {
    fn of(input: &Input, wanted: Wanted<'_>) -> Result<Self> {
        let mut places = IndexMap::from([(String::new(), Objects::default())]);
        let mut records = Records::new(input, &Target::Nowhere)?;
        while let Some(next) = records.next()? {
            let Next::Beside(leaves) = next else { continue };
            leaves.iter().for_each(|leaf| places[0].examples.add(&leaf.name, &leaf.text));
            let mut is_known = false;
            for Around { steps, is_item, own_name } in records.around() {
                let path = steps.join(".");
                // Arrays have room of their own, so that no number of other objects hides them.
                if places.len() >= MOST_PLACES * (1 + usize::from(is_item)) && !places.contains_key(&path) {
                    continue;
                }
                let objects = places.entry(path).or_insert_with(|| Objects { steps, ..Objects::default() });
                leaves.iter().for_each(|leaf| objects.examples.add(&leaf.name[own_name..], &leaf.text));
                objects.fields += 1;
                objects.are_items |= is_item;
                objects.is_known |=
                    objects.fields == ENOUGH_FIELDS && times(objects.examples.names().cloned(), wanted) == 2;
                is_known = if is_item { objects.is_known } else { is_known };
            }
            if is_known {
                records.skip_array();
            }
        }
        Ok(Self(places))
    }

    fn arrays(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, objects)| objects.are_items).map(|(path, _)| path.as_str())
    }

    fn own(&self, path: &str) -> impl Iterator<Item = String> {
        self.0[path].examples.names().cloned()
    }

    /// The fields of the document and of the items above, as they are named beside the array.
    fn beside(&self, path: &str, wanted: Wanted<'_>) -> Vec<String> {
        let outer = self.arrays().filter(|outer| is_below(path, outer));
        let names = outer.flat_map(|outer| self.own(outer).map(move |name| format!("{outer}.{name}")));
        let own = Vec::from_iter(self.own(path));
        self.own("").chain(names).filter(|name| !is_of_an_item(name) && !is_rival(name, &own, wanted.options)).collect()
    }

    /// The arrays whose items have both times, or else one that they `may_join` with the other beside it.
    fn with_events(&self, wanted: Wanted<'_>, may_join: impl Fn(&[String]) -> bool) -> Vec<String> {
        let with_own = |count| self.arrays().filter(move |path| times(self.own(path), wanted) == count);
        let mut paths = Vec::from_iter(with_own(2));
        if paths.is_empty() {
            let is_joined = |path: &&str| times(self.own(path).chain(self.beside(path, wanted)), wanted) == 2;
            paths.extend(with_own(1).filter(|path| may_join(&Vec::from_iter(self.own(path)))).filter(is_joined));
        }
        // Names that the user has given mean the fields of the outer items. Those of the inner ones have longer names.
        let is_inner =
            |path: &str| wanted.options.names_both_times() && paths.iter().any(|outer| is_below(path, outer));
        let mut paths = Vec::from_iter(paths.iter().filter(|path| !is_inner(path)).map(|path| path.to_string()));
        if let [path] = &paths[..] {
            paths.extend(self.single_events_like(path, wanted));
        }
        paths
    }

    /// Where `devices.a` is a list of events, `devices.b` may be one.
    fn single_events_like(&self, path: &str, wanted: Wanted<'_>) -> Vec<String> {
        let depth = self.0[path].steps.len();
        let names = IndexSet::<String>::from_iter(self.own(path));
        let others =
            self.0.iter().filter(|(_, other)| !other.are_items && other.steps.len() == depth).map(|(path, _)| path);
        let is_like =
            |other: &&String| self.own(other).all(|name| names.contains(&name)) && times(self.own(other), wanted) == 2;
        others.filter(is_like).cloned().collect()
    }

    /// The objects of a document that keeps each event under a name, as in `{"a": {"time": 1}, "b": {"time": 2}}`.
    fn named_events(&self, wanted: Wanted<'_>) -> Vec<String> {
        let given = wanted.options.columns[Role::EventTime].clone();
        let has_times = || times(self.own(""), wanted) == 2;
        let guess = || self.0[0].examples.time_columns(wanted.options).into_iter().next().filter(|_| !has_times());
        let Some(time) = given.or_else(guess).filter(|time| !is_of_an_item(time)) else { return Vec::new() };
        let ending = format!(".{}", time.rsplit('.').next().unwrap_or_default());
        let arrival = wanted.options.columns[Role::ArrivalTime].as_ref();
        let others = self.own("").filter(|name| Some(name) != arrival && !is_of_an_item(name));
        let paths = others.filter_map(|name| Some(name.strip_suffix(&ending)?.to_string()));
        let places = Vec::from_iter(paths.filter(|path| self.0.contains_key(path)));
        if places.len() > 1 { places } else { Vec::new() }
    }

    fn ask_which(&self, input: &Input, paths: &[String]) -> Error {
        let steps =
            Vec::from_iter(paths.iter().map(|path| Vec::from_iter(self.0[path].steps.iter().map(String::as_str))));
        let one = remedy("records", &paths[0]);
        let advice = if steps.iter().all(|other| other.len() == steps[0].len()) {
            let shared = |(depth, step)| if steps.iter().all(|other| other[depth] == step) { step } else { ANY };
            let pattern = Vec::from_iter(steps[0].iter().copied().enumerate().map(shared)).join(".");
            format!("Read them all with {}, or give the path of one", remedy("records", &pattern))
        } else {
            format!("Choose one, as with {one}, or give each a [[trace]] of its own in a scenario")
        };
        input.error(format!("{} and {} both hold events. {advice}", quoted(&paths[0]), quoted(&paths[1])))
    }

    /// If none has the two times, this one has the names that the user needs to see.
    fn likeliest(&self, wanted: Wanted<'_>, is_one_document: bool) -> Option<&str> {
        let dates = |path: &str| {
            let columns = self.0[path].examples.time_columns(wanted.options);
            columns.iter().filter(|name| !is_of_an_item(name)).count().min(2)
        };
        let best = self.arrays().max_by_key(|path| (dates(path), self.0[*path].fields))?;
        let is_likelier =
            if is_one_document { dates(best) > 0 || dates("") < 2 } else { dates(best) > 0 && dates("") < 2 };
        is_likelier.then_some(best)
    }
}

fn times(names: impl Iterator<Item = String>, wanted: Wanted<'_>) -> usize {
    wanted.times_among(&Vec::from_iter(names))
}

pub(super) fn named(input: &Input, path: &str, wanted: Wanted<'_>) -> Result<Listing> {
    let listing = Listing::of(input, Target::At(path.into()), wanted)?;
    if listing.records > 0 || !listing.has_bare_documents {
        return Ok(listing);
    }
    let outline = Outline::of(input, wanted)?;
    let others = Vec::from_iter(outline.arrays());
    let advice = if others.is_empty() { "Leave `records` out".into() } else { suggest(path, &others) };
    Err(input.error(format!("there is no array of objects at {}. {advice}", quoted(path))))
}

/// The objects at the top are the records, unless they are documents around arrays of events.
pub(super) fn find(input: &Input, wanted: Wanted<'_>) -> Result<Listing> {
    // A document may be past the limit for a record.
    let top = Listing::of(input, Target::Top, wanted);
    let names = Vec::from_iter(top.iter().flat_map(|top| top.examples.names().cloned()));
    let is_one_document = !top.as_ref().is_ok_and(|top| top.records != 1);
    let top_has_times = wanted.times_among(&names) == 2;
    let items = IndexSet::<&str>::from_iter(names.iter().filter_map(|name| Some(&name[..indexes(name).last()?.end])));
    // A usual name such as `timestamp` may be that of a batch, whose items have the times of the events.
    let is_guessed =
        wanted.options.columns[Role::EventTime].is_none() && !names.iter().any(|name| plain(name) == "eventtime");
    let rivals_top = |own: &[String]| is_guessed && find_role(own, wanted.options, Role::EventTime).is_ok();
    let has_times = |item: &&str| {
        let start = format!("{item}.");
        let own = Vec::from_iter(names.iter().filter_map(|name| name.strip_prefix(&start)).map(String::from));
        wanted.times_among(&own) == 2 || rivals_top(&own)
    };
    let items_have_times = || items.iter().filter(|item| item.ends_with(".0")).any(has_times);
    let is_top = top_has_times && !is_one_document && (wanted.options.names_both_times() || !items_have_times());
    if is_top || (!is_one_document && items.is_empty()) {
        return top;
    }
    let Ok(outline) = Outline::of(input, wanted) else { return top };
    let mut places = outline.with_events(wanted, |own| !top_has_times || rivals_top(own));
    if places.is_empty() && is_one_document {
        places = outline.named_events(wanted);
    }
    let path = match &places[..] {
        [] if top_has_times => return top,
        [] => outline.likeliest(wanted, is_one_document).map(String::from),
        [path, ..]
            if top_has_times && (!is_one_document || (places.len() == 1 && times(outline.own(path), wanted) < 2)) =>
        {
            return Err(input.error(format!(
                "the objects at the top have both times, and the items of {} have times too. Say which are the events: \
                 the items with {}, or the objects with {}",
                quoted(path),
                remedy("records", path),
                remedy("records", "")
            )));
        }
        [path] => Some(path.clone()),
        paths => return Err(outline.ask_which(input, paths)),
    };
    match path {
        Some(path) => Listing::of(input, Target::At(path), wanted),
        None if is_one_document && !names.is_empty() && names.iter().all(|name| is_of_an_item(name)) => Err(input
            .error(
                "this document has a list for each column, and a trace has an object for each event. \
                 In pandas, save it with `to_json(orient=\"records\")`",
            )),
        None => top,
    }
}

/// The step of a name that is a position in an array, such as the 0 of `events.0.time`.
struct Index {
    start: usize,
    end: usize,
    number: u64,
}

fn indexes(name: &str) -> impl Iterator<Item = Index> {
    name.match_indices('.').filter_map(|(dot, _)| {
        let step = name[dot + 1..].split('.').next()?;
        Some(Index { start: dot + 1, end: dot + 1 + step.len(), number: step.parse::<u32>().ok()?.into() })
    })
}

pub(crate) fn is_of_an_item(name: &str) -> bool {
    indexes(name).next().is_some()
}

/// Fails if the event time is that of one item of an array, and another item has one too.
///
/// If the arrival is another item's, as with the hops of a message, the array is one event.
pub(crate) fn refuse_first_items(file: &Opened, names: &[String], event: &str, arrival: &str) -> Result<()> {
    let has_sibling = |index: &Index| {
        let array = &event[..index.start];
        let item = &event[..index.end];
        let rest = &event[index.end..];
        let is_spanned = arrival.starts_with(array) && !is_below(arrival, item);
        !is_spanned
            && [index.number + 1, 0]
                .iter()
                .any(|other| *other != index.number && names.contains(&format!("{array}{other}{rest}")))
    };
    let (Some(index), Some(last)) = (indexes(event).find(has_sibling), indexes(event).last()) else { return Ok(()) };
    let without_indexes =
        |name: &str| Vec::from_iter(name.split('.').filter(|step| step.parse::<u32>().is_err())).join(".");
    let item = &event[..last.end];
    let own = |name: &str| name.strip_prefix(&format!("{item}.")).map_or_else(|| without_indexes(name), Into::into);
    let outer = file.page.as_ref().map(|page| page.records.clone());
    // The path of the records does not go on into text, nor into the message of a line that starts otherwise.
    let is_in_text = names.iter().any(|name| is_below(event, name)) || !starts_as_json(&file.input)?;
    let all = if !is_in_text && last.end < event.len() {
        let path = Vec::from_iter(outer.iter().cloned().chain([without_indexes(item)])).join(".");
        // A field of the present records would then stand beside the new ones.
        let is_inner =
            |page: &&Page| !is_below(arrival, item) && file.names[..page.own_columns].iter().any(|own| own == arrival);
        let above = file.page.as_ref().filter(is_inner).map(|page| format!("{}.", page.records)).unwrap_or_default();
        let [time, arrival] = [own(event), above + &own(arrival)].map(|name| shell_word(&name));
        format!("give {}, with --event-time {time} --arrival-time {arrival}", remedy("records", &path))
    } else {
        "write each as an object on a line of its own".into()
    };
    Err(file.input.error(format!(
        "{} is the time of one item of {}, and the other items would not be read. If each is an event, {all}. \
         If only this item is, give {}",
        quoted(event),
        quoted(&event[..index.start - 1]),
        remedy("records", &outer.unwrap_or_default())
    )))
}
