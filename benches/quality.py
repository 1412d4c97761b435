"""Races `quality` on random streams against simple rules that are tuned afterwards, for the table in docs/quality.md.

cargo build --release
python benches/quality.py FIRST_SEED DRAWS
"""

import csv
import math
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

COMMAND = Path(__file__).resolve().parent.parent / "target/release/straggler"
Row = dict[str, str]

RIVALS = """
{ kind = 'timeout', wait = { search = ['0s', '1h'] } },
{ kind = 'percentile', of = 'delay', percentile = { search = [0, 1] }, history = [200, 1000, 5000] },
{ kind = 'watermark', scope = 'source', bound = { search = ['0s', '1h'] }, idle = ['2s', '20s', '52w'] },
"""


@dataclass
class Draw:
    """A scenario without its handlers."""

    text: str
    traits: str
    typical_delay: float
    confidence: float
    is_additive: bool

    def quality(self) -> str:
        goal = "kind = 'quality', tolerance = 'score.tolerance', confidence = 'score.confidence'"
        estimating = f"{{ name = 'estimating', base = 'approximation', {goal} }}," if self.is_additive else ""
        return f"{{ name = 'plain', {goal} }}, {estimating}"


def seconds(number: float) -> str:
    return f"'{round(number * 1e6)}us'"


def law(kind: str, scale: float, shape: float) -> str:
    """A delay law whose typical delay is `scale`. `shape` is from 0 to 1, and a larger one gives a longer tail."""
    if kind == "mixture":
        quick, slow = (f"kind = 'lognormal', median = {seconds(median)}, sigma = 0.3" for median in [scale, 20 * scale])
        keys = f"parts = [{{ {quick}, weight = 1 }}, {{ {slow}, weight = {0.002 * 50**shape} }}]"
    else:
        keys = {
            "lognormal": f"median = {seconds(scale)}, sigma = {0.3 + 1.2 * shape}",
            "exponential": f"mean = {seconds(scale)}",
            "uniform": f"min = 0, max = {seconds(2 * scale)}",
            "normal": f"mean = {seconds(scale)}, sd = {seconds(scale * (0.05 + 0.3 * shape))}",
            "pareto": f"min = {seconds(0.7 * scale)}, alpha = {3 - 1.7 * shape}, cap = '100s'",
        }[kind]
    return f"{{ kind = '{kind}', {keys} }}"


def draw(seed: int) -> Draw:
    rng = random.Random(seed)

    def between(low: float, high: float) -> float:
        return low * math.pow(high / low, rng.random())

    def episodes(low: float, high: float) -> str:
        lasts = between(low, high)
        # Some sender is affected for 2% to 30% of the time.
        return f"{{ lasts = {seconds(lasts)}, every = {seconds(lasts * senders / between(0.02, 0.3))}, random = true }}"

    kind = rng.choice(["lognormal", "lognormal", "exponential", "uniform", "normal", "pareto", "mixture"])
    scale, shape, rate, senders = between(0.02, 3), rng.random(), between(0.5, 200), rng.choice([1, 1, 2, 4, 10, 30])
    usual, slow = law(kind, scale, shape), law(kind, scale * between(2, 10), shape)
    start, cycle = rng.uniform(700, 2800), between(30, 300)
    back = f"{{ from = {seconds(start + between(100, 2000))}, delay = {usual} }}"
    phases = {
        "shift": f"phase = [{{ from = {seconds(start)}, delay = {slow} }}, {back}]",
        "flicker": f"cycle = {seconds(cycle)}, "
        f"phase = [{{ from = {seconds(cycle * rng.uniform(0.7, 0.95))}, delay = {slow} }}]",
    }
    change = rng.choice(["", "", "", *phases])
    traits = {change: phases[change]} if change else {}
    faults = {"ordered": "in_order = true", "outages": f"outage = {episodes(5, 40)}"}
    faults["idling"] = f"silence = {episodes(20, 120)}"
    traits |= {name: keys for name, keys in faults.items() if rng.random() < 0.25}
    aggregate = rng.choice(
        ["'count'", "'count'", "'sum'", "'sum'", "'mean'", "'max'", "{ kind = 'quantile', q = 0.9 }"]
    )
    tolerance, confidence = rng.choice([0, 0.01, 0.01, 0.02, 0.05, 0.1]), rng.choice([0.8, 0.9, 0.95, 0.95, 0.99])
    source = f"count = {senders}, rate = '{rate / senders:.4f}/s', delay = {usual}"
    source = ", ".join([source, "value = { kind = 'lognormal', median = 10, sigma = 0.5 }", *traits.values()])
    text = (
        f"seed = {seed}\nstream = {{ duration = '62m', numbered = false, source = [{{ {source} }}] }}\n"
        f"query = {{ window = {{ kind = 'tumbling', size = '1s' }}, aggregate = {aggregate} }}\n"
        f"score = {{ tolerance = {tolerance}, confidence = {confidence}, warmup = '8m', cooldown = '4m' }}\n"
    )
    words = [kind, f"{scale:.2f}s", f"{senders}x{rate / senders:.2g}/s", *traits, aggregate.strip("{ kind='")[:8]]
    traits_shown = " ".join([*words, f"{confidence:.0%} within {tolerance:.0%}"])
    return Draw(text, traits_shown, scale, confidence, aggregate in ["'count'", "'sum'"])


def run(scenario: Draw, handlers: str, command: Path = COMMAND) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "s.toml"), Path(folder, "out")
        path.write_text(f"{scenario.text}handler = [{handlers}]", encoding="utf-8")
        subprocess.run([command, "run", path, "--out", out, "--no-plots"], check=True, capture_output=True)
        with (out / "summary.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))


def best_rival(scenario: Draw) -> Row | None:
    rows = run(scenario, RIVALS)
    meeting = [row for row in rows if float(row["first_within"]) >= scenario.confidence and row["stalled"] == "false"]
    return min(meeting, key=lambda row: float(row["waiting_mean_s"]), default=None)


@dataclass
class Outcome:
    #: Its latency over the rival's. A quarter of the typical delay is added to both, so that 2 ms is not twice 1 ms.
    ratio: float
    #: Its misses over those that the goal allows.
    misses: float

    @classmethod
    def of(cls, row: Row, rival: Row, scenario: Draw) -> "Outcome":
        ours, theirs = (float(each["waiting_mean_s"]) + scenario.typical_delay / 4 for each in [row, rival])
        return cls(ours / theirs, (1 - float(row["first_within"])) / (1 - scenario.confidence))


def summary(outcomes: list[Outcome]) -> str:
    ratios = [outcome.ratio for outcome in outcomes]
    met, kept = (sum(outcome.misses <= most + 1e-9 for outcome in outcomes) for most in [1, 1.2])
    return (
        f"{len(outcomes)} draws, goal met {met}, within 1.2 times the misses {kept}, geometric mean "
        f"{statistics.geometric_mean(ratios):.3f}, over 1.25 {sum(ratio > 1.25 for ratio in ratios)}, "
        f"worst {max(ratios):.2f}"
    )


def main() -> None:
    first, count = map(int, sys.argv[1:])
    outcomes: dict[str, list[Outcome]] = {}
    for seed in range(first, first + count):
        scenario = draw(seed)
        rival = best_rival(scenario)
        if rival is None:
            print(seed, scenario.traits, "| no rival meets the goal")
            continue
        found = {row["handler"]: Outcome.of(row, rival, scenario) for row in run(scenario, scenario.quality())}
        for name, outcome in found.items():
            outcomes.setdefault(name, []).append(outcome)
        shown = (f"| {name} {outcome.ratio:.2f}, misses {outcome.misses:.2f}" for name, outcome in found.items())
        print(seed, scenario.traits, "|", rival["kind"], *shown, flush=True)
    for name, each in outcomes.items():
        print(f"{name}: {summary(each)}")


if __name__ == "__main__":
    main()
