"""Translates calls of Python functions, both Kinescript's own and those that the compiler emitted.

Most are inlined. A recursive or very long one is *outlined*: it becomes a routine, a function of its own in the LLVM
module. A routine is passed its parameters and the locations that it reads, and returns its result and the locations
that it changes. Their layouts start as guesses, as at the head of a loop.
"""

import ast
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

from kinescript.jit.errors import ERROR, Unsupported
from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.locations import Location, ReturnValue, RoutineParameter
from kinescript.jit.translate.flow import EMIT, RESULT, ControlFlow, FlowEdge, Inputs
from kinescript.jit.translate.sources import definition_of, is_emitted
from kinescript.jit.translate.specialisation import RoutineSignature
from kinescript.jit.translate.virtuals import RunRef
from kinescript.jit.types.inference import generalise, join
from kinescript.jit.types.layouts import Constant, Layout, slots_in
from kinescript.jit.types.values import (
    NONE,
    AbstractValue,
    Aggregate,
    Poison,
    constant_value,
    from_slots,
    static_layout,
)
from kinescript.runtime.animation.number_offsets import AnimatedNumbers
from kinescript.runtime.listing import Listing
from kinescript.runtime.program import LISTING
from kinescript.runtime.run import Run

MAX_INLINE_DEPTH = 120
MAX_SELF_INLINING = 3
"""A function nested in itself more often than this counts as recursive. A panel in a panel is not."""
ALWAYS_OUTLINED = (AnimatedNumbers.moved, Run.visit_key)
"""These are long, and every box and label calls them."""


class RecursionFound(Exception):
    """A function that was being inlined has turned out to be recursive, so the attempt must begin again."""


class LocalVariable(NamedTuple):
    """A local variable of the inlined call at some depth of the call stack."""

    depth: int
    name: str


@dataclass(eq=False)
class InlineFrame:
    """One inlined call."""

    names: dict[str, Any]
    """The function's globals and closure variables."""
    path: Hashable
    """The calls that led here, which identify the function's loops from one attempt to the next."""
    function: object = None
    returns: list[FlowEdge] = field(default_factory=list)

    @property
    def listing(self) -> Listing | None:
        """The emitted module that the function belongs to, or None if it is one of Kinescript's own."""
        return self.names.get(LISTING)


@dataclass
class OutlinedFunction:
    """A routine that this attempt has begun to translate."""

    name: str
    signature: RoutineSignature
    is_called: bool = False
    """Whether any code depends on the signature yet, so that widening it voids the attempt."""


class CallStack:
    """The inlined calls that enclose the code being translated. The bottom frame is the region's own."""

    def __init__(self, flow: ControlFlow, namespace: dict[str, Any], block: Callable[[list[ast.stmt]], None]) -> None:
        self.ir, self.memory, self.flow, self.spec = flow.ir, flow.memory, flow, flow.spec
        self._execute = block
        self.frames = [InlineFrame(namespace, ())]
        self.unrolled: tuple[int, ...] = ()
        """The iteration of each enclosing unrolled loop."""
        self._routines: dict[Hashable, OutlinedFunction] = {}

    @property
    def top(self) -> InlineFrame:
        return self.frames[-1]

    def position(self) -> Hashable:
        """Identify the current inlined call and unrolled iteration, in the same way in every attempt."""
        return self.top.path, self.unrolled

    def local(self, name: str) -> LocalVariable:
        return LocalVariable(len(self.frames), name)

    def live_temporaries(self) -> list[LocalVariable]:
        """Return those variables on the current path that the compiler has declared temporaries of this frame."""
        temporaries, depth = self.top.listing.temporaries if self.top.listing else (), len(self.frames)
        return [
            key
            for key in self.flow.variables
            if type(key) is LocalVariable and key.depth == depth and key.name in temporaries
        ]

    def call_function(
        self, function: FunctionType, arguments: list[AbstractValue], named: dict[str, AbstractValue], site: Hashable
    ) -> AbstractValue:
        """Translate a call. `site` tells it from the other calls that the current frame makes."""
        if function in self.spec.recursive or function in ALWAYS_OUTLINED:
            return self._call_outlined(function, arguments)
        if is_emitted(function) and sum(outer.function is function for outer in self.frames) >= MAX_SELF_INLINING:
            self.spec.recursive.add(function)
            raise RecursionFound
        return self._inline(function, arguments, named, site)

    def _inline(
        self, function: FunctionType, arguments: list[AbstractValue], named: dict[str, AbstractValue], site: Hashable
    ) -> AbstractValue:
        if len(self.frames) > MAX_INLINE_DEPTH:
            raise Unsupported("its calls are nested too deeply")
        definition = definition_of(function)
        names = function.__globals__
        if function.__closure__:
            cells = zip(function.__code__.co_freevars, function.__closure__, strict=True)
            names = names | {name: cell.cell_contents for name, cell in cells}
        frame, caller_site = InlineFrame(names, (self.position(), site), function), self.ir.site
        bound = _bind(function, definition, arguments, named)
        self.frames.append(frame)
        try:
            variables = self.flow.variables | {self.local(name): value for name, value in bound.items()}
            for edge in self.flow.translate_path(self.ir.current, variables, partial(self._execute, definition.body)):
                frame.returns.append(FlowEdge(edge.block, edge.variables | {RESULT: NONE}))
        finally:
            depth = len(self.frames)
            self.frames.pop()
            self.ir.site = caller_site
        for edge in frame.returns:
            for key in [key for key in edge.variables if type(key) is LocalVariable and key.depth == depth]:
                del edge.variables[key]
        self.flow.join(frame.returns)
        return self.flow.variables.pop(RESULT)

    def _call_outlined(self, function: FunctionType, arguments: list[AbstractValue]) -> AbstractValue:
        """Call a routine, and translate it if this is its first call. A script's function has one for each mode."""
        modes = [constant_value(self.flow.get(mode) or NONE) for mode in run_fields.MODES if is_emitted(function)]
        key = function, len(arguments), *modes
        if is_new := key not in self._routines:
            signature = self.spec.signatures.setdefault(key, RoutineSignature())
            self._routines[key] = OutlinedFunction(f"routine{len(self._routines)}", signature)
        routine = self._routines[key]
        inputs, outputs = routine.signature.inputs, routine.signature.outputs

        given: dict[Location, AbstractValue] = {
            RoutineParameter(n): value for n, value in enumerate(arguments) if not isinstance(value, RunRef)
        }
        given |= {each: self._value_of(each) for each in inputs if not isinstance(each, RoutineParameter)}
        routine.is_called = not is_new
        for location, value in given.items():
            self._extend(routine, inputs, location, static_layout(value))
        if is_new:
            self._define(routine, function, arguments, key)
        routine.is_called = True

        values = self.memory.flatten((given.get(each) or self._value_of(each) for each in inputs), inputs.values())
        input_slots, output_slots = slots_in(inputs.values()), slots_in(outputs.values())
        input_address, output_address = self.ir.stack_slots(input_slots), self.ir.stack_slots(output_slots)
        self.ir.store(input_address, input_slots, values)
        self.ir.call_routine(routine.name, input_address, output_address)
        if not outputs:  # No path through the routine has been seen to return yet.
            raise Unsupported(ERROR)
        results = iter(self.ir.load(output_address, output_slots))
        self.flow.variables.update((location, from_slots(layout, results)) for location, layout in outputs.items())
        return self.flow.variables.pop(ReturnValue())

    def _value_of(self, location: Location) -> AbstractValue:
        return self.flow.get(location) or Poison("")

    def _extend(
        self, routine: OutlinedFunction, layouts: dict[Location, Layout], location: Location, layout: Layout
    ) -> Layout:
        """Widen the inputs or outputs of a routine, so that `location` holds `layout`, and return its layout."""
        layout = layout if location in self.spec.modes else generalise(layout)
        wider = join(layouts[location], layout) if location in layouts else layout
        self.flow.must_retry |= routine.is_called and wider != layouts.get(location)
        layouts[location] = wider
        return wider

    def _define(
        self, routine: OutlinedFunction, function: FunctionType, arguments: list[AbstractValue], key: Hashable
    ) -> None:
        signature, emit = routine.signature, self.flow.variables[EMIT]

        def run_and_return() -> None:
            self.ir.check_stack()
            parameters = [
                value if isinstance(value, RunRef) else self.flow.inputs.load(RoutineParameter(n))
                for n, value in enumerate(arguments)
            ]
            result = self._inline(function, parameters, {}, key)
            self.flow.variables[ReturnValue()] = result
            for location in dict.fromkeys([*signature.outputs, *self.changed_locations()]):
                self._extend(routine, signature.outputs, location, static_layout(self._value_of(location)))
            self.return_outputs(signature.outputs)

        with self._outlining(routine):
            self.flow.translate_path(self.ir.current, {EMIT: emit}, run_and_return)

    @contextmanager
    def _outlining(self, routine: OutlinedFunction) -> Iterator[None]:
        """Set the caller's state aside while a routine is translated."""
        flow = self.flow
        outer = flow.variables, flow.inputs, self.frames, self.unrolled
        variables, layout_outside = flow.variables, flow.inputs.layout_of

        def layout_of_input(location: Location) -> Layout | Unsupported:
            if location in routine.signature.inputs:
                return routine.signature.inputs[location]
            layout = static_layout(variables[location]) if location in variables else layout_outside(location)
            if isinstance(layout, Unsupported):
                return layout
            return self._extend(routine, routine.signature.inputs, location, layout)

        flow.inputs = Inputs(self.ir, routine.signature.inputs, layout_of_input)
        self.frames, self.unrolled = self.frames[:1], ()
        try:
            with self.ir.routine(routine.name):
                yield
        finally:
            flow.variables, flow.inputs, self.frames, self.unrolled = outer

    def changed_locations(self) -> list[Location]:
        return [
            location
            for location, value in self.flow.variables.items()
            if isinstance(location, Location) and value is not self.flow.inputs.values.get(location)
        ]

    def return_outputs(self, outputs: dict[Location, Layout]) -> None:
        """End the current path by storing its outputs and returning from the LLVM function."""
        values = self.memory.flatten(map(self._value_of, outputs), outputs.values())
        self.ir.store("%outputs", slots_in(outputs.values()), values)
        self.ir.finish()


def _bind(
    function: FunctionType, definition: ast.FunctionDef, arguments: list[AbstractValue], named: dict[str, AbstractValue]
) -> dict[str, AbstractValue]:
    """Match a call's arguments to a function's parameters."""
    names = [parameter.arg for parameter in definition.args.args]
    defaults = zip(reversed(names), reversed(function.__defaults__ or ()), strict=False)
    bound: dict[str, AbstractValue] = {name: Constant(default) for name, default in defaults}
    bound |= dict(zip(names, arguments, strict=False)) | named
    if definition.args.vararg:
        bound[definition.args.vararg.arg] = Aggregate(tuple, arguments[len(names) :])
    return bound
