"""Joins the units of a program, and moves the places in each to where its text now stands."""

from collections.abc import Sequence
from pathlib import Path
from types import CodeType
from typing import Any

from kinescript.base.diagnostics import Span
from kinescript.compiler.emit.program import EmittedModule
from kinescript.compiler.emit.unit import Unit
from kinescript.library.registry import Role
from kinescript.runtime.listing import Listing
from kinescript.runtime.program import (
    CLOSURES,
    FUNCTION_NAMES,
    LISTING,
    SITES,
    Closure,
    LinkedUnit,
    Program,
    Region,
    Relocation,
    Site,
    SiteTable,
)
from kinescript.runtime.values.model import Signature


def link(module: EmittedModule, imports: dict[str, Path]) -> Program:
    """Number the lines, compile the new ones to bytecode, and gather all that the runtime needs."""
    emitter = module.emitter
    script = emitter.analysis.modules[-1].script
    units: Sequence[tuple[Unit, Relocation | None]] = [(emitter.finish(script.body.span, 0), None), *emitter.units]
    listing = Listing([], frozenset().union(*(unit.listing.temporaries for unit, _ in units)))
    sites, code, regions = SiteTable(), list[CodeType](), dict[str, Region]()
    names, closures, support = dict[str, str](), dict[str, Closure](), dict[str, Any]()
    # A wrapper stands for its built-in, unless that may keep the wrapper's place, as a step or a drawable does.
    linked = {
        emitter.global_name("f", builtin): LinkedUnit(builtin, None, set())
        for builtin in emitter.builtin_values
        if builtin.role is Role.FUNCTION and not builtin.traits
    }
    for unit, relocate in units:
        offset = len(listing.lines)
        listing.lines.extend(unit.listing.lines)
        sites.extend(unit.sites, relocate)
        code.append(unit.code_after(offset))
        names |= unit.function_names
        if relocate:
            linked |= dict.fromkeys(unit.function_names, LinkedUnit(unit, relocate(unit.span), unit.imports))
        support |= unit.support
        support |= {name: _moved(unit.support[name], relocate) for name in unit.placed_support}
        closures |= unit.closures
        for name, region in unit.regions.items():
            lines, span = [offset + line for line in region.lines], _moved(region.span, relocate)
            regions[name] = Region(listing, lines, region.inputs, region.outputs, span, region.kind)
    return Program(
        source=script.source,
        imports=imports,
        code=tuple(reversed(code)),  # The program's own statements refer to the functions of the others.
        support=support | {SITES: sites, FUNCTION_NAMES: names, CLOSURES: closures, LISTING: listing},
        definitions=module.definitions,
        event_blocks=module.event_blocks,
        regions=regions,
        units=linked,
        keyed_sites=tuple(emitter.keyed_sites.values()),
        traits=emitter.effects.program,
        builtins=frozenset().union(*(unit.builtins for unit, _ in units)),
        film=emitter.analysis.film,
    )


def _moved(thing: Site | Signature | Span | None, relocate: Relocation | None) -> Any:
    if relocate is None or thing is None:
        return thing
    if isinstance(thing, Signature):
        return Signature(*thing[:3], thing.span and relocate(thing.span), *thing[4:])
    return thing.moved(relocate) if isinstance(thing, Site) else relocate(thing)
