"""Real directions are kept, whatever their offsets, and rounding is not taken for one."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from tables import noise

import rnorm_edu as rn
from rnorm_edu._arrays.inputs import DOUBLE_NOISE
from rnorm_edu.solver.hull import HIDDEN_OFFSET, MOST_BLAME, SINGLE_NOISE, _noise, hull

NORTH = np.array([0, 1, 0, 2, 1, 0, 2, 1, 0, 1])
CELSIUS = np.linspace(0.1, 30, 9)


@pytest.mark.parametrize(
    "offset, step", [(5_400_000, 1), (20_240_101, 2), (1.7e9, 128)], ids=["metres", "dates", "timestamps"]
)
def test_an_offset_in_single_precision_hides_no_direction(offset, step):
    X = np.c_[500_000 + np.arange(10), np.float32(offset) + step * NORTH].astype("f4")
    solution = rn.solve(X, NORTH)
    assert (solution.upper, solution.status, solution.flat_directions) == (0, "optimal", 0)


def test_a_grid_in_single_precision_keeps_its_rows_apart():
    grid = np.array([[i, j] for i in range(3) for j in range(3)])
    y = noise(9, 1)[1]
    far = (grid + [500_000, 5_400_000]).astype("f4")
    assert rn.solve(far, y).upper == pytest.approx(rn.solve(grid, y).upper, rel=2e-5)


@pytest.mark.parametrize("types", [("f8", "f4"), ("f4", "f8"), ("f4", "f4"), ("f8", "f8")])
def test_celsius_and_fahrenheit_are_one_direction_in_any_types(types):
    table = pd.DataFrame({"C": CELSIUS.astype(types[0]), "F": (1.8 * CELSIUS + 32).astype(types[1])})
    solution = rn.solve(table, np.sin(CELSIUS / 5))
    assert solution.upper == pytest.approx(0.34699, abs=1e-5)
    assert np.abs(solution.network.linear).max() < 1
    assert str(solution).endswith("directions of X dropped as rounding: 1")


@pytest.mark.parametrize("scaler", [StandardScaler, MinMaxScaler])
def test_a_scaler_does_not_turn_kelvin_into_a_direction(scaler):
    X = scaler().fit_transform(np.c_[CELSIUS, CELSIUS + 273.15].astype("f4"))
    assert rn.solve(X, np.sin(CELSIUS / 5)).flat_directions == 1


@pytest.mark.parametrize("thickness, dtype", [(1e-10, "f8"), (1e-3, "f4")])
def test_a_thin_direction_well_above_rounding_is_real(thickness, dtype):
    t, across = noise(20, 1)
    assert np.array_equal(hull(np.c_[t, t[:, 0] + thickness * across].astype(dtype).astype(float)), np.eye(2))


def test_a_tiny_column_is_real():
    assert hull(noise(20, 3)[0] * [1e8, 1, 1e-12]).shape == (3, 3)


def test_the_basis_is_orthonormal_and_spans_the_points():
    X = noise(20, 2)[0] @ noise(2, 5, seed=1)[0] + 40
    basis = hull(X)
    assert basis.T @ basis == pytest.approx(np.eye(2))
    assert (X - X[0]) @ basis @ basis.T == pytest.approx(X - X[0])


def test_too_few_points_to_span_the_space_are_not_reported_as_rounding():
    assert "dropped" not in str(rn.solve(*noise(3, 3)))


@pytest.mark.parametrize(
    "column, rounding",
    [
        ([10.1, 14.1], 14.1 * DOUBLE_NOISE),
        ([-0.1, 0.1], 0.1 * DOUBLE_NOISE),
        ([10.5, 14.5], 14.5 * SINGLE_NOISE),
        ([1, 5.5], 5.5 * SINGLE_NOISE),
        ([-2.5, 2.5], HIDDEN_OFFSET * 1.25 * SINGLE_NOISE),
        ([-2.5, 2.625], 2.625 * SINGLE_NOISE),
        ([0.5, 1.5], HIDDEN_OFFSET * 0.25 * SINGLE_NOISE),
        ([2**20 + 0.5, 2**20 + 4.5], 2 * MOST_BLAME),
        ([2**24 - 6, 2**24 - 2], 2 * DOUBLE_NOISE),
        ([2**24, 2**24 + 4], 2 * MOST_BLAME),
        ([2**53 - 5, 2**53 - 1], 2 * DOUBLE_NOISE),
        ([2**53, 2**53 + 4], 2**53 * DOUBLE_NOISE),
    ],
)
def test_a_columns_values_tell_how_it_was_rounded(column, rounding):
    X = np.array(column, dtype=float)[:, None]
    assert _noise(X, X - X[0] - (X[1] - X[0]) / 2) / rounding == pytest.approx(1)


@pytest.mark.parametrize("thickness, rank", [(0.5, 1), (4, 2)])
def test_a_direction_is_real_once_it_is_wider_than_the_rounding_of_its_columns(thickness, rank):
    t = np.linspace(0, 1, 400)
    across = thickness * DOUBLE_NOISE * 1e6 * np.resize([1, -1], 400)
    assert hull(1e6 + np.c_[t, t + across]).shape == (2, rank)
