"""SVG path data, read and written.

fontTools turns arcs into cubics. Its reader is not used, because that skips whatever it does not understand.
"""

import re
from collections.abc import Iterator

import numpy as np

from kinescript.diagnostics import Fault
from kinescript.memo import Memo
from kinescript.paths.pen import PathPen
from kinescript.scene.resources import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path

LARGEST = 1e15
"""No coordinate is further than this from 0, so lengths and areas are always finite."""

ARGUMENT_COUNTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7, "Z": 0}
ARC_FLAGS = (3, 4)
GAP = re.compile(r"[\s,\ufeff]*")
NUMBER = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[\s,]*")
FLAG = re.compile(r"([01])[\s,]*")

_parsed: Memo[Path] = Memo(budget=32 << 20)


def parse(data: str) -> Path:
    """A `Fault` says which characters are wrong."""
    path = _parsed.get(data)
    if path is None:
        path = _draw(data)
        _parsed.put(data, path, 500 + len(data) + path.points.nbytes)
    return path


def unparse(path: Path, decimals: int = 3) -> str:
    numbers = [repr(number).removesuffix(".0") for number in (np.round(path.points, decimals) + 0.0).ravel().tolist()]
    forms = {MOVE: "M{} {}", LINE_TO: "L{} {}", CUBIC_TO: "C{} {} {} {} {} {}", CLOSE: "Z"}
    return " ".join(forms[verb] for verb in path.verbs.tolist()).format(*numbers)


def _draw(data: str) -> Path:
    pen = PathPen()
    here = start = control = 0j
    previous = ""
    for letter, numbers in _commands(data):
        command = letter.upper()
        origin = 0j if letter == command else here
        if command == "H":
            points = [complex(origin.real + numbers[0], here.imag)]
        elif command == "V":
            points = [complex(here.real, origin.imag + numbers[0])]
        else:
            pairs = numbers[5:] if command == "A" else numbers
            points = [origin + complex(x, y) for x, y in zip(pairs[::2], pairs[1::2], strict=True)]
        if command in "ST":
            continues = previous in (("C", "S") if command == "S" else ("Q", "T"))
            points.insert(0, 2 * here - control if continues else here)
        xys = [(point.real, point.imag) for point in points]
        if command == "Z":
            pen.closePath()
            points = [start]
        elif command == "M":
            pen.moveTo(*xys)
            start = points[0]
        elif command == "A":
            _arc(pen, here, numbers, points[0])
        else:
            (pen.lineTo, pen.qCurveTo, pen.curveTo)[len(xys) - 1](*xys)
        here, control, previous = points[-1], points[len(points) - 2], command
    return pen.path()


def _arc(pen: PathPen, start: complex, numbers: list[float], end: complex) -> None:
    from fontTools.svgLib.path.arc import EllipticalArc

    radius_x, radius_y, rotation, large, sweep = numbers[:5]
    chord = abs(end - start)
    small, big = sorted((abs(radius_x), abs(radius_y)))
    # Past these ratios, rounding leaves nothing of the ellipse to solve for.
    if min(small, chord) > 1 / LARGEST and big < 1e9 * min(small, chord):
        EllipticalArc(start, abs(radius_x), abs(radius_y), rotation, bool(large), bool(sweep), end).draw(pen)
    elif chord:
        pen.lineTo((end.real, end.imag))


def _commands(data: str) -> Iterator[tuple[str, list[float]]]:
    """Each command with its numbers, a repeated one once for each set."""
    at, letter = _skip(data, 0), ""
    while at < len(data):
        start = at
        if not letter and data[at] not in "Mm":
            raise Fault("path data must begin with `M`", 'as in "M0 0 L100 50"', inside=(at, at + 1))
        if data[at] in "MLHVCSQTAZmlhvcsqtaz":
            letter, at = data[at], _skip(data, at + 1)
        elif not NUMBER.match(data, at):
            raise _unexpected(data, at)
        elif letter in "Zz":
            raise Fault(f"`{letter}` takes no numbers", inside=(at, at + 1))
        elif letter in "Mm":
            letter = "L" if letter == "M" else "l"
        numbers, at = _arguments(data, letter, start, at)
        yield letter, numbers


def _arguments(data: str, letter: str, start: int, at: int) -> tuple[list[float], int]:
    count, numbers = ARGUMENT_COUNTS[letter.upper()], list[float]()
    for index in range(count):
        found = (FLAG if letter in "Aa" and index in ARC_FLAGS else NUMBER).match(data, at)
        if not found:
            if number := NUMBER.match(data, at):
                raise Fault("an arc's flag must be 0 or 1", inside=number.span(1))
            if at < len(data) and data[at].upper() not in ARGUMENT_COUNTS:
                raise _unexpected(data, at)
            wanted = "1 number" if count == 1 else f"{count} numbers"
            raise Fault(f"`{letter}` takes {wanted}, but has {index}", inside=(start, len(data[:at].rstrip())))
        numbers.append(float(found[1]))
        if abs(numbers[-1]) > LARGEST:
            raise Fault("this number is too large for a path", inside=found.span(1))
        at = found.end()
    return numbers, at


def _skip(data: str, at: int) -> int:
    gap = GAP.match(data, at)
    return gap.end() if gap else at


def _unexpected(data: str, at: int) -> Fault:
    hint = "the commands are M L H V C S Q T A Z, in lower case for relative coordinates"
    return Fault(f"unexpected {data[at]!r} in path data", hint if data[at].isalpha() else None, inside=(at, at + 1))
