"""GIF, WebP, PNG, SVG and the contact sheet."""

from xml.etree import ElementTree

import numpy as np
import pytest
from export.media import MOVING, frames_of, image_frames, names_in, played
from scipy.spatial import KDTree

import kinescript as ks
from kinescript.export.formats.palette import quantize

RAINBOW = """
for x in 0..96 { for y in 0..8 {
    draw::rect(x: x, y: 32 + 2 * y, width: 1, height: 2, color: color::hsl(h: x / 96, s: 1, l: 0.2 + y / 12))
} }
"""


@pytest.mark.parametrize(
    ("fps", "duration", "count"), [(7, 1.07, 7), (24, 1, 24), (29.97, 2, 60), (49, 1, 49), (60, 1, 50), (240, 0.5, 25)]
)
def test_gif_delays_add_up_and_none_is_too_short(tmp_path, fps, duration, count):
    rendered = ks.compile(MOVING).render(tmp_path / "a.gif", fps=fps, duration=duration)
    _, delays = image_frames(rendered.path)
    assert len(delays) == rendered.frames == count
    assert min(delays) >= 20 and sum(delays) == pytest.approx(duration * 1000, abs=10)
    assert len(rendered.warnings) == (fps > 50)


def test_a_fast_canvas_is_sampled_at_fifty_for_a_gif(tmp_path):
    sketch = ks.compile("canvas { width: 64, height: 8 } draw at($TIME_SEC * 100, 0, 4, 8, fill(red))")
    rendered = sketch.render(tmp_path / "a.gif", duration=0.4)
    assert not rendered.warnings
    assert (frames_of(rendered.path) == played(sketch, range(20), fps=50)).all()


def test_gif_keeps_late_colours_and_still_areas(tmp_path):
    sketch = ks.compile(MOVING + RAINBOW + 'if $TIME_SEC > 0.9 { draw at(80, 0, 8, 8, fill("#019a35")) }')
    frames = frames_of(sketch.render(tmp_path / "a.gif").path)
    assert list(frames[-1, 4, 84]) == [0x01, 0x9A, 0x35, 255]
    assert (frames[:, 32:] == frames[0, 32:]).all()
    assert abs(frames - played(sketch, range(30))).mean() < 2


def test_a_dithered_ramp_keeps_its_mean_colour():
    pixels = np.zeros((8, 256 * 8, 4), np.uint8)
    pixels[..., 0] = np.arange(256).repeat(8)
    palette, indices = quantize(pixels, np.ones(pixels.shape[:2], bool), 16, 0, 0)
    means = palette[indices, 0].reshape(8, 256, 8).mean((0, 2))
    assert len(palette) == 16 and abs(means - np.arange(256))[8:-8].max() <= 1.5


def test_noise_of_every_colour_is_quantized():
    pixels = np.random.default_rng(1).integers(0, 256, (300, 300, 4), np.uint8)
    wanted = pixels[..., 3] > 20
    palette, indices = quantize(pixels, wanted, 255, 0, 0)
    assert (indices[~wanted] == 255).all()
    colors = pixels[wanted][:, :3].astype(int)
    _, nearest = KDTree(palette).query(colors)
    assert abs(palette[nearest] - colors).mean() < 12
    # Dithering gives some pixels a farther entry, so that their neighbourhood has the right mean.
    assert abs(palette[indices[wanted]] - colors).mean() < 14


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_frames_in_which_nothing_changes_are_kept(tmp_path, name):
    sketch = ks.compile("draw at(3, 3, 9, 9, fill(red))")
    frames, delays = image_frames(sketch.render(tmp_path / name, size=(16, 16), fps=10, duration=0.5).path)
    assert delays == [100] * 5
    assert (frames == played(sketch, range(5), size=(16, 16))).all()


@pytest.mark.parametrize("transparent", [False, True])
def test_webp_is_exact_and_keeps_time(tmp_path, transparent):
    sketch = ks.compile(MOVING + RAINBOW)
    frames, delays = image_frames(sketch.render(tmp_path / "a.webp", transparent=transparent).path)
    expected = played(sketch, range(30), transparent=transparent)
    assert sum(delays) == 1000 and set(delays) == {33, 34}
    assert (np.array(frames)[..., 3] == expected[..., 3]).all()
    assert (np.array(frames) == expected)[expected[..., 3] > 0].all()


@pytest.mark.parametrize(("fps", "duration"), [(60, 0.11), (90, 0.106), (120, 0.1)])
def test_no_delay_of_a_webp_is_one_that_browsers_stretch(tmp_path, fps, duration):
    _, delays = image_frames(ks.compile(MOVING).render(tmp_path / "a.webp", fps=fps, duration=duration).path)
    assert min(delays) > 10 and sum(delays) == pytest.approx(1000 * duration, abs=6)


def test_a_webp_past_its_largest_side_is_refused(tmp_path):
    ks.compile(MOVING).render(tmp_path / "a.webp", size=(16_383, 2), duration=0.04)
    with pytest.raises(ValueError, match="WebP holds at most 16,383 pixels along a side, and this is 2x16384"):
        ks.compile(MOVING).render(tmp_path / "a.webp", size=(2, 16_384))


def test_a_lossy_webp_keeps_its_alpha(tmp_path):
    sketch = ks.compile(MOVING)
    frames = frames_of(sketch.render(tmp_path / "a.webp", transparent=True, quality="low").path)
    assert (frames[..., 3] == played(sketch, range(30), transparent=True)[..., 3]).all()


@pytest.mark.parametrize(("at", "frame"), [(None, 0), (0.51, 15), (0.52, 16), (20, 600)])
def test_a_still_is_the_nearest_frame(tmp_path, at, frame):
    sketch = ks.compile(MOVING)
    assert (frames_of(sketch.render(tmp_path / "a.png", at=at).path) == played(sketch, [frame])).all()


def test_an_excerpt_has_the_very_frames_of_the_whole(tmp_path):
    sketch = ks.compile("""canvas { width: 64, height: 16, fps: 10, duration: 2, keep: true }
                           prop x = 0.0  on_frame { x += random() * $DURATION }
                           draw::circle(x: x, y: 8, radius: 3, opacity: 0.3)""")
    sketch.render(tmp_path / "whole_%02d.png")
    assert sketch.render(tmp_path / "rest_%d.png", start=1.5).frames == 5
    sketch.render(tmp_path / "part_%03d.png", start=0.7, duration=0.2)
    assert [name for name in names_in(tmp_path) if "part" in name] == ["part_007.png", "part_008.png"]
    for name, whole in (("part_008.png", "whole_08.png"), ("rest_19.png", "whole_19.png")):
        assert (tmp_path / name).read_bytes() == (tmp_path / whole).read_bytes()


def test_a_fading_trail_reaches_the_exact_background(tmp_path):
    sketch = ks.compile("""canvas { width: 8, height: 8, keep: true, background: "#14161f" }
                           draw::rect(color: "#14161f", opacity: 0.02)
                           if $FRAME_INDEX == 0 { draw fill(white) }""")
    assert (frames_of(sketch.render(tmp_path / "a.png", at=8).path) == (0x14, 0x16, 0x1F, 255)).all()


def test_motion_blur_smears_over_half_a_frame(tmp_path):
    sketch = ks.compile("canvas { width: 96, height: 4, fps: 10 } draw at($TIME_SEC * 320, 0, 24, 4, fill(black))")
    ink = 1 - frames_of(sketch.render(tmp_path / "a.png", at=0.1, motion_blur=16).path)[0, 2, :, 0] / 255
    assert ink.sum() == pytest.approx(24, abs=0.2)
    assert np.count_nonzero(ink) == pytest.approx(24 + 16, abs=2)


def test_svg_stills_and_sequences(tmp_path):
    sketch = ks.compile(MOVING)
    sketch.render(tmp_path / "a.svg", at=0.1)
    sketch.render(tmp_path / "f%d.svg", start=0.1, duration=2 / 30)
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag == "{http://www.w3.org/2000/svg}svg"
    assert (tmp_path / "a.svg").read_text() == (tmp_path / "f3.svg").read_text() != (tmp_path / "f4.svg").read_text()


@pytest.mark.parametrize(("duration", "shown"), [(2.3, list(range(0, 23, 2))), (0.3, [0, 1, 2])])
def test_a_sheet_spans_the_piece(tmp_path, duration, shown):
    sketch = ks.compile("canvas { width: 200, height: 100, fps: 10 } draw fill(srgb(1, $FRAME_INDEX / 255, 0))")
    rendered = sketch.render(tmp_path / "sheet.png", sheet=True, duration=duration)
    sheet = frames_of(rendered.path)[0]
    greens, areas = np.unique(sheet[(sheet[..., 0] == 255) & (sheet[..., 2] == 0)][:, 1], return_counts=True)
    assert list(greens) == shown and set(areas) == {200 * 100} and rendered.frames == len(shown)
    assert (sheet[..., 2] > 200).any(), "there are labels"
