"""What scenes and the steps of timelines do."""

import pytest
from tiers import compare_tiers

import kinescript as ks


def play(source, **options):
    return ks.compile(source).play(**{"fps": 10, "size": (200, 100), "pixels": False, **options})


def shown(source, count, **options):
    player = play(source, **options)
    return [" ".join(player.step().shown) for _ in range(count)]


def warnings(source, count=1):
    player = play(source)
    for _ in range(count):
        player.step()
    return [(warning.span.text, warning.message) for warning in player.host.warnings]


def test_the_schedule_has_each_beat_with_its_times_and_its_place():
    source = """state x = 0.0
        scene("one", enter: 0.25) { timeline {
            start { wait(0.5)  next x = 1 }
            mark("here")
            pause(1)
            play(delayed(0.1, spring(0.4))) { next x = 2 }
        } }
        scene("two", duration: 0.51) { timeline { add("a", 2) { } } }"""
    schedule = play(source).schedule
    assert [(beat.kind, beat.name, beat.start, beat.end, beat.line, beat.scene) for beat in schedule] == [
        ("scene", "one", 0, 1.75, 2, "one"),
        ("wait", "", 0.25, 0.75, 3, "one"),
        ("mark", "here", 0.25, 0.25, 4, "one"),
        ("pause", "", 0.25, 1.25, 5, "one"),
        ("cut", "x", 0.75, 0.75, 3, "one"),
        ("play", "x", 1.25, 1.75, 6, "one"),
        ("scene", "two", 1.75, 136 / 60, 8, "two"),
        ("add", "a", 1.75, 136 / 60, 8, "two"),
    ]
    lengths = [beat.duration_span and beat.duration_span.text for beat in schedule]
    assert lengths == [None, "0.5", None, "1", None, "delayed(0.1, spring(0.4))", "0.51", "2"]


@pytest.mark.parametrize(
    ("source", "options", "duration"),
    [
        ('canvas { fps: 4 }  scene("a", 0.3) { }  scene("b", 0.3) { }', {"fps": 100}, 1),
        ('scene("a", 1) { }  timeline { wait(3) }', {}, 3),
        ('canvas { duration: 9 }  scene("a", 1) { }', {}, 9),
        ('scene("a", 1) { }', {"duration": 2}, 2),
        ('scene("a") { timeline { wait(1) }  timeline { start { wait(2) } } }', {}, 2),
        ("state x = 0  timeline { play(t => min(t / 2, 1)) { next x = 1 } }", {}, 2),
        ('fn body() { timeline { wait(0.5) } }  scene("a", body)  scene("b", 2, body)', {}, 2.5),
        ("timeline { }", {}, 5),
    ],
)
def test_the_length(source, options, duration):
    assert play(source, **options).settings.duration == duration


def test_a_scene_has_its_own_clocks_and_so_do_its_timers():
    source = """
        scene("a", 0.7) { }
        scene("b", 0.2) {
            after(0.05) { show(["timer", $TIME_SEC, $FILM_SEC]) }
            show([$TIME_SEC, $FRAME_INDEX, $DURATION, $DELTA_SEC, elapsedSeconds()])
        }"""
    assert shown(source, 10)[7:] == [
        "[0, 0, 0.2, 0, 0]",
        '["timer", 0.05, 0.75] [0.1, 1, 0.2, 0.1, 0.1]',
        "[0.2, 2, 0.2, 0.1, 0.2]",
    ]


def test_one_drawable_has_its_own_states_in_each_scene():
    source = """
        drawable counter { state n = 0  next n += 1  show(n) }
        scene("a", 0.2) { draw counter }
        scene("b", 0.2, enter: 0.1) { draw counter }"""
    assert shown(source, 4) == ["0", "1", "2 0", "1"]


def test_a_scene_that_is_leaving_takes_no_input():
    source = """
        scene("a", 0.2) { draw clickHandler { show("heard") } }
        scene("b", 1, enter: 1) { }"""
    clicks = [{"t": t, "type": "click", "x": 5, "y": 5} for t in (0.1, 0.3)]
    assert shown(source, 5, events=clicks) == ["", "heard", "", "", ""]


def test_later_scenes_see_what_earlier_timelines_wrote_but_not_what_was_cut_off():
    source = """
        state n = 1
        scene("a", 0.1) { timeline { next n += 1  wait(0.1)  next n *= 10  wait(1)  next n = 0 } }
        scene("b") { state own = n + 1  show([n, own])  timeline { wait(own / 100) } }"""
    assert (shown(source, 2)[1], play(source).settings.duration) == ("[20, 21]", pytest.approx(0.1 + 13 / 60))


def test_a_sort_is_written_as_the_plain_algorithm():
    source = """
        state a = [3, 1, 2]
        show(a)
        fn swap(i, j) { play(0.1) { next a[i] = a[j]  next a[j] = a[i] } }
        timeline {
            let original = a
            for end in 2..0 step -1 { for i in 0..end { if a[i] > a[i + 1] { swap(i, i + 1) } } }
            next a = array::push(a, original[0])
            wait(0.1)
        }"""
    assert shown(source, 3) == ["[1, 3, 2]", "[1, 2, 3]", "[1, 2, 3, 3]"]


def test_a_timeline_declares_states_for_what_it_adds():
    source = """
        timeline {
            for i in 0..2 {
                state x = 10.0 * i
                add(transition::cut()) { show([x, round(10 * elapsedSeconds())]) }
                play(ease::linear(0.2)) { next x += 2 }
            }
        }"""
    assert shown(source, 4) == ["[0, 0]", "[1, 1]", "[2, 2] [10, 0]", "[2, 3] [11, 1]"]


def test_a_block_is_drawn_with_the_dynamic_variables_of_its_step_and_of_its_frame():
    source = """
        dynamic var set = 0
        dynamic var live = $FRAME_INDEX
        timeline { set = 7  add(0) { show([set, live]) }  wait(1) }"""
    assert shown(source, 2) == ["[7, 0]", "[7, 1]"]


def test_remove_takes_every_block_of_a_name_and_add_brings_them_back():
    player = play(
        """timeline {
        for i in 0..2 { add("dots", 0) { draw::circle(10 + 20 * i, 10, 5) } }
        wait(0.1)  remove("dots", 0)  wait(0.1)  add("dots", 0)  wait(0.1)
    }""",
        pixels=True,
    )
    assert [list(player.step().pixels[10, [10, 30], 0]) for _ in range(3)] == [[0, 0], [255, 255], [0, 0]]


def test_a_thing_that_is_removed_while_it_enters_does_not_jump():
    player = play(
        """draw named("a", fill(black))
        timeline { start { add("a", transition::fade(ease::linear(1))) }
            wait(0.2)  remove("a", transition::fade(ease::linear(1))) }""",
        pixels=True,
    )
    levels = [255 - int(player.step().pixels[0, 0, 0]) for _ in range(13)]
    assert levels == pytest.approx([25.5 * min(k, 12 - k) for k in range(13)], abs=2)


def test_a_scene_may_add_what_is_named_outside_it():
    player = play(
        """draw named("logo", fill(black))
        scene("a", 0.1) { }  scene("b", 0.1) { timeline { add("logo", 0) } }  scene("c", 0.1) { }""",
        pixels=True,
    )
    assert [player.step().pixels[0, 0, 0] for _ in range(3)] == [255, 0, 0]


@pytest.mark.parametrize(
    ("first", "last", "halfway"),
    [
        ("0", "1.5", "0.75"),
        ("0", "2.0", "2"),
        ("[0.0, {y: 2.0, tag: #a}]", "[4, {y: 4, tag: #a}]", "[2, {y: 3, tag: #a}]"),
        ('{y: 2.0, label: "a"}', '{y: 4.0, label: "b"}', '{y: 4, label: "b"}'),
        ("{y: 2.0, id: 1}", "{y: 4.0, id: 2}", "{y: 4, id: 2}"),
        ("[2.0]", "[4.0, 1.0]", "[4, 1]"),
    ],
)
def test_what_travels_and_what_changes_at_once(first, last, halfway):
    source = f"state v = {first}  show(v)  timeline {{ play(ease::linear(0.2)) {{ next v = {last} }} }}"
    assert shown(source, 2)[1] == halfway


def test_a_count_stays_an_int():
    assert shown("state n = 1  for i in 0..n { show(i) }  timeline { play { next n = floor(2.5) } }", 1) == ["0 1"]


def test_a_number_sets_off_from_exactly_its_old_value():
    assert shown("state x = 0.1  show(x)  timeline { play { next x = 7.3 } }", 1) == ["0.1"]


def test_overlapping_moves_add_up_and_a_cut_ends_them():
    source = """
        state x = 0.0
        show(x)
        timeline {
            start { play(ease::linear(0.8)) { next x = 8 } }
            wait(0.1)
            start { play(ease::linear(0.2)) { next x = 28 } }
            wait(0.4)
            next x = -1
        }"""
    assert shown(source, 7) == ["0", "1", "12", "23", "24", "-1", "-1"]


def test_a_handlers_write_ends_the_travel_of_its_own_place_only():
    source = """
        state p = [0.0, 0.0]
        show([round(p[0]), round(p[1])])
        draw clickHandler { next p[0] = 50 }
        timeline { play(ease::linear(0.4)) { next p = [4.0, 8.0] } }"""
    click = {"t": 0.15, "type": "click", "x": 5, "y": 5}
    assert shown(source, 5, events=[click]) == ["[0, 0]", "[1, 2]", "[50, 4]", "[50, 6]", "[50, 8]"]
    assert play(source, events=[click]).seek(3).shown == ["[50, 6]"]


def test_a_count_that_was_meant_to_travel_is_warned_of():
    picture = "draw::circle(100 + 40 * cos(angle / 57), 50 + 40 * sin(angle / 57), 4)"
    ((place, message),) = warnings(f"state angle = 110  {picture}  timeline {{ play {{ next angle = 200 }} }}")
    assert place == "next angle = 200" and "`110.0`" in message


@pytest.mark.parametrize(
    "picture",
    [
        "draw::circle([10, 90, 20, 5, 60, 70, 80, 30][n], 50, 4)",
        "draw::circle(20 * n, 10 * n, 4)",
        "draw::circle(30 * (n % 3), 30 * (n \\ 3), 4)",
        'draw centered(text("\\(n)"))',
    ],
)
def test_a_true_count_is_not_warned_of(picture):
    assert warnings(f"state n = 0  {picture}  timeline {{ play {{ next n = 7 }} }}") == []


@pytest.mark.parametrize(
    ("source", "place", "words"),
    [
        ("timeline { wait(1)  wait() }", "wait()", "nothing to wait for"),
        ('state x = 0  scene("a", 1) { timeline { wait(2)  play { next x = 1 } } }', "play {", "dropped"),
        ("state x = 0  timeline { wait(1)  next x = 1 }", "next x = 1", "add a `wait`"),
        ("canvas { duration: 1 }  state x = 0  timeline { wait(2)  next x = 1 }", "next x", "lengthen"),
        ('scene("a") { state x = 0  timeline { wait(1)  next x = 1 } }  scene("b", 1) { }', "next x", "no frame"),
        ('for n in ["one"] { draw named(n, fill(red)) }  timeline { add("onne") }', '"onne"', "did you mean `one`"),
    ],
)
def test_warnings(source, place, words):
    ((text, message),) = warnings(source)
    assert text.startswith(place) and words in message


def test_hot_loops_in_a_film_are_compiled():
    source = """
        state lift = 0.0
        fn height(i) { return lift * i }
        scene("a", enter: 0.2) {
            for i in 0..300 { draw named("dot \\(i)", at(i, height(i) + $TIME_SEC * $DURATION, 2, 2, fill(red))) }
            timeline { start { add("dot 3") }  play(0.4) { next lift = height(2) + 1 } }
        }"""
    reports, _ = compare_tiers(source, frames=6)
    assert [report.is_native for report in reports] == [True]


def test_show_in_a_timeline_reports_at_its_moment():
    source = "timeline { for i in 0..9 { show(i)  wait(0.25) } }"
    assert shown(source, 6) == ["0", "", "", "1", "", "2"]
    assert play(source).seek(8).shown == ["3"]


def test_an_arrays_length_may_be_read_while_its_elements_have_later_writes():
    source = """
        state a = [0, 0]
        timeline { for i in 0..2 { start { wait(1)  play { next a[i] = 1 } }  wait(1 / length(a)) } }"""
    assert play(source).settings.duration == 2.5


def test_a_prop_starts_from_the_films_real_length():
    assert shown("prop half = $DURATION / 2  show(half)  timeline { wait(8) }", 1) == ["4"]
