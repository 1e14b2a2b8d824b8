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
#: Close whatever is open, and open a notebook with no kernel.
REOPEN = """async path => {
  for (const widget of [...jupyterapp.shell.widgets("main")]) widget.dispose();
  const kernelPreference = {shouldStart: false, canStart: false};
  const panel = await jupyterapp.commands.execute("docmanager:open", {path, kernelPreference});
  await panel.context.ready;
}"""
ERRORS = ".katex-error, .myst [class*=error], .myst [class*=text-red]"


@pytest.fixture
def address(tmp_path):
    """Serve a copy of the book, with settings of its own, and give the address of a chapter."""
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


@pytest.fixture
def lab(browser, address):
    with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
        page.set_default_timeout(120_000)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        page.goto(address)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        yield page


def cells(name, kind):
    notebook = json.loads((ROOT / "book" / name).read_text(encoding="utf-8"))
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == kind]


def test_a_chapter_runs_with_live_sliders_boxes_and_captions(lab):
    figures = "".join(cells(CHAPTER, "code")).count("explore(")
    assert lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    notebook = lab.locator(".jp-Notebook")
    expect(notebook.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(notebook.locator(".jp-OutputArea img")).to_have_count(figures)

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
    expect(captions).to_have_count(figures)
    assert captions.locator(".katex, mjx-container").count() > 0
    assert raw_markup(" ".join(caption.evaluate(PROSE) for caption in captions.all())) == []


def test_no_notebook_shows_raw_markup(lab):
    """JupyterLab has its own Markdown parser and typesets with KaTeX, so the web pages do not settle this."""
    faults = []
    for path in sorted(ROOT.glob("book/*.ipynb")):
        lab.evaluate(REOPEN, f"book/{path.name}")
        notebook = lab.locator(".jp-Notebook")
        prose = notebook.locator(".jp-MarkdownCell:has(.myst > *)")
        expect(prose).to_have_count(len(cells(path.name, "markdown")))
        text = " ".join(prose.locator(".myst").evaluate_all(f"all => all.map({PROSE})"))
        errors = notebook.locator(ERRORS).all_text_contents()
        faults += [f"{path.name}: {fault}" for fault in raw_markup(text) + errors]
    assert faults == []
