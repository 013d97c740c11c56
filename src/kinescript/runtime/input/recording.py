"""Input recordings: JSON Lines of events, in time order and in the script's coordinates.

The first line may give the format's version. Version 2 adds the "end" record, whose time is the recording's length.
"""

import json
import math
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from kinescript.base.diagnostics import ScriptError, Source, Span, did_you_mean
from kinescript.runtime.host import read_source
from kinescript.runtime.input.devices import BUTTONS, END, Event
from kinescript.runtime.values.json_text import parse_json

VERSION = 2
READABLE_VERSIONS = (1, 2)
DRAG_MOVES_PER_SECOND = 120
LONGEST_DRAG = 600
MOST_EVENTS = 2_000_000

POINTER_TYPES = ("down", "up", "move", "click", "drag")
TYPES = (*POINTER_TYPES, "cancel", "leave", "key_down", "key_up", "scroll", END)


def expand(record: Mapping[str, Any]) -> list[Event]:
    """Returns the events that one record stands for. A bad record is a ValueError."""
    if not isinstance(record, Mapping):
        raise ValueError('an event is an object, like {"t": 0.5, "type": "click", "x": 40, "y": 60}')
    kind = record.get("type")
    if kind not in TYPES:
        hint = did_you_mean(str(kind), TYPES) or f"the types are {', '.join(TYPES)}"
        raise ValueError(f"unknown event type {kind!r}: {hint}" if "type" in record else 'the event has no "type"')
    t = _number(record, "t")
    if t < 0:
        raise ValueError('"t" cannot be negative')
    if kind == "scroll":
        return [Event(t, kind, _number(record, "dx", 0), _number(record, "dy", 0))]
    if kind.startswith("key"):
        key, code = record.get("key", ""), record.get("code", "")
        if not (isinstance(key, str) and isinstance(code, str) and (key or code)):
            raise ValueError('a key event needs a string "key" or "code"')
        return [Event(t, kind, key=key, code=code)]
    if kind not in POINTER_TYPES:
        return [Event(t, kind)]
    x, y, button = _number(record, "x"), _number(record, "y"), record.get("button", "primary")
    if button not in BUTTONS:
        raise ValueError(f"unknown button {button!r}: the buttons are {', '.join(BUTTONS)}")
    if kind == "click":
        return [Event(t, "down", x, y, button), Event(t, "up", x, y, button)]
    return _drag(Event(t, "down", x, y, button), record) if kind == "drag" else [Event(t, kind, x, y, button)]


def _drag(press: Event, record: Mapping[str, Any]) -> list[Event]:
    to_x, to_y, duration = _number(record, "to_x"), _number(record, "to_y"), _number(record, "duration")
    if not 0 <= duration <= LONGEST_DRAG:
        raise ValueError(f'a drag\'s "duration" must be from 0 to {LONGEST_DRAG} seconds')
    count = max(1, math.ceil(duration * DRAG_MOVES_PER_SECOND))
    moves = [
        Event(press.t + duration * f, "move", press.x * (1 - f) + to_x * f, press.y * (1 - f) + to_y * f, press.button)
        for f in (step / count for step in range(1, count + 1))
    ]
    return [press, *moves, moves[-1]._replace(type="up")]


def _number(record: Mapping[str, Any], name: str, default: float | None = None) -> float:
    value = record.get(name, default)
    if value is None:
        raise ValueError(f'a "{record["type"]}" event needs "{name}"')
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float | np.integer | np.floating)
        or not -1e15 < value < 1e15
    ):
        raise ValueError(f'"{name}" must be a finite number, not {repr(value)[:40]}')
    return float(value)


def in_time_order(records: Iterable[Mapping[str, Any]]) -> list[Event]:
    return sorted((event for record in records for event in expand(record)), key=lambda event: event.t)


def read_recording(path: str | PathLike[str]) -> list[dict[str, Any]]:
    """Returns the checked records of a file. A bad line is a ScriptError."""
    return parse_recording(read_source(Path(path)))


def parse_recording(source: Source) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = []
    start = events = 0
    for line in source.text.split("\n"):
        span = Span(source, start, start + len(line))
        start = span.end + 1
        if not line.strip():
            continue
        try:
            record = parse_json(line)
            if not records and isinstance(record, dict) and "version" in record and "type" not in record:
                if record["version"] not in READABLE_VERSIONS:
                    found = json.dumps(record["version"])[:40]
                    raise ValueError(f"this is a recording of version {found}; we read versions 1 to {VERSION}")
                continue
            if (events := events + len(expand(record))) > MOST_EVENTS:
                raise ValueError(f"a recording may have {MOST_EVENTS:,} events, counting each move of a drag")
            if records and record["t"] < records[-1]["t"]:
                raise ValueError(f"events must be in time order, but {record['t']} follows {records[-1]['t']}")
        except json.JSONDecodeError as error:
            place = Span(source, span.start + error.pos, min(span.start + error.pos + 1, span.end))
            raise ScriptError(place, f"this line is not JSON: {error.msg}", "write one event on each line") from None
        except ValueError as error:
            raise ScriptError(span, str(error)) from None
        records.append(record)
    return records


def as_record(event: Event) -> dict[str, Any]:
    record: dict[str, Any] = {"t": event.t, "type": event.type}
    if event.type in POINTER_TYPES:
        return record | {"x": event.x, "y": event.y} | ({} if event.button == "primary" else {"button": event.button})
    if event.type == "scroll":
        return record | {"dx": event.x, "dy": event.y}
    return record | {"key": event.key, "code": event.code} if event.type.startswith("key") else record


def write_recording(records: Iterable[Mapping[str, Any]]) -> str:
    return "".join(json.dumps(dict(record)) + "\n" for record in ({"version": VERSION}, *records))
