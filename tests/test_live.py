"""What Python hands to the live figures. browser_tests/test_live.py drives them."""

import json
import re
from importlib.resources import files

import numpy as np
import pytest
from pytest import approx

import rnorm_edu as rn
from rnorm_edu import live, style, widgets
from rnorm_edu.live import embed, figures, puzzles
from rnorm_edu.reference import fit_neurons

SQUARE = rn.parity_dataset(2)
SAMPLE = rn.parity_dataset(32, 40)
CALLS = {
    "solver": lambda: live.beat_the_solver(caption="Words."),
    "string": lambda: live.pull_the_string([0, 1, 2], [0, 1, 0], 0.1, caption="Words."),
    "ridge": lambda: live.turn_the_cube(caption="Words."),
    "cuts": lambda: live.turn_the_cube(2, "cuts", caption="Words."),
    "cap": lambda: live.cut_a_cap(*SAMPLE, caption="Words."),
}


@pytest.fixture
def outputs(monkeypatch):
    shown = []
    monkeypatch.delenv(widgets.STATIC, raising=False)
    monkeypatch.setattr(widgets, "display", lambda bundle, **_: shown.append(bundle))
    return shown


@pytest.fixture
def told(monkeypatch):
    """What the last figure's script was told. Its still is drawn too."""
    data = {}
    monkeypatch.setattr(figures, "embed", lambda _, given, still, *rest: (data.update(given), still()))
    return data


def price_of(kinks, puzzle):
    angles, offsets = np.array([[kink["angle"], kink["offset"]] for kink in kinks]).T
    net, _ = fit_neurons(puzzle["points"], puzzle["labels"], np.c_[np.cos(angles), np.sin(angles)], -offsets)
    return net.rnorm() / puzzle["scale"]


@pytest.mark.parametrize("name", CALLS)
def test_the_book_gets_one_plain_script_and_a_kernel_gets_a_widget(outputs, monkeypatch, name):
    CALLS[name]()
    assert {"application/vnd.jupyter.widget-view+json", "image/png"} <= outputs[0].keys()
    assert outputs[-1] == {"text/markdown": "Words."}
    outputs.clear()
    monkeypatch.setenv(widgets.STATIC, "1")
    CALLS[name]()
    assert outputs[0].keys() == {"text/html", "image/png", "text/plain"}
    assert not re.search(r"^(import|export) ", outputs[0]["text/html"], re.MULTILINE)


def test_a_puzzle_keeps_the_datas_units_and_its_answer_and_dual_prove_its_optimum():
    X, y = 5 * SQUARE[0] + [100, -7], 3 * SQUARE[1]
    puzzle = puzzles.puzzle("", X, y)
    assert puzzle["proved"] and puzzle["upper"] == approx(2 * np.sqrt(2) * 3 / 5, rel=1e-5)
    assert price_of(puzzle["answer"], puzzle) == approx(puzzle["upper"], rel=1e-5)
    proof = rn.check_dual(puzzle["points"], y, puzzle["dual"])
    assert proof.lower / puzzle["scale"] == approx(puzzle["upper"], rel=1e-5)
    assert abs(proof.neuron(puzzle["points"]) @ puzzle["dual"]) == approx(1, rel=1e-5)


@pytest.mark.parametrize("name", puzzles.EXAMPLES)
def test_every_puzzle_is_proved_and_starts_from_a_fit_that_can_be_beaten(name):
    puzzle = puzzles.puzzle(name, *puzzles.EXAMPLES[name])
    assert puzzle["proved"] and price_of(puzzle["start"], puzzle) > 1.05 * puzzle["upper"]


@pytest.mark.parametrize("labels", [[0, 0, 0, 0, 0], [1, 1, 1, 1, 1], [1, -1, -1, 1, 1]])
def test_flat_labels_and_a_repeated_point_make_a_puzzle(told, labels):
    live.beat_the_solver(SQUARE[0][[0, 1, 2, 3, 3]], labels)
    json.dumps(told, allow_nan=False)
    assert told["puzzles"][0]["upper"] == approx(np.sqrt(2) * np.ptp(labels), rel=1e-5)


def test_the_kernel_replies_with_the_optimum_or_with_the_reason_that_there_is_none():
    def ask(points, labels):
        return puzzles.reply({"points": points, "labels": labels, "scale": 2, "view": 7})

    assert ask([[-1, 0], [0, 0], [1, 0]], [1, 0, 1])["solved"]["upper"] == approx(1)
    assert ask([[0, 0]], [1])["solved"]["upper"] == 0
    clash = ask([[0, 0], [0, 0]], [1, -1])
    assert clash["view"] == 7 and "labels" in clash["error"]


def test_the_taut_string_presses_down_on_a_peak_and_up_beside_it(told):
    live.pull_the_string([2, 0, 1], [0, 0, 1], 0.1)
    assert told["presses"] == [1, -1, 1] and told["taut"] == approx([0.1, 0.9, 0.1])
    assert told["least"] == approx(1.6)
    live.pull_the_string([2, 0, 1], [0, 0, 1], 3)
    assert told["presses"] == [0, 0, 0] and told["least"] == 0


@pytest.mark.parametrize("d", range(2, 9))
def test_the_cube_starts_in_an_orthonormal_frame_off_the_diagonal(told, d):
    live.turn_the_cube(d)
    frame = np.array([told["start"]["w"], told["start"]["up"]])
    assert frame @ frame.T == approx(np.eye(2))
    assert rn.ridge_fit(*rn.parity_dataset(d), frame[0]).rnorm() > 1.01 * told["least"]


def test_data_cannot_end_the_script(outputs, monkeypatch):
    monkeypatch.setenv(widgets.STATIC, "1")
    embed.embed("string", {"name": "</script><!--"}, lambda: style.panels()[0], "<b>", "")
    page = outputs[0]["text/html"]
    assert page.count("</script>") == 1 and "<!--" not in page and "<b>" not in page


def test_the_style_sheet_has_the_books_colours():
    sheet = (files("rnorm_edu.live") / "live.css").read_text(encoding="utf-8")
    for name in "RIDGE", "SAMPLED", "OPTIMAL", "BOUND", "FAINT":
        assert f"--{name.lower()}: {getattr(style, name)};" in sheet


@pytest.mark.parametrize(
    ("figure", "arguments", "words"),
    [
        (live.beat_the_solver, SQUARE[:1], "both X and y"),
        (live.beat_the_solver, rn.parity_dataset(3), "3 columns"),
        (live.beat_the_solver, puzzles.ring(18), "4 to 16 points"),
        (live.beat_the_solver, (np.c_[range(4), range(4)], SQUARE[1]), "on a line"),
        (live.pull_the_string, (*SQUARE, 0.1), "2 columns"),
        (live.pull_the_string, (range(31), range(31), 0.1), "3 to 30 gates"),
        (live.pull_the_string, ([0, 1, 1], [0, 1, 1], 0.1), "same x"),
        (live.pull_the_string, ([0, 1, 2], [0, 1, 1], 0), "eps must be a number above 0"),
        (live.turn_the_cube, (1,), "at least 2"),
        (live.turn_the_cube, (40,), "at most 8"),
        (live.turn_the_cube, (3, "edges"), "view must be"),
        (live.cut_a_cap, SQUARE, "at least 3 dimensions"),
        (live.cut_a_cap, rn.parity_dataset(11), "at most 1024 rows"),
        (live.cut_a_cap, (SAMPLE[0] + 1, SAMPLE[1]), "on a sphere"),
        (live.cut_a_cap, (SAMPLE[0], 2 * SAMPLE[1]), "y must hold only"),
        (live.cut_a_cap, (*SAMPLE, 39), "rows are labelled"),
        (live.cut_a_cap, (*rn.parity_dataset(3), 4), "Lower size"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_reason(figure, arguments, words):
    with pytest.raises(ValueError, match=words):
        figure(*arguments)
