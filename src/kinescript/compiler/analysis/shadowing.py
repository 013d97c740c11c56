"""Decides what a name means above the top-level declaration of a variable that shadows a built-in.

A constant is visible in the whole file, so adding a built-in must not take its name away. Yet `let text = "Hi"` should
not stop the functions above it from calling `text`.
"""

from kinescript.library.registry import Builtin
from kinescript.syntax import tree

CORE_FUNCTIONS = frozenset({
    "abs", "acos", "after", "animatable", "animate", "asin", "at", "atan", "atan2", "buttonHandler", "cbrt", "ceil",
    "centered", "clamp", "clickHandler", "clip", "column", "concatenate", "cos", "data", "delayed", "dragHandler",
    "during", "elapsedSeconds", "every", "exp", "fcurve", "fill", "floor", "follow", "format", "gray", "hoverHandler",
    "hypot", "image", "inset", "keyHandler", "layer", "length", "lerp", "ln", "log", "log10", "log2", "map", "mask",
    "max", "measure", "min", "multiline", "noise", "opacity", "pow", "presence", "random", "range", "ready", "rotated",
    "round", "row", "scaled", "shadow", "show", "sign", "simplex", "sin", "sized", "smoothCurve", "smoothstep", "snap",
    "spring", "sqrt", "srgb", "stack", "tan", "text", "tick", "trunc", "wrap",
})  # fmt: skip
"""The functions of version 0.1, which win even over a constant that holds a function. This set never grows."""

NEVER_FUNCTIONS = (
    tree.Literal | tree.Interpolation | tree.ArrayLiteral | tree.RecordLiteral | tree.TagLiteral | tree.Prefix
) | (tree.OperatorChain | tree.DrawableLiteral | tree.Bounds)


def builtin_keeps_name(name: str, builtin: Builtin, declaration: tree.Declaration, is_called: bool) -> bool:
    if declaration.keyword in ("prop", "param", "fn"):
        return False
    if declaration.keyword != "let" or not builtin.is_callable:
        return True
    return is_called if isinstance(declaration.value, NEVER_FUNCTIONS) else name in CORE_FUNCTIONS
