"""On demand, commands have identities and places in the script."""

import numpy as np
import pytest

import kinescript as ks
from kinescript.scene import commands

SCRIPT = """
fn dot(i) { draw::circle(x: i, y: random() * 99) }
let dots = drawable { for i in 0..3000 - $FRAME_INDEX { dot(i) } }
draw centered(sized(9, 9, fill(red)))
draw opacity(0.5, dots)
"""


def circles(frame):
    listed = frame.display_list.commands
    return listed[listed["kind"] == commands.CIRCLE]


def test_locating_gives_stable_identities_and_changes_no_value():
    source = SCRIPT.replace("random() * 99", "9") + "draw::circle(x: random())"
    plain, player = ks.compile(source).play().step(), ks.compile(source).play(locate=True)
    first = circles(player.step())
    assert not circles(plain)["identity"][:-1].any()
    assert (first["values"] == circles(plain)["values"]).all()
    assert len(set(first["identity"])) == len(first)
    player.jit.wait()
    assert (circles(player.step())["identity"] == np.delete(first["identity"], -2)).all()
    assert (circles(player.reload(ks.compile("\n" + source)))["identity"] == np.delete(first["identity"], -2)).all()


@pytest.mark.parametrize("extra", ["", "effect::scramble()"])
def test_origins_give_each_commands_call_and_those_above_it_even_after_the_jit(extra):
    player = ks.compile(f"state n = 0 next n += 1 show(n) {extra}" + SCRIPT).play(pixels=False)
    for _ in range(4):
        frame = player.step()
        player.jit.wait()
    kinds, origins = frame.display_list.commands["kind"].tolist(), player.origins()
    assert len(origins) == len(kinds)
    texts = {kind: [site.span.text for site in origin] for kind, origin in zip(kinds, origins, strict=True)}
    assert texts[commands.CIRCLE][-3:] == ["opacity(0.5, dots)", "dot(i)", "draw::circle(x: i, y: random() * 99)"]
    assert texts[commands.RECT][-2:] == ["sized(9, 9, fill(red))", "fill(red)"]
    assert player.step().shown == ["4"]


@pytest.mark.parametrize("step", ["wait(1)", 'play { next word = "two" }'])
def test_origins_follow_commands_through_transitions_and_morphs(step):
    player = ks.compile(f"""state word = "one"
        draw named("later") {{ draw::circle() }}
        draw::text(word)
        draw named("box") {{ draw::rect() }}
        timeline {{ start {{ add("box", 1) }}  {step}  add("later") }}""").play(pixels=False)
    kinds = player.seek(30).display_list.commands["kind"].tolist()
    drawn = zip(kinds, player.origins(), strict=True)
    shapes = {(kind, origin[-1].builtin) for kind, origin in drawn if commands.among(kind, commands.SHAPES)}
    assert shapes == {(commands.TEXT, "draw::text"), (commands.RECT, "draw::rect")}
