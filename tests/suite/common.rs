//! Runs the command in a scratch folder, and reads what it wrote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

pub const SECOND: f64 = 1e9;

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    columns: Rc<[String]>,
    cells: csv::StringRecord,
}

impl Row {
    pub fn get(&self, column: &str) -> Option<&str> {
        self.cells.get(self.columns.iter().position(|name| name == column)?)
    }

    /// Each column's name, with its cell.
    pub fn cells(&self) -> impl Iterator<Item = (&str, &str)> {
        self.columns.iter().map(String::as_str).zip(&self.cells)
    }

    pub fn text(&self, column: &str) -> &str {
        self.get(column).unwrap_or_else(|| panic!("no column {column} in {self:?}"))
    }

    pub fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap_or_else(|_| panic!("{column} is no number in {self:?}"))
    }
}

pub fn read_csv(path: impl AsRef<Path>) -> Vec<Row> {
    let mut reader = csv::Reader::from_path(path).unwrap();
    let columns: Rc<[String]> = reader.headers().unwrap().iter().map(String::from).collect();
    reader.records().map(|cells| Row { columns: Rc::clone(&columns), cells: cells.unwrap() }).collect()
}

pub fn of<'a>(rows: &'a [Row], setting: &str) -> Vec<&'a Row> {
    rows.iter().filter(|row| row.text("setting") == setting).collect()
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn sorted_entries(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> = project(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// A copy of a folder in `tests/faults/files`.
pub fn fault(name: &str) -> Desk {
    Desk::with_fault(&format!("files/{name}"))
}

pub fn holding(name: &str, contents: impl AsRef<[u8]>) -> Desk {
    let desk = Desk::new();
    desk.write(name, contents);
    desk
}

/// Of a profile: events, those out of order, the least and the largest delay, and the largest disorder.
pub fn figures(profile: &serde_json::Value) -> [f64; 5] {
    ["/events", "/out_of_order", "/delay_s/min", "/delay_s/max", "/disorder_s/max"]
        .map(|path| profile.pointer(path).unwrap().as_f64().unwrap())
}

#[track_caller]
pub fn assert_says(profile: &serde_json::Value, parts: &[&str]) {
    let said = format!("{} {}", profile["warnings"], profile["inferred"]);
    assert!(parts.iter().all(|part| said.contains(part)), "wanted {parts:?} in {said}");
}

pub fn column(rows: &[Row], name: &str) -> Vec<String> {
    rows.iter().map(|row| row.text(name).into()).collect()
}

pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }

    /// The input was refused with status 2, by a message that has all of `parts`.
    #[track_caller]
    pub fn is_refusal(&self, parts: &[&str]) {
        assert_eq!(self.status, Some(2), "{}", self.err);
        assert!(parts.iter().all(|part| self.err.contains(part)), "wanted {parts:?} in: {}", self.err);
    }
}

pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(scenario: &str) -> Self {
        let desk = Self::new();
        desk.write("s.toml", scenario);
        desk
    }

    /// A copy of a folder in `tests/faults`.
    pub fn with_fault(name: &str) -> Self {
        let desk = Self::new();
        let folder = project(&format!("tests/faults/{name}"));
        let files = glob::glob(&format!("{}/**/*", glob::Pattern::escape(folder.to_str().unwrap()))).unwrap();
        for file in files.map(Result::unwrap).filter(|path| path.is_file()) {
            desk.write(file.strip_prefix(&folder).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn csv(&self, name: &str) -> Vec<Row> {
        read_csv(self.path(name))
    }

    /// Every file in a folder, hidden ones too, with its bytes.
    pub fn snapshot(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = self.path(folder).read_dir().unwrap().map(|entry| entry.unwrap());
        entries
            .map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap_or_default()))
            .collect()
    }

    /// `words` are split at spaces.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_straggler"));
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn attempt(&self, words: &str) -> Outcome {
        Outcome::of(&mut self.command(words))
    }

    /// Runs a shell script, in which `$0` is the command.
    pub fn shell(&self, script: &str) -> Outcome {
        Outcome::of(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_straggler")]).current_dir(self.0.path()))
    }

    #[track_caller]
    pub fn ok(&self, words: &str) -> Outcome {
        let outcome = self.attempt(words);
        assert_eq!(outcome.status, Some(0), "{words}: {}", outcome.err);
        outcome
    }

    pub fn json(&self, words: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(words).out).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, words: &str, parts: &[&str]) {
        self.attempt(words).is_refusal(parts);
    }
}

/// A finished run without plots.
pub struct Run(pub Desk);

impl Run {
    #[track_caller]
    pub fn new(scenario: &str, flags: &str) -> Self {
        let desk = Desk::with(scenario);
        desk.ok(&format!("run s.toml --out out --no-plots {flags}"));
        Self(desk)
    }

    pub fn shipped(name: &str, flags: &str) -> Self {
        Self::new(&std::fs::read_to_string(project(&format!("scenarios/{name}.toml"))).unwrap(), flags)
    }

    pub fn table(&self, name: &str) -> Vec<Row> {
        self.0.csv(&format!("out/{name}.csv"))
    }

    #[track_caller]
    pub fn mean(&self, setting: &str, score: &str) -> f64 {
        of(&self.table("summary"), setting).first().unwrap_or_else(|| panic!("no setting {setting}")).number(score)
    }

    /// A setting's emissions as "kind start..end=value@time", in seconds since `origin`.
    pub fn story_from(&self, setting: &str, origin: i64) -> Vec<String> {
        let tell = |row: &&Row| {
            let [start, end, at] = ["start_ns", "end_ns", "at_ns"]
                .map(|column| (row.text(column).parse::<i64>().unwrap() - origin) as f64 / SECOND);
            format!("{} {}{start}..{end}={}@{at}", row.text("kind"), row.text("key"), row.text("value"))
        };
        of(&self.table("emissions"), setting).iter().map(tell).collect()
    }

    pub fn story(&self, setting: &str) -> Vec<String> {
        self.story_from(setting, 0)
    }

    pub fn fates(&self, setting: &str) -> Vec<String> {
        of(&self.table("events"), setting).iter().map(|row| row.text("fate").into()).collect()
    }
}

/// A scenario on rows in seconds, which are separated by spaces. If they have no values, each is 1.
pub fn on_rows(rows: &str, query: &str, rest: &str) -> String {
    let ones = if rows.contains("value") { "" } else { "value = ''" };
    format!(
        "query = {{ {query} }}\n{rest}\n[trace]\n{ones}\nunit = \"s\"\nrows = \"\"\"\n{}\n\"\"\"\n",
        rows.split_whitespace().collect::<Vec<_>>().join("\n")
    )
}

/// A scenario on one generated source.
pub fn on_source(duration: &str, source: &str, query: &str, rest: &str) -> String {
    format!("stream = {{ duration = \"{duration}\", source = [{{ {source} }}] }}\nquery = {{ {query} }}\n{rest}\n")
}

pub const SUM_10S: &str = r#"window = { kind = "tumbling", size = "10s" }, aggregate = "sum""#;
pub const COUNT_1S: &str = r#"window = { kind = "tumbling", size = "1s" }, aggregate = "count""#;
pub const LOGNORMAL: &str = r#"delay = { kind = "lognormal", median = "200ms", sigma = 0.8 }"#;

#[track_caller]
pub fn assert_near(got: f64, expected: f64, margin: f64) {
    assert!((got - expected).abs() <= margin, "{got} is not within {margin} of {expected}");
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

/// All words of a figure, with a space between any two.
pub fn svg_text(svg: &str) -> String {
    let texts = svg.lines().filter_map(|line| Some(line.strip_suffix("</text>")?.split_once('>')?.1));
    Vec::from_iter(texts).join(" ").replace("&apos;", "'")
}

/// Twenty minutes of 100 events a second, with lognormal delays.
pub fn steady(handlers: &str, source: &str, aggregate: &str) -> Run {
    let query = format!(r#"window = {{ kind = "tumbling", size = "1s" }}, aggregate = {aggregate}"#);
    let source = format!(r#"rate = "100/s", {LOGNORMAL}, value = {{ kind = "normal", mean = 100, sd = 15 }}{source}"#);
    Run::new(
        &on_source(
            "20m",
            &source,
            &query,
            &format!("score = {{ warmup = \"1m\", cooldown = \"1m\" }}\nhandler = [{handlers}]"),
        ),
        "--set seed=77",
    )
}
