"""A scenario with all that goes with it, in a form that can be sent to another process."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from . import _frames, _native
from ._handler import Handler, HandlerClass, declare, kind_name

if TYPE_CHECKING:
    import pandas as pd

    class ArrowStream(Protocol):
        def __arrow_c_stream__(self, requested_schema: Any = None, /) -> object: ...

    Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
    Trace = Paths | pd.DataFrame | ArrowStream

Scenario = str | os.PathLike[str] | Mapping[str, Any]
Handlers = Iterable[Mapping[str, Any] | type[Handler]]


def duration(value: timedelta) -> str:
    return f"{value // timedelta(microseconds=1) * 1000 + getattr(value, 'nanoseconds', 0)}ns"


def paths(trace: object) -> list[str] | None:
    """The files, folders or globs that a trace names, or None if it is not given as paths."""
    items = trace if isinstance(trace, list | tuple) else [trace]
    named = [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
    return named if len(named) == len(items) else None


class Request:
    """The extension module reads its attributes."""

    def __init__(
        self,
        scenario: Scenario,
        trace: Trace | None,
        handlers: Handlers,
        overrides: Mapping[str, Any] | None,
    ) -> None:
        self.by_kind: dict[str, type[Handler]] = {}
        self.path = None if isinstance(scenario, Mapping) else Path(scenario)
        self.scenario = self._json(scenario) if isinstance(scenario, Mapping) else ""
        self.handlers = self._json([each if isinstance(each, Mapping) else {"kind": each} for each in handlers])
        self.overrides = [(key, self._json(value)) for key, value in (overrides or {}).items()]
        self.frame = None
        if (given := paths(trace)) is not None:
            full = [Path(path).absolute() for path in given]
            self.overrides.append(("trace.path", self._json(full[0] if len(full) == 1 else full)))
        elif trace is not None:
            self.frame = _frames.table(trace)
        self.classes: list[HandlerClass] = [declare(handler) for handler in self.by_kind.values()]

    def _json(self, value: object) -> str:
        return json.dumps(value, default=self._plain, allow_nan=False)

    def _plain(self, value: Any) -> object:
        if isinstance(value, type) and issubclass(value, Handler):
            if self.by_kind.setdefault(kind_name(value), value) is not value:
                raise ValueError(f"two handler classes are named {value.__name__}. Rename one")
            return kind_name(value)
        if isinstance(value, Handler):
            raise TypeError(f"give the class {type(value).__name__} and not an object of it: each run makes its own")
        if isinstance(value, timedelta):
            return duration(value)
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return dict(value)
        if hasattr(value, "tolist"):
            return value.tolist()
        if isinstance(value, range):
            return list(value)
        raise TypeError(f"a scenario cannot hold {value!r}. Use text, numbers, lists, dicts and subclasses of Handler")

    def plan(self, threads: int | None = None) -> _native.Plan:
        if threads is not None and threads < 1:
            raise ValueError("`threads` must be 1 or more")
        # Handlers in Python take turns at the interpreter, and more threads only add to the queue.
        return _native.Plan(self, threads or (1 if self.by_kind else 0))
