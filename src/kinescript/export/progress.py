"""Reports an export's progress to a callback or a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Progress: TypeAlias = Callable[[int, int], object]
"""A callback for the frames done and their total. It runs on the thread that called `render`, and may raise to cancel.
"""


@contextmanager
def reporting(progress: Progress | bool | None, label: str, total: int, unit: str = "frames") -> Iterator[Progress]:
    """Yield the caller's callback, or for `True` one that draws a bar on a terminal, or else one that does nothing."""
    if callable(progress):
        yield progress
    elif progress and total > 1 and sys.stderr is not None and sys.stderr.isatty():
        with _bar(label, total, unit) as advance:
            yield advance
    else:
        yield lambda done, total: None


@contextmanager
def _bar(label: str, total: int, unit: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn(unit),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=8) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done, _: bar.update(task, completed=done)
