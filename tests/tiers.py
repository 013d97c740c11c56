"""Plays a script in both tiers, which must agree in everything."""

from unittest.mock import patch

import kinescript as ks
from kinescript.jit.policy import entry
from kinescript.jit.variant import Variant


def content(resource):
    return resource.points.tobytes() if hasattr(resource, "points") else getattr(resource, "glyphs", type(resource))


def outcome(player):
    try:
        frame = player.step()
    except ks.ScriptError as error:
        assert error.__cause__ is None, error  # Only a fault of ours has one.
        return str(error)
    scene = frame.display_list
    resources = list(map(content, scene.resources))
    return frame.shown, scene.commands.tobytes(), scene.numbers.tobytes(), resources, player.steps_taken, player.state()


def compare_tiers(source, frames=5, folder=None, compiles=True, **options):
    """Return the JIT's reports and the last outcome. `compiles` says whether any frame should run native code."""
    sketch = ks.compile(source, folder)
    native, baseline = (sketch.play(fps=10, size=(64, 64), pixels=False, native=on, **options) for on in (True, False))
    finished, enter = [], Variant.enter

    def counted(*arguments):
        outputs = enter(*arguments)
        finished.append(True)
        return outputs

    with patch.object(entry, "HEAT_TO_COMPILE", 0), patch.object(Variant, "enter", counted):
        for _ in range(frames):
            last = outcome(baseline)
            assert outcome(native) == last
            native.jit.wait()
    reports = native.jit.reports()
    assert bool(finished) == compiles, reports
    assert not any("internal" in (report.reason or "") for report in reports), reports
    return reports, last
