"""Coverage-guided fuzzing of the parsers. It needs `pip install -e ".[fuzz]"`.

python fuzz/parsers.py script|editor|curve|recording|path|color [--seconds 60] [--seed 1]
"""

import re
import sys
from functools import cache

import atheris

with atheris.instrument_imports(include=["kinescript"], enable_loader_override=False):
    from harness import ROOT, SMALL, Campaign

    import kinescript as ks
    from kinescript.base.diagnostics import Source
    from kinescript.compiler import check
    from kinescript.ide import editor
    from kinescript.library.registry import builtins
    from kinescript.paths import data, measure, morph
    from kinescript.runtime.input.recording import parse_recording, write_recording
    from kinescript.runtime.values.css import format_color, parse_color

LISTENER = """state x = 0.0
draw at(x % 50, 0, 90, 90, stack([dragHandler(fn (d) { next x = d.vx }), hoverHandler(fn (on) { show(on) })]))
draw keyHandler(fn (key) { show(key) })
on_input_scroll { show(input::scroll::event::get_delta_y()) }"""
CLICK = {"t": 0.05, "type": "click", "x": 9, "y": 9}


def script(text: str) -> None:
    errors = check(Source(text))
    for error in errors:
        assert str(error) and error.as_json()
    if not errors:
        player = ks.compile(text).play(fps=10, size=(64, 64), events=[CLICK], limits=SMALL, pixels=False, native=False)
        for _ in range(3):
            player.step()
        player.state()
        player.reload(ks.compile(text + "\n"))


def queries(text: str) -> None:
    editor.diagnostics(text)
    end = len(Source(text).text)
    for offset in {end, sum(map(ord, text)) % (end + 1)}:
        for ask in (editor.complete, editor.hover, editor.signature, editor.definition):
            ask(text, offset)


def curve(text: str) -> None:
    parsed = ks.FCurve(text, {"a": 2.0})
    for time in (-1.0, 0.0, 0.3, 1.0, 7.5, 1e300):
        assert (value := parsed.at(time)) == value
    ks.FCurve(str(parsed))


@cache
def _listener() -> ks.Sketch:
    return ks.compile(LISTENER)


def recording(text: str) -> None:
    player = _listener().play(fps=2, events=parse_recording(Source(text)), limits=SMALL, pixels=False, native=False)
    player.seek(2)
    parse_recording(Source(write_recording(player.events)))


def path(text: str) -> None:
    parsed = data.parse(text)
    assert measure.length(parsed) >= 0
    measure.bounds(parsed), measure.point(parsed, 0.4), measure.angle(parsed, 1.0)
    morph.morph(parsed, data.parse("M0 0h9v9z m2 2h1"), 0.5)
    data.parse(data.unparse(parsed))


def color(text: str) -> None:
    parsed = parse_color(text)
    assert all(0 <= channel <= 1 for channel in parsed)
    parse_color(format_color(parsed))


def _scripts() -> list[str]:
    texts = [file.read_text("utf-8") for file in sorted(ROOT.glob("tests/suite/*/*.kine"))]
    texts += [builtin.example for builtin in builtins().values()]
    return [re.sub(r"\s*//.*", "", text) for text in texts]


TARGETS = {
    "script": (script, _scripts()),
    "editor": (queries, _scripts()),
    "curve": (curve, ["M0 C0.2,0 0.2,1 0.6,1", "m1 q40%,50% 1,2 t1,1 s1,1 2,0 H5", "|h{it*a} l1,{sin(it)^2}|[3] # c"]),
    "recording": (
        recording,
        [
            '{"version": 1}\n{"t": 0, "type": "drag", "x": 5, "y": 5, "to_x": 60, "to_y": 9, "duration": 0.1}',
            '{"t":0.1,"type":"key_down","key":"a","code":"KeyA"}\n{"t":0.2,"type":"scroll","dx":1e3,"dy":-2}',
            '{"t":0,"type":"down","x":1,"y":2,"button":"back"}\n{"t":1,"type":"cancel"}\n{"t":1,"type":"leave"}',
        ],
    ),
    "path": (path, ["M0 0L1e2-.5h3v4zm1,1c1 2 3 4 5 6s1 1 2 2", "M9 9Q1 2 3 4T5 6A5 3 20 011 1a1e-9 1e9 0 1 0 2 2Z"]),
    "color": (color, ["#f80", "#ff880033", " Tomato", "rgba(255, 136, 0, .5)", "hsl(120deg 50% 50% / 10%)"]),
}


def main() -> None:
    campaign = Campaign(__doc__)
    if campaign.options.target not in TARGETS:
        sys.exit(__doc__)
    target, seeds = TARGETS[campaign.options.target]
    (corpus := campaign.folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_text(seed, "utf-8")
    flags = [f"-seed={campaign.options.seed}", "-max_len=600", "-verbosity=0", f"-artifact_prefix={campaign.folder}/"]
    # A stray byte becomes a lone surrogate, which a host can pass too.
    atheris.Setup(
        [sys.argv[0], str(corpus), *flags], lambda raw: campaign.attempt(raw.decode("utf-8", "surrogateescape"), target)
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
