"""Calls of the host's Python functions. The resolver turns each `py::name(…)` into a call of `PYTHON_CALL`."""

from hashlib import blake2b
from typing import Annotated, Any

from kinescript.base.diagnostics import Fault
from kinescript.base.replay import replayed
from kinescript.library.registry import Builtin, Role
from kinescript.runtime.budget import Budget
from kinescript.runtime.run import Run
from kinescript.runtime.state.storage import rough_bytes
from kinescript.runtime.values.conversions import NULL, BadData, from_python, wrong_kind
from kinescript.runtime.values.model import Array, Color, Record, Tag, Value, is_array
from kinescript.runtime.values.printing import check_depth

PREFIX = "py::"
CALL_STEPS = 10
ENTRY_BYTES = 300


def call_python(
    run: Run,
    name: Annotated[str, "The function's name."],
    positional: Annotated[Array, "Its positional arguments."],
    named: Annotated[Record, "Its named arguments."],
) -> Value:
    """Calls a Python function that the host has granted. Its result is remembered for these arguments."""
    functions, most = run.host.functions, run.limits.elements
    run.budget.charge(CALL_STEPS)
    arguments = _to_python(run.budget, positional, 0), _to_python(run.budget, named, 0)
    key = name, most, blake2b(ascii(arguments).encode(), digest_size=16).digest()
    if known := functions.results.get(key):
        return known[0]

    def call() -> Value:
        result = functions.call(name, *arguments)
        try:
            return from_python(result, most)
        except BadData as error:
            raise Fault(f"cannot use the result of `{PREFIX}{name}`: {error}", error.hint) from None
        except TypeError as error:
            hint = "return numbers, strings, lists, dicts, NumPy arrays or data frames"
            raise Fault(f"cannot use the result of `{PREFIX}{name}`: {error}", hint) from None

    value = replayed(f"the result of `{PREFIX}{name}`", arguments, call)
    return functions.results.put(key, (value,), ENTRY_BYTES + rough_bytes(value))[0]


PYTHON_CALL = Builtin((f"{PREFIX}name",), call_python, Role.FUNCTION, constant=True, traits=frozenset())


def _to_python(budget: Budget, value: Value, depth: int) -> Any:
    """Copy a value, so that the function may change what it is given. `#null` becomes None."""
    if type(value) in (int, float, bool, Color) or value is None:
        return value
    if type(value) is str:
        budget.charge_string(len(value))
        return value
    check_depth(depth)
    if type(value) is Tag:
        return None if value == NULL else Tag(value.name, tuple(_to_python(budget, list(value.payload), depth + 1)))
    if type(value) is not dict and not is_array(value):
        wrong_kind(value, "an argument of a Python function", "plain data")
    budget.charge(len(value))
    if type(value) is dict:
        return {name: _to_python(budget, part, depth + 1) for name, part in value.items()}
    return [_to_python(budget, part, depth + 1) for part in value]
