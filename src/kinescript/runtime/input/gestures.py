"""Delivers an input event: first to the `on_input_*` blocks, then to the handler that it concerns."""

import math
from dataclasses import dataclass
from typing import Protocol

from kinescript.runtime.callbacks import Callback, Listener
from kinescript.runtime.input.devices import END, Devices, Event
from kinescript.runtime.values.model import SAME_TIME, Tag, Value
from kinescript.scene.hit_test import BUTTON, CLICK, DRAG, HOVER, KEY, NOWHERE, Hit

CLICK_DISTANCE = 5.0
"""A release within this distance of its press is a click."""
SPEED_WINDOW = 0.1
"""A drag's velocity is averaged over this many seconds."""
PRESSED, UNPRESSED, CLICKED = range(3)


class EventHost(Protocol):
    """The part of the engine that delivery needs."""

    @property
    def devices(self) -> Devices: ...

    def is_on_canvas(self, x: float, y: float) -> bool: ...

    def run_blocks(self, event: str) -> None: ...

    def invoke(self, callback: Callback, *arguments: Value) -> None: ...

    def topmost(self, *kinds: int) -> tuple[Listener, Hit] | None:
        """Hit-test the pointer: return the topmost handler of these kinds, and the position in it."""

    def find_again(self, known: Listener) -> tuple[Listener, Hit] | None:
        """Return a handler as it is now, or None if it is no longer drawn."""


@dataclass
class Gestures:
    """The state of the gesture in progress. Every field is immutable, so a shallow copy is a snapshot."""

    samples: tuple[Event, ...] = ()
    """The recent pointer events since the primary button went down."""
    press: Event | None = None
    held: tuple[Listener, Hit] | None = None
    """The handler that has captured the pointer. It hears how the gesture ends even if it is gone by then."""
    hovered: Listener | None = None

    def deliver(self, host: EventHost, event: Event) -> None:
        if event.type == END:
            return
        devices = host.devices
        devices.event = event
        blocks = self._update_keys(devices, event) or self._update_pointer(host, event)
        for block in blocks:
            host.run_blocks(f"on_input_{block}")
        devices.event = None
        if event.type == "key_down":
            if found := host.topmost(KEY):
                host.invoke(found[0].callbacks[0], event.key)
        elif event.type not in ("key_up", "scroll"):
            self._hover(host)
            self._gesture(host, event._replace(x=devices.x, y=devices.y))

    def _update_keys(self, devices: Devices, event: Event) -> list[str]:
        """Apply a key or scroll event, and return the names of the blocks that it triggers."""
        if event.type.startswith("key"):
            # A key's name changes with Shift, so a release is matched by code where there is one.
            others = tuple(
                (key, code)
                for key, code in devices.keys
                if (code != event.code if code and event.code else key != event.key)
            )
            devices.is_repeat = event.type == "key_down" and len(others) < len(devices.keys)
            devices.keys = (*others, (event.key, event.code)) if event.type == "key_down" else others
        return [event.type] if event.type in ("key_down", "key_up", "scroll") else []

    def _update_pointer(self, host: EventHost, event: Event) -> list[str]:
        devices = host.devices
        was_inside = devices.inside
        blocks = [] if event.type == "leave" else [event.type]
        if event.type == "leave":
            devices.inside = False
        elif event.type == "cancel":
            devices.buttons, self.press = frozenset(), None
        else:
            devices.x, devices.y = event.x, event.y
            devices.inside = host.is_on_canvas(event.x, event.y)
        if event.type == "down":
            devices.buttons |= {event.button}
            self.press = event if event.button == "primary" else self.press
        elif event.type == "up":
            devices.buttons -= {event.button}
            if event.button == "primary" and self.press:
                if math.hypot(event.x - self.press.x, event.y - self.press.y) <= CLICK_DISTANCE:
                    blocks.append("click")
                self.press = None
        if devices.inside != was_inside:
            blocks = ["enter", *blocks] if devices.inside else [*blocks, "leave"]
        return [f"pointer_{block}" for block in blocks]

    def _hover(self, host: EventHost) -> None:
        found = host.topmost(HOVER)
        over = found[0] if found and host.devices.inside else None
        left, self.hovered = self.hovered, over
        if (left and left.key) == (over and over.key):
            return
        if left:
            host.invoke((host.find_again(left) or (left, NOWHERE))[0].callbacks[0], False)
        if over:
            host.invoke((host.find_again(over) or (over, NOWHERE))[0].callbacks[0], True)

    def _gesture(self, host: EventHost, event: Event) -> None:
        if event.type == "leave" or (event.button != "primary" and event.type != "move"):
            return
        if event.type == "down":
            if self.held:
                self._gesture(host, event._replace(type="cancel"))
            found = host.topmost(CLICK, BUTTON, DRAG)
            was_inside, self.samples = False, ()
        elif self.held:
            was_inside = self.held[1].inside
            found = host.find_again(self.held[0]) or (self.held[0], self.held[1]._replace(inside=False))
        else:
            return
        if found is None:
            return
        listener, hit = found
        self.held = None if listener.kind == CLICK or event.type in ("up", "cancel") else found
        if listener.kind == CLICK:
            host.invoke(listener.callbacks[0])
        elif listener.kind == DRAG:
            host.invoke(listener.callbacks[0], self._drag_record(event, hit))
        else:
            inside = hit.inside and event.type != "cancel"
            calls = [] if inside == was_inside else [PRESSED if inside else UNPRESSED]
            for call in calls + ([UNPRESSED, CLICKED] if inside and event.type == "up" else []):
                host.invoke(listener.callbacks[call])

    def _drag_record(self, event: Event, hit: Hit) -> Value:
        last = self.samples[-1] if self.samples else event
        samples = (*self.samples, event)
        while len(samples) > 1 and samples[1].t <= event.t - SPEED_WINDOW:
            samples = samples[1:]
        self.samples = samples
        x, y, since = samples[0].x, samples[0].y, max(samples[0].t, event.t - SPEED_WINDOW)
        if since > samples[0].t:
            fraction = (since - samples[0].t) / (samples[1].t - samples[0].t)
            x, y = x + (samples[1].x - x) * fraction, y + (samples[1].y - y) * fraction
        seconds = event.t - since if event.t - since > SAME_TIME else math.inf
        return {
            "phase": Tag({"down": "start", "move": "move"}.get(event.type, "end")),
            "x": hit.x,
            "y": hit.y,
            "dx": event.x - last.x,
            "dy": event.y - last.y,
            "vx": (event.x - x) / seconds,
            "vy": (event.y - y) / seconds,
        }
