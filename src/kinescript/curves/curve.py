"""What the runtime needs of every curve."""

from abc import ABC, abstractmethod


class Curve(ABC):
    """An immutable function of time, compared by structure.

    The JIT translates the source of `at`, so it and all that it calls keep to plain arithmetic.
    """

    __slots__ = ()
    kind_name = "curve"

    @abstractmethod
    def at(self, time: float) -> float:
        """The value at one time."""

    @abstractmethod
    def slope_at(self, time: float) -> float:
        """The rate of change just after a time. It is infinite at a vertical tangent."""

    @abstractmethod
    def settle_time(self, tolerance: float) -> float:
        """A time after which the value stays within `tolerance` (> 0) of 1. A `Fault` if it ends elsewhere."""

    @property
    def segment_count(self) -> int:
        """What keeping or comparing it costs."""
        return 0

    @property
    def fields(self) -> dict[str, float]:
        """What scripts can read."""
        return {}
