"""Column generation, as in chapter 3: fit with a pool of neurons, price the others, add the best."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._arrays.inputs import Array
from .certificate import Proof, admissible, prove
from .master import Fit, Master
from .pool import Pool, appraise, best_distinct
from .pricing import Offer, Pricing, Query, random_neurons
from .problem import Problem
from .runtime import Clock

#: Neurons for each point, so that the first pool can fit. On a line one will do, and decay needs none.
FIRST_POOL = 3
#: The duality gap of the first master.
LOOSEST = 0.1
#: Above this gap the search explores, by the strongest neurons. Below it, it refines, by the deepest cuts.
REFINING = 0.02
#: A fit that costs this little is affine, but for rounding.
NOTHING = 1e-9
#: With fewer neurons than these, a round would be mostly overhead.
LEAST_KEPT, LEAST_ADDED, LEAST_NEEDED = 100, 50, 20
#: Where errors are allowed, a fit needs as many neurons as their leverages add up to, and some to spare.
SPARE = 1.3
#: A hasty finish takes about as long as this many products of n × n tables.
FINISHING_PRODUCTS = 4


class Pace(NamedTuple):
    """How a stage of the search goes from round to round."""

    #: Pricing sees a running mean of the duals, with this weight on the past. Each one alone overreacts.
    memory: float
    #: The master's duality gap is multiplied by a factor in this range, down to ``finest``.
    tightening: tuple[float, float]
    finest: float
    #: Neurons closer than this multiple of that gap count as copies.
    apart: float
    #: The neurons kept and added, for each that the fit needs.
    keep: float = 2.5
    add: float = 0.5


#: Within a pace's range, the master is solved to this share of what the strongest new neuron promises.
ACCURACY_PER_EXCESS = 0.1


@dataclass
class Run:
    """A problem, the best bounds on it so far, and what every search for its answer shares."""

    problem: Problem
    rng: np.random.Generator
    clock: Clock
    report: Callable[[float, float], None]
    #: If the problem is an easier version of another: that one's run, and which of its rows are here.
    whole: "tuple[Run, Array] | None" = None

    def __post_init__(self) -> None:
        self.upper = np.inf
        self.proof = Proof(self.problem.floor, np.zeros(len(self.problem.X)))

    def part(self, rows: Array, problem: Problem) -> "Run":
        """A run on an easier problem at these rows. Its duals prove lower bounds here too."""

        def report(upper: float, _: float) -> None:
            self.report(self.upper if self.upper < np.inf else upper, self.proof.lower)

        return Run(problem, self.rng, self.clock, report, (self, rows))

    @property
    def gap(self) -> float:
        return 1 - self.proof.lower / self.upper if self.upper > NOTHING else 0.0

    def certify(self, dual: Array, bound: float) -> None:
        """Keep what this dual proves, given a bound on all correlations with it, if that is a gain."""
        proof = prove(self.problem, dual, bound)
        if proof.lower > self.proof.lower:
            self.proof = proof
        if self.whole:
            run, rows = self.whole
            run.certify(np.bincount(rows, dual, len(run.problem.X)), bound)

    def clock_for(self, width: int) -> Clock:
        """A clock that is late while there is still time to finish with a pool this wide."""
        n = len(self.problem.X)
        return min(self.clock, self.clock.leaving(FINISHING_PRODUCTS * n * min(n, width) ** 2))


class Search:
    """The loop's state. It starts from these neurons, and from some random ones so that the pool can fit."""

    def __init__(self, run: Run, neurons: Array) -> None:
        self.run = run
        self.problem = run.problem
        self.accuracy = LOOSEST
        n, d = self.problem.X.shape
        random = 0 if self.problem.soft else n if d == 1 else max(FIRST_POOL * n - len(neurons), n)
        neurons = np.concatenate([neurons, random_neurons(self.problem.X, max(random, LEAST_KEPT), run.rng)])
        self.pool = self.best = self.fit(neurons, None)
        self.dual = admissible(self.problem, self.pool.fit.dual)
        self.strongest = np.inf  # of the neurons last offered
        self._record()

    def round(self, pricing: Pricing, pace: Pace, goal: float = 0.0) -> Offer:
        """Price, add, and fit again. The last two are skipped once the proved gap is down to ``goal``."""
        ranking = self.pool.ranking(pace.apart * self.accuracy)
        offer = self.price(pricing, self.pool.neurons[ranking[: self.needed]])
        if self.run.gap <= goal:
            return offer
        new = self.choose(offer.neurons, pace)
        room = max(int(pace.keep * self.needed), LEAST_KEPT)
        pool = self.refit(ranking[:room], new)
        if self._lost_ground(pool.fit):  # neurons that matter little one by one can matter together
            pool = self.refit(ranking[: 2 * room], new)
        self.pool = pool
        self.dual = admissible(self.problem, pace.memory * self.dual + (1 - pace.memory) * pool.fit.dual)
        self._record()
        return offer

    def price(self, pricing: Pricing, neurons: Array) -> Offer:
        """Look for strong neurons. A search that also bounds them all makes the dual a proof."""
        self.clock.check()
        offer = pricing(Query(self.dual, neurons, self.accuracy, self.clock))
        if offer.bound < np.inf:
            self.run.certify(self.dual, offer.bound)
        return offer

    def choose(self, found: Array, pace: Pace) -> Array:
        """The neurons to add. The less they promise, the more accurate the next fit must be."""
        strength, depth = appraise(self.problem.lifted, self.dual, self.pool.wobbles, found)
        self.strongest = strength.max(initial=0)
        fastest, slowest = pace.tightening
        wanted = max(ACCURACY_PER_EXCESS * self.excess, fastest * self.accuracy)
        self.accuracy = max(min(wanted, slowest * self.accuracy), pace.finest)
        count = max(int(pace.add * self.needed), LEAST_ADDED)
        merit = depth if self.accuracy < REFINING else strength
        return best_distinct(found, merit, count, pace.apart * self.accuracy)

    def refit(self, kept: Array, new: Array) -> Pool:
        """Restart from the present fit, with these of its neurons and some new ones."""
        self.clock.check()
        return self.fit(*self.pool.changed(kept, new))

    def fit(self, neurons: Array, start: Fit | None) -> Pool:
        master = Master(self.problem, self.problem.features(neurons), self.accuracy)
        fit = master.solve(start, self.run.clock_for(len(neurons)))
        return Pool(neurons, fit, *master.wobble(self.run.rng))

    @property
    def needed(self) -> int:
        """About how many neurons a fit uses."""
        n = len(self.problem.X)
        if self.problem.soft or len(self.problem.walls):
            return int(min(max(LEAST_NEEDED, SPARE * self.pool.leverages.sum()), n))
        return n

    @property
    def norm_share(self) -> float:
        """The share of the cost that is the norm, and not the loss."""
        return max(float(np.abs(self.pool.fit.coefficients).sum()) / self.pool.fit.cost, NOTHING)

    @property
    def excess(self) -> float:
        """The most, as a share of the cost, that neurons like the strongest could save."""
        return (self.strongest - 1) * self.norm_share

    @property
    def clock(self) -> Clock:
        return self.run.clock_for(len(self.pool.neurons))

    def _lost_ground(self, new: Fit) -> bool:
        """Whether the cost rose by more than the two fits' accuracy explains, or the dual doubled."""
        old = self.pool.fit
        dearer = new.cost > old.cost * (1 + 2 * (old.gap + self.accuracy))
        return bool(dearer or np.abs(new.dual).sum() > 2 * np.abs(old.dual).sum())

    def _record(self) -> None:
        self.best = min(self.pool, self.best, key=lambda pool: pool.worst_cost)
        self.run.upper = self.best.worst_cost
        self.run.report(self.run.upper, self.run.proof.lower)
