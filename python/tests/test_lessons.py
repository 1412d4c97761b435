"""Takes the playground's lessons in Chromium. Expected results are worked out by hand from the scenarios."""

import re

import pytest
from pages import FIRST, PAGE, ROOT, SHIPPED, assert_fits_a_phone, assert_nothing_is_cut, expect_result, move, slide
from playwright.sync_api import expect

DOCS = ROOT / "docs/playground.md"
ANY = "[^|]+"


def row(*cells):
    """The pattern for a table's row that starts with these cells."""
    return "^" + r" \| ".join(cells) + r"( \||$)"


# By lesson and part, for each question: its right answer, and then what the page shows to bear its explanation out.
# Each sign is a pattern for a result's box or a table's row. The first must not be visible before the answer.
COURSE = {
    "01-two-clocks": {
        "two-clocks": [("when it arrived", "0 to 10 s: ✗ 10, not 17", "10 to 20 s: ✗ 12, not 8")],
        "late": [("Only the 7", "0 to 10 s: ✗ 10, not 17, after 4 s", "10 to 20 s: ✓ 8, after 4 s")],
    },
    "02-buffers-and-watermarks": {
        "punctuation": [("10", "0 to 10 s: ✗ 10, not 17"), ("At 17 s", "0 to 10 s: ✓ 17, after 7 s")],
        "buffer": [
            ("still open", "0 to 10 s: ✓ 17, after 12 s"),
            ("Punctuation", "punctuation, 0 to 10 s: ✓ 17, after 7 s", "buffer, 0 to 10 s: ✓ 17, after 12 s"),
        ],
        "one-dial": [
            (
                "Only the timeout",
                "timeout, 0 to 10 s: ✓ 17, after 5 s",
                "watermark, 0 to 10 s: ✓ 17, after 7 s",
                "buffer, 0 to 10 s: ✓ 17, after 12 s",
            )
        ],
        "6-idle-source": [("360 s", r"180 to 185 s: ✓ \d+, after 2\.9\d min")],
        "6-future-stamp": [("All that follow", "305 to 310 s: ✗ no result")],
        "6-backfill": [("All", r"00:01:05 to 00:01:10: ✗ [45]\d, not 10\d")],
    },
    "03-speculation-and-late-policies": {
        "speculation": [
            ("later 17", "first 10, ✓ 17"),
            ("stays 10", "10 to 20 s: first 5, ✓ 8", " 0 to 10 s: ✗ 10, not 17"),
        ],
        "late-policies": [
            (
                "Not at all",
                row("drops", "3 s", "33.3%", "0", "2"),
                row("corrects", "3 s", "100%", "2", "0"),
                row("speculation", "3 s", "100%", "2", "0"),
            )
        ],
        "2-three-revisions": [("Three", "first 30, ✓ 48, .* 3 revisions")],
        "6-offline-phones": [("a tenth", r"✗ 2\d\d, not 2\d\d"), ("final", r"first 2\d\d, ✓ 2\d\d")],
        "under-load": [
            # Of 100 events a second, at most 63 are late. Each takes 40 ms.
            ("buffer", row("buffer", r"\d\d?\S* s", "0"), row("speculation", r"\S+ min", ANY, r"2[2-6]\d%")),
            ("Some of the revisions", row("throttled", r"\d+ ms", "100%", r"\d{3}", r"[12]\d\S*")),
        ],
    },
    "04-approximation": {
        "approximation": [
            ("near 55", r"compensated \+ estimate, 60 to 70 s: ✓ 5\d", "plain, 60 to 70 s: ✗ 45"),
            ("plain", r"compensated \+ estimate, 60 to 70 s: ✗ 6\d", "plain, 60 to 70 s: ✓ 55"),
        ],
        "intervals": [
            ("narrower", row("first .*", ANY, r"9[4-8]\S*"), row("second .*", ANY, r"(4[6-9]|5\d)\S*")),
            ("narrower", row("waits .*", "500 ms", r"1\.\d+%", r"9[4-9]\S*")),
        ],
        "7-compensation-misleads": [
            (
                "plain",
                r"plain, 300 to 301 s: ✓ [45],\d+",
                r"compensated \+ estimate, 300 to 301 s: ✗ [23],\d+, not [45],",
            )
        ],
    },
    "05-quality-driven": {
        "quality": [
            ("About 1 s", r"quality-driven, .* after (1(\.[0-5]\d?)? s|[6-9]\d\d ms)"),
            ("longer", r"quality-driven, .*✓.* after 1\d", r"fixed wait, .*✗ 2,\d+, not 6,"),
            (
                "about the same",
                row("tuned buffer", r"4\S* s", r"9[4-6]\S*"),
                row("quality-driven", r"4\S* s", r"9[4-6]\S*"),
            ),
        ],
    },
    "06-five-families": {
        "five-families": [
            (
                "None",
                r"buffer, 60 to 70 s: ✓ 55, after 6\.8 s",
                "punctuation, 60 to 70 s: ✗ 45,",
                "speculation, 60 to 70 s: first 40, ✓ 55, .* 3 revisions",
                r"approximation \+ estimate, 60 to 70 s: ✗ 5\d",
                "quality-driven, 60 to 70 s: ✓ 55, after [5-9]",
            )
        ],
        "what-each-pays": [
            (
                "Speculation",
                row("buffer", ANY, "11...", "71...", "0"),
                row("punctuation", ANY, "11...", "71...", "0"),
                row("speculation", ANY, "11...", "100%", r"\d,\d{3}"),
                row(r"approximation \+ estimate", ANY, r"[34]\.\d+%", r"[67]\d\S*", "0"),
            ),
            (
                "buffer needs",
                row("buffer", "12.. s", "96...", "96...", "0", r"8\d\d"),
                row("punctuation", "12.. s", "96...", "96...", "0", r"1\d"),
            ),
            # Of 780 windows that are each right with a chance of 95%, the share varies by 0.8 points.
            ("Memory", row("quality-driven", r"[2-5]\S* s", r"9[4-6]\S*", ANY, "0", r"\d+,\d{3}")),
        ],
        "heartbeats": [
            ("hears heartbeats", row("events only", r"1[45]\S* s"), row(r"events \+ heartbeats", r"4\S* s"))
        ],
        "sequence-numbers": [
            (
                "At 19 s",
                r"sequence \+ numbers, 0 to 10 s: ✓ 17, after 9 s",
                r"sequence \+ numbers, 10 to 20 s: ✓ 8, after 2 s",
            ),
            (
                "None",
                *(rf"sequence \+ numbers, {start} to .* still open when the stream ended" for start in (0, 10, 20)),
            ),
        ],
    },
    "07-batch-pipelines": {
        "2-three-events": [("Nothing", "08:59:00 to 09:00:00: ✗ no result")],
        "3-late-file": [
            ("skipped", "01:00 to 02:00: ✗ no result", "02:00 to 03:00: ✗ no result"),
            ("two hours", "01:00 to 02:00: ✓ 12", "02:00 to 03:00: ✗ no result"),
        ],
        "control-table": [
            ("true 48", "lookback, 02:00 to 03:00: ✗ no result", r"is due \+ numbers, 02:00 to 03:00: ✓ 48")
        ],
        "rerun": [("65", "first 30, ✗ 65, not 35"), ("stays 35", row("hourly job", "100%", "1"))],
        "3-corrected-file": [
            ("10", "by arrival, apples, day 1: ✗ 10, not 12", "by version, apples, day 1: first 10, ✓ 12")
        ],
        "reconcile": [
            (
                "Only the high-water mark",
                "high-water mark, 01:00 to 02:00: ✗ no result",
                "high-water mark, 02:00 to 03:00: ✗ no result",
                "by arrival, 00:00 to 01:00: ✗ no result",
                *(f"by arrival, 0{hour}:00 to .*: . {rows}," for hour, rows in [(1, 2), (4, 4), (5, 2), (8, 2)]),
            )
        ],
    },
    "08-what-the-consumer-sees": {
        "three-times": [("At 06:00", row("Tuesday", "340", "1", "Wed 06:00"))],
        "4-tuesdays-revenue": [
            ("Both", "Tuesday: ✗ 300, not 340", "Wednesday: ✗ 540, not 500"),
            ("300", "Tuesday: first 300, ✓ 340", row("Tuesday", "340", "1", "Thu 00:00")),
            (
                "Book forward",
                "book forward, Wednesday: ✗ 540",
                row("drop and count", "50%", "0", "1", "0"),
                row("restate", "100%", "1"),
                row("quarantine", "100%", "1"),
                row("book forward", "0%", "0", "0", "1"),
            ),
        ],
        "silent-update": [("3, and 09:04", row("09:00:00 to 09:01:00", "48", "3", "09:04:00"))],
        "double-counting": [("corrected", "corrects .*: ✗ 52, not 34", "drops .*: ✗ 26, not 34")],
        "1-late-tick": [
            ("volume", "✗ volume 600, not 1,100"),
            ("All", r"✓ volume 1,100, after 4\.05 min", r"✓ volume 400, after 4\.17 min"),
        ],
        "1-market-bars": [("nine in ten", row("tight", ANY, r"1[01]\S*"), row("generous", ANY, "100%", "0"))],
        "correction-rate": [
            (
                "corrected far more",
                row("419 to 420 s", ANY, "0", "never"),
                *(rf"{start} to .*: first .*✓ .* \d\d revisions" for start in (420, 421, 422)),
            )
        ],
    },
    "09-order-sensitive-queries": {
        "5-sensor-pattern": [("No match", "match #1 #2 #3, missed"), ("#1 #2 #4", "match #1 #2 #4, taken back")],
        "5-pattern-at-scale": [
            ("Speculation", row("buffer", ANY, r"1\d\.\d%"), row("speculation", ANY, "100%", r"\d{3}"))
        ],
        "sessions": [
            (
                "takes it back",
                "^revises, 1 s to 14 s: first 2, taken back",
                "^revises, 1 s to 31 s: ✓ 5",
                "never revises, 11 s to 31 s: ✗ 3, not a true window",
            )
        ],
        "window-join": [("50%", row("timeout", "0 s", r"(4[5-9]|5[0-4])\S*"))],
        "interval-join": [
            (
                "More memory",
                row("short bound", r"98\S*", r"8\S* s", r"1,[0-4]\d\d", "0"),
                row("long bound", r"99\.9\S*", r"9\S* s", r"3,\d{3}", "0"),
            )
        ],
    },
}

# For each part, how each question's task is done: a slider's stop, a menu's choice, or handles and where to drag them.
HOUR, DAY = 3600, 86_400
TASKS = {
    "two-clocks": [{"(value 7) arrives": 8}],
    "late": ["5 s"],
    "punctuation": ["2.5 s", {"(value 1) arrives": 20}],
    "buffer": ["0 s", {"#5 (value 4) happened": 10}],
    "one-dial": [{"(value 7) arrives": 16}],
    "6-idle-source": ["after 5 s"],
    "6-future-stamp": ["1 min"],
    "6-backfill": ["source"],
    "speculation": ["2.5 s", "2.5 s"],
    "late-policies": ["2.5 s"],
    "2-three-revisions": ["2 min"],
    "6-offline-phones": ["8 min", "30 s"],
    "under-load": ["1.5 s", "10 ms"],
    "approximation": ["5 s", {"(value 7) arrives": 73, "(value 6) arrives": 74}],
    "intervals": ["99%", "3 s"],
    "7-compensation-misleads": ["30 s"],
    "quality": ["80%", "12 s", "1"],
    "five-families": ["3 s"],
    "what-each-pays": ["4 s", "6 s", "4 s"],
    "heartbeats": ["10 s"],
    "sequence-numbers": [{"(value 7) arrives": 35}, "after 5 s"],
    "2-three-events": ["270 s"],
    "3-late-file": [{"(value 4) arrives": 3 * HOUR, "(value 8) arrives": 3 * HOUR}, "330 min"],
    "control-table": ["6 h"],
    "rerun": ["overwrites", "0 s"],
    "3-corrected-file": [{"(value 12) arrives": 0.7 * DAY, "(value 11) arrives": 0.9 * DAY}],
    "reconcile": [{"#6 from 02h arrives": 6.5 * HOUR}],
    "three-times": ["1 h"],
    "4-tuesdays-revenue": [{"(value 200) arrives": 1.2 * DAY}, "correct", {"(value 40) arrives": 1.4 * DAY}],
    "silent-update": ["drop"],
    "double-counting": ["replaces"],
    "1-late-tick": ["correct", "200 s"],
    "1-market-bars": ["700 ms"],
    "correction-rate": ["12 s"],
    "5-sensor-pattern": ["200 ms", "200 ms"],
    "5-pattern-at-scale": ["500 ms"],
    "sessions": ["7.5 s"],
    "window-join": ["1 s"],
    "interval-join": ["5 s"],
}


def do(page, task):
    if isinstance(task, dict):
        for handle, to in task.items():
            move(page, handle, to)
    elif page.locator(".lane-control select").count():
        page.locator(".lane-control select").select_option(task)
    else:
        slide(page.locator(".lane-control input"), task)


def shown(page):
    """The results' boxes and the tables' rows, a line for each."""
    lines = page.locator(".lane .result, .figures tbody tr").evaluate_all(
        "all => all.map(one => one.ariaLabel ?? [...one.cells].map(cell => cell.textContent).join(' | '))"
    )
    return "\n".join(lines)


def test_the_course_has_the_notebooks_order_and_every_story(visit):
    page = visit(PAGE, "view=lessons", on_phone=True)
    lessons, parts = page.locator(".course section"), [part for lesson in COURSE.values() for part in lesson]
    notebooks = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
    expect(lessons.locator(".note")).to_have_text([path.name for path in notebooks])
    assert [path.stem for path in notebooks[:9]] == list(COURSE)
    expect(lessons.filter(has_text="Notebook only").locator("h2")).to_have_text(
        ["10 Tune a trace", "11 Write your own handler"]
    )
    assert [link.get_attribute("href").split("=")[-1] for link in lessons.locator("li a").all()] == parts
    assert {name.removeprefix("lessons/") for name in SHIPPED if name.startswith("lessons/")} <= set(parts)
    documented = re.findall(r"^\| \d .*", DOCS.read_text(), re.MULTILINE)
    assert [re.findall("`(.+?)`", line) for line in documented] == [list(lesson) for lesson in COURSE.values()]
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.mark.parametrize("lesson", COURSE)
def test_a_lesson_asks_first_bears_its_answers_out_and_sees_its_tasks_done(visit, lesson):
    page = visit(PAGE, f"view=lessons&lesson={lesson}")
    questions = [
        (part, task, *question)
        for part, questions in COURSE[lesson].items()
        for task, question in zip(TASKS[part], questions, strict=True)
    ]
    for number, (part, task, answer, *signs) in enumerate(questions, 1):
        expect(page.locator(".lane").first).to_be_visible()
        assert number == 1 or re.search(f"lesson={part}(&|$)", page.url)
        if part[0].isdigit():
            expect(page.locator("#origin")).to_contain_text(f"scenarios/lessons/{part}.toml")
        expect(page.locator('.transport [aria-label^="Play"]')).to_be_disabled()
        assert page.locator(".lane-control, .handle, .figures, #summary").count() == 0
        assert not re.search(signs[0], shown(page), re.MULTILINE)

        page.locator(".question button", has_text=answer).first.click()
        expect(page.locator(".dock .verdict b")).to_have_text("Right.")
        lines = shown(page)
        assert [sign for sign in signs if not re.search(sign, lines, re.MULTILINE)] == [], lines
        assert page.locator(".lane-control").count() + min(1, page.locator(".handle").count()) == 1
        assert page.locator("#summary").count() == (number == len(questions))
        assert_nothing_is_cut(page)
        assert page.locator(".task.done").count() == 0
        do(page, task)
        expect(page.locator(".task.done"), f"{part}: {task}").to_be_visible()
        page.locator(".lesson a.main").click()
        expect(page.locator(".task")).to_have_count(0)
    if lesson == list(COURSE)[-1]:
        expect(page.locator("#ending")).to_contain_text(
            f"{number} of your answers were right. You did {number} of the tasks"
        )


def test_a_task_that_asks_for_the_least_is_not_done_by_more(visit):
    page = visit(PAGE, "view=lessons&lesson=late&guess=1")
    page.get_by_label("wait", exact=True).press("End")
    expect(page.locator(".task")).to_contain_text("That works, but so does less.")
    assert page.locator(".task.done").count() == 0


@pytest.mark.parametrize(
    ("question", "lane", "texts"),
    [
        ("7-compensation-misleads", 1, [r"✗ 3,\d{3}", r"not [45],\d{3}"]),
        ("1-market-bars", 0, [r"1\d\d,\d{3}✓ 1\d\d,\d{3}", r"\d revision"]),
        ("6-offline-phones&part=1", 0, [r"2\d\d✓ 2\d\d", r"\d\d revisions"]),
    ],
)
def test_a_phone_shows_values_and_revisions_with_the_question_and_the_way_on(visit, question, lane, texts):
    page = visit(PAGE, f"view=lessons&lesson={question}", on_phone=True)
    expect(page.locator(".lane").first).to_be_attached()
    page.locator(".question button").first.tap()
    box = page.locator(".lane").nth(lane).locator(".result").first
    for text in texts:
        expect(box).to_have_text(re.compile(text))
    for part in (box, page.locator(".question legend"), page.locator(".onwards a")):
        expect(part).to_be_in_viewport(ratio=0.99)
    place = box.bounding_box()
    assert place["y"] + place["height"] <= page.locator(".dock").bounding_box()["y"]
    assert_fits_a_phone(page)


def test_a_question_has_on_screen_what_it_takes_to_answer(visit):
    page = visit(PAGE, "view=lessons&lesson=4-tuesdays-revenue&part=1")
    expect(page.locator(".story")).to_contain_text("once a day, at midnight")
    page.goto(f"{PAGE.as_uri()}#view=lessons&lesson=two-clocks&guess=0")
    expect(page.locator(".dock .verdict")).to_contain_text("never looks at when a sale happened")
    page.goto(f"{PAGE.as_uri()}#view=lessons&lesson=6-backfill&guess=2")
    expect(page.locator(".result").first).to_have_attribute("aria-label", re.compile(r"after 1 d 2\S* s"))
    page.get_by_label("scope").select_option("source")
    expect(page.locator(".result").last).to_have_attribute("aria-label", re.compile(r"after 1 d 32\S* s"))


def test_a_watermark_that_closes_no_window_is_explained(visit):
    page, note = visit(PAGE, "view=lessons&lesson=five-families&guess=3"), "so its lane has no watermark"
    expect(page.locator("#replay")).to_contain_text(note)
    page.goto(f"{PAGE.as_uri()}#view=lessons&lesson=one-dial&guess=1")
    expect_result(page, FIRST, "✓ 17")
    expect(page.locator("#replay")).not_to_contain_text(note)


def test_the_cures_that_the_lessons_offer_work(visit):
    page = visit(PAGE)
    for part, control, choice, window, text, lane in [
        ("rerun", "each run", "overwrites", "00:00 to 01:00", "first 30, ✓ 35", 0),
        ("double-counting", "consumer", "replaces", "0 to 60 s", "✓ 34", 0),
        # Number 4 comes at 9 s, so the gap is given up at 14 s.
        ("sequence-numbers&part=1", "give up", "after 5 s", FIRST, "✓ 10, after 4 s", 1),
    ]:
        page.goto(f"{PAGE.as_uri()}#view=lessons&guess=0&lesson={part}")
        page.get_by_label(control, exact=True).select_option(choice)
        expect_result(page, window, text, lane)


def test_the_consumers_table_follows_the_replay(visit):
    page = visit(PAGE, "view=lessons&lesson=silent-update&guess=1", on_phone=True)
    cells = page.locator("#consumer td")
    expect(cells).to_have_text(["48", "3", "09:04:00"])
    assert_fits_a_phone(page)
    page.get_by_role("button", name="To the start").click()
    expect(cells).to_have_text(["none yet", "", ""])
    # Two events, the end of the wait, and the first late event.
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(cells).to_have_text(["35", "1", "09:02:00"])
