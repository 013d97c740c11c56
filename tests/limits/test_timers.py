"""Timers cost what they do: one for each item is linear, and a seek does not play the frames between them."""

from unittest.mock import patch

import pytest
from tiers import compare_tiers

import kinescript as ks
from kinescript.runtime.engine import Engine


def executions(work):
    with patch.object(Engine, "_execute", autospec=True, side_effect=Engine._execute) as execute:
        return work(), execute.call_count


def shown_at(source, frame):
    return executions(lambda: ks.compile(source).play(fps=10, pixels=False, native=False).seek(frame).shown)


def test_the_timers_of_many_items_share_a_rehearsal():
    source = """
    let total = 0
    for i in 0..1500 {
        state a = 0  state b = 0
        if b < 99 { every(0.1) { next a += 1 } }
        after(0.2) { next b = a + 1 }
        total += a + b
    }
    show(total)"""
    shown, count = shown_at(source, 2)
    assert shown == ["7500"] and count < 12


@pytest.mark.parametrize("period", ["0.1", "0.06 + i / 10000"])
def test_timers_that_nothing_can_disturb_need_one_rehearsal_in_a_frame(period):
    source = f"""
    prop counts = array::filled(300, 0)
    for i in 0..300 {{ every({period}) {{ counts[i] += 1 }}  draw::circle(i, counts[i] + $TIME_SEC, 1) }}
    show(array::sum(counts))"""
    shown, count = shown_at(source, 1)
    assert shown == ["300"] and count == 3


def test_a_timer_captures_what_holds_at_its_own_time():
    source = "prop at = [] for i in 1..4 { let t = $TIME_MS  after(i / 50) { at = array::push(at, t) } } show(at)"
    assert shown_at(source, 1)[0] == ["[20, 40, 60]"]


def test_timers_share_it_in_native_code_too():
    source = "let sum = 0 for i in 0..60 { state n = 0 every(0.1) { next n += i } sum += n } show(sum)"
    assert compare_tiers(source)[1][0] == [str(4 * 59 * 30)]


@pytest.mark.parametrize("count", ["state n = 0 fn bump(m) { next n = m + 1 }", "prop n = 0 fn bump(m) { n = m + 1 }"])
@pytest.mark.parametrize("action", ["bump(seen)", "if n < 99 { bump(seen) }"])
def test_a_timer_sees_what_the_one_before_did_to_a_shared_value(count, action):
    source = f"{count} for i in 0..9 {{ let seen = n  if n < 5 {{ after(0.1) {{ {action} }} }} }} show(n)"
    assert shown_at(source, 1)[0] == ["5"]


TICKING = "state n = 0  every(2.5) { next n += 1 }"


@pytest.mark.parametrize(
    ("source", "skips"),
    [
        (f"{TICKING} if $TIME_SEC > 3 {{ draw::circle($TIME_SEC, n, 5) }} show([n, random()])", True),
        (
            f"{TICKING} if n % 2 == 1 {{ state m = random() after(0.7) {{ next m = 2 }} show([m, elapsedSeconds()]) }}",
            True,
        ),
        (f"drawable d() {{ {TICKING} show(n) }} draw d()", True),
        ("state n = 0 every(4) { animate(0.3) { next n += 1 } } show(animatable(n))", True),
        (f"if $TIME_SEC > 3.03 {{ {TICKING} show(n) }}", False),
        (f"drawable d() {{ {TICKING} show(n) }} if $TIME_SEC > 4 {{ draw d() }}", False),
        (f"fn f(t) {{ if t < 4 {{ return }} {TICKING} show(n) }} f($TIME_SEC)", False),
        (f"let late = [() => $TIME_SEC > 4] if late[0]() {{ {TICKING} show(n) }}", False),
        (f"state late = () => $TIME_SEC > 4 if late() {{ {TICKING} show(n) }}", False),
        ("state n = 0 every(1 + $TIME_SEC) { next n += 1 } show(n)", False),
        (f"{TICKING} next n += 1 show(n)", False),
        (f"{TICKING} prop p = 0 on_frame {{ p += 1 }} show(p)", False),
    ],
)
def test_a_seek_skips_the_frames_that_leave_no_trace(source, skips):
    shown, count = shown_at(source, 201)
    player = ks.compile(source).play(fps=10, pixels=False, native=False)
    assert shown == [player.step().shown for _ in range(202)][-1]
    assert (count < 80) == skips
