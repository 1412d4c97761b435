//! `compare`: best settings, paired intervals, and tables in which users' text stays text.

use crate::common::*;

const HANDLERS: &str = "handler = [{ kind = 'watermark', bound = ['100ms', '1s', '2s', '3s'] }, \
    { kind = 'timeout', wait = ['4s', '2s'] }, { name = 'hasty', kind = 'timeout', wait = 0 }]";

fn desk(replications: u32) -> Desk {
    let source = format!("rate = '30/s', {LOGNORMAL}");
    let desk = Desk::with(&on_source("200s", &source, COUNT_1S, &format!("replications = {replications}\n{HANDLERS}")));
    desk.ok("run s.toml --out out --no-plots --detail");
    desk
}

/// Half the Student-t interval, with `t` from a table.
fn interval(values: &[f64], t: f64) -> f64 {
    let (count, mean) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
    t * (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt()
}

#[test]
fn each_handler_is_at_its_fastest_accurate_setting_with_a_paired_interval() {
    let desk = desk(4);
    desk.ok("compare out --baseline timeout --out c");
    let (rows, runs) = (desk.csv("c/comparison.csv"), desk.csv("out/runs.csv"));
    // An event is over 1 s late in one window of five, and over 2 s in one of fifty.
    assert_eq!(
        rows.iter().map(|row| row.text("setting")).collect::<Vec<_>>(),
        ["watermark bound=2s", "timeout wait=2s", ""]
    );
    let differences: Vec<_> =
        of(&runs, "watermark bound=2s").iter().map(|run| run.number("latency_mean_s") - 2.0).collect();
    assert_near(rows[0].number("latency_diff_s"), differences.iter().sum::<f64>() / 4.0, 1e-12);
    assert_near(rows[0].number("latency_diff_s_ci"), interval(&differences, 3.182446), 1e-7);
    assert_eq!((rows[1].number("latency_diff_s"), rows[2].text("latency_mean_s")), (0.0, ""));
    assert!(rows[2].text("note").starts_with("misses the goal"));
    let names: Vec<_> = desk.snapshot("c").into_keys().collect();
    assert_eq!(names.join(" ").replace("comparison.", ""), "csv md pdf png svg tex manifest.json");
}

#[test]
fn one_stream_gets_its_interval_from_ten_blocks() {
    let desk = desk(1);
    desk.ok("run s.toml --out out --no-plots --detail --set score.cooldown=40s");
    desk.ok("compare out --baseline timeout --out c");
    let (row, windows) = (&desk.csv("c/comparison.csv")[0], desk.csv("out/windows.csv"));
    let scored = of(&windows, row.text("setting")).into_iter().filter(|window| window.text("scored") == "true");
    let latencies: Vec<_> =
        scored.map(|window| (window.number("first_at_ns") - window.number("end_ns")) / SECOND).collect();
    assert_eq!(latencies.len(), 160);
    let blocks: Vec<_> = latencies.chunks(16).map(|block| block.iter().sum::<f64>() / 16.0).collect();
    assert_near(row.number("latency_diff_s_ci"), interval(&blocks, 2.262157), 1e-7);
}

#[test]
fn a_folder_of_the_first_release_can_be_compared() {
    let desk = Desk::new();
    for name in ["manifest.json", "runs.csv"] {
        desk.write(&format!("old/{name}"), std::fs::read(project(&format!("tests/formats/1/results/{name}"))).unwrap());
    }
    let handler = desk.csv("old/runs.csv")[0].text("handler").to_string();
    let outcome = Outcome::of(desk.command("compare old --out c --baseline").arg(&handler));
    assert!(outcome.err.contains("old: Straggler 0.1.0 made it, under other rules"), "{}", outcome.err);
    assert!(desk.read("c/comparison.tex").contains("other rules"));
    assert_eq!(desk.csv("c/comparison.csv")[0].text("handler"), handler);
}

#[test]
fn bad_input_is_named_and_no_result_is_lost() {
    let desk = desk(2);
    let before = desk.snapshot("out");
    desk.refuses("compare out --baseline timout", &["mean `timeout`"]);
    desk.refuses("compare nowhere --baseline timeout", &["nowhere/manifest.json", "folder that `run`"]);
    desk.refuses("compare out --baseline timeout --out out", &["would replace"]);
    assert!(desk.snapshot("out") == before);
    assert!(desk.ok("compare out --baseline hasty").err.contains("the baseline is never accurate enough"));
    let runs = desk.read("out/runs.csv");
    desk.write("out/runs.csv", runs.replacen("punctuation,1,", "punctuation,one,", 1));
    desk.refuses("compare out --baseline timeout", &["runs.csv, line 3", "`one` in `replication`"]);
    desk.write("out/runs.csv", runs.trim_end().rsplit_once('\n').unwrap().0);
    desk.refuses("compare out --baseline timeout", &["rows of `hasty`"]);
}

#[test]
fn a_name_stays_text_in_each_table() {
    let rest =
        r"handler = [{ name = '=a_b|\x{%}&<i>', kind = 'timeout', wait = '9s' }, { kind = 'timeout', wait = '8s' }]";
    let desk = Desk::with(&on_source("200s", "rate = '5/s'", COUNT_1S, rest));
    desk.ok("run s.toml --out out --no-plots");
    desk.ok("compare out --baseline timeout --out c");
    assert_eq!(desk.csv("c/comparison.csv")[0].text("handler"), r"'=a_b|\x{%}&<i>");
    assert!(desk.read("c/comparison.tex").contains(r"=a\_b$|$\textbackslash{}x\{\%\}\&$<$i$>$"));
    assert!(desk.read("c/comparison.md").contains(r"| =a\_b\|\\x{%}\&\<i\> |"));
    assert!(desk.read("c/comparison.svg").contains("&amp;&lt;i&gt;"));
}

/// In how many of the workloads the interval of this `column` holds the `truth`, and the intervals' mean width.
fn coverage(rows: &[Row], handler: &str, column: &str, truth: f64) -> (usize, f64) {
    let own: Vec<_> = rows.iter().filter(|row| row.text("handler") == handler).collect();
    let half = |row: &Row| row.number(&format!("{column}_ci"));
    let holding = own.iter().filter(|row| (row.number(column) - truth).abs() <= half(row)).count();
    (holding, own.iter().map(|row| half(row)).sum::<f64>() / own.len() as f64)
}

#[test]
fn intervals_hold_the_best_wait_that_theory_gives() {
    // A window misses a Poisson number of events, with the mean 10 * 0.5 * exp(-wait / 0.5) * (1 - exp(-2)).
    let best = 0.5 * (5.0 * (1.0 - (-2.0f64).exp()) / -0.95f64.ln()).ln();
    let rest = format!(
        "replications = 5\nscore = {{ tolerance = 0, cooldown = '10s' }}\nvary.seed = {:?}\nhandler = [\
         {{ name = 'search', kind = 'timeout', wait = {{ search = [0, '1m'] }} }}, \
         {{ name = 'sweep', kind = 'timeout', wait = {{ from = '1.7s', to = '3s', steps = 66 }} }}]",
        Vec::from_iter(1..=100)
    );
    let desk = Desk::with(&on_source(
        "5m",
        "rate = '10/s', delay = { kind = 'exponential', mean = '500ms' }",
        COUNT_1S,
        &rest,
    ));
    desk.ok("run s.toml --out out --no-plots");
    desk.ok("compare out --baseline sweep --out c");
    let rows = desk.csv("c/comparison.csv");
    for handler in ["search", "sweep"] {
        let (holding, half) = coverage(&rows, handler, "latency_mean_s", best);
        assert!(holding >= 85 && half < 0.1 * best, "{handler}: {holding} of 100, within {half}");
    }
    assert!(coverage(&rows, "search", "latency_ratio", 1.0).0 >= 85);
}

#[test]
fn a_wait_that_was_chosen_has_an_interval() {
    let desk = Desk::with_fault("verdicts/intervals-ignore-selection");
    desk.ok("run scenario.toml --out out --no-plots");
    desk.ok("compare out --baseline timeout --out c");
    // Over 30 seeds the chosen timeout runs from 1.43 to 1.54 s.
    assert!((0.02..0.2).contains(&desk.csv("c/comparison.csv")[0].number("latency_mean_s_ci")));
}

#[test]
fn every_row_of_the_figure_has_its_name_and_the_title_stays() {
    let desk = Desk::with_fault("verdicts/compare-figure-drops-names");
    let long = "a-name-that-is-far-too-long-for-a-column-and-ends-in-z";
    desk.ok(&format!("run scenario.toml --out out --no-plots --set title=Thirteen --set handler.12.name={long}"));
    desk.ok("compare out --baseline h00 --size column --out c");
    let text = svg_text(&desk.read("c/comparison.svg"));
    assert!(
        (0..12).all(|number| desk.read("c/comparison.svg").contains(&format!(">h{number:02}<")))
            && text.replace(' ', "").contains(long),
        "{text}"
    );
    assert!(text.contains("Thirteen") && text.contains("log scale"), "{text}");
    let row = &desk.csv("c/comparison.csv")[3];
    assert_eq!(["latency_ratio", "peak_state", "revisions"].map(|column| row.number(column)), [2.0, 7.0, 0.0]);
}

#[test]
fn the_table_for_a_paper_has_a_persons_units_and_the_costs() {
    let rest = "score.drain = '40d'\nhandler = [{ kind = 'timeout', wait = '38d' }]";
    let desk = Desk::with(&on_rows("event_time,arrival_time 1,2 11,12 21,22", SUM_10S, rest));
    desk.ok("run s.toml --out out --no-plots");
    desk.ok("compare out --out c");
    assert!(desk.read("c/comparison.tex").contains(r"timeout & 38\,d & 1 & 100\% & 3 & 0 \\"));
}

#[test]
fn the_benchmark_gives_one_table_of_all_rivals_by_all_workloads() {
    let desk = Desk::new();
    let short = "--set replications=1 --set stream.duration=40s --set score.warmup=0s --set score.cooldown=10s";
    Outcome::of(desk.command(&format!("run --out out --no-plots {short}")).arg(project("scenarios/benchmark")));
    let out = desk.ok("compare out --out c").out;
    let rows = desk.csv("c/comparison.csv");
    let workloads =
        sorted_entries("scenarios/benchmark").into_iter().filter(|path| path.extension() == Some("toml".as_ref()));
    let figure = svg_text(&desk.read("c/comparison.svg"));
    for name in workloads.map(|path| path.file_stem().unwrap().to_str().unwrap().to_string()) {
        // These are optional for the sake of a pattern, and would drop out with only a warning.
        for rival in ["histogram", "quality", "quality + estimate"] {
            assert!(rows.iter().any(|row| row.text("scenario") == name && row.text("handler") == rival), "{name}");
        }
        assert!(figure.contains(&name) && out.contains(&name), "{name}");
    }
    let ratios = rows
        .iter()
        .filter(|row| row.text("scenario") == "steady")
        .filter_map(|row| row.text("latency_ratio").parse().ok());
    assert_eq!(ratios.fold(f64::INFINITY, f64::min), 1.0);
    assert!(
        ["sequence + numbers", "heartbeat + heartbeats", "Memory", "Revisions", "The goal:", "+ estimate:"]
            .iter()
            .all(|part| figure.contains(part))
    );
}

#[test]
fn a_missed_goal_cannot_flatter_a_mean() {
    let rest = "vary.'stream.source.0.delay' = ['1s', '3s']\nscore.cooldown = '20s'\nhandler = [\
        { name = 'hasty', kind = 'timeout', wait = '2s' }, { name = 'slow', kind = 'timeout', wait = '8s' }, \
        { name = 'safe', kind = 'timeout', wait = '4s' }]";
    let desk = Desk::with(&on_source("200s", "rate = '20/s', delay = '1s'", COUNT_1S, rest));
    desk.ok("run s.toml --out out --no-plots");
    desk.ok("compare out --out c");
    let table = desk.read("c/comparison.md");
    // The fastest takes 2 s, and then 4 s. The means are the roots of 2 * 1 and of 4 * 2.
    let rows = ["| safe | 2.0 | **1.00** | 1.41 |", "| slow | 4.0 | 2.0 | 2.8 |", "| hasty | **1.00** | × | (1.00) |"];
    assert!(rows.map(|row| table.find(row).expect(&table)).is_sorted(), "{table}");
    assert!(table.contains("The goal: 95% of first results within 1%."), "{table}");

    // With a baseline, only five workloads or more share one table.
    desk.ok("compare out out out --baseline hasty --out c");
    let table = desk.read("c/comparison.md");
    let rows = ["| 2.0 | **met** | 2.0 | 0% |", "| 4.0 | met | 4.0 | 0% |", "| **1.00** | × | (1.00) | 0% |"];
    assert!(rows.map(|row| table.find(row).expect(&table)).is_sorted(), "{table}");
}

#[test]
fn a_handler_is_bold_unless_another_is_clearly_faster() {
    let rest = "replications = 4\nvary.seed = [1, 2]\nscore = { tolerance = 0, cooldown = '20s' }\nhandler = [\
        { name = 'searched', kind = 'timeout', wait = { search = [0, '1m'] } }, \
        { name = 'near', kind = 'watermark', bound = { search = [0, '1m'] } }, \
        { name = 'far', kind = 'timeout', wait = { search = ['9s', '1m'] } }]";
    let source = "rate = '5/s', delay = { kind = 'exponential', mean = '500ms' }";
    let desk = Desk::with(&on_source("3m", source, COUNT_1S, rest));
    desk.ok("run s.toml --out out --no-plots");
    desk.ok("compare out --out c");
    let (rows, table) = (desk.csv("c/comparison.csv"), desk.read("c/comparison.md"));
    let near = Vec::from_iter(rows.iter().filter(|row| row.text("handler") == "near"));
    let cells = table.lines().find(|line| line.starts_with("| near")).unwrap().split('|').skip(2);
    for (row, cell) in near.iter().zip(cells) {
        let is_level = row.number("latency_ratio") - row.number("latency_ratio_ci") <= 1.01;
        assert_eq!(cell.contains("**"), is_level, "{table}");
    }
    let is_behind_by_chance =
        |row: &&Row| (1.02..1.01 + row.number("latency_ratio_ci")).contains(&row.number("latency_ratio"));
    assert!(near.iter().any(is_behind_by_chance), "{table}");
    // Nothing is 9 s late, and its search may not go lower.
    let far = table.lines().find(|line| line.starts_with("| far")).unwrap();
    assert!(far.matches('°').count() == 2 && !far.contains('*'), "{table}");
}

#[test]
fn included_handlers_are_recorded_and_an_optional_one_may_be_left_out() {
    let rest = "include = 'rivals.toml'\nscore.tolerance = '7%'\nhandler = [{ kind = 'timeout', wait = 0 }]";
    let desk = Desk::with(&on_source("1m", "rate = '5/s'", COUNT_1S, rest));
    desk.refuses("run s.toml", &["s.toml, line", "cannot read rivals.toml"]);
    desk.write("rivals.toml", "handler = [\n{ kind = 'heartbeat' }]");
    desk.refuses("run s.toml", &["rivals.toml, line 2", "heartbeat"]);
    desk.write(
        "rivals.toml",
        "handler = [{ kind = 'heartbeat', optional = true }, { kind = 'quality', tolerance = 'score.tolerance' }]",
    );
    assert!(desk.ok("run s.toml --out out --no-plots").err.contains("`heartbeat` is left out"));
    assert_eq!(column(&desk.csv("out/summary.csv"), "setting"), ["quality tolerance=7%", "timeout wait=0s"]);
    desk.write("rivals.toml", "");
    desk.ok("run out/manifest.json --out again --no-plots");
    assert_eq!(desk.read("again/summary.csv"), desk.read("out/summary.csv"));
}
