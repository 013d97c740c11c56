"""`sound`, `music`, `say`, `until` and `subtitles`, from the script to the exported file."""

import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from audio import synth
from export.media import sound_of

import kinescript as ks
from kinescript.media.audio import RATE
from kinescript.media.speech.narration import recording_name, times_as_vtt, times_name
from kinescript.media.speech.words import Word

LINE = "One and two and three."


@pytest.fixture
def folder(tmp_path):
    synth.save(tmp_path / "tick.wav", np.full(480, 0.25))
    synth.save(tmp_path / "hum.wav", 0.5 * synth.tone(200, 1))
    return tmp_path


def record(folder, seconds=3, noted=3):
    """Give LINE a recording whose words start every half second."""
    (folder / "narration").mkdir(exist_ok=True)
    synth.save(folder / recording_name(LINE), 0.5 * synth.tone(300, seconds))
    words = [Word(word, index / 2, index / 2 + 0.4) for index, word in enumerate(LINE.split())]
    (folder / times_name(recording_name(LINE))).write_text(times_as_vtt(words, noted))


def starts(source, folder, kind="mark"):
    return [beat.start for beat in ks.compile(source, folder).play().schedule if beat.kind == kind]


def mix_of(source, folder, **options):
    with wave.open(str(ks.compile(source, folder).render(folder / "out.wav", **options).path)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")[::2] / 32768


def onsets(samples):
    return np.flatnonzero(np.diff(samples != 0, prepend=False) & (samples != 0)).tolist()


@pytest.mark.parametrize("fps", [7, "30000/1001"])
def test_sounds_start_on_their_samples_at_any_rate(folder, fps):
    source = """
        scene("a", duration: 0.5) { after(0.1234) { sound("tick.wav") } }
        scene("b", duration: 1) {
            timeline { wait(0.2345) sound("tick.wav") }
            draw clickHandler { sound("tick.wav") }
        }"""
    samples = mix_of(source, folder, fps=fps, events=[{"t": 1.4, "type": "click", "x": 1, "y": 1}])
    assert onsets(samples) == [round(time * RATE) for time in (0.1234, 0.7345, 1.4)]


FILM = f"""
    canvas {{ width: 32, height: 18, fps: 20 }}
    music("hum.wav", gain: 6, fade_in: 0.5, fade_out: 1, duck: -6)
    every(0.7) {{ sound("hum.wav", from: 0.1, fade_out: 0.2) }}
    draw::rect(0, 0, 40 * audio::detect::get_level(), 18)
    timeline {{ wait(0.3) say("{LINE}") wait(until("three")) sound("tick.wav") }}"""


def test_an_excerpt_and_workers_have_the_same_mix(folder):
    record(folder)
    whole = mix_of(FILM, folder)
    assert len(whole) == round(3.3 * RATE) and 0.9 < abs(whole).max() <= 1
    assert np.array_equal(mix_of(FILM, folder, start=1, duration=1), whole[RATE : 2 * RATE])
    with ThreadPoolExecutor(2) as executor:
        video = ks.compile(FILM, folder).render(folder / "a.mov", executor=executor, workers=2)
    assert np.array_equal(sound_of(video.path)[0][0], whole)


def test_music_fills_its_scene_and_the_script_hears_all_but_live_sounds(folder):
    source = """
        show(audio::detect::get_spectrum()[9] > 0.1)
        scene("a", duration: 1) { after(0.1) { sound("hum.wav", length: 0.8) } }
        scene("b", duration: 2.5) { music("hum.wav") }
        scene("c", duration: 1) { timeline { wait(0.3) sound("hum.wav") } }"""
    player = ks.compile(source, folder).play(fps=10)
    assert [player.seek(index).shown[0] for index in (5, 12, 33, 36, 40)] == ["false", "true", "true", "false", "true"]


@pytest.mark.parametrize(
    ("source", "is_live"),
    [
        ('fn ping() { sound("tick.wav") }  scene("a") { timeline { start { ping() } } }', False),
        ('fn ping() { sound("tick.wav") }  every(1, ping)', True),
        ('on_frame { sound("tick.wav") }', True),
        ('tick { sound("tick.wav") }', True),
    ],
)
def test_only_a_script_with_live_sounds_is_played_twice(folder, source, is_live):
    assert ks.compile(source, folder).play().starts_sounds == is_live


def test_until_follows_the_recordings_words(folder):
    record(folder)
    waits = "".join(f'wait(until({words})) mark("{n}") ' for n, words in enumerate(['"one"', '"and"', '"AND"', ""]))
    assert starts(f'timeline {{ wait(1) say("{LINE}") {waits} }}', folder) == pytest.approx([1, 1.5, 2.5, 4])


def test_times_are_ignored_once_their_recording_is_replaced(folder):
    record(folder, seconds=6)
    assert starts(f'timeline {{ say("{LINE}") wait(until("three")) mark("a") }}', folder)[0] > 4


def test_part_of_a_long_recording_takes_its_part_of_the_times(folder):
    (folder / "hum.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:01.000\nthe cat <00:00.400>the <00:00.900>dog\n")
    source = 'timeline { say("The dog.", "hum.wav", from: 0.4) wait(until("dog")) mark("a") }'
    assert starts(source, folder) == pytest.approx([0.5])


def test_speech_takes_turns_even_across_start_blocks(folder):
    source = """timeline {
        start { wait(5) say("c", length: 1) }  say("a", length: 1)  say("b", length: 2)  say("d", length: 3)
    }"""
    assert starts(source, folder, "say") == [0, 1, 5, 6]


def test_an_export_names_silent_lines_once_another_has_sound(folder):
    sketch = ks.compile(f'timeline {{ say("{LINE}")\nsay("Not yet.") }}', folder)
    assert "Not yet" not in str(sketch.render(folder / "a.wav").warnings)
    record(folder)
    (warning,) = sketch.render(folder / "a.wav").warnings
    assert ':2:1: "Not yet." is silent' in warning and recording_name("Not yet.") in warning


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('timeline { sound("gone.wav") }', 'no file "gone.wav"'),
        ('music("broken.mp3")', '"broken.mp3": it is damaged'),
        ('timeline { say("Hello", file: "broken.mp3") }', '"broken.mp3": it is damaged'),
        ('after(0.5) { sound("broken.mp3") }', '"broken.mp3": it is damaged'),
        ('sound("tick.wav")', "in every frame"),
        ('timeline { sound("tick.wav", from: 1) }', "nothing is left"),
        ('timeline { music("hum.wav") }', "cannot be used in a timeline"),
        ('music("hum.wav", gain: -$TIME_SEC) after(1) { sound("tick.wav") }', "not as it was"),
        ('timeline { wait(30000) sound("tick.wav") }', "6 hours"),
        ('say("Hello")', "timeline"),
        ('timeline { say(" ") }', "no words"),
        ('timeline { wait(until("a")) }', "nothing has been said"),
        ('timeline { say("A tangent.") wait(until("tangnet")) }', "did you mean `tangent`"),
        ('timeline { say("A tangent.") until("tangent") }', "until"),
    ],
)
def test_a_mistake_is_located_and_leaves_an_earlier_export(folder, source, message):
    (folder / "broken.mp3").write_bytes(b"not a sound")
    (folder / "a.wav").write_bytes(b"earlier")
    with pytest.raises(ks.ScriptError, match=message):
        ks.compile(source, folder).render(folder / "a.wav")
    assert (folder / "a.wav").read_bytes() == b"earlier"


def test_an_export_never_replaces_one_of_its_sounds(folder):
    with pytest.raises(OSError, match="made from it"):
        ks.compile('after(1) { sound("tick.wav") }', folder).render(folder / "tick.wav")


def test_words_that_have_gone_by_give_a_warning(folder):
    player = ks.compile('timeline { say("Too soon.") wait(2) wait(until("soon")) }', folder).play()
    assert player.settings.duration == 2 and "behind the speech" in str(player.host.warnings)


def test_an_excerpts_subtitles_count_from_its_start(folder):
    source = 'timeline { say("Gone.", length: 1) say("Cut.", length: 1) say("Whole.", length: 1) }'
    text = ks.compile(source).render(folder / "a.srt", start=1.5).path.read_text()
    assert text == "1\n00:00:00,000 --> 00:00:00,500\nCut.\n\n2\n00:00:00,500 --> 00:00:01,500\nWhole.\n\n"


@pytest.mark.parametrize("size", [(320, 180), (180, 320), (600, 100)])
def test_subtitles_are_centred_and_fit_any_canvas(folder, size):
    (folder / "a.srt").write_text("1\n00:00:00,100 --> 00:00:00,200\n" + "WWW " * 20)
    source = 'scene("a", duration: 1) { }  scene("b", duration: 1) { draw subtitles("a.srt") }'
    player = ks.compile(source, folder).play(size=size, fps=10)
    inked = [player.seek(index).pixels[..., 0] < 250 for index in (10, 11, 12)]
    assert [each.any() for each in inked] == [False, True, False]
    rows, columns = np.nonzero(inked[1])
    assert columns.min() == pytest.approx(size[0] - 1 - columns.max(), abs=1) and columns.min() > 0
    assert size[1] * 0.75 < rows.min() < rows.max() < size[1] * 0.96
