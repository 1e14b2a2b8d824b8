import re

from checks import ROOT, SITE
from playwright.sync_api import expect


def test_typing_a_theorems_number_leads_to_its_box(phone):
    phone.set_viewport_size({"width": 1280, "height": 800})
    phone.goto((SITE / "book" / "index.html").as_uri())
    phone.locator(".search-button__button:visible").first.click()
    phone.keyboard.type("Theorem 29\n")
    phone.locator("ul.search a").first.click()
    phone.wait_for_url("**#theorem-29")
    phone.evaluate("async () => { await MathJax.startup.promise; await document.fonts.ready }")
    box = phone.locator(".admonition:target")
    expect(box).to_be_in_viewport()
    expect(box.locator(".admonition-title")).to_contain_text("Theorem 29")


def test_every_numbered_box_comes_first_in_a_search_for_it(phone):
    homes = {
        label: notebook.stem
        for notebook in ROOT.glob("book/*.ipynb")
        for label in re.findall(r"\{admonition\} ([A-Za-z]+ [\d.]*\d)", notebook.read_text(encoding="utf-8"))
    }
    assert {"Theorem 2", "Theorem 29", "Result 8.1", "Exercise 1.1"} <= set(homes)
    phone.goto((SITE / "search.html").as_uri())
    phone.wait_for_function("Search.hasIndex()")
    first = "query => Search._performSearch(...Search._parseQuery(query)).at(-1)"
    for label, home in homes.items():
        page, _, anchor, *_ = phone.evaluate(first, label)
        assert (page, anchor) == (f"book/{home}", "#" + re.sub("[ .]", "-", label.lower()))
