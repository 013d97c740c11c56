"""Emits a whole program: a function for each definition, block and global function, and `main` for the rest."""

from collections.abc import Hashable
from contextlib import nullcontext
from hashlib import blake2b
from typing import NamedTuple

from kinescript.base.diagnostics import ScriptError
from kinescript.compiler.analysis.effects import Effects
from kinescript.compiler.analysis.model import Analysis, Module, TopLevelItem
from kinescript.compiler.emit import operators
from kinescript.compiler.emit.builder import ANY, as_tuple
from kinescript.compiler.emit.closures import define_function, function_value
from kinescript.compiler.emit.emitter import Constant, Emitter, KindTable
from kinescript.compiler.emit.expressions import emit_expression
from kinescript.compiler.emit.frames import emit_return, python_function
from kinescript.compiler.emit.regions import jit_region
from kinescript.compiler.emit.reuse import RECENT_UNITS
from kinescript.compiler.emit.statements import emit_statement
from kinescript.compiler.emit.unit import Unit
from kinescript.runtime.identity import ROOT, scope_of
from kinescript.runtime.program import (
    MAIN,
    Definition,
    EventBlock,
    KeyedSite,
)
from kinescript.syntax import tree

SHORT_SCRIPT = 400
"""A script with fewer nodes than this is a JIT region. A longer one would take too long to compile whole."""


class EmittedModule(NamedTuple):
    """The result of the last round of emission. Checking a script stops here, and compiling it goes on to `link`."""

    emitter: Emitter
    definitions: tuple[Definition, ...]
    event_blocks: tuple[EventBlock, ...]


def emit_module(
    analysis: Analysis, effects: Effects, keyed_sites: dict[tree.Node, KeyedSite], ordered: list[TopLevelItem]
) -> EmittedModule | None:
    """Emit the program again and again, until no assignment widens the kind of a variable or there is an error."""
    kinds, reusable = KindTable({}), dict[Hashable, Unit]()
    while not analysis.errors:
        emitter = Emitter(analysis, effects, keyed_sites, kinds, emit_expression, emit_statement, reusable=reusable)
        try:
            definitions = tuple(_definition(emitter, item) for item in ordered)
            event_blocks = [_global(emitter, item) for module in analysis.modules for item in module.items]
            _main(emitter, analysis.modules[-1])
        except ScriptError as too_large:
            analysis.errors.append(too_large)
            break
        if kinds.end_round():
            RECENT_UNITS.add(reusable)
            return EmittedModule(emitter, definitions, tuple(filter(None, event_blocks)))
    return None


def _main(emitter: Emitter, script: Module) -> None:
    """Emit the function that runs for every frame: the script's top-level statements, less its globals."""
    main = script.main
    nodes = [item.node for item in script.items if item.body is main and not (item.symbol and item.symbol.is_global)]
    is_short = sum(len(body.nodes) for body in emitter.effects.reachable) < SHORT_SCRIPT
    region = jit_region(emitter, script.script.body, nodes[0].span, "script") if nodes and is_short else nullcontext()
    with python_function(emitter, main, MAIN), region:
        for node in nodes:
            assert isinstance(node, tree.Statement)
            emitter.statement(node)


def _definition(emitter: Emitter, item: TopLevelItem) -> Definition:
    """Emit the function that evaluates a constant, a param, a prop or a setting of the canvas."""
    node, symbol, routine = item.node, item.symbol, emitter.global_name("f", item)
    assert isinstance(node, tree.Declaration | tree.Entry) and node.name is not None
    with python_function(emitter, item.body, routine):
        value = emitter.expression(node.value)
        if symbol and symbol.kind != "let":
            value = operators.finite(emitter.out, value, node.value.span)
        result = value.code
        if isinstance(node, tree.Declaration) and node.keyword == "param":
            low, high = (emitter.expression(bound) if bound else "None" for bound in (node.low, node.high))
            result = as_tuple(value, low, high)
        emit_return(emitter, result)
    if symbol is None:
        return Definition("canvas", node.name.text, node.name.text, routine, node.value.span)
    variable = symbol.storage_key if symbol.kind == "prop" else emitter.global_name("g", symbol)
    if symbol.kind != "prop":
        is_inlined = symbol.kind == "let" and value.value is not ...
        # The host may give a param any array, and that may be packed.
        known_kind = ANY if value.kind is list else value.kind
        inlined = Constant(value.kind, value.value, _digest(emitter, item)) if is_inlined else None
        emitter.constants[symbol] = inlined or Constant(known_kind, ..., known_kind)
    kind = "constant" if symbol.kind == "let" else symbol.kind
    return Definition(kind, symbol.storage_key, variable, routine, node.name.span)


def _digest(emitter: Emitter, item: TopLevelItem) -> bytes:
    """Return a hash of a constant's text, and of the constants that it is made from."""
    parts = [item.node.span.text, *(emitter.constants.get(use.symbol, (None,))[-1] for use in item.uses)]
    return blake2b(ascii(parts).encode(), digest_size=16).digest()


def _global(emitter: Emitter, item: TopLevelItem) -> EventBlock | None:
    """Emit an item if it is a global function or an event's block. For a block, return its routine."""
    node = item.node
    if isinstance(node, tree.NamedBlock) and item.body.kind == "block":
        name = emitter.global_name("f", item.body)
        with python_function(emitter, item.body, name):
            emitter.statement(node.body)
        return EventBlock(node.name.text, name, scope_of(ROOT) + emitter.keyed_sites[node].key, node.name.span)
    if isinstance(node, tree.Declaration) and node.keyword == "fn" and item.symbol and item.symbol.is_global:
        body = emitter.analysis.bodies[node.value]
        define_function(emitter, body)
        identity = str(scope_of(ROOT) + emitter.keyed_sites[node.value].key) if body.kind == "drawable" else ""
        emitter.out.assign(emitter.global_name("g", item.symbol), function_value(emitter, body, "()", identity))
    return None
