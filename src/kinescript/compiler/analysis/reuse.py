"""Skips resolving an outermost function whose tree an earlier analysis has resolved, if its names mean the same."""

from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TypeVar

from kinescript.base.diagnostics import Span
from kinescript.compiler.analysis.model import Analysis, Body, Symbol, Use
from kinescript.compiler.analysis.resolver import Resolver, opener_of
from kinescript.library.registry import Builtin
from kinescript.syntax import tree

K = TypeVar("K")
V = TypeVar("V")


@dataclass(eq=False)
class Resolution:
    """All that resolving one outermost function added to the analysis."""

    body: Body
    start: int
    """Where the function's block began when its symbols' spans were made."""
    targets: dict[tree.Name, Symbol | Builtin]
    symbols: dict[tree.Word, Symbol]
    bodies: dict[tree.Node, Body]
    labels: dict[tree.Node, str]
    uses: list[Use]
    free_names: dict[tree.Name, str | None]
    """The kind of symbol that each name from outside stood for. For each built-in, one use of it has None."""
    called: set[tree.Name]
    """Those of the free names that are called."""
    writes: list[tuple[tree.Name, bool]]
    blocks: list[tree.TrailingBlock]
    depends_on_time: bool


class ReusingResolver(Resolver):
    def _resolve_body(self, body: Body, node: tree.FunctionLiteral | tree.DrawableLiteral) -> Body:
        if self._body.parent:
            return super()._resolve_body(body, node)
        kept = node.body.resolution
        if isinstance(kept, Resolution) and self._still_holds(kept, body):
            self._replay(kept, body, node.body.span)
            return kept.body
        node.body.resolution = self._recorded(body, node)
        return body

    def _recorded(self, body: Body, node: tree.FunctionLiteral | tree.DrawableLiteral) -> Resolution | None:
        """Resolve a function. Return None if it has any report, or if its blocks depend on the code outside it."""
        analysis, item = self.analysis, self._item
        reports = len(analysis.errors), len(analysis.remarks), len(analysis.block_statements)
        targets, symbols = len(analysis.targets), len(analysis.symbols)
        bodies, labels = len(analysis.bodies), len(analysis.labels)
        first_use, depended_on_time = len(self.uses), item.depends_on_time
        item.depends_on_time, self._writes, self._blocks, self._consulted = False, [], [], []
        super()._resolve_body(body, node)
        kept = Resolution(
            body=body,
            start=node.body.span.start,
            targets=_added(analysis.targets, targets),
            symbols=_added(analysis.symbols, symbols),
            bodies=_added(analysis.bodies, bodies),
            labels=_added(analysis.labels, labels),
            uses=self.uses[first_use:],
            free_names={},
            called=set(),
            writes=self._writes[:],
            blocks=self._blocks[:],
            depends_on_time=item.depends_on_time,
        )
        item.depends_on_time |= depended_on_time
        del kept.bodies[node]
        builtins = {
            (name.text, name in self._called): name for name, target in kept.targets.items() if type(target) is Builtin
        }
        kept.free_names = dict.fromkeys(builtins.values())
        kept.free_names |= {use.node: use.symbol.kind for use in kept.uses if use.symbol.word not in kept.symbols}
        kept.called = {name for name in kept.free_names if name in self._called}
        is_clean = reports == (len(analysis.errors), len(analysis.remarks), len(analysis.block_statements))
        return kept if is_clean and not self._consulted else None

    def _still_holds(self, kept: Resolution, body: Body) -> bool:
        if (kept.body.kind, kept.body.name, kept.body.path) != (body.kind, body.name, body.path):
            return False
        for name, kind in kept.free_names.items():
            target = self._find(name, is_called=name in kept.called)[0]
            if target is None or (target.kind if isinstance(target, Symbol) else None) != kind:
                return False
        return True

    def _replay(self, kept: Resolution, fresh: Body, span: Span) -> None:
        analysis, root = self.analysis, kept.body
        root.node, root.parent, root.own_name = fresh.node, fresh.parent, fresh.own_name
        analysis.targets |= kept.targets
        analysis.symbols |= kept.symbols
        analysis.bodies |= {root.node: root} | kept.bodies
        analysis.labels |= kept.labels
        self._item.depends_on_time |= kept.depends_on_time
        for body in (root, *kept.bodies.values()):
            body.captures, body.traits = {}, set()
        for use in kept.uses:
            if use.node in kept.free_names:
                symbol, is_early = self._find(use.node, is_called=use.node in kept.called)
                assert isinstance(symbol, Symbol)
                analysis.targets[use.node] = symbol
                self._note_use(Use(use.node, symbol, use.body, is_early))
                self._note_read(use.node, symbol, escapes=True)
            else:
                self.uses.append(use)
        for name, is_mutation in kept.writes:
            self._note_write(name, is_mutation)

        # The parser has moved its own nodes, but not the spans that resolution made.
        shift, kept.start = span.start - kept.start, span.start
        for symbol in kept.symbols.values():
            if visible := symbol.visible:
                symbol.visible = Span(span.source, visible.start + shift, visible.end + shift)
        for block in kept.blocks:
            assert block.name is not None
            block.value.span, block.name.span = block.span, opener_of(block)


def drop_stale_summaries(analysis: Analysis) -> None:
    """Forget the summaries of each body in which a variable has come to stand for something else."""

    @cache
    def meaning(symbol: Symbol) -> object:
        code = symbol.declaration and analysis.bodies.get(symbol.declaration.value)
        return symbol.kind, symbol.storage_key, symbol.is_assigned, code

    for body in analysis.bodies.values():
        targets = map(analysis.targets.__getitem__, body.variables)
        meanings = [meaning(target) if isinstance(target, Symbol) else target for target in targets]
        if meanings != body.meanings:
            body.meanings, body.summaries = meanings, {}


def _added(table: dict[K, V], length_before: int) -> dict[K, V]:
    return dict(reversed(list(islice(reversed(table.items()), len(table) - length_before))))
