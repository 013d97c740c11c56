"""`kine lsp` as an editor sees it: another process, through pygls's client."""

import asyncio
import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

PATIENCE = 30


class Editor:
    def __init__(self, loop):
        self.loop, self.client, self.published = loop, LanguageClient("test", "1"), asyncio.Queue()

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            self.published.put_nowait(params)

    def wait(self, begin):
        async def within_patience():
            result = begin()
            return result and await asyncio.wait_for(result, PATIENCE)

        return self.loop.run_until_complete(within_patience())

    def start(self, *arguments, encodings=None):
        self.wait(lambda: self.client.start_io(sys.executable, "-m", "kinescript", "lsp", *arguments))
        capabilities = types.ClientCapabilities(general=types.GeneralClientCapabilities(position_encodings=encodings))
        self.capabilities = self.request("initialize", types.InitializeParams(capabilities)).capabilities
        self.notify("initialized", types.InitializedParams())

    def stop(self):
        self.request("shutdown", None)
        self.notify("exit", None)
        self.wait(self.client.stop)

    def request(self, method, params):
        return self.wait(lambda: self.client.protocol.send_request_async(method, params))

    def notify(self, method, params):
        self.wait(lambda: self.client.protocol.notify(method, params))

    def diagnostics(self, uri=None):
        while (published := self.wait(self.published.get)).uri != (uri or self.document.uri):
            pass
        return list(published.diagnostics)

    def open(self, uri, text):
        self.document = types.TextDocumentIdentifier(uri)
        item = types.TextDocumentItem(uri, "kine", 1, text)
        self.notify("textDocument/didOpen", types.DidOpenTextDocumentParams(item))
        return self.diagnostics()

    def ask(self, what, line, character, **more):
        params = types.METHOD_TO_TYPES[f"textDocument/{what}"][2]
        at = params(text_document=self.document, position=types.Position(line, character), **more)
        return self.request(f"textDocument/{what}", at)


@pytest.fixture(scope="module")
def loop():
    loop = asyncio.new_event_loop()
    yield loop
    loop.close()


@pytest.fixture(scope="module")
def editor(loop):
    editor = Editor(loop)
    editor.start("--stdio")
    yield editor
    editor.stop()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "é 1%").mkdir()
    return tmp_path / "é 1%"


@pytest.fixture
def uri(folder):
    return (folder / "a.kine").as_uri()


def test_diagnostics_follow_the_edits(editor, uri):
    [found] = editor.open(uri, "show(sinn(1))")
    assert (str(found.range), found.message) == ("0:5-0:9", "unknown name `sinn`\nhint: did you mean `sin`?")
    change = [types.TextDocumentContentChangeWholeDocument("show(sin(1))")]
    version = types.VersionedTextDocumentIdentifier(version=2, uri=uri)
    editor.notify("textDocument/didChange", types.DidChangeTextDocumentParams(version, change))
    assert editor.diagnostics() == []


def test_closing_withdraws_diagnostics(editor):
    assert len(editor.open("untitled:1", "show(")) == 1
    editor.notify("textDocument/didClose", types.DidCloseTextDocumentParams(editor.document))
    assert editor.diagnostics() == []


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_positions_count_utf16_and_only_real_line_ends(editor, uri, end):
    text = '\ufefflet a = 1\n// \u2028 \x0c\nshow("😀😀" + nope + "\\(a)")\n'.replace("\n", end)
    [found] = editor.open(uri, text)
    assert str(found.range) == "2:14-2:18"
    assert str(editor.ask("hover", 2, 24).range) == "2:24-2:25"
    assert str(editor.ask("definition", 2, 24).range) == "0:5-0:6"
    assert editor.ask("hover", 99, 99) is None


def test_a_client_may_count_in_utf8_and_allow_a_folder(loop, folder, uri):
    (folder.parent / "shared.kine").write_text("let A = 1")
    editor = Editor(loop)
    editor.start("--allow", str(folder.parent), encodings=["utf-8"])
    try:
        [found] = editor.open(uri, 'import "../shared.kine" as s\nshow("é😀" + nope)')
    finally:
        editor.stop()
    assert str(found.range) == "1:16-1:20"


def test_completion_replaces_what_is_typed(editor, uri):
    editor.open(uri, 'show("😀") draw::ci\r\ndraw::circle(x: 1, ')
    items = {item.label: item for item in editor.ask("completion", 0, 19).items}
    assert str(items["draw::circle"].text_edit.range) == "0:11-0:19"
    assert editor.ask("completion", 1, 19).items[0].text_edit.new_text == "y: "


@pytest.mark.parametrize(
    ("text", "offers"), [("draw::", True), ("sin(rad:", False), ('gfx::blend("', True), ('show("a"', False)]
)
def test_a_colon_or_quote_opens_the_menu_only_where_it_helps(editor, uri, text, offers):
    editor.open(uri, text)
    context = types.CompletionContext(types.CompletionTriggerKind.TriggerCharacter, text[-1])
    assert (editor.ask("completion", 0, len(text), context=context) is not None) == offers


def test_hover_and_signature_help(editor, uri):
    editor.open(uri, "show(lerp(0, ")
    assert "lerp(a, b, amount)" in editor.ask("hover", 0, 6).contents.value
    found = editor.ask("signatureHelp", 0, 13)
    [signature] = found.signatures
    assert signature.label[slice(*signature.parameters[found.active_parameter].label)] == "b"


def test_an_argument_too_many_marks_no_parameter(editor, uri):
    editor.open(uri, "show(lerp(0, 1, 2, ")
    found = editor.ask("signatureHelp", 0, 19)
    assert (found.signatures[0].label, found.signatures[0].parameters) == ("lerp(a, b, amount)", None)


def test_imports_are_followed_and_checked_again_on_saving(editor, folder, uri):
    widgets = folder / "widgets.kine"
    widgets.write_bytes("\r\n/* 😀 */ let GAP = 8".encode())
    assert editor.open(uri, 'import "widgets.kine" as ui\nshow(ui::GAP)') == []
    found = editor.ask("definition", 1, 10)
    assert (found.uri, str(found.range)) == (widgets.resolve().as_uri(), "1:13-1:16")

    widgets.write_text("let GAP = ")
    editor.notify("textDocument/didSave", types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(found.uri)))
    [problem] = editor.diagnostics()
    assert (str(problem.range), problem.message[:17]) == ("0:7-0:21", "widgets.kine:1:9:")


def test_semantic_tokens_keep_to_their_lines(editor, uri):
    editor.open(uri, 'let a = "😀\r\nb" // c')
    data = editor.request("textDocument/semanticTokens/full", types.SemanticTokensParams(editor.document)).data
    kinds = editor.capabilities.semantic_tokens_provider.legend.token_types
    assert [(*data[i : i + 3], kinds[data[i + 3]]) for i in range(0, len(data), 5)] == [
        (0, 0, 3, "keyword"),
        (0, 8, 1, "string"),
        (0, 1, 2, "string"),
        (1, 0, 1, "string"),
        (0, 1, 1, "string"),
        (0, 2, 4, "comment"),
    ]


def test_without_pygls_it_says_what_to_install():
    code = "import sys; sys.modules['pygls'] = None; from kinescript.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "lsp"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "`lsp` extra" in done.stderr
