"""Generates the reference page from the built-ins' declarations and the kit's doc comments."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from kinescript.compiler.analysis import kit
from kinescript.ide.editor.entries import Argument, Entry, entry_of
from kinescript.ide.editor.modules import kit_entries, kit_summary
from kinescript.library.registry import Builtin, Role, all_forms
from kinescript.runtime.values.css import format_color
from kinescript.runtime.values.model import Color

FIRST_SUBJECTS = (
    "shapes", "text", "colors", "images", "paths", "transforms", "boxes", "groups", "effects",
    "clocks", "animation", "curves", "handlers", "devices", "audio", "maths", "noise", "arrays", "strings",
)  # fmt: skip
"""The reference lists these subjects first: what is drawn, how it moves, and what drives it."""
SHARED_BY = 3
"""A parameter that at least this many built-ins of a subject have is described once."""

INTRODUCTION = """\
# Reference

<!-- Made from the declarations in src/kinescript/library/ and std/ by `kine doc --markdown > docs/reference.md`. -->

Every built-in, and then the [standard kit](kit.md). `kine doc NAME` prints one entry in a terminal.

In a signature, `radius: 50` is a parameter with its default, `color?` one that may be left out, and a bare name one
that must be given. Arguments go by position, then by name. Wherever a colour is wanted, a CSS string such as
`"#ff8800"` will do. In an example, `// expect:` says what `show` reports."""


@dataclass(frozen=True)
class Subject:
    key: str
    """The name of the library module that declares the built-ins."""
    title: str
    doc: str
    builtins: list[Builtin]


def subjects() -> list[Subject]:
    found: dict[str, Subject] = {}
    for builtin in all_forms():
        module = sys.modules[builtin.function.__module__]
        key, doc = module.__name__.rpartition(".")[2], (module.__doc__ or "").partition("\n")[2].strip()
        found.setdefault(key, Subject(key, builtin.subject, doc, [])).builtins.append(builtin)
    return [found[key] for key in dict.fromkeys((*FIRST_SUBJECTS, *sorted(found)))]


def markdown() -> str:
    titles = [*(subject.title for subject in subjects()), *kit.paths()]
    parts = [INTRODUCTION, " · ".join(f"[{title}](#{anchor(title)})" for title in titles)]
    for subject in subjects():
        parts += _section(subject)
    for path in kit.paths():
        parts += [f"## {path}", kit_summary(path), *_entries(kit_entries(path))]
    return "\n\n".join(parts) + "\n"


def anchor(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def _section(subject: Subject) -> Iterator[str]:
    yield f"## {subject.title}"
    if subject.doc:
        yield subject.doc
    colours = [
        each for each in subject.builtins if each.role is Role.VALUE and each.returns is Color and each.is_constant
    ]
    yield from _entries([entry_of(builtin) for builtin in subject.builtins if builtin not in colours])
    if colours:
        yield "### Named colours"
        yield ", ".join(map(_swatch, colours)) + "."


def _entries(entries: list[Entry]) -> Iterator[str]:
    if shared := _shared(entries):
        yield "These parameters mean the same wherever an entry does not describe them:"
        yield "\n".join(map(_bullet, shared.values()))
    for name, forms in groupby(entries, key=lambda entry: entry.name):
        yield f"### `{name}`"
        for entry in forms:
            yield from _entry(entry, shared)


def _shared(entries: list[Entry]) -> dict[str, Argument]:
    arguments = [argument for entry in entries for argument in entry.arguments if argument.doc]
    counts = Counter(map(_bullet, arguments))
    shared: dict[str, Argument] = {}
    for argument in arguments:
        if counts[_bullet(argument)] >= SHARED_BY:
            shared.setdefault(argument.name, argument)
    return shared


def _entry(entry: Entry, shared: dict[str, Argument]) -> Iterator[str]:
    stated = set(map(_bullet, shared.values()))
    bullets = [bullet for bullet in (_bullet(each) for each in entry.arguments if each.doc) if bullet not in stated]
    is_short = "\n" not in entry.example and "`" not in entry.example
    if is_short:
        bullets.append(f"- Example: `{entry.example}`")
    yield " ".join(filter(None, (_opening(entry), entry.doc)))
    if bullets:
        yield "\n".join(bullets)
    if not is_short:
        yield f"```kine\n{entry.example}\n```"


def _opening(entry: Entry) -> str:
    if entry.title == entry.name:
        return ""
    also = f" (also {', '.join(f'`{alias}`' for alias in entry.aliases)})" if entry.aliases else ""
    return f"`{entry.title}`{also}{f' → {entry.gives}' if entry.gives else ''}."


def _bullet(argument: Argument) -> str:
    accepts = f" ({argument.accepts})" if argument.accepts else ""
    return f"- `{argument.name}`{accepts}: {argument.doc}"


def _swatch(colour: Builtin) -> str:
    return f"{' or '.join(f'`{name}`' for name in colour.names)} ({format_color(colour.function())})"
