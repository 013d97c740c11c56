"""A program has the effects of its reachable code only."""

import pytest

import kinescript as ks

LIBRARY = """prop clicks = 0
drawable counter() { state n = 0 next n += 1 draw text("\\(n)") }
drawable button { draw clickHandler(fn () { animate(spring(), fn () { clicks += 1 }) }) }
fn twice() { return row([counter(), counter()]) }
fn stamp() { return array::map([1], fn (x) { return elapsedSeconds() }) }
fn double(x) { return 2 * x }
"""
STATEFUL = {"slot", "write", "animate"}


def compiled(script, folder):
    (folder / "parts.kine").write_text(LIBRARY)
    return ks.compile(f'import "parts.kine" as parts\n{script}', folder)


@pytest.mark.parametrize(
    ("script", "traits"),
    [
        ("show(parts::double(1))", set()),
        ("let f = $TIME_SEC > 1 ? sin : parts::double show(f(1))", set()),
        ("fn unused() { return parts::twice() } show(1)", set()),
        ("fn f() { drawable unused() { state n = 0 } return 1 } show(f())", set()),
        ("draw parts::twice()", {"slot", "write"}),
        ("draw parts::button", {"write", "animate"}),
        ("let makers = [parts::counter] draw makers[0]()", {"slot", "write"}),
        ("let f = parts::stamp show(f())", {"slot"}),
        ("let f = fn () { return elapsedSeconds() } if $TIME_SEC > 1 { f = sin } show(f())", {"slot"}),
        ("let clocks = [elapsedSeconds] show(clocks[0]())", {"slot"}),
        ("fn count() { parts::clicks += 1 } on_frame { count() }", {"write"}),
    ],
)
def test_only_reachable_code_counts(script, traits, tmp_path):
    assert compiled(script, tmp_path).program.traits & STATEFUL == traits


def test_an_unused_stateful_import_does_not_make_a_seek_replay(tmp_path):
    player = compiled("show(parts::double($FRAME_INDEX))", tmp_path).play(pixels=False)
    assert player.seek(5_000).shown == ["10000"]
    assert player._engine.run.executions < 10
