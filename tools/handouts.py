"""Write the chapters as notebooks for students: no solutions, no outputs, and room for answers.

Usage: python tools/handouts.py

The folder _build/handouts needs nothing else from the repository but the installed package.
"""

import re
import shutil
from collections.abc import Collection
from pathlib import Path

import nbformat

ROOT = Path(__file__).resolve().parent.parent
PAGE_LINK = re.compile(r"\[(?P<text>[^\[\]]*)\]\((?P<page>[\w-]+\.(?:ipynb|md))(?:#[^)\s]*)?\)")
EXERCISE = re.compile(r"^:class:.*\bexercise\b", re.MULTILINE)
SOLUTION = re.compile(r"^:class:.*\bsolution\b", re.MULTILINE)


def handout(chapter: Path, pages: Collection[str]) -> nbformat.NotebookNode:
    """The chapter without its solutions.

    A link to anything but ``pages`` becomes plain text. Pointing it back at the book would break
    when the folder is passed on, and would lead to the solutions until then.
    """
    notebook = nbformat.read(chapter, as_version=4)
    cells = []
    for number, cell in enumerate(notebook.cells):
        if "solution" in cell.metadata.get("tags", []):
            continue
        if SOLUTION.search(cell.source):
            raise ValueError(f"Cell {number} of {chapter.name} holds a solution. Give it the tag 'solution'.")
        cell.source = PAGE_LINK.sub(lambda link: link[0 if link["page"] in pages else "text"], cell.source)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        cells.append(cell)
        if EXERCISE.search(cell.source):
            cells.append(nbformat.v4.new_code_cell(id=f"answer-{number}", metadata={"tags": ["answer"]}))
    notebook.cells = cells
    return notebook


def write_handouts(book: Path, folder: Path) -> None:
    """Write every numbered chapter, the toolbox that their proofs use, and the tables that they read."""
    chapters = [*sorted(book.glob("[0-9]*.ipynb")), book / "toolbox.ipynb"]
    pages = {chapter.name for chapter in chapters}
    notebooks = {chapter.name: handout(chapter, pages) for chapter in chapters}
    shutil.copytree(book / "tables", folder / "tables", dirs_exist_ok=True)
    for name, notebook in notebooks.items():
        nbformat.write(notebook, folder / name)


if __name__ == "__main__":
    destination = ROOT / "_build" / "handouts"
    try:
        write_handouts(ROOT / "book", destination)
    except ValueError as error:
        raise SystemExit(error) from None
    print(f"The handouts are in {destination}")
