"""Arrays and records.

These functions return new values and never change their arguments, so keep the result: `a = array::push(a, v)`.
In that form `push`, `insert`, `remove`, `slice`, `concatenate` and `record::set` make no copy.
"""

import math
from typing import Annotated

from kinescript.base.diagnostics import Fault
from kinescript.base.limits import MAX_NAME
from kinescript.library.registry import CalledWith, Range, builtin, in_place, memoised
from kinescript.runtime.run import Run
from kinescript.runtime.state.ownership import Owned, append, forget, narrow, put_field, splice
from kinescript.runtime.values.conversions import finite, to_float, wrong_kind
from kinescript.runtime.values.graphemes import boundaries, steps_to_segment
from kinescript.runtime.values.model import Array, Callee, Identity, Record, Value, a_kind, is_array
from kinescript.runtime.values.operators import check_int, checked_key, count_passes, equal, fresh_key, not_a_bool
from kinescript.runtime.values.printing import joined

KEYS_PER_STEP = 16

AnArray = Annotated[Array, "An array."]
ARecord = Annotated[Record, "A record."]
Count = Annotated[int, "The number of elements.", Range(least=0)]
SliceStart = Annotated[int, "The first index to include; a negative one counts from the end."]
SliceEnd = Annotated[int | None, "The index to stop before; by default the end."]


@builtin("length", "array::length", constant=True)
def length(run: Run, value: Annotated[Value, "An array, a string or a record."]) -> int:
    """The number of elements, characters or fields. An emoji, or a letter with its accents, is one character.

    Example:
        show(length([4, 5, 6]))  // expect: 3
    """
    if type(value) is str:
        return _count_graphemes(run, value)
    if type(value) is not list and type(value) is not dict and not is_array(value):
        wrong_kind(value, "what `length` counts", "an array, a string or a record")
    return len(value)


@memoised()
def _count_graphemes(run: Run, string: str) -> int:
    run.budget.charge(steps_to_segment(string))
    return len(boundaries(string)) - 1


@builtin("range", constant=True)
def range_of(
    run: Run,
    start: Annotated[int | float, "The first number."],
    end: Annotated[int | float, "The number to stop before."],
    step: Annotated[int | float, "The difference between neighbours."] = 1,
) -> Array:
    """An array of evenly spaced numbers, which are ints if all three arguments are. It has the same cap as a loop.

    Example:
        show(range(0, 10, step: 4))  // expect: [0, 4, 8]
    """
    if type(start) is int and type(end) is int and type(step) is int:
        count = count_passes(run.budget, start, end, step, False)
    else:
        count = count_passes(
            run.budget, 0, math.ceil((end - start) / step - 1e-9) if step else 0, 1 if step else 0, False
        )
        start = float(start)
    run.budget.charge_array(count)
    numbers = []
    for position in range(count):
        numbers.append(start + position * step)
    return numbers


@builtin("array::filled", constant=True)
def filled(run: Run, count: Count, value: Annotated[Value, "The value of every element."]) -> Array:
    """An array of one value, repeated.

    Example:
        show(array::filled(3, 0))  // expect: [0, 0, 0]
    """
    run.budget.charge_array(count)
    return [value] * count


@builtin("array::generate", constant=True, traits=("acts",))
def generate(
    run: Run, identity: Identity, count: Count, f: Annotated[Callee, "Called with each index.", CalledWith("i")]
) -> Array:
    """An array of a function's results for the indices 0, 1, 2 and so on.

    Example:
        show(array::generate(4, i => i * i))  // expect: [0, 1, 4, 9]
    """
    run.budget.charge_array(count)
    made: Array = run.accelerate(_generate, run, identity, count, f)
    return made


def _generate(run: Run, identity: int, count: int, f: Callee) -> Array:
    made = []
    for index in range(count):
        made.append(finite(run.call(f, identity + index, index)))
    return made


@builtin("array::map", constant=True, traits=("acts",))
def map_array(
    run: Run,
    identity: Identity,
    a: AnArray,
    f: Annotated[Callee, "Called with each element.", CalledWith("item")],
    key: Annotated[
        Callee | None,
        "Returns an element's key, so its state and drawables follow it in a reorder.",
        CalledWith("item"),
    ] = None,
) -> Array:
    """An array of a function's result for each element.

    Example:
        show(array::map([1, 4, 9], sqrt))  // expect: [1, 2, 3]
    """
    run.budget.charge_array(len(a))
    made: Array = (
        run.accelerate(mapped, run, identity, a, f)
        if key is None
        else run.accelerate(_map_by_key, run, identity, a, key, f)
    )
    return made


def _map_by_key(run: Run, identity: int, a: Array, key: Callee, f: Callee) -> Array:
    seen: set[int] = set()
    return [
        finite(run.call(f, identity + fresh_key(run.budget, seen, run.call(key, identity - 1 - index, item)), item))
        for index, item in enumerate(a)
    ]


def mapped(run: Run, identity: int, items: Array, f: Callee) -> Array:
    made = []
    for index, item in enumerate(items):
        made.append(finite(run.call(f, identity + index, item)))
    return made


@builtin("array::filter", constant=True)
def filter_array(
    run: Run,
    identity: Identity,
    a: AnArray,
    f: Annotated[Callee, "Returns whether to keep an element.", CalledWith("item")],
) -> Array:
    """The elements for which a function returns true.

    Example:
        show(array::filter([1, 2, 3, 4], n => n % 2 == 0))  // expect: [2, 4]
    """
    run.budget.charge(len(a))
    kept: Array = run.accelerate(_filter, run, identity, a, f)
    return kept


def _filter(run: Run, identity: int, items: Array, f: Callee) -> Array:
    kept = []
    for index, item in enumerate(items):
        verdict = run.call(f, identity + index, item)
        if type(verdict) is not bool:
            not_a_bool(verdict)
        if verdict:
            kept.append(item)
    return kept


@builtin("array::sort", constant=True)
def sort(
    run: Run,
    identity: Identity,
    a: AnArray,
    by: Annotated[
        Callee | None, "Returns an element's sort key, a number or string; by default the element.", CalledWith("item")
    ] = None,
    descending: Annotated[bool, "Whether the largest comes first."] = False,
) -> Array:
    """The elements in sorted order. The sort is stable: equal elements keep their order.

    Example:
        show(array::sort(["pear", "fig", "plum"], by: length))  // expect: ["fig", "pear", "plum"]
    """
    run.budget.charge(2 * len(a))
    made: Array = run.accelerate(_sorted, run, identity, a, descending, by)
    return made


def _sorted(run: Run, identity: int, items: Array, descending: bool, by: Callee | None) -> Array:
    keys = items if by is None else mapped(run, identity, items, by)
    return [items[position] for position in in_order(run, keys, descending)]


def in_order(run: Run, keys: Array, descending: bool) -> list[int]:
    """Return the indices that would sort the keys, stably."""
    keys = list(keys)
    kinds = set(map(type, keys))
    if kinds == {str}:
        run.budget.charge(sum(map(len, keys)) // 32)
    elif not kinds <= {int, float}:
        odd = next((key for key in keys if type(key) not in (int, float, str)), None)
        found = "a mixture" if kinds <= {int, float, str} else a_kind(odd)
        raise Fault(f"only numbers or strings can be sorted, not {found}", "say what to sort `by`")
    return sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)


@builtin("array::push", constant=True)
def push(run: Run, a: AnArray, value: Annotated[Value, "The new last element."]) -> Array:
    """A copy of an array with an element added at the end.

    Example:
        let a = [1]
        a = array::push(a, 2)
        show(array::push(a, 3))  // expect: [1, 2, 3]
        show(a)  // expect: [1, 2]
    """
    run.budget.charge_array(len(a) + 1)
    return [*a, value]


in_place("array::push")(append)


@builtin("array::insert", constant=True)
def insert(
    run: Run,
    a: AnArray,
    index: Annotated[int, "The index to insert it at."],
    value: Annotated[Value, "The new element."],
) -> Array:
    """A copy of an array with an element inserted before the one at `index`.

    Example:
        show(array::insert([1, 3], 1, 2))  // expect: [1, 2, 3]
    """
    run.budget.charge_array(len(a) + 1)
    items = list(a)
    items.insert(index if index == len(a) else checked_key(a, index), value)
    return items


@in_place("array::insert")
def _insert_in_place(run: Run, owned: Owned, name: Value, a: Array, index: int, value: Value) -> Array:
    position = index if index == len(a) else checked_key(a, index)
    return splice(run, owned, name, a, position, position, [value])


@builtin("array::remove", constant=True)
def remove(run: Run, a: AnArray, index: Annotated[int, "The index of the element to remove."]) -> Array:
    """A copy of an array without the element at `index`.

    Example:
        show(array::remove([5, 6, 7], 1))  // expect: [5, 7]
    """
    run.budget.charge(len(a))
    items = list(a)
    del items[checked_key(a, index)]
    return items


@in_place("array::remove")
def _remove_in_place(run: Run, owned: Owned, name: Value, a: Array, index: int) -> Array:
    position = checked_key(a, index)
    if position == 0:
        return narrow(run, owned, name, a, 1, len(a))
    if position == len(a) - 1:
        return narrow(run, owned, name, a, 0, position)
    return splice(run, owned, name, a, position, position + 1, [])


@builtin("array::slice", constant=True, traits=("borrows",))
def slice_array(run: Run, a: AnArray, start: SliceStart, end: SliceEnd = None) -> Array:
    """The elements from `start` up to `end`. Indices out of range are clamped.

    Example:
        show(array::slice([1, 2, 3, 4], -2))  // expect: [3, 4]
    """
    run.budget.charge(len(range(len(a))[start:end]))
    return a[start:end]


@in_place("array::slice")
def _slice_in_place(run: Run, owned: Owned, name: Value, a: Array, start: int, end: int | None) -> Array:
    first = slice_position(start, len(a))
    return narrow(run, owned, name, a, first, len(a) if end is None else max(first, slice_position(end, len(a))))


def slice_position(index: int, length: int) -> int:
    return max(0, index + length) if index < 0 else min(index, length)


@builtin("array::reverse", constant=True)
def reverse(run: Run, a: AnArray) -> Array:
    """The elements in reverse order.

    Example:
        show(array::reverse([1, 2, 3]))  // expect: [3, 2, 1]
    """
    run.budget.charge(len(a))
    return a[::-1]


@builtin("array::index_of", constant=True)
def index_of(run: Run, a: AnArray, value: Annotated[Value, "What to look for."]) -> int:
    """The index of the first element that equals a value, or -1.

    Example:
        show(array::index_of(["a", "b"], "b"))  // expect: 1
    """
    for index, item in enumerate(a):
        run.budget.charge(1)
        if equal(run.budget, item, value):
            return index
    return -1


@builtin("array::sum", constant=True, traits=("borrows",))
def total(run: Run, a: Annotated[Array, "An array of numbers."]) -> Value:
    """The sum of an array of numbers, which is an int if they all are.

    Example:
        show(array::sum([1, 2, 3.5]))  // expect: 6.5
    """
    return run.accelerate(_total, run, a)


def _total(run: Run, numbers: Array) -> Value:
    run.budget.charge(len(numbers))
    result: Value = 0
    for number in numbers:
        if type(number) is int:
            result += number
            if type(result) is int:
                check_int(result)
        else:
            result += number if type(number) is float else to_float(number, "each element")
    return result


@builtin("concatenate", constant=True)
def concatenate(
    run: Run, a: Annotated[Array | str, "An array or a string."], b: Annotated[Array | str, "Another of that kind."]
) -> Value:
    """Two arrays, or two strings, joined into one.

    Example:
        show(concatenate([1], [2, 3]))  // expect: [1, 2, 3]
    """
    if isinstance(a, str) and isinstance(b, str):
        return joined(run.budget, a, b)
    if not (is_array(a) and is_array(b)):
        raise Fault(f"cannot concatenate {a_kind(a)} and {a_kind(b)}")
    run.budget.charge_array(len(a) + len(b))
    return [*a, *b]


@in_place("concatenate")
def _concatenate_in_place(run: Run, owned: Owned, name: Value, a: Value, b: Value) -> Value:
    if is_array(a) and is_array(b):
        return splice(run, owned, name, a, len(a), len(a), b)
    forget(owned, name)
    return concatenate(run, a, b)


@builtin("record::keys", constant=True, traits=("borrows",))
def keys(run: Run, r: ARecord) -> Array:
    """The names of a record's fields, in order.

    Example:
        show(record::keys({x: 1, y: 2}))  // expect: ["x", "y"]
    """
    run.budget.charge(1 + len(r) // KEYS_PER_STEP)
    return list(r)


@builtin("record::get", traits=("borrows",))
def get(
    r: ARecord, key: Annotated[str, "A field's name."], default: Annotated[Value, "The result if the field is missing."]
) -> Value:
    """The value of a field, or a default if the record has no such field.

    Example:
        show(record::get({x: 1}, "y", 0))  // expect: 0
    """
    return r.get(key, default)


@builtin("record::set", constant=True)
def set_field(
    run: Run, r: ARecord, key: Annotated[str, "A field's name."], value: Annotated[Value, "Its value."]
) -> Record:
    """A record with a field added or replaced.

    Example:
        show(record::set({x: 1}, "y", 2))  // expect: {x: 1, y: 2}
    """
    _check_name(key)
    run.budget.charge_array(len(r) + 1)
    return {**r, key: value}


@in_place("record::set")
def _set_in_place(run: Run, owned: Owned, name: Value, r: Record, key: str, value: Value) -> Record:
    _check_name(key)
    if len(r) >= run.limits.elements and key not in r:
        run.budget.charge_array(len(r) + 1)
    run.budget.charge(2)
    return put_field(run, owned, name, r, key, value)


def _check_name(key: str) -> None:
    if len(key) > MAX_NAME:
        raise Fault(f"a field's name may have {MAX_NAME:,} characters", argument="key")
