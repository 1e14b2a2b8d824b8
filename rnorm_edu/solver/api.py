"""The three problems that users pose."""

from numpy.typing import ArrayLike

from .._arrays.inputs import Seed, as_data, as_nonnegative
from ..network import Network
from .solution import Solution
from .task import Task


def solve(
    X: ArrayLike,
    y: ArrayLike,
    eps: float = 0.0,
    time_limit: float | None = None,
    seed: Seed = 0,
    *,
    gap: float | None = None,
    start: Network | None = None,
    progress: bool = True,
) -> Solution:
    r"""Minimise :math:`\|g\|_{\mathcal R}` over all networks with :math:`|g(x_i) - y_i| \le \epsilon`.

    :Returns: A :class:`Solution`: the network, its norm as ``upper``, and a proved ``lower`` bound on the
        least norm. Data that is malformed or too large, or that no network fits, raises ``ValueError``.
    :References: The paper's problems (VP) and (ε-VP), and chapter 3.

    Parameters
    ----------
    X, y : (n, d) and (n,) arrays
        The points and their labels. A flat ``X`` is n points on a line. The norm depends on the
        units of the columns, and they are used as given.
    eps : float
        How far the fit may be from a label. The network is checked to be within ``eps``, plus 1e-6
        of the labels' range, plus rounding.
    time_limit : float, optional
        Seconds, after which the best fit so far comes back. Without it, the same seed gives the same answer.
    seed : int
        Seeds the search. Off a line, it decides which of several optima is found.
    gap : float, optional
        Work until (upper − lower) / upper is proved to be at most this, or is found to be out of reach.
        The search for a better fit always runs to its end, so ``gap=1`` asks for the fit alone, with only
        the proofs that are cheap. By default the proof gets a few seconds.
    start : Network, optional
        The search begins with its neurons. If it fits, the result is never dearer.
    progress : bool
        Whether a run of more than two seconds shows its progress, in a terminal or a notebook.

    Examples
    --------
    >>> solution = rn.solve(*rn.parity_dataset(4))
    >>> solution.status, round(solution.upper, 4)
    ('optimal', 8.0)
    """
    task = Task(*as_data(X, y), eps=as_nonnegative(eps, "eps"))
    return task.solve(time_limit, seed, gap, start, progress)


def solve_decay(
    X: ArrayLike,
    y: ArrayLike,
    decay: float,
    time_limit: float | None = None,
    seed: Seed = 0,
    *,
    gap: float | None = None,
    start: Network | None = None,
    progress: bool = True,
) -> Solution:
    r"""Minimise :math:`J(g) = \frac1{2n} \sum_i (g(x_i) - y_i)^2 + \mathrm{decay} \cdot \|g\|_{\mathcal R}`.

    That is the global optimum of training with weight decay, at any width, with free biases and a free
    affine part. Equal rows may have different labels, and a large ``decay`` gives least squares. The other
    parameters are those of :func:`solve`. The result is never worse than ``start``.

    :Returns: A :class:`Solution`: the network, its J as ``upper``, and a proved ``lower`` bound on J*.
    :References: Results 16.1 and 16.2.

    >>> solution = rn.solve_decay([-1, 0, 1], [1, 0, 1], decay=0.05)
    >>> solution.status, round(solution.upper, 4), round(solution.network.rnorm(), 3)
    ('optimal', 0.0775, 1.1)
    """
    if not as_nonnegative(decay, "decay"):
        raise ValueError("decay must be above 0. As it falls to 0 the optimum tends to that of rn.solve.")
    return Task(*as_data(X, y), decay=float(decay)).solve(time_limit, seed, gap, start, progress)


def solve_margin(
    X: ArrayLike,
    y: ArrayLike,
    time_limit: float | None = None,
    seed: Seed = 0,
    *,
    gap: float | None = None,
    start: Network | None = None,
    progress: bool = True,
) -> Solution:
    r"""Minimise :math:`\|g\|_{\mathcal R}` subject to :math:`y_i\, g(x_i) \ge 1`, for labels ±1.

    The norm is 0 if a hyperplane separates the classes. The other parameters are those of :func:`solve`.

    :Returns: A :class:`Solution`: the network, its norm as ``upper``, and a proved ``lower`` bound.
    :References: Result 16.4.

    >>> round(rn.solve_margin([-2, -1, 0, 1, 2], [1, 1, -1, 1, 1]).upper, 4)
    4.0
    """
    return Task(*as_data(X, y), margin=True).solve(time_limit, seed, gap, start, progress)
