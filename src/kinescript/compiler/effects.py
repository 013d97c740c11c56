"""What each function may do, with all that it may call. A program pays only for the traits that it has.

identity  needs a real identity, even if nothing animates       random     calls plain `random()`
slot      keeps a state, clock, timer or follower               clock      one that counts from when it is reached
write     assigns a prop or a state; there is a trait for each  animate    calls `animate` or `snap`
draw      adds rows, or makes a drawable                        transform  changes the transform or blend mode
measure   draws or measures a drawable, which may do anything   input      reads the pointer or the keyboard
later     of a built-in: the stage calls its function, not it   click, button, drag, hover, key: has such a handler
layer     calls `layer`, which may keep a trail                 many       draws an array of drawables
timer     calls `after` or `every`, or draws what may
measured_write, render: of whole programs only; a drawable with a `measurement` may write, and there is a `render`
"""

from collections.abc import Iterator
from functools import cache, cached_property

from kinescript.compiler.model import Analysis, Body, Symbol
from kinescript.library.registry import Builtin, Role
from kinescript.syntax import tree

CARRIED_BY_DEFERRED = frozenset({"identity", "random"})
"""A drawable or handler takes its identity from the code that makes it; its other traits show only when it runs."""


def builtin_traits(builtin: Builtin) -> frozenset[str]:
    if builtin.role in (Role.DRAWING, Role.DRAWABLE):
        return builtin.traits | {"draw"}
    return builtin.traits | {"identity"} if builtin.takes_identity and not builtin.constant else builtin.traits


def _writing(symbol: Symbol) -> str:
    return f"write {symbol.word.span}"


def _calls_now(builtin: Builtin) -> bool:
    return builtin.calls_back and builtin.role is Role.FUNCTION and "later" not in builtin.traits


class Effects:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        # Each argument of a call asks about the whole call.
        self.within, self.written_in = cache(self._within), cache(self._written_in)
        self._unknown = Body("function", "", analysis.modules[-1].script.body, None, "")
        """Stands for whichever function a call of a value may reach."""
        self._deferred = {body for body in analysis.bodies.values() if body.kind == "drawable"}
        """Drawables, and handlers that are written in place: only the stage or a `draw` runs them."""
        bodies = [*(module.main for module in analysis.modules), *analysis.bodies.values()]
        callers: dict[Body, set[Body]] = {body: set() for body in (*bodies, self._unknown)}
        for body in bodies:
            for node in body.nodes:
                traits, callee = self._direct(node)
                body.traits |= traits
                if callee:
                    callers[callee].add(body)
            for handler in self._handlers(body):
                self._deferred.add(handler)
                callers[handler].add(body)
            for escaping in self._used_as_values(body):
                if isinstance(escaping, Builtin):
                    self._unknown.traits |= builtin_traits(escaping)
                else:
                    callers[escaping].add(self._unknown)

        changed = list(callers)
        while changed:
            callee = changed.pop()
            for caller in callers[callee]:
                if not (traits := self._passed_up(callee)) <= caller.traits:
                    caller.traits |= traits
                    changed.append(caller)

        if any("timer" in body.traits for body in bodies if body.kind == "drawable"):
            for body in bodies:
                body.traits |= {"timer"} if "measure" in body.traits else set()

        found = set().union(self._unknown.traits, *(body.traits for body in bodies))
        if any(body.has_measurement and "write" in body.traits for body in bodies):
            found.add("measured_write")
        if any(
            isinstance(item.node, tree.NamedBlock) and item.body.kind == "main" for item in analysis.modules[-1].items
        ):
            found.add("render")
        self.program = frozenset(found)
        self.values_use_random = "random" in self._unknown.traits
        self._of_drawables = set[str]().union(*(body.traits for body in bodies if body.kind == "drawable"))

    @cached_property
    def recursive(self) -> set[Body]:
        """The functions that may lead back to themselves, and any that lie between two such."""
        mentions = {body: set(self._mentioned_in(body)) for body in self._analysis.bodies.values()}
        mentioners: dict[Body, set[Body]] = {body: set() for body in mentions}
        for body, others in mentions.items():
            for other in others:
                mentioners[other].add(body)
        remaining, waiting = set(mentions), list(mentions)
        while waiting:
            body = waiting.pop()
            if body in remaining and not (mentions[body] and mentioners[body]):
                remaining.remove(body)
                for near, far in ((mentions, mentioners), (mentioners, mentions)):
                    waiting += near[body]
                    for other in near[body]:
                        far[other].discard(body)
        return remaining

    def _mentioned_in(self, body: Body) -> Iterator[Body]:
        for node in body.nodes:
            target = self._analysis.targets[node] if isinstance(node, tree.Name) else None
            function = target.function if isinstance(target, Symbol) else node
            if isinstance(function, tree.FunctionLiteral | tree.DrawableLiteral):
                yield self._analysis.bodies[function]

    def of(self, node: tree.Node) -> frozenset[str]:
        """The traits of one node, with what it calls but not what is written inside it."""
        traits, callee = self._direct(node)
        return traits | self._passed_up(callee) if callee else traits

    def _within(self, root: tree.Node) -> frozenset[str]:
        return frozenset().union(*map(self.of, tree.walk(root)))

    def _written_in(self, root: tree.Node) -> set[Symbol | Builtin | None]:
        writes = (node for node in tree.walk(root) if isinstance(node, tree.Assignment))
        return {self._analysis.target_of(tree.root_and_keys(write.target)[0]) for write in writes}

    def may_write(self, node: tree.Node, symbol: Symbol) -> bool:
        traits = self.within(node)
        return _writing(symbol) in traits or ("measure" in traits and _writing(symbol) in self._of_drawables)

    def needs_identity(self, traits: frozenset[str] | set[str]) -> bool:
        return "identity" in traits or ("draw" in traits and "animate" in self.program)

    def _passed_up(self, callee: Body) -> frozenset[str]:
        return CARRIED_BY_DEFERRED & callee.traits if callee in self._deferred else frozenset(callee.traits)

    def _direct(self, node: tree.Node) -> tuple[frozenset[str], Body | None]:
        """A node's own traits, and the body whose traits it takes on."""
        match node:
            case tree.Call():
                callee = self._analysis.callee_of(node)
                if isinstance(callee, Builtin):
                    return builtin_traits(callee), self._unknown if _calls_now(callee) else None
                return frozenset(), callee or self._unknown
            case tree.DrawableLiteral():
                return frozenset({"draw"}), self._analysis.bodies[node]
            case tree.Draw():
                return frozenset({"measure"}), None
            case tree.Declaration(keyword="state"):
                return frozenset({"identity", "slot"}), None
            case tree.Assignment():
                target = self._analysis.target_of(tree.root_and_keys(node.target)[0])
                if isinstance(target, Symbol) and target.kind in ("prop", "state"):
                    return frozenset({"write", _writing(target)}), None
        return frozenset(), None

    def _handlers(self, body: Body) -> list[Body]:
        calls = [node for node in body.nodes if isinstance(node, tree.Call)]
        return [
            self._analysis.bodies[argument.value]
            for call in calls
            if isinstance(callee := self._analysis.callee_of(call), Builtin)
            and callee.calls_back
            and not _calls_now(callee)
            for argument in call.arguments
            if isinstance(argument.value, tree.FunctionLiteral)
        ]

    def _used_as_values(self, body: Body) -> list[Body | Builtin]:
        called = {node.callee for node in body.nodes if isinstance(node, tree.Call)}
        found: list[Body | Builtin] = []
        for node in body.nodes:
            if isinstance(node, tree.FunctionLiteral) and not (inner := self._analysis.bodies[node]).own_name:
                found += [inner] if inner not in self._deferred else []
            elif isinstance(node, tree.Name) and node not in called:
                target = self._analysis.targets[node]
                if isinstance(target, Symbol) and target.function:
                    found.append(self._analysis.bodies[target.function])
                elif isinstance(target, Builtin) and target.is_callable:
                    found.append(target)
        return found
