//! Results appear whole or not at all, replace only Straggler's own files, and keep users' text as text.

use std::process::Stdio;

use crate::common::*;

fn desk() -> Desk {
    Desk::with(&on_source(
        "30s",
        &format!(r#"rate = "50/s", {LOGNORMAL}"#),
        COUNT_1S,
        r#"handler = [{ kind = "k-slack", slack = "1s" }]"#,
    ))
}

#[test]
fn a_rerun_replaces_its_own_files_and_no_others() {
    let desk = desk();
    desk.ok("run s.toml --out out --detail --no-plots");
    desk.write("out/notes.txt", "mine");
    desk.ok("run s.toml --out out --no-plots");
    assert_eq!(
        desk.snapshot("out").into_keys().collect::<Vec<_>>(),
        [
            "blocks.csv",
            "hindsight.csv",
            "hindsight_within.csv",
            "manifest.json",
            "notes.txt",
            "runs.csv",
            "summary.csv"
        ]
    );

    desk.write("out/tradeoff.png", "mine too");
    let before = desk.snapshot("out");
    desk.refuses("run s.toml --out out", &["tradeoff.png", "not Straggler's"]);
    desk.refuses("explain s.toml --out out", &["would replace"]);
    desk.refuses("run s.toml --out s.toml", &["is a file"]);
    assert!(desk.snapshot("out") == before);
}

#[test]
fn a_manifest_cannot_make_it_remove_a_file_elsewhere() {
    let desk = desk();
    desk.write("out/manifest.json", r#"{ "program": "straggler", "files": ["../s.toml"] }"#);
    desk.ok("run s.toml --out out --no-plots");
    assert!(desk.path("s.toml").exists());
}

#[test]
fn one_bad_scenario_stops_them_all_before_any_is_written() {
    let desk = desk();
    desk.write("bad.toml", "oops = 1");
    desk.refuses("run s.toml bad.toml --out out", &["bad.toml, line 1"]);
    assert_eq!(desk.snapshot(".").into_keys().collect::<Vec<_>>(), ["bad.toml", "s.toml"]);
    desk.write("t.toml", desk.read("s.toml"));
    desk.ok("run s.toml t.toml --out out --no-plots");
    assert_eq!(desk.read("out/s/runs.csv"), desk.read("out/t/runs.csv"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let desk = desk();
    for words in ["run s.toml --out out --no-plots", "handlers", "generate s.toml --out -"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            desk.command(words).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code(),
            Some(0),
            "{words}"
        );
    }
    assert_eq!(desk.csv("out/runs.csv").len(), 1);
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_earlier_results_whole() {
    let desk = desk();
    desk.ok("run s.toml --out out --no-plots");
    let before = desk.snapshot("out");
    // With the signal ignored, a limit on the size of files makes writes fail as they do on a full disk.
    let outcome = desk.shell("trap '' XFSZ; ulimit -f 40; exec \"$0\" run s.toml --out out --set seed=2");
    assert_eq!(outcome.status, Some(1));
    assert!(outcome.err.starts_with("error: cannot write"));
    assert!(desk.snapshot("out") == before);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_earlier_results_whole() {
    let desk = desk();
    desk.ok("run s.toml --out out --no-plots");
    let before = desk.snapshot("out");
    let mut child = desk
        .command("run s.toml --out out --threads 1 --set replications=1000000")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The hidden folder appears when the run starts.
    while desk.snapshot("out").len() == before.len() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()),
        (Some(1), "interrupted; no result is left half written\n")
    );
    assert!(desk.snapshot("out") == before);
}

#[test]
fn users_text_stays_text() {
    let rest = "title = \"<b>&\\u0001\"\nhandler = [{ name = \"@x</script><b>\", kind = \"timeout\", wait = 0 }]";
    let desk =
        Desk::with(&on_rows("event_time,arrival_time,key,source 1,1,=1+1,<b> 2,20,</script><b>,+cmd", SUM_10S, rest));
    desk.ok("run s.toml --out out --detail");
    let (emission, event) = (&desk.csv("out/emissions.csv")[0], &desk.csv("out/events.csv")[1]);
    assert_eq!(
        [emission.text("key"), emission.text("setting"), event.text("source")],
        ["'=1+1", "'@x</script><b>", "'+cmd"]
    );
    for name in ["tradeoff.svg", "cost.svg", "stream.svg", "report.html"] {
        let text = desk.read(&format!("out/{name}"));
        assert!(text.contains("&lt;b&gt;&amp;") && !text.contains("<b>") && !text.contains('\u{1}'), "{name}");
    }
    assert_eq!(desk.read("out/report.html").matches("</script>").count(), 2);
}
