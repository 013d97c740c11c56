"""Finds the system's fonts. They are scanned only when a script names one, or uses a character that needs one."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import uharfbuzz as hb

from kinescript.media.text.fonts import Family, Typeface, open_face, typeface_of

SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
SERIFS = ("noto serif", "times new roman", "times", "liberation serif", "dejavu serif", "georgia")

# Families whose names start with these are the systems' own fallbacks, and are tried first.
_PREFERRED = (
    *("noto sans", "segoe ui", "helvetica neue", "pingfang", "hiragino sans", "apple sd gothic", "geeza pro"),
    *("kohinoor", "microsoft yahei", "yu gothic", "malgun gothic", "nirmala ui", "leelawadee", "arial", "dejavu sans"),
)
_NAME = hb.OTNameIdPredefined


def folders() -> list[Path]:
    home = Path(os.path.expanduser("~"))
    if sys.platform == "win32":
        local = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local")
        return [local / "Microsoft/Windows/Fonts", Path(os.environ.get("WINDIR") or "C:/Windows") / "Fonts"]
    if sys.platform == "darwin":
        system = Path("/System/Library")
        return [home / "Library/Fonts", Path("/Library/Fonts"), system / "Fonts", *system.glob("Assets*/*_Font*")]
    data = os.environ.get("XDG_DATA_HOME") or home / ".local/share"
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    return [home / ".fonts", *(Path(folder, "fonts") for folder in (data, *shared) if folder)]


def fold(name: str) -> str:
    return " ".join(name.casefold().split())


class Installed:
    """An index of the fonts in some folders. Building it reads only their name and style tables."""

    def __init__(self, roots: list[Path]) -> None:
        families: dict[str, list[Typeface]] = {}
        styles: dict[str, list[Typeface]] = {}
        self.typefaces = list(filter(None, map(typeface_of, _faces(roots))))
        for typeface in self.typefaces:
            face = typeface.face
            family = face.get_name(_NAME.TYPOGRAPHIC_FAMILY) or face.get_name(_NAME.FONT_FAMILY)
            # Fonts that the system keeps to itself start with a dot; Last Resort has a placeholder for everything.
            if not family or family.startswith((".", "LastResort", "Last Resort")):
                continue
            families.setdefault(fold(family), []).append(typeface)
            for name in filter(None, (face.get_name(_NAME.FONT_FAMILY), face.get_name(_NAME.FULL_NAME))):
                styles.setdefault(fold(name), []).append(typeface)
        self._named = {name: _most_regular(typefaces) for name, typefaces in (styles | families).items()}
        self.fallbacks = [self._named[name] for name in sorted(families, key=_preference)]
        """Every family, in the order in which to try them for a character."""

    def find(self, name: str) -> Family | None:
        """Look up a folded name, either of a family ("dejavu serif") or of one style ("dejavu serif italic")."""
        names = SERIFS if name == "serif" else (name,)
        return next((self._named[name] for name in names if name in self._named), None)


@cache
def installed() -> Installed:
    return Installed(folders())


def is_installed(typeface: Typeface) -> bool:
    """Say whether a typeface is one of the system's, without scanning for those."""
    return bool(installed.cache_info().currsize) and typeface in installed().typefaces


def _faces(roots: list[Path]) -> Iterator[Any]:
    for root in roots:
        paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
        for path in sorted(path for path in paths if path.suffix.lower() in SUFFIXES and os.path.isfile(path)):
            try:
                first = open_face(path)
            except (hb.HarfBuzzError, UnicodeError):
                continue  # One unreadable font must not hide the rest.
            yield first
            yield from (hb.Face(first.blob, index) for index in range(1, first.count))


def _most_regular(typefaces: list[Typeface]) -> Family:
    """Return the family of those typefaces that are closest to upright and to normal width."""

    def deviation(typeface: Typeface) -> tuple[bool, float]:
        return typeface.is_italic, abs(typeface.default.get_style_value(hb.StyleTag.WIDTH) - 100)

    least = min(map(deviation, typefaces))
    upright = [typeface for typeface in typefaces if deviation(typeface) == least]
    italics = [typeface for typeface in typefaces if typeface.is_italic]
    return Family(upright, (lambda: _most_regular(italics)) if italics else None)


def _preference(name: str) -> tuple[int, str]:
    return next((rank for rank, start in enumerate(_PREFERRED) if name.startswith(start)), len(_PREFERRED)), name
