"""Follows samples from frame to frame. A layer keeps its place in the stack, so a change of order cuts a track."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from kinescript.export.lottie.model import Form, Pose, Sample


class Series(NamedTuple):
    """A value over time. Each of `values` lasts from its frame to the next one's, and the last until `stop`."""

    frames: list[int]
    values: Any
    stop: int

    def having(self, values: Any) -> "Series":
        return Series(self.frames, values, self.stop)


class Track:
    """The poses of one layer, each with the frame in which it begins."""

    __slots__ = ("above", "children", "form", "frames", "poses", "rank", "stop")

    def __init__(self, form: Form) -> None:
        self.form = form
        self.frames: list[int] = []
        self.poses: list[Pose] = []
        self.stop = 0
        self.children: Stack | None = None
        self.above: Track | None = None
        self.rank = 0
        """Its place among the tracks of the latest frame."""

    def add(self, frame: int, sample: Sample) -> None:
        pose = sample.pose
        if not self.poses or pose != self.poses[-1]:
            if self.poses and pose.content == self.poses[-1].content:  # An outline that only moves is stored once.
                pose = pose._replace(content=self.poses[-1].content)
            self.frames.append(frame)
            self.poses.append(pose)
        if sample.children or self.children:
            self.children = self.children or Stack()
            self.children.add(frame, sample.children)

    def close(self, frame: int) -> None:
        self.stop = frame
        if self.children:
            self.children.add(frame, ())

    def series(self, field: str) -> Series:
        """Return the changes of one field of the pose."""
        frames: list[int] = []
        values: list[Any] = []
        for frame, pose in zip(self.frames, self.poses, strict=True):
            if not values or getattr(pose, field) != values[-1]:
                frames.append(frame)
                values.append(getattr(pose, field))
        return Series(frames, values, self.stop)


class Stack:
    """The tracks of one group, linked in an order that agrees with every frame's order of drawing."""

    def __init__(self) -> None:
        self._lowest: Track | None = None
        self._live: dict[Hashable, Track] = {}

    def __iter__(self) -> Iterator[Track]:
        track = self._lowest
        while track:
            yield track
            track = track.above

    def add(self, frame: int, samples: Sequence[Sample]) -> None:
        """Take a frame's samples, lowest first. A frame with none closes every track."""
        keys, before, self._live = _keys(samples), self._live, {}
        kept = _longest_rising([before[key].rank for key in keys if key in before])
        below = None
        for key, sample in zip(keys, samples, strict=True):
            if key in before and before[key].rank in kept:
                track = before.pop(key)
            elif below:
                track = Track(sample.form)
                track.above, below.above = below.above, track
            else:
                track = Track(sample.form)
                track.above, self._lowest = self._lowest, track
            track.add(frame, sample)
            track.rank = len(self._live)
            below = self._live[key] = track
        for track in before.values():
            track.close(frame)


def _keys(samples: Sequence[Sample]) -> list[Hashable]:
    """Samples that share an identity, as the pieces of a morph do, are paired in order while their number stays."""
    names = [(sample.identity, sample.form) for sample in samples]
    totals, seen = Counter(names), Counter[Hashable]()
    keys: list[Hashable] = []
    for name in names:
        seen[name] += 1
        keys.append((name, seen[name], totals[name]))
    return keys


def _longest_rising(ranks: list[int]) -> set[int]:
    """Return a longest increasing subsequence of distinct numbers: the most tracks that can keep their order."""
    tails: list[int] = []
    previous: dict[int, int] = {}
    for rank in ranks:
        length = bisect_left(tails, rank)
        previous[rank] = tails[length - 1] if length else -1
        tails[length : length + 1] = [rank]
    found, rank = set(), tails[-1] if tails else -1
    while rank >= 0:
        found.add(rank)
        rank = previous[rank]
    return found
