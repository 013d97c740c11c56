"""Building a value piece by piece is linear, keeps value semantics, and is the same in both tiers."""

import pytest
from tiers import compare_tiers

import kinescript as ks

HELPERS = """
fn add(a, v) { return array::push(a, v) }
fn add_two(v, a) { a = add(a, v)  return add(a, -v) }
fn log(r, v) { r.items = array::push(r.items, v)  return r }
"""
BUILDERS = {
    "record::set": ("{}", r'x = record::set(x, "k\(i)", i)'),
    "counting": ("{}", r'x = record::set(x, "k\(i)", record::get(x, "k\(i - 1)", 0) + 1)'),
    "+=": ('""', r'x += " L\(i) \(i)"'),
    "+": ('""', 'x = x + format(i) + ", "'),
    "interpolation": ('""', r'x = "\(x) \(i)"'),
    "concatenate": ("[]", "x = concatenate(x, [i, i])"),
    "a part": ("{items: []}", "x.items = concatenate(x.items, [i])"),
    "insert": ("[]", "x = array::insert(x, 0, i)"),
    "a helper": ("[]", "x = add(x, i)"),
    "nested helpers": ("[]", "x = add_two(i, x)"),
    "a helper's part": ("{items: []}", "x = log(x, i)"),
    "reduce": ("[]", "if i == 0 { x = array::reduce(range(0, n), (all, v) => array::push(all, v), x) }"),
    "a queue": ("range(0, n)", "x = array::slice(x, 1)"),
    "remove first": ("range(0, n)", "x = array::remove(x, 0)"),
    "remove last": ("range(0, n)", "x = array::remove(x, length(x) - 1)"),
}


def cost(name, count):
    """Return the steps and the copied elements that building takes."""
    first, statement = BUILDERS[name]
    source = f"{HELPERS} let n = {count} let x = {first} for i in 0..n {{ {statement} }}"
    player = ks.compile(source).play(pixels=False, native=False)
    player.step()
    return player.steps_taken, 10 * ks.Limits().steps - player._engine.run.budget.copies


@pytest.mark.parametrize("name", BUILDERS)
def test_four_times_the_pieces_cost_four_times_as_much(name):
    (few_steps, _), (steps, copies) = cost(name, 2_000), cost(name, 8_000)
    assert steps < 5 * few_steps and steps < 15 * 8_000
    assert copies <= 8_000


def test_an_update_changes_nothing_else_that_holds_the_value():
    source = f"""{HELPERS}
    fn add_length(a, other) {{ a = array::push(a, 0)  a = array::push(a, length(other))  return a }}
    let result = []
    for i in 0..40 {{
        let a = range(0, 20 + $FRAME_INDEX * 0)
        a = add(a, 20)
        let b = add(a, 99)
        let c = b
        c[0] = -1
        a = add_length(a, a)
        let d = a
        a = array::slice(a, 2)
        a = array::remove(a, length(a) - 1)
        a = add_two(7, a)
        let e = array::slice(a, 0)
        a = array::remove(a, 0)
        a = array::insert(a, 1, 55)
        a = array::remove(a, 2)
        a = concatenate(a, a)
        let built = array::reduce(d, (all, v) => array::push(all, v), d)
        let other = built
        other[0] = 9
        let rows = [d, built]
        rows[0] = array::slice(rows[0], 1)
        rows = array::remove(rows, 0)
        rows[0][0] = 5
        result = [b[0], length(b), d[0], d[22], e[0], e[20], a[0], a[1], a[2], length(a), length(rows[0]), built[0]]
    }}
    show(result)"""
    assert compare_tiers(source)[1][0] == ["[0, 22, 0, 21, 2, 7, 3, 55, 5, 42, 46, 0]"]


def test_a_queue_is_drained_in_native_code():
    source = """
    let queue = [1 + $FRAME_INDEX * 0]  let total = 0
    while length(queue) > 0 {
        let n = queue[0]
        queue = array::slice(queue, 1)
        total += n
        if n < 300 { queue = concatenate(queue, [2 * n, 2 * n + 1]) }
    }
    show(total)"""
    assert compare_tiers(source)[1][0] == [str(599 * 600 // 2)]


def test_a_long_string_that_is_kept_does_not_grow_with_its_variable():
    source = """
    let s = ""  let kept = ""
    for i in 0..900 { s += "abc"  if i == 800 + $FRAME_INDEX * 0 { kept = s } }
    for i in 0..99 { let label = "n"  label += format(i)  draw text(label) }
    show([length(s), length(kept)])"""
    assert compare_tiers(source)[1][0] == ["[2700, 2403]"]


def test_keeping_every_stage_of_a_string_is_refused():
    source = 'let s = "" let all = [] for i in 0..10000 { s += "0123456789abcdef0123" all = array::push(all, s) }'
    with pytest.raises(ks.ScriptError, match="copies too many"):
        ks.compile(source).play(pixels=False, limits=ks.Limits(steps=200_000)).step()
