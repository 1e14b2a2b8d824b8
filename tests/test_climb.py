"""Local search, against the complete search."""

import numpy as np
import pytest
from tables import a_dual, lift, noise

import rnorm_edu as rn
from rnorm_edu.solver.pricing import Query, climb, random_neurons, strengths, unit
from rnorm_edu.solver.pricing.climb import Climber
from rnorm_edu.solver.pricing.faces import Faces
from rnorm_edu.solver.runtime import Clock


def test_a_random_neuron_has_a_unit_direction_and_bends_at_a_point():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(7, 3))
    neurons = random_neurons(X, 14, rng)
    assert np.linalg.norm(neurons[:, :-1], axis=1) == pytest.approx(1)
    assert (np.abs(neurons[:, :-1] @ X.T + neurons[:, -1:]) < 1e-12).sum(axis=0).tolist() == [2] * 7


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("scale, offset", [(1, 0), (0.01, 5)])
def test_one_climb_comes_within_a_percent_of_the_best_neuron(scale, offset, seed):
    rng = np.random.default_rng(seed)
    X, raw = scale * rng.normal(size=(16, 4)) + offset, rng.normal(size=16)
    lifted = np.c_[X, np.ones(16)]
    dual = raw - lifted @ np.linalg.lstsq(lifted, raw)[0]
    found = Climber(X, rng)(Query(dual, random_neurons(X, 16, rng), accuracy=0.1)).neurons
    reached, best = np.abs(dual @ np.maximum(lifted @ found.T, 0)), rn.check_dual(X, dual, dual).correlation
    assert 0.99 * best < reached.max() <= best


def test_a_wider_fit_gets_more_new_starts():
    rng = np.random.default_rng(0)
    X, y = rn.parity_dataset(4)
    found = Climber(X, rng)(Query(y, random_neurons(X, 1000, rng), accuracy=0.1)).neurons
    assert len(found) >= 2000


SHAPES = {
    "even": lambda X: X,
    "wide column": lambda X: X * [300, 1, 1],
    "far and tiny": lambda X: X / 1000 + 5,
    "outlier": lambda X: X * np.r_[100, np.ones(len(X) - 1)][:, None],
}


def peak_of(X, dual):
    peaks = Faces(X, Clock())(Query(dual)).neurons
    return peaks[strengths(lift(X), dual, peaks).argmax()]


@pytest.mark.parametrize("shape, local", [("even", 0), ("even", 1), ("far and tiny", 0), ("outlier", 1)])
def test_a_fits_own_neurons_climb_back_to_the_peak_that_they_were_pushed_off(shape, local, monkeypatch):
    monkeypatch.setattr(climb, "NEAR_LOCAL", local)
    monkeypatch.setattr(climb, "NEAR_BLURS", [1])
    left = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = SHAPES[shape](noise(20, 3, seed)[0])
        dual = a_dual(X, seed)
        peak = peak_of(X, dual)
        inputs = lift(X) @ peak
        pushes = 0.05 * np.median(np.abs(inputs)) * rng.normal(size=(20, 20))
        starts = unit(np.linalg.lstsq(lift(X), inputs[:, None] + pushes)[0].T)
        ends = Climber(X, rng)(Query(dual, starts, accuracy=0.05)).neurons[:20]
        best, before, after = (strengths(lift(X), dual, part).mean() for part in (peak[None], starts, ends))
        left.append((best - after) / (best - before))
    assert np.median(left) < 0.2


@pytest.mark.parametrize("local", [0, 1])
@pytest.mark.parametrize("shape", SHAPES)
def test_new_starts_reach_the_best_neuron_whatever_the_shape_of_the_table(shape, local, monkeypatch):
    monkeypatch.setattr(climb, "FAR_LOCAL", local)
    shares = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = SHAPES[shape](noise(20, 3, seed)[0])
        dual = a_dual(X, seed)
        found = Climber(X, rng)(Query(dual, random_neurons(X, 2, rng), accuracy=0.1)).neurons[2:]
        best = strengths(lift(X), dual, peak_of(X, dual)[None])
        shares.append(np.mean(strengths(lift(X), dual, found) > 0.9 * best))
    assert np.mean(shares) > (0.15 if shape == "outlier" else 0.35)


@pytest.mark.parametrize("local", [0, 1])
@pytest.mark.parametrize("length, weight", [(2.0**-10, 1), (2.0**10, 1), (1, 2.0**-70), (1, 2.0**70)])
def test_the_climbs_do_not_depend_on_units(length, weight, local, monkeypatch):
    monkeypatch.setattr(climb, "NEAR_LOCAL", local)
    monkeypatch.setattr(climb, "FAR_LOCAL", local)
    X = noise(20, 3)[0] * [9, 3, 1]

    def reached(X, dual):
        rng = np.random.default_rng(0)
        return Climber(X, rng)(Query(dual, random_neurons(X, 20, rng), accuracy=0.1)).neurons

    scaled = reached(length * X, weight * a_dual(X)) / [1, 1, 1, length]
    assert np.isclose(scaled, reached(X, a_dual(X)), atol=1e-3).all(axis=1).mean() > 0.95


def test_a_step_moves_the_inputs_by_their_spread_or_turns_by_a_radian_whichever_is_less():
    climber = Climber(rn.cube(3) * [8, 4, 1], np.random.default_rng(0))
    spacing, scales = climber._scales(np.array([[0, 0.6, 0.8, 7]]))
    spread = np.hypot(2.4, 0.8)
    assert spacing == pytest.approx(spread)
    assert scales[0] == pytest.approx([spread / 8, spread / 4, 1, spread])


def test_a_local_step_takes_its_measure_from_the_points_nearest_the_kink():
    climber = Climber(noise(9, 2)[0] * [100, 0.001], np.random.default_rng(0))
    spacing, scales, pivot = climber._local_scales(np.arange(9, 0, -1)[None] / 100)
    nearest = climber.lifted[-3:, :2]
    assert spacing == pytest.approx(climb.LOCAL_SPACING * 0.04, rel=1e-3)
    assert scales[0] == pytest.approx([spacing.item() / nearest[:, 0].std(), 1, spacing.item()])
    assert pivot[0] == pytest.approx(nearest.mean(axis=0))


def test_a_jolt_turns_a_neuron_by_about_the_stated_angle():
    climber = Climber(rn.cube(6), np.random.default_rng(0))
    jolts = climber._jolted(np.eye(1, 7), 2000) - np.eye(1, 7)
    assert np.square(jolts[:, :6]).sum(axis=1).mean() == pytest.approx(climb.JOLT**2, rel=0.1)


def test_random_starts_bend_at_points_and_come_in_every_spacing():
    climber = Climber(noise(20, 2)[0] * [1000, 1], np.random.default_rng(0))
    inputs = climber.lifted @ unit(climber._random(400)).T
    assert np.abs(inputs).min(axis=0).max() < 1e-3
    assert 0.3 < np.mean(inputs.std(axis=0) < 30) < 0.7


def test_some_starts_face_a_data_point():
    rng, X = np.random.default_rng(0), noise(10, 6)[0] + 3
    found = Climber(X, rng)(Query(a_dual(X), random_neurons(X, 100, rng), accuracy=1e-6)).neurons
    points = X - X.mean(axis=0)
    facing = (found[:, :-1] @ points.T / np.linalg.norm(points, axis=1)).max(axis=1) > 1 - 1e-5
    assert facing.sum() == int(100 * climb.FACING)
    assert found[facing] @ np.r_[X.mean(axis=0), 1] == pytest.approx(0, abs=1e-2)


@pytest.mark.parametrize("near, far", [(0, 1), (1, 0)])
def test_near_and_far_climbs_each_have_their_own_blurs_and_share_of_local_ones(near, far, monkeypatch):
    for name, value in {"NEAR_LOCAL": near, "FAR_LOCAL": far, "NEAR_BLURS": [4], "FAR_BLURS": [0.5]}.items():
        monkeypatch.setattr(climb, name, value)
    climbs = []

    def record(climber, dual, starts, blurs, local):
        climbs.append((blurs[0], local, len(starts)))
        assert (np.diff(blurs) < 0).all()
        return starts

    monkeypatch.setattr(Climber, "_climb", record)
    rng, X = np.random.default_rng(0), noise(9, 3)[0]
    for accuracy, widest in (0.001, 0.004), (1, climb.WIDEST_NEAR_BLUR):
        Climber(X, rng)(Query(a_dual(X), random_neurons(X, 600, rng), accuracy))
        fresh = 600 * climb.COPIES * (1 + 1 / climb.COPIES_PER_RANDOM)
        assert climbs[-2][:2] == pytest.approx((widest, near))
        assert climbs[-1] == (pytest.approx(0.5), far, pytest.approx(fresh, abs=2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("local", [0, 1])
@pytest.mark.parametrize("weight", [0, 1])
def test_a_constant_column_or_a_dual_of_zeros_divides_nothing_by_zero(weight, local, monkeypatch):
    monkeypatch.setattr(climb, "NEAR_LOCAL", local)
    rng, X = np.random.default_rng(0), noise(12, 3)[0] * [1, 1, 0]
    query = Query(weight * a_dual(X[:, :2]), np.r_[np.eye(3, 4), random_neurons(X, 9, rng)], accuracy=0.1)
    found = Climber(X, rng)(query).neurons
    assert np.linalg.norm(found[:, :-1], axis=1) == pytest.approx(1)
