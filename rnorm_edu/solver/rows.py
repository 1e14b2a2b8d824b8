"""Row generation. Most rows of a large table clear their gate or margin with room to spare.

Such rows play no part in the optimum. So solve for a few rows, and add those that the fit comes close to
missing, until it fits them all. The dual of those rows, with zeros elsewhere, is a dual of the whole table.
"""

import numpy as np

from .._arrays.inputs import Array
from ..network import Network
from .bounding import settle
from .runtime import OutOfTime
from .search import Run, Search
from .sparse import CLOSE, sparsify_in_haste
from .stages import minimise

FIRST_ROWS = 200
#: Once this share of the rows is needed, or is missed, it is quicker to take them all.
MOST_ROWS = 0.6
#: A step adds this share of rows: those that are missed by most, and then those with the least room.
GROWTH = 0.3
#: Fits stay rough until they miss no more than this many rows for each that they see.
SETTLED = 0.05


def minimise_by_rows(run: Run, neurons: Array, gap: float | None) -> tuple[Network, bool]:
    """What :func:`minimise` returns, from as few rows as will do."""
    problem = run.problem
    n, d = problem.X.shape
    if not len(problem.walls) or n * MOST_ROWS < 2 * FIRST_ROWS:
        return minimise(run, neurons, gap)
    rows = problem.heaviest_rows(n + run.rng.permutation(n), FIRST_ROWS + d)
    settled = False
    while len(rows) < MOST_ROWS * n:
        part = run.part(rows, problem.subset(rows))
        network, late = minimise(part, neurons, gap) if settled else _sketch(Search(part, neurons))
        neurons = np.c_[network.weights, network.biases]
        errors = problem.y - network(problem.X)
        overshoot = problem.overshoot(errors)
        overshoot[rows] = -np.inf
        missed = int((overshoot > CLOSE).sum())
        if settled and not missed:
            return network, late
        if late:
            return sparsify_in_haste(problem, neurons, network.coefficients, errors, run.rng), True
        if missed > MOST_ROWS * (n - len(rows)):
            break
        settled = missed <= SETTLED * len(rows)
        rows = np.union1d(rows, np.argsort(-overshoot)[: int(GROWTH * len(rows))])
    return minimise(run, neurons, gap)


def _sketch(search: Search) -> tuple[Network, bool]:
    """A rough fit, and whether time ran out."""
    late = False
    try:
        settle(search)
    except OutOfTime:
        late = True
    fit = search.pool.fit
    return search.problem.complete(search.pool.neurons, fit.coefficients, fit.errors), late
