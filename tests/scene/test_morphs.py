"""Morphs, judged by where the visitor finds their glyphs and shapes, and by their pixels."""

from random import Random

import numpy as np
import pytest

import kinescript as ks
from kinescript.paths.data import parse
from kinescript.paths.morph import morph
from kinescript.scene import commands, outlines
from kinescript.scene.ink import shape_bounds
from kinescript.scene.morphing import matching
from kinescript.scene.parts import Part, text_parts
from kinescript.scene.visit import Shape, walk

START, MIDDLE, END = 1, 3, 6


def changing(picture, old, new):
    return f"state s = {old}\n{picture}\ntimeline {{ wait(0.1) play(ease::linear(0.4)) {{ next s = {new} }} wait(1) }}"


def frame(source, index):
    return ks.compile(source).play(fps=10, size=(240, 120), native=False).seek(index)


def shapes(source, index):
    return [node for node in walk(frame(source, index).display_list) if isinstance(node, Shape)]


def glyphs(source, index):
    """Return the x, y and opacity of each glyph that has ink."""
    return [
        (*shape.matrix.transform(matrix)[4:], shape.paint.alpha * shape.group_opacity)
        for shape in shapes(source, index)
        for _, artwork, matrix in outlines.glyphs(shape.command)
        if len(artwork.points)
    ]


def paired(old, new):
    """Return the new text with a dot for each letter that has no partner."""
    trees = (text_parts([[(letter, (at,)) for at, letter in enumerate(text)]]) for text in (old, new))
    found = {b for _, b in matching.pair_parts(*trees, np.arange(len(old)) + 0j, np.arange(len(new)) + 0j)}
    return "".join(letter if at in found or letter == " " else "." for at, letter in enumerate(new))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("red fish", "one red, fish", "... red. fish"),
        ("colour", "color", "color"),
        ("chapter one", "the end", "... ..."),
        ("listen", "silent", "silent"),
        ("1234 m", "1235 m", ".... m"),
        ("3.14 and 2", "2 or 3.14", "2 .. 3.14"),
    ],
)
def test_what_pairs(old, new, expected):
    assert paired(old, new) == expected


def test_equals_keep_their_order_and_then_take_the_nearest():
    def distances(olds, news):
        return abs(np.subtract.outer(olds, news))

    assert sorted(matching.pair_equal("xabx", "abx")) == [(1, 0), (2, 1), (3, 2)]
    assert (1, 3) in matching.pair_equal("xxabc", "abcx", distances)


def test_a_name_pairs_parts_whose_content_differs():
    old, new = (Part(key, (0, 1), (Part("", (1 - at,)), Part("id", (at,)))) for key, at in (("old", 0), ("new", 1)))
    assert matching.pair_parts(old, new, np.zeros(2, complex), np.zeros(2, complex)) == [(0, 1)]


def test_a_word_slides_straight_while_the_others_fade_where_they_stand():
    source = changing("draw centered(text(s, size: 30))", '"I am"', '"here I"')
    before, middle, after = (glyphs(source, index) for index in (0, MIDDLE, END))
    (moving,) = (glyph for glyph in middle if glyph[2] == 1)
    assert moving[0] == pytest.approx((before[0][0] + after[-1][0]) / 2, abs=0.01)
    fading = sorted(x for x, _, opacity in middle if opacity < 1)
    assert fading == pytest.approx(sorted(x for x, _, _ in before[1:] + after[:-1]), abs=0.01)


def test_a_paragraph_is_wrapped_for_where_it_ends():
    source = changing("draw centered(multiline(s))", '"a"', '"a b c d e f"')
    assert len({round(y, 6) for _, y, _ in glyphs(source, MIDDLE)}) == 1


def test_what_is_gone_keeps_its_place_in_the_order_and_fades_as_one():
    picture = """draw::rect(0, 0, 50, 50, color: blue)
        if s { draw::rect(0, 0, 40, 50, color: black) draw::rect(0, 0, 30, 50, color: red) }
        draw::rect(0, 0, 10, 50, color: white)"""
    pixels = frame(changing(picture, "true", "false"), MIDDLE).pixels[5, [5, 20, 35], :3]
    assert pixels.astype(int) == pytest.approx(np.array([[255, 255, 255], [128, 0, 128], [0, 0, 128]]), abs=1)


def test_a_ghost_goes_with_a_parent_that_travels():
    source = """state x = 0.0  state s = true
        draw at(x, 0, 10, 10) { if s { draw::rect(0, 0, 10, 10) } }
        timeline { wait(0.1) play(ease::linear(0.4)) { next x = 100  next s = false } }"""
    (ghost,) = shapes(source, MIDDLE)
    assert (shape_bounds(ghost).left, ghost.paint.alpha) == pytest.approx((50, 0.5))


def test_names_count_before_identities():
    picture = "for i, name in s { draw at(100 * i, 0, 10, 10, named(name, fill(name))) }"
    found = shapes(changing(picture, '["red", "blue"]', '["blue", "red"]'), START + 1)
    assert [(shape.paint.source, round(shape_bounds(shape).left)) for shape in found] == [
        ((0, 0, 1), 75),
        ((1, 0, 0), 25),
    ]


def test_a_named_shape_becomes_one_of_another_kind():
    picture = 'draw named("a") { if s { draw::rect(0, 0, 40, 40) } else { draw::circle(120, 20, 20) } }'
    (shape,) = shapes(changing(picture, "true", "false"), MIDDLE)
    assert (shape.command.kind, shape.paint.alpha) == (commands.PATH, 1)
    assert shape_bounds(shape) == pytest.approx((50, 0, 90, 40), abs=0.5)


def test_a_named_thing_is_seen_between_two_clips():
    picture = """let card = at(0, 0, 20, 20, named("a", fill(black)))
        for i in 0..2 { draw at(200 * i, 0, 20, 20, clip { if s == i { draw card } }) }"""
    assert frame(changing(picture, 0, 1), MIDDLE).pixels[10, 110, 0] == 0


def test_an_open_path_keeps_its_direction():
    half_way = morph(parse("M0 0 L10 100 L20 200"), parse("M0 200 L20 0"), 0.5)
    assert np.ptp(half_way.points, axis=0) == pytest.approx([20, 0])


def test_animate_morphs_only_when_asked():
    source = """state s = true
        if s { draw::circle() }
        after(0.1) { animate(ease::linear(0.4), morph: %s) { next s = false } }"""
    assert [[shape.paint.alpha for shape in shapes(source % asked, MIDDLE)] for asked in ("true", "false")] == [
        [pytest.approx(0.5)],
        [],
    ]


def test_frames_in_flight_pair_and_plan_nothing(monkeypatch):
    player = ks.compile(changing("draw multiline(s)", '"a b c"', '"c d a"')).play(fps=20, pixels=False)
    player.seek(3)
    for name in ("pairing.Picture", "splicing.Structure"):
        monkeypatch.delattr(f"kinescript.scene.morphing.{name}")
    assert len([player.step() for _ in range(4)][-1].display_list.commands) > 2


def test_a_scene_carries_its_named_things_over():
    source = """scene("a", duration: 0.1) { draw at(0, 0, 10, 10, named("x", fill(red))) draw::circle(50, 50, 5) }
        scene("b", duration: 1, enter: transition::morph(ease::linear(0.4))) {
            draw at(100, 0, 30, 10, named("x", fill(red)))
        }"""
    found = sorted((shape.paint.alpha, *shape_bounds(shape)[::2]) for shape in shapes(source, MIDDLE))
    assert np.array(found) == pytest.approx(np.array([(0.5, 45, 55), (1, 50, 70)]))


LEAVES = (
    'fill("teal", corner_radius: 6)',
    'text("one two 3", size: 14)',
    'centered(text("two, then 34", size: 18, color: red))',
    'multiline("two one three two", size: 12)',
    "drawable { draw::circle(20, 20, 14) draw::line(0, 0, 40, 30, stroke_width: 3, dash: [5, 3]) }",
    'drawable { draw::path("M0 0 L40 5 L20 35 Z", gradient: SHADE) }',
    'drawable { transform::scale(1.2) draw::polygon([[0, 0], [30, 0], [35, 20], [5, 30]], color: "gold") }',
)
WRAPPERS = (
    "%s",
    "%s",
    "opacity(0.5, %s)",
    "clip(%s, corner_radius: 12)",
    "rotated(25, %s)",
    "mask(inset(4, fill(red)), %s)",
)
SHADE = "let SHADE = color::linear_gradient(0, 0, 40, 0, [[0, red], [1, blue]])"


def generated(chance, states):
    """Return a picture in which each of three cells has its own content, groups and place in each state."""
    lines = [SHADE, "state s = 0", 'draw::text(["a b", "b c 1", "c 2 b", "a b"][s], 10 + 5 * s, 110)']
    for cell in range(3):
        for state in range(states):
            thing = chance.choice(WRAPPERS) % chance.choice(LEAVES)
            thing = chance.choice(WRAPPERS) % (f'named("{cell}", {thing})' if chance.random() < 0.75 else thing)
            x, y = 80 * cell + chance.randrange(9), chance.randrange(40)
            lines.append(f"if s == {state} {{ draw at({x}, {y}, 60, 40, {thing}) }}")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(8))
def test_interruptions_never_jump_and_seeks_agree(seed):
    picture = generated(Random(seed), 4)
    steps = [f"wait(0.2) start {{ play(0.6) {{ next s = {state} }} }}" for state in (1, 2, 3)]
    films = [ks.compile(f"{picture}\ntimeline {{ {' '.join(steps[:count])} wait(2) }}") for count in range(4)]
    players = [film.play(fps=10, size=(240, 120), native=False) for film in films]
    played = [players[-1].step().pixels.astype(int) for _ in range(14)]
    for count in range(3):
        unchanged = players[count].seek(2 + 2 * count).pixels
        assert (abs(played[2 + 2 * count] - unchanged) > 48).sum() < 60, count
    assert (abs(played[12] - played[13]) > 48).sum() < 60
    for index in (9, 5, 11):
        assert (films[-1].play(fps=10, size=(240, 120), native=False).seek(index).pixels == played[index]).all(), index


def test_short_words_that_share_letters_by_chance_do_not_pair():
    assert (paired("it ran", "it and"), paired("cat", "car"), paired("cat", "hat")) == ("it ...", "ca.", ".at")


def test_a_word_is_gone_by_the_time_that_its_successor_can_be_read():
    old, new = sorted(opacity for *_, opacity in [(0.0,), *glyphs(changing("draw text(s)", '"x"', '"y"'), MIDDLE)])[-2:]
    assert old == 0 and new < 0.15
