import doctest
import importlib
import pkgutil

import numpy as np
import pytest

import rnorm_edu as rn

MODULES = [importlib.import_module(m.name) for m in pkgutil.walk_packages(rn.__path__, "rnorm_edu.")]
EXAMPLES = [
    found
    for module in MODULES
    for found in doctest.DocTestFinder().find(module, extraglobs={"rn": rn, "np": np})
    if found.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_docstring_example_prints_what_it_shows(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0
