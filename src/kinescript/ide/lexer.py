"""Lets Pygments, and so Sphinx, MkDocs and Rich, colour `kine` code."""

from collections.abc import Iterator
from typing import Any

from pygments import token
from pygments.lexer import Lexer

TOKENS = {
    "space": token.Whitespace,
    "comment": token.Comment,
    "keyword": token.Keyword,
    "bool": token.Keyword.Constant,
    "number": token.Number,
    "string": token.String,
    "escape": token.String.Escape,
    "tag": token.String.Symbol,
    "operator": token.Operator,
    "punctuation": token.Punctuation,
    "builtin": token.Name.Builtin,
    "constant": token.Name.Constant,
    "function": token.Name.Function,
    "label": token.Name.Attribute,
    "name": token.Name,
    "error": token.Error,
}


class KinescriptLexer(Lexer):
    name = "Kinescript"
    aliases = ("kine", "kinescript")
    filenames = ("*.kine",)
    mimetypes = ("text/x-kinescript",)

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        # Pygments loads every plug-in to look for any language, so ours must cost nothing until it is used.
        from kinescript.base.diagnostics import Source
        from kinescript.ide.editor.highlighting import highlights

        source = Source(text)
        for start, end, style in highlights(source):
            yield start, TOKENS[style], source.text[start:end]
