"""Let a search, or a plain Markdown link such as ``#theorem-2``, reach a statement or its check.

Plain links also work in JupyterLab, where Sphinx's own roles do not.
"""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

NUMBERED = re.compile(r"[A-Z][A-Za-z ]+ \d+(\.\d+)?")


def index_statements(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx drops the number from the query "Theorem 29", but it matches index entries whole."""
    for box in list(doctree.findall(nodes.admonition)):
        if label := NUMBERED.match(box[0].astext()):
            box["ids"] = box["ids"] or [nodes.make_id(label[0])]
            box += addnodes.index(entries=[("single", label[0], box["ids"][0], "main", None)])


def register(app: Sphinx, doctree: nodes.document) -> None:
    anchors = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
    for node in doctree.findall(nodes.Element):
        checks = [name.removeprefix("tag_") for name in node["classes"] if name.startswith("tag_check-")]
        node["ids"] += [name for name in checks if name not in anchors]
        for name in node["ids"]:
            anchors.setdefault(name, (node.line, name, name))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", index_statements)
    app.connect("doctree-read", register)
    return {"parallel_read_safe": True}
