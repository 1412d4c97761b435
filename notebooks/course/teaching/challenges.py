"""The points of a playground challenge, worked out again by the same code as in the page."""

import json
from typing import Any

from straggler._native import challenge_points

# What the page lets a player enter for "Meet the goal". The engine itself would take any handler.
_ENTRANTS = [
    ("timeout", "wait"),
    ("watermark", "bound"),
    ("k-slack", "slack"),
    ("histogram", "wait"),
    ("percentile", "percentile"),
]


def points(seed: int, attempt: dict[str, Any]) -> int:
    """Out of 100. Raises `ValueError` for an attempt that the page could not have saved."""
    if attempt.get("challenge") == "meet-the-goal" and (attempt.get("kind"), attempt.get("parameter")) not in _ENTRANTS:
        raise ValueError("the challenge does not offer that handler")
    if not 0 <= seed < 2**32:
        raise ValueError("the page has no such seed")
    earned = challenge_points(seed, json.dumps(attempt))
    if earned is None:
        raise ValueError("the attempt is not finished")
    return earned
