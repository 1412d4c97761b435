//! Reads a scenario's text for the page's controls, and writes their changes into it. Comments and layout stay.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use toml_edit::{DocumentMut, Item, Value};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
enum PathStep {
    Position(usize),
    Key(String),
}

/// A null value removes what the path leads to. A position past the end of a list adds to it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Edit {
    path: Vec<PathStep>,
    #[cfg_attr(test, ts(type = "unknown"))]
    value: Json,
}

/// `None` if it is not TOML.
pub fn read(text: &str) -> Option<toml::Table> {
    text.parse().ok()
}

/// `None` if it is not TOML, or a path leads nowhere.
pub fn edited(text: &str, edits: &[Edit]) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    for Edit { path, value } in edits {
        let (last, parents) = path.split_last()?;
        let parent = parents.iter().try_fold(document.as_item_mut(), |item, part| match part {
            PathStep::Position(position) => item.get_mut(position),
            PathStep::Key(key) => item.get_mut(key),
        })?;
        let value =
            if value.is_null() { None } else { Some(value.serialize(toml_edit::ser::ValueSerializer::new()).ok()?) };
        match last {
            PathStep::Key(key) => set_key(parent, key, value)?,
            PathStep::Position(position) => set_position(parent, *position, value)?,
        }
    }
    Some(document.to_string())
}

fn set_key(table: &mut Item, key: &str, value: Option<Value>) -> Option<()> {
    match (value, table.get_mut(key)?) {
        (None, _) => _ = table.as_table_like_mut()?.remove(key),
        (Some(value), slot) if key == "handler" => {
            *slot = Item::ArrayOfTables(Item::Value(value).into_array_of_tables().ok()?)
        }
        (Some(mut value), slot) => {
            // A comment after the old value stays.
            *value.decor_mut() = slot.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *slot = Item::Value(value);
        }
    }
    // The space before a closing brace belongs to the last value, so it goes astray when another becomes the last.
    if let Some(inline) = table.as_inline_table_mut().filter(|inline| !inline.to_string().contains('\n')) {
        inline.fmt();
    }
    Some(())
}

fn set_position(list: &mut Item, position: usize, value: Option<Value>) -> Option<()> {
    match (list, value) {
        (Item::ArrayOfTables(tables), None) => tables.retain({
            let mut positions = 0..;
            move |_| positions.next() != Some(position)
        }),
        (Item::ArrayOfTables(tables), Some(Value::InlineTable(table))) => match tables.get_mut(position) {
            Some(old) => {
                old.clear();
                old.extend(table);
            }
            None => tables.push(table.into_table()),
        },
        (Item::Value(Value::Array(items)), value) => match (value, position < items.len()) {
            (None, true) => _ = items.remove(position),
            (Some(value), true) => _ = items.replace(position, value),
            (value, false) => items.extend(value),
        },
        _ => return None,
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_edit_keeps_comments_and_the_rest_of_the_text() {
        let text =
            "# Two.\n[[handler]]\nkind = \"timeout\"\nwait = \"1s\" # short\n\n[[handler]]\nkind = \"k-slack\"\n";
        let edits = json!([
            { "path": ["handler", 0, "wait"], "value": "2s" },
            { "path": ["handler", 1], "value": null },
            { "path": ["handler", 9], "value": { "kind": "watermark", "bound": [0, "1s"] } },
        ]);
        let edits = Vec::<Edit>::deserialize(edits).unwrap();
        let expected = "# Two.\n[[handler]]\nkind = \"timeout\"\nwait = \"2s\" # short\n\n\
                        [[handler]]\nkind = \"watermark\"\nbound = [0, \"1s\"]\n";
        assert_eq!(edited(text, &edits).as_deref(), Some(expected));
        assert_eq!(edited("wait =", &edits), None);
    }

    #[test]
    fn a_table_on_one_line_stays_evenly_spaced() {
        let with =
            |value| edited("t = { a = 1, b = 2 } # note\n", &[Edit::deserialize(value).unwrap()]).unwrap_or_default();
        assert_eq!(with(json!({ "path": ["t", "c"], "value": 3 })), "t = { a = 1, b = 2, c = 3 } # note\n");
        assert_eq!(with(json!({ "path": ["t", "b"], "value": null })), "t = { a = 1 } # note\n");
    }
}
