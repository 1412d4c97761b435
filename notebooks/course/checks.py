"""The checks of the exercises. Each raises `_Wrong` with a hint, or returns."""

import math
import warnings
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import pandas as pd
import straggler

from .data import (
    BINS,
    SMALL,
    Table,
    bad_clock,
    dashboard,
    dying_sensor,
    export,
    generated,
    ladder,
    orders,
    poisson,
    response_times,
    rush_hour,
    small_trace,
)


def check(exercise: str, answer: object, seed: int) -> None:
    """Print whether an answer is right, with a hint if it is not. No answer makes this raise."""
    judge = _CHECKS[exercise]
    if answer is None:
        print(f"Exercise {exercise}: not answered yet.")
        return
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            judge(answer, seed)
    except _Wrong as hint:
        print(f"Exercise {exercise}: wrong. {hint}")
    except Exception as error:  # An answer can be the student's own code, which may raise anything.
        print(f"Exercise {exercise}: wrong. It did not run. {type(error).__name__}: {error}")
    else:
        print(f"Exercise {exercise}: right.")


class _Wrong(Exception):
    pass


def _need(condition: object, hint: str) -> None:
    if not condition:
        raise _Wrong(hint)


def _number(answer: object) -> float:
    if isinstance(answer, bool) or not isinstance(answer, Real) or not math.isfinite(answer):
        raise _Wrong("Give a plain number, with no unit and no quotes.")
    return float(answer)


def _numbers(answer: object) -> list[float]:
    if not isinstance(answer, list | tuple | pd.Series | pd.Index):
        raise _Wrong("Give a list of numbers, in square brackets.")
    return [_number(item) for item in answer]


def _table(answer: object) -> Table:
    if not isinstance(answer, Mapping) or "kind" not in answer:
        raise _Wrong('Give a dict with a "kind" and its parameters.')
    return dict(answer)


def _class(answer: object) -> type[straggler.Handler]:
    if not (isinstance(answer, type) and issubclass(answer, straggler.Handler)):
        raise _Wrong("Give the name of your handler's class, with no quotes and no brackets.")
    return answer


def _run(scenario: Table, handler: Table, trace: pd.DataFrame | None = None, detail: bool = False) -> straggler.Results:
    results = straggler.run(scenario, trace=trace, handlers=[handler], detail=detail, plots=False)
    _need(len(results.summary) == 1, "Give one value for each parameter, not a list or a range.")
    return results


def _scores(scenario: Table, handler: Table, trace: pd.DataFrame | None = None) -> "pd.Series[Any]":
    return _run(scenario, handler, trace).summary.iloc[0]


def _published(seed: int, handler: Table) -> pd.DataFrame:
    """The emissions for the window [10, 20) of the small trace."""
    emissions = _run(SMALL, handler, small_trace(seed), detail=True).emissions
    return emissions[emissions["start_ns"] == 10 * straggler.SECOND]


def _out_of_order(answer: object, seed: int) -> None:
    count = _scores(SMALL, {"kind": "processing-time"}, small_trace(seed))["out_of_order"]
    _need(_number(answer) <= count, "Too many. An event that sets a new largest event time is in order, however slow.")
    _need(_number(answer) == count, "Too few. Compare each event time with all those above it, not just the last.")


def _by_arrival(answer: object, seed: int) -> None:
    result = _published(seed, {"kind": "processing-time"}).iloc[0]
    _need(_number(answer) != result["truth"], "That is the truth. This handler never looks at the event time.")
    _need(_number(answer) == result["value"], "Go by arrival time. The window includes 10 and excludes 20.")


def _slow_but_ordered(answer: object, seed: int) -> None:
    source = {"rate": "100/s", "delay": _table(answer)}
    events = straggler.generate(generated("Your law", seed, "1m", source))
    least = (events["arrival_time"] - events["event_time"]).min().total_seconds()
    _need(least >= 5, f"The shortest delay is {least:.3f} s. Every delay must be 5 s or more.")
    behind = (events["event_time"] < events["event_time"].cummax()).mean()
    _need(behind == 0, f"{behind:.1%} of events are out of order. What lets one event overtake another?")


def _dropped_rows(answer: object, seed: int) -> None:
    events = _run(SMALL, {"kind": "watermark", "bound": "2s"}, small_trace(seed), detail=True).events
    dropped, given = set(events[events["fate"] == "dropped"]["row"]), set(_numbers(answer))
    _need(given <= dropped, "You list a row that counts. An event behind the watermark counts if its window is open.")
    _need(given == dropped, "A row is missing. A window closes as soon as the watermark equals its end.")


def _least_bound(answer: object, seed: int) -> None:
    def drops(bound: float) -> bool:
        return bool(_scores(SMALL, {"kind": "watermark", "bound": f"{bound:.0f}s"}, small_trace(seed))["dropped"])

    bound = _number(answer)
    _need(bound >= 0 and bound.is_integer(), "Give a whole number of seconds, 0 or more.")
    _need(not drops(bound), "That still drops an event. Its window must be open when it arrives: W < end.")
    _need(drops(bound - 1), "That drops nothing, but so does less. Measure from the window's end, not the event.")


def _idle(answer: object, seed: int) -> None:
    _need(isinstance(answer, str), 'Give a duration in quotes, such as "90s".')
    scores = _scores(dying_sensor(seed), {"kind": "watermark", "bound": "500ms", "scope": "source", "idle": answer})
    _need(scores["dropped"] == 0, f"Dropped events: {scores['dropped']:.0f}. The sensor counts as idle while it lives.")
    _need(
        scores["flushed"] == 0 and scores["latency_p99_s"] < 20,
        "Some windows wait 20 s or more. The dead sensor holds the watermark back for too long.",
    )


def _revisions(answer: object, seed: int) -> None:
    values, given = _published(seed, {"kind": "speculation"})["value"].tolist(), _numbers(answer)
    _need(given[:1] == values[:1], "The first value is off. It is the sum so far when an event time reaches 20.")
    _need(len(given) == len(values), "The length is off. Each late event of this window adds one value.")
    _need(given == values, "A correction holds the window's whole new sum, not the change.")


def _policies(answer: object, seed: int) -> None:
    if not isinstance(answer, Mapping) or set(answer) != {"billing", "leaderboard", "regulator"}:
        raise _Wrong('Give a dict with the keys "billing", "leaderboard" and "regulator".')
    for user, policy, hint in [
        ("billing", "forward", "which policy keeps the total right and speaks of each day only once?"),
        ("leaderboard", "correct", "which policy repairs a window the moment a late event arrives?"),
        ("regulator", "quarantine", "which policy collects late events, and reports them on a schedule?"),
    ]:
        _need(answer[user] == policy, f"For {user}: {hint}")


def _calm_dashboard(answer: object, seed: int) -> None:
    scores = _scores(dashboard(seed), _table(answer))
    latency, exact = scores["latency_mean_s"], scores["final_exact"]
    _need(latency < 0.3, f"The mean latency is {latency:.2f} s. Answer sooner.")
    _need(exact >= 0.99, f"Only {exact:.1%} of windows end exact. Are late events corrected, and for long enough?")
    _need(scores["revisions"] <= 600, f"It makes {scores['revisions']:.0f} revisions. Let each carry more events.")
    _need(scores["peak_state"] <= 40, f"It keeps {scores['peak_state']:.0f} entries. Let it forget old windows.")


def _chain_ladder(answer: object, seed: int) -> None:
    counts = ladder(seed)
    old, seen = counts.iloc[:-1], counts["seen"].iloc[-1]
    _need(_number(answer) > seen, "More events are on their way, so the estimate must exceed the count so far.")
    estimate = seen * old["final"].sum() / old["seen"].sum()
    _need(abs(_number(answer) - estimate) <= 1, "Find the share seen in the four old windows together. Divide by it.")


def _fewest_bins(answer: object, seed: int) -> None:
    def error(bins: int) -> float:
        return float(_scores(response_times(seed), {"kind": "histogram", "wait": "5s", "bins": bins})["first_error"])

    _need(_number(answer) in BINS, f"Choose one of {BINS}.")
    given = int(_number(answer))
    _need(error(given) < 0.01, f"The mean error is {error(given):.2%}. Narrower bins would lower it.")
    _need(all(error(bins) >= 0.01 for bins in BINS if bins < given), "That is accurate enough, but so are fewer bins.")


def _bias(answer: object, seed: int) -> None:
    kinds = orders(seed)
    truth = (kinds["per_second"] * kinds["value"]).sum()
    ratio = kinds["per_second"].sum() * kinds["value"].iloc[0] / truth
    _need(0 < _number(answer) < 1, "Expect a ratio between 0 and 1: the orders in flight are worth more than the rest.")
    _need(abs(_number(answer) - ratio) <= 0.02, "The handler gets the number of orders right. At what value each?")


def _least_wait(answer: object, seed: int) -> None:
    def meets(wait: float) -> bool:
        scenario = SMALL | {"score": {"tolerance": "25%"}}
        return bool(
            _scores(scenario, {"kind": "timeout", "wait": f"{wait:.0f}s"}, small_trace(seed))["first_within"] == 1
        )

    wait = _number(answer)
    _need(wait >= 0 and wait.is_integer(), "Give a whole number of seconds, 0 or more.")
    _need(wait <= 12, "That is longer than any delay in the trace.")
    _need(meets(wait), "A window is still over 25% short. Add up what has arrived by its end plus the wait.")
    _need(not meets(wait - 1), "That meets the goal, but so does less. A window may miss a quarter of its sum.")


def _adapt(answer: object, seed: int) -> None:
    scores = _scores(rush_hour(seed), _table(answer))
    within, latency = scores["first_within"], scores["latency_mean_s"]
    _need(within >= 0.9, f"Only {within:.1%} of first results are within 5%. Does it wait longer in the rush?")
    _need(latency < 3, f"The mean latency is {latency:.2f} s. Does it wait less outside the rush? Do you ask too much?")


def _poisson_wait(answer: object, seed: int) -> None:
    rate, mean = poisson(seed).values()
    _need(_number(answer) >= 0, "A wait cannot be negative. Check the sign of the logarithm.")
    complete = math.exp(-rate * mean * math.exp(-_number(answer) / mean) * (1 - math.exp(-1 / mean)))
    _need(abs(complete - 0.95) <= 0.002, f"That makes {complete:.1%} complete. Find m from exp(-m) = 0.95, then w.")


def _median_delays(frame: pd.DataFrame) -> "pd.Series[float]":
    delays: pd.Series[float] = (frame["stored"] - frame["taken"]).dt.total_seconds()
    return delays.groupby(frame["meter"]).median()


def _wrong_clock(answer: object, seed: int) -> None:
    delays = _median_delays(export(seed))
    _need(isinstance(answer, str) and answer in delays.index, f"Give one of {list(delays.index)}.")
    _need(answer == delays.abs().idxmax(), "That meter's delays are ordinary. Compare the median delay of each.")


def _repair(answer: object, seed: int) -> None:
    raw = export(seed)
    if not isinstance(answer, pd.DataFrame) or not set(raw.columns) <= set(answer.columns):
        raise _Wrong("Give a DataFrame with the export's columns.")
    _need(answer["reading"].is_unique, "Some readings still come twice. A repeat differs in `stored`.")
    _need(set(answer["reading"]) == set(raw["reading"]), "Keep one row for each reading, from every meter.")
    first = raw.groupby("reading")["stored"].min()
    kept = answer.set_index("reading")["stored"].reindex(first.index)
    _need((kept == first).all(), "Keep the first arrival of each reading, and leave `stored` as it is.")
    delays = _median_delays(answer)
    _need(delays.between(0, 0.5).all(), "One meter's delays still stand out. Shift its `taken`, and mind the sign.")


def _tuned_bound(answer: object, seed: int) -> None:
    given = _number(answer)
    roles = {"event_time": "taken", "arrival_time": "stored", "value": "litres", "id": "reading"}
    bound = straggler.tune(export(seed), window="5s", aggregate="sum", tolerance="2%", confidence="90%", **roles)
    _need(
        abs(given - bound["bound_s"]) <= 0.01,
        f"Too {'long' if given > bound['bound_s'] else 'short'}. Use the export as it came, give the whole goal, "
        "and name the value and id columns.",
    )


def _same_emissions(seed: int, mine: Table, built_in: Table, hint: str) -> None:
    def emissions(handler: Table) -> list[tuple[Any, ...]]:
        frame = _run(dashboard(seed), handler, detail=True).emissions
        return list(frame[["end_ns", "at_ns", "kind", "value"]].itertuples(index=False, name=None))

    got, wanted = emissions(mine), emissions(built_in)
    for (end, at, kind, value), other in zip(wanted, got, strict=False):
        _need(
            (end, at, kind, value) == other,
            f"The built-in handler emits a {kind} of {value:g} for the window ending at {end / 1e9:g} s, "
            f"at {at / 1e9:.3f} s. Yours emits a {other[2]} of {other[3]:g} at {other[1] / 1e9:.3f} s. {hint}",
        )
    _need(len(got) == len(wanted), f"Yours makes {len(got)} emissions, and the built-in one {len(wanted)}. {hint}")


def _strict(answer: object, seed: int) -> None:
    for bound in ("100ms", "700ms"):
        built_in = {"kind": "watermark", "bound": bound, "strict": True}
        hint = "Compare each event with `operator.watermark`, and still advance it."
        _same_emissions(seed, {"kind": _class(answer), "bound": bound}, built_in, hint)


def _buffer(answer: object, seed: int) -> None:
    for slack in ("100ms", "700ms"):
        hint = "Advance to the time of each event that you release. Empty the buffer in `on_stop`."
        _same_emissions(seed, {"kind": _class(answer), "slack": slack}, {"kind": "k-slack", "slack": slack}, hint)


def _survivor(answer: object, seed: int) -> None:
    straggler.check_causality(bad_clock(seed), handlers=[_class(answer)])
    scores = _scores(bad_clock(seed), {"kind": answer})
    within, latency = scores["first_within"], scores["latency_mean_s"]
    _need(scores["flushed"] == 0, "Some windows never close. Keep the watermark moving.")
    _need(within >= 0.95, f"Only {within:.1%} of first results are within 1%. Can one stamp drag your watermark?")
    _need(latency < 3, f"The mean latency is {latency:.2f} s. Wait less.")


_CHECKS: dict[str, Callable[[object, int], None]] = {
    "1.1": _out_of_order,
    "1.2": _by_arrival,
    "1.3": _slow_but_ordered,
    "2.1": _dropped_rows,
    "2.2": _least_bound,
    "2.3": _idle,
    "3.1": _revisions,
    "3.2": _policies,
    "3.3": _calm_dashboard,
    "4.1": _chain_ladder,
    "4.2": _fewest_bins,
    "4.3": _bias,
    "5.1": _least_wait,
    "5.2": _adapt,
    "5.3": _poisson_wait,
    "6.1": _wrong_clock,
    "6.2": _repair,
    "6.3": _tuned_bound,
    "7.1": _strict,
    "7.2": _buffer,
    "7.3": _survivor,
}
