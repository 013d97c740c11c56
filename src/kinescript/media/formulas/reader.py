"""Reads the SVG that MathJax writes into a `Setting`.

MathJax uses little of SVG: nested groups, a path for each symbol, rectangles for rules, a few strokes, and an inner
`svg` that crops the stretched middle of a delimiter. Its unit is a thousandth of an em. Strokes are made into outlines
here, so that everything in a formula is filled.
"""

import re
from functools import lru_cache
from math import hypot, radians
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from fontTools.misc.transform import Transform

from kinescript.base.diagnostics import Fault
from kinescript.media.formulas.setting import RULE, SCRIPT, Mark, Node, OwnText, Setting
from kinescript.paths import data
from kinescript.paths.booleans import from_skia, to_skia
from kinescript.paths.path import Path

EM = 1000
MAX_SIDE = 10_000
"""A formula may be this many ems wide or high."""
TABLE_LINE = 70
"""MathJax's style sheet, which the SVG lacks, gives a table's lines this width."""

_SCRIPTED = {"msub", "msup", "msubsup", "munder", "mover", "munderover"}
_SHAPES = {"path", "rect", "line", "polygon", "ellipse"}
_NUMBER = re.compile(r"-?[0-9.]+(?:e[-+]?[0-9]+)?")

Box = tuple[float, float, float, float]


class _Context(NamedTuple):
    """What an element inherits."""

    matrix: Transform
    color: str | None = None
    crop: Box | None = None
    """The left, top, right and bottom, in ems, of the inner `svg` that the element is in."""
    weight: str | None = None


def read(root: Element) -> Setting:
    _, top, width, height = _numbers(root.get("viewBox") or root.attrib["data-mjx-viewBox"], 4)
    if max(width, height, abs(top)) > MAX_SIDE * EM:
        raise Fault(f"a formula may be {MAX_SIDE:,} ems wide and high")
    if root.get("viewBox") is None:  # A formula as wide as its page is placed in the page's pixels.
        root[0].set("transform", "scale(1,-1)")
    marks: list[Mark] = []
    nodes = _read(root[0], _Context(Transform().scale(1 / EM)), marks)
    tree = Node("math", "", (), 0, len(marks), tuple(nodes))
    return Setting(width / EM, -top / EM, (height + top) / EM, tuple(marks), tree)


def _read(element: Element, outer: _Context, marks: list[Mark]) -> list[Node]:
    """Append an element's marks, and return its nodes. One that draws nothing has none."""
    tag, start = element.tag, len(marks)
    context = _enter(element, tag, outer)
    if tag in _SHAPES or tag == "text":
        marks += _marks(element, tag, context)
        return [Node(RULE, "", (), start, len(marks), ())] if len(marks) > start else []

    kind, children = element.get("data-mml-node"), []
    if kind == "mspace":  # MathJax paints a `\rule` black, but it should suit the background as the rest does.
        for rule in element.iterfind("*[@fill='black']"):
            del rule.attrib["fill"], rule.attrib["data-bgcolor"]
    if kind in _SCRIPTED:
        children = _read_scripts(element, context, marks)
    else:
        for child in element:
            children += _read(child, context, marks)
    if kind is None or not children:
        return children
    symbol = element.get("data-symbol", "")
    classes = tuple(element.get("class", "").split())
    return [Node(kind, symbol, classes, start, len(marks), () if symbol else tuple(children))]


def _read_scripts(element: Element, context: _Context, marks: list[Mark]) -> list[Node]:
    """Read a base and then its scripts, the lower first."""
    parts = [child for child in element if "data-mml-node" in child.attrib]
    nodes = [node for child in element if child not in parts[1:] for node in _read(child, context, marks)]
    scripts = sorted(parts[1:], key=lambda script: _transform(script.get("transform", "")).dy)
    signs = "_^" if len(scripts) == 2 else "_" if element.get("data-mml-node") in ("msub", "munder") else "^"
    for sign, script in zip(signs, scripts, strict=False):
        start = len(marks)
        if inner := _read(script, context, marks):
            nodes.append(Node(SCRIPT, sign, (), start, len(marks), tuple(inner)))
    return nodes


def _enter(element: Element, tag: str, outer: _Context) -> _Context:
    matrix, color, crop, weight = outer
    if transform := element.get("transform"):
        matrix = matrix.transform(_transform(transform))
    own = _style(element, "stroke" if tag == "line" else "fill") or _style(element, "color")
    if own and own not in ("currentColor", "none"):
        color = own
    if tag == "svg":
        x, y, width, height = _lengths(element, "x y width height")
        (x0, y0), (x1, y1) = matrix.transformPoints([(x, y), (x + width, y + height)])
        left, top, _, _ = _numbers(element.attrib["viewBox"], 4)
        matrix, crop = matrix.translate(x - left, y - top), (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    return _Context(matrix, color, crop, _style(element, "font-weight") or weight)


@lru_cache(maxsize=1024)
def _transform(text: str) -> Transform:
    matrix = Transform()
    for name, arguments in re.findall(r"(\w+)\(([^)]*)\)", text):
        values = _numbers(arguments)
        if name == "rotate":
            angle, x, y = [*values, 0.0, 0.0][:3]
            matrix = matrix.translate(x, y).rotate(radians(angle)).translate(-x, -y)
        else:
            matrix = matrix.transform(values) if name == "matrix" else getattr(matrix, name)(*values)
    return matrix


def _marks(element: Element, tag: str, context: _Context) -> list[Mark]:
    matrix, color, crop, weight = context
    content: Path | OwnText
    if tag == "text":
        content = OwnText(element.text or "", weight == "bold")
        return (
            [Mark(content, matrix.dx, matrix.dy, hypot(matrix.xx, matrix.xy) * EM, color, False)]
            if content.text
            else []
        )
    if "data-hitbox" in element.attrib:
        return []
    if tag == "rect":  # Rules of one size are then one glyph, wherever they are.
        matrix = matrix.translate(*_lengths(element, "x y"))
    outline = data.parse(_path_data(element, tag))
    if element.get("fill") == "none" or tag == "line" or "data-frame" in element.attrib or tag == "ellipse":
        content = _placed(_stroked(outline, element), matrix[:4])
    elif "data-c" in element.attrib or tag == "rect":
        content = _placed(outline, matrix[:4])
    else:
        content = _placed(_simplified(to_skia(outline, even_odd=False)), matrix[:4])
    if crop:  # What is cropped is straight, so clamping its points cuts it.
        origin = np.array(matrix[4:])
        content = Path(content.verbs, np.clip(content.points, crop[:2] - origin, crop[2:] - origin).round(6))
    if not len(content.points):
        return []
    return [Mark(content, matrix.dx, matrix.dy, 1.0, color, "data-bgcolor" in element.attrib)]


def _path_data(element: Element, tag: str) -> str:
    """Return a shape as path data. A rectangle lies at the origin, and winds as the font's outlines do."""
    match tag:
        case "rect":
            width, height, r = _lengths(element, "width height rx")
            if width <= 0 or height <= 0:
                return ""
            if not r:
                return f"M0 0H{width}V{height}H0Z"
            arc = f"A{r} {r} 0 0 1"
            right = f"H{width - r}{arc} {width} {r}V{height - r}{arc} {width - r} {height}"
            return f"M{r} 0{right}H{r}{arc} 0 {height - r}V{r}{arc} {r} 0Z"
        case "line":
            return "M{} {}L{} {}".format(*_lengths(element, "x1 y1 x2 y2"))
        case "polygon":
            return f"M{element.attrib['points']}Z"
        case "ellipse":
            x, y, rx, ry = _lengths(element, "cx cy rx ry")
            return f"M{x - rx} {y}A{rx} {ry} 0 0 1 {x + rx} {y}A{rx} {ry} 0 0 1 {x - rx} {y}Z"
    return element.get("d", "")


@lru_cache(maxsize=4096)
def _placed(path: Path, linear: tuple[float, ...]) -> Path:
    return Path(path.verbs, (path.points @ np.reshape(linear, (2, 2))).round(6))


def _stroked(outline: Path, element: Element) -> Path:
    import pathops

    style = element.get("class", "")
    width = _numbers(_style(element, "stroke-width") or element.get("stroke-thickness") or str(TABLE_LINE), 1)[0]
    dashes = element.get("stroke-dasharray") or ("140" if "dashed" in style else "0 140" if "dotted" in style else "")
    cap = element.get("stroke-linecap", "round" if "dotted" in style else "butt").upper()
    join = "ROUND" if element.get("stroke-linejoin") == "round" else "MITER"
    shape = to_skia(outline, even_odd=False)
    shape.stroke(
        width, pathops.LineCap[f"{cap}_CAP"], pathops.LineJoin[f"{join}_JOIN"], 4, _numbers(dashes) * 2 or None
    )
    shape.convertConicsToQuads()
    return _simplified(shape)


def _simplified(shape: Any) -> Path:
    """Return a shape without overlaps, and wound as the font's outlines are."""
    shape.simplify(clockwise=False)
    return from_skia(shape, (1.0, 1.0))


def _style(element: Element, name: str) -> str | None:
    """Return a property from an element's `style`, or else from its attributes."""
    style = element.get("style")
    found = re.search(rf"(?:^|;)\s*{name}:\s*([^;]+)", style) if style else None
    return found[1].strip() if found else element.get(name)


def _lengths(element: Element, names: str) -> list[float]:
    return [_numbers(element.get(name, "0"), 1)[0] for name in names.split()]


def _numbers(text: str, count: int | None = None) -> list[float]:
    numbers = [float(number) for number in _NUMBER.findall(text)]
    if count not in (None, len(numbers)) or not all(abs(number) < data.LARGEST for number in numbers):
        raise Fault("a length in this formula is too large")
    return numbers
