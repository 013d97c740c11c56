"""`render`: from a sketch and a file name to a finished file."""

import gc
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from kinescript.export import timeline
from kinescript.export.errors import ExportError
from kinescript.export.formats import SHEET, Format, format_of
from kinescript.export.options import Rendered, RenderOptions, check
from kinescript.export.output import FRAME_NUMBER, Output
from kinescript.export.pipeline import hand_over
from kinescript.export.progress import Progress, reporting
from kinescript.export.writer import Clip, Writer
from kinescript.machine.threads import core_count
from kinescript.runtime.settings import PlayOptions, whole

if TYPE_CHECKING:
    from kinescript.api import Sketch
    from kinescript.playback.player import Player

SHEET_TILES = 12

Pool: TypeAlias = AbstractContextManager[tuple[Executor, int]]
"""Gives an executor and its number of workers, which start when it is entered."""

# A codec that awaits collection still has its threads. A forked child has not, and would wait for them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=gc.freeze)


def render(sketch: "Sketch", path: str | os.PathLike[str], **options: Unpack[RenderOptions]) -> Rendered:
    """Write a video, a still or a sequence (`name_%04d.png`), in the format that the extension of `path` names.

    An earlier file is replaced only once the new one is whole.

    Raises:
        ScriptError: The script failed.
        ExportError: The output could not be written, or the workers could not be used.
        OSError: The sound or the recording could not be read.
        ValueError: The options do not fit each other or the format.
    """
    path = Path(path)
    format, sheet = format_of(path), options.get("sheet")
    numbered = format.still and not sheet and FRAME_NUMBER.search(path.name) is not None
    still = format.still and not sheet and not numbered
    check(options, format, still)
    format = SHEET if sheet else format

    playing = _play_options(options)
    pool = _pool(options, playing)
    player, notes = _play(sketch, format, playing)
    clip = _clip(player, format, still, options)
    player.jit.expect_end(clip.frames.stop)
    frames = _spread(clip.frames, SHEET_TILES) if sheet else clip.frames

    output = Output(path, clip.frames, numbered)
    with output.staging(), reporting(options.get("progress"), path.name, len(frames)) as advance:
        writer = format.load()(clip, player)
        notes += writer.notes()
        if notes and options.get("strict"):
            raise ExportError(notes[0])
        if pool is None or still or sheet:
            _render_here(writer, frames, output, advance)
        else:
            notes += _render_on(pool, writer, playing, format, output, advance)
        output.spare(_inputs(player))
    return Rendered(path, len(frames), list(dict.fromkeys([*player.host.warnings, *notes])))


def _inputs(player: "Player") -> list[Path]:
    """The files that an export is made from. A script's name may end in anything, so it is among them."""
    sketch = player.sketch
    script = sketch.folder and sketch.folder / Path(sketch.source.name).name
    files = [script, *sketch.program.imports.values(), *player.host.opened.values(), player.settings.audio]
    return [path for path in files if path]


def _play_options(options: RenderOptions) -> dict[str, Any]:
    own = RenderOptions.__annotations__.keys() - PlayOptions.__annotations__.keys()
    playing: dict[str, Any] = {name: value for name, value in options.items() if name not in own}
    if options.get("start") is not None:
        playing["duration"] = None
    if isinstance(playing.get("events"), Iterator):
        playing["events"] = list(playing["events"])
    return playing | {"checkpoint_bytes": 0}  # An export never seeks backwards.


def _clip(player: "Player", format: Format, still: bool, options: RenderOptions) -> Clip:
    settings = player.settings
    if format.max_side and max(settings.pixel_width, settings.pixel_height) > format.max_side:
        limit, size = f"{format.max_side:,} pixels along a side", f"{settings.pixel_width}x{settings.pixel_height}"
        raise ValueError(f"{format.name} holds at most {limit}, and this is {size}: make it smaller, or use PNG")
    if still:
        frames, duration = timeline.moment(player, options.get("at") or 0)
    else:
        frames, duration = timeline.excerpt(player, options.get("start"), options.get("duration"))
    return Clip(
        frames=frames,
        fps=settings.fps,
        duration=duration,
        width=settings.pixel_width,
        height=settings.pixel_height,
        alpha=format.alpha and (settings.transparent or settings.background[3] < 1),
        quality=options.get("quality") or "medium",
        audio=settings.audio,
        threads=options.get("threads") or core_count(),
    )


def _play(sketch: "Sketch", format: Format, options: dict[str, Any]) -> tuple["Player", list[str]]:
    """A player at a rate that the format can hold, which `options` is changed to say."""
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
        for done, index in enumerate(frames):
            yield writer.capture(timeline.run_to(writer.player, index, partial(advance, done, len(frames))))
            advance(done + 1, len(frames))

    hand_over(pictures(), output.writing()(partial(writer.write, output=output)))


def _pool(options: RenderOptions, playing: dict[str, Any]) -> Pool | None:
    """The workers that are asked for, if any. Local ones share the cores, which `playing` is changed to say."""
    workers = None if options.get("workers") is None else whole(options["workers"], "workers")
    if (address := options.get("cluster")) is not None:
        from kinescript.export.cluster import connected

        return connected(address)
    if (executor := options.get("executor")) is not None:
        return nullcontext((executor, workers or core_count()))
    if workers is None or workers == 1:
        return None
    from kinescript.export.processes import started

    if playing.get("threads") is None:
        playing["threads"] = max(1, core_count() // workers)
    return started(workers)


def _render_on(
    pool: Pool,
    writer: Writer[Any],
    options: dict[str, Any],
    format: Format,
    output: Output,
    advance: Progress,
) -> list[str]:
    from kinescript.export.parallel import Dispatcher

    dispatcher = Dispatcher(writer.player, options, format, writer.clip, advance)
    with pool as (executor, workers), closing(dispatcher.pieces(executor, workers)) as pieces:
        hand_over(pieces, output.writing()(partial(writer.join, output=output)))
    return dispatcher.warnings
