"""Checks an SVG file, and rewrites it so that usvg needs nothing else and drops none of its text."""

import gzip
import re
import zlib
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from kinescript.base.diagnostics import Fault
from kinescript.media.svg.artwork import CURRENT_COLOR

MAX_SIZE = 32 << 20
"""A file may have this many bytes, once it is unzipped and the images that it links to are counted."""
MAX_DEPTH = 200
MAX_ELEMENTS = 250_000
SVG, HREF = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"

_FONT_DECLARATION = re.compile(r"(?<![\w-])(font(?:-family)?\s*:)([^;}!]{1,1000})")
_SIZE_OF_SHORTHAND = re.compile(r"^[^,'\"]*?[\d.](?:px|pt|em|rem|%)(?:\s*/\s*\S+)?\s+")
_GENERIC_FAMILIES = {
    "monospace": re.compile("mono|courier|consol|menlo", re.IGNORECASE),
    "serif": re.compile("(?<!sans.)serif|times|georgia|garamond|palatino|roman|charter|cambria", re.IGNORECASE),
}
_COLOR = r"((?:[^(),]|\([^()]{0,200}\)){1,200})"
_LIGHT_DARK = re.compile(rf"light-dark\({_COLOR},{_COLOR}\)")
_VARIABLE = re.compile(rf"var\(\s*(--[\w-]+)\s*(?:,{_COLOR})?\)")
_DEFINITION = re.compile(r"(?<![\w-])(--[\w-]+)\s*:([^;}]{1,200})")
_BLOCKS = {"div", "p", "br", "li", "tr", "h1", "h2", "h3"}

ReadLink = Callable[[str], bytes | None]
"""This gives the content of a linked file, by its path from the SVG, or None if it is missing."""


class Document(NamedTuple):
    markup: bytes
    families: tuple[str, ...]
    """These are the fonts that it names."""
    characters: str
    """These are the distinct characters of its text."""
    warnings: tuple[str, ...]


def read_file(path: Path) -> bytes:
    """Return the bytes of an SVG or of an image that it links to. A `.svgz` is unzipped."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".svgz" else path.open("rb") as file:
            data = file.read(MAX_SIZE + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Fault(f"it is damaged: {error}") from error
    return _within_size(data)


def _within_size(data: bytes) -> bytes:
    if len(data) > MAX_SIZE:
        raise Fault(f"it is larger than {MAX_SIZE >> 20} MB", "simplify it, or export it as a PNG")
    return data


def prepare(data: bytes, read_link: ReadLink) -> Document:
    root = _parse(data)
    root.attrib.setdefault("color", CURRENT_COLOR)
    warnings = _embed_links(root, read_link)
    _replace_html(root)
    _resolve_css_functions(root)
    families = _complete_font_lists(root)
    characters = {character for text in root.iter(SVG + "text") for character in "".join(text.itertext())}
    if any("".join(flowed.itertext()).strip() for flowed in root.iter(SVG + "flowRoot")):
        warnings.append("its flowed text is not drawn, as in a browser: convert it to ordinary text in Inkscape")
    markup = _within_size(ElementTree.tostring(root, "utf-8"))
    return Document(markup, families, "".join(sorted(characters)), tuple(warnings))


class _LimitedBuilder(ElementTree.TreeBuilder):
    """Builds the tree, stopping as soon as it is too large. Markup that was copied from HTML gets SVG's namespace."""

    depth = count = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self.depth, self.count = self.depth + 1, self.count + 1
        if self.depth > MAX_DEPTH:
            raise Fault(f"its elements are nested more than {MAX_DEPTH} deep")
        if self.count > MAX_ELEMENTS:
            raise Fault(f"it has more than {MAX_ELEMENTS:,} elements", "simplify it, or export it as a PNG")
        return super().start(tag if tag[0] == "{" else SVG + tag, attributes)

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(tag if tag[0] == "{" else SVG + tag)


def _parse(data: bytes) -> Element:
    # XML forbids blank lines before its declaration, but templates and editors leave them there.
    data = re.sub(rb"\A(\xef\xbb\xbf)?(\s+)(<\?xml[^>]*>)", rb"\3\2", data)
    try:
        root = ElementTree.fromstring(data, ElementTree.XMLParser(target=_LimitedBuilder()))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise Fault(f"it is not well-formed XML: {error}", "is it whole, and saved as UTF-8?") from error
    if root.tag != SVG + "svg":
        raise Fault(f"its outermost element is <{root.tag.rpartition('}')[2][:40]}>, not SVG's <svg>")
    return root


def _embed_links(root: Element, read_link: ReadLink) -> list[str]:
    """Turn the links to images into data URLs, and return warnings about those that cannot be followed."""
    warnings, size = [], 0
    for element in root.iter():
        link = (element.get("href") or element.get(HREF) or "").strip()
        if element.tag not in (SVG + "image", SVG + "feImage", SVG + "use") or link.startswith(("#", "data:")):
            continue
        content = read_link(unquote(link.partition("#")[0])) if link else b""
        if content is None or (content and element.tag == SVG + "use"):
            reason = "is missing" if content is None else "is not drawn, as <use> works only within one file"
            warnings.append(f'"{link[:200]}", which it links to, {reason}')
        elif content:
            if (size := size + len(content)) > MAX_SIZE:
                raise Fault(f"the images that it links to are larger than {MAX_SIZE >> 20} MB")
            element.attrib.pop(HREF, None)
            element.set("href", "data:;base64," + b64encode(content).decode())  # usvg recognises the format.
    return warnings


def _replace_html(root: Element) -> None:
    """Turn the HTML labels of diagram tools into centred lines of text. In a <switch>, they have their own stand-in."""
    for parent in root.iter():
        for label in () if parent.tag == SVG + "switch" else parent.findall(SVG + "foreignObject"):
            x, y, width, height = (_leading_number(label.get(name, "")) for name in ("x", "y", "width", "height"))
            lines = [" ".join(words) for line in _html_text(label).split("\0") if (words := line.split())]
            label.tag, label.text, label[:] = SVG + "text", None, []
            label.attrib |= {"text-anchor": "middle", "y": str(y + height / 2)}
            for index, line in enumerate(lines):
                drop = 1.2 if index else 0.35 - 0.6 * (len(lines) - 1)
                ElementTree.SubElement(label, SVG + "tspan", x=str(x + width / 2), dy=f"{drop}em").text = line


def _html_text(element: Element) -> str:
    """Return an element's text, with a NUL, which XML cannot hold, at each line break."""
    name = element.tag.rpartition("}")[2]
    if name in ("style", "script", "pgf", "aipgf", "aipgfRef", "pgfRef"):  # Illustrator keeps its own data there.
        return ""
    inner = (element.text or "") + "".join(_html_text(child) + (child.tail or "") for child in element)
    return f"\0{inner}\0" if name in _BLOCKS else inner


def _leading_number(length: str) -> float:
    found = re.match(r"\s*-?\d+\.?\d*", length)
    return float(found[0]) if found else 0.0


def _rewrite_css(root: Element, rewrite: Callable[[str], str], *attributes: str) -> None:
    for element in root.iter():
        if element.tag == SVG + "style" and element.text:
            element.text = rewrite(element.text)
        for name in ("style", *attributes):
            if name in element.attrib:
                element.set(name, rewrite(element.attrib[name]))


def _resolve_css_functions(root: Element) -> None:
    """Replace `var()` and `light-dark()`, which usvg would paint black. A variable has its first value throughout."""
    sheets = [root.get("style", ""), *(sheet.text or "" for sheet in root.iter(SVG + "style"))]
    values = dict(reversed(_DEFINITION.findall(";".join(sheets))))

    def resolve(css: str) -> str:
        if "(" in css:
            css = _VARIABLE.sub(lambda use: (values.get(use[1]) or use[2] or "inherit").strip(), css)
            css = _LIGHT_DARK.sub(r"\1", css)
        return css

    _rewrite_css(root, resolve, "fill", "stroke", "stop-color")


def _complete_font_lists(root: Element) -> tuple[str, ...]:
    """End each list of fonts with the generic family that it resembles, and return all the names in those lists."""
    names: dict[str, None] = {}

    def complete(fonts: str) -> str:
        listed = [name.strip(" \t\n'\"") for name in _SIZE_OF_SHORTHAND.sub("", fonts).split(",")]
        if listed[-1] in ("inherit", ""):
            return fonts
        generic = next((name for name, alike in _GENERIC_FAMILIES.items() if alike.search(listed[0])), "sans-serif")
        names.update(dict.fromkeys([*listed, generic]))
        return f"{fonts}, {generic}"

    root.attrib.setdefault("font-family", "serif")  # These are a browser's defaults.
    root.attrib.setdefault("font-size", "16")
    for element in root.iterfind(".//*[@font-family]"):
        element.set("font-family", complete(element.attrib["font-family"]))
    root.set("font-family", complete(root.attrib["font-family"]))
    _rewrite_css(root, lambda css: _FONT_DECLARATION.sub(lambda found: found[1] + complete(found[2]), css))
    return tuple(names)
