"""Huge, degenerate and runaway scenes are drawn rightly or refused, and never crash."""

import contextlib
import os
import subprocess
import sys
from ctypes import sizeof

import numpy as np
import pytest
from raster.scenes import HEIGHT, WIDTH, Scene, bitmap
from raster.test_resources import NOISE, word

from kinescript.base.diagnostics import Fault
from kinescript.paths.path import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path
from kinescript.raster import buffers, coarse, routines
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import BinPage
from kinescript.raster.abi.pool import JobOutcome
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.renderer import Renderer
from kinescript.scene import commands


@pytest.mark.parametrize("far", [1e4, 1e9, 1e300])
def test_huge_shapes_keep_their_near_edges(far):
    stripe = Scene().add(commands.RECT, 0, 10.5, WIDTH, 20).ink()
    for scene in (
        Scene().add(commands.RECT, -far, 10.5, 2 * far, 20),
        Scene().add(commands.LINE, -far, 20.5, far, 20.5, width=20),
        Scene().add(commands.POLYGON, 0, 0, 1, numbers=[-far, 20.5, far, 20.5], width=20),
        Scene().add(commands.POLYGON, 0, 0, 1, numbers=[-far, 10.5, far, 10.5, far, 30.5, -far, 30.5]),
    ):
        assert scene.ink() == pytest.approx(stripe, abs=0.01)
    assert Scene().add(commands.CIRCLE, 0, 0, far).ink().min() == 1


@pytest.mark.parametrize("radius", [7e3, 1e6, 1e9])
def test_the_edge_of_a_huge_circle_is_in_its_place(radius):
    x, y = 50 + radius * 0.6, 40 + radius * 0.8
    down, across = np.indices((HEIGHT, WIDTH)) + 0.5
    expected = np.clip(radius - np.hypot(across - x, down - y) + 0.5, 0, 1)
    assert Scene().add(commands.CIRCLE, x, y, radius).ink() == pytest.approx(expected, abs=0.12)


def test_dashes_cost_only_what_is_in_sight():
    def dashed(lengths):
        return (
            Scene()
            .add(commands.DASH, numbers=lengths)
            .add(commands.LINE, -1e9, 5, 1e9, 5, width=2, flags=commands.DASHED)
            .ink()
        )

    assert dashed([4, 6])[4, :20] == pytest.approx(np.tile([1] * 4 + [0] * 6, 2), abs=0.01)
    assert dashed([1e-9, 3e-9])[4] == pytest.approx(0.25, abs=0.01)


KINDS = [number for number, kind in enumerate(commands.KINDS) if kind.category is not commands.Category.MARKER]


def awkward_scene(random):
    special = [0, 1e-300, 1e-9, 0.5, 16, 1e4, 1e9, 1e19, 1e39, 1e300, 1.7e308]

    def numbers(count):
        ordinary = random.uniform(-20, 120, count)
        return np.where(
            random.random(count) < 0.25, random.choice(special, count) * random.choice([-1, 1, 1], count), ordinary
        )

    scene, depth = Scene(), 0
    for _ in range(12):
        kind, flags = int(random.choice(KINDS)), int(random.integers(1024))
        values, verbs = numbers(6), np.array([MOVE, CUBIC_TO, LINE_TO, CLOSE, MOVE, MOVE, CLOSE], np.uint8)
        resource = Path(verbs, numbers(14).reshape(7, 2))
        if commands.among(kind, commands.DRAWING):
            if flags & commands.HAS_GRADIENT:
                scene.add(commands.GRADIENT_MATRIX, *numbers(6))
                scene.add(
                    int(random.choice([commands.LINEAR_GRADIENT, commands.RADIAL_GRADIENT])),
                    *numbers(6),
                    numbers=numbers(15),
                    flags=flags,
                    option=int(random.choice(commands.Spread)),
                )
            if flags & commands.DASHED:
                scene.add(commands.DASH, *numbers(1), numbers=numbers(4))
            if commands.among(kind, commands.TRIMMABLE):
                values[1:3] = (0, 1) if random.random() < 0.5 else random.uniform(-0.2, 1.2, 2)
            resource = {commands.TEXT: word(1, 0, 2, count=flags), commands.IMAGE: IMAGE}.get(kind, resource)
            values[3] = 1 if kind == commands.TEXT else values[3]
        depth += commands.among(kind, commands.GROUPS) - (kind == commands.END)
        width = numbers(1)[0] if flags & commands.STROKED else 0
        scene.add(
            kind,
            *values,
            width=width,
            flags=flags,
            numbers=numbers(int(random.choice([0, 2, 8, 8, 14]))),
            resource=resource,
        )
    for _ in range(depth):
        scene.add(commands.END)
    return scene


IMAGE = bitmap(NOISE)


@pytest.mark.filterwarnings("error")
def test_awkward_scenes_leave_the_renderer_sound(monkeypatch):
    monkeypatch.setattr(coarse, "MEMORY_BUDGET", 1 << 24)  # So that runaway dashes are refused at once.
    random, renderer = np.random.default_rng(0), Renderer(WIDTH, HEIGHT)
    plain = Scene().add(commands.POLYGON, 0, 0, 1, numbers=[0, 0, 99, 70, 99, 0, 0, 70] * 2)
    expected = plain.add(commands.POLYGON, 0, 0, 1, numbers=[0, 9, 99, 60], width=3).pixels()
    for _ in range(400):
        with contextlib.suppress(Fault):
            renderer.draw(awkward_scene(random).list())
        assert (renderer.draw(plain.list()) == expected).all()


@pytest.mark.parametrize("kind", [commands.GROUP, commands.CLIP, commands.LAYER, commands.SHADOW])
def test_groups_nest_as_deep_as_a_script_can_draw(kind):
    scene = Scene()
    for _ in range(200):
        scene.add(kind, 0, 0, *((50, 50) if kind == commands.CLIP else (0, 0)))
    scene.add(commands.RECT, 10, 10, 20, 20)
    for _ in range(200):
        scene.add(commands.END)
    assert scene.ink().sum() == 400


def test_too_much_coverage_is_refused():
    scene = Scene().add(commands.BACKGROUND).add(commands.BACKGROUND)
    assert scene.ink(coverage_limit=2).all()
    with pytest.raises(Fault, match="more than 2 times the canvas"):
        scene.add(commands.CIRCLE, 5, 5, 5).ink(coverage_limit=2)


def test_a_plan_may_use_most_of_its_budget(monkeypatch):
    monkeypatch.setattr(coarse, "MEMORY_BUDGET", 7 << 20)  # Doubling would stop at 4 MB, and these take 5.
    assert Scene().add(commands.POLYGON, 0, 0, 1, numbers=[0, 0, 9, 9] * 12_000, width=1).ink().any()


def test_memory_has_budgets(monkeypatch):
    monkeypatch.setattr(coarse, "MEMORY_BUDGET", 1 << 20)
    monkeypatch.setattr(buffers, "SURFACE_BUDGET", 1 << 20)
    with pytest.raises(Fault, match="too intricate"):
        Scene().add(commands.POLYGON, 0, 0, 1, numbers=[0, 0, 9, 9] * 50_000, width=1).ink()
    layers = Scene()
    for _ in range(20):
        layers.add(commands.LAYER).add(commands.BACKGROUND).add(commands.END)
    with pytest.raises(Fault, match="layers and shadows"):
        layers.ink()


def test_an_interrupt_stops_a_heavy_frame_between_bands(monkeypatch):
    scene = Scene()
    for _ in range(3000):
        scene.add(commands.BACKGROUND, opacity=0.5)
    paint_bands, answers = routines.entry(RoutineId.PAINT_BANDS), []

    def interrupted(*arguments):
        answers.append(paint_bands(*arguments))
        raise KeyboardInterrupt

    entry = routines.entry
    monkeypatch.setattr(
        routines, "entry", lambda number: interrupted if number == RoutineId.PAINT_BANDS else entry(number)
    )
    with pytest.raises(KeyboardInterrupt):
        scene.ink(1000, 1000, threads=1)
    assert answers == [1]


def test_an_interrupt_leaves_no_worker_painting(monkeypatch):
    scene = Scene()
    for _ in range(3000):
        scene.add(commands.BACKGROUND, opacity=0.5)
    entry, run_job, answers = routines.entry, routines.entry(RoutineId.RUN_JOB), []

    def interrupted(*arguments):
        answers.append(run_job(*arguments))
        if answers[-1] == JobOutcome.PAUSED and answers.count(JobOutcome.PAUSED) == 1:
            raise KeyboardInterrupt
        return answers[-1]

    monkeypatch.setattr(routines, "entry", lambda number: interrupted if number == RoutineId.RUN_JOB else entry(number))
    with pytest.raises(KeyboardInterrupt):
        scene.ink(1000, 1000, threads=3)
    assert answers[-1] == JobOutcome.FINISHED
    assert answers.count(JobOutcome.PAUSED) <= 3


def test_a_warm_start_does_not_import_numba():
    Scene().add(commands.CIRCLE, 5, 5, 5).ink()
    program = (
        "from raster.scenes import *; import sys; print(Scene().add(0, 5, 5, 5).ink().max(), 'numba' in sys.modules)"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).split() == [
        "1.0",
        "False",
    ]


@pytest.mark.parametrize("pages", [0.97, 0.99, 1.01, 1.03])
def test_a_shape_in_every_band_stays_within_the_arena(pages, monkeypatch):
    bands = 256
    monkeypatch.setattr(coarse, "FIRST_ARENA", round(pages * bands * sizeof(BinPage)))
    renderer = Renderer(1, bands * TILE, threads=1)
    assert renderer.draw(Scene().add(commands.BACKGROUND).list()).min() == 255
    (state,) = renderer._context.coarse_at(0).states
    assert state.used <= state.arena_size
