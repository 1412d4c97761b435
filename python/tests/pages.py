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


def assert_fits_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    heights = page.locator("svg.figure text").evaluate_all(
        "texts => texts.filter(text => text.textContent).map(text => text.getBoundingClientRect().height)"
    )
    assert min(heights) >= 10
