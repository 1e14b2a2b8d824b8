"""One clock for every table."""

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

#: A table's header, and then its rows.
Rows = Iterator[tuple[str, ...]]
T = TypeVar("T")


def timed(call: Callable[..., T], *args: Any, **options: Any) -> tuple[T, float]:
    """The result and the processor seconds. A quick call is repeated, and the median is taken."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.5:
        start = time.process_time()
        result = call(*args, **options)
        times.append(time.process_time() - start)
    return result, sorted(times)[(len(times) - 1) // 2]


def show(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{float(f'{1000 * seconds:.2g}'):g} ms"
