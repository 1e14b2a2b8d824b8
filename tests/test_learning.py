import itertools
import math

import joblib
import numpy as np
import pytest

import rnorm_edu as rn


def test_elimination_agrees_with_trying_every_subset():
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(300):
        d, n = rng.integers(1, 6), rng.integers(1, 11)
        X, y = rng.choice([-1, 1], (n, d)), rng.choice([-1, 1], n)
        subsets = [list(S) for k in range(d + 1) for S in itertools.combinations(range(d), k)]
        fits = [S for S in subsets if (X[:, S].prod(axis=1) == y).all()]
        outcomes.add(min(len(fits), 2))
        if fits:
            assert rn.eliminate_mod2(X, y) == min(fits, key=lambda S: sum(2**j for j in S))
        else:
            with pytest.raises(ValueError, match="No product of columns"):
                rn.eliminate_mod2(X, y)
    assert outcomes == {0, 1, 2}


@pytest.mark.parametrize(("d", "n"), [(700, 730), (9, 100_000)])
def test_elimination_recovers_a_hidden_subset_and_notices_one_wrong_label(d, n):
    subset = list(range(0, d, 3))
    X, y = rn.parity_dataset(d, n, subset=subset)
    assert rn.eliminate_mod2(X, y) == subset
    y[-1] *= -1
    with pytest.raises(ValueError, match="Check the labels"):
        rn.eliminate_mod2(X, y)


@pytest.mark.parametrize("subset", [None, [1, 4]])
def test_unseen_error_is_the_mean_over_the_other_corners(subset):
    X, _ = rn.parity_dataset(5, 30)
    net = rn.Network([[1, 2, -1, 0.5, 1]], [0.3], [0.9], linear=[0, 1, 0, 0, -1])
    others = set(itertools.product([-1, 1], repeat=5)) - set(map(tuple, X))
    losses = [(min(max(net(x), -1), 1) - math.prod(x[j] for j in subset or range(5))) ** 2 for x in others]
    assert rn.unseen_error(net, X, subset=subset) == pytest.approx(np.mean(losses))


@pytest.mark.parametrize(
    ("margin", "clipped", "squared", "sign"),
    [(3, 0, 4, 0), (0.5, 0.25, 0.25, 0), (0, 1, 1, 0.5), (-2, 4, 9, 1)],
)
def test_each_loss_scores_a_multiple_of_parity(margin, clipped, squared, sign):
    def error(loss):
        return rn.unseen_error(lambda Z: margin * Z.prod(axis=1), [[1, 1, 1]], loss=loss)

    assert (error("clipped"), error("squared"), error("sign")) == (clipped, squared, sign)


def test_a_seed_may_be_anything_that_numpy_takes():
    def error(seed):
        return rn.unseen_error(lambda Z: Z[:, 0], np.ones((1, 40)), draws=999, seed=seed)

    assert error(5) == error(np.random.default_rng(5)) == error(np.random.SeedSequence(5)) != error(6)
    assert error(None) == pytest.approx(2, abs=0.5)


def test_sampled_error_leaves_out_the_sample():
    X = rn.cube(14)[:8000]  # the first coordinate is -1 on all of these, and on 192 others
    error = rn.unseen_error(lambda Z: Z.prod(axis=1) * Z[:, 0], X, draws=4000)
    assert error == pytest.approx(4 * 192 / (2**14 - 8000), abs=0.04)


def test_sampled_error_is_seeded_and_adds_up_its_blocks():
    X, _ = rn.parity_dataset(300, 50)
    assert rn.unseen_error(lambda Z: -7 * Z.prod(axis=1), X, draws=9000) == 4
    errors = [rn.unseen_error(lambda Z: Z[:, 0], X, draws=9000, seed=seed) for seed in (0, 0, 1)]
    assert errors[0] == errors[1] != errors[2]
    assert errors == pytest.approx([2, 2, 2], abs=0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rn.eliminate_mod2([[0, 1]], [1]), r"1 - 2 \* X"),
        (lambda: rn.eliminate_mod2([[1, 1]], [0.5]), "y must hold only"),
        (lambda: rn.unseen_error(np.sum, rn.cube(3)), "none is unseen"),
        (lambda: rn.unseen_error(np.sum, [1, -1]), "one row for each"),
        (lambda: rn.unseen_error(np.sum, np.ones((2, 0))), "one row for each"),
        (lambda: rn.unseen_error(np.sum, [[1, -1]]), "1 values for 4 rows"),
        (lambda: rn.unseen_error(lambda Z: Z[:, 0] * np.nan, [[1, -1]]), "NaN"),
        (lambda: rn.unseen_error(np.sum, [[1, -1]], draws=0), "draws"),
        (lambda: rn.unseen_error(np.sum, [[1, -1]], seed=1.5), "seed must be"),
        (lambda: rn.unseen_error(rn.solve([[1, -1]], [1]), [[1, -1]]), "not Solution. .* solution.network"),
        (lambda: rn.unseen_error(np.sum, [[1, -1]], loss="hinge"), "loss must be one of 'clipped'"),
        (lambda: rn.learning_curve(4, 10), r"such as \[10\]"),
        (lambda: rn.learning_curve(4, [10], 3), "seeds must be sequences"),
        (lambda: rn.learning_curve(4, [10, 0]), "sizes"),
        (lambda: rn.learning_curve(4, [10], [-1]), "seeds"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_curve_scores_the_solver_on_each_size_and_seed():
    curve = rn.learning_curve(5, iter([12, 20]), iter([3, 1]))
    assert [trial[:3] for trial in curve] == [(5, 12, 3), (5, 12, 1), (5, 20, 3), (5, 20, 1)]
    for d, n, seed, seen, norm, error in curve:
        X, y = rn.parity_dataset(d, n, seed)
        fit = rn.solve(X, y, seed=seed, gap=1)
        assert (seen, norm, error) == (len(np.unique(X, axis=0)), fit.upper, rn.unseen_error(fit.network, X))


def test_a_sample_of_every_corner_has_the_optimal_norm_and_no_score():
    (trial,) = rn.learning_curve(4, [300], [0])
    assert trial.seen == 16 and trial.norm == pytest.approx(8) and math.isnan(trial.error)


def test_the_same_call_runs_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,  # with one, joblib would run the tasks in this process
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        curve = rn.learning_curve(5, [12, 20], [0, 1])
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) > 0
    assert np.allclose(curve, rn.learning_curve(5, [12, 20], [0, 1]))
