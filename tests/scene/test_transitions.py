"""Names, bounds and transitions."""

import numpy as np
import pytest

import kinescript as ks
from kinescript.scene.ink import ink_bounds
from kinescript.scene.visit import Shape, walk

BOX = "at(20, 10, 40, 20, fill(black))"
EFFECTS = ("fade(1", "slide(#top, 1", "wipe(#right, 1", "grow(1", "write(1", "cut(1")


def frame(source, index=0):
    return ks.compile(source).play(fps=10, size=(240, 120), native=False).seek(index)


def shapes(source):
    return [node for node in walk(frame(source).display_list) if isinstance(node, Shape)]


def test_bounds_are_in_the_current_coordinates_once_drawn():
    source = f"""let d = named("a", {BOX})
        show(bounds("a"))  show(bounds("a", within: d))  show(bounds("a"))
        draw d
        transform::translate(10, 0)  transform::scale(2)  show(bounds("a"))"""
    box = "{{x: {}, y: {}, width: {}, height: {}}}".format
    assert frame(source).shown == ["#null", box(20, 10, 40, 20), "#null", box(5, 5, 20, 10)]


def test_a_rehearsal_for_bounds_draws_shows_and_writes_nothing():
    source = """state n = 0
        let d = drawable { next n += 1  show("drawn")  draw named("a", fill(black)) }
        show(bounds("a", within: d).width + n)"""
    last = frame(source, 2)
    assert (last.shown, len(last.display_list.commands)) == (["240"], 0)


def test_parts_are_whole_words_before_letters_and_lines_by_number():
    source = r"""draw named("a", multiline("This is\nso", size: 20))
        show(bounds("a", part: "is").x > bounds("a", part: "This").width)
        show(bounds("a", part: 2) == bounds("a", part: "so"))
        show(bounds("a", part: "his is").x > bounds("a").x)
        show([bounds("a", part: "absent"), bounds("a", part: 3)])"""
    assert frame(source).shown == ["true", "true", "true", "[#null, #null]"]


def test_bounds_move_with_the_thing_and_are_not_animated_twice():
    source = """state s = 0
        draw at([0, 100][s], 0, 10, 10, named("a", fill(black)))
        draw::rect(bounds("a").x, 50, 10, 10)
        timeline { play(ease::linear(0.4)) { next s = 1 } }"""
    pixels = frame(source, 1).pixels
    assert [np.argmax(pixels[row, :, 0] < 128) for row in (5, 55)] == [25, 25]


@pytest.mark.parametrize("by", ["", ", by: #word"])
@pytest.mark.parametrize("effect", EFFECTS)
def test_each_runs_from_nothing_to_the_thing_at_rest(effect, by):
    thing = 'named("a") { draw::text("to be", 20, 60, 40) draw::circle(200, 60, 20, stroke: true) }'
    source = f'draw revealed(transition::{effect}{by}), $TIME_SEC, {thing}, leaving: %s) show(bounds("a"))'
    rest = frame(f'draw {thing} show(bounds("a"))')
    for leaving, (gone, there) in (("false", (0, 10)), ("true", (10, 0))):
        assert frame(source % leaving, gone).pixels.min() == 255
        assert (frame(source % leaving, there).pixels == rest.pixels).all()
        assert frame(source % leaving, 5).shown == rest.shown


@pytest.mark.parametrize(
    ("transition", "expected"),
    [
        ("slide(#left, %s)", (20, 10, 30, 30)),
        ("wipe(#bottom, %s)", (20, 25, 60, 30)),
        ("grow(%s)", (35, 17.5, 45, 22.5)),
        ("fade(%s, shift: [0, 8])", (20, 16, 60, 36)),
        ("custom(%s, (d, amount) => at(100 * amount, 0, 9, 9, d))", (45, 10, 85, 30)),
    ],
)
def test_a_quarter_of_the_way(transition, expected):
    source = f"draw revealed(transition::{transition % 'ease::linear(1)'}, 0.25, {BOX})"
    assert ink_bounds(walk(frame(source).display_list)) == pytest.approx(expected)


def test_pieces_take_turns_within_the_duration():
    source = 'draw revealed(transition::fade(ease::linear(1), by: #word, stagger: 0.5), 0.625, text("a b c"))'
    assert [shape.group_opacity for shape in shapes(source)] == pytest.approx([1, 0.75, 0.25])


def test_write_traces_before_it_fills():
    found = shapes(f"draw revealed(transition::write(ease::linear(1)), 0.2, {BOX})")
    assert [bool(shape.stroke) for shape in found if shape.paint.alpha] == [True]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("transition::fade(t => t)", "not a function"),
        ("transition::fade(shift: [1])", "`[x, y]`"),
        ("transition::custom(1, (d, amount) => amount)", "must be a drawable"),
    ],
)
def test_mistakes(source, words):
    with pytest.raises(ks.ScriptError) as caught:
        frame(f"draw revealed({source}, 0.25, fill(red))")
    assert words in caught.value.message


def test_a_fade_between_scenes_lets_no_background_through_what_both_cover():
    source = """scene("a", 1) { draw at(0, 0, 160, 120, fill(black)) }
        scene("b", 1, enter: transition::fade(ease::linear(1))) { draw at(80, 0, 160, 120, fill(black)) }"""
    assert frame(source, 12).pixels[60, [40, 120, 200], 0] == pytest.approx([51, 0, 204], abs=1)
