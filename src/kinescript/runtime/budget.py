"""The limits on one execution, which keep a script from hanging or exhausting its host.

Work is counted in *steps*, of roughly one loop iteration each, and not in time, so that a script fails or succeeds in
the same way on every machine and in both tiers.
"""

from typing import NoReturn

from kinescript.base.diagnostics import Fault
from kinescript.base.limits import Limits

CHARACTERS_PER_STEP = 32
FREE_CHARACTERS = 255
"""A string up to this long is made without a charge."""
RAISE_ELEMENTS = "`--max-elements` raises the limit"


class Budget:
    """Emitted code counts `steps` and `depth` down itself, and calls `overrun` when one is below zero."""

    __slots__ = ("copies", "depth", "events_left", "frame_is_spent", "limits", "steps")

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.steps = limits.steps
        self.depth = limits.depth
        self.events_left = limits.events
        self.copies = 0
        """How many more elements may be copied on write."""
        self.frame_is_spent = False
        """Whether `steps` began as the remainder of the frame's allowance, and not as a full one."""

    def charge(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            self.overrun()

    def charge_array(self, length: int) -> None:
        """Check an array's length and pay for it, before it is made."""
        if length > self.limits.elements:
            raise Fault(
                f"an array may have {self.limits.elements:,} elements, and this would have {length:,}", RAISE_ELEMENTS
            )
        self.charge(length)

    def charge_string(self, length: int) -> None:
        if length > self.limits.elements:
            raise Fault(
                f"a string may have {self.limits.elements:,} characters, and this would have {length:,}", RAISE_ELEMENTS
            )
        if length > FREE_CHARACTERS:
            self.charge(length // CHARACTERS_PER_STEP)

    def count_event(self) -> None:
        self.events_left -= 1
        if self.events_left < 0:
            hint = "does one start another without end, or is the frame rate very low? `--max-events` raises the limit"
            raise Fault(f"more than {self.limits.events:,} events, timers and `animate` calls fall in one frame", hint)

    def overrun(self) -> NoReturn:
        if self.depth < 0:
            message = f"calls and draws are nested more than {self.limits.depth} deep"
            raise Fault(
                message, "does something call or draw itself without end? If not, `--max-depth` raises the limit"
            )
        hint = "do less in each frame, or raise the limit with `--max-steps`"
        if self.frame_is_spent:
            raise Fault("the runs, rehearsals and handlers of this frame take too many steps together", hint)
        raise Fault(f"the script takes more than {self.limits.steps:,} steps in one run", hint)

    def too_many_passes(self, passes: int | None) -> NoReturn:
        cap = self.limits.loop
        message = f"this `while` is still going after {cap:,} passes"
        if passes is not None:
            message = f"a range may have {cap:,} passes, and this has {passes:,}"
        raise Fault(message, "nested loops multiply and a `for` over an array has no cap; `--max-loop` raises it")
