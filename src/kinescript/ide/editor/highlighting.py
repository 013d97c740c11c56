"""Classifies text for syntax highlighting, with the language's own lexer and parser."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from kinescript.base.diagnostics import Source
from kinescript.library.registry import builtins
from kinescript.syntax import lexer, tree
from kinescript.syntax.lexer import Token
from kinescript.syntax.parser import parse

Style = Literal[
    "space", "comment", "keyword", "bool", "number", "string", "escape", "tag", "operator", "punctuation",
    "builtin", "constant", "function", "label", "name", "error",
]  # fmt: skip

STYLES: dict[str, Style] = {
    **dict.fromkeys(lexer.RESERVED, "keyword"),
    **dict.fromkeys(("true", "false"), "bool"),
    **dict.fromkeys((lexer.INT, lexer.FLOAT), "number"),
    **dict.fromkeys((lexer.QUOTE, lexer.TEXT), "string"),
    **dict.fromkeys((lexer.ESCAPE, lexer.INTERPOLATION), "escape"),
    **dict.fromkeys("()[]{},;:.", "punctuation"),
    lexer.TAG: "tag",
    lexer.BOUNDS: "constant",
    lexer.ERROR: "error",
}
BETWEEN_TOKENS = re.compile(r"(?P<space>\s+)|//[^\n]*|/\*.*?\*/", re.DOTALL)


class Highlight(NamedTuple):
    start: int
    end: int
    style: Style


def highlights(source: Source) -> Iterator[Highlight]:
    """Yield spans that cover the whole text, in order."""
    tokens, names = lexer.tokenize(source.text), _plain_words(source)
    position = 0
    for index, token in enumerate(tokens):
        for gap in BETWEEN_TOKENS.finditer(source.text, position, token.start):
            yield Highlight(gap.start(), gap.end(), "space" if gap["space"] else "comment")
        if token.kind != lexer.END:
            yield Highlight(token.start, token.end, _style(token, tokens[index + 1], names))
        position = token.end


def _plain_words(source: Source) -> dict[int, Style]:
    """Return, by offset, the styles that the tree decides. A soft keyword, for one, may be a name or a label."""
    words: dict[int, Style] = {}
    for node in tree.walk(parse(source).body):
        if isinstance(node, tree.Entry) and node.name:
            words[node.name.span.start] = "label"
        elif isinstance(node, tree.Index) and node.key.span.text.isidentifier():
            if isinstance(node.key, tree.Literal):
                words[node.key.span.start] = "label"
        elif isinstance(node, tree.Call) and isinstance(node.callee, tree.Name):
            words[node.callee.span.start] = "builtin" if node.callee.text in builtins() else "function"
        elif isinstance(node, tree.NamedBlock):
            words[node.name.span.start] = "keyword"
        elif isinstance(node, tree.Name | tree.Word):
            words.setdefault(node.span.start, "name")
    return words


def _style(token: Token, following: Token, words: dict[int, Style]) -> Style:
    if token.kind != lexer.NAME and token.kind not in lexer.RESERVED:
        return STYLES.get(token.kind, "operator")
    is_keyword = token.text in lexer.SOFT_KEYWORDS or token.text in lexer.EVENT_BLOCKS
    style = words.get(token.start) or STYLES.get(token.kind) or ("keyword" if is_keyword else "name")
    if style != "name":
        return style
    builtin = builtins().get(token.text)
    if following.kind == "(" and not following.starts_line:
        return "builtin" if builtin else "function"
    return "constant" if builtin and not builtin.is_callable else "name"
