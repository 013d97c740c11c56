"""Copy-on-write for arrays and records: a write is made in place when nothing else can see the container.

A variable *owns* a container from when a write copies it until the variable is next read as a value. That is recorded
beside the variable, not in the container: `owned[name]` exists while the variable owns its root, and holds a like entry
for each part that it owns. So only variables that are written into pay anything, and it is always safe to forget every
entry, as a snapshot does.

`store` and `append` have stubs in `jit.translate.stubs`, which must follow the same rules.
"""

from typing import Any, TypeAlias

from kinescript.base.diagnostics import Fault
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Packed, Value
from kinescript.runtime.values.operators import checked_key

Owned: TypeAlias = dict[Any, "Owned"]

SMALL = 12
"""Copying a container up to this length costs less than tracking its ownership."""
FIELD_SIZE = 4
"""A record's field takes the memory of this many elements of an array."""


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


def append(run: Run, owned: Owned, name: Any, root: Value, keys: tuple[Value, ...], value: Value) -> Value:
    """Return `root` with `value` pushed onto the part at `keys`, which the caller has checked to be an array."""
    if keys:
        key = checked_key(root, keys[0])
        root, parts = _own(run, owned, name, root, True)
        return _put(root, parts, key, append(run, parts, key, root[key], keys[1:], value))
    if len(root) >= run.limits.elements:
        run.budget.charge_array(len(root) + 1)
    root = _own(run, owned, name, root, False)[0]
    if type(root) is not list:
        root = list(root)
    root.append(value)
    return root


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
