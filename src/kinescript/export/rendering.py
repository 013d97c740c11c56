"""`render`, which takes an export from its options to a finished file."""

import gc
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, Unpack, cast

from kinescript.base.diagnostics import ScriptWarning
from kinescript.export import frame_range
from kinescript.export.cache.digests import HashingPlayer
from kinescript.export.cache.lookup import ChunkCache
from kinescript.export.chunked import cut_at_scenes, encode_chunks
from kinescript.export.errors import ExportError
from kinescript.export.formats import FORMATS, PAGE, SHEET, Format, format_of
from kinescript.export.options import Rendered, RenderOptions, check
from kinescript.export.output import FRAME_NUMBER, StagedOutput
from kinescript.export.pipeline import pipe_to_thread
from kinescript.export.progress import Progress, reporting
from kinescript.export.sound import played_mix, silent_speech
from kinescript.export.spec import OutputSpec
from kinescript.export.storyboard import storyboard
from kinescript.export.writer import Writer
from kinescript.machine.threads import core_count
from kinescript.media.audio.clips import MAX_SECONDS
from kinescript.playback.player import Player
from kinescript.playback.script import CompiledScript
from kinescript.runtime.settings import PlayOptions, whole

WorkerPool: TypeAlias = AbstractContextManager[tuple[Executor, int]]
"""A context that starts workers, and gives their executor and their number."""

# A forked child that collected its parent's garbage codec would wait for ever for threads that it does not have.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=gc.freeze)


def render(sketch: CompiledScript, path: str | os.PathLike[str], **options: Unpack[RenderOptions]) -> Rendered:
    """Write a video, a still or a sequence (`name_%04d.png`), in the format that the extension of `path` names.

    A `path` that ends in `.html` gives a web page, and one that ends in a slash gives the same as a folder.
    An earlier file is replaced only once the new one is whole.

    Raises:
        ScriptError: The script failed.
        ExportError: The output could not be written, or the workers could not be used.
        OSError: The sound or the recording could not be read.
        ValueError: The options do not fit each other or the format.
    """
    is_site = os.fspath(path).endswith(("/", os.sep))
    path = Path(path)
    if is_site or format_of(path) is PAGE:
        return _render_page(sketch, path, is_site, options)
    format, numbered, still = resolve_format(path, options)
    sheet = format is SHEET

    playing = play_options(options) | ({"locate": True} if format.keyframed else {})
    pool = None if format.keyframed else _pool(options, playing)
    player, notes = _play(sketch, format, playing)
    spec = _spec(player, format, still, options)
    player.jit.expect_end(spec.frames.stop)
    frames = list(storyboard(player.schedule, spec.frames, spec.fps)) if sheet else spec.frames

    output = StagedOutput(path, spec.frames, numbered)
    from_workers: list[ScriptWarning] = []
    with output.staging(), reporting(options.get("progress"), path.name, len(frames)) as advance:
        if format.sound:
            spec = replace(spec, mix=played_mix(player, playing, spec.frames, partial(advance, 0, len(frames))))
            notes += silent_speech(player, spec)
        writer = format.load()(spec, player)
        notes += writer.notes()
        if notes and options.get("strict"):
            raise ExportError(notes[0])
        drawing, cache = HashingPlayer(player), None
        drawing.poll = partial(advance, 0, len(frames))
        writer.tune(drawing.look_ahead)
        if format.cached and options.get("cache") is not False:
            cache = ChunkCache(writer, playing)
        if pool is not None and format.pictures and not still and not sheet:
            from_workers = _render_on(pool, writer, playing, format, cache, output, advance)
        elif format.cached:
            segments = encode_chunks(writer, drawing, cut_at_scenes(player, spec.frames, format.chunk), cache, advance)
            pipe_to_thread(segments, output.writing()(partial(writer.join, output=output)))
        else:
            _render_here(writer, frames if format.pictures else [0], output, advance)
        players = [player, *(cache.players if cache else ())]
        output.protect_inputs([*spec.mix.files, *(file for each in players for file in _inputs(each))])
    warnings = dict.fromkeys([*(warning for each in players for warning in each.host.warnings), *from_workers])
    return Rendered(path, len(frames), [*map(str, warnings), *notes])


def resolve_format(path: Path, options: RenderOptions) -> tuple[Format, bool, bool]:
    """Check the options against a file's format. Return that, and whether the output is a sequence or one still."""
    format, sheet = format_of(path), options.get("sheet")
    numbered = format.still and not sheet and FRAME_NUMBER.search(path.name) is not None
    still = format.still and not sheet and not numbered
    check(options, format, still)
    return SHEET if sheet else format, numbered, still


def _render_page(sketch: CompiledScript, path: Path, is_site: bool, options: RenderOptions) -> Rendered:
    from kinescript.export.page.writing import Page

    check(options, PAGE, still=False)
    playing = play_options(options)
    player = Player(sketch, cast(PlayOptions, playing))
    spec, poster = _spec(player, PAGE, False, options), frame_range.still(player, options.get("at") or 0)[0].start
    with reporting(options.get("progress"), path.name, len(spec.frames)) as advance:
        page = Page(player, playing, spec, options.get("include") or (), poster, advance)
    page.inputs += _inputs(player)
    (page.write_site if is_site else page.write_file)(path)
    return Rendered(path, len(spec.frames), page.warnings, page.listing)


def _inputs(player: Player) -> list[Path]:
    """Return the files that an export is made from. The script is one, since its name may have any extension."""
    sketch = player.sketch
    script = sketch.folder and sketch.folder / Path(sketch.source.name).name
    files = [script, *sketch.program.imports.values(), *player.host.opened.values()]
    return [path for path in files if path]


def play_options(options: RenderOptions) -> dict[str, Any]:
    own = RenderOptions.__annotations__.keys() - PlayOptions.__annotations__.keys()
    playing: dict[str, Any] = {name: value for name, value in options.items() if name not in own}
    if options.get("start") is not None or options.get("scene") is not None:
        playing["duration"] = None
    if isinstance(playing.get("events"), Iterator):
        playing["events"] = list(playing["events"])
    return playing | {"checkpoint_bytes": 0}  # An export never seeks backwards.


def _spec(player: Player, format: Format, still: bool, options: RenderOptions) -> OutputSpec:
    settings = player.settings
    if format.max_side and max(settings.pixel_width, settings.pixel_height) > format.max_side:
        limit, size = f"{format.max_side:,} pixels along a side", f"{settings.pixel_width}x{settings.pixel_height}"
        raise ValueError(f"{format.name} holds at most {limit}, and this is {size}: make it smaller, or use PNG")
    if still:
        frames, duration = frame_range.still(player, options.get("at"), options.get("scene"))
    else:
        frames, duration = frame_range.excerpt(
            player, options.get("start"), options.get("duration"), options.get("scene")
        )
    if format is FORMATS[".wav"] and duration > MAX_SECONDS:
        raise ValueError(f"a WAV file holds at most {MAX_SECONDS // 3600} hours: export it in parts, with `start`")
    return OutputSpec(
        frames=frames,
        fps=settings.fps,
        duration=duration,
        width=settings.pixel_width,
        height=settings.pixel_height,
        alpha=format.alpha and (settings.transparent or settings.background[3] < 1),
        quality=options.get("quality") or "medium",
        mix=player.mix,
        threads=options.get("threads") or core_count(),
        rasterize=bool(options.get("rasterize")),
    )


def _play(sketch: CompiledScript, format: Format, options: dict[str, Any]) -> tuple[Player, list[str]]:
    """Return a player at a rate that the format can hold, and any warning. A lowered rate is written to `options`."""
    player = Player(sketch, cast(PlayOptions, options))
    if format.max_fps is None or player.settings.fps <= format.max_fps:
        return player, []
    asked, options["fps"] = options.get("fps"), format.max_fps
    note = f"{format.name} holds at most {format.max_fps} frames a second, so that is its rate"
    return Player(sketch, cast(PlayOptions, options)), [] if asked is None else [note]


def _render_here(writer: Writer[Any], frames: range | list[int], output: StagedOutput, advance: Progress) -> None:
    """Draw on this thread, and encode on another."""

    def pictures() -> Iterator[Any]:
        for done, index in enumerate(frames):
            writer.poll = partial(advance, done, len(frames))
            yield writer.capture(frame_range.seek_cancellably(writer.player, index, writer.poll))
            advance(done + 1, len(frames))

    pipe_to_thread(pictures(), output.writing()(partial(writer.write, output=output)))


def _pool(options: RenderOptions, playing: dict[str, Any]) -> WorkerPool | None:
    """Return the workers that the options ask for, if any. Local ones divide the cores through `playing`."""
    workers = None if options.get("workers") is None else whole(options["workers"], "workers")
    if (address := options.get("cluster")) is not None:
        from kinescript.export.workers.cluster import connected

        return connected(address)
    if (executor := options.get("executor")) is not None:
        return nullcontext((executor, workers or core_count()))
    if workers is None or workers == 1:
        return None
    from kinescript.export.workers.processes import started

    if playing.get("threads") is None:
        playing["threads"] = max(1, core_count() // workers)
    return started(workers)


def _render_on(
    pool: WorkerPool,
    writer: Writer[Any],
    options: dict[str, Any],
    format: Format,
    cache: ChunkCache | None,
    output: StagedOutput,
    advance: Progress,
) -> list[ScriptWarning]:
    """Have workers draw and encode, join their segments here, and return their warnings."""
    from kinescript.export.workers.dispatcher import Dispatcher

    dispatcher = Dispatcher(writer.player, options, format, writer.spec, cache, advance)
    with pool as (executor, workers), closing(dispatcher.segments(executor, workers)) as segments:
        pipe_to_thread(segments, output.writing()(partial(writer.join, output=output)))
    return dispatcher.warnings
