"""Let a plain Markdown link, such as ``02_ridges.ipynb#theorem-2``, reach a statement or its check.

Plain links also work in JupyterLab, where Sphinx's own roles do not.
"""

from docutils import nodes
from sphinx.application import Sphinx


def register(app: Sphinx, doctree: nodes.document) -> None:
    anchors = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
    for node in doctree.findall(nodes.Element):
        checks = [name.removeprefix("tag_") for name in node["classes"] if name.startswith("tag_check-")]
        node["ids"] += [name for name in checks if name not in anchors]
        for name in node["ids"]:
            anchors.setdefault(name, (node.line, name, name))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", register)
    return {"parallel_read_safe": True}
