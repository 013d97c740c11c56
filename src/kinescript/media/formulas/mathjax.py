"""Runs MathJax in QuickJS, which gives it no files and no network, under limits on time and memory.

The bundle is built from `page/mathjax` with the wheel. Its `typeset` answers with SVG, with a mistake, or with
the name of a part of its font that it needs first.
"""

import os
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import quickjs

from kinescript.base.diagnostics import Fault
from kinescript.media.formulas.mistakes import explain
from kinescript.media.formulas.setting import OwnText

BUNDLE = Path(__file__).with_name("bundle")
MAX_SECONDS = 10
"""This is the CPU time of the whole process, so it allows for other threads. The longest formulas take a few."""
MAX_MEMORY = 256 << 20
CALLS_PER_ENGINE = 500
"""MathJax keeps about 100 kB for each formula that may define a macro, so it is loaded afresh now and then."""


class _Engine:
    def __init__(self) -> None:
        # The function runs on a thread of its own, since QuickJS must not change threads.
        self.typeset = quickjs.Function("typeset", (BUNDLE / "mathjax.js").read_text("utf-8"), own_executor=True)
        self.typeset.set_time_limit(MAX_SECONDS)
        self.typeset.set_memory_limit(MAX_MEMORY)
        self.calls = 0


_engine = cache(_Engine)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_engine.cache_clear)


def to_svg(tex: str, inline: bool, own_font: bool, context: str, widths: dict[OwnText, float]) -> Element:
    """Return a formula's SVG. The macros that `context` defines apply, and text that `widths` lacks takes no room."""
    request = {
        "tex": tex,
        "display": not inline,
        "ownFont": own_font,
        "context": context,
        "widths": {f"{is_bold:d}{text}": width for (text, is_bold), width in widths.items()},
    }
    reply = _ask(request)
    if reply.get("message") == "Misplaced &":  # Rows that are aligned at `&` need no environment round them.
        aligned = _ask(request | {"tex": f"\\begin{{aligned}}{tex}\n\\end{{aligned}}"})
        if "message" in aligned and aligned["message"] != reply["message"]:
            raise explain(tex, aligned["message"], aligned["parsers"], suffix="\n\\end{aligned}")
        reply = reply if "message" in aligned else aligned
    if "message" in reply:
        raise explain(tex, reply["message"], reply["parsers"])
    return _element(*reply["svg"])


def _element(name: str, attributes: dict[str, Any], children: list[Any]) -> Element:
    element = Element(name, {key: str(value) for key, value in attributes.items()})
    element.text = "".join(child for child in children if isinstance(child, str))
    element.extend([_element(*child) for child in children if not isinstance(child, str)])
    return element


def _ask(request: dict[str, Any]) -> dict[str, Any]:
    engine = _engine()
    engine.calls += 1
    if engine.calls >= CALLS_PER_ENGINE:
        _engine.cache_clear()
    try:
        reply: dict[str, Any] = engine.typeset(request, run_gc=False)
        while name := reply.get("font"):
            font = name, (BUNDLE / f"font-{name}.js").read_text("utf-8")
            reply = engine.typeset(request | {"font": font}, run_gc=False)
    except (quickjs.JSException, quickjs.StackOverflow) as error:
        _engine.cache_clear()  # MathJax was stopped part of the way, so its state cannot be trusted.
        raise _stopped(str(error).partition("\n")[0]) from None
    return reply


def _stopped(reason: str) -> Fault:
    if "stack" in reason:
        return Fault("this formula is nested too deeply")
    if "interrupted" in reason or "memory" in reason or reason == "null":
        return Fault("this formula takes too much time or memory to typeset", "does a macro use itself?")
    return Fault(f"MathJax cannot typeset this formula: {reason[:200]}")
