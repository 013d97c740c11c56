"""`kine curve`, and the plot."""

import io

import numpy as np
import pytest
from PIL import Image

from kinescript import FCurve
from kinescript.api.curve_plot import SIZE, layout
from kinescript.cli.app import run


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["H-2 L4,8", "--at", "-1", "-5e-1", "1", "--at=0"], "2 3 6 4"),
        (["--at", "1", "2", "L4,8"], "2 4"),
        (["(h1 m{rise})[2]", "--set", "rise=2", "--expand"], "h1 m2 h1 m2"),
        (["Q1,4 2,0"], "start 0 end 2 duration 2 min 0 max 2"),
    ],
)
def test_what_it_prints(capsys, arguments, printed):
    assert run(["curve", *arguments]) == 0
    assert capsys.readouterr().out.split() == printed.split()


@pytest.mark.parametrize(
    ("arguments", "code", "complaint"),
    [
        (["M0 L1"], 1, "<curve>:1:4: error"),
        (["h1", "--set", "a"], 2, "NAME=NUMBER"),
        (["h1", "--at", "nan"], 2, "finite"),
        (["h1", "-o", "plot.gif"], 2, ".png or .svg"),
    ],
)
def test_what_it_refuses(capsys, arguments, code, complaint):
    assert run(["curve", *arguments]) == code
    assert complaint in capsys.readouterr().err


def test_it_writes_a_plot(tmp_path):
    assert run(["curve", "Q1,4 2,0", "-o", str(tmp_path / "plot.png")]) == 0
    with Image.open(tmp_path / "plot.png") as picture:
        assert picture.size == (1280, 720)


def test_the_line_passes_through_the_values_that_the_labels_give():
    curve = FCurve("M-1 C1,5 2,-2 4,3")
    params, pixels = layout(curve, None, SIZE), np.asarray(Image.open(io.BytesIO(curve._repr_png_())), int)
    first, *_, last = params["values"]
    for tick in params["times"][1:-1]:
        red, _, blue = pixels[:, int(tick["at"]), :3].T
        row = np.flatnonzero(blue - red > 100).mean() + 0.5
        value = np.interp(row, [last["at"], first["at"]], [float(last["label"]), float(first["label"])])
        assert value == pytest.approx(curve(float(tick["label"])), abs=0.05)


def test_handles_are_shown_as_written():
    quadratic, cubic, line = (
        layout(FCurve(text), None, SIZE)["handles"] for text in ("Q1,4 3,0", "C1,4 2,3 3,0", "L1,1")
    )
    assert [len({tuple(handle[2:]) for handle in handles}) for handles in (quadratic, cubic, line)] == [1, 2, 0]


def test_the_plot_of_a_long_curve_is_no_larger_than_its_pixels():
    params = layout(FCurve("(L1,{random()})[20000] Q5000,3 9000,0"), None, SIZE)
    assert params["title"] == "20,001 segments"
    assert 600 < params["outline"].count(" ") / 2 < 3000
