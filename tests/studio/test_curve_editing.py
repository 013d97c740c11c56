import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescript.curves import FCurve
from kinescript.studio.server.curve_editing import move_point, plot


def keys(text):
    return [(point["x"], point["y"]) for point in plot(text)["points"] if point["anchor"] is None]


def test_points_are_absolute_and_handles_hang_from_their_keys():
    assert plot("M1 h1 c0.5,0 1,2 2,2")["points"] == [
        {"x": 0, "y": 1, "anchor": None},
        {"x": 1, "y": 1, "anchor": None},
        {"x": 1.5, "y": 1, "anchor": (1, 1)},
        {"x": 2, "y": 3, "anchor": (3, 3)},
        {"x": 3, "y": 3, "anchor": None},
    ]


def test_the_line_is_the_curve():
    text = "M0 C0.2,0 0.2,1.4 0.6,1"
    line = plot(text)["line"]
    assert (line[0], line[-1]) == ((0, 0), (0.6, 1))
    assert [y for _, y in line] == pytest.approx([FCurve(text)(x) for x, _ in line])


@pytest.mark.parametrize(
    ("text", "end"), [("M0 (h1 m1)[3] h1", 4), ("M0 L{1 + 1},1", 2), ("0.5", 1), ("L1,1 " * 300, 300)]
)
def test_other_curves_are_only_plotted(text, end):
    result = plot(text)
    assert result["points"] == []
    assert result["line"][-1][0] == end


@pytest.mark.parametrize(
    ("text", "index", "to", "expected"),
    [
        pytest.param(
            "M0  L1.00, 1 # rise\n L1,0", 1, (1, 2), "M0  L1.00, 2 # rise\n L1,0", id="the rest stays as written"
        ),
        pytest.param("M0 L1,1 L1,0", 1, (1.5, 1), "M0 L1.5,1 L0.5,0", id="later keys stay"),
        pytest.param("M0 l1,1 l1,-1", 1, (1, 3), "M0 l1,3 l1,-3", id="relative values"),
        pytest.param("M0 L1,1 L1,0", 1, (9, 1), "M0 L2,1 L0,0", id="a key stops at the next"),
        pytest.param("M0 L1,1", 0, (0.3, 0.5), "M0.5 L1,1", id="the first key has no time to change"),
        pytest.param("M0 C0.2,0 0.8,1 1,1", 2, (0.5, 1.234), "M0 C0.2,0 0.5,1.23 1,1", id="a handle"),
        pytest.param("M0 C0.2,0 0.8,1 1,1", 3, (2, 3), "M0 C0.2,0 1.8,3 2,3", id="a key carries its handle"),
        pytest.param("M0 C20%,0% 80%,100% 2,4", 1, (1, 1), "M0 C50%,25% 80%,100% 2,4", id="percentages stay so"),
        pytest.param("M0 C20%,0% 80%,100% 2,4", 3, (3, 5), "M0 C20%,0% 80%,100% 3,5", id="percentages follow"),
        pytest.param("M0 L1,1 H3 L1,0", 2, (2.5, 2), "M0 L1,2 H2.5 L1.5,0", id="a hold stays level"),
        pytest.param("M0 L2,1 h50% L1,0", 1, (1, 1), "M0 L1,1 h2 L1,0", id="a hold's share"),
        pytest.param("M0 H-1 L2,1", 1, (-0.5, 0), "M0 H-0.5 L1.5,1", id="an early start"),
        pytest.param("l5-10l.5.5", 0, (5, 10), "l5,10l.5,-19.5", id="numbers do not fuse"),
        pytest.param("M0\\nL1,1", 1, (2, 1), "M0\\nL2,1", id="an escaped line break"),
    ],
)
def test_moving_a_point(text, index, to, expected):
    assert move_point(text, index, *to, (2, 2)) == expected


widths = st.integers(1, 20).map(lambda tenths: tenths / 10)
values = st.integers(-30, 30).map(lambda tenths: tenths / 10)
FORMS = ["L{w},{y}", "l{w} {y}", "Q0.1,{y} {w},1", "c0,{y} 50%,50% {w},{y}", "S0,{y} {w},{y}", "t{w},{y}"]
segments = st.builds(lambda form, w, y: form.format(w=w, y=y), st.sampled_from(FORMS), widths, values)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(segments, min_size=1, max_size=5), st.data())
def test_a_key_lands_where_it_is_put_and_no_other_moves(parts, data):
    text = " ".join(["M0", *parts])
    expected = keys(text)
    which = data.draw(st.integers(1, len(parts)))
    expected[which] = (expected[which][0] - 0.05, data.draw(values))
    index = [i for i, point in enumerate(plot(text)["points"]) if point["anchor"] is None][which]
    moved = move_point(text, index, *expected[which], (2, 2))
    assert keys(moved) == [pytest.approx(key) for key in expected]
    assert [FCurve(moved)(x) for x, _ in expected] == pytest.approx([y for _, y in expected], abs=1e-4)
