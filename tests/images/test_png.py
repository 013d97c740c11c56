"""The expected colours are those that Chromium shows on an sRGB screen."""

import struct
import zlib

import numpy as np
import pytest
from PIL import ImageCms

from kinescript.media.images.decode import read_bitmap

GRAY, RGB = 0, 2
BROWN = [200, 100, 50]


def chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def gamma(value):
    return chunk(b"gAMA", struct.pack(">I", round(value * 100_000)))


def cicp(primaries, transfer, full_range=1):
    return chunk(b"cICP", bytes([primaries, transfer, 0, full_range]))


def icc(profile):
    return chunk(b"iCCP", b"name\0\0" + zlib.compress(profile))


ADOBE = chunk(b"cHRM", struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000))
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
RED_FOR_BLUE = SRGB.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


@pytest.fixture
def decoded(tmp_path):
    def decode(row, before=b"", after=b"", width=1, depth=8, color_type=RGB):
        header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, 1, depth, color_type, 0, 0, 0))
        pixels = chunk(b"IDAT", zlib.compress(b"\0" + bytes(row)))
        (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + before + pixels + after + chunk(b"IEND", b""))
        return read_bitmap(tmp_path / "a.png").pixels[0]

    return decode


SPACES = {
    "linear": (gamma(1), [229, 168, 122]),
    "gamma 1.8": (gamma(1 / 1.8), [210, 119, 65]),
    "gamma 2.2 is sRGB": (gamma(1 / 2.2), BROWN),
    "gamma 0": (gamma(0), BROWN),
    "Adobe RGB": (gamma(1 / 2.2) + ADOBE, [227, 100, 42]),
    "primaries alone": (ADOBE, BROWN),
    "primaries of no gamut": (gamma(1) + chunk(b"cHRM", bytes(32)), BROWN),
    "Display P3": (cicp(12, 13), [215, 93, 31]),
    "DCI white": (cicp(11, 13), [211, 93, 32]),
    "BT.709": (cicp(1, 1), [197, 91, 39]),
    "HLG": (cicp(9, 18), [230, 48, 17]),
    "narrow range": (cicp(12, 13, full_range=0), BROWN),
    "sRGB over gamma": (gamma(1) + chunk(b"sRGB", b"\0"), BROWN),
    "a profile over gamma": (gamma(1) + icc(RED_FOR_BLUE), BROWN[::-1]),
    "gamma over a bad profile": (gamma(1) + icc(b"nonsense"), [229, 168, 122]),
    "cICP over a profile": (cicp(12, 13) + icc(RED_FOR_BLUE), [215, 93, 31]),
    "a large profile": (icc(RED_FOR_BLUE + bytes(2_000_000)), BROWN[::-1]),
}


@pytest.mark.parametrize("name", SPACES)
def test_color_spaces(decoded, name):
    chunks, expected = SPACES[name]
    assert decoded(BROWN, chunks)[0, :3].tolist() == pytest.approx(expected, abs=1)


def test_pq_is_tone_mapped(decoded):
    levels = decoded([64, 128, 148, 190, 255], cicp(9, 16), width=5, color_type=GRAY)[:, 0]
    assert levels.tolist() == pytest.approx([30, 132, 187, 253, 255], abs=1)


def test_no_metadata_spoils_the_picture(decoded):
    text = zlib.compress(b"history " * 300_000)
    large = chunk(b"zTXt", b"Comment\0\0" + text) + chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + text)
    bad_checksum = gamma(1)[:-4] + bytes(4)
    assert decoded(BROWN, large + bad_checksum, after=large + gamma(1)).tolist() == [[*BROWN, 255]]


@pytest.mark.parametrize(
    ("depth", "color_type", "row", "key"),
    [
        (1, GRAY, [0b10_000000], [1]),
        (2, GRAY, [0b01_10_0000], [1]),
        (4, GRAY, [0x5A], [5]),
        (16, GRAY, [3, 7, 3, 8], [0x307]),
        (16, RGB, [1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 7], [0x102, 0x304, 0x506]),
    ],
)
def test_the_transparent_color_is_compared_at_full_depth(decoded, depth, color_type, row, key):
    transparency = chunk(b"tRNS", np.array(key, ">u2").tobytes())
    assert decoded(row, transparency, width=2, depth=depth, color_type=color_type)[:, 3].tolist() == [0, 255]
