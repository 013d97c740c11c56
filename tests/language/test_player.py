"""Seeking, live edits, params and options."""

import datetime
from fractions import Fraction

import numpy as np
import pytest

import kinescript as ks
from kinescript.playback import checkpoints
from kinescript.scene import commands

STATEFUL = """prop walk = array::filled(20, 0.0)
on_frame { walk[$FRAME_INDEX % 20] += random() }
state x = 0
every(0.35, fn () { animate(spring(), fn () { next x += 10 }) })
draw clickHandler(fn () { after(0.5, fn () { next x = 0 }) })
draw::circle(x: x, y: follow(x, ease::out(1)))
show(array::sum(walk))"""

COUNTERS = """drawable counter(name) { state n = 0 next n += 1 show("\\(name)\\(n)") }
draw counter("a")
draw counter("b")"""


def play(source, **options):
    return ks.compile(source).play(**{"fps": 10, "size": (40, 20), **options})


def played(source, frames, **options):
    player = play(source, **options)
    player.seek(frames - 1)
    return player


def content(frame):
    return frame.index, frame.shown, frame.display_list.commands.tobytes()


@pytest.mark.parametrize("budget", [0, 20_000, 10**9])
def test_seeking_gives_the_frames_of_a_straight_run(monkeypatch, budget):
    monkeypatch.setattr(checkpoints, "INITIAL_SPACING", 1e-4)
    events = [{"t": 2.02, "type": "click", "x": 1, "y": 1}]
    straight, seeking = play(STATEFUL, events=events), play(STATEFUL, events=events, checkpoint_bytes=budget)
    frames = [content(straight.step()) for _ in range(80)]
    for index in (70, 3, 25, 24, 78, 0):
        assert [content(seeking.seek(index)), content(seeking.step())] == frames[index : index + 2]


def test_a_script_with_no_state_is_sought_directly():
    assert play("show($FRAME_INDEX)").seek(10**12).shown == [str(10**12)]


def test_a_failed_frame_commits_nothing_and_fails_again():
    player = played("prop a = array::filled(20, 0) a[0] += 1 a[0] += 1 show(a[0] / (2 - $FRAME_INDEX))", 2)
    for _ in range(2):
        with pytest.raises(ks.ScriptError, match="in frame 2"):
            player.step()
        assert player.state()[0]["value"].startswith("[4, 0")


def test_an_error_has_the_scripts_call_stack():
    with pytest.raises(ks.ScriptError) as caught:
        play("fn inner(n) { return 1 / n }\nfn outer() { return inner(0) }\nshow(outer())").step()
    assert str(caught.value).splitlines() == [
        "<script>:1:26: error: division by zero (in frame 0)",
        "  1 | fn inner(n) { return 1 / n }",
        "    |                          ^",
        "  in `inner`, called at <script>:2:21",
        "  in `outer`, called at <script>:3:6",
    ]


def test_an_edit_keeps_the_state_of_what_it_did_not_touch():
    player = played(COUNTERS, 4)
    edited = COUNTERS.replace('draw counter("a")', '// new\ndraw counter("new")\n  draw counter("a")')
    assert player.reload(ks.compile(edited)).shown == ["new0", "a3", "b3"]
    assert player.reload(ks.compile(edited.replace('"b"', '"c"'))).shown == ["new0", "a3", "c3"]
    assert player.step().shown == ["new1", "a4", "c4"]


def test_editing_a_first_value_starts_that_variable_afresh():
    source = (
        "let START = 0 prop a = START prop b = 0 state c = 0 state d = 0 a++ b++ next c++ next d++ show([a, b, c, d])"
    )
    player = played(source, 4)
    assert player.reload(ks.compile(source.replace("START = 0", "START = 10").replace("c = 0", "c = 20"))).shown == [
        "[11, 4, 20, 3]"
    ]


def test_an_edit_keeps_animations_running():
    source = "state x = 0 after(0, fn () { animate(ease::linear(1), fn () { next x = 100 }) })\ndraw::rect(x: x, y: 1)"
    frame = played(source, 6).reload(
        ks.compile(source.replace("draw::rect(x: x, y: 1)", "draw::rect()\ndraw::rect(x: x, y: 1)"))
    )
    assert frame.display_list.commands["values"][:, 0].tolist() == [0, 50]


def test_random_after_an_edit_is_that_of_a_fresh_compile():
    source = "fn dice() { return random() }\nfor i in 0..2 { show(dice()) }"
    edited = source.replace("for i", "for i in 0..1 { show(dice() + 1) }\nfor i")
    assert played(source, 3).reload(ks.compile(edited)).shown == play(edited).seek(2).shown


def test_a_broken_edit_leaves_the_old_program_playing():
    player = played(COUNTERS, 3)
    with pytest.raises(ks.ScriptError):
        player.reload(ks.compile(COUNTERS + " canvas { background: red } show(1 / 0)"))
    assert player.step().shown == ["a3", "b3"]
    assert player.settings.background == (1, 1, 1, 1)


def test_on_resize_runs_when_an_edit_changes_the_size():
    source = "param w = 10 canvas { width: w } on_resize { show($WIDTH) }"
    player = played(source, 3, size=None)
    assert player.set_params({"w": 20}).shown == ["20"]
    assert player.step().shown == []


def test_live_input_is_replayed_by_a_seek_and_replaces_what_lay_ahead():
    player = played("state n = 0 show(n) draw clickHandler(fn () { next n += 1 })", 3)
    click = {"t": 0, "type": "click", "x": 1, "y": 1}
    player.send(click)
    player.send(click)
    assert [player.step().shown, player.seek(2).shown, player.seek(3).shown] == [["2"], ["0"], ["2"]]
    player.seek(1)
    player.send(click)
    assert [player.seek(9).shown, len(player.events)] == [["1"], 2]


def test_motion_blur_looks_ahead_and_leaves_no_trace():
    sharp, blurred = play(STATEFUL), play(STATEFUL, motion_blur=4)
    assert [content(blurred.step()) for _ in range(20)] == [content(sharp.step()) for _ in range(20)]


def test_points_and_gradients_animate():
    source = """state n = 0 after(0, fn () { animate(ease::linear(0.4), fn () { next n = 1 }) })
        draw::polygon([[0, 0], [8 * n, 0], [0, 1]], gradient: color::linear_gradient(0, 0, 4 * n, 0, [[n, red]]))"""
    scene = play(source).seek(1).display_list
    gradient, polygon = scene.commands
    assert (gradient["kind"], gradient["values"][2], scene.numbers[gradient["start"]]) == (
        commands.LINEAR_GRADIENT,
        1,
        0.25,
    )
    assert scene.numbers[polygon["start"] + 2] == 2


def test_a_reordered_child_of_a_row_slides():
    source = """state flipped = false after(0, fn () { animate(ease::linear(0.4), fn () { next flipped = true }) })
        let a = sized(8, 1, fill(red)) let b = sized(4, 1, fill(blue))
        draw row(flipped ? [b, a] : [a, b])"""
    scene = play(source).seek(1).display_list
    assert scene.commands["values"][scene.commands["kind"] == commands.ENTER, 0].tolist() == [6, 1]


def test_a_shape_that_was_away_does_not_take_up_its_animation_again():
    source = """state x = 0 after(0, fn () { animate(ease::linear(1), fn () { next x = 100 }) })
        if $FRAME_INDEX != 2 { draw::rect(x: x) }"""
    player = play(source)
    assert [player.seek(k).display_list.commands["values"][0, 0] for k in (1, 3)] == [pytest.approx(10), 100]


def test_params_take_plain_data():
    source = "param a = [0] param r = {} param f = 0.5 param c = red show([a, r, f, c])"
    params = {"a": np.arange(4).reshape(2, 2), "r": {"k": (None, np.float32(0.5))}, "f": 2, "c": "teal"}
    assert play(source, params=params).step().shown == ["[[[0, 1], [2, 3]], {k: [#null, 0.5]}, 2, #008080]"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": {"cuont": 1}}, "did you mean `count`"),
        ({"params": {"count": 1.5}}, "must be an int"),
        ({"params": {"count": 10}}, "from 1 to 9"),
        ({"params": {"count": float("nan")}}, "not a finite number"),
        ({"size": (0, 5)}, "above 0"),
        ({"size": (10_000, 5), "scale": 2}, "16,384"),
        ({"motion_blur": 10**8}, "at most 256"),
        ({"fps": "fast"}, "30000/1001"),
        ({"sise": (5, 5)}, "unknown option"),
        ({"events": [{"t": 0, "type": "clik"}]}, "did you mean `click`"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        play("param count = 3 in 1..9", **options)


@pytest.mark.parametrize(
    ("given", "rate"), [(29.97, (30000, 1001)), ("23.976", (24000, 1001)), (30, (30, 1)), (12.5, (25, 2))]
)
def test_frame_rates_are_exact(given, rate):
    assert play("", fps=given).settings.fps == Fraction(*rate)


def test_the_calendar_counts_from_the_hosts_clock():
    player = play(
        "show([$TIME_YEAR, $TIME_MONTH, $TIME_DAY, $TIME_HOUR, $TIME_MINUTE])",
        clock=datetime.datetime(2022, 12, 31, 23, 59, 59),
    )
    assert [player.seek(k).shown for k in (0, 10)] == [["[2022, 11, 6, 23, 59]"], ["[2023, 0, 0, 0, 0]"]]


def test_random_in_a_callback_ignores_other_callbacks():
    source = "on_frame { show(random()) } every(0.05, fn () { show(random()) }) draw clickHandler(fn () { })"
    quiet = play(source).seek(1).shown
    assert len(set(quiet)) == 3
    assert play(source, events=[{"t": 0.01, "type": "click", "x": 1, "y": 1}]).seek(1).shown == quiet


@pytest.mark.parametrize("added", ["for i in 0..3 { }", "show(count() + 100)"])
def test_an_edit_keeps_the_state_of_code_that_also_calls_random(added):
    source = "fn count() { state n = 0 next n += 1 let r = random() return n }\nfor i in 0..1 {\nshow(count()) }"
    assert played(source, 3).reload(ks.compile(source.replace("for i", f"{added}\nfor i"))).shown[-1] == "2"


@pytest.mark.parametrize("options", [{"audio": "missing.wav"}, {"params": [1]}, {"clock": "noon"}, {"seed": 2**70}])
def test_other_bad_options_are_the_callers_error(options):
    with pytest.raises((ValueError, TypeError)):
        play("", **options)


@pytest.mark.parametrize(
    "paint",
    [
        "on ? red : blue, corner_radius: 3",
        "color::linear_gradient(0, 0, 9, 4, [[0, red], [1, on ? white : blue]])",
        "color::radial_gradient(2, 3, 9, [[0, red], [1, blue]])",
    ],
)
def test_a_filled_box_looks_the_same_with_and_without_its_shortcut(paint):
    start = "state on = false after(0, fn () { animate(ease::linear(0.4), fn () { next on = true }) })"
    box = "on ? 20.5 : 3, 4, on ? 5 : 14, 12"
    quick, plain = f"draw at({box}, fill({paint}))", f"let d = fill({paint}) draw at({box}, d)"
    pictures = [play(f"{start} {drawing}").seek(1).pixels.astype(int) for drawing in (quick, plain)]
    assert abs(pictures[0] - pictures[1]).max() <= 1
