"""Emits the gates through which the native tier can take over a loop, a recursive call, a `draw` or a script."""

import re
from abc import ABC
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kinescript.compiler.builder import ANY, NOWHERE, VARIABLE, Line, Operand, listed
from kinescript.compiler.context import PlannedRegion
from kinescript.compiler.model import Symbol
from kinescript.compiler.places import Places
from kinescript.diagnostics import Span
from kinescript.library.registry import Builtin
from kinescript.runtime.program import HOT_STEPS, RegionKind
from kinescript.runtime.values import Drawable
from kinescript.syntax import tree

TEMPORARY = re.compile(r"\bt\d+\b")
MOST_GATES = 500
"""After this many, only loops get one."""


class Gates(Places, ABC):
    @contextmanager
    def gate(self, node: tree.Node, span: Span, kind: RegionKind, temporaries: Sequence[str] = ()) -> Iterator[None]:
        """Round what is emitted meanwhile, which may read the earlier `temporaries` but no others."""
        out = self.out
        lines: list[Line] = []
        outer_variables = out.variables
        before = out.variable()
        with out.aside(lines):
            with self._free_of_charge():
                out.emit(f"{before} = run.steps", None)
            yield
        texts = list(out.texts(lines))
        numbers = sorted({int(number) for text in texts for number in VARIABLE.findall(text)})
        inputs = tuple(f"v{number}" for number in numbers if number <= outer_variables)
        assigned = {text.partition(" = ")[0] for text in texts}
        outputs = tuple(name for name in inputs if name in assigned)
        returns = any(text.startswith("return ") for text in texts)
        gate = self.global_name("gate", node)
        self.regions[gate] = PlannedRegion(lines, (*inputs, *temporaries), outputs, span, kind)

        with self._free_of_charge():
            results = out.compute(f"{gate}.watched and {gate}.enter({listed(*inputs, *temporaries)})", ANY, span)
            with out.compound(f"if {results.code}", None) as line:
                if returns:
                    out.emit(f"if {results.code}[0] is not ...: return {results.code}[0]", None)
                if outputs:
                    out.emit(f"{listed('_', *outputs)} = {results.code}", None)
                    for symbol in self._assigned_in(node, outputs):  # Its parts may have come back shared.
                        self.forget(symbol)
            with out.into(line.otherwise):
                report = f"if {before} - run.steps > {HOT_STEPS}: {gate}.ran({before} - run.steps)"
                if returns:
                    out.line_count += _before_returns(lines, report)
                out.block += lines
                out.emit(report, None)

    @contextmanager
    def _free_of_charge(self) -> Iterator[None]:
        """A long body costs more steps, but a gate's own lines do not make it longer."""
        count = self.out.line_count
        yield
        self.frame.gate_lines += self.out.line_count - count
        self.out.line_count = count

    def _assigned_in(self, node: tree.Node, names: tuple[str, ...]) -> list[Symbol]:
        roots = (tree.root_and_keys(part.target)[0] for part in tree.walk(node) if isinstance(part, tree.Assignment))
        targets = [target for root in roots if isinstance(target := self.analysis.target_of(root), Symbol)]
        return [symbol for symbol in dict.fromkeys(targets) if self.frame.variables.get(symbol) in names]

    def recursive_call(self, node: tree.Call, code: str) -> Operand:
        """The outermost call of a function that calls itself."""
        if len(self.regions) >= MOST_GATES:
            return self.out.compute(code, ANY, node.span)
        result = self.out.variable()
        with self._free_of_charge():
            self.out.emit(f"{result} = None", None)
        with self.gate(node, node.span, "recursion", sorted(set(TEMPORARY.findall(code)))):
            self.out.emit(f"{result} = {code}", node.span)
        return Operand(result)

    def may_draw_much(self, node: tree.Draw) -> bool:
        """Whether it may be hot without a loop: it lines up an array, or it is where an interface begins."""
        if len(self.frame.scopes) > 1 or len(self.regions) >= MOST_GATES:
            return False
        calls = [part for part in tree.walk(node) if isinstance(part, tree.Call)]
        if any(map(self._lines_up_an_array, calls)):
            return True
        callee = self.analysis.callee_of(node.drawable) if isinstance(node.drawable, tree.Call) else None
        is_leaf = (
            isinstance(callee, Builtin)
            and "many" not in callee.traits
            and all(each.annotation is not Drawable for each in callee.parameters)
        )
        return self.frame.body.kind == "main" and not is_leaf

    def _lines_up_an_array(self, call: tree.Call) -> bool:
        callee = self.analysis.callee_of(call)
        is_written_out = any(isinstance(argument.value, tree.ArrayLiteral) for argument in call.arguments)
        return isinstance(callee, Builtin) and "many" in callee.traits and not is_written_out


def _before_returns(lines: list[Line], text: str) -> int:
    """Add a line before each `return` that is nested in some lines, and say how many."""
    added, waiting = 0, [block for line in lines for block in (line.body, line.otherwise)]
    while waiting:
        block = waiting.pop()
        waiting += (inner for line in block for inner in (line.body, line.otherwise))
        length = len(block)
        block[:] = (
            each
            for line in block
            for each in ((Line(text, NOWHERE), line) if line.text.startswith("return ") else (line,))
        )
        added += len(block) - length
    return added
