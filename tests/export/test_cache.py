"""A re-export encodes only what looks different, and never shows a stale frame."""

import os
import random
import shutil
from importlib.resources import files

import av
import numpy as np
import pytest
from export.media import video_frames
from PIL import Image

import kinescript as ks
from kinescript.export.cache import store
from kinescript.export.cache.digests import HashingPlayer
from kinescript.export.formats.video import VideoWriter

FILM = """
canvas { width: 64, height: 36, fps: 30, background: "%(background)s" }
param size = 5
scene("one", duration: %(seconds)s) { draw::circle(9 + 60 * $TIME_SEC, 18, size) }
scene("two") {
    state x = 0.0
    draw at(x, 4, 16, 16, image("a.png"))
    timeline { wait(0.05)  play(0.2) { next x = %(x)s } }
}
scene("three", duration: 0.2) { draw text("%(word)s", size: 20, font: "a.ttf") }
scene("four", duration: 0.2) { draw layer(trail: %(trail)s) { draw::rect(200 * $TIME_SEC, 9, 5, 5) } }
"""
FIRST = {"background": "white", "seconds": 0.2, "x": 40, "word": "ab", "trail": 0.1}


@pytest.fixture
def encoded(monkeypatch):
    """Gather the number of frames in each chunk that is encoded."""
    counts, encode = [], VideoWriter.encode

    def counting(self, pictures):
        pictures = list(pictures)
        counts.append(len(pictures))
        return encode(self, pictures)

    monkeypatch.setattr(VideoWriter, "encode", counting)
    return counts


@pytest.fixture
def folder(tmp_path):
    set_files(tmp_path, "red", "Inter.ttf")
    return tmp_path


def set_files(folder, color, font):
    Image.new("RGB", (4, 4), color).save(folder / "a.png")
    shutil.copy(files("kinescript.media.text") / "data" / font, folder / "a.ttf")


def export(folder, edits=(), name="a.mp4", **options):
    path = ks.compile(FILM % (FIRST | dict(edits)), folder).render(folder / name, **options).path
    return np.array(video_frames(path))


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mov"])
def test_only_the_scene_that_grew_is_encoded_again(folder, encoded, name):
    export(folder, name=name)
    encoded.clear()
    os.utime(folder / "a.png", (1, 1))
    longer = export(folder, {"seconds": 0.57}, name)
    assert encoded == [18]
    assert np.array_equal(longer, export(folder, {"seconds": 0.57}, name, cache=False))


def test_no_series_of_edits_gets_a_stale_frame(folder):
    chance, edits, options, assets = random.Random(1), {}, {}, {"color": "red", "font": "Inter.ttf"}
    choices = [
        (edits, "background", ["white", "navy"]),
        (edits, "seconds", [0.03, 0.2, 0.3]),
        (edits, "x", [40, 41]),
        (edits, "word", ["ab", "ba"]),
        (edits, "trail", [0.1, 0.3]),
        (options, "params", [{"size": 5}, {"size": 6}]),
        (options, "quality", ["low", "medium"]),
        (options, "scale", [1, 2]),
        (options, "motion_blur", [1, 2]),
        (options, "start", [0, 0.1, 0.6]),
        (assets, "color", ["red", "blue"]),
        (assets, "font", ["Inter.ttf", "JetBrainsMono.ttf"]),
    ]
    for settings, name, values in chance.sample(choices * 2, 2 * len(choices)):
        settings[name] = chance.choice([value for value in values if value != settings.get(name, values[0])])
        set_files(folder, **assets)
        assert np.array_equal(export(folder, edits, **options), export(folder, edits, cache=False, **options)), name


def test_a_changed_video_sequence_svg_or_function_is_never_stale(tmp_path, encoded):
    source = """canvas { width: 32, height: 32, fps: 10 }
        scene("video", duration: 0.2) { draw video("a.gif") }
        scene("sequence", duration: 0.2) { draw video("shot_%d.png", from: 1) }
        scene("svg", duration: 0.2) { draw svg("a.svg") }
        scene("python", duration: 0.2) { draw text([formula(py::tex())], size: 20) }"""
    state = {"gif": "red", "first": 32, "last": 0, "linked": "red", "tex": "x"}

    def frames(**options):
        Image.new("RGB", (4, 4), state["gif"]).save(tmp_path / "a.gif")
        Image.new("RGB", (state["first"],) * 2).save(tmp_path / "shot_1.png")
        Image.fromarray(np.random.default_rng(state["last"]).integers(0, 255, (32, 32), np.uint8)).save(
            tmp_path / "shot_2.png"
        )
        Image.new("RGB", (4, 4), state["linked"]).save(tmp_path / "linked.png")
        (tmp_path / "a.svg").write_text('<svg width="4" height="4"><image href="linked.png"/></svg>')
        sketch = ks.compile(source, tmp_path, functions={"tex": lambda: state["tex"]})
        return video_frames(sketch.render(tmp_path / "a.mov", **options).path)

    frames()
    for name, value in {"gif": "blue", "first": 4, "last": 1, "linked": "blue", "tex": "y"}.items():
        state[name] = value
        encoded.clear()
        cached = frames()
        assert encoded == [2], name
        assert np.array_equal(cached, frames(cache=False)), name


def test_a_video_that_is_replaced_during_an_export_is_no_longer_known_by_its_old_content(tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "a.gif")
    player = HashingPlayer(ks.compile('draw video("a.gif")', tmp_path).play(pixels=False))
    before = {player.play(index)[1] for index in (0, 1)}
    Image.new("RGB", (5, 5), "blue").save(tmp_path / "a.gif")
    assert len(before) == 1 and player.play(2)[1] not in before


def test_a_kept_canvas_depends_on_the_chunks_before(tmp_path):
    source = """canvas { width: 32, height: 32, fps: 10, keep: true }
        scene("a", duration: 0.1) { draw fill("%s") }
        scene("b", duration: 0.2) { draw::circle(4, 4, 2) }"""
    for color in ("red", "blue"):
        last = video_frames(ks.compile(source % color).render(tmp_path / "a.mp4").path)[-1]
    assert last[20, 20].argmax() == 2


def test_a_still_stretch_is_encoded_once(tmp_path, encoded):
    ks.compile("draw fill(red)").render(tmp_path / "a.mp4", size=(16, 16), duration=13)
    assert encoded == [240, 60]
    with av.open(str(tmp_path / "a.mp4")) as file:
        assert [round(frame.time * 60) for frame in file.decode(video=0)] == list(range(780))


def test_an_interrupted_export_resumes_and_a_damaged_chunk_is_a_miss(folder, encoded, chunk_folder):
    def interrupt(done, total):
        if done > 16:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(folder, progress=interrupt)
    encoded.clear()
    whole = export(folder)
    assert encoded == [6, 6]
    for chunk in chunk_folder.iterdir():
        chunk.write_bytes(chunk.read_bytes()[:-9])
    assert np.array_equal(export(folder), whole)


def test_workers_share_the_cache(folder, encoded):
    whole = export(folder, workers=2)
    assert np.array_equal(export(folder), whole) and not encoded


def test_the_cache_keeps_within_its_bound(folder, monkeypatch, chunk_folder):
    monkeypatch.setattr(store, "MAX_BYTES", 8000)
    for background in ("red", "green", "blue"):
        export(folder, {"background": background})
        assert 0 < sum(chunk.stat().st_size for chunk in chunk_folder.iterdir()) <= 8100


def test_many_small_videos_do_not_fill_the_cache_with_files(folder, monkeypatch, chunk_folder):
    monkeypatch.setattr(store, "MAX_CHUNKS", 5)
    for background in ("red", "green"):
        export(folder, {"background": background})
    assert len(list(chunk_folder.iterdir())) == 5


def test_a_cached_chunk_still_warns(tmp_path):
    sketch = ks.compile('if $TIME_SEC > 0 { draw text("\\u{10FFFD}") }')
    first, second = (sketch.render(tmp_path / "a.mp4", size=(16, 16), duration=0.1).warnings for _ in range(2))
    assert first == second != []
