"""Finds the expressions whose value may differ from one frame to the next, and what makes them differ."""

from collections.abc import Iterator
from functools import cached_property

from kinescript.compiler.analysis.model import Analysis, Body, Symbol
from kinescript.library.registry import Builtin
from kinescript.syntax import tree

VARYING_TRAITS = frozenset({"input", "random", "clock"})
VARYING_SUBJECTS = ("Time", "Audio")

Literal = tree.FunctionLiteral | tree.DrawableLiteral


class Varying:
    """Searches back from a value through the variables that it is made from."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._steady: set[Symbol | tree.Node] = set()
        """What an earlier search has cleared."""

    def cause(self, start: Symbol | tree.Node) -> tree.Name | None:
        """Return the use of a clock, input, `random()`, a prop or a state that a value is made from, if any."""
        waiting, seen = [start], {start}
        while waiting:
            current = waiting.pop()
            if isinstance(current, tree.Name) and self._varies(current):
                return current
            for source in self._of_symbol(current) if isinstance(current, Symbol) else self._of_node(current):
                if source not in seen and source not in self._steady:
                    seen.add(source)
                    waiting.append(source)
        self._steady |= seen
        return None

    def is_always_reached(self, node: tree.Node, body: Body) -> bool:
        """Say whether the code that decides if a body reaches a node decides the same in every frame."""
        exits = [each for each in body.nodes if isinstance(each, tree.Return | tree.Break | tree.Continue)]
        guards = (guard for place in (node, *exits) for guard in _guards_of(place, body))
        return not any(map(self.cause, guards))

    def _varies(self, name: tree.Name) -> bool:
        target = self._analysis.targets.get(name)
        if isinstance(target, Builtin):
            return not VARYING_TRAITS.isdisjoint(target.traits) or target.subject in VARYING_SUBJECTS
        return target is not None and target.kind in ("state", "prop")

    def _of_node(self, node: tree.Node) -> Iterator[Symbol | tree.Node]:
        if isinstance(node, Literal):
            # It reads states and clocks when it is called, but a `let` when it is made.
            yield from (symbol for symbol in self._analysis.bodies[node].captures if symbol.kind != "state")
        elif isinstance(node, tree.Name):
            if isinstance(target := self._analysis.targets.get(node), Symbol):
                yield target
        else:
            yield from node.children()
        if isinstance(node, tree.Call):
            yield from (function.body for function in self._called_by(node))

    def _called_by(self, call: tree.Call) -> Iterator[tree.FunctionLiteral]:
        """Yield the functions that may run before a call returns, as far as they are known."""
        callee = self._analysis.callee_of(call)
        makes_drawable = isinstance(callee, Builtin) and not callee.calls_back
        for part in () if makes_drawable else (call.callee, *(argument.value for argument in call.arguments)):
            target = self._analysis.target_of(part)
            function = target.function if isinstance(target, Symbol) else part
            if isinstance(function, tree.FunctionLiteral):
                yield function

    def _of_symbol(self, symbol: Symbol) -> Iterator[tree.Node]:
        if symbol.is_constant or symbol.kind in ("state", "prop"):
            return
        if symbol.declaration:
            yield symbol.declaration.value
        elif not symbol.declaration and (source := self._source_of(symbol)):
            yield from source
        for node in symbol.body.nodes if symbol.is_assigned else ():
            if isinstance(node, tree.Assignment) and self._analysis.variable_of(node.target) is symbol:
                yield from (node.value, *tree.root_and_keys(node.target)[1])
                yield from (guard for guard in _guards_of(node, symbol.body) if guard.span.start > symbol.word.span.end)

    def _source_of(self, symbol: Symbol) -> list[tree.Node]:
        """Return what a loop's variable goes over, what a `case` matches, or the arguments for a parameter."""
        for node in symbol.body.nodes:
            if isinstance(node, tree.For) and symbol.word in (node.index, node.element):
                return [node.over]
            if isinstance(node, tree.Switch) and any(symbol.word in case.bindings for case in node.cases):
                return [node.value]
        function = symbol.body.node
        assert isinstance(function, tree.FunctionLiteral)
        position, parameter = next(each for each in enumerate(function.parameters) if each[1].name is symbol.word)
        return [
            *filter(None, [parameter.default]),
            *(
                argument.value
                for call in self._calls.get(symbol.body, ())
                for index, argument in enumerate(call.arguments)
                if (argument.name.text == symbol.name if argument.name else index == position)
            ),
        ]

    @cached_property
    def _calls(self) -> dict[Body, list[tree.Call]]:
        """The direct calls of each of the script's functions."""
        calls: dict[Body, list[tree.Call]] = {}
        for body in (*(module.main for module in self._analysis.modules), *self._analysis.bodies.values()):
            for node in body.nodes:
                if isinstance(node, tree.Call) and isinstance(callee := self._analysis.callee_of(node), Body):
                    calls.setdefault(callee, []).append(node)
        return calls


def _guards_of(node: tree.Node, body: Body) -> Iterator[tree.Node]:
    """Yield the conditions, ranges and arrays that decide whether, and how often, a body reaches a node."""
    for outer in body.nodes:
        if outer is not node and outer.span.start <= node.span.start < outer.span.end:
            yield from (guard for guard in guards_in(outer) if guard.span.end <= node.span.start)


def guards_in(node: tree.Node) -> list[tree.Node]:
    """Return the expressions that decide whether, and how often, the rest of a node runs."""
    match node:
        case tree.If():
            return [branch.condition for branch in node.branches]
        case tree.While() | tree.Conditional():
            return [node.condition]
        case tree.For():
            return [node.over, *filter(None, [node.key])]
        case tree.Switch():
            return [node.value, *(pattern for case in node.cases for pattern in case.patterns)]
        case tree.OperatorChain() if node.operators[0].text in ("&&", "||"):
            return [*node.operands]
    return []
