"""Emits what differs when code runs in a timeline, where states are read and written by place.

Only the bodies that a timeline may reach have these tests, and the JIT folds them away, as `run.restricted` is a mode.
"""

from kinescript.base.diagnostics import Span
from kinescript.compiler.analysis.model import Symbol
from kinescript.compiler.emit.builder import ANY, Operand, as_tuple, listed
from kinescript.compiler.emit.emitter import Access, Emitter
from kinescript.library.registry import Builtin
from kinescript.runtime.run import TIMELINE, refuse_in_timeline
from kinescript.syntax import tree

REFUSED = {
    "input": "a timeline runs once, before any input; read input in the picture, or in an `add` block",
    "timer": "`wait` for that long instead, inside `start { … }` if other steps should go on meanwhile",
    "animate": "use `play`, which also waits for the animation",
}
"""The hint for a built-in with each of these traits."""


def state_in_timeline(emitter: Emitter, root: tree.Node) -> Symbol | None:
    """Return the state that a name stands for, if it is used where a timeline may run."""
    target = emitter.analysis.target_of(root) if emitter.frame.body in emitter.analysis.in_timelines else None
    return target if isinstance(target, Symbol) and target.kind == "state" else None


def in_timeline(emitter: Emitter) -> str:
    return f"run.restricted == {emitter.out.constant(TIMELINE).code}"


def read_state(emitter: Emitter, root: tree.Node, usual: Operand, keys: list[Operand], access: Access) -> Operand:
    """Return the whole of a state whose part at `keys` is about to be read. Outside a timeline, it is `usual`."""
    if (state := state_in_timeline(emitter, root)) is None:
        return usual
    flags = isinstance(root, tree.Next), access is not Access.INSPECT, root in emitter.analysis.lengths
    arguments = listed(emitter.frame.slot(state), usual, as_tuple(*keys), *map(str, flags))
    return emitter.out.compute(
        f"run.timeline.read({arguments}) if {in_timeline(emitter)} else {usual.code}", ANY, root.span
    )


def write_state(emitter: Emitter, state: Symbol, keys: list[Operand], value: Operand, span: Span) -> None:
    arguments = listed(emitter.frame.slot(state), as_tuple(*keys), value, emitter.out.name_of(span))
    emitter.out.emit(f"run.timeline.write({arguments})", span)


def forbid_builtin(emitter: Emitter, builtin: Builtin, span: Span) -> None:
    if emitter.frame.body in emitter.analysis.in_timelines and "step" not in builtin.traits:
        for trait in REFUSED.keys() & builtin.traits:
            _forbid(emitter, f"`{builtin.name}` cannot be used", REFUSED[trait], span)


def forbid_prop_assignment(emitter: Emitter, prop: Symbol, span: Span) -> None:
    if emitter.frame.body in emitter.analysis.in_timelines:
        hint = f"declare it with `state`, and write `next {prop.name} = …`"
        _forbid(emitter, f"the prop `{prop.name}` cannot be assigned", hint, span)


def _forbid(emitter: Emitter, what: str, hint: str, span: Span) -> None:
    out = emitter.out
    out.emit(
        f"if {in_timeline(emitter)}: {out.apply(refuse_in_timeline, out.constant(what), out.constant(hint))}", span
    )
