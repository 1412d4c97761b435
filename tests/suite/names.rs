//! Different keys, sources and ids stay different, and a file's name stays text.

use crate::common::*;

#[test]
fn quoted_keys_keep_their_spaces() {
    let desk = Desk::with_fault("keys-merge");
    assert!(
        desk.ok("run scenario.toml --no-plots --detail --out r").err.contains("` a` and `a` in `key` are two names")
    );
    assert_eq!(column(&desk.csv("r/emissions.csv"), "key"), [" a", "a", "a ", "'=b", "''=b"]);

    desk.write("k.csv", "event_time,arrival_time,key\n1,1, a\n2,2,a\u{a0}\n3,3, \"a\" \n\" 4 \",4,a\t\n");
    desk.ok("run scenario.toml --no-plots --detail --out r");
    assert_eq!(column(&desk.csv("r/emissions.csv"), "value"), ["4"]);
}

#[test]
fn names_survive_generate_and_reading_back() {
    let names = [" a", "a", "a ", "=b", "'=b", "''=b", "@web", "'a", "-5", "'-5", "+1 555", "x,\"y\""];
    let line =
        |name| serde_json::json!({ "event_time": 1, "arrival_time": 2, "key": name, "source": name, "id": name });
    let desk = Desk::with_fault("keys-merge");
    desk.write("k.csv", names.map(|name| format!("{}\n", line(name))).concat());
    desk.ok("run scenario.toml --no-plots --detail --out first");
    assert_eq!(desk.csv("first/emissions.csv").len(), names.len());

    desk.ok("generate scenario.toml --out export.csv");
    // A listed source is the one whose name the file has behind an apostrophe.
    desk.write("again.toml", desk.read("scenario.toml").replace("k.csv\"", "export.csv\"\nsources = ['@web']"));
    desk.ok("run again.toml --no-plots --detail --out again");
    for table in ["emissions.csv", "events.csv"] {
        assert_eq!(desk.read(&format!("again/{table}")), desk.read(&format!("first/{table}")));
    }
    let sources = desk.json("profile export.csv --json")["sources"].to_string();
    assert!(sources.contains("\"@web\"") && !sources.contains("'@web"), "{sources}");
    assert!(!desk.ok("generate again.toml --out -").err.contains("no row of"));
}

#[test]
fn a_file_with_a_bare_formula_keeps_its_apostrophes() {
    let run = Run::new(
        &on_rows(
            "event_time,arrival_time,source,key,value 1,1,s,=b,1 2,2,s,'=b,2",
            SUM_10S,
            "handler = [{ kind = 'timeout', wait = 0 }]",
        ),
        "--detail",
    );
    assert_eq!(run.story("timeout wait=0s"), ["flush '=b0..10=1@2", "flush ''=b0..10=2@2"]);
}

#[test]
fn binary_ids_are_no_duplicates_of_each_other() {
    let desk = Desk::with_fault("keys-merge");
    desk.write("k.csv", std::fs::read(project("tests/faults/binary-ids.parquet")).unwrap());
    desk.ok("run scenario.toml --no-plots --detail --out r --set handler.0.dedupe=true");
    // tests/parquet/make.py gives ten different ids, and then the first again.
    assert_eq!(column(&desk.csv("r/events.csv"), "fate"), [["on_time"; 10].as_slice(), &["duplicate"]].concat());
}

#[test]
fn the_default_title_is_the_name_of_the_file() {
    let desk = Desk::with_fault("keys-merge");
    assert!(desk.ok("run scenario.toml --no-plots --out .").out.starts_with("scenario\n"));
    assert!(desk.ok("run manifest.json --no-plots --out again").out.starts_with("scenario\n"));
}

#[cfg(unix)]
#[test]
fn no_control_character_of_a_file_name_reaches_the_terminal() {
    let (desk, odd) = (Desk::with_fault("keys-merge"), "a\u{1b}[31m\u{9b}\r\nb");
    desk.write(&format!("{odd}.toml"), desk.read("scenario.toml"));
    desk.write(&format!("{odd}.csv"), desk.read("k.csv"));
    for words in [
        "check @.toml",
        "run @.toml --no-plots",
        "run @.toml --out @.csv",
        "run @.missing",
        "run @.csv",
        "explain @.toml",
        "generate @.toml --out @.tsv",
        "new @.toml",
        "profile @.csv --unit s --scenario @-new.toml",
        "profile k.csv @.csv",
        "tune @.csv --window 1s",
        "merge @ --out m",
    ] {
        let Outcome { out, err, .. } =
            Outcome::of(desk.command("").args(words.split(' ').map(|word| word.replace('@', odd))));
        let said = out + &err;
        assert!(said.contains("a [31m") || words.starts_with("profile k"), "{words}: {said}");
        assert!(!said.contains(|c: char| c.is_control() && c != '\n'), "{words}: {said:?}");
    }
}
