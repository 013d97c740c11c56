"""SVG files as people save them, and as they break."""

import gzip

import pytest
from PIL import Image

import kinescript as ks
from kinescript.media.svg import loading, sandbox

CLEAN = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1">\n<rect id="é" width="1" height="1"/>\n</svg>'
DECLARED = '<?xml version="1.0" encoding="{}"?>\n' + CLEAN


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a b.SVG", ("\ufeff\n" + DECLARED.format("UTF-8")).replace("\n", "\r\n").encode()),
        ("a.svg", DECLARED.format("UTF-16").encode("utf-16")),
        ("a.svg", DECLARED.format("windows-1252").encode("cp1252")),
        ("a.svg", CLEAN.replace(' xmlns="http://www.w3.org/2000/svg"', "").encode()),
        ("a.svgz", gzip.compress(CLEAN.encode())),
    ],
)
def test_as_people_save_it(name, saved, play, tmp_path):
    (tmp_path / name).write_bytes(saved)
    assert play(None, f'draw image("{name}") show(svg::parts("{name}")[0].id)').step().shown == ["é"]


def laughs(levels):
    groups = (f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(levels))
    return '<rect id="g0" width="1" height="1"/>' + "".join(groups)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n<g>", "mismatched tag: line 2"),
        ("<g>" * 300 + "</g>" * 300, "nested more than 200 deep"),
        ('<image href="../private.png"/>', "outside the script's folder"),
        ('<image href="https://example.com/a.png"/>', "cannot load URLs"),
        (laughs(9), "too complex"),
    ],
    ids=["damaged", "deep", "outside", "url", "laughs"],
)
def test_a_bad_file_is_an_error_at_its_name(content, message, play, monkeypatch):
    monkeypatch.setattr(loading, "FUEL", 10**8)
    with pytest.raises(ks.ScriptError, match=message) as raised:
        play(content).step()
    assert raised.value.span.text == '"a.svg"'


def test_a_linked_image_is_drawn_and_watched(play, tmp_path):
    for color in ((255, 0, 0), (0, 0, 255)):
        Image.new("RGB", (2, 2), color).save(tmp_path / "b c.png")
        player = play('<image href="b%20c.png" width="100" height="100"/><image href="gone.png"/>')
        assert tuple(player.step().pixels[50, 50, :3]) == color
    assert "b c.png" in player.host.opened
    assert [warning.message for warning in player.host.warnings] == [
        'in "a.svg", "gone.png", which it links to, is missing'
    ]


def test_a_known_file_is_not_converted_again(play, monkeypatch):
    play('<circle r="7.25"/>').step()
    monkeypatch.delattr(sandbox, "run")
    assert play(None, 'show(length(svg::parts("a.svg")))').step().shown == ["1"]


def test_drawing_is_charged(play):
    player = play('<circle r="1"/>' * 50, 'for i in 0..100 { draw svg("a.svg") }', limits=ks.Limits(steps=5000))
    with pytest.raises(ks.ScriptError, match="steps"):
        player.step()


def test_a_misspelt_id_is_a_warning(play):
    player = play('<circle id="wheel" r="1"/>', 'draw svg("a.svg", colors: {weel: red})')
    player.step()
    assert "did you mean `wheel`" in player.host.warnings[0].message


def test_an_id_may_hold_any_character(play):
    content = '<rect id="Trinidad &amp; &quot;T&quot; &lt;" width="9" height="9"/>'
    assert play(content, 'show(svg::parts("a.svg")[0].id)').step().shown == ['Trinidad & "T" <']
