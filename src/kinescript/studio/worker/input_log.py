"""The input that a piece has been given, as the records of a recording."""

import math

from kinescript.playback.player import Player
from kinescript.runtime.input.devices import END
from kinescript.runtime.input.recording import in_time_order
from kinescript.runtime.values.model import SAME_TIME
from kinescript.studio.channel import Message

TIME_DIGITS = 4
"""Times are rounded to so many decimals, which is finer than the shortest frame."""


class InputLog:
    """Keeps `events` equal to the player's input. The list only grows; a log that is cut becomes a new list."""

    def __init__(self, player: Player, events: list[Message]) -> None:
        self.events = list(events)
        self._player = player
        self._live_until = 0.0
        """The time of the latest event that was sent since the last rewind."""

    def note_rewind(self) -> None:
        self._live_until = 0.0

    def has_events_after(self, now: float) -> bool:
        """Whether input from an earlier pass is still to be replayed."""
        return bool(self.events) and self.events[-1]["t"] > max(now + SAME_TIME, self._live_until)

    def send(self, event: Message, time: float, now: float) -> None:
        """Adds a live event, later than the frame at `now`. It replaces any input from an earlier pass after that."""
        if self.has_events_after(now):
            self.events = [each for each in self._player.events if each["t"] <= now + SAME_TIME]
            self.release_all(now)  # The events that were cut may have included the release of a key.
        self._live_until = round(max(time, now + 10**-TIME_DIGITS, self._live_until), TIME_DIGITS)
        self.events.append({"t": self._live_until, **event})
        self._player.send(self.events[-1])

    def release_all(self, now: float) -> None:
        """Releases every key and button that is still down at the end of the log."""
        keys: dict[str, Message] = {}
        buttons: set[str] = set()
        for event in in_time_order(self.events):
            if event.type == "key_down":
                keys[event.code or event.key] = {"type": "key_up", "key": event.key, "code": event.code}
            elif event.type == "key_up":
                keys.pop(event.code or event.key, None)
            elif event.type == "down":
                buttons.add(event.button)
            elif event.type in ("up", "cancel"):
                buttons -= {event.button} if event.type == "up" else set(buttons)
        for release in (*keys.values(), *([{"type": "cancel"}] if buttons else [])):
            self.send(release, now, now)

    def as_take(self, frames: int) -> list[Message]:
        """Returns the events, closed by a record that makes the take `frames` long. No events make no take."""
        if not self.events:
            return []
        fps = self._player.settings.fps
        frames = max(frames, math.ceil(self.events[-1]["t"] * fps) + 1)
        return [*self.events, {"t": round(float(frames / fps), 6), "type": END}]
