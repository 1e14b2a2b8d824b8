"""What the solver returns, and how it reads."""

from dataclasses import dataclass
from typing import Literal

from .._arrays.inputs import Array
from ..network import Network

Status = Literal["optimal", "within_gap", "stalled", "time_limit"]


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A network, and bounds on the least that any network can cost: the norm, or J for weight decay."""

    #: The fit. It has at most n - rank[X 1] neurons, unless time ran out, or a wider ``start`` was best.
    network: Network
    #: Its exact cost, which is an upper bound on the optimum.
    upper: float
    #: A proved lower bound on the optimum.
    lower: float
    #: The dual that proves ``lower``, one entry for each row. :func:`check_dual` confirms it.
    dual: Array
    #: ``"optimal"`` if ``gap`` ≤ 1e-5. Otherwise ``"within_gap"``, ``"stalled"`` or ``"time_limit"``.
    status: Status
    #: The largest distance between the network and a label, or by which it falls short of a margin.
    residual: float
    #: The weight decay, if the bounds are on J*. Otherwise 0.
    decay: float = 0.0
    #: The gap that was asked for, if any.
    wanted_gap: float | None = None
    #: How many directions of X held nothing but rounding, and were left out.
    flat_directions: int = 0

    @property
    def gap(self) -> float:
        """(upper − lower) / upper. It is the most, as a share of this cost, that any network could save."""
        return (self.upper - self.lower) / self.upper if self.upper else 0.0

    def _verdict(self) -> str:
        if self.status == "optimal":
            rival = "has an objective" if self.decay else "that fits has a norm"
            return f"Optimal: no network {rival} more than 0.001% below this one's."
        opening = "Stalled: the search found nothing better."
        if self.status == "time_limit":
            opening = "Stopped at the time limit."
        elif self.wanted_gap == 1:
            opening = "The search for a fit ran to its end, with only the proofs that are cheap."
        elif self.status == "within_gap":
            opening = f"Within the gap asked for, {_percent(self.wanted_gap or 0)}."
        elif self.wanted_gap is not None:
            opening = f"Stalled: a gap of {_percent(self.wanted_gap)} is out of reach for this data."
        return f"{opening}\nThe proved gap is {_percent(self.gap)}: no network can save more than that."

    def __repr__(self) -> str:
        names = "upper bound (this network's R-norm):", "lower bound (proved):"
        rows = {}
        if self.decay:
            names = "upper bound on J* (this network's J):", "lower bound on J* (proved):"
            rows = {"weight decay:": f"{self.decay:.7g}", "R-norm:": f"{self.network.rnorm():.7g}"}
        rows = {names[0]: f"{self.upper:.7g}", names[1]: f"{self.lower:.7g}", **rows}
        rows["width (neurons):"] = f"{self.network.width:,}"
        rows["largest residual:"] = f"{self.residual:.3g}"
        if self.flat_directions:
            rows["directions of X dropped as rounding:"] = str(self.flat_directions)
        return "\n".join(
            [self._verdict(), *(f"  {name:{len(names[0])}} {value}" for name, value in rows.items())]
        )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
