"""`profile` and `tune`, through the command, so that their options are its flags and nothing else."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import warnings
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from . import _frames
from ._request import duration, of_frame, rows_for_lines

if TYPE_CHECKING:
    from ._request import Trace


def profile(trace: Trace, **flags: object) -> dict[str, Any]:
    """What `straggler profile --json` prints. Flags are keywords: `event_time="sent"`, `unit="ms"`."""
    return _command("profile", trace, flags)


def tune(trace: Trace, **flags: object) -> dict[str, Any]:
    """What `straggler tune --json` prints. Flags are keywords: `window="1s"`, `confidence="99%"`."""
    return _command("tune", trace, flags)


def _command(name: str, trace: Trace, flags: dict[str, object]) -> dict[str, Any]:
    path, csv = (os.fspath(trace), b"") if isinstance(trace, str | os.PathLike) else ("-", _frames.write(trace))
    arguments = [
        f"--{flag.replace('_', '-')}={duration(value) if isinstance(value, timedelta) else value}"
        for flag, value in flags.items()
        if value is not None
    ]
    command = [sys.executable, "-m", __package__, name, "--json", *arguments, "--", path]
    done = subprocess.run(command, input=csv, capture_output=True, check=False)
    said = done.stderr.decode(errors="replace")
    if done.returncode != 0:
        message = of_frame(said.rpartition("error: ")[2].partition("\n\nUsage:")[0].strip())
        raise (ValueError if done.returncode == 2 else RuntimeError)(message)
    answer: dict[str, Any] = json.loads(done.stdout)
    if csv and "warnings" in answer:
        answer["inferred"] = [of_frame(note) for note in answer["inferred"]]
        answer["warnings"] = [rows_for_lines(text.removeprefix("standard input: ")) for text in answer["warnings"]]
    # A profile's warnings are its subject, and are in the answer.
    for line in said.splitlines():
        if line.startswith("warning: ") and "warnings" not in answer:
            text = line.removeprefix("warning: ").removeprefix("standard input: ")
            warnings.warn(rows_for_lines(text) if csv else text, stacklevel=3)
    return answer
