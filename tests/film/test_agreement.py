"""However a frame of a film is reached, it is the same frame."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
from generated_films import film, scenes
from PIL import Image

import kinescript as ks


def content(frame):
    """Return what a frame draws, less the identities, which a live edit may hand out differently."""
    commands = frame.display_list.commands
    return commands["kind"].tobytes(), commands["values"].tobytes(), frame.display_list.numbers.tobytes()


def frames_of(player):
    return [player.step() for _ in range(round(player.settings.duration * player.settings.fps) + 2)]


@pytest.mark.parametrize("seed", range(8))
def test_seeking_and_editing_give_the_frames_that_playing_does(seed):
    random, source = Random(seed), film(scenes(seed))
    options = {"fps": random.choice([7, 10, 20]), "pixels": False, "native": False}
    played = list(map(content, frames_of(ks.compile(source).play(**options))))
    order = random.sample(range(len(played)), min(len(played), 12))

    player = ks.compile(film(scenes(seed), ink="teal")).play(**options)
    player.seek(order[0])
    assert content(player.reload(ks.compile(source))) == played[order[0]]
    for index in order:
        assert content(player.seek(index)) == played[index], index
        if index + 1 < len(played):
            assert content(player.step()) == played[index + 1], index + 1


@pytest.mark.parametrize("seed", [1, 4])
def test_an_excerpt_and_workers_give_the_frames_that_playing_does(seed, tmp_path):
    sketch = ks.compile(film(scenes(seed)))
    played = frames_of(sketch.play())
    with ThreadPoolExecutor(2) as pool:
        sketch.render(tmp_path / "shared%d.png", executor=pool, workers=2)
    sketch.render(tmp_path / "part%d.png", start="b", duration=0.5)
    files = list(tmp_path.glob("*.png"))
    assert len(files) == len(played) - 2 + 10
    for path in files:
        index = int(path.stem.removeprefix("shared").removeprefix("part"))
        assert np.array_equal(np.asarray(Image.open(path).convert("RGBA")), played[index].pixels), path.name


@pytest.mark.parametrize("seed", range(4))
def test_a_scene_is_the_same_wherever_it_is_put(seed):
    scene = scenes(seed)[0].replace("next level += 2.5", "").replace("next total += 1", "")
    before = 'scene("before", duration: 1.35) { }'
    first, second = (ks.compile(film(parts)).play(native=False) for parts in ([scene], [before, scene]))
    second.seek(26)
    for frame in frames_of(first):
        moved = second.step()
        if moved.index >= 27 + 6:  # By then the scene before has left, and with it its commands.
            assert content(frame) == content(moved), frame.index
        assert np.array_equal(frame.pixels, moved.pixels), frame.index


def test_a_seek_runs_only_what_is_in_flight(monkeypatch):
    body = "state n = 0  draw::rect(n, 0, 5, 5)  timeline { for i in 0..20 { play(0.5) { next n += 1 } } }"
    ticking = "state t = 0  tick(dt => { next t += 1 })  show(t)"
    source = f"""
        for k in 0..30 {{ scene("still \\(k)") {{ {body} }} }}
        scene("ticking", duration: 1, enter: 0.3) {{ {ticking} }}
        scene("ticking again", duration: 1, enter: 0.3) {{ {ticking} }}"""
    player = ks.compile(source).play(fps=10, pixels=False)
    run = player._engine.run

    def executions_to(index):
        before = run.executions
        return player.seek(index).shown, (run.executions - before) // 2

    assert executions_to(2953)[1] < 12
    shown, executions = executions_to(3018)
    assert shown == ["8"] and executions < 18
    assert executions_to(3011)[0] == ["11", "1"]


def test_a_seek_that_is_stopped_never_shows_a_scene_without_the_one_under_it():
    ticking = "state t = 0  tick(dt => { next t += 1 })  show(t)"
    player = ks.compile(f'scene("a", 1) {{ {ticking} }}  scene("b", 1, 0.5) {{ {ticking} }}').play(fps=10, pixels=False)
    frame = player.seek(18, until=lambda: True)
    assert (frame.index, frame.shown) == (15, ["5"])
    assert player.seek(12).shown == ["12", "2"]


def test_an_edit_keeps_the_playheads_place_in_its_scene():
    source = 'param first = 1.0\nscene("a", first) { }\nscene("b", %s) { show($TIME_SEC) }\nscene("c", 1) { }'
    player = ks.compile(source % 1).play(fps=10, pixels=False)
    player.seek(16)
    frame = player.set_params({"first": 3.0})
    assert (frame.index, frame.shown) == (36, ["0.6"])
    assert player.reload(ks.compile((source % 1).replace('"b"', '"renamed"'))).index == 36
    assert player.reload(ks.compile(source % 0.4)).shown == ["0.3"]
    with pytest.raises(ks.ScriptError):
        player.reload(ks.compile(source % 0.4 + "\nwait(1)"))
    assert player.seek(31).shown == ["0.1"]
