"""The package as a whole: what it loads, and that the manual matches it."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rnorm_edu as rn

ROOT = Path(__file__).parents[1]


def test_importing_and_solving_load_no_large_library():
    code = "import sys, rnorm_edu as rn; rn.solve(*rn.parity_dataset(3)); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"cvxpy", "matplotlib", "ipywidgets", "sklearn", "joblib", "torch", "pandas"}


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(rn, "no_such_thing")


def test_the_api_page_lists_every_public_name():
    listed = set(re.findall(r":: rnorm_edu\.(\w+)$", (ROOT / "book/api.md").read_text("utf-8"), re.MULTILINE))
    public = [getattr(rn, name) for name in dir(rn) if not name.startswith("_")]
    ours = {
        f.__name__ for f in public if not inspect.ismodule(f) and "rnorm_edu" in getattr(f, "__module__", "")
    }
    assert ours == listed


@pytest.mark.parametrize("page", ["README.md", "book/manual.md"])
def test_the_example_prints_what_its_comments_say(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = re.search(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]
    exec(code, {})
    promised = re.findall(r"^print\(.*# (.*)$", code, re.MULTILINE)
    assert promised and capsys.readouterr().out.splitlines() == promised
