"""Exports a video as chunks that are encoded alone and then joined, so that each can be cached."""

from bisect import bisect_right
from collections.abc import Generator, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from kinescript.export.cache.digests import HashingPlayer
from kinescript.export.cache.lookup import ChunkCache, chunk_key
from kinescript.export.pipeline import pipe_to_thread
from kinescript.export.progress import Progress
from kinescript.export.writer import Writer
from kinescript.playback.player import Player
from kinescript.runtime.film.schedule import first_frame


def cut_at_scenes(player: Player, frames: range, longest: int) -> list[range]:
    """Cut frames where a scene starts and every `longest` frames into it, so a scene that moves is cut the same way."""
    fps = player.settings.fps
    starts = sorted({0, *(first_frame(beat.start, fps) for beat in player.schedule if beat.kind == "scene")})
    starts = starts[bisect_right(starts, frames.start) - 1 :]
    cuts = [
        cut
        for start, stop in pairwise([*starts, frames.stop])
        for cut in range(start + longest * max(0, (frames.start - start) // longest), stop, longest)
        if frames.start < cut < frames.stop
    ]
    return [range(start, stop) for start, stop in pairwise([frames.start, *cuts, frames.stop])]


def encode_chunks(
    writer: Writer[Any], drawing: HashingPlayer, chunks: list[range], cache: ChunkCache | None, advance: Progress
) -> Generator[bytes, None, None]:
    """Yield each chunk's segment, from the cache or else by drawing on this thread and encoding on another."""
    frames = writer.spec.frames

    def pictures(chunk: range, digests: list[bytes]) -> Iterator[Any]:
        for index in chunk:
            frame, digest = drawing.play(index)
            digests.append(digest)
            yield writer.capture(frame)
            advance(index + 1 - frames.start, len(frames))

    for chunk in chunks:
        drawing.poll = partial(advance, chunk.start - frames.start, len(frames))
        if cache and (segment := cache.find(chunk, drawing.poll, drawing)):
            advance(chunk.stop - frames.start, len(frames))
        else:
            digests: list[bytes] = []
            (segment,) = pipe_to_thread(pictures(chunk, digests), lambda captured: list(writer.encode(captured)))
            if cache:
                cache.store.write(chunk_key(digests), segment)
        yield segment
