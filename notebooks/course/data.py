"""The data of the exercises in lessons 1 to 6, 10 and 11. It follows from the student's seed."""

import random
from typing import Any

import pandas as pd
import straggler

Table = dict[str, Any]

SMALL: Table = {
    "title": "Your trace",
    "trace": {"unit": "s"},
    "query": {"window": {"kind": "tumbling", "size": "10s"}, "aggregate": "sum"},
}
"""The scenario for `small_trace`: sums over windows of 10 s."""

BINS = [4, 8, 16, 32, 64, 128, 256]

_NETWORK: Table = {"kind": "lognormal", "median": "200ms", "sigma": 0.8}


def small_trace(seed: int) -> pd.DataFrame:
    """Eleven events in arrival order, with times in seconds. The last one closes the windows before it."""
    draw = random.Random(seed)
    while True:
        times = draw.sample(range(30), 10)
        rows = [(time, time + draw.choice([1, 1, 2, 2, 3, 5, 8, 12]), draw.randint(1, 9)) for time in times]
        rows = [*sorted(rows, key=lambda row: row[1]), (45, 46, 1)]
        if _instructive(rows):
            return pd.DataFrame(rows, columns=["event_time", "arrival_time", "value"])


def _instructive(rows: list[tuple[int, int, int]]) -> bool:
    """Whether the usual mistakes give other answers than the right ones."""
    newest = [max(row[0] for row in rows[: index + 1]) for index in range(len(rows))]
    disorder = [most - row[0] for most, row in zip(newest, rows, strict=True)]
    past_end = [most - (row[0] // 10 + 1) * 10 for most, row in zip(newest, rows, strict=True)]
    middle = [row for row in rows if 10 <= row[0] < 20]
    truth = sum(row[2] for row in middle)
    return (
        len({row[1] for row in rows}) == len(rows)
        and 0 < sum(past >= 2 for past in past_end) < sum(behind > 2 for behind in disorder)
        and max(past_end) + 1 < max(disorder)
        and 0 < sum(past >= 0 for past, row in zip(past_end, rows, strict=True) if row in middle) < len(middle)
        and sum(row[2] for row in rows if 10 <= row[1] < 20) not in (0, truth)
        and sum(row[2] for row in middle if row[1] <= 20) < 0.75 * truth
    )


def generated(title: str, seed: int, duration: str, *sources: Table, **rest: Any) -> Table:
    return {
        "title": title,
        "seed": seed,
        "stream": {"duration": duration, "source": list(sources)},
        "query": {"window": {"kind": "tumbling", "size": "1s"}, "aggregate": "count"},
        "score": {"cooldown": "30s"},
    } | rest


def dying_sensor(seed: int) -> Table:
    """A busy source, and a slow one that reports at a fixed interval and then stops for good."""
    busy = {"name": "busy", "rate": "20/s", "delay": {"kind": "uniform", "min": "0ms", "max": "500ms"}}
    sensor = {
        "name": "sensor",
        "rate": f"{random.Random(seed).randint(7, 14)}/m",
        "timing": "regular",
        "delay": {"kind": "constant", "value": "3s"},
        "silence": {"from": "3m", "lasts": "3m"},
    }
    return generated("A sensor that dies", seed, "6m", busy, sensor)


def least_delay(seed: int) -> int:
    """In seconds."""
    return random.Random(f"least delay {seed}").randint(3, 90)


def _paced(title: str, seed: int, events_per_window: int) -> Table:
    """300 windows of a size that the seed chooses. The rate and the delays keep in step with that size."""
    size = window_seconds(seed)
    source = {"rate": f"{events_per_window}/{size}s", "delay": _NETWORK | {"median": f"{200 * size}ms"}}
    query = {"window": {"kind": "tumbling", "size": f"{size}s"}, "aggregate": "count"}
    return generated(title, seed, f"{300 * size}s", source, query=query, score={"cooldown": f"{30 * size}s"})


def window_seconds(seed: int) -> int:
    return random.Random(f"window {seed}").choice([1, 2, 3, 5, 10, 15, 20, 30, 60, 90, 120, 180])


def dashboard(seed: int) -> Table:
    """Counts over 300 windows. The median delay is a fifth of a window."""
    return _paced("A dashboard", seed, 100)


def slow_sink(seed: int) -> Table:
    """Like the dashboard, but only five to eight writes fit into the time of a window."""
    write = window_seconds(seed) * random.Random(f"sink {seed}").randrange(125, 205, 5)
    return _paced("A slow sink", seed, 100) | {"processing": {"emission": f"{write}ms"}}


def ordinary(seed: int) -> Table:
    """Two minutes of events on an ordinary network."""
    return generated("An ordinary network", seed, "2m", {"rate": "100/s", "delay": _NETWORK})


def ladder(seed: int) -> pd.DataFrame:
    """The counts of five windows: at the time of the answer, and in the end. The last is still open."""
    draw = random.Random(seed)
    share = draw.uniform(0.5, 0.8)
    final = [draw.randint(80, 240) for _ in range(5)]
    seen = [round(count * (share + draw.uniform(-0.03, 0.03))) for count in final]
    return pd.DataFrame({"seen": seen, "final": pd.array([*final[:-1], None], dtype="Int64")})


def response_times(seed: int) -> Table:
    """A quantile of response times, over windows of 5 s."""
    draw = random.Random(seed)
    value = {"kind": "lognormal", "median": 120, "sigma": draw.choice([0.1, 0.2, 0.5, 1.0])}
    query = {
        "window": {"kind": "tumbling", "size": "5s"},
        "aggregate": {"kind": "quantile", "q": draw.choice([0.5, 0.75, 0.95])},
    }
    return generated("Response times", seed, "90s", {"rate": "400/s", "delay": _NETWORK, "value": value}, query=query)


def orders(seed: int) -> pd.DataFrame:
    """Two kinds of order: how many come each second, and what each is worth."""
    draw = random.Random(seed)
    columns = {"per_second": [100, draw.randrange(20, 55, 5)], "value": [50, draw.randrange(150, 450, 50)]}
    return pd.DataFrame(columns, index=["quick", "slow"])


def rush_hour(seed: int) -> Table:
    """A network that is slow for a fifth of the scored time. The goal is in `score`."""
    draw = random.Random(f"rush hour {seed}")
    start = draw.randint(4, 10)
    phase = [{"from": f"{start}m", "delay": _NETWORK | {"median": "2s"}}, {"from": f"{start + 3}m", "delay": _NETWORK}]
    source = {"rate": "100/s", "delay": _NETWORK, "phase": phase}
    goal = {"tolerance": f"{draw.choice([2, 3, 5, 8, 12, 20])}%", "confidence": f"{draw.randint(87, 92)}%"}
    return generated("Rush hour", seed, "17m", source, score=goal | {"warmup": "1m", "cooldown": "1m"})


def poisson(seed: int) -> dict[str, float]:
    """A rate in events a second, and a mean delay in seconds."""
    draw = random.Random(seed)
    return {"rate": draw.randrange(20, 110, 10), "mean_delay": draw.randint(3, 9) / 10}


def numbered_trace(seed: int) -> pd.DataFrame:
    """The small trace, from one sender that numbers its events as they happen."""
    trace = small_trace(seed)
    return trace.assign(sequence=trace["event_time"].rank().astype(int))


def heartbeats(seed: int) -> pd.DataFrame:
    """Three senders. Each sends a heartbeat at 0 and at each multiple of `every`, which takes `delay` to arrive."""
    draw = random.Random(f"heartbeats {seed}")
    columns = {"every": draw.sample([3, 6, 7, 8, 9, 11, 13], 3), "delay": draw.sample(range(1, 10), 3)}
    return pd.DataFrame(columns, index=["north", "south", "west"])


def export(seed: int) -> pd.DataFrame:
    """A generated export from five meters. One has a wrong clock, and some rows were sent twice."""
    draw = random.Random(seed)
    meter: Table = {
        "rate": "3/s",
        "delay": _NETWORK,
        "value": {"kind": "normal", "mean": 20, "sd": 4},
        "retry": {"share": "2%", "after": "3s"},
    }
    meters = [meter | {"name": f"meter-{letter}"} for letter in "abcde"]
    draw.choice(meters)["skew"] = f"{draw.choice([-1, 1]) * draw.randint(3, 9)}s"
    stream = straggler.generate(generated("Meters", seed, "15m", *meters))
    start = pd.Timestamp("2024-03-04 09:00", tz="UTC") - pd.Timestamp(0, tz="UTC")
    return pd.DataFrame(
        {
            "reading": stream["id"],
            "meter": stream["source"],
            "taken": stream["event_time"] + start,
            "stored": stream["arrival_time"] + start,
            "litres": stream["value"].round(2),
        }
    )


def bad_clock(seed: int) -> Table:
    """A healthy source, and one that now and then stamps an event a day ahead."""
    scenario = _paced("A clock a day ahead", seed, 50)
    (healthy,) = scenario["stream"]["source"]
    broken = healthy | {"name": "broken", "rate": f"1/{10 * window_seconds(seed)}s", "timing": "regular", "skew": "1d"}
    scenario["stream"]["source"] = [healthy | {"name": "healthy"}, broken]
    return scenario
