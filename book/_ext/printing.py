"""Arrange the book for paper. The commands and environments used here are defined in print.sty."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.texescape import escape

BOXES = ("theorem", "definition", "exercise", "solution")
CODE = nodes.literal_block | nodes.doctest_block
#: A table with more rows than this may run over the page.
UNBROKEN_ROWS = 10
#: In characters: the longest entry that is a label, and the shortest that is prose.
LABEL, PROSE = 30, 50
#: A space at which a line must not break: before the end of a proof, or within "Theorem 4".
TIE = re.compile(r"(\b(?:[Cc]hapter|Exercise|Fact|Lemma|Remark|Result|Step|Theorem)s?)\s(?=\d)|\s(?=∎)")
#: The settings of a figure's controls in its still, as rnorm_edu.widgets writes them.
SETTINGS = re.compile(r'data-still="(.*?)"')


def tex(source: str) -> nodes.raw:
    return nodes.raw("", source, format="latex")


def wrap(node: nodes.Element, before: str, after: str) -> None:
    at = node.parent.index(node)
    node.parent[at : at + 1] = [tex(before), node, tex(after)]


def ancestors(node: nodes.Element) -> Iterator[nodes.Element]:
    while node := node.parent:
        yield node


def take_solutions(page: nodes.Element) -> list[nodes.Element]:
    """Remove the page's solutions and their code. An exercise and its solution each give the other's page."""
    taken = []
    name = ""
    for node in list(page.findall(nodes.Element)):
        if "exercise" in node["classes"]:
            name = " ".join(node[0].astext().split()[:2])
            node[0] += tex(rf"\exerciselink{{{name}}}")
        if "solution" in node["classes"]:
            node[0][:] = [nodes.Text(f"Solution to {name}"), tex(rf"\solutionlink{{{name}}}")]
        if {"solution", "tag_solution"} & set(node["classes"]):
            node.parent.remove(node)
            taken.append(node)
    return taken


def set_table(table: nodes.table) -> None:
    """Keep the labels of the rows on one line, and let a long table run over the page."""
    rows = [row.children for row in table.findall(nodes.row)]
    lengths = [max(len(entry.astext()) for entry in column) for column in zip(*rows)]
    if len(rows) > UNBROKEN_ROWS:
        table["classes"].append("longtable")
        columns = ["W" if length == max(lengths) >= PROSE else "l" for length in lengths]
    else:
        columns = ["l" if lengths[0] <= LABEL else "L"] + ["L"] * (len(lengths) - 1)
    for paragraph in table.findall(nodes.paragraph):
        if not paragraph.children:  # it would add a blank line to its row
            paragraph += tex("~")
    table.parent.insert(table.parent.index(table), addnodes.tabular_col_spec(spec="".join(columns)))


def box_code(document: nodes.document) -> None:
    """Put each block of code in a box. A cell's printed text moves into the box of its code."""
    ends: dict[nodes.Element, nodes.raw] = {}
    for block in list(document.findall(lambda node: isinstance(node, CODE))):
        cell = next((node for node in ancestors(block) if node.get("nb_element") == "cell_code"), block)
        if end := ends.get(cell):
            block.parent.remove(block)
            end.parent.insert(end.parent.index(end), block)
            wrap(block, r"\begin{printed}", r"\end{printed}")
        else:
            wrap(block, r"\begin{code}", r"\end{code}")
            ends[cell] = block.next_node(nodes.raw, descend=False, siblings=True)


def add_page_numbers(page: nodes.Element) -> None:
    """On paper, the list of statements needs the page that each of its links leads to."""
    for term in page.findall(nodes.term):
        label = term.next_node(nodes.reference)["refuri"].removeprefix("%").replace("#", ":")
        term += tex(rf"\onpage{{\detokenize{{{label}}}}}")


def finish(app: Sphinx, document: nodes.document, name: str) -> None:
    """What has to wait until the links are resolved, and each output has one form."""
    if app.builder.format != "latex":
        return
    box_code(document)
    for table in list(document.findall(nodes.table)):
        set_table(table)
    for page in document.findall(addnodes.start_of_file):
        if page["docname"] == "book/statements":
            add_page_numbers(page)
    for text in list(document.findall(nodes.Text)):
        if isinstance(text.parent, nodes.paragraph | nodes.inline) and TIE.search(text):
            text.parent.replace(text, nodes.Text(TIE.sub("\\1\N{NO-BREAK SPACE}", text)))


class Print(SphinxPostTransform):
    formats = ("latex",)
    default_priority = 3  # before MyST-NB discards the HTML form of each figure

    def run(self, **kwargs: Any) -> None:
        if not self.document.next_node(addnodes.start_of_file):
            return
        self.add_parts()
        self.move_solutions()
        for node in list(self.document.findall(nodes.Element)):
            if isinstance(node, nodes.admonition | nodes.container) and node["ids"]:
                # The LaTeX writer labels neither of these, so links to them would be dead.
                start = node[0] if isinstance(node, nodes.admonition) else node
                start.insert(0, nodes.target(ids=node["ids"]))
                node["ids"] = []
            if isinstance(node, nodes.admonition):
                kind = next((name for name in BOXES if name in node["classes"]), "aside")
                wrap(node, rf"\begingroup\boxkind{{{kind}}}", r"\endgroup")
            elif node.get("nb_element") == "cell_code":
                self.set_cell(node)

    def add_parts(self) -> None:
        """Make the root page a chapter of its own, and each caption of the contents a part."""
        root = self.document.next_node(nodes.section)
        parts = [part for part in root.findall(nodes.compound) if "toctree-wrapper" in part["classes"]]
        for part in parts:
            part.parent.remove(part)
        root[1:] = [nodes.section("", root[0].deepcopy(), *root[1:])]
        for part, tree in zip(parts, self.env.tocs[self.config.root_doc].findall(addnodes.toctree)):
            root += [tex(rf"\bookpart{{{escape(tree['caption'])}}}"), part]

    def move_solutions(self) -> None:
        """Gather the solutions in a last chapter, so that an exercise can be read without its answer."""
        chapter = nodes.section("", nodes.title("", "Solutions to the exercises"))
        for page in list(self.document.findall(addnodes.start_of_file)):
            if solutions := take_solutions(page):
                heading = tex(rf"\solutionsof{{{escape(page.next_node(nodes.title).astext(), 'xelatex')}}}")
                # This node tells the writer which page the anchors within it belong to.
                chapter += addnodes.start_of_file("", heading, *solutions, docname=page["docname"])
        self.document.next_node(nodes.section).extend([tex(r"\bookpart{Solutions}"), chapter])

    def set_cell(self, cell: nodes.Element) -> None:
        """Leave out the folded code that sets up or draws, and float each figure with its caption."""
        if cell.get("set_up") or (cell.get("hide_mode") and cell.next_node(nodes.image)):
            cell[:] = [part for part in cell if part.get("nb_element") != "cell_code_source"]
        if not cell.children:  # it would indent the next paragraph
            cell.parent.remove(cell)
        for bundle in list(cell.findall(nodes.container)):
            if bundle.get("nb_element") != "mime_bundle" or not bundle.next_node(nodes.image):
                continue
            page = "".join(raw.astext() for raw in bundle.findall(nodes.raw))
            settings = "".join(SETTINGS.findall(page))
            for image in bundle.findall(nodes.image):
                image["width"] = "10.5cm"
            output, at = bundle.parent, bundle.parent.index(bundle)
            caption = [
                after
                for after in output[at + 1 : at + 2]
                if isinstance(after, nodes.Element)
                and any(form.get("mime_type") == "text/markdown" for form in after.findall(nodes.container))
            ]
            output[at : at + 1 + len(caption)] = [
                tex(r"\begin{still}"),
                bundle,
                tex(rf"\stillcaption{{{escape(html.unescape(settings), 'xelatex')}}}"),
                *caption,
                tex(r"\end{still}"),
            ]


def add_font(app: Sphinx, config: Any) -> None:
    """Sphinx's own font for code is too faint and too wide."""
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf").glob("DejaVuSansMono*.ttf")
    config.latex_additional_files += sorted(map(str, fonts))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", add_font)
    app.add_post_transform(Print)
    app.connect("doctree-resolved", finish)
    return {"parallel_read_safe": True}
