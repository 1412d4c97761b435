"""The marks of one handed-in file. The file is read as data, and nothing in it is run or believed."""

import json
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import straggler

from ..answers import FORMAT, MEDIA_TYPE, valid_seed
from ..checks import EXERCISES, Wrong, exercises_of
from ..lessons import LESSONS
from . import challenges

LARGEST_FILE = 50_000_000


@dataclass
class Marks:
    student: str = ""
    seed: int | None = None
    work: str = ""
    points: int | None = None
    """`None` if the file could not be marked. `notes` then says why."""
    out_of: int | None = None
    verdicts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def mark(path: Path) -> Marks:
    marks = Marks()
    try:
        record = _read(path)
        marks.student = record["student"].strip()
        marks.seed = valid_seed(record.get("seed"))
        if "attempt" in record:
            _mark_challenge(record, marks.seed, marks)
        else:
            _mark_lesson(record, marks.seed, marks)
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


def _mark_lesson(record: dict[str, Any], seed: int, marks: Marks) -> None:
    lesson, answers = record.get("lesson"), record["answers"]
    if type(lesson) is not int or lesson not in LESSONS:
        raise ValueError(f"its `lesson` is not a number from 1 to {len(LESSONS)}")
    marks.work = f"lesson {lesson}"
    if not isinstance(answers, dict):
        raise ValueError("its `answers` are not listed by exercise")
    marks.verdicts = [_verdict(name, answers.get(name), seed) for name in exercises_of(lesson)]
    marks.points, marks.out_of = marks.verdicts.count("right"), len(marks.verdicts)
    if record.get("version") != straggler.__version__:
        marks.notes.append(f"made with Straggler {record.get('version')}, and marked with {straggler.__version__}")


def _verdict(exercise: str, answer: object, seed: int) -> str:
    if answer is None:
        return "blank"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            EXERCISES[exercise].judge(answer, seed)
    except (Wrong, ValueError, OverflowError):  # The simulator refuses a bad setting with a ValueError.
        return "wrong"
    return "right"


def _mark_challenge(record: dict[str, Any], seed: int, marks: Marks) -> None:
    attempt = record["attempt"]
    if not isinstance(attempt, dict) or not isinstance(attempt.get("challenge"), str):
        raise ValueError("its `attempt` names no challenge")
    marks.work = attempt["challenge"]
    marks.points, marks.out_of = challenges.points(seed, attempt), 100
    if record.get("points") != marks.points:
        marks.notes.append(f"the file claims {record.get('points')} points")
    if marks.work == "meet-the-goal" and attempt["round"] > 1:
        marks.notes.append(f"this was try {attempt['round']}")
