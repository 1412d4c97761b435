//! Which of a file's fields go into the slots of a batch, and where their cells come from.

use indexmap::IndexSet;
use straggler_core::error::{Error, Result};
use straggler_core::limits;

use crate::batch::{Positions, SLOTS};
use crate::dataset::Partition;
use crate::format::Opened;
use crate::infer::columns::{self, Miss, VacantRoles};
use crate::infer::hints::{self, Examples};
use crate::options::{Condition, Options};
use crate::role::Role;
use crate::text::json;
use crate::values::ValueUse;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Origin {
    Column(usize),
    /// The JSON text in a column.
    Inside {
        position: usize,
        column: String,
    },
    /// A folder's name such as `year=2024`, which gives every row this value.
    Folder(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub name: String,
    pub origin: Origin,
}

pub(crate) struct Test {
    pub slot: usize,
    pub condition: Condition,
}

impl Test {
    pub fn holds(&self, cell: &[u8]) -> bool {
        (cell == self.condition.value.as_bytes()) == self.condition.is_equal
    }
}

#[derive(Default)]
pub(crate) struct Selection {
    pub fields: [Option<Field>; SLOTS],
    pub tests: Vec<Test>,
    pub vacant: VacantRoles,
    /// Whether the values and volumes may be added up.
    pub has_amounts: bool,
}

/// What is looked for in a file. A format needs it to tell its header, or its array of events.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub options: &'a Options,
    pub partitions: &'a [Partition],
}

impl Wanted<'_> {
    /// A file's own column hides a folder of the same name.
    fn fields(self, names: &[String]) -> Vec<Field> {
        let field = |name: &String, origin| Field { name: name.clone(), origin };
        let own = names.iter().enumerate().map(|(position, name)| field(name, Origin::Column(position)));
        let folders = self.partitions.iter().filter(|folder| !names.contains(&folder.column));
        own.chain(folders.map(|folder| field(&folder.column, Origin::Folder(folder.value.clone())))).collect()
    }

    pub fn is_among(self, names: &[String]) -> bool {
        Selection::among(&self.fields(names), self.options).is_ok()
    }

    /// Whether these fields settle the selection. A further field could then only fill a vacant role.
    pub fn is_settled_by(self, names: &[String]) -> bool {
        let options = self.options;
        Selection::among(&self.fields(names), options).is_ok_and(|selection| {
            !(options.lists_all_fields
                || options.lacks_needed_values(selection.name(Role::Value).is_some())
                || (selection.has_one_time() && options.columns[Role::ArrivalTime].is_none())
                || (options.records.is_none() && selection.name(Role::EventTime).is_some_and(json::is_of_an_item)))
        })
    }

    /// For how many of the two times there is a column.
    pub fn times_among(self, names: &[String]) -> usize {
        let names = names_of(&self.fields(names));
        Role::TIMES.into_iter().filter(|&role| columns::find_role(&names, self.options, role).is_ok()).count()
    }

    pub fn select(self, file: &Opened) -> Result<Selection> {
        let mut fields = self.fields(&file.names);
        let mut selection = self.select_among(&mut fields, file)?;
        // Many events may share a time, a source or a key. But a page's `id` or `sequence` is not that of each.
        let own_columns = file.page.as_ref().map_or(usize::MAX, |page| page.own_columns);
        for role in Role::ALL.into_iter().filter(|&role| role >= Role::Value && self.options.columns[role].is_none()) {
            selection.fields[role].take_if(|field| matches!(field.origin, Origin::Column(at) if at >= own_columns));
        }
        if let [Some(event), Some(arrival), ..] = &selection.fields
            && (file.examples.is_some() || matches!(event.origin, Origin::Inside { .. }))
            && self.options.records.is_none()
        {
            json::refuse_first_items(file, &names_of(&fields), &event.name, &arrival.name)?;
        }
        Ok(selection)
    }

    /// If the file's own `fields` will not do, those in the JSON text of its cells are added.
    fn select_among(self, fields: &mut Vec<Field>, file: &Opened) -> Result<Selection> {
        if let Ok(selection) = Selection::among(fields, self.options) {
            return Ok(selection);
        }
        let examples = Examples::of(file);
        fields.extend(fields_inside(file, &examples));
        Selection::among(fields, self.options).map_err(|miss| {
            let why = hints::explain(&miss, &names_of(fields), &examples.time_columns(self.options));
            match file.header_line {
                Some(line) if file.place == "line" => file.input.error_at(line, format!("in the header, {why}")),
                Some(line) => Error::input(format!("{}, {} {line}: in the header, {why}", file.input.name, file.place)),
                None => file.input.error(why),
            }
        })
    }

    /// The field of this name, whatever its case and punctuation.
    pub fn usual_field(self, file: &Opened, name: &str) -> Option<Field> {
        self.fields(&file.names).into_iter().find(|field| columns::plain(&field.name) == name)
    }

    /// The field that the user has named under `key`.
    pub fn named_field(self, file: &Opened, key: &'static str, name: &str) -> Result<Field> {
        let mut fields = self.fields(&file.names);
        fields.extend(fields_inside(file, &Examples::of(file)));
        let names = names_of(&fields);
        let found = columns::find_named(&names, key, name);
        Ok(fields.swap_remove(found.map_err(|miss| file.input.error(hints::explain(&miss, &names, &[])))?))
    }

    pub fn columns(self, file: &Opened) -> Columns {
        let examples = Examples::of(file);
        let mut fields = self.fields(&file.names);
        fields.extend(fields_inside(file, &examples));
        let all = names_of(&fields);
        let take = |role: Role| Some((role.key(), all[columns::find_role(&all, self.options, role).ok()??].clone()));
        let taken = Role::ALL.into_iter().filter_map(take).collect();
        Columns { numbers: examples.number_columns().cloned().collect(), taken, all }
    }
}

/// What a file has for a user to choose from.
#[derive(Default)]
pub struct Columns {
    pub all: Vec<String>,
    pub numbers: Vec<String>,
    /// By its key in `[trace]`, the column that a role has or would get.
    pub taken: Vec<(&'static str, String)>,
}

/// The fields in the JSON text of a file's cells.
fn fields_inside(file: &Opened, examples: &Examples) -> impl Iterator<Item = Field> {
    examples.names().filter(|name| !file.names.contains(name)).filter_map(|name| {
        let position = file.names.iter().position(|column| columns::is_below(name, column))?;
        Some(Field { name: name.clone(), origin: Origin::Inside { position, column: file.names[position].clone() } })
    })
}

fn names_of(fields: &[Field]) -> Vec<String> {
    fields.iter().map(|field| field.name.clone()).collect()
}

impl Selection {
    fn among(fields: &[Field], options: &Options) -> Result<Self, Miss> {
        let names = names_of(fields);
        let mut selection = Self {
            vacant: VacantRoles::among(&names, options),
            has_amounts: matches!(options.values, ValueUse::Copied | ValueUse::Numbers),
            ..Self::default()
        };
        for (slot, position) in columns::find(&names, options)?.into_iter().enumerate() {
            selection.fields[slot] = position.map(|position| fields[position].clone());
        }
        let mut tested = IndexSet::new();
        for condition in &options.conditions {
            let position = columns::find_named(&names, "where", &condition.column)?;
            let slot = Role::COUNT + tested.insert_full(position).0;
            limits::FILTERED.check(tested.len() as u64).map_err(Miss::Other)?;
            selection.fields[slot] = Some(fields[position].clone());
            selection.tests.push(Test { slot, condition: condition.clone() });
        }
        Ok(selection)
    }

    /// These columns of a file, one to a slot.
    pub fn of_columns(names: &[String], mut positions: impl Iterator<Item = Option<usize>>) -> Self {
        let field = |position: usize| Field { name: names[position].clone(), origin: Origin::Column(position) };
        Self { fields: std::array::from_fn(|_| positions.next().flatten().map(field)), ..Self::default() }
    }

    pub fn name(&self, role: Role) -> Option<&str> {
        self.fields[role].as_ref().map(|field| field.name.as_str())
    }

    pub fn has_one_time(&self) -> bool {
        self.name(Role::EventTime) == self.name(Role::ArrivalTime)
    }

    pub fn positions(&self) -> Positions {
        self.fields.each_ref().map(|field| match field.as_ref()?.origin {
            Origin::Column(position) | Origin::Inside { position, .. } => Some(position),
            Origin::Folder(_) => None,
        })
    }

    /// Whether the file's columns can be handed on as they are.
    pub fn is_plain(&self) -> bool {
        self.tests.is_empty() && self.fields.iter().flatten().all(|field| matches!(field.origin, Origin::Column(_)))
    }
}
