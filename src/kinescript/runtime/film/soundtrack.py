"""Gathers a film's sound and speech from its beats."""

from collections.abc import Sequence
from dataclasses import replace

from kinescript.base.diagnostics import ScriptError
from kinescript.media.audio.clips import MAX_SECONDS, Clip, Mix
from kinescript.runtime.film.schedule import Beat
from kinescript.runtime.settings import Settings


def with_sound(settings: Settings, beats: Sequence[Beat]) -> Settings:
    """Add the beats' clips and speech to the settings. Music ends with its beat; other sounds ring on past a scene."""
    clips, said = list(settings.mix.clips), []
    for beat in beats:
        clip = beat.payload
        if beat.kind == "say":
            said.append(beat.payload._replace(span=beat.span))
            clip = beat.payload.clip
        elif beat.kind == "music":
            clip = clip._replace(start=beat.start, length=min(clip.length, beat.end - beat.start))
        if isinstance(clip, Clip):
            if clip.end > MAX_SECONDS:
                raise ScriptError(beat.span, f"a film's sound must end within {MAX_SECONDS // 3600} hours")
            clips.append(clip)
    settings = replace(settings, mix=Mix(tuple(clips), tuple((each.start, each.end) for each in said)))
    if not said:
        return settings
    from kinescript.media.speech.utterances import Speech

    return replace(settings, speech=Speech(tuple(said)))
