"""Keeps everyone but the user's own page out.

Other users of the machine lack the token, which is the first part of every path. Other sites in the user's
browser lack it too, and are also known by their Origin, or by their Host if they rebind a name to loopback.
"""

import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

LOOPBACK = "127.0.0.1"

HEADERS = {
    # CodeMirror writes its own style sheet into the page.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(token: str) -> Middleware:
    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        # The port is not compared, so that the studio can be reached through a tunnel.
        host = request.headers.get("Host", "")
        if host.partition(":")[0] not in (LOOPBACK, "localhost"):
            raise web.HTTPForbidden(text=f"The studio answers only at {LOOPBACK} and localhost.")
        if request.headers.get("Origin") not in (None, f"http://{host}"):
            raise web.HTTPForbidden(text="The studio answers only its own page.")
        offered = request.raw_path.removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(offered.encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `kine studio` printed.")
        return await handler(request)

    return check


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
