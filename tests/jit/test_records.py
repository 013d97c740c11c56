"""Loops that look things up in records and tables stay in native code."""

from unittest.mock import patch

import pytest
from tiers import compare_tiers

from kinescript.jit.marshal import handles
from kinescript.jit.types import inference

TABLE = r"""
fn table() { let r = {}  for i in 0..200 { r = record::set(r, "c\(i)", i) }  return r }
let R = table()  let K = record::keys(R)
fn row(i) {
    let r = {x: i}
    for bit, name in ["a", "b", "c", "d"] { if i \ [1, 2, 4, 8][bit] % 2 == 1 { r = record::set(r, name, 1) } }
    return r
}
let ROWS = array::generate(200, row)
"""


@pytest.mark.parametrize(
    ("expression", "total"),
    [
        ("table[K[i]]", 19900),
        (r'record::get(R, "c\(2 * i)", 1)', 10000),
        ("R[record::keys(R)[i]]", 19900),
        ("length(record::keys({a: i, b: 2}))", 400),
        (r'{k0: i, k1: 0}["k\(i % 2)"]', 9900),
        ('data("sizes.json").sizes[i % 2]', 700),
        ('ROWS[i].x + record::get(ROWS[i], "a", 0)', 20000),
    ],
)
def test_a_lookup_is_compiled(expression, total, tmp_path):
    (tmp_path / "sizes.json").write_text('{"sizes": [3, 4]}')
    loop = f"fn total(table, t) {{ let sum = 0  for i in 0..200 {{ sum += {expression} }}  return sum }}"
    with patch("kinescript.jit.policy.entry.LIGHT_SCRIPT", 0):
        reports, last = compare_tiers(f"{TABLE} {loop} show(total(R, $TIME_SEC))", frames=4, folder=tmp_path)
    assert last[0] == [str(total)] and all(report.is_native for report in reports), reports


def test_a_table_of_many_strings_is_packed_once(monkeypatch):
    monkeypatch.setattr(handles, "MAX_WEIGHT", 1000)
    monkeypatch.setattr(inference, "MAX_INTERNED", 10)
    source = (
        r'prop rows = array::generate(300, i => ({name: "row \(i)", x: i})) for r in rows { draw::circle(r.x, 1, 1) }'
    )
    with patch.object(handles.HandleTable, "forget") as forget:
        compare_tiers(source)
    assert not forget.called
