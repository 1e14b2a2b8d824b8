"""Ship the package and the notebooks with the site, and tell the reader how to install them."""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

from repository import locate
from sphinx.application import Sphinx

#: In a page, this comment stands for the instructions below. It is invisible on GitHub and in JupyterLab.
MARKER = "<!-- downloads -->"
FOLDER = "rnorm_edu-book"
ARCHIVE = f"{FOLDER}.zip"
INSTRUCTIONS = """\
From the book's web pages, download <a href="../_downloads/{archive}" download>the notebooks and the
package</a> (`{archive}`) and unpack them.
In the folder `{folder}`, the first line installs all that the chapters need, and the second
opens the book:

```bash
pip install "{requirement}"
jupyter lab index.ipynb
```

For the package alone, download <a href="../_downloads/{wheel}" download>its wheel</a> and run
`pip install ./{wheel}`.
"""
README = """\
With Python 3.11 or later, in this folder:

    pip install "./{wheel}[book]"
    jupyter lab index.ipynb
"""
WHEEL_SOURCES = ["pyproject.toml", "README.md", "LICENSE"]


def wheel_name(root: Path) -> str:
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return f"{project['name']}-{project['version']}-py3-none-any.whl"


def requirement(root: Path) -> str:
    """What to give pip. The bare name will not do, because the package is not on PyPI."""
    if found := locate(root):
        name, branch = found
        return f"rnorm_edu[book] @ git+https://github.com/{name}" + ("" if branch == "HEAD" else f"@{branch}")
    return f"./{wheel_name(root)}[book]"


def write_instructions(app: Sphinx, config: Any) -> None:
    root = Path(app.srcdir)
    config.install_instructions = INSTRUCTIONS.format(
        archive=ARCHIVE, folder=FOLDER, requirement=requirement(root), wheel=wheel_name(root)
    )


def insert_instructions(app: Sphinx, page: str, source: list[str]) -> None:
    text = app.config.install_instructions
    if Path(app.env.doc2path(page)).suffix == ".ipynb":
        text = json.dumps(text)[1:-1]  # the marker is inside a JSON string
    source[0] = source[0].replace(MARKER, text)


def add_buttons(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    """From a disk, a browser shows a linked notebook as text. So a script hands it to `save` in book.js."""
    for menu in context["header_buttons"]:
        if menu.get("label") != "download-buttons":
            continue
        source = Path(app.env.doc2path(page))
        script = Path(app.outdir, "_downloads", f"{source.name}.js")
        script.parent.mkdir(exist_ok=True)
        arguments = json.dumps([source.name, source.read_text(encoding="utf-8")])
        script.write_text(f"save(...{arguments});\n", encoding="utf-8")

        this_page, printer = menu["buttons"][-2:]
        del this_page["url"]
        this_page |= {"type": "javascript", "javascript": f"loadScript('_downloads/{script.name}')"}
        everything = {
            "type": "link",
            "url": context["pathto"](f"_downloads/{ARCHIVE}", 1),
            "text": ".zip",
            "tooltip": "Download every notebook, with the package",
            "icon": "fas fa-file-zipper",
            "label": "download-archive-button",
        }
        menu["buttons"] = [this_page, everything, printer]


def build_wheel(root: Path, folder: Path) -> Path:
    """Build from a copy: in place, setuptools would add whatever an earlier build left in build/."""
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(root / "rnorm_edu", Path(copy, "rnorm_edu"))
        for name in WHEEL_SOURCES:
            shutil.copy(root / name, copy)
        options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--wheel-dir", str(folder)]
        subprocess.run([sys.executable, "-m", "pip", "wheel", *options, copy], check=True)
    return folder / wheel_name(root)


def pack(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    root, folder = Path(app.srcdir), Path(app.outdir, "_downloads")
    wheel = build_wheel(root, folder)
    with zipfile.ZipFile(folder / ARCHIVE, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(wheel, f"{FOLDER}/{wheel.name}")
        archive.write(root / "LICENSE", f"{FOLDER}/LICENSE")
        archive.writestr(f"{FOLDER}/README.txt", README.format(wheel=wheel.name))
        for page in sorted([*root.glob("book/[!.]*.ipynb"), *root.glob("book/[!.]*.md")]):
            archive.write(page, f"{FOLDER}/{page.name}")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("install_instructions", "", "env")  # a new address makes Sphinx read the pages again
    app.connect("config-inited", write_instructions)
    app.connect("source-read", insert_instructions)
    app.connect("html-page-context", add_buttons, priority=502)  # after the theme has made its own
    app.connect("build-finished", pack)
    return {"parallel_read_safe": True}
