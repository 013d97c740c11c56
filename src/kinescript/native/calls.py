"""Translates attributes and calls. A call is folded, known by heart, or inlined from its source."""

import builtins
import dataclasses
from abc import ABC
from collections.abc import Hashable, Sized
from inspect import getattr_static, signature
from operator import attrgetter
from types import FunctionType, MethodType
from typing import Any, NoReturn

from kinescript.native import intrinsics, prelude, strings, symbols
from kinescript.native.cells import Attribute
from kinescript.native.failures import ERROR, Unsupported
from kinescript.native.functions import Functions
from kinescript.native.layouts import TAG, TEXT, Fixed, keys_of
from kinescript.native.sources import is_emitted
from kinescript.native.specials import RUN, Holder, Intrinsic, KeySet, Method, Table
from kinescript.native.tables import TABLES
from kinescript.native.terms import FALSE, NONE, Atom, Choice, Parts, Term, Unknown, cannot, is_known, known, opened
from kinescript.runtime.animation import Animator
from kinescript.runtime.conversions import to_color, to_paint
from kinescript.runtime.devices import Devices
from kinescript.runtime.number_offsets import Numbers
from kinescript.runtime.program import PlainLoop
from kinescript.runtime.run import Run
from kinescript.runtime.tally import Tally
from kinescript.runtime.values import Color

HOLDERS = {"devices": Devices, "animator": Animator, "animator.numbers": Numbers, "repeats": Tally}
WRITABLE = frozenset(
    {"steps", "depth", "pushes", "width", "height", "wrote_prop", "dynamic", "measuring", "sealed"}
    | {"events_left", "scene_start", "origin", "moment", "next_scene", "effect_bounds"}
)
"""The run's attributes that native code may change."""


class Calls(Functions, ABC):
    def read(self, name: str) -> Term:
        if (term := self.variables.get(self.variable(name))) is not None:
            return term
        if name in self.stack[-1].names:
            return self.lifted(self.stack[-1].names[name])
        return Fixed(getattr(builtins, name)) if hasattr(builtins, name) else Unknown("it reads an unset variable")

    def lifted(self, value: Any) -> Term:
        return RUN if isinstance(value, Run) else Fixed(value)

    def attribute(self, owner: Term, name: str) -> Term:
        if isinstance(owner, Fixed) and isinstance(owner.value, Run):
            owner = RUN
        match owner:
            case Fixed(value=PlainLoop()):
                return FALSE if name == "watched" else Intrinsic(intrinsics.nothing)
            case Fixed(value=dict()) if isinstance(record := opened(owner), Parts):
                return self._of_record(record, name)
            case Fixed() if hasattr(owner.value, name):
                return Fixed(getattr(owner.value, name))
            case Holder():
                return self._of_run(owner, name)
            case Table():
                return self.table_method(owner.name, name)
            case KeySet() if name == "add":
                return Intrinsic(lambda flow, number: intrinsics.add_key(flow, owner, number))
            case Choice():
                return self.each([owner], lambda option: self.attribute(option, name))
            case Parts() if owner.cls is dict:
                return self._of_record(owner, name)
            case Parts() if owner.cls is not dict and name in owner.keys:
                return owner.parts[owner.keys.index(name)]
            case Parts():
                return self._member(owner, owner.cls, name)
            case Atom() if owner.layout is TAG and name == "name":
                return Atom(TEXT, self.symbol_facts(owner, symbols.NAME, "q")[0])
            case Atom() if owner.layout is TAG and name == "payload":
                return Fixed(())
        raise cannot(owner)

    def _of_record(self, record: Parts, name: str) -> Term:
        def get(_: object, key: Term, default: Term = NONE) -> Term:
            return self.choice(self.has_field(record, key), lambda: self.element(record, key), lambda: default)

        views: dict[str, Term] = {
            "keys": Fixed(dict.fromkeys(record.keys).keys()),
            "values": Parts(tuple, record.parts),
            "items": Parts(
                tuple, [Parts(tuple, [Fixed(k), part]) for k, part in zip(record.keys, record.parts, strict=True)]
            ),
        }
        if name != "get" and name not in views:
            raise cannot(record)
        return Intrinsic(get if name == "get" else lambda _: views[name])

    def _member(self, owner: Term, cls: type, name: str) -> Term:
        member = getattr_static(cls, name, None)
        if isinstance(member, property):
            return self.call(Fixed(member.fget), [owner], {}, name)
        if not isinstance(member, FunctionType):
            raise cannot(owner)
        return Method(member, owner)

    def _of_run(self, holder: Holder, name: str) -> Term:
        prefix, cls = holder.prefix, holder.cls
        if isinstance(getattr_static(cls, name, None), FunctionType | property):
            return self._member(holder, cls, name)
        if prefix + name in HOLDERS:
            return Holder(f"{prefix}{name}.", HOLDERS[prefix + name])
        if name == "_run":
            return RUN
        if name in TABLES:
            return Table(name)
        if name == "emit":
            return self.variables["emit"]
        if name == "accelerate":
            return Method(prelude.accelerate, holder)
        if name == "host":
            return Unknown("it reads a file or warns")
        if name == "limits":
            return Fixed(self.knowledge.run.limits)
        if name != "dynamic" and isinstance(
            attrgetter(prefix + name)(self.knowledge.run), list | dict | set | bytearray
        ):
            return Unknown("it uses a part of the run that the native tier does not know")
        return self.lookup(self.variables, Attribute(prefix + name)) or NONE

    def set_attribute(self, owner: Term, name: str, value: Term) -> None:
        is_run = owner is RUN or (isinstance(owner, Fixed) and isinstance(owner.value, Run))
        if not is_run or name not in (*WRITABLE, "emit"):
            raise cannot(owner, "it follows a curve that is a function of the script's")
        self.variables["emit" if name == "emit" else Attribute(name)] = value

    def call(self, callee: Term, arguments: list[Term], named: dict[str, Term], site: Hashable) -> Term:
        if isinstance(callee, Choice):
            return self.each([callee], lambda option: self.call(option, arguments, named, site))
        if isinstance(callee, Intrinsic):
            return callee.translate(self, *arguments)
        if isinstance(callee, Method):
            return self.call(Fixed(callee.function), [callee.owner, *arguments], named, site)
        function = known(callee)
        if getattr(function, "__annotations__", {}).get("return") is NoReturn:
            raise Unsupported(ERROR)
        if (function is to_color or function is to_paint) and isinstance(arguments[0], Choice):
            return self.each(arguments, lambda *narrowed: self.call(callee, list(narrowed), named, site))
        if (function is to_color or function is to_paint) and (color := self._color(arguments[0], site)):
            return color
        if memory := getattr(function, "remembered", None):
            return self.ask(function, arguments, *memory)
        if function is len and isinstance(arguments[0], Table):
            return self.table_length(arguments[0].name)
        if self._can_fold(function, [*arguments, *named.values()]):
            try:
                return self.lifted(function(*map(known, arguments), **{k: known(term) for k, term in named.items()}))
            except Exception:
                raise Unsupported(ERROR) from None
        if isinstance(function, MethodType):
            return self.call(Fixed(function.__func__), [self.lifted(function.__self__), *arguments], named, site)
        if isinstance(function, Hashable):
            if function in intrinsics.INTRINSICS and not named and _takes(intrinsics.INTRINSICS[function], arguments):
                return self.each(arguments, lambda *narrowed: self._intrinsic(function, list(narrowed)))
            if function in prelude.STAND_INS:
                return self.call(Fixed(prelude.STAND_INS[function]), arguments, named, site)
        if isinstance(function, type) and len(keys_of(function)) == len(arguments) > 0 and _is_plain_record(function):
            return Parts(function, arguments, keys_of(function))
        if hasattr(function, "__wrapped__"):  # A cache changes no result.
            return self.call(Fixed(function.__wrapped__), arguments, named, site)
        if not isinstance(function, FunctionType):
            raise cannot(callee, "it works on strings, or calls a built-in that the native tier does not know")
        return self.call_function(function, arguments, named, site)

    def _intrinsic(self, function: Any, arguments: list[Term]) -> Term:
        if function in strings.QUESTIONS and strings.is_opaque(arguments[0]):
            return self.ask(function, arguments, strings.QUESTIONS[function])
        if self._can_fold(function, arguments):
            return self.call(Fixed(function), arguments, {}, None)
        return intrinsics.INTRINSICS[function](self, *arguments)

    def _color(self, value: Term, site: Hashable) -> Term | None:
        """The colour of a string."""
        if strings.is_opaque(value):
            return self.call(Fixed(Color), [self.call(Fixed(strings.channels_of), [value], {}, site)], {}, site)
        return intrinsics.as_color(self, value) if isinstance(value, Atom) and value.layout is TEXT else None

    def _can_fold(self, function: Any, arguments: list[Term]) -> bool:
        """Only the run and its host can be changed, and only script functions reach them without being given them."""
        if (isinstance(function, FunctionType) and is_emitted(function)) or not all(map(is_known, arguments)):
            return False
        if isinstance(function, Hashable) and function in intrinsics.NEVER_FOLDED:
            return False
        return not any(_holds_run(term, isinstance(function, FunctionType)) for term in arguments)


def _holds_run(term: Term, even_deep: bool) -> bool:
    """One of our functions may find the run among a closure's captures; one of Python's would not."""
    parts = opened(term) if even_deep and isinstance(term, Fixed) and isinstance(term.value, tuple) else term
    if isinstance(parts, Parts):
        return any(_holds_run(part, even_deep) for part in parts.parts)
    return isinstance(term, Fixed) and isinstance(term.value, Run)


def _takes(intrinsic: Any, arguments: Sized) -> bool:
    """An intrinsic may stand for only some uses of its function, as for `set()` but not `set(items)`."""
    try:
        signature(intrinsic).bind(None, *range(len(arguments)))
    except TypeError:
        return False
    return True


def _is_plain_record(cls: type) -> bool:
    return not hasattr(cls, "__post_init__") if dataclasses.is_dataclass(cls) else issubclass(cls, tuple)
