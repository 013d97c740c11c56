"""Decides for which frames damage tracking (`kernels.core.fingerprints`) is worth its cost."""

FEW_COMMANDS = 400
"""A scene with up to this many commands is always tracked, because its fingerprints cost so little."""
WORTHWHILE = 0.15
"""This fraction of a frame's items must be skipped to pay for the fingerprints of all."""
REST = 40
"""After a frame in which tracking did not pay, this many go untracked."""


class DamagePolicy:
    def __init__(self) -> None:
        self._resting = 0

    def is_due(self, commands: int) -> bool:
        self._resting -= 1
        return commands <= FEW_COMMANDS or self._resting < 0

    def note(self, skipped: float) -> None:
        """Record the fraction of items that a tracked frame skipped."""
        if skipped < WORTHWHILE:
            self._resting = REST
