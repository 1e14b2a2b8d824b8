"""The keywords that all three problems share."""

import numpy as np
import pytest
from tables import checked, lift, noise

import rnorm_edu as rn
from rnorm_edu._arrays.inputs import ROUNDING
from rnorm_edu.solver.frame import standardise
from rnorm_edu.solver.rows import minimise_by_rows
from rnorm_edu.solver.task import MOST_ROUNDING, Task, _status

X, Y = noise(20, 2)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"gap": -0.1}, "gap must be"),
        ({"gap": np.nan}, "gap must be"),
        ({"gap": 1.5}, "For 1%, pass 0.01"),
        ({"seed": -1}, "seed must be"),
        ({"start": "a model"}, "start must be a Network, not str"),
        ({"start": rn.optimal_parity_network(3)}, "start takes 3 coordinates, but X has 2"),
    ],
)
def test_bad_keywords_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        rn.solve(X, Y, **options)


@pytest.mark.parametrize("gap", [0, 0.5, 1, None])
def test_a_cheap_proof_is_finished_whatever_the_gap(gap):
    assert checked(X, Y, gap=gap, time_limit=np.inf).status == "optimal"


@pytest.mark.parametrize("limit", [0, None])
def test_the_result_is_never_dearer_than_a_start_that_fits(limit):
    points, labels = rn.parity_dataset(6)
    start = rn.optimal_parity_network(6)
    solution = rn.solve(points, labels, time_limit=limit, gap=1, start=start)
    assert solution.upper <= start.rnorm() * (1 + 1e-12)
    assert solution.residual < 2e-6


def test_a_kink_beyond_the_starts_own_ball_is_kept():
    points = noise(60, 6)[0]
    start = rn.Network(np.eye(1, 6), [-0.5], [1.0], radius=0.1)
    assert checked(points, np.maximum(points[:, 0] - 0.5, 0), start=start, time_limit=0).upper <= 1


def test_the_neurons_of_a_start_are_used_though_it_does_not_fit():
    points = 7 * noise(60, 6)[0] + 100
    w = np.arange(1, 7) / 91**0.5
    start = rn.Network([w], [-100 * w.sum()], [1.0])
    assert checked(points, 3 * start(points), start=start).upper <= 3 * (1 + 1e-5)
    hurried = [checked(points, 3 * start(points), start=net, time_limit=0).upper for net in (start, None)]
    assert hurried[0] < hurried[1]


@pytest.mark.parametrize(
    "start",
    [
        rn.Network(np.empty((0, 2)), [], []),
        rn.Network([[1, 0], [0, 0]], [100, 1], [1, 1]),
        rn.Network([[1, 0], [1, 0]], [0, 0], [1, -1], radius=0.1),
    ],
    ids=["no neurons", "no kink among the points", "a small ball"],
)
def test_a_useless_start_does_no_harm(start):
    assert checked(X, Y, start=start).upper == pytest.approx(checked(X, Y).upper, rel=2e-5)


def test_a_start_that_is_cheap_because_it_misses_is_not_returned():
    points, labels = noise(20, 14)
    start = checked(points, labels * 0.999).network
    assert checked(points, labels, start=start).residual < 1e-5


def test_on_a_line_the_fit_joins_the_dots_whatever_the_seed():
    x, y = np.arange(5.0), np.array([0, 2, 3, 3, 2])
    between = np.linspace(0, 4, 17)
    for seed in 0, 1:
        assert rn.solve(x, y, seed=seed).network(between[:, None]) == pytest.approx(np.interp(between, x, y))


def test_a_margin_is_missed_only_from_one_side():
    points = np.array([[-1.0], [0.5], [3]])
    line = rn.Network(np.empty((0, 1)), [], [], [1.0], 0)
    assert Task(points, np.array([-1.0, 1, 1]), margin=True).misses(line).tolist() == [0, 0.5, 0]


def test_the_dual_is_in_the_users_units_and_has_no_affine_part():
    dual = checked(1000 * X + 5000, Y / 50).dual
    assert np.abs(dual @ lift(X)).max() < 1e-12 * np.abs(dual).sum()


def test_the_rounding_of_a_fit_grows_with_every_term_of_its_sum():
    task = Task(np.array([[1.0, -2], [0, 0]]), np.array([-7.0, 3]))
    net = rn.Network([[0.6, -0.8]], [-3], [-10], [-4, 5], -6)
    terms = np.array([10 * (0.6 + 1.6) + 4 + 10, 0]) + 10 * 3 + 6
    assert task._rounding(net) / ROUNDING == pytest.approx(terms + [7, 3])
    assert task._rounding(net / 1e-20) == pytest.approx(MOST_ROUNDING * 10)


@pytest.mark.parametrize("miss, fits", [(0.9e-6, True), (1.1e-6, False)])
def test_a_fit_may_miss_by_a_millionth_of_the_labels_range(miss, fits):
    task = Task(np.array([[0.0], [1]]), np.array([100.0, 150]), eps=0.5)
    assert task._fits(rn.Network(np.empty((0, 1)), [], [], [50.5 + 50 * miss], 100)) == fits


@pytest.mark.parametrize(
    "share, gap, late, status",
    [
        (0.9e-5, None, True, "optimal"),
        (1.1e-5, None, False, "stalled"),
        (0.09, 0.1, True, "time_limit"),
        (0.09, 0.1, False, "within_gap"),
        (0.11, 0.1, False, "stalled"),
    ],
)
def test_the_status_follows_the_gaps_share_of_the_cost(share, gap, late, status):
    assert _status(50 * share, 50, gap, late) == status


def test_a_fit_that_falls_short_of_the_margin_is_scaled_up_to_it(monkeypatch):
    def minimise(*parts):
        network, late = minimise_by_rows(*parts)
        return network / 1.25, late

    monkeypatch.setattr("rnorm_edu.solver.task.minimise_by_rows", minimise)
    solution = rn.solve_margin([-2, -1, 0, 1, 2], [1, 1, -1, 1, 1])
    assert (solution.upper, solution.residual) == pytest.approx((4, 0), abs=1e-4)


def test_only_those_neurons_of_a_start_that_bend_among_the_points_are_searched_from(monkeypatch):
    given = []

    def minimise(run, neurons, gap):
        given.append(neurons)
        return minimise_by_rows(run, neurons, gap)

    monkeypatch.setattr("rnorm_edu.solver.task.minimise_by_rows", minimise)
    points, labels = rn.parity_dataset(2)
    rn.solve(points, labels, start=rn.Network([[1, 0]] * 3, [1.2, -1.2, 0.5], [1, 1, 1]))
    assert np.abs(given[0]) == pytest.approx(np.array([[1, 0, 0.5]]))


@pytest.mark.parametrize("method, third", [(rn.solve, ()), (rn.solve_decay, (0.01,)), (rn.solve_margin, ())])
def test_by_default_the_seed_is_0_and_progress_is_shown(method, third, monkeypatch):
    monkeypatch.setattr(Task, "solve", lambda task, *options: options)
    assert method(X, np.sign(Y), *third) == (None, 0, None, None, True)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_affine_labels_of_very_different_sizes_need_no_neuron(d):
    points = noise(30, d)[0] * np.geomspace(1e-6, 1e6, 30)[:, None]
    solution = checked(points, points @ np.arange(1, d + 1) / 7)
    assert (solution.network.width, solution.status) == (0, "optimal")


def test_a_refusal_names_the_steepest_step_and_not_the_closest_rows_or_the_largest_labels():
    points = np.array([[0, 0], [5, 5], [1e-3, 0], [0, 7], [5, 5.01], [1, 7]])
    task = Task(points, np.array([9, 1, 9, 8, -1, -8]))
    message = str(task._too_steep(*standardise(task.X, task.y)))
    assert "rows 1 and 4 (counting from 0): 0.01 apart, with labels 1 and -1." in message
