"""The lecturer's command line."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from ..lessons import LESSONS
from . import edition, gradebook, secret, slides


def main() -> int:
    arguments = _parser().parse_args()
    try:
        print(arguments.job(arguments))
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


def _students(arguments: argparse.Namespace) -> str:
    edition.write(arguments.folder, arguments.playground)
    return f"The student edition is in {arguments.folder}. Hand out the whole folder."


def _gradebook(arguments: argparse.Namespace) -> str:
    if not 0 < arguments.time_limit <= 86_400:
        raise ValueError("--time-limit must be above 0 seconds, and at most a day")
    is_new = not secret.path().exists()
    rows = Counter(marks.status for marks in gradebook.write(arguments.folder, arguments.csv, arguments.time_limit))
    return (
        f"Wrote {arguments.csv}: {rows['marked']} marked, {rows['practice']} practice, {rows['broken']} broken.\n"
        f"The streams for marking follow from the {'new ' if is_new else ''}secret in {secret.path()}. "
        "Keep it, and share it only with other markers."
    )


def _slides(arguments: argparse.Namespace) -> str:
    count = slides.write(arguments.folder, sorted(set(arguments.lesson or LESSONS)))
    return f"Figures in {arguments.folder}: {count}, each as SVG, PNG and PDF."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="The lecturer's tools for the course.")
    jobs = parser.add_subparsers(required=True, metavar="JOB")

    job = jobs.add_parser("students", help="write the student edition, with no outputs and no solutions")
    job.add_argument("folder", type=Path, help="a new folder")
    job.add_argument("--playground", metavar="URL", help="link to the playground at this address")
    job.set_defaults(job=_students)

    job = jobs.add_parser("gradebook", help="mark a folder of handed-in files")
    job.add_argument("folder", type=Path, help="answer files, saved notebooks and challenge files, at any depth")
    job.add_argument("csv", type=Path, help="a new file")
    job.add_argument(
        "--time-limit",
        type=float,
        default=gradebook.SECONDS_PER_FILE,
        metavar="SECONDS",
        help="give up on a file after this long (default: %(default)g)",
    )
    job.set_defaults(job=_gradebook)

    job = jobs.add_parser("slides", help="write the lessons' figures at the size of a slide")
    job.add_argument("folder", type=Path, help="a new folder")
    job.add_argument("--lesson", type=int, nargs="+", choices=LESSONS, metavar="N", help="only these lessons")
    job.set_defaults(job=_slides)
    return parser
