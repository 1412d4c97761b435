//! What the page asks of the engine, and what it is answered. TypeScript's types are made from these.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use straggler::replay::Replay;
use straggler::report::view::{Comparison, Glossary};
use straggler::tools::challenge::Attempt;

use crate::document::Edit;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum Request {
    /// The scores, the families and the kinds of handler.
    Catalogue,
    /// A duration in seconds.
    Seconds {
        text: String,
    },
    /// A scenario's tables.
    Read {
        scenario: String,
    },
    /// A scenario's text with some changes.
    Edit {
        scenario: String,
        edits: Vec<Edit>,
    },
    /// Why a scenario cannot be run, as far as that shows without running it.
    Check {
        scenario: String,
    },
    /// Runs every setting.
    Compare {
        scenario: String,
    },
    /// Records some settings, by default the first few, on the first replication.
    Replay {
        scenario: String,
        variant: usize,
        #[cfg_attr(test, ts(optional))]
        shown: Option<Vec<usize>>,
        #[cfg_attr(test, ts(optional))]
        focus: Option<usize>,
        /// How many windows a stretch has.
        windows: usize,
    },
    /// Reads the attached file with these `[trace]` keys, and writes a scenario for it.
    Start {
        file: String,
        #[cfg_attr(test, ts(type = "Record<string, string>"))]
        keys: IndexMap<String, String>,
    },
    Challenge {
        seed: u32,
        attempt: Attempt,
    },
}

/// The answer to each kind of request.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "ask", content = "ok", rename_all = "snake_case")]
pub enum Answer {
    Catalogue(Catalogue),
    Seconds(Option<f64>),
    Read(#[cfg_attr(test, ts(type = "unknown"))] Option<toml::Table>),
    Edit(Option<String>),
    Check(Option<String>),
    Compare(Compared),
    Replay(Recorded),
    Start(FileReading),
    Challenge(straggler::tools::challenge::Grade),
}

/// What comes in place of an answer.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Refusal {
    pub error: Problem,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Problem {
    pub message: String,
    /// If it is in a line of the scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<FaultyLine>,
}

/// A file's columns, and either the scenario for it or why there is none.
#[derive(Serialize, Default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FileReading {
    pub columns: Vec<String>,
    pub number_columns: Vec<String>,
    /// By its key in `[trace]`, the column that a role has or would get.
    #[cfg_attr(test, ts(type = "Partial<Record<string, string>>"))]
    pub taken: IndexMap<&'static str, String>,
    pub scenario: Option<String>,
    pub refusal: Option<String>,
    /// How many events it has and how late they are, and then what was inferred.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FaultyLine {
    pub number: u64,
    pub fault: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Catalogue {
    pub glossary: Glossary,
    pub kinds: Vec<Kind>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Kind {
    pub name: String,
    pub family: String,
    pub summary: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Parameter {
    pub name: String,
    /// Empty unless it takes one of a few words.
    pub choices: &'static [&'static str],
    pub help: String,
    pub default: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Compared {
    pub comparison: Comparison,
    pub summary_csv: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Recorded {
    pub replay: Replay,
    /// One for each lane.
    pub origins: Vec<Origin>,
    pub settings: usize,
    pub warnings: Vec<String>,
}

/// A lane's `[[handler]]`, and its position among that one's settings.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Origin {
    pub table: usize,
    pub position: usize,
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use ts_rs::{Config, TS, TypeVisitor};

    use super::*;

    struct Declarations {
        config: Config,
        by_name: BTreeMap<String, String>,
    }

    impl TypeVisitor for Declarations {
        fn visit<T: TS + ?Sized + 'static>(&mut self) {
            // Only a type of ours has a declaration.
            if T::output_path().is_none() {
                return;
            }
            let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            match self.by_name.insert(T::ident(&self.config), text.clone()) {
                Some(earlier) => assert_eq!(earlier, text, "two types have one name"),
                None => T::visit_dependencies(self),
            }
        }
    }

    #[test]
    fn the_types_in_typescript_are_current() {
        let mut all = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
        all.visit::<Request>();
        all.visit::<Answer>();
        all.visit::<Refusal>();
        all.visit::<straggler::report::view::Report<'static>>();
        let heading = "// Made from Rust's types by `cargo test -p straggler-web`. Change those, and not this file.\n";
        let text = Vec::from_iter([heading.into()].into_iter().chain(all.by_name.into_values())).join("\n");
        let text = String::from_iter(text.lines().flat_map(|line| [line.trim_end(), "\n"]));
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/viewer/data.ts");
        if std::fs::read_to_string(path).unwrap() != text {
            std::fs::write(path, text).unwrap();
            panic!("web/src/viewer/data.ts was outdated, and has been written again. Commit it");
        }
    }
}
