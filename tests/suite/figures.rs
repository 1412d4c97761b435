//! What the figures say, and that they can be printed.

use crate::common::*;

fn desk(handlers: &str) -> Desk {
    let source = format!("rate = '50/s', {LOGNORMAL}");
    Desk::with(&on_source("100s", &source, COUNT_1S, &format!("handler = [{handlers}]")))
}

const WATERMARK: &str = "{ kind = 'watermark', bound = ['200ms', '1s', '3s'] }";

/// The values of an attribute, as numbers.
fn numbers(svg: &str, attribute: &str) -> Vec<f64> {
    let start = format!(" {attribute}=\"");
    let values = svg.split(&start).skip(1).map(|rest| rest.split('"').next().unwrap().to_string());
    values
        .filter_map(|value| {
            value.trim_end_matches("in").rsplit(' ').nth(usize::from(attribute == "viewBox"))?.parse().ok()
        })
        .collect()
}

#[test]
fn at_each_size_all_text_is_at_least_seven_points() {
    let desk = desk(&format!("{WATERMARK}, {{ kind = 'quality', tolerance = 0.02 }}"));
    for (size, inches) in [("slide", 13.333), ("page", 7.0), ("column", 3.3)] {
        for command in ["run", "explain"] {
            desk.ok(&format!("{command} s.toml --out {command} --set plot.size={size} --set plot.formats=svg"));
            let figures: Vec<_> = desk.snapshot(command).into_keys().filter(|name| name.ends_with(".svg")).collect();
            assert!(figures.len() >= 5 && !desk.snapshot(command).keys().any(|name| name.ends_with(".png")));
            for name in figures {
                let svg = desk.read(&format!("{command}/{name}"));
                let smallest = numbers(&svg, "font-size").into_iter().fold(f64::INFINITY, f64::min);
                assert_eq!(numbers(&svg, "width")[0], inches);
                assert!(
                    (7.0..14.0).contains(&(smallest * inches * 72.0 / numbers(&svg, "viewBox")[0])),
                    "{name} at {size}"
                );
            }
        }
    }
}

#[test]
fn a_pdf_has_its_printed_width_and_the_same_bytes_each_time() {
    let desk = desk(WATERMARK);
    for out in ["a", "b"] {
        desk.ok(&format!("run s.toml --out {out} --set plot.size=page --set plot.formats=pdf"));
    }
    assert!(String::from_utf8_lossy(&desk.snapshot("a")["tradeoff.pdf"]).contains("[0 0 504 "));
    assert!(desk.snapshot("a") == desk.snapshot("b"));
    desk.refuses("check s.toml --set plot.formats=eps", &["svg, png, pdf"]);
    desk.refuses("check s.toml --set plot.size=poster", &["slide, page, column"]);
}

#[test]
fn the_tradeoff_names_families_and_compensation_and_shows_final_results_only_if_they_differ() {
    let tradeoff = |other: &str| {
        let desk = desk(&format!("{WATERMARK}, {other}"));
        desk.ok("run s.toml --out out --set plot.formats=svg");
        desk.read("out/tradeoff.svg")
    };
    let plain = tradeoff("{ kind = 'histogram', wait = ['200ms', '1s'], compensate = false }");
    assert!(plain.contains("Punctuation: watermark") && plain.contains("Approximation: histogram"));
    assert!(!plain.contains("estimate") && !plain.contains("Final results"));
    let scaled = tradeoff("{ kind = 'histogram', wait = ['200ms', '1s'] }");
    assert!(scaled.contains("histogram + estimate") && scaled.contains("can beat hindsight"));
    // Its first results are those of the watermark, so each gets a panel.
    let revised = tradeoff("{ kind = 'speculation', wait = ['200ms', '1s', '3s'] }");
    assert!(revised.contains("Final results") && revised.contains("the other handlers"));
}

#[test]
fn the_consumer_sees_the_worst_period() {
    // Each window gets one event in time. From the 30th on, it gets a second in time and one that is too late.
    let late = (30..40).flat_map(|window| [format!("{window}1,{window}9"), format!("{window}2,{}3", window + 1)]);
    let rows: Vec<_> = (10..40).map(|window| format!("{window}0,{window}0")).chain(late).collect();
    let rest = "score = { drain = '1m' }\nhandler = [{ name = 'drops', kind = 'timeout', wait = 0 }, { name = 'corrects', kind = 'timeout', wait = 0, late = 'correct' }]";
    let desk = Desk::with(&on_rows(&format!("event_time,arrival_time {}", rows.join(" ")), SUM_10S, rest));
    desk.ok("run s.toml --out out --set plot.formats=svg");
    let text = svg_text(&desk.read("out/consumer.svg"));
    assert!(text.contains("corrects publishes 1 correction per window; drops drops 33.3% of the events"), "{text}");
}
