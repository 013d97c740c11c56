"""What the compiler works out about a film: which code may run in a timeline, and which pictures a seek can skip.

Code is followed by reference, from the script into each scene's block and from there into each timeline's. Where
that is in doubt, a picture counts as one that keeps history, which makes a seek slower but never wrong.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from kinescript.base.diagnostics import ScriptError
from kinescript.compiler.analysis.model import Analysis, Body, Symbol
from kinescript.compiler.analysis.varying import Literal, Varying
from kinescript.library.registry import Builtin
from kinescript.runtime.program import FilmFacts, PictureFacts
from kinescript.scene.hit_test import KINDS as HANDLERS
from kinescript.syntax import tree


class Use(Enum):
    """How one body uses another."""

    CALL = auto()
    VALUE = auto()
    """It is kept or passed on, so nothing is known of when it runs."""
    CALLBACK = auto()
    """A built-in calls it."""
    SCENE = auto()
    STEPS = auto()
    ADDITION = auto()
    HANDLER = auto()


BLOCKS = {"scene": Use.SCENE, "timeline": Use.STEPS, "start": Use.STEPS, "play": Use.STEPS, "add": Use.ADDITION}


class Reference(NamedTuple):
    node: tree.Node
    body: Body
    use: Use
    call: tree.Call | None
    """The call of a built-in that it is an argument of."""


@dataclass(eq=False)
class Summary:
    """What one body does itself."""

    references: list[Reference] = field(default_factory=list)
    writes: list[tree.Expression] = field(default_factory=list)
    """The targets of its assignments to states and props."""
    keeps_history: bool = False
    has_steps: bool = False
    calls_unknown: bool = False
    clocks: list[tree.Node] = field(default_factory=list)
    states: list[tree.Declaration] = field(default_factory=list)
    """Those of its states whose first values use any name."""
    lengths: list[tree.Node] = field(default_factory=list)
    names: list[tree.Expression] = field(default_factory=list)


def analyse_film(analysis: Analysis) -> None:
    """Fill in `analysis.film` and `analysis.in_timelines`, and report what a timeline must not capture."""
    _FilmAnalysis(analysis).run()


class _FilmAnalysis:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._varying = analysis, Varying(analysis)
        self._starts = cache(self._find_starts)
        self._scenes: dict[tree.Call, list[Body]] = {}
        self._checked: set[Body] = set()

    def run(self) -> None:
        analysis, script = self._analysis, self._analysis.modules[-1]
        outside, top = self._picture([script.main], set())
        for item in script.items:
            if isinstance(item.node, tree.NamedBlock) and item.node.name.text in ("on_frame", "on_init"):
                goes_on = item.node.name.text == "on_frame" or not item.body.traits.isdisjoint(("timer", "animate"))
                top = top._replace(keeps_history=top.keeps_history or goes_on)
        scenes = {call.span: self._picture(bodies, outside)[1] for call, bodies in list(self._scenes.items())}
        if any(self._summary(body).calls_unknown for body in analysis.in_timelines):
            everything = (script.main, *analysis.bodies.values())
            values = [
                each.body for body in everything for each in self._summary(body).references if each.use is Use.VALUE
            ]
            self._follow([(body, True) for body in values if body.kind == "function"])
        analysis.lengths = {node for body in analysis.in_timelines for node in self._summary(body).lengths}
        analysis.film = FilmFacts(top, scenes)

    def _picture(self, roots: list[Body], outside: set[Body]) -> tuple[set[Body], PictureFacts]:
        """Describe the picture of a scene, or that outside all scenes, and return the bodies that draw it."""
        drawing, additions = self._follow([(root, False) for root in roots])
        summaries = [self._summary(body) for body in drawing]
        writes = [self._analysis.variable_of(target) for summary in summaries for target in summary.writes]
        names = [name for summary in summaries for name in summary.names]
        is_own = {
            symbol: symbol.kind == "state" and symbol.body not in outside
            for symbol in writes
            if isinstance(symbol, Symbol)
        }
        starting = self._starting(drawing)
        starts_late = any(
            not self._varying.is_always_reached(node, body) for body in starting for node in self._starts(body)
        ) or any(
            reference.use is not Use.CALL or not self._varying.is_always_reached(reference.node, body)
            for body in starting
            for reference in self._summary(body).references
            if reference.body in starting and reference.use in (Use.CALL, Use.VALUE, Use.CALLBACK)
        )
        is_drawn_late = any(body.kind == "drawable" and body not in additions for body in starting)
        return drawing, PictureFacts(
            keeps_history=bool(writes) or starts_late or is_drawn_late or any(each.keeps_history for each in summaries),
            writes_outside=not all(is_own.values()),
            additions_start_slots=not starting.isdisjoint(additions),
            names=frozenset(str(name.value) for name in names if isinstance(name, tree.Literal)),
            name_patterns=tuple({_pattern_of(name) for name in names if not isinstance(name, tree.Literal)}),
        )

    def _follow(self, roots: list[tuple[Body, bool]]) -> tuple[set[Body], set[Body]]:
        """Visit all that some bodies refer to, each marked if it is in a timeline.

        Return the bodies that draw, and those of them that are the blocks of an `add`.
        """
        seen, waiting, additions = set(roots), list(roots), set()
        while waiting:
            body, in_timeline = waiting.pop()
            for _, inner, use, call in self._summary(body).references:
                modes: tuple[bool, ...] = (in_timeline,)
                if use is Use.SCENE and call:
                    modes, self._scenes[call] = (), [inner]
                elif use is Use.HANDLER:  # With any input, a seek plays every frame anyway.
                    modes = ()
                elif inner.kind == "drawable":
                    modes = (False,)
                    additions |= {inner} if use is Use.ADDITION else set()
                elif use is Use.STEPS or self._summary(inner).has_steps:
                    modes = (True,)
                    if use is Use.STEPS and not in_timeline:
                        self._check_captures(inner)
                elif use is Use.VALUE and in_timeline:
                    modes = (True, False)
                waiting += [(inner, mode) for mode in modes if (inner, mode) not in seen]
                seen.update((inner, mode) for mode in modes)
        self._analysis.in_timelines.update(body for body, in_timeline in seen if in_timeline)
        return {body for body, in_timeline in seen if not in_timeline}, additions

    def _starting(self, bodies: set[Body]) -> set[Body]:
        """Return those of some bodies that have a start of their own, or that refer to one which has."""
        found = {body for body in bodies if self._starts(body)}
        while found and (
            more := {
                body for body in bodies - found if any(each.body in found for each in self._summary(body).references)
            }
        ):
            found |= more
        return found

    def _check_captures(self, timeline: Body) -> None:
        """Report a variable that the timeline would see only as it is at time 0."""
        for symbol in timeline.captures if timeline not in self._checked else ():
            if symbol.kind not in ("state", "dynamic") and (cause := self._varying.cause(symbol)):
                uses = (node for node in tree.walk(timeline.node) if isinstance(node, tree.Name))
                use = min(
                    (use for use in uses if self._analysis.targets[use] is symbol), key=lambda use: use.span.start
                )
                message = f"the timeline captures `{symbol.name}`, which is made from `{cause.text}`"
                hint = "a timeline runs once, so it would stand still: compute it where it is used, or in a function"
                self._analysis.errors.append(ScriptError(use.span, message, hint))
        self._checked.add(timeline)

    def _find_starts(self, body: Body) -> list[tree.Node]:
        """Return a body's clocks and states that depend on when they are first reached."""
        summary = self._summary(body)
        return [*summary.clocks, *(state for state in summary.states if self._varying.cause(state.value))]

    def _summary(self, body: Body) -> Summary:
        return body.summary(Summary, self._summarise)

    def _summarise(self, body: Body) -> Summary:
        analysis, summary = self._analysis, Summary()
        uses: dict[tree.Node, tuple[Use | None, tree.Call | None]] = {}
        for node in body.nodes:  # A node comes before its children.
            if isinstance(node, tree.Call):
                uses.update(self._note_call(node, summary))
            elif isinstance(node, tree.Name | Literal):
                target = analysis.targets.get(node) if isinstance(node, tree.Name) else None
                code = _code_of(target) if isinstance(target, Symbol) else node
                use, call = uses.get(node, (Use.VALUE, None))
                if use and isinstance(code, Literal):
                    summary.references.append(Reference(node, analysis.bodies[code], use, call))
                elif isinstance(target, Builtin) and use is not Use.CALL:
                    summary.keeps_history |= "slot" in target.traits
                elif use is Use.STEPS:
                    summary.calls_unknown = True
            elif isinstance(node, tree.Assignment):
                if isinstance(variable := analysis.variable_of(node.target), Symbol) and variable.kind in (
                    "state",
                    "prop",
                ):
                    summary.writes.append(node.target)
            elif isinstance(node, tree.Declaration):
                if _code_of(analysis.symbols[node.name]):
                    uses[node.value] = None, None  # It runs only where its name is used.
                elif node.keyword == "state" and tree.Name in map(type, tree.walk(node.value)):
                    summary.states.append(node)
        return summary

    def _note_call(self, call: tree.Call, summary: Summary) -> Iterator[tuple[tree.Node, tuple[Use, tree.Call | None]]]:
        """Note what a call does, and yield how it uses its callee and its arguments."""
        callee = self._analysis.callee_of(call)
        yield call.callee, (Use.CALL, None)
        summary.calls_unknown |= callee is None
        if not isinstance(callee, Builtin):
            return
        name, traits = callee.name, callee.traits
        arguments = {
            parameter.name: argument.value
            for position, argument in enumerate(call.arguments)
            if (parameter := callee.parameter(argument.name.text if argument.name else position))
        }
        summary.has_steps |= "step" in traits
        if name == "elapsedSeconds":
            summary.clocks.append(call)
        elif "length" in callee.names:
            summary.lengths.extend(tree.root_and_keys(value)[0] for value in arguments.values())
        elif name == "named" and "name" in arguments:
            summary.names.append(arguments["name"])
        elif name not in ("during", "transition::morph") and "step" not in traits:  # These two need no earlier frame.
            summary.keeps_history |= not traits.isdisjoint(("slot", "animate")) or "trail" in arguments
        if name in BLOCKS and call.arguments:
            yield call.arguments[-1].value, (BLOCKS[name], call)
        elif not traits.isdisjoint(HANDLERS):
            yield from ((value, (Use.HANDLER, call)) for value in arguments.values())
        elif callee.calls_back:
            yield from ((value, (Use.CALLBACK, call)) for value in arguments.values())
            functions = (arguments.get(each.name) for each in callee.parameters if each.takes_function)
            summary.calls_unknown |= any(self._is_unknown(function) for function in functions if function)

    def _is_unknown(self, function: tree.Expression) -> bool:
        target = self._analysis.target_of(function)
        return not (isinstance(function, Literal) or isinstance(target, Builtin) or (target and target.function))


def _code_of(symbol: Symbol) -> Literal | None:
    """Return the function or the drawable that a name always holds."""
    value = symbol.declaration.value if symbol.declaration and symbol.kind in ("fn", "let") else None
    return value if isinstance(value, Literal) and not symbol.is_assigned else None


def _pattern_of(name: tree.Expression) -> str:
    """Return a regular expression for the names that an expression may make: any with its beginning and its end."""
    if not isinstance(name, tree.Interpolation):
        return ".*"
    first, last = (
        str(part.value) if isinstance(part, tree.Literal) else "" for part in (name.parts[0], name.parts[-1])
    )
    return f"{re.escape(first)}.*{re.escape(last)}"
