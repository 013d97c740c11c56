"""Decides whether a seek may skip the frames in which no timer, input or animation is due.

It may if such a frame leaves no trace: the run writes nothing, and time does not decide which states and timers it
reaches, nor how long those timers wait. What is only drawn may depend on time freely.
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


def can_idle(analysis: Analysis, effects: Effects) -> bool:
    bodies, main = effects.reachable, analysis.modules[-1].main
    nodes = [node for body in bodies for node in body.nodes]
    if len(nodes) > MAX_NODES or not (main.traits | effects.of_drawables).isdisjoint({"write", "animate"}):
        return False
    if any(isinstance(body.node, tree.NamedBlock) and body.node.name.text == "on_frame" for body in bodies):
        return False
    names = [node for node in nodes if isinstance(node, tree.Name)]
    used = (target for name in names if isinstance(target := analysis.targets[name], Builtin))
    if any("slot" in builtin.traits and builtin.name not in PASSIVE for builtin in used):
        return False
    timed = _Timed(analysis, nodes)
    if "slot" in effects.of_drawables | effects.of_values:  # Whatever is drawn or called may reach it.
        return not any(map(timed.reads_time, names))
    deciding = (each for body in bodies if "slot" in body.traits for each in _deciding(analysis, effects, body.nodes))
    return not any(map(timed.cause, deciding))


def _deciding(analysis: Analysis, effects: Effects, nodes: list[tree.Node]) -> Iterator[tree.Node]:
    """Yield the expressions that decide which slots a body reaches, and how long its timers wait."""
    for node in nodes:
        if isinstance(node, tree.Call) and isinstance(callee := analysis.callee_of(node), Builtin):
            arguments = node.arguments if "timer" in callee.traits else ()
            yield from (each.value for each in arguments if not isinstance(each.value, tree.FunctionLiteral))
        elif guards := guards_in(node):
            exits = any(isinstance(inner, tree.Return | tree.Break | tree.Continue) for inner in tree.walk(node))
            yield from guards if exits or "slot" in effects.within(node) else ()


class _Timed(Varying):
    """Finds what may vary while no state or prop does."""

    def __init__(self, analysis: Analysis, nodes: list[tree.Node]) -> None:
        super().__init__(analysis)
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
        is_read = isinstance(target, Builtin) and target.role in (Role.FUNCTION, Role.VALUE)
        return is_read and isinstance(target, Builtin) and not target.is_constant and target.returns is not None

    def _varies(self, name: tree.Name) -> bool:
        target = self._analysis.targets[name]
        if isinstance(target, Builtin):
            return target.role is Role.DYNAMIC or self.reads_time(name)
        return target.kind == "dynamic" or (name in self._callees and not target.function and not target.is_constant)

    def _of_node(self, node: tree.Node) -> Iterator[Symbol | tree.Node]:
        return iter(node.children()) if isinstance(node, Literal) else super()._of_node(node)

    def _of_symbol(self, symbol: Symbol) -> Iterator[tree.Node]:
        if symbol.is_constant and symbol.declaration:  # It may hold a function, which reads the time when called.
            return iter([symbol.declaration.value])
        return super()._of_symbol(symbol)
