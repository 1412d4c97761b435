"""The student edition in real JupyterLab, whose security settings are the defaults."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from conftest import PATIENCE_MS
from pages import downloaded
from playwright.sync_api import expect

sys.path.insert(0, str(Path(__file__).parents[2] / "notebooks"))
import course  # noqa: E402
from course.teaching import edition  # noqa: E402

NOTEBOOK = "01-two-clocks.ipynb"
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def port():
    """The kernels of other tests may be serving on the usual one."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
def folder(tmp_path, port):
    """The edition, with lesson 1 cut down to its opening, one answered exercise and the cell that hands in."""
    edition.write(tmp_path / "course")
    path = tmp_path / "course" / NOTEBOOK
    notebook = json.loads(path.read_text(encoding="utf-8"))
    opening, setup, *rest = notebook["cells"]
    exercise, hand_in = (next(cell for cell in rest if call in cell["source"][-1]) for call in ('"1.1"', "hand_in"))
    setup["source"] = "".join(setup["source"]).replace('""', '"Ada"').removesuffix(")") + f", port={port})"
    exercise["source"] = "".join(exercise["source"]).replace("None", "2")
    path.write_text(json.dumps(notebook | {"cells": [opening, setup, exercise, hand_in]}))
    return path.parent


@pytest.fixture
def lab(folder, browser):
    home = folder.parent
    own = {name: str(home / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0", *OFFLINE]
    with subprocess.Popen(command, cwd=folder, env=os.environ | own) as server, browser.new_context() as context:
        try:
            # Jupyter writes this file after the one with its address.
            started, deadline = home / "JUPYTER_RUNTIME_DIR" / f"jpserver-{server.pid}-open.html", time.time() + 60
            while not started.exists():
                assert server.poll() is None and time.time() < deadline
                time.sleep(0.1)
            address = json.loads(started.with_name(f"jpserver-{server.pid}.json").read_text())
            context.set_default_timeout(PATIENCE_MS)
            page = context.new_page()
            page.goto(f"{address['url']}lab/tree/{NOTEBOOK}?token={address['token']}")
            yield page
        finally:
            server.terminate()


def run(lab, code, until):
    # JupyterLab ignores a cell that is run before its kernel has connected.
    expect(lab.get_by_role("button", name="| Idle")).to_be_visible()
    cell = lab.locator(".jp-CodeCell", has_text=code)
    cell.locator(".jp-InputPrompt").click()
    lab.locator('.jp-NotebookPanel-toolbar [data-command="notebook:run-cell-and-select-next"]').click()
    expect(cell.locator(".jp-OutputArea")).to_contain_text(until)


def open_playground(lab):
    run(lab, "import course", until="Open the playground")
    with lab.context.expect_page() as opened:
        lab.get_by_role("link", name="Open the playground").click()
    expect(opened.value.locator(".lane").first).to_be_visible()
    return opened.value


def test_a_lesson_opens_and_saves_and_all_work_outlasts_a_restart(lab, folder):
    page = open_playground(lab)
    assert "two-clocks" in page.url
    expect(page.get_by_text("Two clocks").first).to_be_visible()
    page.evaluate("localStorage.setItem('probe', 'kept')")
    page.goto(page.url.partition("#")[0] + "#view=challenges&challenge=meet-the-goal&seed=17")
    page.get_by_role("button", name="ten new streams").click()
    page.get_by_label("Your name").fill("Ada")
    assert json.loads(downloaded(page, page.get_by_role("button", name="hand in")))["seed"] == 17
    page.close()
    run(lab, "course.check", until="right")
    run(lab, "course.hand_in", until="Hand in the file")

    lab.get_by_role("menuitem", name="Kernel").click()
    lab.locator('.lm-Menu-item[data-command="kernelmenu:restart-and-clear"]').click()
    with lab.expect_response("**/restart*"):
        lab.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(lab.locator(".jp-OutputArea-output")).to_have_count(0)
    assert open_playground(lab).evaluate("localStorage.getItem('probe')") == "kept"
    run(lab, "course.hand_in", until="keeps the earlier answer to 1.1")
    assert json.loads((folder / "lesson-01-1.json").read_text())["answers"]["1.1"] == 2


def test_two_kernels_share_the_port_and_serve_no_other_file(port):
    link = course.playground("intervals", port).text
    assert f"(http://127.0.0.1:{port}/#view=lessons&lesson=intervals)" in link
    code = f"import course; print(course.playground('intervals', {port}))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=course.lessons.FOLDER, text=True) == link + "\n"
    fetch = build_opener(ProxyHandler({})).open
    assert fetch(f"http://127.0.0.1:{port}/").read() == edition.source.PLAYGROUND.read_bytes()
    with pytest.raises(HTTPError, match="404"):
        fetch(f"http://127.0.0.1:{port}/README.md")


def test_a_port_that_another_program_holds_gives_a_remedy_and_no_link():
    with socket.create_server(("127.0.0.1", 0)) as other:
        said = course.playground("intervals", other.getsockname()[1]).text
    assert "add `port=" in said and "http" not in said
