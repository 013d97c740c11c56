"""Decides which loops go native and when. None of it can change a result, so it may depend on timing."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from kinescript.diagnostics import Span
from kinescript.native.duplicates import SLOTS_PER_STEP, Duplicates
from kinescript.native.failures import NEW_STATE, Misfit, Refusal
from kinescript.runtime.listing import Listing
from kinescript.runtime.program import HOT_STEPS, PlainLoop, Program, Region, Site
from kinescript.runtime.run import Run
from kinescript.runtime.values import Function, Value, span_of

if TYPE_CHECKING:
    from kinescript.native.variant import Scratch, Variant

HEAT_TO_COMPILE = 2_000
"""Steps, over all frames so far."""
LEAST_HEAT = 100
"""What a frame counts for, however few steps the loop took in it."""
STEPS_WORTH_A_LOOP, STEPS_WORTH_MORE = 100_000, 400_000
"""A loop that will take fewer before the last frame stays plain. A `draw` or a script takes longer to compile."""
HOT_DRAWING = 100
"""The steps that a `draw` must take outside its loops, for all of it to be worth compiling."""
LIGHT_SCRIPT = 3_000
"""Below so many steps, passing values between several loops costs as much as they do, so all is compiled as one."""
HEAVY_LOOP = 10_000
MOST_VARIANTS = 4
MOST_COMPILES = 12
LONGEST_REST = 64
"""After a failure a loop stays plain for some entries, twice as many each time, up to this."""
SLOW_ENTRIES_BORNE = 8
UNTIMED_SECONDS_PER_STEP = 5e-7
"""A guess, for a loop whose code was ready before it could be timed plainly. If it gives way, it is timed then."""
NEW_STATES_BORNE, RECENT_FRAMES = 1, 10
"""Code that makes states is compiled if it has been missed more often than this, or they were made so lately."""
SECONDS_LEFT_TO_COMPILER = 0.008
"""The compiler needs the GIL, and is done far sooner if each frame lets it have that for a moment."""
STEPS_WORTH_WAITING, SECONDS_WAITED_PER_STEP = 3_000, 5e-6
"""A long loop waits for its code for a few times as long as it would take without."""


class Verdict(NamedTuple):
    """On one hot loop, for `--profile`."""

    loop: Span | None
    is_native: bool
    reason: str | None
    place: Span | None


Passage = tuple[int, int, int, int, "HotLoop"]
"""One time through a gate: the run's `passes`, the steps that were left, those that it took, its heat, and the gate."""


@cache
def _compiler() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, thread_name_prefix="kinescript-native")


def _finish_compiles() -> None:
    """A child that is forked in the middle of one would wait for ever for LLVM's lock."""
    if _compiler.cache_info().currsize:
        with suppress(RuntimeError):  # The interpreter is shutting down.
            _compiler().submit(lambda: None).result()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_compiles, after_in_child=_compiler.cache_clear)


class HotLoop(PlainLoop):
    """The gate of one loop. Emitted code calls `enter` while it is `watched`, and `ran` after a long plain run."""

    def __init__(self, tier: "NativeTier", region: Region, namespace: dict[str, Any]) -> None:
        self._tier, self._region, self._namespace = tier, region, namespace
        self.watched = False
        self.heat = 0
        self.compiling: Future[Variant] | None = None
        self.verdict: Verdict | None = None
        self._variants: list[Variant] = []
        self._compiles = 0
        self._rest = self._resting = self._slow_entries = self._new_states = 0
        self._duplicates = Duplicates()
        self._is_hopeless = False
        self._entered = 0.0
        self._plain_steps = 0
        self._plain_seconds_per_step: float | None = None

    def ran(self, steps: int) -> None:
        if self._entered:
            seconds_per_step = (perf_counter() - self._entered) / steps
            self._plain_seconds_per_step = min(self._plain_seconds_per_step or math.inf, seconds_per_step)
            self._entered = 0.0
        heat = steps if self._region.kind in ("loop", "recursion") else self._heat_around_loops(steps)
        if heat:
            may_go_native = not (self._is_hopeless or self._rest)
            self._tier.note(self, steps, heat, stands_for_inner=may_go_native and 4 * heat > steps)

    def _heat_around_loops(self, steps: int) -> int:
        """The steps that compiling a `draw` or a script would help with, beyond compiling the loops in it."""
        inner = self._tier.steps_in_gates(steps)
        own = steps - sum(inner)
        if self._region.kind == "script":
            heat = steps if steps < self._tier.light_script and own // HOT_STEPS + len(inner) > 1 else 0
        else:
            heat = own if own > HOT_DRAWING else 0
        return heat if heat and heat * self._tier.frames_left >= STEPS_WORTH_MORE else 0

    def warm(self, steps: int) -> None:
        """After a frame in which it took so many steps plainly."""
        self.heat += max(steps, LEAST_HEAT)
        is_worthwhile = self.heat >= HEAT_TO_COMPILE and steps * self._tier.frames_left >= STEPS_WORTH_A_LOOP
        self.watched = (self.watched or is_worthwhile) and not self._is_hopeless
        self._plain_steps = steps

    def enter(self, *arguments: Value) -> tuple[Value, ...] | None:
        """The loop's outputs, after a first element that makes them truthy; or None, to run it plainly."""
        if self._resting:
            self._resting -= 1
        elif outputs := self._try_variants(arguments):
            self._entered = 0.0
            return outputs
        self._entered = perf_counter()
        return None

    def _try_variants(self, arguments: tuple[Value, ...]) -> tuple[Value, ...] | None:
        try:
            if self.compiling:
                self._take_compiled()
            if outputs := self._enter_variant(arguments):
                return outputs
            self._compile(arguments)
            if self.compiling and self._plain_steps > STEPS_WORTH_WAITING:
                wait([self.compiling], self._plain_steps * SECONDS_WAITED_PER_STEP)
                self._plain_steps = 0  # Once in a frame.
                self._take_compiled()
                return self._enter_variant(arguments)
        except Refusal as refusal:
            site = refusal.site or Site(None)
            self._new_states += refusal.reason == NEW_STATE
            if refusal.reason == NEW_STATE and self._new_states > NEW_STATES_BORNE:
                self._compile(arguments)
            self._give_way(refusal.reason + (f" (in `{site.builtin}`)" if site.builtin else ""), site.span)
        return None

    def _take_compiled(self) -> None:
        if self.compiling and self.compiling.done():
            compiled, self.compiling = self.compiling, None
            if compiled.cancelled():
                self._compiles -= 1
            else:
                self._variants = [compiled.result(), *self._variants[: MOST_VARIANTS - 1]]

    def _enter_variant(self, arguments: tuple[Value, ...]) -> tuple[Value, ...] | None:
        tier = self._tier
        for variant in self._variants:
            began, before = perf_counter(), tier.run.steps
            try:
                outputs = variant.enter(tier.run, arguments, tier.scratch)
            except Misfit:
                continue
            steps = before - tier.run.steps
            self._judge(perf_counter() - began, steps)
            if variant.duplicated > SLOTS_PER_STEP * steps and self._duplicates.pile_up(tier.run, variant.duplicated):
                self._give_way("the script keeps many copies of the arrays that it passes on", None)
                self._give_up()
            tier.note(self, steps, 0, stands_for_inner=False)
            return outputs
        return None

    def _judge(self, seconds: float, steps: int) -> None:
        """A short loop can spend more on moving its values in and out than it saves."""
        plain_seconds = steps * (self._plain_seconds_per_step or UNTIMED_SECONDS_PER_STEP)
        is_slow = seconds > 1.5 * plain_seconds  # The margin lets remembered answers build up.
        self._slow_entries = self._slow_entries + 1 if is_slow else 0
        if self._slow_entries > SLOW_ENTRIES_BORNE:
            self._give_way("moving its values in and out costs more than it saves", None)
        elif self._rest or not self.verdict:
            self._rest, self.verdict = 0, Verdict(self._region.span, True, None, None)

    def drop_code(self) -> None:
        self._variants, self.compiling = [], None

    def _give_up(self) -> None:
        self.watched, self._is_hopeless = False, True

    def _give_way(self, reason: str, place: Span | None) -> None:
        # A script that stays plain is no news: its loops have verdicts of their own.
        self.verdict = None if self._region.kind == "script" else Verdict(self._region.span, False, reason, place)
        self._rest = self._resting = min(2 * self._rest + 1, LONGEST_REST)
        # A refusal may come of the sample, such as an array that was still empty, so it gets a few more tries.
        if not self._variants and self._compiles >= 3:
            self._give_up()
        elif not self._variants:
            self._resting = LONGEST_REST * self._compiles

    def _compile(self, arguments: tuple[Value, ...]) -> None:
        from kinescript.native.cells import Attribute, frozen
        from kinescript.native.flow import MODES, Knowledge
        from kinescript.native.variant import compile_variant

        if self.compiling or perf_counter() < self._tier.held_until:
            return
        if self._compiles >= MOST_COMPILES:
            self._give_way("the kinds of its values keep changing", None)
            return
        self._compiles += 1
        run, earlier = self._tier.run, self._variants[0].layouts if self._variants else {}
        modes = MODES if self._tier.animates else (*MODES, Attribute("animator.watching"))
        creates_states = self._new_states > NEW_STATES_BORNE or run.latest_creation >= max(run.frame - RECENT_FRAMES, 1)
        knowledge = Knowledge(
            run,
            frozen(run),
            arguments,
            earlier,
            self._tier.scratch.objects,
            modes,
            creates_states,
            self._plain_steps > HEAVY_LOOP,
        )
        try:
            self.compiling = _compiler().submit(compile_variant, self._region, self._namespace, knowledge)
        except RuntimeError:  # The interpreter is shutting down.
            self._give_up()
            return
        self._tier.compiling.append(self.compiling)


class NativeTier:
    def __init__(self, run: Run, enabled: bool) -> None:
        self.run = run
        self.compiling: list[Future[Variant]] = []
        self.held_until = 0.0
        self.animates = False
        self.end = math.inf
        """The frame before which the host will stop, if it knows."""
        self.light_script = LIGHT_SCRIPT
        """A script of fewer steps may be compiled as one piece."""
        self._enabled = enabled
        self._loops: dict[object, HotLoop] = {}
        self._passages: list[Passage] = []
        if enabled:
            run.accelerate = self._accelerate

    def bind(self, program: Program) -> dict[str, Any]:
        self._loops, self.animates = {}, "animate" in program.traits
        return program.bind(self.run, self._loop if self._enabled else PlainLoop)

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Round a `bind` that may come to nothing. Gates are in cycles, so their code would otherwise linger."""
        loops, animates = self._loops, self.animates
        try:
            yield
        except BaseException:
            self._loops, self.animates = loops, animates
            raise
        for loop in loops.values():
            loop.drop_code()

    @property
    def frames_left(self) -> float:
        return self.end - self.run.frame

    def _loop(self, region: Region, namespace: dict[str, Any]) -> HotLoop:
        return self._loops.setdefault(region, HotLoop(self, region, namespace))

    @cached_property
    def scratch(self) -> "Scratch":
        from kinescript.native.variant import Scratch

        return Scratch()

    def note(self, loop: HotLoop, steps: int, heat: int, stands_for_inner: bool) -> None:
        """A loop has run. Those that ran inside it need no compiling if it may go native itself."""
        if stands_for_inner:
            del self._passages[self._first_within(steps) :]
        self._passages.append((self.run.passes, self.run.steps + steps, steps, heat, loop))

    def steps_in_gates(self, latest: int) -> list[int]:
        """Of the latest steps, those of each loop that can go native by itself."""
        return [steps for _, _, steps, _, _ in self._passages[self._first_within(latest) :]]

    def _first_within(self, latest: int) -> int:
        passages, position = self._passages, len(self._passages)
        moment, began = self.run.passes, self.run.steps + latest
        while position and passages[position - 1][0] == moment and passages[position - 1][1] <= began:
            position -= 1
        return position

    def end_frame(self) -> None:
        if self._passages:
            heat: dict[HotLoop, int] = {}
            for _, _, _, steps, loop in self._passages:
                if steps:
                    heat[loop] = heat.get(loop, 0) + steps
            for loop, steps in heat.items():
                loop.warm(steps)
            self._passages.clear()
        if self.compiling:
            self.compiling = list(wait(self.compiling, SECONDS_LEFT_TO_COMPILER).not_done)
        if self.run.packed:
            from kinescript.native.packed import drop_stale_copies

            drop_stale_copies(self.run.packed)

    def hold(self, seconds: float) -> None:
        """Start no compile for a while. Between keystrokes one would be wasted, and would slow the next edit."""
        self.held_until = perf_counter() + seconds
        self.compiling = [future for future in self.compiling if not future.cancel()]

    def settle(self) -> None:
        """Wait for the compiler, as tests and benchmarks must."""
        wait(self.compiling)

    def verdicts(self) -> list[Verdict]:
        return [loop.verdict for loop in self._loops.values() if loop.verdict]

    def _accelerate(self, function: Callable[..., Value], *arguments: Value) -> Value:
        """The gate of a built-in's own loop, with one for each script function that it is given."""
        callee = arguments[-1] if type(arguments[-1]) is Function else None
        key = function, callee and callee[0]
        loop = self._loops.get(key)
        if loop and loop.watched and (outputs := loop.enter(None, *arguments)):
            return outputs[1]
        before = self.run.steps
        result = function(*arguments)
        if before - self.run.steps > HOT_STEPS:
            if loop is None:
                region = _region_of_call(len(arguments), span_of(callee))
                loop = self._loops[key] = HotLoop(self, region, {"function": function})
            loop.ran(before - self.run.steps)
        return result


def _region_of_call(count: int, span: Span | None) -> Region:
    names = [f"argument{position}" for position in range(count)]
    return Region(Listing([(0, f"result = function({', '.join(names)})")]), [1], ("result", *names), ("result",), span)
