"""Suggests what may be typed at the cursor."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kinescript.compiler.analysis import kit
from kinescript.compiler.analysis.model import Symbol
from kinescript.ide.editor.context import Bracket, CursorContext
from kinescript.ide.editor.document import Document
from kinescript.ide.editor.entries import entry_of
from kinescript.ide.editor.lookup import argument_at, callee_at
from kinescript.ide.editor.strings import files, strings_for
from kinescript.library.registry import Builtin, builtins
from kinescript.runtime.settings import CANVAS_SETTINGS
from kinescript.syntax import tree
from kinescript.syntax.lexer import (
    BOUNDS,
    EVENT_BLOCKS,
    FLOAT,
    INT,
    QUOTE,
    RESERVED,
    SOFT_KEYWORDS,
    TAG,
    tokenize,
)

Kind = Literal["parameter", "choice", "field", "variable", "function", "constant", "keyword"]

NAMING_WORDS = frozenset({"let", "var", "fn", "function", "for", "state", "prop", "param", "drawable", "as"})
"""Each of these words is followed by a new name, for which nothing is suggested."""
EXPRESSION_WORDS = ("true", "false", "fn", "drawable", "next")


@dataclass(frozen=True)
class Completion:
    label: str
    kind: Kind
    insert: str
    detail: str = ""
    doc: str = ""


@dataclass(frozen=True)
class Completions:
    start: int
    """An option replaces the text from here to the cursor."""
    options: list[Completion]
    """The options, likeliest first. The editor filters them by what has been typed."""


def complete(text: str, offset: int, folder: Path | None = None, allow: Sequence[Path] = ()) -> Completions:
    document = Document(text, offset, folder, allow)
    return Completions(document.context.word.start, list(_options(document)))


def _options(document: Document) -> Iterator[Completion]:
    context = document.context
    inner = context.brackets[-1] if context.brackets else None
    if context.in_comment or _is_new_name(context) or _is_in_number(context):
        return
    if context.in_string:
        if context.previous.kind == QUOTE:
            yield from _plain("choice", _in_string(document))
    elif context.word.kind == TAG:
        yield from _plain("constant", _tags(context))
    elif context.previous.kind == ".":
        yield from _plain("field", _fields(document))
    elif context.word.kind == BOUNDS:
        yield from _bounds()
    elif inner and inner.opener.kind == "{" and not inner.is_block and not inner.item:
        if inner.before.text == "canvas":
            taken = {*inner.names, *context.later_names()}
            yield from (Completion(name, "parameter", f"{name}: ") for name in CANVAS_SETTINGS if name not in taken)
    elif inner and inner.is_call and "::" not in context.typed:
        yield from _in_call(document, inner)
    else:
        yield from _names(document)


def _is_new_name(context: CursorContext) -> bool:
    if context.previous.text in NAMING_WORDS and not context.word.starts_line and not context.in_string:
        return context.before_previous.kind != "."
    inner = context.brackets[-1] if context.brackets else None
    return inner is not None and inner.is_parameter_list and not inner.item


def _is_in_number(context: CursorContext) -> bool:
    number = context.before_previous if context.previous.kind == "." else context.previous
    return number.kind in (INT, FLOAT) and context.previous.end == context.word.start


def _in_call(document: Document, call: Bracket) -> Iterator[Completion]:
    entry, _ = callee_at(document, call)
    if entry and not call.item:
        positional = call.names[:-1].count(None)
        taken = {*call.names, *document.context.later_names()}
        for argument in entry.arguments[positional:]:
            if argument.name not in taken:
                yield Completion(argument.name, "parameter", f"{argument.name}: ", argument.accepts, argument.doc)
    if call.item or not any(call.names):  # No positional argument may follow a named one.
        yield from _plain("choice", (f'"{choice}"' for choice in _choices(document, call)))
        yield from _names(document)


def _choices(document: Document, call: Bracket) -> tuple[str, ...]:
    argument = argument_at(document, call)
    return argument.choices if argument else ()


def _in_string(document: Document) -> Iterable[str]:
    *around, string = document.context.brackets
    if string.before.text == "import":
        return [*files(document.folder, (".kine",)), *kit.paths()]
    container = next((bracket for bracket in reversed(around) if bracket.opener.kind != "["), None)
    argument = container and argument_at(document, container)
    return strings_for(argument, document.folder) if argument else ()


def _names(document: Document) -> Iterator[Completion]:
    context = document.context
    known: dict[str, Symbol | Builtin] = dict(reversed(document.symbols_like(context.typed).items()))
    if context.previous.text == "next" and "next" not in known and not context.word.starts_line:
        yield from (_named(name, symbol) for name, symbol in document.symbols.items() if symbol.kind == "state")
        return
    namespace = "".join(context.typed.rpartition("::")[:2]) or "$" * context.typed.startswith("$")
    for name, builtin in builtins().items():
        if namespace or name == builtin.name:  # A second spelling is offered only once it has been begun.
            known.setdefault(name, builtin)
    yield from (_named(name, target) for name, target in known.items() if name.startswith(namespace))
    if not namespace:
        yield from _bounds()
        yield from _plain("keyword", (word for word in _keywords(context) if word not in known))


def _keywords(context: CursorContext) -> Iterable[str]:
    if not context.brackets:
        return (*sorted(RESERVED | SOFT_KEYWORDS), *EVENT_BLOCKS)
    return sorted(RESERVED | SOFT_KEYWORDS) if context.brackets[-1].is_block else EXPRESSION_WORDS


def _named(name: str, target: Symbol | Builtin) -> Completion:
    entry = entry_of(target)
    detail = entry.gives if isinstance(target, Builtin) else entry.title
    return Completion(name, entry.kind, name, detail, entry.doc.partition("\n\n")[0])


def _bounds() -> Iterator[Completion]:
    for side in ("width", "height"):
        yield Completion(f"@{side}", "constant", f"@{side}", "a number", f"The {side} of the current bounds.")


def _tags(context: CursorContext) -> list[str]:
    return sorted({t.text for t in tokenize(context.text) if t.kind == TAG and t.start != context.word.start})


def _fields(document: Document) -> list[str]:
    """Return every field that the script and its imports mention, since values have no declared types."""
    words: list[tuple[object, tree.Node]] = []
    for module in document.analysis.modules:
        for node in tree.walk(module.script.body):
            if isinstance(node, tree.RecordLiteral):
                words += [(entry.name.text, entry) for entry in node.entries if entry.name]
            elif isinstance(node, tree.Index) and isinstance(node.key, tree.Literal):
                words.append((node.key.value, node.key))
    typing = (document.source, document.context.word.start)
    return sorted(
        {name for name, at in words if isinstance(name, str) and name.isidentifier() and at.span[:2] != typing}
    )


def _plain(kind: Kind, words: Iterable[str]) -> Iterator[Completion]:
    return (Completion(word, kind, word) for word in words)
