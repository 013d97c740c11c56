"""The queue of commands that wait for the worker."""

from collections import deque
from collections.abc import Iterator
from threading import Event

from kinescript.studio.channel import Message

EDITS = ("edit", "drafts", "param")
"""These commands change what the script computes, which makes the frame in progress obsolete."""


class Inbox:
    """One thread puts commands in, and another takes them out."""

    def __init__(self) -> None:
        self._commands: deque[Message] = deque()
        self._arrived = Event()
        self._edits_put = self._edits_taken = 0

    def __bool__(self) -> bool:
        return bool(self._commands)

    @property
    def has_edit(self) -> bool:
        return self._edits_put > self._edits_taken

    def put(self, command: Message) -> None:
        self._commands.append(command)
        self._edits_put += command["type"] in EDITS
        self._arrived.set()

    def wait(self, timeout: float | None) -> None:
        """Blocks until there is a command, or until `timeout` seconds have passed."""
        self._arrived.clear()
        if not self._commands:
            self._arrived.wait(timeout)

    def take(self) -> Iterator[Message]:
        while self._commands:
            command = self._commands.popleft()
            self._edits_taken += command["type"] in EDITS
            yield command
