"""The points of a playground challenge, worked out again by the same code as in the page."""

import json
from typing import Any

from straggler._native import challenge_points

from .secret import draws

MARKED = "meet-the-goal"
"""The other challenges can be replayed, edited or looked up, so they are practice."""

# One round of ten streams leaves much to chance.
_ROUNDS = 10
_LAST_ROUND = 1_000_000

# What the page lets a player enter for "Meet the goal". The engine itself would take any handler.
_ENTRANTS = [
    ("timeout", "wait"),
    ("watermark", "bound"),
    ("k-slack", "slack"),
    ("histogram", "wait"),
    ("percentile", "percentile"),
]


def points(seed: int, attempt: dict[str, Any], secret: str) -> int:
    """Out of 100. Raises `ValueError` for an attempt that the page could not have saved."""
    if attempt["challenge"] != MARKED:
        return _played(seed, attempt)
    if (attempt.get("kind"), attempt.get("parameter")) not in _ENTRANTS:
        raise ValueError("the challenge does not offer that handler")
    rounds = [1 + draw % _LAST_ROUND for draw in draws(secret, MARKED, _ROUNDS)]
    return round(sum(_played(seed, attempt | {"round": number}) for number in rounds) / _ROUNDS)


def _played(seed: int, attempt: dict[str, Any]) -> int:
    earned = challenge_points(seed, json.dumps(attempt))
    if earned is None:
        raise ValueError("the attempt is not finished")
    return earned
