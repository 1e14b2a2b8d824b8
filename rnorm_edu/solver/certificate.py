"""Lower bounds. Any dual, divided by a proved bound on its correlation with a neuron, gives one."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.inputs import DOUBLE_NOISE, ROUNDING, ULP, Array, as_data, as_nonnegative, as_vector
from ..network import Network
from .frame import power_of_two, standardise
from .pricing import Offer, Query, strengths
from .pricing.reach import bound_all, exact_pricing, rows_in_reach
from .problem import Problem
from .runtime import Clock, one_thread

#: A fit is optimal once its cost is proved to be within this share of the least possible.
PROVED = 1e-5
#: Proofs are budgeted in work, not time, so that a seed fixes the answer. A unit takes about a nanosecond.
DEFAULT_WORK = 4e9
PATIENT_WORK = 1.5e11
#: What ``check_dual`` spends on boxes for a dual that claims nothing (about a second), and to what accuracy.
CHECK_WORK = 1e9
CHECK_ACCURACY = 1e-3
#: A dual further than this from size 1 is rescaled, so that its squares stay in range.
MODERATE = 1e15


class Proof(NamedTuple):
    """A feasible dual, and the lower bound that it proves."""

    lower: float
    dual: Array


def spectral_bound(X: Array, dual: Array) -> float:
    """A loose bound on every neuron's correlation with a dual that has no affine part.

    The correlation is Σ dual (|w·x + b| - |b|) / 2, and each bracket is at most |w·x| in size.
    Cauchy-Schwarz, with or without the weights |dual|, bounds that by a largest singular value.
    """
    X = X - X.mean(axis=0)
    weights = np.abs(dual)
    plain = np.linalg.norm(dual) * np.linalg.norm(X, 2)
    weighted = math.sqrt(weights.sum()) * np.linalg.norm(X * np.sqrt(weights)[:, None], 2)
    return float(min(plain, weighted)) / 2 * (1 + X.size * ULP)


def admissible(problem: Problem, dual: Array) -> Array:
    """The dual with no affine part. At a margin it must push, so its entries are rescaled instead."""
    plain = problem.without_affine(dual)
    if len(problem.walls) != 1:
        return plain
    side = problem.walls[0]
    for _ in range(3):  # later passes mend the signs and the rounding of the first
        root = np.sqrt(np.maximum(side * dual, 0))
        weighted = problem.lifted * root[:, None]
        dual = root * (side * root - weighted @ np.linalg.lstsq(weighted, side * root)[0])
    dual[np.abs(dual) <= ROUNDING * np.abs(dual).max()] = 0
    return dual if np.abs(dual).sum() > np.abs(plain).sum() / 2 else plain


def prove(problem: Problem, dual: Array, bound: float) -> Proof:
    """What a dual proves, if no neuron's correlation with it is above ``bound``.

    In floating point a dual always has a small affine part, which the free part of a network could use
    without limit. So the proof is about the dual less that part, whose length is bounded here. Thin
    directions magnify it, and it can change the correlations and the dual's value only by so much.
    """
    terms = problem.lifted.T * dual
    moments = np.abs([math.fsum(row) for row in terms.tolist()])
    sizes = np.abs(terms).sum(axis=1)
    # At a margin every force must push, which removing more than rounding could undo.
    if len(problem.walls) == 1 and (
        (problem.walls * dual < 0).any() or moments.sum() > DOUBLE_NOISE * sizes.sum()
    ):
        return Proof(0.0, np.zeros_like(dual))
    stray = math.hypot(*((moments + 2 * ULP * sizes) @ np.abs(problem.to_coefficients)))
    bound += stray * math.sqrt(len(dual)) * problem.diameter / 2
    doubt = stray * problem.label_length + np.abs(dual) @ problem.target_rounding
    gain = dual @ problem.target - np.abs(dual) @ problem.slack - doubt
    price = problem.give @ np.square(dual)  # under weight decay a smaller multiple can prove more
    scale = max(gain, 0) / max(gain * bound, price, np.finfo(float).tiny)
    return Proof(float(scale * gain - scale**2 * price / 2) + problem.floor, scale * dual)


@dataclass(frozen=True)
class Certificate:
    """What a dual proves."""

    #: No network that fits has a smaller norm. With ``decay``, none has a smaller objective.
    lower: float
    #: No unit neuron's correlation with the dual is larger than this, in absolute value.
    correlation: float
    #: The strongest unit neuron found. It is ``None`` where no search is affordable.
    neuron: Network | None


def check_dual(
    X: ArrayLike, y: ArrayLike, dual: ArrayLike, eps: float = 0.0, *, decay: float = 0.0, margin: bool = False
) -> Certificate:
    r"""The lower bound that a dual :math:`\lambda`, with one entry for each row, proves.

    The part of :math:`\lambda` along the columns of :math:`[X\;1]` is removed first. The bound is

    .. math:: \frac{\lambda \cdot y - \epsilon \|\lambda\|_1}
              {\max_{\|w\| = 1,\, b} |\sum_i \lambda_i \mathrm{ReLU}(w \cdot x_i + b)|}.

    The maximum is found exactly where that is affordable, and bounded from above elsewhere, so the result
    is always a true lower bound. For the dual of :func:`solve_decay` pass its ``decay``, and for that of
    :func:`solve_margin` pass ``margin=True``.

    :Returns: A :class:`Certificate`: the lower bound, the bound on the maximum, and the strongest neuron.
    :References: Results 3.1, 16.2 and 16.4.

    >>> X, y = rn.parity_dataset(4)
    >>> round(rn.check_dual(X, y, dual=y).lower, 4)
    8.0
    """
    points, labels = as_data(X, y)
    weights = as_vector(dual, "dual")
    if len(weights) != len(labels):
        raise ValueError(f"dual has {len(weights)} entries for {len(labels)} rows. Pass one for each row.")
    decay = as_nonnegative(decay, "decay")
    with one_thread():
        frame, problem = standardise(points, labels, as_nonnegative(eps, "eps"), decay, margin)
        merged: Array = np.bincount(frame.group, weights * frame.length)
        size = power_of_two(merged)
        size = 1.0 if 1 / MODERATE < size < MODERATE else size
        merged = merged / size
        rounding = len(merged) * ROUNDING * np.abs(merged).max()
        cleaned = admissible(problem, admissible(problem, merged))
        if np.abs(cleaned).max() <= rounding:
            return Certificate(problem.floor * frame.cost_unit, 0.0, None)
        cleaned[(merged == 0) & (np.abs(cleaned) <= rounding)] = 0  # a subset's dual stays on its subset
        count = max(np.count_nonzero(cleaned), problem.lifted.shape[1] + 1)
        rows = np.sort(np.argsort(cleaned == 0)[:count])
        offer = _strongest(problem.X[rows], cleaned[rows])
        lower = prove(problem, cleaned, offer.bound).lower * frame.cost_unit
    if not len(offer.neurons):
        return Certificate(lower, offer.bound * size, None)
    best = offer.neurons[strengths(problem.lifted, cleaned, offer.neurons).argmax()]
    neuron = frame.user_network(Network([best[:-1]], best[-1:], [1.0]))
    return Certificate(lower, offer.bound * size, Network(neuron.weights, neuron.biases, [1.0]))


def _strongest(X: Array, dual: Array) -> Offer:
    if (pricing := exact_pricing(X, Clock())) is not None:
        return pricing(Query(dual))
    loose = spectral_bound(X, dual)
    if len(X) > rows_in_reach(X.shape[1], patient=True):
        return Offer(np.empty((0, X.shape[1] + 1)), loose)
    offer = bound_all(X, CHECK_WORK, Query(dual, accuracy=CHECK_ACCURACY))
    # A solution's dual is scaled so that no neuron is above 1. If that may be so, take the time to prove it.
    found = strengths(np.c_[X, np.ones(len(X))], dual, offer.neurons).max()
    if found < 1 < min(offer.bound, loose) - ROUNDING:
        offer = bound_all(X, PATIENT_WORK, Query(dual), enough=1)
    return offer._replace(bound=min(offer.bound, loose))
