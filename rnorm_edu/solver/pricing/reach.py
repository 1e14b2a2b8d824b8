"""Which search can bound every neuron, on a table of a given size."""

import functools

from ..._arrays.inputs import Array
from ..runtime import Clock
from . import Offer, Pricing, Query
from .boxes import search_boxes
from .faces import Faces, faces_in_reach
from .line import price_line
from .plane import Sweep
from .signs import search_signs

#: By dimension, the most rows on which a few seconds of boxes are worth trying.
BOX_ROWS = {3: 600, 4: 350, 5: 230, 6: 150, 7: 90, 8: 60, 9: 32}
#: In more dimensions boxes never close. The signs of this many rows take half a second, and prove something
#: while a few are to spare.
SIGN_ROWS, SPARE_ROWS = 21, 4


def exact_pricing(X: Array, clock: Clock) -> Pricing | None:
    """A search that finds the very strongest neuron, if one is affordable."""
    if X.shape[1] == 1:
        return functools.partial(price_line, X)
    if X.shape[1] == 2:
        return Sweep(X, clock)
    return Faces(X, clock) if faces_in_reach(*X.shape) else None


def rows_in_reach(d: int, patient: bool = False) -> int:
    """The most rows for :func:`bound_all`. With minutes to spend, boxes can take three times as many."""
    if d in BOX_ROWS:
        return BOX_ROWS[d] * (3 if patient else 1)
    return SIGN_ROWS if d <= SIGN_ROWS - SPARE_ROWS else 0


def bound_all(X: Array, budget: float, query: Query, enough: float = 0.0) -> Offer:
    """A bound beyond the reach of exact pricing. The arguments are those of :func:`search_boxes`."""
    return search_boxes(X, budget, query, enough) if X.shape[1] in BOX_ROWS else search_signs(X, query)
