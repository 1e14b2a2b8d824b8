import numpy as np
import pytest

import rnorm_edu as rn
from rnorm_edu import reference


@pytest.mark.parametrize("d, count", [(1, 4), (2, 14), (3, 104)])
def test_patterns_count_the_threshold_functions(d, count):
    assert 2 * len(reference.activation_patterns(rn.cube(d))) == count


def test_the_cone_program_finds_the_parity_optimum():
    X, y = rn.parity_dataset(3)
    net = reference.solve_all_patterns(X, y, eps=0.25)
    assert net.rnorm() == pytest.approx(3 * 3**0.5, rel=1e-6)
    assert np.abs(net(X) - y).max() < 0.25 + 1e-6


def test_the_linear_program_closes_its_duality_gap():
    rng = np.random.default_rng(0)
    X, y, W, b = rng.normal(size=(8, 2)), rng.normal(size=8), rng.normal(size=(60, 2)), rng.normal(size=60)
    net, dual = reference.fit_neurons(X, y, W, b, eps=0.1)
    assert np.abs(net(X) - y).max() < 0.1 + 1e-6
    assert dual @ y - 0.1 * np.abs(dual).sum() == pytest.approx(net.rnorm(), rel=1e-5)
    assert (np.abs(dual @ np.maximum(X @ W.T + b, 0)) / np.linalg.norm(W, axis=1)).max() == pytest.approx(1)


def test_what_cannot_be_done_is_refused(monkeypatch):
    with pytest.raises(ValueError, match="cannot fit"):
        reference.fit_neurons([0, 1, 2], [0, 1, 0], [[1]], [5])
    monkeypatch.setattr(reference, "MAX_PATTERNS", 10)
    with pytest.raises(ValueError, match="more than 10 patterns"):
        reference.activation_patterns(rn.cube(3))
