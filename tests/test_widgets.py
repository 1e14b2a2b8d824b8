import base64
import io
import json
import re

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

from rnorm_edu import widgets
from rnorm_edu.style import panels, render
from rnorm_edu.widgets import Again, Slider, explore


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr(widgets, "display", lambda bundle, **_: bundles.append(bundle))
    return bundles


@pytest.fixture
def live(monkeypatch):
    """The parts of the live figure: its picture, its controls, and the place for an error."""
    parts, box = [], widgets.ipywidgets.VBox

    def record(children, **options):
        parts.extend(children)
        return box(children, **options)

    monkeypatch.setattr(widgets.ipywidgets, "VBox", record)
    return parts


def still(bundle):
    return Image.open(io.BytesIO(base64.b64decode(bundle["image/png"])))


class Drawing:
    def __init__(self):
        self.calls = []

    def __call__(self, a=0, b=0):
        self.calls.append((a, b))
        figure, ax = panels(height=1)
        ax.set_title(f"{a} {b}")
        return figure


def test_the_static_page_holds_every_frame_and_starts_at_the_right_one(shown, monkeypatch):
    monkeypatch.setenv(widgets.STATIC, "1")
    draw = Drawing()
    explore(draw, "alt", "caption", a=Slider("a", [1, 2], start=2), b=Slider("b", "xy"))
    page = shown[0]["text/html"]
    frames = json.loads(re.search(r"parentElement, (\[.*?\])", page)[1])
    assert draw.calls == [(2, "x"), (1, "x"), (1, "y"), (2, "y")]
    assert len(set(frames)) == 4 and f'src="{frames[2]}"' in page
    assert re.findall(r'max="(\d)" value="(\d)"', page) == [("1", "1"), ("1", "0")]
    assert "image/png" in shown[0] and shown[1] == {"text/markdown": "caption"}


def test_text_stays_text(shown, monkeypatch):
    monkeypatch.setenv(widgets.STATIC, "1")
    attack = '"></script><u>%s'
    explore(Drawing(), attack, a=Slider(attack, [attack]))
    assert "<u>" not in shown[0]["text/html"] and shown[0]["text/html"].count("</script>") == 1


def test_a_live_slider_redraws(shown, live):
    draw = Drawing()
    explore(draw, "alt", a=Slider("a", [0.5, 1 / 3, 7], start=7))
    picture, slider, _ = live
    before, slider.index = picture.value, 1
    assert draw.calls == [(7, 0), (1 / 3, 0)]
    assert picture.value != before and slider.label == "0.3333"
    assert "application/vnd.jupyter.widget-view+json" in shown[0]


def test_a_live_figure_is_announced_as_ipywidgets_would_announce_it(shown, monkeypatch):
    box, kind = widgets.ipywidgets.VBox(), "application/vnd.jupyter.widget-view+json"
    monkeypatch.setattr(widgets.ipywidgets, "VBox", lambda *_, **__: box)
    explore(Drawing(), "alt", a=Slider("a", [1, 2]))
    assert shown[0][kind] == box._repr_mimebundle_()[kind]
    assert 'class="stand-in"' in shown[1]["text/html"]


def test_panels_have_the_books_width_and_grow_with_their_rows():
    (one, _), (two, axes) = panels(), panels(2, 3)
    assert axes.shape == (2, 3) and len(one.axes) == 1
    assert one.get_figheight() < two.get_figheight() < 2 * one.get_figheight()
    assert one.get_figwidth() == two.get_figwidth() and panels(height=7)[0].get_figheight() == 7


def test_draw_again_counts_from_one_to_n_and_starts_over(shown, live):
    explore(Drawing(), "alt", a=Again(3))
    picture, slider, buttons, _ = live
    again, over = buttons.children
    seen = [(slider.index + 1, picture.value)]
    for button in again, again, again, over:
        button.click()
        seen.append((slider.index + 1, picture.value))
    assert [draws for draws, _ in seen] == [1, 2, 3, 3, 1] and len(set(seen)) == 3
    assert len({image for _, image in seen}) == 3


def test_the_printed_frame_is_the_full_pile_with_no_word_of_jupyter(shown, monkeypatch):
    monkeypatch.setenv(widgets.STATIC, "1")
    explore(Drawing(), "alt", a=Again(3))
    (bundle,) = shown
    assert still(bundle).tobytes() == render(lambda: Drawing()(3)).tobytes()
    assert 'data-still="Draws: 3"' in bundle["text/html"] and 'max="2" value="0"' in bundle["text/html"]
    assert "Run All" not in bundle["text/html"]


def test_the_still_of_a_live_figure_is_the_full_pile_above_a_hint(shown):
    explore(Drawing(), "alt", a=Again(3))
    pile, picture = render(lambda: Drawing()(3)), still(shown[0])
    assert picture.crop((0, 0, *pile.size)).tobytes() == pile.tobytes()
    darkest, _ = picture.crop((0, pile.height, *picture.size)).convert("L").getextrema()
    assert darkest < 128


def test_an_error_at_one_position_replaces_the_picture_until_the_slider_moves_on(shown, live):
    def draw(a):
        if a == 1:
            raise KeyError("<u>")
        return Drawing()(a)

    explore(draw, "alt", a=Slider("a", range(3)))
    picture, slider, problem = live
    slider.index = 1
    assert "KeyError" in problem.value and "&lt;u&gt;" in problem.value
    assert picture.layout.visibility == "hidden"
    slider.index = 2
    assert not problem.value and picture.layout.visibility == "visible"


def test_a_draw_that_uses_pyplot_shows_one_figure_and_later_plots_still_show():
    first = """
import matplotlib.pyplot as plt
from rnorm_edu.widgets import explore
explore(lambda: plt.subplots()[0], "alt")
"""
    cells = [nbformat.v4.new_code_cell(source) for source in (first, "plt.plot([0, 1]);")]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute()
    assert [sum("image/png" in out.get("data", {}) for out in c.outputs) for c in notebook.cells] == [1, 1]


def test_a_still_is_a_picture(shown):
    explore(Drawing(), "alt")
    assert [set(bundle) for bundle in shown] == [{"text/plain", "image/png"}]


def test_mistakes_are_not_swallowed(shown, monkeypatch):
    with pytest.raises(ZeroDivisionError):
        explore(lambda a: 1 / a, "alt", a=Slider("a", [0]))
    with pytest.raises(TypeError, match="must return its figure"):
        explore(lambda: None, "alt")
    with pytest.raises(ValueError, match="start among its values"):
        Slider("a", [1], start=2)
    monkeypatch.setenv(widgets.STATIC, "1")
    with pytest.raises(ValueError, match="81 frames"):
        explore(Drawing(), "alt", a=Slider("a", range(9)), b=Slider("b", range(9)))
