"""Draws the pictures of curves.md, whose alt text is the curve. Run: python docs/make_curve_pictures.py"""

import re
from pathlib import Path

from PIL import Image

from kinescript import FCurve
from kinescript.curves import plot

DOCS = Path(__file__).parent

for name, text in re.findall(r'<img src="(.+?)" alt="(.+?)"', (DOCS / "curves.md").read_text("utf-8")):
    picture = DOCS / name
    picture.parent.mkdir(parents=True, exist_ok=True)
    plot.save(FCurve(text), picture, text, size=(300, 160))
    with Image.open(picture) as drawn:
        drawn.convert("RGB").quantize(96, Image.Quantize.FASTOCTREE).save(picture, optimize=True)
