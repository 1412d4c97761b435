"""The lecturer's three commands: the student edition, the gradebook and the figures for slides."""

import csv
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
import straggler
from straggler._native import challenge_points

FOLDER = Path(__file__).parents[2] / "notebooks"
sys.path.insert(0, str(FOLDER))
import course  # noqa: E402
from course.answers import MEDIA_TYPE  # noqa: E402
from course.checks import EXERCISES, Wrong, exercises_of  # noqa: E402
from course.lessons import LESSONS  # noqa: E402
from course.teaching import gradebook, marking, secret, source  # noqa: E402
from course.teaching.slides import run_cell  # noqa: E402

SECRET = "0123456789abcdef" * 2


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    """The tests must not touch the secret of whoever runs them."""
    folder = tmp_path_factory.mktemp("home")
    (folder / ".straggler-secret").write_text(SECRET)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(folder))
        patch.setenv("USERPROFILE", str(folder))
        yield


def lecturer(*arguments):
    return subprocess.run([sys.executable, FOLDER / "lecturer.py", *arguments], capture_output=True, text=True)


def marked(folder):
    """The rows, by file."""
    out = folder.parent / "marks.csv"
    out.unlink(missing_ok=True)
    done = lecturer("gradebook", folder, out)
    assert (done.returncode, done.stderr) == (0, "")
    with out.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def answers(lesson, given, student="Ada", seed=1, **more):
    head = {"version": straggler.__version__, "format": 1, "student": student, "seed": seed}
    return head | {"lesson": lesson, "answers": given} | more


def challenge(attempt, points, student="Ada", seed=1):
    return {"program": "straggler", "format": 1, "student": student, "seed": seed, "attempt": attempt, "points": points}


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def fill(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(contents if isinstance(contents, bytes) else json.dumps(contents).encode())


# The student edition. test_notebooks.py runs it.


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edition")
    assert lecturer("students", folder).returncode == 0
    return folder


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_students_notebook_has_no_output_solution_or_answer(edition, lesson):
    cells = json.loads((edition / f"{LESSONS[lesson]}.ipynb").read_text(encoding="utf-8"))["cells"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
    given = [source.text(cell) for cell in cells]
    hidden = [cell for cell in source.read(lesson)["cells"] if {"answer", "solution"} & set(source.tags(cell))]
    assert len(hidden) > 6 and not set(map(source.text, hidden)) & set(given)
    whole = "\n".join(given)
    assert "Solution" not in whole and set(re.findall(r"^answer = (\S+)", whole, re.MULTILINE)) == {"None"}
    # Each prediction has its answer, which is fetched only after the cell that tries it.
    steps = re.findall(r"^\*\*Predict\.\*\*|^course\.reveal", whole, re.MULTILINE)
    assert steps and steps == ["**Predict.**", "course.reveal"] * (len(steps) // 2)


def test_the_edition_holds_all_that_it_links_and_no_tools(edition):
    pages = [*edition.glob("*.ipynb"), edition / "README.md", edition / "course" / "explanations.json"]
    links = {link for page in pages for link in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))}
    assert len(pages) == 13 and not [link for link in links if ".html" in link]  # Jupyter would show a dead page.
    assert [link for link in links if ".." in link or not (edition / link).is_file()] == []
    stories = {f"scenarios/lessons/{path.name}" for path in (FOLDER.parent / "scenarios" / "lessons").iterdir()}
    assert stories <= links
    assert not (edition / "course" / "teaching").exists() and not (edition / "lecturer.py").exists()
    assert not any(SECRET.encode() in path.read_bytes() for path in edition.rglob("*") if path.is_file())


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_link_to_the_playground_becomes_a_cell_that_serves_it(edition, lesson):
    cells = json.loads((edition / f"{LESSONS[lesson]}.ipynb").read_text(encoding="utf-8"))["cells"]
    linked = re.findall(r"playground.html#.*lesson=(.*)\)", "\n".join(map(source.text, source.read(lesson)["cells"])))
    assert re.findall(r'course.playground\("(.*)"\)', "\n".join(map(source.text, cells))) == linked


def test_the_edition_can_link_a_hosted_playground(tmp_path):
    assert lecturer("students", tmp_path, "--playground", "https://example.org/play").returncode == 0
    text = (tmp_path / "04-approximation.ipynb").read_text(encoding="utf-8")
    assert "(https://example.org/play#view=lessons&lesson=04-approximation)" in text
    assert "course.playground" not in text and "(https://example.org/play)" in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["students", "{}"], "not an empty folder"),
        (["slides", "{}"], "not an empty folder"),
        (["slides", "{}/new", "--lesson", "12"], "invalid choice"),
        (["gradebook", "{}", "{}/mine.csv"], "may hold your own changes"),
        (["gradebook", "{}/nowhere", "{}/new.csv"], "not a folder"),
        (["gradebook", "{}", "{}/nowhere/new.csv"], "no folder"),
        (["gradebook", "{}", "{}/new.csv", "--time-limit", "0"], "above 0"),
    ],
)
def test_a_bad_command_says_why_and_changes_nothing(tmp_path, arguments, message):
    (tmp_path / "mine.csv").write_text("mine")
    done = lecturer(*(argument.format(tmp_path) for argument in arguments))
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.csv", "mine")]


# The gradebook.


def work_through(lesson, student, seed, verdicts):
    """Runs a lesson's exercises and solutions, spoils the answers that are not to be right, and hands in."""
    cells = source.read(lesson)["cells"]
    start = next(place for place, cell in enumerate(cells) if source.text(cell).startswith("## Exercises"))
    setup, *_ = (source.text(cell) for cell in cells if cell["cell_type"] == "code")
    variables = {"__name__": "__main__"}
    run_cell(setup.replace("SEED = 1", f"SEED = {seed}"), variables)
    for cell in cells[start:]:
        if cell["cell_type"] == "code":
            run_cell(source.text(cell), variables)
    course.hand_in(lesson, student, seed)
    path = Path(f"lesson-{lesson:02}-{seed}.json")
    record = json.loads(path.read_text())
    for name, verdict in zip(exercises_of(lesson), verdicts, strict=True):
        record["answers"][name] = {"wrong": -1, "blank": None}.get(verdict, record["answers"][name])
    path.write_text(json.dumps(record))


@pytest.mark.filterwarnings("ignore")
def test_a_class_of_120_is_marked(inbox, monkeypatch):
    """Most solutions work their answers out in pandas, and the marks come from the simulator."""
    monkeypatch.chdir(inbox)
    patterns = [["right"] * 3] * 3 + [["wrong", "right", "blank"], ["right", "wrong", "right"], ["blank"] * 3]
    # No event is over 11 s late, so each of five windows earns 20 - 11. A late event breaks one window, and a stamp
    # from the future all five.
    attempts = [
        ({"challenge": "be-the-watermark", "closes": [21, 31, 41, 51, 61]}, 45),
        ({"challenge": "break-it", "moved": {"event": 0, "time": 1, "arrival": 30}}, 20),
        ({"challenge": "break-it", "moved": {"event": 0, "time": 59, "arrival": 0}}, 100),
    ]
    earning = {"2.3", "3.3", "3.4", "4.4", "5.2"}
    # The lessons that are slow to work through get fewer students.
    lessons = [*LESSONS] * 2 + [1, 6, 7, 8, 9] * 20
    expected = {}
    for number, lesson in enumerate(lessons[:120]):
        student, seed, names = f"Student {number}", 2_400_000 + 37 * number, exercises_of(lesson)
        verdicts = dict(zip(names, patterns[number % 6] + ["right"], strict=False))
        work_through(lesson, student, seed, verdicts.values())
        counted, practice = ([verdicts[name] for name in names if (name in earning) == kind] for kind in (True, False))
        expected[f"lesson-{lesson:02}-{seed}.json"] = [
            student,
            *(("marked", str(counted.count("right")), str(len(counted))) if counted else ("practice", "", "")),
            f"{practice.count('right')} of {len(practice)}",
            *(verdicts[name] if name in earning else f"practice: {verdicts[name]}" for name in names),
        ]
        attempt, points = attempts[number % 3]
        fill(inbox, {f"challenge-{seed}.json": challenge(attempt, points, student, seed)})
        expected[f"challenge-{seed}.json"] = [student, "practice", "", "", f"{points} of 100"]

    def marks(row):
        verdicts = [row[f"exercise_{place}"] for place in (1, 2, 3, 4) if row[f"exercise_{place}"]]
        return [row[column] for column in ("student", "status", "points", "out_of", "practice")] + verdicts

    rows = marked(inbox)
    assert {row["notes"] for row in rows.values()} == {""}
    assert {file: marks(row) for file, row in rows.items()} == expected


# With seed 1, two events of the small trace are out of order.
RIGHT = {"1.1": 2}
PATIENT = {"challenge": "be-the-watermark", "closes": [21, 31, 41, 51, 61]}
GOAL = {"challenge": "meet-the-goal", "kind": "timeout", "parameter": "wait", "value": "0s", "round": 3}
CALM = {"kind": "speculation", "throttle": "6s", "horizon": "60s"}

BROKEN = {
    "empty.json": (b"", "not JSON"),
    "cut.json": (json.dumps(answers(1, RIGHT)).encode()[:-9], "not JSON"),
    "deep.json": (b"[" * 100_000, "not JSON"),
    "essay.pdf": (b"%PDF-1.7\n\xff\xfe\x00", "not JSON"),
    "list.json": ([1, 2], "no answers"),
    "format.json": (answers(1, RIGHT, format=2), "`format`"),
    "name.json": (answers(1, RIGHT, student=["Ada"]), "`student`"),
    "seed.json": (answers(1, RIGHT, seed="1"), "whole number"),
    "large-seed.json": (answers(1, RIGHT, seed=2**32), "whole number"),
    "lesson.json": (answers(12, RIGHT), "`lesson`"),
    "answers.json": (answers(1, [2]), "by exercise"),
    "unsaved.ipynb": ({"cells": [{"outputs": []}]}, "`hand_in`"),
    "damaged.ipynb": ({"cells": 3}, "damaged"),
    "attempt.json": (challenge("all", 100), "names no challenge"),
    "chess.json": (challenge({"challenge": "chess"}, 100), "unknown variant"),
    "unfinished.json": (challenge(PATIENT | {"closes": [21]}, 100), "not finished"),
    "early.json": (challenge(PATIENT | {"closes": [1, 2, 3, 4, 5]}, 100), "close in order"),
    "entrant.json": (challenge(GOAL | {"kind": "quality", "parameter": "tolerance"}, 100), "does not offer"),
}


@pytest.fixture(scope="module")
def odd_class(tmp_path_factory):
    """One gradebook for the tests below, since each run of the command compiles the playground's engine."""
    inbox = tmp_path_factory.mktemp("odd") / "inbox"
    inbox.mkdir()
    code = f"open({str(inbox.parent / 'ran')!r}, 'w')"
    saved = {"source": code, "outputs": [{"data": {MEDIA_TYPE: answers(1, RIGHT, "Bo")}}]}
    law = {"kind": "empirical", "path": str(inbox.parent / "delays.csv")}
    (inbox.parent / "delays.csv").write_text(f"event_time_s,arrival_time_s\n0,{course.least_delay(1)}\n")
    fill(inbox, {name: contents for name, (contents, _) in BROKEN.items()})
    files = {
        "good.json": answers(1, RIGHT),
        "again/good.json": answers(1, RIGHT, version="0.0.1"),
        "saved.ipynb": {"cells": [saved]},
        "boast.json": answers(1, {"1.1": 9, "1.2": 10**400, "1.3": law, "2.1": []}, "Cy", points=3),
        "code.json": answers(11, {"11.1": code, "11.2": {"100ms": code}, "11.3": [[0, 0, 0, 0]]}, "Cy"),
        "borrowed.json": answers(1, RIGHT, "Cy", seed=3),
        "claim.json": challenge(PATIENT, 100, "Di", 5),
        "goal.json": challenge(GOAL, 100, "Di", 5),
        "three.json": answers(3, {"3.1": [24, 29], "3.2": None, "3.3": CALM}, "Ed"),
        "=1+1.json": answers(1, {}, '=HYPERLINK("x")\n@A1,\ud800Zoë', seed=6),
        "nameless.json": challenge(PATIENT, 45, "", 7),
        ".ipynb_checkpoints/saved-checkpoint.ipynb": b"",
    }
    fill(inbox, files)
    rows = marked(inbox)
    assert len(rows) == len(BROKEN) + len(files) - 1 and not (inbox.parent / "ran").exists()
    return rows


@pytest.mark.parametrize("file", BROKEN)
def test_a_broken_file_gets_a_row_with_the_reason(odd_class, file):
    row = odd_class[file]
    assert (row["status"], row["points"]) == ("broken", "") and BROKEN[file][1] in row["notes"]


@pytest.mark.parametrize(
    ("file", "points", "practice", "note"),
    [
        ("good.json", "", "1 of 3", "another student has this seed. this work was handed in more than once"),
        ("again/good.json", "", "1 of 3", "made with Straggler 0.0.1"),
        ("saved.ipynb", "", "1 of 3", ""),
        ("boast.json", "", "0 of 3", ""),
        ("code.json", "", "0 of 3", ""),
        ("borrowed.json", "", "0 of 3", "this name has several seeds"),
        ("claim.json", "", "45 of 100", "the file claims 100 points"),
        ("goal.json", "0", "", ""),
        ("three.json", "1", "1 of 2", "does not list 3.4"),
        ("nameless.json", "", "45 of 100", "it has no name"),
    ],
)
def test_marks_follow_from_the_seed_and_the_answers_alone(odd_class, file, points, practice, note):
    row = odd_class[file]
    assert (row["status"], row["points"], row["practice"]) == ("marked" if points else "practice", points, practice)
    assert note in row["notes"]


def test_a_lucky_round_gains_nothing(inbox):
    """The wait is about the least that meets the goal, so it does on some streams and not on others."""
    attempts = [GOAL | {"value": "4.4s", "round": number} for number in range(1, 9)]
    played = {challenge_points(1, json.dumps(attempt)): attempt for attempt in attempts}
    fill(inbox, {f"{points}.json": challenge(played[points], points) for points in (min(played), max(played))})
    unlucky, lucky = (marking.mark(path, SECRET).points for path in inbox.iterdir())
    assert min(played) < unlucky == lucky < max(played)
    assert len({marking.mark(inbox / f"{max(played)}.json", other).points for other in "ab"} | {lucky}) > 1


def test_a_setting_that_suits_only_the_students_own_stream_fails_the_check_and_earns_no_mark(inbox):
    # Its intervals are a little too wide on most streams.
    seed, lucky = 4, {"kind": "histogram", "wait": "1800ms", "confidence": "85%"}
    EXERCISES["4.4"].on_stream(lucky, seed, seed)
    with pytest.raises(Wrong, match="It works on your stream, but not"):
        EXERCISES["4.4"].judge(lucky, seed)
    fill(inbox, {"lucky.json": answers(4, {"4.4": lucky}, seed=seed)})
    assert marking.mark(inbox / "lucky.json", SECRET).verdicts[3] == "wrong"


def test_the_secret_is_made_once_and_marking_again_gives_the_same(inbox, monkeypatch):
    monkeypatch.setenv("HOME", str(inbox.parent))
    monkeypatch.setenv("USERPROFILE", str(inbox.parent))
    fill(inbox, {"goal.json": challenge(GOAL | {"value": "4.4s"}, 100)})
    first, made = marked(inbox), secret.path().read_text()
    assert marked(inbox) == first and secret.path().read_text() == made and made.strip() not in str(first)
    assert os.name == "nt" or secret.path().stat().st_mode & 0o077 == 0
    secret.path().write_text("")
    with pytest.raises(ValueError, match="damaged. Restore it"):
        gradebook.write(inbox, inbox.parent / "other.csv")
    secret.path().unlink()
    assert secret.load() != made.strip()


def test_a_students_text_stays_text(odd_class):
    assert odd_class["'=1+1.json"]["student"] == '\'=HYPERLINK("x") @A1, Zoë'
    for formula in ["=1", "+1", "-1", "@A1", " =1", '"=1']:
        assert gradebook.as_text(formula) == f"'{formula}"
    assert gradebook.as_text("\t=1") == "' =1" and gradebook.as_text("a;=1") == "a;'=1"
    assert gradebook.as_text("Anne-Marie O'Neil") == "Anne-Marie O'Neil"


def mark_or_fail(path, key):
    """No answer is known that hangs or crashes the simulator, so these two files pretend to."""
    if path.name == "a.json":
        time.sleep(600)
    if path.name == "b.json":
        os._exit(1)
    return marking.mark(path, key)


def test_a_file_that_hangs_or_crashes_the_marking_stops_nothing(inbox, monkeypatch):
    fill(inbox, dict.fromkeys(["a.json", "b.json", "c.json"], answers(1, RIGHT)))
    monkeypatch.setattr(gradebook, "mark", mark_or_fail)
    hung, crashed, good = gradebook.write(inbox, inbox.parent / "marks.csv", seconds_per_file=20)
    assert (hung.status, hung.notes) == ("broken", ["marking it took over 20 s"])
    assert (crashed.status, crashed.notes) == ("broken", ["marking it crashed the simulator"])
    assert good.practice == "1 of 3"


# The slides.


def test_every_lesson_gives_its_figures_in_three_formats(tmp_path):
    assert lecturer("slides", tmp_path).returncode == 0
    for lesson in LESSONS:
        outputs = [output for cell in source.read(lesson)["cells"] for output in cell.get("outputs", [])]
        figures = list(tmp_path.glob(f"{lesson:02}-*.svg"))
        assert len(figures) == sum("image/png" in output.get("data", {}) for output in outputs) > 0
        for figure in figures:
            assert ElementTree.parse(figure).getroot().tag.endswith("svg")
            assert figure.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
            assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
