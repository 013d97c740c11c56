"""Name resolution: binds each name to a symbol or a built-in, and reports the mistakes that this reveals.

Scopes are lexical, but a top-level name may also be used above its declaration, in case it turns out to be global. Such
a use is marked as early, and `globals` reports it if it does not.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kinescript.base.diagnostics import ScriptError, Span, did_you_mean
from kinescript.base.limits import MAX_NESTED_LOOPS
from kinescript.compiler.analysis.calls import Meaning, form_called, parameter_for_block
from kinescript.compiler.analysis.model import Analysis, Body, Module, Symbol, TopLevelItem, Use
from kinescript.compiler.analysis.remarks import carets_meant_as_powers
from kinescript.compiler.analysis.shadowing import builtin_keeps_name
from kinescript.library.core import python
from kinescript.library.registry import Builtin, Role, builtins, refusal
from kinescript.runtime.settings import CANVAS_SETTINGS
from kinescript.runtime.values.css import color_or_none
from kinescript.syntax import hints, tree
from kinescript.syntax.lexer import NAMED_BLOCKS

MAX_SUGGESTIONS = 20
"""Looking for a close name is slow, so only the first errors get one."""


class Resolver:
    """Resolves one file, and records the results in the analysis."""

    def __init__(self, analysis: Analysis, module: Module) -> None:
        self.analysis = analysis
        self.module = module
        self.uses: list[Use] = []
        self._body = module.main
        self._item = TopLevelItem(module.script.body, module.main)
        self._scopes: list[tuple[dict[str, Symbol], Span]] = [({}, module.script.body.span)]
        self._loops: list[tree.Statement] = []
        self._unread_writes: dict[Symbol, tuple[tree.Assignment, Span]] = {}
        """The latest write to each loop variable, with the span of the innermost loop around it."""
        self._reads: dict[Symbol, list[int]] = {}
        """The offsets at which each loop variable is read."""
        self._called: set[tree.Expression] = set()
        """The expressions that are called, or passed to a built-in that calls them."""
        self._before_blocks: set[tree.Expression] = set()
        """The callees whose only argument is a block."""
        self._block_names: dict[tree.Node, str] = {}
        """What call stacks call the blocks of timelines and their steps."""
        self._scene_names: dict[tree.Node, str] = {}
        """The name, as it is written, of the scene that each block belongs to."""
        self._settings: set[str] = set()
        self._writes: list[tuple[tree.Name, bool]] = []
        self._blocks: list[tree.TrailingBlock] = []
        self._consulted: list[Symbol] = []
        """For `reuse`: the variables assigned, the blocks bound, and the symbols whose values decided a binding."""
        self._top: dict[str, Symbol] = {}
        """The top-level names that may turn out to be global."""

    def error(self, node: tree.Node, message: str, hint: str | None = None) -> None:
        self.analysis.errors.append(ScriptError(node.span, message, hint))

    def resolve(self) -> dict[str, Symbol]:
        """Resolve the file, and return the top-level names that may be global."""
        statements = self.module.script.body.statements
        declarations = [statement for statement in statements if isinstance(statement, tree.Declaration)]
        counts = Counter(declaration.name.text for declaration in declarations)
        for declaration in declarations:
            symbol, name = self._symbol(declaration.name, declaration.keyword, declaration), declaration.name.text
            if declaration.keyword in ("prop", "param") and name in self._top:
                self.error(declaration.name, f"`{name}` is declared twice")
            elif declaration.keyword in ("prop", "param") or counts[name] == 1:
                self._top[name] = symbol
        for statement in statements:
            self._top_level(statement)
        return self._top

    def _top_level(self, statement: tree.Statement) -> None:
        if isinstance(statement, tree.Canvas):
            for entry in statement.entries:
                self._check_setting(entry)
                self._standalone(entry, "initialiser", "`canvas`", [entry.value])
        elif isinstance(statement, tree.NamedBlock) and statement.name.text != "render":
            self._label(statement, statement.name.text)
            self._standalone(statement, "block", f"`{statement.name.text}`", [statement.body])
        elif isinstance(statement, tree.Declaration) and statement.keyword in ("prop", "param"):
            parts = filter(None, (statement.value, statement.low, statement.high))
            self._standalone(statement, "initialiser", f"the {statement.keyword} `{statement.name.text}`", parts)
            self._item.symbol = self._declare(statement.name, statement.keyword)
        elif not isinstance(statement, tree.Import):
            symbol = self.analysis.symbols[statement.name] if isinstance(statement, tree.Declaration) else None
            self._item = TopLevelItem(statement, self.module.main, symbol)
            self.module.items.append(self._item)
            self._visit(statement.body if isinstance(statement, tree.NamedBlock) else statement)

    def _check_setting(self, entry: tree.Entry) -> None:
        assert entry.name is not None
        name, names = entry.name.text, [*CANVAS_SETTINGS]
        if name not in names:
            hint = did_you_mean(name, names) or f"its settings are {', '.join(names)}"
            self.error(entry.name, f"`canvas` has no setting `{name}`", hint)
        elif name in self._settings:
            self.error(entry.name, f"the canvas's `{name}` is set twice")
        self._settings.add(name)

    def _standalone(self, node: tree.Statement | tree.Entry, kind: str, name: str, parts: Iterable[tree.Node]) -> None:
        """Resolve a top-level item that runs outside the script's own run, and so has a body of its own."""
        body = Body(kind, name, node, None, f"{self.module.name}/{name}")
        self._item = TopLevelItem(node, body)
        self.module.items.append(self._item)
        with self._inside(body):
            for part in parts:
                self._visit(part)

    @contextmanager
    def _inside(self, body: Body) -> Iterator[None]:
        self.analysis.bodies[body.node] = body
        outer = self._body, self._loops
        self._body, self._loops = body, []
        with self._scope(body.node.span):
            yield
        self._body, self._loops = outer

    @contextmanager
    def _scope(self, span: Span) -> Iterator[None]:
        self._scopes.append(({}, span))
        yield
        self._scopes.pop()

    def _symbol(self, word: tree.Word, kind: str, declaration: tree.Declaration | None = None) -> Symbol:
        return self.analysis.symbols.setdefault(word, Symbol(word, kind, self._body, declaration))

    def _declare(self, word: tree.Word, kind: str, declaration: tree.Declaration | None = None) -> Symbol:
        names, span = self._scopes[-1]
        if kind in ("parameter", "element") and word.text in names and word.text != "_":
            self.error(word, f"`{word.text}` is declared twice")
        symbol = names[word.text] = self._symbol(word, kind, declaration)
        start = declaration.span.end if declaration and kind != "fn" else word.span.end
        symbol.visible = Span(span.source, start, span.end)
        return symbol

    def _label(self, node: tree.Node, label: str) -> None:
        self.analysis.labels[node] = f"{self._body.path}/{label}"
        self._body.sites.append(node)

    def _visit(self, node: tree.Node, only_inspects: bool = False) -> None:
        """Resolve a node. `only_inspects` says that its value is looked into, but not kept."""
        self._body.nodes.append(node)
        match node:
            case tree.Name():
                self._read(node, only_inspects)
            case tree.Literal():
                pass
            case tree.Index():
                self._visit(node.base, only_inspects=True)
                self._visit(node.key)
            case tree.Call():
                self._call(node)
            case tree.Next():
                self._require_state(node, self._lookup(node.name))
            case tree.FunctionLiteral() | tree.DrawableLiteral():
                self._function(node, None)
            case tree.Declaration():
                self._declaration(node)
            case tree.Assignment():
                self._assignment(node)
            case tree.For() | tree.While():
                self._loop(node)
            case tree.Block():
                with self._scope(node.span):
                    self._visit_children(node)
            case tree.Case():
                for pattern in node.patterns:
                    self._visit(pattern)
                with self._scope(node.body.span):
                    for word in node.bindings:
                        self._declare(word, "parameter")
                    self._visit(node.body)
            case tree.NamedBlock() | tree.Canvas() | tree.Import():
                self.error(node, f"`{node.span.text.split()[0].partition('{')[0]}` belongs at the top level")
            case _:
                self._check_place(node)
                self._visit_children(node)

    def _visit_children(self, node: tree.Node) -> None:
        for child in node.children():
            if not isinstance(child, tree.Word):
                self._visit(child)

    def _check_place(self, node: tree.Node) -> None:
        """Report a statement or an operator that does not belong where it stands."""
        if isinstance(node, tree.Bounds | tree.Draw):
            self._item.depends_on_time = True
        elif isinstance(node, tree.OperatorChain):
            self.analysis.remarks += carets_meant_as_powers(node)
        elif isinstance(node, tree.Break | tree.Continue) and not self._loops:
            self.error(node, f"`{node.span.text}` is outside any loop", "a `case` needs none: it never falls through")
        elif isinstance(node, tree.Measurement):
            self._body.has_measurement = True
            if self._body.kind != "drawable":
                self.error(node, "`measurement` belongs directly in a drawable")
        elif isinstance(node, tree.Return) and self._body.kind == "main":
            self.error(node, "`return` is outside any function", "skip the rest with `if`")
        elif isinstance(node, tree.Return) and node.value and self._body.kind != "function":
            hint = "give its size with `measurement`" if self._body.kind == "drawable" else None
            self.error(node.value, f"a {self._body.kind} cannot return a value", hint)

    def _call(self, call: tree.Call) -> None:
        self._label(call, f"{call.callee.text if isinstance(call.callee, tree.Name) else ''}()")
        if isinstance(call.callee, tree.Name) and self._is_python(call.callee):
            self._python_call(call, call.callee)
            return
        block = last if call.arguments and isinstance(last := call.arguments[-1], tree.TrailingBlock) else None
        if block:  # A reused tree has an earlier binding.
            assert isinstance(block.value, tree.FunctionLiteral | tree.DrawableLiteral)
            block.name, block.value = None, tree.FunctionLiteral(block.span, [], block.value.body, True)
        self._called.add(call.callee)
        if block and len(call.arguments) == 1:
            self._before_blocks.add(call.callee)
        self._visit(call.callee)
        callee = self.analysis.target_of(call.callee)
        if isinstance(callee, Builtin) and isinstance(call.callee, tree.Name):
            callee = self.analysis.targets[call.callee] = form_called(callee, call)
        if block:
            self._bind_block(call, block)
        if isinstance(callee, Builtin) and block and not callee.traits.isdisjoint(("film", "step")):
            self._block_names[block.value] = f"the block of `{callee.name}`"
        if isinstance(callee, Builtin) and "scene" in callee.traits and len(call.arguments) > 1:
            self._scene_names[call.arguments[-1].value] = f"scene {call.arguments[0].value.span.text}"
        for position, argument in enumerate(call.arguments):
            if isinstance(callee, Builtin) and callee.calls_back:
                parameter = callee.parameter(argument.name.text if argument.name else position)
                self._called.update([argument.value] if parameter and parameter.takes_function else [])
            is_first = position == 0 and not argument.name
            inspects = isinstance(callee, Builtin) and (
                callee.only_inspects or (is_first and "borrows" in callee.traits)
            )
            self._visit(argument.value, only_inspects=inspects)

    def _is_python(self, name: tree.Name) -> bool:
        return name.text.startswith(python.PREFIX) and "py" not in self.module.imports

    def _python_call(self, call: tree.Call, callee: tree.Name) -> None:
        """Resolve `py::name(…)`, whose parameters are unknown, by gathering its arguments in an array and a record."""
        if call.arguments and isinstance(call.arguments[-1], tree.TrailingBlock):
            self.error(call.arguments[-1], "a Python function takes no block", "put `;` before it")
        named = [argument for argument in call.arguments if argument.name]
        for name, count in Counter(argument.name.text for argument in named if argument.name).items():
            if count > 1:
                self.error(call, f"`{name}` is given twice")
        gathered = (
            tree.Literal(callee.span, callee.text.removeprefix(python.PREFIX)),
            tree.ArrayLiteral(call.span, [argument.value for argument in call.arguments if not argument.name]),
            tree.RecordLiteral(call.span, named),
        )
        call.arguments = [tree.Entry(value.span, None, value) for value in gathered]
        self.analysis.targets[callee] = python.PYTHON_CALL
        for value in gathered:
            self._visit(value)

    def _bind_block(self, call: tree.Call, block: tree.TrailingBlock) -> None:
        """Give a trailing block its parameter's name and kind, or else find that it is a statement or a mistake."""
        callee = self._meaning(call.callee) if isinstance(call.callee, tree.Name) else call.callee
        opener = opener_of(block)
        if parameter := parameter_for_block(call, callee, self._meaning):
            assert isinstance(block.value, tree.FunctionLiteral)
            self._blocks.append(block)
            block.name = tree.Word(opener, parameter.name)
            block.value = tree.DrawableLiteral(block.span, block.value.body) if parameter.is_drawable else block.value
            return
        name = f"`{call.callee.text}`" if isinstance(call.callee, tree.Name) else "this call"
        if block.can_stand_alone:
            hint = "put `;` before it if that is meant, or else pass a function or a drawable in the brackets"
            remark = ScriptError(opener, f"this block is no argument of {name}, and runs where it stands", hint)
            self.analysis.block_statements[self.module.name, opener.start] = remark
        elif not isinstance(call.callee, tree.Name) or call.callee in self.analysis.targets:
            hint = "a block gives a known function the function or drawable that it lacks; pass others in the brackets"
            self.analysis.errors.append(ScriptError(opener, f"{name} takes no block here", hint))

    def _meaning(self, name: tree.Name) -> Meaning:
        """Return what a name stands for. One that is not resolved yet is looked up from here."""
        target = self.analysis.targets.get(name) or self._find(name)[0]
        if not isinstance(target, Symbol):
            return target
        self._consulted.append(target)
        is_fixed = target.kind in ("fn", "let") and not target.is_assigned
        return target.declaration.value if target.declaration and is_fixed else None

    def _declaration(self, node: tree.Declaration) -> None:
        if node.keyword in ("prop", "param"):
            self.error(node.name, f"a {node.keyword} belongs at the top level", "here, use `state` or `let`")
        if node.keyword == "fn":
            assert isinstance(node.value, tree.FunctionLiteral | tree.DrawableLiteral)
            self._body.nodes.append(node.value)
            self._function(node.value, self._declare(node.name, "fn", node))
            return
        if node.keyword == "dynamic" and (builtin := builtins().get(node.name.text)) and builtin.role is Role.DYNAMIC:
            self.error(node.name, f"`{builtin.name}` is a dynamic variable already", f"write `{builtin.name} = …`")
        if node.keyword in ("state", "dynamic"):
            self._item.depends_on_time = True
            self._label(node, f"{node.keyword} {node.name.text}")
        self._visit(node.value)
        self._declare(node.name, node.keyword, node)

    def _function(self, node: tree.FunctionLiteral | tree.DrawableLiteral, symbol: Symbol | None) -> None:
        kind = "function" if isinstance(node, tree.FunctionLiteral) else "drawable"
        name = f"`{symbol.name}`" if symbol else self._body.name if node.span == self._body.node.span else f"a {kind}"
        path = f"{self._body.path}/{symbol.name}" if symbol else self._body.path
        name = self._block_names.get(node, name)
        if node in self._scene_names:  # Keys are counted within a scene, so the other scenes cannot change them.
            name, path = f"the {self._scene_names[node]}", f"{path}/{self._scene_names[node]}"
        if kind == "drawable":
            self._item.depends_on_time = True
            self._label(node, f"drawable {symbol.name if symbol else ''}")
        self._body.children.append(self._resolve_body(Body(kind, name, node, self._body, path, own_name=symbol), node))

    def _resolve_body(self, body: Body, node: tree.FunctionLiteral | tree.DrawableLiteral) -> Body:
        with self._inside(body):
            for parameter in node.parameters if isinstance(node, tree.FunctionLiteral) else ():
                if parameter.default:
                    self._visit(parameter.default)
                self._declare(parameter.name, "parameter")
            self._visit(node.body)
        return body

    def _loop(self, loop: tree.For | tree.While) -> None:
        if len(self._loops) == MAX_NESTED_LOOPS:
            self.error(loop, f"loops are nested more than {MAX_NESTED_LOOPS} deep", "move some into a function")
        with self._scope(loop.span):
            if isinstance(loop, tree.For):
                self._label(loop, f"for {loop.element.text}")
                self._visit(loop.over, only_inspects=True)
                declared = [self._declare(word, "element") for word in filter(None, (loop.index, loop.element))]
                if loop.key:
                    self._visit(loop.key)
            else:
                self._label(loop, "while")
                self._visit(loop.condition)
                declared = []
            self._loops.append(loop)
            self._visit(loop.body)
            self._loops.pop()
        for symbol in declared:
            self._check_write_is_read(symbol, loop)

    def _check_write_is_read(self, symbol: Symbol, loop: tree.Statement) -> None:
        """Report a write to a loop's variable that nothing reads: it was meant for the array."""
        if symbol not in self._unread_writes:
            return
        write, innermost = self._unread_writes[symbol]
        since = write.span.end if innermost == loop.span else innermost.start
        if not any(at >= since and not write.span.start <= at < write.span.end for at in self._reads.get(symbol, ())):
            message = f"`{symbol.name}` is the loop's own copy, so writing into it changes nothing"
            hint = "loop with `for i, item in items`, and write to `items[i]`"
            counts = isinstance(loop, tree.For) and isinstance(loop.over, tree.Range)
            self.error(write.target, message, "to skip passes, use `step` or a `while`" if counts else hint)

    def _assignment(self, node: tree.Assignment) -> None:
        root, keys = tree.root_and_keys(node.target)
        for part in (*keys, node.value):
            self._visit(part)
        name = root.name if isinstance(root, tree.Next) else root
        assert isinstance(name, tree.Name)
        target = self._lookup(name)
        if isinstance(root, tree.Next):
            self._require_state(root, target)
        elif target is not None and (problem := self._assignment_problem(name.text, target)):
            self.error(name, *problem)
        if isinstance(target, Symbol):
            self._note_write(name, bool(keys))
            if target.kind == "element" and target.body is self._body:
                self._unread_writes[target] = node, self._loops[-1].span

    def _note_write(self, name: tree.Name, is_mutation: bool) -> None:
        symbol = self.analysis.targets[name]
        assert isinstance(symbol, Symbol)
        symbol.is_assigned = True
        symbol.has_stores |= is_mutation
        self._writes.append((name, is_mutation))

    def _assignment_problem(self, name: str, target: Symbol | Builtin) -> tuple[str, str | None] | None:
        """Return the message and hint for a target that cannot be assigned, or None if it can."""
        if isinstance(target, Builtin):
            problem = f"`{name}` is a built-in, and cannot be assigned", f"declare your own with `let {name} = …`"
            return None if target.role is Role.DYNAMIC else problem
        if target.kind == "state":
            return f"`{name}` is a state, and keeps its value until this run ends", f"write `next {name} = …`"
        if target.kind == "param":
            return f"`{name}` is a param, which only the host can set", "for a variable, use `prop` or `state`"
        if target.kind == "fn":
            return f"`{name}` is a function, and cannot be assigned", None
        if target.kind not in ("prop", "dynamic") and target.body is not self._body:
            hint = "for a value that lasts, use `state` (written with `next`) or `prop`"
            return f"`{name}` is captured by value, so it cannot be assigned here", hint
        return None

    def _require_state(self, node: tree.Next, target: Symbol | Builtin | None) -> None:
        if target is not None and not (isinstance(target, Symbol) and target.kind == "state"):
            hint = "leave out `next`, or declare it with `state`"
            self.error(node.name, f"`{node.name.text}` is not a state, so it has no next value", hint)

    def _read(self, name: tree.Name, only_inspects: bool) -> None:
        target = self._lookup(name)
        if isinstance(target, Symbol):
            self._note_read(name, target, not only_inspects or target.body is not self._body)

    def _note_read(self, name: tree.Name, symbol: Symbol, escapes: bool) -> None:
        symbol.escapes |= escapes
        if symbol.kind == "element":
            self._reads.setdefault(symbol, []).append(name.span.start)

    def _find(self, name: tree.Name, is_called: bool = False) -> tuple[Symbol | Builtin | None, bool]:
        """Return what a name refers to, and whether it stands above any declaration of it."""
        text, builtin = name.text, builtins().get(name.text)
        alias, _, member = text.partition("::")
        for names, _ in reversed(self._scopes):
            if symbol := names.get(text):
                break
        is_early = symbol is None and not member
        if member and alias in self.module.imports:
            symbol = self.module.imports[alias].globals.get(member)
        elif is_early and (later := self._top.get(text)) and later.declaration:
            is_kept = builtin and builtin_keeps_name(
                text, builtin, later.declaration, is_called or name in self._called
            )
            symbol = None if is_kept else later
        return symbol or builtin, is_early

    def _lookup(self, name: tree.Name) -> Symbol | Builtin | None:
        target, is_early = self._find(name)
        if target is None:
            self._unknown(name)
            return None
        self.analysis.targets[name] = target
        if isinstance(target, Symbol):
            self._body.variables.append(name)
            self._note_use(Use(name, target, self._body, is_early))
        elif not target.is_constant:
            self._item.depends_on_time = True
        return target

    def _note_use(self, use: Use) -> None:
        self.uses.append(use)
        if use.is_early or "::" in use.node.text or self._scopes[0][0].get(use.node.text) is use.symbol:
            self._item.uses.append(use)

    def _unknown(self, name: tree.Name) -> None:
        if reason := refusal(name.text):
            self.error(name, f"`{name.text}` is not supported", reason)
            return
        if name in self._before_blocks and (block := did_you_mean(name.text, NAMED_BLOCKS)):
            self.error(name, f"there is no block called `{name.text}`", block)
            return
        hint = hints.FOR_NAMES.get(name.text) or hints.FOR_WORDS.get(name.text)
        if name.text in self.module.imports:
            hint = f"what it imports is named like `{name.text}::name`"
        elif self._is_python(name):
            hint = f"a Python function can only be called; pass `x => {name.text}(x)`"
        elif color_or_none(name.text):
            hint = f'a colour\'s name goes in quotes: "{name.text}"'
        elif not hint and len(self.analysis.errors) < MAX_SUGGESTIONS:
            imported = [f"{alias}::{n}" for alias, module in self.module.imports.items() for n in module.globals]
            own = [*(known for names, _ in self._scopes for known in names), *self._top, *imported]
            qualified = sorted(known for known in builtins() if known.endswith(f"::{name.text}"))
            hint = did_you_mean(name.text, own[-2000:]) if not qualified else f"did you mean `{qualified[0]}`?"
            hint = hint or did_you_mean(name.text, builtins())
        self.error(name, f"unknown name `{name.text}`", hint)


def opener_of(block: tree.TrailingBlock) -> Span:
    return Span(block.span.source, block.span.start, block.span.start + 1)
