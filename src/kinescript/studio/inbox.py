"""The commands that wait for the worker."""

from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue

from kinescript.studio.channel import Message


class Inbox:
    """One thread puts commands in, and another takes them."""

    def __init__(self) -> None:
        self._commands: SimpleQueue[Message] = SimpleQueue()
        self._edits_put = self._edits_taken = 0

    def __bool__(self) -> bool:
        return not self._commands.empty()

    @property
    def has_edit(self) -> bool:
        return self._edits_put > self._edits_taken

    def put(self, command: Message) -> None:
        self._edits_put += command["type"] == "edit"
        self._commands.put(command)

    def take(self, patience: float | None) -> Iterator[Message]:
        """All that there are, after waiting so many seconds for the first."""
        with suppress(Empty):
            command = self._commands.get(timeout=patience)
            while True:
                self._edits_taken += command["type"] == "edit"
                yield command
                command = self._commands.get_nowait()
