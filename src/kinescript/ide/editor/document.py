"""Resolves names in the text that is being edited, by running the compiler's analysis on it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from weakref import finalize

from kinescript.base.diagnostics import Source, Span
from kinescript.compiler.analysis import kit
from kinescript.compiler.analysis.loader import analyse
from kinescript.compiler.analysis.model import Analysis, Module, Symbol
from kinescript.ide.editor.context import CursorContext
from kinescript.ide.editor.modules import kit_symbols
from kinescript.library.registry import Builtin, builtins
from kinescript.runtime.host import Host


class Document:
    def __init__(self, text: str, offset: int, folder: Path | None, allow: Sequence[Path]) -> None:
        self.source = Source(text)
        self.offset = max(0, min(offset, len(self.source.text)))
        self.folder, self.allow = folder, allow

    @cached_property
    def context(self) -> CursorContext:
        return CursorContext(self.source.text, self.offset)

    @cached_property
    def analysis(self) -> Analysis:
        return self._analyse(self.source)

    @property
    def module(self) -> Module:
        return self.analysis.modules[-1]

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        """The script's own names that can be used at the cursor, the imported ones included."""
        context = self.context
        # An unclosed bracket would swallow the statements after it.
        around = self._analyse(Source(context.without_open_brackets())) if context.brackets else self.analysis
        script = around.modules[-1]
        visible = {
            f"{alias}::{name}": symbol
            for alias, module in script.imports.items()
            for name, symbol in (kit_symbols(module.name) if module.script.source.is_kit else module.globals).items()
        }
        visible |= script.globals | _visible_at(around, context.word.start)
        if context.brackets:
            # The parser drops a statement that it cannot finish, and with it the names declared inside.
            visible |= _visible_at(analyse(Source(context.completed_statement()), Host(None)), context.word.start)
        return visible

    def symbols_like(self, name: str) -> dict[str, Symbol]:
        """Return the symbols that might start with `name`. Without imports, a qualified name needs no analysis."""
        return {} if "::" in name and "import" not in self.source.text else self.symbols

    def find(self, name: str) -> Symbol | Builtin | None:
        """Return what a name would refer to at the cursor."""
        return self.symbols_like(name).get(name) or builtins().get(name)

    def resolved(self, start: int) -> Symbol | Builtin | None:
        """Return what the name that is used or declared at `start` refers to, if its statement parses."""
        named = chain(self.analysis.targets.items(), self.analysis.symbols.items())
        here = (target for node, target in named if node.span[:2] == (self.source, start))
        return next(here, None)

    def locate(self, span: Span) -> tuple[Path | None, Span]:
        """Return the imported file that a span is in, or None for this text, and the span."""
        if span.source.is_kit:
            return kit.FOLDER.parent / span.source.name, span
        if self.folder and span.source.name != self.source.name:
            return self.folder / span.source.name, span
        return None, span._replace(source=self.source)

    def _analyse(self, source: Source) -> Analysis:
        analysis = analyse(source, Host(self.folder, self.allow))
        finalize(self, analysis.lease.release)
        return analysis


def _visible_at(analysis: Analysis, offset: int) -> dict[str, Symbol]:
    source = analysis.modules[-1].script.source
    found = [
        symbol
        for symbol in analysis.symbols.values()
        if (span := symbol.visible) and span.source is source and span.start <= offset <= span.end
    ]
    return {symbol.name: symbol for symbol in sorted(found, key=lambda symbol: symbol.word.span.start)}
