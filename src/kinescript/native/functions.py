"""Translates calls of Python functions: ours, and those that the compiler emitted.

Most are inlined. One that calls itself, or that is marked to be kept apart, becomes a function of the module. It is
given its parameters and the cells that it reads, and gives back its result and the cells that it changes. As at the
head of a loop, their layouts start as guesses, and the translation is done again if one proves too narrow.
"""

import ast
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType
from typing import Any

from kinescript.native.cells import Cell, Parameter, Returned
from kinescript.native.failures import ERROR, Unsupported
from kinescript.native.flow import MODES, RESULT, Edge, Interface, Knowledge
from kinescript.native.inference import general, join
from kinescript.native.layouts import Fixed, Layout
from kinescript.native.sources import definition_of, is_emitted
from kinescript.native.specials import Holder
from kinescript.native.tables import Tables
from kinescript.native.terms import NONE, Parts, Term, Unknown, from_slots, known, layout_of_term, slots_of
from kinescript.runtime.number_offsets import Numbers
from kinescript.runtime.run import Run

DEEPEST_CALL = 120
MOST_NESTED = 3
"""A panel may hold a panel without calling itself. A function that is inside itself more often is taken to."""
KEPT_APART = (Numbers.moved, Run.nth_time)
"""These are long, and reached from every box and label."""


class Recursion(Exception):
    """A function turns out to call itself, so the translation must begin again."""


@dataclass(eq=False)
class Activation:
    """One inlined call."""

    names: dict[str, Any]
    """Its globals, and what it has closed over."""
    path: Hashable
    """The calls that led here, which name its loops from one attempt to the next."""
    function: object = None
    returns: list[Edge] = field(default_factory=list)


@dataclass
class Routine:
    """A function of the module."""

    name: str
    interface: Interface
    is_called: bool = False
    """Whether any code depends on its interface yet."""


class Functions(Tables, ABC):
    def __init__(self, knowledge: Knowledge, namespace: dict[str, Any]) -> None:
        super().__init__(knowledge)
        self.stack = [Activation(namespace, ())]
        self.unrolled: tuple[int, ...] = ()
        """The pass of each unrolled loop that is being translated."""
        self._routines: dict[Hashable, Routine] = {}

    def place(self) -> Hashable:
        return self.stack[-1].path, self.unrolled

    @abstractmethod
    def statements(self, body: list[ast.stmt]) -> None: ...

    def variable(self, name: str) -> Hashable:
        return len(self.stack), name

    def call_function(
        self, function: FunctionType, arguments: list[Term], named: dict[str, Term], site: Hashable
    ) -> Term:
        if function in self.knowledge.recursive or function in KEPT_APART:
            return self._call_apart(function, arguments)
        if is_emitted(function) and sum(outer.function is function for outer in self.stack) >= MOST_NESTED:
            self.knowledge.recursive.add(function)
            raise Recursion
        return self._inline(function, arguments, named, site)

    def _inline(self, function: FunctionType, arguments: list[Term], named: dict[str, Term], site: Hashable) -> Term:
        if len(self.stack) > DEEPEST_CALL:
            raise Unsupported("its calls are nested too deeply")
        definition = definition_of(function)
        closed = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        names = (
            function.__globals__ | {name: cell.cell_contents for name, cell in closed}
            if function.__closure__
            else function.__globals__
        )
        activation, context = Activation(names, (self.place(), site), function), self.code.context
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

    def _call_apart(self, function: FunctionType, arguments: list[Term]) -> Term:
        key = function, *(known(self.lookup(self.variables, mode) or NONE) for mode in MODES if is_emitted(function))
        given: dict[Cell, Term] = {
            Parameter(n): term for n, term in enumerate(arguments) if not isinstance(term, Holder)
        }
        is_new = key not in self._routines
        if is_new:
            self._routines[key] = Routine(
                f"routine{len(self._routines)}", self.knowledge.interfaces.setdefault(key, Interface())
            )
        routine = self._routines[key]
        interface = routine.interface
        given |= {cell: self._value_of(cell) for cell in interface.inputs if not isinstance(cell, Parameter)}
        routine.is_called = not is_new
        for cell, term in given.items():
            self._extend(routine, interface.inputs, cell, layout_of_term(term))
        if is_new:
            self._define(routine, function, arguments, key)
        routine.is_called = True

        terms = (
            self.converted(given.get(cell) or self._value_of(cell), layout) for cell, layout in interface.inputs.items()
        )
        values = [value for term in terms for value in slots_of(term)]
        taken, returned = (
            "".join(layout.slots for layout in side.values()) for side in (interface.inputs, interface.outputs)
        )
        inputs, outputs = self.code.room(taken), self.code.room(returned)
        self.code.store(inputs, taken, values)
        self.code.call_routine(routine.name, inputs, outputs)
        if not interface.outputs:  # It has not yet been seen to return.
            raise Unsupported(ERROR)
        results = iter(self.code.load(outputs, returned))
        self.variables.update((cell, from_slots(layout, results)) for cell, layout in interface.outputs.items())
        return self.variables.pop(Returned())

    def _value_of(self, cell: Cell) -> Term:
        return self.lookup(self.variables, cell) or Unknown("")

    def _extend(self, routine: Routine, layouts: dict[Cell, Layout], cell: Cell, layout: Layout) -> Layout:
        """Make one side of a function's interface hold a value."""
        layout = layout if cell in self.knowledge.modes else general(layout)
        wider = join(layouts[cell], layout) if cell in layouts else layout
        self.must_retry |= routine.is_called and wider != layouts.get(cell)
        layouts[cell] = wider
        return wider

    def _define(self, routine: Routine, function: FunctionType, arguments: list[Term], key: Hashable) -> None:
        interface, emit = routine.interface, self.variables["emit"]

        def run_and_leave() -> None:
            self.code.check_stack()
            parameters = [
                term if isinstance(term, Holder) else self.input(Parameter(n)) for n, term in enumerate(arguments)
            ]
            result = self._inline(function, parameters, {}, key)
            self.variables[Returned()] = result
            for cell in dict.fromkeys([*interface.outputs, *self.changed_cells()]):
                self._extend(routine, interface.outputs, cell, layout_of_term(self._value_of(cell)))
            self.leave_with(interface.outputs)

        with self._apart(routine):
            self.follow(self.code.current, {"emit": emit}, run_and_leave)

    @contextmanager
    def _apart(self, routine: Routine) -> Iterator[None]:
        """Set aside the caller, but for the layouts of the cells that it has."""
        outer = self.variables, self.inputs, self.layout_of_input, self.input_layouts, self.stack, self.unrolled
        variables, _, layout_outside = outer[:3]

        def layout_of_input(cell: Cell) -> Layout | Unsupported:
            if cell in routine.interface.inputs:
                return routine.interface.inputs[cell]
            layout = layout_of_term(variables[cell]) if cell in variables else layout_outside(cell)
            return (
                layout
                if isinstance(layout, Unsupported)
                else self._extend(routine, routine.interface.inputs, cell, layout)
            )

        self.inputs, self.layout_of_input, self.stack, self.unrolled = {}, layout_of_input, self.stack[:1], ()
        self.input_layouts = routine.interface.inputs
        try:
            with self.code.routine(routine.name):
                yield
        finally:
            self.variables, self.inputs, self.layout_of_input, self.input_layouts, self.stack, self.unrolled = outer

    def changed_cells(self) -> list[Cell]:
        return [
            cell
            for cell, term in self.variables.items()
            if isinstance(cell, Cell) and term is not self.inputs.get(cell)
        ]

    def leave_with(self, outputs: dict[Cell, Layout]) -> None:
        terms = [self.converted(self._value_of(cell), layout) for cell, layout in outputs.items()]
        slots = "".join(layout.slots for layout in outputs.values())
        self.code.store("%outputs", slots, [value for term in terms for value in slots_of(term)])
        self.code.finish()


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
