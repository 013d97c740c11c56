"""Finds the modules of the standard kit, and cuts each down to the declarations that a program uses.

The cut is made on the text, so what is imported and not used is never even parsed. That relies on the kit's layout:
each declaration starts in the first column, and no line inside one starts there with a keyword.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kinescript.base.diagnostics import Fault, Source

FOLDER = Path(__file__).parents[2] / "std"
PREFIX = "std/"

_DECLARATION = re.compile(r"^(?://.*\n)*(?:fn|drawable|let) (\w+)", re.MULTILINE)
_IMPORT = re.compile(r'^import "(std/\w+)" as (\w+)', re.MULTILINE)
_COMMENT = re.compile(r"^ *//.*", re.MULTILINE)
_NAME = re.compile(r"(?<![\w#])(?<!\w\.)\w+(?:::\w+)*(?!\w|: )|(?<=\? )\w+(?:::\w+)*")
"""This finds every use of a name, and leaves out most fields, tags and named arguments."""

Member = tuple[str, str]
"""A module's path, such as "std/plot", and the name of one of its declarations."""


class _Module(NamedTuple):
    header: str
    imports: dict[str, str]
    declarations: dict[str, str]
    """The text of each declaration, from the comment above it up to the next one."""


def is_kit(path: str) -> bool:
    """Say whether an import's path means the kit. One with an extension means a file of the user's."""
    return path.startswith(PREFIX) and "." not in path


@cache
def paths() -> tuple[str, ...]:
    return tuple(sorted(PREFIX + file.stem for file in FOLDER.glob("*.kine")))


@cache
def _module(path: str) -> _Module:
    text = (FOLDER / f"{path.removeprefix(PREFIX)}.kine").read_text(encoding="utf-8")
    found = list(_DECLARATION.finditer(text))
    header, ends = text[: found[0].start()], [*(each.start() for each in found[1:]), len(text)]
    imports = {alias: imported for imported, alias in _IMPORT.findall(header)}
    return _Module(header, imports, {each[1]: text[each.start() : end] for each, end in zip(found, ends, strict=True)})


@cache
def _uses(member: Member) -> frozenset[Member]:
    path, name = member
    module, found = _module(path), set()
    for word in set(_NAME.findall(_COMMENT.sub("", module.declarations[name]))):
        alias, _, rest = word.partition("::")
        found.add((module.imports[alias], rest) if rest and alias in module.imports else (path, word))
    return frozenset(each for each in found if each[1] in _module(each[0]).declarations)


def members_used(text: str, path: str, alias: str) -> set[Member]:
    """Return all that a file needs because it imports a module. A name that the module lacks needs all, for a hint."""
    if path not in paths():
        return set()
    names = set(re.findall(rf"\b{re.escape(alias)}::(\w+)", text))
    declared = _module(path).declarations.keys()
    found = {(path, name) for name in (names if names <= declared else declared)}
    pending = [*found]
    while pending:
        new = _uses(pending.pop()) - found
        found |= new
        pending += new
    return found


def source_of(path: str, members: set[Member] | None = None) -> Source:
    """Return a module's text. Given `members`, other declarations are blanked, which moves no line."""
    if path not in paths():
        raise Fault(f'the standard kit has no module "{path}"', f"it has {', '.join(paths())}")
    module = _module(path)
    texts = (
        text if members is None or (path, name) in members else "\n" * text.count("\n")
        for name, text in module.declarations.items()
    )
    return Source(module.header + "".join(texts), f"{path}.kine", is_kit=True)
