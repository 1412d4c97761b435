#!/usr/bin/env python3
"""Find the sink speed at which real Flink falls behind, and that at which Straggler's worker is overloaded.

Needs requirements-flink.txt, a JDK 17 and an idle machine. Each trial plays a stream in real time, so all take about a
quarter of an hour. Prints Markdown. Exits with 1 if the two speeds differ by over 20%.
"""

import argparse
import csv
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from flink_java import java_command

SECONDS = 40
EVENTS_PER_SECOND = 100
# Flink has fallen behind if it reads the last event this long after that arrived. Its last write would not do: the
# end of the stream closes all windows at once, which takes time even if it has kept up.
LAG_SECONDS = 1.0
# The search looks between these speeds, in writes a second, and halves the gap on a log scale so many times.
SLOWEST, FASTEST, HALVINGS = 15.0, 120.0, 6


class Job(NamedTuple):
    """A count in tumbling windows. Times are in ms, and an `interval` of 0 is a watermark after each event."""

    keys: int
    mean_delay: int
    size: int
    bound: int
    lateness: int
    interval: int


JOBS = [
    Job(keys=1, mean_delay=1000, size=1000, bound=0, lateness=60_000, interval=0),
    Job(keys=10, mean_delay=1000, size=1000, bound=1000, lateness=1000, interval=200),
    Job(keys=4, mean_delay=3000, size=5000, bound=500, lateness=60_000, interval=200),
]


def write_events(job: Job, path: Path) -> None:
    """The stream is cut out of a longer one, so that the rate of arrivals is steady from its start to its end."""
    draw = random.Random(1)
    rows, arrival = [], 100_000.0
    while (arrival := arrival + draw.expovariate(EVENTS_PER_SECOND / 1000)) < 100_000 + 1000 * SECONDS:
        rows.append(
            f"{int(arrival - draw.expovariate(1 / job.mean_delay))},{int(arrival)},{draw.randrange(job.keys)}\n"
        )
    path.write_text("event_time,arrival_time,key\n" + "".join(rows))


def model(straggler: str, job: Job, events: Path, speed: float) -> dict[str, str]:
    scenario, out = events.with_name("model.toml"), events.with_name("model")
    scenario.write_text(f"""
        trace = {{ path = "{events.name}", unit = "ms" }}
        query = {{ window = {{ kind = "tumbling", size = "{job.size}ms" }}, aggregate = "count" }}
        processing = {{ emission = "{round(1e6 / speed)}us" }}
        [[handler]]
        kind = "watermark"
        bound = "{job.bound}ms"
        interval = "{job.interval}ms"
        late = "correct"
        horizon = "{job.lateness}ms"
    """)
    subprocess.run([straggler, "run", scenario, "--no-plots", "--out", out], check=True, capture_output=True)
    with (out / "summary.csv").open() as file:
        return next(csv.DictReader(file))


class Played(NamedTuple):
    version: str
    writes: int
    lag_seconds: float


def flink(java: list[str], job: Job, events: Path, speed: float) -> Played:
    numbers = [job.size, job.bound, job.lateness, job.interval, round(1e6 / speed)]
    done = subprocess.run([*java, "FlinkSlowSink", events, *map(str, numbers)], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    version, writes, lag = done.stdout.splitlines()[-1].split()
    print(f"Flink {version}, {speed:.1f} writes/s: {writes} writes, and {lag} s behind at the end", file=sys.stderr)
    return Played(version, int(writes), float(lag))


def least_speed(keeps_up: Callable[[float], bool], halvings: int) -> float:
    slow, fast = SLOWEST, FASTEST
    for _ in range(halvings):
        middle = math.sqrt(slow * fast)
        slow, fast = (slow, middle) if keeps_up(middle) else (middle, fast)
    if slow == SLOWEST or fast == FASTEST:
        sys.exit(f"the speed is not between {SLOWEST} and {FASTEST} writes a second. Is the machine idle?")
    return math.sqrt(slow * fast)


def compare(straggler: str, java: list[str], job: Job, events: Path) -> float:
    """Prints the job's row, and gives Flink's speed over ours."""
    write_events(job, events)
    ours = least_speed(lambda speed: model(straggler, job, events, speed)["overloaded"] == "false", 12)
    theirs = least_speed(lambda speed: flink(java, job, events, speed).lag_seconds < LAG_SECONDS, HALVINGS)
    print("|", " | ".join(map(str, job)), f"| {theirs:.1f} | {ours:.1f} | {theirs / ours - 1:+.0%} |", flush=True)
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("straggler", help="the program to check, such as target/release/straggler")
    straggler = parser.parse_args().straggler
    java = java_command("FlinkSlowSink.java")
    print("|", " | ".join(Job._fields), "| Flink, writes/s | Straggler | Difference |")
    print("|---" * (len(Job._fields) + 3) + "|")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [compare(straggler, java, job, Path(folder) / "events.csv") for job in JOBS]
    sys.exit(0 if all(abs(ratio - 1) <= 0.2 for ratio in ratios) else 1)


if __name__ == "__main__":
    main()
