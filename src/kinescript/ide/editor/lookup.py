"""Hover, go to definition, and signature help."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kinescript.base.diagnostics import Source, Span
from kinescript.compiler.analysis.model import Symbol
from kinescript.ide.editor.context import Bracket
from kinescript.ide.editor.document import Document
from kinescript.ide.editor.entries import CANVAS, Argument, Entry, entry_of
from kinescript.library.registry import Builtin
from kinescript.syntax import tree
from kinescript.syntax.lexer import END, NAME, RESERVED, Token, tokenize


@dataclass(frozen=True)
class Hover:
    span: tuple[int, int]
    title: str
    doc: str
    example: str


@dataclass(frozen=True)
class SignatureParameter:
    label: str
    doc: str


@dataclass(frozen=True)
class Signature:
    name: str
    doc: str
    parameters: list[SignatureParameter]
    active: int | None
    """The index of the parameter whose argument the cursor is in."""


@dataclass(frozen=True)
class Definition:
    path: Path | None
    """The imported file, or None for the text itself."""
    span: Span


def hover(text: str, offset: int, folder: Path | None = None, allow: Sequence[Path] = ()) -> Hover | None:
    word, found = _meaning(text, offset, folder, allow)[1:]
    if found is None:
        return None
    if isinstance(found, Argument):
        return Hover((word.start, word.end), found.label, found.summary, "")
    entry = found if isinstance(found, Entry) else entry_of(found)
    return Hover((word.start, word.end), entry.title, entry.doc, entry.example)


def definition(text: str, offset: int, folder: Path | None = None, allow: Sequence[Path] = ()) -> Definition | None:
    document, _, found = _meaning(text, offset, folder, allow)
    if isinstance(found, Symbol):
        return Definition(*document.locate(found.word.span))
    for statement in document.module.script.body.statements:
        if isinstance(statement, tree.Import) and statement.span.start <= offset <= statement.span.end:
            module = document.module.imports.get(statement.alias.text)
            return Definition(*document.locate(Span(module.script.source, 0, 0))) if module else None
    return None


def signature(text: str, offset: int, folder: Path | None = None, allow: Sequence[Path] = ()) -> Signature | None:
    document = Document(text, offset, folder, allow)
    call = document.context.call
    entry, active = callee_at(document, call) if call else (None, None)
    if call is None or entry is None:
        return None
    parameters = [SignatureParameter(argument.label, argument.summary) for argument in entry.arguments]
    return Signature(call.before.text, entry.doc, parameters, active)


def callee_at(document: Document, call: Bracket) -> tuple[Entry | None, int | None]:
    """Return the function of an open call, and the index of the parameter that its last argument is for."""
    target = document.find(call.before.text)
    if isinstance(target, Builtin) and (overload := target.overload):
        names_fit = any(name and overload.parameter(name) and not target.parameter(name) for name in call.names)
        target = overload if names_fit or call.first.kind in ("[", "{") else target
    entry = entry_of(target) if target else None
    if entry is None or entry.kind != "function":
        return None, None
    names = [argument.name for argument in entry.arguments]
    if name := call.names[-1]:
        return entry, names.index(name) if name in names else None
    position = len(call.names) - 1
    return entry, position if position < len(names) and not any(call.names) else None


def argument_at(document: Document, bracket: Bracket, name: str | None = None) -> Argument | None:
    """Returns the parameter of an open call, or the canvas setting, that is being given or that has `name`."""
    entry, active = callee_at(document, bracket) if bracket.is_call else (None, None)
    if bracket.opener.kind == "{" and bracket.before.text == "canvas":
        entry = CANVAS
    if entry is None:
        return None
    if name := name or bracket.names[-1]:
        return next((argument for argument in entry.arguments if argument.name == name), None)
    return None if active is None else entry.arguments[active]


def _meaning(
    text: str, offset: int, folder: Path | None, allow: Sequence[Path]
) -> tuple[Document, Token, Symbol | Builtin | Argument | Entry | None]:
    """Return the document, the word under the cursor, and whatever that word refers to."""
    tokens = tokenize(Source(text).text)
    under = (i for i, t in enumerate(tokens) if t.start <= offset <= t.end and (t.kind == NAME or t.kind in RESERVED))
    index = next(under, -1)
    word = tokens[index]
    document = Document(text, word.end, folder, allow)
    if word.kind == END:
        return document, word, None
    if found := document.resolved(word.start):
        return document, word, found
    if word.text == "canvas" and tokens[index + 1].kind == "{":
        return document, word, CANVAS
    context = document.context
    inner = context.brackets[-1] if context.brackets else None
    if inner and not inner.is_block and not inner.item and tokens[index + 1].kind == ":":
        return document, word, argument_at(document, inner, word.text)
    was_dropped = document.module.script.errors and context.previous.kind != "."
    return document, word, document.find(word.text) if was_dropped else None
