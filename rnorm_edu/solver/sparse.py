"""From an interior point, where every neuron has some weight, to a sparse network (Theorem 26)."""

from dataclasses import replace

import numpy as np
from scipy.linalg import blas, lu, qr_multiply, solve_triangular

from .._arrays.inputs import ROUNDING, Array
from ..network import Network
from .affine import affine_errors
from .master import Fit
from .newton import by_points
from .pricing import random_neurons, unit
from .problem import Problem

#: A fit this close, on labels of size 1, needs no more work.
CLOSE = 1e-7
#: An interior point leaves about this share of its cost on each neuron that the optimum does not use.
DUST = 1e-6
#: Costs that differ by less than this are taken as equal.
TIE = 1e-10
#: A neuron that gives up less than this share of the weight that moves may do so by rounding alone.
PIVOT = 1e-7
#: A pool that must mend a rough fit gets this many random neurons for each point, to spare.
SPARE_NEURONS = 0.25


def to_vertex(problem: Problem, A: Array, a: Array) -> Array:
    """Coefficients with the same ``A @ a``, no more cost, and at most n - rank[X 1] that are not zero.

    This is Carathéodory's argument. A neuron outside a basis is a combination of those in it, so
    weight can move between them, in the direction that costs no more, until one reaches zero.
    """
    n, fixed = problem.affine.shape
    rank = n - fixed
    if len(a) <= rank:
        return a
    rows = lu(problem.affine, p_indices=True)[0] >= fixed  # the others follow from these
    position, L, _ = lu((A[rows] * a).T, p_indices=True)  # with overwrite_a, SciPy 1.18.1 gets this wrong
    order = np.argsort(position)  # pivoting puts the heavy neurons in the basis
    basis, extras = order[:rank], order[rank:]
    # Column k says which shares of the basis's neurons add up to extra neuron k.
    tableau = solve_triangular(L[:rank], L[rank:].T, trans="T", lower=True, overwrite_b=True)
    cost = np.abs(a)
    share = np.ones(rank)
    _pivot_out(np.asfortranarray(tableau), basis, share, extras, cost)
    sparse = np.zeros_like(a)
    sparse[basis] = a[basis] * share
    return sparse


def _pivot_out(tableau: Array, basis: Array, share: Array, extras: Array, cost: Array) -> None:
    """Grow or shrink each extra neuron until it, or one of the basis, is gone. Changes basis and share."""
    for k, extra in enumerate(extras):
        column = tableau[:, k].copy()
        grow = column @ cost[basis] > cost[extra] * (1 + TIE)
        loss = column if grow else -column
        real = loss * cost[basis] > PIVOT * cost[extra]
        room = np.divide(np.maximum(share, 0), loss, out=np.full(len(basis), np.inf), where=real)
        first = room.argmin()
        if room[first] == np.inf or (not grow and room[first] >= 1):
            share += column
            continue
        share -= room[first] * loss
        share[first] = 1 + (room[first] if grow else -room[first])
        basis[first] = extra
        if k + 1 < len(extras):
            row = tableau[first, k + 1 :] / column[first]
            column[first] -= 1
            blas.dger(-1.0, column, row, a=tableau[:, k + 1 :], overwrite_a=True)


def merge_alike(X: Array, neurons: Array, a: Array) -> tuple[Array, Array]:
    """Add up neurons of one sign that split the points alike. The sum fits the same and costs less."""
    Z = neurons[:, :-1] @ X.T + neurons[:, -1:]
    sides = (Z > ROUNDING).astype(np.int8) - (Z < -ROUNDING)
    flip = sides[np.arange(len(a)), (sides != 0).argmax(axis=1)]
    firsts: dict[bytes, int] = {}
    kinds = [firsts.setdefault(row.tobytes(), j) for j, row in enumerate(np.c_[sides * flip[:, None], a > 0])]
    first, group = np.unique(np.array(kinds, dtype=int), return_inverse=True)
    sums = np.zeros((len(first), neurons.shape[1]))
    np.add.at(sums, group, neurons * (flip * np.abs(a))[:, None])
    return unit(sums), np.sign(a[first]) * np.linalg.norm(sums[:, :-1], axis=1)


def sparsify(problem: Problem, neurons: Array, A: Array, fit: Fit) -> Network | None:
    """The network of a finished master, less such dust as the fit can spare. None if it misses."""
    dust = DUST * fit.cost + TIE
    a = fit.coefficients
    attempts = []
    for least in dust, dust / 100, 0:
        if np.count_nonzero(np.abs(a) > least) > len(A) - problem.affine.shape[1]:
            a = to_vertex(problem, A, a)
        keep = np.abs(a) > least
        coefficients, errors = _mend(problem, A[:, keep], a[keep], fit.errors, dust)
        extra = np.abs(coefficients).sum() + problem.loss(errors) - fit.cost
        flaw = max(problem.overshoot(errors).max() / CLOSE, extra / dust)
        attempts.append((flaw, neurons[keep], coefficients, errors))
        if flaw <= 1 or np.count_nonzero(a) == keep.sum():
            break
    _, neurons, a, errors = min(attempts, key=lambda attempt: attempt[0])
    if problem.overshoot(errors).max() > 10 * (CLOSE + ROUNDING * fit.cost):
        return None
    if len(problem.walls) == 1:  # many affine parts may clear a margin, and the master's can be wild
        rest = replace(
            problem, y=errors, slack=problem.slack + max(problem.overshoot(errors).max(), 0) + CLOSE / 10
        )
        errors = errors if (tame := affine_errors(rest, noise=0)) is None else tame
    return problem.complete(*merge_alike(problem.X, neurons, a), errors)


def _mend(problem: Problem, A: Array, a: Array, errors: Array, dust: float) -> tuple[Array, Array]:
    """Coefficients near ``a`` that come closer to leaving these errors, and the errors that they leave."""
    goal = problem.target - errors
    B = np.column_stack([A, problem.affine])
    mended = np.concatenate([a, goal @ problem.affine])
    if not problem.soft:
        # A row that the fit presses against a wall must stay put. The others can take up a correction.
        firmness = 1 / (np.maximum(-problem.overshoot(errors), 0) + CLOSE)
        # Least squares, damped: neurons that are nearly alike could trade huge weights for a tiny gain.
        system = np.concatenate([B * firmness[:, None], np.eye(len(mended)) / (10 * dust)])
        misses = np.concatenate([(goal - B @ mended) * firmness, 0 * mended])
        rest, R = qr_multiply(system, misses, overwrite_a=True)
        mended += solve_triangular(R, rest)
    return mended[: len(a)], problem.target - B @ mended


def sparsify_in_haste(
    problem: Problem, neurons: Array, a: Array, errors: Array, rng: np.random.Generator
) -> Network:
    """An exact fit near an unfinished one: weighted least squares for what is left, and then a vertex."""
    n = len(problem.X)
    if problem.soft:
        A = problem.features(neurons)
        errors = errors + problem.without_affine(problem.target - errors - A @ a)
    else:
        errors = errors - np.sign(errors) * np.maximum(problem.overshoot(errors), 0)
        goal = problem.without_affine(problem.target - errors)
        # A few random neurons usually supply the directions that the pool lacks. Near a line it takes many.
        # The last try forgets the weights, which a pool that cannot fit may have blown up.
        few = max(n - len(a), 0) + int(SPARE_NEURONS * n)
        for count, start in (few, a), (2 * n, a), (2 * n, 0 * a):
            neurons = np.concatenate([neurons, random_neurons(problem.X, count, rng)])
            A = problem.features(neurons)
            mended = _interpolate(problem, A, np.pad(start, (0, len(neurons) - len(a))), goal)
            if np.abs(A @ mended - goal).max() <= CLOSE:
                break
        a = mended
    thin = to_vertex(problem, A, a)
    if np.abs(A @ (thin - a)).max() <= CLOSE + ROUNDING * np.abs(a).sum():  # else rounding has spoilt it
        a = thin
    return problem.complete(*merge_alike(problem.X, neurons[a != 0], a[a != 0]), errors)


def _interpolate(problem: Problem, A: Array, a: Array, goal: Array) -> Array:
    """Coefficients near ``a`` with ``A @ a = goal``. The heavy neurons change most."""
    weights = np.abs(a) + np.abs(a).mean() / 10 + TIE  # so that neurons with no weight yet can help
    solve = by_points(A, weights, problem.give, problem.affine)
    assert solve is not None  # A is in double precision
    for _ in range(3):  # each step removes the rounding of the last
        a = a + weights * (solve(goal - A @ a) @ A)
    return a
