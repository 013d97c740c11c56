"""Reads doc comments: the `//` lines directly above a declaration.

A line such as "- `name`: text" describes a parameter, and all that follows the line "Example:" is an example.
"""

import re
from textwrap import dedent
from typing import NamedTuple

from kinescript.base.diagnostics import Span

_PARAMETER = re.compile(r"^- `(\w+)`: (.*(?:\n  +.*)*)\n?", re.MULTILINE)
_EXAMPLE = re.compile(r"^Example:$", re.MULTILINE)


class DocComment(NamedTuple):
    text: str
    parameters: dict[str, str]
    example: str


def doc_comment_above(span: Span) -> DocComment:
    lines: list[str] = []
    for number in range(span.source.position(span.start)[0] - 1, 0, -1):
        line = span.source.line(number).strip()
        if not line.startswith("//"):
            break
        lines.append(line.lstrip("/"))
    text, *example = _EXAMPLE.split(dedent("\n".join(reversed(lines))), maxsplit=1)
    parameters = {name: " ".join(doc.split()) for name, doc in _PARAMETER.findall(text)}
    return DocComment(_PARAMETER.sub("", text).strip(), parameters, dedent("".join(example)).strip())
