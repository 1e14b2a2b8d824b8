"""Each notebook's running time, and the slowest redraw of its live sliders."""

import contextlib
import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ipywidgets
import nbformat

from .timing import Rows, show, timed

BOOK = Path(__file__).parents[1] / "book"


def _run(path: Path) -> tuple[float, list[float]]:
    """Run the cells here, and after each one move its sliders to both ends, as a reader would."""
    sliders: list[Any] = []
    make: Callable[..., Any] = ipywidgets.SelectionSlider

    def record(**options: Any) -> Any:
        sliders.append(make(**options))
        return sliders[-1]

    def there_and_back(slider: Any) -> None:
        slider.index, slider.index = len(slider.options) - 1, 0

    names: dict[str, Any] = {}
    running, redraws = 0.0, []
    with patch("ipywidgets.SelectionSlider", record), contextlib.chdir(BOOK):
        for cell in nbformat.read(path, as_version=4).cells:
            start = time.process_time()
            with contextlib.redirect_stdout(io.StringIO()):
                exec(cell.source if cell.cell_type == "code" else "", names)
            running += time.process_time() - start
            while sliders:
                sliders[-1].index = 0
                redraws.append(timed(there_and_back, sliders.pop())[1] / 2)
    return running, redraws


def notebooks() -> Rows:
    yield "Notebook", "Running time", "Sliders", "Slowest redraw"
    for path in sorted(BOOK.glob("*.ipynb")):
        running, redraws = _run(path)
        yield (
            path.stem.replace("_", " "),
            show(running),
            str(len(redraws)),
            show(max(redraws)) if redraws else "",
        )
