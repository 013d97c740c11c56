"""The interface that the runtime uses for every kind of curve."""

from abc import ABC, abstractmethod

NEARLY_SETTLED = 0.001


class Curve(ABC):
    """An immutable function of time, compared by structure.

    The JIT translates the source of `at`, so it and all that it calls keep to plain arithmetic.
    """

    __slots__ = ()
    kind_name = "curve"

    @abstractmethod
    def at(self, time: float) -> float:
        """Return the value at a time."""

    @abstractmethod
    def slope_at(self, time: float) -> float:
        """Return the derivative just after a time. It is infinite at a vertical tangent."""

    @abstractmethod
    def settle_time(self, tolerance: float) -> float:
        """Return a time after which the value stays within `tolerance` (> 0) of 1, or raise a `Fault` if none does."""

    @property
    def stated_duration(self) -> float:
        """How long a timeline waits for the curve: until its end if it has one, or else until it has nearly settled."""
        fields = self.fields
        return max(fields["end"], 0.0) if "end" in fields else self.settle_time(NEARLY_SETTLED)

    @property
    def segment_count(self) -> int:
        """The number of segments, by which the runtime charges for storing or comparing the curve."""
        return 0

    @property
    def fields(self) -> dict[str, float]:
        """The fields that scripts can read, such as `duration`."""
        return {}
