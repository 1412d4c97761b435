"""The checks of lessons 1 to 6: the two clocks and the five families."""

import math
from collections.abc import Callable
from functools import cache

import pandas as pd
import straggler

from ..cases import POOLS, drawn
from ..data import (
    BINS,
    SMALL,
    Table,
    dashboard,
    dying_sensor,
    generated,
    heartbeats,
    ladder,
    least_delay,
    numbered_trace,
    orders,
    poisson,
    response_times,
    rush_hour,
    slow_sink,
    small_trace,
    window_seconds,
)
from .common import Exercise, Wrong, marked, need, number, numbers, run, scores, setting, whole


def _published(trace: pd.DataFrame, handler: Table) -> pd.DataFrame:
    """The emissions for the window [10, 20)."""
    emissions = run(SMALL, handler, trace, detail=True).emissions
    return emissions[emissions["start_ns"] == 10 * straggler.SECOND]


def _out_of_order(answer: object, seed: int) -> None:
    count = scores(SMALL, {"kind": "processing-time"}, small_trace(seed))["out_of_order"]
    need(number(answer) <= count, "Too many. An event that sets a new largest event time is in order, however slow.")
    need(number(answer) == count, "Too few. Compare each event time with all those above it, not just the last.")


def _by_arrival(answer: object, seed: int) -> None:
    result = _published(small_trace(seed), {"kind": "processing-time"}).iloc[0]
    need(number(answer) != result["truth"], "That is the truth. This handler never looks at the event time.")
    need(number(answer) == result["value"], "Go by arrival time. The window includes 10 and excludes 20.")


def _slow_but_ordered(answer: object, seed: int) -> None:
    law, least = setting(answer), least_delay(seed)
    # Another law could name a file, and marking would then read it.
    need(law["kind"] in ("uniform", "constant", "exponential"), "Choose one of the three laws.")
    events = straggler.generate(generated("Your law", seed, "20s", {"rate": "100/s", "delay": law}))
    delays = (events["arrival_time"] - events["event_time"]).dt.total_seconds()
    need(
        delays.between(least, least + 1).all(),
        f"The delays run from {delays.min():.3f} to {delays.max():.3f} s. Keep them between {least} and {least + 1} s.",
    )
    behind = (events["event_time"] < events["event_time"].cummax()).mean()
    need(behind == 0, f"{behind:.1%} of events are out of order. What lets one event overtake another?")


def _dropped_rows(answer: object, seed: int) -> None:
    events = run(SMALL, {"kind": "watermark", "bound": "2s"}, small_trace(seed), detail=True).events
    dropped, given = set(events[events["fate"] == "dropped"]["row"]), set(numbers(answer))
    need(given <= dropped, "You list a row that counts. An event behind the watermark counts if its window is open.")
    need(given == dropped, "A row is missing. A window closes as soon as the watermark equals its end.")


def _least_bound(answer: object, seed: int) -> None:
    def drops(bound: int) -> bool:
        return bool(scores(SMALL, {"kind": "watermark", "bound": f"{bound}s"}, small_trace(seed))["dropped"])

    bound = whole(answer, "seconds", most=12)
    need(not drops(bound), "That still drops an event. Its window must be open when it arrives: W < end.")
    need(drops(bound - 1), "That drops nothing, but so does less. Measure from the window's end, not the event.")


def _idle(answer: object, seed: int, stream: int) -> None:
    need(isinstance(answer, str), 'Give a duration in quotes, such as "90s".')
    handler = {"kind": "watermark", "bound": "500ms", "scope": "source", "idle": answer}
    got = scores(dying_sensor(seed) | {"seed": stream}, handler)
    need(got["dropped"] == 0, f"Dropped events: {got['dropped']:.0f}. The sensor counts as idle while it lives.")
    need(
        got["flushed"] == 0 and got["latency_p99_s"] < 20,
        "Some windows wait 20 s or more. The dead sensor holds the watermark back for too long.",
    )


def _revisions(answer: object, seed: int) -> None:
    values, given = _published(small_trace(seed), {"kind": "speculation"})["value"].tolist(), numbers(answer)
    need(given[:1] == values[:1], "The first value is off. It is the sum so far when an event time reaches 20.")
    need(len(given) == len(values), "The length is off. Each late event of this window adds one value.")
    need(given == values, "A correction holds the window's whole new sum, not the change.")


def _choices(exercise: str) -> Callable[[object, int], None]:
    def judge(answer: object, seed: int) -> None:
        cases, names = drawn(exercise, seed), sorted({case.choice for case in POOLS[exercise]})
        if not isinstance(answer, list) or len(answer) != len(cases) or any(item not in names for item in answer):
            raise Wrong(f"Give a list of {len(cases)} names, each one of {names}.")
        for place, (given, case) in enumerate(zip(answer, cases, strict=True), 1):
            need(given == case.choice, f"For case {place}: {case.hint}")

    return judge


def _calm_dashboard(answer: object, seed: int, stream: int) -> None:
    got = scores(dashboard(seed) | {"seed": stream}, setting(answer))
    latency, exact = got["latency_mean_s"], got["final_exact"]
    need(latency < 0.3 * window_seconds(seed), f"The mean latency is {latency:.2f} s. Answer sooner.")
    need(exact >= 0.99, f"Only {exact:.1%} of windows end exact. Are late events corrected, and for long enough?")
    need(got["revisions"] <= 600, f"It makes {got['revisions']:.0f} revisions. Let each carry more events.")
    need(got["peak_state"] <= 40, f"It keeps {got['peak_state']:.0f} entries. Let it forget old windows.")


def _keeps_up(answer: object, seed: int, stream: int) -> None:
    got, size = scores(slow_sink(seed) | {"seed": stream}, setting(answer)), window_seconds(seed)
    latency, settle, exact = got["latency_mean_s"], got["settle_mean_s"], got["final_exact"]
    need(got["load"] <= 0.8, f"The load is {got['load']:.1%}. Write less often.")
    need(latency < 0.6 * size, f"The mean latency is {latency:.2f} s. Which remedy lets the first result go at once?")
    need(exact >= 0.99, f"Only {exact:.1%} of windows end exact. Are late events corrected, and for long enough?")
    need(settle < 2 * size, f"Windows settle after {settle:.2f} s. Corrections are held back for too long.")


def _chain_ladder(answer: object, seed: int) -> None:
    counts = ladder(seed)
    old, seen = counts.iloc[:-1], counts["seen"].iloc[-1]
    need(number(answer) > seen, "More events are on their way, so the estimate must exceed the count so far.")
    estimate = seen * old["final"].sum() / old["seen"].sum()
    need(abs(number(answer) - estimate) <= 1, "Find the share seen in the four old windows together. Divide by it.")


def _fewest_bins(answer: object, seed: int) -> None:
    def error(bins: int) -> float:
        return float(scores(response_times(seed), {"kind": "histogram", "wait": "5s", "bins": bins})["first_error"])

    need(number(answer) in BINS, f"Choose one of {BINS}.")
    given = int(number(answer))
    need(error(given) < 0.01, f"The mean error is {error(given):.2%}. Narrower bins would lower it.")
    need(all(error(bins) >= 0.01 for bins in BINS if bins < given), "That is accurate enough, but so are fewer bins.")


def _bias(answer: object, seed: int) -> None:
    kinds = orders(seed)
    truth = (kinds["per_second"] * kinds["value"]).sum()
    ratio = kinds["per_second"].sum() * kinds["value"].iloc[0] / truth
    need(0 < number(answer) < 1, "Expect a ratio between 0 and 1: the orders in flight are worth more than the rest.")
    need(abs(number(answer) - ratio) <= 0.02, "The handler gets the number of orders right. At what value each?")


def _useful_intervals(answer: object, seed: int, stream: int) -> None:
    handler = setting(answer)
    need(handler["kind"] == "histogram", 'Give a "histogram" handler.')
    results = run(dashboard(seed) | {"seed": stream}, handler)
    got, windows = results.summary.iloc[0], results.windows.query("scored")
    width = (windows["first_high"] - windows["first_low"]).mean()
    need(windows["first_low"].notna().mean() > 0.9, "Many results have no interval. Leave compensation on.")
    need(got["waiting_mean_s"] < 0.8 * window_seconds(seed), f"It waits {got['waiting_mean_s']:.2f} s. Answer sooner.")
    need(got["coverage"] >= 0.85, f"Only {got['coverage']:.1%} of the intervals hold the truth. Ask for more.")
    need(width <= 4.5, f"The mean width is {width:.2f}. Can you wait longer, or ask for less?")


def _least_wait(answer: object, seed: int) -> None:
    def meets(wait: int) -> bool:
        scenario = SMALL | {"score": {"tolerance": "25%"}}
        return bool(scores(scenario, {"kind": "timeout", "wait": f"{wait}s"}, small_trace(seed))["first_within"] == 1)

    wait = whole(answer, "seconds", most=12)
    need(meets(wait), "A window is still over 25% short. Add up what has arrived by its end plus the wait.")
    need(not meets(wait - 1), "That meets the goal, but so does less. A window may miss a quarter of its sum.")


def _confidence(seed: int) -> float:
    return int(rush_hour(seed)["score"]["confidence"].removesuffix("%")) / 100


@cache
def _best_timeout(seed: int) -> float:
    fixed = run(rush_hour(seed), {"kind": "timeout", "wait": [f"{wait}s" for wait in range(1, 21)]}).summary
    return float(fixed[fixed["first_within"] >= _confidence(seed)]["latency_mean_s"].min())


def _adapt(answer: object, seed: int, stream: int) -> None:
    got, goal = scores(rush_hour(seed) | {"seed": stream}, setting(answer)), _confidence(seed)
    within, latency = got["first_within"], got["latency_mean_s"]
    need(
        within >= goal, f"Only {within:.1%} of first results are within the tolerance. Does it wait longer in the rush?"
    )
    need(
        latency < _best_timeout(seed) / 2,
        f"The mean latency is {latency:.2f} s. Does it wait less outside the rush? Do you ask too much?",
    )


def _poisson_wait(answer: object, seed: int) -> None:
    rate, mean = poisson(seed).values()
    need(number(answer) >= 0, "A wait cannot be negative. Check the sign of the logarithm.")
    complete = math.exp(-rate * mean * math.exp(-number(answer) / mean) * (1 - math.exp(-1 / mean)))
    need(abs(complete - 0.95) <= 0.002, f"That makes {complete:.1%} complete. Find m from exp(-m) = 0.95, then w.")


def _gap_free(answer: object, seed: int) -> None:
    closed = _published(numbered_trace(seed), {"kind": "sequence"})["at_ns"].iloc[0] / straggler.SECOND
    need(
        number(answer) >= closed,
        "Too early. It needs an event time of 20 or more, and every number below that event's.",
    )
    need(number(answer) == closed, "Too late. Once it has an event time of 20 or more, higher numbers do not matter.")


def _slowest_heartbeat(answer: object, seed: int) -> None:
    rows = [(15, 15, "north", False), (99, 99, "north", False)]
    for sender, (every, delay) in heartbeats(seed).iterrows():
        rows += [(time, time + delay, str(sender), True) for time in range(0, 60, every)]
    trace = pd.DataFrame(rows, columns=["event_time", "arrival_time", "source", "heartbeat"])
    scenario = SMALL | {"trace": {"unit": "s", "heartbeat": "heartbeat", "value": ""}}
    closed = run(scenario, {"kind": "heartbeat"}, trace, detail=True).emissions["at_ns"].iloc[0] / straggler.SECOND
    need(number(answer) >= closed, "Too early. A heartbeat that shows 20 or more must have arrived from every sender.")
    need(number(answer) == closed, "Too late. For each sender, take its first heartbeat that shows 20 or more.")


EXERCISES = {
    "1.1": Exercise(_out_of_order),
    "1.2": Exercise(_by_arrival),
    "1.3": Exercise(_slow_but_ordered),
    "2.1": Exercise(_dropped_rows),
    "2.2": Exercise(_least_bound),
    "2.3": marked(_idle),
    "3.1": Exercise(_revisions),
    "3.2": Exercise(_choices("3.2")),
    "3.3": marked(_calm_dashboard),
    "3.4": marked(_keeps_up),
    "4.1": Exercise(_chain_ladder),
    "4.2": Exercise(_fewest_bins),
    "4.3": Exercise(_bias),
    "4.4": marked(_useful_intervals),
    "5.1": Exercise(_least_wait),
    "5.2": marked(_adapt),
    "5.3": Exercise(_poisson_wait),
    "6.1": Exercise(_gap_free),
    "6.2": Exercise(_slowest_heartbeat),
    "6.3": Exercise(_choices("6.3")),
}
