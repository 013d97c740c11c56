"""Writes the line that uses a dropped file, and finds a place for it between the script's statements."""

import re
from pathlib import PurePath

from kinescript.base.diagnostics import Source
from kinescript.studio.channel import Message
from kinescript.syntax import tree
from kinescript.syntax.parser import parse

_KINDS = {
    'draw at({box}, image({file}, fit: "contain"))': ".png .jpg .jpeg .webp .gif .avif .bmp .tif .tiff",
    "draw at({box}, svg({file}))": ".svg",
    'draw at({box}, video({file}, fit: "contain"))': ".mp4 .mov .webm .mkv .m4v",
    'draw::text("Text", x: {x}, y: {y}, size: {size}, font: {file})': ".ttf .otf .ttc",
    "music({file})": ".wav .mp3 .flac .ogg .opus .m4a .aiff",
    "let {name} = data({file})": ".csv .tsv .json",
}
LINES = {suffix: line for line, suffixes in _KINDS.items() for suffix in suffixes.split()}
"""The line for each kind of file that may be dropped."""

INDENT = "    "


def insertion(text: str, offset: int, file: str, point: list[float], canvas: list[float]) -> Message:
    """Returns the text to insert and its offset, after the statement at `offset`. A picture is centred on `point`."""
    (x, y), width, height = map(round, point), round(canvas[0] / 2), round(canvas[1] / 2)
    line = LINES[PurePath(file).suffix.lower()].format(
        file='"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", file)),
        box=f"{x - width // 2}, {y - height // 2}, {width}, {height}",
        name=_unused_identifier(PurePath(file).stem, text),
        x=x,
        y=y,
        size=max(8, height // 8),
    )
    body = parse(Source(text)).body
    around = [node for node in tree.walk(body) if node.span.start < offset < node.span.end and node is not body]
    calls = [node for node in around if isinstance(node, tree.Call)]
    holders = [call for call in calls if call.callee.span.text in ("scene", "timeline")]
    blocks = [(call, block) for call in holders if (block := _block_of(call))]
    holder, block = max(blocks, key=lambda pair: pair[0].span.start, default=(None, body))
    if holder and holder.callee.span.text == "timeline":
        line = f"add {{ {line} }}" if line.startswith("draw") else line.replace("music(", "sound(", 1)
    earlier = [each for each in block.statements if each.span.start <= offset]
    anchor = earlier[-1].span if earlier else None
    if anchor is None and holder is None:
        return {"offset": 0, "text": f"{line}\n"}
    start, end = (anchor.start, anchor.end) if anchor else (block.span.start, block.span.start + 1)
    indent = re.match(r"[ \t]*", text[text.rfind("\n", 0, start) + 1 :])
    comment = re.match(r"[ \t]*//.*", text[end:])
    prefix = (indent[0] if indent else "") + INDENT * (anchor is None)
    return {"offset": end + (comment.end() if comment else 0), "text": f"\n{prefix}{line}"}


def _block_of(call: tree.Call) -> tree.Block | None:
    last = call.arguments[-1].value if call.arguments else None
    return last.body if isinstance(last, tree.FunctionLiteral) and last.body.span.text.startswith("{") else None


def _unused_identifier(stem: str, text: str) -> str:
    name = "_".join(re.findall(r"[a-z][a-z0-9]*", stem.lower())) or "table"
    used = set(re.findall(r"\w+", text))
    return next(
        each for number in range(1, len(used) + 2) if (each := f"{name}_data{number if number > 1 else ''}") not in used
    )
