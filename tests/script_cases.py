"""Runs a script whose comments say what it must do.

    show(1 + 1)  // expect: 2          each `show`, in order, over all frames
    show(nope)
    //   ^^^^ error: unknown name      an error at those columns of the line above, whose message starts so
    //        hint: did you mean       and, if given, a part of its hint
    // frames: 5                       how many to play (1), at 10 a second on a canvas of 400 by 200
    // input: {"t": 0.1, ...}          one event of a recording

A caret in the first three columns cannot be drawn, so `//<` stands for carets from column 1.
"""

import json
import re

import kinescript as ks
from kinescript.base.diagnostics import Source
from kinescript.compiler import check

ERROR = re.compile(r"\s*(?P<open>//<\^*|//\s*(?P<carets>\^+)) error: (?P<message>.*)")


def directives(text, name):
    return re.findall(rf"// {name}: ?(.*)", text)


def expected_errors(text):
    errors, code_line = [], 0
    for number, line in enumerate(text.split("\n"), 1):
        if match := ERROR.match(line):
            start = match.start("carets") if match["carets"] else 0
            errors.append({"place": (code_line, start + 1, match.end("open") + 1), "message": match["message"]})
        elif hint := re.match(r"\s*//\s*hint: (.*)", line):
            errors[-1]["hint"] = hint[1]
        elif not line.lstrip().startswith("//"):
            code_line = number
    return errors


def check_script(text, folder=None, **options):
    errors, shown = check(Source(text), folder), []
    if not errors:
        events = [json.loads(event) for event in directives(text, "input")]
        size = {} if "canvas" in text else {"size": (400, 200)}
        try:
            player = ks.compile(text, folder).play(fps=10, events=events, pixels=False, **size, **options)
            for _ in range(int(next(iter(directives(text, "frames")), 1))):
                shown += player.step().shown
        except ks.ScriptError as error:
            errors = [error]

    expected = expected_errors(text)
    assert len(errors) == len(expected), "\n".join(map(str, errors)) or "there was no error"
    for error, wanted in zip(errors, expected, strict=True):
        line, column, end_column = wanted["place"]
        assert (error.line, error.column) == (line, column), str(error)
        assert error.end_line > line or error.end_column == end_column or max(error.end_column, end_column) <= 4, str(
            error
        )
        assert error.message.startswith(wanted["message"]), str(error)
        assert wanted.get("hint", "") in (error.hint or ""), str(error)
    assert shown == directives(text, "expect")
