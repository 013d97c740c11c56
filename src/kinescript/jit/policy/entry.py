"""The JIT entry of one region: it decides when to compile the region, and whether to run the compiled code.

A region starts cold, and gains *heat* from the steps that it takes in the baseline tier. Once it is hot, each
execution tries the region's variants, newest first, and a new one is compiled if the guards of all of them fail. After
a bailout the entry backs off, leaving some executions to the baseline tier, and it gives up if nothing ever compiles.
"""

import math
from concurrent.futures import Future, wait
from functools import cached_property, partial
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from kinescript.base.diagnostics import Span
from kinescript.jit.errors import NEW_STATE, TOO_LONG, UNSETTLED, Bailout, GuardFailure
from kinescript.jit.policy.copies import SLOTS_PER_STEP, CopyMonitor
from kinescript.jit.policy.heat import HeatProfile
from kinescript.jit.policy.queue import CompileQueue
from kinescript.runtime.program import HOT_STEPS, BaselineEntry, Region, Site
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Value

if TYPE_CHECKING:  # These bring in the translator, which a script that never gets hot should not pay for.
    from kinescript.jit.marshal.pools import PoolMemory
    from kinescript.jit.variant import Variant

HEAT_TO_COMPILE = 2_000
"""The heat, summed over all frames so far, at which a region is hot."""
MIN_HEAT_PER_FRAME = 100
"""A frame adds at least this much, so that a light loop is hot after twenty frames."""
STEPS_WORTH_A_LOOP, STEPS_WORTH_MORE = 100_000, 400_000
"""The steps that a region must have ahead of it to repay compiling. A `draw` or a script takes longer than a loop."""
HOT_DRAWING = 100
"""The steps that a `draw` must take outside its loops for the whole of it to be worth compiling."""
LIGHT_SCRIPT = 3_000
"""Below this many steps, marshalling between a script's loops costs as much as they do, so it is one region."""
HEAVY_LOOP = 10_000
"""A region that takes more steps than this in a frame gets LLVM's slower optimisations."""
STEPS_PER_INSTRUCTION, MIN_WORK = 50, 20_000
"""Translating an instruction takes about as long as this many steps. Any region may have `MIN_WORK` instructions."""
MAX_VARIANTS = 4
MAX_COMPILES = 12
MAX_FAILED_COMPILES = 3
"""A compile may fail because of its sample, such as an array that was still empty, so it is tried again."""
MAX_BACKOFF = 64
"""After a bailout the baseline tier gets some executions, twice as many each time, up to this."""
MAX_SLOW_ENTRIES = 8
"""Native code that is slower than the baseline tier more often than this in a row counts as a bailout."""
ASSUMED_SECONDS_PER_STEP = 5e-7
"""A guess at the baseline tier's speed, for a region whose code was ready before it could be timed there."""
MAX_NEW_STATE_BAILOUTS, RECENT_FRAMES = 1, 10
"""State creation is compiled in after more bailouts for the lack of it than this, or if a state was created lately."""
STEPS_WORTH_WAITING, SECONDS_WAITED_PER_STEP = 3_000, 5e-6
"""A long region waits for its code, for a few times as long as the baseline tier would take."""


class RegionReport(NamedTuple):
    """What became of one hot region, for `--profile`."""

    span: Span | None
    """None for a built-in's own loop."""
    is_native: bool
    reason: str | None
    """Why the region is not native."""
    place: Span | None
    """The piece of script that `reason` is about."""


class JitContext:
    """What the JIT entries of one player share."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.queue = CompileQueue()
        self.profile: HeatProfile[JitEntry] = HeatProfile(run)
        self.animates = False
        """Whether the program calls `animate`."""
        self.end = math.inf
        """The frame before which the host will stop, if it knows."""
        self.light_script = LIGHT_SCRIPT
        self.is_suspended = False

    @property
    def frames_left(self) -> float:
        return self.end - self.run.frame

    @cached_property
    def memory(self) -> "PoolMemory":
        from kinescript.jit.marshal.pools import PoolMemory

        return PoolMemory()


class JitEntry(BaselineEntry):
    """Emitted code calls `enter` while the entry `is_hot`, and `record` after a long execution in the baseline tier."""

    def __init__(self, context: JitContext, region: Region, namespace: dict[str, Any]) -> None:
        self._context, self._region, self._namespace = context, region, namespace
        self.is_hot = False
        self.report: RegionReport | None = None
        self._heat = 0
        self._is_mostly_loops = False
        """Such a region warms slowly, so that its loops, which compile far sooner, do not queue behind it."""
        self._variants: list[Variant] = []
        self._compiling: Future[Variant] | None = None
        self._compiles = self._slow_entries = self._new_state_bailouts = 0
        self._backoff = 0
        """The length of the latest backoff, or 0 if native code has succeeded since."""
        self._skips_left = 0
        """How many more executions go straight to the baseline tier."""
        self._has_given_up = False
        self._copies = CopyMonitor()
        self._baseline_began = 0.0
        self._baseline_steps = 0
        self._baseline_seconds_per_step: float | None = None

    def record(self, steps: int) -> None:
        if self._baseline_began:
            seconds_per_step = (perf_counter() - self._baseline_began) / steps
            self._baseline_seconds_per_step = min(self._baseline_seconds_per_step or math.inf, seconds_per_step)
            self._baseline_began = 0.0
        heat = steps if self._region.kind in ("loop", "recursion") else self._heat_outside_loops(steps)
        if heat:
            may_go_native = not (self._has_given_up or self._backoff)
            self._is_mostly_loops = 4 * heat <= steps
            self._context.profile.record(self, steps, heat, absorbs_inner=may_go_native and not self._is_mostly_loops)

    def _heat_outside_loops(self, steps: int) -> int:
        """Return the steps that compiling a `draw` or a script would speed up, beyond compiling the loops in it."""
        inner = self._context.profile.inner_steps(steps)
        own = steps - sum(inner)
        if self._region.kind == "script":
            heat = steps if steps < self._context.light_script and own // HOT_STEPS + len(inner) > 1 else 0
        else:
            heat = own if own > HOT_DRAWING else 0
        return heat if heat and heat * self._context.frames_left >= STEPS_WORTH_MORE else 0

    def warm(self, heat: int) -> None:
        """Add the heat of the frame that has just ended."""
        self._heat += MIN_HEAT_PER_FRAME if self._is_mostly_loops else max(heat, MIN_HEAT_PER_FRAME)
        is_worthwhile = self._heat >= HEAT_TO_COMPILE and heat * self._context.frames_left >= STEPS_WORTH_A_LOOP
        self.is_hot = (self.is_hot or is_worthwhile) and not self._has_given_up
        self._baseline_steps = heat

    def enter(self, *arguments: Value) -> tuple[Value, ...] | None:
        """Run the region natively and return what `Variant.enter` does, or return None to leave it to the caller."""
        if self._context.is_suspended:
            return None
        if self._skips_left:
            self._skips_left -= 1
        elif outputs := self._run_or_compile(arguments):
            self._baseline_began = 0.0
            return outputs
        self._baseline_began = perf_counter()
        return None

    def _run_or_compile(self, arguments: tuple[Value, ...]) -> tuple[Value, ...] | None:
        try:
            if self._compiling:
                self._install_compiled()
            if outputs := self._run_variant(arguments):
                return outputs
            self._compile(arguments)
            if self._compiling and self._baseline_steps > STEPS_WORTH_WAITING:
                wait([self._compiling], self._baseline_steps * SECONDS_WAITED_PER_STEP)
                self._baseline_steps = 0  # The region waits only once in a frame.
                self._install_compiled()
                return self._run_variant(arguments)
        except Bailout as bailout:
            site = bailout.site or Site(None)
            self._new_state_bailouts += bailout.reason == NEW_STATE
            if bailout.reason == NEW_STATE and self._new_state_bailouts > MAX_NEW_STATE_BAILOUTS:
                self._compile(arguments)
            self._back_off(bailout.reason + (f" (in `{site.builtin}`)" if site.builtin else ""), site.span)
        return None

    def _install_compiled(self) -> None:
        """Take the result of a compile that has finished. If it failed, this raises its Bailout."""
        if self._compiling and self._compiling.done():
            compiled, self._compiling = self._compiling, None
            if compiled.cancelled():
                self._compiles -= 1
            else:
                self._variants = [compiled.result(), *self._variants[: MAX_VARIANTS - 1]]

    def _run_variant(self, arguments: tuple[Value, ...]) -> tuple[Value, ...] | None:
        """Run the first variant whose guards hold, if there is one."""
        context, run = self._context, self._context.run
        for variant in self._variants:
            began, before = perf_counter(), run.budget.steps
            try:
                outputs = variant.enter(run, arguments, context.memory)
            except GuardFailure:
                continue
            steps = before - run.budget.steps
            self._check_speed(perf_counter() - began, steps)
            if variant.duplicated > SLOTS_PER_STEP * steps and self._copies.are_piling_up(run, variant.duplicated):
                self._back_off("the script keeps many copies of the arrays that it passes on", None)
                self._give_up()
            context.profile.record(self, steps, 0, absorbs_inner=False)
            return outputs
        return None

    def _check_speed(self, seconds: float, steps: int) -> None:
        """Back off from native code that keeps losing, as a short loop does that spends its time marshalling."""
        baseline_seconds = steps * (self._baseline_seconds_per_step or ASSUMED_SECONDS_PER_STEP)
        is_slow = seconds > 1.5 * baseline_seconds  # The margin gives memo tables time to fill.
        self._slow_entries = self._slow_entries + 1 if is_slow else 0
        if self._slow_entries > MAX_SLOW_ENTRIES:
            self._back_off("moving its values in and out costs more than it saves", None)
        elif self._backoff or not self.report:
            self._backoff, self.report = 0, RegionReport(self._region.span, True, None, None)

    def drop_code(self) -> None:
        self._variants, self._compiling = [], None

    def _give_up(self) -> None:
        self.is_hot, self._has_given_up = False, True

    def _back_off(self, reason: str, place: Span | None) -> None:
        # A whole script that is not compiled needs no report, since its loops have their own.
        self.report = None if self._region.kind == "script" else RegionReport(self._region.span, False, reason, place)
        self._backoff = self._skips_left = min(2 * self._backoff + 1, MAX_BACKOFF)
        if not self._variants and (self._compiles >= MAX_FAILED_COMPILES or reason in (TOO_LONG, UNSETTLED)):
            self._give_up()
        elif not self._variants:
            self._skips_left = MAX_BACKOFF * self._compiles

    def _compile(self, arguments: tuple[Value, ...]) -> None:
        """Queue the compile of a variant for these arguments and the run as it is now."""
        from kinescript.jit.translate.specialisation import Specialisation
        from kinescript.jit.variant import compile_variant

        context, run = self._context, self._context.run
        if self._compiling or not context.queue.is_open:
            return
        if self._compiles >= MAX_COMPILES:
            self._back_off("the kinds of its values keep changing", None)
            return
        self._compiles += 1
        created_lately = run.latest_creation >= max(run.frame - RECENT_FRAMES, 1)
        spec = Specialisation(
            live_run=run,
            arguments=arguments,
            earlier=self._variants[0].layouts if self._variants else {},
            objects=context.memory.objects,
            animates=context.animates,
            creates_states=created_lately or self._new_state_bailouts > MAX_NEW_STATE_BAILOUTS,
            is_heavy=self._baseline_steps > HEAVY_LOOP,
            max_work=MIN_WORK + max(self._baseline_steps, 1) * context.frames_left / STEPS_PER_INSTRUCTION,
        )
        try:
            self._compiling = context.queue.submit(partial(compile_variant, self._region, self._namespace, spec))
        except RuntimeError:  # The interpreter is shutting down.
            self._give_up()
