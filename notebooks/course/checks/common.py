"""What an exercise is, and the steps that many checks share."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import straggler

from ..data import Table

CHECKED_STREAMS = 10

OnStream = Callable[[object, int, int], None]
"""Judges a setting, given the student's seed, which chooses the scenario, and another, which draws its stream."""


class Wrong(Exception):
    """The answer is wrong. The message is a hint that does not give the right one away."""


def plain(answer: object, seed: int) -> object:
    """An answer as JSON would hold it. Students' numbers and lists often come from pandas."""

    def convert(value: Any) -> object:
        if isinstance(value, set | range):
            return sorted(value)
        if hasattr(value, "tolist"):
            return value.tolist()
        raise TypeError

    try:
        return json.loads(json.dumps(answer, default=convert, allow_nan=False))
    except (TypeError, ValueError):
        raise Wrong("Give the answer in the form that the comment beside it asks for.") from None


@dataclass(frozen=True)
class Exercise:
    """A check has two steps, so that marking never needs a student's code.

    `record` runs on the student's machine, and turns the answer into plain data. For a handler class, that is what
    the handler published. `judge` takes such data and the seed, and raises `Wrong` unless it is right.

    Only an exercise with `on_stream` earns a mark. Any other answer can be looked up or edited, and is practice.
    """

    judge: Callable[[object, int], None]
    record: Callable[[object, int], object] = plain
    on_stream: OnStream | None = None


def marked(on_stream: OnStream) -> Exercise:
    """An exercise whose answer is a setting. Its check takes many streams, so that a lucky setting does not pass."""

    def judge(answer: object, seed: int) -> None:
        on_stream(answer, seed, seed)
        for other in range(1, CHECKED_STREAMS):
            stream = (other << 32) + seed
            try:
                on_stream(answer, seed, stream)
            except Wrong as hint:
                raise Wrong(f'It works on your stream, but not with `set={{"seed": {stream}}}`. {hint}') from None

    return Exercise(judge, on_stream=on_stream)


def need(condition: object, hint: str) -> None:
    if not condition:
        raise Wrong(hint)


def number(answer: object) -> float:
    if isinstance(answer, bool) or not isinstance(answer, int | float) or not math.isfinite(answer):
        raise Wrong("Give a plain number, with no unit and no quotes.")
    return float(answer)


def whole(answer: object, unit: str, most: int) -> int:
    given = number(answer)
    need(given >= 0 and given.is_integer(), f"Give a whole number of {unit}, 0 or more.")
    need(given <= most, "That is longer than any delay in the data.")
    return int(given)


def numbers(answer: object) -> list[float]:
    if not isinstance(answer, list):
        raise Wrong("Give a list of numbers, in square brackets.")
    return [number(item) for item in answer]


def number_lists(answer: object, length: int, example: str) -> list[list[float]]:
    if not isinstance(answer, list) or not all(isinstance(item, list) and len(item) == length for item in answer):
        raise Wrong(f"Give a list of lists, each with {length} numbers, such as {example}.")
    return [numbers(item) for item in answer]


def setting(answer: object) -> Table:
    """A handler or a delay law, with no sweep in it."""
    if not isinstance(answer, dict) or "kind" not in answer:
        raise Wrong('Give a dict with a "kind" and its parameters.')
    single = all(isinstance(value, str | int | float) for value in answer.values())
    need(single, "Give one value for each parameter, not a list or a range.")
    return answer


def run(scenario: Table, handler: Table, trace: pd.DataFrame | None = None, detail: bool = False) -> straggler.Results:
    return straggler.run(scenario, trace=trace, handlers=[handler], detail=detail, plots=False, threads=1)


def scores(scenario: Table, handler: Table, trace: pd.DataFrame | None = None) -> "pd.Series[Any]":
    return run(scenario, handler, trace).summary.iloc[0]
