"""The offsets of a follower's value.

An offset mirrors the shape of its value: a float for a number, a tuple of premultiplied channels for a colour, a list
or dict for an array or record, and None for any part that does not move.
"""

from typing import Any, TypeAlias

from kinescript.runtime.values.conversions import finite
from kinescript.runtime.values.css import premultiplied, unpremultiplied
from kinescript.runtime.values.model import Color, Value, is_array
from kinescript.scene.offsets import LARGEST_OFFSET

Offset: TypeAlias = Any

NEGLIGIBLE = 0.001
"""An offset below this, in pixels or any other unit, counts as settled."""


def _same_shape(a: Value, b: Value) -> bool:
    """Whether two containers, or a container and its offset, have the same parts."""
    if type(a) is dict:
        return type(b) is dict and a.keys() == b.keys()
    return is_array(a) and is_array(b) and len(a) == len(b)


def _parts(container: Value) -> Any:
    return container if type(container) is dict else range(len(container))


def _rebuilt(container: Value, parts: list[Any]) -> Any:
    return dict(zip(container, parts, strict=True)) if type(container) is dict else parts


def differ(before: Value, now: Value) -> bool:
    """Say whether two values differ in shape, or in any part that can be animated."""
    if type(before) is not type(now) and not (is_array(before) and is_array(now)):
        return True
    if type(now) is float or type(now) is Color:
        return bool(before != now)
    if type(now) is not dict and not is_array(now):
        return False
    return not _same_shape(before, now) or any(differ(before[key], now[key]) for key in _parts(now))


def difference(before: Value, now: Value) -> Offset:
    if type(now) is float:
        return before - now if type(before) is float and 0 < abs(before - now) < LARGEST_OFFSET else None
    if type(now) is Color:
        if type(before) is not Color or before == now:
            return None
        return tuple(old - new for old, new in zip(premultiplied(before), premultiplied(now), strict=True))
    if not _same_shape(before, now):
        return None
    parts = [difference(before[key], now[key]) for key in _parts(now)]
    return _rebuilt(now, parts) if any(part is not None for part in parts) else None


def shifted(value: Value, offset: Offset, weight: float) -> Value:
    if type(offset) is float:
        shift = offset * weight
        return finite(value + shift) if type(value) is float and abs(shift) >= NEGLIGIBLE else value
    if type(offset) is tuple and type(value) is Color:
        if max(abs(offset[0]), abs(offset[1]), abs(offset[2]), abs(offset[3])) * abs(weight) < NEGLIGIBLE:
            return value
        channels = premultiplied(value)
        red, green, blue, alpha = [finite(channels[n] + offset[n] * weight) for n in range(4)]
        return unpremultiplied(red, green, blue, alpha)
    if not _same_shape(value, offset):
        return value
    return _rebuilt(value, [shifted(value[key], offset[key], weight) for key in _parts(value)])


def without(offset: Offset, change: Offset) -> Offset:
    """Remove from an offset the parts that `change` also has."""
    if change is None or offset is None:
        return offset
    if type(offset) is dict and type(change) is dict:
        return {key: without(part, change.get(key)) for key, part in offset.items()}
    return list(map(without, offset, change)) if _same_shape(offset, change) else None


def size_of(offset: Offset) -> int:
    if type(offset) is not dict and not is_array(offset):
        return 1
    return 1 + sum(map(size_of, offset.values() if type(offset) is dict else offset))


def reach_of(offset: Offset) -> float:
    if offset is None or type(offset) is float:
        return abs(offset or 0.0)
    return max(map(reach_of, offset.values() if type(offset) is dict else offset), default=0.0)
