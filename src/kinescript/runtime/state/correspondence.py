"""Compares the values of a program with those of its edit, and carries them over where the edit has left them alone."""

from bisect import bisect_right
from dataclasses import replace
from types import FunctionType
from typing import Any

from kinescript.base.diagnostics import Source, Span
from kinescript.curves.curve import Curve
from kinescript.paths.path import Path
from kinescript.runtime.program import CLOSURES, Program, Relocation, Site
from kinescript.runtime.state.relinking import Relinker
from kinescript.runtime.values.model import Function, Tag, Value, is_array
from kinescript.scene.transitions.cues import Transition

ATOMS = frozenset({int, bool, str})


class Correspondence(Relinker):
    """A function is the same in both programs if its unit was reused, and all that the unit refers to is the same."""

    def __init__(
        self, old: Program, old_namespace: dict[str, Any], new: Program, new_namespace: dict[str, Any]
    ) -> None:
        super().__init__(new_namespace)
        self._old, self._new, self._old_namespace = old, new, old_namespace
        self._needs: dict[str, set[str] | None] = {}
        """The globals that each global refers to, or None if it has changed itself."""
        self._compared: dict[tuple[int, int], tuple[Value, Value, set[str] | None]] = {}
        self._moves: dict[Source, dict[int, Relocation]] = {}
        """How each reused unit has moved, by its old file and offset."""
        for name, before in old.units.items():
            after = new.units.get(name)
            if before.span and after and after.span and after.code is before.code:
                moves = self._moves.setdefault(before.span.source, {})
                if before.span.start not in moves:
                    moves[before.span.start] = Relocation(after.span.source, after.span.start - before.span.start)
        self._starts = {source: sorted(moves) for source, moves in self._moves.items()}

    def is_same(self, old: Value, new: Value) -> bool:
        """Say whether two values are sure to behave alike, with all the code and the constants that they can reach."""
        if (seen := self._functions_if_equal(old, new)) is None:
            return False
        waiting, seen = list(seen), set(seen)
        while waiting:
            if (name := waiting.pop()) not in self._needs:
                self._needs[name] = self._needs_of(name)
            if (needs := self._needs[name]) is None:
                return False
            waiting += needs - seen
            seen |= needs
        return True

    def span(self, old: Span) -> Span:
        """Return the new place of a span that lies in a reused unit."""
        starts = self._starts[old.source]
        return self._moves[old.source][starts[bisect_right(starts, old.start) - 1]](old)

    def value(self, value: Value, depth: int = 0) -> Value:
        """Carry over a value that was made from ones that `is_same` has accepted."""
        if type(value) is float or type(value) in ATOMS:
            return value
        if id(value) in self._done:
            return self._done[id(value)][1]
        if type(value) is Site:
            return value.moved(self.span)
        if type(value) is Transition and value.function:
            return replace(value, function=self.value(value.function, depth))
        return super().value(value, depth)

    def _new_code(self, code: FunctionType) -> Value:
        return self._namespace[code.__name__] if _is_script_code(code) else code

    def _needs_of(self, name: str) -> set[str] | None:
        if name not in self._old_namespace or name not in self._namespace:
            return None
        old, new = self._old_namespace[name], self._namespace[name]
        if type(old) is not FunctionType:
            return self._functions_if_equal(old, new)
        before, after = self._old.units.get(name), self._new.units.get(name)
        return before.imports if before and after and before.code is after.code else None

    def _functions_if_equal(self, old: Value, new: Value) -> set[str] | None:
        """Compare two values as data. If they are equal, return the names of the script's functions in them."""
        key = id(old), id(new)
        if key not in self._compared:
            try:
                self._compared[key] = old, new, self._compare(old, new)
            except RecursionError:
                return None
        functions = self._compared[key][2]
        if functions is not None and type(old) in (Site, Function):
            self._done[id(old)] = old, new  # It may have been made outside all units, where no span can be moved.
        return functions

    def _compare(self, old: Value, new: Value) -> set[str] | None:
        if not (type(old) is type(new) or (is_array(old) and is_array(new))):
            return None
        if _is_script_code(old):
            return {old.__name__} if old.__name__ == new.__name__ else None
        before, after = _parts(old), _parts(new)
        if before is None or after is None:
            return set() if old is new or (isinstance(old, Curve) and old == new) else None
        if len(before) != len(after):
            return None
        functions = set[str]()
        for a, b in zip(before, after, strict=True):
            if type(a) is float or type(a) in ATOMS:
                if type(a) is not type(b) or a != b or (a == 0 and str(a) != str(b)):  # A zero has a sign.
                    return None
            elif (inner := self._functions_if_equal(a, b)) is None:
                return None
            else:
                functions |= inner
        return functions


def _parts(value: Value) -> Value:
    """Return the sequence of all that matters in a value, or None if it cannot be taken apart."""
    if type(value) is Function:
        return value[0], *_captures(value[0], value[2])
    if type(value) is tuple and value and _is_script_code(value[0]):  # This is a drawable.
        code, (captures, identity), _ = value
        return code, identity, *_captures(code, captures)
    if isinstance(value, tuple) or is_array(value):
        return value
    if type(value) is dict:
        return [*value, *value.values()]
    if type(value) is Tag:
        return value.name, *value.payload
    if type(value) is Site:
        return value.builtin, value.key
    if type(value) is Transition:
        return [*vars(value).values()]
    if type(value) is Path:
        return value.verbs.tobytes().hex(), value.points.tobytes().hex()
    return (value,) if type(value) is float or type(value) in ATOMS else None


def _is_script_code(value: Value) -> bool:
    return type(value) is FunctionType and CLOSURES in value.__globals__


def _captures(code: Value, captures: tuple[Value, ...]) -> tuple[Value, ...]:
    """Leave out the count of commits, which only says whether to fetch the captured states again."""
    closure = code.__globals__.get(CLOSURES, {}).get(code.__name__)
    return captures[:-1] if closure and closure.captures_state else captures
