"""A folder of handed-in files, as a CSV with one row for each."""

import csv
import multiprocessing
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, TimeoutError
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from ..checks import exercises_of
from ..lessons import LESSONS
from . import secret
from .marking import Marks, mark

SECONDS_PER_FILE = 120.0
_MOST_EXERCISES = max(len(exercises_of(lesson)) for lesson in LESSONS)
_LONGEST_CELL = 500
COLUMNS = [
    *("file", "student", "seed", "work", "status", "points", "out_of"),
    *(f"exercise_{place + 1}" for place in range(_MOST_EXERCISES)),
    *("practice", "notes"),
]


def write(folder: Path, out: Path, seconds_per_file: float = SECONDS_PER_FILE) -> list[Marks]:
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. Name the one that holds the handed-in files")
    if out.exists():
        raise ValueError(f"{out} exists, and may hold your own changes. Name a new file, or remove it")
    if not out.parent.is_dir():
        raise ValueError(f"there is no folder {out.parent} for the gradebook. Make it first")
    paths = _handed_in(folder)
    if not paths:
        raise ValueError(f"{folder} has no files. Name the folder that holds the handed-in ones")
    marked = list(_mark_all(paths, secret.load(), seconds_per_file))
    _note_oddities(marked)
    # Excel needs the byte-order mark to read names as UTF-8.
    with out.open("x", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for path, marks in zip(paths, marked, strict=True):
            writer.writerow(_row(path.relative_to(folder).as_posix(), marks))
    return marked


def _handed_in(folder: Path) -> list[Path]:
    """All files at any depth, but not what Jupyter and archivers leave behind."""

    def is_hidden(path: Path) -> bool:
        return any(part.startswith(".") or part == "__MACOSX" for part in path.relative_to(folder).parts)

    return sorted(path for path in folder.rglob("*") if not is_hidden(path) and not path.is_dir())


def _mark_all(paths: list[Path], key: str, seconds: float) -> Iterator[Marks]:
    """Marks in another process, because students choose the simulator's settings, and only a process can be stopped."""
    left = paths[::-1]
    while left:
        others = set(multiprocessing.active_children())
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            # Starting up is not charged to the first file.
            worker.submit(Marks).result()
            try:
                while left:
                    yield worker.submit(mark, left.pop(), key).result(seconds)
            except TimeoutError:
                yield Marks(notes=[f"marking it took over {seconds:g} s"])
            except BrokenProcessPool:
                yield Marks(notes=["marking it crashed the simulator"])
            finally:
                for process in set(multiprocessing.active_children()) - others:
                    process.kill()


def _note_oddities(marked: list[Marks]) -> None:
    """What no single file shows: a seed that is borrowed or changed, and work that came twice."""
    scored = [marks for marks in marked if marks.status != "broken"]
    students, seeds = defaultdict(set), defaultdict(set)
    for marks in scored:
        students[marks.seed].add(marks.student)
        seeds[marks.student].add(marks.seed)
    copies = Counter((marks.student, marks.work) for marks in scored)
    for marks in scored:
        if not marks.student:
            marks.notes.append("it has no name")
            continue
        if len(students[marks.seed] - {""}) > 1:
            marks.notes.append("another student has this seed")
        if len(seeds[marks.student]) > 1:
            marks.notes.append("this name has several seeds")
        if copies[marks.student, marks.work] > 1:
            marks.notes.append("this work was handed in more than once")


def _row(file: str, marks: Marks) -> list[object]:
    verdicts = marks.verdicts + [""] * (_MOST_EXERCISES - len(marks.verdicts))
    cells = [file, marks.student, marks.seed, marks.work, marks.status, marks.points, marks.out_of, *verdicts]
    return [
        as_text(cell) if isinstance(cell, str) else cell for cell in [*cells, marks.practice, ". ".join(marks.notes)]
    ]


def as_text(cell: str) -> str:
    """Text that no spreadsheet runs: `=1+1` becomes `'=1+1`.

    In many countries a spreadsheet splits cells at semicolons, so a formula could also start after one.
    """
    line = "".join(letter if letter.isprintable() else " " for letter in cell[:_LONGEST_CELL])
    return re.sub(r"""(^|;)(?=[ "]*[-=+@＝＋－＠])""", r"\1'", line)
