"""Damages images, fonts and sound at random, and has a script use them.

python fuzz/files.py [--seconds 60] [--seed 1]
"""

import io
import random
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from fontTools import subset
from fontTools.ttLib import TTFont
from harness import ROOT, Campaign
from PIL import Image, ImageCms

import kinescript as ks

IMAGE = 'draw image("file")'
FONT = 'draw::text("Afié", 0, 20, font: "file.ttf", weight: 600) draw::path(path::text("Afié", font: "file.ttf"))'
SOUND = 'canvas { audio: "file" } show([audio::bands(3), audio::tempo(), audio::detect::get_onset()])'


def samples(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Yield each script with an undamaged file for it."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for kind, mode in (("PNG", "RGBA"), ("PNG", "P"), ("JPEG", "RGB"), ("JPEG", "CMYK"), ("WEBP", "RGBA")):
        (exif := Image.Exif())[0x112] = 6
        picture = Image.radial_gradient("L").resize((24, 16)).convert(mode)
        picture.save(saved := io.BytesIO(), kind, icc_profile=profile, exif=exif)
        yield IMAGE, saved.getvalue()

    font, subsetter = TTFont(min(ROOT.glob("src/kinescript/media/text/data/*.ttf"))), subset.Subsetter()
    subsetter.populate(text="Afié")
    subsetter.subset(font)
    font.save(saved := io.BytesIO())
    yield from [(FONT, saved.getvalue())] * 4

    for extension, codec in (
        ("wav", "pcm_s16le"),
        ("mp3", "mp3"),
        ("flac", "flac"),
        ("m4a", "aac"),
        ("ogg", "libopus"),
    ):
        with av.open(str(path := folder / f"sound.{extension}"), "w") as container:
            stream = container.add_stream(codec, 16_000, layout="mono")
            frame = av.AudioFrame.from_ndarray(np.sin(np.arange(2000, dtype=np.float32))[None], "flt", "mono")
            frame.sample_rate = 16_000
            container.mux([*stream.encode(frame), *stream.encode()])
        yield SOUND, path.read_bytes()


def damaged(content: bytes, chance: random.Random) -> bytes:
    result = bytearray(content)
    for _ in range(chance.randint(1, 6)):
        at = int(len(result) * chance.random() ** 2)  # Headers come first, and matter most.
        patch = chance.choice([chance.randbytes(1), b"\0\0", b"\xff\xff", b"\x7f\xff\xff\xff"])
        result[at : at + len(patch)] = patch
    return bytes(result[: chance.randrange(len(result))] if chance.random() < 0.1 else result)


def main() -> None:
    campaign = Campaign(__doc__)
    chance, folder = random.Random(campaign.options.seed), campaign.folder
    originals = list(samples(folder))

    def use(text: str) -> None:
        script, content = text.split("\n")
        (folder / ("file.ttf" if script == FONT else "file")).write_bytes(bytes.fromhex(content))
        assert ks.compile(script, folder).play(size=(48, 32)).step().pixels.any()

    while True:
        script, content = chance.choice(originals)
        campaign.attempt(f"{script}\n{damaged(content, chance).hex()}", use)


if __name__ == "__main__":
    main()
