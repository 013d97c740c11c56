"""The licences of all that a page carries, as one text."""

from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from kinescript.export.page import downloads, fonts
from kinescript.export.page.limits import PURE_LIBRARIES

HEADINGS = {
    "Pyodide": f"Pyodide {downloads.PYODIDE.version}, unmodified; its source is at https://github.com/pyodide/pyodide"
}
FORMULA_LICENSES = fonts.BUILT_IN.parents[1] / "formulas/bundle/licenses.txt"
LEFT_OUT = ("/numpy/random/", "/x86-simd-sort/", "/svml/")
"""These parts of NumPy are not in a page."""


def license_text(carried: Iterable[fonts.CarriedFont], has_formulas: bool) -> str:
    notices = [*_notices(), *((font.name, font.license) for font in carried)]
    if has_formulas:
        notices.append(("The fonts of formulas", FORMULA_LICENSES.read_text("utf-8")))
    return "\n\n\n".join(f"{heading}\n{'=' * len(heading)}\n\n{text.strip()}" for heading, text in notices) + "\n"


def _notices() -> Iterator[tuple[str, str]]:
    for name in ("kinescript", *PURE_LIBRARIES):
        for file in distribution(name).files or ():
            if file.name in ("LICENSE", "LICENSE.txt") and file.parts[0].endswith(".dist-info"):
                yield name, file.read_text("utf-8")
    for path in sorted([*Path(__file__).with_name("notices").glob("*.txt"), *fonts.BUILT_IN.glob("*.txt")]):
        yield HEADINGS.get(path.stem, path.stem.removesuffix("-LICENSE")), path.read_text("utf-8")
    for wheel in downloads.WHEELS:
        with ZipFile(BytesIO(downloads.fetch(wheel))) as archive:
            for name in archive.namelist():
                if ".dist-info/licenses/" in name and name[-1] != "/" and not any(part in name for part in LEFT_OUT):
                    yield name.replace(".dist-info/licenses/", ": "), archive.read(name).decode()
