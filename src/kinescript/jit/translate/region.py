"""Translates a whole region.

The layouts at loop heads, in write logs and in the signatures of outlined functions are needed before the code that
decides them has been seen. Each starts as a guess. An attempt that finds one too narrow widens it in the specialisation
and is thrown away, and since layouts only widen, the attempts reach a fixed point.
"""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

from kinescript.jit.errors import ERROR, TOO_LONG, UNSETTLED, Bailout
from kinescript.jit.llvm.builder import TooLarge
from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.callbacks import MemoTable
from kinescript.jit.marshal.locations import Location, RegionVariable, ReturnValue
from kinescript.jit.translate import intrinsics
from kinescript.jit.translate.calls import translate_call
from kinescript.jit.translate.expressions import read_variable
from kinescript.jit.translate.flow import EMIT, RESULT, Variables
from kinescript.jit.translate.functions import RecursionFound
from kinescript.jit.translate.specialisation import Specialisation
from kinescript.jit.translate.statements import execute
from kinescript.jit.translate.translator import Translator
from kinescript.jit.translate.virtuals import RUN, BoundMethod, Intrinsic
from kinescript.jit.types.inference import generalise
from kinescript.jit.types.layouts import Layout
from kinescript.jit.types.values import AbstractValue, constant_value, static_layout
from kinescript.runtime.program import Region, Site
from kinescript.runtime.run import Run

MAX_ATTEMPTS = 16
MAX_GUESSED_DEPTH = 18
"""A tree has no finite layout. Its guess deepens with each attempt, and each costs more than the last."""


class Translation(NamedTuple):
    """A region's IR, with all that is needed to call it."""

    text: str
    inputs: dict[Location, Layout]
    outputs: dict[Location, Layout]
    pools: dict[Hashable, int]
    reasons: list[tuple[str, Site | None]]
    memo_tables: list[MemoTable]


def translate(region: Region, namespace: dict[str, Any], spec: Specialisation) -> Translation:
    """Translate a region whose globals are `namespace`, or raise Bailout if it is not worth running."""
    work = 0
    spec.immutable = set(map(id, list(namespace.values())))
    for _ in range(MAX_ATTEMPTS):
        if work > spec.max_work:
            raise Bailout(TOO_LONG)
        tr = Translator(spec, namespace, execute, translate_call)
        try:
            outputs = _attempt(tr, region)
        except TooLarge:
            raise Bailout(TOO_LONG) from None
        except RecursionFound:
            continue
        work += tr.ir.count
        if tr.flow.must_retry:
            if spec.deepest_guess() > MAX_GUESSED_DEPTH:
                raise Bailout(UNSETTLED)
            continue
        if outputs is None or (region.kind == "loop" and not tr.completes_an_iteration):
            raise Bailout(*(tr.flow.first_unsupported or (ERROR, None)))
        pools = {pool: index for pool, index in tr.ir.pools.items() if pool in tr.ir.pools_used}
        return Translation(tr.ir.text(), tr.flow.inputs.layouts, outputs, pools, tr.ir.reasons, tr.memo.tables)
    raise Bailout(UNSETTLED)


def _attempt(tr: Translator, region: Region) -> dict[Location, Layout] | None:
    """Translate the region once, and return the layouts of its outputs, or None if every path bails."""
    flow, stack = tr.flow, tr.stack
    outputs: dict[Location, Layout] = {}

    def run_and_return() -> None:
        lines = [region.listing.statement(line) for line in region.lines]
        ends = flow.translate_path(tr.ir.current, flow.variables, partial(tr.execute, lines))
        for edge in stack.top.returns:
            edge.variables[ReturnValue()] = edge.variables.pop(RESULT)
        flow.join(ends + stack.top.returns)
        flow.variables |= {
            RegionVariable(region.inputs.index(name)): read_variable(tr, name) for name in region.outputs
        }
        # Even a constant array is copied out, since the baseline tier may take the variable to own it.
        outputs.update((each, generalise(static_layout(flow.variables[each]))) for each in stack.changed_locations())
        stack.return_outputs(outputs)

    given: Variables = {stack.local(name): flow.inputs.load(RegionVariable(n)) for n, name in enumerate(region.inputs)}
    return outputs if flow.translate_path(tr.ir.current, given | {EMIT: _emit_of(tr)}, run_and_return) else None


def _emit_of(tr: Translator) -> AbstractValue:
    """Return what `run.recorder.emit` is on entry, which the run's modes decide."""
    if constant_value(tr.flow.inputs.load(run_fields.RESTRICTED)):
        return BoundMethod(Run.refuse_drawing, RUN)
    return Intrinsic(
        intrinsics.nothing if constant_value(tr.flow.inputs.load(run_fields.MEASURING)) else intrinsics.emit_command
    )
