"""Row generation, against the same problem solved with all its rows at once."""

import numpy as np
import pytest
from tables import checked, noise

import rnorm_edu as rn
from rnorm_edu.solver import rows, stages
from rnorm_edu.solver.runtime import OutOfTime


def disc(n, d, seed=0):
    X, jitter = noise(n, d, seed)
    return X, np.linalg.norm(X, axis=1) - d**0.5 + 0.02 * jitter


def solved(X, y, margin, **options):
    if not margin:
        return checked(X, y, 0.15, **options)
    solution = rn.solve_margin(X, np.sign(y), **options)
    assert (solution.network(X) * np.sign(y)).min() >= 1 - 2e-6
    return solution


@pytest.fixture
def sizes(monkeypatch):
    """The number of rows in each search that is run to its end. The first rows are few."""
    seen = []

    def minimise(run, neurons, gap):
        seen.append(len(run.problem.X))
        return stages.minimise(run, neurons, gap)

    monkeypatch.setattr(rows, "minimise", minimise)
    monkeypatch.setattr(rows, "FIRST_ROWS", 20)
    return seen


@pytest.mark.parametrize("margin", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_few_rows_give_the_optimum_of_all_and_its_proof(margin, seed, sizes, monkeypatch):
    X, y = disc(200, 2, seed)
    few = solved(X, y, margin)
    monkeypatch.setattr(rows, "FIRST_ROWS", 200)
    whole = solved(X, y, margin)
    assert sizes[-2] < 120 and sizes[-1] == 200 and len(sizes) <= 3
    assert few.status == whole.status == "optimal"
    assert few.upper == pytest.approx(whole.upper, rel=2e-5)
    problem = {"y": np.sign(y), "margin": True} if margin else {"y": y, "eps": 0.15}
    assert rn.check_dual(X, dual=few.dual, **problem).lower == pytest.approx(few.lower, rel=1e-5)


@pytest.mark.parametrize("margin", [False, True])
def test_a_finished_fit_that_misses_a_row_is_not_the_answer(margin, sizes, monkeypatch):
    monkeypatch.setattr(rows, "SETTLED", np.inf)
    assert solved(*disc(200, 2), margin).status == "optimal"
    assert len(sizes) > 1


def test_few_rows_bring_a_large_table_within_reach_of_the_faces(sizes):
    X, y = disc(300, 3)
    assert checked(X, y, 0.5).status == "optimal"


def test_where_most_rows_matter_all_are_taken(sizes):
    assert solved(*noise(80, 2), margin=False).status == "optimal"
    assert sizes == [80]


def test_exact_fits_and_weight_decay_use_every_row(sizes, monkeypatch):
    monkeypatch.delattr(rows, "settle")
    X, y = disc(80, 2)
    assert rn.solve(X, y).status == rn.solve_decay(X, y, 0.01).status == "optimal"
    assert sizes == [80, 80]


def test_a_class_too_rare_for_the_first_rows_is_found(sizes):
    x = np.arange(300.0)
    assert solved(x, np.where(x == 150, -1, 1), margin=True).upper == pytest.approx(4, rel=1e-5)


@pytest.mark.parametrize("margin", [False, True])
def test_when_time_runs_out_the_rows_left_out_are_fitted_too(margin, sizes, monkeypatch):
    def settle(search):
        raise OutOfTime

    monkeypatch.setattr(rows, "settle", settle)
    assert solved(*disc(200, 4), margin).status == "time_limit"
    assert not sizes


def test_each_step_adds_a_share_of_rows_and_takes_those_missed_by_most(sizes, monkeypatch):
    steps, sketch = [], rows._sketch

    def watched(search):
        network, late = sketch(search)
        whole, seen = search.run.whole
        steps.append((seen, np.abs(whole.problem.y - network(whole.problem.X))))
        return network, late

    monkeypatch.setattr(rows, "_sketch", watched)
    monkeypatch.setattr(rows, "SETTLED", -1)
    checked(*disc(80, 2), eps=0.5)
    assert len(steps[0][0]) == 20 + 2
    for (seen, misses), (following, _) in zip(steps, steps[1:]):
        added, left = np.setdiff1d(following, seen), np.setdiff1d(range(80), following)
        assert len(added) == len(following) - len(seen) == int(rows.GROWTH * len(seen))
        assert misses[added].min() >= misses[left].max()
    assert len(following) < rows.MOST_ROWS * 80 < len(following) * (1 + rows.GROWTH)


def test_a_table_not_much_larger_than_the_first_rows_is_taken_whole(sizes, monkeypatch):
    monkeypatch.delattr(rows, "settle")
    n = int(1.9 * 20 / rows.MOST_ROWS)
    solved(*disc(n, 2), margin=True)
    assert sizes == [n]


def test_a_first_fit_that_misses_most_rows_is_the_only_sketch(sizes, monkeypatch):
    sketches, sketch = [], rows._sketch
    monkeypatch.setattr(rows, "_sketch", lambda search: sketches.append(search) or sketch(search))
    solved(*noise(80, 2), margin=False)
    assert (len(sketches), sizes) == (1, [80])


@pytest.mark.parametrize("marked", [0, 2])
def test_points_on_or_near_a_line_are_all_fitted_when_there_is_no_time(marked, sizes):
    x, y = noise(200, 1)
    X = np.c_[x, np.arange(200) < marked]
    assert solved(X, np.where(y > 1.5, 1, -1), margin=True, time_limit=0).status == "time_limit"
