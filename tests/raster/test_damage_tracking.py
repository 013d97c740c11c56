"""Neither a frame buffer's unchanged tiles nor the split of commands among threads may show in a pixel."""

import random
import re

import numpy as np
import pytest
from PIL import Image
from raster.scenes import Scene

import kinescript as ks
from kinescript.raster import coarse, damage
from kinescript.raster.renderer import Renderer
from kinescript.scene import commands

SIZE = (400, 200)
BACKGROUND = (0.1, 0.2, 0.3, 1)

# Each # becomes a number from 0 to 1 that changes on just one frame.
STATEMENTS = [
    "draw::circle(400 * #, 200 * #, 40 * #, color::hsl(#, 0.7, 0.6), opacity: #)",
    "draw::rect(400 * #, 200 * #, 200 * #, 200 * #, gray(#), corner_radius: 9 * #)",
    "draw::rect(400 * #, 200 * #, 120, 200 * #, gray(#), opacity: #)",
    "draw::rect(400 * #, 90 * #, 40, 200 * #, corner_radius: 20 * #, stroke: true, stroke_width: 30 * #)",
    "draw::rect(400 * #, 0, 90, 90, gradient: color::linear_gradient(0, 0, 400 * #, 0, [[#, red], [1, gray(#)]]))",
    "draw::line(400 * #, 0, 400 * #, 200, stroke_width: 1 + 4 * #, dash: [9 * #, 5])",
    "draw::polyline([[400 * #, 9], [200, 200 * #], [9, 9]], stroke_width: 3)",
    'draw::path("M0 0 L400 0 L\\(400 * #) 40 Z", x: 9 * #, y: 200 * #)',
    'draw::text("a\\(floor(10 * #))b", 400 * #, 200 * #, size: # < 0.5 ? 20 : 33.3)',
    'draw::image(# < 0.5 ? "red.png" : "blue.png", 400 * #, 200 * #, 30, 30)',
    "if # < 0.5 { draw::circle(200, 100, 9) }",
    "transform::translate(9 * #, 9 * #)",
    "transform::push()\ntransform::rotate_z(rad: # / 9)\ndraw::rect(90, 9, 20, 20)",
    "transform::push()\ntransform::scale(0.5 + #)\ndraw::circle(90, 90, 9)\ntransform::pop()",
    "transform::identity()",
    'if # < 0.2 { gfx::blend("additive") }',
    "draw at(300 * #, 90, 90, 60, shadow(fill(white, corner_radius: 6 * #), blur: 9))",
]
WRAPPERS = [
    "opacity(#, {})",
    "at(200 * #, 90 * #, 90 + 90 * #, 90, clip({}, 20 * #))",
    "mask(drawable {{ draw::circle(400 * #, 100, 90) }}, {})",
    "scaled(0.5 + #, {})",
    "shadow({}, blur: 4 + 4 * #)",
]


def statements(chance, depth):
    parts = chance.choices(STATEMENTS, k=chance.randint(2, 6))
    for _ in range(depth):
        parts.append("draw " + chance.choice(WRAPPERS).format(f"drawable {{\n{statements(chance, depth - 1)}\n}}"))
    chance.shuffle(parts)
    return "\n".join(parts)


def scenes_of(seed, folder):
    """Display lists, each of which differs from the last by one number."""
    chance = random.Random(seed)
    for color in ("red", "blue"):
        Image.new("RGB", (8, 8), color).save(folder / f"{color}.png")
    text = statements(chance, 2)
    turns = list(range(1, text.count("#") + 1))
    count = len(turns) + 1
    chance.shuffle(turns)
    text = re.sub(
        "#", lambda _: f"($FRAME_INDEX < {turns.pop()} ? {chance.random():.3f} : {chance.random():.3f})", text
    )
    player = ks.compile(text, folder).play(size=SIZE, pixels=False)
    return [player.step().display_list for _ in range(count)]


@pytest.mark.parametrize("seed", range(24))
def test_a_frame_drawn_over_an_earlier_one_is_as_one_drawn_alone(seed, tmp_path, monkeypatch):
    background, scenes = BACKGROUND if seed % 2 else None, scenes_of(seed, tmp_path)
    alone = [Renderer(*SIZE, background=background, threads=1).draw(scene) for scene in scenes]
    monkeypatch.setattr(coarse, "WORK_PER_THREAD", 1)
    renderer = Renderer(*SIZE, background=background, threads=1 + seed % 5)
    assert [i for i, scene in enumerate(scenes) if not np.array_equal(renderer.draw(scene), alone[i])] == []


def test_frames_that_go_without_fingerprints_leave_none_that_mislead(tmp_path, monkeypatch):
    scenes = scenes_of(3, tmp_path)[:40:20]
    alone = [Renderer(*SIZE).draw(scene) for scene in scenes]
    renderer = Renderer(*SIZE)
    for which, is_tracked in [(0, True), (1, False), (0, True), (1, True), (0, False), (1, True)]:
        monkeypatch.setattr(damage.DamagePolicy, "is_due", lambda *_, answer=is_tracked: answer)
        assert np.array_equal(renderer.draw(scenes[which]), alone[which])
    renderer.draw_mean(scenes)
    assert np.array_equal(renderer.draw(scenes[1]), alone[1])


def test_what_stands_still_is_not_painted_again():
    source = "for i in 0..99 { draw::circle(4 * i, 150, 3) }\ndraw::circle($FRAME_INDEX, 20, 9)"
    player, renderer = ks.compile(source).play(size=SIZE, pixels=False), Renderer(*SIZE)
    for _ in range(2):
        renderer.draw(player.step().display_list)
    assert renderer._context.fine.skipped > 0.95


@pytest.mark.parametrize("seed", range(6))
def test_a_kept_canvas_is_written_wherever_it_differs_from_the_buffer(seed):
    chance = random.Random(seed)
    kept, reference = (Renderer(*SIZE, background=BACKGROUND, keep=True) for _ in range(2))
    snapshot, fresh = kept.snapshot(), []
    for _ in range(40):
        scene = Scene().add(commands.CIRCLE, chance.uniform(0, 400), chance.uniform(0, 200), 20, opacity=0.5)
        scene = chance.choice(
            [scene, scene, scene, Scene(), Scene().add(commands.BACKGROUND, opacity=chance.choice([0.2, 1]))]
        )
        action = chance.choice(["draw", "draw", "draw", "advance", "snapshot", "restore"])
        if action == "snapshot":
            snapshot = kept.snapshot()
        for renderer in (kept, reference) if action == "restore" else ():
            renderer.restore(snapshot)
        fresh.append(reference.draw(scene.list()))  # While a frame is held, its buffer is not used again.
        if action == "advance":
            kept.advance(scene.list())
        else:
            assert np.array_equal(kept.draw(scene.list()), fresh[-1])
