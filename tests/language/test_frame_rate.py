"""What must come out the same at any frame rate."""

import pytest
from tiers import compare_tiers

import kinescript as ks

RATES = [1, 7, 24, 50, 60]
CLICKS = [{"t": t, "type": "click", "x": 1, "y": 1} for t in (0.31, 0.32, 0.5, 0.5, 1.0)]


def shown_at_two_seconds(source, **options):
    """What the frame at 2 s shows, which must be the same at every rate."""
    sketch = ks.compile(source)
    first, *others = (sketch.play(fps=fps, pixels=False, **options).seek(2 * fps).shown for fps in RATES)
    assert others == [first] * len(others)
    return first


@pytest.mark.parametrize(
    "calls",
    [
        "every(0.1, roll)",
        "after(0.25, fn () { for i in 0..5 { after(0.125 * (i \\ 2), roll) } })",
        "draw clickHandler(roll)",
        "on_input_pointer_down { roll() }",
        "every(0.3, fn () { animate(spring(), roll) })",
        "during(0.41, 0.42, fn (t, left) { every(0.002, roll) })",
    ],
)
def test_random_in_an_event(calls):
    source = (
        f"prop rolls = [] fn roll() {{ rolls = array::push(rolls, random()) }} {calls} for r in rolls {{ show(r) }}"
    )
    rolls = shown_at_two_seconds(source, events=CLICKS)
    assert len(set(rolls)) == len(rolls) >= 4
    assert rolls != shown_at_two_seconds(source, events=CLICKS, seed=1)


@pytest.mark.parametrize(
    "source",
    [
        "state n = 0 every(0.7, fn () { next n += 1 }) for i in 0..n { state x = random() show(x) }",
        "for i in 0..2 { during(0.5 + i / 3, 9, fn (t, left) { state x = random() show(x) }) }",
    ],
)
def test_random_in_a_state_that_an_event_or_a_scene_brings_into_reach(source):
    assert len(set(shown_at_two_seconds(source))) == 2


@pytest.mark.parametrize(
    ("scenes", "times"),
    [
        ("during(0.101, 0.109, fn (t, left) { after(0.002, note) after(0.009, note) })", [103]),
        ("during(0.101, 0.108, fn (t, left) { every(0.003, note) })", [104, 107]),
        ("during(0.101, 1.5, fn (t, left) { after(0, note) every(0.6, note) })", [101, 701, 1301]),
        ("during(1, 1.001, fn (t, left) { after(0, note) })", [1000]),
        ("during(0.1, 0.3, fn (t, left) { during(0.003, 0.005, fn (t, left) { after(0.001, note) }) })", [104]),
        ("drawable d() { after(0.001, note) } during(0.101, 0.103, fn (t, left) { draw centered(d()) })", [102]),
        ("fn f(t, left) { after(0, note) } for i in 1..3 { during(i / 999, i / 998, f) }", [1, 2]),
    ],
)
def test_the_timers_of_a_scene(scenes, times):
    source = f"prop times = [] fn note() {{ times = array::push(times, $TIME_MS) }} {scenes} show(times)"
    assert shown_at_two_seconds(source) == [str(times)]


def test_what_goes_out_of_reach_between_two_frames_starts_afresh():
    source = """state on = false state count = 0 every(0.15, fn () { next on = true })
        if on { after(0.001, fn () { next on = false next count += 1 }) } show(count)"""
    assert shown_at_two_seconds(source) == ["13"]


def test_a_hot_loop_of_scenes_goes_native():
    source = """prop sum = 0.0 show(sum)
        for i in 0..400 { during(i / 40, i / 40 + 0.004, fn (t, left) { after(0.001, fn () { sum += random() }) }) }"""
    reports, last = compare_tiers(source, frames=8)
    assert reports and not any(report.reason for report in reports)
    assert last[0] != ["0"]


@pytest.mark.parametrize("fps", [5, 24, 60])
@pytest.mark.parametrize("effect", ["", "effect::filter::brightness(1)"])
def test_a_trail_does_not_build_up(fps, effect):
    shapes = f'draw::rect(0, 0, 40.5, 20, black, opacity: 0.2) draw::circle(20, 28, 6, "#08f8") {effect}'
    trailed, plain = (
        ks.compile(f"draw layer(drawable {{ {shapes} }}, trail: {trail})").play(fps=fps, size=(48, 40)).seek(fps).pixels
        for trail in (0.25, 0)
    )
    assert trailed[8, 8, 0] == 204
    assert abs(trailed.astype(int) - plain).max() <= 1


@pytest.mark.parametrize("fps", [4, 60])
def test_a_translucent_trail_halves_in_its_half_life(fps):
    source = "draw layer(drawable { if $TIME_SEC <= 0.5 { draw fill(srgb(0, 0, 0, 0.8)) } }, trail: 0.25)"
    assert ks.compile(source).play(fps=fps, size=(8, 8)).seek(fps).pixels[4, 4, 0] == 204
