"""Which tier runs a loop never changes a value, an error or a step count."""

import gc
import math
import wave
import weakref

import mixed_programs
import numpy as np
import pytest
from generated_programs import EVENTS, program
from tiers import compare_tiers

import kinescript as ks
from kinescript.jit.marshal import callbacks
from kinescript.jit.marshal.handles import HandleTable
from kinescript.jit.marshal.packed import PackedArray
from kinescript.jit.policy import controller, entry
from kinescript.library.drawing import text
from kinescript.runtime.state.storage import count_elements

GOES_NATIVE = {
    "nested ranges": "let s = 0 for i in 0..30 { for j in 20..0 step -1 { s += i * j % 7 * 0.5 } } show(s)",
    "while": "let n = 27 let count = 0 while count < 500 { n = n % 2 == 0 ? n \\ 2 : 3 * n + 1 count++ } show(n)",
    "records": """prop ps = array::generate(200, fn (i) { return {x: i, v: 0, tint: i % 2 == 0 ? "red" : "#0f8"} })
        on_frame { for i, p in ps { ps[i].v += 9.8 * $DELTA_SEC ps[i].x = (p.x + ps[i].v) % $WIDTH } }
        for p in ps { draw::circle(x: p.x, color: p.tint) }""",
    "points": """fn star(r) { let p = [] for k in 0..10 { p = array::push(p, [cos(k) * r, k]) } return p }
        for i in 0..40 { draw::polygon(points: star(i)) }""",
    "map and filter": """state ps = array::generate(300, fn (i) { return {x: i, y: 1} })
        next ps = array::map(array::filter(ps, fn (p) { return p.x > 1 }), fn (p) { return {x: p.x - 0.5, y: p.y} })
        draw::polyline(ps) show(array::sum(array::map(ps, fn (p) { return p.x })))""",
    "curves": """for i in 0..200 { let t = i / 200
        draw::circle(fcurve("M0 C0.2,0 0.2,1 0.6,1")(t), delayed(t, spring())($TIME_SEC), ease::out(1)(t)) }""",
    "keys": """state on = false every(0.1, fn () { animate(spring(), fn () { next on = !on }) })
        for v in range(0, 200) key v * 3 { draw::rect(x: on ? v : -v, width: random()) }""",
    "grids": """prop g = array::generate(20, fn (y) { return array::generate(20, fn (x) { return x * y % 2 }) })
        on_frame { let h = g for y in 0..20 { for x in 0..20 { h[y][x] = g[x][(y + 1) % 20] + 1 } } g = h } show(g)""",
    "drawables": "for i in 0..100 { draw at(i, 0, 9, 9, clip(inset(1, drawable { draw fill(gray(@width / 9)) }))) }",
    "boxes in flight": """state on = false every(0.2, fn () { animate(spring(), fn () { next on = !on }) })
        for i in 0..200 { draw at(i, 0, on ? 9 : 3, 9, fill(on ? white : "#f80")) }""",
    "colours of both kinds": """prop tints = array::generate(40, fn (i) { return [red, "#f80", "navy"][i % 3] })
        for i in 0..200 { let c = i % 2 == 0 ? white : "teal" if i % 3 == 0 { c = tints[i % 40]
            tints[(i + 1) % 40] = c }
            draw::circle(i, color: c) draw::rect(color: "hsl(\\(i % 9), 70%, 50%)") } show(tints)""",
    "slices and ranges": """prop trails = array::filled(40, array::filled(12, [0.5, 0.5]))
        for i in range(0, 40) { for k in range(i % 2, 2) {
            trails[i] = array::push(array::slice(trails[i], -11, 99), [i / 2, $TIME_SEC])
            draw::polyline(trails[i]) } }""",
    "tags": "for i in 0..200 { switch [#a, #b][i % 2] { case #a: draw::circle(i) default: draw::rect(i) } }",
    "input": "for i in 0..200 { draw::circle(input::pointer::state::get_x() + oscillator::saw(phase: i / 200)) }",
    "labels": """for i in 0..200 { let name = ["a", "bc"][i % 2] + "\\(i % 7) \\(i > 9) \\(#t)"
        draw::text("\\(name): \\(format($TIME_SEC * 1000 + i % 3, 1, ","))", i, size: 9 + i % 2, max_width: 40) }""",
    "rounded labels": "for i in 0..400 { draw::text(format((i - 200) / 40 + $TIME_SEC * 1e-4, 1) + format(i / 8, 2)) }",
    "cards": """drawable card(n) {
            state charge = n / 100 state count = 0 state at = {x: n, on: false}
            __fontSize = 10 + n % 3
            tick(fn (dt) { next charge = (charge + dt) % 1 if n % 5 == 0 { for k in 0..n % 3 { next count += 1 } } })
            if charge > 0.5 { next at.on = !at.on }
            draw fill(at.on ? red : blue, corner_radius: elapsedSeconds())
            draw inset(2, centered(text("\\(count) of \\(floor(10 * charge))")))
            draw multiline("Card \\(n)") draw clickHandler(fn () { next count = 0 })
        }
        for i in 0..60 { draw at(i, 0, 30, 30, centered(card(i))) }""",
    "a return": """fn first_over(n) { for i in 0..900 { for j in 0..2 { if i * j > n { return [i, j] } } } return -1 }
        show(first_over(300 + $FRAME_INDEX * 150))""",
    "closures in an array": """fn adder(by) { return fn (x) { return x + by } }
        let fs = [adder(1), sin, adder(0.5), spring()]
        for i in 0..200 { draw::circle(fs[i % 4](i)) }""",
    "values of several kinds": """
        prop things = array::generate(200, fn (i) { return [#dot(i), #box(i, 2.5), #none][i % 3] })
        let last = __unit
        for i, thing in things { switch thing {
            case #dot(x): things[i] = #box(x, x) case #box(x, w): last = {x: x * w} default: last = i } }
        show([last, things])""",
    "fields by name": """let counts = {a: 0, b: 0.5} for i in 0..200 { let name = ["a", "b"][i % 2]
        counts[name] += record::get({a: 2}, name, 1) } show(counts)""",
    "strings that are kept": """prop names = array::filled(200, "")
        for i in 0..200 { names[i] = i % 3 == 0 ? "none" : string::pad(string::upper("n\\(i + $FRAME_INDEX)"), 70) }
        for name in names { if name != "none" { show(length(name)) draw::text(string::slice(name, -3)) } }""",
    "keys that are made": 'for i in 0..200 key "item \\(i)" { draw::circle(random()) }',
    "paths": """
        let route = path::from_points([[0, 0], [9, $TIME_SEC], [-20, 5], [-30, 5]], smooth: $FRAME_INDEX % 2 == 0)
        for i in 0..200 { let p = path::point(route, i / 199) draw::circle(p[0], p[1], path::angle(route, i / 199))
            draw::path("M0 0 H\\(i % 5)", x: path::length(route) + path::bounds(route).width) }""",
    "letters": """for i in 0..20 { for letter in text::layout("Wave \\($FRAME_INDEX)", 9 + i % 2).glyphs {
        if letter.text != " " { draw::path(letter.path, x: letter.x) } } }""",
    "sorting": """let dots = array::generate(300, fn (i) { return {n: i, z: (i * 7 + $FRAME_INDEX) % 11} })
        show(array::sort(dots, by: fn (dot) { return dot.z }, descending: true))
        show(array::sort(array::map(dots, fn (dot) { return dot.n % 2 == 0 ? dot.z : dot.z / 2 })))""",
    "a column of mapped rows": """draw column(array::map(range(0, 60), fn (i) {
        return i % 9 == 0 ? sized(1, 4, fill(red))
            : row([sized(i, 9, fill(blue)), text("Row \\(i)")], align: "end") }))""",
    "arrays in records": """let long = array::filled(30, "a")
        prop dots = array::generate(40, fn (i) { return {x: i, trail: [], more: i % 3 == 0 ? [long] : i} })
        for i, dot in dots { dots[i].trail = array::push(array::slice(dot.trail, -(i % 20)), [dot.x, $TIME_SEC]) }
        dots[3].trail[0][1] = 9
        for dot in array::sort(dots, by: fn (dot) { return "\\(dot.x)" }) { draw::polyline(dot.trail) } show(dots)""",
    "many stops": """for i in 0..40 { let stops = array::generate(12, fn (k) { return [k / 11, gray(i / 40)] })
        draw::rect(color: color::linear_gradient(0, 0, $TIME_MINUTE * 0, 9, stops)) }""",
    "a long column of panels": "drawable panel(inner) { draw inset(2, inner) } for i in 0..9 { draw column(["
    + ", ".join(["panel(panel(fill(red)))", 'text("a")', "sized(i, 2, fill(blue))"] * 5)
    + "]) }",
    "measured cards that tick": """drawable card(i) { state age = 0.0 tick(fn (dt) { next age += dt * i })
        measurement 9 + age, 9 draw fill(red) }
        draw column(array::generate(100, card))""",
    "scenes": "for i in 0..200 { during(i / 900 - 0.1, 9, fn (t, left) { draw::circle(t, elapsedSeconds()) }) }",
    "an untaken branch": 'for i in 0..200 { if i > 500 { show("\\(i)") } draw::circle(i) }',
}
FAILS_LATE = {
    "zero": ("show(1) for i in 0..200 { draw::circle(1 / (i + 4 - $FRAME_INDEX)) }", "division by zero"),
    "overflow": ("let n = 1 for i in 0..200 { n = n * ($FRAME_INDEX < 4 ? 1 : 2) }", "too large for an int"),
    "domain": ("for i in 0..200 { let r = sqrt(3 - $FRAME_INDEX) }", "no real result"),
    "index": ("let a = [1, 2, 3, 4] for i in 0..200 { a[$FRAME_INDEX] += 1 }", "outside an array"),
    "infinity": ("for i in 0..200 { draw::circle(4e307 * ($FRAME_INDEX + 1)) }", "not finite"),
    "key": ("for i in 0..200 key i % (203 - $FRAME_INDEX) { }", "is repeated"),
    "steps": ("for i in 0..200 { for j in 0..$FRAME_INDEX * 30 { } }", "steps"),
    "colour": ('for i in 0..200 { let c = $FRAME_INDEX < 4 ? red : "rde" draw::circle(color: c) }', "not a colour"),
    "sorting": ("for i in 0..200 { let a = array::sort([2, $FRAME_INDEX < 4 ? 1 : true]) }", "only numbers or strings"),
    "a callback": ('for i in 0..200 { let s = string::pad(i, 3, $FRAME_INDEX < 4 ? "0" : "00") }', "one character"),
    "depth": ("fn f(n) { return n == 0 ? 0 : f(n - 1) } show(f($FRAME_INDEX < 4 ? 190 : 210))", "more than 200 deep"),
    "pop": ("for i in 0..200 { if $FRAME_INDEX < 4 { transform::push() } transform::pop() }", "no saved transform"),
}


@pytest.mark.parametrize("name", GOES_NATIVE)
def test_hot_loops_go_native(name):
    reports, last = compare_tiers(GOES_NATIVE[name], frames=6)
    assert not isinstance(last, str), last
    assert reports
    assert [report.reason for report in reports if not report.is_native] == []


@pytest.mark.parametrize("name", FAILS_LATE)
def test_an_error_in_native_code_is_the_baseline_tiers(name):
    source, message = FAILS_LATE[name]
    reports, last = compare_tiers(source, limits=ks.Limits(steps=20_000))
    assert message in last
    assert not reports[0].is_native  # It had been, and bailed.


@pytest.mark.parametrize("seed", range(16))
def test_generated_programs(seed):
    gets_hot = seed not in (5, 7, 11)  # These fail in their first frame.
    compare_tiers(program(seed), frames=6, events=EVENTS, limits=ks.Limits(steps=100_000), compiles=gets_hot)


@pytest.mark.parametrize("seed", range(8))
def test_generated_programs_with_values_of_many_kinds(seed):
    _, last = compare_tiers(mixed_programs.program(seed))
    assert not isinstance(last, str), last


@pytest.mark.parametrize("operator", ["+", "-", "*", "/", "%", "\\", "<", "=="])
def test_awkward_numbers(operator):
    """Each pair runs in a frame of its own, so that one that bails hides no other."""
    numbers = "[0, -0.0, 3, -7, 0.1, -2.5, 1e-20, -1e-20, 1e17, 9007199254740991, -4611686018427387904.0, 1e308]"
    largest = "1e9" if operator in "*\\/" else "1e300"
    source = f"""let numbers = {numbers}
        let a = numbers[$FRAME_INDEX % 12] let b = numbers[$FRAME_INDEX \\ 12 % 12] let result = 0 {operator} 1
        if b != 0 && abs(a) + abs(b) < {largest} && !(abs(a / b) > 1e18) {{
            for i in 0..130 {{ result = a {operator} b }}
        }}
        show(result) if {"false" if operator in "<==" else "true"} {{ draw::circle(result) }}"""
    reports, _ = compare_tiers(source, frames=144)
    assert reports


def test_a_loop_that_is_not_compiled_says_why_and_where():
    (report,), _ = compare_tiers(
        "for i in 0..200 {\n let guests = presence([i], fn (n) { return n }, spring()) }", compiles=False
    )
    assert not report.is_native
    assert "presence" in report.reason
    assert str(report.place).startswith("<script>:2:")


def test_the_baseline_tier_can_do_anything_with_a_packed_array():
    source = """prop a = array::generate(200, fn (i) { return {n: i} })
        on_frame { for i in 0..200 { a[i].n += 1 } }
        let b = a b[0].n = 0.5 b[1] = "text" let c = a c[2].n = -1 c = array::push(c, 1)
        show([a[0], b[0], b[1], c[2], a[2], length(c), array::slice(array::reverse(a), 0, 2), a == a, a == c])
        show(array::sort(a, fn (r) { return -r.n })[0])"""
    compare_tiers(source)
    player = ks.compile(source).play(pixels=False)
    for _ in range(20):
        player.step()
        player.jit.wait()
    assert isinstance(player._engine.run.props["a"], PackedArray)


def test_a_list_that_is_written_between_native_reads_is_read_afresh():
    source = """let a = array::filled(200, 1)
        for round in 0..3 { a[round] = 5 let s = 0 for v in a { s += v } show(s) }"""
    assert compare_tiers(source, frames=140)[1][0] == ["204", "208", "212"]


@pytest.mark.parametrize("use", ["c == red", "red == c", 'c == "red"', "[c] == [red]", 'length("\\(c)") > 3', "c == d"])
def test_a_value_that_is_sometimes_a_colour_is_not_taken_for_one(use):
    source = f"""let n = 0 for i in 0..200 {{
        let c = i % 2 == 0 ? red : "red" let d = i % 3 == 0 ? red : "red" if {use} {{ n += 1 }} }} show(n)"""
    reports, last = compare_tiers(source)
    assert reports
    assert 0 < int(last[0][0]) < 200


ONCE_DISAGREED = {
    "an aliased dynamic variable": """dynamic var a = array::filled(20, 0)
        let s = 0 for i in 0..200 { a[0] = 1 let b = a a[0] = 2 s += b[0] } show(s)""",
    "the next value of a measured state": """drawable d() {
        state s = 3 let n = 0 for i in 0..200 { if next s == 3 { n += 1 } } measurement n, 1 }
        show(measure(9, 9, d()).width)""",
    "a range that ends at the largest int": """let s = -1 let m = 9223372036854775807
        for i in m - 200..=m { s += 1 } show(s)""",
    "rows that come back shared": """let g = array::filled(20, array::filled(20, 0)) g[0][0] = 1 g[1][0] = 1
        for i in 0..200 { let row = g[2] g[0] = row g[1] = row } g[0][0] = 9 show(200 + g[1][0])""",
    "a delayed function of known time": """let late = delayed(1, fn (t) { return t })
        let n = 0 for i in 0..200 { n += late(2) } show(n)""",
    "writes while measured": """prop seen = 0 state n = 0 next n = 200
        drawable d() { seen += 1 next n += 1 measurement next n, seen }
        let total = 0 for i in 0..200 {
            let size = measure(1, 1, centered(d())) total += size.width - 201 + size.height }
        show(total + seen)""",
    "a file in an untaken branch": 'let n = 0 for i in 0..200 { n += i > 500 ? data("none.json") : 1 } show(n)',
}


@pytest.mark.parametrize("name", ONCE_DISAGREED)
def test_corners(name):
    bails = name in (
        "the next value of a measured state",
        "a range that ends at the largest int",
        "writes while measured",
    )
    assert compare_tiers(ONCE_DISAGREED[name], compiles=not bails)[1][0] == ["200"]


@pytest.mark.parametrize(
    ("source", "limits", "message"),
    [
        (
            "let row = array::filled(1000, 1) prop a = [] a = array::generate(300, fn (i) { return row })",
            {"stored": 30_000},
            None,
        ),
        (
            "prop a = [] a = array::generate(1000 * $FRAME_COUNT, fn (i) { return {x: i} })",
            {"stored": 30_000},
            "keeps more",
        ),
        (
            "let a = array::filled(5000, 0) for i in 0..50 * $FRAME_COUNT { let b = a a[0] = i }",
            {"steps": 100_000},
            "copies",
        ),
    ],
)
def test_limits_are_met_alike(source, limits, message):
    _, last = compare_tiers(source, frames=14, limits=ks.Limits(**limits))
    assert message in last if message else not isinstance(last, str)


@pytest.mark.parametrize("write", ["a[0] += 1", "a = array::push(a, 1)"])
def test_taking_turns_with_the_baseline_tier_counts_as_no_copy(write, monkeypatch):
    monkeypatch.setattr(entry, "MAX_SLOW_ENTRIES", math.inf)
    source = f"""let a = array::filled(10_000, 0)
        for i in 0..90 {{ let uncompiled = fcurve("M0 L1,\\(i % 2)") for j in 0..50 {{ a[j] += 1 }} {write} }}
        for i in 0..30 {{ let uncompiled = fcurve("M0 L1,\\(i % 2)") let b = a a[0] = i }} show(a[1])"""
    reports, last = compare_tiers(source, limits=ks.Limits(steps=100_000))
    assert any(report.is_native for report in reports)
    assert last[0] == ["90"]


KEEPS_WHAT_IS_SHARED = {
    "one long string": """let words = string::pad("a", 900000) prop groups = []
        on_frame { groups = array::push(groups, array::generate(30, fn (i) { return {x: i, s: words} })) }""",
    "slices of a grid": """prop pages = []
        let grid = array::generate(200, fn (i) { return array::filled(200, i + $FRAME_INDEX) })
        pages = array::generate(99, fn (i) {
            let uncompiled = fcurve("M0 L1,\\(i)") return array::slice(grid, i) })""",
    "a row of each frame's grid": """prop rows = []
        let grid = array::generate(200, fn (i) { return array::filled(200, i + $FRAME_INDEX) })
        rows = array::push(rows, array::slice(grid, 0, 1)) let uncompiled = fcurve("M0 L1,\\($FRAME_INDEX)")""",
    "a history of a grid": """prop history = []
        prop grid = array::generate(200, fn (i) { return array::filled(200, i) })
        on_frame { for x in 0..200 { grid[$FRAME_INDEX][x] += 1 } history = array::push(history, grid) }""",
}


@pytest.mark.parametrize("name", KEEPS_WHAT_IS_SHARED)
def test_what_the_baseline_tier_shares_does_not_fill_the_store(name, monkeypatch):
    monkeypatch.setattr(entry, "MAX_SLOW_ENTRIES", math.inf)
    player = ks.compile(KEEPS_WHAT_IS_SHARED[name]).play(pixels=False, limits=ks.Limits(stored=1_000_000))
    for _ in range(60):
        player.step()
        player.jit.wait()
    assert player.jit.reports()
    assert count_elements(player._engine.run.props, set()) < 500_000


def test_an_unfinished_walk_over_a_packed_array_can_be_collected():
    """As when Ctrl-C leaves one in a traceback."""
    player = ks.compile("prop a = [] a = array::generate(5000, fn (i) { return {x: i} })").play(pixels=False)
    for _ in range(4):
        player.step()
        player.jit.wait()
    (packed,) = player._engine.run.props.values()
    assert type(packed) is PackedArray
    walk = iter(packed)
    cycle = [walk]
    cycle.append(cycle)
    assert next(walk) == {"x": 0}
    del walk, cycle
    gc.collect()
    assert packed[4999] == {"x": 4999}


def test_sound_is_heard_afresh_in_each_frame(tmp_path):
    with wave.open(str(tmp_path / "sweep.wav"), "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(np.linspace(0, 150, 48_000) ** 2)).astype("<i2").tobytes())
    source = """canvas { audio: "sweep.wav" } let total = 0 for i in 0..200 {
        total += audio::detect::get_spectrum()[i * 6] + audio::bands(8)[i % 9] + audio::detect::get_band_level(i, 900) }
        show(total)"""
    reports, last = compare_tiers(source, folder=tmp_path)
    assert [report.is_native for report in reports] == [True]
    assert float(last[0][0]) > 1


@pytest.mark.parametrize("name", ["strings that are kept", "letters", "paths", "arrays in records"])
def test_objects_may_be_forgotten_between_any_two_entries(name, monkeypatch):
    monkeypatch.setattr(HandleTable, "is_overfull", lambda _: True)
    reports, _ = compare_tiers(GOES_NATIVE[name], frames=6)
    assert any(report.is_native for report in reports)


def test_a_loop_is_compiled_only_if_enough_frames_are_left():
    def goes_native(end):
        player = ks.compile("for i in 0..10 { draw::circle(i) }").play(pixels=False)
        player.jit.expect_end(end)
        for _ in range(30):
            player.step()
            player.jit.wait()
        return [report.is_native for report in player.jit.reports()]

    assert (goes_native(end=60), goes_native(end=60_000)) == ([], [True])


def test_an_interrupt_during_a_callback_is_not_lost(monkeypatch):
    source = 'for i in 0..300 { draw::text("n \\(i + $FRAME_INDEX * 300)") }'
    player, baseline = (ks.compile(source).play(pixels=False, native=on) for on in (True, False))
    for _ in range(4):
        player.step()
        player.jit.wait()
    assert player.jit.reports()[0].is_native

    def interrupt(*arguments):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(text, "labels_of", interrupt)
    with pytest.raises(KeyboardInterrupt):
        player.step()
    labels = [[label.glyphs for label in frame.display_list.resources] for frame in (player.step(), baseline.seek(4))]
    assert labels[0] == labels[1]


def test_an_interrupt_just_after_a_callback_has_answered_is_not_lost(monkeypatch):
    interrupts, serve = [], callbacks._serve

    def serve_and_interrupt(fill, objects):
        def answer(entry):
            fill(entry)
            if interrupts:
                raise interrupts.pop()

        return serve(answer, objects)

    monkeypatch.setattr(callbacks, "_serve", serve_and_interrupt)
    player = ks.compile('for i in 0..300 { draw::text("n \\(i + $FRAME_INDEX * 300)") }').play(pixels=False)
    for _ in range(4):
        player.step()
        player.jit.wait()
    interrupts.append(KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        player.step()
    assert player.step().index == 4


def test_an_edit_frees_the_old_code_unless_it_fails():
    source = "for i in 0..5000 { draw::circle(i) }"
    player = ks.compile(source).play(pixels=False)
    for _ in range(4):
        player.step()
        player.jit.wait()
    (code,) = (weakref.ref(each) for loop in player.jit._entries.values() for each in loop._variants)
    with pytest.raises(ks.ScriptError):
        player.reload(ks.compile("show(1 / (0 * $FRAME_INDEX))"))
    assert [report.is_native for report in player.jit.reports()] == [True]
    player.reload(ks.compile("show(1)"))
    assert code() is None


def test_a_loop_that_was_never_timed_in_the_baseline_tier_can_still_back_off():
    loop = entry.JitEntry(None, controller._region_of_call(0, None), {})
    for _ in range(entry.MAX_SLOW_ENTRIES + 1):
        loop._check_speed(seconds=0.001, steps=100)
    assert "costs more than it saves" in loop.report.reason
