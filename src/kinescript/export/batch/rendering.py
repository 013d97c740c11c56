"""`render_each`, which checks every row and then renders them, in this process or shared among workers."""

import os
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Unpack, cast

from kinescript.base.diagnostics import ScriptError, did_you_mean
from kinescript.export.batch.names import FIELD, file_names
from kinescript.export.batch.rows import Row, Rows, read_rows
from kinescript.export.errors import ExportError
from kinescript.export.options import Rendered, RenderOptions
from kinescript.export.progress import reporting
from kinescript.export.rendering import play_options, render, resolve_format
from kinescript.export.workers.dispatcher import POLL_SECONDS, pickled
from kinescript.export.workers.processes import LocalProcesses
from kinescript.machine.threads import core_count
from kinescript.playback.player import Player
from kinescript.playback.script import CompiledScript
from kinescript.runtime.settings import PlayOptions, whole

Task = tuple[str, dict[str, Any]]
"""A row's file, and the options to render it with."""


@dataclass(frozen=True)
class RowResult:
    """What came of one row: either `rendered` or `error` is None."""

    place: str
    path: Path
    rendered: Rendered | None
    error: Exception | None


def render_each(
    sketch: CompiledScript, rows: Rows, pattern: str | os.PathLike[str], **options: Unpack[RenderOptions]
) -> list[RowResult]:
    """Render once for each row, whose columns set params and fill the `{column}` fields of `pattern`.

    A row that does not fit the params or the pattern raises ValueError before anything is written. One that fails
    later is reported in its result, and the rest go on. `workers` share the rows, and `progress` counts them.
    """
    pattern, table = os.fspath(pattern), read_rows(rows)
    if not table:
        raise ValueError("the batch has no rows")
    paths = file_names(pattern, table)
    for path in paths:
        if not path.endswith(("/", os.sep)):
            resolve_format(Path(path), options)
    shared: dict[str, Any] = {**options, "progress": None, "clock": options.get("clock") or datetime.now()}
    if isinstance(shared.get("events"), Iterator):
        shared["events"] = list(shared["events"])
    workers = 1
    if options.get("executor") is None and options.get("cluster") is None:
        workers = whole(shared.pop("workers", None) or 1, "workers")
    notes = _unused_columns(sketch, table, pattern)
    tasks = [(path, shared | {"params": _params(sketch, row, shared)}) for path, row in zip(paths, table, strict=True)]

    with reporting(options.get("progress"), Path(pattern).name, len(tasks), "rows") as advance:
        if workers > 1 and len(tasks) > 1:
            outcomes = _on_workers(sketch, tasks, workers, lambda done: advance(done, len(tasks)))
        else:
            outcomes = []
            for task in tasks:
                outcomes.append(_render_row(sketch, task))
                advance(len(outcomes), len(tasks))
    results = []
    for row, path, outcome in zip(table, paths, outcomes, strict=True):
        if isinstance(outcome, Rendered):
            outcome.warnings.extend(notes)
            results.append(RowResult(row.place, Path(path), outcome, None))
        else:
            results.append(RowResult(row.place, Path(path), None, outcome))
    return results


def _param_names(sketch: CompiledScript) -> list[str]:
    return [definition.name for definition in sketch.program.definitions if definition.kind == "param"]


def _unused_columns(sketch: CompiledScript, table: list[Row], pattern: str) -> list[str]:
    """Return a warning for each column that does nothing. One that looks like a param's misspelt name is an error."""
    columns, params = dict.fromkeys(name for row in table for name in row.cells), _param_names(sketch)
    unset = {param.casefold(): param for param in params if param not in columns}
    notes = []
    for column in (name for name in columns if name not in params):
        if column.casefold() in unset:
            raise ValueError(f"the script has no param `{column}`: name the column `{unset[column.casefold()]}`")
        if column not in FIELD.findall(pattern):
            hint = did_you_mean(column, unset.values())
            notes.append(f"the column `{column}` sets no param" + (f": {hint}" if hint else ""))
    return notes


def _params(sketch: CompiledScript, row: Row, options: dict[str, Any]) -> dict[str, Any]:
    """Return a row's params over the shared ones, once a player has accepted them."""
    names = _param_names(sketch)
    own = {name: value for name, value in row.values.items() if name in names and value is not None}
    params = {**(options.get("params") or {}), **own}
    try:
        with suppress(ScriptError):  # Rendering the row will meet it again, and report it as that row's failure.
            Player(sketch, cast(PlayOptions, play_options(cast(RenderOptions, options)) | {"params": params}))
    except (TypeError, ValueError) as error:
        if "param" not in str(error):
            raise
        raise ValueError(f"{row.place}: {error}") from None
    return params


def _render_row(sketch: CompiledScript, task: Task) -> Rendered | Exception:
    path, options = task
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        return render(sketch, path, **options)
    except (ScriptError, OSError, ValueError) as error:
        return error


def _on_workers(
    sketch: CompiledScript, tasks: list[Task], workers: int, advance: Callable[[int], object]
) -> list[Rendered | Exception]:
    script, threads = pickled(sketch), max(1, core_count() // workers)
    with LocalProcesses(workers) as executor:
        futures = [
            executor.submit(_render_sent_row, script, (path, options | {"threads": options.get("threads") or threads}))
            for path, options in tasks
        ]
        outcomes: list[Rendered | Exception] = []
        for future in futures:
            while not wait([future], POLL_SECONDS).done:
                advance(len(outcomes))
            try:
                outcomes.append(future.result())
            except BrokenExecutor as error:
                outcomes.append(ExportError(f"the worker was lost: {error}"))
            except (ScriptError, OSError, ValueError) as error:  # The executor raises an error that a task returns.
                outcomes.append(error)
            advance(len(outcomes))
        return outcomes


_unpickled_script = lru_cache(maxsize=1)(pickle.loads)


def _render_sent_row(script: bytes, task: Task) -> Rendered | Exception:
    return _render_row(_unpickled_script(script), task)
