"""A script can call the Python functions that its host grants, and no others."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import numpy as np
import pytest

import kinescript as ks
from kinescript.cli.app import run
from kinescript.export import ExportError
from kinescript.runtime.python_functions import read_python_file


def shown(source, **functions):
    return ks.compile(source, functions=functions).play(pixels=False).step().shown


def test_values_go_both_ways_and_are_copied():
    def sort(values, scale):
        values.sort()
        return {"sorted": np.array(values) * 2, "scale": scale}

    source = "let a = [3, 1]\nshow(py::sort(a, scale: {by: #null}))\nshow(a)"
    assert shown(source, sort=sort) == ["{sorted: [2, 6], scale: {by: #null}}", "[3, 1]"]


def test_results_are_remembered_by_their_exact_arguments_across_players():
    calls = []
    sketch = ks.compile("for n in [1, 1.0, true, 1] { show(py::note(n)) }", functions={"note": calls.append})
    for _ in range(2):
        assert sketch.play(pixels=False).step().shown == ["#null"] * 4
    assert list(map(type, calls)) == [int, float, bool]


def test_a_write_leaves_the_remembered_result_alone():
    assert shown("let a = py::one()\na[0] = 2\nshow([a, py::one()])", one=lambda: [1]) == ["[[2], [1]]"]


@pytest.mark.parametrize(
    ("call", "message", "hint"),
    [
        ("py::invert(0)", "`py::invert` raised ZeroDivisionError", "1 / n"),
        ("py::invert(5e-324)", "cannot use the result of `py::invert`: it is inf", ""),
        ("py::invert(sin)", "an argument of a Python function must be plain data", ""),
        ("py::invret(1)", "there is no Python function", "`py::invert`"),
        ("py::invert", "unknown name", "x => py::invert(x)"),
    ],
)
def test_mistakes_are_located(call, message, hint):
    with pytest.raises(ks.ScriptError) as caught:
        shown(f"\nshow({call})", invert=lambda n: 1 / n)
    assert (caught.value.line, caught.value.column) == (2, 6)
    assert caught.value.message.startswith(message) and hint in (caught.value.hint or "")


def test_a_file_grants_only_its_own_public_functions(tmp_path, capsys):
    helpers, script = tmp_path / "helpers.py", tmp_path / "a.kine"
    helpers.write_text("from os import getcwd\ndef twice(n): return 2 * n\ndef _own(): return 1")
    for call, code, printed in (("twice(21)", 0, "42"), ("getcwd()", 1, "granted twice"), ("_own()", 1, "no Python")):
        script.write_text(f"show(py::{call})")
        assert run(["trace", str(script), "--python", str(helpers), "--duration", "0.01"]) == code
        assert printed in "".join(capsys.readouterr())
    packed = cloudpickle.dumps(read_python_file(helpers))
    helpers.unlink()
    assert pickle.loads(packed).call("twice", [4], {}) == 8


def test_workers_get_the_functions(tmp_path):
    source = "canvas { width: 8, height: 8, fps: 2, duration: 1 }\ndraw fill(py::tint($FRAME_INDEX))"
    sketch, lock = ks.compile(source, functions={"tint": lambda frame: ["red", "blue"][frame]}), threading.Lock()
    sketch.render(tmp_path / "here_%d.png")
    with ThreadPoolExecutor(1) as executor:
        sketch.render(tmp_path / "there_%d.png", executor=executor)
        with pytest.raises(ExportError, match="cannot be sent to workers"):
            ks.compile(source, functions={"tint": lambda _: lock and "red"}).render(
                tmp_path / "no_%d.png", executor=executor
            )
    assert (tmp_path / "there_1.png").read_bytes() == (tmp_path / "here_1.png").read_bytes()
