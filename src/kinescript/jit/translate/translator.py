"""The translator, which is composed of parts that each keep one aspect of a translation."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kinescript.jit.llvm.builder import IRBuilder
from kinescript.jit.translate.arithmetic import Arithmetic
from kinescript.jit.translate.flow import ControlFlow, FlowEdge
from kinescript.jit.translate.functions import CallStack
from kinescript.jit.translate.memoised import MemoisedCalls
from kinescript.jit.translate.memory import MemoryModel
from kinescript.jit.translate.specialisation import Specialisation
from kinescript.jit.translate.tables import RunTables
from kinescript.jit.types.values import AbstractValue, LazyString


@dataclass
class LoopExits:
    """The paths on which `break` and `continue` have left a loop's body."""

    breaks: list[FlowEdge] = field(default_factory=list)
    continues: list[FlowEdge] = field(default_factory=list)


class Translator:
    """One attempt at translating a region. Each part uses those above it.

    The modules that walk the syntax tree are functions over a translator, which they call `tr`. The grammar is
    recursive and imports are not, so the two of those functions that the parts need are passed in.
    """

    def __init__(
        self,
        spec: Specialisation,
        namespace: dict[str, Any],
        execute: Callable[["Translator", list[ast.stmt]], None],
        translate_call: Callable[..., AbstractValue],
    ) -> None:
        self.spec = spec
        self.execute, call = partial(execute, self), partial(translate_call, self)
        self.ir = IRBuilder()
        self.math = Arithmetic(self.ir)
        self.memory = MemoryModel(self.math, spec.constants, self._materialise)
        self.flow = ControlFlow(self.memory, spec)
        self.stack = CallStack(self.flow, namespace, self.execute)
        self.memo = MemoisedCalls(self.flow, call)
        self.tables = RunTables(self.stack, call)
        self.loops: list[LoopExits] = []
        """The exits of each loop that encloses the code being translated."""
        self.completes_an_iteration = False
        """Whether some path gets through the outermost loop's body. If none does, the code is not worth compiling."""

    def _materialise(self, string: LazyString) -> AbstractValue:
        return self.memo.materialise(string)
