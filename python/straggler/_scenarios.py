"""Running, checking and explaining scenarios."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _frames, _native
from ._request import Handlers, Request, Scenario
from ._results import Explanation, Figure, Results

if TYPE_CHECKING:
    import pandas as pd

    from ._request import Trace


def run(
    scenario: Scenario,
    *,
    trace: Trace | None = None,
    handlers: Handlers = (),
    set: Mapping[str, Any] | None = None,
    detail: bool = False,
    plots: bool = True,
    threads: int | None = None,
    executor: Executor | None = None,
    shards: int | None = None,
) -> Results:
    """Compare the handlers of a scenario.

    Args:
        scenario: A scenario file, or a dict with the same keys. A `kind` may be a subclass of `Handler`.
        trace: What to replay: a path, a list of paths, or a table of pandas, Polars, pyarrow or DuckDB.
            The scenario's `trace` table then names only columns and units.
        handlers: More `[[handler]]` tables, after the scenario's own.
        set: Dotted keys to change, as with `--set`.
        detail: Keep every emission and every event's fate.
        plots: Whether there are plots and a report. What they need is recorded only when one is asked for.
        threads: How many threads to use, here or in each shard. The results are the same.
        executor: Run shards on this, such as a process pool or Dask's `client.get_executor()`.
        shards: How many shards to make; by default as many as this machine has cores.
    """
    request = Request(scenario, trace, handlers, set)
    plan = _checked(request, threads)
    if executor is not None:
        count = os.cpu_count() if shards is None else shards
        native = _run_shards(plan, request, (detail, plots), threads, executor, count)
    elif shards is not None:
        raise ValueError("`shards` needs an `executor` to run them on. Give one")
    else:
        native = plan.run(detail, plots)
    for warning in native.warnings():
        warnings.warn(warning, stacklevel=2)
    return Results(native, plan.notes(), plan)


def check_causality(
    scenario: Scenario,
    *,
    trace: Trace | None = None,
    handlers: Handlers = (),
    set: Mapping[str, Any] | None = None,
) -> None:
    """Raise `RuntimeError` unless every setting emits the same, up to the cut, on streams that are cut short.

    A handler that knows the whole stream beforehand, such as from an earlier run, cannot be told from a lucky one.
    """
    _checked(Request(scenario, trace, handlers, set)).check_causality()


def explain(
    scenario: Scenario,
    *,
    trace: Trace | None = None,
    handlers: Handlers = (),
    set: Mapping[str, Any] | None = None,
    setting: str | None = None,
    window: str | None = None,
    key: str | None = None,
) -> Explanation:
    """Show a small stream step by step, or why one window is wrong or slow, as `straggler explain` does."""
    told = _checked(Request(scenario, trace, handlers, set)).explain(setting, window, key)
    lanes = Figure(told["lanes"]) if told["lanes"] else None
    return Explanation(told["text"], [Figure(svg) for svg in told["figures"]], lanes)


def generate(scenario: Scenario, *, set: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """The first replication's stream, in arrival order."""
    csv, remarks = _native.generate(Request(scenario, None, (), set))
    for warning in remarks:
        warnings.warn(warning, stacklevel=2)
    return _frames.read_stream(csv)


def _checked(request: Request, threads: int | None = None) -> _native.Plan:
    plan = request.plan(threads)
    for warning in plan.warnings():
        warnings.warn(warning, stacklevel=3)
    return plan


def _run_shard(request: Request, flags: tuple[bool, bool], threads: int | None, shard: str) -> dict[str, bytes]:
    """The shard's files come back as bytes, so workers need no folder in common."""
    with tempfile.TemporaryDirectory() as folder:
        request.plan(threads).run_shard(*flags, shard, Path(folder))
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def _run_shards(
    plan: _native.Plan,
    request: Request,
    flags: tuple[bool, bool],
    threads: int | None,
    executor: Executor,
    count: int | None,
) -> _native.Results:
    if count is None or count < 1:
        raise ValueError("`shards` must be 1 or more")
    futures = [executor.submit(_run_shard, request, flags, threads, f"{index}/{count}") for index in range(count)]
    with tempfile.TemporaryDirectory() as root:
        folders = [Path(root, f"shard-{index}") for index in range(count)]
        try:
            for folder, future in zip(folders, futures, strict=True):
                folder.mkdir()
                for name, contents in future.result().items():
                    (folder / name).write_bytes(contents)
        finally:
            for future in futures:
                future.cancel()
        return plan.merge(folders)
