"""Strings may span lines, so a missing quote once was blamed on whichever later line the parser failed at."""

import pytest

from kinescript.base.diagnostics import Source
from kinescript.compiler import check

LINES = [
    'canvas { background: "#101010" }',
    'let names = ["Ada", "Grace"]  // Two "names".',
    'for name in names { show("hello, \\(name)!") }',
    'if names[0] == "Ada" {',
    '    draw text("a \\"quoted\\" word", color: "teal")',
    "}",
    'show("http://example.org")',
    'show("the end")',
]
POEM = 'let poem = "roses\nare red"\n'


@pytest.mark.parametrize("before", ["", POEM])
@pytest.mark.parametrize("line", [number for number, text in enumerate(LINES) if '"' in text])
def test_the_line_that_lacks_the_quote_is_blamed(line, before):
    code, comment, rest = LINES[line].partition("  //")
    broken = "".join(code.rsplit('"', 1)) + comment + rest.replace('"', "")
    errors = check(Source(before + "\n".join([*LINES[:line], broken, *LINES[line + 1 :], ""])), None)
    assert [(error.line, error.message) for error in errors] == [
        (before.count("\n") + line + 1, 'this `"` is never closed')
    ]


def test_a_string_that_spans_lines_is_not_blamed_for_another_mistake():
    assert [error.line for error in check(Source(f'{POEM}show("a" +)\nshow("b")\n'), None)] == [3]
