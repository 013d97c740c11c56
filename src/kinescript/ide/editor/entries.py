"""Documentation entries, in one form for built-ins and for the script's own names."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args, get_origin

from kinescript.base.limits import Limits
from kinescript.compiler.analysis import kit
from kinescript.compiler.analysis.model import Symbol
from kinescript.compiler.emit.arguments import describe, describe_range
from kinescript.ide.editor.doc_comments import doc_comment_above
from kinescript.library.registry import Builtin, Parameter, Role
from kinescript.runtime.budget import Budget
from kinescript.runtime.values.model import Color, Value
from kinescript.runtime.values.printing import to_text
from kinescript.syntax import tree

LONGEST_TITLE = 120


@dataclass(frozen=True)
class Argument:
    name: str
    label: str
    """The parameter as a signature shows it: `radius: 50`, or `color?` if it is optional and has no default value."""
    doc: str = ""
    accepts: str = ""
    """The type and range in words, such as "a number, at least 0"."""
    choices: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return f"{self.doc} Takes {self.accepts}." if self.accepts else self.doc


@dataclass(frozen=True)
class Entry:
    name: str
    kind: Literal["function", "constant", "variable"]
    title: str
    """The name's signature or declaration."""
    doc: str = ""
    arguments: tuple[Argument, ...] = ()
    gives: str = ""
    example: str = ""
    aliases: tuple[str, ...] = ()


CANVAS = Entry(
    "canvas",
    "constant",
    "canvas { width, height, fps, duration, audio, background, keep }",
    "The size, the rate and the length of the piece. The host can override each setting.",
    (
        Argument("width", "width: 1280", "The width of the picture.", "an int"),
        Argument("height", "height: 720", "The height of the picture.", "an int"),
        Argument("fps", "fps: 60", "Frames a second. 29.97 and its kin mean the exact NTSC ratios.", "a number"),
        Argument("duration", "duration?", "The length in seconds: by default 5, or that of the sound.", "a number"),
        Argument("audio", "audio?", "The sound file that the piece plays and hears.", "a string"),
        Argument("background", "background?", "What lies behind everything that is drawn.", "a colour"),
        Argument("keep", "keep?", "Whether each frame is drawn over the last one's pixels.", "a bool"),
    ),
    example='canvas { width: 1920, height: 1080, fps: 30, background: "#14161f" }',
)


def entry_of(target: Symbol | Builtin) -> Entry:
    return _builtin(target) if isinstance(target, Builtin) else _symbol(target)


@cache
def _builtin(builtin: Builtin) -> Entry:
    name, aliases = builtin.name, builtin.names[1:]
    if not builtin.is_callable:
        dynamic = builtin.role is Role.DYNAMIC
        title = f"dynamic var {name}" if dynamic else name
        if dynamic and not builtin.takes_run:
            title += f" = {_written(builtin.function())}"
        gives = describe(builtin.returns) if builtin.returns is not type(None) else ""
        return Entry(
            name, "variable" if dynamic else "constant", title, builtin.doc, (), gives, builtin.example, aliases
        )
    arguments = tuple(map(_argument, builtin.parameters))
    gives = "a drawable" if builtin.role is Role.DRAWABLE else describe(builtin.returns) if builtin.returns else ""
    return Entry(name, "function", _call(name, arguments), builtin.doc, arguments, gives, builtin.example, aliases)


def _argument(parameter: Parameter) -> Argument:
    name, default = parameter.name, parameter.default
    label = name if default is ... else f"{name}?" if default is None else f"{name}: {_written(default)}"
    accepts = describe(parameter.annotation) + (f", {describe_range(parameter.range)}" if parameter.range else "")
    accepts += ", which stops at 0" if parameter.stops_at_zero else ""
    return Argument(name, label, parameter.doc, accepts, _choices(parameter.annotation))


def _choices(annotation: Any) -> tuple[str, ...]:
    return get_args(annotation) if get_origin(annotation) is Literal else ()


def _written(value: Value) -> str:
    """Format a default value as a script would write it."""
    text = to_text(Budget(Limits()), [value])[1:-1]
    return f'"{text}"' if isinstance(value, Color) else text


def _call(name: str, arguments: tuple[Argument, ...]) -> str:
    return f"{name}({', '.join(argument.label for argument in arguments)})"


def _symbol(symbol: Symbol) -> Entry:
    declaration = symbol.declaration
    if declaration is None:
        role = "A loop's variable." if symbol.kind == "element" else "A parameter."
        return Entry(symbol.name, "variable", symbol.name, role)
    doc, described, example = doc_comment_above(declaration.span)
    example = _with_imports(example) if declaration.span.source.is_kit else example
    if isinstance(declaration.value, tree.FunctionLiteral):
        arguments = tuple(
            Argument(each.name.text, _one_line(each.span.text), described.get(each.name.text, ""))
            for each in declaration.value.parameters
        )
        keyword = "drawable" if declaration.span.text.startswith("drawable") else "fn"
        title = f"{keyword} {_call(symbol.name, arguments)}"
        return Entry(symbol.name, "function", title, doc, arguments, example=example)
    if symbol.kind == "fn":
        return Entry(symbol.name, "variable", f"drawable {symbol.name}", doc, example=example)
    return Entry(symbol.name, "variable", _one_line(declaration.span.text), doc, example=example)


def _with_imports(example: str) -> str:
    """Put the imports that the kit's examples leave out in front of one."""
    aliases = {path: path.removeprefix(kit.PREFIX) for path in kit.paths()}
    used = {path: alias for path, alias in aliases.items() if re.search(rf"\b{alias}::", example)}
    return "".join(f'import "{path}" as {alias}\n' for path, alias in used.items() if path not in example) + example


def _one_line(text: str) -> str:
    first = text.partition("\n")[0][:LONGEST_TITLE]
    return text if first == text else f"{first} …"
