"""Measures the estimates of `histogram`, for the two tables in docs/estimates.md.

    cargo build --release
    python benches/estimates.py [GERMANY_CSV]

The file is that of the contest. It has the columns `reference_date`, `report_date` and `count`.
"""

import csv
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime, timezone
from pathlib import Path

COMMAND = Path(__file__).resolve().parent.parent / "target/release/straggler"
Row = dict[str, str]

WAITS = ["-500ms", "0s", "250ms", "500ms", "1s", "2s", "4s", "8s"]
QUICK = "delay = { kind = 'lognormal', median = '200ms', sigma = 0.8 }"
SLOW = QUICK.replace("200ms", "2s")
SALES = (
    "rate = '100/s', delay = { kind = 'exponential', mean = '50ms' }, value = { kind = 'normal', mean = 50, sd = 10 }"
)
REFUNDS = f"rate = '30/s', {SLOW}, value = {{ kind = 'normal', mean = -50, sd = 10 }}"
COUNT = "aggregate = 'count'"


def sources(*each: str) -> str:
    return "source = [" + ", ".join(f"{{ {keys} }}" for keys in each) + "]"


# Each has its stream, and the rest of its query.
STREAMS = {
    "Steady": (sources(f"rate = '100/s', {QUICK}"), COUNT),
    "A shift": (
        sources(f"rate = '100/s', {QUICK}, phase = [{{ from = '7m', {SLOW} }}, {{ from = '10m', {QUICK} }}]"),
        COUNT,
    ),
    "Flicker": (sources(f"rate = '100/s', {QUICK}, cycle = '1m', phase = [{{ from = '50s', {SLOW} }}]"), COUNT),
    "Late refunds": (sources(SALES, REFUNDS), "aggregate = 'sum'"),
    "A sparse join": (
        "keys = 50, " + sources(*(f"name = '{side}', rate = '50/s', {QUICK}" for side in "ab")),
        f"{COUNT}, join = {{ left = 'a', right = 'b' }}",
    ),
    "An outage": (
        sources(f"rate = '50/s', {QUICK}", f"rate = '50/s', {QUICK}, outage = {{ from = '5m', lasts = '3m' }}"),
        COUNT,
    ),
}

# The answers given at the end of 22 November 2021, up to those at the end of 29 April 2022.
FIRST, LAST = (int(datetime(*day, tzinfo=timezone.utc).timestamp()) * 10**9 for day in [(2021, 11, 23), (2022, 4, 30)])


def table(scenario: str, name: str, *flags: str) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "s.toml"), Path(folder, "out")
        path.write_text(scenario, encoding="utf-8")
        subprocess.run([COMMAND, "run", path, "--out", out, "--no-plots", *flags], check=True, capture_output=True)
        with (out / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))


def race(stream: str, query: str) -> list[str]:
    """The error over that of `timeout` at each wait, and then the least coverage."""
    rows = table(
        f"seed = 2027\nreplications = 5\nstream = {{ duration = '15m', {stream} }}\n"
        f"query = {{ window = {{ kind = 'tumbling', size = '1s' }}, {query} }}\n"
        "score = { warmup = '2m', cooldown = '1m' }\n"
        f"handler = [{{ kind = 'timeout', wait = {WAITS} }}, {{ kind = 'histogram', wait = {WAITS} }}]\n",
        "summary.csv",
    )
    plain, guessed = rows[: len(WAITS)], rows[len(WAITS) :]
    pairs = zip(guessed, plain, strict=True)
    errors = [(float(one["first_error"]), float(other["first_error"])) for one, other in pairs]
    ratios = [f"{own / other if own != other else 1:.2f}" for own, other in errors]
    return [*ratios, f"{min(float(row['coverage']) for row in guessed):.0%}"]


def answers(path: Path, confidence: float) -> list[Row]:
    rows = table(
        f"trace = {{ path = '{path.resolve()}', event_time = 'reference_date', arrival_time = 'report_date', "
        "value = 'count' }\nquery = { window = { kind = 'sliding', size = '7d', slide = '1d' }, aggregate = 'sum' }\n"
        "[[handler]]\nkind = 'histogram'\nwait = { from = '0d', to = '28d', steps = 29 }\n"
        f"confidence = {confidence}\n",
        "windows.csv",
        "--detail",
    )
    return [row for row in rows if row["first_at_ns"] and FIRST <= int(row["first_at_ns"]) <= LAST]


def loss(rows: list[Row], column: str, share: float) -> float:
    """Twice the pinball loss of a column that is meant to be above this share of the truths."""
    excesses = (float(row[column]) - float(row["truth"]) for row in rows)
    return statistics.fmean(2 * ((excess > 0) - share) * excess for excess in excesses)


def contest(path: Path) -> None:
    losses = []
    for confidence in 0.5, 0.8, 0.95:
        rows = answers(path, confidence)
        losses += [loss(rows, "first_low", (1 - confidence) / 2), loss(rows, "first_high", (1 + confidence) / 2)]
        held = statistics.fmean(
            float(row["first_low"]) <= float(row["truth"]) <= float(row["first_high"]) for row in rows
        )
        print(f"Of {len(rows):,} intervals of {confidence:.0%}, {held:.0%} hold the truth.")
    print(f"The weighted interval score is {statistics.fmean([*losses, loss(rows, 'first_value', 0.5)]):.1f}.")


if __name__ == "__main__":
    print("| Stream |", " | ".join(WAITS), "| Least coverage |")
    for title, (stream, query) in STREAMS.items():
        print(f"| {title} |", " | ".join(race(stream, query)), "|", flush=True)
    for argument in sys.argv[1:]:
        contest(Path(argument))
