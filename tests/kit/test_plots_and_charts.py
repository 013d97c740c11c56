"""Plots and charts, given awkward functions and data."""

from itertools import combinations

import numpy as np
import pytest

import kinescript as ks
from kinescript.scene import commands
from kinescript.scene.ink import ink_bounds
from kinescript.scene.visit import Shape, walk

IMPORTS = 'import "std/plot" as plot\nimport "std/chart" as chart\n'
LONG = "a name that goes on and on for far longer than any chart could ever have room for"
AWKWARD = [
    "[]",
    "[5]",
    "[0, 0, 0]",
    "[7, 7]",
    "[1, #null, 3]",
    "[#null]",
    "[1e-9, 1e21]",
    f'[["{LONG}", 1], ["also {LONG}", 2]]',
    '[["2030-01-31", 1], ["2030-02-01", 2], ["2031-06-01", 4]]',
]


def play(text):
    return ks.compile(IMPORTS + text).play(pixels=False, native=False, fps=1)


def shapes(frame):
    return [node for node in walk(frame.display_list) if isinstance(node, Shape)]


def test_graphs_break_at_poles_and_jumps_and_leave_out_what_is_undefined():
    player = play(
        "let f = [sin, x => 1 / x, tan, sqrt, ln, sign, x => sqrt(x * x - 1), x => ln(-1)][$FRAME_INDEX]\n"
        "draw plot::graph(plot::view([-4, 4.1], [-4, 4]), f)"
    )
    assert [len(shapes(player.step())) for _ in range(8)] == [1, 2, 3, 1, 1, 2, 2, 0]


def test_a_mistake_in_a_function_is_not_taken_for_a_gap():
    with pytest.raises(ks.ScriptError, match="outside an array"):
        play("draw plot::graph(plot::view(), x => [1][2])").step()


@pytest.mark.parametrize("chart", ["bar(d)", "line(d)", "area(d)", "pie(d)", "heat_map(d, 0)", "race(d, 0.5)"])
def test_no_label_of_awkward_data_collides_or_is_cut_off(chart):
    player = play(f"let d = [{', '.join(AWKWARD)}][$FRAME_INDEX]\ndraw chart::{chart}")
    for data in AWKWARD:
        texts = [shape for shape in shapes(player.step()) if shape.command.kind == commands.TEXT]
        boxes = [box for shape in texts if (box := ink_bounds([shape]))]
        assert boxes and np.min(boxes) >= 0 and (np.max(boxes, axis=0)[2:] <= (1280, 720)).all(), data
        for a, b in combinations(boxes, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1], data


@pytest.mark.parametrize(
    ("chart", "message"),
    [
        ("pie([1, -2])", "negative value -2"),
        ("line([0, 2], log: true)", "above 0"),
        ('bar([{a: "x", b: 1}], y: "c")', 'no field "c"'),
        ('bar([{a: "x", b: "$4"}])', "no field of numbers"),
    ],
)
def test_data_that_cannot_be_drawn_is_refused(chart, message):
    with pytest.raises(ks.ScriptError, match=message):
        play(f"draw chart::{chart}").step()


@pytest.mark.parametrize("first", ["10", "10.0"])
def test_a_range_moves_under_play_even_if_it_is_a_count(first):
    player = play(
        f"state top = {first}\nshow(plot::view(y: [0, top]).y.high)\ntimeline {{ play(2) {{ next top = 30 }} }}"
    )
    assert [float(player.step().shown[0]) for _ in range(3)] == pytest.approx([10, 20, 30])


def test_the_labels_of_empty_slices_are_in_the_order_that_they_will_grow_into():
    player = play('draw chart::pie([["a", 99], ["b", $FRAME_INDEX], ["c", $FRAME_INDEX]])')
    for _ in range(2):
        leaders = [shape for shape in shapes(player.step()) if shape.stroke][-2:]
        top = min(leaders, key=lambda leader: ink_bounds([leader]).top + ink_bounds([leader]).bottom)
        assert np.multiply(top.paint.source, 255) == pytest.approx((0x0D, 0x93, 0x73), abs=1), "that of c"
