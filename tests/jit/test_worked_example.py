"""The worked example in the architecture page is what the compiler and the JIT really produce."""

import re
from pathlib import Path
from textwrap import indent

import kinescript as ks
from kinescript.jit import variant

PAGE = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
SCRIPT, PYTHON, IR = re.findall(r"```\w+\n(.*?)```", PAGE.partition("### One loop")[2], re.DOTALL)[:3]


def test_the_python_is_emitted():
    listing = ks.compile(SCRIPT).program.support["__listing__"]
    emitted = iter("    " * depth + text for depth, text in listing.lines)
    assert [line for line in indent(PYTHON, " " * 8).splitlines() if line not in emitted] == []


def test_the_ir_is_compiled_in_the_second_frame(monkeypatch):
    modules, compile_ir = [], variant.compile_ir
    monkeypatch.setattr(variant, "compile_ir", lambda text, *rest: modules.append(text) or compile_ir(text, *rest))
    player = ks.compile(SCRIPT).play(pixels=False)
    for _ in range(2):
        player.step()
        player.jit.wait()
    (module,) = modules
    assert {line.partition(";")[0].strip() for line in IR.splitlines()} - set(module.splitlines()) == set()
