"""Read W, b, a, v and c from a trained model, and check that it computes a · ReLU(Wx + b) + v · x + c."""

import copy
import itertools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays.inputs import Array, as_floats

#: The lengths of the points on which a model is tried, relative to each of its own scales.
PROBES = np.logspace(-6, 6, 100)


def sklearn_arrays(model: Any) -> tuple:
    """The arrays of a fitted ``MLPRegressor``."""
    from sklearn.neural_network import MLPRegressor

    if not isinstance(model, MLPRegressor):
        raise ValueError(
            f"Expected an MLPRegressor, not {type(model).__name__}. From a Pipeline pass pipeline[-1], "
            "which takes the transformed columns; from a search, its best_estimator_; from a "
            "TransformedTargetRegressor, its regressor_, which predicts the transformed labels."
        )
    if not hasattr(model, "coefs_"):
        raise ValueError("This MLPRegressor is not fitted. Call model.fit(X, y) first.")
    layers = [np.c_[W.T, b] for W, b in zip(model.coefs_, model.intercepts_)]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the probes have no column names
        return _identify(layers, model.predict, float, [model.activation, model.out_activation_])


def torch_arrays(model: Any, precision: type = float) -> tuple:
    """The arrays of a torch module. The module itself is neither run nor changed."""
    import torch

    if not isinstance(model, torch.nn.Module):
        raise ValueError(f"Expected a torch.nn.Module, not {type(model).__name__}. Pass the model itself.")
    if any(p.is_complex() or torch.nn.parameter.is_lazy(p) for p in model.parameters()):
        raise ValueError("The weights are complex or not initialised. Pass a trained, real model.")
    dtype = torch.float64 if precision is float else torch.float32
    # Pruning and weight_norm keep a computed weight, which can be copied only without its gradient.
    computed = [t for part in model.modules() for t in vars(part).values() if torch.is_tensor(t)]
    try:
        with torch.no_grad():
            twin = copy.deepcopy(model, {id(t): t.clone() for t in computed}).to("cpu", dtype).eval()
        kinds: Any = {p: getattr(p, "original_name", type(p).__name__) for p in twin.modules()}
        layers = []
        for part, kind in kinds.items():
            if kind == "Linear" or isinstance(part, torch.nn.Linear):  # TorchScript keeps only the name
                bias = part(torch.zeros(part.weight.shape[1], dtype=dtype))  # a call renews computed weights
                layers.append(torch.column_stack([part.weight, bias]))
        return _identify(layers, lambda X: twin(torch.tensor(X)).detach().numpy(), precision, kinds.values())
    except (RuntimeError, TypeError, AttributeError) as error:
        if precision is float:  # a forward that calls x.float() runs in single precision alone
            return torch_arrays(model, np.float32)
        raise ValueError(f"A copy of the model could not be run from n points to n values: {error}") from None


def _identify(layers: list[Any], predict: Callable[[Array], Any], precision: type, parts: Any) -> tuple:
    """Try the matrices [W, b] as the hidden layer, the output and a skip, in every order."""
    layers = [as_floats(layer, "A layer of the model") for layer in layers]
    for hidden, out, *rest in itertools.permutations(layers) if len(layers) in (2, 3) else []:
        skip = rest[0] if rest else 0 * hidden[:1]
        if out.shape == (1, len(hidden) + 1) and skip.shape == hidden[:1].shape:
            arrays = hidden[:, :-1], hidden[:, -1], out[0, :-1], skip[0, :-1], out[0, -1] + skip[0, -1]
            if _agrees(predict, precision, *arrays):
                return arrays
    sizes = ", ".join(f"{layer.shape[1] - 1} to {len(layer)}" for layer in layers) or "none"
    raise ValueError(
        "The model's predictions are not those of one hidden ReLU layer (d to m) and one output (m to 1), "
        f"with or without a skip (d to 1). Its linear layers: {sizes}. Its parts: {', '.join(parts)}. "
        "If these are right, look for a scaling or another activation, or build the Network from arrays."
    )


def _agrees(predict: Callable, precision: type, W: Array, b: Array, a: Array, v: Array, c: float) -> bool:
    """Compare at sizes around 1, around where W x is 1, and around where it matches the biases."""
    weight = np.abs(W).max() or 1
    sizes = np.outer([1, 1 / weight, np.abs(b).max() / weight], PROBES).reshape(-1, 1)
    limits: Any = np.finfo(precision)
    with np.errstate(all="ignore"):
        X: Array = np.random.default_rng(0).normal(0, sizes, (len(sizes), len(v))).astype(precision)
        terms = (np.abs(X) @ np.abs(W).T + np.abs(b)) @ np.abs(a) + np.abs(X) @ np.abs(v) + abs(c)
        X, terms = X[terms < limits.max], terms[terms < limits.max]
        ours, theirs = np.maximum(X @ W.T + b, 0) @ a + X @ v + c, np.ravel(predict(X))
    rounding = (8 + sum(W.shape)) * limits.eps * (terms + limits.tiny)
    return theirs.shape == ours.shape and bool((np.abs(ours - theirs) <= rounding).all())
