"""Splits text into graphemes with the browser's `Intl.Segmenter`."""

import shell


def graphemes(text: str, extended: bool) -> list[str]:
    return list(shell.graphemes(text))
