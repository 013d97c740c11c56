"""Completes an export's mix with what only playing can tell, and reports the speech that is missing from it."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from kinescript.base.diagnostics import ScriptError, ScriptWarning
from kinescript.export.frame_range import seek_cancellably
from kinescript.export.spec import OutputSpec
from kinescript.media.audio.clips import Mix
from kinescript.media.audio.held import HeldSounds
from kinescript.playback.frame import Frame
from kinescript.playback.player import Player
from kinescript.runtime.settings import PlayOptions

HEARD_AHEAD = 0.02
"""A sample depends on this many seconds after it, through the limiter and the fade of a video that is cut off."""


def played_mix(player: Player, options: dict[str, Any], frames: range, poll: Callable[[], object]) -> Mix:
    """Return the player's mix, with the sounds of videos, handlers and timers up to the end of `frames`.

    If the script can start any, it is first played through without pixels. That finds those from before an excerpt,
    and those in the chunks that workers draw.
    """
    if not player.starts_sounds:
        return player.mix
    quick = {"pixels": False, "motion_blur": None, "clock": player.settings.clock}
    listener, clips = Player(player.sketch, cast(PlayOptions, options | quick)), list(player.mix.clips)
    listener.jit.expect_end(frames.stop)
    held = HeldSounds(1 / float(player.settings.fps))

    def listen(frame: Frame) -> None:
        clips.extend(frame.sounds)
        held.add(frame.held_sounds, frame.time)

    listen(seek_cancellably(listener, frames.stop - 1, poll, passing=listen))
    fps = float(player.settings.fps)
    with suppress(ScriptError):  # The errors of later frames are not the export's.
        for _ in range(frames.stop, round(player.settings.duration * fps))[: math.ceil(HEARD_AHEAD * fps)]:
            listen(listener.step())
        clips += listener.step().sounds  # A sound that starts while a frame shows comes with the next frame.
    return player.mix._replace(clips=(*clips, *held.clips()))


def silent_speech(player: Player, spec: OutputSpec) -> list[str]:
    """Return a warning for each `say` of an export that has no recording, if any other has one."""
    said, (first, last) = player.settings.speech.said if player.settings.speech else (), spec.interval
    if not any(each.utterance.file for each in said):
        return []
    from kinescript.media.speech.narration import recording_name

    silent = (each for each in said if not each.utterance.file and each.start < last and each.end > first)
    message = '"{}" is silent: run `kine narrate`, or record it as {}'
    return [
        str(ScriptWarning(message.format(line.opening, recording_name(line.text)), span)) for line, *_, span in silent
    ]
