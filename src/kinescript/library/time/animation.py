"""Animation.

Animations add up, so one that is interrupted never jumps.
"""

from typing import Annotated, NamedTuple

from kinescript.curves.curve import Curve
from kinescript.library.registry import OR_SECONDS, CalledWith, builtin
from kinescript.runtime.animation.animator import Follower
from kinescript.runtime.animation.value_offsets import NEGLIGIBLE
from kinescript.runtime.callbacks import QueuedChange
from kinescript.runtime.program import Site
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Array, Callee, Color, Identity, Value
from kinescript.runtime.values.operators import fresh_key

Progress = Annotated[
    Callee,
    "A curve, a duration, or a function from seconds to progress that settles at 1.",
    CalledWith("t"),
    OR_SECONDS,
]
Change = Annotated[Callee, "Writes states and props, and takes no arguments.", CalledWith()]

_FOLLOWERS = tuple(Site(None, key=key) for key in range(2, 6))
"""The sites of followers of numbers, colours, records and the rest. Each kind has one layout in native code."""


def _queue(run: Run, identity: int, curve: Callee | None, change: Callee, morph: bool = False) -> None:
    if not (run.rehearsing or run.measuring):
        run.budget.count_event()
        run.changes.append(QueuedChange(curve, run.callback(change, identity), morph))


@builtin("animate", traits=("animate", "later"))
def animate(
    run: Run,
    identity: Identity,
    curve: Progress,
    f: Change,
    morph: Annotated[bool, "Whether also to fade what comes and goes, and to morph text and outlines."] = False,
) -> None:
    """Makes a change, and moves everything that it affects from the old picture to the new.

    The change is made once the handler, timer or run that asked for it has ended.

    Example:
        state x = 20
        draw at(x, 20, 80, 80, fill(red))
        every(1) { animate(spring()) { next x = 220 - x } }
    """
    if isinstance(curve, Curve):
        curve.settle_time(NEGLIGIBLE)
    _queue(run, identity, curve, f, morph)


@builtin("snap", traits=("animate", "later"))
def snap(run: Run, identity: Identity, f: Change) -> None:
    """Makes a change at once, and stops the animations of whatever it affects: for grabbing a thing in flight.

    Example:
        state x = 20
        draw at(x, 20, 80, 80, fill(red))
        draw dragHandler(drag => { snap { next x = drag.x } })
    """
    _queue(run, identity, None, f)


@builtin("animatable")
def animatable(run: Run, identity: Identity, v: Annotated[Value, "The destination."]) -> Value:
    """A value as `animate` moves it. Numbers and colours move, also inside arrays and records.

    A string never moves, so pass a CSS colour through `color::css` first.

    The arguments of shapes and drawables move without it. Use it for what the script computes or prints itself.

    Example:
        state score = 0
        after(0) { animate(ease::out(2)) { next score = 500 } }
        draw centered(text(format(animatable(score))))
    """
    return run.animatable(identity, v)


@builtin("follow", traits=("slot", "clock"))
def follow(
    run: Run,
    identity: Identity,
    v: Annotated[Value, "The value to follow."],
    curve: Progress,
    from_: Annotated[Value, "Where it starts when first reached; by default at `v`."] = None,
) -> Value:
    """A value that moves to `v` along a curve whenever `v` changes, with or without `animate`.

    Example:
        draw::circle(x: follow(input::pointer::state::get_x(), spring()), y: 100, radius: 20)
    """
    run.require_run("follow")
    if run.measuring:
        return run.animatable(identity, v)
    slot = run.visit_key(identity)
    run.reached.add(slot)
    kind = _FOLLOWERS[
        0 if type(v) is float or type(v) is int else 1 if type(v) is Color else 2 if type(v) is dict else 3
    ]
    known = run.slot(slot, kind)
    result, follower, is_changed = run.animator.follow(known, v, curve, v if from_ is None else from_)
    if known is None:
        run.create_state(slot, follower, kind)
    elif is_changed:
        run.replace_slot(slot, follower, kind)
    return result


class _Member(NamedTuple):
    key: Value
    value: Value
    leaving: bool
    amount: Follower | None


@builtin("presence", traits=("slot", "clock"))
def presence(
    run: Run,
    identity: Identity,
    items: Annotated[Array, "The items that are present now."],
    key: Annotated[Callee, "Returns an item's key: an int, a string or a tag.", CalledWith("item")],
    enter: Progress,
    leave: Annotated[Callee | None, "The curve for leaving; by default `enter`.", OR_SECONDS] = None,
) -> Array:
    """For things that come and go: an array of `{key, value, amount, leaving}`.

    `amount` moves from 0 to 1 when an item appears, and back when it is gone. Until then it stays, with its last
    value, in its last place: size it by `amount`, so that its neighbours do not jump when it goes.

    Example:
        let names = $TIME_SEC < 1 ? ["Ada", "Bo"] : ["Bo"]
        for i, member in presence(names, name => name, ease::out(0.4)) key member.key {
            draw at(20, 20 + 30 * i, 200, 20, opacity(member.amount, text(member.value)))
        }
    """
    run.require_run("presence")
    slot = identity if run.measuring else run.visit_key(identity)
    known: dict[int, _Member] = run.slots.get(slot, {})
    run.budget.charge(len(items) + len(known))
    present, seen = [], set[int]()
    for position, item in enumerate(items):
        name = run.call(key, identity + position, item)
        number = fresh_key(run.budget, seen, name)
        present.append((number, _Member(name, item, False, known[number].amount if number in known else None)))

    members, result = {}, []
    for number, member in _with_leaving(present, known):
        target, curve = (0.0, leave or enter) if member.leaving else (1.0, enter)
        amount, follower = target, member.amount
        if follower is None or follower.motions or follower.target != target:
            amount, follower, _ = run.animator.follow(follower, target, curve, 0.0)
            member = _Member(member.key, member.value, member.leaving, follower)
        if follower.motions or not member.leaving:
            members[number] = member
            result.append(
                {"key": member.key, "value": member.value, "amount": max(amount, 0.0), "leaving": member.leaving}
            )
    if not run.measuring:
        run.slots[slot] = members
        run.reached.add(slot)
    return result


def _with_leaving(present: list[tuple[int, _Member]], known: dict[int, _Member]) -> list[tuple[int, _Member]]:
    """Merge in the items that are leaving. Each stays behind as many remaining items as it was behind before."""
    staying = {number for number, _ in present if number in known}
    leavers: list[list[tuple[int, _Member]]] = [[]]
    for number, member in known.items():
        if number in staying:
            leavers.append([])
        else:
            leavers[-1].append((number, member._replace(leaving=True)))
    groups = iter(leavers)
    merged = next(groups)
    for number, member in present:
        merged.append((number, member))
        if number in staying:
            merged += next(groups)
    return merged
