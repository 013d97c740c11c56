"""Translates calls of `@memoised` functions into cache lookups; see `marshal.callbacks`."""

import ctypes
from collections.abc import Callable
from typing import Any

from kinescript.jit.errors import ERROR
from kinescript.jit.llvm.builder import TYPES
from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.callbacks import MemoTable, Thunk, layout_of_result
from kinescript.jit.translate.flow import ControlFlow
from kinescript.jit.translate.virtuals import BUDGET, RUN
from kinescript.jit.types.layouts import INT, STRING, Constant, Layout, slots_in
from kinescript.jit.types.values import AbstractValue, LazyString, Scalar, from_slots, slots_of, static_layout
from kinescript.runtime.budget import Budget
from kinescript.runtime.identity import MULTIPLIER

CASTS = {"d": "bitcast", "b": "zext", "q": "bitcast", "h": "bitcast", "p": "ptrtoint"}
"""The instruction that turns each kind of slot into an i64 of the key."""


class MemoisedCalls:
    def __init__(self, flow: ControlFlow, call: Callable[..., AbstractValue]) -> None:
        self.ir, self.memory, self.flow, self.spec = flow.ir, flow.memory, flow, flow.spec
        self._call = call
        self.tables: list[MemoTable] = []
        """The tables whose addresses are in the code, which must live as long as it does."""

    def materialise(self, string: LazyString) -> AbstractValue:
        """Have Python make a lazy string, and return its handle."""
        return self._look_up(string, STRING, [])[1]

    def call_memoised(
        self, function: Callable[..., Any], arguments: list[AbstractValue], gives: Any, reads_time: bool = False
    ) -> AbstractValue:
        """Emit a call that reaches Python only for new arguments. A cached call still costs its steps."""
        clock = [self.flow.inputs.load(field) for field in run_fields.CLOCK if reads_time]
        steps, result = self._look_up(LazyString(function, arguments, 0), layout_of_result(gives), clock)
        if RUN in arguments or BUDGET in arguments:
            self._call(Constant(Budget.charge), [BUDGET, steps], {}, "charge")
        return result

    def _look_up(
        self, call: LazyString, result: Layout, extra_keys: list[AbstractValue]
    ) -> tuple[AbstractValue, AbstractValue]:
        """Emit the lookup of a call, and return the steps that the call takes and its result."""
        ir, objects, leaves = self.ir, self.spec.objects, list[AbstractValue]()
        thunk = self._thunk(call, leaves)
        leaves = [
            self.memory.convert(leaf, layout) if "h" in (layout := static_layout(leaf)).slots else leaf
            for leaf in leaves + extra_keys
        ]
        slots = slots_in(map(static_layout, leaves))
        values = (value for leaf in leaves for value in slots_of(leaf))
        key = [ir.op(f"{CASTS[slot]} {TYPES[slot]} {value} to i64") for slot, value in zip(slots, values, strict=True)]
        table = MemoTable(self.spec.live_run, objects, thunk, slots, result)
        self.tables.append(table)

        index = ir.op(f"and i64 {self._hashed(key)}, {table.count - 1}")
        entries = f"inttoptr (i64 {table.entries.ctypes.data} to ptr)"
        entry = ir.at(entries, ir.op(f"mul i64 {index}, {table.width}"))
        generation = ir.load(f"inttoptr (i64 {ctypes.addressof(objects.generation)} to ptr)", "q")
        differs = str("p" in slots).lower()  # An array always misses, as its address says nothing of its contents.
        for held, wanted in zip(ir.load(entry, "q" * (1 + len(key))), generation + key, strict=True):
            differs = ir.op(f"or i1 {differs}, {ir.op(f'icmp ne i64 {held}, {wanted}')}")
        with ir.when(differs, is_rare=True):
            ir.store(entry, "q" * (1 + len(key)), ["0", *key])
            ir.do(f"call void inttoptr (i64 {table.callback_address} to ptr)(i64 {index})")
            ir.guard(ir.op(f"icmp ne i64 {ir.load(entry, 'q')[0]}, 0"), ERROR)
        steps, *results = ir.load(ir.at(entry, 1 + len(key)), "q" + result.slots)
        return Scalar(INT, steps), from_slots(result, iter(results))

    def _hashed(self, key: list[str]) -> str:
        ir, mixed = self.ir, "0"
        for part in key:
            mixed = ir.op(f"mul i64 {ir.op(f'add i64 {mixed}, {part}')}, {MULTIPLIER}")
            mixed = ir.op(f"xor i64 {mixed}, {ir.op(f'lshr i64 {mixed}, 32')}")
        return ir.op(f"lshr i64 {ir.op(f'mul i64 {mixed}, {MULTIPLIER}')}, 40")

    def _thunk(self, call: LazyString, leaves: list[AbstractValue]) -> Thunk:
        """Describe a call for Python to make, and add the values that it needs from native code to `leaves`."""
        parts: list[Thunk | Layout] = []
        for argument in call.arguments:
            if isinstance(argument, LazyString):
                parts.append(self._thunk(argument, leaves))
            elif argument is RUN:
                parts.append(Constant(self.spec.live_run))
            elif argument is BUDGET:
                parts.append(Constant(self.spec.live_run.budget))
            else:
                parts.append(static_layout(argument))
                leaves.append(argument)
        return Thunk(call.function, tuple(parts))
