"""Handles the protocol's requests and notifications, on standard input and output."""

import asyncio
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from kinescript.ide import editor
from kinescript.ide.lsp import messages
from kinescript.ide.lsp.positions import Positions

T = TypeVar("T")
AtCursor = types.CompletionParams | types.HoverParams | types.SignatureHelpParams | types.DefinitionParams

PAUSE = 0.1
"""A text is checked after this many seconds without a change, so that checking never holds up completion."""


class Server(LanguageServer):
    allow: Sequence[Path] = ()

    def positions(self, text: str) -> Positions:
        return Positions(text, self.workspace.position_codec.client_num_units)

    def text(self, uri: str) -> str:
        return self.workspace.get_text_document(uri).source

    def ask(self, question: Callable[..., T], params: AtCursor) -> tuple[T, Positions]:
        uri = params.text_document.uri
        positions = self.positions(self.text(uri))
        return question(positions.source.text, positions.offset(params.position), _folder(uri), self.allow), positions

    def check(self, uri: str) -> None:
        positions = self.positions(self.text(uri))
        found = editor.diagnostics(positions.source.text, _folder(uri), self.allow)
        diagnostics = [messages.diagnostic(each, positions) for each in found]
        checked = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, checked))


def _folder(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(path).parent if path else None


server = Server("kinescript", version("kinescript"), text_document_sync_kind=types.TextDocumentSyncKind.Full)


def serve(allow: Sequence[Path] = ()) -> None:
    server.allow = allow
    server.start_io()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params: types.DidOpenTextDocumentParams) -> None:
    server.check(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
async def changed(params: types.DidChangeTextDocumentParams) -> None:
    await asyncio.sleep(PAUSE)
    edit = params.text_document
    if any((now.uri, now.version) == (edit.uri, edit.version) for now in server.workspace.text_documents.values()):
        server.check(edit.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def saved(params: types.DidSaveTextDocumentParams) -> None:
    """Imports are read from the disk, so saving one script may mend or break the others."""
    for document in server.workspace.text_documents.values():
        server.check(document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=list(':$@#."')))
def complete(params: types.CompletionParams) -> types.CompletionList | None:
    found, positions = server.ask(editor.complete, params)
    cursor = positions.offset(params.position)
    trigger = params.context and params.context.trigger_character
    if trigger == ":" and not positions.source.text.endswith("::", 0, cursor):
        return None
    if trigger == '"' and not all(option.kind == "choice" for option in found.options):
        return None  # It closed a string.
    return messages.completions(found, positions.range(found.start, cursor))


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    found, positions = server.ask(editor.hover, params)
    return messages.hover(found, positions) if found else None


@server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","], [":", ")"]))
def signature(params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    found, positions = server.ask(editor.signature, params)
    return messages.signature(found, positions) if found else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    found, positions = server.ask(editor.definition, params)
    if found is None:
        return None
    source, start, end = found.span
    if found.path is None:
        return types.Location(params.text_document.uri, positions.range(start, end))
    return types.Location(found.path.resolve().as_uri(), server.positions(source.text).range(start, end))


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, messages.LEGEND)
def colour(params: types.SemanticTokensParams) -> types.SemanticTokens:
    return messages.semantic_tokens(server.positions(server.text(params.text_document.uri)))
