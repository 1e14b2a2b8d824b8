"""Exact pricing for a handful of points in many dimensions: try every side for the points that gain.

Twice the correlation is Σ λᵢ |zᵢ|. Where λᵢ > 0, |zᵢ| is sᵢ zᵢ for one of two signs. Where λᵢ < 0, it is at
least tᵢ zᵢ for every tᵢ within ±1. So for each choice of signs, any t bounds the correlation by a linear
function of the neuron, and the best t solves a least-squares problem with bounds.
"""

import itertools

import numpy as np

from ..._arrays.inputs import Array
from . import Offer, Query, summing_error, unit

#: Beyond this many entries of one sign, there are too many choices.
MOST_SIGNS = 14
#: The bias is free, so least squares weighs its slope this much more than the others.
BIAS_WEIGHT = 1e3
#: The work of one least-squares problem, in activations.
WORK_PER_CHOICE = 3e5


def search_signs(X: Array, query: Query) -> Offer:
    """The best neuron for each choice of signs, for the dual and for its negative."""
    from scipy.optimize import lsq_linear

    dual = query.dual
    if not 0 < max(np.count_nonzero(dual > 0), np.count_nonzero(dual < 0)) <= MOST_SIGNS:
        return Offer(np.empty((0, X.shape[1] + 1)))
    mean = X.mean(axis=0)
    radius = np.linalg.norm(X - mean, axis=1).max()  # a larger bias misses every point
    weight = BIAS_WEIGHT * radius
    terms = np.c_[X - mean, np.full(len(X), weight)] * np.abs(dual)[:, None] / 2
    slopes = []
    for gains in dual > 0, dual < 0:
        losses = terms[~gains].T
        count = int(gains.sum())
        for signs in itertools.product([1, -1], repeat=max(count - 1, 0)):
            query.clock.check()
            gain = np.array([1, *signs])[:count] @ terms[gains]  # a neuron equals its opposite
            slopes.append(gain - losses @ lsq_linear(losses, gain, (-1, 1), "bvls").x.clip(-1, 1))
    W, along_bias = np.split(np.array(slopes), [-1], axis=1)
    lengths = np.linalg.norm(W, axis=1)
    bound = (lengths + np.abs(along_bias[:, 0]) / BIAS_WEIGHT).max()
    neurons = unit(np.c_[W, along_bias[:, 0] * weight - W @ mean])[lengths > bound / 2]
    return Offer(neurons, bound + 3 * summing_error(X, dual), work=WORK_PER_CHOICE * len(slopes))
