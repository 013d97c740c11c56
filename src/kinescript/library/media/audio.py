"""Audio.

These analyse the piece's mix at the frame's time: the file given by `--audio` or `canvas { audio }`, the music, and the
sounds and speech of timelines. With no sound, every number is 0 and nothing is detected. The arrays read as 0
outside their range.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from weakref import WeakKeyDictionary

from kinescript.base.diagnostics import Fault
from kinescript.library.registry import Range, builtin, memoised
from kinescript.media.audio import BINS
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Array, Samples

if TYPE_CHECKING:
    from kinescript.media.audio.analyser import Analyser

T = TypeVar("T")

_SILENT_FLOATS = Samples([0.0] * BINS)
_SILENT_INTS = Samples([0] * BINS)


class _Analysis:
    """The analysis of a run's sound at one time. It caches its results, so that a call in a loop is a lookup."""

    def __init__(self, run: Run, last: "_Analysis | None") -> None:
        self.key = (run.audio, run.time, run.delta)
        self.results: dict[str | int, Any] = {}
        self.analyser: Analyser | None = None
        if run.audio is not None:
            from kinescript.media.audio import analyser, track

            same_mix = last.analyser if last and last.key[0] is run.audio else None
            self.analyser = analyser.Analyser(
                same_mix.track if same_mix else track.open_track(run.audio), *self.key[1:]
            )


_analyses: WeakKeyDictionary[Run, _Analysis] = WeakKeyDictionary()


def _analysis(run: Run) -> _Analysis:
    analysis = _analyses.get(run)
    if analysis is None or analysis.key != (run.audio, run.time, run.delta):
        analysis = _analyses[run] = _Analysis(run, analysis)
    return analysis


def _cached(run: Run, name: str | int, ask: Callable[["Analyser"], T], if_silent: T) -> T:
    analysis = _analysis(run)
    if name not in analysis.results:
        analysis.results[name] = ask(analysis.analyser) if analysis.analyser else if_silent
    result: T = analysis.results[name]
    return result


@builtin("audio::bands")
@memoised(Samples([float]), reads_time=True)
def bands(run: Run, count: Annotated[int, "The number of bands.", Range(least=1, most=BINS)]) -> Array:
    """The spectrum as bars, each from 0 to 1, evenly spaced in pitch from 40 Hz to 16 kHz.

    Each is scaled by the whole track, rises at once and falls smoothly, so the bars need no tuning.

    Example:
        for i, height in audio::bands(32) {
            draw::rect(x: i * 20, y: 300, width: 16, height: -4 - 250 * height)
        }
    """
    results = _analysis(run).results
    if count not in results:
        _cached(run, count, lambda analyser: Samples(analyser.bands(count)), Samples([0.0] * count))
    heights: Array = results[count]
    return heights


@builtin("audio::tempo")
@memoised(reads_time=True)
def tempo(run: Run) -> float:
    """The tempo around this time, in beats a minute, or 0 if the track has no beat.

    Example:
        draw::text(content: "\\(round(audio::tempo())) BPM", x: 20, y: 40)
    """
    return _cached(run, "tempo", lambda analyser: analyser.tempo(), 0.0)


@builtin("audio::beat_phase")
@memoised(reads_time=True)
def beat_phase(run: Run) -> float:
    """How far it is from the last beat to the next: 0 on a beat, rising towards 1.

    It is 0 before the first beat, and once the last is over.

    Example:
        draw::circle(x: 200, y: 200, radius: 60 + 40 * (1 - audio::beat_phase()) ** 3)
    """
    return _cached(run, "phase", lambda analyser: analyser.beat_phase(), 0.0)


@builtin("audio::detect::get_waveform")
@memoised(Samples([float]), reads_time=True)
def get_waveform(run: Run) -> Array:
    """The 1024 samples around this time, from -1 to 1, at 48 kHz.

    Example:
        let wave = audio::detect::get_waveform()
        draw::polyline(points: array::generate(1024, i => [i, 200 - 150 * wave[i]]))
    """
    return _cached(run, "waveform", lambda analyser: Samples(analyser.waveform()), _SILENT_FLOATS)


@builtin("audio::detect::get_spectrum")
@memoised(Samples([float]), reads_time=True)
def get_spectrum(run: Run) -> Array:
    """1024 amplitudes from 0 to 1, 23.4 Hz apart. A sine at full scale reads 1.

    Example:
        show(length(audio::detect::get_spectrum()))  // expect: 1024
    """
    return _cached(run, "spectrum", lambda analyser: Samples(analyser.spectrum()), _SILENT_FLOATS)


@builtin("audio::detect::get_frequency")
@memoised(Samples([int]), reads_time=True)
def get_frequency(run: Run) -> Array:
    """1024 ints from 0 to 255, 23.4 Hz apart: smoothed decibels, as from Web Audio's `getByteFrequencyData`.

    Example:
        let levels = audio::detect::get_frequency()
        for i in 0..128 { draw::rect(x: i * 5, y: 300, width: 4, height: -1 - levels[i]) }
    """
    return _cached(run, "frequency", lambda analyser: Samples(analyser.frequency_bytes()), _SILENT_INTS)


@builtin("audio::detect::get_level")
@memoised(reads_time=True)
def get_level(run: Run) -> float:
    """The loudness from 0 to 1: the RMS, rising in 25 ms and falling in 150 ms.

    Example:
        draw::circle(x: 200, y: 200, radius: 20 + 300 * audio::detect::get_level())
    """
    return _cached(run, "level", lambda analyser: analyser.level(), 0.0)


@builtin("audio::detect::get_band_level")
@memoised(reads_time=True)
def get_band_level(
    run: Run,
    low_hz: Annotated[float, "The band's lowest frequency.", Range(least=0)],
    high_hz: Annotated[float, "The band's highest frequency.", Range(least=0)],
) -> float:
    """The RMS of the spectrum's amplitudes between two frequencies.

    Example:
        draw::circle(x: 200, y: 200, radius: 20 + 900 * audio::detect::get_band_level(40, 120))
    """
    if high_hz < low_hz:
        raise Fault("`high_hz` must not be below `low_hz`", argument="high_hz")
    analyser = _analysis(run).analyser
    return analyser.band_level(low_hz, high_hz) if analyser else 0.0


def _declare_band(name: str, low_hz: float, high_hz: float, example_gain: int) -> None:
    example = f"draw::circle(x: 200, y: 200, radius: 20 + {example_gain} * {name}())"

    @builtin(name, doc=f"The band level from {low_hz:g} to {high_hz:g} Hz.", example=example)
    def level(run: Run) -> float:
        return get_band_level(run, low_hz, high_hz)


_declare_band("audio::detect::get_bass", 20.0, 250.0, 900)
_declare_band("audio::detect::get_mid", 250.0, 4000.0, 5000)
_declare_band("audio::detect::get_treble", 4000.0, 16_000.0, 30_000)


@builtin("audio::detect::get_onset")
def get_onset(run: Run) -> bool:
    """Whether a note or a hit began since the last frame.

    Example:
        if audio::detect::get_onset() { draw fill(red) }
    """
    return get_onset_strength(run) > 0


@builtin("audio::detect::get_onset_strength")
@memoised(reads_time=True)
def get_onset_strength(run: Run) -> float:
    """How strong the onset since the last frame was, up to 1 for the track's strongest, or 0 if there was none.

    Example:
        prop flash = 0.0
        on_frame { flash = max(flash * 0.9, audio::detect::get_onset_strength()) }
        draw::circle(x: 200, y: 200, radius: 20 + 100 * flash)
    """
    return _cached(run, "onset", lambda analyser: analyser.onset_strength(), 0.0)


@builtin("audio::detect::get_beat")
@memoised(reads_time=True)
def get_beat(run: Run) -> bool:
    """Whether a beat fell since the last frame. Beats are the pulse that a listener would tap, and go on through rests.

    Example:
        prop beats = 0
        on_frame { if audio::detect::get_beat() { beats += 1 } }
        draw::text(content: "beat \\(beats % 4 + 1)", x: 20, y: 40)
    """
    return _cached(run, "beat", lambda analyser: analyser.beat(), False)
