"""Branch and bound, against the complete search and against neurons drawn inside its boxes."""

import numpy as np
import pytest
from tables import AWKWARD, a_dual, awkward, noise, strongest_of

from rnorm_edu.solver.pricing import Query
from rnorm_edu.solver.pricing import boxes as limits
from rnorm_edu.solver.pricing.boxes import OVERHEAD, Relaxation, search_boxes
from rnorm_edu.solver.pricing.faces import Faces
from rnorm_edu.solver.pricing.signs import search_signs
from rnorm_edu.solver.runtime import Clock, OutOfTime


def best_by_faces(X, dual):
    return strongest_of(Faces(X, Clock())(Query(dual)).neurons, X, dual)


@pytest.mark.parametrize("d", [2, 3, 4])
@pytest.mark.parametrize("accuracy", [0.1, 1e-4])
def test_with_work_to_spare_the_bound_has_the_accuracy_asked_for(d, accuracy):
    X = noise(14, d)[0]
    dual = a_dual(X)
    offer, best = search_boxes(X, 1e9, Query(dual, accuracy=accuracy)), best_by_faces(X, dual)
    assert best <= offer.bound <= best * (1 + accuracy) * (1 + 1e-6)
    assert strongest_of(offer.neurons, X, dual) * (1 + accuracy) >= offer.bound * (1 - 1e-9)


@pytest.mark.parametrize("kind", AWKWARD)
def test_the_bound_is_true_however_little_work_is_allowed(kind):
    for seed, budget in enumerate([1e3, 1e5, 3e6]):
        X = awkward(kind, 14, 3, seed)
        X -= X[0]
        dual = a_dual(X, seed)
        assert best_by_faces(X, dual) <= search_boxes(X, budget, Query(dual)).bound * (1 + 1e-9)


def test_more_work_proves_more_and_stays_near_its_budget():
    X = noise(60, 5)[0]
    small, large = (search_boxes(X, budget, Query(a_dual(X))) for budget in (3e6, 3e7))
    assert large.bound < small.bound
    assert 1e6 < small.work < 9e6 and 1e7 < large.work < 9e7


def test_a_level_that_is_enough_is_not_improved_on():
    X = noise(14, 3)[0]
    dual = a_dual(X)
    enough = 2 * best_by_faces(X, dual)
    assert search_boxes(X, 1e9, Query(dual), enough).bound == enough


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("size", [0.3, 0.01, 1e-9])
def test_no_neuron_in_a_box_beats_both_its_bound_and_the_level(dtype, size):
    rng = np.random.default_rng(0)
    X = noise(20, 3)[0] * [5, 1, 0.2]
    dual = a_dual(X)
    boxes = Relaxation(X, dual)
    centres = np.r_[np.ones((1, 200)), rng.integers(-64, 64, (3, 200)) / 64]
    half = np.array([0, size, size, size])
    corners = np.r_[rng.choice([-1, 1], (20, 4)), rng.uniform(-1, 1, (20, 4))] * half
    inside = np.array([strongest_of(boxes.neurons((centre + corners).T), X, dual) for centre in centres.T])
    for level in np.quantile(inside, [0.1, 0.5, 0.9]):
        bounds, _ = boxes.assess(centres, half, level, dtype, Clock())
        assert (inside <= np.maximum(bounds, level)).all()
        assert size > 0.01 or (bounds <= level).any()


def test_a_late_search_stops():
    X = noise(14, 3)[0]
    with pytest.raises(OutOfTime):
        search_boxes(X, 1e9, Query(a_dual(X), clock=Clock(deadline=0)))


@pytest.mark.parametrize("used", [3, 4])
def test_a_dual_that_lives_on_a_line_or_a_plane_gets_a_close_bound(used):
    X = np.array([[0.0, 0, 0], [1, 2, 1], [3, 6, 3], [1, 0, 1], [2, 1, 0], [0, 3, 1], [1, 1, 4]])
    X[2] += (used - 3) * X[3]
    dual = np.r_[[2, -3, 1, 0] if used == 3 else [3, -3, 1, -1], 0, 0, 0]
    best = best_by_faces(X, dual)
    assert best <= search_boxes(X, 1e7, Query(dual, accuracy=0.01)).bound <= 1.1 * best


def test_the_work_does_not_depend_on_the_unit_of_length():
    X = noise(14, 3)[0]
    query = Query(a_dual(X), accuracy=0.01)
    works = [search_boxes(unit * X, 1e8, query).work for unit in (1, 2**-10, 2**10)]
    assert works == pytest.approx([works[0]] * 3, rel=0.05)


def test_the_allowance_for_rounding_does_not_depend_on_the_unit_of_length():
    X = noise(14, 3)[0]
    plain, tiny = (Relaxation(unit * X, a_dual(X)).rounding(np.float64) for unit in (1, 2**-20))
    assert tiny / plain == pytest.approx(1)


@pytest.mark.parametrize("width", [1, 30])
def test_well_chosen_cuts_settle_a_small_table_in_a_few_thousand_boxes(width):
    X = noise(14, 3)[0] * [width, 1, 1]
    assert search_boxes(X, 1e8, Query(a_dual(X), accuracy=0.01)).work < 2000 * (14 + OVERHEAD)


def test_the_relaxation_is_the_sandwich_of_its_docstring(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK", 1)
    rng, X = np.random.default_rng(0), noise(12, 3)[0] * [5, 1, 0.2]
    boxes, half = Relaxation(X, a_dual(X)), np.array([0, 0.25, 0.125, 0.5])
    centres = np.r_[np.ones((1, 150)), rng.uniform(-1, 1, (3, 150))]
    rho = np.abs(boxes.lifted) @ half[:, None]
    t = np.clip(boxes.lifted @ centres / rho, -1, 1)
    slopes, errors = boxes.linearise(half, np.float64)(centres)
    assert slopes == pytest.approx(boxes.lifted.T @ (boxes.dual[:, None] * t))
    assert errors == pytest.approx(np.maximum([boxes.dual, -boxes.dual], 0) @ (rho * (1 - t**2)))


def test_a_box_of_no_size_has_the_strength_of_its_centre(monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 7)
    X = noise(12, 3)[0] * [5, 1, 0.2] + 3
    dual = a_dual(X)
    boxes, centres = Relaxation(X, dual), np.random.default_rng(0).uniform(-1, 1, (4, 20))
    truth = [strongest_of(neuron[None], X, dual) for neuron in boxes.neurons(centres)]
    for figures in boxes.assess(centres, np.full(4, 1e-12), 0.3, np.float64, Clock()):
        assert figures == pytest.approx(truth, abs=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_the_first_boxes_hold_every_kink_that_meets_the_points(seed):
    X = noise(12, 3, seed)[0] ** 3
    boxes = Relaxation(X, a_dual(X))
    corners = np.array(np.meshgrid(*[[-1, 1]] * 3)).reshape(3, -1)
    furthest = np.abs(boxes.lifted[:, :3] @ corners).max()
    centres, halves = zip(*boxes.first_boxes())
    assert np.array_equal(np.hstack(centres), np.eye(4, 3))
    assert np.array_equal(np.array(halves)[:, :3], 1 - np.eye(3))
    assert all(furthest <= half[3] <= 2 * furthest for half in halves)


def test_the_points_are_whitened_for_the_weight_that_the_dual_gives_them():
    X = noise(30, 3)[0] * [5, 1, 0.2] + 3
    boxes = Relaxation(X, a_dual(X))
    share = np.abs(boxes.dual) / np.abs(boxes.dual).sum()
    assert (boxes.lifted.T * share) @ boxes.lifted == pytest.approx(np.eye(4), abs=0.03)


def test_the_two_halves_of_a_box_are_the_whole_of_it():
    X = noise(12, 2)[0]
    centre, half = np.array([[1], [0.5], [-1]]), np.array([0, 0.5, 1])
    centres, smaller = Relaxation(X, a_dual(X)).halve(centre, half, level=1)
    assert sorted(smaller[1:] / half[1:]) == [0.5, 1]
    assert np.array_equal(centres.min(axis=1) - smaller, centre[:, 0] - half)
    assert np.array_equal(centres.max(axis=1) + smaller, centre[:, 0] + half)


@pytest.mark.parametrize("accuracy, finest", [(0.1, np.float32), (1e-7, np.float64)])
def test_work_is_counted_by_the_box_and_is_half_as_much_in_single_precision(accuracy, finest, monkeypatch):
    assessed, assess = [], Relaxation.assess

    def counted(boxes, centres, half, level, dtype, clock):
        assessed.append((centres.shape[1], dtype))
        return assess(boxes, centres, half, level, dtype, clock)

    monkeypatch.setattr(Relaxation, "assess", counted)
    X = noise(14, 2)[0]
    work = search_boxes(X, 1e9, Query(a_dual(X), accuracy=accuracy)).work
    assert work == (14 + OVERHEAD) * sum(count * np.dtype(dtype).itemsize / 4 for count, dtype in assessed)
    assert assessed[-1][1] is finest


def test_a_search_that_runs_out_of_halvings_still_has_a_true_bound(monkeypatch):
    monkeypatch.setattr(limits, "MAX_HALVINGS", 1)
    X = noise(14, 3)[0]
    assert best_by_faces(X, a_dual(X)) <= search_boxes(X, 1e9, Query(a_dual(X))).bound < np.inf


@pytest.mark.parametrize("search", [search_boxes, lambda X, budget, query: search_signs(X, query)])
def test_a_dual_of_zeros_offers_no_neuron_and_no_bound(search):
    offer = search(noise(6, 3)[0], 1e6, Query(np.zeros(6)))
    assert (offer.neurons.shape, offer.bound, offer.work) == ((0, 4), np.inf, 0)
