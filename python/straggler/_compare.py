"""Each handler at its best, against a baseline."""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Iterable
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from . import _frames, _native
from ._results import Figure, Results, unwrapped

if TYPE_CHECKING:
    import pandas as pd

Run = str | PathLike[str] | Results


class Comparison:
    """What `straggler compare` writes. Printing it gives the table that the command shows."""

    def __init__(self, native: _native.Comparison) -> None:
        self._native = native

    def __repr__(self) -> str:
        return self._native.text()

    def _repr_html_(self) -> str:
        return unwrapped(self._native.text())

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each scenario, variant and handler."""
        return _frames.read(self._native.csv())

    @property
    def markdown(self) -> str:
        return self._native.markdown()

    @property
    def latex(self) -> str:
        return self._native.latex()

    @cached_property
    def figure(self) -> Figure:
        return Figure(self._native.svg())

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the same files as `straggler compare --out`."""
        self._native.write(Path(folder))


def compare(runs: Run | Iterable[Run], *, baseline: str | None = None, size: str | None = None) -> Comparison:
    """Set each handler's fastest setting that is accurate enough against the baseline's, with paired intervals.

    Args:
        runs: Result folders, or what `run` gave back.
        baseline: A handler, as the column `handler` names it. By default, each workload's fastest.
        size: The figure's width: `slide`, `page` or `column`. By default a column, or a page for many workloads.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folders = []
        for number, run in enumerate([runs] if isinstance(runs, str | PathLike | Results) else runs, 1):
            if isinstance(run, Results):
                folders.append(Path(scratch, f"run-{number}"))
                run._native.write_tables(folders[-1])
            else:
                folders.append(Path(run))
        native = _native.Comparison(folders, baseline, size)
    for warning in native.warnings():
        warnings.warn(warning, stacklevel=2)
    return Comparison(native)
