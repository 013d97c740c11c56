"""Measures what a script keeps from frame to frame, to enforce `Limits.stored` and to budget checkpoints."""

from itertools import chain, islice
from typing import Any

from kinescript.base.diagnostics import Fault, Span
from kinescript.curves.curve import Curve
from kinescript.paths.path import Path
from kinescript.runtime.animation.number_offsets import NumberOffsets
from kinescript.runtime.budget import CHARACTERS_PER_STEP
from kinescript.runtime.program import Program
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Packed, Tag
from kinescript.scene.offsets import CommandOffsets

SCALARS = frozenset({int, float, bool})
CONTAINER_SIZE = 4
"""The size of an empty array or record, in elements. An element stands for about 32 bytes."""
PATH_SIZE = 30
WORTH_REMEMBERING = 10_000


def count_elements(value: Any, seen: set[int]) -> int:
    """Count the elements in a value. Objects whose `id` is in `seen` are skipped, and the rest added to it."""
    total, waiting = 0, [value]
    while waiting:
        value = waiting.pop()
        if type(value) in SCALARS or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, list | tuple | dict):
            parts = value.values() if isinstance(value, dict) else value
            total += CONTAINER_SIZE + len(parts)
            if not SCALARS.issuperset(map(type, parts)):
                waiting.extend(parts)
        elif isinstance(value, str):
            total += len(value) * (1 if value.isascii() else 4) // CHARACTERS_PER_STEP
        elif isinstance(value, Packed):
            total += value.element_count(seen)
        elif isinstance(value, CommandOffsets | NumberOffsets):
            total += value.count
        elif isinstance(value, Path):
            total += PATH_SIZE + len(value.points) + (len(value.twin.points) if value.twin else 0)
        elif isinstance(value, Curve):
            total += 4 * value.segment_count
        elif isinstance(value, Tag):
            waiting.append(value.payload)
    return total


class StorageMeter:
    """Counts the stored values from time to time, and caches the size of each large, immutable one."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, int]] = {}

    def check(self, run: Run, program: Program, namespace: dict[str, Any]) -> None:
        """Raise a Fault at the largest stored variable if all of them together exceed the limit."""
        spans: dict[Any, Span | None] = {d.variable: d.span for d in program.definitions if d.kind != "canvas"}
        constants = {name: namespace[name] for name in spans if name in namespace}
        seen: set[int] = set()
        known, self._known = self._known, {}
        total, largest, culprit = count_elements((run.one_shots, run.animator.animations), seen), 0, None
        for name, value in chain((constants | run.props).items(), run.slots.items()):
            if type(value) in SCALARS or id(value) in seen:
                continue
            size = known[id(value)][1] if id(value) in known else count_elements(value, seen)
            seen.add(id(value))
            if size > WORTH_REMEMBERING and name not in run.owned:  # Only an owned value can still change.
                self._known[id(value)] = value, size
            total += size
            if size > largest:
                largest, culprit = size, name
        if total > run.limits.stored:
            message = f"the script keeps more than {run.limits.stored:,} elements from frame to frame"
            fault = Fault(message, "drop old elements with `array::slice`, or raise the limit with `--max-stored`")
            fault.span = run.state_sites[culprit].span if culprit in run.state_sites else spans.get(culprit)
            raise fault


def rough_bytes(value: Any, depth: int = 0) -> int:
    """Estimate a value's memory quickly, taking an array's first element as typical."""
    if isinstance(value, Packed):
        return 8 * value.element_count(set())
    if isinstance(value, str):
        return 50 + len(value)
    if not isinstance(value, list | tuple | dict) or not value or depth > 3:
        return 24
    sample = list(islice(value.values() if isinstance(value, dict) else value, 1 if isinstance(value, list) else 8))
    return 100 + len(value) * (16 + sum(rough_bytes(part, depth + 1) for part in sample) // len(sample))
