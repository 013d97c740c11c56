"""Finds what one frame of a film depends on, so that a seek need not play the frames before it.

The values that timelines wrote are cheap to apply in order. What costs is a rehearsal, and only a few actions need
theirs: the starts of the scenes on show, the blocks that are still drawn, and the morphs in flight. A morph's
rehearsals see the morphs that were in flight when it began, so those are needed too.

A picture that works frame by frame must be played from its start, which for a scene is the scene's own.
"""

from bisect import bisect_right
from fractions import Fraction
from typing import NamedTuple

from kinescript.runtime.film.plan import Action, Addition, Change, Plan, Scene
from kinescript.runtime.film.schedule import first_frame
from kinescript.runtime.values.model import SAME_TIME


class Route(NamedTuple):
    """The way to a frame of a film."""

    frame: int
    """The first frame that must be played."""
    actions: int
    """How many actions to deliver before that."""
    needed: frozenset[Action]
    """Those of them that must be rehearsed. A scene that is not among them is not drawn at all."""
    replay: Scene | None
    """The scene from whose start frames must be played, if there is one."""

    def leaves_out(self, plan: Plan, time: float) -> bool:
        """Say whether a frame that is played on the way lacks a scene that it should show or depend on."""
        skipped = plan.scenes[: self.replay.index] if self.replay else []
        return any(action in skipped for action in needed_by(plan, _actions_by(plan, time), time) - self.needed)


def route_to(plan: Plan, frame: int, fps: Fraction) -> Route:
    time = float(frame / fps)
    count = _actions_by(plan, time)
    needed = needed_by(plan, count, time)
    begun = (scene for scene in plan.scenes if scene.start <= time + SAME_TIME)
    replay = next((scene for scene in begun if _is_replayed(scene, needed)), None)
    if replay is None:
        return Route(frame, count, frozenset(needed), None)
    count = plan.actions.index(replay)
    # An earlier scene that works frame by frame may be on show while this one enters. It is left out.
    lead_in = {action for action in needed_by(plan, count, replay.start) if not _keeps_history(action)}
    return Route(first_frame(replay.start, fps), count, frozenset(needed | lead_in), replay)


def needed_by(plan: Plan, count: int, time: float) -> set[Action]:
    """Return the actions, among the first `count`, whose rehearsals the picture at `time` depends on."""
    needed: set[Action] = set()
    for action in reversed(plan.actions[:count]):
        if action.end - SAME_TIME / 2 <= time:
            continue
        if isinstance(action, Change) and action.morphs:
            needed.add(action)
            time = action.start
        elif isinstance(action, Scene) or (isinstance(action, Addition) and action.keeps_slots):
            needed.add(action)
    return needed


def _actions_by(plan: Plan, time: float) -> int:
    return bisect_right(plan.actions, time + SAME_TIME, key=lambda action: action.start)


def _keeps_history(action: Action) -> bool:
    return isinstance(action, Scene) and action.layer.facts.keeps_history


def _is_replayed(scene: Scene, needed: set[Action]) -> bool:
    facts = scene.layer.facts
    return facts.writes_outside or (facts.keeps_history and scene in needed)
