"""Every built-in can be translated, or is listed here, so that no refactoring takes one out of the JIT unnoticed.

Each is translated for the arguments that its example gives it. They are passed as inputs, so the call cannot be folded.
"""

import sys
from traceback import walk_stack

import pytest
from audio import synth
from PIL import Image

import kinescript as ks
from kinescript.jit.errors import ERROR, Bailout
from kinescript.jit.marshal.handles import HandleTable
from kinescript.jit.translate.flow import ControlFlow
from kinescript.jit.translate.region import translate
from kinescript.jit.translate.specialisation import Specialisation
from kinescript.library.registry import LITERALS, all_forms, builtins
from kinescript.runtime.listing import Listing
from kinescript.runtime.program import LISTING, Region

EXEMPT = {
    "video",
    *("presence", "bounds", "data", "record::set", "input::pointer::state::is_button_down"),
    *("draw::triangles", "svg::parts"),
    "sound",
    *("fcurve", "curve::derivative", "curve::shift", "curve::offset", "curve::scale", "curve::change_speed"),
    *(name for name in builtins() if "::event::" in name),
}
"""The built-ins that bail out unless their arguments are constant."""
PARTLY_EXEMPT = {
    *("array::sort", "color::linear_gradient", "color::radial_gradient", "draw::path"),
    *("named", "revealed", "row", "column", "elapsedSeconds", "tick"),
}
"""The built-ins that, for their example's arguments, bail out on some path which is not an error."""

INPUT = [
    {"t": 0.1, "type": "click", "x": 30, "y": 30},
    {"t": 0.2, "type": "key_down", "key": "a", "code": "KeyA"},
    {"t": 0.3, "type": "scroll", "dx": 1, "dy": 2},
    {"t": 0.4, "type": "move", "x": 40, "y": 40},
]
RUN_TIME = [
    each
    for each in all_forms()
    # Steps run only at load, no region holds a scene or a timeline, and every error bails out.
    if (each.is_callable or not each.is_constant) and each.traits.isdisjoint(("step", "film")) and each.name != "error"
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    Image.new("RGB", (40, 30), "teal").save(folder / "photo.jpg")
    (folder / "logo.svg").write_text('<svg viewBox="0 0 4 2"><path d="M0 0 H2 V2 Z"/><circle id="dot" r="1"/></svg>')
    Image.new("RGB", (40, 30), "teal").save(folder / "clip.gif")
    synth.save(folder / "chime.wav", synth.tone(880, 0.1))
    (folder / "sales.json").write_text('{"rows": []}')
    return folder


def last_call(builtin, folder):
    """Play a built-in's example until its states exist, and return a specialisation for the last call that it got."""
    code, calls = builtin.shortcuts.get(LITERALS, builtin).function.__code__, []
    text = builtin.example if builtin.is_callable else f"let value = {builtin.name} {builtin.example}"

    def note(frame, event, _):
        if event == "call" and frame.f_code is code:
            arguments = tuple(frame.f_locals[name] for name in code.co_varnames[: code.co_argcount])
            run = next(each.f_globals["run"] for each, _ in walk_stack(frame) if LISTING in each.f_globals)
            calls.append(Specialisation(run, arguments, {}, HandleTable(), True, creates_states=True, is_heavy=False))

    sketch = ks.compile(text, folder)
    sys.setprofile(note)
    try:
        player = sketch.play(fps=2, events=INPUT, pixels=False, native=False)
        for _ in range(3):
            player.step()
    finally:
        sys.setprofile(None)
    return calls[-1]


@pytest.mark.parametrize("builtin", RUN_TIME, ids=lambda each: each.name)
def test_it_translates_or_is_exempt(builtin, folder, monkeypatch):
    spec, reasons, bail_out = last_call(builtin, folder), set(), ControlFlow.bail_out
    monkeypatch.setattr(ControlFlow, "bail_out", lambda flow, why: (reasons.add(str(why)), bail_out(flow, why)))
    names = tuple(f"argument{position}" for position in range(len(spec.arguments)))
    region = Region(Listing([(0, f"function({', '.join(names)})")]), [1], names, (), None, "drawing")
    try:
        translate(region, {"function": builtin.function}, spec)
    except Bailout as bailout:
        assert builtin.name in EXEMPT, bailout.reason
    else:
        assert builtin.name not in EXEMPT, "it translates now"
        assert bool(reasons - {ERROR}) == (builtin.name in PARTLY_EXEMPT), reasons
