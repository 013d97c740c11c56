"""Lists what a module of the standard kit, or a file of the user's, documents."""

from dataclasses import replace
from functools import cache
from itertools import takewhile

from kinescript.base.diagnostics import Source
from kinescript.compiler.analysis import kit
from kinescript.compiler.analysis.model import Body, Symbol
from kinescript.ide.editor.entries import Entry, entry_of
from kinescript.syntax import tree
from kinescript.syntax.parser import parse


def documented(source: Source) -> dict[str, Symbol]:
    """Return the top-level names that have a doc comment and do not start with an underscore."""
    block = parse(source).body
    main = Body("main", "the script", block, None, source.name)
    declarations = (each for each in block.statements if isinstance(each, tree.Declaration))
    symbols = (Symbol(each.name, each.keyword, main, each) for each in declarations)
    return {symbol.name: symbol for symbol in symbols if not symbol.name.startswith("_") and entry_of(symbol).doc}


@cache
def kit_symbols(path: str) -> dict[str, Symbol]:
    """Return all of a kit module's public names. An analysis has only those that its script uses."""
    return documented(kit.source_of(path))


def kit_summary(path: str) -> str:
    """Return the comment with which a kit module opens."""
    lines = takewhile(lambda line: line.startswith("///"), kit.source_of(path).text.split("\n"))
    return "\n".join(line.removeprefix("///").strip() for line in lines)


def kit_entries(path: str) -> list[Entry]:
    """Return a kit module's entries, named as they are after the usual import."""
    entries, alias = [], path.removeprefix(kit.PREFIX)
    for name, symbol in kit_symbols(path).items():
        entry = entry_of(symbol)
        keyword, _, title = entry.title.partition(" ")
        gives = "a drawable" if keyword == "drawable" else ""
        entries.append(replace(entry, name=f"{alias}::{name}", title=f"{alias}::{title}", gives=gives))
    return entries
