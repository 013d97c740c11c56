"""Stand-ins for the few runtime functions whose Python works on Python's own memory. They are translated, never run.

The functions with no body are the translator's own; see `intrinsics`.
"""

import bisect
from collections.abc import Callable
from typing import Any

from kinescript.library import arrays
from kinescript.runtime import ownership
from kinescript.runtime.arguments import to_point
from kinescript.runtime.operators import checked_key
from kinescript.runtime.run import Run
from kinescript.runtime.values import Array, Value


def owned(container: Value) -> Value:
    """The container, safe to write into."""


def with_element(container: Value, key: Value, value: Value) -> Value:
    """The container with one element replaced."""


def with_appended(array: Value, value: Value) -> Value:
    """The array with one more element."""


def next_number() -> Any:
    """The position in the display list's pool that `add_number` fills next."""


def add_number(number: float) -> None:
    """Add to the display list's pool."""


def store(run: Run, _owned: Any, name: Any, root: Value, keys: tuple[Value, ...], value: Value) -> Value:
    key = checked_key(root, keys[0])
    if len(keys) > 1:
        root = owned(root)
        value = store(run, _owned, name, root[key], keys[1:], value)
    return with_element(root, key, value)


def append(run: Run, _owned: Any, name: Any, root: Value, keys: tuple[Value, ...], value: Value) -> Value:
    if keys:
        key = checked_key(root, keys[0])
        root = owned(root)
        return with_element(root, key, append(run, _owned, name, root[key], keys[1:], value))
    if len(root) >= run.limits.elements:
        raise OverflowError
    return with_appended(root, value)


def add_numbers(run: Run, numbers: tuple[float, ...]) -> Any:
    start = next_number()
    for number in numbers:
        add_number(number)
    return start


def add_points(run: Run, points: Array) -> Any:
    start = next_number()
    for point in points:
        x, y = to_point(point, "")
        add_number(x)
        add_number(y)
    return start


def slice_array(run: Run, a: Array, start: int, end: int | None = None) -> Array:
    first = _position(start, len(a))
    last = len(a) if end is None else _position(end, len(a))
    run.charge(max(0, last - first))
    taken = []
    for index in range(first, last):
        taken.append(a[index])
    return taken


def _position(index: int, length: int) -> int:
    return max(0, index + length) if index < 0 else min(index, length)


def bisect_right(items: Array, value: float) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) >> 1
        if value < items[middle]:
            high = middle
        else:
            low = middle + 1
    return low


def accelerate(run: Run, loop: Callable[..., Value], *arguments: Value) -> Value:
    return loop(*arguments)


STAND_INS: dict[Any, Any] = {
    ownership.store: store,
    ownership.append: append,
    Run.add_numbers: add_numbers,
    Run.add_points: add_points,
    arrays.slice_array: slice_array,
    bisect.bisect_right: bisect_right,
}
BODILESS = (owned, with_element, with_appended, next_number, add_number)
