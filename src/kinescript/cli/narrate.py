"""`kine narrate`."""

from typing import Annotated

from typer import Option

from kinescript.cli.messages import complain, warn
from kinescript.cli.options import Playing, Script, with_playing
from kinescript.cli.signals import stoppable

EXAMPLES = """\b
Examples:
  kine narrate film.kine
  kine narrate film.kine --voice en_GB-cori-high
  kine narrate film.kine --voice voices/mine.onnx
"""

VOICE_HELP = "A Piper voice: its name on the Hugging Face hub, its .onnx file, or a folder that holds one."
COMPRESS_HELP = "Write Opus, which is a tenth of the size of WAV and suits a repository."


@with_playing
def narrate(
    script: Script,
    *,
    voice: Annotated[str, Option(metavar="NAME", help=VOICE_HELP)] = "en_US-ljspeech-medium",
    compress: Annotated[bool, Option("--compress", help=COMPRESS_HELP)] = False,
    playing: Playing,
) -> None:
    """Record each `say` that has no sound yet, with a synthetic voice."""
    from kinescript.media.speech.narration import FOLDER
    from kinescript.media.speech.voice import Voice

    with stoppable():
        sketch, options = playing.load(script)
        player = sketch.play(**options, pixels=False, native=False)
        player.step()
        if (speech := player.settings.speech) is None:
            warn([f"{script} has no `say`, so there is nothing to narrate"])
            return
        missing = dict.fromkeys(each.utterance.text for each in speech.said if each.utterance.file is None)
        if not missing:
            complain(f"every `say` has a recording; to have one spoken again, delete it from {script.parent / FOLDER}")
            return
        speaker = Voice(voice)
        for count, text in enumerate(missing, 1):
            if path := speaker.record(text, script.parent, compress):
                complain(f"wrote {path} ({count} of {len(missing)})")
