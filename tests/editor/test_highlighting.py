import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Error, Keyword, Name, Number, String

from kinescript.syntax.lexer import EVENT_BLOCKS, RESERVED, SOFT_KEYWORDS

HERE = Path(__file__).parent
GRAMMAR = HERE.parents[1] / "editors/vscode/kinescript.tmLanguage.json"
KEYWORDS = {*RESERVED, *SOFT_KEYWORDS, *EVENT_BLOCKS}


@pytest.fixture(scope="module")
def lexer():
    return get_lexer_by_name("kine")


def test_pygments_finds_the_lexer_by_a_file_name():
    assert get_lexer_for_filename("a.kine").name == "Kinescript"


def test_every_construct_is_coloured(lexer):
    tokens = set(lexer.get_tokens((HERE / "every_construct.kine").read_text(encoding="utf-8")))
    assert Error not in dict(tokens)
    assert tokens >= {
        (Comment, "/* A comment. */"),
        (Keyword, "on_frame"),
        (Keyword, "key"),
        (Keyword, "next"),
        (Number, "1.5e3"),
        (String, " // b"),
        (String, r"\(raw)"),
        (Name.Builtin, "centered"),
        (String.Symbol, "#some"),
        (Name.Builtin, "draw::circle"),
        (Name.Constant, "$TIME_SEC"),
        (Name.Attribute, "radius"),
        (Name, "größe"),
    }


def test_a_keyword_is_one_only_in_its_construct(lexer):
    tokens = lexer.get_tokens("let step = {in: 2}.in\nfor i in 0..step step step { }")
    assert [word for kind, word in tokens if kind is Keyword] == ["let", "for", "in", "step"]


@settings(derandomize=True, deadline=None)
@given(strategies.text('"\\(){}/*\n ar1.:#😀'))
def test_no_text_is_lost(lexer, text):
    assert "".join(piece for *_, piece in lexer.get_tokens_unprocessed(text)) == text


def test_pygments_knows_every_keyword(lexer):
    assert [word for word in KEYWORDS if next(lexer.get_tokens(f"{word} ,"))[0] not in Keyword] == []


def test_the_textmate_grammar_has_exactly_the_keywords():
    rules = json.loads(GRAMMAR.read_text())["repository"]["keywords"]["patterns"]
    assert {word for rule in rules for word in re.search(r"\(([a-z_|]+)\)", rule["match"])[1].split("|")} == KEYWORDS
