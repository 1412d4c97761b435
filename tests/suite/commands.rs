//! `new`, `handlers`, `generate`, `explain`, and the pages of the manual that are made from the program.

use crate::common::*;

#[test]
fn new_and_then_run_draw_the_plots() {
    let desk = Desk::new();
    desk.ok("new first.toml");
    assert_eq!(desk.ok("new").out, desk.read("first.toml"));
    desk.refuses("new first.toml", &["exists"]);
    let out = desk.ok("run first.toml --set replications=2").out;
    assert!(out.contains("k-slack, watermark") && out.contains("coincide"), "{out}");
    let files = desk.snapshot("results/first");
    for plot in ["tradeoff", "cost", "stream", "timeline", "quality"] {
        assert!(
            files[&format!("{plot}.png")].starts_with(b"\x89PNG") && files[&format!("{plot}.svg")].starts_with(b"<svg")
        );
    }
    let svg = desk.read("results/first/tradeoff.svg");
    assert!(
        ["k-slack", "watermark", "speculation", "histogram", "quality", "hindsight bound", "frontier"]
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

fn case(name: &str) -> Desk {
    Desk::with(&std::fs::read_to_string(project(&format!("tests/cases/{name}/scenario.toml"))).unwrap())
}

fn squeezed(text: &str) -> String {
    text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[test]
fn explain_shows_each_step_of_a_small_stream() {
    let desk = case("late-policies");
    let table = squeezed(&desk.ok("explain s.toml --setting correct --out figures").out);
    assert!(table.contains("62 #2 t=62 source=a value=4 38 60 on time result [0, 60) = 3, truth 43\n"), "{table}");
    assert!(
        table.contains("270 #5 t=30 source=a value=32 123 123 corrected correction [0, 60) = 43, right\n"),
        "{table}"
    );
    assert!(desk.read("figures/explain.svg").contains("watermark"));
    desk.refuses("explain s.toml --setting corect", &["mean `correct`"]);
}

#[test]
fn explain_names_what_moved_or_held_the_watermark() {
    let moved = squeezed(&case("future-stamp").ok("explain s.toml --setting unguarded --window 3s --no-plots").out);
    assert!(moved.contains("on: #2 t=7205 source=b") && moved.contains("stamped 2 h in the future"), "{moved}");
    assert!(moved.contains("It missed 1 event:") && moved.contains("#3 t=7 source=a value=8 dropped"), "{moved}");
    let held = case("idle-source").ok("explain s.toml --window 0s --no-plots").out;
    assert!(
        held.contains("Source `b` held the watermark back for 25 s")
            && held.contains("Source `b` held the watermark back for 7 s"),
        "{held}"
    );
    case("idle-source").refuses("explain s.toml --window 99s", &["no true window contains 99 s"]);
}
