import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from kinescript.base.diagnostics import Fault
from kinescript.media.images.decode import read_bitmap, read_size

ORANGE = (250, 120, 10)


@pytest.fixture
def saved(tmp_path):
    def save(image, name="pïc ture.png", **options):
        image.save(tmp_path / name, **options)
        return tmp_path / name

    return save


def corner(path):
    return read_bitmap(path).pixels[0, 0].tolist()


@pytest.mark.parametrize(
    ("mode", "color", "name", "expected"),
    [
        ("RGB", ORANGE, "a.png", (*ORANGE, 255)),
        ("RGB", ORANGE, "a.jpg", (*ORANGE, 255)),
        ("RGB", ORANGE, "a.webp", (*ORANGE, 255)),
        ("RGBA", (*ORANGE, 128), "a.png", (125, 60, 5, 128)),
        ("RGBA", (*ORANGE, 128), "a.webp", (125, 60, 5, 128)),
        ("P", ORANGE, "a.png", (*ORANGE, 255)),
        ("1", 1, "a.png", (255, 255, 255, 255)),
        ("L", 90, "a.jpg", (90, 90, 90, 255)),
        ("LA", (200, 51), "a.png", (40, 40, 40, 51)),
        ("I;16", 90 * 257, "a.png", (90, 90, 90, 255)),
        ("CMYK", (0, 255, 255, 0), "a.jpg", (255, 0, 0, 255)),
    ],
)
def test_every_mode_becomes_premultiplied_rgba(saved, mode, color, name, expected):
    bitmap = read_bitmap(saved(Image.new(mode, (5, 3), color), name))
    assert bitmap.pixels.shape == (3, 5, 4)
    assert bitmap.pixels[1, 1].tolist() == pytest.approx(expected, abs=0 if name == "a.png" else 3)
    assert bitmap.opaque == (expected[3] == 255)


@pytest.mark.parametrize(
    ("mode", "color", "key"), [("P", ORANGE, 0), ("RGB", ORANGE, ORANGE), ("L", 9, 9), ("I;16", 999, 999)]
)
def test_a_transparent_key(saved, mode, color, key):
    assert corner(saved(Image.new(mode, (2, 2), color), transparency=key)) == [0, 0, 0, 0]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
@pytest.mark.parametrize("orientation", range(10))
def test_exif_orientation(saved, name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = saved(Image.fromarray(np.arange(72, dtype=np.uint8).reshape(4, 6, 3) * 3), name, exif=exif)
    with Image.open(path) as image:
        assert np.array_equal(read_bitmap(path).pixels[..., :3], ImageOps.exif_transpose(image))
        assert read_size(path) == ImageOps.exif_transpose(image).size


def test_a_profile_is_applied_and_alpha_survives(saved):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    path = saved(Image.new("RGBA", (2, 2), (*ORANGE, 128)), icc_profile=red_for_blue)
    assert corner(path) == pytest.approx([5, 60, 125, 128], abs=1)


def test_damaged_metadata_is_ignored(saved):
    path = saved(Image.new("RGB", (2, 2), ORANGE), icc_profile=b"nonsense", exif=b"Exif\0\0nonsense")
    assert corner(path) == [*ORANGE, 255]


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp"])
def test_a_cut_file_is_a_fault(saved, name):
    path = saved(Image.effect_noise((64, 64), 50), name)
    whole = path.read_bytes()
    for length in (0, 5, 20, 40, len(whole) // 2):
        path.write_bytes(whole[:length])
        with pytest.raises(Fault, match=name):
            read_bitmap(path)


def test_other_formats_are_named_as_such(saved):
    with pytest.raises(Fault, match="not a PNG, JPEG, WebP"):
        read_bitmap(saved(Image.new("RGB", (2, 2)), format="TGA"))


@pytest.mark.parametrize("side", [9_000, 12_000, 100_000])
def test_an_oversized_image_is_refused_by_its_header(saved, side):
    path = saved(Image.new("L", (1, 1)))
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(Fault, match="more than 80,000,000 pixels"):
        read_bitmap(path)


def test_an_orientation_in_xmp_is_ignored(saved):
    path = saved(Image.new("RGB", (4, 2)), "a.jpg", xmp=b'<rdf:Description tiff:Orientation="6"/>')
    assert read_bitmap(path).pixels.shape == (2, 4, 4)


def test_an_apng_gives_the_first_frame_of_its_animation(saved):
    fallback, *frames = (Image.new("RGB", (2, 2), color) for color in ("black", ORANGE, "blue"))
    assert corner(saved(fallback, save_all=True, default_image=True, append_images=frames)) == [*ORANGE, 255]
