"""Generates the two Python functions that stand on either side of a variant's machine code.

They run on every entry, so each is straight-line code for that variant's own locations and layouts.
"""

from array import array
from collections.abc import Callable
from struct import Struct
from typing import Any

from kinescript.jit.errors import Bailout
from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.codec import Codec, FunctionSource, items_of, tuple_of
from kinescript.jit.marshal.locations import (
    Arguments,
    Location,
    PendingState,
    PendingWritten,
    PropValue,
    RegionVariable,
    ReturnValue,
    StoredStates,
)
from kinescript.jit.marshal.packed import Marshaller
from kinescript.jit.marshal.run_fields import RunField
from kinescript.jit.types.layouts import FLOAT, INT, SHARED_HEADER, ArrayLayout, Layout, slots_in, struct_format
from kinescript.runtime.program import Region
from kinescript.runtime.run import Run


def input_reader(
    inputs: dict[Location, Layout], outputs: dict[Location, Layout]
) -> Callable[[Run, Arguments, Marshaller], bytes]:
    """Generate the function that guards the layout of each input and packs them all into bytes."""
    source, slots = FunctionSource(), []
    for location, layout in inputs.items():
        value = source.variable(location.expression(source))
        states = location if isinstance(location, StoredStates) else None
        if states and isinstance(layout, ArrayLayout) and layout.element not in (FLOAT, INT):
            name, codec = source.constant((states.key,)), source.constant(Codec(layout.element))
            address = source.variable(f"heap.place_states({name}, {value}, {codec})")
            slots += [address, f"len({value})", str(SHARED_HEADER)]
        else:
            slots += source.flatten(layout, value)
    pending = [
        location.identity.expression(source) for location in inputs | outputs if isinstance(location, PendingState)
    ]
    if len(pending) > 1:
        bailout = f"{source.constant(Bailout)}('it reaches one state by two names')"
        source.lines.append(f"if len(set({tuple_of(pending)})) < {len(pending)}: raise {bailout}")
    return source.function("run, arguments, heap", source.constant(Struct(format_of(inputs)).pack) + tuple_of(slots))


def output_writer(region: Region, outputs: dict[Location, Layout], memory: "array[int]") -> Callable[..., Any]:
    """Generate the function that stores the outputs in `memory` into the run, and returns the region's results."""
    source = FunctionSource()
    unpack = source.constant(Struct(format_of(outputs)).unpack_from)
    slots = items_of(source.variable(f"{unpack}({source.constant(memory)})"))
    values = {location: source.variable(source.build(layout, slots)) for location, layout in outputs.items()}
    for location, value in values.items():
        if isinstance(location, RunField | PropValue):
            source.lines.append(f"{location.expression(source)} = {value}")
        if isinstance(location, PropValue):
            source.lines.append(f"{run_fields.OWNED}.pop({source.constant(location.name)}, None)")
        elif isinstance(location, PendingState) and PendingWritten(location) in values:
            identity = location.identity.expression(source)
            commit = f"{run_fields.PENDING}[{identity}] = {value}; {run_fields.OWNED}.pop({identity}, None)"
            source.lines.append(f"if {values[PendingWritten(location)]}: {commit}")
    results: list[Location] = [ReturnValue(), *(RegionVariable(region.inputs.index(name)) for name in region.outputs)]
    returned = [values.get(location) or location.expression(source) for location in results]
    return source.function("run, arguments, heap", tuple_of(returned))


def format_of(layouts: dict[Location, Layout]) -> str:
    return struct_format(slots_in(layouts.values()))
