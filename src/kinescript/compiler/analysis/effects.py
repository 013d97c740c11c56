"""Effect analysis: what each function may do, with all that it may call.

An effect is called a *trait*. Traits start at the nodes that have them and flow up the call graph to a fixed point. A
call of an unknown value may reach any function that is ever used as a value. The program's own traits are those of its
reachable code, and the runtime leaves out the work for any that it lacks.

    identity   needs a real identity, even if nothing animates
    random     calls `random()` with no seed
    slot       keeps a state, clock, timer or follower
    clock      keeps a clock that counts from when it is first reached
    write      assigns a prop or a state; each variable also has a trait of its own
    animate    calls `animate` or `snap`
    draw       adds to the display list, or makes a drawable
    many       draws an array of drawables
    measure    draws or measures a drawable, which may do anything
    transform  changes the transform or the blend mode
    timer      calls `after` or `every`, or draws something that may
    layer      calls `layer`, which may keep a trail
    input      reads the pointer or the keyboard
    later      is a built-in whose callback the engine calls, after the run
    film       calls `scene` or `timeline`; a call of the first also has "scene"
    step       calls a step of a timeline
    sound      calls `sound`
    click, button, drag, hover, key: has a handler of that kind

Only a whole program has "render", for a `render` block, and "measured_write", if a drawable that has a `measurement`
may write. It has "locate" if the host wants every command to have an identity, and "live_sound" if `sound` may
be called while frames are played, and not only in a timeline. `timers` adds "idles" and "steady".
"""

from collections.abc import Hashable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from kinescript.compiler.analysis.model import Analysis, Body, Symbol
from kinescript.library.registry import Builtin, Role
from kinescript.syntax import tree

PROPAGATED_BY_DEFERRED = frozenset({"identity", "random"})
"""The traits that a drawable or a handler passes to the code that makes it, whose identity it takes."""
HAVE_EFFECTS = frozenset({tree.Call, tree.DrawableLiteral, tree.Draw, tree.Declaration, tree.Assignment})


def builtin_traits(builtin: Builtin) -> frozenset[str]:
    if builtin.role in (Role.DRAWING, Role.DRAWABLE):
        return builtin.traits | {"draw"}
    return builtin.traits | {"identity"} if builtin.takes_identity and not builtin.constant else builtin.traits


def _write_trait(symbol: Symbol) -> str:
    """Variables of one name in one function share a trait, which is safe, and keeps it the same through an edit."""
    return f"write {symbol.storage_key}"


def _calls_now(builtin: Builtin) -> bool:
    """Say whether a built-in calls its callback before it returns."""
    return builtin.calls_back and builtin.role is Role.FUNCTION and "later" not in builtin.traits


def _bound_to(declaration: tree.Declaration) -> tree.Node | None:
    return declaration.value if declaration.keyword in ("fn", "let") else None


class LocalEffects(NamedTuple):
    """What a body's own nodes do and refer to."""

    traits: frozenset[str]
    callees: set[Body]
    calls_unknown: bool
    handlers: list[Body]
    values: set[Body | Builtin]
    """The functions that it refers to other than by calling them."""
    named: set[Body]


class Effects:
    """Fills in `Body.traits`, and answers the emitter's questions about effects."""

    def __init__(self, analysis: Analysis, locate: bool = False) -> None:
        self._analysis = analysis
        # These are cached because each argument of a call asks about the whole call.
        self.within, self.written_in = cache(self._within), cache(self._written_in)
        self._unknown = Body("function", "", analysis.modules[-1].script.body, None, "")
        """Stands for whichever function a call of a value may reach."""
        self._deferred = {body for body in analysis.bodies.values() if body.kind == "drawable"}
        """The drawables, and the handlers that are written in place. Only the engine or a `draw` runs them."""
        bodies = [*(module.main for module in analysis.modules), *analysis.bodies.values()]
        self._own_traits: dict[Body, set[str]] = {body: set() for body in bodies}
        """The traits of each body's own nodes, and of the built-ins that it uses as values."""
        self._propagate(self._call_graph(bodies))
        if any("timer" in body.traits for body in bodies if body.kind == "drawable"):
            for body in bodies:
                body.traits |= {"timer"} if "measure" in body.traits else set()

        self.reachable = self._find_reachable(bodies)
        self.program = self._program_traits() | ({"locate"} if locate else set())
        self.mentions_random = any("random" in traits for traits in self._own_traits.values())
        self.of_values = self._unknown.traits
        self.values_use_random = "random" in self._unknown.traits
        self.of_drawables = set[str]().union(*(body.traits for body in self.reachable if body.kind == "drawable"))

    def _local(self, body: Body) -> LocalEffects:
        return body.summary(LocalEffects, self._summarise)

    def _summarise(self, body: Body) -> LocalEffects:
        direct = [self._direct(node) for node in body.nodes if type(node) in HAVE_EFFECTS]
        callees = {callee for _, callee in direct if callee}
        handlers = self._handlers(body)
        return LocalEffects(
            traits=frozenset().union(*(traits for traits, _ in direct)),
            callees=callees - {self._unknown},
            calls_unknown=self._unknown in callees,
            handlers=handlers,
            values={*self._used_as_values(body)}.difference(handlers),
            named=self._named_by(body),
        )

    def _call_graph(self, bodies: list[Body]) -> dict[Body, set[Body]]:
        """Give each body the traits of its own nodes, and return the callers of each."""
        callers: dict[Body, set[Body]] = {body: set() for body in (*bodies, self._unknown)}
        for body in bodies:
            local = self._local(body)
            body.traits |= local.traits
            self._own_traits[body] |= local.traits
            self._deferred.update(local.handlers)
            for callee in (*local.callees, *local.handlers, *[self._unknown] * local.calls_unknown):
                callers[callee].add(body)
            for escaping in local.values:
                if isinstance(escaping, Builtin):
                    self._unknown.traits |= builtin_traits(escaping)
                    self._own_traits[body] |= builtin_traits(escaping)
                else:
                    callers[escaping].add(self._unknown)
        return callers

    def _propagate(self, callers: dict[Body, set[Body]]) -> None:
        changed = list(callers)
        while changed:
            callee = changed.pop()
            for caller in callers[callee]:
                if not (traits := self._propagated(callee)) <= caller.traits:
                    caller.traits |= traits
                    changed.append(caller)

    def _find_reachable(self, bodies: list[Body]) -> set[Body]:
        """Return the bodies that may run. A function that is bound to a name runs only if reachable code uses it."""
        waiting = [body for body in bodies if body.kind not in ("function", "drawable")]
        reachable = set(waiting)
        while waiting:
            found = self._local(waiting.pop()).named - reachable
            reachable |= found
            waiting += found
        return reachable

    def _named_by(self, body: Body) -> set[Body]:
        """Return the bodies whose names a body uses, and those in it that have no name."""
        analysis = self._analysis
        declared = {_bound_to(node) for node in body.nodes if isinstance(node, tree.Declaration)}
        targets = (analysis.targets[node] for node in body.nodes if type(node) is tree.Name)
        values = (_bound_to(each.declaration) for each in targets if isinstance(each, Symbol) and each.declaration)
        named = {analysis.bodies[value] for value in values if value in analysis.bodies and value}
        return named | {child for child in body.children if child.node not in declared}

    def _program_traits(self) -> frozenset[str]:
        traits = set[str]().union(*(self._own_traits[body] for body in self.reachable))
        if any(body.has_measurement and "write" in body.traits for body in self.reachable):
            traits.add("measured_write")
        if "sound" in traits and any("sound" in body.traits for body in self._callbacks()):
            traits.add("live_sound")
        script = self._analysis.modules[-1]
        if any(isinstance(item.node, tree.NamedBlock) and item.body is script.main for item in script.items):
            traits.add("render")
        return frozenset(traits)

    def _callbacks(self) -> Iterator[Body]:
        """Yield the bodies that may run as a handler, a timer or an event block."""
        yield self._unknown
        for body in self.reachable:
            yield from [body] if body.kind == "block" else []
            yield from self._handlers(body, without=("film", "step"))

    @cached_property
    def recursive(self) -> set[Body]:
        """The functions that may call themselves, directly or not, and any on a path between two such.

        They are what is left of the reference graph once every node with no edge in or no edge out has been pruned.
        """
        references = {body: set(self._referenced_by(body)) for body in self._analysis.bodies.values()}
        referrers: dict[Body, set[Body]] = {body: set() for body in references}
        for body, others in references.items():
            for other in others:
                referrers[other].add(body)
        remaining, waiting = set(references), list(references)
        while waiting:
            body = waiting.pop()
            if body in remaining and not (references[body] and referrers[body]):
                remaining.remove(body)
                for near, far in ((references, referrers), (referrers, references)):
                    waiting += near[body]
                    for other in near[body]:
                        far[other].discard(body)
        return remaining

    def _referenced_by(self, body: Body) -> Iterator[Body]:
        yield from body.children
        for name in body.variables:
            if isinstance(target := self._analysis.targets[name], Symbol) and target.function:
                yield self._analysis.bodies[target.function]

    def of(self, node: tree.Node) -> frozenset[str]:
        """Return the traits of one node and of what it calls, but not those of its children."""
        traits, callee = self._direct(node)
        return traits | self._propagated(callee) if callee else traits

    def _within(self, root: tree.Node) -> frozenset[str]:
        """Return the traits of a node and all its descendants."""
        return frozenset().union(*map(self.of, tree.walk(root)))

    def _written_in(self, root: tree.Node) -> set[Symbol | Builtin | None]:
        """Return the variables that are assigned anywhere under a node."""
        writes = (node for node in tree.walk(root) if isinstance(node, tree.Assignment))
        return {self._analysis.variable_of(write.target) for write in writes}

    def may_write(self, node: tree.Node, symbol: Symbol) -> bool:
        """Say whether running a node may assign a prop or a state."""
        traits = self.within(node)
        return _write_trait(symbol) in traits or ("measure" in traits and _write_trait(symbol) in self.of_drawables)

    def summary(self, body: Body) -> Hashable:
        """Return all that the other methods may tell of a body, to itself or to its callers."""
        return body.kind, frozenset(body.traits), body in self._deferred, body in self.recursive

    @cached_property
    def program_summary(self) -> Hashable:
        """All that the code of any one function may depend on, of the effects of the others."""
        writes = frozenset(trait for trait in self.of_drawables if trait.startswith("write"))
        return self.program & {"animate", "locate", "scene"}, self._propagated(self._unknown), writes

    def needs_identity(self, traits: frozenset[str] | set[str]) -> bool:
        return "identity" in traits or ("draw" in traits and not self.program.isdisjoint({"animate", "locate"}))

    def _propagated(self, callee: Body) -> frozenset[str]:
        """Return the traits that a body passes to its callers."""
        if callee is self._unknown:  # A loop that may reach these only in this way should still be a JIT region.
            return frozenset(callee.traits - {"film", "step"})
        return PROPAGATED_BY_DEFERRED & callee.traits if callee in self._deferred else frozenset(callee.traits)

    def _direct(self, node: tree.Node) -> tuple[frozenset[str], Body | None]:
        """Return a node's own traits, and the body whose traits it takes on."""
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
                target = self._analysis.variable_of(node.target)
                if isinstance(target, Symbol) and target.kind in ("prop", "state"):
                    return frozenset({"write", _write_trait(target)}), None
        return frozenset(), None

    def _handlers(self, body: Body, without: tuple[str, ...] = ()) -> list[Body]:
        """Return the functions that a body writes in place as arguments of built-ins that call them later."""
        calls = [node for node in body.nodes if isinstance(node, tree.Call)]
        return [
            self._analysis.bodies[argument.value]
            for call in calls
            if isinstance(callee := self._analysis.callee_of(call), Builtin)
            and callee.calls_back
            and not _calls_now(callee)
            and callee.traits.isdisjoint(without)
            for argument in call.arguments
            if isinstance(argument.value, tree.FunctionLiteral)
        ]

    def _used_as_values(self, body: Body) -> list[Body | Builtin]:
        """Return the functions that a body refers to other than by calling them."""
        called = {node.callee for node in body.nodes if isinstance(node, tree.Call)}
        found: list[Body | Builtin] = []
        for node in body.nodes:
            if isinstance(node, tree.FunctionLiteral) and not (inner := self._analysis.bodies[node]).own_name:
                found.append(inner)
            elif isinstance(node, tree.Name) and node not in called:
                target = self._analysis.targets[node]
                if isinstance(target, Symbol) and target.function:
                    found.append(self._analysis.bodies[target.function])
                elif isinstance(target, Builtin) and target.is_callable:
                    found.append(target)
        return found
