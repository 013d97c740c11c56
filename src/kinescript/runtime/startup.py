"""What happens before the first frame: the canvas, params, constants and props get their values."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NoReturn

from kinescript.base.diagnostics import Fault, ScriptError, Span, did_you_mean
from kinescript.runtime.engine import Engine
from kinescript.runtime.program import Definition
from kinescript.runtime.settings import CANVAS_SETTINGS, DEFAULT_FPS, PlayOptions, Settings, overrides, resolve_settings
from kinescript.runtime.values.conversions import from_python, to_color
from kinescript.runtime.values.model import Color, Value, a_kind, is_array

if TYPE_CHECKING:
    from kinescript.runtime.film.reuse import PlanRecord


@dataclass(frozen=True)
class Param:
    """A value that the host may set."""

    name: str
    default: Value
    value: Value
    low: float | None
    high: float | None
    is_set: bool
    """Whether the host has set `value`."""


class _UnsetProps(dict[str, Value]):
    def __missing__(self, name: str) -> NoReturn:
        raise Fault(f"the prop `{name}` is read before it has a value", "props get their values from the top down")

    def copy(self) -> "_UnsetProps":
        return _UnsetProps(self)


def start(
    engine: Engine, options: PlayOptions, forgiving: bool = False, earlier: "PlanRecord | None" = None
) -> tuple[Settings, dict[str, Param]]:
    """Evaluate the program's definitions. If `forgiving`, a param that no longer fits falls back to its default.

    In a live edit of a film, `earlier` is the record of its last planning.
    """
    run, definitions = engine.run, engine.program.definitions
    given, canvas, params = options.get("params") or {}, overrides(options), {}
    names = [definition.name for definition in definitions if definition.kind == "param"]
    for name in given.keys() - set(names) if not forgiving else ():
        hint = did_you_mean(name, names) or (f"its params are {', '.join(names)}" if names else "it has no params")
        raise ValueError(f"the script has no param `{name}`: {hint}")

    engine.begin_frame()
    run.props = _UnsetProps()
    settings, size_span = _apply(engine, canvas, options), None
    for definition in definitions:
        if definition.kind == "canvas":
            if definition.name not in canvas:
                settings = _set_canvas(engine, definition, canvas, options)
                size_span = definition.span if _is_too_large(engine, settings) and not size_span else size_span
            continue
        value = engine.evaluate(definition)
        if definition.kind == "param":
            params[definition.name] = _param(engine, definition, value, given, forgiving)
            value = params[definition.name].value
        (run.props if definition.kind == "prop" else engine.namespace)[definition.variable] = value
    run.props, run.pending = dict(run.props), {}
    check_size(engine, settings, size_span)
    if engine.program.film:
        settings = _load_film(engine, settings, canvas, earlier)
    places = {d.name: d.span.start for d in definitions if d.kind == "param"}
    return settings, dict(sorted(params.items(), key=lambda item: places[item[0]]))


def _load_film(engine: Engine, settings: Settings, canvas: dict[str, Any], earlier: "PlanRecord | None") -> Settings:
    """Plan the film, make its director `run.film`, and return the settings with the film's length and sound."""
    from kinescript.runtime.film.director import Director
    from kinescript.runtime.film.planner import plan_film
    from kinescript.runtime.film.soundtrack import with_sound

    # The script's own rate and length count here, so that the host's change neither the schedule nor the warnings.
    own = {
        definition.name: _canvas_value(engine, definition)
        for definition in engine.program.definitions
        if definition.kind == "canvas" and definition.name in ("fps", "duration")
    }
    plan, record = plan_film(engine, own.get("fps", DEFAULT_FPS), "duration" in canvas, own.get("duration"), earlier)
    if plan.duration and "duration" not in canvas:
        settings = replace(settings, duration=plan.duration)
    settings = with_sound(settings, plan.beats)
    publish_settings(engine, settings)
    for definition in engine.program.definitions if "duration" not in canvas else ():
        if definition.kind == "prop":  # Its first value may have been made from the provisional `$DURATION`.
            engine.run.props[definition.variable] = engine.evaluate(definition)
    engine.set_sequencer(Director(engine, plan, settings.fps, record))
    return settings


def _is_too_large(engine: Engine, settings: Settings) -> bool:
    return max(settings.pixel_width, settings.pixel_height) > engine.run.limits.canvas


def check_size(engine: Engine, settings: Settings, span: Span | None) -> None:
    if _is_too_large(engine, settings):
        size = f"{settings.pixel_width:,} by {settings.pixel_height:,}"
        message = f"a canvas may be {engine.run.limits.canvas:,} pixels a side, and this one is {size}"
        raise ScriptError(span, message, "`--max-canvas` raises the limit") if span else ValueError(message)


def _set_canvas(engine: Engine, definition: Definition, canvas: dict[str, Any], options: PlayOptions) -> Settings:
    with _blaming(definition):
        canvas[definition.name] = _canvas_value(engine, definition)
        return _apply(engine, canvas, options)


def _canvas_value(engine: Engine, definition: Definition) -> Any:
    name, value = definition.name, engine.evaluate(definition)
    with _blaming(definition):
        checked = CANVAS_SETTINGS[name](value, name)
        return engine.run.host.locate(checked) if name == "audio" else checked


@contextmanager
def _blaming(definition: Definition) -> Iterator[None]:
    try:
        yield
    except (Fault, TypeError, ValueError) as error:
        raise ScriptError(definition.span, str(error), getattr(error, "hint", None)) from None


def _apply(engine: Engine, canvas: dict[str, Any], options: PlayOptions) -> Settings:
    last_event = engine.events[-1] if engine.events else None
    settings = resolve_settings(canvas, options, "render" in engine.program.traits, last_event, engine.run.started)
    publish_settings(engine, settings)
    return settings


def publish_settings(engine: Engine, settings: Settings) -> None:
    run = engine.run
    run.canvas_width, run.canvas_height = float(settings.width), float(settings.height)
    run.scale, run.duration = settings.scale, settings.duration
    run.background, run.foreground = settings.background, settings.foreground
    run.audio, run.speech = settings.mix if settings.mix.clips else None, settings.speech


def _param(engine: Engine, definition: Definition, declared: Value, given: Mapping[str, Any], forgiving: bool) -> Param:
    name, (default, low, high) = definition.name, declared
    if low is not None and not {type(default), type(low), type(high)} <= {int, float}:
        raise ScriptError(definition.span, "a param with a range must be a number, and so must its bounds")
    if low is not None and not low <= default <= high:
        raise ScriptError(definition.span, f"`{name}` starts at {default}, outside its own range {low}..{high}")
    value, is_set = default, False
    try:
        if name in given:
            like = float(default) if float in (type(low), type(high)) else default  # `1 in 0.5..3` takes fractions.
            wanted = given[name](like) if callable(given[name]) else given[name]  # `--set` passes a parser.
            value = _fitted(from_python(wanted, engine.run.limits.elements), like, low, high)
            value = int(value) if type(default) is int and value == int(value) else value
            is_set = True
    except (TypeError, ValueError) as error:
        if not forgiving:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"cannot set the param `{name}`: {error}") from None
    return Param(name, default, value, low, high, is_set)


def _fitted(value: Value, default: Value, low: float | None, high: float | None) -> Value:
    if type(default) is float and type(value) is int:
        value = float(value)
    elif type(default) is Color:
        try:
            value = to_color(value, "it")
        except Fault as fault:
            raise ValueError(fault.message) from None
    if type(value) is not type(default) and not (is_array(value) and is_array(default)):
        raise TypeError(f"it must be {a_kind(default)}, not {a_kind(value)}")
    if low is not None and not low <= value <= high:
        raise ValueError(f"it must be from {low} to {high}, not {value}")
    return value
