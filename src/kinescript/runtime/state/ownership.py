"""Copy-on-write for arrays and records: a write is made in place when nothing else can see the container.

A variable *owns* a container from when a write copies it until the variable is next read as a value. That is recorded
beside the variable, not in the container: `owned[name]` exists while the variable owns its root, and holds a like entry
for each part that it owns. So only variables that are written into pay anything, and it is always safe to forget every
entry, as a snapshot does.

The functions here have stubs or intrinsics in `jit.translate`, which must follow the same rules.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from kinescript.base.diagnostics import Fault
from kinescript.runtime.budget import CHARACTERS_PER_STEP
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Array, Packed, Record, Value
from kinescript.runtime.values.operators import checked_key, join_strings

Owned: TypeAlias = dict[Any, "Owned"]

SMALL = 12
"""Copying a container up to this length costs less than tracking its ownership."""
FIELD_SIZE = 4
"""A record's field takes the memory of this many elements of an array."""
CHARACTERS_PER_ELEMENT = 4
MOVES_PER_STEP = 4096
"""Shifting this many elements along a list costs a step."""
SHORT_STRING = 1024
"""A string up to this long is copied by each append, and pays for that in steps."""


def store(run: Run, owned: Owned, name: Any, root: Value, keys: tuple[Value, ...], value: Value) -> Value:
    """Return `root` with the part at `keys` replaced."""
    try:
        key = checked_key(root, keys[0])
    except Fault as fault:
        if type(root) is dict and "did you mean" not in (fault.hint or ""):
            fault.hint = "add a field with `r = record::set(r, key, value)`"
        raise
    root, parts = _own(run, owned, name, root, len(keys) > 1)
    if len(keys) > 1:
        value = store(run, parts, key, root[key], keys[1:], value)
    elif parts:
        parts.pop(key, None)
    return _put(root, parts, key, value)


def update(
    run: Run,
    owned: Owned,
    name: Any,
    root: Value,
    keys: tuple[Value, ...],
    change: Callable[..., Value],
    *values: Value,
) -> Value:
    """Return `root` with the part at `keys` given to `change`, which is a built-in's in-place form."""
    if not keys:
        return change(run, owned, name, root, *values)
    key = checked_key(root, keys[0])
    root, parts = _own(run, owned, name, root, True)
    return _put(root, parts, key, update(run, parts, key, root[key], keys[1:], change, *values))


def append(run: Run, owned: Owned, name: Any, items: Value, value: Value) -> Value:
    if len(items) >= run.limits.elements:
        run.budget.charge_array(len(items) + 1)
    items = _own(run, owned, name, items, False)[0]
    if type(items) is not list:
        items = list(items)
    items.append(value)
    return items


def splice(run: Run, owned: Owned, name: Any, items: Array, start: int, end: int, new: Array) -> Array:
    """Return an array with `new` in place of its elements from `start` up to `end`."""
    charge_splice(run, len(items), start, end, len(new))
    own, parts = _own(run, owned, name, items, False)
    if start < len(items):
        parts.clear()
    result: list[Value] = own if type(own) is list else list(own)
    result[start:end] = new
    return result


def charge_splice(run: Run, length: int, start: int, end: int, added: int) -> None:
    if length + added - (end - start) > run.limits.elements:
        run.budget.charge_array(length + added - (end - start))
    run.budget.charge(1 + added + (length - end) // MOVES_PER_STEP)


def narrow(run: Run, owned: Owned, name: Any, items: Array, start: int, end: int) -> Array:
    """Return an array with only its elements from `start` up to `end`."""
    run.budget.charge(1 + (end - start) // MOVES_PER_STEP if start else 1)
    if name not in owned:
        _count_copy(run, end - start)
        owned[name] = {}
        return items[start:end]
    own, parts = _own(run, owned, name, items, False)
    parts.clear()
    result: list[Value] = own if type(own) is list else list(own)
    del result[end:], result[:start]
    return result


def put_field(run: Run, owned: Owned, name: Any, record: Record, key: str, value: Value) -> Record:
    """Return a record with a field added or replaced."""
    own, parts = _own(run, owned, name, record, False)
    parts.pop(key, None)
    result: Record = _put(own, parts, key, value)
    return result


def extend_string(run: Run, owned: Owned, name: Any, piece: Value, text: Value) -> Value:
    """Return `text + piece`. If the caller has kept no reference to `text`, CPython grows it in place."""
    if (
        type(text) is not str
        or type(piece) is not str
        or not SHORT_STRING < len(text) + len(piece) <= run.limits.elements
    ):
        return join_strings(run.budget, text, piece)
    run.budget.charge(1 + len(piece) // CHARACTERS_PER_STEP)
    if name not in owned:
        _count_copy(run, len(text) // CHARACTERS_PER_ELEMENT)
        owned[name] = {}
    text += piece
    return text


def take(owned: Owned, name: Any, lender: Owned | None, lent: Any) -> None:
    """Take over what the caller's variable owns, if the caller will assign the function's result to that variable."""
    if lender and lent in lender:
        owned[name] = lender.pop(lent)


def give_back(owned: Owned, name: Any, lender: Owned | None, lent: Any, value: Value) -> Value:
    """Return an updated parameter. The lender comes to own it, and for any other caller it is shared."""
    if lender is not None and name in owned:
        lender[lent] = owned[name]
    return value


def share(owned: Owned, name: Any, value: Value, keys: tuple[Value, ...] = ()) -> Value:
    """Give up ownership of `value`, the part at `keys`, because it is being read as a value."""
    for key in keys:
        if name not in owned:
            return value
        owned, name = owned[name], key
    owned.pop(name, None)
    return value


def lend(owned: Owned, name: Any, value: Value) -> None:
    """Give up the parts of a variable but not its root, for a reader that keeps only elements."""
    if owned.get(name):
        owned[name] = {}


def forget(owned: Owned, name: Any) -> None:
    """Give up a variable's container, because the variable is being assigned."""
    owned.pop(name, None)


def _own(run: Run, owned: Owned, name: Any, container: Value, has_parts: bool) -> tuple[Value, Owned]:
    """Return a container that is safe to write into, copied if need be, and the ownership of its parts."""
    if name in owned:
        if run.packed:
            run.packed.pop(id(container), None)
        return container, owned[name]
    parts: Owned = {}
    if has_parts or len(container) > SMALL:
        if type(container) is dict:
            _count_copy(run, len(container) * FIELD_SIZE)
        elif type(container) is not list and isinstance(container, Packed) and container.is_new:
            container.is_new = False  # This copy is free, as the baseline tier might not have needed it.
        else:
            _count_copy(run, len(container))
        owned[name] = parts
    return container.copy(), parts


def _put(container: Value, parts: Owned, key: Any, value: Value) -> Value:
    if type(container) is not list and isinstance(container, Packed):
        parts.clear()  # Its elements are made afresh on each read, so none is owned.
        if container.put(key, value):
            return container
        container = list(container)
    container[key] = value
    return container


def _count_copy(run: Run, elements: int) -> None:
    run.budget.copies -= elements
    if run.budget.copies < 0:
        hint = "an array is copied on the first write after it was assigned or passed on; avoid doing both in a loop"
        raise Fault("the script copies too many elements in one run", hint)
