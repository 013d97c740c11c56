"""The built-ins' declarations are the reference, so they must be whole and true."""

import sys
from pathlib import Path
from typing import get_origin

import pytest
from audio import synth
from PIL import Image
from script_cases import check_script

import kinescript as ks
from kinescript.cli.app import run
from kinescript.compiler.emit.arguments import CLASSES, options_of
from kinescript.library.registry import Role, all_forms, builtins
from kinescript.runtime.values.model import Value
from kinescript.syntax.lexer import tokenize

REFERENCE = Path(__file__).parents[2] / "docs/reference.md"
INPUT = [
    {"t": 0.1, "type": "click", "x": 30, "y": 30},
    {"t": 0.2, "type": "key_down", "key": "a", "code": "KeyA"},
    {"t": 0.3, "type": "scroll", "dx": 1, "dy": 2},
    {"t": 0.4, "type": "move", "x": 40, "y": 40},
]
every_builtin = pytest.mark.parametrize("builtin", all_forms(), ids=lambda each: each.name)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    Image.new("RGB", (40, 30), "teal").save(folder / "photo.jpg")
    (folder / "logo.svg").write_text('<svg viewBox="0 0 4 2"><path d="M0 0 H2 V2 Z"/><circle id="dot" r="1"/></svg>')
    Image.new("RGB", (40, 30), "teal").save(folder / "clip.gif")
    synth.save(folder / "chime.wav", synth.tone(880, 0.1))
    (folder / "sales.json").write_text('{"rows": []}')
    return folder


def results_of(builtin, action):
    """What a built-in, or a shortcut that stands in for it, returns while `action` runs."""
    results, codes = [], [each.function.__code__ for each in (builtin, *builtin.shortcuts.values())]

    def note(frame, event, value):
        if event == "return" and any(frame.f_code is code for code in codes):
            results.append(value)

    sys.setprofile(note)
    try:
        action()
    finally:
        sys.setprofile(None)
    return results


def fits(value, annotation):
    """Compiled code trusts the annotations, so a bool is no int here, and an int no float."""
    if annotation is Value or annotation is None:
        return annotation is Value or value is None
    classes = [cls for each in options_of(annotation) for cls in CLASSES.get(each, [get_origin(each) or each])]
    return type(value) in classes or (not isinstance(value, int | float) and isinstance(value, tuple(classes)))


@every_builtin
def test_it_is_documented(builtin):
    assert builtin.doc.partition("\n\n")[0].endswith(".")
    assert [parameter.name for parameter in builtin.parameters if not parameter.doc.endswith(".")] == []
    assert {token.text for token in tokenize(builtin.example)} & set(builtin.names), "its example must use it"


@every_builtin
def test_its_example_runs(builtin, folder):
    check_script(builtin.example, folder)


@every_builtin
def test_it_gives_the_declared_kind(builtin, folder):
    if builtin.name == "error":
        pytest.skip("it never returns")
    text = f"show({builtin.name})" if builtin.role is Role.DYNAMIC else builtin.example

    def play():
        player = ks.compile(text, folder).play(fps=2, events=INPUT, pixels=False, native=False)
        for _ in range(4):
            player.step()

    results = results_of(builtin, play)
    assert results, "its example must reach it"
    assert [result for result in results if not fits(result, builtin.returns)] == []


def test_the_page_is_up_to_date(capsys):
    assert run(["doc", "--markdown"]) == 0
    is_current = capsys.readouterr().out == REFERENCE.read_text(encoding="utf-8")
    assert is_current, "run `kine doc --markdown > docs/reference.md`"


def test_the_page_names_every_builtin():
    page = REFERENCE.read_text(encoding="utf-8")
    assert [name for name in builtins() if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ([], "Shapes: draw::clear"),
        (["draw::circle"], "radius: 50"),
        (["bloom"], "effect::bloom("),
        (["circle"], "path::circle"),
        (["math::sin"], "Also called math::sin."),
        (["TIME_SEC"], "$TIME_SEC"),
        (["Shapes"], "draw::rect"),
        (["ease::"], "ease::in_out"),
    ],
)
def test_kine_doc(capsys, arguments, printed):
    assert run(["doc", *arguments]) == 0
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "hint"), [("draw::cirle", "`draw::circle`?"), ("draw::sphere", "no 3D"), ("zzz", "lists the subjects")]
)
def test_kine_doc_with_an_unknown_name(capsys, name, hint):
    assert run(["doc", name]) == 1
    assert hint in capsys.readouterr().err
