"""Tells a caller, or a terminal, how far an export is."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Progress: TypeAlias = Callable[[int, int], object]
"""Called with the frames done and their total, on the thread that called `render`. Raising cancels the export."""


@contextmanager
def reporting(progress: Progress | bool | None, label: str, total: int) -> Iterator[Progress]:
    """The caller's function; for `True` a bar, if there is a terminal to show it; else one that does nothing."""
    if callable(progress):
        yield progress
    elif progress and total > 1 and sys.stderr is not None and sys.stderr.isatty():
        with _bar(label, total) as advance:
            yield advance
    else:
        yield lambda done, total: None


@contextmanager
def _bar(label: str, total: int) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("frames"),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=8) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done, _: bar.update(task, completed=done)
