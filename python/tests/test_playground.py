"""Drives docs/playground.html in Chromium. Expected results are worked out by hand from the scenarios."""

import base64
import os
import re
import subprocess
import sys
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pages import (
    FIRST,
    PAGE,
    ROOT,
    SHIPPED,
    assert_fits_a_phone,
    downloaded,
    drag,
    expect_result,
    lanes,
    middle,
    result,
)
from playwright.sync_api import expect


def link(toml):
    return "toml=" + base64.urlsafe_b64encode(zlib.compress(toml.encode())[2:-4]).decode().rstrip("=")


def by_command(scenario, folder, *flags):
    command = [sys.executable, "-m", "straggler", "run", scenario, "--no-plots", "--out", folder / "out", *flags]
    subprocess.run(command, check=True, capture_output=True)
    return (folder / "out/summary.csv").read_bytes()


def by_page(page):
    page.get_by_text("Every setting").click(timeout=180_000)
    return downloaded(page, page.get_by_role("button", name="Save summary.csv"))


def choose_file(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Open").select_option("file")
    chooser.value.set_files(path)


def arrival(page, value):
    return page.get_by_role("slider", name=f"(value {value}) arrives").first


def test_the_page_is_small():
    assert PAGE.stat().st_size < 4_000_000


@pytest.mark.parametrize("name", [name for name in SHIPPED if name != "umts"])
def test_a_shipped_scenario_has_the_commands_scores_bit_for_bit(visit, tmp_path, name):
    page = visit(PAGE, f"view=scale&scenario={name}")
    assert by_command(ROOT / f"scenarios/{name}.toml", tmp_path) == by_page(page)
    expect(page.locator(".lane").first).to_be_visible()


@pytest.mark.skipif("TRACES" not in os.environ, reason="needs the real traces")
def test_a_scenario_that_names_a_file_asks_for_it(visit, tmp_path):
    page, trace = visit(PAGE), Path(os.environ["TRACES"]) / "umts/d-1.csv"
    page.get_by_label("Open").select_option("umts")
    expect(page.get_by_role("alert")).to_contain_text("d-1.csv. Drop it on the page")
    choose_file(page, trace)
    assert by_page(page) == by_command(ROOT / "scenarios/umts.toml", tmp_path, "--set", f"trace.path={trace}")


def test_everything_follows_the_slider_and_the_events(visit):
    page = visit(PAGE)
    # 3 + 5 + 2 have come when the event of 12 s moves the watermark to 10 s. The 7 comes later.
    expect_result(page, FIRST, "✗ 10, not 17, after 3 s")
    result(page, FIRST).click()
    expect(page.locator(".why tbody td")).to_have_text(["#3 (value 7)", "6 s", "15 s", "9 s", "dropped"])
    page.get_by_label("bound of watermark").press("ArrowRight")
    expect_result(page, FIRST, "✓ 17, after 7 s")
    page.go_back()
    expect_result(page, FIRST, "✗ 10, not 17")

    drag(page, arrival(page, 7), onto=arrival(page, 2))
    expect_result(page, FIRST, "✓ 17, after 3 s")
    page.get_by_label("Value", exact=True).fill("70")
    page.keyboard.press("Enter")
    expect_result(page, FIRST, "✓ 80")
    arrival(page, 70).press("Delete")
    expect_result(page, FIRST, "✓ 10")
    page.get_by_role("button", name="Add an event").click()
    expect(page.locator(".event")).to_have_count(11)


def test_a_handle_can_be_taken_as_soon_as_it_is_drawn(visit):
    page = visit(PAGE)
    # An observer runs before the next frame, and so before any effect that waits for one.
    page.add_init_script(
        """new MutationObserver((_, observer) => {
          const handle = document.querySelector(".handle");
          if (!handle) return;
          observer.disconnect();
          handle.dispatchEvent(new MouseEvent("mousedown", { bubbles: true, view: window }));
          document.body.dataset.held = document.activeElement === handle;
        }).observe(document, { childList: true, subtree: true })"""
    )
    page.reload()
    assert page.locator("body[data-held]").get_attribute("data-held") == "true"


def test_a_link_a_reload_and_back_restore_the_scenario_the_view_and_the_step(visit):
    page = visit(PAGE)
    page.get_by_role("button", name="Buffer", exact=True).click()
    expect(page.locator(".lane")).to_have_count(2)
    page.get_by_role("button", name="To the start").click()
    for _ in range(4):
        page.keyboard.press("ArrowRight")

    def expect_restored(shown):
        expect(shown.locator(".sentence")).to_contain_text("At 13 s, event #5 (value 4) arrives.")
        # With a slack of 5 s, the events of 8 s and 12 s are held.
        expect(shown.locator(".lane").nth(1).locator(".held")).to_have_text(["2", "4"])

    expect_restored(page)
    expect_restored(visit(PAGE, page.url.split("#")[1]))
    page.reload()
    expect_restored(page)
    page.get_by_role("link", name="Lessons", exact=True).click()
    expect(page.locator("h1")).to_have_text("Lessons")
    page.go_back()
    expect_restored(page)


def test_a_finger_drags_an_event_on_a_phone(visit):
    page = visit(PAGE, on_phone=True, color_scheme="dark")
    expect_result(page, FIRST, "✗ 10")
    (x, y), (to, _) = middle(arrival(page, 7)), middle(arrival(page, 2))
    touch = page.context.new_cdp_session(page)
    for kind, points in [("touchStart", [x]), ("touchMove", [(x + to) / 2]), ("touchMove", [to]), ("touchEnd", [])]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": at, "y": y} for at in points]})
    expect_result(page, FIRST, "✓ 17")
    result(page, FIRST).tap()
    expect(page.locator(".why")).to_contain_text("The truth is 17.")
    assert_fits_a_phone(page)
    for view in (
        "view=scale",
        "view=lessons&lesson=what-each-pays&part=1&guess=0",
        "view=challenges&challenge=meet-the-goal",
    ):
        page = visit(PAGE, view, on_phone=True)
        expect(page.locator(".lane").first).to_be_visible()
        assert_fits_a_phone(page)


def test_the_controls_write_a_scenario_that_the_command_runs(visit, tmp_path):
    page = visit(PAGE, "view=scale")
    page.get_by_label("Delay law").select_option("pareto")
    page.get_by_label("Rate").press("ArrowLeft")
    page.get_by_label("Window", exact=True).press("ArrowRight")
    for button in ("Outage", "Idle source", "Future stamp", "Duplicates", "Approximation"):
        page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator("#scorecard")).to_contain_text("with dedupe")
    expect(page.locator("#subject")).to_contain_text("sum over 3s")
    page.get_by_text("The scenario as text").click()
    text = downloaded(page, page.get_by_role("button", name="Save the scenario"))
    assert all(word in text for word in (b"pareto", b"15/s", b"outage", b"silence", b"skew", b"retry"))
    assert b"histogram" not in text
    (tmp_path / "scenario.toml").write_bytes(text)
    assert by_page(page) == by_command(tmp_path / "scenario.toml", tmp_path)


def test_selecting_a_point_replays_it_and_figures_save(visit):
    page = visit(PAGE, "view=scale")
    page.locator('.point[data-setting$="confidence=20%"] polygon').click(force=True)
    expect(page.locator('.lane[data-setting$="confidence=20%"]')).to_be_visible()
    assert len(lanes(page)) == 5
    for figure, text in [("tradeoff", "hindsight bound"), ("scorecard", "Revisions"), ("replay", "The truth")]:
        svg = ElementTree.fromstring(downloaded(page, page.get_by_role("button", name=f"Save the {figure}")))
        assert svg.tag == "{http://www.w3.org/2000/svg}svg" and text in "".join(svg.itertext())


def test_an_error_stands_at_its_line(visit):
    page = visit(PAGE)
    page.get_by_text("The scenario as text").click()
    page.locator(".cm-line", has_text="unit =").click()
    page.keyboard.type('\nvlaue = "x"')
    expect(page.locator("#editor [role=alert]")).to_contain_text("line 5: unknown key vlaue")
    expect(page.locator(".cm-line:has(.cm-lintRange-error)")).to_have_text('vlaue = "x"')


def stream_of(rate, steps):
    return f"""stream = {{ duration = "1h", source = [{{ rate = "{rate}", delay = "1s" }}] }}
        query = {{ window = {{ kind = "tumbling", size = "1s" }}, aggregate = "count" }}
        handler = [{{ kind = "k-slack", slack = {{ from = "1s", to = "9s", steps = {steps} }} }}]"""


def test_a_long_run_can_be_stopped_and_one_too_large_is_refused(visit):
    page = visit(PAGE, "view=scale&" + link(stream_of("200/s", 1000)))
    expect(page.locator("progress")).to_have_attribute("value", re.compile(r"0\.\d*[1-9]"))
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("The run was stopped.")).to_be_visible()
    expect(page.locator("progress")).to_have_count(0)
    for rate in ("2000/s", "20000/s"):
        expect(visit(PAGE, "view=scale&" + link(stream_of(rate, 2))).get_by_role("alert")).to_contain_text(
            "straggler run scenario.toml"
        )


def test_a_dropped_file_is_read_once_its_times_are_chosen(visit):
    page = visit(PAGE, lags=True)
    expect_result(page, FIRST, "✗")
    text = "made;got\r\n" + "".join(
        f"{1_700_000_000 + time};{1_700_000_001 + time + time % 4}\r\n" for time in range(600)
    )
    files = page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], '<i>.csv')); return t }", text
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})
    page.get_by_role("combobox", name="when an event happened").select_option("made")
    page.get_by_role("combobox", name="when it arrived").select_option("got")
    expect(page.locator("#subject")).to_contain_text("600 events")
    expect(page.locator("h1")).to_have_text("<i>.csv")


def test_text_from_a_link_stays_text(visit):
    hostile = """# <b>comment</b>
        title = "<img src=x onerror=alert(1)>"
        trace = { unit = "s", rows = "event_time,arrival_time,key\\n1,1,</svg><img src=x>\\n12,12,a" }
        query = { window = { kind = "session", gap = "5s" }, aggregate = "count" }
        handler = [{ name = "<img src=x>", kind = "speculation" }]"""
    for view in ("hands", "scale"):
        page = visit(PAGE, f"view={view}&step=-1&lanes=9.9&focus=99&x=<img>&{link(hostile)}")
        expect(page.locator(".lane")).to_have_attribute("data-setting", "<img src=x>")
        ElementTree.fromstring(downloaded(page, page.get_by_role("button", name="Save the replay")))
        assert page.locator("main img").count() == 0
    expect(visit(PAGE, link(hostile)[:-30]).get_by_role("alert")).to_contain_text("cut short")


def test_the_handlers_of_other_engines_can_be_added_and_turned(visit):
    page = visit(PAGE, "view=hands&scenario=lessons/3-late-file")
    page.get_by_text("All handlers and their parameters").click()
    page.get_by_role("button", name="Remove").first.click()
    for kind in ("dbt", "cursor", "kafka-streams"):
        page.get_by_label("Add a handler").select_option(kind)
    expect(page.get_by_label("grace of kafka-streams")).to_be_visible()
    # The file of 01:00 is read at 05:00, which is four batches later.
    expect_result(page, "01:00 to 02:00", "✗ no result", lane=2)
    for _ in range(3):
        page.get_by_label("lookback of dbt").press("ArrowRight")
    expect_result(page, "01:00 to 02:00", "✓ 12", lane=2)
