//! Tells the record that a job reads from the wrapper that a dump of a Kafka topic puts around it.

use crate::infer::columns::{is_below, plain};
use crate::infer::hints::Examples;
use crate::reading::SelectedFile;
use crate::role::Role;
use crate::selection::Origin;

/// What kcat, rpk and Spark call the value of a record, and its timestamp. Kafka's own consumer labels that by its type.
const VALUES: [&str; 2] = ["payload", "value"];
const TIMESTAMPS: [&str; 2] = ["ts", "timestamp"];
const TIMESTAMP_LABELS: [&str; 2] = ["CreateTime", "LogAppendTime"];
const TIMESTAMP_TYPES: [&str; 2] = ["tstype", "timestamptype"];

/// Where a job finds a field.
#[derive(Default)]
pub(crate) struct Place {
    pub path: Vec<String>,
    /// Whether the path ends at some text, which holds the field as JSON.
    pub is_within_text: bool,
}

pub(crate) struct Record<'a> {
    table: &'a SelectedFile,
    /// Empty unless the file has JSON in it, or may be a dump.
    examples: Examples,
    /// The column of a dump that holds the record's value.
    value: Option<&'a str>,
}

impl<'a> Record<'a> {
    pub fn of(table: &'a SelectedFile) -> Self {
        let has = |wanted: &str| table.file.names.iter().any(|name| plain(name) == wanted);
        let has_wrapper = has("offset") && (has("partition") || has("topic"));
        let has_json = table.file.examples.is_some()
            || table.selection.fields.iter().flatten().any(|field| matches!(field.origin, Origin::Inside { .. }));
        let examples = if has_json || has_wrapper { Examples::of(&table.file) } else { Examples::default() };
        // Debezium's `payload` is an object, and is part of the record. With no wrapper, only text is a record's value.
        let value = table.file.names.iter().filter_map(|name| name.split('.').next()).find(|column| {
            let is_text = !examples.cells(column).is_empty();
            VALUES.contains(&plain(column).as_str())
                && (has_wrapper || is_text)
                && examples.names().any(|name| is_below(name, column))
        });
        Self { table, examples, value }
    }

    /// `None` if no column has the role.
    pub fn place(&self, role: Role) -> Option<Place> {
        let file = &self.table.file;
        let field = self.table.selection.fields[role].as_ref()?;
        let mut path = match field.origin {
            Origin::Column(position) if file.examples.is_none() => {
                file.paths.get(position).cloned().unwrap_or_else(|| vec![field.name.clone()])
            }
            _ => self.examples.path(&field.name),
        };
        let wrapped = usize::from(path.len() > 1 && self.value == Some(&path[0]));
        let text = (wrapped + 1..path.len()).find(|&steps| !self.examples.cells(&path[..steps].join(".")).is_empty());
        path.truncate(text.unwrap_or(path.len()));
        Some(Place { path: path.split_off(wrapped), is_within_text: text.is_some() })
    }

    /// The label of the time that starts each line, in the output of Kafka's own consumer.
    fn label(&self) -> Option<&str> {
        let names = &self.table.file.names;
        TIMESTAMP_LABELS.into_iter().find(|label| names.starts_with(&["1".into(), (*label).into()]))
    }

    /// Whether the column with this role is Kafka's timestamp of the record.
    pub fn is_timestamp(&self, role: Role) -> bool {
        let Some(name) = self.table.selection.name(role) else { return false };
        self.label().is_some_and(|label| [label, "1"].contains(&name))
            || ((self.value.is_some() || self.timestamp_type().is_some()) && TIMESTAMPS.contains(&plain(name).as_str()))
    }

    fn timestamp_type(&self) -> Option<&String> {
        self.examples.names().find(|name| TIMESTAMP_TYPES.contains(&plain(name).as_str()))
    }

    /// Whether the dump says that its arrival times were set by the producers, and not by the broker.
    pub fn has_producer_stamps(&self) -> bool {
        // Spark writes the two types as 0 and 1.
        let is_of_broker = |kind: &String| kind == "1" || plain(kind).starts_with("logappend");
        let is_of_producer =
            self.timestamp_type().is_some_and(|name| !self.examples.cells(name).iter().any(is_of_broker));
        self.is_timestamp(Role::ArrivalTime) && (is_of_producer || self.label() == Some(TIMESTAMP_LABELS[0]))
    }
}
