"""How soon the playground is ready, and how soon it redraws after a drag. Needs Playwright and Chromium."""

import shutil
import statistics
from pathlib import Path

from playwright.sync_api import Browser, expect, sync_playwright

PAGE = (Path(__file__).parents[1] / "docs/playground.html").as_uri()

# Both clocks stop in the task after the next frame, when the change has been painted.
READY = """new MutationObserver((_, observer) => {
  if (!document.querySelector(".result")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => { window.ready = performance.now(); }));
}).observe(document, { childList: true, subtree: true });"""
REDRAWN = """handle => {
  let moved = 0;
  window.redraws = [];
  addEventListener("pointermove", event => { moved = event.timeStamp; }, true);
  new MutationObserver(() => {
    requestAnimationFrame(() => setTimeout(() => window.redraws.push(performance.now() - moved)));
  }).observe(handle, { attributeFilter: ["aria-valuenow"] });
}"""


def ready(browser: Browser) -> float:
    page = browser.new_page()
    page.add_init_script(READY)
    page.goto(PAGE)
    page.wait_for_timeout(2500)
    return float(page.evaluate("window.ready"))


def redraws(browser: Browser, left_out: list[str]) -> list[float]:
    page = browser.new_page()
    page.goto(PAGE)
    for family in left_out:
        page.get_by_role("button", name=family, exact=True).click()
    expect(page.locator(".lane")).to_have_count(5 - len(left_out))
    handle = page.get_by_role("slider", name="(value 7) arrives")
    handle.hover()
    handle.evaluate(REDRAWN)
    box = handle.bounding_box()
    assert box is not None
    page.mouse.down()
    for step in range(1, 41):
        page.mouse.move(box["x"] + 13 * step, box["y"])
        page.wait_for_timeout(150)
    return sorted(page.evaluate("window.redraws"))


def main() -> None:
    with sync_playwright() as playwright:
        times = []
        for _ in range(5):
            quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
            times.append(ready(browser))
            browser.close()
        print(f"ready, in a browser just started: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for left_out in ([], ["Buffer", "Speculation", "Approximation", "Quality-driven"]):
            times = redraws(browser, left_out)
            figures = f"median {statistics.median(times):.0f} ms, worst {times[-1]:.0f} ms"
            print(f"{len(times)} drags, {5 - len(left_out)} lanes: {figures}")


if __name__ == "__main__":
    main()
