//! `new`, `handlers`, `generate`, and the pages of the manual that are made from the program.

use crate::common::*;

#[test]
fn new_and_then_run_draw_the_plots() {
    let desk = Desk::new();
    desk.ok("new first.toml");
    assert_eq!(desk.ok("new").out, desk.read("first.toml"));
    desk.refuses("new first.toml", &["exists"]);
    let out = desk.ok("run first.toml --set replications=2").out;
    assert!(
        ["dynamic-buffer", "percentile", "quality"].iter().all(|name| out.contains(name)) && !out.contains("numbers"),
        "{out}"
    );
    let files = desk.snapshot("results/first");
    for plot in ["tradeoff", "cost", "stream", "timeline", "quality"] {
        assert!(
            files[&format!("{plot}.png")].starts_with(b"\x89PNG") && files[&format!("{plot}.svg")].starts_with(b"<svg")
        );
    }
    let svg = desk.read("results/first/tradeoff.svg");
    assert!(
        ["k-slack", "watermark", "Speculation", "histogram", "quality", "hindsight"]
            .iter()
            .all(|name| svg.contains(name))
    );
    assert!(files["report.html"].len() < 3 << 20);
}

#[test]
fn the_reference_page_is_what_the_program_says() {
    let page = std::fs::read_to_string(project("docs/parameters.md")).unwrap();
    assert!(page.ends_with(&Desk::new().ok("handlers --markdown").out), "run scripts/remake.sh");
}

#[test]
fn generate_needs_a_stream_alone_but_checks_all_that_there_is() {
    let desk = Desk::with("stream = { duration = '1s', source = [{ rate = '4/s', timing = 'regular' }] }");
    assert_eq!(desk.ok("generate s.toml --out -").out.lines().count(), 5);
    desk.refuses("generate s.toml --out - --set sed=2", &["unknown key `sed`"]);
    for section in ["query", "score", "plot"] {
        desk.refuses(&format!("generate s.toml --out - --set {section}.odd=2"), &["unknown key `odd`"]);
    }
    desk.refuses("generate s.toml --out - --set handler.kind=timeout", &["no [query]"]);
    let said = desk.ok("generate s.toml --out - --set stream.source.rate=0/s").err;
    assert!(said.contains("no row of 1 source, the first `source1`"), "{said}");
}
