"""A text under a cursor, and the names that are known there."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from kinescript.base.diagnostics import Source, Span
from kinescript.compiler.analysis.loader import analyse
from kinescript.compiler.analysis.model import Analysis, Module, Symbol
from kinescript.ide.editor.place import Place
from kinescript.library.registry import Builtin, builtins
from kinescript.runtime.host import Host


class Document:
    def __init__(self, text: str, offset: int, folder: Path | None, allow: Sequence[Path]) -> None:
        self.source = Source(text)
        self.offset = max(0, min(offset, len(self.source.text)))
        self.folder, self.allow = folder, allow

    @cached_property
    def place(self) -> Place:
        return Place(self.source.text, self.offset)

    @cached_property
    def analysis(self) -> Analysis:
        return self._analyse(self.source)

    @property
    def module(self) -> Module:
        return self.analysis.modules[-1]

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        """The script's own names that can be used at the cursor, the imported ones included."""
        place = self.place
        # An unclosed bracket would swallow the statements after it.
        around = self._analyse(Source(place.without_open_brackets())) if place.brackets else self.analysis
        script = around.modules[-1]
        visible = {
            f"{alias}::{name}": symbol
            for alias, module in script.imports.items()
            for name, symbol in module.globals.items()
        }
        visible |= script.globals | _visible_at(around, place.word.start)
        if place.brackets:
            # The parser drops a statement that it cannot finish, and with it the names declared inside.
            visible |= _visible_at(analyse(Source(place.completed_statement()), Host(None)), place.word.start)
        return visible

    def symbols_like(self, name: str) -> dict[str, Symbol]:
        """Those that may start with `name`. Only imports bring qualified ones, which spares most analyses."""
        return {} if "::" in name and "import" not in self.source.text else self.symbols

    def find(self, name: str) -> Symbol | Builtin | None:
        """What a name would mean at the cursor."""
        return self.symbols_like(name).get(name) or builtins().get(name)

    def resolved(self, start: int) -> Symbol | Builtin | None:
        """What the name that is used or declared at `start` means, if its statement parses."""
        named = chain(self.analysis.targets.items(), self.analysis.symbols.items())
        here = (target for node, target in named if node.span[:2] == (self.source, start))
        return next(here, None)

    def locate(self, span: Span) -> tuple[Path | None, Span]:
        """The imported file that a span is in, or else None and the span in this text."""
        if self.folder and span.source.name != self.source.name:
            return self.folder / span.source.name, span
        return None, span._replace(source=self.source)

    def _analyse(self, source: Source) -> Analysis:
        return analyse(source, Host(self.folder, self.allow))


def _visible_at(analysis: Analysis, offset: int) -> dict[str, Symbol]:
    source = analysis.modules[-1].script.source
    found = [
        symbol
        for symbol in analysis.symbols.values()
        if (span := symbol.visible) and span.source is source and span.start <= offset <= span.end
    ]
    return {symbol.name: symbol for symbol in sorted(found, key=lambda symbol: symbol.word.span.start)}
