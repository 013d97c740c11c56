"""Plays a script in both tiers, which must agree in everything."""

import kinescript as ks
from kinescript.native import tier


def content(resource):
    return resource.points.tobytes() if hasattr(resource, "points") else getattr(resource, "glyphs", type(resource))


def outcome(player):
    try:
        frame = player.step()
    except ks.ScriptError as error:
        assert error.__cause__ is None, error  # Only a fault of ours has one.
        return str(error)
    scene = frame.scene
    resources = list(map(content, scene.resources))
    return frame.shown, scene.rows.tobytes(), scene.numbers.tobytes(), resources, player.steps_taken, player.state()


def compare_tiers(source, frames=5, folder=None, **options):
    """Gives the verdicts on its hot loops, and the last outcome."""
    sketch = ks.compile(source, folder)
    native, plain = (sketch.play(fps=10, size=(64, 64), pixels=False, native=on, **options) for on in (True, False))
    usual, tier.HEAT_TO_COMPILE = tier.HEAT_TO_COMPILE, 0
    try:
        for _ in range(frames):
            last = outcome(plain)
            assert outcome(native) == last
            native.native.settle()
    finally:
        tier.HEAT_TO_COMPILE = usual
    verdicts = native.native.verdicts()
    assert not any("internal" in (verdict.reason or "") for verdict in verdicts), verdicts
    return verdicts, last
