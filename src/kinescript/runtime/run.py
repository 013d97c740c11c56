"""Everything that running script code can see or change. Emitted code and built-ins know it as `run`."""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from kinescript.base.diagnostics import Fault
from kinescript.base.limits import Limits
from kinescript.curves.curve import Curve
from kinescript.runtime.animation.animator import Animator
from kinescript.runtime.budget import Budget
from kinescript.runtime.chain import Chain
from kinescript.runtime.host import Host
from kinescript.runtime.input.devices import Devices
from kinescript.runtime.program import Site
from kinescript.runtime.tally import Tally
from kinescript.runtime.values.arguments import arrange, pack_points
from kinescript.runtime.values.conversions import to_float
from kinescript.runtime.values.model import (
    BLACK,
    Array,
    Color,
    Drawable,
    Function,
    Gradient,
    Paint,
    Size,
    Value,
    a_kind,
    is_array,
)
from kinescript.scene import commands
from kinescript.scene.commands import pack_place
from kinescript.scene.recorder import bare_command

ENTER_COMMAND, LEAVE_COMMAND, END_COMMAND = (
    bare_command(commands.ENTER),
    bare_command(commands.LEAVE),
    bare_command(commands.END),
)
PROPS_PER_STEP = 64

CLOCK = Site(None)
"""Stands for the declaration of every slot that holds a time."""
TIMER = Site(None, key=1)


class Callback(NamedTuple):
    """A function to call later, with the surroundings in which it was handed over."""

    function: Value
    identity: int
    dynamic: dict[Any, Value]
    bounds: Size


class Listener(NamedTuple):
    kind: int
    """One of `scene.hits`."""
    key: int
    callbacks: tuple[Callback, ...]


class Timer(NamedTuple):
    """The next firing is at `anchor + (fired + 1) * interval`: never a running sum."""

    anchor: float
    interval: float
    fired: int
    repeats: bool

    @property
    def due(self) -> float:
        return self.anchor + (self.fired + 1) * self.interval


class Transition(NamedTuple):
    """A call of `animate`, or of `snap`, which has no curve."""

    curve: Value
    change: Callback


class Declared(NamedTuple):
    """The identities of all slots of one declaration, in order."""

    listed: list[int]
    packed: "array[int]"


NONE_DECLARED = Declared([], array("q"))


class _Draft(dict[int, Value]):
    """Pending values that will be thrown away, over others that are not copied. Scripts read them only by `get`."""

    def __init__(self, beneath: dict[int, Value]) -> None:
        self._beneath = beneath

    def get(self, identity: int, default: Value = None) -> Value:
        return self[identity] if identity in self else self._beneath.get(identity, default)


class Run(Budget):
    def __init__(self, limits: Limits, host: Host, seed: int, started: datetime) -> None:
        super().__init__(limits)
        self.host = host
        self.seed = seed
        self.started = started
        self.audio: Path | None = None
        self.canvas_width = self.canvas_height = self.duration = 0.0
        self.scale = 1.0
        self.ink = BLACK
        self.devices = Devices()
        self.animator = Animator(self)
        self.accelerate: Callable[..., Value] = _call_directly
        """Calls a built-in's loop, natively if that is hot."""
        self.packed: dict[int, Any] = {}
        """The JIT's copies of lists, by the list's `id`."""

        # The moment.
        self.frame = 0
        self.time = self.delta = 0.0
        self.moment = 0
        """What `random()` starts from: the frame's number, or between frames `moment_at` the time."""
        self.event = 0
        """How many times at this moment the running callback has been called; 0 in runs and rehearsals."""
        self.events_left = 0

        # What lasts from frame to frame.
        self.props: dict[str, Value] = {}
        self.slots: dict[int, Any] = {}
        """States, clocks, timers and followers, by identity. A slot is replaced, never changed."""
        self.state_sites: dict[int, Site] = {}
        self.latest_creation = 0
        """The last frame in which the baseline tier made a slot."""
        self._declared: dict[int, Declared] | None = None
        self.one_shots: list[tuple[float, Callback]] = []
        self.passes = 0
        """Counts runs, rehearsals and callbacks."""
        self.commits = 0
        """Tells a closure whether the states that it captured may be stale."""

        # What the code that is running has done.
        self.pending: dict[int, Value] = {}
        self.wrote_prop = False
        self.owned: dict[Any, Any] = {}
        self.reached: set[int] = set()
        self.shown: list[str] = []
        self.transitions: list[Transition] = []
        self.timers: dict[int, int] = {}
        """Those that are running. After a rehearsal, each has the position of its function in `alarms`."""
        self.next_scene = math.inf
        """The earliest start, still to come, of a `during` that may hold timers."""
        self.alarms: Chain[Callback] = Chain()
        self.listeners: Chain[Listener] = Chain()
        self.repeats = Tally()

        # Where it stands.
        self.width = self.height = 0.0
        self.effect_bounds: Size = (0.0, 0.0)
        self.pushes = 0
        self.dynamic: dict[Any, Value] = {}
        self.scene_start = 0.0
        self.origin = 0.0
        """When a clock that is reached for the first time starts."""
        self.rehearsing = self.measuring = self.measuring_writes = False
        self.sealed: str | None = None
        """Names the handler or block that is running, in which nothing may be drawn."""

    def call(self, callee: Value, identity: int, *arguments: Value) -> Value:
        if type(callee) is Function and len(callee[1].parameters) == len(arguments):
            return callee[0](callee[2], identity, *arguments)
        if isinstance(callee, Curve) and len(arguments) == 1:
            return callee.at(to_float(arguments[0], "a curve's time"))
        return self.call_named(callee, identity, arguments, {})

    def call_named(self, callee: Value, identity: int, arguments: tuple[Value, ...], named: dict[str, Value]) -> Value:
        if isinstance(callee, Curve):
            raise Fault("a curve takes one positional argument, a time in seconds")
        if type(callee) is not Function:
            raise Fault(f"{a_kind(callee)} cannot be called", "put `draw` before a drawable" * (type(callee) is tuple))
        self.charge(len(callee[1].parameters) // 4)
        return callee[0](callee[2], identity, *arrange(callee[1], list(arguments), named, ...))

    def draw(self, drawable: Drawable) -> None:
        self.steps -= 1
        self.depth -= 1
        if self.steps < 0 or self.depth < 0:
            self.overrun()
        drawable[0](*drawable[1])
        self.depth += 1

    def draw_in(self, identity: int, x: float, y: float, width: float, height: float, drawable: Drawable) -> None:
        """Draw in a box of the current bounds. Its place animates as a row, and its size as a value."""
        if self.animator.watching:
            width = self.animator.size(identity + 1, width)
            height = self.animator.size(identity + 2, height)
        outer_width, outer_height = self.width, self.height
        self.width, self.height = width, height
        self.steps -= 1  # Each row is paid for, which bounds the display list.
        self.emit(pack_place(identity, commands.ENTER, x, y))
        self.draw(drawable)
        self.emit(LEAVE_COMMAND)
        self.width, self.height = outer_width, outer_height

    def measure(self, drawable: Drawable, width: float, height: float) -> Size:
        self.steps -= 1
        self.depth -= 1
        if self.steps < 0 or self.depth < 0:
            self.overrun()
        outer = self.width, self.height, self.measuring, self.emit, self.sealed
        self.width, self.height, self.measuring, self.emit, self.sealed = width, height, True, _discard, None
        paint, arguments, _ = drawable
        size = self.measure_undoing(paint, arguments) if self.measuring_writes else paint(*arguments)
        self.width, self.height, self.measuring, self.emit, self.sealed = outer
        self.depth += 1
        return size or (width, height)

    def measure_undoing(self, paint: Callable[..., Value], arguments: tuple[Value, ...]) -> Value:
        """Native code bails if it would write while measuring, so it has nothing to undo."""
        return self.undoing_writes(paint, *arguments)

    def undoing_writes(self, function: Callable[..., Value], *arguments: Value) -> Value:
        """Ownership comes back too, so the function must not keep what it reads; a rehearsal begins with none."""
        self.charge(len(self.props) // PROPS_PER_STEP)
        before = self.props, self.pending, self.wrote_prop, self.owned
        is_blank = type(self.pending) is dict and not self.pending
        self.props, self.pending, self.owned = self.props.copy(), {} if is_blank else _Draft(self.pending), {}
        result = function(*arguments)
        self.props, self.pending, self.wrote_prop, self.owned = before
        return result

    def call_sealed(self, place: str, callee: Value, identity: int, *arguments: Value) -> Value:
        """Call a function that may not draw."""
        outer = self.sealed, self.emit
        self.sealed, self.emit = place, self.refuse_drawing
        result = self.call(callee, identity, *arguments)
        self.sealed, self.emit = outer
        return result

    def refuse_drawing(self, row: bytes = b"") -> NoReturn:
        raise cannot_draw(self.sealed)

    def require_run(self, name: str) -> None:
        if self.sealed:
            raise Fault(f"`{name}` cannot be used in {self.sealed}", "move it out, to where the script draws")

    def enter_scope(self) -> int:
        """Begin a drawable or `render` block that may change the transform."""
        self.emit(ENTER_COMMAND)
        outer, self.pushes = self.pushes, 0
        return outer

    def leave_scope(self, outer: int) -> None:
        self.emit(LEAVE_COMMAND)
        self.pushes = outer

    def add_paint(self, identity: int, paint: Paint) -> tuple[Color, int]:
        """The colour and flags for the shape that comes next."""
        if type(paint) is not Gradient:
            return paint, 0  # type: ignore[return-value]
        a, b, c, d = paint.geometry
        stops = paint.stops
        self.charge(len(stops) // 5)
        self.add(paint.kind, identity + 1, a, b, c, d, start=self.add_numbers(stops), count=len(stops))
        return Color((stops[1], stops[2], stops[3], stops[4])), commands.HAS_GRADIENT

    def add_points(self, points: Array) -> int:
        """Pool an array of points, and give the `start` for the row that will own them."""
        start = len(self.numbers) // 8
        self.numbers += pack_points(points)
        return start

    def animatable(self, identity: int, value: Value) -> Value:
        return (
            self.accelerate(_animatable, self, identity, value)
            if is_array(value)
            else self.animator.value(identity, value)
        )

    def nth_time(self, identity: int) -> int:
        """Tell apart the times that one identity is reached in a run, as when one drawable is drawn twice."""
        return identity ^ (self.repeats.count(identity) << 32)

    def callback(self, function: Value, identity: int) -> Callback:
        return Callback(function, identity, self.dynamic, (self.width, self.height))

    def count_event(self) -> None:
        self.events_left -= 1
        if self.events_left < 0:
            message = f"more than {self.limits.events:,} events, timers and `animate` calls fall in one frame"
            raise Fault(
                message,
                "does one start another without end, or is the frame rate very low? `--max-events` raises the limit",
            )

    def create_state(self, identity: int, value: Value, site: Site) -> None:
        if not self.measuring:
            self.slots[identity] = value
            self.state_sites[identity] = site
            self.latest_creation = self.frame
            self._declared = None

    def slot(self, identity: int, site: Site) -> Any:
        """What a built-in keeps, or None. `site` stands for the declaration of all slots of that kind."""
        kept = self.slots.get(identity)
        if kept is not None and self.state_sites.get(identity) is not site:
            self.create_state(identity, kept, site)
        return kept

    def replace_slot(self, identity: int, value: Value, site: Site) -> None:
        self.slots[identity] = value

    def clock(self, identity: int, start: float) -> float:
        """The time that a slot holds, which is `start` if it is new."""
        self.reached.add(identity)
        time: float | None = self.slot(identity, CLOCK)
        if time is None:
            self.create_state(identity, start, CLOCK)
            return start
        return time

    def set_state_sites(self, sites: dict[int, Site]) -> None:
        self.state_sites, self._declared = sites, None

    def declared_by(self, key: int) -> Declared:
        if self._declared is None:
            found = defaultdict(list)
            for identity in sorted(self.state_sites):
                found[self.state_sites[identity].key].append(identity)
            self._declared = {each: Declared(listed, array("q", listed)) for each, listed in found.items()}
        return self._declared.get(key, NONE_DECLARED)


def moment_at(time: float) -> int:
    """Names a time, to the microsecond, whatever the frame rate. It is negative, to differ from frames' numbers."""
    return -int(min(time, 1e12) * 1e6 + 0.5)


def cannot_draw(place: str | None) -> Fault:
    return Fault(f"cannot draw in {place}", "change a state or prop here, and draw from it in the script or `render`")


def _animatable(run: Run, identity: int, value: Value) -> Value:
    return run.animator.value(identity, value)


def _discard(row: bytes) -> None:
    pass


def _call_directly(loop: Callable[..., Value], *arguments: Value) -> Value:
    return loop(*arguments)
