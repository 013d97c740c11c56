"""Emits functions, and the module that holds them.

Every function of the script becomes a module-level `f(captures, identity, *parameters)`. Its value is the code with
a tuple of what it captured, so capturing is by value and a call is a plain Python call.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from kinescript.compiler import operators
from kinescript.compiler.builder import ANY, Line, Operand, as_tuple, listed
from kinescript.compiler.calls import signature_of
from kinescript.compiler.context import Frame, Scope
from kinescript.compiler.model import Body, Item, Symbol
from kinescript.compiler.statements import Statements
from kinescript.diagnostics import Span
from kinescript.library.registry import Builtin, Role
from kinescript.runtime import ownership
from kinescript.runtime.identity import ROOT, hash_text, scope_of
from kinescript.runtime.program import (
    CLOSURES,
    FUNCTION_NAMES,
    LISTING,
    MAIN,
    SITES,
    Closure,
    Definition,
    Program,
    Region,
    Routine,
    Site,
)
from kinescript.runtime.values import Function
from kinescript.syntax import tree

SHORT_SCRIPT = 400
"""Calls, names and assignments. A longer one would take too long to compile as a whole."""


class Emitter(Statements):
    def emit_program(self, ordered: list[Item]) -> None:
        self.constants = {}
        self._titles: dict[str, str] = {}
        self._closures: dict[str, Closure] = {}
        self._definitions = tuple(map(self._definition, ordered))
        self._routines: list[Routine] = []
        for module in self.analysis.modules:
            for item in module.items:
                self._global(item)
        script = self.analysis.modules[-1]
        with self._function(script.main, MAIN):
            items = [
                item
                for item in script.items
                if item.body is script.main and not (item.symbol and item.symbol.is_global)
            ]
            is_short = sum(len(body.nodes) for body in (script.main, *self.analysis.bodies.values())) < SHORT_SCRIPT
            with self.gate(script.script.body, items[0].node.span, "script") if items and is_short else nullcontext():
                for item in items:
                    assert isinstance(item.node, tree.Statement)
                    self.statement(item.node)

    def program(self, imports: dict[str, Path]) -> Program:
        listing, sites, numbers = self.out.listing()
        regions = {
            name: Region(
                listing, [numbers[line] for line in plan.lines], plan.inputs, plan.outputs, plan.span, plan.kind
            )
            for name, plan in self.regions.items()
        }
        return Program(
            source=self.analysis.modules[-1].script.source,
            imports=imports,
            code=listing.compiled(),
            support=self.out.support
            | {SITES: sites, FUNCTION_NAMES: self._titles, CLOSURES: self._closures, LISTING: listing},
            definitions=self._definitions,
            routines=tuple(self._routines),
            regions=regions,
            marks=tuple(self.marks.values()),
            traits=self.effects.program,
        )

    def _definition(self, item: Item) -> Definition:
        node, symbol, routine = item.node, item.symbol, self.global_name("f", item)
        assert isinstance(node, tree.Declaration | tree.Entry) and node.name is not None
        with self._function(item.body, routine):
            value = self.expression(node.value)
            if symbol and symbol.kind != "let":
                value = operators.finite(self.out, value, node.value.span)
            result = value.code
            if isinstance(node, tree.Declaration) and node.keyword == "param":
                result = as_tuple(
                    value, *(self.expression(bound) if bound else "None" for bound in (node.low, node.high))
                )
            self.leave(result)
        if symbol is None:
            return Definition("canvas", node.name.text, node.name.text, routine, node.value.span)
        variable = self.prop_name(symbol) if symbol.kind == "prop" else self.global_name("g", symbol)
        if symbol.kind != "prop":
            is_inlined = symbol.kind == "let" and value.value is not ...
            # The host may give a param any array, and that may be packed.
            self.constants[symbol] = (
                value if is_inlined else Operand(variable, ANY if value.kind is list else value.kind)
            )
        kind = "constant" if symbol.kind == "let" else symbol.kind
        return Definition(kind, self.prop_name(symbol), variable, routine, node.name.span)

    def _global(self, item: Item) -> None:
        node = item.node
        if isinstance(node, tree.NamedBlock) and item.body.kind == "block":
            name = self.global_name("f", item.body)
            with self._function(item.body, name):
                self.statement(node.body)
            self._routines.append(Routine(node.name.text, name, scope_of(ROOT) + self.marks[node].key, node.name.span))
        elif isinstance(node, tree.Declaration) and node.keyword == "fn" and item.symbol and item.symbol.is_global:
            body = self.analysis.bodies[node.value]
            self._define(body)
            identity = str(scope_of(ROOT) + self.marks[node.value].key) if body.kind == "drawable" else ""
            self.out.emit(f"{self.global_name('g', item.symbol)} = {self._value_of(body, '()', identity).code}", None)

    @contextmanager
    def _function(self, body: Body, name: str, parameters: int = 0) -> Iterator[list[str]]:
        """Emit a function at module level, and give the names of its parameters."""
        out = self.out
        outer = getattr(self, "frame", None), out.temporaries
        self._titles[name] = body.name
        self.frame = frame = Frame(body, [Scope(out.variable())])
        names = [out.variable() for _ in range(parameters)]
        prologue: list[Line] = []
        with out.into(out.module), out.compound(f"def {name}({listed('captures', 'identity', *names)})", None) as line:
            out.facts, out.temporaries, out.unpaid, first_line = {}, 0, 0, out.line_count
            self._save_surroundings(body)
            yield names
            self.leave("None")
        with out.into(prologue):
            if body.kind == "drawable" and not body.has_measurement:
                out.emit("if run.measuring: return None", None)
            if body.kind in ("function", "drawable"):
                is_long = out.line_count - first_line > 100
                self.charge(sum(1 for _ in out.texts(line.body)) - frame.gate_lines if is_long else 0, None)
            if frame.scopes[0].is_used:
                self.open_scope(frame.scopes[0], "identity")
            if frame.uses_owned:
                out.emit("owned = {}", None)
        line.body[:0] = prologue
        if outer[0]:
            self.frame, out.temporaries = outer[0], outer[1]

    def _save_surroundings(self, body: Body) -> None:
        """Emit what a function must undo when it returns."""
        if body.kind == "main":  # Nothing calls it, and each constant would look through all of it.
            return
        out, epilogue = self.out, self.frame.epilogue
        calls_script = any(
            isinstance(node, tree.Draw) or (isinstance(node, tree.Call) and not _is_leaf(self.analysis.callee_of(node)))
            for node in body.nodes
        )
        if body.kind == "function" and calls_script:
            out.emit("run.depth -= 1", None)
            out.emit("if run.depth < 0: run.overrun()", None)
            epilogue.append("run.depth += 1")
        if any(map(self._sets_dynamic, body.nodes)):
            saved = out.variable()
            out.emit(f"{saved} = run.dynamic", None)
            epilogue.append(f"run.dynamic = {saved}")
        if body.kind == "drawable" and "transform" in body.traits:
            pushes = out.variable()
            out.emit(f"{pushes} = run.enter_scope()", None)
            epilogue.append(f"run.leave_scope({pushes})")

    def _sets_dynamic(self, node: tree.Node) -> bool:
        if isinstance(node, tree.Assignment):
            target = self.analysis.target_of(tree.root_and_keys(node.target)[0])
            return isinstance(target, Builtin) or (target is not None and target.kind == "dynamic")
        return isinstance(node, tree.Declaration) and node.keyword == "dynamic"

    def closure(self, node: tree.FunctionLiteral | tree.DrawableLiteral) -> Operand:
        body, captured = self.analysis.bodies[node], []
        for symbol in _captured(body):
            name = self.frame.variables[symbol]
            if owner := self.owner_of(symbol):
                self.out.emit(self.out.apply(ownership.share, *owner, name), None)
            captured += [name, self.frame.slots[symbol]] if symbol.kind == "state" else [name]
        if any(symbol.kind == "state" for symbol in body.captures):
            captured.append("run.commits")
        self._define(body)
        self.out.spend(8 + len(captured))
        identity = self.identity_if_needed(node) if body.kind == "drawable" else ""
        value = self._value_of(body, as_tuple(*captured), identity)
        return self.out.compute(value.code, value.kind, None)

    def _value_of(self, body: Body, captures: str, identity: str) -> Operand:
        name = self.global_name("f", body)
        if body.kind == "drawable":
            return Operand(as_tuple(name, as_tuple(captures, identity), self.out.name_of(Site(None))), tuple)
        return Operand(
            self.out.apply(Function, as_tuple(name, self.out.name_of(signature_of(body)), captures)), Function
        )

    def _define(self, body: Body) -> None:
        node = body.node
        assert isinstance(node, tree.FunctionLiteral | tree.DrawableLiteral)
        parameters = node.parameters if isinstance(node, tree.FunctionLiteral) else []
        signature = signature_of(body) if isinstance(node, tree.FunctionLiteral) else None
        captures = tuple((symbol.name, symbol.kind, self.kinds.get(symbol)) for symbol in _captured(body))
        interface = body.path, body.name, signature and (signature.parameters, signature.required), captures
        self._closures[self.global_name("f", body)] = Closure(interface, node.span, signature)
        with self._function(body, self.global_name("f", body), len(parameters)) as names:
            self._unpack_captures(body)
            for parameter, name in zip(parameters, names, strict=True):
                if parameter.default:
                    with self.out.compound(f"if {name} is ...", None):
                        self.out.emit(f"{name} = {self.expression(parameter.default).code}", None)
                symbol = self.analysis.symbols[parameter.name]
                self.frame.variables[symbol], self.kinds[symbol] = name, ANY
            self.statement(node.body)

    def _unpack_captures(self, body: Body) -> None:
        out, frame, names = self.out, self.frame, []
        for symbol in _captured(body):
            names.append(frame.variables.setdefault(symbol, out.variable()))
            if symbol.kind == "state":
                names.append(frame.slots.setdefault(symbol, out.variable()))
        commits = out.variable()
        if names:
            out.emit(f"{listed(*names, *[commits] * bool(frame.slots))}, = captures", None)
        if frame.slots:
            with out.compound(f"if {commits} != run.commits", None):
                for symbol, slot in frame.slots.items():
                    out.emit(f"{frame.variables[symbol]} = run.slots.get({slot}, {frame.variables[symbol]})", None)
        if body.own_name and body.own_name in body.captures:
            name = frame.variables[body.own_name] = out.variable()
            out.emit(f"{name} = {self._value_of(body, 'captures', 'identity').code}", None)

    def builtin_as_value(self, builtin: Builtin, span: Span) -> Operand:
        out, name, value = self.out, self.global_name("f", builtin), self.global_name("g", builtin)
        if name not in self._titles:
            body = Body("function", f"`{builtin.name}`", tree.Node(span), None, "")
            with self._function(body, name, len(builtin.parameters)) as names:
                for parameter, given in zip(builtin.parameters, names, strict=True):
                    with out.compound(f"if {given} is not ...", None) as line:
                        out.emit(f"{given} = {self.argument(builtin, parameter, Operand(given), span).code}", None)
                    if parameter.default is not ...:
                        with out.into(line.otherwise):
                            out.emit(f"{given} = {out.constant(parameter.default).code}", None)
                values = {p.name: Operand(given) for p, given in zip(builtin.parameters, names, strict=True)}
                identity = f"identity ^ {hash_text(builtin.name)}"  # One call site may reach different built-ins.
                self.leave(self.invoke(builtin, values, identity, Site(span, builtin.name)).code)
            with out.into(out.module):
                signature = out.name_of(signature_of(builtin)._replace(span=span))
                out.emit(f"{value} = {out.apply(Function, as_tuple(name, signature, '()'))}", None)
        return Operand(value, Function)


def _captured(body: Body) -> list[Symbol]:
    return [symbol for symbol in body.captures if symbol is not body.own_name]


def _is_leaf(callee: Body | Builtin | None) -> bool:
    return isinstance(callee, Builtin) and (callee.role is not Role.FUNCTION or not callee.calls_back)
