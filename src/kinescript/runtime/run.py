"""The `Run`: everything that running script code can see or change. Emitted code and built-ins know it as `run`.

One object serves a player for life. The engine resets the relevant fields before each *execution*, which is a run of
the script, a rehearsal or one callback, and copies the persistent ones into snapshots. The parts with rules of their
own are components: the budget, the recorder, the animator and the input devices.

Native code reads and writes these fields too. `jit.marshal.run_fields` declares which, and the JIT inlines the methods.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from kinescript.base.diagnostics import Fault
from kinescript.base.limits import Limits
from kinescript.curves.curve import Curve
from kinescript.media.audio.clips import Clip, Mix
from kinescript.runtime.animation.animator import Animator
from kinescript.runtime.budget import Budget
from kinescript.runtime.callbacks import Callback, ChunkedList, Listener, QueuedChange
from kinescript.runtime.host import Host
from kinescript.runtime.input.devices import Devices
from kinescript.runtime.program import Site
from kinescript.runtime.values.arguments import arrange, pack_points
from kinescript.runtime.values.conversions import to_float
from kinescript.runtime.values.model import (
    BLACK,
    WHITE,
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
    snapped,
)
from kinescript.runtime.visits import VisitCounter
from kinescript.scene import commands
from kinescript.scene.commands import pack_place
from kinescript.scene.recorder import Recorder, bare_command
from kinescript.scene.transitions.cues import NO_CUES, Cues

if TYPE_CHECKING:
    from kinescript.scene.names import NameFinder

if TYPE_CHECKING:
    from kinescript.media.speech.utterances import Speech

ENTER_COMMAND, LEAVE_COMMAND, END_COMMAND = (
    bare_command(commands.ENTER),
    bare_command(commands.LEAVE),
    bare_command(commands.END),
)
PROPS_PER_STEP = 64
"""Copying this many props costs a step."""

TIMELINE = "a timeline"
"""The value of `Run.restricted` while a timeline's steps run."""

CLOCK = Site(None)
"""The stand-in declaration of every slot that holds a time."""
TIMER = Site(None, key=1)
"""The stand-in declaration of every slot that holds a `Timer`."""


class Declared(NamedTuple):
    """The sorted identities of all slots that one declaration has made, as a list and packed for native code."""

    listed: list[int]
    packed: "array[int]"


NONE_DECLARED = Declared([], array("q"))


class _Overlay(dict[int, Value]):
    """Pending writes that will be discarded, laid over earlier ones that are not copied. Only `get` sees through."""

    def __init__(self, beneath: dict[int, Value]) -> None:
        self._beneath = beneath

    def get(self, identity: int, default: Value = None) -> Value:
        return self[identity] if identity in self else self._beneath.get(identity, default)


def _call_directly(loop: Callable[..., Value], *arguments: Value) -> Value:
    return loop(*arguments)


@dataclass(eq=False, repr=False, slots=True, weakref_slot=True)
class Run:
    # What the host has chosen.
    limits: Limits
    host: Host
    seed: int
    started: datetime
    audio: Mix | None = None
    """What `audio::` hears."""
    speech: "Speech | None" = None
    canvas_width: float = 0.0
    canvas_height: float = 0.0
    duration: float = 0.0
    scale: float = 1.0
    background: Color = WHITE
    foreground: Color = BLACK
    """The default colour of shapes and text."""

    # The components.
    budget: Budget = field(init=False)
    animator: Animator = field(init=False)
    recorder: Recorder = field(default_factory=Recorder)
    devices: Devices = field(default_factory=Devices)

    # A film's parts, from `runtime.film`, which other scripts never import.
    film: Any = None
    """The planner while the film is loaded, and then the director."""
    is_film: bool = False
    timeline: Any = None
    """The timeline whose steps are running."""

    # The JIT's hooks.
    accelerate: Callable[..., Value] = _call_directly
    """This calls a built-in's loop, in native code if the loop is hot."""
    packed: dict[int, Any] = field(default_factory=dict)
    """The JIT's packed copies of lists, by each list's `id`."""
    executions: int = 0
    """The number of runs, rehearsals and callbacks so far."""
    latest_creation: int = 0
    """The last frame in which the baseline tier made a slot."""

    # The time.
    frame: int = 0
    time: float = 0.0
    delta: float = 0.0
    moment: int = 0
    """The seed that time gives to `random()`: the frame's number or, between frames, `moment_at` the time."""
    local_time: float = 0.0
    local_frame: int = 0
    """The time and the frame as the script reads them. A scene and a timeline count from their scene's start."""
    scene_start: float = 0.0
    scene_key: int = 0
    """The identity of the enclosing scene, or 0 outside scenes."""
    event: int = 0
    """How many times the running callback has been called at this moment. It is 0 in runs and rehearsals."""

    # What persists from frame to frame.
    props: dict[str, Value] = field(default_factory=dict)
    slots: dict[int, Any] = field(default_factory=dict)
    """States, clocks, timers and followers, by identity. A slot's value is replaced, and never mutated."""
    state_sites: dict[int, Site] = field(default_factory=dict)
    """The declaration of each slot."""
    _declared: dict[int, Declared] | None = None
    """The inverse of `state_sites`, built on demand."""
    one_shots: list[tuple[float, Callback]] = field(default_factory=list)
    """The timers that handlers and other timers have started, in the order in which they are due."""
    commits: int = 0
    """A count that rises whenever states change, which tells a closure that its captured states may be stale."""

    # What the current execution has done.
    pending: dict[int, Value] = field(default_factory=dict)
    """The values that `next` has given to states. They are committed when the execution ends."""
    wrote_prop: bool = False
    owned: dict[Any, Any] = field(default_factory=dict)
    """The containers that props and pending states own; see `state.ownership`."""
    reached: set[int] = field(default_factory=set)
    """The slots that this frame has used. The others are dropped when it ends."""
    visits: VisitCounter = field(default_factory=VisitCounter)
    shown: list[str] = field(default_factory=list)
    sounds: tuple[Clip, ...] = ()
    """The sounds that this frame's handlers and timers have started."""
    held_sounds: tuple[tuple[object, Clip], ...] = ()
    """The picture of each video that this run has drawn, and its sound, placed as if the whole file were playing."""
    changes: list[QueuedChange] = field(default_factory=list)
    timers: dict[int, int] = field(default_factory=dict)
    """The running timers by identity. After a rehearsal, each maps to its index in `timer_callbacks`."""
    timer_callbacks: ChunkedList[Callback] = field(default_factory=ChunkedList)
    listeners: ChunkedList[Listener] = field(default_factory=ChunkedList)
    next_interval: float = math.inf
    """The earliest future start of a `during` interval that may hold timers."""
    has_transitions: bool = False
    """Whether any display list so far has had a TRANSITION."""
    has_renditions: bool = False
    """Whether any display list so far has had a rasterised part of an SVG."""
    name_finder: "NameFinder | None" = None

    # The context of the code that is running.
    width: float = 0.0
    height: float = 0.0
    effect_bounds: Size = (0.0, 0.0)
    """The size of the enclosing layer, or of the canvas."""
    pushes: int = 0
    """How many transforms the current drawable has saved and not yet restored."""
    dynamic: dict[Any, Value] = field(default_factory=dict)
    """The dynamic variables that have been set. The dict is replaced on each write, so callbacks can share it."""
    interval_start: float = 0.0
    """When the enclosing `during` interval began."""
    origin: float = 0.0
    """The time from which a newly reached clock counts."""
    cues: Cues = NO_CUES
    """Which named things are hidden or in transition."""
    takes_input: bool = True
    """This is false in a scene that is leaving."""
    rehearsing: bool = False
    measuring: bool = False
    descent: float = 0.0
    """How far the drawable that was last measured reaches below its baseline. `row` zeroes it first."""
    measuring_writes: bool = False
    """Whether the program has a drawable that may write while it is measured."""
    restricted: str | None = None
    """Where drawing is forbidden, the name of the running handler or block, for error messages."""

    def __post_init__(self) -> None:
        self.budget, self.animator = Budget(self.limits), Animator(self)

    # Calls.

    def call(self, callee: Value, identity: int, *arguments: Value) -> Value:
        if type(callee) is Function and len(callee[1].parameters) == len(arguments):
            return callee[0](callee[2], identity, *arguments)
        if isinstance(callee, Curve) and len(arguments) == 1:
            self.budget.steps -= 1
            return callee.at(to_float(arguments[0], "a curve's time"))
        return self.call_named(callee, identity, arguments, {})

    def call_named(self, callee: Value, identity: int, arguments: tuple[Value, ...], named: dict[str, Value]) -> Value:
        if isinstance(callee, Curve):
            raise Fault("a curve takes one positional argument, a time in seconds")
        if type(callee) is not Function:
            raise Fault(f"{a_kind(callee)} cannot be called", "put `draw` before a drawable" * (type(callee) is tuple))
        if callee[1].ignores_arguments:
            return callee[0](callee[2], identity)
        self.budget.charge(len(callee[1].parameters) // 4)
        return callee[0](callee[2], identity, *arrange(callee[1], list(arguments), named, ...))

    def call_restricted(self, place: str, callee: Value, identity: int, *arguments: Value) -> Value:
        """Call a function that may not draw. `place` names it in the error, as in "a handler"."""
        outer = self.restricted, self.recorder.emit
        self.restricted, self.recorder.emit = place, self.refuse_drawing
        result = self.call(callee, identity, *arguments)
        self.restricted, self.recorder.emit = outer
        return result

    def sample_curve(self, curve: Value, time: float) -> Value:
        """Call a script's function as an animation curve, leaving no trace."""
        outer, self.rehearsing = self.rehearsing, True
        progress = self.undoing_writes(self.call_restricted, "a curve", curve, 0, time)
        self.rehearsing = outer
        return progress

    def undoing_writes(self, function: Callable[..., Value], *arguments: Value) -> Value:
        """Call a function, and then discard what it wrote to props and states.

        Ownership is restored too, so the function must not keep what it reads. A rehearsal, which does, starts with
        nothing owned.
        """
        self.budget.charge(len(self.props) // PROPS_PER_STEP)
        before = self.props, self.pending, self.wrote_prop, self.owned
        is_blank = type(self.pending) is dict and not self.pending
        self.props, self.pending, self.owned = self.props.copy(), {} if is_blank else _Overlay(self.pending), {}
        result = function(*arguments)
        self.props, self.pending, self.wrote_prop, self.owned = before
        return result

    def callback(self, function: Value, identity: int) -> Callback:
        """Capture the current context, for a function that will be called later."""
        return Callback(function, identity, self.dynamic, (self.width, self.height))

    def refuse_drawing(self, command: bytes = b"") -> NoReturn:
        raise cannot_draw(self.restricted)

    def require_run(self, name: str) -> None:
        """Refuse a built-in or statement that only makes sense in a run or rehearsal."""
        if self.restricted and not (name == "state" and self.restricted == TIMELINE):
            raise Fault(f"`{name}` cannot be used in {self.restricted}", "move it out, to where the script draws")

    # Drawing and layout.

    def draw(self, drawable: Drawable) -> None:
        budget = self.budget
        budget.steps -= 1
        budget.depth -= 1
        if budget.steps < 0 or budget.depth < 0:
            budget.overrun()
        drawable[0](*drawable[1])
        budget.depth += 1

    def draw_in(self, identity: int, x: float, y: float, width: float, height: float, drawable: Drawable) -> None:
        """Draw in a box of the current bounds. Its position animates in the display list, and its size as a number."""
        if self.animator.watching:
            width = self.animator.size(identity + 1, width)
            height = self.animator.size(identity + 2, height)
        outer_width, outer_height = self.width, self.height
        self.width, self.height = width, height
        self.budget.steps -= 1  # Charging for each command bounds the display list.
        self.recorder.emit(pack_place(identity, commands.ENTER, x, y))
        self.draw(drawable)
        self.recorder.emit(LEAVE_COMMAND)
        self.width, self.height = outer_width, outer_height

    def measure(self, drawable: Drawable, width: float, height: float) -> Size:
        """Return the size that a drawable asks for, or else the size on offer. Its commands are discarded."""
        budget, recorder = self.budget, self.recorder
        budget.steps -= 1
        budget.depth -= 1
        if budget.steps < 0 or budget.depth < 0:
            budget.overrun()
        outer = self.width, self.height, self.measuring, recorder.emit, self.restricted
        self.width, self.height, self.measuring, recorder.emit, self.restricted = width, height, True, _discard, None
        paint, arguments, _ = drawable
        size = self.measure_undoing(paint, arguments) if self.measuring_writes else paint(*arguments)
        self.width, self.height, self.measuring, recorder.emit, self.restricted = outer
        budget.depth += 1
        return size or (width, height)

    def measure_undoing(self, paint: Callable[..., Value], arguments: tuple[Value, ...]) -> Value:
        """This is a method of its own so that the JIT can stub it: native code bails out instead of writing here."""
        return self.undoing_writes(paint, *arguments)

    def enter_scope(self) -> int:
        """Begin a drawable or `render` block that may change the transform, and return the token for `leave_scope`."""
        self.recorder.emit(ENTER_COMMAND)
        outer, self.pushes = self.pushes, 0
        return outer

    def leave_scope(self, outer: int) -> None:
        self.recorder.emit(LEAVE_COMMAND)
        self.pushes = outer

    def add_paint(self, identity: int, paint: Paint) -> tuple[Color, int]:
        """Record a gradient's command if the paint is one, and return the colour and flags of the shape it paints."""
        if type(paint) is not Gradient:
            return paint, 0  # type: ignore[return-value]
        (a, b, c, d), stops, recorder = paint.geometry, paint.stops, self.recorder
        self.budget.charge(len(stops) // 5)
        recorder.add(paint.kind, identity + 1, a, b, c, d, start=recorder.add_numbers(stops), count=len(stops))
        return Color((stops[1], stops[2], stops[3], stops[4])), commands.HAS_GRADIENT

    def add_points(self, points: Array) -> int:
        """Append points to the display list's numbers, and return the `start` of the command that will own them."""
        start = len(self.recorder.numbers) // 8
        self.recorder.numbers += pack_points(points)
        return start

    # Identities and slots.

    def animatable(self, identity: int, value: Value) -> Value:
        """Return a value as `animate` has moved it. The walk over an array may be a hot loop."""
        if is_array(value):
            return self.accelerate(_animatable, self, identity, value)
        return self.animator.value(identity, value)

    def visit_key(self, identity: int) -> int:
        """Return a key that differs for each visit to an identity in one run, as when a drawable is drawn twice."""
        return identity ^ (self.visits.count(identity) << 32)

    def create_state(self, identity: int, value: Value, site: Site) -> None:
        if not self.measuring:
            self.slots[identity] = value
            self.state_sites[identity] = site
            self.latest_creation = self.frame
            self._declared = None

    def slot(self, identity: int, site: Site) -> Any:
        """Return what a built-in has stored under an identity, or None. `site` is the same for all slots of a kind."""
        kept = self.slots.get(identity)
        if kept is not None and self.state_sites.get(identity) is not site:
            self.create_state(identity, kept, site)
        return kept

    def replace_slot(self, identity: int, value: Value, site: Site) -> None:
        """Overwrite a slot that exists. Native code needs `site` to find it."""
        self.slots[identity] = value

    def clock(self, identity: int, start: float) -> float:
        """Return the time that a slot holds, after setting it to `start` if the slot is new."""
        self.reached.add(identity)
        time: float | None = self.slot(identity, CLOCK)
        if time is None:
            self.create_state(identity, start, CLOCK)
            return start
        return time

    def since(self, time: float) -> float:
        """Return the seconds since a time. In a film they have the same bits wherever the scene is put."""
        return snapped(self.time - time) if self.is_film else self.time - time

    def set_state_sites(self, sites: dict[int, Site]) -> None:
        self.state_sites, self._declared = sites, None

    def declared_by(self, key: int) -> Declared:
        """Return the slots of the declaration with this key, which native code gathers on entry."""
        if self._declared is None:
            found = defaultdict(list)
            for identity in sorted(self.state_sites):
                found[self.state_sites[identity].key].append(identity)
            self._declared = {each: Declared(listed, array("q", listed)) for each, listed in found.items()}
        return self._declared.get(key, NONE_DECLARED)


def moment_at(time: float) -> int:
    """Return the `Run.moment` of a time between frames: its microseconds, negated to differ from frame numbers."""
    return -int(min(time, 1e12) * 1e6 + 0.5)


def refuse_in_timeline(what: str, hint: str) -> NoReturn:
    raise Fault(f"{what} in {TIMELINE}", hint)


def cannot_draw(place: str | None) -> Fault:
    if place == TIMELINE:
        return Fault(f"cannot draw in {place}", "to draw it from this step on, put it in `add { … }`")
    return Fault(f"cannot draw in {place}", "change a state or prop here, and draw from it in the script or `render`")


def _animatable(run: Run, identity: int, value: Value) -> Value:
    return run.animator.value(identity, value)


def _discard(command: bytes) -> None:
    pass
