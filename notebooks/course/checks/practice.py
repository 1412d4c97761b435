"""The checks of lessons 10 and 11. An answer can be a DataFrame or a class, which is recorded and then judged."""

import hashlib
from typing import Any

import pandas as pd
import straggler

from ..data import Table, bad_clock, export, ordinary, window_seconds
from .common import Exercise, Wrong, need, number, number_lists, run

_WAITS = ("100ms", "700ms")


def _median_delays(frame: pd.DataFrame) -> "pd.Series[float]":
    delays: pd.Series[float] = (frame["stored"] - frame["taken"]).dt.total_seconds()
    return delays.groupby(frame["meter"]).median()


def _wrong_clock(answer: object, seed: int) -> None:
    delays = _median_delays(export(seed))
    need(isinstance(answer, str) and answer in delays.index, f"Give one of {list(delays.index)}.")
    need(answer == delays.abs().idxmax(), "That meter's delays are ordinary. Compare the median delay of each.")


def _arrivals(frame: pd.DataFrame) -> str:
    """A hash of each reading with its arrival time, which stands for thousands of rows in the file to hand in."""
    nanoseconds = frame["stored"].dt.as_unit("ns").astype("int64")
    return hashlib.sha256(repr(sorted(zip(frame["reading"], nanoseconds.tolist(), strict=True))).encode()).hexdigest()


def _record_repair(answer: object, seed: int) -> object:
    raw = export(seed)
    if not isinstance(answer, pd.DataFrame) or not set(raw.columns) <= set(answer.columns):
        raise Wrong("Give a DataFrame with the export's columns.")
    need(answer["reading"].is_unique, "Some readings still come twice. A repeat differs in `stored`.")
    need(set(answer["reading"]) == set(raw["reading"]), "Keep one row for each reading, from every meter.")
    before = raw.drop_duplicates("reading").set_index("reading")
    shifts = (answer.set_index("reading")["taken"] - before["taken"]).dt.total_seconds()
    need(shifts.notna().all(), "Every reading needs a `taken`.")
    return {"arrivals": _arrivals(answer), "shifts": shifts.groupby(before["meter"]).median().to_dict()}


def _repair(answer: object, seed: int) -> None:
    if not isinstance(answer, dict) or not isinstance(shifts := answer.get("shifts"), dict):
        raise Wrong("Give a DataFrame with the export's columns.")
    first = export(seed).sort_values("stored").drop_duplicates("reading")
    need(answer.get("arrivals") == _arrivals(first), "Keep each reading's first arrival, and leave `stored` as it is.")
    for meter, delay in _median_delays(first).items():
        need(
            0 <= delay - number(shifts.get(meter)) <= 0.5,
            "One meter's delays still stand out. Shift its `taken`, and mind the sign.",
        )


def _tuned_bound(answer: object, seed: int) -> None:
    given = number(answer)
    roles = {"event_time": "taken", "arrival_time": "stored", "value": "litres", "id": "reading"}
    goal = {"window": "5s", "aggregate": "sum", "tolerance": "2%", "confidence": "90%"}
    bound = straggler.tune(export(seed), **roles, **goal, engine="flink")["both_halves"]["bound_s"]
    need(
        abs(given - bound) <= 0.01,
        f"Too {'long' if given > bound else 'short'}. Use the export as it came, and give the whole goal. "
        "Name the value and id columns, and no source column. Leave out the margin.",
    )


def _class(answer: object) -> type[straggler.Handler]:
    if not (isinstance(answer, type) and issubclass(answer, straggler.Handler)):
        raise Wrong("Give the name of your handler's class, with no quotes and no brackets.")
    return answer


def _results(scenario: Table, handler: Table) -> list[list[Any]]:
    """Each emission as its window's end, its own time, its value, and 1 if it is a flush."""
    rows = run(scenario, handler, detail=True).emissions
    columns = [rows["end_ns"], rows["at_ns"], rows["value"], (rows["kind"] == "flush").astype(int)]
    return [list(row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _recorded(answer: object) -> list[list[float]]:
    return number_lists(answer, 4, "what `course.check` records of a handler")


def _same_as(built_in: Table, parameter: str, hint: str) -> Exercise:
    """The student's class must publish exactly what a built-in handler does."""

    def record(answer: object, seed: int) -> object:
        return {wait: _results(ordinary(seed), {"kind": _class(answer), parameter: wait}) for wait in _WAITS}

    def describe(emission: list[float]) -> str:
        end, at, value, is_flush = emission
        kind = "flush" if is_flush else "result"
        return f"a {kind} of {value:g} for the window ending at {end / 1e9:g} s, at {at / 1e9:.3f} s"

    def judge(answer: object, seed: int) -> None:
        if not isinstance(answer, dict):
            raise Wrong("Give the name of your handler's class, with no quotes and no brackets.")
        for wait in _WAITS:
            got, wanted = _recorded(answer.get(wait)), _results(ordinary(seed), built_in | {parameter: wait})
            for own, other in zip(got, wanted, strict=False):
                if own != other:
                    raise Wrong(f"The built-in handler emits {describe(other)}. Yours emits {describe(own)}. {hint}")
            need(len(got) == len(wanted), f"Yours makes {len(got)} emissions, the built-in one {len(wanted)}. {hint}")

    return Exercise(judge, record)


def _record_survivor(answer: object, seed: int) -> object:
    straggler.check_causality(bad_clock(seed), handlers=[_class(answer)])
    return _results(bad_clock(seed), {"kind": answer})


def _survivor(answer: object, seed: int) -> None:
    # Any handler would do for the truth. This one never reaches the windows of the day after.
    windows = run(bad_clock(seed), {"kind": "timeout", "wait": 0}).windows
    scored = windows[windows["scored"]]
    truths = dict(zip(scored["end_ns"].tolist(), scored["truth"].tolist(), strict=True))
    first = {int(end): (at, value, is_flush) for end, at, value, is_flush in reversed(_recorded(answer))}
    answered = {end: first[end] for end in truths if end in first}
    need(
        not any(is_flush for _, _, is_flush in answered.values()),
        "Some windows never close. Keep the watermark moving.",
    )
    within = sum(abs(value - truths[end]) <= 0.01 * truths[end] for end, (_, value, _) in answered.items()) / len(
        truths
    )
    need(within >= 0.95, f"Only {within:.1%} of first results are within 1%. Can one stamp drag your watermark?")
    latency = sum(at - end for end, (at, _, _) in answered.items()) / len(answered) / straggler.SECOND
    need(latency < 3 * window_seconds(seed), f"The mean latency is {latency:.2f} s. Wait less.")


EXERCISES = {
    "10.1": Exercise(_wrong_clock),
    "10.2": Exercise(_repair, _record_repair),
    "10.3": Exercise(_tuned_bound),
    "11.1": _same_as(
        {"kind": "watermark", "strict": True},
        "bound",
        "Compare each event with `operator.watermark`, and still advance it.",
    ),
    "11.2": _same_as(
        {"kind": "k-slack"},
        "slack",
        "Advance to the time of each event that you release. Empty the buffer in `on_stop`.",
    ),
    "11.3": Exercise(_survivor, _record_survivor),
}
