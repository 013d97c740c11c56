"""The semantics of the operators. Emitted code inlines the common cases, and calls these functions for the rest.

The JIT translates them too, so every path that does not end in an error is plain arithmetic.
"""

from typing import NoReturn

from kinescript.base.diagnostics import Fault, Undefined, did_you_mean
from kinescript.curves.curve import Curve
from kinescript.paths.path import Path
from kinescript.runtime.budget import CHARACTERS_PER_STEP, Budget
from kinescript.runtime.identity import KEY_MASK, hash_text
from kinescript.runtime.values.color_spaces import to_linear
from kinescript.runtime.values.conversions import not_finite, to_int, wrong_kind
from kinescript.runtime.values.css import unit
from kinescript.runtime.values.model import (
    INT_MAX,
    INT_MIN,
    Array,
    Color,
    Function,
    Gradient,
    Samples,
    Tag,
    Value,
    a_kind,
    is_array,
)
from kinescript.runtime.values.printing import check_depth, joined, to_text


def bad_operands(operator: str, left: Value, right: Value) -> NoReturn:
    hint = None
    if operator == "+" and str in (type(left), type(right)):
        hint = 'put a value in a string with "\\(value)"'
    elif operator == "+" and is_array(left):
        hint = "join arrays with `concatenate(a, b)`"
    elif operator == "^" and bool not in (type(left), type(right)):
        hint = "`^` is exclusive or; write a power with `**`"
    elif bool in (type(left), type(right)):
        hint = "a bool is not a number: write `condition ? 1 : 0`"
        if operator in "&|":
            hint = f"use `{operator * 2}`" if type(left) is type(right) else f"put brackets round the `{operator}`"
    raise Fault(f"cannot apply `{operator}` to {a_kind(left)} and {a_kind(right)}", hint)


def not_a_bool(value: Value) -> NoReturn:
    hint = "compare it, as in `n != 0`" if type(value) in (int, float) else None
    wrong_kind(value, "a condition", "a bool", hint)


def zero_divisor() -> NoReturn:
    raise Undefined("division by zero")


def check_int(value: int) -> int:
    if not INT_MIN <= value <= INT_MAX:
        raise Fault("the result is too large for an int", "ints have 64 bits; multiply by `1.0` first to use floats")
    return value


def join_strings(budget: Budget, left: Value, right: Value) -> str:
    """Apply `+` to operands that are not both numbers."""
    if type(left) is not str or type(right) is not str:
        bad_operands("+", left, right)
    return joined(budget, left, right)


def check_strings(budget: Budget, operator: str, left: Value, right: Value) -> None:
    """Check and pay for an ordering, such as `<`, of operands that are not both numbers."""
    if type(left) is not str or type(right) is not str:
        bad_operands(operator, left, right)
    budget.charge(min(len(left), len(right)) // CHARACTERS_PER_STEP)


def quotient(left: float, right: float) -> int:
    """Apply `\\`, which divides and truncates towards zero."""
    if right == 0:
        zero_divisor()
    if type(left) is int and type(right) is int:
        floored = left // right
        return floored + 1 if floored < 0 and left % right != 0 else check_int(floored)
    exact = left / right
    if exact - exact != 0.0:
        not_finite()
    return check_int(int(exact))


def remainder(left: float, right: float) -> float:
    """Apply `%`. For ints the result has the dividend's sign, and for floats it is never negative."""
    if right == 0:
        zero_divisor()
    if type(left) is int and type(right) is int:
        return left % abs(right) if left >= 0 else -(-left % abs(right))
    size = abs(float(right))
    result = float(left) % size
    return 0.0 if result == size else result  # A tiny negative dividend rounds up to the divisor.


def equal(budget: Budget, left: Value, right: Value, depth: int = 0) -> bool:
    if type(left) is int or type(left) is float:
        return (type(right) is int or type(right) is float) and left == right
    if type(left) is bool:
        return type(right) is bool and left == right
    if is_array(left):
        return is_array(right) and _all_equal(budget, left, right, depth)
    if type(left) is not type(right):
        return False
    if type(left) is str:
        budget.charge(len(left) // CHARACTERS_PER_STEP)
    elif type(left) is dict:
        budget.charge(len(left))
        return left.keys() == right.keys() and _all_equal(budget, [*left.values()], [right[k] for k in left], depth)
    elif type(left) is Tag:
        return left.name == right.name and _all_equal(budget, left.payload, right.payload, depth)
    elif type(left) is Function:
        return left[0] is right[0] and _all_equal(budget, left[2], right[2], depth)
    elif type(left) is tuple:
        return left[0] is right[0] and _all_equal(budget, left[1], right[1], depth)
    elif type(left) is Path:
        budget.charge(len(left.verbs))
        return bool(left.verbs.tobytes() == right.verbs.tobytes() and (left.points == right.points).all())
    elif type(left) is Gradient:
        budget.charge(len(left.stops) // 5)
    elif isinstance(left, Curve):
        budget.charge(left.segment_count)
    return bool(left == right)


def _all_equal(budget: Budget, left: Array, right: Array, depth: int) -> bool:
    if len(left) != len(right):
        return False
    check_depth(depth + 1)
    budget.charge(len(left))
    for position in range(len(left)):  # noqa: SIM110 (the JIT reads no generators)
        if not equal(budget, left[position], right[position], depth + 1):
            return False
    return True


def checked_key(container: Value, key: Value) -> Value:
    """Validate an index or field name, and return the int or string that the container holds it under."""
    if type(container) is dict:
        if type(key) is not str:
            wrong_kind(key, "a record's index", "a string")
        if key not in container:
            _no_field("the record", key, list(container))
        return key
    if not is_array(container):
        if type(key) is str and type(container) is Color:
            raise Fault("a colour's fields cannot be changed", "make another, as in `{r: 1, g: c.g, b: c.b}`")
        if type(key) is str:
            raise Fault(f"{a_kind(container)} has no field `{key[:60]}`", _field_hint(container, key))
        hint = "take characters with `string::slice`" if type(container) is str else None
        raise Fault(f"{a_kind(container)} cannot be indexed", hint)
    if type(key) is str:
        raise Fault(f"an array has no field `{key[:60]}`", _field_hint(container, key))
    position = to_int(key, "an array's index")
    if not 0 <= position < len(container):
        hint = "the last element is `a[length(a) - 1]`" if position == -1 and len(container) else None
        raise Fault(f"index {position} is outside an array of length {len(container)}", hint)
    return position


def element(container: Value, key: Value) -> Value:
    """Read `container[key]` or `container.key`."""
    if type(container) is Samples and type(key) is not str:
        position = to_int(key, "an array's index")
        return container[position] if 0 <= position < len(container) else type(container[0])(0) if container else 0
    if type(key) is str and type(container) is not dict and (type(container) is Color or hasattr(container, "fields")):
        fields = _color_fields(container) if type(container) is Color else container.fields
        if key not in fields:
            _no_field(a_kind(container), key, list(fields))
        return fields[key]
    return container[checked_key(container, key)]


def _color_fields(color: Color) -> dict[str, float]:
    """Return a colour's fields, which are in linear light."""
    red, green, blue = to_linear(unit(color[0])), to_linear(unit(color[1])), to_linear(unit(color[2]))
    return {"r": red, "g": green, "b": blue, "a": unit(color[3])}


def _no_field(owner: str, key: str, fields: list[str]) -> NoReturn:
    listed = ", ".join(f"`{name[:40]}`" for name in fields[:8]) + (", …" if len(fields) > 8 else "")
    hint = did_you_mean(key, fields[:1000]) or (f"it has {listed}" if fields else None)
    raise Fault(f"{owner} has no field `{key[:60]}`", hint)


def _field_hint(container: Value, key: str) -> str | None:
    if key in ("length", "count", "size") and (is_array(container) or type(container) is str):
        return "write `length(value)`"
    return "write `a = array::push(a, value)`" if key == "push" else None


def range_bound(value: Value) -> NoReturn:
    hint = "make it an int with `value \\ 1`" if type(value) is float else None
    wrong_kind(value, "a range's bound or step", "an int", hint)


def count_passes(budget: Budget, start: int, end: int, step: int, inclusive: bool) -> int:
    if step == 0:
        raise Fault("a range's step cannot be 0")
    distance = end - start if step > 0 else start - end
    passes = max(0, (distance if inclusive else distance - 1) // abs(step) + 1)
    if passes > budget.limits.loop:
        budget.too_many_passes(passes)
    return passes


def key_number(budget: Budget, key: Value) -> int:
    """Hash a loop's `key` to the number that it adds to the identity of a pass."""
    if type(key) is int:
        return (key * 0x2545F4914F6CDD1D + (key >> 61) * 0x1B03738712FAD5C9) & KEY_MASK
    if type(key) is str:
        budget.charge(len(key) // CHARACTERS_PER_STEP)
        return hash_text(key) if len(key) < 200 else hash_text.__wrapped__(key)
    if type(key) is not Tag:
        wrong_kind(key, "a key", "an int, a string or a tag", "make an int with `value \\ 1`" * (type(key) is float))
    return key_number(budget, to_text(budget, key)) ^ 1


def fresh_key(budget: Budget, seen: set[int], key: Value) -> int:
    number = key_number(budget, key)
    if number in seen:
        raise Fault(f"the key `{to_text(budget, key)[:60]}` is repeated", "each item needs a key of its own")
    seen.add(number)
    return number


def has_tag(value: Value, name: str, count: int) -> bool:
    return type(value) is Tag and value.name == name and len(value.payload) == count
