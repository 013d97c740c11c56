"""Damages files at random, and has a script use them.

python fuzz/files.py [image|font|sound|video|svg|csv|subtitles] [--seconds 60] [--seed 1]
"""

import io
import random
import re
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
VIDEO = 'for t in [0.35, 0, 9] { draw video("file", time: t) } show(video::duration("file"))'
SVG = 'draw svg("file.svg", colors: {a: red}) show(length(svg::parts("file.svg")))'
CSV = 'show(data("file.csv"))'
SUBTITLES = 'draw subtitles("file")'
TARGETS = {"image": IMAGE, "font": FONT, "sound": SOUND, "video": VIDEO, "svg": SVG, "csv": CSV, "subtitles": SUBTITLES}

TEXTS = {
    SVG: [
        """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 48 32" width="48" height="32">
        <linearGradient id="g" x2="1" gradientTransform="rotate(9)"><stop offset="0" stop-color="red"/>
        <stop offset="1"/></linearGradient><radialGradient id="r" href="#g" fx="0.3" r="0.5" spreadMethod="repeat"/>
        <clipPath id="c"><circle cx="20" cy="9" r="15"/></clipPath><mask id="m"><rect width="30" height="30"
        fill="white"/></mask><g id="a" opacity="0.5" transform="matrix(1 0 0.2 1 2 3)" clip-path="url(#c)">
        <path id="p" d="M2 2 C9 0 30 9 20 20 A5 3 20 0 1 9 9 Z" fill="url(#g)" stroke="currentColor" stroke-width="2"
        stroke-dasharray="3 1" stroke-miterlimit="4"/></g><use href="#p" x="9" mask="url(#m)"/>
        <rect x="4" width="9" height="9" rx="2" style="fill: url(#r); stroke: var(--ink, blue)"/></svg>""",
        """<svg width="48" height="32"><filter id="f" x="0" width="1"><feGaussianBlur stdDeviation="1"/></filter>
        <pattern id="t" width="4" height="4" patternUnits="userSpaceOnUse"><circle r="2"/></pattern>
        <rect id="a" width="20" height="20" fill="url(#t)"/><circle cx="30" cy="9" r="5" filter="url(#f)"/>
        <image href="missing.png" width="5" height="5"/></svg>""",
        """<svg width="48" height="32"><text y="20" font-size="12" font-family="monospace">A <tspan dy="2">é</tspan>
        </text><foreignObject x="2" y="2" width="30" height="9"><p>b</p></foreignObject></svg>""",
    ],
    CSV: [
        'name,size,on,code\nAda,"1,234.5",true,007\n"B ""b""\nb",-2e3,FALSE,010\nCé,,NA,3\n',
        "sep=;\r\nTitle;;\r\ntown;mm;\r\nBergen;2.250,5;x\r\nOslo;1 234;\r\n",
        "a\tb\n1\t0.5\n2\t#DIV/0!\n",
    ],
    SUBTITLES: [
        "1\n00:00:00,000 --> 00:00:01,500\n<i>One</i>, two &amp; {\\an8}3.\n- Four\n\n2\n0:00:01,0 --> 0:00:09,0\nFive",
        "WEBVTT\n\nNOTE a\n\nid\n00:00.000 --> 00:02.000 line:0\n<v A>One <00:01.000>two. &#233; Three, and four.\n",
    ],
}
NUMBERS = ["0", "-1", "0.000001", "59", "9999", "1e9", "-1e30", "3e38", "1e-38", "1e999", "9" * 5000, "²", "NaN", ""]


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

    for extension, codec, layout in (
        ("mp4", "libx264", "yuv420p"),
        ("webm", "libvpx-vp9", "yuva420p"),
        ("mov", "prores_ks", "yuv422p10le"),
        ("gif", "gif", "rgb8"),
        ("apng", "apng", "rgba"),
    ):
        with av.open(str(path := folder / f"video.{extension}"), "w") as container:
            stream = container.add_stream(codec, 10, width=32, height=16, pix_fmt=layout)
            for frame in [*(av.VideoFrame.from_image(picture.rotate(20 * n)) for n in range(6)), None]:
                container.mux(stream.encode(frame))
        yield VIDEO, path.read_bytes()
    picture.save(saved := io.BytesIO(), "WEBP", save_all=True, append_images=[picture.rotate(9)], duration=100)
    yield VIDEO, saved.getvalue()

    yield from ((script, text.encode()) for script, texts in TEXTS.items() for text in texts)


def reworded(content: bytes, chance: random.Random) -> bytes:
    """Change a text's numbers, and repeat or drop its words. Damage to its bytes would seldom get past the parser."""
    words = re.findall(r"\d+(?:\.\d+)?|\w+|\W", content.decode())
    numbers = [index for index, word in enumerate(words) if word[0].isdigit()]
    for _ in range(chance.randint(1, 3)):
        if chance.random() < 0.8:
            words[chance.choice(numbers)] = chance.choice(NUMBERS)
        else:
            words[chance.randrange(len(words))] = chance.choice(words) * chance.choice([0, 1, 2, 3000])
    return "".join(words).encode()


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
    wanted = TARGETS.get(campaign.options.target)
    originals = [(script, content) for script, content in samples(folder) if wanted in (script, None)]

    def use(text: str) -> None:
        script, content = text.split("\n")
        (folder / re.findall(r'"(file[.\w]*)"', script)[0]).write_bytes(bytes.fromhex(content))
        assert ks.compile(script, folder).play(size=(48, 32)).step().pixels.any()

    while True:
        script, content = chance.choice(originals)
        change = reworded if script in TEXTS and chance.random() < 0.8 else damaged
        campaign.attempt(f"{script}\n{change(content, chance).hex()}", use)


if __name__ == "__main__":
    main()
