"""Makes 200 transparent lower thirds from a list of names, with one compiled sketch.

python examples/lower_thirds.py straps
"""

import sys
from pathlib import Path
from typing import Any

import kinescript as ks

TOWNS = (
    "Lisbon, Kraków, São Paulo, Reykjavík, Nairobi, Hà Nội, Montréal, İzmir, Wellington, Oaxaca, "
    "Tromsø, Marrakesh, Valparaíso, Kyoto, Zürich, Accra, Tbilisi, Hobart, Québec, Ljubljana"
)
SPOTS = "Old Town, Centre, North, South, East, West, Market, Station, University, Park"


def places() -> list[tuple[str, str]]:
    """A name and a second line for each strap. A spreadsheet's rows would do as well."""
    return [(f"{town} {spot}", f"Live from {town}") for town in TOWNS.split(", ") for spot in SPOTS.split(", ")]


def make(straps: list[tuple[str, str]], folder: Path, **options: Any) -> None:
    sketch = ks.load(Path(__file__).with_name("lower_third.kine"))
    folder.mkdir(parents=True, exist_ok=True)
    for number, (name, role) in enumerate(straps, 1):
        path = folder / f"strap_{number:03}.webm"
        sketch.render(path, params={"name": name, "role": role}, transparent=True, **options)
        print(path, name)


if __name__ == "__main__":
    make(places(), Path(sys.argv[1] if len(sys.argv) > 1 else "straps"), fps=30)
