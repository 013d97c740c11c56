"""Input.

The `state` functions work anywhere. The `event` functions work inside the `on_input_*` block of that kind of event.
Keys and codes are spelt as in browsers.
"""

from collections.abc import Callable
from typing import Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.registry import builtin
from kinescript.runtime.input.devices import Button, Event
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Value

TRAITS = ("input",)
BLOCKS = {"pointer": "on_input_pointer_down", "keyboard": "on_input_key_down", "scroll": "on_input_scroll"}


@builtin("input::pointer::state::get_x", traits=TRAITS)
def pointer_x(run: Run) -> float:
    """The x at which the pointer was last seen.

    Example:
        draw::circle(x: input::pointer::state::get_x(), y: 100)
    """
    return run.devices.x


@builtin("input::pointer::state::get_y", traits=TRAITS)
def pointer_y(run: Run) -> float:
    """The y at which the pointer was last seen.

    Example:
        draw::circle(x: 100, y: input::pointer::state::get_y())
    """
    return run.devices.y


@builtin("input::pointer::state::is_inside", traits=TRAITS)
def is_inside(run: Run) -> bool:
    """Whether the pointer is over the canvas.

    Example:
        show(input::pointer::state::is_inside())  // expect: false
    """
    return run.devices.inside


@builtin("input::pointer::state::is_button_down", traits=TRAITS)
def is_button_down(run: Run, button: Annotated[Button, "The button to test."] = "primary") -> bool:
    """Whether a button is held.

    Example:
        show(input::pointer::state::is_button_down("primary"))  // expect: false
    """
    return button in run.devices.buttons


@builtin("input::keyboard::state::is_key_down", traits=TRAITS)
def is_key_down(run: Run, key: Annotated[str, 'The name of the key: "a", "ArrowLeft", " ".']) -> bool:
    """Whether a key is held.

    Example:
        show(input::keyboard::state::is_key_down("a"))  // expect: false
    """
    return any(key == held for held, _ in run.devices.keys)


@builtin("input::keyboard::state::is_code_down", traits=TRAITS)
def is_code_down(run: Run, code: Annotated[str, 'The physical key, whatever the layout: "KeyA", "Space".']) -> bool:
    """Whether a physical key is held.

    Example:
        show(input::keyboard::state::is_code_down("Space"))  // expect: false
    """
    return any(code == held for _, held in run.devices.keys)


def _declare_event_field(device: str, name: str, returns: type, doc: str, read: Callable[[Run, Event], Value]) -> None:
    full_name = f"input::{device}::event::{name}"

    def get(run: Run) -> Value:
        event = run.devices.event
        kind = event and ("scroll" if event.type == "scroll" else "keyboard" if "key" in event.type else "pointer")
        if event is None or kind != device:
            raise Fault(f"there is no {device} event here", f"use this inside a block such as `{BLOCKS[device]}`")
        return read(run, event)

    get.__annotations__["return"] = returns
    builtin(full_name, traits=TRAITS, doc=doc, example=f"{BLOCKS[device]} {{ show({full_name}()) }}")(get)


_declare_event_field("pointer", "get_x", float, "The x of this event.", lambda run, _: run.devices.x)
_declare_event_field("pointer", "get_y", float, "The y of this event.", lambda run, _: run.devices.y)
_declare_event_field("pointer", "get_button", str, "The button of this event.", lambda _, event: event.button)
_declare_event_field("keyboard", "get_key", str, "The name of this event's key.", lambda _, event: event.key)
_declare_event_field("keyboard", "get_code", str, "The code of this event's key.", lambda _, event: event.code)
_declare_event_field(
    "keyboard", "is_repeat", bool, "Whether the key was down already.", lambda run, _: run.devices.is_repeat
)
_declare_event_field(
    "scroll", "get_delta_x", float, "How far this event scrolls to the right.", lambda _, event: event.x
)
_declare_event_field("scroll", "get_delta_y", float, "How far this event scrolls down.", lambda _, event: event.y)
