"""Emits statements."""

from abc import ABC
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial

from kinescript.compiler import operators
from kinescript.compiler.arguments import convert, stop_at_zero
from kinescript.compiler.builder import ANY, WORK_PER_STEP, Operand, as_tuple
from kinescript.compiler.loops import Loops
from kinescript.diagnostics import Fault
from kinescript.library.registry import Builtin, Role
from kinescript.runtime.operators import has_tag
from kinescript.runtime.program import Site
from kinescript.runtime.values import Drawable
from kinescript.syntax import tree

Arm = tuple[Callable[[], Operand], Callable[[], None]]
"""Emits a test, and emits what to do if it holds."""

DEEPEST_ELSE = 4


class Statements(Loops, ABC):
    def statement(self, node: tree.Statement) -> None:
        out = self.out
        out.temporaries = 0
        match node:
            case tree.Block():
                for statement in node.statements:
                    self.statement(statement)
            case tree.Declaration(keyword="state"):
                self._state(node)
            case tree.Declaration():
                self.bind(self.analysis.symbols[node.name], self.expression(node.value))
            case tree.Assignment():
                self.assign(node)
            case tree.CallStatement():
                self.check_result_is_wanted(node.call)
                self.call(node.call)
            case tree.Draw():
                with self.gate(node, node.span, "drawing") if self.may_draw_much(node) else nullcontext():
                    self._draw(node)
            case tree.Measurement():
                self._measurement(node)
            case tree.Return():
                self.leave(self.expression(node.value).code if node.value else "None")
            case tree.Break():
                out.emit("break", None)
            case tree.Continue():
                out.emit("continue", None)
            case tree.If():
                arms = [(partial(self.condition, b.condition), partial(self.statement, b.body)) for b in node.branches]
                self._first_of(arms, node.otherwise)
            case tree.Switch():
                self._switch(node)
            case tree.While():
                self.while_loop(node)
            case tree.For():
                self.for_loop(node)
            case tree.NamedBlock():
                self._render(node)

    def leave(self, result: str) -> None:
        for code in reversed(self.frame.epilogue):
            self.out.emit(code, None)
        self.out.emit(f"return {result}", None)

    def _state(self, node: tree.Declaration) -> None:
        out, symbol = self.out, self.analysis.symbols[node.name]
        self.forbid_when_sealed(f"run.require_run({out.constant('state').code})", node.span)
        slot = self.frame.slots[symbol] = out.variable()
        out.emit(f"{slot} = {self.identity(node)}", None)
        site = Site(node.name.span, key=self.marks[node].key)
        name = out.variable()
        with out.compound(f"if {slot} not in run.slots", site) as line:
            out.emit(f"{name} = {operators.finite(out, self.expression(node.value), node.value.span).code}", None)
            out.spend(3 * WORK_PER_STEP)
            out.emit(f"run.create_state({slot}, {name}, {out.name_of(site)})", node.span)
        with out.into(line.otherwise):
            out.emit(f"{name} = run.slots[{slot}]", site)
        out.emit(f"run.reached.add({slot})", None)
        self.frame.variables[symbol], self.kinds[symbol] = name, ANY

    def _converted(self, node: tree.Expression, annotation: object, what: str) -> Operand:
        value = self.expression(node)
        try:
            return convert(self.out, value, annotation, what, node.span)
        except Fault as fault:
            self.report(fault, node.span)
            return value

    def _draw(self, node: tree.Draw) -> None:
        self.forbid_when_sealed("run.refuse_drawing()", node.span)
        drawable = node.drawable
        if isinstance(drawable, tree.Call) and isinstance(callee := self.analysis.callee_of(drawable), Builtin):
            if callee.role is Role.DRAWABLE:
                self.call(drawable, drawn_at_once=True)
                return
            if callee.role is Role.DRAWING:
                self.report(Fault(f"`{callee.name}` draws by itself", "leave out the `draw` before it"), node.span)
        value = self._converted(drawable, Drawable, "what follows `draw`")
        self.out.emit(f"if not run.measuring: run.draw({value.code})", node.span)

    def _measurement(self, node: tree.Measurement) -> None:
        with self.out.compound("if run.measuring", None):
            sides = [
                operators.finite(self.out, self._converted(side, float, f"a measurement's {name}"), side.span)
                for name, side in (("width", node.width), ("height", node.height))
            ]
            self.leave(as_tuple(*(stop_at_zero(self.out, side) for side in sides)))

    def _render(self, node: tree.NamedBlock) -> None:
        pushes = self.out.variable()
        is_scoped = "transform" in self.effects.within(node)
        if is_scoped:
            self.out.emit(f"{pushes} = run.enter_scope()", None)
        self.statement(node.body)
        if is_scoped:
            self.out.emit(f"run.leave_scope({pushes})", None)

    def _first_of(self, arms: Sequence[Arm], otherwise: tree.Block | None) -> None:
        out = self.out
        if len(arms) > DEEPEST_ELSE:
            # A long chain is flat in the script, so it must be flat here.
            undecided = out.variable()
            out.emit(f"{undecided} = True", None)
            for test, action in arms:
                with out.compound(f"if {undecided}", None), out.compound(f"if {test().code}", None):
                    out.emit(f"{undecided} = False", None)
                    action()
            if otherwise:
                with out.compound(f"if {undecided}", None):
                    self.statement(otherwise)
        elif arms:
            with out.compound(f"if {arms[0][0]().code}", None) as line:
                arms[0][1]()
            with out.into(line.otherwise):
                self._first_of(arms[1:], otherwise)
        elif otherwise:
            self.statement(otherwise)

    def _switch(self, node: tree.Switch) -> None:
        value = self.expression(node.value)
        subject = Operand(self.out.variable(), value.kind)
        self.out.emit(f"{subject.code} = {value.code}", None)
        arms = [(partial(self._matches, subject, case), partial(self._case, subject, case)) for case in node.cases]
        self._first_of(arms, node.default)

    def _matches(self, subject: Operand, case: tree.Case) -> Operand:
        out, first = self.out, case.patterns[0]
        if case.bindings and isinstance(first, tree.TagLiteral):
            return out.compute(
                out.apply(has_tag, subject, out.constant(first.name), str(len(case.bindings))), bool, None
            )
        found = out.compute(operators.equal(out, subject, self.expression(first), first.span).code, bool, None)
        for pattern in case.patterns[1:]:
            with out.compound(f"if not {found.code}", None):
                out.emit(
                    f"{found.code} = {operators.equal(out, subject, self.expression(pattern), pattern.span).code}", None
                )
        return found

    def _case(self, subject: Operand, case: tree.Case) -> None:
        for position, word in enumerate(case.bindings):
            self.bind(self.analysis.symbols[word], Operand(f"{subject.code}.payload[{position}]"))
        self.statement(case.body)
