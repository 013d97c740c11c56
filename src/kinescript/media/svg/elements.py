"""Reads the attributes of usvg's output, which uses only a small, regular subset of SVG."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from fontTools.misc.transform import Identity, Transform

from kinescript.paths import data
from kinescript.paths.path import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path

HREF = "{http://www.w3.org/1999/xlink}href"
_NAMES = re.compile(rb' id="[^"&<]*+[&<][^"]*|#[^"&<#]*+[&<][^"]*')
_TO_VERBS = bytes.maketrans(b"MLCZ", bytes([MOVE, LINE_TO, CUBIC_TO, CLOSE]))


class Tree:
    """A normalised document, with its tags freed of their namespace."""

    def __init__(self, markup: bytes) -> None:
        markup = _NAMES.sub(_escaped, markup)
        self.root = ElementTree.fromstring(markup.replace(b' xmlns="http://www.w3.org/2000/svg"', b"", 1))
        self.width, self.height = number(self.root, "width"), number(self.root, "height")
        self._definitions = {each.get("id"): each for defs in self.root.findall("defs") for each in defs}

    def target(self, element: Element, attribute: str) -> Element | None:
        """Return the definition that an attribute refers to, if it does."""
        value = element.get(attribute, "")
        return self._definitions.get(value[5:-1]) if value.startswith("url(#") else None

    def targets(self, element: Element, attribute: str) -> list[Element]:
        """Return the definitions that a list of references names."""
        names = (part.removesuffix(" ")[:-1] for part in element.get(attribute, "").split("url(#")[1:])
        return [self._definitions[name] for name in names if name in self._definitions]

    def dependencies(self, element: Element) -> list[Element]:
        """Return all the definitions that an element needs, directly or not."""
        found, waiting = dict[Element, None](), [element]
        while waiting:
            for needed in self._referred_to(waiting.pop()):
                if needed not in found:
                    found[needed] = None
                    waiting.append(needed)
        return list(found)

    def _referred_to(self, element: Element) -> Iterator[Element]:
        for each in element.iter():
            for attribute in ("fill", "stroke", "clip-path", "mask", "filter"):
                yield from self.targets(each, attribute)
            if each.tag == "feImage" and (source := self._definitions.get(each.get(HREF, "")[1:])) is not None:
                yield source


def _escaped(found: re.Match[bytes]) -> bytes:
    """Escape an id, or a reference to one. usvg escapes only its quotes, which breaks on "Trinidad & Tobago"."""
    return found[0].replace(b"&", b"&amp;").replace(b"&amp;quot;", b"&quot;").replace(b"<", b"&lt;")


def number(element: Element, attribute: str, default: float = 0.0) -> float:
    return float(element.get(attribute, default))


def transformed(matrix: Transform, element: Element, attribute: str = "transform") -> Transform:
    """Return a matrix, concatenated with an element's."""
    value = element.get(attribute)
    return matrix.transform([*map(float, value[len("matrix(") : -1].split())]) if value else matrix


def matrix_text(matrix: Transform = Identity) -> str:
    return "matrix({} {} {} {} {} {})".format(*matrix)


def style(element: Element, name: str) -> str | None:
    return dict(part.partition(":")[::2] for part in element.get("style", "").split(";")).get(name)


def region(element: Element) -> tuple[float, float, float, float]:
    return number(element, "x"), number(element, "y"), number(element, "width"), number(element, "height")


def outline(element: Element) -> Path:
    """Return a <path>'s geometry. Its commands are absolute and set apart, so most need no real parser."""
    text = element.get("d", "")
    if "Q" in text:
        return data.parse(text)
    encoded = text.encode()
    verbs = np.frombuffer(encoded.translate(_TO_VERBS, b"0123456789.- "), np.uint8)
    return Path(verbs, np.array(encoded.translate(None, b"MLCZ").split(), np.float64).reshape(-1, 2))
