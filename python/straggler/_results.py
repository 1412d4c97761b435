"""What a run gives back."""

from __future__ import annotations

import html
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from . import _frames, _native

if TYPE_CHECKING:
    import pandas as pd


class Figure:
    """A plot. It shows by itself in a notebook."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    @cached_property
    def png(self) -> bytes:
        return _native.png(self.svg)

    @cached_property
    def pdf(self) -> bytes:
        return _native.pdf(self.svg)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png, {"width": 1000}

    def __repr__(self) -> str:
        return "<straggler.Figure>"


class Explanation:
    """The step table or the story of a window as `text`, with one of `figures` for each setting."""

    def __init__(self, text: str, figures: list[Figure], lanes: Figure | None = None) -> None:
        self.text = text
        self.figures = figures
        self.lanes = lanes
        """What each setting published, side by side. It is `None` if the stream has no window."""

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return unwrapped(self.text)


class Results:
    """The tables and plots of a run. Printing it gives the table that `straggler run` shows."""

    def __init__(self, native: _native.Results, notes: list[str], plan: _native.Plan) -> None:
        self._native = native
        self._plan = plan
        self.notes = notes
        """What was inferred about the trace, such as the unit of its times."""

    def __repr__(self) -> str:
        return self._native.text()

    def _repr_html_(self) -> str:
        return unwrapped(self._native.text())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each variant and setting."""
        return self._table("summary.csv")

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row for each variant, setting and replication."""
        return self._table("runs.csv")

    @cached_property
    def hindsight(self) -> pd.DataFrame:
        """The corners of the hindsight bound."""
        return self._table("hindsight.csv")

    @cached_property
    def hindsight_within(self) -> pd.DataFrame:
        """The corners of the hindsight bound on the share of first results within the tolerance."""
        return self._table("hindsight_within.csv")

    @cached_property
    def windows(self) -> pd.DataFrame:
        """The table that a consumer would hold: one row for each window.

        After a run without `detail=True`, this runs the scenario once more and keeps only the windows.
        """
        try:
            return _frames.read(self._native.table("windows.csv"))
        except KeyError:
            return _frames.read(self._plan.windows())

    @cached_property
    def emissions(self) -> pd.DataFrame:
        """Every emission, after a run with `detail=True`."""
        return self._table("emissions.csv")

    @cached_property
    def events(self) -> pd.DataFrame:
        """Every event's fate, after a run with `detail=True`."""
        return self._table("events.csv")

    @property
    def plots(self) -> list[str]:
        """The names that `plot` takes."""
        return self._native.figure_names()

    def plot(self, name: str = "tradeoff", *, size: str | None = None) -> Figure:
        """`size` is `slide`, `page` or `column`; by default that of the scenario."""
        svg = self._native.figure(name, size)
        if svg is None:
            remedy = f"Choose one of: {', '.join(self.plots)}" if self.plots else "Run with plots=True"
            raise ValueError(f"these results have no plot `{name}`. {remedy}")
        return Figure(svg)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the same files as `straggler run --out`, `report.html` among them."""
        self._native.write(Path(folder))

    def _table(self, name: str) -> pd.DataFrame:
        try:
            csv = self._native.table(name)
        except KeyError:
            raise ValueError(f"these results have no {name}. Run with detail=True") from None
        return _frames.read(csv)


def unwrapped(text: str) -> str:
    """A notebook would fold a table's long lines."""
    style = "font-family: monospace; white-space: pre; overflow-x: auto; word-wrap: normal"
    return f'<pre style="{style}">{html.escape(text)}</pre>'
