"""Stubs: Python that the translator inlines in place of a function which it cannot, such as one written in C.

A stub is translated and never run. It must agree with its original in its result and in the steps that it charges, but
may raise anything for an error, since that is only a bailout. The functions with no body are primitives, whose
translations are in `intrinsics`.
"""

import bisect
import math
from collections.abc import Callable
from typing import Any

from kinescript.library.core import arrays, maths
from kinescript.library.registry import memoised
from kinescript.media.text.style import TextStyle, make_style
from kinescript.runtime.run import PROPS_PER_STEP, Run
from kinescript.runtime.state import ownership
from kinescript.runtime.values.arguments import to_point
from kinescript.runtime.values.model import Array, Record, Value
from kinescript.runtime.values.operators import checked_key
from kinescript.scene.commands import VALUES
from kinescript.scene.display_list import DisplayList
from kinescript.scene.recorder import Recorder


def owned(container: Value) -> Value:
    """Return the container, or a copy of it, in a form that is safe to write into."""


def with_element(container: Value, key: Value, value: Value) -> Value:
    """Return the container with one element replaced."""


def with_appended(array: Value, value: Value) -> Value:
    """Return the array with one more element."""


def narrowed(array: Value, start: int, end: int) -> Value:
    """Return a part of the array, which takes its place."""


def next_number() -> Any:
    """Return the position among the display list's numbers that `add_number` fills next."""


def add_number(number: float) -> None:
    """Append to the display list's numbers."""


def store(run: Run, _owned: Any, name: Any, root: Value, keys: tuple[Value, ...], value: Value) -> Value:
    key = checked_key(root, keys[0])
    if len(keys) > 1:
        root = owned(root)
        value = store(run, _owned, name, root[key], keys[1:], value)
    return with_element(root, key, value)


def update(
    run: Run, _owned: Any, name: Any, root: Value, keys: tuple[Value, ...], change: Callable[..., Value], *values: Value
) -> Value:
    if not keys:
        return change(run, _owned, name, root, *values)
    key = checked_key(root, keys[0])
    root = owned(root)
    return with_element(root, key, update(run, _owned, name, root[key], keys[1:], change, *values))


def append(run: Run, _owned: Any, name: Any, items: Value, value: Value) -> Value:
    if len(items) >= run.limits.elements:
        raise OverflowError
    return with_appended(items, value)


def splice(run: Run, _owned: Any, name: Any, items: Array, start: int, end: int, new: Array) -> Array:
    ownership.charge_splice(run, len(items), start, end, len(new))
    if start < len(items):
        ownership.share(_owned, name, items)
        return [*_between(items, 0, start), *new, *_between(items, end, len(items))]
    for value in new:
        items = with_appended(items, value)
    return items


def narrow(run: Run, _owned: Any, name: Any, items: Array, start: int, end: int) -> Value:
    run.budget.charge(1 + (end - start) // ownership.MOVES_PER_STEP if start else 1)
    return narrowed(items, start, end)


def put_field(run: Run, _owned: Any, name: Any, record: Record, key: str, value: Value) -> Value:
    return with_element(record, key, value) if key in record else {**record, key: value}


def add_numbers(recorder: Recorder, numbers: tuple[float, ...]) -> Any:
    start = next_number()
    for number in numbers:
        add_number(number)
    return start


def extend(recorder: Recorder, other: DisplayList, identity: int) -> None:
    listed, numbers, resources = _unpacked(other)
    first_number, first_resource = next_number(), 0
    for number in numbers:
        add_number(number)
    for index in range(len(resources)):
        first_resource = recorder.keep(resources[index]) - index
    for own, kind, flags, start, count, resource, option, values in listed:
        a, b, c, d, e, f, width, red, green, blue, alpha, opacity = values
        recorder.add(
            kind, own + identity, a, b, c, d, e, f, width, (red, green, blue, alpha), opacity, flags,
            start + first_number * (len(numbers) > 0), count, resource + first_resource, option,
        )  # fmt: skip


@memoised(([(*[int] * 7, (float,) * VALUES)], [float], [object]))
def _unpacked(scene: DisplayList) -> tuple[list[Any], list[float], list[Any]]:
    listed = [(*fields, tuple(values.tolist())) for *fields, values in scene.commands.tolist()]
    return listed, scene.numbers.tolist(), scene.resources


def add_points(run: Run, points: Array) -> Any:
    start = next_number()
    for point in points:
        x, y = to_point(point, "")
        add_number(x)
        add_number(y)
    return start


def slice_array(run: Run, a: Array, start: int, end: int | None = None) -> Array:
    first = arrays.slice_position(start, len(a))
    last = len(a) if end is None else arrays.slice_position(end, len(a))
    run.budget.charge(max(0, last - first))
    return _between(a, first, last)


def _between(items: Array, start: int, end: int) -> Array:
    return [items[index] for index in range(start, end)]


def bisect_left(items: Array, value: float) -> int:
    low, count = 0, len(items)
    while count > 1:
        half = count >> 1
        low = low + half * (items[low + half - 1] < value)  # A branch here would be mispredicted half the time.
        count -= half
    return low + (count > 0 and items[low] < value)


def bisect_right(items: Array, value: float) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) >> 1
        if value < items[middle]:
            high = middle
        else:
            low = middle + 1
    return low


def in_order(run: Run, keys: Array, descending: bool) -> list[int]:
    """Return the positions of the keys in sorted order, by a stable, bottom-up merge sort."""
    for key in keys:
        if type(key) is not int and type(key) is not float:
            return _in_order_by_python(run, keys, descending)
    count, width = len(keys), 1
    order = [position for position in range(count)]  # noqa: C416
    spare = [0] * count
    while width < count:
        for start in range(0, count, 2 * width):
            left, middle, end = start, min(start + width, count), min(start + 2 * width, count)
            right = middle
            for target in range(start, end):
                takes_right = left == middle
                if not takes_right and right < end:
                    a, b = keys[order[left]], keys[order[right]]
                    takes_right = a < b if descending else b < a
                spare = with_element(spare, target, order[right if takes_right else left])
                left, right = left + (not takes_right), right + takes_right
        order, spare, width = spare, order, 2 * width
    return order


@memoised([int])
def _in_order_by_python(run: Run, keys: Array, descending: bool) -> list[int]:
    return arrays.in_order(run, keys, descending)


def reverse(run: Run, a: Array) -> Array:
    run.budget.charge(len(a))
    return [a[len(a) - 1 - index] for index in range(len(a))]


def insert(run: Run, a: Array, index: int, value: Value) -> Array:
    run.budget.charge_array(len(a) + 1)
    position = index if index == len(a) else checked_key(a, index)
    return [*_between(a, 0, position), value, *_between(a, position, len(a))]


def remove(run: Run, a: Array, index: int) -> Array:
    run.budget.charge(len(a))
    return [*_between(a, 0, checked_key(a, index)), *_between(a, index + 1, len(a))]


def zip_arrays(first: Value, second: Value, strict: bool) -> list[tuple[Value, Value]]:
    first, second = listed(first), listed(second)
    return [(first[index], second[index]) for index in range(len(first))]


def listed(items: Value) -> Value:
    return [name for name in items] if type(items) is dict else items  # noqa: C416


def map_array(function: Callable[[Value], Value], items: Array) -> Array:
    return [function(item) for item in items]


def any_of(tests: Array) -> bool:
    found = False
    for test in tests:
        found = found or test
    return found


def all_of(tests: Array) -> bool:
    return not any_of([not test for test in tests])


def sum_of(numbers: Array) -> Value:
    total = 0
    for number in numbers:
        total += number
    return total


def largest(numbers: Array, default: Value = None) -> Value:
    if len(numbers) == 0:
        return default
    found = numbers[0]
    for number in numbers:
        found = max(found, number)
    return found


def smallest(numbers: Array) -> Value:
    found = numbers[0]
    for number in numbers:
        found = min(found, number)
    return found


@memoised()
def hypot(x: float, y: float) -> float:
    """Call Python's own `hypot`, whose results differ from the C library's."""
    return math.hypot(x, y)


def measure_undoing(run: Run, paint: Callable[..., Value], arguments: tuple[Value, ...]) -> Value:
    run.budget.charge(len(run.props) // PROPS_PER_STEP)
    return paint(*arguments)


def accelerate(run: Run, loop: Callable[..., Value], *arguments: Value) -> Value:
    return loop(*arguments)


def text_style(fields: Any) -> TextStyle:
    return TextStyle(*fields)


STUBS: dict[Any, Any] = {
    ownership.store: store,
    ownership.update: update,
    ownership.append: append,
    ownership.splice: splice,
    ownership.narrow: narrow,
    ownership.put_field: put_field,
    Run.measure_undoing: measure_undoing,
    Recorder.add_numbers: add_numbers,
    Recorder.extend: extend,
    Run.add_points: add_points,
    maths.call_where_defined: maths.call_for_result,
    arrays.slice_array: slice_array,
    arrays.in_order: in_order,
    arrays.reverse: reverse,
    arrays.insert: insert,
    arrays.remove: remove,
    make_style: text_style,
    bisect.bisect_left: bisect_left,
    bisect.bisect_right: bisect_right,
    math.hypot: hypot,
    zip: zip_arrays,
    map: map_array,
    any: any_of,
    all: all_of,
    sum: sum_of,
    max: largest,
    min: smallest,
}
"""The stub of each function. `max` and `min` come here only with one argument."""
PRIMITIVES = (owned, with_element, with_appended, narrowed, next_number, add_number)
