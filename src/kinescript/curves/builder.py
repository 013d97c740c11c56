"""Interprets the commands of an expanded text as segments.

As in an SVG path, each command starts at the current point, here a time and a value, and moves it on.
"""

from collections.abc import Callable

from kinescript.curves.expansion import Expansion, shortest
from kinescript.curves.notation import Word
from kinescript.curves.segments import Point, Segment

FORMS = {"m": "y", "h": "x", "l": "x y", "q": "x0 y0 x y", "c": "x0 y0 x1 y1 x y", "t": "x y", "s": "x1 y1 x y"}
COUNTS = {letter: len(form.split()) for letter, form in FORMS.items()}

ROUNDING = 1e-12
"""The current time may exceed an `H` by this relative error, so that `h0.1 h0.2 H0.3` is accepted."""


class SegmentBuilder:
    """Passes each segment to `add`. After `build`, `start` is the curve's first time and `value` its last value."""

    def __init__(self, expansion: Expansion, add: Callable[[Segment], None]) -> None:
        self.start = 0.0
        self.value = 0.0
        self._time = 0.0
        self._expansion = expansion
        self._add = add
        self._previous: Segment | None = None
        self._control: Point | None = None
        """The previous segment's last control point, as its reach back in time and its value. A line has none."""
        self._command: Word | None = None
        self._words: list[Word] = []
        self._numbers: list[float] = []

    def build(self) -> None:
        self._expansion.walk(self._visit)
        if self._command is None and len(self._words) == 1 and not self._words[0].percent:
            self.value = self._numbers[0]
        else:
            self._finish_command()

    def _visit(self, word: Word, value: float) -> None:
        if word.letter:
            self._finish_command()
            self._command, self._words, self._numbers = word, [], []
            return
        self._words.append(word)
        self._numbers.append(value)
        if len(self._words) > COUNTS["c"]:  # No command takes so many, so report the error now.
            self._finish_command()

    def _finish_command(self) -> None:
        if self._command is None:
            if self._words:
                hint = "start with `M` and the first value, as in `M0 L1,1`"
                raise self._expansion.error(self._words[0], "expected a command before this number", hint)
            return
        kind, relative = self._command.letter.lower(), self._command.letter.islower()
        if kind == "q" and len(self._words) == COUNTS["t"]:
            kind = "t"
        self._check_numbers(self._command, kind)
        if kind == "m":
            self.value = self._numbers[0] + self.value * relative
        elif kind == "h":
            self._hold(relative)
        else:
            self._segment(kind, self.value * relative)

    def _check_numbers(self, command: Word, kind: str) -> None:
        words, wanted = self._words, COUNTS[kind]
        if len(words) != wanted:
            takes = f"`{command.letter}` takes {wanted} number{'s' * (wanted > 1)}"
            if len(words) > wanted:
                raise self._expansion.error(
                    words[wanted], f"{takes}, so this one is extra", "each segment needs its own letter"
                )
            raise self._expansion.error(
                command, f"{takes}, not {len(words)}", f"write `{command.letter} {FORMS[kind]}`"
            )
        for word in words[-2:]:
            if word.percent and command.letter != "h":
                raise self._expansion.error(word, "only a control point, or the width of `h`, can be a percentage")

    def _hold(self, relative: bool) -> None:
        word, number = self._words[0], self._numbers[0]
        if word.percent:
            if self._previous is None:
                raise self._expansion.error(word, "there is no segment before this one to take a percentage of")
            width = self._previous.width * number / 100
            self._expansion.check_size(word, width)
        elif relative:
            width = number
        elif self._previous is None and (number < 0 or number == self._time):
            self.start = self._time = number
            return
        else:
            width = number - self._time
            if width < -ROUNDING * max(abs(self._time), abs(self.start)):
                message = f"cannot hold until {shortest(number)}: the curve is already at {self._time:.12g}"
                raise self._expansion.error(word, message, "`H` holds until a time, and `h` for a duration")
            width = max(width, 0.0)
        self._check_width(word, width)
        self._append(Segment.line(width, self.value, self.value), None)

    def _segment(self, kind: str, base: float) -> None:
        first, width, last = self.value, self._numbers[-2], base + self._numbers[-1]
        self._check_width(self._words[-2], width)

        def control(index: int) -> Point:
            x, y = self._numbers[index : index + 2]
            return (
                width * x / 100 if self._words[index].percent else x,
                first + (last - first) * y / 100 if self._words[index + 1].percent else base + y,
            )

        if kind == "l":
            self._append(Segment.line(width, first, last), None)
        elif kind == "q":
            x, y = control(0)
            self._append(Segment.quadratic(width, first, (x, y), last), (width - x, y))
        else:
            if kind == "t":
                segment = Segment.quadratic(width, first, self._carried_handle(), last)
            else:
                x0, y0 = control(0) if kind == "c" else self._mirrored_control()
                x1, y1 = control(2 if kind == "c" else 0)
                segment = Segment(width, first, x0, y0, width - x1, y1, last)
            segment = segment.fitted()
            self._append(segment, (segment.in_reach, segment.in_value))

    def _carried_handle(self) -> Point:
        """Return the control point of a `T`: the previous segment's last handle, reversed and moved to this one."""
        if self._previous is None or self._control is None:
            return 0.0, self.value
        reach, value = self._control
        return reach, self.value + self._previous.last - value

    def _mirrored_control(self) -> Point:
        """Return the first control point of an `S`: the previous one, or a line's midpoint, reflected in the start."""
        previous = self._previous
        if previous is None:
            return 0.0, self.value
        reach, value = self._control or (previous.width / 2, (previous.first + previous.last) / 2)
        return reach, 2 * self.value - value

    def _check_width(self, word: Word, width: float) -> None:
        if width < 0:
            hint = "every x is a duration from the current point"
            raise self._expansion.error(word, f"a segment's width cannot be negative, and this is {width:.12g}", hint)

    def _append(self, segment: Segment, control: Point | None) -> None:
        self._add(segment.as_function() if control else segment)
        self._previous, self._control = segment, control
        self._time += segment.width
        self.value = segment.last
