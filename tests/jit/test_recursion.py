"""Functions and drawables that call themselves go native, with no loop around them."""

import threading

import pytest
from tiers import compare_tiers

import kinescript as ks
from kinescript.jit.errors import UNSETTLED
from kinescript.jit.translate import region

RECURSIVE = {
    "numbers": "fn fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) } show(fib(10 + $FRAME_INDEX))",
    "a tree": """fn branch(size, depth: 6) { draw::line(0, 0, 0, size) if depth == 0 { return }
        for side in [-1, 1] { transform::push() transform::rotate(side * $TIME_SEC) branch(size * 0.7, depth - 1)
            transform::pop() } }
        branch(40)""",
    "arrays": """fn split(a, b, n) { if n == 0 { return [a] } let m = [(a[0] + b[0]) / 2, a[1] + random()]
        return concatenate(split(a, m, n - 1), split(m, b, n - 1)) }
        draw::polyline(split([0, 0], [64, 0], 6))""",
    "two that call each other": """prop calls = 0
        fn ping(n) { calls += 1 return n == 0 ? "ping" : pong(n - 1) }
        fn pong(n) { return n == 0 ? #pong : ping(n - 1) }
        show([ping(90 + $FRAME_INDEX), calls])""",
    "a closure": """let step_size = $TIME_SEC
        fn walk(n) { return n == 0 ? 0 : step_size + walk(n - 1) } show(walk(99))""",
    "nested records": """fn grow(n) { return {n: n, parts: n == 0 ? [] : [grow(n - 1), grow(n - 1), grow(n - 1)]} }
        let tree = grow(4)
        fn total(node) { return node.n + array::sum(array::map(node.parts, total)) }
        show(total(tree) + $FRAME_INDEX)""",
    "a drawable": """drawable halves(n) { let age = elapsedSeconds() measurement n, 9
        if n == 0 { draw text("\\(age)") } else { draw row([halves(n - 1), inset(1, halves(n - 1))]) } }
        draw centered(halves(4))""",
}


@pytest.mark.parametrize("name", RECURSIVE)
def test_recursion_goes_native(name):
    reports, last = compare_tiers(RECURSIVE[name], frames=6)
    assert not isinstance(last, str), last
    assert reports
    assert [report.reason for report in reports if not report.is_native] == []


def test_recursion_too_deep_for_a_small_stack_is_left_to_the_baseline_tier():
    source = "fn f(n) { return n == 0 ? 0 : 1 + f(n - 1) } show(f($FRAME_INDEX < 3 ? 99 : 9000))"
    player = ks.compile(source).play(pixels=False, limits=ks.Limits(depth=10_000))
    for _ in range(30):
        player.seek(0)
        player.jit.wait()
    assert player.jit.reports()[0].is_native
    shown = []
    usual = threading.stack_size(256 * 1024)
    try:
        thread = threading.Thread(target=lambda: shown.extend(player.seek(3).shown))
        thread.start()
        thread.join()
    finally:
        threading.stack_size(usual)
    assert shown == ["9000"]
    assert "nested too deeply" in player.jit.reports()[0].reason


def test_a_tree_of_drawables_is_given_up_early(monkeypatch):
    attempts, attempt = [], region._attempt
    monkeypatch.setattr(region, "_attempt", lambda tr, each: (attempts.append(each), attempt(tr, each))[1])
    nest = 'fn nest(n) { return n == 0 ? text("end") : inset(1, column([text("up"), centered(row([nest(n - 1)]))])) }'
    reports, _ = compare_tiers(f"{nest} draw nest(6)", frames=4, compiles=False)
    assert UNSETTLED in [report.reason for report in reports]
    assert max(map(attempts.count, attempts)) <= 4
