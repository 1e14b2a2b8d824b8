"""The R-norm of two-layer ReLU networks: exact norms, constructions, and a solver with proofs."""

from importlib import import_module
from typing import Any

from .averaging import averaged_sawtooths, neuron_correlation, optimal_parity_network, random_sawtooths
from .closed_forms import (
    averaged_norm,
    optimal_parity_norm,
    ridge_parity_norm,
    sawtooth_coverage,
    sawtooth_norm,
)
from .datasets import cube, parity_dataset
from .network import Network
from .ridge import ridge_fit, ridge_network, ridge_tv_norm
from .sawtooth import sawtooth
from .solver.certificate import Certificate, check_dual
from .solver.solution import Solution, solve

__all__ = [
    "Certificate",
    "Network",
    "Solution",
    "averaged_norm",
    "averaged_sawtooths",
    "check_dual",
    "cube",
    "neuron_correlation",
    "optimal_parity_network",
    "optimal_parity_norm",
    "parity_dataset",
    "random_sawtooths",
    "ridge_fit",
    "ridge_network",
    "ridge_parity_norm",
    "ridge_tv_norm",
    "sawtooth",
    "sawtooth_coverage",
    "sawtooth_norm",
    "solve",
]

# These load on first use, because they need a large library that most callers do not.
_ON_DEMAND = {
    "RNormRegressor": "estimator",
    "cap_network": "caps",
    "eliminate_mod2": "learning",
    "learning_curve": "learning",
    "unseen_error": "learning",
    "periodic_network": "periodic",
    "truncated_ridge": "periodic",
    "v2_network": "affine_part",
    "ridge_distance": "directions",
    "plot_directions": "plots",
    "plot_profile": "plots",
    "plot_surface": "plots",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_ON_DEMAND[name]}", __name__), name)
