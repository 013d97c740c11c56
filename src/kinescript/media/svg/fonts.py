"""Chooses the fonts that usvg may use for a document's text, as `text` would choose them."""

from collections.abc import Iterator
from io import BytesIO
from itertools import groupby, starmap
from operator import itemgetter
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import uharfbuzz as hb

from kinescript.media.svg.source import SVG, Document
from kinescript.media.text.fallback import FontList
from kinescript.media.text.fonts import BUILT_IN, Family, monospace, sans_serif
from kinescript.media.text.installed import fold, installed

_NAME = hb.OTNameIdPredefined
MAX_FAMILIES = 32
WEIGHTS = range(100, 1000, 100)
JOINERS = "\u200c\u200d\ufe0f"


class TextSetup(NamedTuple):
    """All that usvg is given for a document."""

    markup: bytes
    files: dict[str, bytes]
    options: list[str]
    """These tell usvg what the generic families are."""
    warnings: tuple[str, ...]


def with_fonts(document: Document) -> TextSetup:
    if not document.characters:
        return TextSetup(document.markup, {}, [], ())
    generic = {"sans-serif": sans_serif(), "monospace": monospace(), "serif": installed().find("serif") or sans_serif()}
    names = [name for name in map(fold, document.families) if name not in BUILT_IN and name != "serif"]
    named = [family for name in names if (family := installed().find(name))]
    warnings: list[str] = []
    font_list = FontList([], lambda _: sans_serif(), warnings.append)
    fallbacks: dict[str, Family] = {}
    for character in document.characters:
        if character.isspace() or character in JOINERS or sans_serif().regular.has(character):
            continue
        # If several of the file's own fonts have it, the file decides.
        owners = {family for family in named if family.regular.has(character)} or {font_list.choose(character)}
        if len(owners) == 1 and (owner := owners.pop()).regular.has(character):
            fallbacks[character] = owner
    families = list(dict.fromkeys([*generic.values(), *named, *fallbacks.values()]))[:MAX_FAMILIES]
    styles = [(family, family) for family in families]
    if b"italic" in document.markup or b"oblique" in document.markup:
        styles += [(family.italic, family) for family in families if family.italic]
    faces = {style.nearest(weight).face: _name_of(family) for style, family in styles for weight in WEIGHTS}
    files = dict.fromkeys(starmap(_file_of, faces.items()))  # The faces of a collection share one file.
    return TextSetup(
        _name_fallbacks(document.markup, fallbacks) if fallbacks else document.markup,
        {f"{index:03}.ttf": data for index, data in enumerate(files)},
        [word for name, family in generic.items() for word in (f"--{name}-family", _name_of(family))],
        tuple(warnings),
    )


def _name_of(family: Family) -> str:
    return _family_name(family.regular.face)


def _family_name(face: Any) -> str:
    return str(face.get_name(_NAME.TYPOGRAPHIC_FAMILY) or face.get_name(_NAME.FONT_FAMILY))


def _file_of(face: Any, family: str) -> bytes:
    """Return a face's file. usvg matches by name, so an italic that is named unlike its upright is renamed."""
    if _family_name(face) == family:
        return bytes(face.blob.data)
    from fontTools.ttLib import TTFont

    font, renamed = TTFont(BytesIO(face.blob.data), fontNumber=face.index, recalcBBoxes=False), BytesIO()
    font["name"].setName(family, int(_NAME.TYPOGRAPHIC_FAMILY), platformID=3, platEncID=1, langID=0x409)
    font.save(renamed)
    return renamed.getvalue()


def _name_fallbacks(markup: bytes, fallbacks: dict[str, Family]) -> bytes:
    """Put each run that needs another font in a span. usvg's own fallback gives up on a line that has a ligature."""
    root = ElementTree.fromstring(markup)
    for element in [each for text in root.iter(SVG + "text") for each in text.iter()]:
        children, element.text, own = list(element), None, element.text
        element[:] = _spans(own, fallbacks)
        for child in children:
            child.tail, tail = None, child.tail
            element.extend([child, *_spans(tail, fallbacks)])
    return bytes(ElementTree.tostring(root, "utf-8"))


def _spans(text: str | None, fallbacks: dict[str, Family]) -> Iterator[Element]:
    family: Family | None = None
    chosen = []
    for character in text or "":
        # A space stays in a script's run, but an emoji font's is too wide.
        stays = character in JOINERS or (character == " " and family and not family.regular.in_color)
        family = family if stays else fallbacks.get(character)
        chosen.append((family, character))
    for family, run in groupby(chosen, itemgetter(0)):
        span = Element(SVG + "tspan", {"font-family": f'"{_name_of(family)}"'} if family else {})
        span.text = "".join(character for _, character in run)
        yield span
