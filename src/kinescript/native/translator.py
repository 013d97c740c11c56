"""Translates Python statements, and a whole loop to an LLVM function."""

import ast
from array import array
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from kinescript.native import intrinsics
from kinescript.native.cells import Argument, Attribute, Cell, Returned
from kinescript.native.code import TooLarge
from kinescript.native.expressions import Expressions
from kinescript.native.failures import ERROR, Refusal, Unsupported
from kinescript.native.flow import RESULT, Edge, Knowledge, Unreachable
from kinescript.native.functions import Recursion
from kinescript.native.inference import general
from kinescript.native.layouts import INT, SHORT, Fixed, Layout
from kinescript.native.sources import assigned_names, examined_names
from kinescript.native.specials import RUN, Enumerated, Intrinsic, Method, Range, Table
from kinescript.native.terms import (
    NONE,
    Atom,
    Block,
    Choice,
    Parts,
    Term,
    cannot,
    is_known,
    known,
    layout_of_term,
    opened,
)
from kinescript.runtime.program import SITES, Region
from kinescript.runtime.run import Run

MOST_ATTEMPTS = 16


class Translation(NamedTuple):
    text: str
    inputs: dict[Cell, Layout]
    outputs: dict[Cell, Layout]
    pools: dict[Hashable, int]
    reasons: list[Any]
    answers: list[object]


@dataclass
class Exits:
    """Where `break` and `continue` have left a loop's body."""

    breaks: list[Edge] = field(default_factory=list)
    continues: list[Edge] = field(default_factory=list)


def translate(region: Region, namespace: dict[str, Any], knowledge: Knowledge) -> Translation:
    for _ in range(MOST_ATTEMPTS):
        translator = Translator(knowledge, namespace)
        try:
            outputs = translator.whole(region)
        except TooLarge:
            raise Refusal("it is too long") from None
        except Recursion:
            continue
        if translator.must_retry:
            continue
        if outputs is None or (region.kind == "loop" and not translator.completes_a_pass):
            raise Refusal(*(translator.first_refusal or (ERROR,)))
        code = translator.code
        pools = {pool: index for pool, index in code.pools.items() if pool in code.pools_used}
        return Translation(code.text(), translator.input_layouts, outputs, pools, code.reasons, translator.answers)
    raise Refusal("the kinds of its variables keep changing")


class Translator(Expressions):
    def __init__(self, knowledge: Knowledge, namespace: dict[str, Any]) -> None:
        super().__init__(knowledge, namespace)
        self.completes_a_pass = False
        self._loops: list[Exits] = []

    def whole(self, region: Region) -> dict[Cell, Layout] | None:
        outputs: dict[Cell, Layout] = {}

        def run_and_leave() -> None:
            lines = [region.listing.statement(line) for line in region.lines]
            ends = self.follow(self.code.current, self.variables, partial(self.statements, lines))
            for edge in self.stack[0].returns:
                edge.variables[Returned()] = edge.variables.pop(RESULT)
            self.meet(ends + self.stack[0].returns)
            self.variables |= {Argument(region.inputs.index(name)): self.read(name) for name in region.outputs}
            # Even a known array is copied out, since the variable may be taken to own it.
            outputs.update((cell, general(layout_of_term(self.variables[cell]))) for cell in self.changed_cells())
            self.leave_with(outputs)

        given = {self.variable(name): self.input(Argument(position)) for position, name in enumerate(region.inputs)}
        return outputs if self.follow(self.code.current, given | {"emit": self._emit()}, run_and_leave) else None

    def _emit(self) -> Term:
        if known(self.input(Attribute("sealed"))):
            return Method(Run.refuse_drawing, RUN)
        return Intrinsic(intrinsics.nothing if known(self.input(Attribute("measuring"))) else intrinsics.emit)

    def statements(self, body: list[ast.stmt]) -> None:
        sites = self.stack[-1].names.get(SITES)
        for node in body:
            if sites and sites[node.lineno].span:
                self.code.context = sites[node.lineno]
            self._for_each_kind(node)

    def _for_each_kind(self, node: ast.stmt) -> None:
        """Translate a statement once for each kind of value that the variables which it examines may hold."""
        if Choice in map(type, self.variables.values()) and not isinstance(node, ast.While):
            for key in map(self.variable, examined_names(node)):
                if isinstance(choice := self.variables.get(key), Choice):
                    self._split(node, key, choice)
                    return
        self._statement(node)

    def _split(self, node: ast.stmt, key: Hashable, choice: Choice) -> None:
        def narrowed(option: Term) -> None:
            self.variables[key] = option
            self._for_each_kind(node)

        edges = self.split(choice, narrowed)
        if [id(edge.variables.get(key)) for edge in edges] == list(map(id, choice.options)):
            for edge in edges:
                edge.variables[key] = choice
        self.meet(edges)

    def _branch(self, body: list[ast.stmt]) -> None:
        """Of an emitted branch's temporaries, only one that its last line assigns is read afterwards."""
        if len(body) < 2 or SITES not in self.stack[-1].names:
            self.statements(body)
            return
        before, depth = self.variables.copy(), len(self.stack)
        self.statements(body)
        result = assigned_names(body[-1]) if isinstance(body[-1], ast.Assign) else []
        for key, term in list(self.variables.items()):
            if (
                type(key) is tuple
                and term is not before.get(key)
                and key[0] == depth
                and key[1][0] == "t"
                and key[1] not in result
            ):
                del self.variables[key]

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, self.expression(value))
            case ast.If():
                self.either(
                    self.expression(node.test), partial(self._branch, node.body), partial(self._branch, node.orelse)
                )
            case ast.Expr():
                self.expression(node.value)
            case ast.AugAssign():
                self._assign(
                    node.target, self.operation(node.op, self.expression(node.target), self.expression(node.value))
                )
            case ast.Return():
                result = self.expression(node.value) if node.value else NONE
                self.variables[RESULT] = result
                self._leave_to(self.stack[-1].returns)
            case ast.For(orelse=[]):
                self._for(node)
            case ast.While(orelse=[]):
                self._loop(node, [], partial(self.expression, node.test), lambda: None)
            case ast.Break():
                self._leave_to(self._loops[-1].breaks)
            case ast.Continue():
                self._leave_to(self._loops[-1].continues)
            case ast.Raise():
                raise Unsupported(ERROR)
            case ast.Try(orelse=[], finalbody=[]):
                self.statements(node.body)  # Whatever it would catch bails.
            case ast.Pass():
                pass
            case _:
                raise Unsupported("it calls a built-in that the native tier does not know")

    def _leave_to(self, edges: list[Edge]) -> None:
        edges.append(self.here())
        raise Unreachable

    def _assign(self, target: ast.expr, value: Term) -> None:
        match target:
            case ast.Name():
                self.variables[self.variable(target.id)] = value
            case ast.Tuple() if isinstance(value, Choice):
                self.meet(self.split(value, partial(self._assign, target)))
            case ast.Tuple() if len(parts := self.unpacked(value)) == len(target.elts):
                for inner, part in zip(target.elts, parts, strict=True):
                    self._assign(inner, part)
            case ast.Attribute():
                self.set_attribute(self.expression(target.value), target.attr, value)
            case ast.Subscript():
                container, key = self.expression(target.value), self.expression(target.slice)
                if isinstance(container, Table):
                    self.table_write(container.name, key, value)
                elif isinstance(container, Block) and container.layout.cls is array:
                    self.overwrite(container, key, value)  # The run's tally, which `variant` can put back.
                else:
                    raise cannot(container)
            case _:
                raise cannot(value)

    def _for(self, node: ast.For) -> None:
        over = self.expression(node.iter)
        is_counted = isinstance(over, Enumerated)
        over = over.items if isinstance(over, Enumerated) else over

        def assign(index: Term, item: Term) -> None:
            self._assign(node.target, Parts(tuple, [index, item]) if is_counted else item)

        if (items := self._to_unroll(over)) is not None:
            self._unroll(node, items, assign)
            return
        count, item_at = self._sequence(over)
        counter = self.variable(f"pass of {node.lineno}")
        self.variables[counter] = Fixed(0)

        def begin_pass() -> None:
            index = self.variables[counter]
            assign(index, item_at(index))
            self.variables[counter] = Atom(INT, self.code.op(f"add nsw i64 {self.as_int(index)}, 1"))

        self._loop(node, [counter], lambda: self.compare("<", self.variables[counter], count), begin_pass)
        self.variables.pop(counter, None)

    def _to_unroll(self, over: Term) -> list[Term] | None:
        """A built-in's short loops are unrolled, and a script's only if it must be."""
        is_script = SITES in self.stack[-1].names
        if isinstance(over, Range):
            passes = range(*map(known, over.bounds)) if all(map(is_known, over.bounds)) else None
            return None if passes is None or is_script or passes[SHORT:] else [Fixed(number) for number in passes]
        small = opened(over)
        if not isinstance(small, Parts) or (is_script and len(small.parts) > 3):
            return None
        if small.cls is dict:
            return [Fixed(name) for name in small.keys]
        if small.cls is list and len(small.parts) > SHORT and not _is_drawable(small.parts[0]):
            return None
        return small.parts

    def _sequence(self, over: Term) -> tuple[Term, Callable[[Term], Term]]:
        """How many passes a loop has, and the item of each."""
        if isinstance(over, Range):
            start, end, step = (Atom(INT, self.as_int(bound)) for bound in over.bounds)
            count = self.binary("-", end, start)
            if step.value != "1":
                count = self.negative(self.binary("//", self.negative(count), step))
            return count, lambda index: self.binary("+", start, self.binary("*", index, step, True), True)
        block = self.as_block(over)
        return self.length(block), lambda index: self.get(block, self.as_int(index))

    def _unroll(self, node: ast.For, items: list[Term], assign: Callable[[Term, Term], None]) -> None:
        breaks: list[Edge] = []
        edges, outer = [self.here()], self.unrolled
        for index, item in enumerate(items):
            if not edges:
                break
            self.unrolled = (*outer, index)
            self.meet(edges)
            exits = self._body(node, partial(assign, Fixed(index), item))
            edges, breaks = exits.continues, breaks + exits.breaks
        self.unrolled = outer
        self.completes_a_pass |= (
            bool(edges) and not self._loops and (len(self.stack) <= 2 or SITES not in self.stack[0].names)
        )
        self.meet(edges + breaks)

    def _body(self, node: ast.For | ast.While, begin: Callable[[], None]) -> Exits:
        def one_pass() -> None:
            begin()
            self.statements(node.body)

        self._loops.append(exits := Exits())
        ends = self.follow(self.code.current, self.variables, one_pass)
        self._loops.pop()
        exits.continues += ends
        return exits

    def _loop(
        self,
        node: ast.For | ast.While,
        own: list[Hashable],
        goes_on: Callable[[], Term],
        begin_pass: Callable[[], None],
    ) -> None:
        leaving: list[Edge] = []

        def begin() -> None:
            self.either(goes_on(), lambda: None, partial(self._leave_to, leaving))
            begin_pass()

        def one_pass() -> list[Edge]:
            exits = self._body(node, begin)
            leaving.extend(exits.breaks)
            self.completes_a_pass |= bool(exits.continues) and not self._loops
            return exits.continues

        changed = [self.variable(name) for name in assigned_names(node)]
        if SITES in self.stack[-1].names:
            # The emitter's temporaries never live across a pass.
            for key in [
                key for key in self.variables if type(key) is tuple and key[0] == len(self.stack) and key[1][0] == "t"
            ]:
                del self.variables[key]
            changed.append(Attribute("steps"))
        self.repeat((self.place(), node), [*own, *changed], one_pass)
        self.meet(leaving)


def _is_drawable(term: Term) -> bool:
    """Those that are written out in an array are each of another kind, and too many for one layout."""
    return isinstance(term, Parts) and term.cls is tuple and len(term.parts) == 3
