"""A scenario with all that goes with it, in a form that can be sent to another process."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _frames, _native
from ._handler import Handler, declare, kind_name

if TYPE_CHECKING:
    import pandas as pd

    Trace = str | os.PathLike[str] | pd.DataFrame

Scenario = str | os.PathLike[str] | Mapping[str, Any]
Handlers = Iterable[Mapping[str, Any] | type[Handler]]


def duration(value: timedelta) -> str:
    return f"{value // timedelta(microseconds=1) * 1000 + getattr(value, 'nanoseconds', 0)}ns"


class Request:
    def __init__(
        self,
        scenario: Scenario,
        trace: Trace | None,
        handlers: Handlers,
        overrides: Mapping[str, Any] | None,
    ) -> None:
        self.classes: dict[str, type[Handler]] = {}
        if isinstance(scenario, Mapping):
            self.source: tuple[Path | None, str] = (None, self._json(scenario))
        else:
            self.source = (Path(scenario), "")
        self.handlers = self._json([each if isinstance(each, Mapping) else {"kind": each} for each in handlers])
        self.overrides = [(key, self._json(value)) for key, value in (overrides or {}).items()]
        self.trace = None
        if isinstance(trace, str | os.PathLike):
            self.overrides.append(("trace.path", self._json(Path(trace).absolute())))
        elif trace is not None:
            self.trace = _frames.write(trace)

    def _json(self, value: object) -> str:
        return json.dumps(value, default=self._plain, allow_nan=False)

    def _plain(self, value: Any) -> object:
        if isinstance(value, type) and issubclass(value, Handler):
            if self.classes.setdefault(kind_name(value), value) is not value:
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

    def native(self, *overrides: tuple[str, str]) -> _native.Request:
        kinds = [declare(handler) for handler in self.classes.values()]
        return (*self.source, self.handlers, [*self.overrides, *overrides], kinds)

    def plan(self, threads: int | None = None) -> _native.Plan:
        if threads is not None and threads < 1:
            raise ValueError("`threads` must be 1 or more")
        # Handlers in Python take turns at the interpreter, and more threads only add to the queue.
        threads = threads or (1 if self.classes else 0)
        if self.trace is None:
            return _native.Plan(self.native(), threads)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "DataFrame.csv")
            path.write_bytes(self.trace)
            try:
                return _native.Plan(self.native(("trace.path", json.dumps(str(path)))), threads)
            except ValueError as error:
                if str(path) not in str(error):
                    raise
                raise ValueError(of_frame(str(error))) from None


def of_frame(message: str) -> str:
    """Speaks of the DataFrame and its rows, and not of the file that carried it."""
    named, count = re.subn(r"^(.*DataFrame\.csv|standard input)(, line 1\b)?", "the DataFrame", message)
    return rows_for_lines(named) if count else message


def rows_for_lines(message: str) -> str:
    """Rows count from 0, as in `iloc`, and the header took the first line."""
    return re.sub(r"\bline (\d+)", lambda found: f"row {int(found[1]) - 2}", message)
