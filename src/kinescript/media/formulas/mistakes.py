"""Explains mistakes in LaTeX, and finds the characters at fault."""

import re

from kinescript.base.diagnostics import Fault

MAX_LENGTH = 4_000
"""MathJax's time grows with the square of a row's length, and a screen holds far less than this."""

# In a string that is not raw, these commands lose their backslash and first letter to an escape.
_EATEN = re.compile(
    r"(?:\t(?:heta|au|imes|ext[a-z]*|anh?|op?|ilde|frac|binom|riangle[a-z]*|herefore|ag)"
    r"|\n(?:abla|eq|eg|ot|otin|mid|leq|geq|exists|parallel|subseteq|ewcommand|ewline|olimits|onumber))(?![a-zA-Z])"
)
_CONTROL_BEFORE_LETTER = re.compile(r"[\t\n][a-zA-Z]+")
_ESCAPES = {"\t": ("t", "a tab"), "\n": ("n", "a line break")}
_LAST_TOKEN = re.compile(r"(\\[a-zA-Z]+|\\.|\S)\s*$")


def check(tex: str) -> None:
    """Refuse what MathJax would accept, but would not set as its author meant."""
    if len(tex) > MAX_LENGTH:
        raise Fault(f"a formula may have {MAX_LENGTH:,} characters, and this has {len(tex):,}")
    # A raw string of several lines has line breaks before letters too, but it also has backslashes.
    if found := (_EATEN if "\\" in tex else _CONTROL_BEFORE_LETTER).search(tex):
        letter, name = _ESCAPES[found[0][0]]
        hint = f'if that is meant as `\\{letter}{found[0][1:20]}`, write the formula as a raw string: r"…"'
        raise Fault(f"this formula has {name} before a letter", hint, inside=found.span())
    if found := re.match(r"\s*(\$+|\\[(\[])", tex):
        raise Fault(f"a formula needs no `{found[1]}` round it", "for a dollar sign, write `\\$`", inside=found.span(1))
    if found := re.search(r"(?<=[0-9])%", tex):
        raise Fault("`%` would make the rest of the line a comment", "write `\\%`", inside=found.span())


def explain(tex: str, message: str, parsers: list[tuple[str, str, str]], suffix: str = "") -> Fault:
    """Reword one of MathJax's errors, and place it.

    `parsers` has, for the formula and for each argument that was open inside it, the text that had been read, the text
    that was left, and the command in hand. `suffix` is what was added to the end of `tex`.
    """
    if found := re.match(r"Undefined control sequence (.*)", message):
        return Fault(
            f"LaTeX has no command `{found[1]}` here", inside=_place(tex + suffix, parsers, found[1], len(tex))
        )
    if "maximum macro substitution" in message or "buffer size exceeded" in message:
        return Fault("this formula's macros expand without end", "does one use itself?")
    if re.search("(open|close) brace", message, re.IGNORECASE) and (brace := _unmatched_brace(tex)) is not None:
        problem = "this `{` is never closed" if tex[brace] == "{" else "this `}` closes nothing"
        return Fault(problem, f"to show a brace, write `\\{tex[brace]}`", inside=(brace, brace + 1))
    named = re.findall(r"\\[a-zA-Z]+(?:\{[a-zA-Z*]+\})?|(?<=')[^' ]+(?=')", message)
    culprit = next((name for name in named if name in tex), "")
    message = re.sub(r"\\[a-zA-Z]+(\{[^}]*\})?", lambda command: f"`{command[0]}`", message[:200])
    return Fault(
        f"in this formula: {message[:1].lower()}{message[1:]}", inside=_place(tex + suffix, parsers, culprit, len(tex))
    )


def _place(tex: str, parsers: list[tuple[str, str, str]], culprit: str, length: int) -> tuple[int, int] | None:
    """Return the last `culprit`, or else the last token, that was read before the error."""
    start, end = 0, len(tex)
    for depth, (read, left, _) in enumerate(parsers):
        if depth:
            argument = tex.rfind(read + left, start, end)
            if argument < 0:  # It came from a macro, so the error is placed at that.
                break
            start, end = argument, argument + len(read + left)
        # Expanding a macro rewrites what has been read, so only what is left can be compared with the source.
        end -= _common_suffix(tex[start:end], left)
    end = min(end, length)
    if culprit and (found := [*re.finditer(re.escape(culprit) + "(?![a-zA-Z])", tex[:end])]):
        return found[-1].span()
    last = _LAST_TOKEN.search(tex, max(end - 100, 0), end)
    return last.span(1) if last else None


def _common_suffix(source: str, left: str) -> int:
    """Return the length of the end of a source that is still `left`, to which MathJax may have added spaces."""
    length, wanted = 0, list("".join(left.split()))
    for character in reversed(source):
        if not wanted or not (character.isspace() or character == wanted.pop()):
            break
        length += 1
    return length


def _unmatched_brace(tex: str) -> int | None:
    opened = []
    for token in re.finditer(r"\\.|%.*|[{}]", tex):
        if token[0] == "{":
            opened.append(token.start())
        elif token[0] == "}":
            if not opened:
                return token.start()
            opened.pop()
    return opened[-1] if opened else None
