"""Plots a curve whose call needs more than its text, such as `constants:`, a `seed:` or an interpolation."""

from contextlib import suppress

from kinescript.base.diagnostics import ScriptError, Source
from kinescript.curves import FCurve
from kinescript.studio.channel import Message
from kinescript.studio.project import Project
from kinescript.studio.server.curve_editing import polyline
from kinescript.syntax import tree
from kinescript.syntax.parser import parse

PROBE = "studio_plotted_curve"


def plot_call(project: Project, script: str, offset: int) -> Message:
    """Evaluates the call around `offset` as the value of an extra param, which sees the script's constants."""
    calls = [
        node.span.text
        for node in tree.walk(parse(Source(script)).body)
        if isinstance(node, tree.Call)
        and node.callee.span.text.endswith("fcurve")
        and node.span.start <= offset <= node.span.end
    ]
    if not calls:
        raise ValueError("the curve is plotted once its call is whole")
    probe = f"\nparam {PROBE} = {min(calls, key=len)}"
    # The probe alone still works if the rest of the script is broken.
    for text in (script + probe, probe):
        with suppress(ScriptError):
            curve = project.compile(text).play(pixels=False, native=False).params[PROBE].value
            if isinstance(curve, FCurve):
                return {"line": list(polyline(curve)), "points": []}
    raise ValueError("this curve is plotted only if it is valid and depends on nothing but constants and params")
