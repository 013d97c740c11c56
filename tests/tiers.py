"""Plays a script in both tiers, which must agree in everything."""

import kinescript as ks
from kinescript.native import tier


def outcome(player):
    try:
        frame = player.step()
    except ks.ScriptError as error:
        assert error.__cause__ is None, error  # Only a fault of ours has one.
        return str(error)
    return frame.shown, frame.scene.rows.tobytes(), frame.scene.numbers.tobytes(), player.steps_taken


def compare_tiers(source, frames=5, **options):
    """Gives the verdicts on its hot loops, and the last outcome."""
    sketch = ks.compile(source)
    native, plain = (sketch.play(fps=10, size=(64, 64), pixels=False, native=on, **options) for on in (True, False))
    usual, tier.HEAT_TO_COMPILE = tier.HEAT_TO_COMPILE, 0
    try:
        for _ in range(frames):
            last = outcome(plain)
            assert outcome(native) == last
            native.native.settle()
    finally:
        tier.HEAT_TO_COMPILE = usual
    return native.native.verdicts(), last
