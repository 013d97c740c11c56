"""Gives a scene its own clocks, identities and random numbers, so that it looks the same wherever it is put."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from kinescript.runtime.film.plan import Scene
from kinescript.runtime.film.schedule import first_frame
from kinescript.runtime.run import Run, moment_at
from kinescript.runtime.values.model import snapped

SCENE = "scene index"
"""The dynamic variable by which a handler or a timer finds the scene that it was made in. No script can name it."""


@contextmanager
def inside(run: Run, scene: Scene, fps: Fraction) -> Iterator[None]:
    """Enclose code that belongs to a scene. `run.time` stays the film's, as timers and animations count in it."""
    outer = run.local_time, run.local_frame, run.moment, run.duration, run.interval_start, run.dynamic
    run.local_time = max(snapped(run.time - scene.start), 0.0)
    run.local_frame = max(run.frame - first_frame(scene.start, fps), 0)
    run.moment = run.local_frame if run.moment >= 0 else moment_at(run.local_time)
    run.duration, run.interval_start, run.dynamic = scene.duration, 0.0, run.dynamic | {SCENE: scene.index}
    run.scene_start, run.scene_key = scene.start, scene.identity
    try:
        yield
    finally:
        run.local_time, run.local_frame, run.moment, run.duration, run.interval_start, run.dynamic = outer
        run.scene_start, run.scene_key = 0.0, 0
