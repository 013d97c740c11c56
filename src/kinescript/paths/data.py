"""Parses and writes SVG path data.

A script may build new path data for every shape in every frame, so the parser is kept lean and its results are cached.
fontTools' parser is not used, because it silently skips what it does not understand.
"""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from kinescript.base.diagnostics import Fault
from kinescript.base.memo import Memo
from kinescript.paths.arcs import arc_points
from kinescript.paths.path import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path

LARGEST = 1e15
"""No coordinate is further than this from 0, so lengths and areas are always finite."""

ARGUMENT_COUNTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7, "Z": 0}
ARC_FLAGS = (3, 4)
GAP = re.compile(r"[\s,\ufeff]*")
NUMBER = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[\s,]*")
FLAG = re.compile(r"([01])[\s,]*")

_parsed: Memo[Path] = Memo(budget=32 << 20)


def parse(data: str) -> Path:
    """Parse path data. A mistake raises a `Fault` that gives the range of the wrong characters."""
    path = _parsed.get(data)
    if path is None:
        path = _build(data)
        _parsed.put(data, path, 500 + len(data) + path.points.nbytes)
    return path


def unparse(path: Path, decimals: int = 3) -> str:
    numbers = [repr(number).removesuffix(".0") for number in (np.round(path.points, decimals) + 0.0).ravel().tolist()]
    forms = {MOVE: "M{} {}", LINE_TO: "L{} {}", CUBIC_TO: "C{} {} {} {} {} {}", CLOSE: "Z"}
    return " ".join(forms[verb] for verb in path.verbs.tolist()).format(*numbers)


def _build(data: str) -> Path:
    verbs, points = bytearray(), list[complex]()
    here = start = control = 0j
    previous = ""
    for letter, numbers in _commands(data):
        command = letter.upper()
        origin = 0j if letter == command else here
        if command == "Z":
            if verbs[-1] != CLOSE:
                verbs.append(CLOSE)
            here, previous = start, command
            continue
        if command == "H":
            end = complex(origin.real + numbers[0], here.imag)
        elif command == "V":
            end = complex(here.real, origin.imag + numbers[0])
        else:
            end = origin + complex(numbers[-2], numbers[-1])
        if command in "MLHV":
            verb, added = MOVE if command == "M" else LINE_TO, [end]
        elif command == "A":
            added = _arc(here, numbers, end)
            verb = CUBIC_TO if len(added) > 1 else LINE_TO
        else:
            continues = previous in (("C", "S") if command == "S" else ("Q", "T"))
            first = origin + complex(*numbers[:2]) if command in "CQ" else 2 * here - control if continues else here
            control = origin + complex(numbers[-4], numbers[-3]) if command in "CS" else first
            verb, added = (
                CUBIC_TO,
                [first, control, end]
                if command in "CS"
                else _elevated(start if verbs[-1] == CLOSE else points[-1], first, end),
            )
        if command == "M":
            start = end
        elif added and verbs[-1] == CLOSE:  # Drawing on after a close begins a new contour at the same start.
            verbs.append(MOVE)
            points.append(start)
        verbs += bytes((verb,)) * (len(added) // 3 or len(added))
        points += added
        here, previous = end, command
    return Path(np.frombuffer(verbs, np.uint8), np.array(points, np.complex128).view(np.float64).reshape(-1, 2))


def _elevated(start: complex, control: complex, end: complex) -> list[complex]:
    """Return the last three points of the cubic that equals a quadratic."""
    return [(start + 2 * control) / 3, (end + 2 * control) / 3, end]


def _arc(start: complex, numbers: list[float], end: complex) -> list[complex]:
    """Return the points of an arc's cubics. A degenerate arc gives only its end, for a line, or no points at all."""
    radius_x, radius_y, rotation, large, sweep = abs(numbers[0]), abs(numbers[1]), *numbers[2:5]
    least = min(radius_x, radius_y, abs(end - start))
    # Past these ratios, rounding leaves nothing of the ellipse to solve for.
    if not (least > 1 / LARGEST and max(radius_x, radius_y) < 1e9 * least):
        return [end] if end != start else []
    return arc_points(start, end, radius_x, radius_y, rotation, bool(large), bool(sweep))


def _commands(data: str) -> Iterator[tuple[str, list[float]]]:
    """Yield each command with its arguments. An implicitly repeated command is yielded once for each set."""
    at, letter = _skip(data, 0), ""
    if at < len(data) and data[at] not in "Mm":
        raise Fault("path data must begin with `M`", 'as in "M0 0 L100 50"', inside=(at, at + 1))
    while at < len(data):
        start = at
        if data[at] in "MLHVCSQTAZmlhvcsqtaz":
            letter, at = data[at], at + 1
        elif not NUMBER.match(data, at):
            raise _unexpected(data, at)
        elif letter in "Zz":
            raise Fault(f"`{letter}` takes no numbers", inside=(at, at + 1))
        elif letter in "Mm":
            letter = "L" if letter == "M" else "l"
        found = _all_arguments(letter).match(data, at)
        numbers = [*map(float, found.groups())] if found else []
        if not found or (numbers and (max(numbers) > LARGEST or min(numbers) < -LARGEST)):
            raise _wrong_arguments(data, letter, start, _skip(data, at))
        at = found.end()
        yield letter, numbers


def _wrong_arguments(data: str, letter: str, start: int, at: int) -> Fault:
    count = ARGUMENT_COUNTS[letter.upper()]
    for index in range(count):
        found = _pattern(letter, index).match(data, at)
        if not found:
            if number := NUMBER.match(data, at):
                return Fault("an arc's flag must be 0 or 1", inside=number.span(1))
            if at < len(data) and data[at].upper() not in ARGUMENT_COUNTS:
                return _unexpected(data, at)
            wanted = "1 number" if count == 1 else f"{count} numbers"
            return Fault(f"`{letter}` takes {wanted}, but has {index}", inside=(start, len(data[:at].rstrip())))
        if abs(float(found[1])) > LARGEST:
            break
        at = found.end()
    return Fault("this number is too large for a path", inside=found.span(1) if found else None)


def _pattern(letter: str, index: int) -> re.Pattern[str]:
    return FLAG if letter in "Aa" and index in ARC_FLAGS else NUMBER


@cache
def _all_arguments(letter: str) -> re.Pattern[str]:
    """Return the pattern of a command's arguments. Its groups are atomic, so `12` is never read as two numbers."""
    patterns = GAP, *(_pattern(letter, index) for index in range(ARGUMENT_COUNTS[letter.upper()]))
    return re.compile("".join(f"(?>{each.pattern})" for each in patterns))


def _skip(data: str, at: int) -> int:
    gap = GAP.match(data, at)
    return gap.end() if gap else at


def _unexpected(data: str, at: int) -> Fault:
    hint = "the commands are M L H V C S Q T A Z, in lower case for relative coordinates"
    return Fault(f"unexpected {data[at]!r} in path data", hint if data[at].isalpha() else None, inside=(at, at + 1))
