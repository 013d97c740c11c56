"""Publishes the worker's status to the server, topic by topic, and only when it has changed."""

from time import perf_counter

from kinescript.media.audio.clips import Mix
from kinescript.studio.channel import Message, Parent


class Announcer:
    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._mix, self._mix_version = Mix(), ""
        self.resend_all()

    def resend_all(self) -> None:
        """Forgets what has been sent, for a page that has just connected."""
        self._sent: dict[str, Message] = {}
        self._sent_events: tuple[list[Message] | None, int] = None, 0

    def announce(self, topic: str, **status: object) -> None:
        if status != self._sent.get(topic):
            self._sent[topic] = status
            self._parent.send({"type": topic, **status})

    def announce_clock(self, clock: Message) -> None:
        """Sends a moment as the time that has elapsed since it, because processes may not share a zero of time."""
        if clock != self._sent.get("clock"):
            self._sent["clock"] = clock
            elapsed = 0.0 if clock["since"] is None else perf_counter() - clock["since"]
            self._parent.send({"type": "clock", **clock, "elapsed": elapsed})

    def announce_mix(self, mix: Mix) -> str | None:
        """Sends the mix if it has changed. Returns a name that changes with it, or None if it is silent."""
        if mix != self._mix:
            self._parent.send({"type": "mix", "clips": [clip.as_json() for clip in mix.clips], "speech": mix.speech})
            self._mix_version = f"{hash(mix):x}"
        self._mix = mix
        return self._mix_version if mix.clips else None

    def announce_events(self, events: list[Message]) -> None:
        """Sends only the new events of a list that was sent before, and any other list whole."""
        sent, count = self._sent_events
        if events is not sent or len(events) > count:
            keep = count if events is sent else 0
            self._parent.send({"type": "input", "keep": keep, "events": events[keep:]})
            self._sent_events = events, len(events)
