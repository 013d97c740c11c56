"""How much a script may do. The host can raise any field of `Limits`; a script cannot."""

import sys
from dataclasses import dataclass, fields

# Python's own compiler sets these two: it recurses on nesting, and allows 20 nested blocks.
MAX_NESTING = 100
MAX_NESTED_LOOPS = 16

MAX_VALUE_DEPTH = 200
MAX_SOURCE_SIZE = 4_000_000
MAX_COMPILED_SIZE = 12_000_000
"""The most characters of emitted Python. Python's compiler needs about 200 bytes for each."""
MAX_NAME = 10_000
"""The most characters in the name of a field or tag, since comparing names is not charged in steps."""

RUNS_PER_FRAME = 10
"""A frame may take this many times `Limits.steps`, over its run, rehearsals and handlers."""


@dataclass(frozen=True, slots=True)
class Limits:
    """The caps that keep a script from hanging or exhausting its host."""

    loop: int = 10_000
    """Iterations of one `for` over a range, or of one `while`."""
    steps: int = 5_000_000
    """Steps in one run, rehearsal, block or handler."""
    depth: int = 200
    """The depth of nested calls and draws."""
    elements: int = 1_000_000
    """Elements of one array, and characters of one string."""
    events: int = 1_000
    """Events, timers and `animate` calls in one frame."""
    coverage: int = 10_000
    """The total area of the bounding boxes that one frame draws, as a multiple of the canvas's."""
    canvas: int = 16_384
    """Pixels along one side of the canvas, after scaling."""
    stored: int = 20_000_000
    """Elements, over all values that are kept from one frame to the next."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if type(value) is not int or value < 1:
                raise ValueError(f"the limit `{field.name}` must be a whole number of at least 1, not {value!r}")


def make_stack_room(depth: int = Limits().depth) -> None:
    """Raise Python's recursion limit, so that a script reaches our limits on nesting and depth before it."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2000 + 40 * depth))
