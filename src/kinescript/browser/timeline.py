"""What the shell's scrub bar and subtitles show. The exporter gives it at first, and the page when a param changes."""

from math import ceil
from typing import Any

from kinescript.playback.player import Player
from kinescript.runtime.values.model import SAME_TIME


def describe_timeline(player: Player, is_timed: bool) -> dict[str, Any]:
    """Return a `Timeline`, as `page/player/protocol.ts` declares it."""
    schedule, fps = player.schedule, float(player.settings.fps)
    frames = max(1, round(player.settings.duration * fps))
    scenes = [beat for beat in schedule if beat.kind == "scene"]
    marks = [beat for beat in schedule if beat.kind == "mark"]
    stops = {max(ceil((beat.end - SAME_TIME) * fps) - 1, 0) for beat in schedule if beat.kind == "pause"}
    return {
        "frames": frames if is_timed else None,
        "is_film": bool(schedule),
        "chapters": [{"name": beat.name, "start": beat.start, "end": beat.end} for beat in scenes],
        "marks": {beat.name: ceil((beat.start - SAME_TIME) * fps) / fps for beat in reversed(scenes + marks)},
        "stops": sorted(stop for stop in stops if stop < frames - 1),
        "cues": [{"text": cue.text, "start": cue.start, "end": cue.end} for cue in player.cues],
    }
