"""The fits that need no neuron."""

import numpy as np

from .._arrays.inputs import ROUNDING, Array
from .problem import Problem

#: An affine function may be this far beyond a wall, on labels of size 1.
CLOSE = 1e-9
#: One that is further than this from the labels clears the walls by rounding alone.
STEEPEST = 1e10


def affine_errors(problem: Problem, noise: float) -> Array | None:
    """The errors of the affine function of least squared error inside the walls, or None if there is none.

    ``noise`` is the rounding that the labels may carry.
    """
    errors = problem.target
    if np.abs(errors).max() <= noise or (not problem.soft and problem.overshoot(errors).max() <= noise):
        return errors
    if len(problem.walls) != 1 and np.linalg.norm(errors) > np.linalg.norm(problem.slack):
        return None  # even least squares has more error than the gates can hold
    from scipy.optimize import lsq_linear

    # Take the shortest step from least squares that clears the worst wall, and those that the last step
    # pressed on (Lawson and Hanson's LDP). Each is longer than the last, unless no step clears them all.
    pressed = np.empty((0, problem.affine.shape[1] + 1))
    length = 0.0
    while (beyond := problem.walls * errors - problem.slack).max() > CLOSE + ROUNDING * np.abs(errors).sum():
        wall, i = np.unravel_index(beyond.argmax(), beyond.shape)
        worst = problem.walls[wall, i] * np.append(problem.affine[i], problem.target[i])
        worst[-1] -= problem.slack[i]
        rows = np.vstack([pressed, worst])
        table = np.c_[rows[:, :-1], rows[:, -1] / (1 + length)]  # the method needs a step of about length 1
        forces = lsq_linear(table.T, np.eye(len(worst))[-1], (0, np.inf), "bvls", tol=CLOSE**2).x
        pressed = rows[forces > 0]
        step = np.linalg.lstsq(pressed[:, :-1], pressed[:, -1])[0]
        if not length < np.linalg.norm(step) < STEEPEST:
            return None
        length = float(np.linalg.norm(step))
        errors = problem.target - problem.affine @ step
    return errors
