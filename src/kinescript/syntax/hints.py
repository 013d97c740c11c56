"""Hints for the names and syntax that people bring from other languages."""

NO_ASYNCHRONOUS_STATE = 'there is no asynchronous state: `image("a.png")` and `data("a.json")` load at once'
SAME_LINE = "a block that is an argument opens on the line of its call"

FOR_NAMES = {
    "print": "use `show`",
    "console": "use `show`",
    "len": "use `length`",
    "str": 'put a value in a string with "\\(value)"',
    "int": "`value \\ 1` makes an int",
    "time": "the time is `$TIME_SEC`",
    "t": "the time is `$TIME_SEC`",
    "frameCount": "use `$FRAME_COUNT`",
    "width": "the bounds' width is `@width`",
    "height": "the bounds' height is `@height`",
    "mouseX": "use `input::pointer::state::get_x()`",
    "mouseY": "use `input::pointer::state::get_y()`",
    "PI": "use `$PI`",
    "TAU": "use `$TAU`",
    "Math": "call it by its plain name, as in `sin(x)`",
    "True": "write `true`",
    "False": "write `false`",
    "canvas": "write `canvas { width: 640, height: 360 }`",
    **dict.fromkeys(("null", "None", "nil", "undefined"), "use a tag, such as `#null`"),
}
"""These hints are given for a name that is not defined."""

FOR_WORDS = {
    "__notReady": "nothing is ever unready, because files load at once; remove it",
    "def": "declare a function with `fn`",
    "func": "declare a function with `fn`",
    "lambda": "write a function as `x => …`",
    "const": "declare a variable with `let`",
    "elif": "write `else if`",
    "and": "write `&&`",
    "or": "write `||`",
    "not": "write `!`",
}
"""These hints are given for a word that the grammar does not allow where it stands."""

FOR_MARKS = {
    "===": "compare with `==`",
    "!==": "compare with `!=`",
    "=>": "an arrow follows its parameters: `x => …` or `(a, b) => …`",
    "->": "write a function as `x => …`",
    "<-": NO_ASYNCHRONOUS_STATE,
}
"""These hints are given for the punctuation at which parsing stopped."""
