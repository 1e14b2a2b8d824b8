"""A lower bound from boxes, within a budget of work.

A pass over the boxes is quicker, the fewer and the smaller the dual's entries are. A dual for fewer rows
and wider gates is such a one, and is feasible for the whole problem too. So the proof first finds how far
to lighten the problem. Then it feeds each pass's neurons back, until the dual has no strong ones left.
"""

from dataclasses import replace

import numpy as np

from .certificate import DEFAULT_WORK, PATIENT_WORK, PROVED, prove
from .pricing import Offer, Query
from .pricing.climb import Climber
from .pricing.reach import bound_all, rows_in_reach
from .problem import Problem
from .search import LOOSEST, Pace, Search

#: With no gap asked for, this one will do, once this share of the budget is spent.
GOOD_GAP, LEAST_SHARE = 0.01, 0.1
#: The dual must stay feasible for every neuron found, so many are kept. Climbs between passes find most.
BOUNDING = Pace(memory=0.5, tightening=(1, 1), finest=0, apart=2, keep=5)
CLIMBS_PER_PASS = 2
#: A pass aims at this share of the gap so far. Of that aim, the master and the boxes may use up these shares.
AIM, MASTER_SHARE, BOX_SHARE = 1 / 3, 0.25, 0.35
#: A pass that ran short of work is followed by one with this many times more.
GROWTH = 3

#: A trial pass has this much work. While work is short, a pass's bound falls as this power of it.
TRIAL_WORK, FALL = 8e7, 0.23
#: Each lighter problem has this share of the rows, and this many rounds of climbing to settle.
LIGHTER, SETTLING_ROUNDS = 0.75, 6
SETTLING = Pace(memory=0.6, tightening=(0.5, 0.8), finest=0.01, apart=1.5)
#: Gates widen with the share of rows dropped, up to this much of a typical label.
MOST_WIDENING = 0.4


def prove_by_boxes(whole: Search, gap: float | None) -> None:
    """Raise the run's lower bound until ``gap`` is proved, or is out of reach, or the budget is spent."""
    run = whole.run
    budget = DEFAULT_WORK if gap is None else PATIENT_WORK
    search, trial_bound, spent = _most_promising(whole, budget)
    own = search.run
    climber = Climber(own.problem.X, run.rng)
    # The first pass should be just large enough to find the peaks, whose bound is then about 1.5.
    work = min(TRIAL_WORK * max(trial_bound / 1.5, 1) ** (1 / FALL), budget / 8)
    goal = max(gap or 0, PROVED / 2)
    while run.gap > goal and (left := budget - spent) > work / GROWTH:
        aim = np.clip(AIM * own.gap, goal, max(LOOSEST, goal))
        search.accuracy = MASTER_SHARE * aim
        for _ in range(CLIMBS_PER_PASS):
            search.round(climber, BOUNDING)
        tolerance = min(BOX_SHARE * aim / search.norm_share, 1)
        offer = _box_round(search, left if left < GROWTH * work else work, tolerance, goal)
        spent += offer.work + (CLIMBS_PER_PASS + 1) * _round_work(search)
        if own is not run and own.gap < max(run.gap / 20, GOOD_GAP):
            return  # the lighter problem has no more to give
        if gap is None and spent > LEAST_SHARE * budget:
            goal = GOOD_GAP
        ran_short = offer.bound - max(search.strongest, 1) > max(2 * tolerance, search.strongest - 1)
        work = max(work, offer.work) * (GROWTH if ran_short else 1)


def _box_round(search: Search, work: float, tolerance: float, goal: float) -> Offer:
    def pricing(query: Query) -> Offer:
        return bound_all(search.problem.X, work, query._replace(accuracy=tolerance), enough=1)

    return search.round(pricing, BOUNDING, goal)


def _most_promising(search: Search, budget: float) -> tuple[Search, float, float]:
    """The problem on which the budget should prove most, its trial pass's bound, and the work spent."""
    run = search.run
    n, d = run.problem.X.shape
    rows = np.arange(n)
    most = rows_in_reach(d, patient=budget > DEFAULT_WORK)
    typical_label = search.pool.fit.cost / np.abs(search.dual).sum()
    best, best_bound, best_hope = search, 1.0, -1.0
    spent = 0.0
    while True:
        if len(rows) <= most:
            dual = np.bincount(rows, search.dual, n)
            trial = _box_round(search, TRIAL_WORK, LOOSEST, 0)
            spent += trial.work + _round_work(search)
            forecast = trial.bound * (TRIAL_WORK / budget) ** FALL
            hope = prove(run.problem, dual, max(forecast, 1)).lower
            if hope > best_hope:
                best, best_bound, best_hope = search, trial.bound, hope
            if best is not search or forecast <= 1 or trial.work < TRIAL_WORK / 2:
                return best, best_bound, spent
        count = max(len(rows) // 2, most) if len(rows) > most else max(int(LIGHTER * len(rows)), d + 2)
        weight = np.abs(search.dual) + np.abs(search.dual).mean() / 100
        rows = rows[search.problem.heaviest_rows(weight, count)]
        widening = MOST_WIDENING * min(2 * (1 - count / n), 1) * typical_label
        inherited = search.pool.neurons[search.pool.ranking(0)[: 2 * count]]
        search = Search(run.part(rows, _widened(run.problem.subset(rows), widening)), inherited)
        settle(search)
        spent += (SETTLING_ROUNDS + 2) * _round_work(search)


def _widened(problem: Problem, widening: float) -> Problem:
    if len(problem.walls) == 1 or problem.soft:
        return problem
    walls = np.outer([1.0, -1.0], np.ones(len(problem.X)))
    return replace(problem, walls=walls, slack=problem.slack + widening)


def settle(search: Search) -> None:
    """A few rounds of climbing, which give a rough fit and a fair dual."""
    climber = Climber(search.problem.X, search.run.rng)
    for _ in range(SETTLING_ROUNDS):
        search.round(climber, SETTLING)


def _round_work(search: Search) -> float:
    """A round's overhead, its climbs and its factorisations, as measured, in the units of a pass."""
    activations = len(search.dual) * search.needed
    return 3e6 + activations * (150 + 0.5 * search.needed)
