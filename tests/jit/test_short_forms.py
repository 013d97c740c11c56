"""The short spellings and the helpers for data run in native code."""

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
    let ns = array::generate(5, k => (i * k) % 3)
    let v = vec::rotate(vec::add(p, {x: 1, y: i}), i)
    total += array::min(ns) + array::max(ns, by: n => -n) + array::reduce(ns, (sum, n) => sum + n / 2, 0)
    total += length(array::unique(ns)) + array::group(ns)[0].items[0] + array::flatten(array::zip(ns, ns))[3]
    total += array::find(ns, n => n > 1) == #null ? vec::length(v) : number("\\(i % 7).5")
    draw::text(format(i * 987.6, 1, compact: true) + date::format(i * 1e6), color: color::scale("magma", i / 199))
}
show(total)
"""


def test_they_run_in_native_code():
    reports, last = compare_tiers(SCRIPT, frames=3)
    assert not isinstance(last, str), last
    assert [report.reason for report in reports if report.reason] == []
