//! Times the simulation loop on a scenario's stream in memory, for `benches/peers.py`.
//!
//! Usage: `cargo bench --bench loop -- SCENARIO TIMED_RUNS`. Prints a JSON line for each setting.

mod replayer;

use std::time::Instant;

use replayer::Replayer;
use straggler::Scenario;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [scenario, runs] = &arguments[..] else {
        eprintln!("usage: loop SCENARIO TIMED_RUNS; benches/peers.py runs this");
        return Ok(());
    };
    let replayer = Replayer::new(&Scenario::from_file(scenario)?)?;
    // Spelt out beforehand, so that the clock does not count it.
    let keys: Vec<_> = replayer.stream.keys.iter().map(String::from).collect();
    for (setting, entry) in replayer.plan.variants[0].entries.iter().enumerate() {
        let (mut seconds, mut answer) = (Vec::new(), (0u64, 0, 0i64));
        for _ in 0..runs.parse()? {
            let (mut results, mut checksum, start) = (0, 0, Instant::now());
            // The same checksum as Flink's and DuckDB's drivers work out.
            let dropped = replayer.run(setting, |emission| {
                let key = &keys[emission.window.key()];
                let value = emission.value.map_or(0.0, |value| value.number());
                results += 1;
                checksum += value as i64 * (key.parse().unwrap_or(0) + 1) * (emission.window.start() / 1_000_000_000);
            })?;
            seconds.push(start.elapsed().as_secs_f64());
            answer = (results, dropped, checksum);
        }
        seconds.sort_by(f64::total_cmp);
        println!(
            "{}",
            serde_json::json!({ "setting": entry.setting.label, "seconds": seconds[seconds.len() / 2], "answer": answer })
        );
    }
    Ok(())
}
