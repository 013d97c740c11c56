"""The short spellings are compiled, as the long ones are."""

from tiers import compare_tiers

SCRIPT = """
fn repeat(count, body) { for k in 0..count { body(k) } }
let total = 0.0
for i in 0..200 {
    let p = lerp([0, i], [i, 2.5], i / 200)
    total += p[0] ** 0.5 + i ** 2 + lerp([[i, 1]], [[3, 4]], 0.5)[0][1] + follow($FRAME_INDEX, 0.2 + i / 100)
    repeat(2) { draw::circle(i, 1) }
    during(0, 1) { draw at(p, i % 2 == 0 ? #top : #bottom_left) { measurement 4, 2 draw fill(red) } }
    draw at({x: i, y: 2}, sized(3, 3, fill(red)))
    total += array::sum(array::map(p, n => n * 2))
}
show(total)
"""


def test_they_run_in_native_code():
    reports, last = compare_tiers(SCRIPT)
    assert not isinstance(last, str), last
    assert [report.reason for report in reports if report.reason] == []
