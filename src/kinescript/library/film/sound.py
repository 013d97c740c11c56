"""Sound and speech.

Clips start on the exact sample, and the mix is limited so that it never clips. See [Films](films.md#sound).
"""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.film.steps import current_timeline
from kinescript.library.registry import Range, builtin
from kinescript.media.audio.clips import MAX_SECONDS, Clip, duration_of
from kinescript.runtime.host import read_text
from kinescript.runtime.run import TIMELINE, Run

if TYPE_CHECKING:
    from kinescript.media.speech.speaker import Speaker
    from kinescript.media.speech.utterances import Utterance

LONGEST_SPEECH = 20_000
"""One `say` may have this many characters, which take about twenty minutes."""
STEPS_PER_CHARACTER = 4
LARGEST_TIMES_FILE = 20_000_000
SHORTEST_MUSIC_FADE = 0.01
"""Music is cut off wherever its scene ends, which would click."""
AUDIBLE_CUT = 0.5
"""A `length` that drops more seconds than this from a line's own recording probably cuts off words."""

SoundFile = Annotated[str, "A sound file: WAV, MP3, FLAC, Ogg, M4A, or a video's sound."]
Gain = Annotated[float, "The change of level in dB: -6 is half the amplitude.", Range(most=60)]
Offset = Annotated[float, "The seconds of the file to skip.", Range(least=0)]
FadeIn = Annotated[float, "The seconds over which it rises from silence.", Range(least=0, most=MAX_SECONDS)]
FadeOut = Annotated[float, "The seconds over which it falls to silence at its end.", Range(least=0, most=MAX_SECONDS)]


@builtin("sound", traits=("sound",))
def sound(
    run: Run,
    file: SoundFile,
    gain: Gain = 0.0,
    from_: Offset = 0.0,
    length: Annotated[float | None, "The seconds to play, if not all the rest.", Range(above=0)] = None,
    fade_in: FadeIn = 0.0,
    fade_out: FadeOut = 0.0,
) -> None:
    """Starts a sound at this moment of a timeline, a handler or a timer. A timeline goes on without waiting for it.

    `audio::` hears the sounds of timelines, but not those of handlers and timers.

    Example:
        timeline { wait(0.5)  sound("chime.wav", gain: -6) }
        draw clickHandler { sound("chime.wav") }
    """
    if not run.restricted:
        raise Fault("`sound` would start again in every frame here", "put it in a timeline, a handler or a timer")
    path, rest = _open(run, file, from_)
    clip = Clip(path, run.time, min(length or rest, rest), from_, gain, fade_in, fade_out)
    if run.restricted == TIMELINE:
        current_timeline(run, "sound").begin("sound", file, clip.length, clip, timed_by="length")
    elif not (run.rehearsing or run.measuring):
        run.budget.count_event()
        run.sounds += (clip,)


@builtin("music", traits=("film",))
def music(
    run: Run,
    file: SoundFile,
    gain: Gain = 0.0,
    fade_in: FadeIn = 0.0,
    fade_out: FadeOut = 0.0,
    loop: Annotated[bool, "Whether it starts again when the file ends."] = True,
    duck: Annotated[float, "A further gain in dB while `say` speaks, such as -10.", Range(most=0)] = 0.0,
) -> None:
    """Plays a file for the whole of the scene that this stands in or, outside scenes, of the piece.

    Example:
        music("chime.wav", gain: -14, fade_out: 2, duck: -8)
    """
    if run.restricted:
        raise Fault(f"`music` cannot be used in {run.restricted}", "move it out, or start a `sound` here")
    path, length = _open(run, file, 0.0)
    clip = Clip(
        path, 0.0, math.inf if loop else length, 0.0, gain, fade_in, max(fade_out, SHORTEST_MUSIC_FADE), loop, duck
    )
    if not run.measuring:
        run.film.add_backdrop("music", file, clip)


@builtin("say", traits=("step",))
def say(
    run: Run,
    words: Annotated[str, "What is said. It is also the subtitles."],
    file: Annotated[str | None, "A sound file to play, in place of the one in the `narration` folder."] = None,
    from_: Offset = 0.0,
    length: Annotated[float | None, "The seconds that it takes, if not the recording's.", Range(above=0)] = None,
    gain: Gain = 0.0,
) -> None:
    """Starts to speak, once the speech before it is over. The timeline goes on, and can wait `until` a word.

    With no recording yet it is silent, and takes as long as a narrator would. `kine narrate` records it with a
    synthetic voice.

    Example:
        timeline { say("First this.")  say("And then this.") }
        draw subtitles()
    """
    from kinescript.media.speech.utterances import Said

    timeline, speaker = current_timeline(run, "say"), _speaker(run)
    text = _checked_words(run, words)
    utterance = _utterance(run, text, file, from_, length)
    timeline.wait(speaker.book(utterance, timeline.now) - timeline.now)
    timeline.begin("say", text, utterance.length, Said(utterance, timeline.film_time, gain), timed_by="length")


@builtin("until", traits=("step",))
def until(
    run: Run, words: Annotated[str | None, "A word or a phrase. Case and punctuation do not count."] = None
) -> float:
    """The seconds until some words are next spoken or, with none, until the speech is over, for `wait` or `play`.

    Words that have just gone by give 0, with a warning.

    Example:
        state size = 20.0
        draw::circle(200, 200, size)
        timeline {
            say("This circle grows until it is enormous.")
            wait(until("grows"))
            play(until("enormous")) { next size = 180 }
        }
    """
    if run.restricted != TIMELINE:
        raise Fault("`until` can only be used in a timeline", "it counts from the timeline's clock")
    now: float = run.timeline.now
    speaker = _speaker(run)
    if words is None:
        return speaker.end_of_speech(now) - now
    time = speaker.time_of(_checked_words(run, words), now, run.budget.charge)
    if time < now - 1e-3:
        run.host.warn(f'"{words[:80]}" was spoken {now - time:.2f} s before this, so the steps are behind the speech')
    return max(time - now, 0.0)


def _open(run: Run, name: str, offset: float) -> tuple[Path, float]:
    """Return a sound's path, and how many seconds of it follow an offset."""
    duration = run.host.load(name, duration_of, argument="file")
    if offset >= duration:
        raise Fault(f'"{name}" lasts {duration:.3f} s, so nothing is left after {offset:g} s', argument="from")
    return run.host.opened[name], duration - offset


def _checked_words(run: Run, words: str) -> str:
    """Return some words with single spaces between them. No-break spaces stay."""
    from kinescript.media.speech.words import split

    if len(words) > LONGEST_SPEECH:
        raise Fault(f"these words may have {LONGEST_SPEECH:,} characters", "divide them among several steps", "words")
    run.budget.charge(STEPS_PER_CHARACTER * len(words))
    if not words.strip():
        raise Fault("there are no words here", "for a silence, use `wait`", "words")
    return "".join(split(words))


def _utterance(run: Run, text: str, file: str | None, offset: float, length: float | None) -> "Utterance":
    from kinescript.media.speech import narration, utterances

    name = run.host.find(narration.recording_names(text)) if file is None else file
    if name is None:
        return utterances.unrecorded(text, length)
    path, rest = _open(run, name, offset)
    if file is None and length and length < rest - AUDIBLE_CUT:
        run.host.warn(f"this `length` cuts off the last {rest - length:.1f} s of {name}")
    times = run.host.find([narration.times_name(name)])
    transcript = (run.host.load(times, read_text, LARGEST_TIMES_FILE), times) if times else None
    return utterances.recorded(text, path, offset, length or rest, transcript)


def _speaker(run: Run) -> "Speaker":
    """Return the speaker of the current scene, or else that of the timelines outside scenes."""
    from kinescript.media.speech.speaker import Speaker

    speaker: Speaker = run.film.notes.setdefault(f"speaker {id(run.film.beats)}", Speaker())
    return speaker
