//! Scenarios to start from: one that replays a trace, and one that generates a stream like it.

use straggler_core::stats::{Moments, quantile};
use straggler_core::stream::Stream;
use straggler_core::time::Nanos;
use straggler_core::units::{exact_duration, parse_duration, rounded};

use super::{Profile, Spread, delays};

fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// A duration of a few digits, as a scenario spells it.
fn duration(seconds: f64, digits: i32) -> String {
    let (unit, name) = [(86_400.0, "d"), (3600.0, "h"), (60.0, "m"), (1.0, "s"), (1e-3, "ms")]
        .into_iter()
        .find(|unit| seconds.abs() >= unit.0)
        .unwrap_or((1e-9, "ns"));
    let nanos = parse_duration(&format!("{:.9}{name}", rounded(seconds / unit, digits).parse().unwrap_or(0.0)));
    string(&exact_duration(nanos.unwrap_or(Nanos::MAX / 2 * seconds.signum() as Nanos)))
}

/// A round window that holds a few events of each key, yet leaves many windows.
fn window(profile: &Profile, stream: &Stream) -> f64 {
    const ROUND: [f64; 12] =
        [1e-3, 0.01, 0.1, 1.0, 10.0, 60.0, 600.0, 3600.0, 21_600.0, 86_400.0, 604_800.0, 2_419_200.0];
    let mut times: Vec<_> = stream.rows.iter().take(100_000).map(|row| row.time).collect();
    times.sort_unstable();
    let resolution =
        times.windows(2).map(|pair| pair[1].abs_diff(pair[0])).filter(|gap| *gap > 0).min().unwrap_or(0) as f64 / 1e9;
    let wanted = (10.0 * profile.span_s * profile.keys as f64 / profile.overall.events as f64)
        .max(profile.span_s / 5000.0)
        .min(profile.span_s / 50.0);
    let size = ROUND.into_iter().find(|size| *size >= wanted.max(resolution)).unwrap_or(ROUND[11]);
    // A goal of 95% says little of a few windows.
    let smaller = ROUND.into_iter().rfind(|smaller| (resolution..size).contains(smaller));
    smaller.filter(|_| size > profile.span_s / 30.0).unwrap_or(size)
}

fn comparison(profile: &Profile, stream: &Stream) -> String {
    let window = window(profile, stream);
    // Each rival is searched. On a grid, the winner could be whichever has a value just past the goal.
    let range = |spread: Spread| {
        let to = spread.max.max(window / 10.0).min(profile.span_s / 3.0).max(1e-3);
        format!("{{ search = [\"0s\", {}] }}", duration(1.1 * to, 2))
    };
    let (disorder, delay) = (range(profile.overall.disorder_s), range(profile.overall.delay_s));
    let handlers = [
        ("k-slack", "slack", &disorder),
        ("dynamic-buffer", "margin", &"{ search = [0, 100] }".into()),
        ("watermark", "bound", &disorder),
        ("timeout", "wait", &delay),
        ("percentile", "percentile", &"{ search = [\"20%\", \"100%\"] }\nof = \"delay\"".into()),
        ("speculation", "wait", &disorder),
        ("histogram", "wait", &delay),
        ("quality", "tolerance", &"\"1%\"\nconfidence = { search = [\"20%\", \"99.9%\"] }".into()),
    ];
    let handlers =
        handlers.map(|(kind, key, values)| format!("\n[[handler]]\nkind = \"{kind}\"\n{key} = {values}\n")).concat();
    format!(
        "\n# Set the window and the aggregate to those of your pipeline.\n[query]\nwindow = {{ kind = \"tumbling\", size = {} }}\n\
         aggregate = \"count\"\n\n[score]\ntolerance = \"1%\"\nconfidence = \"95%\"\n\
         cooldown = {} # the stream ends before the last windows can be answered\n{handlers}",
        duration(window, 6),
        duration((2.0 * window + profile.overall.delay_s.p999.max(0.0)).min(profile.span_s / 8.0), 2)
    )
}

/// `keys` are the entries of `[trace]`, the path first. A key that comes several times in a row has a list.
pub fn replaying(title: &str, keys: &[(&str, String)], profile: &Profile, stream: &Stream) -> String {
    let entry = |same: &[(&str, String)]| match same {
        [(key, value)] => format!("{key} = {}\n", string(value)),
        _ => format!("{} = [{}]\n", same[0].0, Vec::from_iter(same.iter().map(|(_, value)| string(value))).join(", ")),
    };
    let entries: String = keys.chunk_by(|a, b| a.0 == b.0).map(entry).collect();
    let rest = comparison(profile, stream);
    format!("# The five families on a recorded trace.\ntitle = {}\n\n[trace]\n{entries}{rest}", string(title))
}

pub fn resembling(title: &str, profile: &Profile, stream: &Stream) -> String {
    const CUTS: [f64; 15] = [0.0, 0.01, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.95, 0.98, 0.99, 0.997, 0.999, 1.0];
    const MOST_SOURCES: usize = 12;
    // Each source keeps its own delays, as their differences are much of the disorder. Too many become one kind.
    let all: Vec<_> = (0..stream.rows.len() as u32).collect();
    let groups: Vec<_> = match &profile.sources[..] {
        sources if sources.len() <= MOST_SOURCES => sources.iter().map(|source| (&source.rows[..], 1)).collect(),
        sources => vec![(&all[..], sources.len().min(1000))],
    };
    let mut times: Vec<_> = stream.rows.iter().map(|row| row.time).collect();
    times.sort_unstable();
    let origin = times[0];
    let span =
        (quantile(&times, 0.99).unwrap_or(0).abs_diff(quantile(&times, 0.01).unwrap_or(0)) as f64 / 0.98e9).max(1e-3);
    let mut text = format!(
        "# A generated stream with a trace's rates, delays and values. Its delays are independent of each other, so it lacks\n\
         # the trace's bursts, outages and ties. It holds none of the trace's rows.\n\
         title = {}\nreplications = 5\n\n[stream]\nduration = {}\nkeys = {}\n",
        string(&format!("A stream like {title}")),
        duration(span, 3),
        profile.keys.min(straggler_core::limits::KEYS.most as usize),
    );
    for (rows, count) in groups {
        let mut values = Moments::default();
        let mut gaps = Moments::default();
        let events = || rows.iter().map(|&row| stream.rows.at(row as usize));
        events().filter(|row| !row.value.is_nan()).for_each(|row| values.add(row.value));
        let mut times: Vec<_> = events().map(|row| row.time).collect();
        times.sort_unstable();
        times.windows(2).for_each(|pair| gaps.add(pair[1].abs_diff(pair[0]) as f64));
        // Regular senders keep their places in the common beat, which decide who overtakes whom.
        let middle = times.len() / 2;
        let beat = (times.len() > 2).then(|| {
            let mut gaps: Vec<_> = times.windows(2).map(|pair| pair[1].abs_diff(pair[0])).collect();
            *gaps.select_nth_unstable(middle - 1).1
        });
        let timing = match beat.filter(|beat| *beat > 0 && gaps.variance().sqrt() < 0.3 * gaps.mean() && count == 1) {
            Some(beat) => {
                let [from, beat] =
                    [times[middle].abs_diff(origin) % beat, beat].map(|nanos| duration(nanos as f64 / 1e9, 4));
                let beat = beat.trim_matches('"');
                format!("rate = \"0/s\"\ntiming = \"regular\"\nphase = [{{ from = {from}, rate = \"1/{beat}\" }}]")
            }
            None => format!("rate = \"{}/s\"", rounded(rows.len() as f64 / span / count as f64, 4)),
        };
        let delays = delays(stream, rows);
        let part = |cut: &[f64]| {
            let [min, max] = [cut[0], cut[1]].map(|q| duration(quantile(&delays, q).unwrap_or(0.0), 6));
            format!("  {{ weight = {}, kind = \"uniform\", min = {min}, max = {max} }},\n", rounded(cut[1] - cut[0], 6))
        };
        text += &format!(
            "\n[[stream.source]]\ncount = {count}\n{timing}\nvalue = {{ kind = \"normal\", mean = {}, sd = {} }}\n\
             delay = {{ kind = \"mixture\", parts = [\n{}] }}\n",
            rounded(values.mean(), 4),
            rounded(values.variance().sqrt(), 4),
            CUTS.windows(2).map(part).collect::<String>(),
        );
    }
    text + &comparison(profile, stream)
}
