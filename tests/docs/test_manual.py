"""Runs every example in the manual, and follows its links."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from audio import synth
from markdown_it import MarkdownIt
from PIL import Image
from script_cases import check_script

import kinescript as ks
from kinescript.ide.editor.reference import anchor

ROOT = Path(__file__).parents[2]
PAGES = {
    page: MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
WITH_EXPECTATIONS = re.compile(r"// expect:|\^ error:")
FPS, LONGEST_SECONDS = 4, 10


def fences(language):
    return [
        pytest.param(token.content, id=f"{page.name}:{token.map[0] + 1}")
        for page, tokens in PAGES.items()
        for token in tokens
        if token.type == "fence" and token.info == language and page.name != "reference.md"
    ]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    Image.new("RGB", (40, 30), "teal").save(tmp_path / "photo.jpg")
    (tmp_path / "logo.svg").write_text('<svg viewBox="0 0 4 2"><path d="M0 0 H2 V2 Z"/><circle id="dot" r="1"/></svg>')
    Image.new("RGB", (40, 30), "teal").save(tmp_path / "clip.gif")
    synth.save(tmp_path / "chime.wav", synth.tone(880, 0.1))
    (tmp_path / "sales.csv").write_text("day,region,units\n2030-01-01,North,1200\n2030-01-01,South,3400\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("text", fences("kine"))
def test_a_script_plays_through_without_warnings(text, folder):
    if WITH_EXPECTATIONS.search(text):
        check_script(text, folder)
        return
    sketch = ks.compile(text, folder)
    settings = sketch.play().settings
    clicks = [{"t": t, "type": "click", "x": settings.width / 2, "y": settings.height / 2} for t in (0.5, 1.5)]
    player = sketch.play(fps=FPS, scale=0.125, events=clicks)
    frames = round(min(settings.duration, LONGEST_SECONDS) * FPS)
    player.jit.expect_end(frames)
    for _ in range(frames):
        assert player.step().pixels.any()
    assert player.host.warnings == []


@pytest.mark.parametrize("text", fences("python"))
def test_python_runs(text, folder):
    exec(text, {"__name__": "__main__"})


def targets(tokens):
    for token in tokens:
        yield from targets(token.children or ())
        if token.type in ("link_open", "image"):
            yield token.attrs.get("href") or token.attrs["src"]
        elif token.type.startswith("html"):
            yield from re.findall(r'(?:src|href)="([^"]+)"', token.content)


def leads_somewhere(page, link):
    target = (page.parent / unquote(link.path)).resolve() if link.path else page
    if link.fragment and (tokens := PAGES.get(target)):
        headings = [tokens[i + 1].content for i, token in enumerate(tokens) if token.type == "heading_open"]
        return unquote(link.fragment) in map(anchor, headings)
    return target.exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    links = [link for link in map(urlsplit, targets(PAGES[page])) if not link.scheme]
    assert [link.geturl() for link in links if not leads_somewhere(page, link)] == []
