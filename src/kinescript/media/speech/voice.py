"""Synthesises speech with Piper, and finds when each word is spoken.

Piper's model says how long each phoneme lasts, but not which word it is from: its phonemiser joins short words and
spells out numbers. So each word is also phonemised alone, and those phonemes are aligned with the ones spoken.
"""

import os
import re
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

import numpy as np

from kinescript.base.diagnostics import Fault
from kinescript.media.audio import RATE
from kinescript.media.audio.mixer import write_wav
from kinescript.media.audio.signal import Floats
from kinescript.media.speech import narration
from kinescript.media.speech.words import SENTENCE_PAUSE, Word, split

REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"([a-z]{2,3})_[A-Z]{2}-(\w+)-(x_low|low|medium|high)")
_CHOICES = f"give a name from https://huggingface.co/{REPOSITORY}, such as en_GB-cori-high, or a model's .onnx file"
_NOT_INSTALLED = "narrating needs Piper", "install it with: pip install 'kinescript[voice]'"

VOLUME = 0.7
"""Speech peaks at -3 dB, which leaves room for music under it."""
OPUS_BIT_RATE = 32_000
UNSPOKEN = frozenset(" ^$.,;:!?")
"""These symbols among the phonemes stand for gaps and for a sentence's ends."""


class Synthesis(NamedTuple):
    samples: Floats
    rate: int
    words: list[Word]


class Voice:
    """A Piper voice: a name on the Hugging Face hub, a model's file, or a folder that holds one model."""

    def __init__(self, name: str) -> None:
        try:
            import onnx  # noqa: F401 (without it, Piper gives no phoneme times)
            import onnxruntime
            from piper import PiperVoice, SynthesisConfig
        except ImportError:
            raise Fault(*_NOT_INSTALLED) from None
        model = _model_file(name)
        onnxruntime.set_seed(0)  # The model samples noise, and narrating the same lines should give the same timing.
        try:
            self._piper = PiperVoice.load(model, include_alignments=True)
        except OSError:
            raise
        except Exception as error:  # ONNX, Protobuf and JSON each have errors of their own.
            raise Fault(f'"{model.name}" is damaged, or not a Piper voice', _CHOICES) from error
        self._config = SynthesisConfig(volume=VOLUME)

    def record(self, text: str, folder: Path, compress: bool = False) -> Path | None:
        """Write a text's sound and word times where `say` looks for them, unless a recording has appeared there."""
        samples, rate, words = self.speak(text)
        sound = folder / narration.recording_name(text, narration.COMPRESSED if compress else ".wav")
        times = Path(narration.times_name(str(sound)))
        if any(os.path.lexists(folder / name) for name in narration.recording_names(text)):
            return None
        if times.exists() and narration.noted_length(times.read_text("utf-8", "replace")) is None:
            raise Fault(f'"{times}" has no recording, and narrating would replace it', "add its sound, or move it away")
        sound.parent.mkdir(exist_ok=True)
        # The sound is published last, so that a `say` never finds it half written or without its times.
        with TemporaryDirectory(prefix=".", dir=sound.parent) as staging:
            staged = Path(staging, "file")
            staged.write_bytes(narration.times_as_vtt(words, len(samples) / rate).encode(errors="replace"))
            staged.replace(times)
            with staged.open("wb") as file:
                if compress:
                    _write_opus(file, samples, rate)
                else:
                    write_wav(file, [samples], 1, rate)
            staged.replace(sound)
        return sound

    def speak(self, text: str) -> Synthesis:
        rate, words = self._piper.config.sample_rate, split(text)
        pause = np.zeros(round(SENTENCE_PAUSE * rate), np.float32)
        parts: list[Floats] = []
        phonemes: list[Word] = []
        for sentence in self._piper.synthesize(_literal(text), self._config, include_alignments=True):
            if not sentence.phoneme_alignments:
                raise Fault("this voice does not say when its words are spoken", _CHOICES)
            time = sum(map(len, parts)) / rate
            for each in sentence.phoneme_alignments:
                phonemes.append(Word(each.phoneme, time, time := time + int(each.num_samples) / rate))
            parts += sentence.audio_float_array, pause
        spoken = [phoneme for phoneme in phonemes if phoneme.text not in UNSPOKEN]
        return Synthesis(np.concatenate(parts or [pause]), rate, self._timed(words, spoken or [Word("", 0.0, 0.0)]))

    def _timed(self, words: list[str], spoken: list[Word]) -> list[Word]:
        alone: list[str] = []
        bounds = [0]
        for word in words:
            alone += [each for part in self._piper.phonemize(_literal(word)) for each in part if each not in UNSPOKEN]
            bounds.append(len(alone))
        matcher = SequenceMatcher(None, alone, [phoneme.text for phoneme in spoken], autojunk=False)
        corners = [(0, 0), *((ours, theirs) for _, _, ours, _, theirs in matcher.get_opcodes())]
        indices = np.rint(np.interp(bounds, *np.transpose(corners))).astype(int).tolist()
        timed = []
        for word, first, stop in zip(words, indices, indices[1:], strict=False):
            start = spoken[first].start if first < len(spoken) else spoken[-1].end
            timed.append(Word(word, start, spoken[stop - 1].end if stop > first else start))
        return timed


def _write_opus(file: BinaryIO, samples: Floats, rate: int) -> None:
    import av

    frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "flt", "mono")
    frame.sample_rate, frame.pts = rate, 0
    with av.open(file, "w", "opus") as container:
        stream = container.add_stream("libopus", RATE, layout="mono", bit_rate=OPUS_BIT_RATE)
        container.mux([*stream.encode(frame), *stream.encode(None)])


def _literal(text: str) -> str:
    """Piper reads what is between double square brackets as phonemes."""
    return " ".join(text.replace("[", "[ ").split())


def _model_file(name: str) -> Path:
    path = Path(name)
    if path.is_file():
        return path
    if path.is_dir():
        models = sorted(path.glob("*.onnx"))
        if len(models) != 1:
            raise Fault(f'the folder "{name}" has {len(models)} voices', "give the .onnx file of one")
        return models[0]
    if not (parts := _NAME.fullmatch(name)):
        raise Fault(f'there is no voice "{name}"', _CHOICES)
    return _downloaded(f"{parts[1]}/{name.replace('-', '/')}/{name}.onnx")


def _downloaded(file: str) -> Path:
    """Return a model from the hub's cache, after downloading it and its configuration if they are not there."""
    try:
        from huggingface_hub import hf_hub_download
    except ImportError:
        raise Fault(*_NOT_INSTALLED) from None
    try:
        hf_hub_download(REPOSITORY, f"{file}.json")
        return Path(hf_hub_download(REPOSITORY, file))
    except Exception as error:  # The hub's client also lets through the errors of its HTTP library.
        reason = str(error).strip().partition("\n")[0]
        raise Fault(f'cannot download the voice "{Path(file).stem}": {reason}', _CHOICES) from error
