"""`kine curve`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from kinescript.api.curves import FCurve
from kinescript.curves.expansion import Expansion, finite, shortest

EXAMPLES = """\b
Examples:
  kine curve "M0 C0.2,0 0.2,1 0.6,1" --at 0 0.3 0.6
  kine curve "M0 (h1 m{rise})[3] h1" --set rise=2 --expand
  kine curve "M0 Q1,4 2,0" -o plot.png
"""


class Command(TyperCommand):
    """Lets one `--at` take all the numbers after it, which the option parser cannot."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for argument in args:
            spelt_out += ["--at"] * (spelt_out[-2:-1] == ["--at"] and _is_number(argument)) + [argument]
        return super().parse_args(ctx, spelt_out)


def curve(
    text: Annotated[str, Argument(metavar="TEXT", help="The curve's commands.", show_default=False)],
    at: Annotated[list[float] | None, Option("--at", metavar="T...", help="Print the value at each time.")] = None,
    expand: Annotated[
        bool, Option("--expand", help="Print the text with its repeats and expressions worked out.")
    ] = False,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Plot it, as .png or .svg.")] = None,
    settings: Annotated[list[str] | None, Option("--set", metavar="NAME=NUMBER", help="Define a constant.")] = None,
    seed: Annotated[int, Option("--seed", metavar="N", help="Choose what random() gives.")] = 0,
) -> None:
    """Sample, expand or plot a keyframe curve. With no option, print its extent."""
    times = [finite(time, "a time") for time in at or []]
    expansion = Expansion(text, dict(map(_constant, settings or [])), seed)
    if expand:
        print(expansion)  # Before the commands are checked: the expansion is what shows why one is wrong.
    drawn = FCurve.from_expansion(expansion)
    for time in times:
        print(shortest(drawn(time)))
    if output:
        drawn.plot(output, title=text)
    if not (times or expand or output):
        print("\n".join(f"{name:<9}{value:.12g}" for name, value in drawn.fields.items()))


def _constant(setting: str) -> tuple[str, float]:
    name, _, value = setting.partition("=")
    if not _is_number(value):
        raise ValueError(f"--set takes NAME=NUMBER, not {setting!r}")
    return name.strip(), float(value)


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
