"""What one variant of a region is specialised on."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field

from kinescript.jit.errors import GuardFailure, Unsupported
from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.codec import Codec
from kinescript.jit.marshal.handles import HandleTable
from kinescript.jit.marshal.locations import Arguments, Location, read_location
from kinescript.jit.marshal.logs import WriteLog
from kinescript.jit.marshal.packed import Marshaller
from kinescript.jit.types.inference import join, layout_of
from kinescript.jit.types.layouts import MAX_PARTS, Constant, Layout, depth_of
from kinescript.runtime.run import Run


@dataclass
class RoutineSignature:
    """The locations that an outlined function reads and writes, with their layouts."""

    inputs: dict[Location, Layout] = field(default_factory=dict)
    outputs: dict[Location, Layout] = field(default_factory=dict)


@dataclass
class Specialisation:
    """A sample of a region's inputs, and the layouts inferred so far. It outlasts each attempt at translation."""

    live_run: Run
    """The player's run, which the code and its callbacks refer to. The translator reads `sample`."""
    arguments: Arguments
    """The values of the region's variables when the compile was asked for."""
    earlier: dict[Location, Layout]
    """The input layouts of the region's latest variant. This one holds them too if it can."""
    objects: HandleTable
    animates: bool
    creates_states: bool
    """Whether to compile the creation of states. If not, reaching a new state is a bailout."""
    is_heavy: bool
    """Whether the region takes enough steps to be worth optimising fully."""
    max_work: float = float("inf")
    """The instructions, over all attempts, beyond which translating would cost more time than it can save."""
    inputs: dict[Location, Layout | Unsupported] = field(default_factory=dict)
    carried: dict[Hashable, dict[Hashable, Layout | None]] = field(default_factory=dict)
    """The layouts of each loop's loop-carried variables, with None for a variable that has no layout."""
    logs: dict[WriteLog, Layout] = field(default_factory=dict)
    recursive: set[object] = field(default_factory=set)
    """The script's functions that have been found to call themselves."""
    signatures: dict[Hashable, RoutineSignature] = field(default_factory=dict)
    immutable: set[int] = field(default_factory=set)
    """The `id`s of the script's constants. A record that is too large for a layout can be compiled in if it is one."""
    constants: Marshaller = field(default_factory=lambda: Marshaller(HandleTable()))
    """The owner of the constant arrays and handles whose addresses are in the code."""

    def __post_init__(self) -> None:
        self.sample = run_fields.sample_of(self.live_run)
        self.modes = run_fields.MODES if self.animates else (*run_fields.MODES, run_fields.WATCHING)

    def deepest_guess(self) -> int:
        """Return how deeply the layouts nest that loops carry and that routines take and return."""
        guesses = [layout for loop in self.carried.values() for layout in loop.values() if layout]
        for routine in self.signatures.values():
            guesses += [*routine.inputs.values(), *routine.outputs.values()]
        return max(map(depth_of, guesses), default=0)

    def layout(self, location: Location) -> Layout | Unsupported:
        """Return the layout of an input, inferring it from the sample the first time."""
        if location not in self.inputs:
            try:
                value = read_location(location, self.sample, self.arguments)
                is_table = type(value) is dict and len(value) > MAX_PARTS and id(value) in self.immutable
                is_fixed = is_table or location in self.modes
                self.inputs[location] = layout = Constant(value) if is_fixed else layout_of(value)
                with suppress(KeyError, Unsupported, GuardFailure):
                    wider = layout if is_fixed else join(layout, self.earlier[location])
                    if wider != layout:
                        Codec(wider).flatten(value, Marshaller(HandleTable()))
                    self.inputs[location] = wider
            except Unsupported as reason:
                self.inputs[location] = reason
        return self.inputs[location]
