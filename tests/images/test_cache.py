"""Only the images that one frame shows count towards the limit."""

import weakref

import pytest
from PIL import Image
from tiers import compare_tiers

import kinescript as ks
from kinescript.base.memo import Memo
from kinescript.media.images import cache

COUNT = 12


@pytest.fixture
def decodings(tmp_path, monkeypatch):
    """Numbered pictures, of which a frame may show four and the cache holds two; and each bitmap that is decoded."""
    for number in range(COUNT):
        Image.new("L", (10, 10), number).save(tmp_path / f"{number}.png")
    made, read_bitmap = [], cache.read_bitmap

    def read(*arguments):
        bitmap = read_bitmap(*arguments)
        made.append(weakref.ref(bitmap))
        return bitmap

    monkeypatch.setattr(cache, "read_bitmap", read)
    monkeypatch.setattr(cache, "_recent", Memo(800))
    monkeypatch.setattr(cache.ImageCache.__init__, "__defaults__", (400,))
    return made


def grays(source, folder, frames):
    player = ks.compile(source, folder).play(size=(4, 4))
    return [player.step().pixels[2, 2, 0] for _ in range(frames)]


@pytest.mark.parametrize(
    "source",
    [
        r'draw image("\($FRAME_INDEX).png")',
        r"""prop slides = array::generate(12, fn (i) { return asset::bitmap(id: "\(i).png") })
            for slide in slides { let size = measure(0, 0, image(slide)) }
            draw image(slides[$FRAME_INDEX])""",
    ],
)
def test_a_slideshow_forgets_what_it_has_shown(tmp_path, decodings, source):
    player = ks.compile(source, tmp_path).play(size=(4, 4))
    assert [player.step().pixels[2, 2, 0] for _ in range(COUNT)] == list(range(COUNT))
    assert len(decodings) == COUNT and sum(bitmap() is not None for bitmap in decodings) <= 3
    assert player.seek(0).pixels[2, 2, 0] == 0


def test_a_loop_longer_than_the_cache_is_not_decoded_for_ever(tmp_path, decodings):
    assert grays(r'draw image("\($FRAME_INDEX % 4).png")', tmp_path, 40) == [0, 1, 2, 3] * 10
    assert len(decodings) <= 8


def test_a_frame_counts_each_file_once_up_to_the_limit(tmp_path, decodings):
    assert grays(r'for i in 0..8 { draw image("\(i % 4).png") }', tmp_path, 3) == [3] * 3
    assert len(decodings) == 4
    with pytest.raises(ks.ScriptError, match=r'with "4\.png", the images of one frame exceed 400 pixels'):
        grays(r'for i in 0..5 { draw image("\(i).png") }', tmp_path, 1)


def test_a_new_player_sees_a_changed_file(tmp_path):
    for side, gray in (1, 10), (90, 20):
        Image.new("L", (side, side), gray).save(tmp_path / "a.png")
        assert grays('draw image("a.png")', tmp_path, 1) == [gray]


def test_a_hot_loop_over_images_runs_natively(tmp_path, decodings):
    source = r"""let sprites = array::generate(2, fn (i) { return asset::bitmap(id: "\(i).png") })
        for i in 0..50 {
            let size = measure(0, 0, image(sprites[i % 2]))
            draw::image(sprites[i % 2], x: i, width: size.width, height: 4)
            draw image("\($FRAME_INDEX + i % 2).png", fit: "contain")
        }"""
    reports, last = compare_tiers(source, folder=tmp_path)
    assert len(last[3]) == 100 and reports and not any(report.reason for report in reports)
