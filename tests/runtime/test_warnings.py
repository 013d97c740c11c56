import pytest

import kinescript as ks

MESSAGE = 'the font "No Such" is not installed, so another is used'
SCRIPTS = [
    ('show(1)\ndraw::text("a", font: "No Such")', 2, 1),
    # A drawable is blamed where it was made, not where it is drawn or measured.
    ('fn label() {\n  return text("a", font: "No Such")\n}\ndraw centered(label())', 2, 10),
    ('on_init {\n\n  show(text::layout("a", font: "No Such").width)\n}', 3, 8),
]


@pytest.mark.parametrize(("script", "line", "column"), SCRIPTS)
def test_a_warning_is_given_once_at_the_place_where_strict_raises_it(script, line, column):
    player = ks.compile(script).play(pixels=False)
    player.step()
    player.step()
    assert list(map(str, player.host.warnings)) == [f"<script>:{line}:{column}: {MESSAGE}"]
    with pytest.raises(ks.ScriptError) as error:
        ks.compile(script).play(strict=True).step()
    assert (error.value.line, error.value.column, error.value.message) == (line, column, MESSAGE)


def test_an_export_gives_its_warnings_with_their_places(tmp_path):
    assert ks.compile(SCRIPTS[0][0]).render(tmp_path / "a.svg").warnings == [f"<script>:2:1: {MESSAGE}"]
