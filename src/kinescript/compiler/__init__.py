"""Tree to Python code: resolve names, find effects, give sites their keys, and emit."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kinescript.compiler.builder import ANY
from kinescript.compiler.effects import Effects
from kinescript.compiler.emitter import Emitter
from kinescript.compiler.globals import order_definitions
from kinescript.compiler.keys import assign_keys
from kinescript.compiler.loader import analyse
from kinescript.compiler.model import Analysis, Symbol
from kinescript.diagnostics import ScriptError, Source
from kinescript.runtime.host import Host
from kinescript.runtime.program import Mark, Program

ATTEMPTS_AT_KINDS = 3


def check(source: Source, folder: Path | None = None, allow: Iterable[str | Path] = ()) -> list[ScriptError]:
    """Every compile error, in source order."""
    analysis = analyse(source, Host(folder, allow))
    _emit(analysis, ())
    return _in_order(analysis.errors)


def compile_program(source: Source, host: Host, previous: Sequence[Mark] = ()) -> Program:
    """`previous` is the marks of the program that this is a live edit of."""
    with _collector_paused():
        analysis = analyse(source, host)
        emitter = _emit(analysis, previous)
        if emitter is None or analysis.errors:
            raise _in_order(analysis.errors)[0]
        return emitter.program(dict(host.opened))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes many small objects and frees none, which Python's collector would keep looking through."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _emit(analysis: Analysis, previous: Sequence[Mark]) -> Emitter | None:
    """Emit until no assignment widens the kind of a variable."""
    if analysis.errors:
        return None
    ordered = order_definitions(analysis)
    effects = Effects(analysis)
    marks = assign_keys(analysis, effects, previous)
    kinds: dict[Symbol, type] = {}
    attempts = 0
    while not analysis.errors:
        emitter = Emitter(analysis, effects, marks, kinds)
        try:
            emitter.emit_program(ordered)
        except ScriptError as too_large:
            emitter.errors.append(too_large)
        analysis.errors += emitter.errors
        if not emitter.widened:
            return emitter
        attempts += 1
        if attempts == ATTEMPTS_AT_KINDS:
            kinds = {symbol: ANY for symbol in kinds if symbol.is_assigned}
    return None


def _in_order(errors: list[ScriptError]) -> list[ScriptError]:
    files = list(dict.fromkeys(error.file for error in errors))
    return sorted(errors, key=lambda error: (files.index(error.file), error.span.start))
