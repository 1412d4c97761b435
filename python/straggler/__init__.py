"""A deterministic simulator that shows what each way of handling out-of-order events costs.

    results = straggler.run("scenarios/compare.toml")
    results.summary
    results.plot("tradeoff")

Bad input raises `ValueError`, and any other failure `RuntimeError`.
"""

from . import _native
from ._compare import Comparison, compare
from ._handler import MILLISECOND, SECOND, Duration, Handler, Share
from ._native import Event, Load, Operator, Window
from ._results import Explanation, Figure, Results
from ._scenarios import check_causality, explain, generate, run
from ._traces import profile, tune

__version__ = _native.VERSION

__all__ = [
    "MILLISECOND",
    "SECOND",
    "Comparison",
    "Duration",
    "Event",
    "Explanation",
    "Figure",
    "Handler",
    "Load",
    "Operator",
    "Results",
    "Share",
    "Window",
    "check_causality",
    "compare",
    "explain",
    "generate",
    "profile",
    "run",
    "tune",
]
