"""Every Python name that the manual shows works from where it shows it."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import kinescript as ks

ROOT = Path(__file__).parents[2]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])

DOTTED = {f"kinescript{rest}" for rest in re.findall(r"(?<![\w/.-])(?:kinescript|ks)((?:\.\w+)+)", MANUAL)}
IMPORTED = {
    f"{module}.{name}"
    for module, names in re.findall(r"from (kinescript[\w.]*) import ([\w, ]+)", MANUAL)
    for name in names.split(", ")
}
IN_PROSE = {f"kinescript.editor.{name}" for name in ("diagnostics", "complete", "hover", "signature", "definition")}
EXPORTED = {f"kinescript.{name}" for name in ks.__all__}


@pytest.mark.parametrize("name", sorted((DOTTED | IMPORTED | IN_PROSE | EXPORTED) - {"kinescript.tmLanguage.json"}))
def test_a_name_resolves(name):
    assert resolve_name(name)


def test_curves_can_be_plotted_however_they_were_made():
    derived = ks.FCurve("L1,1").reverse().shift(1).scale(2), ks.MultiFCurve({"x": "L1,4"})["x"]
    assert all(type(curve) is ks.FCurve and callable(curve.plot) for curve in derived)
