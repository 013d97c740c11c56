"""Diagrams, cameras, 3D and controls, in flight and at the edges of their inputs."""

import json
import math

import pytest

import kinescript as ks

MODULES = ("camera", "diagram", "network", "space", "ui")
MIDDLE = "fn middle(name) { let b = bounds(name)  return [b.x + b.width / 2, b.y + b.height / 2] }\n"


def player(body, **options):
    imports = "".join(f'import "std/{name}" as {name}\n' for name in MODULES if f"{name}::" in body)
    return ks.compile(imports + MIDDLE + body).play(**{"fps": 4, "pixels": False, "native": False} | options)


def values(body, frames=5, **options):
    """The last value that each frame shows."""
    playing = player(body, **options)
    return [json.loads(playing.step().shown[-1]) for _ in range(frames)]


def test_an_arrow_stays_attached_in_flight():
    ends = values("""
        state x = 400
        draw at(0, 0, 100, 100, named("a", fill(red)))
        draw at(x, 0, 100, 100, named("b", fill(red)))
        draw named("arrow", diagram::arrow("a", "b", gap: 10))
        show([bounds("arrow").x + bounds("arrow").width, bounds("b").x])
        timeline { play { next x = 800 } }
    """)
    assert [box - tip for tip, box in ends] == pytest.approx([10] * 5, abs=0.01)
    assert 500 < ends[2][1] < 700


def test_a_camera_keeps_the_point_that_it_closes_in_on_in_sight():
    spots = values("""
        state focus = #null
        draw camera::view(focus) { draw named("moon") { draw::circle(1200, 60, 10) } }
        show(concatenate(middle("moon"), [bounds("moon").height]))
        timeline { play { next focus = "moon" } }
    """)
    assert all(640 <= x <= 1200 and 60 <= y <= 360 for x, y, _ in spots)
    assert spots[0] == pytest.approx([1200, 60, 20]) and spots[-1] == pytest.approx([640, 360, 432])


def test_a_path_may_move_inside_what_a_camera_rehearses():
    xs = values("""
        state x = 100
        draw camera::view("dot", zoom: 1) { draw named("dot") { draw::path(path::circle(x, 0, 10)) } }
        show(middle("dot")[0])
        timeline { play { next x = 500 } }
    """)
    assert xs == pytest.approx([640] * 5, abs=0.01)


def test_swapped_values_slide_between_their_cells():
    script = """
        state values = [1, 2]
        draw diagram::cells(values, indices: false)
        timeline { play { next values = [2, 1] } }
    """
    ink = player(script, pixels=True, size=(720, 720)).seek(2).pixels[..., :3].max(axis=2) < 60
    columns = ink.any(axis=0).nonzero()[0]
    assert 345 < columns.min() < columns.max() < 375  # Halfway, both are over the gap between the cells.


@pytest.mark.parametrize("layout", ["#spring", "#circle", "#down", "#right"])
def test_nodes_stay_apart_and_on_the_canvas(layout):
    [spots] = values(
        f"""
        let edges = [[0, 1], [1, 2], [2, 0], [2, 2], [0, 3], [0, 4], [0, 4], [5, 6]]
        draw diagram::graph(edges, {layout}, nodes: [7])
        show(array::generate(8, i => concatenate(middle("graph \\(i)"), [bounds("graph \\(i)").width])))
        """,
        frames=1,
    )
    for i, (x, y, size) in enumerate(spots):
        assert size / 2 < x < 1280 - size / 2 and size / 2 < y < 720 - size / 2
        assert all(math.dist((x, y), other[:2]) > size for other in spots[:i])


@pytest.mark.parametrize(("turn", "channel"), [(0, 0), (180, 2)])
def test_the_nearer_solid_hides_the_farther(turn, channel):
    solids = 'space::box([0, -2, 0], color: "red"), space::cylinder([0, 2, -1], [0, 2, 1], color: "blue")'
    pixel = player(f"draw space::view([{solids}], {turn}, 0)", pixels=True, size=(64, 64)).step().pixels[32, 32]
    assert pixel[channel] > 100 and pixel[2 - channel] == 0


def test_degenerate_input_draws_without_an_error():
    playing = player("""
        let p = [50, 50]
        draw stack([diagram::arrow(p, p, "a", bend: 30), diagram::arrow(p, p, elbow: true), diagram::brace(p, "b")])
        draw stack([diagram::angle(p, p, p, "c"), diagram::cells([]), diagram::table([]), diagram::table([[], [1]])])
        draw stack([diagram::matrix([]), diagram::graph([]), diagram::tree([]), diagram::tree(1)])
        draw at(0, 0, 0, 0, stack([diagram::graph([[1, 1]]), space::view([]), camera::view(p) { }]))
        draw space::view([space::curve([]), space::arrow([0, 0], [0, 0]), space::sphere(radius: 0, samples: 0)])
        draw space::view(space::surface((x, y) => sqrt(x) / y, samples: 4))
        draw ui::panel([ui::slider(1, v => { }, 1, 1), ui::choice(0, v => { }, []), ui::button("") { }])
        draw camera::magnifier(p, radius: 0) { }
        show(1)
    """)
    assert list(playing.step().shown) == ["1"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('draw diagram::arrow("a", [0, 0])', 'nothing named "a" has been drawn yet'),
        ("draw diagram::label([], 1)", "is not a place"),
        ("draw diagram::brace([0, 0], side: #up)", "#up is not a side"),
        ("draw diagram::graph([1])", "1 is not an edge"),
        ("draw diagram::graph([[1, 2]], {})", 'no position for "1"'),
        ("draw camera::view(zoom: 0) { }", "must be more than 0"),
        ("draw space::view([1])", "1 is not a thing in space"),
    ],
)
def test_a_mistake_is_named(body, message):
    with pytest.raises(ks.ScriptError, match=message):
        player(body).step()


def click(x, y):
    return {"t": 0.1, "type": "click", "x": x, "y": y}


def drag(x, y, to_x, to_y):
    return {"t": 0.1, "type": "drag", "x": x, "y": y, "to_x": to_x, "to_y": to_y, "duration": 0.3}


@pytest.mark.parametrize(
    ("first", "control", "event", "expected"),
    [
        ("0", 'at([99, 50], ui::button("Go") { next v += 1 })', click(99, 50), 1),
        ("0", 'at([99, 50], ui::button("Go", enabled: false) { next v += 1 })', click(99, 50), 0),
        ("false", 'at([99, 50], ui::toggle(v, x => { next v = x }, "Grid"))', click(140, 50), True),
        ("1", "at([99, 50], ui::choice(v, x => { next v = x }, [1, 2]))", click(120, 50), 2),
        ("0", "at([200, 50], ui::slider(v, x => { next v = x }, step: 0.1))", drag(60, 62, 143, 62), 0.3),
        ("0", "at([200, 50], ui::slider(v, x => { next v = x }, 0, 10, step: 4))", drag(60, 62, 900, 300), 8),
        ("[100, 100]", "ui::handle(v, x => { next v = x })", drag(110, 95, 310, 395), [300, 400]),
    ],
)
def test_a_control_reports_its_new_value(first, control, event, expected):
    assert values(f"state v = {first}\ndraw {control}\nshow(v)", frames=4, events=[event])[-1] == expected
