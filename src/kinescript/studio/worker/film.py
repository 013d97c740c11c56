"""Describes a film's schedule for the page's timeline."""

import zlib
from pathlib import Path

from kinescript.media.speech.narration import recording_names
from kinescript.playback.player import Player
from kinescript.runtime.film.schedule import Beat, first_frame
from kinescript.studio.channel import Message
from kinescript.studio.places import length_literal, place

MOST_STEPS = 20_000
"""The timeline shows every scene, but only this many steps."""


def describe_schedule(player: Player) -> list[Message]:
    beats = [beat for index, beat in enumerate(player.schedule) if index < MOST_STEPS or beat.kind == "scene"]
    return [_describe(beat) for beat in beats]


def pause_frames(player: Player) -> list[int]:
    """Returns the frames at which a presentation waits for a key: the last of each `pause`."""
    fps = player.settings.fps
    pauses = (beat for beat in player.schedule if beat.kind == "pause")
    return sorted({max(first_frame(beat.start, fps), first_frame(beat.end, fps) - 1) for beat in pauses})


def scene_versions(player: Player, shared: str) -> dict[str, str]:
    """Returns a digest of each scene's own text, the text outside the scenes, and whatever else they all share."""
    source = player.sketch.program.source
    scenes = [beat for beat in player.schedule if beat.kind == "scene"]
    spans = sorted({(beat.span.start, beat.span.end) for beat in scenes if beat.span.source is source})
    gaps = zip([0, *(end for _, end in spans)], [*(start for start, _ in spans), None], strict=True)
    outside = zlib.crc32("".join([shared, *(source.text[start:end] for start, end in gaps)]).encode(errors="replace"))
    return {beat.name: f"{zlib.crc32(beat.span.text.encode(errors='replace'), outside):x}" for beat in scenes}


def _describe(beat: Beat) -> Message:
    described = {"kind": beat.kind, "name": beat.name, "start": beat.start, "end": beat.end}
    described |= {"place": place(beat.span), "length": length_literal(beat)}
    if described["length"] is None and beat.duration_span:
        described["computed"] = beat.duration_span.text
    if beat.kind == "say":
        words, file = beat.payload.utterance.text, beat.payload.utterance.file
        is_found_by_words = file and file.name in (Path(name).name for name in recording_names(words))
        described |= {"name": words, "voice": "recorded" if is_found_by_words else "file" if file else "silent"}
    return described
