"""Emits calls: of built-ins, of known functions, and of values."""

from abc import ABC
from collections.abc import Callable

from kinescript.compiler import operators
from kinescript.compiler.arguments import check_range, convert, kind_of, stop_at_zero
from kinescript.compiler.builder import ANY, WORK_PER_STEP, Number, Operand, as_tuple, either, listed
from kinescript.compiler.gates import Gates
from kinescript.compiler.model import Body, Symbol
from kinescript.compiler.places import Access
from kinescript.curves.curve import Curve
from kinescript.diagnostics import Fault, Span
from kinescript.library.registry import Builtin, Parameter, Role, refusal
from kinescript.runtime.arguments import arrange
from kinescript.runtime.program import Site
from kinescript.runtime.run import cannot_draw
from kinescript.runtime.values import Color, Drawable, Paint, Signature
from kinescript.syntax import tree

NOTHING = Operand("None")


def signature_of(callee: Body | Builtin) -> Signature:
    if isinstance(callee, Builtin):
        required = frozenset(parameter.name for parameter in callee.parameters if parameter.default is ...)
        return Signature(callee.name, tuple(parameter.name for parameter in callee.parameters), required)
    assert isinstance(callee.node, tree.FunctionLiteral)
    parameters = callee.node.parameters
    required = frozenset(parameter.name.text for parameter in parameters if parameter.default is None)
    name = callee.own_name.name if callee.own_name else ""
    span = callee.own_name.word.span if callee.own_name else callee.node.span
    return Signature(
        name, tuple(parameter.name.text for parameter in parameters), required, span, "timer" in callee.traits
    )


def _work_of(builtin: Builtin) -> int:
    if "slot" in builtin.traits:  # A clock, timer or follower is kept, and looked up in every run.
        return 3 * WORK_PER_STEP
    return WORK_PER_STEP if "slow" in builtin.traits else 4 if builtin.returns is Color else 1


class Calls(Gates, ABC):
    def call(self, node: tree.Call, drawn_at_once: bool = False) -> Operand:
        """With `drawn_at_once`, a built-in drawable is painted without being made."""
        callee = self.analysis.callee_of(node)
        names = [argument.name.text for argument in node.arguments if argument.name]
        first: dict[str, int] = {}
        for position, name in enumerate(names):
            if first.setdefault(name, position) != position:
                self.report(Fault(f"`{name}` is given twice"), node.arguments[position - len(names)].span)
                return NOTHING
        if callee is None:
            return self._call_value(node)
        arranged = self._arrange(node, callee)
        if arranged is None:
            return NOTHING
        if isinstance(callee, Builtin):
            return self._call_builtin(node, callee, arranged, drawn_at_once)
        return self._call_function(node, callee, arranged)

    def _arrange(self, node: tree.Call, callee: Body | Builtin) -> list[tree.Entry | None] | None:
        """The argument for each parameter."""
        positional = [argument for argument in node.arguments if not argument.name]
        named = {argument.name.text: argument for argument in node.arguments if argument.name}
        signature = signature_of(callee)
        if isinstance(callee, Builtin):
            signature = signature._replace(name=node.callee.span.text)
            if "lone_argument_is_last" in callee.traits and len(node.arguments) == len(positional) == 1:
                positional, named = [], {signature.parameters[-1]: positional[0]}
        try:
            return arrange(signature, positional, named, None)
        except Fault as fault:
            span = node.callee.span
            if fault.argument in named:
                span = (named[fault.argument].name or node).span
                if isinstance(callee, Builtin) and fault.argument not in signature.parameters:
                    fault.hint = refusal(f"{fault.argument}:") or fault.hint
            elif fault.argument:
                span = positional[int(fault.argument)].span
            self.report(fault, span)
            return None

    def _call_value(self, node: tree.Call) -> Operand:
        callee = self.expression(node.callee)
        values = [(argument.name, self.expression(argument.value)) for argument in node.arguments]
        positional = [value for name, value in values if not name]
        named = [f"{self.out.constant(name.text).code}: {value.code}" for name, value in values if name]
        identity = self.identity_if_needed(node)
        if named:
            code = f"run.call_named({callee.code}, {identity}, {as_tuple(*positional)}, {{{listed(*named)}}})"
        else:
            code = f"run.call({listed(callee, identity, *positional)})"
        return self.out.compute(code, ANY, node.span)

    def _call_function(self, node: tree.Call, callee: Body, arranged: list[tree.Entry | None]) -> Operand:
        assert isinstance(callee.node, tree.FunctionLiteral)
        parameters = dict(zip(arranged, callee.node.parameters, strict=True))
        values: dict[tree.Entry | None, Operand] = {None: Operand("...")}
        for argument in node.arguments:
            symbol = self.analysis.symbols[parameters[argument].name]
            access = Access.KEEP if symbol.is_kept or symbol.is_assigned else Access.BORROW
            values[argument] = self.expression(argument.value, self.access_during(argument.value, node, access))
        self.out.spend(len(arranged) // 8)
        holder = self.analysis.target_of(node.callee)
        assert isinstance(holder, Symbol)
        captures = "()" if holder.is_global else f"{self.frame.variables[holder]}[2]"
        arguments = listed(captures, self.identity_if_needed(node), *(values[argument] for argument in arranged))
        code = f"{self.global_name('f', callee)}({arguments})"
        if callee in self.effects.recursive and self.frame.body not in self.effects.recursive:
            return self.recursive_call(node, code)
        return self.out.compute(code, ANY, node.span)

    def _call_builtin(
        self, node: tree.Call, builtin: Builtin, arranged: list[tree.Entry | None], drawn_at_once: bool
    ) -> Operand:
        parameters = dict(zip(arranged, builtin.parameters, strict=True))
        values, spans = {}, {}
        for argument in node.arguments:
            parameter, span = parameters[argument], argument.value.span
            access = self.access_during(argument.value, node, Access.LOOK if builtin.only_looks else Access.KEEP)
            values[parameter.name] = self._evaluated(builtin, parameter, argument.value, access)
            inner = self.analysis.callee_of(argument.value) if isinstance(argument.value, tree.Call) else None
            if isinstance(inner, Builtin):
                builtin = builtin.shortcuts.get(inner.name, builtin)
            spans[parameter.name] = span
            if parameter.gives:
                self._check_callback(node.callee.span.text, parameter.gives.names, argument.value)
        if builtin.role is Role.DRAWING and self.frame.body.kind == "block":
            self.report(cannot_draw(self.frame.body.name), node.callee.span)
        site = Site(node.span, node.callee.span.text, spans)
        return self.invoke(builtin, values, self.identity_if_needed(node), site, drawn_at_once)

    def _evaluated(self, builtin: Builtin, parameter: Parameter, node: tree.Expression, access: Access) -> Operand:
        if isinstance(node, tree.Conditional) and parameter.annotation in (Color, Paint):
            # Each side of `on ? white : "#f80"` becomes a colour, so the result has one kind.
            return self.conditional(node, lambda side: self._evaluated(builtin, parameter, side, access))
        return self.argument(builtin, parameter, self.expression(node, access), node.span)

    def conditional(self, node: tree.Conditional, side: Callable[[tree.Expression], Operand]) -> Operand:
        test = operators.condition(self.out, self.expression(node.condition), node.condition.span)
        result = self.out.temporary()
        with self.out.compound(f"if {test.code}", None) as line:
            then = side(node.then)
            self.out.emit(f"{result} = {then.code}", None)
        with self.out.into(line.otherwise):
            otherwise = side(node.otherwise)
            self.out.emit(f"{result} = {otherwise.code}", None)
        return Operand(result, either(then.kind, otherwise.kind))

    def _check_callback(self, caller: str, given: tuple[str, ...], node: tree.Expression) -> None:
        target = self.analysis.target_of(node) if isinstance(node, tree.Name) else None
        function = target.function if isinstance(target, Symbol) else node
        if isinstance(target, Builtin) and target.returns is Curve and given == ("t",):
            hint = f"call it: `{target.name}(…)`"
            self.report(Fault(f"`{target.name}` makes a curve, but is not one", hint), node.span)
        if isinstance(function, tree.FunctionLiteral):
            try:
                arrange(signature_of(self.analysis.bodies[function]), list(given), {}, None)
            except Fault:
                count = "no arguments" if not given else f"{len(given)} argument{'s' * (len(given) > 1)}"
                hint = f"write it as `fn ({', '.join(given)}) {{ … }}`"
                span = node.span._replace(end=function.body.span.start - 1) if node is function else node.span
                self.report(Fault(f"`{caller}` calls this function with {count}", hint), span)

    def argument(self, builtin: Builtin, parameter: Parameter, value: Operand, span: Span) -> Operand:
        what = f"`{parameter.name}`" if parameter.annotation is not Drawable else f"what `{builtin.name}` draws"
        try:
            value = convert(self.out, value, parameter.annotation, what, span)
            # Arithmetic hands an overflow on, and colours check their own channels.
            is_numeric = builtin.returns in (float, int | float, Color)
            is_arithmetic = builtin.role is Role.FUNCTION and is_numeric and builtin.is_constant
            if parameter.annotation in (float, int | float) and not is_arithmetic:
                value = operators.finite(self.out, value, span)
            if parameter.stops_at_zero:
                value = stop_at_zero(self.out, value)
            return check_range(self.out, value, parameter.range, what, span) if parameter.range else value
        except Fault as fault:
            self.report(fault, span)
            return NOTHING

    def invoke(
        self, builtin: Builtin, values: dict[str, Operand], identity: str, site: Site, drawn_at_once: bool = False
    ) -> Operand:
        out = self.out
        parameters = list(builtin.own_parameters)
        while parameters and parameters[-1].name not in values:
            parameters.pop()
        arguments: list[str | Operand] = [*["run"] * builtin.takes_run, *[identity] * builtin.takes_identity]
        arguments += [values.get(parameter.name) or out.constant(parameter.default) for parameter in parameters]
        if builtin.role is Role.DRAWABLE and not drawn_at_once:
            out.spend(8 + len(arguments))
            return out.compute(
                as_tuple(out.name_of(builtin.function), as_tuple(*arguments), out.name_of(site)), tuple, site
            )
        code = out.apply(builtin.function, *arguments)
        if builtin.role is Role.FUNCTION:
            out.spend(_work_of(builtin))
            kind = kind_of(builtin.returns)
            if kind is Number:  # As with `+`, any float among the arguments makes the result one.
                kinds = {value.kind for value in values.values()}
                kind = float if float in kinds else int if kinds == {int} else Number
            return out.compute(code, kind, site)
        out.emit("run.steps -= 1", site)  # This bounds the display list; the next pass or call checks it.
        out.emit(f"if not run.measuring: {code}" if drawn_at_once else code, site)
        return NOTHING

    def check_result_is_wanted(self, node: tree.Call) -> None:
        """A call that stands as a statement must do something."""
        callee, name = self.analysis.callee_of(node), node.callee.span.text
        if isinstance(callee, Builtin):
            makes_drawable = callee.role is Role.DRAWABLE
            is_idle = callee.returns is not None and "acts" not in callee.traits
        else:
            statements = callee.node.body.statements if callee and isinstance(callee.node, tree.FunctionLiteral) else []
            only = statements[0] if len(statements) == 1 else None
            makes_drawable = is_idle = isinstance(only, tree.Return) and isinstance(only.value, tree.DrawableLiteral)
        if makes_drawable:
            self.report(Fault(f"`{name}` makes a drawable, which is not drawn", "put `draw` before it"), node.span)
        elif is_idle:
            changes = node.arguments and name.startswith("array::") and isinstance(node.arguments[0].value, tree.Name)
            first = node.arguments[0].value.span.text if changes else "let x"
            hint = f"it changes nothing itself, so keep its result: `{first[:30]} = {name}(…)`"
            self.report(Fault(f"the result of `{name}` is not used", hint), node.span)
