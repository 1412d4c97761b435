"""What the tests of the pages share: where the playground is, and how to read and drag what the viewer shows."""

from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/playground.html"
SHIPPED = sorted(
    path.relative_to(ROOT / "scenarios").with_suffix("").as_posix()
    for path in ROOT.glob("scenarios/**/*.toml")
    if "benchmark" not in path.parts
)
FIRST = "0 to 10 s"


def result(page, window, lane=0):
    return page.locator(".lane").nth(lane).locator(f'.result[aria-label*="{window}: "]')


def expect_result(page, window, text, lane=0):
    """Waits for a window's box to say this."""
    box = page.locator(".lane").nth(lane).locator(f'.result[aria-label*="{window}: {text}"]')
    expect(box).to_be_visible()


def lanes(page):
    return page.locator(".lane").evaluate_all("lanes => lanes.map(lane => lane.dataset.setting)")


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, handle, onto):
    (x, y), (to, _) = middle(handle), middle(onto)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(to, y, steps=5)
    page.mouse.up()


def move(page, handle, to):
    """Drags one end of an event's line to a time, in seconds. The axis is measured between two other handles."""
    kind = "arrives" if handle.endswith("arrives") else "happened"
    all_of_kind = page.get_by_role("slider", name=kind).all()
    places = {float(one.get_attribute("aria-valuenow")): middle(one)[0] for one in all_of_kind}
    first, last = min(places), max(places)
    own = page.get_by_role("slider", name=handle).first
    own.hover()
    page.mouse.down()
    page.mouse.move(
        places[first] + (to - first) * (places[last] - places[first]) / (last - first), middle(own)[1], steps=3
    )
    page.mouse.up()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def slide(slider, to):
    """Moves a slider to the stop that shows this text."""
    slider.evaluate(
        """async (input, to) => {
          for (let stop = 0; stop <= input.max && input.ariaValueText !== to; stop++) {
            input.value = stop;
            input.dispatchEvent(new Event("input"));
            await new Promise((done) => queueMicrotask(() => queueMicrotask(done)));
          }
        }""",
        to,
    )
    expect(slider).to_have_attribute("aria-valuetext", to)


def costs(page, lane):
    """A lane's figures, by their labels."""
    own = page.locator(".lane").nth(lane)
    return dict(
        zip(own.locator(".label").all_text_contents(), own.locator(".value, .price").all_text_contents(), strict=False)
    )


def assert_nothing_is_cut(page):
    assert page.locator(".lane text", has_text="…").all_text_contents() == []


def assert_fits_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    heights = page.locator("svg.figure text").evaluate_all(
        "texts => texts.filter(text => text.textContent).map(text => text.getBoundingClientRect().height)"
    )
    assert min(heights) >= 10
