"""Checks that the setting which `tune` advises keeps its goal on fresh days of the same steady stream.

    python benches/advice.py [--straggler target/release/straggler] [--seed 0] [--streams 60]

Each stream has a drawn delay law, length, window, goal and engine. `tune` sees one day of it. Its advice then goes
through `--check` on 20 other days. Prints Markdown.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

DAYS = 20
START_MS = 1_772_409_600_000
# Each gives a delay in seconds.
LAWS: dict[str, Callable[[random.Random], float]] = {
    "uniform": lambda draw: draw.uniform(0, 6),
    "exponential": lambda draw: draw.expovariate(0.5),
    "lognormal": lambda draw: draw.lognormvariate(0, 1),
    "pareto": lambda draw: draw.paretovariate(2.5),
}
GOALS = ["--loss 1%", "--loss 0.5%", "--confidence 95%", "--confidence 90% --tolerance 0"]


@dataclass(frozen=True)
class Stream:
    law: str
    events: int
    rate: int
    flags: str

    def write_day(self, path: Path, draw: random.Random) -> None:
        time, rows = 0.0, []
        for _ in range(self.events):
            time += draw.expovariate(self.rate)
            rows.append((START_MS + round((time + LAWS[self.law](draw)) * 1000), START_MS + round(time * 1000)))
        path.write_text("arrival_time,event_time\n" + "".join(f"{at},{time}\n" for at, time in sorted(rows)))


@dataclass(frozen=True)
class Trial:
    stream: Stream
    least_s: float
    advised_s: float
    passed: int


def drawn(draw: random.Random) -> Stream:
    engine, window = draw.choice(["flink", "flink-sql", "kafka-streams"]), draw.choice(["1s", "5s", "10s"])
    flags = f"--engine {engine} --window {window} {draw.choice(GOALS)}"
    return Stream(draw.choice(list(LAWS)), draw.choice([6_000, 20_000, 60_000]), draw.choice([2, 5]), flags)


def trial(straggler: str, seed: int, day: Path) -> Trial:
    draw = random.Random(seed)
    stream = drawn(draw)
    tune = [straggler, "tune", str(day), "--json", *stream.flags.split()]
    stream.write_day(day, draw)
    advice = json.loads(subprocess.run(tune, capture_output=True, check=True).stdout)
    passed = 0
    for _ in range(DAYS):
        stream.write_day(day, draw)
        check = [*tune, "--check", "--current", f"{advice['bound_s']}s"]
        passed += subprocess.run(check, capture_output=True, check=False).returncode == 0
    return Trial(stream, advice["both_halves"]["bound_s"], advice["bound_s"], passed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--straggler", default="target/release/straggler")
    parser.add_argument("--seed", type=int, default=0, help="that of the first stream")
    parser.add_argument("--streams", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(options.seed, options.seed + options.streams)
        trials = [trial(options.straggler, seed, Path(folder) / "day.csv") for seed in seeds]
    ratios = [each.advised_s / each.least_s for each in trials]
    print(f"Days that pass: {sum(each.passed for each in trials)} of {DAYS * len(trials)}.")
    print(f"Streams with at least 18 of {DAYS}: {sum(each.passed >= 18 for each in trials)} of {len(trials)}.")
    print(f"Advised over least: median {statistics.median(ratios):.2f}, most {max(ratios):.2f}.")
    print("\n| Streams that fall short | Least | Advised | Days that pass |\n|---|---|---|---|")
    for each, ratio in zip(trials, ratios, strict=True):
        if each.passed < 18 or ratio >= 2:
            print(f"| {each.stream} | {each.least_s} | {each.advised_s} | {each.passed} |")


if __name__ == "__main__":
    main()
