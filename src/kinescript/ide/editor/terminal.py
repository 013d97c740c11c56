"""Formats the reference as plain text, for `kine doc`."""

import textwrap

from kinescript.base.diagnostics import Fault, Source, did_you_mean
from kinescript.compiler.analysis import kit
from kinescript.ide.editor.entries import Entry, entry_of
from kinescript.ide.editor.modules import documented, kit_entries, kit_summary
from kinescript.ide.editor.reference import subjects
from kinescript.library.registry import builtins, refusal

WIDTH = 100
NO_BREAK = "\xa0"


def contents() -> str:
    rows = [(each.key, f"{each.title}: {', '.join(b.name for b in each.builtins)}") for each in subjects()]
    rows += [(path, kit_summary(path)) for path in kit.paths()]
    return (
        f"{_table(rows, max_lines=1)}\n\n`kine doc SUBJECT` lists a subject, and `kine doc NAME` explains a built-in."
    )


def look_up(name: str) -> str:
    """Return a built-in's entry, or list the built-ins of a subject, of a namespace or with an unqualified name."""
    known, word = builtins(), name.removesuffix("()").removesuffix("::")
    named = known.get(word) or known.get(f"${word}")  # A shell makes `$` awkward to type.
    subject = next((each.builtins for each in subjects() if word.lower() in (each.key, each.title.lower())), [])
    family = list(dict.fromkeys(builtin for key, builtin in known.items() if f"::{word}::" in f"::{key}::"))
    if named and not name.endswith("::"):
        others = [builtin.name for builtin in dict.fromkeys(subject + family) if builtin.name != named.name]
        see_also = [_wrapped(f"See also: {', '.join(others)}", "")] if others else []
        return "\n\n".join([*(_entry(entry_of(form)) for form in (named, named.overload) if form), *see_also])
    if found := subject or family:
        return _entry(entry_of(found[0])) if len(found) == 1 else _list([entry_of(each) for each in found])
    in_kit = {entry.name: entry for path in kit.paths() for entry in kit_entries(path)}
    if entries := [entry for key, entry in in_kit.items() if f"::{word.removeprefix(kit.PREFIX)}::" in f"::{key}::"]:
        return _entry(entries[0]) if len(entries) == 1 else _list(entries)
    if reason := refusal(word):
        raise Fault(f"`{word}` is not supported", reason)
    hint = did_you_mean(word, [*known, *in_kit, *(each.key for each in subjects())]) or _close_last_name(word)
    raise Fault(f"there is no built-in `{word}`", hint or "`kine doc` lists the subjects")


def _close_last_name(word: str) -> str | None:
    return did_you_mean(word, {name.rpartition("::")[2] for name in builtins()})


def of_file(source: Source) -> str:
    """Return the entries that a script's own doc comments make."""
    entries = (_entry(entry_of(symbol)) for symbol in documented(source).values())
    return "\n\n\n".join(entries) or f"{source.name} has no doc comments."


def _list(found: list[Entry]) -> str:
    return _table([(entry.name, entry.doc.partition("\n\n")[0]) for entry in found], max_lines=1)


def _entry(entry: Entry) -> str:
    title = entry.title.replace(": ", f":{NO_BREAK}") + (f" -> {entry.gives}" if entry.gives else "")
    parts = [
        textwrap.fill(title, WIDTH, subsequent_indent="    ").replace(NO_BREAK, " "),
        *(_wrapped(paragraph) for paragraph in entry.doc.split("\n\n")),
        _table([(argument.name, argument.summary) for argument in entry.arguments if argument.summary]),
        _wrapped(f"Also called {', '.join(entry.aliases)}.") if entry.aliases else "",
        f"Example:\n{textwrap.indent(entry.example, '  ')}" if entry.example else "",
    ]
    return "\n\n".join(filter(None, parts))


def _wrapped(text: str, indent: str = "  ") -> str:
    return textwrap.fill(text, WIDTH, initial_indent=indent, subsequent_indent="  ")


def _table(rows: list[tuple[str, str]], max_lines: int | None = None) -> str:
    margin = max((len(name) for name, _ in rows), default=0) + 4
    wrapper = textwrap.TextWrapper(WIDTH, subsequent_indent=" " * margin, max_lines=max_lines, placeholder=" ...")
    return "\n".join(wrapper.fill(f"  {name}".ljust(margin) + text) for name, text in rows)
