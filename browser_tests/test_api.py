"""The API reference is complete, and the chapters lead to it."""

import ast
import importlib
import inspect
import re

import nbformat
from bs4 import BeautifulSoup
from checks import ROOT, SITE, read

import rnorm_edu


def names_in_notebooks():
    """The package's objects that a notebook imports, or reaches through ``rn`` or ``live``."""
    for path in ROOT.glob("book/*.ipynb"):
        cells = nbformat.read(path, as_version=4).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("rnorm_edu"):
                yield from ((node.module, alias.name) for alias in node.names)
        yield from (("rnorm_edu", name) for name in re.findall(r"\brn\.(\w+)", code))
        yield from (("rnorm_edu.live", name) for name in re.findall(r"\blive\.(\w+)\(", code))


def find(name):
    module, _, last = name.rpartition(".")
    try:
        return importlib.import_module(name)
    except ImportError:
        return getattr(find(module), last)


def entries(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(e => e.querySelector('dt').id)")


def test_every_function_and_class_that_a_notebook_uses_has_an_entry(laptop):
    read(laptop, "api")
    listed = [find(name) for name in entries(laptop, "dl.py.function, dl.py.class")]
    used = {f"{module}.{name}" for module, name in names_in_notebooks()}
    used |= {f"rnorm_edu.{name}" for name in rnorm_edu.__all__}
    assert "rnorm_edu.widgets.explore" in used
    documentable = [name for name in used if inspect.isfunction(find(name)) or inspect.isclass(find(name))]
    assert sorted(name for name in documentable if find(name) not in listed) == []


def test_every_function_says_what_it_returns(laptop):
    read(laptop, "api")
    silent = entries(laptop, "dl.py:is(.function, .method):not(:has(dt:text-matches('^(Returns|Yields)')))")
    results = {name: inspect.signature(find(name)).return_annotation for name in silent}
    assert [name for name, result in results.items() if result not in (None, "None")] == []
    assert "Alias for field" not in laptop.inner_text("article")


def test_every_function_links_to_its_source(laptop):
    read(laptop, "api")
    assert entries(laptop, "dl.py:is(.function, .method, .class):not(:has(> dt .viewcode-link))") == []
    laptop.locator("[id='rnorm_edu.check_dual'] .viewcode-link").click()
    assert "def check_dual(" in laptop.inner_text(".viewcode-block:target")
    assert laptop.locator("article pre").evaluate("e => e.scrollWidth <= e.clientWidth"), "Lines are cut off."


def test_every_name_that_starts_with_rn_is_a_link():
    linked, plain = [], []
    for path in SITE.glob("book/*.html"):
        page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for span in page.select("article :is(p, dt) code"):
            if re.fullmatch(r"rn\.[\w.]+(\(.*\))?", span.text):
                (linked if span.find_parent("a") else plain).append(f"{path.stem}: {span.text}")
    assert linked and plain == []
