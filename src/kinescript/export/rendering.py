"""`render`: from a sketch and a file name to a finished file."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, get_args

from kinescript.export import timeline
from kinescript.export.errors import ExportError
from kinescript.export.formats import FORMATS, SHEET, Format, format_of, listed
from kinescript.export.output import FRAME_NUMBER, Output
from kinescript.export.pipeline import hand_over
from kinescript.export.progress import Progress, reporting
from kinescript.export.writer import Clip, Quality, Writer
from kinescript.threads import core_count

if TYPE_CHECKING:
    from kinescript.player import Player, PlayOptions
    from kinescript.sketch import Sketch

SHEET_TILES = 12


@dataclass(frozen=True)
class Rendered:
    """A finished export."""

    path: Path
    """The file; for a sequence, the pattern of its names."""
    frames: int
    warnings: list[str]


def render(
    sketch: "Sketch",
    path: str | os.PathLike[str],
    *,
    start: float | None = None,
    at: float | None = None,
    quality: Quality = "medium",
    sheet: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    cluster: str | None = None,
    progress: Progress | bool | None = None,
    **play_options: Unpack["PlayOptions"],
) -> Rendered:
    """Write a video, a still or a sequence of stills, in the format that the extension of `path` names.

    Args:
        sketch: What to draw.
        path: Where to. It is replaced only once the new output is whole. `name_%04d.png` is a sequence.
        start: Seconds at which an excerpt begins. `duration` is then its length, and leaves `$DURATION` alone.
        at: Seconds at which a still is taken.
        quality: "low", "medium" or "high".
        sheet: Make a PNG of labelled thumbnails from across the piece.
        workers: How many local processes draw and encode. With `executor`, how many workers that has.
        executor: Runs the chunks, in place of local processes. It is left open.
        cluster: The address of a Dask scheduler to run the chunks on.
        progress: A function of the frames done and their total, which may raise to cancel; or `True` for a
            bar on a terminal.
        play_options: As for `Sketch.play`.

    Raises:
        ScriptError: The script failed.
        ExportError: The output could not be written, or the workers could not be used.
        ValueError: The options do not fit each other or the format.
    """
    path = Path(path)
    format = format_of(path)
    numbered = format.still and not sheet and FRAME_NUMBER.search(path.name) is not None
    still = format.still and not sheet and not numbered
    _check(format, still, start, at, quality, sheet, bool(play_options.get("transparent")))
    _check_workers(workers, executor, cluster)
    if sheet:
        format = SHEET

    options: dict[str, Any] = dict(play_options)
    length = options.pop("duration", None) if start is not None else None
    player, notes = _play(sketch, format, options)
    settings = player.settings
    frames, duration = timeline.moment(player, at or 0) if still else timeline.excerpt(player, start, length)
    alpha = format.alpha and (settings.transparent or settings.background[3] < 1)
    size = settings.pixel_width, settings.pixel_height
    threads = options.get("threads") or core_count()
    clip = Clip(frames, settings.fps, duration, *size, alpha, quality, settings.audio, threads)
    chosen = _spread(frames, SHEET_TILES) if sheet else frames

    output = Output(path, frames, numbered)
    with output.staging(), reporting(progress, path.name, len(chosen)) as advance:
        writer = format.load()(clip, player)
        notes += writer.notes()
        if notes and options.get("strict"):
            raise ExportError(notes[0])
        if still or sheet or (executor is None and cluster is None and (workers or 1) == 1):
            _render_here(writer, chosen, output, advance)
        else:
            pool = _pool(workers, executor, cluster, options)
            notes += _render_on(pool, sketch, writer, options, format, output, advance)
        output.spare([*player.host.opened.values(), *filter(None, [settings.audio])])
    return Rendered(path, len(chosen), list(dict.fromkeys([*player.host.warnings, *notes])))


def _check(
    format: Format, still: bool, start: float | None, at: float | None, quality: str, sheet: bool, transparent: bool
) -> None:
    if quality not in get_args(Quality):
        raise ValueError(f"`quality` must be {listed(list(get_args(Quality)))}, not {quality!r}")
    if transparent and not format.alpha:
        able = [f"{each.name} ({suffix})" for suffix, each in FORMATS.items() if each.alpha]
        raise ValueError(f"{format.name} cannot be transparent: use {listed(able)}")
    if sheet and format is not FORMATS[".png"]:
        raise ValueError("a contact sheet is a PNG: end its name in .png")
    if at is not None and not still:
        raise ValueError("`at` picks the moment of a still; for an excerpt, use `start` and `duration`")
    if start is not None and still:
        raise ValueError("a still has no `start`: pick its moment with `at`, or name a sequence, as in frame_%04d.png")


def _check_workers(workers: int | None, executor: Executor | None, cluster: str | None) -> None:
    if workers is not None and (type(workers) is not int or workers < 1):
        raise ValueError(f"`workers` must be a whole number of at least 1, not {workers!r}")
    if cluster is not None and (workers is not None or executor is not None):
        raise ValueError("a `cluster` brings its own workers: leave out `workers` and `executor`")


def _play(sketch: "Sketch", format: Format, options: dict[str, Any]) -> tuple["Player", list[str]]:
    """A player at a rate that the format can hold, which `options` is changed to say."""
    if isinstance(options.get("events"), Iterator):
        options["events"] = list(options["events"])
    player = sketch.play(**options)
    if format.max_fps is None or player.settings.fps <= format.max_fps:
        return player, []
    asked, options["fps"] = options.get("fps"), format.max_fps
    note = f"{format.name} holds at most {format.max_fps} frames a second, so that is its rate"
    return sketch.play(**options), [] if asked is None else [note]


def _spread(frames: range, count: int) -> list[int]:
    """Evenly spaced frames, with the first and the last."""
    return sorted({frames[round(k * (len(frames) - 1) / (count - 1))] for k in range(count)})


def _render_here(writer: Writer[Any], frames: range | list[int], output: Output, advance: Progress) -> None:
    def pictures() -> Iterator[Any]:
        last = 0
        for done, index in enumerate(frames):
            yield writer.capture(timeline.run_to(writer.player, last, index, partial(advance, done, len(frames))))
            last = index
            advance(done + 1, len(frames))

    hand_over(pictures(), output.writing()(partial(writer.write, output=output)))


def _pool(
    workers: int | None, executor: Executor | None, cluster: str | None, options: dict[str, Any]
) -> AbstractContextManager[tuple[Executor, int]]:
    """An executor and its number of workers, which start when it is entered."""
    if cluster is not None:
        from kinescript.export.cluster import connected

        return connected(cluster)
    if executor is not None:
        return nullcontext((executor, workers or core_count()))
    from kinescript.export.processes import started

    assert workers is not None
    options["threads"] = options.get("threads") or max(1, core_count() // workers)
    return started(workers)


def _render_on(
    pool: AbstractContextManager[tuple[Executor, int]],
    sketch: "Sketch",
    writer: Writer[Any],
    options: dict[str, Any],
    format: Format,
    output: Output,
    advance: Progress,
) -> list[str]:
    from kinescript.export.parallel import Dispatcher

    dispatcher = Dispatcher(sketch, writer.player, options, format, writer.clip, advance)
    with pool as (executor, workers), closing(dispatcher.pieces(executor, workers)) as pieces:
        hand_over(pieces, output.writing()(partial(writer.join, output=output)))
    return dispatcher.warnings
