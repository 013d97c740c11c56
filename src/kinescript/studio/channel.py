"""A child process, and the messages that pass between it and the server.

A message is a JSON object, perhaps with bytes attached. Both travel over one socket pair, prefixed by their lengths.
"""

import asyncio
import json
import multiprocessing
import socket
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from struct import Struct
from typing import Any, TypeAlias

Message: TypeAlias = dict[str, Any]

LENGTHS = Struct("<II")
BUFFER_SIZE = 4 << 20
"""The socket's buffer holds a whole picture, so the worker need not wait for the server to read."""

_sending = threading.Lock()


def _pack(message: Message, attached: int = 0) -> bytes:
    text = json.dumps(message).encode()
    return LENGTHS.pack(len(text), attached) + text


class Parent:
    """The child process's connection to the server. Its methods block."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection

    def send(self, message: Message, *attachments: bytes | memoryview) -> None:
        with _sending, suppress(ConnectionError):  # The server has gone, which `messages` is about to find out.
            for part in (_pack(message, sum(map(len, attachments))), *attachments):
                self._socket.sendall(part)

    def messages(self) -> Iterator[Message]:
        """Yields messages until the server closes the connection."""
        with suppress(ConnectionError), self._socket.makefile("rb") as stream:
            while len(lengths := stream.read(LENGTHS.size)) == LENGTHS.size:
                yield json.loads(stream.read(LENGTHS.unpack(lengths)[0]))


class Child:
    """The server's handle on a new process that runs `main(parent, *arguments)`. Its methods never block."""

    def __init__(self, main: Callable[..., None], *arguments: object) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            with suppress(OSError):  # Some systems refuse a size that others only cap.
                theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_SIZE)
            self.process = multiprocessing.get_context("spawn").Process(target=main, args=(Parent(theirs), *arguments))
            self.process.start()
        self._socket.setblocking(False)
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._sender = asyncio.create_task(self._keep_sending())

    def send(self, message: Message) -> None:
        self._outbox.put_nowait(_pack(message))

    async def messages(self) -> AsyncIterator[tuple[Message, bytearray]]:
        """Yields each message with its attached bytes, until the process ends."""
        with suppress(ConnectionError):
            while True:
                length, attached = LENGTHS.unpack(await self._read(LENGTHS.size))
                yield json.loads(await self._read(length)), await self._read(attached)

    async def close(self, timeout: float = 0.0) -> None:
        """Closes the connection, and kills the process unless it ends within `timeout` seconds."""
        self._sender.cancel()
        self._socket.close()
        await asyncio.to_thread(self._reap, timeout)

    def _reap(self, timeout: float) -> None:
        self.process.join(timeout)
        self.process.kill()
        self.process.join()

    async def _keep_sending(self) -> None:
        with suppress(ConnectionError):
            while True:
                await asyncio.get_running_loop().sock_sendall(self._socket, await self._outbox.get())

    async def _read(self, size: int) -> bytearray:
        buffer = bytearray(size)
        rest = memoryview(buffer)
        while rest:
            count = await asyncio.get_running_loop().sock_recv_into(self._socket, rest)
            if not count:
                raise ConnectionResetError
            rest = rest[count:]
        return buffer
