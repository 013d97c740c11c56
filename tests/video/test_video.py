"""Tiny files made with FFmpeg's encoders. Most show their frame's number as a grey level."""

from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

import kinescript as ks
from kinescript.media.audio.clips import Clip, Mix
from kinescript.media.audio.decode import decode
from kinescript.studio.worker.video_sounds import VideoSounds

LEVEL = 6
COLORS = np.array([[[200, 30, 60], [20, 180, 240]], [[40, 200, 70], [128, 128, 128]]], np.uint8)
QUARTERS = COLORS.repeat(16, axis=0).repeat(32, axis=1)


def grey(index):
    return av.VideoFrame.from_ndarray(np.full((32, 64, 3), LEVEL * index, np.uint8))


def write(path, frames, codec="libx264", stamps=None, rate=30, prepare=None, **options):
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate, {"threads": "1", **options})
        stream.width, stream.height = frames[0].width, frames[0].height
        stream.pix_fmt = "yuv420p" if frames[0].format.name == "rgb24" else frames[0].format.name
        if prepare:
            prepare(stream)
        for stamp, frame in zip(stamps or range(len(frames)), frames, strict=True):
            frame.pts, frame.time_base = stamp, Fraction(1, rate)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))


def play(source, folder, **options):
    return ks.compile(source, folder).play(**{"fps": 30, "size": (64, 32), **options})


def shown(frame, x=30):
    return round(int(frame.pixels[15, x, 1]) / LEVEL)


def corners(pixels):
    return pixels[4 :: len(pixels) - 8, 4 :: pixels.shape[1] - 8, :3].astype(int)


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.ts"])
@pytest.mark.parametrize("stamps", [range(40), range(-7, 33), [n * n // 8 + n for n in range(40)]], ids=len)
def test_each_moment_shows_the_frame_that_covers_it(tmp_path, name, stamps):
    reordered = {"x264-params": "keyint=10:bframes=3:b-adapt=0:open-gop=1:scenecut=0:qp=5"}
    write(tmp_path / name, [grey(n) for n in range(40)], stamps=stamps, **reordered)
    origin = 0 if name == "v.mp4" else stamps[0]  # MP4 hides what is before 0 with an edit list.
    player = play(f'draw video("{name}")', tmp_path)
    for index in [31, 9, 19, 18, 17, 400, *range(24), 3]:
        assert shown(player.seek(index)) == sum(stamp <= index + origin for stamp in stamps) - 1, index


def test_the_clock_its_arguments_and_two_times_at_once(tmp_path):
    write(tmp_path / "v.mp4", [grey(n) for n in range(30)], qp="5")
    for call, expected in [("from: 0.2", 16), ("speed: 4, loop: true", 10), ("time: 0.1", 3), ("1, speed: -1", 20)]:
        assert shown(play(f'draw video("v.mp4", {call})', tmp_path).seek(10)) == expected
    late = 'if $TIME_SEC >= 1 { draw at(32, 0, 32, 32, video("v.mp4", fit: "cover")) }'
    frame = play(f'draw video("v.mp4")\n{late}\nshow(video::duration("v.mp4"))', tmp_path).seek(35)
    assert (shown(frame, 10), shown(frame, 50), frame.shown) == (29, 5, ["1"])


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, False), (180, False), (-90, False), (0, True), (90, True)])
def test_a_phone_clip_is_upright(tmp_path, degrees, mirrored):
    frames = [av.VideoFrame.from_ndarray(QUARTERS)]
    write(tmp_path / "v.mov", frames, prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored))
    expected = np.rot90(COLORS, degrees // 90)[:, :: -1 if mirrored else 1]
    size = (32, 64) if degrees % 180 else (64, 32)
    assert corners(play('draw video("v.mov")', tmp_path, size=size).step().pixels) == pytest.approx(expected, abs=5)


@pytest.mark.parametrize("layout", ["yuv420p", "yuv422p", "yuv420p10le"])
@pytest.mark.parametrize(("matrix", "code", "levels"), [("itu709", 1, 1), ("itu601", 6, 1), ("itu709", 1, 2)])
def test_the_matrix_the_range_and_wide_pixels_are_honoured(tmp_path, layout, matrix, code, levels):
    def tag(stream):
        context = stream.codec_context
        context.colorspace, context.color_range, context.sample_aspect_ratio = code, levels, Fraction(2)

    frame = av.VideoFrame.from_ndarray(QUARTERS).reformat(format=layout, dst_colorspace=matrix, dst_color_range=levels)
    write(tmp_path / "v.mp4", [frame], prepare=tag, qp="0")
    assert corners(play('draw video("v.mp4")', tmp_path, size=(128, 32)).step().pixels) == pytest.approx(COLORS, abs=3)


@pytest.mark.parametrize("transfer", [16, 18])
def test_hdr_looks_as_the_same_picture_does(tmp_path, transfer):
    from kinescript.media.images.color_spaces import PRIMARIES, TRANSFERS, ColorSpace

    signal = QUARTERS // 5 + 110
    frame = av.VideoFrame.from_ndarray(signal).reformat(format="yuv444p10le", dst_colorspace="itu709")

    def tag(stream):
        context = stream.codec_context
        context.colorspace, context.color_primaries, context.color_trc = 1, 9, transfer

    write(tmp_path / "v.mp4", [frame, frame], prepare=tag, qp="0")
    expected = corners(np.array(ColorSpace(TRANSFERS[transfer], PRIMARIES[9]).to_srgb(Image.fromarray(signal))))
    player = play('draw video("v.mp4")', tmp_path)
    for _ in range(2):
        assert corners(player.step().pixels) == pytest.approx(expected, abs=6)


@pytest.mark.parametrize(
    ("name", "codec", "layout"),
    [("v.webm", "libvpx-vp9", "yuva420p"), ("v.mov", "prores_ks", "yuva444p10le"), ("v.mov", "qtrle", "argb")],
)
def test_alpha(tmp_path, name, codec, layout):
    pixels = np.full((32, 64, 4), [0, 0, 200, 128], np.uint8)
    pixels[:, 32:, 3] = 0
    write(tmp_path / name, [av.VideoFrame.from_ndarray(pixels, "rgba").reformat(format=layout)], codec)
    seen = corners(play(f'draw video("{name}")', tmp_path).step().pixels)
    assert seen[0] == pytest.approx(np.array([[127, 127, 227], [255, 255, 255]]), abs=4)


@pytest.mark.parametrize("name", ["v.gif", "v.webp", "v.png"])
def test_an_animated_picture_keeps_its_delays(tmp_path, name):
    first, *rest = (grey(10 * n).to_image() for n in range(3))
    first.save(tmp_path / name, save_all=True, append_images=rest, duration=[100, 300, 200], lossless=True)
    player = play(f'draw video("{name}", loop: true)', tmp_path, fps=10)
    assert [shown(player.step()) for _ in range(8)] == [0, 10, 10, 10, 20, 20, 0, 10]


def test_numbered_pictures_and_a_gap_among_them(tmp_path):
    for number in (1, 2, 4):
        grey(number).to_image().save(tmp_path / f"shot {1000 + number}.png")
    player = play('draw video("shot %04d.png", fps: 10)', tmp_path, fps=10)
    assert [shown(player.seek(index)) for index in (3, 0, 1, 2, 9)] == [4, 1, 2, 2, 4]


@pytest.mark.parametrize("suffix", ["gif", "avif", "bmp", "tiff"])
def test_still_formats(tmp_path, suffix):
    Image.fromarray(QUARTERS).save(tmp_path / f"a.{suffix}")
    assert corners(play(f'draw image("a.{suffix}")', tmp_path).step().pixels) == pytest.approx(COLORS, abs=4)


def test_an_svg_still_embeds_the_frame(tmp_path):
    write(tmp_path / "v.mp4", [grey(9)])
    ks.compile('draw video("v.mp4")', tmp_path).render(tmp_path / "out.svg", size=(64, 32))
    assert "data:image/" in (tmp_path / "out.svg").read_text()


@pytest.fixture
def hear(tmp_path):
    """Write v.mov, whose sound rises evenly for a second, and give a function that returns a script's samples."""
    ramp = np.linspace(0, 0.5, 48_000, endpoint=False, dtype=np.float32)
    with av.open(str(tmp_path / "v.mov"), "w") as file:
        picture, sound = file.add_stream("libx264", 10), file.add_stream("pcm_f32le", 48_000, layout="mono")
        picture.width, picture.height = 64, 32
        samples = av.AudioFrame.from_ndarray(ramp[None], "flt", "mono")
        samples.sample_rate = 48_000
        for stream, frames in (picture, [grey(n) for n in range(10)]), (sound, [samples]):
            for frame in [*frames, None]:
                file.mux(stream.encode(frame))

    def samples(source, **options):
        ks.compile(source, tmp_path).render(tmp_path / "out.wav", fps=10, **options)
        return np.concatenate(list(decode(tmp_path / "out.wav")), axis=1)[0]

    return samples


def test_its_sound_is_heard_in_step_while_it_is_drawn_and_alike_in_an_excerpt(hear):
    source = 'during(0.2, 0.7, fn (t, left) { draw video("v.mov", from: 0.25) })'
    heard = hear(source, duration=1)
    assert heard[[4800, 14_400, 28_800, 36_000]] == pytest.approx([0, 0.175, 0.325, 0], abs=2e-4)
    for start in (1, 3):
        assert np.array_equal(hear(source, start=start / 10, duration=0.2), heard[4800 * start :][:9600])


def test_a_hidden_video_is_silent(hear):
    heard = hear("""draw named("v", video("v.mov"))
        timeline { wait(0.2)  add("v", transition::cut())  wait(0.4)  remove("v", transition::cut())  wait(0.3) }""")
    assert heard[[4800, 19_200, 38_400]] == pytest.approx([0, 0.2, 0], abs=2e-4)


def test_bad_files_are_refused_at_the_call(tmp_path):
    write(tmp_path / "v.mkv", [grey(n % 40) for n in range(200)])
    whole = (tmp_path / "v.mkv").read_bytes()
    files = {
        "short.mkv": whole[: len(whole) // 2],
        "empty.mp4": b"",
        "list.mp4": b"ffconcat version 1.0\nfile v.mkv\n",
        "list.m3u8": b"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nv.mkv\n#EXT-X-ENDLIST\n",
        "huge.gif": b"GIF89a\x00\x7f\x00\x7f\x80\0\0" + bytes(6) + b",\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    for name in [*files, "none_%03d.png", "../%d.png"]:
        with pytest.raises(ks.ScriptError) as caught:
            play(f'\ndraw video("{name}")', tmp_path, pixels=False).step()
        assert (caught.value.line, caught.value.column) == (2, 12), name


def test_damage_that_only_painting_finds_is_located(tmp_path):
    grey(1).to_image().save(tmp_path / "1.png")
    (tmp_path / "2.png").write_bytes(b"no picture")
    player = play('\ndraw video("%d.png")', tmp_path)
    with pytest.raises(ks.ScriptError, match=r"2\.png") as caught:
        _ = player.seek(1).pixels
    assert (caught.value.line, shown(player.seek(0))) == (2, 1)


def test_the_studio_hears_a_video_from_where_it_is_drawn_until_it_goes():
    whole, sounds, script = Clip("v.mp4", -1.0, 10.0), VideoSounds(), object()
    sounds.added_to(Mix(), script)
    heard = []
    for index, held in enumerate([(), (whole,), (whole,), ()]):
        sounds.note(SimpleNamespace(index=index, time=index, held_sounds=held))
        heard.append([(clip.start, clip.end, clip.offset) for clip in sounds.added_to(Mix(), script).clips])
    assert heard == [[], [], [(1, 9, 2)], [(1, 3, 2)]]
