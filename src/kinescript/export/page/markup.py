"""The HTML of a page. The script's own text is only ever in packs; its file's name is escaped."""

from collections.abc import Iterable
from html import escape

STYLE = """
:root { color-scheme: light dark; background: light-dark(#f4f5f7, #0c0d10); color: light-dark(#1d1f27, #e4e5eb) }
body { margin: 0; font: 14px system-ui, sans-serif }
main { box-sizing: border-box; min-height: 100dvh; padding: clamp(0px, 4vw - 20px, 32px); display: grid;
  place-items: center }
kine-player { width: min(100%, (100dvh - var(--room)) * var(--ratio)); min-width: min(100%, 320px) }
kine-player > img { display: block; width: 100% }
details { padding: 12px 16px; font-size: 12px; opacity: 0.7 }
summary { cursor: pointer; width: fit-content }
pre { white-space: pre-wrap }
"""
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob: data:; worker-src data:; "
    "style-src 'unsafe-inline'; img-src data: blob:; media-src blob:; connect-src data: blob:"
)
"""A single file has all that it needs, so the browser is told to refuse it the network."""
ROOM, ROOM_FOR_PARAMS = 120, 56
"""The height, in pixels, that the margins and the controls take beside the picture."""


def player_element(piece: str, poster: str, title: str, size: tuple[int, int]) -> str:
    image = (
        f'<img src="{escape(poster)}" alt="{escape(title)}" width="{size[0]}" height="{size[1]}" style="height:auto">'
    )
    return f'<kine-player src="{escape(piece)}" autofocus>{image}</kine-player>'


def inline_script(code: bytes, id: str) -> str:
    return f'<script id="{escape(id)}">{code.decode()}</script>'


def document(title: str, ratio: float, has_params: bool, player: str, rest: Iterable[str], is_sealed: bool) -> str:
    """Return a page. The player comes first, so that its picture shows while the rest is still being read."""
    policy = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n' if is_sealed else ""
    return f"""<!doctype html>
<meta charset="utf-8">
{policy}<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>{STYLE}</style>
<main style="--ratio: {ratio:.5f}; --room: {ROOM + ROOM_FOR_PARAMS * has_params}px">{player}</main>
""" + "".join(f"{part}\n" for part in rest)


def licenses_element(text: str) -> str:
    return f"<details><summary>Licences</summary><pre>{escape(text)}</pre></details>"
