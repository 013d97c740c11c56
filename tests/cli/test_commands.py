"""The commands, run in this process."""

import dataclasses
import json
from importlib.metadata import version
from pathlib import Path

import pytest
from export.media import MOVING, frames_of, names_in, played

import kinescript as ks
from kinescript.cli.app import COMMANDS, run


@pytest.fixture(scope="module", autouse=True)
def compiled_kernels(tmp_path_factory):
    """With an empty cache, the first render would add a note to what these tests read."""
    ks.compile(MOVING).render(tmp_path_factory.mktemp("warm") / "a.mp4", duration=0.1)


@pytest.fixture
def kine(tmp_path, monkeypatch, capsys):
    """Runs a command line in a fresh folder, with `script` as a.kine. Gives the exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, script=None):
        if script is not None:
            Path("a.kine").write_text(script, "utf-8")
        return run(arguments), *capsys.readouterr()

    return call


def shown(output):
    return [json.loads(line)["shown"] for line in output.splitlines()]


def test_version_and_help(kine):
    assert kine("--version") == (0, f"kine {version('kinescript')}\n", "")
    code, output, _ = kine("--help")
    assert code == 0 and "Examples:" in output and "--install-completion" in output
    for command in COMMANDS:
        assert f"\n  {command} " in output
        assert kine(command, "-h")[1].startswith(f"Usage: kine {command}")


def test_the_shell_completes_options(kine, monkeypatch):
    for name, value in {"_KINE_COMPLETE": "complete_bash", "COMP_WORDS": "kine render --tr", "COMP_CWORD": "2"}.items():
        monkeypatch.setenv(name, value)
    assert kine()[1].split() == ["--transparent"]


def test_new_writes_a_starter_that_moves_and_never_overwrites(kine):
    assert kine("new", "intro/my title")[0] == 0
    path = Path("intro/my title.kine")
    assert path.read_text().startswith("canvas {")
    first, later = played(ks.load(path), [0, 90], scale=0.1, strict=True)
    assert (first != later).any()
    path.write_text("mine")
    code, _, errors = kine("new", str(path))
    assert code == 1 and "exists already" in errors and path.read_text() == "mine"


def test_render_is_silent_off_a_terminal_and_names_its_output(kine):
    assert kine("render", "a.kine", script=MOVING) == (0, "", "")
    assert len(frames_of(Path("a.mp4"))) == 30


def test_render_passes_its_options_on(kine):
    options = "--size 40x20 --scale 2 --fps 10 --at 0.5 --transparent --threads 1 --no-native --seed 3 --motion-blur 4"
    script = "draw::circle(x: random(0, 20) + 20 * $TIME_SEC, y: 9, radius: 5)"
    assert kine("render", "a.kine", "-o", "a.png", *options.split(), script=script)[0] == 0
    expected = played(ks.compile(script), [5], size=(40, 20), scale=2, fps=10, transparent=True, seed=3, motion_blur=4)
    assert (frames_of(Path("a.png")) == expected).all()


def test_profile_reports_after_rendering(kine):
    code, _, report = kine("render", "a.kine", "--profile", "--start", "0.5", "--duration", "0.1", script=MOVING)
    assert code == 0 and "A frame takes" in report and len(frames_of(Path("a.mp4"))) == 3


def test_a_note_is_one_line(kine):
    result = kine("render", "a.kine", "--size", "33x18", script=MOVING)
    assert result == (0, "", "kine: warning: MP4 needs even sides, so 33x18 is padded to 34x18\n")


def test_a_script_error_has_its_place_and_frame(kine):
    code, output, errors = kine("render", "a.kine", script=MOVING + "show(1 / (20 - $FRAME_INDEX))")
    assert (code, output) == (1, "")
    assert errors.startswith("a.kine:4:") and "frame 20" in errors and "^" in errors


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("render gone.kine", 1, "gone.kine: no such file"),
        ("render a.kine -o gone/a.mp4", 1, "there is no folder gone"),
        ("render a.kine --audio a.kine", 1, "a.kine"),
        ("render a.kine --audio gone.wav", 1, "gone.wav"),
        ("render a.kine --input gone.jsonl", 1, "gone.jsonl: no such file"),
        ("render a.kine -o a.avi", 2, "end it in .mp4"),
        ("render a.kine --transparent", 2, "WebM"),
        ("render a.kine --at 1 -o a.mp4", 2, "`--at` picks the moment of a still"),
        ("render a.kine --fps fast", 2, "fast"),
        ("render a.kine --max-loop 0", 2, "at least 1"),
        *((f"render a.kine --max-{limit.name} 0", 2, f"`{limit.name}`") for limit in dataclasses.fields(ks.Limits)),
    ],
)
def test_faults_and_misuse_take_one_line_and_leave_nothing(kine, tmp_path, arguments, code, message):
    result, output, errors = kine(*arguments.split(), script=MOVING)
    assert (result, output, errors.count("\n")) == (code, "", 1)
    assert errors.startswith("kine: error: ") and message in errors
    assert names_in(tmp_path) == ["a.kine"]


@pytest.mark.parametrize("option", ["--size=big", "--click=1,2", "--click=nan:1,2", "--clock=noon", "--set=x", "--wat"])
def test_a_malformed_option_is_named(kine, option):
    code, _, errors = kine("trace", "a.kine", option, script=MOVING)
    assert code == 2 and option.partition("=")[0] in errors


def test_trace_prints_a_line_a_frame(kine):
    script = "canvas { duration: 9 } show($DURATION)"
    code, output, _ = kine("trace", "a.kine", "--fps", "2", "--start", "1", "--duration", "1", script=script)
    assert code == 0
    assert output == '{"frame": 2, "time": 1.0, "shown": ["9"]}\n{"frame": 3, "time": 1.5, "shown": ["9"]}\n'


PARAMS = """param count = 3 in 1..9  param gain = 0.5  param title = "a"  param on = false  param tint = red
            param points = [1]  param side = #left
            show([count, gain, title, on, color::channels(tint), points, side])"""


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("count=7", "[7, "),
        ("gain=2", " 2, "),
        ("gain=.25", " 0.25, "),
        ("title=007", '"007"'),
        ("title=a=b, é", '"a=b, é"'),
        ("title=", '""'),
        ("on=True", "true"),
        ("tint=#0000ff", "[0, 0, 1, 1]"),
        ("points=[2, 3.5]", "[2, 3.5]"),
        ("side=right", "#right"),
    ],
)
def test_set_reads_a_value_as_the_params_kind(kine, assignment, expected):
    _, output, errors = kine("trace", "a.kine", "--fps=1", "--duration=1", "--set", assignment, script=PARAMS)
    assert not errors and expected in shown(output)[0][0]


@pytest.mark.parametrize(
    ("assignment", "message"),
    [("count=1.5", "whole number"), ("count=10", "9"), ("cuont=1", "`count`"), ("on=maybe", "true or false"),
     ("gain=1,5", "a number"), ("points=[1", "JSON"), ("tint=rde", "rde")],
)  # fmt: skip
def test_set_refuses_what_does_not_fit(kine, assignment, message):
    code, _, errors = kine("trace", "a.kine", "--set", assignment, script=PARAMS)
    assert code == 2 and message in errors


def test_clicks_join_a_recording(kine):
    Path("in.jsonl").write_text('{"t": 1.5, "type": "click", "x": 1, "y": 1}\n')
    script = "state n = 0 draw clickHandler(fn () { next n += 1 }) show(n)"
    arguments = "trace a.kine --fps 1 --duration 4 --input in.jsonl --click 2.5:3,4 --click 0.5:3,4"
    assert shown(kine(*arguments.split(), script=script)[1]) == [["0"], ["1"], ["2"], ["3"]]


def test_a_bad_recording_line_has_its_number(kine):
    Path("in.jsonl").write_text('{"version": 1}\n{"t": 1, "type": "clack"}\n')
    code, _, errors = kine("trace", "a.kine", "--input", "in.jsonl", script="")
    assert code == 1 and errors.startswith("in.jsonl:2:")


def test_the_clock_and_the_limits(kine):
    script = "for i in 0..20000 { } show($TIME_YEAR)"
    arguments = ["trace", "a.kine", "--fps=1", "--duration=1", "--clock=2031-05-06T07:08"]
    assert kine(*arguments, script=script)[0] == 1
    assert shown(kine(*arguments, "--max-loop=20000")[1]) == [["2031"]]
    assert kine(*arguments, "--max-loop=20000", "--max-steps=100")[0] == 1


def test_check_reports_every_error_of_every_file_and_runs_nothing(kine):
    Path("good.kine").write_text("show([1][$FRAME_INDEX + 5])")
    assert kine("check", "good.kine") == (0, "", "")
    assert kine("check", "good.kine", "--json") == (0, "[]\n", "")
    code, output, errors = kine("check", "gone.kine", "a.kine", script="show(one)\nshow(two)")
    assert (code, output) == (1, "")
    assert all(part in errors for part in ("gone.kine: no such file", "a.kine:1:6", "a.kine:2:6"))
    code, output, _ = kine("check", "gone.kine", "a.kine", "--json")
    places = [(error["file"], error["line"], error["column"]) for error in json.loads(output)]
    assert code == 1 and places == [("gone.kine", 1, 1), ("a.kine", 1, 6), ("a.kine", 2, 6)]


def test_check_remarks_on_a_caret_but_passes(kine):
    code, output, errors = kine("check", "a.kine", "--json", script="show(3^2)")
    assert (code, output) == (0, "[]\n") and "a.kine:1:7: warning: `^` is exclusive or" in errors


def test_check_expands_a_pattern_that_the_shell_did_not(kine):
    Path("[a].kine").write_text("show(1)")
    code, output, _ = kine("check", "*.kine", "*.none", "--json", script="show(nothing)")
    assert code == 1 and [error["file"] for error in json.loads(output)] == ["a.kine", "*.none"]
    assert kine("check", "[a].kine")[0] == 0


def test_trace_names_an_option_as_it_is_typed(kine):
    code, _, errors = kine("trace", "a.kine", "--duration", "0", script="")
    assert code == 2 and "`--duration`" in errors
