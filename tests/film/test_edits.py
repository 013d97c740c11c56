"""A live edit that reuses the plans of scenes gives exactly what loading the new text does."""

import os
import re
from random import Random

import pytest
from generated_films import film, scenes

import kinescript as ks
from kinescript.runtime.film import reuse

OPTIONS = {"pixels": False, "native": False, "fps": 5}
FILM = """param pace = 0.4
let rise = 3
let table = [sin(1), 2]
prop gain = 1
state level = 0.0
dynamic let tone = 1
let local = $WIDTH / 100
let label = text("a")
fn pause_for(seconds) { wait(seconds * table[1]) }
fn steps() { pause_for(0.1) }
draw at(5, 5, 20, 20, named("top", fill(red)))
scene("one") {
    draw named("first", fill(blue))
    timeline { play(pace) { next level = rise } }
}
scene("two") {
    state x = level
    draw::circle(x, 9, 3)
    timeline {
        steps()
        add("note", transition::custom(0.2, (d, amount) => opacity(amount, d))) { draw label  show(x * gain) }
        play(t => min(5 * t, 1)) { next x = level + local + tone + gain }
        state late = array::map([4], sqrt)
        next level += late[0]
        wait(0.2)
    }
}
scene("three") {
    draw named("own", sized(9, 9, fill(red)))
    let box = bounds("own")
    timeline { wait(box.width / 900 + level / 100) }
}
scene("four") {
    let box = bounds("top")
    timeline { wait(box.width / 100) }
}
"""
EDITS = [
    ("param", "// This moves every place.\nparam", "four"),
    ("pace = 0.4", "pace = 0.41", "one two three four"),
    ("rise = 3", "rise = 4", "one two three four"),
    ("sin(1), 2", "sin(2), 2", "two four"),
    ("seconds * table[1]", "table[1] * seconds", "two four"),
    ("gain = 1", "gain = 1.0", "one two three four"),
    ("tone = 1", "tone = 2", "one two three four"),
    ("$WIDTH / 100", "$WIDTH / 200", "two four"),
    ('text("a")', 'text("b")', "two four"),
    ("circle(x, 9, 3)", "circle(x, 9, 30)", "two four"),
    ("20, 20, named", "40, 20, named", "four"),
    ("state level = 0.0", "state level = 0", None),
    ('scene("one")', 'scene("one", 0.2)', None),
    ('scene("one")', 'timeline { wait(9)  next level = 1 }\nscene("one")', None),
    ('scene("four")', 'timeline { next level = 1 }\nscene("four")', None),
    ('scene("four")', 'let box = bounds("first")\nscene("four")', None),
    ('bounds("top")', 'bounds("first")', None),
    ("fill(blue))", "fill(blue))  gain = 2", None),
]


def outcome(make_player):
    try:
        player = make_player()
        found = [
            [(*beat[:4], beat.span[1:], beat.duration_span and beat.duration_span[1:]) for beat in player.schedule]
        ]
        assert all(beat.span.source is player.sketch.source for beat in player.schedule)
        for frame in map(player.seek, range(0, round(player.settings.duration * 5), 2)):
            origins = [[site.span[1:] for site in origin] for origin in player.origins()]
            found.append((frame.display_list.commands.tobytes(), frame.shown, origins))
        return found
    except ks.ScriptError as error:
        return str(error)


def reloaded(player, sketch):
    player.reload(sketch)
    return player


@pytest.fixture
def reused(monkeypatch):
    names, carry_over = [], reuse.carry_over
    monkeypatch.setattr(reuse, "carry_over", lambda *given: names.append(given[1].scene.name) or carry_over(*given))
    return names


@pytest.mark.parametrize(("old", "new", "rehearsed"), EDITS)
def test_an_edit_plans_again_only_what_it_may_change(old, new, rehearsed, reused):
    player, sketch = ks.compile(FILM).play(**OPTIONS), ks.compile(FILM.replace(old, new, 1))
    assert outcome(lambda: reloaded(player, sketch)) == outcome(lambda: sketch.play(**OPTIONS))
    if rehearsed:
        assert {"one", "two", "three", "four"}.difference(reused) == set(rehearsed.split())


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_plan_as_a_fresh_load_does(seed):
    random, text = Random(seed), film(scenes(seed))
    player = ks.compile(text).play(**OPTIONS)
    for _ in range(3):
        number = random.choice(list(re.finditer(r"\d+\.\d+", text)))
        text = text[: number.start()] + random.choice(["0.2", "0.125"]) + text[number.end() :]
        sketch = ks.compile(text)
        assert outcome(lambda: reloaded(player, sketch)) == outcome(lambda: sketch.play(**OPTIONS))  # noqa: B023


def test_a_scene_is_planned_again_when_its_file_changes(tmp_path, reused):
    text, path = 'scene("a") { timeline { wait(data("seconds.json")) } }', tmp_path / "seconds.json"
    path.write_text("1")
    player = ks.compile(text, tmp_path).play(**OPTIONS)
    player.reload(ks.compile(text, tmp_path))
    assert reused == ["a"] and list(player.host.opened) == ["seconds.json"]
    (tmp_path / "new").write_text("2")
    os.replace(tmp_path / "new", path)
    player.reload(ks.compile(text, tmp_path))
    assert player.settings.duration == 2
