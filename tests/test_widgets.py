import json
import re

import pytest

from rnorm_edu import widgets
from rnorm_edu.style import panels
from rnorm_edu.widgets import Slider, explore


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr(widgets, "display", lambda bundle, **_: bundles.append(bundle))
    return bundles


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
    frames = json.loads(re.search(r"frames = (\[.*?\])", page)[1])
    assert draw.calls == [(1, "x"), (1, "y"), (2, "x"), (2, "y"), (2, "x")]
    assert len(set(frames)) == 4 and f'src="{frames[2]}"' in page
    assert re.findall(r'max="(\d)" value="(\d)"', page) == [("1", "1"), ("1", "0")]
    assert "image/png" in shown[0] and shown[1] == {"text/markdown": "caption"}


def test_text_stays_text(shown, monkeypatch):
    monkeypatch.setenv(widgets.STATIC, "1")
    attack = '"></script><u>%s'
    explore(Drawing(), attack, a=Slider(attack, [attack]))
    assert "<u>" not in shown[0]["text/html"] and shown[0]["text/html"].count("</script>") == 1


def test_a_live_slider_redraws(shown, monkeypatch):
    boxes, box = [], widgets.ipywidgets.VBox
    monkeypatch.setattr(widgets.ipywidgets, "VBox", lambda parts: boxes.append(parts) or box(parts))
    draw = Drawing()
    explore(draw, "alt", a=Slider("a", [0.5, 1 / 3, 7], start=7))
    picture, slider = boxes[0]
    before, slider.index = picture.value, 1
    assert draw.calls == [(7, 0), (1 / 3, 0)]
    assert picture.value != before and slider.label == "0.3333"
    assert "application/vnd.jupyter.widget-view+json" in shown[0]


def test_a_still_is_a_picture(shown):
    explore(Drawing(), "alt")
    assert [set(bundle) for bundle in shown] == [{"text/plain", "image/png"}]


def test_mistakes_are_not_swallowed(shown, monkeypatch):
    with pytest.raises(ZeroDivisionError):
        explore(lambda a: 1 / a, "alt", a=Slider("a", [0]))
    with pytest.raises(ValueError, match="start among its values"):
        Slider("a", [1], start=2)
    monkeypatch.setenv(widgets.STATIC, "1")
    with pytest.raises(ValueError, match="81 frames"):
        explore(Drawing(), "alt", a=Slider("a", range(9)), b=Slider("b", range(9)))
