"""The compiler, from a script's syntax tree to a Python module.

`analysis` finds what each name means and what each function may do, and `emit` then writes the Python. The result is a
`runtime.program.Program`, which also tells the JIT which regions it may compile.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kinescript.base.collector import collector_paused
from kinescript.base.diagnostics import ScriptError, Source
from kinescript.compiler.analysis.effects import Effects
from kinescript.compiler.analysis.globals import order_definitions
from kinescript.compiler.analysis.keys import assign_keys
from kinescript.compiler.analysis.loader import analyse
from kinescript.compiler.analysis.model import Analysis
from kinescript.compiler.analysis.reuse import drop_stale_summaries
from kinescript.compiler.analysis.timers import timer_traits
from kinescript.compiler.analysis.updates import find_updates
from kinescript.compiler.emit.program import EmittedModule, emit_module
from kinescript.compiler.linker import link
from kinescript.runtime.host import Host
from kinescript.runtime.program import KeyedSite, Program


class Review(NamedTuple):
    errors: list[ScriptError]
    remarks: list[ScriptError]
    """What is valid, but probably not what was meant."""


def review(source: Source, folder: Path | None = None, allow: Iterable[str | Path] = ()) -> Review:
    """Return every compile error and remark, in source order."""
    with _analysed(source, Host(folder, allow)) as analysis:
        _emit(analysis, ())
    return Review(_in_order(analysis.errors), _in_order(analysis.remarks))


def check(source: Source, folder: Path | None = None, allow: Iterable[str | Path] = ()) -> list[ScriptError]:
    return review(source, folder, allow).errors


def compile_program(source: Source, host: Host, previous: Sequence[KeyedSite] = (), locate: bool = False) -> Program:
    """Compile a script, or raise its first error. In a live edit, `previous` is the old program's sites."""
    with _analysed(source, host) as analysis:
        module = _emit(analysis, previous, locate)
        if module is None or analysis.errors:
            raise _in_order(analysis.errors)[0]
        return link(module, dict(host.opened))


@contextmanager
def _analysed(source: Source, host: Host) -> Iterator[Analysis]:
    with collector_paused():
        analysis = analyse(source, host)
        try:
            yield analysis
        finally:
            analysis.lease.release()


def _emit(analysis: Analysis, previous: Sequence[KeyedSite], locate: bool = False) -> EmittedModule | None:
    """Finish the analysis and emit, unless there are errors. New errors are added to `analysis.errors`."""
    if analysis.errors:
        return None
    drop_stale_summaries(analysis)
    definitions = order_definitions(analysis)
    effects = Effects(analysis, locate)
    find_updates(analysis, effects.recursive)
    if "film" in effects.program:
        from kinescript.compiler.analysis.film import analyse_film

        analyse_film(analysis)
        previous = ()  # A film inherits no state from before an edit, so it needs no identities either.
    elif not effects.program.isdisjoint({"slot", "write"}):
        effects.program |= timer_traits(analysis, effects)
    return emit_module(analysis, effects, assign_keys(analysis, effects, previous), definitions)


def _in_order(errors: list[ScriptError]) -> list[ScriptError]:
    files = list(dict.fromkeys(error.file for error in errors))
    return sorted(errors, key=lambda error: (files.index(error.file), error.span.start))
