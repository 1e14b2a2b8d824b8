"""Say what a folded cell holds."""

from docutils import nodes
from sphinx.application import Sphinx


def label(app: Sphinx, doctree: nodes.document) -> None:
    for cell in doctree.findall(nodes.container):
        if "tag_hide-cell" in cell["classes"]:
            what = "the solution's code" if "tag_solution" in cell["classes"] else "the set-up code"
            cell["prompt_show"], cell["prompt_hide"] = f"Show {what}", f"Hide {what}"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", label)
    return {"parallel_read_safe": True}
