"""The studio over HTTP: the page, its WebSocket, the streams of pictures and sound, and uploads."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from kinescript.base.limits import MAX_SOURCE_SIZE
from kinescript.studio.problems import in_one_line
from kinescript.studio.project import Project
from kinescript.studio.server import start_page, uploads
from kinescript.studio.server.guard import LOOPBACK, add_headers, guard
from kinescript.studio.server.page import Page
from kinescript.studio.server.session import Session

STATIC = Path(__file__).parents[1] / "static"
FONTS = Path(__file__).parents[2] / "media" / "text" / "data"
FILES = {
    "": (STATIC / "index.html", "text/html; charset=utf-8"),
    "studio.js": (STATIC / "studio.js", "text/javascript"),
    "style.css": (STATIC / "style.css", "text/css"),
    "icon.svg": (STATIC / "icon.svg", "image/svg+xml"),
    "fonts/sans": (FONTS / "Inter.ttf", "font/ttf"),
    "fonts/mono": (FONTS / "JetBrainsMono.ttf", "font/ttf"),
}

USUAL_PORTS = range(7420, 7430)
"""These are tried in turn. A browser keeps unsaved text for each port, so it pays to get the same one again."""

LONGEST_ADDRESS = 1 << 18
"""The address of a recording holds the words that are said."""

LARGEST_MESSAGE = 16 * MAX_SOURCE_SIZE
"""A save holds two texts, and JSON may take six bytes for a character."""


@dataclass
class _Studio:
    project: Project
    session: Session | None
    """This is None until a script has been chosen on the start page."""


STUDIO = web.AppKey("studio", _Studio)


@asynccontextmanager
async def serving(project: Project, port: int | None = None, has_script: bool = True) -> AsyncIterator[str]:
    """Runs the studio for the length of the block, and yields its address. Port 0 means any free port.

    Unless it `has_script`, only the project's folder and options count, and the page offers scripts to open.
    """
    if not FILES[""][0].exists():
        raise FileNotFoundError("the studio's page has not been built; `pip install` builds it")
    token = secrets.token_urlsafe(18)
    app = web.Application(middlewares=[guard(token)])
    app.on_response_prepare.append(add_headers)
    handlers = {name: _file(*file) for name, file in FILES.items()}
    handlers |= {"socket": _socket, "pictures": _pictures, "sound": _sound}
    handlers |= {f"previews/{name}": _file(path, "image/webp") for name, path in start_page.previews().items()}
    posts = {"open": _open, "upload": _upload, "narration": _narration}
    app.add_routes(web.post(f"/{token}/{name}", handler) for name, handler in posts.items())
    app.add_routes(web.get(f"/{token}/{name}", handler) for name, handler in handlers.items())
    app.router.add_get(f"/{token}", _add_slash)
    app[STUDIO] = studio = _Studio(project, Session(project) if has_script else None)
    runner = web.AppRunner(
        app, access_log=None, handler_cancellation=True, shutdown_timeout=1, max_line_size=LONGEST_ADDRESS
    )
    try:
        await runner.setup()
        await _listen(runner, [*USUAL_PORTS, 0] if port is None else [port])
        yield f"http://{LOOPBACK}:{runner.addresses[0][1]}/{token}/"
    finally:
        if studio.session:
            await studio.session.close()
        await runner.cleanup()


async def _listen(runner: web.AppRunner, ports: list[int]) -> None:
    for port in ports:
        try:
            await web.TCPSite(runner, LOOPBACK, port).start()
            return
        except OSError as error:
            if port == ports[-1]:
                raise OSError(f"cannot listen on port {port}; leave out `--port` to take a free one") from error


def _file(path: Path, content_type: str) -> Handler:
    async def send(request: web.Request) -> web.FileResponse:
        return web.FileResponse(path, headers={"Content-Type": content_type})

    return send


async def _add_slash(request: web.Request) -> web.Response:
    raise web.HTTPFound(f"{request.path}/")


def _session(request: web.Request) -> Session:
    if session := request.app[STUDIO].session:
        return session
    raise web.HTTPConflict(text="no script is open")


async def _open(request: web.Request) -> web.Response:
    """Opens what was chosen on the start page. If another tab has chosen first, that choice stands."""
    studio = request.app[STUDIO]
    if studio.session is None:
        try:
            script = start_page.choose(studio.project.folder, request.query.get("script"), request.query.get("example"))
        except (OSError, ValueError) as error:
            raise web.HTTPBadRequest(text=in_one_line(error)) from None
        studio.session = Session(replace(studio.project, script=script))
    return web.Response()


async def _upload(request: web.Request) -> web.Response:
    return await _stored(request, uploads.store_file, "name")


async def _narration(request: web.Request) -> web.Response:
    return await _stored(request, uploads.store_narration, "words", "suffix")


async def _stored(request: web.Request, store: Callable[..., Awaitable[str]], *names: str) -> web.Response:
    """Passes the request's named parameters and its body to `store`, and answers with the new file's name."""
    if (request.content_length or 0) > uploads.LARGEST_UPLOAD:
        raise web.HTTPBadRequest(text=uploads.TOO_LARGE)
    arguments = (request.query.get(name, "") for name in names)
    try:
        return web.Response(text=await store(_session(request).script, *arguments, request.content.iter_any()))
    except (OSError, ValueError) as error:
        raise web.HTTPBadRequest(text=in_one_line(error)) from None


async def _socket(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(compress=False, max_msg_size=LARGEST_MESSAGE, timeout=1)
    await socket.prepare(request)
    if (studio := request.app[STUDIO]).session is None:
        await socket.send_json(
            {"type": "welcome", **await asyncio.to_thread(start_page.describe, studio.project.folder)}
        )
        await socket.receive()  # The page sends nothing, so this waits until it has gone.
        return socket
    with _session(request).attached(Page(socket)) as on_message:
        async for message in socket:
            if message.type is WSMsgType.TEXT:
                on_message(message.data)
    return socket


async def _pictures(request: web.Request) -> web.StreamResponse:
    session = _session(request)
    if session.page is None:
        raise web.HTTPConflict(text="Pictures go to the page that is connected.")
    page = session.page
    # With no chunks to frame, the bytes of a picture are not copied on their way out.
    response = web.StreamResponse(headers={"Content-Type": "application/octet-stream", "Content-Length": str(2**53)})
    response.force_close()
    await response.prepare(request)
    pictures = page.open_pictures()
    session.repaint()
    while picture := await pictures.get():
        await response.write(picture)
    return response


async def _sound(request: web.Request) -> web.Response:
    wave = await asyncio.to_thread(_session(request).soundtrack.wave, request.query.get("name"))
    if wave is None:
        raise web.HTTPNotFound
    return web.Response(body=wave, content_type="audio/wav")
