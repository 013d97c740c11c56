"""Relinks stored functions and drawables after a live edit, so that they use the new code, params and constants."""

from collections import defaultdict
from types import FunctionType
from typing import Any

from kinescript.base.limits import MAX_VALUE_DEPTH
from kinescript.runtime.program import CLOSURES, Closure
from kinescript.runtime.state.snapshot import Snapshot
from kinescript.runtime.values.model import Function, Packed, Tag, Value, is_array

LONG_ARRAY = 1000
"""In a longer array the first element stands for all, so that an edit does not walk through large tables of data."""
HOLDERS = frozenset({list, dict, tuple, Tag, Function, FunctionType})


class Relinker:
    """Copies values so that they use the code in a new namespace. A value that holds no code is shared."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._successors: dict[int, dict[str, str]] = {}
        self._done: dict[int, tuple[Value, Value]] = {}
        """Each original and its copy, by the original's `id`. Holding the original keeps that `id` unique."""

    def snapshot(self, saved: Snapshot) -> Snapshot:
        return saved._replace(
            props={name: self.value(value) for name, value in saved.props.items()},
            slots={identity: self.value(value) for identity, value in saved.slots.items()},
            one_shots=[(due, call._replace(function=self.value(call.function))) for due, call in saved.one_shots],
        )

    def value(self, value: Value, depth: int = 0) -> Value:
        if not (type(value) in HOLDERS or isinstance(value, Packed)) or depth > MAX_VALUE_DEPTH:
            return value
        if id(value) not in self._done:
            self._done[id(value)] = value, self._relinked(value, depth + 1)
        return self._done[id(value)][1]

    def _relinked(self, value: Value, depth: int) -> Value:
        if type(value) is FunctionType:
            return self._new_code(value)
        if is_array(value) and len(value) > LONG_ARRAY and self.value(first := value[0], depth) is first:
            return value
        parts = list(value.values() if type(value) is dict else value.payload if type(value) is Tag else value)
        new = [self.value(part, depth) for part in parts]
        if all(after is before for after, before in zip(new, parts, strict=True)):
            return value
        if type(value) is Function and new[0] is not parts[0]:
            new[1] = self._namespace[self._namespace[CLOSURES][new[0].__name__].signature]
        if type(value) is dict:
            return dict(zip(value, new, strict=True))
        if type(value) is Tag:
            return Tag(value.name, tuple(new))
        return new if is_array(value) else type(value)(new)

    def _new_code(self, code: FunctionType) -> Value:
        """Return the successor of an emitted function. A built-in, or code with none, stays as it is."""
        if (old := code.__globals__.get(CLOSURES)) is None:
            return code
        if id(old) not in self._successors:
            self._successors[id(old)] = _successors(old, self._namespace[CLOSURES])
        name = self._successors[id(old)].get(code.__name__)
        return self._namespace[name] if name else code


def _successors(old: dict[str, Closure], new: dict[str, Closure]) -> dict[str, str]:
    """Pair old and new closures with equal interfaces: first by text, then in order if equally many remain."""
    pairs: dict[str, str] = {}
    for by_text in (True, False):
        groups: defaultdict[object, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, (closures, paired) in enumerate(((old, set(pairs)), (new, set(pairs.values())))):
            for name, closure in closures.items():
                if name not in paired:
                    groups[closure.interface, by_text and closure.span.text][side].append(name)
        for before, after in groups.values():
            if len(before) == len(after):
                pairs.update(zip(before, after, strict=True))
    return pairs
