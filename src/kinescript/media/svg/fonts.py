"""Chooses the fonts that usvg may use for a document's text, as `text` would choose them."""

from typing import NamedTuple

import uharfbuzz as hb

from kinescript.media.svg.source import Document
from kinescript.media.text.fallback import FontList
from kinescript.media.text.fonts import BUILT_IN, Family, monospace, sans_serif
from kinescript.media.text.installed import fold, installed

MAX_FAMILIES = 32
WEIGHTS = range(100, 1000, 100)


class Fonts(NamedTuple):
    files: dict[str, bytes]
    options: list[str]
    """These tell usvg what the generic families are."""
    warnings: tuple[str, ...]


def fonts_for(document: Document) -> Fonts:
    if not document.characters:
        return Fonts({}, [], ())
    warnings: list[str] = []
    names = [name for name in map(fold, document.families) if name not in BUILT_IN]
    generic = {"sans-serif": sans_serif(), "monospace": monospace(), "serif": installed().find("serif") or sans_serif()}
    styles = [f"{_name_of(family)}{style}" for family in [generic["serif"]] for style in (" italic", " bold italic")]
    styles += [name + style for name in names for style in ("", " italic", " bold italic")]
    named = [family for name in styles if (family := installed().find(fold(name)))]
    fallbacks = FontList([], lambda _: sans_serif(), warnings.append)
    needed = [fallbacks.choose(character) for character in document.characters]
    families = list(dict.fromkeys([*generic.values(), *needed, *named]))[:MAX_FAMILIES]
    faces = dict.fromkeys(family.nearest(weight).face for family in families for weight in WEIGHTS)
    files = dict.fromkeys(face.blob.data for face in faces)  # The faces of a collection share one file.
    options = [word for name, family in generic.items() for word in (f"--{name}-family", _name_of(family))]
    return Fonts({f"{index:03}.ttf": data for index, data in enumerate(files)}, options, tuple(warnings))


def _name_of(family: Family) -> str:
    face, names = family.regular.face, hb.OTNameIdPredefined
    return str(face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY))
