"""What Python hands to the live figures. browser_tests/test_live.py drives them."""

import itertools
import json
import re
from importlib.resources import files

import numpy as np
import pytest
from matplotlib.colors import to_hex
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


@pytest.fixture
def drawn(monkeypatch):
    """Call a figure, and get what its script is told and the axes of its still."""

    def call(figure, *arguments):
        given = []
        monkeypatch.setattr(figures, "embed", lambda _, data, still, *__: given.extend([data, still().axes]))
        figure(*arguments)
        return given

    return call


def marked(collection):
    """The places of some dots, and their labels: +1 if filled, and -1 if hollow."""
    filled = [to_hex(colour) == style.DATA for colour in collection.get_facecolors()]
    return np.asarray(collection.get_offsets()), np.where(filled, 1, -1)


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


def test_the_solvers_still_shows_the_readers_points_and_their_least_price(drawn):
    X, y = SQUARE[0] * 2 + [7, 1], SQUARE[1]
    data, (ridge, ax) = drawn(live.beat_the_solver, X, y)
    assert float(ridge.get_title().split()[-1]) == approx(5**0.5, rel=0.03)  # the corners evenly spaced
    places, labels = marked(ax.collections[-1])
    assert places == approx(X) and labels == approx(y) and ax.get_title().endswith("price 1.41")
    assert ax.images[0].get_clim()[1] > 1
    points = np.array(data["puzzles"][0]["points"])
    assert points == approx(SQUARE[0] * np.linalg.norm(points[0]) / 2**0.5) and np.linalg.norm(points[0]) < 1


def test_a_ring_is_the_roots_of_unity_and_the_peak_costs_two_diagonal_roofs():
    X, y = puzzles.ring(6)
    assert approx(y) == (X @ [1, 1j]) ** 3 and X.sum(axis=0) == approx([0, 0]) and y[0] == 1
    assert puzzles.puzzle("", *puzzles.EXAMPLES["Peak"])["upper"] == approx(4 * 2**0.5, rel=1e-5)


def test_a_puzzle_starts_with_parallel_kinks_through_its_inner_points_spread_as_far_as_can_be():
    puzzle = puzzles.puzzle("", *SQUARE)
    (angle,) = {kink["angle"] for kink in puzzle["start"]}
    z = np.sort(puzzle["points"] @ np.array([np.cos(angle), np.sin(angle)]))
    assert [kink["offset"] for kink in puzzle["start"]] == approx(z[1:-1])
    assert np.diff(z) == approx([np.ptp(z) / 3] * 3, rel=0.05)  # the angle is in whole degrees


def test_the_strings_still_shows_the_gates_the_joined_dots_and_the_taut_string(drawn):
    data, (ax,) = drawn(live.pull_the_string, [4, 0, 2], [0, 0, 1], 0.25)
    assert (data["x"], data["y"], data["eps"]) == ([0, 2, 4], [0, 1, 0], 0.25)
    gates = [[[x, y - 0.25], [x, y + 0.25]] for x, y in zip(data["x"], data["y"])]
    assert np.array(ax.collections[0].get_segments()) == approx(np.array(gates))
    assert np.array([line.get_ydata() for line in ax.lines]) == approx(np.array([[0, 4, 0], [1, 3, 1]]) / 4)
    names = [text.get_text() for text in ax.figure.legends[0].texts]
    assert names == ["joined dots: 1.00", "taut string: 0.50"] and ax.get_xlabel()


@pytest.mark.parametrize("view", ["ridge", "cuts"])
@pytest.mark.parametrize("d", [3, 4])
def test_the_cubes_still_has_every_edge_and_marks_those_that_the_plane_cuts(drawn, d, view):
    data, (ax, below) = drawn(live.turn_the_cube, d, view)
    (X, y), (w, up, b) = rn.parity_dataset(d), data["start"].values()
    assert (data["least"], data["best"]) == approx({3: (48**0.5, 48**-0.5), 4: (12, 1 / 8)}[d])
    lines, corners = ax.collections
    places, labels = marked(corners)
    assert places == approx(X @ np.c_[w, up]) and labels == approx(y)
    edges = [[i, j] for i, j in itertools.combinations(range(2**d), 2) if (X[i] != X[j]).sum() == 1]
    assert np.array(lines.get_segments()) == approx(places[edges])
    on = X @ w + b > 0
    cut = [view == "cuts" and on[i] != on[j] for i, j in edges]
    assert [to_hex(colour).upper() == style.BOUND for colour in lines.get_colors()] == cut
    assert list(lines.get_linewidths() > min(lines.get_linewidths())) == cut
    if view == "cuts":
        assert ax.get_title() == f"{sum(cut)} edges cut; correlation {np.mean(y * on * (X @ w + b)):.3f}"
        assert ax.lines[0].get_xdata() == approx([-b, -b])
        z, correlation = below.lines[0].get_data()
        assert correlation == approx(np.maximum(X @ w - z[:, None], 0) @ y / 2**d)
    else:
        assert ax.get_title().startswith(f"price {rn.ridge_tv_norm(X @ w, y):.2f}")
        assert below.lines[0].get_ydata() == approx(y[np.argsort(X @ w)])


def test_the_cube_is_the_ordinary_one_unless_another_is_asked_for(drawn):
    data, _ = drawn(live.turn_the_cube)
    assert (len(data["corners"]), data["view"]) == (8, "ridge")


def test_the_caps_still_prices_the_deepest_cut_that_spares_the_other_points(drawn):
    X, y = np.r_[3 * np.eye(6), [[1, 0, 0, 0, 2, 2]]], [-1, 1, 1, 1, 1, 1, -1]
    data, (_, ax) = drawn(live.cut_a_cap, X, y)
    assert data["samples"][1]["order"] == [1, 2, 3, 4, 5] and data["samples"][1]["size"] == 4
    # Along u = (0, 1, 1, 1, 1, 0) / 2 the group is at 3/2, and the last point at 1. The radius is 3.
    places, labels = marked(ax.collections[0])
    assert places[:, 0] == approx(np.array([0, 1.5, 1.5, 1.5, 1.5, 0, 1]) / 3) and labels == approx(y)
    assert ax.lines[0].get_xdata() == approx([1 / 3, 1 / 3]) and ax.get_title() == "$d=6$: price 0.50 a label"
    disc, cap = ax.patches
    assert (disc.center, disc.radius, disc.get_fill()) == ((0, 0), 1, False)
    assert (cap.get_x(), cap.get_width()) == approx((1 / 3, 2 / 3)) and cap.get_clip_path()
    _, (_, ax) = drawn(live.cut_a_cap, np.r_[X, [[0, 1.5, 1.5, 1.5, 1.5, 0]]], [*y, -1])
    assert ax.get_title().endswith("no cap fits")


def test_the_globe_is_spread_evenly_over_the_sphere_through_the_cubes_corners(drawn):
    globe = drawn(live.cut_a_cap, *SAMPLE)[0]["samples"][0]
    X = np.array(globe["points"])
    assert np.linalg.norm(X, axis=1) == approx(3**0.5) and X.mean(axis=0) == approx([0, 0, 0], abs=0.02)
    nearest = np.sort(np.linalg.norm(X[:, None] - X, axis=2))[:, 1]
    assert nearest.max() < 1.2 * nearest.min()
    assert globe["labels"][:6] == [1, 1, -1, 1, 1, -1] and globe["size"] == 1


@pytest.mark.parametrize(
    ("figure", "data", "least", "most"),
    [
        (live.beat_the_solver, puzzles.ring, 4, 16),
        (live.pull_the_string, lambda n: (range(n), np.cos(range(n)), 0.1), 3, 30),
        (live.turn_the_cube, lambda d: (d,), 2, 8),
        (live.cut_a_cap, lambda n: (rn.parity_dataset(20, n)[0], np.ones(n)), 4, 1024),
        (live.cut_a_cap, lambda d: (rn.parity_dataset(d, 1000)[0], np.ones(1000), 1), 3, 140),
    ],
)
def test_each_limit_is_reached_and_not_passed(monkeypatch, figure, data, least, most):
    shown = []
    monkeypatch.setattr(figures, "embed", lambda *given: shown.append(given))
    for size in least, most:
        figure(*data(size))
    for size in least - 1, most + 1:
        with pytest.raises(ValueError):
            figure(*data(size))
    assert len(shown) == 2


def test_a_widget_passes_the_readers_question_to_the_kernel_and_sends_back_the_reply(outputs, monkeypatch):
    views, sent = [], []
    monkeypatch.setattr(embed, "show", lambda still, alt, caption, widget, page: views.append(widget()))
    embed.embed("string", {"a": 1}, lambda: style.panels()[0], "", "", reply=lambda question: 2 * question)
    (view,) = views
    monkeypatch.setattr(view, "send", sent.append)
    view._handle_custom_msg(21, [])
    assert sent == [42] and view.get_state()["data"] == {"a": 1} and "mount(" in view.get_state()["_esm"]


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
