from fractions import Fraction

import av
import numpy as np
import pytest
from export.media import MOVING, beep, first_sound, frames_of, played, sound_of, video_frames, write_wav
from scipy import ndimage

import kinescript as ks
from kinescript.export.formats import x264_trial
from kinescript.export.formats.yuv import bleed_colors, samples, to_ten_bits, to_yuv420

VIDEOS = ["a.mp4", "a.webm", "a.mov"]
SWATCHES = ["#000000", "#ffffff", "#ff0000", "#00ff00", "#0000ff", "#808080", "#14161f", "#ffbf00"]


@pytest.mark.parametrize("name", VIDEOS)
@pytest.mark.parametrize(
    ("fps", "duration", "rate", "count"),
    [
        (29.97, 2, Fraction(30000, 1001), 60),
        (24, 0.55, 24, 13),
        (60, 1 / 60, 60, 1),
        (59.94, 0.5, Fraction(60000, 1001), 30),
    ],
)
def test_frame_count_rate_and_times(tmp_path, name, fps, duration, rate, count):
    rendered = ks.compile(MOVING).render(tmp_path / name, fps=fps, duration=duration)
    assert (rendered.path, rendered.frames, rendered.warnings) == (tmp_path / name, count, [])
    with av.open(str(rendered.path)) as file:
        assert not file.streams.audio
        stored = file.streams.video[0].average_rate
        times = [frame.time for frame in file.decode(video=0)]
    # WebM stores a frame's length in nanoseconds.
    assert stored == (pytest.approx(rate, rel=1e-6) if name == "a.webm" else rate)
    assert times == pytest.approx([float(k / Fraction(rate)) for k in range(count)], abs=6e-4)


@pytest.mark.parametrize("name", VIDEOS)
@pytest.mark.parametrize("quality", ["medium", "high"])
def test_flat_colours_decode_within_four_levels(tmp_path, name, quality):
    sketch = ks.compile("".join(f'draw at({32 * k}, 0, 32, 32, fill("{c}"))' for k, c in enumerate(SWATCHES)))
    sketch.render(tmp_path / name, size=(256, 32), duration=0.05, quality=quality)
    error = frames_of(tmp_path / name) - played(sketch, range(3), size=(256, 32))
    assert abs(error[:, 16, 16::32]).max() <= 4


def test_mp4_is_bt709_in_samples_and_tags_and_starts_fast(tmp_path):
    path = ks.compile("draw fill(red)").render(tmp_path / "a.mp4", size=(64, 64), duration=0.1).path
    with av.open(str(path)) as file:
        codec = file.streams.video[0].codec_context
        planes = next(file.decode(video=0)).to_ndarray()
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (1, 1, 1, 1)
    assert list(planes[(5, 70, 90), 5]) == pytest.approx([63, 102, 240], abs=1)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (16, 3), (17, 2), (64, 4), (67, 5), (130, 33)])
def test_conversion_follows_the_bt709_formula(size):
    width, height = size
    pixels = np.random.default_rng(1).integers(0, 256, (height, width, 4), np.uint8)
    r, g, b, _ = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge").transpose(2, 0, 1) / 255
    y = 0.2126 * r + 0.7152 * g + 0.0722 * b
    half = (len(y) // 2, y.shape[1] // 2)
    picture = av.VideoFrame(*y.shape[::-1], "yuv420p")
    to_yuv420(pixels, picture)
    luma, blue, red = map(samples, picture.planes)
    assert abs(luma - (16 + 219 * y)).max() < 0.501
    for plane, difference in ((blue, (b - y) / 1.8556), (red, (r - y) / 1.5748)):
        assert abs(plane - (128 + 224 * difference.reshape(half[0], 2, half[1], 2).mean((1, 3)))).max() < 0.501


@pytest.mark.parametrize("size", [(2, 1), (16, 3), (18, 2), (34, 2), (64, 4), (66, 5), (130, 33), (1, 1), (67, 2)])
@pytest.mark.parametrize("form", ["yuv422p10le", "yuv444p10le", "yuva444p10le"])
def test_ten_bit_conversion_follows_the_bt709_formula(size, form):
    width, height = size
    pixels = np.random.default_rng(1).integers(0, 256, (height, width, 4), np.uint8)
    r, g, b, a = np.pad(pixels, ((0, 0), (0, width % 2), (0, 0)), "edge").transpose(2, 0, 1) / 255
    y = 0.2126 * r + 0.7152 * g + 0.0722 * b
    chroma = [512 + 896 * difference for difference in ((b - y) / 1.8556, (r - y) / 1.5748)]
    if "422" in form:
        chroma = [plane.reshape(height, -1, 2).mean(2) for plane in chroma]
    picture = av.VideoFrame(width, height, form)
    to_ten_bits(pixels, picture)
    for plane, expected in zip(picture.planes, (64 + 876 * y, *chroma, 1023 * a), strict=False):
        actual = np.frombuffer(plane, "<u2").reshape(height, -1)
        assert abs(actual[:, : plane.width] - expected[:, : plane.width]).max() < 0.501


DOTS = """for i in 0..3000 {
    let turn = TURN
    draw::circle(x: $WIDTH * math::random(1, i) + 200 * cos(turn), y: $HEIGHT * math::random(2, i) + 200 * sin(turn),
                 radius: 4, color: color::hsl(h: i / 300, s: 0.7, l: 0.6))
}"""


@pytest.mark.parametrize(
    ("turn", "is_busy"), [("i + $TIME_SEC * (1 + 3 * math::random(3, i))", True), ("$TIME_SEC", False)]
)
def test_x264_drops_cabac_and_b_frames_only_where_that_costs_little(tmp_path, monkeypatch, turn, is_busy):
    sketch, options = ks.compile(DOTS.replace("TURN", turn)), {"size": (640, 360), "duration": 0.4}
    usual = sketch.render(tmp_path / "usual.mp4", **options).path
    monkeypatch.setattr(x264_trial, "MIN_PIXELS", 0)
    tuned = sketch.render(tmp_path / "tuned.mp4", **options).path
    assert (b"cabac=0" in tuned.read_bytes()) == is_busy
    assert tuned.stat().st_size < 1.2 * usual.stat().st_size
    errors = [abs(frames_of(path) - played(sketch, range(24), size=(640, 360))).mean() for path in (tuned, usual)]
    assert errors[0] < 1.02 * errors[1]


def test_an_odd_mp4_repeats_its_edge_and_says_so(tmp_path):
    sketch = ks.compile('draw fill("#3070c0")')
    rendered = sketch.render(tmp_path / "a.mp4", size=(33, 17), duration=0.05)
    assert rendered.warnings == ["MP4 needs even sides, so 33x17 is padded to 34x18"]
    frames = frames_of(rendered.path)
    assert frames.shape == (3, 18, 34, 4)
    assert abs(frames - (0x30, 0x70, 0xC0, 255)).max() <= 4


@pytest.mark.parametrize("name", ["a.webm", "a.mov", "a.gif", "a.webp", "a.png"])
def test_other_formats_keep_an_odd_size(tmp_path, name):
    rendered = ks.compile('draw fill("#3070c0")').render(tmp_path / name, size=(33, 17), fps=20, duration=0.1)
    frames = frames_of(rendered.path)
    assert frames.shape[1:] == (17, 33, 4) and not rendered.warnings
    assert abs(frames - (0x30, 0x70, 0xC0, 255)).max() <= 4


@pytest.mark.parametrize("name", ["a.webm", "a.mov", "a.webp", "a.png"])
def test_alpha_is_straight_with_no_dark_rim(tmp_path, name):
    sketch = ks.compile("""draw::circle(x: 30.3 + $FRAME_INDEX, y: 24.6, radius: 15, color: "#ffd040")
                           draw::rect(x: 60, y: 8, width: 30, height: 30, color: "#ffd040", opacity: 0.5)""")
    options = {"size": (96, 48), "transparent": True}
    frames = frames_of(sketch.render(tmp_path / name, duration=0.1, **options).path)
    expected = played(sketch, range(len(frames)), **options)
    assert abs(frames - expected)[..., 3].mean() < 1
    assert frames[:, 24, 75, 3] == pytest.approx(128, abs=3) and not frames[:, 2, 2, 3].any()
    assert abs(frames[frames[..., 3] > 8][:, :3] - (0xFF, 0xD0, 0x40)).max() <= 5


def test_bleeding_takes_the_nearest_visible_colour():
    pixels = np.zeros((5, 9, 4), np.uint8)
    pixels[2, 1], pixels[2, 8] = (10, 20, 30, 1), (200, 0, 0, 255)
    result = bleed_colors(pixels)
    assert (result[..., 3] == pixels[..., 3]).all()
    assert (result[:, :5, :3] == (10, 20, 30)).all() and (result[:, 5:, :3] == (200, 0, 0)).all()


@pytest.mark.parametrize("shape", [(1, 1), (3, 70), (45, 33), (20, 700)])
@pytest.mark.parametrize("share", [0.002, 0.3, 1])
def test_bleeding_is_by_city_blocks(shape, share):
    visible = np.random.default_rng(2).random(shape) < share
    visible[0, 0] = True
    ys, xs = np.indices(shape)
    result = bleed_colors((np.dstack([ys, xs % 256, xs // 256, ys + 1]) * visible[..., None]).astype(np.uint8)).astype(
        int
    )
    from_y, from_x = result[..., 0], result[..., 1] + 256 * result[..., 2]
    nearest = ndimage.distance_transform_cdt(~visible, "taxicab")
    assert visible[from_y, from_x].all() and (result[..., 3] == (ys + 1) * visible).all()
    assert (abs(from_y - ys) + abs(from_x - xs) == nearest)[nearest < 250].all()


@pytest.mark.parametrize("name", ["a.mp4", "a.gif"])
def test_transparency_is_refused_where_it_cannot_be_kept(tmp_path, name):
    with pytest.raises(ValueError, match=r"cannot be transparent: use WebM .* MOV .* WebP .* PNG"):
        ks.compile(MOVING).render(tmp_path / name, transparent=True)


def test_a_translucent_background_is_over_black_in_an_opaque_format(tmp_path):
    ks.compile("canvas { background: srgb(1, 1, 1, 0.5) }").render(tmp_path / "a.mp4", size=(32, 32), duration=0.05)
    assert video_frames(tmp_path / "a.mp4")[0][9, 9] == pytest.approx([128] * 3, abs=3)


@pytest.mark.parametrize("name", VIDEOS)
@pytest.mark.parametrize(("rate", "start"), [(22050, None), (48000, 0.5)])
def test_sound_is_within_two_milliseconds_of_the_picture(tmp_path, name, rate, start):
    audio = write_wav(tmp_path / "a.wav", beep(1, 1.5, rate), rate)
    rendered = ks.compile("canvas { width: 32, height: 32, fps: 30 }").render(tmp_path / name, audio=audio, start=start)
    skipped = start or 0
    assert rendered.frames == (1.5 - skipped) * 30
    with av.open(str(rendered.path)) as file:
        first_picture = next(file.decode(video=0)).time
    assert first_sound(rendered.path) - first_picture == pytest.approx(1 - skipped, abs=0.002)


@pytest.mark.parametrize("duration", [0.5, 3])
def test_sound_stays_stereo_and_lasts_as_long_as_the_picture(tmp_path, duration):
    tone = beep(0, 1, 48000)
    audio = write_wav(tmp_path / "a.wav", [tone, 0 * tone], 48000)
    samples, _ = sound_of(ks.compile(MOVING).render(tmp_path / "a.mov", audio=audio, duration=duration).path)
    assert samples.shape == (2, duration * 48000)
    assert samples[0, :24000] == pytest.approx(tone[:24000], abs=1e-3)
    assert not samples[1].any() and not samples[0, 48000:].any()


def test_lower_quality_is_smaller(tmp_path):
    sketch = ks.compile("for i in 0..60 { draw::circle(x: random(0, 96), y: random(0, 48), radius: 3) }")
    low, medium, high = (
        sketch.render(tmp_path / f"{quality}.mp4", size=(96, 48), duration=0.2, quality=quality).path.stat().st_size
        for quality in ("low", "medium", "high")
    )
    assert low < medium < high


def test_full_hd_at_high_quality_is_level_4_2(tmp_path):
    path = ks.compile(MOVING).render(tmp_path / "a.mp4", size=(1920, 1080), fps=60, duration=0.02, quality="high").path
    content = path.read_bytes()
    assert content[content.index(b"avcC") + 7] == 42
