import importlib
import pickle
import sys

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rnorm_edu as rn
from rnorm_edu import estimator


@parametrize_with_checks([rn.RNormRegressor()])
def test_the_default_estimator_passes_every_check_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("eps", [0, 0.25])
def test_the_fit_is_the_optimum_and_survives_pickling(eps):
    X, y = rn.parity_dataset(2)
    model = pickle.loads(pickle.dumps(rn.RNormRegressor(eps).fit(X, y)))
    assert model.predict(X) == pytest.approx((1 - eps) * y, abs=1e-5)
    assert model.network_.rnorm() == pytest.approx((1 - eps) * 8**0.5, rel=1e-5)
    assert model.solution_.status == "optimal"


def test_the_parameters_reach_the_solver(monkeypatch):
    calls = []
    monkeypatch.setattr(estimator, "solve", lambda *given, **_: calls.append(given[2:]) or rn.solve(*given))
    for state in [7, np.random.RandomState(0), np.random.RandomState(0), None]:
        rn.RNormRegressor(0.5, 9, state).fit([[0], [1]], [0, 1])
    assert calls[0] == (0.5, 9, 7) and calls[1] == calls[2] != calls[0]


def test_a_grid_search_over_a_pipeline_prefers_slack_on_noisy_labels():
    rng = np.random.default_rng(0)
    X = rng.uniform(-100, 100, (90, 1))
    y = np.abs(X[:, 0]) / 30 + rng.uniform(-0.5, 0.5, 90)
    pipeline = make_pipeline(StandardScaler(), rn.RNormRegressor())
    search = GridSearchCV(pipeline, {"rnormregressor__eps": [0, 0.5, 5]}, cv=KFold(3)).fit(X, y)
    assert search.best_params_ == {"rnormregressor__eps": 0.5}


def test_conflicting_rows_are_refused_with_advice():
    with pytest.raises(ValueError, match="eps"):
        rn.RNormRegressor().fit([[0], [0], [1]], [0, 1, 0])


def test_without_scikit_learn_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "rnorm_edu.estimator")
    with pytest.raises(ImportError, match="pip install -U scikit-learn"):
        importlib.import_module("rnorm_edu.estimator")
