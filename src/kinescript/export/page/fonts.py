"""The fonts that a page carries besides the script's own: ours whole, and the system's cut down to what is used."""

from pathlib import Path
from string import printable
from typing import Any, NamedTuple

import uharfbuzz as hb

from kinescript.export.errors import ExportError
from kinescript.media.text import fallback, fonts
from kinescript.media.text.glyphs import GLYPHS
from kinescript.media.text.installed import is_installed

BUILT_IN = Path(fonts.__file__).with_name("data")
PERMISSIONS, RESTRICTED = 0xF, 0x2
"""The bits of a font's `fsType` that say how it may be embedded, and the value that forbids it."""
_NAME = hb.OTNameIdPredefined


class CarriedFont(NamedTuple):
    name: str
    content: bytes
    license: str


def installed_fonts_in_use(script: str) -> list[CarriedFont]:
    """Return the system's fonts that this process has set text in, with the characters that it or the script has."""
    characters = {*fallback.characters_seen, *script, *printable}
    return [_carried(typeface.face, characters) for typeface in GLYPHS.typefaces() if is_installed(typeface)]


def _carried(face: Any, characters: set[str]) -> CarriedFont:
    name = face.get_name(_NAME.FULL_NAME) or "a font"
    if int.from_bytes(face.reference_table("OS/2").data[8:10]) & PERMISSIONS == RESTRICTED:
        raise ExportError(f'the licence of the font "{name}" does not let a page carry it: choose another font')
    wanted = hb.SubsetInput()
    wanted.unicode_set.update(set(map(ord, characters)))
    for kept_whole in (wanted.name_id_set, wanted.layout_feature_tag_set):
        kept_whole.clear()
        kept_whole.invert()
    wanted.flags |= hb.SubsetFlags.NOTDEF_OUTLINE
    notices = (face.get_name(part) for part in (_NAME.COPYRIGHT, _NAME.LICENSE, _NAME.LICENSE_URL))
    return CarriedFont(name, hb.subset(face, wanted).blob.data, "\n".join(filter(None, notices)))


def built_in_files(italic: bool) -> list[Path]:
    return sorted(file for file in BUILT_IN.glob("*.ttf") if file.stem.endswith("-Italic") == italic)
