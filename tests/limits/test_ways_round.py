"""Work is paid for in steps, what grows from frame to frame is stopped, and compiling is linear."""

import contextlib
import cProfile
import pstats
import tracemalloc

import pytest
from generated_programs import each
from tiers import compare_tiers

import kinescript as ks
from kinescript.compiler.emit.reuse import RECENT_UNITS
from kinescript.runtime.state import storage
from kinescript.syntax.incremental import RECENT_SEGMENTS

LONG = 'let s = string::pad("", 20000 + $FRAME_INDEX, "x")'
GRADIENT = "color::linear_gradient(0, 0, 1, 1, array::filled(100, [0.5, red]))"

# What comes first, a statement, and the fewest steps that it may cost.
PRICES = {
    "records": ("let v = 0", each("v = {a: v}", 50), 50),
    "arrays": ("let v = 0", each("v = [v, v, v, v]", 50), 50),
    "arrays between dead branches": ("let v = 0", each("v = [v] if i < 0 { v = [v] }", 50), 24),
    "drawables": ("let d = fill(red)", each("d = clip(d)", 50), 40),
    "captures": (each("let vN = $TIME_SEC", 120), f"let f = fn () {{ show([{each('vN', 120, ', ')}]) }}", 10),
    "states": ("", each("state sN = 0", 10), 30),
    "followers": ("", each("let vN = follow(N, spring())", 10), 30),
    "noise": ("let n = 0.5", each("n = simplex(n, n)", 20), 20),
    "dynamic variables": (each("dynamic var dN = 0", 240), "d0 = i", 20),
    "parameters": (f"let fs = [fn ({each('pN: 0', 200, ', ')}) {{ }}]", "fs[0](p199: 1)", 50),
    "props while measuring": (
        each("prop pN = 0", 640) + " drawable d { p1 = 1 measurement 1, 1 }", "let size = measure(1, 1, d)", 10,
    ),
    "a long literal": (LONG, f'let same = s == "{"x" * 20000}"', 600),
    "a long tag": ("", f'let s = string::join([#{"x" * 9600}])', 600),
    "gradients": (f"let g = {GRADIENT} let h = {GRADIENT}", "let same = g == h", 100),
    "curves": ('let c = delayed(1, fcurve("|l1,1|[100]"))', "let same = c == c", 100),
    "path data": ("", 'let n = path::length("M0 0h\\(i)")', 50),
    "tracking": ("", 'draw::text("a", tracking: i + 1)', 16),
}  # fmt: skip


@pytest.mark.parametrize("name", PRICES)
def test_work_is_paid_for(name):
    before, statement, least = PRICES[name]

    def steps(passes):
        player = ks.compile(f"{before}\nfor i in 0..{passes} {{ {statement} }}").play(pixels=False)
        player.step()
        return player.steps_taken

    assert steps(10) - steps(0) >= 10 * least


@pytest.mark.parametrize("wrap", ["rotated(1, d)", "clip(d)", "at(1, 1, 9, 9, d)", "layer(d)", "mask(fill(red), d)"])
def test_a_display_list_has_no_more_rows_than_steps(wrap):
    player = ks.compile(f"let d = fill(red) for i in 0..50 {{ d = {wrap} }} for i in 0..50 {{ draw d }}").play(
        pixels=False
    )
    assert len(player.step().display_list.commands) <= 1.4 * player.steps_taken


ALL = "prop all = [] "
KEEPS = "from frame to frame"
GROWING = {
    "a prop": (ALL + "on_frame { all = [all, array::filled(999, 0)] }", KEEPS),
    "pushes": (ALL + "on_frame { for i in 0..999 { all = array::push(all, i) } }", KEEPS),
    "a state": ("state all = [] next all = [all, array::filled(999, 0)]", KEEPS),
    "copies": (ALL + "let r = array::filled(999, 0) on_frame { let q = r q[0] = 1 all = [all, q] }", KEEPS),
    "closures": ("prop f = sqrt on_frame { for i in 0..99 { let g = f f = fn () { return g } } }", KEEPS),
    "strings": (ALL + 'on_frame { all = [all, string::pad($FRAME_INDEX, 9999, "😀")] }', KEEPS),
    "curves": (ALL + 'on_frame { all = [all, curve::shift(fcurve("|l1,1|[99]"), $TIME_SEC)] }', KEEPS),
    "constants": (each("let cN = array::filled(9000, N)", 20), KEEPS),
    "blocks": (ALL + "on_init { all = [all, array::filled(9000, 0)] } " * 20, KEEPS),
    "timers": ("fn f() { } on_frame { for i in 0..9 { after(1e9, f) } }", "timers are waiting"),
    "timers that multiply": ("fn f() { after(0.01, f) after(0.01, f) } on_init { f() }", "fall in one frame"),
    "animations": (
        "state x = 0 draw::circle(x) every(0.01, fn () { animate(fn (t) { return 0 }, fn () { next x += 1 }) })",
        "running at once",
    ),
    "a follower": ("let v = follow($FRAME_INDEX, ease::in(1e9))", "running at once"),
    "a follower of a table": ("let v = follow([array::filled(999, $TIME_SEC)], ease::in(1e9))", "steps in one run"),
}


@pytest.mark.parametrize("name", GROWING)
def test_what_grows_is_stopped(name):
    script, message = GROWING[name]
    sketch, limits = ks.compile(script), ks.Limits(steps=20_000, stored=40_000, events=5)
    tracemalloc.start()
    try:
        with pytest.raises(ks.ScriptError, match=message):
            player = sketch.play(pixels=False, native=False, limits=limits)
            for _ in range(300):
                player.step()
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_large_value_that_stays_the_same_is_counted_once(monkeypatch):
    counted, count = [], storage.count_elements
    monkeypatch.setattr(storage, "count_elements", lambda value, seen: counted.append(len(value)) or count(value, seen))
    script = "let table = array::filled(20000, 0) for i in 0..9999 { }"
    player = ks.compile(script).play(pixels=False, limits=ks.Limits(stored=40_000))
    for _ in range(9):
        player.step()
    assert len(counted) > 3
    assert counted.count(20_000) == 1


LONG_SCRIPTS = {
    "constants": lambda n: each("let vN = N", n),
    "params": lambda n: each("param vN = N", n),
    "states": lambda n: each("state vN = N", n),
    "functions": lambda n: each("fn fN() { return N }", n),
    "loops": lambda n: each("for i in 0..2 { }", n),
    "branches": lambda n: each("if $TIME_SEC == N { }", n, " else "),
    "arguments": lambda n: f"let a = [1] a[0] = 2 fn f({each('pN', n, ',')}) {{ }} f({each('a', n, ',')})",
    "params of a prop": lambda n: (
        f"prop p = 1 let c = 1 fn g() {{ {'show(c) ' * n} show(p) }} {each('param qN = g()', n)}"
    ),
}


@pytest.mark.parametrize("name", LONG_SCRIPTS)
def test_compiling_is_linear(name):
    def calls(count):
        RECENT_SEGMENTS.clear()  # The shorter script would reuse what the longer one compiled.
        RECENT_UNITS.clear()
        with cProfile.Profile() as profile, contextlib.suppress(ks.ScriptError):
            ks.compile(LONG_SCRIPTS[name](count)).play(pixels=False)
        return pstats.Stats(profile).total_calls

    calls(1)  # For the imports.
    assert calls(240) < 4.2 * calls(60)


def test_a_built_in_that_native_code_cannot_follow_is_not_compiled():
    (report,), last = compare_tiers(
        'let a = [] for i in 0..50 { a = fcurve("M0 L1,\\(i)")(1) } show(a)', compiles=False
    )
    assert not report.is_native
    assert last[0] == ["49"]
