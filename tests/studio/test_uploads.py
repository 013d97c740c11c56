"""Where uploads go and what line they get, and the copies that the start page makes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import kinescript as ks
from kinescript.studio.server import start_page, uploads
from kinescript.studio.server.files import ScriptFile
from kinescript.studio.server.insertion import insertion


def stored(store, folder, *arguments, content=(b"ab", b"c")):
    async def chunks():
        for chunk in content:
            yield chunk

    with ThreadPoolExecutor() as threads:  # Playwright may already be running an event loop on this thread.
        return threads.submit(asyncio.run, store(ScriptFile(folder / "a.kine"), *arguments, chunks())).result()


@pytest.mark.parametrize("name", ["../a.png", "in/a.png", "C:a.png", "..\\a.png", ".a.png", "a\n.png", "a.py", ""])
def test_a_name_that_is_not_a_plain_one_of_a_known_kind_is_refused(tmp_path, name):
    (tmp_path / "in").mkdir()
    with pytest.raises(ValueError, match=r"plain file name|is not an image"):
        stored(uploads.store_file, tmp_path / "in", name)
    assert [*tmp_path.rglob("*")] == [tmp_path / "in"]


def test_an_upload_replaces_nothing_and_follows_no_link(tmp_path):
    (tmp_path / "a.png").symlink_to(tmp_path / "elsewhere")
    assert stored(uploads.store_file, tmp_path, "a.png") == "a-2.png"
    assert stored(uploads.store_file, tmp_path, "a-2.png") == "a-2.png"
    assert stored(uploads.store_file, tmp_path, "a-2.png", content=[b"new"]) == "a-2-2.png"
    assert (tmp_path / "a-2.png").read_bytes() == b"abc" and not (tmp_path / "elsewhere").exists()


def test_an_upload_that_is_too_large_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "LARGEST_UPLOAD", 2)
    with pytest.raises(ValueError, match="files of up to"):
        stored(uploads.store_file, tmp_path, "a.png")
    assert [*tmp_path.iterdir()] == []


def test_a_recording_stays_in_the_folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "narration").symlink_to(tmp_path)
    for suffix in (".webm", "/../a.webm"):
        with pytest.raises(ValueError, match=r"leads out|cannot be"):
            stored(uploads.store_narration, tmp_path / "in", "Hello", suffix)


@pytest.mark.parametrize(
    ("before", "file", "after"),
    [
        ("|", "a.mp3", 'music("a.mp3")\n'),
        (
            "show(\n|1) // one\nshow(2)",
            "Q1 sales.csv",
            'show(\n1) // one\nlet q1_sales_data = data("Q1 sales.csv")\nshow(2)',
        ),
        (
            'scene("a") {\n    show(1)\n|}',
            "a.svg",
            'scene("a") {\n    show(1)\n    draw at(5, 5, 10, 10, svg("a.svg"))\n}',
        ),
        ("timeline {\n  wait(|1)\n}", "a.wav", 'timeline {\n  wait(1)\n  sound("a.wav")\n}'),
        ("timeline {|\n}", "a.svg", 'timeline {\n    add { draw at(5, 5, 10, 10, svg("a.svg")) }\n}'),
    ],
)
def test_a_dropped_file_gets_a_line_between_statements(before, file, after):
    text = before.replace("|", "")
    found = insertion(text, before.index("|"), file, [10, 10], [20, 20])
    assert text[: found["offset"]] + found["text"] + text[found["offset"] :] == after


def test_an_example_is_copied_with_its_data_to_a_new_folder(tmp_path):
    copies = [start_page.choose(tmp_path, None, "bar_race") for _ in range(2)]
    assert [copy.parent.name for copy in copies] == ["bar_race", "bar_race-2"]
    assert ks.load(copies[1]).play(pixels=False).step().index == 0
    assert start_page.describe(tmp_path)["scripts"] == ["bar_race-2/bar_race.kine", "bar_race/bar_race.kine"]
    with pytest.raises(ValueError, match="there is no"):
        start_page.choose(tmp_path, "../other.kine", None)
