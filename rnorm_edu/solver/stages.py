"""Which pricing the search uses when, when it stops, and how it finishes."""

from typing import NamedTuple

import numpy as np

from .._arrays.inputs import Array
from ..network import Network
from .bounding import prove_by_boxes
from .certificate import PROVED, admissible, spectral_bound
from .master import Master
from .pricing import Pricing, random_neurons
from .pricing.climb import Climber
from .pricing.faces import faces_in_reach
from .pricing.reach import exact_pricing, rows_in_reach
from .runtime import OutOfTime
from .search import FINISHING_PRODUCTS, LEAST_KEPT, Pace, Run, Search
from .sparse import CLOSE, SPARE_NEURONS, sparsify, sparsify_in_haste

#: Climbing gains most while the master is loose, so that tightens slowly. Weight decay settles sooner.
CLIMBING = Pace(memory=0.6, tightening=(0.5, 0.9), finest=1e-4, apart=1.5)
CLIMBING_WITH_DECAY = CLIMBING._replace(tightening=(0.5, 0.7))
#: While the last few rounds gain much, the master's gap stays above this multiple of their gain.
RECENT, LOOSE_PER_GAIN = 5, 5


class Patience(NamedTuple):
    """Climbing ends when some ``rounds`` gain less than a ``negligible`` share of the cost."""

    rounds: int
    negligible: float
    #: Beyond this many neurons, the gain worth waiting for grows as the price of a round does.
    quick_neurons: int


PATIENCE = Patience(rounds=13, negligible=1.3e-4, quick_neurons=330)
PATIENCE_WITH_DECAY = Patience(rounds=6, negligible=1e-4, quick_neurons=150)
#: No size makes more than this gain negligible, and no gain earns more than this many rounds.
MOST_NEGLIGIBLE, MOST_ROUNDS = 2e-2, 250

#: Exact pricing knows how far off the fit is, so the master can follow it at once.
PROVING = Pace(memory=0, tightening=(0.01, 0.7), finest=PROVED / 50, apart=0.075, add=1)
#: Above this many faces (nᵈ), a pass costs more than many climbs. Climbing then goes first, to this accuracy.
MANY_FACES, HANDOVER = 1e5, 3e-3
#: Between passes, up to this many rounds look only near the last one's peaks, until they gain this little.
NEARBY_ROUNDS, NEARBY_SHARE = 12, 0.01
#: With few faces, that pays only once the gap is below this.
NEARBY_GAP = 0.05
#: If two passes close less than this share of the gap, the pool keeps more for each neuron needed.
CIRCLING, KEEP_STEP, MOST_KEPT = 0.2, 0.5, 10
#: A proof is given up when this many passes close less than this share of its gap.
PROOF_PATIENCE, LEAST_CLOSING = 20, 0.05

#: The last master's duality gap. It is begun only if there is time for this many products of n × n tables.
FINEST, FINISHING_STEPS = 5e-8, 15
#: A hasty finish keeps this many of the fit's neurons for each point.
HASTY_KEPT = 1.25


def minimise(run: Run, start: Array, gap: float | None) -> tuple[Network, bool]:
    """The best network found from these first neurons, and whether time ran out. The run keeps the proof."""
    problem = run.problem
    n, d = problem.X.shape
    search = Search(run, start)
    late = False
    try:
        if d <= 2 or faces_in_reach(n, d):
            prove_exactly(search)
        else:
            climb(search)
            if gap != 1 and rows_in_reach(d):
                prove_by_boxes(search, gap)
    except OutOfTime:
        late = True
    if run.gap > PROVED:
        for dual in search.dual, admissible(problem, problem.target):
            run.certify(dual, spectral_bound(problem.X, dual))
    return finish(search, late)


def climb(search: Search, until: float = 0.0) -> None:
    """Rounds of local search, for as long as they gain, or until the master has this accuracy."""
    climber = Climber(search.problem.X, search.run.rng)
    soft = search.problem.soft
    costs: list[float] = []
    pace, patience = (CLIMBING_WITH_DECAY, PATIENCE_WITH_DECAY) if soft else (CLIMBING, PATIENCE)
    while search.accuracy > until and search.run.gap > 0 and len(costs) < MOST_ROUNDS:
        loosely = min(max(LOOSE_PER_GAIN * _gain(costs, RECENT), pace.finest), search.accuracy)
        search.round(climber, pace._replace(finest=loosely))
        costs.append(search.pool.fit.cost)
        dearness = max(search.needed / patience.quick_neurons, 1) ** 3
        negligible = min(patience.negligible * dearness, MOST_NEGLIGIBLE)
        if _gain(costs, patience.rounds) < negligible and search.accuracy < 3 * negligible:
            return


def prove_exactly(search: Search) -> None:
    """Rounds of complete search, until the two bounds meet or stop closing in."""
    n, d = search.problem.X.shape
    dear = n**d > MANY_FACES and (d > 2 or search.problem.soft)  # else the master takes most of the time
    if dear:
        climb(search, until=HANDOVER)
    pricing = exact_pricing(search.problem.X, search.clock)
    assert pricing is not None
    pace = PROVING
    gaps: list[float] = []
    while _gain(gaps, PROOF_PATIENCE) > LEAST_CLOSING:
        if _gain(gaps, 2) < CIRCLING:  # back to neurons that were dropped, where the optimum is not unique
            pace = pace._replace(keep=min(pace.keep + KEEP_STEP, MOST_KEPT))
        offer = search.round(pricing, pace, goal=PROVED / 2)
        gaps.append(search.run.gap)
        if gaps[-1] <= PROVED / 2:
            return
        if offer.nearby and (dear or gaps[-1] < NEARBY_GAP):
            _revisit(search, offer.nearby, pace, enough=max(NEARBY_SHARE * gaps[-1], PROVED / 5))


def _revisit(search: Search, nearby: Pricing, pace: Pace, enough: float) -> None:
    for _ in range(NEARBY_ROUNDS):
        search.round(nearby, pace)
        if search.excess + search.accuracy < enough:
            return


def finish(search: Search, late: bool) -> tuple[Network, bool]:
    """Solve the best pool's master to the end, if there is time, and make its fit sparse."""
    run, problem, best = search.run, search.problem, search.best
    n = len(problem.X)
    # A pool that fits only roughly may lack whole directions, which a few random neurons supply.
    extra = random_neurons(problem.X, int(SPARE_NEURONS * n) * (best.fit.misfit > CLOSE), run.rng)
    if search.pool.fit.gap > 10 * best.fit.gap:  # a proof loosened the master, which hid what it found since
        extra = np.concatenate([extra, search.pool.neurons[search.pool.ranking(0)[: search.needed]]])
    neurons, start = best.changed(slice(None), extra)
    product = n * min(n, len(neurons)) ** 2
    if not run.clock.leaving(FINISHING_STEPS * product).late():
        clock = run.clock.leaving(FINISHING_PRODUCTS * product)
        A = problem.features(neurons)
        fit = Master(problem, A, FINEST).solve(start, clock)
        if not clock.late() and (network := sparsify(problem, neurons, A, fit)) is not None:
            return network, late
    kept = best.ranking(0)[: int(HASTY_KEPT * n) + LEAST_KEPT]
    a = best.fit.coefficients[kept]
    network = sparsify_in_haste(problem, best.neurons[kept], a, best.fit.errors, run.rng)
    return network, late or run.clock.deadline < np.inf


def _gain(history: list[float], least: int) -> float:
    """The fraction by which the latest rounds, a quarter of them all, have lowered a record."""
    span = max(least, len(history) // 4)
    return 1 - min(history[-span:]) / min(history[:-span]) if len(history) > span else 1.0
