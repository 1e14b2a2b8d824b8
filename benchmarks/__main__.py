"""Usage: python -m benchmarks [table ...]. Each table is written to book/tables/bench_<name>.md."""

import platform
import sys
import time
from pathlib import Path

import numpy
import scipy
from threadpoolctl import threadpool_info, threadpool_limits

from . import features, pages, solver
from .timing import Rows

FOLDER = Path(__file__).parents[1] / "book" / "tables"


def machine() -> Rows:
    blas = next(library for library in threadpool_info() if library["user_api"] == "blas")
    yield "Measured on", "Processor", "Software"
    yield (
        time.strftime("%Y-%m-%d"),
        f"{platform.machine()}, {blas['internal_api']} {blas.get('architecture', '')} kernels, one thread",
        f"Python {platform.python_version()}, NumPy {numpy.__version__}, SciPy {scipy.__version__}",
    )


TABLES = {
    table.__name__: table
    for table in (
        *(machine, solver.cone, solver.proofs, solver.adam, solver.cubes, solver.large, solver.pyscnn),
        *(features.functions, features.against_numpy, pages.notebooks),
    )
}

for name in sys.argv[1:] or TABLES:
    lines = []
    with threadpool_limits(1):
        for row in TABLES[name]():
            lines.append(f"| {' | '.join(row)} |")
            print(lines[-1], flush=True)
            if len(lines) == 1:
                lines.append("|---" * len(row) + "|")
    if lines:
        (FOLDER / f"bench_{name}.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
