"""The folder beside a script that holds a recording of each `say`, and perhaps its word times."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from os.path import splitext

from kinescript.media.speech.cues import Cue
from kinescript.media.speech.subtitle_files import to_vtt
from kinescript.media.speech.words import Word

FOLDER = "narration"
SUFFIXES = (".flac", ".m4a", ".mp3", ".ogg", ".opus", ".webm", ".aiff", ".wav")
"""A recording's possible suffixes, by precedence. A voice writes WAV, so any other file is the user's own."""
COMPRESSED = ".voice.opus"
"""The suffix of a voice's compressed recording. It comes last, so that it never hides the user's own."""

_NOTE = "These times are for a recording of {:.3f} s."
_NOTED_LENGTH = re.compile(r"^NOTE These times are for a recording of (\d+\.\d+) s\.", re.MULTILINE)


def recording_name(words: str, suffix: str = ".wav") -> str:
    """Return the path, from the script's folder, at which `say` looks for a recording of these words.

    The first few words make it easy to find, and a hash of them all makes it unique. Spacing does not count.
    """
    text = " ".join(unicodedata.normalize("NFC", words).split())
    # File systems disagree on how to store accents, so the name has none.
    plain = unicodedata.normalize("NFKD", text[:200]).encode("ascii", "ignore").decode().lower().replace("'", "")
    opening = "-".join(re.findall("[a-z0-9]+", plain)[:6])[:48].rstrip("-") or "speech"
    return f"{FOLDER}/{opening}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}{suffix}"


@lru_cache(4096)
def recording_names(words: str) -> tuple[str, ...]:
    """Return every path at which a recording of these words may be, by precedence."""
    stem = recording_name(words, "")
    return tuple(stem + suffix for suffix in (*SUFFIXES, COMPRESSED))


def times_name(recording: str) -> str:
    """Return the path of the WebVTT file that may give a recording's word times."""
    return f"{splitext(recording)[0]}.vtt"


def times_as_vtt(words: Sequence[Word], length: float) -> str:
    """Return a WebVTT file with a cue for each word. It notes the recording's length, to tell if that is replaced."""
    return to_vtt((Cue(word.text.strip(), word.start, word.end) for word in words), _NOTE.format(length))


def noted_length(vtt: str) -> float | None:
    """Return the length of the recording for which `times_as_vtt` wrote a file, or None if the file is a user's."""
    note = _NOTED_LENGTH.search(vtt)
    return float(note[1]) if note else None
