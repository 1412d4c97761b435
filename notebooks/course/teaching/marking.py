"""The marks of one handed-in file. The file is read as data, and nothing in it is run or believed."""

import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import straggler

from ..answers import FORMAT, MEDIA_TYPE, valid_seed
from ..checks import EXERCISES, Wrong, exercises_of
from ..lessons import LESSONS
from . import challenges
from .secret import draws

LARGEST_FILE = 50_000_000

# The student's check asks for every stream. This asks for far less, so that chance does not take the mark away.
STREAMS = 25
STREAMS_TO_PASS = 10


@dataclass
class Marks:
    student: str = ""
    seed: int | None = None
    work: str = ""
    points: int | None = None
    out_of: int | None = None
    practice: str = ""
    """How the work that earns no mark went, such as "2 of 3"."""
    verdicts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        """If it is "broken", `notes` says why."""
        return "marked" if self.points is not None else "practice" if self.practice else "broken"


def mark(path: Path, secret: str) -> Marks:
    marks = Marks()
    try:
        record = _read(path)
        marks.student = record["student"].strip()
        marks.seed = valid_seed(record.get("seed"))
        if "attempt" in record:
            _mark_challenge(record, marks.seed, secret, marks)
        else:
            _mark_lesson(record, marks.seed, secret, marks)
    except OSError as error:
        marks.notes.append(f"the file cannot be read: {error.strerror}")
    except Exception as error:  # Whatever is wrong with one file, the rest of the class is still to be marked.
        marks.notes.append(str(error) or type(error).__name__)
    return marks


def _read(path: Path) -> dict[str, Any]:
    if path.is_symlink() or not path.is_file():
        raise ValueError("it is not an ordinary file")
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"the file is over {LARGEST_FILE // 1_000_000} MB")
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise ValueError("the file is not JSON, or is cut short") from None
    if isinstance(record, dict) and "cells" in record:
        record = _saved_in_notebook(record)
    if not isinstance(record, dict) or not ("attempt" in record or "answers" in record):
        raise ValueError("the file has no answers to a lesson, and no attempt at a challenge")
    if record.get("format") != FORMAT:
        raise ValueError(f"its `format` is not {FORMAT}")
    if not isinstance(record.get("student"), str):
        raise ValueError("its `student` is not text")
    return record


def _saved_in_notebook(notebook: dict[str, Any]) -> object:
    try:
        shown = [output.get("data", {}) for cell in notebook["cells"] for output in cell.get("outputs", [])]
        records = [data[MEDIA_TYPE] for data in shown if MEDIA_TYPE in data]
    except (AttributeError, TypeError):
        raise ValueError("the notebook is damaged") from None
    if not records:
        raise ValueError("the notebook was saved without running its `hand_in` cell with a name")
    return records[-1]


def _mark_lesson(record: dict[str, Any], seed: int, secret: str, marks: Marks) -> None:
    lesson, answers = record.get("lesson"), record["answers"]
    if type(lesson) is not int or lesson not in LESSONS:
        raise ValueError(f"its `lesson` is not a number from 1 to {len(LESSONS)}")
    marks.work = f"lesson {lesson}"
    if not isinstance(answers, dict):
        raise ValueError("its `answers` are not listed by exercise")
    verdicts = {name: _verdict(name, answers.get(name), seed, secret) for name in exercises_of(lesson)}
    counted = [verdict for name, verdict in verdicts.items() if EXERCISES[name].on_stream]
    practised = [verdict for name, verdict in verdicts.items() if not EXERCISES[name].on_stream]
    marks.verdicts = [said if EXERCISES[name].on_stream else f"practice: {said}" for name, said in verdicts.items()]
    marks.practice = f"{practised.count('right')} of {len(practised)}"
    if counted:
        marks.points, marks.out_of = counted.count("right"), len(counted)
    if absent := [name for name in verdicts if name not in answers]:
        marks.notes.append(f"the file does not list {', '.join(absent)}, so it may be from an earlier edition")
    if record.get("version") != straggler.__version__:
        marks.notes.append(f"made with Straggler {record.get('version')}, and marked with {straggler.__version__}")


def _verdict(name: str, answer: object, seed: int, secret: str) -> str:
    if answer is None:
        return "blank"
    exercise = EXERCISES[name]
    if exercise.on_stream is None:
        return "right" if _passes(exercise.judge, answer, seed) else "wrong"
    passed = 0
    for stream in draws(secret, name, STREAMS):
        passed += _passes(exercise.on_stream, answer, seed, stream)
        if passed == STREAMS_TO_PASS:
            return "right"
    return "wrong"


def _passes(judge: Callable[..., None], answer: object, *seeds: int) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            judge(answer, *seeds)
    except (Wrong, ValueError, OverflowError):  # The simulator refuses a bad setting with a ValueError.
        return False
    return True


def _mark_challenge(record: dict[str, Any], seed: int, secret: str, marks: Marks) -> None:
    attempt = record["attempt"]
    if not isinstance(attempt, dict) or not isinstance(attempt.get("challenge"), str):
        raise ValueError("its `attempt` names no challenge")
    marks.work = attempt["challenge"]
    points = challenges.points(seed, attempt, secret)
    if marks.work == challenges.MARKED:
        marks.points, marks.out_of = points, 100
        return
    marks.practice = f"{points} of 100"
    if record.get("points") != points:
        marks.notes.append(f"the file claims {record.get('points')} points")
