"""Plays the playground's challenges in Chromium."""

import json

from pages import PAGE, downloaded, drag, result
from playwright.sync_api import expect


def handed_in(page):
    page.get_by_label("Your name").fill("A. Student")
    return json.loads(downloaded(page, page.get_by_role("button", name="hand in")))


def test_being_the_watermark_hides_the_future_and_is_scored(visit):
    page = visit(PAGE, "view=challenges&challenge=be-the-watermark&seed=4294967295")
    expect(page.locator(".truth").first).to_contain_text("?")
    assert page.locator(".event").count() == 0
    # No event is over 11 s late, so waiting until then is always right, and earns 20 - 11 points a window.
    for window in range(5):
        for _ in range(12 if window == 0 else 10):
            page.locator(".transport button").first.click()
        page.get_by_role("button", name="Close").click()
    attempt = {"challenge": "be-the-watermark", "closes": [21, 31, 41, 51, 61]}
    assert handed_in(page) == {
        "program": "straggler",
        "format": 1,
        "student": "A. Student",
        "seed": 4294967295,
        "attempt": attempt,
        "points": 45,
    }


def test_one_late_event_breaks_one_window(visit):
    page = visit(PAGE, "view=challenges&challenge=break-it")
    expect(page.locator(".result.right")).to_have_count(5)
    drag(page, page.get_by_role("slider", name="arrives").first, onto=result(page, "30 to 40 s"))
    expect(page.locator(".points")).to_have_text("20 of 100")


def test_a_goal_is_judged_on_new_streams_each_time(visit):
    page, verdicts = visit(PAGE, "view=challenges&challenge=meet-the-goal&value=12s"), []
    for round_, name in [(1, ""), (2, "A. Student")]:
        page.get_by_role("button", name="ten new streams").click()
        expect(page.locator(".score li")).to_have_count(10)
        expect(page.get_by_label("Your name")).to_have_value(name)
        assert handed_in(page)["attempt"]["round"] == round_
        verdicts.append(page.locator(".score li").all_inner_texts())
    assert verdicts[0] != verdicts[1] and all(line.startswith("Met") for line in verdicts[0])


def test_a_seed_is_taken_or_refused_in_words(visit):
    page = visit(PAGE, "view=challenges&challenge=break-it&seed=5012345678")
    for seed in ("5012345678", "-3", "1.5"):
        page.get_by_label("Seed").fill(seed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(f"“{seed}” is not a seed. Enter a whole number from 0 to")
        assert page.locator(".lane").count() == 0
    page.get_by_label("Seed").fill("42")
    page.keyboard.press("Enter")
    expect(page.locator(".lane")).to_have_count(1)
    page.get_by_role("link", name="Challenges").click()
    expect(page.locator(".tiles")).to_be_visible()
    expect(page.get_by_label("Seed")).to_have_value("42")
