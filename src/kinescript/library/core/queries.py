"""Searching and grouping arrays."""

from collections.abc import Hashable
from typing import Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.core.arrays import AnArray, mapped
from kinescript.library.registry import CalledWith, builtin, memoised
from kinescript.runtime.budget import Budget
from kinescript.runtime.run import Run
from kinescript.runtime.state.ownership import Owned, share
from kinescript.runtime.values.conversions import NULL, finite, wrong_kind
from kinescript.runtime.values.model import Array, Callee, Color, Function, Identity, Tag, Value, a_kind, is_array
from kinescript.runtime.values.operators import check_strings, not_a_bool
from kinescript.runtime.values.printing import check_depth

By = Annotated[
    Callee | None, "Returns what to compare an element by; by default the element itself.", CalledWith("item")
]


@builtin("array::min", constant=True)
def smallest(run: Run, identity: Identity, a: AnArray, by: By = None) -> Value:
    """The smallest number or string, or the element for which `by` is smallest. Of equal ones it is the first.

    Example:
        show(array::min([3, 1.5, 2]))  // expect: 1.5
    """
    return run.accelerate(_extreme, run, identity, a, False, by)


@builtin("array::max", constant=True)
def largest(run: Run, identity: Identity, a: AnArray, by: By = None) -> Value:
    """The largest number or string, or the element for which `by` is largest. Of equal ones it is the first.

    Example:
        show(array::max([{n: 1}, {n: 4}], by: row => row.n))  // expect: {n: 4}
    """
    return run.accelerate(_extreme, run, identity, a, True, by)


def _extreme(run: Run, identity: int, items: Array, is_largest: bool, by: Callee | None) -> Value:
    if len(items) == 0:
        raise Fault("an empty array has no smallest or largest element", "check its `length` first", "a")
    run.budget.charge(len(items))
    keys = items if by is None else mapped(run, identity, items, by)
    best = 0
    for position, key in enumerate(keys):
        record = keys[best]
        if type(key) is str and type(record) is str:
            check_strings(run.budget, "<", key, record)
        elif (type(key) is not int and type(key) is not float) or type(record) is str:
            hint = "leave out the `#null`s with `array::filter`" if key == NULL else "say what to compare `by`"
            found = "a mixture" if type(key) in (int, float, str) else a_kind(key)
            raise Fault(f"only numbers or strings can be compared, not {found}", hint, "a")
        if key > record if is_largest else key < record:
            best = position
    return items[best]


@builtin("array::find", constant=True)
def find(
    run: Run,
    identity: Identity,
    a: AnArray,
    f: Annotated[Callee, "Says whether an element is the one.", CalledWith("item")],
) -> Value:
    """The first element for which a function returns true, or `#null`.

    Example:
        show(array::find([1, 8, 9], n => n > 5))  // expect: 8
    """
    return run.accelerate(_find, run, identity, a, f)


def _find(run: Run, identity: int, items: Array, f: Callee) -> Value:
    for index, item in enumerate(items):
        verdict = run.call(f, identity + index, item)
        if type(verdict) is not bool:
            not_a_bool(verdict)
        if verdict:
            return item
    return NULL


@builtin("array::reduce", constant=True)
def reduce(
    run: Run,
    identity: Identity,
    a: AnArray,
    f: Annotated[Callee, "Returns the next total.", CalledWith("total", "item")],
    initial: Annotated[Value, "The total before the first element."],
) -> Value:
    """Combines the elements into one value, from first to last.

    Example:
        show(array::reduce([2, 3, 4], (product, n) => product * n, 1))  // expect: 24
    """
    run.budget.charge(len(a))
    return run.accelerate(_reduce, run, identity, a, initial, f)


def _reduce(run: Run, identity: int, items: Array, total: Value, f: Value) -> Value:
    if type(f) is Function and f[1].updates_first and len(f[1].parameters) == 2:
        owned: Owned = {}
        for index, item in enumerate(items):
            total = finite(f[0](f[2], identity + index, total, item, owned, 0))
        return share(owned, 0, total)
    for index, item in enumerate(items):
        total = finite(run.call(f, identity + index, total, item))
    return total


@builtin("array::group", constant=True)
def group(run: Run, identity: Identity, a: AnArray, by: By = None) -> Array:
    """A `{key, items}` for each different result of `by`, in the order in which they first come.

    Example:
        show(array::group([1, 2, 3], by: n => n % 2))  // expect: [{key: 1, items: [1, 3]}, {key: 0, items: [2]}]
    """
    keys = a if by is None else run.accelerate(mapped, run, identity, a, by)
    groups = []
    for positions in _equal_positions(run, keys):
        groups.append({"key": keys[positions[0]], "items": [a[position] for position in positions]})
    return groups


@builtin("array::unique", constant=True)
def unique(run: Run, identity: Identity, a: AnArray, by: By = None) -> Array:
    """The elements without those that equal an earlier one.

    Example:
        show(array::unique([3, 1, 3, 2, 1]))  // expect: [3, 1, 2]
    """
    keys = a if by is None else run.accelerate(mapped, run, identity, a, by)
    return [a[positions[0]] for positions in _equal_positions(run, keys)]


@memoised([[int]])
def _equal_positions(run: Run, keys: Array) -> list[list[int]]:
    """Return the positions of the keys, grouped by equality."""
    run.budget.charge(2 * len(keys))
    groups: dict[Hashable, list[int]] = {}
    for position, key in enumerate(keys):
        groups.setdefault(_hashable(run.budget, key, 0), []).append(position)
    return list(groups.values())


def _hashable(budget: Budget, value: Value, depth: int) -> Hashable:
    """Return a stand-in that Python finds equal to another just when the script's `==` would."""
    if type(value) is str:
        budget.charge_string(len(value))
    if type(value) in (str, int, float) or value is None:
        return value  # type: ignore[no-any-return]
    if type(value) in (bool, Color):
        return type(value).__name__, value
    if type(value) is dict:
        names = sorted(value)
        return dict, tuple(names), _hashable(budget, [value[name] for name in names], depth)
    if type(value) is Tag:
        return Tag, value.name, _hashable(budget, list(value.payload), depth)
    if not is_array(value):
        wrong_kind(value, "what elements are compared by", "plain data", "say what to compare `by`")
    check_depth(depth + 1)
    budget.charge(len(value))
    return tuple(_hashable(budget, item, depth + 1) for item in value)


@builtin("array::zip", constant=True)
def zip_arrays(run: Run, a: AnArray, b: Annotated[Array, "Another array."]) -> Array:
    """The pairs `[a[i], b[i]]`, as far as the shorter array goes.

    Example:
        show(array::zip([1, 2], [10, 20]))  // expect: [[1, 10], [2, 20]]
    """
    count = min(len(a), len(b))
    run.budget.charge(2 * count)
    return [[a[index], b[index]] for index in range(count)]


@builtin("array::flatten", constant=True)
def flatten(run: Run, a: AnArray) -> Array:
    """The elements, with each one that is an array replaced by its own elements. It goes one level deep.

    Example:
        show(array::flatten([[1, 2], [3]]))  // expect: [1, 2, 3]
    """
    run.budget.charge(len(a))
    count = 0
    for item in a:
        count += len(item) if is_array(item) else 1
    run.budget.charge_array(count)
    flat = []
    for item in a:
        if is_array(item):
            for inner in item:
                flat.append(inner)
        else:
            flat.append(item)
    return flat
