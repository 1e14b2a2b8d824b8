"""What a proof sets aside for rounding. Each allowance has its stated size, and covers the real error."""

from fractions import Fraction

import numpy as np
import pytest
from tables import a_dual, lift, noise, strongest_of

import rnorm_edu as rn
from rnorm_edu._arrays.inputs import ROUNDING, ULP
from rnorm_edu.solver.certificate import prove, spectral_bound
from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.pricing import Query, boxes, faces, plane, signs, summing_error
from rnorm_edu.solver.pricing.line import price_line
from rnorm_edu.solver.runtime import Clock

exactly = np.frompyfunc(Fraction, 1, 1)


def test_the_error_of_a_sum_grows_with_its_terms_their_number_and_their_dimension():
    X = np.zeros((10, 3))
    X[4] = 2, 3, 6
    assert summing_error(X, np.resize([1.0, -3], 10)) / ULP == pytest.approx((5 + 6 + 4) * 20 * 7)


@pytest.mark.parametrize(
    "module, search, sums",
    [
        (plane, lambda X, query: plane.Sweep(X, Clock())(query), 2),
        (faces, lambda X, query: faces.Faces(X, Clock())(query), 2),
        (signs, signs.search_signs, 3),
    ],
    ids=["sweep", "faces", "signs"],
)
def test_each_complete_search_adds_the_error_of_its_sums(module, search, sums, monkeypatch):
    X = noise(7, 2)[0]
    query = Query(a_dual(X))
    plain = search(X, query).bound
    monkeypatch.setattr(module, "summing_error", lambda X, dual: 1e-4)
    assert search(X, query).bound - plain == pytest.approx(sums * 1e-4, rel=0.01)


def test_the_faces_add_half_of_each_nudge_and_the_drift_of_a_direction(monkeypatch):
    monkeypatch.setattr(faces, "NUDGE_COST", 1e-3)
    monkeypatch.setattr(faces, "MOST_DRIFT", 1e-3)
    X = noise(8, 3)[0]
    search = faces.Faces(X, Clock())
    dual = a_dual(search.points)
    offer = search(Query(dual))
    nudged = np.abs(dual) @ np.linalg.norm(search.points - X, axis=1) / 2
    best = strongest_of(offer.neurons, search.points, dual)
    assert offer.bound == pytest.approx(1.001 * best + nudged, rel=1e-9)


def test_running_sums_allow_for_each_of_their_partial_sums():
    x, dual = np.arange(0.0, 15, 3), np.array([1.0, -1, -1, 1, 0])
    slopes, strengths = 1 + 0 + 1 + 0 + 0, 0 + 3 + 3 + 0 + 0
    bound = price_line(x[:, None], Query(dual)).bound
    assert (bound - 3) / ROUNDING == pytest.approx(slopes * 12 + strengths, abs=0.5)


def test_the_spectral_bound_is_a_little_above_a_correlation_that_attains_it():
    X, y = rn.parity_dataset(8)  # both forms give 16 · 16 / 2
    assert (spectral_bound(X, y) / 128 - 1) / (X.size * ULP) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("eps", [0, 0.25])
def test_a_stray_affine_part_raises_the_bound_and_lowers_the_value_by_cauchy_schwarz(eps):
    X, y = rn.parity_dataset(3)
    problem = standardise(X, y, eps)[1]
    dual = problem.target + problem.X @ [0.03, 0.04, 0]
    stray, length = 0.05 * 8**0.5, np.linalg.norm(np.abs(problem.target) + problem.slack)
    value = dual @ problem.target - np.abs(dual) @ problem.slack - stray * length
    bound = 3 + stray * 8**0.5 * 12**0.5 / 2
    assert prove(problem, dual, 3).lower == pytest.approx(value / bound)


def test_a_dual_that_seems_to_have_no_affine_part_may_hide_one_in_its_rounding():
    X, y = rn.parity_dataset(3)
    problem = standardise(X, y)[1]
    dual = np.sign(problem.y)
    stray = 2 * ULP * 8 * (4 / 8) ** 0.5  # in each of 4 sums of 8 terms, along columns of length √8
    bound = 8 / prove(problem, dual, 0).lower * (dual @ problem.y / 8)
    assert bound / stray == pytest.approx(8**0.5 * 12**0.5 / 2)


def test_a_steep_trend_in_the_labels_costs_a_proof_what_it_may_have_rounded():
    X, y = rn.parity_dataset(3)
    frame, problem = standardise(X, y + 2.0**36 * X[:, 0])
    lost = 8 - frame.height * prove(problem, problem.X.prod(axis=1) * (y @ X.prod(axis=1)) / 8, 1).lower
    assert lost == pytest.approx(8 * ROUNDING * 2 * 2.0**36, rel=0.3)


@pytest.mark.parametrize("seed", range(3))
def test_the_target_is_within_its_rounding_of_the_labels_less_an_affine_function(seed):
    X, y = noise(12, 2, seed)
    problem = standardise(X, y + X @ [1e9, -1e9])[1]
    left = exactly(problem.y) - exactly(problem.lifted) @ exactly(problem.affine_fit(problem.y))
    error = problem.without_affine((left - exactly(problem.target)).astype(float))
    assert np.linalg.norm(error) < np.linalg.norm(problem.target_rounding) < 1e3 * np.linalg.norm(error)


def test_a_box_allows_half_an_ulp_for_each_term_of_its_sums():
    X, y = rn.parity_dataset(3)  # already white, so each sum has 8 terms of size 1/2
    relaxation = boxes.Relaxation(X * [3, 2, 1], y)
    sums = 4 * (8 / 2 + 2 * 4 + 4)
    assert relaxation.rounding(np.float32) / np.finfo(np.float32).eps == pytest.approx([sums] * 4)
    whitening = 4 * (3 + 2 + 1) * 4 / np.array([3, 2, 1, np.inf])
    assert relaxation.rounding(np.float64) / ULP == pytest.approx(sums + whitening)


def test_a_box_adds_its_allowance_at_its_furthest_corner(monkeypatch):
    X = noise(12, 2)[0]
    relaxation = boxes.Relaxation(X, a_dual(X))
    box = np.array([[1], [-0.5], [0.25]]), np.array([0, 0.125, 0.5]), 1.0, np.float64, Clock()
    plain = relaxation.assess(*box)[0]
    monkeypatch.setattr(relaxation, "rounding", lambda dtype: np.array([1.0, 2, 4]))
    shortest = np.linalg.norm(relaxation.stretch * [1, 0.375])
    assert relaxation.assess(*box)[0] - plain == pytest.approx((1 + 2 * 0.625 + 4 * 0.75) / shortest)


def test_a_direction_left_out_of_the_boxes_is_added_to_their_bound(monkeypatch):
    monkeypatch.setattr(boxes, "FLAT", 0.1)
    X, y = rn.parity_dataset(2)  # without its second column, no neuron correlates with it at all
    offer = boxes.search_boxes(X * [1, 0.01], 1e6, Query(y), enough=0.5)
    assert offer.bound == pytest.approx(0.5 + 4 * 0.01 / 2)


@pytest.mark.parametrize("thickness", [1, 1e-4, 1e-8])
def test_a_direction_is_within_its_drift_of_the_exact_one(thickness):
    rng = np.random.default_rng(0)
    corners, w = rng.normal(size=(4, 3, 50)), rng.normal(size=(4, 50))
    corners[:, 2] = corners[:, 1] + thickness * corners[:, 2]
    a, b = (exactly(corners[:, k]) - exactly(corners[:, 0]) for k in (1, 2))
    b = b - a * (a * b).sum(axis=0) / (a * a).sum(axis=0)
    truth = exactly(w) - sum(u * (u * exactly(w)).sum(axis=0) / (u * u).sum(axis=0) for u in (a, b))
    truth = truth.astype(float)
    found, drift = faces._perpendicular(w, corners, np.full(50, 3))
    assert (np.linalg.norm(found - truth, axis=0) < drift).all()
    sine = np.linalg.norm(b.astype(float), axis=0) / np.linalg.norm(corners[:, 2] - corners[:, 0], axis=0)
    assert drift / ROUNDING == pytest.approx(2 * (1 + 1 / sine) * np.linalg.norm(w, axis=0), rel=1e-3)
    assert faces._exactly_perpendicular(w, faces.as_integers(corners)) == pytest.approx(truth, abs=1e-14)


@pytest.mark.parametrize("d", [2, 3, 4])
def test_directions_computed_in_integers_give_the_same_peaks(d, monkeypatch):
    X = noise(8, d)[0]
    query = Query(a_dual(X))
    plain = faces.Faces(X, Clock())(query)
    monkeypatch.setattr(faces, "MOST_DRIFT", 0)
    again = faces.Faces(X, Clock())(query)
    assert again.bound == pytest.approx(plain.bound, rel=1e-8)
    assert lift(X) @ again.neurons.T == pytest.approx(lift(X) @ plain.neurons.T, abs=1e-8)
