"""Emits each outermost function as a compilation unit, or reuses the unit that an earlier compile made of it.

A unit is reused if its *fingerprint* is the same: its text, and all that emission reads from outside that text. Code in
this package that starts to read another such fact must add it to the fingerprint.
"""

from collections.abc import Callable, Hashable
from hashlib import blake2b

from kinescript.base.generations import Generations
from kinescript.base.limits import MAX_COMPILED_SIZE
from kinescript.compiler.analysis.model import Body, Symbol
from kinescript.compiler.emit.builtins import builtin_as_value, signature_of
from kinescript.compiler.emit.calls import only_makes_drawable
from kinescript.compiler.emit.emitter import Emitter, KindTable
from kinescript.compiler.emit.regions import MAX_REGIONS
from kinescript.compiler.emit.unit import Unit
from kinescript.library.registry import Builtin
from kinescript.runtime.program import Relocation

RECENT_UNITS = Generations[Hashable, Unit](4)
"""The units of the latest compiles. A host may compile each text twice, once to check it and once to play it."""


def emit_unit(emitter: Emitter, body: Body, define: Callable[[Emitter, Body], None]) -> None:
    """Add an outermost function to the program. `define` emits it, if that is needed."""
    out, fingerprint = emitter.out, _fingerprint(emitter, body)
    unit = emitter.reusable.get(fingerprint) or RECENT_UNITS.get(fingerprint)
    if unit and _is_within_limits(emitter, unit):
        emitter.reusable[fingerprint] = unit
    else:
        errors = len(emitter.analysis.errors)
        unit = _emitted(emitter, body, define)
        if len(emitter.analysis.errors) == errors and _is_within_limits(emitter, unit):
            emitter.reusable[fingerprint] = unit
    relocate = Relocation(body.node.span.source, body.node.span.start - unit.span.start)
    emitter.units.append((unit, relocate))
    emitter.other_regions += len(unit.regions)
    out.size += unit.size
    out.line_count += unit.line_count
    out.unpaid_work = max(out.unpaid_work, unit.unpaid_work)
    for builtin, span in unit.builtin_values.items():
        builtin_as_value(emitter, builtin, relocate(span))


def _emitted(program: Emitter, body: Body, define: Callable[[Emitter, Body], None]) -> Unit:
    kinds = KindTable({symbol: program.kinds.of(symbol) for symbol in body.captures})
    while True:
        emitter, errors = program.for_unit(body, kinds), len(program.analysis.errors)
        define(emitter, body)
        if kinds.end_round() or len(program.analysis.errors) > errors:
            return emitter.finish(body.node.span, program.out.size)


def _is_within_limits(emitter: Emitter, unit: Unit) -> bool:
    """Say whether a unit crosses no limit on the whole program, which would change its code or be an error in it."""
    fills_regions = emitter.region_count < MAX_REGIONS <= emitter.region_count + len(unit.regions)
    return not fills_regions and emitter.out.size + unit.size <= MAX_COMPILED_SIZE


def _fingerprint(emitter: Emitter, root: Body) -> Hashable:
    analysis, effects, bodies = emitter.analysis, emitter.effects, [root]
    for body in bodies:
        bodies += body.children
    inside, targets, keyed_sites = set(bodies), analysis.targets, emitter.keyed_sites
    used = dict.fromkeys([targets[name] for body in bodies for name in body.variables])
    parts: tuple[object, ...] = (
        root.node.span.text,
        emitter.global_name("f", root),
        (effects.program_summary, analysis.film is None, analysis.dynamic_count, emitter.region_count >= MAX_REGIONS),
        tuple([(body in analysis.in_timelines, bool(body.updated), effects.summary(body)) for body in bodies]),
        tuple([body.summary(Shape, _shape_of) for body in bodies]),
        tuple([keyed_sites[node].key for body in bodies for node in body.sites]),
        tuple([_interface(emitter, each) for each in used if isinstance(each, Builtin) or each.body not in inside]),
    )
    return parts


class Shape(bytes):
    """A hash of how one body was parsed and resolved, which its text alone does not settle."""


def _shape_of(body: Body) -> Shape:
    kinds = [type(node).__name__ for node in body.nodes]
    variables = [name.span.start - body.node.span.start for name in body.variables]
    return Shape(blake2b(ascii((body.name, body.path, kinds, variables)).encode(), digest_size=16).digest())


def _interface(emitter: Emitter, target: Symbol | Builtin) -> Hashable:
    """Return all that a unit may know of a name which is declared outside it."""
    if isinstance(target, Builtin):
        return target.name
    function = emitter.analysis.bodies[target.function] if target.function else None
    return (
        (target.storage_key, target.kind, target.is_assigned, target.is_mutated, emitter.kinds.of(target)),
        target.is_global and emitter.global_name("g", target),
        target in emitter.constants and emitter.constants[target].fingerprint,
        target.kind == "dynamic" and target.declaration and emitter.keyed_sites[target.declaration].key,
        function and _function_interface(emitter, target, function),
    )


def _function_interface(emitter: Emitter, symbol: Symbol, body: Body) -> Hashable:
    assert symbol.function is not None
    parameters = (emitter.analysis.symbols[parameter.name] for parameter in symbol.function.parameters)
    return (
        emitter.global_name("f", body),
        signature_of(body)._replace(span=None),
        tuple(parameter.escapes or parameter.is_assigned or parameter.is_updated for parameter in parameters),
        body.updated and body.updated.name,
        only_makes_drawable(symbol.function),
        emitter.effects.summary(body),
    )
