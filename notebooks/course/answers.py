"""The student's side of the exercises: checking an answer, and writing the file to hand in."""

import itertools
import json
import os
import shutil
import sysconfig
import traceback
import warnings
from numbers import Integral
from pathlib import Path
from typing import Any

import straggler

from .checks import EXERCISES, Wrong, exercises_of
from .lessons import LESSONS

FORMAT = 1
MEDIA_TYPE = "application/vnd.straggler.answers+json"
LARGEST_SEED = 2**32 - 1
"""The playground takes no more, and a student has one seed for both tracks."""

# The last answer that was checked, for each seed and exercise.
_checked: dict[tuple[int, str], object] = {}


def valid_seed(seed: object) -> int:
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) <= LARGEST_SEED:
        raise ValueError(f"the seed must be a whole number from 0 to {LARGEST_SEED:,}, with no quotes")
    return int(seed)


def check(exercise: str, answer: object, seed: int) -> None:
    """Print whether an answer is right, with a hint if it is not, and remember it for `hand_in`."""
    if exercise not in EXERCISES:
        raise ValueError(f'there is no exercise {exercise!r}. Give its number in quotes, such as "1.2"')
    slot = (valid_seed(seed), exercise)
    if answer is None:
        print(f"Exercise {exercise}: not answered yet.")
        return
    # An answer that cannot even be recorded is handed in as a wrong one.
    _checked[slot] = "(not understood)"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            _checked[slot] = EXERCISES[exercise].record(answer, slot[0])
            EXERCISES[exercise].judge(_checked[slot], slot[0])
    except Wrong as hint:
        print(f"Exercise {exercise}: wrong. {hint}")
    except Exception as error:  # An answer can be the student's own code, which may raise anything.
        print(f"Exercise {exercise}: wrong. It did not run. {type(error).__name__}: {error}")
        for frame in _own_frames(error):
            print(f"  In `{frame.name}`, line {frame.lineno}: {frame.line}")
    else:
        print(f"Exercise {exercise}: right.")


def _own_frames(error: Exception) -> list[traceback.FrameSummary]:
    """The lines of the student's own code that led to an error, outermost first."""
    libraries = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]
    libraries += [Path(file).resolve().parent for file in (__file__, straggler.__file__)]
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not any(map(Path(frame.filename).resolve().is_relative_to, libraries))]
    # Compiled libraries have frames with no text. An endless recursion has a thousand frames.
    return [frame for frame in own if frame.line][-3:]


class Receipt:
    """What `hand_in` shows. It carries the answers, so a saved notebook can be handed in too."""

    def __init__(self, text: str, record: dict[str, Any] | None = None) -> None:
        self.text = text
        self.record = record

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        return {"text/plain": self.text} | ({MEDIA_TYPE: self.record} if self.record else {})

    def __repr__(self) -> str:
        return self.text


def hand_in(lesson: int, student: str, seed: int) -> Receipt:
    """Write the last checked answer to each exercise of a lesson to a file in the current folder.

    A kernel forgets when it restarts. So an exercise that it has not checked keeps the answer that the file has.
    """
    if lesson not in LESSONS:
        raise ValueError(f"there is no lesson {lesson!r}. Give a number from 1 to {len(LESSONS)}")
    if not isinstance(student, str):
        raise ValueError('put your name or number in quotes, as in STUDENT = "Ada Lovelace"')
    seed = valid_seed(seed)
    if not student.strip():
        return Receipt("Nothing is saved yet. Set STUDENT in the first code cell, run it, and run this cell again.")
    path = Path(f"lesson-{lesson:02}-{seed}.json")
    try:
        return _save(path, lesson, student.strip(), seed)
    except OSError as error:
        raise OSError(
            f"cannot save {path}: {error.strerror}. An earlier file is unchanged. Check that the disk has room and "
            "that you may write here, and run this cell again"
        ) from None


def _save(path: Path, lesson: int, student: str, seed: int) -> Receipt:
    lines = [f"Hand in the file {path}. It is beside this notebook."]
    earlier = _earlier(path, lesson, seed)
    if earlier is None and path.exists():
        names = (path.with_suffix(f".damaged-{number}") for number in itertools.count(1))
        copy = shutil.copyfile(path, next(name for name in names if not name.exists()))
        lines.append(f"The earlier file could not be read as your answers. It is kept as {copy}.")
    if earlier and earlier.get("student") != student:
        lines.append(f"Its name was {earlier.get('student')!r}, and is now {student!r}.")
    saved = earlier["answers"] if earlier else {}
    answers = {name: _checked.get((seed, name), saved.get(name)) for name in exercises_of(lesson)}
    if kept := [name for name, answer in answers.items() if answer is not None and (seed, name) not in _checked]:
        lines.append(f"It keeps the earlier answer to {', '.join(kept)}.")
    if blank := [name for name, answer in answers.items() if answer is None]:
        lines.append(f"It has no answer to {', '.join(blank)}. To add one, run its cell, and then this cell again.")
    record = {
        "program": "straggler",
        "version": straggler.__version__,
        "format": FORMAT,
        "student": student,
        "seed": seed,
        "lesson": lesson,
        "answers": answers,
    }
    _replace(path, json.dumps(record) + "\n")
    return Receipt("\n".join(lines), record)


def _earlier(path: Path, lesson: int, seed: int) -> dict[str, Any] | None:
    """What the file holds, if that is answers to this lesson on this seed."""
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        fits = (record["lesson"], record["seed"]) == (lesson, seed) and isinstance(record["answers"], dict)
    except (FileNotFoundError, ValueError, RecursionError, KeyError, TypeError):
        return None
    return record if fits else None


def _replace(path: Path, text: str) -> None:
    """Whatever fails, the file is either the old one or the new one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
