"""Converts the editor's answers to the protocol's messages."""

from collections.abc import Iterator

from lsprotocol import types

from kinescript.ide import editor
from kinescript.ide.editor.highlighting import highlights
from kinescript.ide.lsp.positions import Positions

COMPLETION_KINDS = {
    "parameter": types.CompletionItemKind.Property,
    "choice": types.CompletionItemKind.EnumMember,
    "field": types.CompletionItemKind.Field,
    "variable": types.CompletionItemKind.Variable,
    "function": types.CompletionItemKind.Function,
    "constant": types.CompletionItemKind.Constant,
    "keyword": types.CompletionItemKind.Keyword,
}
TOKEN_TYPES = {
    "comment": "comment",
    "keyword": "keyword",
    "bool": "keyword",
    "number": "number",
    "string": "string",
    "escape": "string",
    "tag": "enumMember",
    "constant": "enumMember",
    "builtin": "function",
    "function": "function",
    "label": "property",
}
LEGEND = types.SemanticTokensLegend(token_types=sorted(set(TOKEN_TYPES.values())), token_modifiers=[])


def diagnostic(found: editor.Diagnostic, positions: Positions) -> types.Diagnostic:
    message = f"{found.elsewhere}: {found.message}" if found.elsewhere else found.message
    message += f"\nhint: {found.hint}" if found.hint else ""
    severity = types.DiagnosticSeverity[found.severity.title()]
    return types.Diagnostic(positions.range(*found.span), message, severity, source="kine")


def completions(found: editor.Completions, replaced: types.Range) -> types.CompletionList:
    items = [
        types.CompletionItem(
            option.label,
            kind=COMPLETION_KINDS[option.kind],
            detail=option.detail or None,
            documentation=_markdown(option.doc),
            sort_text=f"{rank:05}",
            text_edit=types.TextEdit(replaced, option.insert),
        )
        for rank, option in enumerate(found.options)
    ]
    return types.CompletionList(is_incomplete=False, items=items)


def hover(found: editor.Hover, positions: Positions) -> types.Hover:
    parts = (_code(found.title), found.doc, found.example and _code(found.example))
    contents = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(filter(None, parts)))
    return types.Hover(contents, positions.range(*found.span))


def signature(found: editor.Signature, positions: Positions) -> types.SignatureHelp:
    label = f"{found.name}("
    parameters: list[types.ParameterInformation] = []
    for parameter in found.parameters:
        label += ", " if parameters else ""
        start = positions.units_in(label)
        label += parameter.label
        parameters.append(types.ParameterInformation((start, positions.units_in(label)), _markdown(parameter.doc)))
    # The protocol reads a missing or out-of-range number as 0, so the only way to mark no parameter is to list none.
    listed = None if found.active is None else parameters
    information = types.SignatureInformation(f"{label})", _markdown(found.doc), listed)
    return types.SignatureHelp([information], 0, found.active)


def semantic_tokens(positions: Positions) -> types.SemanticTokens:
    data: list[int] = []
    last = types.Position(0, 0)
    for offset, text, kind in _coloured_lines(positions):
        start = positions.position(offset)
        column = start.character - (last.character if start.line == last.line else 0)
        data += [start.line - last.line, column, positions.units_in(text), LEGEND.token_types.index(kind), 0]
        last = start
    return types.SemanticTokens(data)


def _coloured_lines(positions: Positions) -> Iterator[tuple[int, str, str]]:
    """Yield the highlighted spans split at line ends, because few clients accept a token that spans lines."""
    for start, end, style in highlights(positions.source):
        for line in positions.source.text[start:end].split("\n") if style in TOKEN_TYPES else ():
            if line:
                yield start, line, TOKEN_TYPES[style]
            start += len(line) + 1


def _markdown(text: str) -> types.MarkupContent | None:
    return types.MarkupContent(types.MarkupKind.Markdown, text) if text else None


def _code(text: str) -> str:
    return f"```kine\n{text}\n```"
