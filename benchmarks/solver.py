"""``rn.solve`` beside its peers, on data that it was not tuned on."""

import functools
import statistics
import time

import numpy as np
from sklearn.datasets import load_diabetes

import rnorm_edu as rn
from rnorm_edu._arrays.inputs import Array

from . import peers
from .timing import Rows, show, timed

SEED = 2027
solve = functools.partial(rn.solve, progress=False)
fit = functools.partial(solve, gap=1)


def noise(n: int, d: int) -> tuple[Array, Array]:
    rng = np.random.default_rng([SEED, n, d])
    return rng.normal(size=(n, d)), rng.normal(size=n)


def wave(n: int, d: int) -> tuple[Array, Array]:
    X, jitter = noise(n, d)
    return X, np.sin(2 * X[:, 0]) + X[:, 1] * X[:, -1] / 2 + 0.05 * jitter


def parity_sample(n: int, d: int) -> tuple[Array, Array]:
    X = np.unique(rn.parity_dataset(d, n, SEED)[0], axis=0)
    return X, X.prod(axis=1)


def _quality(net: rn.Network, X: Array, y: Array) -> str:
    return f"{net.rnorm():.2f}, off by {np.abs(net(X) - y).max():.2g}"


def cone() -> Rows:
    yield "Data", "Times faster", "`solve`", "Cone program", "Norms differ by"
    ratios = []
    sizes = (30, 2, 0.2), (40, 2, 0), (50, 2, 0), (18, 3, 0.1), (22, 3, 0), (14, 4, 0), (15, 4, 0.1)
    for n, d, eps in sizes:
        X, y = noise(n, d)
        net, theirs = timed(peers.cone_program, X, y, eps, peers.generic_patterns(X))
        solution, ours = timed(solve, X, y, eps)
        assert solution.status == "optimal"
        ratios.append(theirs / ours)
        differ = f"{abs(solution.upper / net.rnorm() - 1):.0e}"
        yield f"{n} × {d}, eps {eps}", f"{theirs / ours:.0f}", show(ours), show(theirs), differ
    yield "geometric mean", f"**{statistics.geometric_mean(ratios):.0f}**", "", "", ""


def proofs() -> Rows:
    yield "Data", "Time", "Status"
    cases = [("300 × 2, smooth", wave(300, 2), 0.0), ("the 5-cube, parity", rn.parity_dataset(5), 0.0)]
    for n, d in (300, 2), (80, 3), (130, 3), (30, 4), (55, 4), (100_000, 1):
        cases += [(f"{n:,} × {d}, noise, eps {eps:g}", noise(n, d), eps) for eps in (0.0, 0.2)]
    for name, (X, y), eps in [*cases, ("1,000 × 2, noise", noise(1000, 2), 0.0)]:
        solution, seconds = timed(solve, X, y, eps)
        yield name, show(seconds), solution.status


def adam() -> Rows:
    yield "Data", "`solve`", "Adam", "`solve` in half Adam's time", "`solve`'s time", "Adam's time"
    X, y = load_diabetes(return_X_y=True)
    for name, (points, labels) in {
        "parity, 100 × 10": parity_sample(100, 10),
        "smooth, 200 × 5": wave(200, 5),
        "parity, 300 × 12": parity_sample(300, 12),
        "diabetes, 442 × 10": (X / X.std(axis=0), (y - y.mean()) / y.std()),
        "parity, 1,000 × 16": parity_sample(1000, 16),
    }.items():
        net, theirs = timed(peers.adam, points, labels)
        hurried = fit(points, labels, time_limit=theirs / 2)
        full, ours = timed(fit, points, labels)
        norms = f"{full.upper:.2f}", _quality(net, points, labels), f"{hurried.upper:.2f}"
        yield name, *norms, show(ours), show(theirs)


def cubes() -> Rows:
    yield "d", "Above V(d) by", "Time"
    for d in 6, 7, 8, 10:
        solution, seconds = timed(fit, *rn.parity_dataset(d))
        yield str(d), f"{solution.upper / rn.optimal_parity_norm(d) - 1:.3%}", show(seconds)


def planted() -> Rows:
    yield "Data", "Widest column", "Norm over the planted one", "Time"
    for n, d in (150, 4), (200, 6):
        X = noise(n, d)[0]
        for widest in 1, 10_000:
            points = X * np.r_[widest, np.ones(d - 1)]
            weights = np.c_[np.zeros(3), noise(3, d - 1)[0]]
            net = rn.Network(weights, biases=[0.3, -0.2, 0.5], coefficients=[1, -1, 1])
            solution, seconds = timed(fit, points, net(points))
            yield f"{n} × {d}", f"{widest:,}", f"{solution.upper / net.rnorm():.4f}", show(seconds)


def limits() -> Rows:
    yield "`time_limit`", "Norm", "Time on the clock"
    for limit in 1, 2, 4, 8, 16:
        start = time.perf_counter()
        solution = solve(*wave(2000, 5), time_limit=limit)
        yield f"{limit} s", f"{solution.upper:.1f}", show(time.perf_counter() - start)
