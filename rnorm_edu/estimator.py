"""The solver as a scikit-learn estimator."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._arrays.inputs import Array, as_floats
from .solver.api import solve, solve_decay

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError(
        "RNormRegressor needs scikit-learn 1.6 or later: pip install -U scikit-learn. "
        "rn.solve makes the same fit without it."
    ) from error


class RNormRegressor(RegressorMixin, BaseEstimator):
    r"""The fit of :func:`solve_decay` if ``decay`` is given, and otherwise that of :func:`solve`.

    The norm depends on the units of the columns, so put a scaler before this in a ``Pipeline``.

    Parameters
    ----------
    eps : float
        Without ``decay``, how far the fit may be from a label, in the labels' units.
    time_limit : float, optional
        Seconds for each fit. A fit that it cuts short gives a ``ConvergenceWarning``.
    random_state : int, RandomState or None
        Seeds the search. Without a time limit, the same one gives the same fit.
    decay : float, optional
        The weight decay, for noisy labels. Choose it by cross-validation.

    Attributes
    ----------
    network_ : Network
        The fitted function.
    solution_ : Solution
        Its cost, and such bounds as are cheap (``gap=1``).

    Examples
    --------
    >>> model = rn.RNormRegressor().fit([[-1], [0], [1]], [1, 0, 1])
    >>> model.predict([[0.5], [3]])
    array([0.5, 3. ])
    """

    decay: float | None = None  # a pickle that has no decay is an exact fit

    def __init__(
        self,
        eps: float = 0.0,
        time_limit: float | None = None,
        random_state: int | None = 0,
        decay: float | None = None,
    ) -> None:
        self.eps = eps
        self.time_limit = time_limit
        self.random_state = random_state
        self.decay = decay

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """:Returns: This estimator, with the rows of ``X`` fitted to the labels ``y``."""
        _refuse_disguises(X=X, y=y)
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        if self.decay and self.eps:
            raise ValueError("eps and decay each set a different problem. Give only one of them.")
        seed: Any = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        method = solve_decay if self.decay else solve
        self.solution_ = method(X, y, self.decay or self.eps, self.time_limit, seed, gap=1, progress=False)
        self.network_ = self.solution_.network
        if self.solution_.status == "time_limit":
            message = f"The search stopped at time_limit={self.time_limit}. Raise it for a cheaper fit."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """:Returns: The fitted network's values at the rows of ``X``."""
        check_is_fitted(self, "network_")
        _refuse_disguises(X=X)
        return self.network_(validate_data(self, X, dtype=float, reset=False))


def _refuse_disguises(**tables: ArrayLike) -> None:
    """scikit-learn would take masked entries and dates for numbers. Every other fault it reports itself."""
    for name, table in tables.items():
        try:
            as_floats(table, name)
        except ValueError as error:
            if np.ma.is_masked(table) or "dates or durations" in str(error):
                raise
