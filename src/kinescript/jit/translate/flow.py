"""Control flow, and the construction of SSA form.

The translator follows one path at a time. A path is a basic block and a dict of variables, from Python's locals and
from locations to abstract values. A branch copies the dict. Where paths join, each variable that differs is converted
to the join of its layouts, and gets a phi for each slot.

A loop's head needs those layouts before the body has been translated, so they start as guesses; see `region`.
"""

from collections.abc import Callable, Hashable, Iterable
from functools import partial, reduce
from itertools import takewhile
from operator import ne
from typing import NamedTuple

from kinescript.jit.errors import Unsupported
from kinescript.jit.llvm.builder import IRBuilder
from kinescript.jit.marshal.locations import Location, RegionVariable
from kinescript.jit.translate.memory import MemoryModel
from kinescript.jit.translate.specialisation import Specialisation
from kinescript.jit.types.inference import generalise, join
from kinescript.jit.types.layouts import Constant, Layout, slots_in
from kinescript.jit.types.values import AbstractValue, Aggregate, Poison, Scalar, TaggedUnion, from_slots, static_layout
from kinescript.runtime.program import Site

MIXED_KINDS = "a variable holds values of different kinds"

Variables = dict[Hashable, AbstractValue]
RESULT = "result"
"""The variable that carries an expression's value across a join."""
EMIT = "emit"
"""The variable that stands for `run.recorder.emit`, which is always known at compile time."""


class Unreachable(Exception):
    """The current path has ended, by a jump or because all its branches bailed out."""


class FlowEdge(NamedTuple):
    """The end of a path: a block that still lacks its terminator, and the variables there."""

    block: str
    variables: Variables


class Inputs:
    """The inputs of the LLVM function that is being translated. A location becomes an input when it is first read."""

    def __init__(
        self, ir: IRBuilder, layouts: dict[Location, Layout], layout_of: Callable[[Location], Layout | Unsupported]
    ) -> None:
        self._ir, self.layout_of = ir, layout_of
        self.layouts = layouts
        """The layout of each input, in the order in which they lie in `%inputs`."""
        self.values: dict[Location, AbstractValue] = {}
        self.origins: dict[AbstractValue, RegionVariable] = {}
        """Where each scalar came from that is an unchanged part of one of the region's variables."""

    def load(self, location: Location) -> AbstractValue:
        """Return the value that a location has on entry."""
        if location not in self.values:
            layout = self.layout_of(location)
            if isinstance(layout, Unsupported):
                return Poison(str(layout))
            self.layouts.setdefault(location, layout)
            offset = sum(len(self.layouts[other].slots) for other in takewhile(partial(ne, location), self.layouts))
            with self._ir.inside("entry"):
                slots = self._ir.load(self._ir.at("%inputs", offset), layout.slots)
            self.values[location] = from_slots(layout, iter(slots))
            if type(location) is RegionVariable:
                self._note_origins(self.values[location], location)
        return self.values[location]

    def _note_origins(self, value: AbstractValue, origin: RegionVariable) -> None:
        if isinstance(value, Scalar):
            self.origins[value] = origin
        elif isinstance(value, Aggregate) and value.cls is not dict:
            for position, part in enumerate(value.parts):
                self._note_origins(part, RegionVariable(origin.position, (*origin.path, position)))


class ControlFlow:
    """The path that is being translated, and the ways to fork it, join it and loop."""

    def __init__(self, memory: MemoryModel, spec: Specialisation) -> None:
        self.ir, self.math, self.memory, self.spec = memory.ir, memory.math, memory, spec
        self.variables: Variables = {}
        self.inputs = Inputs(self.ir, {}, spec.layout)
        self.must_retry = False
        """Whether a layout has been widened after code came to depend on it, so that this attempt is void."""
        self.first_unsupported: tuple[str, Site | None] | None = None
        """The first reason for a bailout other than a script's error, in case no path gets through."""

    def get(self, key: Hashable) -> AbstractValue | None:
        """Return the value of a variable or a location on the current path, or None if it is unset."""
        return self.lookup(self.variables, key)

    def lookup(self, variables: Variables, key: Hashable) -> AbstractValue | None:
        """Return a variable's value on some path. A location that the path has not written has its input."""
        if key in variables:
            return variables[key]
        return self.inputs.load(key) if isinstance(key, Location) else None

    def edge(self) -> FlowEdge:
        return FlowEdge(self.ir.current, self.variables)

    def translate_path(self, block: str, variables: Variables, translate: Callable[[], object]) -> list[FlowEdge]:
        """Run `translate` on a new path, and return that path's end, or nothing if it has none."""
        self.ir.current, self.variables = block, variables.copy()
        try:
            translate()
        except Unsupported as reason:
            self.bail_out(reason)
        except Unreachable:
            pass
        else:
            return [self.edge()]
        return []

    def bail_out(self, reason: Unsupported) -> None:
        if self.first_unsupported is None and not reason.is_error:
            self.first_unsupported = str(reason), self.ir.site
        self.ir.bail(str(reason))

    def branch(self, test: AbstractValue, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        """Translate an `if`. With a constant test, only the side that is taken is translated."""
        truth = self.dispatch([test], self.math.truth)
        if isinstance(truth, Constant):
            (then if truth.value else otherwise)()
            return
        assert isinstance(truth, Scalar)
        variables, (yes, no) = self.variables, self.ir.fork(truth.value)
        self.join(self.translate_path(yes, variables, then) + self.translate_path(no, variables, otherwise))

    def conditional(
        self, test: AbstractValue, then: Callable[[], AbstractValue], otherwise: Callable[[], AbstractValue]
    ) -> AbstractValue:
        """Translate a conditional expression."""
        self.branch(test, partial(self._store_result, then), partial(self._store_result, otherwise))
        return self.variables.pop(RESULT)

    def _store_result(self, side: Callable[..., AbstractValue], *arguments: AbstractValue) -> None:
        result = side(*arguments)
        self.variables[RESULT] = result

    def split(self, union: TaggedUnion, translate: Callable[[AbstractValue], object]) -> list[FlowEdge]:
        """Branch on a union's index, run `translate` on each option, and return the ends of those paths."""
        variables, rest, edges = self.variables, self.ir.current, []
        for index, option in enumerate(union.options):
            self.ir.current = block = rest
            if index < len(union.options) - 1:
                block, rest = self.ir.fork(self.ir.op(f"icmp eq i64 {union.index}, {index}"))
            edges += self.translate_path(block, variables, partial(translate, option))
        return edges

    def dispatch(self, values: list[AbstractValue], translate: Callable[..., AbstractValue]) -> AbstractValue:
        """Return `translate(*values)`, run once for each combination of options if any value is a union."""
        position = next((position for position, value in enumerate(values) if isinstance(value, TaggedUnion)), None)
        if position is None:
            return translate(*values)
        before, union, after = values[:position], values[position], values[position + 1 :]
        assert isinstance(union, TaggedUnion)
        narrowed = partial(self._store_result, lambda option: self.dispatch([*before, option, *after], translate))
        self.join(self.split(union, narrowed))
        return self.variables.pop(RESULT)

    def join(self, edges: list[FlowEdge]) -> None:
        """Join paths, and make the result the current path. A variable that some of them lack is dropped."""
        if not edges:
            raise Unreachable
        if len(edges) == 1:
            self.ir.current, self.variables = edges[0]
            return
        merged: Variables = {}
        layouts: dict[Hashable, Layout] = {}
        for key in dict.fromkeys(key for edge in edges for key in edge.variables):
            operands = [self.lookup(edge.variables, key) for edge in edges]
            if operands[0] is not None and all(operand is operands[0] for operand in operands):
                merged[key] = operands[0]
            elif all(operands):
                try:
                    layouts[key] = reduce(join, map(static_layout, filter(None, operands)))
                except Unsupported as reason:
                    merged[key] = Poison(str(reason))
        target = self.ir.block()
        arrivals = [arrival for edge in edges if (arrival := self._jump_to(edge, layouts, target))]
        self.ir.current, self.variables = target, merged
        if not arrivals:
            raise Unsupported(MIXED_KINDS)
        names = []
        for position, slot in enumerate(slots_in(layouts.values())):
            incoming = [(values[position], block) for block, values in arrivals]
            if len({value for value, _ in incoming}) > 1:
                self.ir.phi(target, name := self.ir.name(), slot, incoming)
            else:
                name = incoming[0][0]
            names.append(name)
        values = iter(names)
        merged.update((key, from_slots(layout, values)) for key, layout in layouts.items())

    def _jump_to(self, edge: FlowEdge, layouts: dict[Hashable, Layout], target: str) -> tuple[str, list[str]] | None:
        """End a path with a jump, and return its last block and its variables' slots in `layouts`."""
        self.ir.current = edge.block
        try:
            values = (self.lookup(edge.variables, key) or Poison("") for key in layouts)
            slots = self.memory.flatten(values, layouts.values())
        except Unsupported as reason:
            self.bail_out(reason)
            return None
        self.ir.jump(target)
        return self.ir.current, slots

    def loop(self, name: Hashable, changed: Iterable[Hashable], iteration: Callable[[], list[FlowEdge]]) -> None:
        """Translate a loop, which `name` identifies from one attempt to the next.

        `changed` is a first guess at the loop-carried variables. `iteration` translates the body and returns its back
        edges.
        """
        carried, before = self.spec.carried.setdefault(name, {}), self.variables
        for key in (*changed, *carried):
            if (value := self.lookup(before, key)) is not None:
                self._widen(carried, key, value)
        layouts = {key: layout for key, layout in carried.items() if layout and self.lookup(before, key)}
        head = self.ir.block()
        if not (entry := self._jump_to(self.edge(), layouts, head)):
            self.ir.current = head
            raise Unsupported(MIXED_KINDS)
        slots = slots_in(layouts.values())
        names = [self.ir.name() for _ in slots]
        values = iter(names)
        at_head = before | {key: Poison(MIXED_KINDS) for key in carried}
        at_head |= {key: from_slots(layout, values) for key, layout in layouts.items()}

        self.ir.current, self.variables = head, at_head.copy()
        arrivals = [entry]
        for edge in iteration():
            for key, value in edge.variables.items():
                if (first := self.lookup(at_head, key)) is not None and value is not first:
                    self.must_retry |= self._widen(carried, key, value)
            if not self.must_retry and (arrival := self._jump_to(edge, layouts, head)):
                arrivals.append(arrival)
        for position, (phi, slot) in enumerate(zip(names, slots, strict=True)):
            self.ir.phi(head, phi, slot, [(values[position], block) for block, values in arrivals])

    def _widen(self, carried: dict[Hashable, Layout | None], key: Hashable, value: AbstractValue) -> bool:
        """Make a loop-carried variable's layout hold `value` too, and say whether the layout changed."""
        is_new, known = key not in carried, carried.get(key)
        try:
            layout = generalise(static_layout(value))
            carried[key] = layout if is_new else known and join(known, layout)
        except Unsupported:
            carried[key] = None
        return is_new or carried[key] != known
