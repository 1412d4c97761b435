"""The `course` package, called directly: its checks tell right from wrong, and its hand-in keeps answers."""

import errno
import json
import os
import sys
from pathlib import Path

import pytest
import straggler

sys.path.insert(0, str(Path(__file__).parents[2] / "notebooks"))
import course  # noqa: E402
from course.cases import drawn  # noqa: E402

LEAST = course.least_delay(1)


@pytest.mark.parametrize("exercise", ["3.2", "6.3"])
def test_a_choice_has_many_different_answers_in_a_class(exercise):
    assert len({tuple(case.choice for case in drawn(exercise, seed)) for seed in range(120)}) > 60


@pytest.fixture
def handed_in(tmp_path, monkeypatch):
    """The file of a student who answered two exercises of lesson 1, and then restarted the kernel."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(course.answers, "_checked", {})
    course.check("1.1", 2, 1)
    course.check("1.2", 30, 1)
    course.hand_in(1, "Ada", 1)
    monkeypatch.setattr(course.answers, "_checked", {})
    return tmp_path / "lesson-01-1.json"


@pytest.mark.parametrize(
    ("checked", "expected", "said"),
    [
        ([], [2, 30, None], "keeps the earlier answer to 1.1, 1.2."),
        ([("1.2", 0)], [2, 0, None], "keeps the earlier answer to 1.1."),
        ([("1.1", None), ("1.2", None)], [2, 30, None], "no answer to 1.3."),
        ([("1.1", 3), ("1.1", None)], [3, 30, None], "keeps the earlier answer to 1.2."),
    ],
)
def test_only_a_new_answer_replaces_one_that_was_handed_in(handed_in, checked, expected, said):
    for exercise, answer in checked:
        course.check(exercise, answer, 1)
    receipt = course.hand_in(1, "Ada", 1)
    assert receipt.record == json.loads(handed_in.read_text()) and said in receipt.text
    assert list(receipt.record["answers"].values()) == expected and list(handed_in.parent.iterdir()) == [handed_in]


def test_a_new_name_keeps_the_answers_and_no_name_changes_nothing(handed_in):
    assert "was 'Ada', and is now 'Ada L.'" in course.hand_in(1, "Ada L.", 1).text
    course.hand_in(1, "", 1)
    saved = json.loads(handed_in.read_text())
    assert (saved["student"], saved["answers"]["1.1"]) == ("Ada L.", 2)


def test_a_damaged_earlier_file_is_set_aside(handed_in):
    whole = handed_in.read_bytes()
    for number, damaged in enumerate([whole[:-9], b"\xff", b"[]", whole.replace(b'"seed": 1', b'"seed": 2')], 1):
        handed_in.write_bytes(damaged)
        assert f"kept as lesson-01-1.damaged-{number}" in course.hand_in(1, "Ada", 1).text
        assert handed_in.with_suffix(f".damaged-{number}").read_bytes() == damaged
        assert json.loads(handed_in.read_text())["answers"]["1.1"] is None


def test_a_failed_write_leaves_the_earlier_file_whole(handed_in, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    whole = handed_in.read_bytes()
    course.check("1.1", 3, 1)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space left on device. An earlier file is unchanged"):
        course.hand_in(1, "Ada", 1)
    assert handed_in.read_bytes() == whole and list(handed_in.parent.iterdir()) == [handed_in]


class Trailing(straggler.Handler):
    def __init__(self, bound: straggler.Duration = 2 * straggler.SECOND, slack: straggler.Duration | None = None):
        self.bound = bound if slack is None else slack

    def on_event(self, event, operator):
        operator.pass_on(event)
        operator.advance(event.time - self.bound)


class Broken(straggler.Handler):
    def on_event(self, event, operator):
        raise KeyError("oops")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: course.check(1.1, 2, 1), "no exercise"),
        (lambda: course.check("1.1", 2, "17"), "whole number"),
        (lambda: course.hand_in(12, "Ada", 1), "no lesson"),
        (lambda: course.hand_in(1, 4711, 1), "in quotes"),
        (lambda: course.story("lessons/none"), "no scenarios/lessons/none.toml"),
        (lambda: course.reveal("1z"), "no answer"),
        (lambda: course.playground("intervals", port="80"), "whole number"),
        (lambda: course.cases("1.1", 1), "no cases"),
    ],
)
def test_a_bad_call_says_why(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        ("1.1", 11, "Too many"),
        ("1.1", 1, "Too few"),
        ("1.1", "2", "plain number"),
        ("1.2", 29, "That is the truth"),
        ("1.3", {"kind": "uniform", "min": f"{LEAST}s", "max": f"{LEAST + 1}s"}, "overtake"),
        ("1.3", {"kind": "constant", "value": "1s"}, "Keep them between"),
        ("1.3", {"kind": "constant", "value": 5}, "did not run"),
        ("1.3", {"kind": "empirical", "path": "delays.csv"}, "three laws"),
        ("2.1", [], "missing"),
        ("2.1", [0, 9], "a row that counts"),
        ("2.2", 3, "still drops"),
        ("2.2", 5, "so does less"),
        ("2.3", "1s", "while it lives"),
        ("2.3", "1m", "too long"),
        ("3.1", [29], "first value"),
        ("3.1", [24], "length"),
        ("3.1", [24, 5], "whole new sum"),
        ("3.2", ["drop"] * 4, "For case"),
        ("3.2", ["restate"] * 4, "each one of"),
        ("3.3", {"kind": "timeout", "wait": "5s"}, "sooner"),
        ("3.3", {"kind": "watermark", "bound": 0}, "end exact"),
        ("3.3", {"kind": "speculation"}, "revisions"),
        ("3.3", {"kind": "speculation", "throttle": "6s"}, "forget"),
        ("3.3", {"kind": "speculation", "wait": ["0s", "1s"]}, "one value"),
        ("3.4", {"kind": "speculation"}, "less often"),
        ("3.4", {"kind": "speculation", "load": "75%"}, "at once"),
        ("3.4", {"kind": "watermark", "bound": 0}, "end exact"),
        ("3.4", {"kind": "speculation", "throttle": "9s"}, "held back"),
        ("4.1", 110, "must exceed"),
        ("4.1", 139, "Divide"),
        ("4.2", 4, "Narrower"),
        ("4.2", 256, "fewer bins"),
        ("4.3", 5000 / 13750, "number of orders"),
        ("4.4", {"kind": "timeout", "wait": "2s"}, '"histogram"'),
        ("4.4", {"kind": "histogram", "wait": "2s", "compensate": False}, "no interval"),
        ("4.4", {"kind": "histogram", "wait": "3s"}, "sooner"),
        ("4.4", {"kind": "histogram", "wait": "2s", "confidence": "50%"}, "Ask for more"),
        ("4.4", {"kind": "histogram", "wait": "2340ms"}, "mean width"),
        ("5.1", 1, "still over"),
        ("5.1", 3, "so does less"),
        ("5.2", {"kind": "timeout", "wait": "2s"}, "longer in the rush"),
        ("5.2", {"kind": "timeout", "wait": "9s"}, "outside the rush"),
        ("5.3", 2.1, "complete"),
        ("6.1", 23, "Too early"),
        ("6.1", 46, "Too late"),
        ("6.2", 23, "Too early"),
        ("6.3", ["buffer"] * 4, "For case 1"),
        ("7.1", [1, 2, 4, 5], "a file that is loaded"),
        ("7.1", [4], "missing"),
        ("7.2", 5, "still loses"),
        ("7.2", 7, "so does less"),
        ("7.3", {"apples": 16, "pears": 30, "plums": 38}, "highest version"),
        ("7.4", [4, 12], "missing"),
        ("7.4", range(24), "counts agree"),
        ("8.1", [16, 29, 13], "[0, 10) is off"),
        ("8.2", [58, 58], "first total"),
        ("8.2", [82, 53], "second total"),
        ("8.3", [98, 107, 93, 104, 2300], "by event time"),
        ("8.4", 0, "Too few"),
        ("8.4", 170, "earlier period"),
        ("9.1", [1, 9], "never a match"),
        ("9.1", [9, 14], "stands"),
        ("9.2", [[9, 19], [25, 35], [42, 61], [68, 89]], "number of sessions"),
        ("9.2", [[9, 25], [42, 51], [68, 79]], "one gap after"),
        ("9.3", ["Ann", "Bob", "Eva"], "too many"),
        ("9.3", [], "missing"),
        ("10.1", "meter-b", "ordinary"),
        ("10.2", lambda export: export, "twice"),
        ("10.2", lambda export: export.drop_duplicates("reading", keep="last"), "first arrival"),
        ("10.2", lambda export: export.drop_duplicates("reading"), "stand out"),
        ("10.3", 1, "Too short"),
        ("11.1", Trailing, "operator.watermark"),
        ("11.2", Trailing, "each event that you release"),
        ("11.3", Trailing, "drag"),
        ("11.3", Broken, "oops"),
    ],
)
def test_a_likely_mistake_gets_its_hint(capsys, exercise, answer, hint):
    course.check(exercise, answer(course.export(1)) if exercise == "10.2" else answer, 1)
    said = capsys.readouterr().out
    assert said.startswith(f"Exercise {exercise}: wrong. ") and hint in said
