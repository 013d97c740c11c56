"""Plots a curve's text, and moves its keys and handles by rewriting only the numbers that must change.

A text says where things are relative to the pen. Moving a point is easier in absolute terms, so the text is
read into `_Command`s with absolute points, those are moved, and each number is worked out again from them.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kinescript.base.diagnostics import Source
from kinescript.curves import FCurve
from kinescript.curves.notation import Word, read
from kinescript.studio.channel import Message

SAMPLES = 1600
SAMPLES_PER_SEGMENT = 40
MOST_COMMANDS = 200
"""A longer curve has more points than there is room to drag."""

NOISE_DIGITS = 10
"""This many decimals survive the conversion between relative and absolute coordinates."""


@dataclass(eq=False)
class _Point:
    x: float
    y: float


@dataclass(eq=False)
class _Handle(_Point):
    key: _Point
    """The key that the handle belongs to."""
    words: list[Word]


@dataclass(eq=False)
class _Command:
    letter: str
    words: list[Word]
    start: _Point
    """This is the same object as the `end` of the previous command."""
    end: _Point
    handles: list[_Handle] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.letter.lower()


def plot(text: str) -> Message:
    """Returns the curve as a polyline, and the points that can be dragged."""
    curve, commands = _read(text)
    points = [
        {"x": point.x, "y": point.y, "anchor": (point.key.x, point.key.y) if isinstance(point, _Handle) else None}
        for _, point in _points(commands)
    ]
    return {"line": list(polyline(curve)), "points": points}


def move_point(text: str, index: int, x: float, y: float, decimals: tuple[int, int]) -> str:
    """Rewrites the text so that one of `plot`'s points is as near to (x, y) as it can go. Other keys stay put."""
    _, commands = _read(text)
    before = list(_numbers(commands))
    command, point = list(_points(commands))[index]
    # A direction in which the point was not moved keeps all of its digits.
    x = point.x if math.isclose(x, point.x) else round(x, decimals[0])
    y = point.y if math.isclose(y, point.y) else round(y, decimals[1])
    if isinstance(point, _Handle):
        point.x, point.y = _between(command.start.x, x, command.end.x), y
    else:
        _move_key(commands, commands.index(command), x, y)
    changes = [new for old, new in zip(before, _numbers(commands), strict=True) if new != old]
    for word, number in reversed(changes):
        if word.percent and not isinstance(point, _Handle) and number.endswith("%"):
            continue  # A handle given as a percentage follows its keys by itself.
        text = _replace(text, word, number)
    return text


def _read(text: str) -> tuple[FCurve, list[_Command]]:
    """Returns the curve, and its commands if it is a plain one. `text` stands between a script's quotes."""
    # The blanks keep every word at its offset.
    text = re.sub(r"\\[nt]", lambda escape: " \n" if escape[0] == "\\n" else "  ", text)
    curve = FCurve(text)
    nodes = read(Source(text), {}, 0)
    words = [node for node in nodes if isinstance(node, Word) and node.expression is None]
    letters = [i for i, word in enumerate(words) if word.letter]
    if len(words) < len(nodes) or len(letters) > MOST_COMMANDS:
        return curve, []
    commands: list[_Command] = []
    for first, after in zip(letters, [*letters[1:], len(words)], strict=False):
        commands.append(_command(words[first].letter, words[first + 1 : after], commands))
    return curve, commands


def _command(letter: str, words: list[Word], earlier: list[_Command]) -> _Command:
    start = earlier[-1].end if earlier else _Point(0.0, 0.0)
    base = start.y if letter.islower() else 0.0
    last = words[-1].value
    if letter in "Mm":
        end = _Point(start.x, base + last)
    elif letter == "H":
        end = _Point(last, start.y)
    elif letter == "h" and words[0].percent:
        previous = next(command for command in reversed(earlier) if command.kind != "m")
        end = _Point(start.x + (previous.end.x - previous.start.x) * last / 100, start.y)
    elif letter == "h":
        end = _Point(start.x + last, start.y)
    else:
        end = _Point(start.x + words[-2].value, base + last)
    command = _Command(letter, words, start, end)
    keys = [end] if letter in "Ss" else [start, end]
    for key, x, y in zip(keys, words[:-2:2], words[1:-2:2], strict=False):
        handle_x = start.x + ((end.x - start.x) * x.value / 100 if x.percent else x.value)
        handle_y = start.y + (end.y - start.y) * y.value / 100 if y.percent else base + y.value
        command.handles.append(_Handle(handle_x, handle_y, key, [x, y]))
    return command


def _points(commands: list[_Command]) -> Iterator[tuple[_Command, _Point]]:
    return ((command, point) for command in commands for point in (*command.handles, command.end))


def _move_key(commands: list[_Command], index: int, x: float, y: float) -> None:
    """Keys joined by jumps share a time, and keys joined by holds a value, so those move together."""
    first, last = _joined(commands, index, "m")
    if first >= 0:
        earliest = commands[first].start.x
        latest = commands[last + 1].end.x if last + 1 < len(commands) else math.inf
        if commands[first].end.x < earliest - 10**-NOISE_DIGITS:  # A negative `H`, which moves the curve's start.
            earliest, latest = -math.inf, min(latest, 0.0)
        _shift(commands, first, last, _between(earliest, x, latest) - commands[index].end.x, 0.0)
    first, last = _joined(commands, index, "h")
    if first >= 0:
        _shift(commands, first, last, 0.0, y - commands[index].end.y)


def _joined(commands: list[_Command], index: int, kind: str) -> tuple[int, int]:
    """Returns the first and last key that commands of `kind` tie to key `index`. The pen's fixed start is -1."""
    first = last = index
    while first >= 0 and commands[first].kind == kind:
        first -= 1
    while last + 1 < len(commands) and commands[last + 1].kind == kind:
        last += 1
    return first, last


def _shift(commands: list[_Command], first: int, last: int, dx: float, dy: float) -> None:
    keys = [command.end for command in commands[first : last + 1]]
    for key in keys:
        key.x += dx
        key.y += dy
    for command in commands[first : last + 2]:
        for handle in command.handles:
            if handle.key in keys:
                handle.x += dx
                handle.y += dy
            if dx:
                handle.x = _between(command.start.x, handle.x, command.end.x)


def _numbers(commands: list[_Command]) -> Iterator[tuple[Word, str]]:
    """Yields each number of the text, with the spelling that puts the points where they now are."""
    previous_width = 0.0
    for command in commands:
        start, end = command.start, command.end
        width, base = max(end.x - start.x, 0.0), start.y if command.letter.islower() else 0.0
        for handle in command.handles:
            yield _share_or_number(handle.words[0], handle.x - start.x, width, handle.x - start.x)
            yield _share_or_number(handle.words[1], handle.y - start.y, end.y - start.y, handle.y - base)
        if command.kind == "h":
            word = command.words[0]
            intact = word.percent and math.isclose(width, previous_width * word.value / 100)
            yield word, "as written" if intact else _spell(end.x if command.letter == "H" else width)
        else:
            if command.kind != "m":
                yield command.words[-2], _spell(width)
            yield command.words[-1], _spell(end.y - base)
        previous_width = previous_width if command.kind == "m" else width


def _share_or_number(word: Word, part: float, whole: float, number: float) -> tuple[Word, str]:
    return word, f"{_spell(round(100 * part / whole, 1))}%" if word.percent and whole else _spell(number)


def _spell(number: float) -> str:
    return f"{round(number, NOISE_DIGITS) + 0.0:.{NOISE_DIGITS}f}".rstrip("0").rstrip(".")


def _replace(text: str, word: Word, number: str) -> str:
    """Numbers may stand with nothing between them, as in `l5-10`, but a new one might fuse with its neighbour."""
    before, after = text[: word.start], text[word.end :]
    return before + "," * (before[-1] in "0123456789.") + number + "," * after.startswith(".") + after


def _between(least: float, value: float, most: float) -> float:
    return max(least, min(value, most))


def polyline(curve: FCurve) -> Iterator[tuple[float, float]]:
    if curve.segment_count == 0:
        yield from ((0.0, curve(0.0)), (1.0, curve(0.0)))
    elif curve.segment_count > MOST_COMMANDS:
        times = (curve.start + curve.duration * i / SAMPLES for i in range(SAMPLES + 1))
        yield from ((time, curve(time)) for time in times)
    else:
        start = curve.start
        for segment in curve.segments():
            yield start, segment.first
            count = 1 if segment.is_line else SAMPLES_PER_SEGMENT
            times = (start + segment.width * i / count for i in range(1, count))
            yield from ((time, curve(time)) for time in times)
            start += segment.width
            yield start, segment.last
