"""Each mistake in a film is an error at its own place, with a hint."""

import pytest

import kinescript as ks

# The script, the text that is blamed, a part of the message, and a part of the hint.
MISTAKES = [
    ("timeline { draw fill(red) }", "draw fill(red)", "cannot draw in a timeline", "add {"),
    ("timeline { draw::circle(1, 1) }", "draw::circle(1, 1)", "cannot draw in a timeline", "add {"),
    ("timeline { after(1) { } }", "after(1) { }", "in a timeline", "`wait`"),
    ("fn f() { every(1) { } }  timeline { f() }", "every(1) { }", "in a timeline", "`wait`"),
    ("timeline { animate(1) { } }", "animate(1) { }", "in a timeline", "`play`"),
    ("timeline { wait(input::pointer::state::get_x()) }", "input::pointer::state::get_x()", "timeline", "picture"),
    ("timeline { tick(dt => { }) }", "tick(dt => { })", "in a timeline", "move it out"),
    ("prop p = 0  timeline { p = 1 }", "p", "the prop `p` cannot be assigned", "`state`"),
    ("timeline { timeline { } }", "timeline { }", "in a timeline", "move it out"),
    ("wait(1)", "wait(1)", "only be used in a timeline", "timeline {"),
    ("timeline { add { wait(1) } }", "wait(1)", "only be used in a timeline", "only draws"),
    ("timeline { play { wait(1) } }", "wait(1)", "inside `play`", "start"),
    ("if $TIME_SEC > 0 { timeline { wait(1) } }", "timeline { wait(1) }", "not reached when", "`wait`"),
    ("timeline { wait($DURATION) }", "$DURATION", "not known", "`canvas`"),
    ('scene("a") { timeline { wait($DURATION) } }', "$DURATION", "not known", "the scene"),
    ("timeline { wait(1e9) }", "wait(1e9)", "a film may last", "seconds"),
    ("timeline { play(t => 0) { } }", "t => 0", "has not settled", "reach 1"),
    ('draw named("title", fill(red))  timeline { add("titel") }', '"titel"', "nothing is named", "`title`"),
    ('scene("a", 1) { draw named("x", fill(red)) }  scene("b") { timeline { add("x") } }', '"x"', '"b"', "named("),
    ('timeline { remove("a")  add("a") { } }', '"a"', "not been added yet", "after its `add`"),
    ("timeline { add(3) }", "3", "must be a string", "named("),
    ('scene("a") { }', 'scene("a") { }', "has no duration", "duration: 3"),
    ('scene("a", 1) { }  scene("a", 1) { }', '"a"', "two scenes", "number them"),
    ('scene("a", 1) { scene("b", 1) { } }', 'scene("b", 1) { }', "inside another", "during"),
    ('scene("a", 1, enter: 2.5) { }', "2.5", "longer than", "shorten"),
    ('if $TIME_SEC > 0 { scene("a", 1) { } }', 'scene("a", 1) { }', "not reached here", "fixed"),
    ('if $TIME_SEC == 0 { scene("a", 1) { } }', 'scene("a", 1) { }', "no longer reached", "fixed"),
    ('scene("a", 1 + $TIME_SEC) { }', "1 + $TIME_SEC", "has changed", "fixed"),
    (
        "state a = [0, 0]\ntimeline { start { wait(1)  next a[0] = 1 }  next a[1] = 2  wait(a[1] + a[0]) }",
        "a",
        "read at 0 s, but `next a[0] = 1` on line 2 has already written it for 1 s",
        "`wait()`",
    ),
    (
        "state a = [0]\ntimeline { wait(1)  next a = [1]  wait(1) }\ntimeline { next a[0] = 2 }",
        "next a[0] = 2",
        "written at 0 s, but `next a = [1]` on line 2",
        "`wait()`",
    ),
]
CAPTURES = [
    ("let t = $TIME_SEC", "$TIME_SEC"),
    ("let t = random()", "random"),
    ("state s = 1  let half = s / 2  let t = [half]", "s"),
    ("prop p = 1  fn twice() { return 2 * p }  let t = twice()", "p"),
    ("let t = 0  if oscillator::saw() > 0.5 { t = 1 }", "oscillator::saw"),
    ("let u = $FRAME_INDEX  let t = () => u", "$FRAME_INDEX"),
]


def error_of(source, **options):
    with pytest.raises(ks.ScriptError) as caught:
        player = ks.compile(source).play(fps=10, pixels=False, **options)
        player.step()
        player.step()
    return caught.value


@pytest.mark.parametrize(("source", "blamed", "message", "hint"), MISTAKES, ids=[each[0] for each in MISTAKES])
def test_mistake(source, blamed, message, hint):
    error = error_of(source)
    assert error.span.text == blamed and message in error.message and hint in error.hint, str(error)


@pytest.mark.parametrize(("declarations", "cause"), CAPTURES)
def test_a_timeline_cannot_capture_what_varies(declarations, cause):
    error = error_of(f"{declarations}\ntimeline {{ add {{ show(t) }} }}")
    assert (error.line, error.span.text) == (2, "t") and error.message.endswith(f"made from `{cause}`")


def test_an_argument_that_varies_cannot_reach_a_timeline():
    assert "captures `seconds`" in error_of("fn hold(seconds) { timeline { wait(seconds) } }  hold(random())").message


def test_a_timeline_may_capture_what_stands_still_or_is_read_later():
    source = """
        state s = 1
        let half = @width / 2
        let later = () => s + $TIME_SEC
        for i in 0..2 { timeline { add(0) { show([i, half, later()]) }  wait(1) } }"""
    assert ks.compile(source).play(fps=10, size=(8, 8), pixels=False).seek(5).shown == ["[0, 4, 1.5]", "[1, 4, 1.5]"]


def test_each_timeline_has_a_runs_steps_and_all_together_a_frames():
    limits, loop = ks.Limits(steps=1000), "timeline { for i in 0..%d { }  wait(1) }"
    assert "more than 1,000 steps" in error_of(loop % 2000, limits=limits).message
    assert ks.compile(5 * (loop % 600)).play(limits=limits).settings.duration == 1
    assert "too many steps together" in error_of(20 * (loop % 600), limits=limits).message


def test_beats_are_counted_over_all_scenes(monkeypatch):
    monkeypatch.setattr("kinescript.runtime.film.planner.MAX_BEATS", 50)
    assert "beats" in error_of('for k in 0..9 { scene("\\(k)") { timeline { for i in 0..9 { wait(1) } } } }').message
