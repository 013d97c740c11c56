"""The server's end of one open page. Nothing here waits, so a slow page never blocks the server."""

import asyncio
from contextlib import suppress

from aiohttp import WSCloseCode, web

from kinescript.studio.channel import Message

TAKEN_OVER = 4000
"""The close code that tells a page not to come back by itself, because another has taken its place."""


class Page:
    def __init__(self, socket: web.WebSocketResponse) -> None:
        self._socket = socket
        self._outbox: asyncio.Queue[Message | int] = asyncio.Queue()
        self._pictures: asyncio.Queue[bytearray | None] | None = None
        self._sender = asyncio.create_task(self._keep_sending())

    def tell(self, message: Message) -> None:
        self._outbox.put_nowait(message)

    def open_pictures(self) -> "asyncio.Queue[bytearray | None]":
        """Returns the queue that receives the pictures from now on. A None in it ends the stream."""
        self.show(None)
        self._pictures = asyncio.Queue()
        return self._pictures

    def show(self, picture: bytearray | None) -> None:
        if self._pictures:
            self._pictures.put_nowait(picture)

    def close(self, code: int = WSCloseCode.GOING_AWAY) -> None:
        self.show(None)
        self._outbox.put_nowait(code)

    async def _keep_sending(self) -> None:
        with suppress(ConnectionError):
            while not isinstance(message := await self._outbox.get(), int):
                await self._socket.send_json(message)
            await self._socket.close(code=message)
