"""Translates attributes and calls. A call is folded, known by heart, or inlined from its source."""

import ast
import builtins
import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sized
from dataclasses import dataclass, field
from functools import partial
from inspect import getattr_static, signature
from types import FunctionType, MethodType
from typing import Any, NoReturn

from kinescript.native import intrinsics, prelude, strings, symbols
from kinescript.native.cells import Attribute
from kinescript.native.flow import RESULT, Edge, Knowledge
from kinescript.native.layouts import ERROR, TAG, TEXT, Fixed, Tint, Unsupported, keys_of
from kinescript.native.sources import definition_of, is_emitted
from kinescript.native.specials import (
    Holder,
    Intrinsic,
    KeySet,
    Method,
    Table,
)
from kinescript.native.tables import TABLES, Tables
from kinescript.native.terms import FALSE, NONE, Atom, Later, Parts, Term, Unknown, cannot, is_known, known
from kinescript.runtime.animation import Animator
from kinescript.runtime.conversions import to_color, to_paint
from kinescript.runtime.devices import Devices
from kinescript.runtime.program import PlainLoop
from kinescript.runtime.run import Run
from kinescript.runtime.values import Color

DEEPEST_CALL = 60
RUN = Holder("", Run)
HOLDERS = {"devices": Devices, "animator": Animator}
EMIT = Intrinsic(intrinsics.emit)
WRITABLE = frozenset({"steps", "depth", "pushes", "width", "height", "wrote_prop", "dynamic", "measuring", "sealed"})
"""The run's attributes that native code may change."""


@dataclass(eq=False)
class Activation:
    """One inlined call."""

    names: dict[str, Any]
    """Its globals, and what it has closed over."""
    path: Hashable
    """The calls that led here, which name its loops from one attempt to the next."""
    function: object = None
    returns: list[Edge] = field(default_factory=list)


class Calls(Tables, ABC):
    def __init__(self, knowledge: Knowledge, namespace: dict[str, Any]) -> None:
        super().__init__(knowledge)
        self.stack = [Activation(namespace, ())]
        self.declared = {}
        self.unrolled: tuple[int, ...] = ()
        """The pass of each unrolled loop that is being translated."""

    def place(self) -> Hashable:
        return self.stack[-1].path, self.unrolled

    @abstractmethod
    def statements(self, body: list[ast.stmt]) -> None: ...

    def variable(self, name: str) -> Hashable:
        return len(self.stack), name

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
            case Fixed() if hasattr(owner.value, name):
                return Fixed(getattr(owner.value, name))
            case Holder():
                return self._of_run(owner, name)
            case Table():
                return self.table_method(owner.name, name)
            case KeySet() if name == "add":
                return Intrinsic(lambda flow, number: intrinsics.add_key(flow, owner, number))
            case Parts() if owner.cls is dict and name == "get":
                fields = dict(zip(owner.keys, owner.parts, strict=True))
                return Intrinsic(lambda _, key, default=None: fields.get(known(key)) or default or NONE)
            case Parts() if owner.cls is not dict and name in owner.keys:
                return owner.parts[owner.keys.index(name)]
            case Parts():
                return self._member(owner, owner.cls, name)
            case Atom() if owner.layout is TAG and name == "name":
                return Atom(TEXT, self.symbol_facts(owner, symbols.NAME, "q")[0])
            case Atom() if owner.layout is TAG and name == "payload":
                return Fixed(())
        raise cannot(owner)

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
        if name in HOLDERS:
            return Holder(f"{name}.", HOLDERS[name])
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
        if name != "dynamic" and isinstance(getattr(self.knowledge.run, name, None), list | dict | set | bytearray):
            return Unknown("it shows a value, or keeps a timer or a handler")
        return self.lookup(self.variables, Attribute(prefix + name)) or NONE

    def set_attribute(self, owner: Term, name: str, value: Term) -> None:
        is_run = owner is RUN or (isinstance(owner, Fixed) and isinstance(owner.value, Run))
        if not is_run or name not in (*WRITABLE, "emit"):
            raise cannot(owner, "it measures a drawable that writes")
        self.variables["emit" if name == "emit" else Attribute(name)] = value

    def call(self, callee: Term, arguments: list[Term], named: dict[str, Term], site: Hashable) -> Term:
        if isinstance(callee, Intrinsic):
            return callee.translate(self, *arguments)
        if isinstance(callee, Method):
            return self.call(Fixed(callee.function), [callee.owner, *arguments], named, site)
        function = known(callee)
        if getattr(function, "__annotations__", {}).get("return") is NoReturn:
            raise Unsupported(ERROR)
        if (function is to_color or function is to_paint) and (color := self._color(arguments[0], site)):
            return color
        if hasattr(function, "is_remembered"):
            charge = Method(Run.charge, RUN)
            return strings.remembered_call(
                self, function, arguments[1:], lambda steps: self.call(charge, [steps], {}, site)
            )
        if self._can_fold(function, [*arguments, *named.values()]):
            try:
                return self.lifted(function(*map(known, arguments), **{k: known(term) for k, term in named.items()}))
            except Exception:
                raise Unsupported(ERROR) from None
        if isinstance(function, MethodType):
            return self.call(Fixed(function.__func__), [self.lifted(function.__self__), *arguments], named, site)
        if isinstance(function, Hashable):
            function = prelude.STAND_INS.get(function, function)
            if function in intrinsics.INTRINSICS and not named and _takes(intrinsics.INTRINSICS[function], arguments):
                return intrinsics.INTRINSICS[function](self, *arguments)
        if isinstance(function, type) and len(keys_of(function)) == len(arguments) > 0 and _is_plain_record(function):
            return Parts(function, arguments, keys_of(function))
        if hasattr(function, "__wrapped__"):  # A cache changes no result.
            return self.call(Fixed(function.__wrapped__), arguments, named, site)
        if not isinstance(function, FunctionType):
            raise cannot(callee, "it works on strings, or calls a built-in that the native tier does not know")
        return self._inline(function, arguments, named, site)

    def _color(self, value: Term, site: Hashable) -> Term | None:
        """The colour of a string, or of what may be one."""
        if isinstance(value, Later):
            return self.call(Fixed(Color), [self.call(Fixed(strings.channels_of), [RUN, value], {}, site)], {}, site)
        is_text = (isinstance(value, Atom) and value.layout is TEXT) or (isinstance(value, Parts) and value.cls is Tint)
        return intrinsics.as_color(self, value) if is_text else None

    def _can_fold(self, function: Any, arguments: list[Term]) -> bool:
        """Only the run and its host can be changed, and only script functions reach them without being given them."""
        if (isinstance(function, FunctionType) and is_emitted(function)) or not all(map(is_known, arguments)):
            return False
        if isinstance(function, Hashable) and function in intrinsics.NEVER_FOLDED:
            return False
        return not any(map(_holds_run, arguments))

    def _inline(self, function: FunctionType, arguments: list[Term], named: dict[str, Term], site: Hashable) -> Term:
        if len(self.stack) > DEEPEST_CALL or (is_emitted(function) and any(f.function is function for f in self.stack)):
            raise Unsupported("a function calls itself")
        definition = definition_of(function)
        closed = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        names = (
            function.__globals__ | {name: cell.cell_contents for name, cell in closed}
            if function.__closure__
            else function.__globals__
        )
        activation, context = Activation(names, (self.stack[-1].path, site), function), self.code.context
        bound = _bind(function, definition, arguments, named)
        self.stack.append(activation)
        try:
            variables = self.variables | {self.variable(name): term for name, term in bound.items()}
            for edge in self.follow(self.code.current, variables, partial(self.statements, definition.body)):
                activation.returns.append(Edge(edge.block, edge.variables | {RESULT: NONE}))
        finally:
            depth = len(self.stack)
            self.stack.pop()
            self.code.context = context
        for edge in activation.returns:
            for key in [key for key in edge.variables if type(key) is tuple and key[0] == depth]:
                del edge.variables[key]
        self.meet(activation.returns)
        return self.variables.pop(RESULT)


def _bind(
    function: FunctionType, definition: ast.FunctionDef, arguments: list[Term], named: dict[str, Term]
) -> dict[str, Term]:
    names = [parameter.arg for parameter in definition.args.args]
    defaults = zip(reversed(names), reversed(function.__defaults__ or ()), strict=False)
    bound: dict[str, Term] = {name: Fixed(default) for name, default in defaults}
    bound |= dict(zip(names, arguments, strict=False)) | named
    if definition.args.vararg:
        bound[definition.args.vararg.arg] = Parts(tuple, arguments[len(names) :])
    return bound


def _holds_run(term: Term) -> bool:
    if isinstance(term, Parts):
        return any(map(_holds_run, term.parts))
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
