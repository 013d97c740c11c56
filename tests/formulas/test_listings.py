"""Listings of code, and `read`."""

import pytest

import kinescript as ks
from kinescript.scene import commands


def frame(source, folder=None):
    return ks.compile(source, folder).play(size=(300, 150), pixels=False, native=False).step()


def tokens(source):
    listed = frame(source).display_list.commands
    return listed["values"][listed["kind"] == commands.TEXT]


@pytest.mark.parametrize(("background", "is_light"), [("white", False), ("#10131c", True)])
def test_the_theme_suits_the_background(background, is_light):
    colors = tokens(f'canvas {{ background: "{background}" }} draw code("return x + 1", "py")')[:, 7:10]
    assert ((colors.mean(axis=1) > 0.5) == is_light).all()
    assert len({*map(tuple, colors)}) >= 3


def test_tabs_go_to_stops_whatever_the_line_ends():
    listed = tokens(r'draw code("a\tb\u{D}\nabcd\tc\n", size: 10)')
    assert listed[:, 0].round().tolist() == [0, 24, 0, 48]
    assert frame(r'show(measure(0, 0, code("a\u{D}\nb\n", size: 10)).height)').shown == ["30"]


def test_operators_do_not_become_ligatures():
    assert len(tokens('draw code("-> != ==", "c")')) == 6


@pytest.mark.parametrize(
    ("options", "bright"),
    [
        ("focus: []", "111111"),
        ("focus: [2]", "000111"),
        ('focus: ["n"]', "100001"),
        ('focus: [8, "= n"], first_line: 8', "111011"),
    ],
)
def test_focus_dims_the_rest(options, bright):
    listed = tokens(f'draw code("n = 1\\nnn = n", "python", {options})')
    assert "".join(str(int(opacity)) for opacity in listed[:, commands.OPACITY]) == bright


def test_numbers_are_flush_right():
    listed = tokens('draw code("a\\nb", size: 10, numbers: true, first_line: 9)')
    assert sorted(listed[:, 0].round().tolist()) == [0, 6, 24, 24]


@pytest.mark.parametrize(
    ("arguments", "culprit", "hint"),
    [('"pyhton"', '"pyhton"', "python"), ('"c", theme: "monokia"', '"monokia"', "monokai")],
)
def test_an_unknown_name_gets_a_hint(arguments, culprit, hint):
    with pytest.raises(ks.ScriptError) as caught:
        frame(f'draw code("x", {arguments})')
    assert caught.value.span.text == culprit
    assert hint in caught.value.hint


def test_read_gives_clean_text_even_from_a_hidden_working_folder(tmp_path):
    (folder := tmp_path / ".work").mkdir()
    (folder / "my file.txt").write_bytes("\ufeffé\r\nb".encode())
    assert frame('show(read("./my file.txt") == "é\\nb")', folder).shown == ["true"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (".env", "hidden"),
        (".git/config", "hidden"),
        ("link", "hidden"),
        ("old.txt", "not UTF-8"),
        ("big", "characters"),
    ],
)
def test_read_refuses(tmp_path, name, message):
    (tmp_path / ".git").mkdir()
    for file, content in {".env": b"a", ".git/config": b"a", "old.txt": b"caf\xe9", "big": b"a" * 1_000_001}.items():
        (tmp_path / file).write_bytes(content)
    (tmp_path / "link").symlink_to(tmp_path / ".env")
    with pytest.raises(ks.ScriptError, match=message):
        frame(f'show(read("{name}"))', tmp_path)
