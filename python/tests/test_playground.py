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
    assert_nothing_is_cut,
    costs,
    downloaded,
    drag,
    expect_result,
    lanes,
    middle,
    result,
    slide,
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
        page.get_by_role("button", name=f"Choose {path.name}").click()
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
    assert_nothing_is_cut(page)
    assert not re.search("`|--[a-z]", " ".join(page.locator(".warnings").all_inner_texts()).replace("run --detail", ""))


@pytest.mark.skipif("TRACES" not in os.environ, reason="needs the real traces")
def test_a_scenario_that_names_a_file_asks_for_it(visit, tmp_path):
    page, trace = visit(PAGE, "view=scale&scenario=umts"), Path(os.environ["TRACES"]) / "umts/d-1.csv"
    choose_file(page, trace)
    assert by_page(page) == by_command(ROOT / "scenarios/umts.toml", tmp_path, "--set", f"trace.path={trace}")


BUFFER, PUNCTUATION, SPECULATION, APPROXIMATION, QUALITY = range(5)


def test_the_first_screen_shows_what_each_family_pays(visit):
    page = visit(PAGE)
    families = ["Buffer", "Punctuation", "Speculation", "Approximation", "Quality-driven"]
    expect(page.locator(".lane .title")).to_have_text(families)
    expect(page.locator(".lane .verdict")).to_have_text(
        [
            f"Pays in {price}"
            for price in (
                "time and memory",
                "lost events",
                "revisions and memory",
                "exactness and memory",
                "time and memory",
            )
        ]
    )
    expect(page.locator(".lane").last.locator(".price").last).to_be_in_viewport()
    # The windows close at 12, 22 and 33 s, before their stragglers come. The buffer's close at 18, 30 and 39 s.
    assert costs(page, PUNCTUATION) == {"Right": "0 of 3", "Mean wait": "2.33 s", "Memory": "2", "Revisions": "0"}
    assert costs(page, SPECULATION).items() >= {"Right at first": "0 of 3", "Revisions": "3"}.items()
    assert costs(page, BUFFER).items() >= {"Right": "3 of 3", "Mean wait": "9 s"}.items()
    # Each of the others rescues the 7 in its own way.
    expect_result(page, FIRST, "first 10, ✓ 17", SPECULATION)
    expect(result(page, FIRST, APPROXIMATION)).to_have_attribute(
        "aria-label", re.compile(r"✓ 1[5-8]\S*, near 17, after 2 s")
    )
    expect_result(page, FIRST, "✓ 17", QUALITY)
    expect(page.locator(".sentence")).to_contain_text("The red 7 is late")
    expect(page.locator(".late")).to_have_text(["latedrag me", "late", "late"])
    assert middle(page.locator(".late rect"))[0] == pytest.approx(middle(arrival(page, 7))[0], abs=1)


def test_everything_follows_the_slider_and_the_events(visit):
    page = visit(PAGE)
    # 3 + 5 + 2 have come when the event of 11 s moves the watermark to 10 s. The 7 comes later.
    expect_result(page, FIRST, "✗ 10, not 17, after 2 s", PUNCTUATION)
    result(page, FIRST, PUNCTUATION).click()
    expect(page.locator(".why tbody td")).to_have_text([re.compile("value 7"), "6 s", "15 s", "9 s", "dropped"])
    page.get_by_label("bound of watermark").press("ArrowRight")
    expect_result(page, FIRST, "✓ 17, after 8 s", PUNCTUATION)
    page.get_by_label("bound of watermark").press("End")
    # The stream goes on, so even a bound of 12 s closes the last window: the event of 44 s arrives at 45 s.
    expect_result(page, "20 to 30 s", "✓ 19, after 15 s", PUNCTUATION)
    expect(page.locator(".lane .verdict").nth(PUNCTUATION)).to_have_text("Pays in time")
    slide(page.get_by_label("bound of watermark"), "1 s")
    expect_result(page, FIRST, "✗ 10, not 17", PUNCTUATION)

    drag(page, arrival(page, 7), onto=arrival(page, 2))
    expect_result(page, FIRST, "✓ 17, after 2 s", PUNCTUATION)
    page.get_by_label("Value", exact=True).fill("70")
    page.keyboard.press("Enter")
    expect_result(page, FIRST, "✓ 80", PUNCTUATION)
    events = page.locator(".event").count()
    arrival(page, 70).press("Delete")
    expect_result(page, FIRST, "✓ 10", PUNCTUATION)
    page.get_by_role("button", name="Add an event").click()
    expect(page.locator(".event")).to_have_count(events)


def test_the_chips_stay_in_place_and_say_why_they_cannot_be_turned(visit):
    page = visit(PAGE)
    expect(page.locator(".lane")).to_have_count(5)
    places = [chip.bounding_box() for chip in page.locator(".chip").all()]
    for chip in page.locator(".chip").all():
        chip.click()
    expect(page.locator(".reason")).to_contain_text("Quality-driven is the only family left")
    expect(page.locator(".lane .title")).to_have_text(["Quality-driven"])
    assert [chip.bounding_box() for chip in page.locator(".chip").all()] == places

    page = visit(PAGE, "scenario=lessons/5-sensor-pattern")
    page.get_by_role("button", name="Approximation").click()
    expect(page.locator(".families")).to_contain_text(
        "Approximation cannot be used here: a histogram forgets the order"
    )
    assert page.get_by_role("alert").count() == 0


def test_the_menu_opens_scenarios_by_their_titles(visit):
    page = visit(PAGE)
    page.get_by_role("button", name="Open…").press("ArrowDown")
    expect(page.get_by_role("button", name="A file of events")).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#open a").first).to_be_focused()
    # The test of the scores runs each of these.
    links = page.locator("#open a").evaluate_all("all => all.map(a => new URLSearchParams(a.hash).get('scenario'))")
    assert sorted(links) == [name for name in SHIPPED if name != "umts"]
    page.locator("#open section", has_text="A few events").get_by_role("link", name="Tuesday's revenue").click()
    expect(page.locator("h1")).to_have_text("Tuesday's revenue")
    expect(page.locator("#open")).to_be_hidden()


def test_the_trades_add_up_and_a_slider_returns_to_its_start(visit):
    page = visit(PAGE, "scenario=lessons/1-late-tick")
    expect_result(page, "09:30:00 to 09:31:00", "✗ volume 600, not 1,100")
    first_minute = page.locator(".event", has=page.locator("title", has_text="happened at 09:30")).locator("text")
    assert sum(map(int, first_minute.all_text_contents())) == 1100
    for stop in ("4 min", "2 s"):
        slide(page.get_by_label("bound of drop"), stop)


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
    page.get_by_role("button", name="Approximation", exact=True).click()
    expect(page.locator(".lane")).to_have_count(4)
    page.get_by_role("button", name="To the start").click()
    for _ in range(4):
        page.keyboard.press("ArrowRight")

    def expect_restored(shown):
        expect(shown.locator(".sentence")).to_contain_text(re.compile(r"At 12 s, event #\d+ \(value 4\) arrives"))
        expect(shown.locator(".lane")).to_have_count(4)
        # With a slack of 6 s, the events of 8 s and 11 s are held.
        expect(shown.locator(".lane").nth(BUFFER).locator(".held")).to_have_count(2)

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
    expect_result(page, FIRST, "✗ 10", PUNCTUATION)
    (x, y), (to, _) = middle(arrival(page, 7)), middle(arrival(page, 2))
    touch = page.context.new_cdp_session(page)
    for kind, points in [("touchStart", [x]), ("touchMove", [(x + to) / 2]), ("touchMove", [to]), ("touchEnd", [])]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": at, "y": y} for at in points]})
    expect_result(page, FIRST, "✓ 17", PUNCTUATION)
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
    text = downloaded(page, page.locator("#tradeoff").get_by_role("button", name="Save the scenario"))
    assert all(word in text for word in (b"pareto", b"20/s", b"outage", b"silence", b"skew", b"retry"))
    assert b"histogram" not in text
    (tmp_path / "scenario.toml").write_bytes(text)
    assert by_page(page) == by_command(tmp_path / "scenario.toml", tmp_path)


def test_the_workers_speed_and_a_pause_are_paid_for(visit):
    page = visit(PAGE, "view=scale&" + link(stream_of("1/s", 2)))
    expect(page.locator("#finding")).to_contain_text("meets the goal soonest")
    # A result of 2 s for each second that has an event, which 63% have.
    slide(page.get_by_label("To publish"), "2 s")
    expect(page.locator("#tradeoff .warnings")).to_contain_text(re.compile(r"overloaded.* its load is 1[23]\d%"))
    page.get_by_role("button", name="Pause").click()
    text = downloaded(page, page.get_by_role("button", name="Save the scenario"))
    assert b'processing = { emission = "2s", pause = { from = "15m", lasts = "5m" } }' in text


def test_at_scale_opens_on_each_family_apart_and_replays_a_point(visit):
    page = visit(PAGE, "view=scale")
    expect(page.locator("#finding")).to_have_text(
        re.compile(r"^The \S+ handler.* meets the goal soonest, after [^=]*$")
    )
    expect(page.locator(".panel")).to_have_count(5)
    expect(page.get_by_role("button", name="Save the scenario")).to_be_in_viewport()
    expect(page.locator(".band").first).to_be_attached()
    assert page.locator(".warnings").count() == 0
    page.locator('.point[data-setting$="confidence=20%"] polygon').click(force=True)
    expect(page.locator('.lane[data-setting$="confidence=20%"]')).to_be_visible()
    assert len(lanes(page)) == 5
    for figure, text in [("tradeoff", "hindsight"), ("scorecard", "Revisions"), ("replay", "The truth")]:
        svg = ElementTree.fromstring(downloaded(page, page.get_by_role("button", name=f"Save the {figure}")))
        assert svg.tag == "{http://www.w3.org/2000/svg}svg" and text in "".join(svg.itertext())


def test_an_error_stands_at_its_line_and_goes_as_soon_as_it_is_mended(visit):
    page = visit(PAGE, "view=scale&" + link("\nsed = 1\n" + stream_of("200/s", 1000)))
    page.get_by_text("The scenario as text").click()
    expect(page.locator("#editor [role=alert]")).to_contain_text("line 2: unknown key sed")
    expect(page.locator(".cm-line:has(.cm-lintRange-error)")).to_have_text("sed = 1")
    page.locator(".cm-line", has_text="sed =").click()
    for key in ("Home", "ArrowRight", "e"):
        page.keyboard.press(key)
    expect(page.locator("[role=alert], .cm-lintRange-error")).to_have_count(0)
    expect(page.get_by_role("button", name="Stop")).to_be_visible()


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


def drop(page, name, text):
    expect(page.locator(".lane").first).to_be_visible()
    make = "([name, text]) => { const t = new DataTransfer(); t.items.add(new File([text], name)); return t }"
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(make, [name, text])})


def test_a_dropped_file_is_read_once_its_times_are_chosen(visit):
    page = visit(PAGE, lags=True)
    rows = (f"{1_700_000_000 + time};{1_700_000_001 + time + time % 4};{1_700_000_000 + time}" for time in range(600))
    drop(page, "<i>.csv", "\r\n".join(["made;got;again", *rows]))
    compare = page.get_by_role("button", name="Compare the handlers")
    for happened, arrived, refusal in [("got", "made", "probably swapped"), ("again", "made", "equal in every row")]:
        page.get_by_label("When it happened").select_option(happened)
        page.get_by_label("When it arrived").select_option(arrived)
        expect(page.get_by_role("alert")).to_contain_text(refusal)
        expect(compare).to_be_disabled()
    page.get_by_label("When it arrived").select_option("got")
    compare.click()
    expect(page.locator("#subject")).to_contain_text("600 events")
    expect(page.locator("h1")).to_have_text("<i>.csv")


def test_the_form_asks_in_its_own_words_and_doubts_stand_above_the_result(visit, tmp_path):
    # Paris is an hour ahead of UTC. One till's clock is a day ahead.
    rows = (
        f"{5 if time == 300 else 4} of 03 2024 at 10h{time // 60:02}m{time % 60:02},"
        f"{1_709_542_801 + time + time % 4},{time % 7},s{time % 2}"
        for time in range(600)
    )
    text = "\n".join(["sold,loaded,amount,shop", *rows])
    page = visit(PAGE)
    drop(page, "sales.csv", text)
    for label, column in [
        ("When it happened", "sold"),
        ("When it arrived", "loaded"),
        ("Value", "amount"),
        ("Key", "shop"),
    ]:
        page.get_by_label(label).select_option(column)
    expect(page.get_by_role("alert")).to_contain_text("“Date pattern”")
    assert not re.search("`|--", page.get_by_role("alert").inner_text())
    page.get_by_label("Date pattern").fill("%d of %m %Y at %Hh%Mm%S")
    expect(page.get_by_role("alert")).to_contain_text("zone")
    page.get_by_label("Time zone").fill("Europe/Paris")
    expect(page.locator("#reading")).to_contain_text("It has 600 events. Half of them arrive within 2 s")
    page.get_by_role("button", name="Compare the handlers").click()

    expect(page.locator("#subject")).to_contain_text("sum over")
    doubt = page.locator("#tradeoff li", has_text="1 event stamped after arriving")
    assert doubt.bounding_box()["y"] < page.locator("#finding").bounding_box()["y"]
    (tmp_path / "sales.csv").write_text(text)
    (tmp_path / "own.toml").write_bytes(downloaded(page, page.get_by_role("button", name="Save the scenario")))
    assert by_page(page) == by_command(tmp_path / "own.toml", tmp_path)

    page.get_by_role("button", name="Change how it is read").click()
    page.get_by_label("Value").select_option("")
    page.get_by_role("button", name="Compare the handlers").click()
    expect(page.locator("#subject")).to_contain_text("count over")


def test_a_days_sales_get_a_verdict_on_a_phone(visit):
    def stamp(second):
        return f"09/03/2026 {9 + second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"

    rows = (
        f"£{sale % 9}.50,{stamp(100 * sale)},{stamp(100 * sale + (20 if sale % 13 else 8 * sale))}"
        for sale in range(300)
    )
    page = visit(PAGE, on_phone=True)
    drop(page, "day.csv", "\n".join(["Total,Sold,Uploaded", *rows]))
    page.get_by_label("When it happened").select_option("Sold")
    page.get_by_label("When it arrived").select_option("Uploaded")
    page.get_by_label("Day or month first").select_option("dmy")
    page.get_by_label("Value").select_option("Total")
    expect(page.get_by_role("alert")).to_contain_text("£0.50")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.get_by_label("Value").select_option("")
    page.get_by_role("button", name="Compare the handlers").click()
    expect(page.locator("#finding")).to_contain_text("meets the goal soonest")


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
