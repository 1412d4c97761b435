"""Headless Chromium, for the tests of the report and the playground."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PROJECTOR = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

# A page on a busy machine: files and runs come late, and so does all that waits for a timer or the next frame.
LAG = """{
  const wait = setTimeout, lag = 400;
  for (const [owner, name] of [[Blob, "text"], [Blob, "arrayBuffer"], [Worker, "postMessage"]]) {
    const call = owner.prototype[name];
    owner.prototype[name] = function (...given) {
      return new Promise((done) => wait(() => done(call.apply(this, given)), lag));
    };
  }
  window.setTimeout = (act, delay = 0) => wait(act, Math.max(delay, lag));
  window.requestAnimationFrame = (act) => wait(act, lag);
  window.cancelAnimationFrame = clearTimeout;
}"""

# A busy machine must not fail a test. The pages' speed is measured in benches/.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"), args=quiet
        )


@pytest.fixture
def visit(browser):
    """Opens a page from disk. Afterwards, the console must have no error, and no request may have left the page."""
    contexts, problems = [], []

    def open_page(path, fragment="", on_phone=False, lags="LAG" in os.environ, **options):
        contexts.append(browser.new_context(**(PHONE if on_phone else PROJECTOR), **options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        if lags:
            contexts[-1].add_init_script(LAG)
        page, own = contexts[-1].new_page(), (path.as_uri(), "blob:")
        page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        contexts[-1].on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.goto(f"{path.as_uri()}#{fragment}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
