"""Loops stay native at rest, in flight and in rehearsals, and give what the baseline tier gives."""

import pytest
from tiers import compare_tiers

TOGGLE = "state on = false every(0.3, fn () { animate(spring(), fn () { next on = !on }) })\n"
POINTER = [
    {"t": 0.07 * n, "type": "click" if n % 3 == 0 else "move", "x": 5 * n % 64, "y": 3 * n % 64} for n in range(1, 16)
]
ANIMATED = {
    "values": TOGGLE
    + """for i in 0..200 { let p = animatable({at: [on ? i : 0, 2], tint: on ? red : blue, name: "a"})
        draw::circle(p.at[0], animatable(on ? 1 : i), color: p.tint) }""",
    "one long array": TOGGLE + "show(animatable(array::generate(300, fn (i) { return on ? i : 0 })))",
    "boxes and labels": TOGGLE
    + """let mark = centered(text("x", weight: on ? 400 : 700))
        for i in 0..100 { draw at(i, 0, on ? i : 9, 9, inset(1, stack([mark, drawable { draw::rect(@width) }]))) }""",
    "paths at rest": TOGGLE + 'for i in 0..200 { draw::path("M0 0 H9 V9", x: on ? i : 0) }',
    "followers": """for i in 0..100 { let far = $FRAME_INDEX \\ 4 * i
        let p = follow([far, 1], delayed(i / 500, spring()), from: [0, 0])
        draw::circle(p[0], follow($TIME_SEC, ease::out(0.4)), color: follow(far > 9 ? red : blue, spring())) }""",
    "timers": """for i in 0..60 { state n = 0 state late = false
        every(0.4 + i / 50 + $FRAME_INDEX \\ 7, fn () { next n += i }) after(i / 40, fn () { next late = true })
        draw::circle(n, late ? 1 : 0) }""",
    "handlers": """let names = array::generate(64, fn (i) { return "Card \\(i)" })
        drawable card(i) { state over = false state label = "new"
            draw inset(over ? 0 : 2, centered(text(label)))
            draw hoverHandler(fn (inside) { animate(spring(), fn () { next over = inside }) })
            draw clickHandler(fn () { next label = ["a", "b"][i % 2] show(names[i]) }) }
        for i in 0..64 { draw at(i % 8 * 8, i \\ 8 * 8, 8, 8, card(i)) }""",
    "items that come and go": """for i in range($FRAME_INDEX, $FRAME_INDEX + 99) key i {
        state age = i % 2 next age += 1 draw::circle(age, follow(1, spring(), from: 0), elapsedSeconds()) }""",
    "animate in the run": """for i in 0..200 { state lit = false
        if i == $FRAME_INDEX { animate(spring(), fn () { next lit = true }) }
        draw::circle(animatable(lit ? 9 : 0)) }""",
}


@pytest.mark.parametrize("name", ANIMATED)
def test_animated_loops_go_native(name):
    reports, last = compare_tiers(ANIMATED[name], frames=14, events=POINTER)
    assert not isinstance(last, str), last
    assert reports
    assert [report.reason for report in reports if not report.is_native] == []


@pytest.mark.parametrize(
    "value",
    [
        'draw::path(on ? "M0 0 H9 V9" : "M1 1 H5 V5")',
        'draw::path(i % 2 == 0 && on ? "M0 0 H9" : "M1 1 H5 V5")',
        "show(animatable(on ? [i, 1] : i))",
        "show(follow(on ? red : i, spring()))",
        "show(follow(array::filled(20, on ? i : 0), spring()))",
        "show(follow(on ? i : 0, fn (t) { return min(4 * t, 1) }))",
    ],
)
def test_what_changes_its_shape_or_leaves_native_code_moves_alike(value):
    snapping = "every(0.7, fn () { snap(fn () { next on = !on }) })"
    reports, last = compare_tiers(f"{TOGGLE} {snapping} for i in 0..60 {{ {value} }}", frames=12)
    assert reports
    assert not isinstance(last, str), last
