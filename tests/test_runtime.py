"""Threads, progress and the time limit. The clock is a fake, so nothing here depends on speed."""

import functools
import io
import itertools
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
import tqdm
from tables import checked, noise
from threadpoolctl import threadpool_info, threadpool_limits

import rnorm_edu as rn
from rnorm_edu.solver import runtime, task
from rnorm_edu.solver.runtime import Clock, OutOfTime, one_thread


def blas_threads():
    return max(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas")


def test_the_threads_come_back_when_the_last_run_ends_whichever_began_first():
    with threadpool_limits(2):
        before = blas_threads()
        first, second = one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == 1
        second.__exit__(None, None, None)
        assert blas_threads() == before != 1


def test_the_threads_come_back_after_an_error():
    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(ValueError, match="same point"):
            rn.solve([0, 0], [0, 1])
        assert blas_threads() == before


def elsewhere(work):
    """Run it in a thread that then ends. Some versions of threadpoolctl heed only one living thread."""
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(work).result()


@pytest.fixture
def two_threads():
    limits = elsewhere(lambda: threadpool_limits(2))
    yield
    elsewhere(limits.restore_original_limits)


@pytest.mark.parametrize("first_to_end", [0, 1])
def test_runs_in_two_living_threads_hold_one_blas_thread_until_both_end(first_to_end, two_threads):
    runs = [one_thread(), one_thread()]
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        workers = [first, second]
        for worker, run in zip(workers, runs):
            worker.submit(run.__enter__).result()
        counts = []
        for k in first_to_end, 1 - first_to_end:
            workers[k].submit(runs[k].__exit__, None, None, None).result()
            counts.append(blas_threads())
    assert counts == [1, 2]


def test_fits_side_by_side_are_those_made_alone(two_threads):
    together = threading.Barrier(2)

    def fit(n):
        together.wait()
        return rn.solve(*noise(n, 2)).network.weights

    with ThreadPoolExecutor(2) as executor:
        found = list(executor.map(fit, [20, 70]))
    assert blas_threads() == 2
    for n, weights in zip([20, 70], found):
        assert np.array_equal(weights, rn.solve(*noise(n, 2)).network.weights)


@pytest.fixture
def ticks(monkeypatch):
    """Each look at the clock takes a second, and arithmetic takes none."""
    counter = itertools.count()
    for module in runtime, task:
        monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=lambda: next(counter)))
    monkeypatch.setattr(runtime, "_multiplying_time", lambda: 0)
    return counter


def test_a_clock_that_leaves_time_for_work_is_late_sooner(ticks, monkeypatch):
    monkeypatch.setattr(runtime, "_multiplying_time", lambda: 0.5)
    clock = Clock(deadline=10)
    assert 6 <= clock.leaving(6).deadline <= 8
    clock.check()
    with pytest.raises(OutOfTime):
        clock.leaving(40).check()
    assert not Clock().leaving(1e30).late()


@pytest.mark.parametrize("n, d", [(70, 2), (40, 3), (70, 8)])
def test_a_longer_limit_gives_a_better_fit_and_each_is_kept(n, d, ticks):
    costs = []
    for limit in 2, 30:
        began = next(ticks)
        solution = checked(*noise(n, d), time_limit=limit)
        assert solution.status == "time_limit"
        assert limit < next(ticks) - began < limit + 12
        costs.append(solution.upper)
    assert costs[1] < 0.95 * costs[0]


@pytest.mark.parametrize("limit", [0, 5, 12, 25])
def test_every_problem_has_an_answer_wherever_time_runs_out(limit, ticks):
    X, y = noise(70, 4)
    assert checked(X, y, 0.3, time_limit=limit).status == "time_limit"
    margin = rn.solve_margin(X, np.sign(y), time_limit=limit)
    assert (margin.network(X) * np.sign(y)).min() >= 1 - 2e-6
    decayed = rn.solve_decay(X, y, 0.003, time_limit=limit)
    assert decayed.status == margin.status == "time_limit"


@pytest.mark.parametrize("limit", [20, 80, 160])
def test_a_smooth_bump_on_a_grid_is_fitted_wherever_time_runs_out(limit, ticks):
    side = np.linspace(-1, 1, 15)
    X = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    assert checked(X, np.maximum(1 - (X**2).sum(axis=1), 0) ** 3, time_limit=limit).residual < 1e-6


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    "place, progress, stream",
    [
        ("terminal", True, "stderr"),
        ("terminal", False, None),
        ("log", True, None),
        ("notebook", True, "stdout"),
    ],
)
def test_progress_shows_in_a_terminal_or_a_notebook_but_not_in_a_log(place, progress, stream, monkeypatch):
    streams = {"stdout": io.StringIO(), "stderr": Terminal() if place == "terminal" else io.StringIO()}
    for name in streams:
        monkeypatch.setattr(sys, name, streams[name])
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())
    if place != "notebook":
        monkeypatch.delitem(sys.modules, "ipykernel")
    monkeypatch.setattr(runtime, "PROGRESS_AFTER", 0)
    monkeypatch.setattr(tqdm, "tqdm", functools.partial(tqdm.tqdm, disable=False))  # despite TQDM_DISABLE
    rn.solve(*rn.parity_dataset(3), progress=progress)
    assert [name for name in streams if "rounds" in streams[name].getvalue()] == [stream] * bool(stream)


@pytest.fixture
def lines(monkeypatch):
    shown = []
    monkeypatch.setattr("tqdm.tqdm.set_postfix_str", lambda bar, text, refresh: shown.append(text))
    return shown


def test_progress_is_reported_in_the_users_units(lines):
    X, y = rn.parity_dataset(3)
    solution = rn.solve(X, 100 * y)
    upper, lower = (float(part.split()[-1]) for part in lines[-1].split(","))
    assert lower == pytest.approx(solution.lower, rel=0.05) == upper


def test_progress_names_no_bound_until_one_is_proved(lines):
    rn.solve(*noise(25, 18))
    assert lines and not any("at least" in line for line in lines)


def test_a_multiplication_is_timed_by_the_quickest_of_a_few_products(monkeypatch):
    monkeypatch.setattr(runtime.timeit, "repeat", lambda work, number, repeat: [9 * number, 2 * number])
    assert runtime._multiplying_time.__wrapped__(10) == 2 / 1000


def test_the_progress_line_waits_counts_rounds_and_is_wiped_at_the_end(monkeypatch):
    bar = MagicMock()
    monkeypatch.setattr(tqdm, "tqdm", bar)
    rn.solve(*rn.parity_dataset(3))
    options = bar.call_args.kwargs
    assert (options["delay"], options["leave"]) == (2, False)  # seconds, as the docstring of solve says
    shown = bar.return_value.__enter__.return_value
    assert shown.update.call_count == shown.set_postfix_str.call_count > 1
    assert shown.set_postfix_str.call_args.args[1] is False  # or it would show before the wait is over
