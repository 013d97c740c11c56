"""Matches a call to its callee: picks an overload, and finds the parameter that a trailing block is for.

`f(x) { … }` may also be a call and then a block statement, which the parser cannot tell. The block is an argument only
if the callee is known and still lacks one that a block can be.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from kinescript.library.registry import Builtin, Role
from kinescript.runtime.values.model import Drawable
from kinescript.syntax import tree

Meaning: TypeAlias = Builtin | tree.Expression | None
"""What a name stands for: a built-in, the value that it is declared with, or None if that is unknown."""
LookUp: TypeAlias = Callable[[tree.Name], Meaning]

MAX_HOPS = 4
"""A value is followed through this many declarations or calls, which also ends any cycle."""


class BlockParameter(NamedTuple):
    name: str
    is_drawable: bool


def form_called(builtin: Builtin, call: tree.Call) -> Builtin:
    """Return a built-in's overload if the call fits that, or else the built-in. No overload starts with a number."""
    if not (overload := builtin.overload) or not call.arguments:
        return builtin
    names = {argument.name.text for argument in call.arguments if argument.name}
    fits = len(call.arguments) <= len(overload.parameters) and all(map(overload.parameter, names))
    return overload if fits and not isinstance(call.arguments[0].value, tree.Literal) else builtin


def parameter_for_block(call: tree.Call, callee: Meaning, look_up: LookUp) -> BlockParameter | None:
    *arguments, block = call.arguments
    assert isinstance(block, tree.TrailingBlock)
    positional = [argument.value for argument in arguments if not argument.name]
    named = {argument.name.text for argument in arguments if argument.name}
    if block.follows_value and not _makes_drawable(callee, look_up):
        return None
    if isinstance(callee, tree.FunctionLiteral) and len(positional) < len(callee.parameters):
        last = callee.parameters[-1]
        if last.default or last.name.text in named:
            return None
        is_drawn = _is_drawn(callee, last.name.text, look_up, MAX_HOPS)
        return BlockParameter(last.name.text, _makes_drawable(callee, look_up) if is_drawn is None else is_drawn)
    if not isinstance(callee, Builtin) or not (parameter := callee.block_parameter) or parameter.name in named:
        return None
    position, is_drawable = callee.parameters.index(parameter), parameter.annotation is Drawable
    if position < len(positional):
        # The argument in the block's place moves on to the next parameter, unless it belongs where it is.
        in_place = positional[position]
        moves = not _is_drawable(in_place, look_up, MAX_HOPS) if is_drawable else isinstance(in_place, tree.Literal)
        pushed_into = callee.parameter(len(positional))
        if not moves or pushed_into is None or pushed_into.name in named:
            return None
    return BlockParameter(parameter.name, is_drawable)


def _makes_drawable(callee: Meaning, look_up: LookUp, hops: int = MAX_HOPS) -> bool:
    if not isinstance(callee, tree.FunctionLiteral):
        return isinstance(callee, Builtin) and callee.role is Role.DRAWABLE
    last = callee.body.statements[-1] if callee.body.statements else None
    return isinstance(last, tree.Return) and _is_drawable(last.value, look_up, hops - 1)


def _is_drawable(value: Meaning, look_up: LookUp, hops: int) -> bool:
    """Say whether an expression is plainly a drawable."""
    match value:
        case tree.Name() if hops > 0:
            return _is_drawable(look_up(value), look_up, hops - 1)
        case tree.Call(callee=tree.Name() as name) if hops > 0:
            return _makes_drawable(look_up(name), look_up, hops)
        case tree.Conditional():
            return _is_drawable(value.then, look_up, hops)
    return isinstance(value, tree.DrawableLiteral)


def _is_drawn(function: tree.FunctionLiteral, name: str, look_up: LookUp, hops: int) -> bool | None:
    """Say whether a function draws its parameter (True) or calls it (False), or None if its body does not show."""
    for node in tree.walk(function.body):
        if isinstance(node, tree.Draw) and _mentions(node.drawable, name):
            return True
        if isinstance(node, tree.Call) and isinstance(node.callee, tree.Name):
            if node.callee.text == name:
                return False
            for verdict in _passed_on(node, look_up(node.callee), name, look_up, hops):
                return verdict
    return None


def _passed_on(call: tree.Call, callee: Meaning, name: str, look_up: LookUp, hops: int) -> Iterator[bool]:
    """Yield whether a call draws the variable `name`, for each argument that shows it."""
    for position, argument in enumerate(call.arguments):
        if not _mentions(argument.value, name):
            continue
        key = argument.name.text if argument.name else position
        if isinstance(callee, Builtin):
            parameter = form_called(callee, call).parameter(key)
            if "many" in callee.traits or (parameter and parameter.takes_code):
                yield parameter is None or not parameter.takes_code or parameter.annotation is Drawable
        elif isinstance(callee, tree.FunctionLiteral) and hops > 0:
            names = [parameter.name.text for parameter in callee.parameters]
            inner = key if isinstance(key, str) else names[key] if key < len(names) else ""
            if (verdict := _is_drawn(callee, inner, look_up, hops - 1)) is not None:
                yield verdict


def _mentions(value: tree.Expression, name: str) -> bool:
    """Say whether an expression is the variable `name`, or an array or a choice that has it as a part."""
    if isinstance(value, tree.ArrayLiteral):
        return any(_mentions(item, name) for item in value.items)
    if isinstance(value, tree.Conditional):
        return _mentions(value.then, name) or _mentions(value.otherwise, name)
    return isinstance(value, tree.Name) and value.text == name
