"""Proofs beyond the complete search: the gap asked for, subsets of the rows, and their confirmation."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from tables import checked, noise, strongest_of

import rnorm_edu as rn
from rnorm_edu.solver import bounding, stages
from rnorm_edu.solver.pricing import Query, reach
from rnorm_edu.solver.pricing.faces import Faces
from rnorm_edu.solver.runtime import Clock
from rnorm_edu.solver.stages import climb

X, Y = noise(24, 3)
PROBLEMS = {
    "exact": (rn.solve, Y, {}),
    "gates": (rn.solve, Y, {"eps": 0.2}),
    "decay": (rn.solve_decay, Y, {"decay": 0.005}),
    "margin": (rn.solve_margin, np.sign(Y), {"margin": True}),
}


def solved(name, **options):
    method, y, kind = PROBLEMS[name]
    return method(X, y, **{key: kind[key] for key in kind if key != "margin"}, **options)


@pytest.fixture
def no_faces(monkeypatch):
    for module in stages, reach:
        monkeypatch.setattr(module, "faces_in_reach", lambda n, d: False)


@pytest.fixture
def little_work(monkeypatch):
    for name, work in ("TRIAL_WORK", 5e6), ("DEFAULT_WORK", 1e8), ("PATIENT_WORK", 2e8):
        monkeypatch.setattr(bounding, name, work)


def assert_confirmed(solution, name):
    _, y, kind = PROBLEMS[name]
    assert strongest_of(Faces(X, Clock())(Query(solution.dual)).neurons, X, solution.dual) <= 1 + 1e-9
    assert solution.lower * (1 - 1e-5) <= rn.check_dual(X, y, solution.dual, **kind).lower <= solution.upper


@pytest.mark.parametrize("name", PROBLEMS)
def test_boxes_prove_the_gap_asked_for(name, no_faces):
    solution = solved(name, gap=0.02)
    assert solution.status == "within_gap" and solution.gap <= 0.02
    assert_confirmed(solution, name)


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_subset_of_the_rows_proves_a_bound_for_them_all(name, no_faces, little_work, monkeypatch):
    cheap = solved(name, gap=1)
    monkeypatch.setitem(reach.BOX_ROWS, 3, 16)
    solution = solved(name)
    assert np.count_nonzero(solution.dual) <= 16
    assert solution.lower > cheap.lower
    assert solution.upper <= cheap.upper * (1 + 1e-5)
    assert_confirmed(solution, name)


def test_a_gap_out_of_reach_is_given_up(little_work):
    solution = checked(*noise(40, 7), gap=1e-3)
    assert solution.status == "stalled"
    assert "0.1% is out of reach" in str(solution)


def test_too_many_columns_for_boxes_still_get_a_bound():
    points, y = noise(30, 20)
    solution = checked(points, y, gap=0.01)
    assert solution.status == "stalled" and solution.lower > 0
    assert rn.check_dual(points, y, solution.dual).lower >= solution.lower * (1 - 1e-6)


def test_the_fit_alone_opens_no_box(monkeypatch):
    monkeypatch.delattr(bounding, "bound_all")
    assert checked(*noise(30, 7), gap=1).status == "within_gap"


def test_a_proof_is_budgeted_by_work_so_the_seed_fixes_it(little_work):
    first, again = (rn.solve(*noise(30, 7)) for _ in range(2))
    assert np.array_equal(first.dual, again.dual)


def test_all_of_iris_gets_a_useful_bound(monkeypatch):
    monkeypatch.setattr(stages, "climb", lambda search: climb(search, until=0.01))
    monkeypatch.setattr(bounding, "DEFAULT_WORK", 5e8)
    table = load_iris().data
    first = np.unique(table[:, :3], axis=0, return_index=True)[1]  # 144 rows, just beyond the faces
    assert checked(table[first, :3], table[first, 3], gap=None).lower > 50  # 143 of them need 61.57


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", PROBLEMS)
def test_a_subset_may_miss_the_one_row_that_a_column_marks(name, no_faces, little_work, monkeypatch):
    monkeypatch.setitem(reach.BOX_ROWS, 3, 16)
    method, y, kind = PROBLEMS[name]
    points = np.c_[X[:, :2], np.eye(24)[0]]
    options = {key: kind[key] for key in kind if key != "margin"}
    solution = method(points, y, **options)
    assert method(points, y, gap=1, **options).lower < solution.lower
    assert solution.lower <= 1.05 * method(X[1:, :2], y[1:], **options).upper  # n differs, under decay
    assert rn.check_dual(points, y, solution.dual, **kind).lower >= solution.lower * (1 - 1e-5)


def test_a_gap_that_is_asked_for_may_use_more_rows(no_faces, monkeypatch):
    monkeypatch.setitem(reach.BOX_ROWS, 3, 9)
    assert checked(X, Y, gap=0.05).status == "within_gap"


def test_by_default_a_proof_that_comes_cheaply_goes_on_past_one_percent(no_faces):
    assert checked(*noise(8, 3), gap=None).gap < 1e-3


@pytest.fixture
def budgets(monkeypatch):
    """The work allowed to each pass over the boxes. The first is a trial."""
    allowed = []

    def bound_all(X, budget, *rest, **options):
        allowed.append(budget)
        return reach.bound_all(X, budget, *rest, **options)

    monkeypatch.setattr(bounding, "bound_all", bound_all)
    return allowed


def test_passes_that_have_work_to_spare_are_not_given_more(no_faces, budgets):
    checked(*noise(12, 3), gap=0.002)
    assert len(budgets) > 2 and budgets[-1] <= budgets[1]


def test_passes_that_run_short_are_given_more(no_faces, budgets, monkeypatch):
    monkeypatch.setattr(bounding, "TRIAL_WORK", 3e4)
    monkeypatch.setattr(bounding, "PATIENT_WORK", 1e9)
    monkeypatch.setattr(bounding, "FALL", 10)  # so that the first pass is hardly larger than the trial
    assert checked(X, Y, gap=0.02).status == "within_gap"
    assert budgets[-1] >= 2 * budgets[1]
