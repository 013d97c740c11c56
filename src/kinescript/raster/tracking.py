"""Decides for which frames it is worth finding the tiles that have not changed."""

FEW_ROWS = 400
"""Up to this many, fingerprints cost too little to stop for."""
WORTHWHILE = 0.15
"""The part of a frame's items that must be spared, to pay for the fingerprints of all."""
REST = 40
"""Frames to go without, before trying again."""


class Tracking:
    def __init__(self) -> None:
        self._resting = 0

    def is_due(self, rows: int) -> bool:
        self._resting -= 1
        return rows <= FEW_ROWS or self._resting < 0

    def note(self, spared: float) -> None:
        """After a frame that was compared with an earlier one."""
        if spared < WORTHWHILE:
            self._resting = REST
