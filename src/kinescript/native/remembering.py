"""Translates calls of `@remembered` helpers; see `callbacks`."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any

from kinescript.native.callbacks import Answers, Recipe, layout_of_shape
from kinescript.native.cells import Attribute
from kinescript.native.code import TYPES
from kinescript.native.failures import ERROR
from kinescript.native.flow import Flow
from kinescript.native.layouts import INT, STRING, Fixed, Layout
from kinescript.native.specials import RUN
from kinescript.native.terms import Atom, Later, Term, from_slots, layout_of_term, slots_of
from kinescript.runtime.identity import MULTIPLIER
from kinescript.runtime.run import Run

CASTS = {"d": "bitcast", "b": "zext", "q": "bitcast", "h": "bitcast", "p": "ptrtoint"}


class Remembering(Flow, ABC):
    @abstractmethod
    def call(self, callee: Term, arguments: list[Term], named: dict[str, Term], site: Hashable) -> Term: ...

    def made(self, string: Later) -> Term:
        return self._answer(string, STRING, [])[1]

    def ask(self, function: Callable[..., Any], arguments: list[Term], gives: Any, is_timely: bool = False) -> Term:
        """Call a function in Python, unless it has been given these arguments before."""
        moment = [self.input(Attribute(name)) for name in ("time", "delta") if is_timely]
        steps, result = self._answer(Later(function, arguments, 0), layout_of_shape(gives), moment)
        if RUN in arguments:
            self.call(Fixed(Run.charge), [RUN, steps], {}, "charge")
        return result

    def _answer(self, call: Later, result: Layout, also_by: list[Term]) -> tuple[Term, Term]:
        """The steps that a call takes, and what it gives."""
        code, objects, leaves = self.code, self.knowledge.objects, list[Term]()
        recipe = self._recipe(call, leaves)
        leaves = [
            self.converted(leaf, layout) if "h" in (layout := layout_of_term(leaf)).slots else leaf
            for leaf in leaves + also_by
        ]
        slots = "".join(layout_of_term(leaf).slots for leaf in leaves)
        values = (value for leaf in leaves for value in slots_of(leaf))
        key = [
            code.op(f"{CASTS[slot]} {TYPES[slot]} {value} to i64") for slot, value in zip(slots, values, strict=True)
        ]
        answers = Answers(self.knowledge.live_run, objects, recipe, slots, result)
        self.answers.append(answers)

        index = code.op(f"and i64 {self._hashed(key)}, {answers.count - 1}")
        entries = f"inttoptr (i64 {answers.entries.ctypes.data} to ptr)"
        entry = code.at(entries, code.op(f"mul i64 {index}, {answers.width}"))
        generation = code.load(f"inttoptr (i64 {ctypes.addressof(objects.generation)} to ptr)", "q")
        differs = str("p" in slots).lower()  # An array's address says nothing of what is in it.
        for held, wanted in zip(code.load(entry, "q" * (1 + len(key))), generation + key, strict=True):
            differs = code.op(f"or i1 {differs}, {code.op(f'icmp ne i64 {held}, {wanted}')}")
        with code.when(differs, is_rare=True):
            code.store(entry, "q" * (1 + len(key)), ["0", *key])
            code.do(f"call void inttoptr (i64 {answers.callback_address} to ptr)(i64 {index})")
            code.guard(code.op(f"icmp ne i64 {code.load(entry, 'q')[0]}, 0"), ERROR)
        steps, *results = code.load(code.at(entry, 1 + len(key)), "q" + result.slots)
        return Atom(INT, steps), from_slots(result, iter(results))

    def _hashed(self, key: list[str]) -> str:
        code, mixed = self.code, "0"
        for part in key:
            mixed = code.op(f"mul i64 {code.op(f'add i64 {mixed}, {part}')}, {MULTIPLIER}")
            mixed = code.op(f"xor i64 {mixed}, {code.op(f'lshr i64 {mixed}, 32')}")
        return code.op(f"lshr i64 {code.op(f'mul i64 {mixed}, {MULTIPLIER}')}, 40")

    def _recipe(self, later: Later, leaves: list[Term]) -> Recipe:
        parts: list[Recipe | Layout] = []
        for argument in later.arguments:
            if isinstance(argument, Later):
                parts.append(self._recipe(argument, leaves))
            elif argument is RUN:
                parts.append(Fixed(self.knowledge.live_run))
            else:
                parts.append(layout_of_term(argument))
                leaves.append(argument)
        return Recipe(later.function, tuple(parts))
