"""The canvas, files and output."""

import json
from pathlib import Path
from typing import Annotated

from kinescript.base.diagnostics import Fault, ScriptError
from kinescript.library.registry import Role, builtin, constant, refuse
from kinescript.runtime.host import read_source
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import BadData, from_python
from kinescript.runtime.values.json_text import NotFinite, parse_json
from kinescript.runtime.values.model import Value
from kinescript.runtime.values.printing import to_text

LARGEST_DATA_FILE = 100_000_000

refuse(
    "there are no hosted assets: save the file beside the script, and give `image`, `font:` or `audio:` its name",
    "asset::*",
)

constant(
    None, "What a function that returns nothing gives.", "show(__unit)  // expect: __unit", "__unit", module=__name__
)


@builtin("$WIDTH", role=Role.VALUE)
def width(run: Run) -> float:
    """The width of the canvas. `@width` is that of the current bounds.

    Example:
        canvas { width: 640 }
        show($WIDTH)  // expect: 640
    """
    return run.canvas_width


@builtin("$HEIGHT", role=Role.VALUE)
def height(run: Run) -> float:
    """The height of the canvas. `@height` is that of the current bounds.

    Example:
        canvas { height: 360 }
        show($HEIGHT)  // expect: 360
    """
    return run.canvas_height


@builtin("$SEED", role=Role.VALUE)
def seed(run: Run) -> int:
    """The host's seed (`--seed`).

    Example:
        show($SEED)  // expect: 0
    """
    return run.seed


@builtin("show")
def show(run: Run, value: Annotated[Value, "Any value."]) -> None:
    """Reports a value with the frame: to `kine trace`, the studio's output, and `Frame.shown`.

    Example:
        show([1.0, "a", #left])  // expect: [1, "a", #left]
    """
    text = to_text(run.budget, value)
    run.budget.charge(1)
    run.budget.charge_string(len(text))
    if not (run.rehearsing or run.measuring):
        run.shown.append(text)


@builtin("data", constant=True)
def data(run: Run, path: Annotated[str, "The file's path, relative to the script's folder."]) -> Value:
    """The content of a JSON file, which is read once. Its `null` is `#null`.

    Example:
        for row in data("sales.json").rows { show(row) }
    """
    return run.host.load(path, _read_json, run.limits.elements, argument="path")


def _read_json(path: Path, most_elements: int) -> Value:
    if path.stat().st_size > LARGEST_DATA_FILE:
        raise Fault(f'"{path.name}" is larger than {LARGEST_DATA_FILE // 10**6} MB')
    try:
        return from_python(parse_json(read_source(path).text), most_elements)
    except ScriptError as error:
        raise Fault(f'"{path.name}" is not UTF-8 text (line {error.line})', error.hint) from None
    except json.JSONDecodeError as error:
        message = f'"{path.name}" is not JSON: {error.msg} (line {error.lineno}, column {error.colno})'
        raise Fault(message, "write a missing number as null" if isinstance(error, NotFinite) else None) from None
    except ValueError as error:
        raise Fault(f'cannot use "{path.name}": {error}', error.hint if isinstance(error, BadData) else None) from None
