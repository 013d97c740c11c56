"""A live edit draws the latest frame again over what lay under it."""

import pytest

import kinescript as ks
from kinescript import checkpoints

SHAPE = "draw::circle($FRAME_INDEX * 2, 8, size, black, opacity: 0.2)"
SOURCES = [
    f"canvas {{ keep: true }} {SHAPE}",
    f"canvas {{ keep: true }} if $FRAME_INDEX == 3 {{ draw::background(red) }} {SHAPE}",
    f"draw layer(drawable {{ {SHAPE} }}, trail: 0.3)",
]


@pytest.fixture(params=SOURCES)
def sketch(request):
    return ks.compile(f"param size = 6 {request.param} show(1 / size)")


def play(sketch, **options):
    return sketch.play(fps=10, size=(32, 16), **options)


@pytest.mark.parametrize("budget", [0, 10**9])
def test_an_edit_that_changes_nothing_changes_no_pixel(sketch, budget, monkeypatch):
    monkeypatch.setattr(checkpoints, "FIRST_SPACING", 1e-4)
    straight, player = play(sketch), play(sketch, checkpoint_bytes=budget)
    frames = [straight.step().pixels.tobytes() for _ in range(12)]
    for index in (0, 1, 4, 5, 9, 2, 3, 10):
        player.seek(index)
        for frame in (player.set_params({"size": 6}), player.reload(sketch), player.set_params({})):
            assert frame.pixels.tobytes() == frames[index]
    assert player.step().pixels.tobytes() == frames[11]


def test_an_edit_that_is_undone_or_fails_leaves_no_mark(sketch):
    player = play(sketch)
    player.seek(4)
    player.set_params({"size": 3})
    expected = player.seek(7).pixels.tobytes()
    assert player.set_params({"size": 12}).pixels.tobytes() != expected
    assert player.set_params({"size": 3}).pixels.tobytes() == expected

    player = play(sketch)
    player.seek(5)
    with pytest.raises(ks.ScriptError):
        player.set_params({"size": 0})
    assert (player.step().pixels == play(sketch).seek(6).pixels).all()
