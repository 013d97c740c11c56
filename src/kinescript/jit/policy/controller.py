"""The JIT as a player sees it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kinescript.base.diagnostics import Span
from kinescript.jit.policy.entry import JitContext, JitEntry, RegionReport
from kinescript.jit.policy.queue import SECONDS_YIELDED_PER_FRAME
from kinescript.runtime.listing import Listing
from kinescript.runtime.program import HOT_STEPS, BaselineEntry, Program, Region
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Function, Value, span_of


class Jit:
    """Gives each region of a program its JIT entry, and tells the entries when a frame has ended."""

    def __init__(self, run: Run, enabled: bool) -> None:
        self._context = JitContext(run)
        self._enabled = enabled
        self._entries: dict[object, JitEntry] = {}
        """The entries by region, or by built-in and callback for a built-in's own loop."""
        if enabled:
            run.accelerate = self._accelerate

    def bind(self, program: Program) -> dict[str, Any]:
        """Load a program, with fresh entries, and return its namespace."""
        self._entries, self._context.animates = {}, "animate" in program.traits
        return program.bind(self._context.run, self._entry_of if self._enabled else BaselineEntry)

    def _entry_of(self, region: Region, namespace: dict[str, Any]) -> JitEntry:
        return self._entries.setdefault(region, JitEntry(self._context, region, namespace))

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Enclose a live edit. The old entries come back if it fails, and lose their code if it succeeds."""
        entries, animates = self._entries, self._context.animates
        try:
            yield
        except BaseException:
            self._entries, self._context.animates = entries, animates
            raise
        for entry in entries.values():
            entry.drop_code()  # Entries are in reference cycles, so their code would otherwise linger.

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Enclose work that must all run in the baseline tier. It makes no region hotter."""
        self._context.is_suspended = True
        try:
            yield
        finally:
            self._context.is_suspended = False
            self._context.profile.take_heat()

    def end_frame(self) -> None:
        context = self._context
        for entry, heat in context.profile.take_heat().items():
            entry.warm(heat)
        context.queue.wait(SECONDS_YIELDED_PER_FRAME)
        if context.run.packed:
            from kinescript.jit.marshal.packed import drop_stale_copies

            drop_stale_copies(context.run.packed)

    def expect_end(self, frame: float) -> None:
        """Say that playing will stop before `frame`, so that nothing is compiled which would not repay it by then."""
        self._context.end = frame

    def keep_loops_apart(self) -> None:
        """Never compile the whole script as one region."""
        self._context.light_script = 0

    def postpone(self, seconds: float) -> None:
        """Start no compile for a while. Between keystrokes one would be wasted, and would slow the next edit."""
        self._context.queue.close_for(seconds)

    def wait(self) -> None:
        """Wait for all pending compiles, as tests and benchmarks must."""
        self._context.queue.wait(None)

    def reports(self) -> list[RegionReport]:
        return [entry.report for entry in self._entries.values() if entry.report]

    def _accelerate(self, function: Callable[..., Value], *arguments: Value) -> Value:
        """Call a built-in's own loop through a JIT entry. Each script function that it is given has its own entry."""
        run, callee = self._context.run, arguments[-1] if type(arguments[-1]) is Function else None
        key = function, callee and callee[0]
        entry = self._entries.get(key)
        if entry and entry.is_hot and (outputs := entry.enter(None, *arguments)):
            return outputs[1]
        before = run.budget.steps
        result = function(*arguments)
        if before - run.budget.steps > HOT_STEPS:
            if entry is None:
                region = _region_of_call(len(arguments), span_of(callee))
                entry = self._entries[key] = JitEntry(self._context, region, {"function": function})
            entry.record(before - run.budget.steps)
        return result


def _region_of_call(count: int, span: Span | None) -> Region:
    """Make a region that only calls `function` with `count` arguments."""
    names = [f"argument{position}" for position in range(count)]
    return Region(Listing([(0, f"result = function({', '.join(names)})")]), [1], ("result", *names), ("result",), span)
