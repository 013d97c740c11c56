"""Finds what decides which states and timers a run reaches, and how long those timers wait. Two traits follow.

    idles   Time does not, and the run writes nothing. So a frame in which nothing is due leaves no trace, and a seek
            skips it.
    steady  Neither time nor any state or prop does, nor do they change what a timer's function captures. So one
            rehearsal serves all the timers of a frame.

What is only drawn may depend on anything.
"""

from collections.abc import Iterator

from kinescript.compiler.analysis.effects import Effects
from kinescript.compiler.analysis.model import Analysis, Symbol
from kinescript.compiler.analysis.varying import Literal, Varying, guards_in
from kinescript.library.registry import Builtin, Role
from kinescript.syntax import tree

MAX_NODES = 5_000
"""The search is quadratic at worst, so a longer program is not examined."""
PASSIVE = ("after", "every", "elapsedSeconds")
"""The built-ins whose slots no frame changes."""


def timer_traits(analysis: Analysis, effects: Effects) -> set[str]:
    bodies, main = effects.reachable, analysis.modules[-1].main
    if sum(len(body.nodes) for body in bodies) > MAX_NODES:
        return set()
    nodes = [node for body in bodies for node in body.nodes]
    names = [node for node in nodes if isinstance(node, tree.Name)]
    used = (target for name in names if isinstance(target := analysis.targets[name], Builtin))
    if any("slot" in builtin.traits and builtin.name not in PASSIVE for builtin in used):
        return set()
    blocks = {block.name.text for body in bodies if isinstance(block := body.node, tree.NamedBlock)}
    is_passive = "on_frame" not in blocks and (main.traits | effects.of_drawables).isdisjoint({"write", "animate"})
    timed, changing = _Changing(analysis, nodes, with_states=False), _Changing(analysis, nodes, with_states=True)
    if "slot" in effects.of_drawables | effects.of_values:  # Whatever is drawn or called may reach it.
        return {"idles"} if is_passive and not any(map(timed.reads_time, names)) else set()
    deciding = [each for body in bodies if "slot" in body.traits for each in _deciding(analysis, effects, body.nodes)]
    traits = {"idles"} if is_passive and not any(map(timed.cause, deciding)) else set()
    sources: list[Symbol | tree.Node] = [*deciding, *_captured(analysis, nodes)]
    if "timer" in effects.program and not any(map(changing.cause, sources)):
        written = (analysis.variable_of(node.target) for node in nodes if isinstance(node, tree.Assignment))
        sets_dynamic = analysis.dynamic_count or any(isinstance(target, Builtin) for target in written)
        traits |= set() if sets_dynamic else {"steady"}
    return traits


def _timer_arguments(analysis: Analysis, node: tree.Node) -> list[tree.Expression]:
    if isinstance(node, tree.Call) and isinstance(callee := analysis.callee_of(node), Builtin):
        return [argument.value for argument in node.arguments if "timer" in callee.traits]
    return []


def _captured(analysis: Analysis, nodes: list[tree.Node]) -> Iterator[Symbol]:
    """Yield what timers' functions capture by value. They read a state when they are called."""
    for argument in (each for node in nodes for each in _timer_arguments(analysis, node)):
        if isinstance(argument, tree.FunctionLiteral):
            yield from (symbol for symbol in analysis.bodies[argument].captures if symbol.kind != "state")


def _deciding(analysis: Analysis, effects: Effects, nodes: list[tree.Node]) -> Iterator[tree.Node]:
    """Yield the expressions that decide which slots a body reaches, and how long its timers wait."""
    for node in nodes:
        yield from (each for each in _timer_arguments(analysis, node) if not isinstance(each, tree.FunctionLiteral))
        if guards := guards_in(node):
            exits = any(isinstance(inner, tree.Return | tree.Break | tree.Continue) for inner in tree.walk(node))
            yield from guards if exits or "slot" in effects.within(node) else ()


class _Changing(Varying):
    """Finds what may vary with time or, if asked, with states and props too. If in doubt, it varies."""

    def __init__(self, analysis: Analysis, nodes: list[tree.Node], with_states: bool) -> None:
        super().__init__(analysis)
        self._kinds = ("dynamic", "state", "prop") if with_states else ("dynamic",)
        calls = (node for node in nodes if isinstance(node, tree.Call))
        self._callees = {part for call in calls for callee in self._unknown_callees(call) for part in tree.walk(callee)}

    def _unknown_callees(self, call: tree.Call) -> Iterator[tree.Node]:
        callee = self._analysis.callee_of(call)
        if callee is None:
            yield call.callee
        for position, argument in enumerate(call.arguments if isinstance(callee, Builtin) else ()):
            assert isinstance(callee, Builtin)
            parameter = callee.parameter(argument.name.text if argument.name else position)
            if parameter and parameter.takes_function and not isinstance(argument.value, tree.FunctionLiteral):
                yield argument.value

    def reads_time(self, name: tree.Name) -> bool:
        target = self._analysis.targets[name]
        if not isinstance(target, Builtin) or target.role not in (Role.FUNCTION, Role.VALUE):
            return False
        return not target.is_constant and target.returns is not None

    def _varies(self, name: tree.Name) -> bool:
        target = self._analysis.targets[name]
        if isinstance(target, Builtin):
            return target.role is Role.DYNAMIC or self.reads_time(name)
        return target.kind in self._kinds or (name in self._callees and not target.function and not target.is_constant)

    def _of_node(self, node: tree.Node) -> Iterator[Symbol | tree.Node]:
        return iter(node.children()) if isinstance(node, Literal) else super()._of_node(node)

    def _of_symbol(self, symbol: Symbol) -> Iterator[tree.Node]:
        if symbol.is_constant and symbol.declaration:  # It may hold a function, which reads the time when called.
            return iter([symbol.declaration.value])
        return super()._of_symbol(symbol)
