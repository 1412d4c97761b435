//! Reading scenarios: sweeps, overrides, variants, refusals and limits.

use crate::common::*;

const BASE: &str = r#"title = "t"
[stream]
duration = "10s"
[[stream.source]]
name = "a"
rate = "10/s"
delay = { kind = "exponential", mean = "1s" }
[query]
window = { kind = "tumbling", size = "1s" }
aggregate = "sum"
[[handler]]
kind = "timeout"
wait = "1s"
[[handler]]
kind = "watermark"
bound = "2s"
"#;

fn column(run: &Run, table: &str, name: &str) -> Vec<String> {
    run.table(table).iter().map(|row| row.text(name).into()).collect()
}

#[test]
fn faults_name_their_line_and_remedy() {
    for (old, new, parts) in [
        ("bound = ", "bonud = ", &["s.toml, line 16", "`bonud`", "mean `bound`"][..]),
        ("\"watermark\"", "\"watermrk\"", &["line 15", "mean `watermark`"]),
        ("kind = \"watermark\"", "knid = \"watermark\"", &["line 15", "mean `kind`"]),
        ("bound = \"2s\"", "bound = 2", &["line 16", "no unit"]),
        ("bound = \"2s\"", "bound = \"-2s\"", &["line 16", "zero or more"]),
        ("bound = \"2s\"", "bound = 2s", &["line 16", "quotes"]),
        ("bound = \"2s\"", "bound = []", &["line 16", "at least one"]),
        ("bound = \"2s\"", "", &["line 14", "needs `bound`"]),
        (
            "bound = \"2s\"",
            "bound = { from = 0, to = \"1s\", steps = 3, scale = \"log\" }",
            &["line 16", "cannot reach zero"],
        ),
        ("bound = \"2s\"", "bound = 0\nhorizon = \"1s\"", &["line 17", "late = \"correct\""]),
        ("mean = ", "maen = ", &["line 7", "mean `mean`"]),
        ("\"10/s\"", "10", &["line 6", "10/s"]),
        ("\"1s\" }\naggregate", "0 }\naggregate", &["line 9", "above zero"]),
        ("\"sum\"", "\"quantile\"", &["line 10", "q = 0.99"]),
        ("[query]", "[qeury]", &["line 8", "mean `query`"]),
        ("title = \"t\"", "format = 2", &["line 1", "upgrade"]),
        ("title = \"t\"", "score.tolerance = 5", &["line 1", "between 0 and 1"]),
    ] {
        Desk::with(&BASE.replace(old, new)).refuses("check s.toml", parts);
    }
}

#[test]
fn sizes_past_a_limit_are_refused_at_once() {
    let desk = Desk::with(BASE);
    for (set, limit) in [
        ("stream.source.0.rate=1e9/s", "200,000,000 events"),
        ("stream.source.0.count=2000000", "1,000,000 generated sources"),
        ("stream.source.0.cycle=1ns", "50,000,000 phases"),
        ("stream.keys=1e12", "10,000,000 generated keys"),
        ("query.window={kind='sliding',size='1d',slide='1ms'}", "100,000 windows per event"),
        ("handler.1.bound={from=0,to='1s',steps=1000000000}", "100,000 settings"),
        ("replications=4000000", "5,000,000 settings times"),
        ("stream.duration=99999w", "292 years"),
    ] {
        desk.refuses(&format!("run s.toml --set {set}"), &["limit", limit]);
    }
    desk.write("deep.toml", format!("a = {}{}", "[".repeat(5000), "]".repeat(5000)));
    desk.refuses("check deep.toml", &["limit", "64 levels"]);
    desk.refuses("run s.toml --set stream.duration=100w --set stream.source.a.rate=1/d --set query.window={kind='sliding',size='1d',slide='1s'} --set stream.keys=1000", &["limit", "50,000,000 sliding windows"]);
}

#[test]
fn lists_and_ranges_multiply_in_order() {
    let run = Run::new(
        BASE,
        "--set handler.watermark.bound={from='10ms',to='1s',steps=3,scale='log'} --set handler.1.late=['drop','correct'] --set handler.timeout.wait={from=0,to='3s',steps=3}",
    );
    assert_eq!(column(&run, "summary", "bound"), ["", "", "", "10ms", "10ms", "100ms", "100ms", "1s", "1s"]);
    assert_eq!(column(&run, "summary", "wait_s")[..3], ["0", "1.5", "3"]);
    assert_eq!(column(&run, "summary", "setting")[4], "watermark bound=10ms late=correct");
}

#[test]
fn equal_settings_get_labels_of_their_own() {
    let run = Run::new(BASE, "--set handler.1={kind='timeout',wait='1s'}");
    assert_eq!(column(&run, "runs", "setting"), ["timeout wait=1s", "timeout wait=1s #2"]);
}

#[test]
fn an_override_that_leads_nowhere_is_refused() {
    let desk = Desk::with(BASE);
    desk.refuses("check s.toml --set stream.duratoin=1s", &["--set", "mean `duration`"]);
    desk.refuses("check s.toml --set handler.7.wait=1s", &["--set", "has no `7`"]);
    desk.refuses("check s.toml --set seed", &["KEY=VALUE"]);
}

#[test]
fn each_variant_equals_the_scenario_with_that_value_set() {
    let desk = Desk::with(&format!("{BASE}[vary]\nstream.source.delay.mean = [\"100ms\", \"3s\"]\n"));
    desk.ok("run s.toml --out out");
    let varied = desk.csv("out/runs.csv").split_off(2);
    let alone = Run::new(BASE, "--set stream.source.0.delay.mean=3s").table("runs");
    assert_eq!(varied.len(), alone.len());
    for (varied, alone) in varied.iter().zip(&alone) {
        assert_eq!(varied.text("variant"), "stream.source.delay.mean=3s");
        assert_eq!(Vec::from_iter(varied.cells().skip(1)), Vec::from_iter(alone.cells().skip(1)));
    }
    assert!(desk.read("out/vary.svg").contains("stream.source.delay.mean") && desk.path("out/tradeoff-2.png").exists());
}

#[test]
fn a_scenario_reads_the_same_however_it_was_saved() {
    let text = BASE.replace("\"t\"", "\"Zürich\"").replace('\n', "\r\n");
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let desk = Desk::with(&text);
    let plain = desk.ok("run s.toml --no-plots").out;
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16, text.chars().map(|c| c as u8).collect()] {
        desk.write("s.toml", bytes);
        assert_eq!(desk.ok("run s.toml --no-plots").out, plain);
    }
    assert!(plain.starts_with("Zürich"));
}

#[test]
fn a_manifest_repeats_its_run_and_holds_no_machine_path() {
    let desk = Desk::with(&format!(
        "trace = {{ path = \"x\", value = \"\", unit = \"s\" }}\nquery = {{ {SUM_10S} }}\nhandler = [{{ kind = \"timeout\", wait = [0, \"2s\"] }}]"
    ));
    desk.write("t.csv", "event_time,arrival_time\n1,11\n12,30\n");
    let mut run = desk.command("run s.toml --out out --no-plots --set");
    assert!(run.arg(format!("trace.path={}", desk.path("t.csv").display())).output().unwrap().status.success());
    let manifest: serde_json::Value = serde_json::from_str(&desk.read("out/manifest.json")).unwrap();
    assert_eq!((&manifest["scenario"]["trace"]["path"], &manifest["format"]), (&"t.csv".into(), &1.into()));
    // From sha256sum.
    assert_eq!(manifest["traces"][0]["sha256"], "ff137f9c0a19e0f4d64497d27ae1ffcee86c03d6e0e4c34113e1d2e706187482");
    desk.ok("run out/manifest.json --out again --no-plots --set trace.path=../t.csv");
    assert_eq!(desk.read("again/runs.csv"), desk.read("out/runs.csv"));
}

#[test]
fn every_shipped_scenario_opens_with_a_comment_and_checks() {
    let paths = sorted_entries("scenarios").into_iter().chain(sorted_entries("scenarios/lessons"));
    let paths: Vec<_> = paths.filter(|path| path.is_file() && !path.ends_with("umts.toml")).collect();
    assert!(paths.len() > 15 && paths.iter().all(|path| std::fs::read_to_string(path).unwrap().starts_with("# ")));
    let output = Desk::new().command("check").args(paths).output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
}

#[test]
fn scenarios_and_result_folders_of_every_released_format_still_open() {
    for folder in sorted_entries("tests/formats") {
        let desk = Desk::with(&std::fs::read_to_string(folder.join("scenario.toml")).unwrap());
        for file in folder.join("results").read_dir().unwrap().map(|file| file.unwrap().path()) {
            desk.write(&format!("old/{}", file.file_name().unwrap().display()), std::fs::read(&file).unwrap());
        }
        let old = desk.csv("old/runs.csv");
        // Without hashes, nothing shows that its files are as they were written.
        desk.refuses("run s.toml --no-plots --out old", &["has no hash", "choose another place"]);
        for source in ["old/manifest.json", "s.toml"] {
            desk.ok(&format!("run {source} --no-plots --out new"));
            let new = desk.csv("new/runs.csv");
            assert_eq!(new.len(), old.len());
            assert!(
                old.iter().zip(&new).all(|(old, new)| old.cells().all(|(column, value)| new.text(column) == value))
            );
        }
    }
}

#[test]
fn a_varied_key_is_set_through_its_list() {
    let desk = Desk::with(
        "stream = { duration = '1s', source = [{ rate = '1/s', timing = 'regular' }] }\nvary = { 'stream.duration' = ['2s', '9s'] }",
    );
    desk.refuses("generate s.toml --out - --set stream.duration=5s", &["--set stream.duration=5s", "[vary] sets"]);
    assert_eq!(
        desk.ok("generate s.toml --out - --set vary.stream.duration=['5s'] --set seed=2").out.lines().count(),
        6
    );
    desk.refuses("generate s.toml --out - --set vary={'a.b'=[1],a.b=[2]}", &["varied twice"]);
}
