"""Usage: python -m benchmarks [table ...]. Each table replaces its old self in book/benchmarks.md."""

import platform
import sys
import time
from pathlib import Path

import numpy
import scipy
from threadpoolctl import threadpool_info, threadpool_limits

from . import features, pages, real, solver
from .timing import Rows

PAGE = Path(__file__).parents[1] / "book" / "benchmarks.md"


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
        *(machine, solver.cone, solver.proofs, solver.adam, solver.cubes, solver.planted, solver.limits),
        *(real.bounds, real.gaps, real.large, real.trained, real.decay, real.validation, real.pyscnn),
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
        before, opening, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {name} -->")
        table = "\n".join(lines)
        PAGE.write_text(
            f"{before}{opening}\n\n{table}\n\n{rest[rest.index('<!-- end -->') :]}", encoding="utf-8"
        )
