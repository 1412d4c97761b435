//! Dotted keys, as `--set` and `[vary]` use them.

use std::collections::BTreeSet;

use straggler_core::error::{Result, quoted, suggest};
use straggler_core::limits;

use super::node::{Data, Node, Place};

/// Sets the value at a dotted key. In a list, a part of the key is a position from 0, a `name` or a `kind`;
/// if it is none of those, the rest of the key applies to every element.
pub(super) fn set(root: &mut Node, key: &str, value: &Node) -> Result<()> {
    let path: Vec<_> = key.split(['.', '[', ']']).map(str::trim).filter(|part| !part.is_empty()).collect();
    limits::NESTING.check(path.len() as u64).map_err(|refusal| value.place.error(refusal))?;
    if path.is_empty() {
        return Err(value.place.error("the key is empty. Write one such as stream.duration"));
    }
    descend(root, &path, value)
}

fn descend(node: &mut Node, path: &[&str], value: &Node) -> Result<()> {
    let Some((&part, rest)) = path.split_first() else {
        *node = Node { key: std::mem::take(&mut node.key), ..value.clone() };
        return Ok(());
    };
    let key = quoted(&node.key);
    match &mut node.data {
        Data::Table(entries) => {
            // The keys of [vary] have dots in them.
            for length in 2..=path.len() {
                if let Some(entry) = entries.iter_mut().find(|entry| entry.key == path[..length].join(".")) {
                    return descend(entry, &path[length..], value);
                }
            }
            let position = entries.iter().position(|entry| entry.key == part).unwrap_or_else(|| {
                entries.push(Node { key: part.into(), data: Data::Table(Vec::new()), place: value.place.clone() });
                entries.len() - 1
            });
            descend(&mut entries[position], rest, value)
        }
        Data::List(items) => {
            let called = |item: &Node, key: &str| item.get(key).map(Node::show);
            let all = 0..items.len();
            let with = |key| {
                all.clone().filter(|&index| called(&items[index], key).as_deref() == Some(part)).collect::<Vec<_>>()
            };
            let positioned = part.parse().ok().filter(|index| all.contains(index)).into_iter().collect();
            let has_part = items.iter().any(|item| item.get(part).is_some());
            match [positioned, with("name"), with("kind")].into_iter().find(|found: &Vec<usize>| !found.is_empty()) {
                Some(found) if !(has_part && rest.is_empty()) => {
                    found.into_iter().try_for_each(|index| descend(&mut items[index], rest, value))
                }
                _ if has_part || (rest.is_empty() && part.parse::<u64>().is_err()) => {
                    items.iter_mut().try_for_each(|item| descend(item, path, value))
                }
                _ => {
                    let names = items.iter().filter_map(|item| called(item, "name").or(called(item, "kind")));
                    let names: Vec<_> = names.chain(all.map(|index| index.to_string())).collect();
                    Err(value.place.error(format!("{key} has no {}. {}", quoted(part), suggest(part, &names))))
                }
            }
        }
        _ => Err(value.place.error(format!("{key} is one value, with no {} in it. Set it whole", quoted(part)))),
    }
}

/// An override in `before` of which no value is left in `after`.
pub(super) fn overwritten<'a>(before: &'a Node, after: &Node) -> Option<&'a Place> {
    fn origins<'a>(node: &'a Node, found: &mut Vec<&'a Place>) {
        match &node.data {
            Data::List(nodes) | Data::Table(nodes) => nodes.iter().for_each(|node| origins(node, found)),
            _ if found.iter().any(|place| place.file() == node.place.file()) => {}
            _ => found.push(&node.place),
        }
    }
    let mut given = Vec::new();
    let mut left = vec![&after.place];
    origins(before, &mut given);
    origins(after, &mut left);
    given.into_iter().find(|place| left.iter().all(|kept| kept.file() != place.file()))
}

/// The values that one variant gives to the varied keys.
pub(super) type Choice<'a> = Vec<(String, &'a Node)>;

/// Every combination of the values in `[vary]`, the last key changing fastest. Without it, one empty choice.
pub(super) fn variants(vary: Option<&Node>) -> Result<Vec<Choice<'_>>> {
    let mut choices = vec![Choice::new()];
    let mut lists = Vec::new();
    vary.map(|vary| flatten(vary, "", &mut lists)).transpose()?;
    for (key, list) in lists {
        let values = list.items();
        limits::VARIANTS.check((choices.len() * values.len()) as u64).map_err(|refusal| list.error(refusal))?;
        let distinct = BTreeSet::from_iter(values.iter().map(Node::show));
        list.require(distinct.len() == values.len(), "each value once")?;
        list.require(!key.starts_with("vary") && !key.starts_with("plot"), "a key outside [vary] and [plot]")?;
        let pairs = choices.iter().flat_map(|choice| values.iter().map(move |value| (choice, value)));
        choices = pairs.map(|(choice, value)| choice.iter().cloned().chain([(key.clone(), value)]).collect()).collect();
    }
    Ok(choices)
}

/// An unquoted dotted key is a nest of tables in TOML, and means the same as a quoted one.
fn flatten<'a>(node: &'a Node, key: &str, lists: &mut Vec<(String, &'a Node)>) -> Result<()> {
    match &node.data {
        Data::Table(entries) => entries.iter().try_for_each(|entry| {
            flatten(entry, &if key.is_empty() { entry.key.clone() } else { format!("{key}.{}", entry.key) }, lists)
        }),
        Data::List(_) if lists.iter().any(|list| list.0 == key) => {
            Err(node.error("this key is varied twice. Keep one list"))
        }
        Data::List(values) if !values.is_empty() && !key.is_empty() => {
            lists.push((key.into(), node));
            Ok(())
        }
        _ => {
            let wanted = "a dotted key with a list of values, such as \"stream.source.0.rate\" = [\"10/s\", \"100/s\"]";
            Err(node.refusal(wanted))
        }
    }
}
