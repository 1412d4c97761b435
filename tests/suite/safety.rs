//! No command loses a file that it reads or did not write, and a manifest repeats its run or says why not.

use crate::common::*;

#[test]
fn generate_spares_its_input_and_a_file_that_only_looks_like_an_export() {
    let desk = Desk::with_fault("generate-overwrites");
    let before = desk.snapshot(".");
    desk.refuses("generate t.toml --out mine.csv", &["mine.csv is the trace that this command reads"]);
    desk.refuses("generate s.toml --out mine.csv", &["mine.csv", "not Straggler's"]);
    desk.refuses("generate s.toml --out s.toml", &["the scenario that this command reads"]);
    assert!(desk.snapshot(".") == before);

    desk.write("mine.csv", desk.read("mine.csv").replace(",note", "").replace(",keep me", ""));
    desk.refuses("generate s.toml --out mine.csv", &["not Straggler's"]);
}

#[test]
fn generate_replaces_an_export_unless_it_was_changed_or_is_read() {
    let desk = Desk::with_fault("generate-overwrites");
    desk.ok("generate s.toml --out g.csv");
    let first = desk.read("g.csv");
    desk.ok("generate s.toml --out g.csv --set seed=2");
    let second = desk.read("g.csv");
    assert_ne!(second, first);

    desk.refuses("generate t.toml --set trace.path=./g.csv --out g.csv", &["the trace that this command reads"]);
    let delays = "stream.source.0.delay={kind='empirical',path='g.csv'}";
    desk.refuses(&format!("generate s.toml --set {delays} --out g.csv"), &["the trace that this command reads"]);
    let edited = second.replacen(",1,", ",7,", 1);
    desk.write("g.csv", &edited);
    desk.refuses("generate s.toml --out g.csv", &["g.csv has been changed"]);
    assert_eq!(desk.read("g.csv"), edited);
}

#[test]
fn generate_spares_an_export_that_has_no_hash() {
    let desk = Desk::with_fault("generate-overwrites");
    desk.write("g.csv", std::fs::read(project("tests/faults/export-with-no-hash.csv")).unwrap());
    desk.refuses("generate s.toml --out g.csv", &["not Straggler's"]);
    desk.refuses("generate s.toml --out g.parquet", &["plain CSV", ".csv"]);
}

#[test]
fn an_edited_result_is_spared_however_old_it_looks() {
    let desk = fault("changed-file-replaced-by-mtime");
    desk.ok("run a.toml --out o --set plot.formats=svg");
    // A run without plots would not replace the figure, but delete it.
    for name in ["o/summary.csv", "o/tradeoff.svg"] {
        let written = desk.read(name);
        desk.write(name, "mine");
        let file = std::fs::File::options().write(true).open(desk.path(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        desk.refuses("run a.toml --out o --no-plots", &[name, "has been changed"]);
        assert_eq!(desk.read(name), "mine");
        desk.write(name, written);
    }
    desk.ok("run a.toml --out o --no-plots");
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_writer_out_of_its_folder() {
    let (run, generate) = ("run a.toml --no-plots --out o", "generate a.toml --out o/g.csv");
    for (link, target, words) in [
        (".straggler-writing", "", run),
        (".straggler-writing/lock", "lock", run),
        (".straggler-writing/old", "old", run),
        (".straggler-writing/new", "new", run),
        ("summary.csv", "lock", run),
        ("manifest.json", "lock", run),
        (".g.csv.straggler-writing", "", generate),
        (".g.csv.straggler", "lock", generate),
        ("g.csv", "lock", generate),
    ] {
        let (desk, mine) =
            (fault("changed-file-replaced-by-mtime"), ["mine/old/a", "mine/new/manifest.json", "mine/lock"]);
        mine.iter().for_each(|name| desk.write(name, "mine"));
        let path = desk.path("o").join(link);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(desk.path("mine").join(target), path).unwrap();
        desk.refuses(words, &[link, "not Straggler's"]);
        assert_eq!(mine.map(|name| desk.read(name)), ["mine"; 3], "{link}");
    }
}

#[test]
fn run_spares_a_trace_in_its_own_folder() {
    let desk = Desk::with_fault("run-deletes-input");
    desk.ok("run s.toml --detail --no-plots --out r");
    let (before, refusal) = (desk.snapshot("r"), ["events.csv is the trace that this command reads"]);
    desk.refuses("run u.toml --no-plots --out r", &refusal);
    desk.refuses("run u.toml --no-plots --detail --out r/../r", &refusal);
    // The folder of one scenario holds the trace of the other.
    desk.write("r.toml", desk.read("s.toml"));
    desk.refuses("run r.toml u.toml --no-plots --out .", &refusal);
    if cfg!(target_os = "linux") {
        desk.shell("\"$0\" run u.toml --set trace.path=- --out r < r/events.csv").is_refusal(&refusal);
        desk.shell("ln -s r/events.csv link; \"$0\" run u.toml --set trace.path=link --out r").is_refusal(&refusal);
    }
    let results = straggler::Scenario::from_file(desk.path("u.toml")).unwrap().run(&Default::default()).unwrap();
    assert!(results.write(desk.path("r")).unwrap_err().to_string().contains(refusal[0]));
    assert!(desk.snapshot("r") == before);
}

#[test]
fn run_spares_a_result_that_the_user_has_edited() {
    let desk = Desk::with_fault("run-deletes-input");
    desk.ok("run s.toml --no-plots --out r");
    let summary = desk.read("r/summary.csv");
    desk.write("r/summary.csv", format!("{summary}my notes\n"));
    desk.refuses("run s.toml --no-plots --out r", &["summary.csv has been changed"]);
    desk.write("r/summary.csv", summary);
    desk.ok("run s.toml --no-plots --out r");
}

#[test]
fn a_repeat_keeps_its_detail_and_a_different_trace_spares_the_folder() {
    let desk = Desk::with_fault("manifest-ignores-hash");
    desk.ok("generate s.toml --out tr.csv");
    desk.ok("run v.toml --detail --no-plots");
    let before = desk.snapshot("results/v");
    desk.refuses("run results/v/manifest.json", &["tr.csv", "--set trace.path="]);
    let repeat = "run results/v/manifest.json --no-plots --set trace.path=../../tr.csv";
    assert!(!desk.ok(repeat).err.contains("recorded"));
    let repeated = desk.snapshot("results/v");
    assert!(before.iter().all(|(name, bytes)| name == "manifest.json" || repeated[name] == *bytes));
    desk.refuses(&format!("{repeat} --set handler.0.bound=2s"), &["manifest.json is the record of a run"]);

    desk.ok("generate s.toml --out tr.csv --set seed=9");
    desk.refuses(repeat, &["warning: ", "tr.csv is not the recorded trace", "--out"]);
    assert!(desk.ok(&format!("{repeat} --out other")).err.contains("is not the recorded trace"));
    assert!(desk.snapshot("results/v") == repeated);
}

#[test]
fn a_manifest_of_another_version_or_command_says_so() {
    let desk = Desk::with_fault("manifest-ignores-hash");
    desk.ok("run s.toml --no-plots --out r");
    let mut manifest: serde_json::Value = serde_json::from_str(&desk.read("r/manifest.json")).unwrap();
    manifest["version"] = "0.0.7".into();
    desk.write("r/manifest.json", manifest.to_string());
    assert!(
        desk.ok("run r/manifest.json --no-plots --out r")
            .err
            .contains("warning: r/manifest.json was written by version `0.0.7`")
    );

    desk.ok("generate s.toml --out tr.csv");
    desk.ok("profile tr.csv --out p");
    desk.refuses("run p/manifest.json", &["`profile`", "no scenario"]);
}

#[test]
fn a_second_writer_is_told_of_the_first_and_takes_over_once_that_is_killed() {
    let desk = Desk::with_fault("run-deletes-input");
    let mut first = desk.command("run s.toml --out r --threads 1 --set replications=200000").spawn().unwrap();
    while !desk.path("r/.straggler-writing/new").exists() {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let second = desk.attempt("run s.toml --no-plots --out r");
    first.kill().and_then(|()| first.wait()).unwrap();
    assert_eq!(second.status, Some(1));
    assert!(second.err.contains("another run is writing to r."), "{}", second.err);
    desk.ok("run s.toml --no-plots --out r");
    assert!(desk.snapshot("r").keys().all(|name| !name.starts_with('.')));
}

#[test]
fn runs_that_race_leave_the_files_of_one() {
    let desk = Desk::with_fault("run-deletes-input");
    let run = |seed: u32, out: &str| format!("run s.toml --no-plots --detail --set seed={seed} --out {out}");
    let alone: Vec<_> = (0..4).map(|seed| (desk.ok(&run(seed, "alone")), desk.snapshot("alone")).1).collect();
    for _ in 0..10 {
        let outcomes = std::thread::scope(|scope| {
            let (desk, run) = (&desk, &run);
            [0, 1, 2, 3].map(|seed| scope.spawn(move || desk.attempt(&run(seed, "r")))).map(|each| each.join().unwrap())
        });
        for Outcome { status, err, .. } in outcomes {
            assert!(status == Some(0) || err.contains("another run is writing"), "{err}");
        }
        assert!(alone.contains(&desk.snapshot("r")));
    }
}
