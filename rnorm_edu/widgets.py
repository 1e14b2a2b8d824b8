"""Figures with controls that work with a kernel and in the static book, and leave a still everywhere else."""

import html
import itertools
import json
import os
from collections.abc import Callable, Iterable
from importlib.resources import files
from typing import Any

import ipywidgets
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from .style import encode, render, with_footer

#: The book's build sets this environment variable, to get every frame drawn ahead of time.
STATIC = "RNORM_EDU_STATIC"
#: True in the tests and the build. A notebook checks the numbers in its prose only then, so that a reader
#: can change its inputs.
PINNED = bool(os.environ.get("RNORM_EDU_PINNED"))
MAX_FRAMES = 64  #: A frame adds about 25 kB to a page.
PIXELS = 560  #: The width of a figure on the screen.
HINT = "A still. To bring it alive in Jupyter, choose Run, Run All Cells."


class Slider:
    """A labelled slider over ``values``, which rests at ``start`` (by default the first value)."""

    def __init__(self, label: str, values: Iterable[Any], start: Any = None) -> None:
        self.label = label
        self.values = list(values)
        self.texts = [f"{value:.4g}" if isinstance(value, float) else str(value) for value in self.values]
        if not self.values or (start is not None and start not in self.values):
            raise ValueError(f"The slider {label!r} needs at least one value, and a start among its values.")
        self.start = 0 if start is None else self.values.index(start)
        self.still = self.start  # the position in a still, and in print


class Again(Slider):
    """A count of draws from 1 to ``n``, with buttons to draw again and to start over. A still shows all n."""

    def __init__(self, n: int, label: str = "Draws") -> None:
        super().__init__(label, range(1, n + 1))
        self.still = n - 1


def explore(draw: Callable[..., Figure], alt: str, caption: str = "", **sliders: Slider) -> None:
    """Show the figure that ``draw`` returns, with a control for each of its keyword arguments.

    With a kernel the controls call ``draw``. In the book's build they choose among frames drawn ahead of
    time. With no controls the figure is a still. ``alt`` and labels are plain text; ``caption`` is Markdown.
    """
    frames: dict[tuple[int, ...], Image.Image] = {}

    def frame(position: tuple[int, ...]) -> Image.Image:
        values = {name: slider.values[i] for (name, slider), i in zip(sliders.items(), position)}
        return frames.get(position) or render(lambda: draw(**values))

    controls = list(sliders.values())
    still = tuple(slider.still for slider in controls)
    frames[still] = frame(still)
    widget = (lambda: _widget(frame, alt, controls)) if controls else None
    show(frames[still], alt, caption, widget=widget, page=lambda: _page(frame, alt, controls))


def show(
    still: Image.Image, alt: str, caption: str, widget: Callable[[], Any] | None, page: Callable[[], str]
) -> None:
    """Display the HTML ``page()`` in the book's build, or else ``widget()``, and a still to fall back on."""
    bundle: dict[str, Any] = {"text/plain": f"<Figure: {alt}>"}
    after = [{"text/markdown": caption}] if caption else []
    if os.environ.get(STATIC):
        bundle["text/html"] = page()
    elif widget:
        view = {"model_id": widget().model_id, "version_major": 2, "version_minor": 0}
        bundle["application/vnd.jupyter.widget-view+json"] = view
        still = with_footer(still, HINT)
        stand_in = f'<div class="stand-in" style="display: none">{_image(_source(still), alt)}</div>'
        after.insert(0, {"text/html": f"<style>{read('widgets.css')}</style>{stand_in}"})
    bundle["image/png"] = encode(still, "png")
    display(bundle, raw=True, metadata={} if "text/html" in bundle else {"image/png": {"width": PIXELS}})
    for output in after:
        display(output, raw=True)


def read(name: str) -> str:
    """A script or a style sheet of the package."""
    return (files("rnorm_edu") / name).read_text(encoding="utf-8")


def _source(picture: Image.Image) -> str:
    return "data:image/webp;base64," + encode(picture, "webp", quality=80, method=2)


def _image(source: str, alt: str) -> str:
    return f'<img src="{source}" alt="{html.escape(alt)}" style="width: 100%; max-width: {PIXELS}px">'


def _widget(frame: Callable[..., Image.Image], alt: str, sliders: list[Slider]) -> ipywidgets.VBox:
    # The first frame is drawn here, because an error inside a callback would fail no test.
    picture = ipywidgets.HTML(_image(_source(frame(tuple(slider.start for slider in sliders))), alt))
    problem = ipywidgets.HTML()
    rows = [_live_control(slider) for slider in sliders]

    def redraw(_: Any) -> None:
        try:
            picture.value = _image(_source(frame(tuple(row[0].index for row in rows))), alt)
            problem.value = ""
        except Exception as error:  # Jupyter would only log it, and leave the old picture under the new value
            message = html.escape(f"This setting could not be drawn. {type(error).__name__}: {error}")
            problem.value = f'<p role="alert" style="color: var(--jp-error-color0)">{message}</p>'
        picture.layout.visibility = "hidden" if problem.value else "visible"

    for row in rows:
        row[0].observe(redraw, "index")
    return ipywidgets.VBox([picture, *itertools.chain(*rows), problem], layout={"max_width": f"{PIXELS}px"})


def _live_control(slider: Slider) -> list[Any]:
    control = ipywidgets.SelectionSlider(
        options=list(zip(slider.texts, itertools.count())),
        value=slider.start,
        description=slider.label,
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": "95%"},
    )
    if not isinstance(slider, Again):
        return [control]
    again = ipywidgets.Button(description="Draw again")
    again.on_click(lambda _: control.set_trait("index", min(control.index + 1, slider.still)))
    over = ipywidgets.Button(description="Start over")
    over.on_click(lambda _: control.set_trait("index", 0))
    return [control, ipywidgets.HBox([again, over])]


def _page(frame: Callable[..., Image.Image], alt: str, sliders: list[Slider]) -> str:
    grid = list(itertools.product(*(range(len(slider.values)) for slider in sliders)))
    if len(grid) > MAX_FRAMES:
        raise ValueError(f"These sliders make {len(grid)} frames, and the limit is {MAX_FRAMES}.")
    sources = [_source(frame(position)) for position in grid]
    body = _image(sources[grid.index(tuple(slider.start for slider in sliders))], alt)
    if sliders:
        script = read("widgets.js")
        body += "".join(map(_static_control, sliders))
        body += f"<script>({script})(document.currentScript.parentElement, {json.dumps(sources)})</script>"
    settings = "; ".join(f"{slider.label}: {slider.texts[slider.still]}" for slider in sliders)
    return f'<div class="explore" data-still="{html.escape(settings)}">{body}</div>'


def _static_control(slider: Slider) -> str:
    text = html.escape(slider.texts[slider.start])
    # The label is below its slider, so that a value which wraps does not move the slider under a finger.
    control = (
        '<label style="display: flex; flex-direction: column-reverse">'
        f'<span>{html.escape(slider.label)}: <b class="value">{text}</b></span>'
        f'<input type="range" min="0" max="{len(slider.texts) - 1}" value="{slider.start}" '
        f'aria-valuetext="{text}" data-texts="{html.escape(json.dumps(slider.texts))}"></label>'
    )
    buttons = '<div class="again"><button>Draw again</button> <button>Start over</button></div>'
    return control + buttons if isinstance(slider, Again) else control
