"""`profile` and `tune`. Their keywords are the command's flags."""

from __future__ import annotations

import json
import warnings
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from . import _frames, _native
from ._request import duration, paths

if TYPE_CHECKING:
    from ._request import Trace


def profile(trace: Trace, **flags: object) -> dict[str, Any]:
    """What `straggler profile --json` prints. Flags are keywords: `event_time="sent"`, `where=["op!=r"]`."""
    reply = _native.profile(_given(trace), _keywords(flags))
    answer: dict[str, Any] = json.loads(reply["json"])
    # A profile's warnings are its subject, and so are in the answer.
    return answer | {"warnings": reply["warnings"]}


def tune(trace: Trace, **flags: object) -> dict[str, Any]:
    """What `straggler tune --json` prints. Flags are keywords: `window="1s"`, `confidence="99%"`."""
    reply = _native.tune(_given(trace), _keywords(flags))
    for warning in reply["warnings"]:
        warnings.warn(warning, stacklevel=2)
    answer: dict[str, Any] = json.loads(reply["json"])
    return answer


def _given(trace: Trace) -> object:
    named = paths(trace)
    return _frames.table(trace) if named is None else named


def _keywords(flags: dict[str, object]) -> list[tuple[str, str]]:
    return [
        (flag.replace("-", "_").removesuffix("_"), duration(value) if isinstance(value, timedelta) else str(value))
        for flag, values in flags.items()
        for value in (values if isinstance(values, list | tuple) else [values])
        if value is not None
    ]
