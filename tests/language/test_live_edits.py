"""A live edit draws the latest frame again over what lay under it, and reaches code that the script has stored."""

import pytest

import kinescript as ks
from kinescript.playback import checkpoints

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
    monkeypatch.setattr(checkpoints, "INITIAL_SPACING", 1e-4)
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


@pytest.mark.parametrize(
    "source",
    [
        "state f = 0 after(0, fn () { next f = fn () { return k + 10 } }) if f != 0 { show(f()) }",
        "fn add(n) { return fn () { return k + 10 * n } } state all = [{f: add(1)}] show(all[0].f())",
        "fn f() { return k + 10 } prop all = array::filled(2000, #some(f)) switch all[9] { case #some(g): show(g()) }",
        "drawable page() { show(k + 10) } state current = centered(page()) draw current",
        "after(0, fn () { after(0.3, fn () { show(k + 10) }) })",
    ],
)
def test_stored_code_takes_on_edits_and_params(source):
    source = f"param k = 1\n{source}"
    player = play(ks.compile(source), pixels=False)
    assert player.seek(3).shown == ["11"]
    assert player.set_params({"k": 2}).shown == ["12"]
    assert player.reload(ks.compile("fn other() { }\n" + source.replace("10", "20"))).shown == ["22"]


def test_a_prop_that_starts_with_a_function_in_it_is_kept():
    source = "prop p = {n: 0, f: fn () { return 1 }} p.n += 1 show([p.n, p.f()])"
    player = play(ks.compile(source), pixels=False)
    player.seek(3)
    assert player.reload(ks.compile(source.replace("return 1", "return 2"))).shown == ["[4, 2]"]


def test_stored_code_stays_if_its_captures_change():
    source = "fn make(a, b) { return fn () { return a } } state f = make(1, 2) show(f())"
    player = play(ks.compile(source), pixels=False)
    player.seek(3)
    assert player.reload(ks.compile(source.replace("return a", "return a + b"))).shown == ["1"]
