"""One notebook, executed by a real kernel; each test reads one cell's outputs."""

import io
import re
from base64 import b64decode

import av
import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

CELLS = {
    "load": "%load_ext kinescript\nimport pandas as pd, kinescript as ks\nfrom kinescript.notebook import preview",
    "sketch": "sketch = ks.compile('canvas { width: 64, height: 32, fps: 10, duration: 1 } draw fill(red)')\nsketch",
    "frame": "sketch.play().seek(3)",
    "data": "table = pd.DataFrame({'tint': ['blue', 'red']})",
    "magic": '%%kine bars, size=(32, 16), fps=5, duration=2, params={"rows": table}\nparam rows = []\n'
    "draw fill(rows[$FRAME_INDEX % 2].tint)",
    "named": "print(bars.play(params={'rows': table}).params['rows'].value)",
    "still": '%%kine at=1, size=(8, 8)\ndraw fill($TIME_SEC == 1 ? "blue" : "red")',
    "transparent": "%%kine transparent=True, size=(16, 16), duration=0.1\ndraw::circle(radius: 4)",
    "long": "%%kine\ncanvas { width: 2560, height: 32, fps: 1, duration: 100 }\n"
    "draw fill($DURATION == 100 ? red : blue)",
    "markup": """preview(ks.compile('draw text("a", font: "<script>x")', name='"><b>'), at=0, size=(8, 8))""",
    "compile error": "%%kine\nshow(1)\nshow(nope)",
    "python error": "ks.compile('show(nope)')",
    "display error": "ks.compile('show(1 / $FRAME_INDEX)')",
    "bad option": "%%kine colour=1\nshow(1)",
    "bad line": "%%kine --fps 3\nshow(1)",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in CELLS.values()])
    folder = tmp_path_factory.mktemp("notebook")
    NotebookClient(notebook, timeout=300, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    assert list(folder.iterdir()) == []
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}


def html(cell):
    return cell[-1].data["text/html"]


def media(cell):
    return io.BytesIO(b64decode(re.search(r'base64,([^"]+)"', html(cell))[1]))


def frames(cell):
    with av.open(media(cell)) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]


def strongest_channel(frame):
    return "rgb"[frame[0, 0].argmax()]


def test_a_sketch_is_a_playing_video(outputs):
    assert re.match("<video .*autoplay loop muted", html(outputs["sketch"]))
    assert [(frame.shape, strongest_channel(frame)) for frame in frames(outputs["sketch"])] == [((32, 64, 3), "r")] * 10


def test_a_frame_is_a_picture(outputs):
    picture = Image.open(io.BytesIO(b64decode(outputs["frame"][0].data["image/png"])))
    assert (picture.size, picture.convert("RGB").getpixel((0, 0))) == ((64, 32), (255, 0, 0))


def test_the_magic_takes_options_from_python_and_names_the_sketch(outputs):
    assert "".join(map(strongest_channel, frames(outputs["magic"]))) == "br" * 5
    assert outputs["named"][0].text == "[{'tint': 'blue'}, {'tint': 'red'}]\n"


def test_the_magic_shows_stills_and_transparency(outputs):
    assert Image.open(media(outputs["still"])).convert("RGB").getpixel((0, 0)) == (0, 0, 255)
    assert "data:video/webm" in html(outputs["transparent"])


def test_a_large_piece_is_cut_down_and_says_so(outputs):
    shown = frames(outputs["long"])
    assert (len(shown), shown[0].shape, strongest_channel(shown[0])) == (30, (16, 1280, 3), "r")
    assert "30 of 100 seconds" in html(outputs["long"])


def test_names_and_warnings_stay_text(outputs):
    assert re.findall(r"<(\w+)", html(outputs["markup"])) == ["img", "pre"]
    assert "&lt;script&gt;x" in html(outputs["markup"])


@pytest.mark.parametrize(
    ("cell", "start"),
    [
        ("compile error", "<cell>:3:6: error:"),
        ("python error", "<script>:1:6: error:"),
        ("display error", "<script>:1"),
    ],
)
def test_errors_have_no_python_traceback(outputs, cell, start):
    lines = outputs[cell][0].traceback
    assert lines[0].startswith(start)
    assert not any(".py" in line or "Traceback" in line for line in lines)


def test_a_bad_magic_line_gets_one_line(outputs):
    assert [output.text for output in outputs["bad option"]] == ["UsageError: unknown option `colour`\n"]
    assert outputs["bad line"][0].text.startswith("UsageError: write `%%kine`")
