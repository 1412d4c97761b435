//! Each handler, aggregate and kind of window on a generated stream in memory.
//!
//! Usage: `cargo bench --bench handlers`.

mod replayer;

use divan::Bencher;
use divan::counter::ItemsCount;
use replayer::Replayer;
use straggler::Scenario;

const SUM: &str = "window = { kind = 'tumbling', size = '1s' }, aggregate = 'sum'";
const WATERMARK: &str = "kind = 'watermark', bound = '1s'";

fn bench(bencher: Bencher<'_, '_>, query: &str, handler: &str) {
    bench_on(bencher, 10, query, handler, "");
}

fn bench_on(bencher: Bencher<'_, '_>, senders: u32, query: &str, handler: &str, processing: &str) {
    let rate = 1000 / senders;
    let scenario = format!(
        "query = {{ {query} }}
         handler = [{{ {handler} }}]
         processing = {{ {processing} }}
         [stream]
         duration = '200s'
         keys = 10
         [[stream.source]]
         name = 'A'
         count = {senders}
         rate = '{rate}/s'
         heartbeat = '1s'
         delay = {{ kind = 'lognormal', median = '200ms', sigma = 0.8 }}
         value = {{ kind = 'normal', mean = 100, sd = 15 }}"
    );
    let replayer =
        Scenario::from_toml(&scenario).and_then(|scenario| Replayer::new(&scenario)).expect("the scenario is valid");
    bencher.counter(ItemsCount::new(replayer.stream.rows.len())).bench_local(|| replayer.run(0, divan::black_box_drop));
}

#[divan::bench(sample_count = 10, args = [
    "kind = 'k-slack', slack = '1s'",
    "kind = 'count-buffer', capacity = 1000",
    "kind = 'mp-k-slack'",
    "kind = 'dynamic-buffer'",
    "kind = 'adwin-watermark'",
    WATERMARK,
    "kind = 'watermark', bound = '1s', scope = 'source', idle = '1s'",
    "kind = 'watermark', bound = '1s', scope = 'key', idle = '1s'",
    "kind = 'timeout', wait = '1s'",
    "kind = 'percentile', percentile = '99%'",
    "kind = 'heartbeat'",
    "kind = 'sequence'",
    "kind = 'speculation'",
    "kind = 'histogram', wait = '500ms'",
    "kind = 'aq-k-slack', tolerance = '1%'",
    "kind = 'quality', tolerance = '1%'",
    "kind = 'lookback', every = '1s', lookback = '5s'",
    "kind = 'processing-time'",
    "kind = 'spark', bound = '1s', trigger = '1s'",
])]
fn handler(bencher: Bencher<'_, '_>, handler: &str) {
    bench(bencher, SUM, handler);
}

#[divan::bench(sample_count = 10, args = [
    "window = { kind = 'tumbling', size = '1s' }, aggregate = 'ohlc'",
    "window = { kind = 'tumbling', size = '1s' }, aggregate = { kind = 'quantile', q = 0.99 }",
    "window = { kind = 'sliding', size = '10s', slide = '1s' }, aggregate = 'sum'",
    "window = { kind = 'session', gap = '30ms' }, aggregate = 'sum'",
    "pattern = ['A#1', 'A', 'A#2']",
    "join = { left = 'A#1', right = 'A#2', lower = '-100ms', upper = '100ms' }",
    "window = { kind = 'tumbling', size = '1s' }, aggregate = 'sum', rollup = { size = '10s' }",
    "window = { kind = 'calendar', unit = 'day', zone = 'America/New_York' }, aggregate = 'sum'",
])]
fn query(bencher: Bencher<'_, '_>, query: &str) {
    bench(bencher, query, WATERMARK);
}

/// A window join beside a plain sum of the same events. Their stream is the same, with two sources.
#[divan::bench(sample_count = 20, args = ["", ", join = { left = 'A#1', right = 'A#2' }"])]
fn window_join(bencher: Bencher<'_, '_>, join: &str) {
    bench_on(bencher, 2, &format!("{SUM}{join}"), WATERMARK, "");
}

/// A worker that is idle, busy, and overloaded a hundred times over.
#[divan::bench(sample_count = 20, args = ["", "event = '1us'", "event = '0.8ms', emission = '1ms'", "event = '100ms'"])]
fn processing(bencher: Bencher<'_, '_>, processing: &str) {
    bench_on(bencher, 10, SUM, WATERMARK, processing);
}

fn main() {
    divan::main();
}
