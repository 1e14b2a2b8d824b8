"""The notebooks in a real JupyterLab on the loopback address, as Binder and `make lab` show them."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time

import pytest
from checks import PROSE, ROOT, raw_markup
from playwright.sync_api import expect

CHAPTER = "02_ridge_functions.ipynb"
#: Draw every cell, whether or not it is in view, and ask for no news.
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture
def address(tmp_path):
    """Serve a copy of the chapter, with settings of its own, and give the address that opens it."""
    shutil.copytree(ROOT / "book", tmp_path / "book")
    for name, values in SETTINGS.items():
        file = tmp_path / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_TOKEN": token,
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
        "JUPYTER_RUNTIME_DIR": str(tmp_path / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "workspaces"),
    }
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    options += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=environment)
    try:
        deadline = time.monotonic() + 120
        # The server writes this file once it is listening.
        while not list(tmp_path.glob("runtime/jpserver-*-open.html")):
            assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.2)
        (record,) = tmp_path.glob("runtime/jpserver-*.json")
        yield f"{json.loads(record.read_text())['url']}lab/tree/book/{CHAPTER}?token={token}"
    finally:
        server.terminate()
        server.wait(60)


def test_a_chapter_runs_reads_properly_and_has_live_sliders(browser, address):
    cells = json.loads((ROOT / "book" / CHAPTER).read_text(encoding="utf-8"))["cells"]
    source = "".join(line for cell in cells for line in cell["source"])
    with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
        page.set_default_timeout(120_000)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        page.goto(address)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        assert page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        notebook = page.locator(".jp-Notebook")
        expect(notebook.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        expect(notebook.locator(".jp-OutputArea img")).to_have_count(source.count("explore("))

        widget = notebook.locator(".widget-vbox").first
        before = widget.locator("img").get_attribute("src")
        handle = widget.locator(".noUi-handle").first
        handle.press("ArrowRight" if float(handle.get_attribute("aria-valuenow")) == 0 else "ArrowLeft")
        expect(widget.locator("img")).not_to_have_attribute("src", before)

        expect(notebook.locator("aside", has_text=re.compile("^Theorem 2"))).to_be_visible()
        solution = notebook.locator("details", has_text=re.compile("^Solution")).first
        expect(solution.locator("p").first).to_be_hidden()
        solution.locator("summary").click()
        expect(solution.locator("p").first).to_be_visible()

        captions = notebook.locator(".jp-OutputArea [data-mime-type='text/markdown']")
        expect(captions).to_have_count(source.count("explore("))
        assert captions.locator(".katex, mjx-container").count() > 0
        expect(notebook.locator(".katex-error, .myst-error")).to_have_count(0)
        prose = notebook.locator(".jp-MarkdownCell .myst").all()
        assert len(prose) >= sum(cell["cell_type"] == "markdown" for cell in cells)
        assert raw_markup(" ".join(part.evaluate(PROSE) for part in prose + captions.all())) == []
