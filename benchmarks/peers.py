"""What a user would run in place of ``rn.solve``. Each returns a network."""

import itertools

import cvxpy as cp
import numpy as np

import rnorm_edu as rn
from rnorm_edu._arrays.inputs import Array

#: A column of this size makes a bias cheap, and is still small enough for a first-order method.
CONSTANT = 3


def generic_patterns(X: Array) -> Array:
    """The activation patterns of points in general position: tilt each hyperplane through d of them."""
    n, d = X.shape
    lifted, through = np.c_[X, np.ones(n)], np.array(list(itertools.combinations(range(n), d)))
    normals = np.linalg.qr(lifted[through].transpose(0, 2, 1), mode="complete").Q[:, :, -1]
    tilted = np.repeat((normals @ lifted.T > 0)[:, None, :], 2**d, axis=1)
    np.put_along_axis(tilted, through[:, None, :], rn.cube(d)[None] > 0, axis=2)
    return np.unique((tilted != tilted[:, :, :1]).reshape(-1, n), axis=0)


def cone_program(X: Array, y: Array, eps: float, patterns: Array) -> rn.Network:
    """Two neurons for each pattern. cvxpy's SciPy backend compiles it faster than the default does."""
    lifted = np.c_[X, np.ones(len(X))]
    on = patterns[patterns.any(axis=1)].T
    plus, minus = (cp.Variable((lifted.shape[1], on.shape[1])) for _ in range(2))
    affine = cp.Variable(lifted.shape[1])
    fit = cp.sum(cp.multiply(on, lifted @ (plus - minus)), axis=1) + lifted @ affine
    rules = [cp.multiply(2 * on - 1, lifted @ neurons) >= 0 for neurons in (plus, minus)]
    rules += [fit >= y - eps, fit <= y + eps] if eps else [fit == y]
    cost = cp.sum(cp.norm(plus[:-1], axis=0) + cp.norm(minus[:-1], axis=0))
    cp.Problem(cp.Minimize(cost), rules).solve(solver=cp.CLARABEL, canon_backend="SCIPY")
    neurons = np.hstack([np.asarray(plus.value), np.asarray(minus.value)]).T
    *linear, constant = np.asarray(affine.value)
    return rn.Network(neurons[:, :-1], neurons[:, -1], np.repeat([1, -1], on.shape[1]), linear, constant)


def adam(X: Array, y: Array, decay: float = 1e-4, steps: int = 10_000) -> rn.Network:
    """Full-batch Adam in single precision, with weight decay, free biases and a free affine part."""
    (n, d), rng = X.shape, np.random.default_rng(0)
    m = min(2 * n, 600)
    lifted, labels = np.c_[X, np.ones(n)].astype(np.float32), y.astype(np.float32)
    spread = np.r_[np.full(d * m, 0.3 / d**0.5), np.full(m, 0.1), np.full(m, 0.03), np.zeros(d + 1)]
    theta = (spread * rng.normal(size=len(spread))).astype(np.float32)
    penalised = np.repeat(np.array([decay, 0, decay, 0], np.float32), [d * m, m, m, d + 1])
    U, a, skip = theta[: (d + 1) * m].reshape(d + 1, m), theta[(d + 1) * m : -d - 1], theta[-d - 1 :]
    mean, square = np.zeros_like(theta), np.zeros_like(theta)
    for step in range(1, steps + 1):
        hidden = np.maximum(lifted @ U, 0)
        error = (hidden @ a + lifted @ skip - labels) / n
        inner = lifted.T @ ((hidden > 0) * np.outer(error, a))
        gradient = np.concatenate([inner.ravel(), error @ hidden, error @ lifted]) + penalised * theta
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        rate = 0.01 * float(np.cos(np.pi * step / steps / 2)) ** 2 / (1 - 0.9**step)
        theta -= rate * mean / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        for array, tiny in (theta, 1e-12), (mean, 1e-18), (square, 1e-30):
            array[np.abs(array) < tiny] = 0  # subnormal numbers would slow the processor down
    return rn.Network(U[:-1].T, U[-1], a, skip[:-1], skip[-1])


def pyscnn(X: Array, y: Array, decay: float, patterns: int = 200) -> rn.Network:
    """Mishkin, Sahiner and Pilanci's default solver, on sampled patterns. A constant column is the bias."""
    from scnn.optimize import optimize
    from scnn.regularizers import NeuronGL1

    lifted = np.c_[X, np.full(len(X), CONSTANT)]
    fit, _ = optimize(
        "relu", patterns, lifted, y, regularizer=NeuronGL1(decay), unitize_data=False, dtype="float64"
    )
    W, a = fit.get_parameters()
    return rn.Network(W[:, :-1], CONSTANT * W[:, -1], a.ravel())
