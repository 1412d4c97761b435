"""What the lessons import: the exercises' data, their checks, and a short table of scores."""

import pandas as pd
import straggler

from .checks import check
from .data import (
    BINS,
    SMALL,
    bad_clock,
    dashboard,
    dying_sensor,
    export,
    ladder,
    orders,
    poisson,
    response_times,
    rush_hour,
    small_trace,
)

__all__ = [
    "BINS",
    "SMALL",
    "bad_clock",
    "check",
    "dashboard",
    "dying_sensor",
    "export",
    "ladder",
    "orders",
    "poisson",
    "response_times",
    "rush_hour",
    "small_trace",
    "table",
]


def table(results: straggler.Results, *scores: str) -> pd.DataFrame:
    """Some scores of each setting, rounded for reading."""
    counts = dict.fromkeys(["dropped", "revisions", "peak_state", "work"], 1)
    return results.summary.set_index("setting")[list(scores)].round(4).round(counts)
