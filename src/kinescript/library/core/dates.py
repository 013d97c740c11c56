"""Dates.

A date is a number: the seconds since the start of 1970, in UTC. So dates can be compared, plotted and animated, and a
day is 86,400. Months and weekdays have English names.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.registry import builtin, memoised
from kinescript.runtime.run import Run

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MAX_LENGTH = 200
PARSE_STEPS = 20
MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
          "November", "December")  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

UNAMBIGUOUS = ("%Y", "%Y-%m", "%Y/%m/%d", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%b %Y")
"""These patterns are tried after ISO 8601, with short and with full names of months."""
DAY_OR_MONTH_FIRST = re.compile(r"\d\d?([-/.])\d\d?\1\d{2,4}\b")
DIRECTIVE = re.compile(r"%(-?)(.?)", re.DOTALL)
FIELDS: dict[str, Callable[[datetime], str]] = {
    "Y": lambda date: f"{date.year:04}",
    "y": lambda date: f"{date.year % 100:02}",
    "q": lambda date: str((date.month + 2) // 3),
    "m": lambda date: f"{date.month:02}",
    "b": lambda date: MONTHS[date.month - 1][:3],
    "B": lambda date: MONTHS[date.month - 1],
    "d": lambda date: f"{date.day:02}",
    "a": lambda date: WEEKDAYS[date.weekday()][:3],
    "A": lambda date: WEEKDAYS[date.weekday()],
    "H": lambda date: f"{date.hour:02}",
    "I": lambda date: f"{(date.hour + 11) % 12 + 1:02}",
    "p": lambda date: "AM" if date.hour < 12 else "PM",
    "M": lambda date: f"{date.minute:02}",
    "S": lambda date: f"{date.second:02}",
    "%": lambda date: "%",
}
"""The C library's `strftime` differs between platforms and locales, and frames must not."""


@builtin("date::parse", constant=True)
@memoised()
def parse(
    run: Run,
    string: Annotated[str, 'Such as "2030-01-31", "2030-01-31T09:30+01:00", "2030-01" or "31 Jan 2030".'],
    pattern: Annotated[str, 'How it is written, as for `date::format`: "%d/%m/%Y".'] = "",
) -> float:
    """The date that a string names. One such as "01/02/2030" needs a `pattern`, since it can be read in two ways.

    Example:
        show((date::parse("2030-02-01") - date::parse("31/01/2030", "%d/%m/%Y")) / 86400)  // expect: 1
    """
    if max(len(string), len(pattern)) > MAX_LENGTH:
        raise Fault(f"a date or its pattern may have {MAX_LENGTH} characters")
    run.budget.charge(PARSE_STEPS)
    string = string.strip()
    date = _matching(string, pattern.replace("%-", "%")) if pattern else _recognised(string)
    if date is not None:
        return (date.replace(tzinfo=date.tzinfo or UTC) - EPOCH).total_seconds()
    if pattern:
        raise Fault(f'"{string}" is no date of the form "{pattern}"', argument="string")
    if found := DAY_OR_MONTH_FIRST.match(string):
        hint = 'give a pattern: "%d/%m/%Y" or "%m/%d/%Y"'.replace("/", found[1])
        raise Fault(f'dates such as "{string}" may have the day or the month first', hint, "string")
    raise Fault(f'"{string}" is not a date', 'write it as "2030-01-31", or give a `pattern`', "string")


def _recognised(string: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(string)
    patterns = (each for short in UNAMBIGUOUS for each in dict.fromkeys((short, short.replace("%b", "%B"))))
    return next(filter(None, (_matching(string, pattern) for pattern in patterns)), None)


def _matching(string: str, pattern: str) -> datetime | None:
    try:
        return datetime.strptime(string, pattern)
    except (ValueError, re.error):
        return None


@builtin("date::format", constant=True)
@memoised()
def format_date(
    run: Run,
    date: Annotated[float, "Seconds since the start of 1970, in UTC."],
    pattern: Annotated[str, "Text with fields in it."] = "%Y-%m-%d",
) -> str:
    """A date as text.

    The fields are the year `%Y` and `%y`, the quarter `%q`, the month `%m`, `%b` and `%B`, the day `%d`, the weekday
    `%a` and `%A`, the hour `%H`, or `%I` with `%p`, the minute `%M`, the second `%S`, and `%%` for a percent sign. A
    minus drops leading zeros, as in `%-d`.

    Example:
        show(date::format(date::parse("2030-01-05"), "%A %-d %b %Y"))  // expect: Saturday 5 Jan 2030
    """
    try:
        moment = EPOCH + timedelta(seconds=date)
    except OverflowError:
        hint = "a date counts seconds; divide milliseconds by 1000"
        raise Fault("this date is outside the years 1 to 9999", hint, "date") from None

    def field(directive: re.Match[str]) -> str:
        if directive[2] not in FIELDS:
            hint = f"the fields are {' '.join(f'%{letter}' for letter in FIELDS)}"
            raise Fault(f"a date has no field `{directive[0]}`", hint, "pattern", directive.span())
        text = FIELDS[directive[2]](moment)
        return text.lstrip("0") or "0" if directive[1] else text

    run.budget.charge(1 + pattern.count("%"))
    text = DIRECTIVE.sub(field, pattern)
    run.budget.charge_string(len(text))
    return text
