"""`kine narrate`, on a real Piper voice, which is downloaded once."""

import numpy as np
import pytest
from audio import synth

import kinescript as ks
from kinescript.cli.app import run
from kinescript.media.audio import RATE
from kinescript.media.audio.mixer import Mixer
from kinescript.media.speech.narration import recording_name
from kinescript.media.speech.subtitle_files import read_cues


def test_it_speaks_what_is_missing_and_replaces_nothing(tmp_path):
    script, own = tmp_path / "a.kine", tmp_path / recording_name("Mine.")
    script.write_text('timeline { say("Mine.")  say("It is 42. Stop.")  wait(until("stop"))  mark("stop") }')
    own.parent.mkdir()
    recording = synth.save(own, synth.tone(200, 1)).read_bytes()
    assert run(["narrate", str(script)]) == 0
    written = {path: path.read_bytes() for path in own.parent.iterdir()}
    assert sorted(path.suffix for path in written) == [".vtt", ".wav", ".wav"] and written[own] == recording
    assert run(["narrate", str(script)]) == 0
    assert {path: path.read_bytes() for path in own.parent.iterdir()} == written

    # The mark is where the voice starts again, after the pause between the sentences.
    player = ks.load(script).play()
    mark = next(beat.start for beat in player.schedule if beat.kind == "mark")
    before, after = np.split(abs(Mixer(player.mix).read(round((mark - 0.3) * RATE), round(0.6 * RATE))[0]), 2)
    assert np.median(before) < 0.001 and after.max() > 0.1


def test_compressed_speech_keeps_its_word_times_and_gives_way_to_the_users_own(tmp_path):
    script, words = tmp_path / "a.kine", "It is 42. Stop."
    script.write_text(f'timeline {{ say("{words}") }}')
    assert run(["narrate", str(script), "--compress"]) == 0
    sound, times = sorted((tmp_path / "narration").iterdir())
    speech = ks.load(script).play().settings.speech.said[0].utterance
    assert speech.file == sound and sound.stat().st_size < 6000 * speech.length
    assert [word.start for word in speech.words] == [cue.start for cue in read_cues(times.read_text(), "")]

    own = synth.save(tmp_path / recording_name(words), synth.tone(200, 1))
    assert ks.load(script).play().settings.speech.said[0].utterance.file == own


@pytest.mark.parametrize(
    ("voice", "message"), [("nobody", "no voice"), ("a.onnx", "not a Piper voice"), ("v", "0 voices")]
)
def test_a_bad_voice_is_named(tmp_path, monkeypatch, capsys, voice, message):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.kine": 'timeline { say("Hi.") }', "a.onnx": "junk", "a.onnx.json": "{}"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "v").mkdir()
    assert run(["narrate", "a.kine", "--voice", voice]) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "narration").exists()
