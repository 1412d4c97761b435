"""Drives report.html in Chromium."""

import csv
import json
import re
from pathlib import Path

import pytest
import straggler
from pages import assert_fits_a_phone, expect_result, lanes, result
from playwright.sync_api import expect

SCENARIOS = Path(__file__).parents[2] / "scenarios"
HOSTILE = {
    "title": "<img src=x onerror=alert(1)>",
    "trace": {"unit": "s", "rows": "event_time,arrival_time,key\n1,1,</script><b>\n12,12,a\n2,13,a\n25,25,a"},
    "query": {"window": {"kind": "session", "gap": "5s"}, "aggregate": "count"},
    "handler": [{"name": "<b>bold</b>", "kind": "speculation"}, {"kind": "k-slack", "slack": "1h"}],
}
SWEEP = {
    "stream": {
        "duration": "5m",
        "keys": 4,
        "source": [{"rate": "40/s", "delay": {"kind": "exponential", "mean": "1s"}}],
    },
    "query": {"window": {"kind": "tumbling", "size": "2s"}, "aggregate": "count"},
    "score": {"cooldown": "1m"},
    "plot": {"y": "first_within"},
    "handler": [
        {"kind": kind, name: {"from": "100ms", "to": "12s", "steps": 40, "scale": "log"}}
        for kind, name in [("watermark", "bound"), ("speculation", "wait"), ("k-slack", "slack")]
    ],
}

pytestmark = pytest.mark.filterwarnings("ignore:.*stalled")


@pytest.fixture
def report(visit, tmp_path):
    def open_report(scenario, on_phone=False, **options):
        straggler.run(scenario, **options).save(tmp_path)
        assert (tmp_path / "report.html").stat().st_size < 4_000_000
        return visit(tmp_path / "report.html", on_phone=on_phone)

    return open_report


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("scenario", [SCENARIOS / "lessons/4-tuesdays-revenue.toml", HOSTILE])
def test_the_recording_of_a_small_stream_has_all_its_emissions(report, tmp_path, scenario):
    page = report(scenario, detail=True)
    stretch = json.loads(page.locator("#data").text_content())["replays"][0]["stretches"][0]
    recorded = [
        (
            track["label"],
            track["windows"][emission["window"]]["key"],
            stretch["origin"] + emission["at"],
            emission["kind"],
            emission["value"] or "",
        )
        for track in stretch["tracks"]
        for frame in track["frames"]
        for emission in frame["emissions"]
    ]
    emitted = rows(tmp_path / "emissions.csv")
    assert sorted(recorded, key=lambda emission: emission[0]) == [
        (row["setting"], row["key"], int(row["at_ns"]) / 1e9, row["kind"], row["value"])
        for row in sorted(emitted, key=lambda row: row["setting"])
    ]
    assert set(lanes(page)) == {row["setting"] for row in emitted}
    assert page.locator("main b, main img").count() == 0


def test_a_bar_is_judged_by_all_its_fields_and_named_by_the_clock(report):
    page = report(SCENARIOS / "lessons/1-late-tick.toml")
    dropping = lanes(page).index("drop")
    expect_result(page, "09:30:00 to 09:31:00", "✗ volume 600, not 1,100", dropping)
    result(page, "09:30:00 to 09:31:00", dropping).click()
    expect(page.locator(".why tbody td")).to_have_text(
        [re.compile("volume 500"), "09:30:40", "09:34:40", "4 min", "dropped"]
    )


@pytest.mark.parametrize(
    ("lesson", "incident"),
    [("6-idle-source", "after 3 min"), ("6-future-stamp", "✗ no result"), ("6-backfill", ", not ")],
)
def test_the_replay_opens_on_the_incident_and_offers_other_stretches(report, lesson, incident):
    page = report(SCENARIOS / f"lessons/{lesson}.toml")
    signs = page.locator(f'.result[aria-label*="{incident}"]')
    expect(signs.first).to_be_visible()
    start = page.locator(".stretches option", has_text="The start")
    page.get_by_label("Stretch").select_option(start.get_attribute("value"))
    expect(signs).to_have_count(0)


def test_the_replay_starts_where_the_trouble_does_with_the_winner_and_has_no_empty_step(report):
    slow = {"from": "3m", "delay": {"kind": "exponential", "mean": "3s"}}
    source = {"rate": "40/s", "delay": {"kind": "exponential", "mean": "100ms"}, "phase": [slow]}
    handlers = [{"kind": "timeout", "wait": ["1s", "2s"]}, {"kind": "watermark", "bound": "30s", "interval": "200ms"}]
    page = report({**SWEEP, "stream": {"duration": "6m", "source": [source]}, "handler": handlers})
    expect(page.get_by_label("Stretch").locator("option:checked")).to_have_text(
        "Where the trouble begins: 180 to 182 s"
    )
    expect(page.locator(".lane .title")).to_have_text(["★ Punctuation", "Punctuation", "Punctuation"])
    expect(page.locator(".lane .detail").last).to_have_text("timeout, wait 2 s")
    sentences = page.get_by_label("Step", exact=True).evaluate(
        """async input => {
          const told = [];
          for (let step = 1; step <= input.max; step++) {
            input.value = step;
            input.dispatchEvent(new Event("input"));
            await new Promise((done) => queueMicrotask(() => queueMicrotask(done)));
            told.push(document.querySelector(".sentence").textContent);
          }
          return told;
        }"""
    )
    assert any("a wait is over. " in sentence for sentence in sentences)
    assert [sentence for sentence in sentences if sentence.endswith("a wait is over.")] == []


def test_the_hindsight_bound_stops_at_the_floor_and_replays_are_in_reach(report):
    page = report(SCENARIOS / "window-join.toml", set={"replications": 1})
    heights = [float(y) for y in re.findall(r",([\d.]+)", page.locator(".bound").get_attribute("d"))]
    assert len(heights) > 10 and heights.count(max(heights)) <= 2
    box = page.locator("#settings").get_by_role("button", name="Replay").first.bounding_box()
    assert box["x"] + box["width"] <= page.viewport_size["width"]


def test_variants_that_are_left_out_are_counted_at_the_top(report):
    page = report({**HOSTILE, "vary": {"query.window.gap": [f"{gap}s" for gap in range(1, 43)]}})
    expect(page.locator("#left-out")).to_contain_text("only the first 40 of 42 variants")
    expect(page.locator("#left-out")).to_be_in_viewport()


def test_marks_follow_the_tolerance_and_a_missed_match_is_shown(report):
    near = {
        "trace": {"unit": "s", "rows": "event_time,arrival_time,value\n1,1,997\n2,15,3"},
        "query": {"window": {"kind": "tumbling", "size": "10s"}, "aggregate": "sum"},
        "handler": [{"kind": "timeout", "wait": "1s"}],
    }
    expect_result(report(near), "0 to 10 s", "✓ 997, near 1,000")
    expect_result(report(near, set={"score.tolerance": "0.1%"}), "0 to 10 s", "✗ 997, not 1,000")
    page = report(SCENARIOS / "lessons/5-sensor-pattern.toml")
    expect(page.locator('.result[aria-label$="✗ match #1 #2 #3, missed"]').first).to_be_visible()


def test_the_replay_fits_a_projector_and_its_keys_work_after_a_click(report):
    page = report(SCENARIOS / "lessons/4-tuesdays-revenue.toml")
    assert len(lanes(page)) == 5 and page.locator("#replay").bounding_box()["height"] <= 720
    page.get_by_role("button", name="To the start").click()
    page.locator(".sentence").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".sentence")).to_contain_text("At Tue 10:00, event #1 (value 100) arrives.")
    expect_result(page, "Tuesday", "100, so far")
    page.keyboard.press("p")
    expect_result(page, "Tuesday", "300, so far")


def test_the_replay_and_back_follow_the_variant(report):
    scenario = {**SWEEP, "vary": {"query.window.size": ["2s", "30s"]}, "handler": [{"kind": "timeout", "wait": "1s"}]}
    page = report(scenario)

    def expect_variant(size):
        expect(page.get_by_label("Variant").locator("option:checked")).to_have_text(f"query.window.size={size}")
        expect(page.locator("#subject")).to_contain_text(f"over {size} tumbling")
        expect(page.locator("#replay .figure")).to_contain_text(f"{size} windows")

    page.get_by_label("Variant").select_option("1")
    expect_variant("30s")
    page.go_back()
    expect_variant("2s")
    page.go_forward()
    page.reload()
    expect_variant("30s")


def test_the_goal_the_winner_and_coinciding_points_can_be_reached(report, tmp_path):
    page = report(SWEEP)
    accurate = [row for row in rows(tmp_path / "summary.csv") if float(row["first_within"]) >= 0.95]
    fastest = min(accurate, key=lambda row: (float(row["latency_mean_s"]), -float(row["final_within"])))
    expect(page.locator(".panel .goal")).to_have_count(3)
    page.locator(".winner").click(force=True)
    here = page.locator(".selection li")
    assert {name.split()[0] for name in here.locator("strong").all_inner_texts()} == {
        "watermark",
        "speculation",
        "k-slack",
    }
    here.filter(has_text=fastest["setting"]).get_by_role("button", name="Replay").click()
    assert fastest["setting"] in lanes(page)
    expect(page.locator("#replay")).to_be_in_viewport()
    for left_out in ("of all keys", "one of 4", "other windows may be open too"):
        expect(page.locator("#replay")).to_contain_text(left_out)

    page.locator(".chart").press("ArrowDown")
    expect(page.locator(".tip")).to_contain_text("First results within tolerance")


def test_the_table_sorts_by_value(report, tmp_path):
    page = report({**SWEEP, "handler": [{"kind": "timeout", "wait": ["1024ms", "100ms", "20s", "3s"]}]})
    settings = page.locator("#settings tbody td:first-child")
    waits = {row["setting"]: float(row["wait_s"]) for row in rows(tmp_path / "summary.csv")}
    in_order = sorted(waits, key=waits.get)
    expect(settings).to_have_text(in_order)
    page.get_by_role("button", name="Dropped events").press("Enter")
    expect(settings).to_have_text(in_order[::-1])


def test_a_phone_shows_values_on_touch(report):
    page = report(SWEEP, on_phone=True)
    page.locator(".winner").tap(force=True)
    expect(page.locator(".selection")).to_contain_text("Mean wait for first results")
    assert_fits_a_phone(page)
