"""Emits JIT regions: the loops, recursive calls, `draw` statements and short scripts that the JIT may take over.

A region is emitted behind a JIT entry, which is an object in the module's namespace. For a region that reads `v1`
and writes `v2`, the result is:

    t1 = jit0.is_hot and jit0.enter(v1, v2)
    if t1:                                      # Native code ran the region.
        _, v2 = t1                              # The first element is what a `return` gave, or `...`.
    else:
        v3 = budget.steps
        ...                                     # The region's own statements, which are also what the JIT compiles.
        if v3 - budget.steps > 12: jit0.record(v3 - budget.steps)
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from kinescript.base.diagnostics import Span
from kinescript.compiler.analysis.model import Body
from kinescript.compiler.emit.builder import ANY, NOWHERE, EmittedLine, Operand, listed, walk
from kinescript.compiler.emit.emitter import Emitter, RegionBuilder
from kinescript.compiler.emit.variables import forget_ownership
from kinescript.library.registry import Builtin
from kinescript.runtime.program import HOT_STEPS, RegionKind
from kinescript.runtime.values.model import Drawable
from kinescript.syntax import tree

MAX_REGIONS = 500
"""Once a program has this many regions, only loops become regions."""


@contextmanager
def jit_region(
    emitter: Emitter, node: tree.Node, span: Span, kind: RegionKind, operands: Sequence[str] = ()
) -> Iterator[None]:
    """Make a region of the code emitted in the `with` block. `operands` are the atoms computed for it beforehand."""
    if emitter.analysis.film and (kind == "script" or _holds_scenes_or_steps(emitter, node)):
        yield
        return
    out, region = emitter.out, RegionBuilder(span, kind)
    outer_count = len(out.variables)
    steps_before = out.variable()
    emitter.frame.regions.append(region)
    with out.straight_line(region.lines):
        with _uncharged(emitter):
            out.emit(f"{steps_before} = budget.steps")
        yield
    emitter.frame.regions.pop()

    used = (name for name in region.used.union(operands) if out.variables.get(name, outer_count) < outer_count)
    variables = sorted(used, key=out.variables.__getitem__)
    region.inputs = (*variables, *sorted(out.temporaries.intersection(operands)))
    region.outputs = tuple(name for name in variables if name in region.written)
    entry = emitter.global_name("jit", node)
    emitter.regions[entry] = region
    with _uncharged(emitter):
        _emit_entry(emitter, entry, region, f"{steps_before} - budget.steps")


def _holds_scenes_or_steps(emitter: Emitter, node: tree.Node) -> bool:
    """Native code cannot enter a scene or a timeline, so only the regions inside those are worth trying."""
    if isinstance(node, tree.Draw):
        return False
    traits = emitter.effects.within(node)
    return "film" in traits or ("step" in traits and emitter.frame.body in emitter.analysis.in_timelines)


def _emit_entry(emitter: Emitter, entry: str, region: RegionBuilder, steps_taken: str) -> None:
    out = emitter.out
    record = f"if {steps_taken} > {HOT_STEPS}: {entry}.record({steps_taken})"
    returns = _insert_before_returns(region.lines, record)
    results = out.compute(f"{entry}.is_hot and {entry}.enter({listed(*region.inputs)})", ANY, region.span).code
    with out.compound(f"if {results}") as line:
        if returns:
            out.emit(f"if {results}[0] is not ...: return {results}[0]")
        if region.outputs:
            out.emit(f"{listed('_', *region.outputs)} = {results}")
        for symbol in filter(None, map(region.written.get, region.outputs)):
            forget_ownership(emitter, symbol)  # Native code may have made two parts of the value share an array.
    with out.into(line.otherwise):
        out.block += region.lines
        out.line_count += returns
        out.emit(record)


@contextmanager
def _uncharged(emitter: Emitter) -> Iterator[None]:
    """Keep the lines emitted in the `with` block out of the body's length, so that a JIT entry costs no steps."""
    count = emitter.out.line_count
    yield
    emitter.frame.uncharged_lines += emitter.out.line_count - count
    emitter.out.line_count = count


def _insert_before_returns(lines: list[EmittedLine], text: str) -> int:
    """Insert a statement before each `return` nested in `lines`, and return how many there were."""
    count = 0
    for block in [block for line in walk(lines) for block in (line.body, line.otherwise)]:
        for position in reversed(range(len(block))):
            if block[position].is_return:
                block.insert(position, EmittedLine(text, NOWHERE))
                count += 1
    return count


def emit_recursive_call(
    emitter: Emitter, node: tree.Call, arguments: list[Operand], call: Callable[..., str]
) -> Operand:
    """Emit the outermost call of a recursive function as a region. `call` makes the call's code from its arguments."""
    out = emitter.out
    if emitter.region_count >= MAX_REGIONS:
        return out.compute(call(*arguments), ANY, node.span)
    result = out.variable()
    with _uncharged(emitter):
        atoms = [out.atom(argument).code for argument in arguments]
        out.emit(f"{result} = None")
    with jit_region(emitter, node, node.span, "recursion", atoms):
        out.emit(f"{emitter.frame.write(result)} = {call(*atoms)}", node.span)
    return Operand(result)


def is_worth_a_region(emitter: Emitter, node: tree.Draw) -> bool:
    """Say whether a `draw` may be hot with no loop, as it lays out an array or is the root of a layout."""
    if len(emitter.frame.scopes) > 1 or emitter.region_count >= MAX_REGIONS:
        return False
    calls = [part for part in tree.walk(node) if isinstance(part, tree.Call)]
    if any(map(partial(_calls_the_kit, emitter), calls)):
        return False  # A whole chart takes many seconds to translate, and its time goes into its loops anyway.
    if any(map(partial(_lays_out_an_array, emitter), calls)):
        return True
    callee = emitter.analysis.callee_of(node.drawable) if isinstance(node.drawable, tree.Call) else None
    is_leaf = (
        isinstance(callee, Builtin)
        and "many" not in callee.traits
        and all(each.annotation is not Drawable for each in callee.parameters)
    )
    return emitter.frame.body.kind == "main" and not is_leaf


def _calls_the_kit(emitter: Emitter, call: tree.Call) -> bool:
    callee = emitter.analysis.callee_of(call)
    return isinstance(callee, Body) and callee.node.span.source.is_kit


def _lays_out_an_array(emitter: Emitter, call: tree.Call) -> bool:
    callee = emitter.analysis.callee_of(call)
    is_written_out = any(isinstance(argument.value, tree.ArrayLiteral) for argument in call.arguments)
    return isinstance(callee, Builtin) and "many" in callee.traits and not is_written_out
