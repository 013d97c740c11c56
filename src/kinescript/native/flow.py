"""Control flow over terms. Where paths meet, each variable takes a layout that holds its value from all of them.

A loop's head must have those layouts before its body is translated. They start as guesses; if the body proves one too
narrow, it is widened and the whole translation is done again.
"""

from abc import ABC
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import takewhile
from operator import ne
from typing import NamedTuple

from kinescript.native.cells import Argument, Arguments, Attribute, Cell, Log, value_of
from kinescript.native.code import Code
from kinescript.native.codec import Codec
from kinescript.native.failures import Misfit, Unsupported
from kinescript.native.inference import general, join, layout_of
from kinescript.native.layouts import Fixed, Layout
from kinescript.native.memory import Memory
from kinescript.native.objects import Objects
from kinescript.native.packed import Transfer
from kinescript.native.terms import Atom, Choice, Parts, Term, Unknown, from_slots, layout_of_term, slots_of
from kinescript.runtime.run import Run

Variables = dict[Hashable, Term]
RESULT = "result"
MODES = (Attribute("measuring"), Attribute("measuring_writes"), Attribute("sealed"), Attribute("animator.snapping"))
"""Code is compiled for one value of each of these, since so much forks on them."""


class Unreachable(Exception):
    """The path that was being translated has ended."""


class Edge(NamedTuple):
    """A block that still lacks its jump, and the variables at its end."""

    block: str
    variables: Variables


@dataclass
class Interface:
    """What a function that is not inlined takes and gives."""

    inputs: dict[Cell, Layout] = field(default_factory=dict)
    outputs: dict[Cell, Layout] = field(default_factory=dict)


@dataclass
class Knowledge:
    """What lasts from one attempt at a translation to the next."""

    live_run: Run
    run: Run
    arguments: Arguments
    """With `run`, a sample of what the loop is given."""
    earlier: dict[Cell, Layout]
    """The layouts that other variants of the loop were compiled for."""
    objects: Objects
    modes: tuple[Cell, ...]
    creates_states: bool
    """Whether states keep being reached for the first time. If not, their first values are not worth compiling."""
    is_heavy: bool
    """Whether it takes enough steps to be worth optimising for longer."""
    inputs: dict[Cell, Layout | Unsupported] = field(default_factory=dict)
    carried: dict[Hashable, dict[Hashable, Layout | None]] = field(default_factory=dict)
    """For each loop, the layouts of the variables that it changes; None for one that has no single layout."""
    logs: dict[Log, Layout] = field(default_factory=dict)
    recursive: set[object] = field(default_factory=set)
    interfaces: dict[Hashable, Interface] = field(default_factory=dict)
    constants: Transfer = field(default_factory=lambda: Transfer(Objects()))

    def layout(self, cell: Cell) -> Layout | Unsupported:
        if cell not in self.inputs:
            try:
                value = value_of(cell, self.run, self.arguments)
                self.inputs[cell] = layout = Fixed(value) if cell in self.modes else layout_of(value)
                with suppress(KeyError, Unsupported, Misfit):
                    wider = layout if cell in self.modes else join(layout, self.earlier[cell])
                    if wider != layout:
                        Codec(wider).flatten(value, Transfer(Objects()))
                    self.inputs[cell] = wider
            except Unsupported as reason:
                self.inputs[cell] = reason
        return self.inputs[cell]


class Flow(Memory, ABC):
    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(Code(), knowledge.constants)
        self.knowledge = knowledge
        self.variables: Variables = {}
        self.inputs: dict[Cell, Term] = {}
        self.origins: dict[Term, Argument] = {}
        """For numbers that are parts of the loop's variables, unchanged."""
        self.answers: list[object] = []
        """The tables whose addresses are in the code."""
        self.must_retry = False
        self.first_refusal: tuple[str, object] | None = None
        self.input_layouts: dict[Cell, Layout] = {}
        """Those of the function that is being translated, in the order in which they lie."""
        self.layout_of_input: Callable[[Cell], Layout | Unsupported] = knowledge.layout

    def input(self, cell: Cell) -> Term:
        """A cell's value when the loop is entered."""
        if cell not in self.inputs:
            layout = self.layout_of_input(cell)
            if isinstance(layout, Unsupported):
                return Unknown(str(layout))
            self.input_layouts.setdefault(cell, layout)
            offset = sum(
                len(self.input_layouts[other].slots) for other in takewhile(partial(ne, cell), self.input_layouts)
            )
            with self.code.inside("entry"):
                values = self.code.load(self.code.at("%inputs", offset), layout.slots)
            self.inputs[cell] = from_slots(layout, iter(values))
            if type(cell) is Argument:
                self._note_origins(self.inputs[cell], cell)
        return self.inputs[cell]

    def _note_origins(self, term: Term, origin: Argument) -> None:
        if isinstance(term, Atom):
            self.origins[term] = origin
        elif isinstance(term, Parts) and term.cls is not dict:
            for position, part in enumerate(term.parts):
                self._note_origins(part, Argument(origin.position, (*origin.path, position)))

    def lookup(self, variables: Variables, key: Hashable) -> Term | None:
        if key in variables:
            return variables[key]
        return self.input(key) if isinstance(key, Cell) else None

    def here(self) -> Edge:
        return Edge(self.code.current, self.variables)

    def follow(self, block: str, variables: Variables, translate: Callable[[], object]) -> list[Edge]:
        """Translate one path, and give its end unless it has none."""
        self.code.current, self.variables = block, variables.copy()
        try:
            translate()
        except Unsupported as reason:
            self.refuse(reason)
        except Unreachable:
            pass
        else:
            return [self.here()]
        return []

    def refuse(self, reason: Unsupported) -> None:
        if self.first_refusal is None and not reason.is_error:
            self.first_refusal = str(reason), self.code.context
        self.code.bail(str(reason))

    def either(self, test: Term, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        truth = self.each([test], self.truth)
        if isinstance(truth, Fixed):
            (then if truth.value else otherwise)()
            return
        assert isinstance(truth, Atom)
        variables, (yes, no) = self.variables, self.code.fork(truth.value)
        self.meet(self.follow(yes, variables, then) + self.follow(no, variables, otherwise))

    def choice(self, test: Term, then: Callable[[], Term], otherwise: Callable[[], Term]) -> Term:
        self.either(test, partial(self._give, then), partial(self._give, otherwise))
        return self.variables.pop(RESULT)

    def _give(self, side: Callable[..., Term], *arguments: Term) -> None:
        result = side(*arguments)
        self.variables[RESULT] = result

    def split(self, choice: Choice, translate: Callable[[Term], object]) -> list[Edge]:
        """Translate something once for each kind that a value may have."""
        variables, rest, edges = self.variables, self.code.current, []
        for index, option in enumerate(choice.options):
            self.code.current = block = rest
            if index < len(choice.options) - 1:
                block, rest = self.code.fork(self.code.op(f"icmp eq i64 {choice.index}, {index}"))
            edges += self.follow(block, variables, partial(translate, option))
        return edges

    def each(self, terms: list[Term], translate: Callable[..., Term]) -> Term:
        """`translate(*terms)`, which is given no Choice."""
        for position, term in enumerate(terms):
            if isinstance(term, Choice):
                before, after = terms[:position], terms[position + 1 :]
                narrowed = partial(self._give, lambda option: self.each([*before, option, *after], translate))  # noqa: B023
                self.meet(self.split(term, narrowed))
                return self.variables.pop(RESULT)
        return translate(*terms)

    def meet(self, edges: list[Edge]) -> None:
        """Go on from where some paths end."""
        if not edges:
            raise Unreachable
        if len(edges) == 1:
            self.code.current, self.variables = edges[0]
            return
        merged: Variables = {}
        layouts: dict[Hashable, Layout] = {}
        for key in dict.fromkeys(key for edge in edges for key in edge.variables):
            terms = [self.lookup(edge.variables, key) for edge in edges]
            if terms[0] is not None and all(term is terms[0] for term in terms):
                merged[key] = terms[0]
            elif all(terms):
                try:
                    layouts[key] = reduce(join, map(layout_of_term, filter(None, terms)))
                except Unsupported as reason:
                    merged[key] = Unknown(str(reason))
        target = self.code.block()
        arrivals = [arrival for edge in edges if (arrival := self._arrive(edge, layouts, target))]
        self.code.current, self.variables = target, merged
        if not arrivals:
            raise Unsupported("a variable holds values of different kinds")
        names = []
        for position, slot in enumerate("".join(layout.slots for layout in layouts.values())):
            incoming = [(values[position], block) for block, values in arrivals]
            if len({value for value, _ in incoming}) > 1:
                self.code.phi(target, name := self.code.name(), slot, incoming)
            else:
                name = incoming[0][0]
            names.append(name)
        values = iter(names)
        merged.update((key, from_slots(layout, values)) for key, layout in layouts.items())

    def _arrive(self, edge: Edge, layouts: dict[Hashable, Layout], target: str) -> tuple[str, list[str]] | None:
        """Jump to a meeting point, and give the last block and the slots of the variables in their layouts."""
        self.code.current = edge.block
        values = []
        try:
            for key, layout in layouts.items():
                values += slots_of(self.converted(self.lookup(edge.variables, key) or Unknown(""), layout))
        except Unsupported as reason:
            self.refuse(reason)
            return None
        self.code.jump(target)
        return self.code.current, values

    def repeat(self, name: Hashable, changed: Iterable[Hashable], one_pass: Callable[[], list[Edge]]) -> None:
        """A loop. `one_pass` translates it from its head, and gives the edges that lead back there."""
        carried, before = self.knowledge.carried.setdefault(name, {}), self.variables
        for key in (*changed, *carried):
            if (term := self.lookup(before, key)) is not None:
                self._widen(carried, key, term)
        layouts = {key: layout for key, layout in carried.items() if layout and self.lookup(before, key)}
        head = self.code.block()
        if not (entry := self._arrive(self.here(), layouts, head)):
            self.code.current = head
            raise Unsupported("a variable holds values of different kinds")
        slots = "".join(layout.slots for layout in layouts.values())
        names = [self.code.name() for _ in slots]
        values = iter(names)
        at_head = before | {key: Unknown("a variable holds values of different kinds") for key in carried}
        at_head |= {key: from_slots(layout, values) for key, layout in layouts.items()}

        self.code.current, self.variables = head, at_head.copy()
        arrivals = [entry]
        for edge in one_pass():
            for key, term in edge.variables.items():
                if (first := self.lookup(at_head, key)) is not None and term is not first:
                    self.must_retry |= self._widen(carried, key, term)
            if not self.must_retry and (arrival := self._arrive(edge, layouts, head)):
                arrivals.append(arrival)
        for position, (phi, slot) in enumerate(zip(names, slots, strict=True)):
            self.code.phi(head, phi, slot, [(values[position], block) for block, values in arrivals])

    def _widen(self, carried: dict[Hashable, Layout | None], key: Hashable, term: Term) -> bool:
        """Make a variable's layout at a loop's head hold a term too. Says whether that changed anything."""
        is_new, known = key not in carried, carried.get(key)
        try:
            layout = general(layout_of_term(term))
            carried[key] = layout if is_new else known and join(known, layout)
        except Unsupported:
            carried[key] = None
        return is_new or carried[key] != known
