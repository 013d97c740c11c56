"""A web page's Python has no Numba, llvmlite, Pillow or threads, and must still play a script to display lists."""

import subprocess
import sys

SCRIPT = """
state x = 20.0
prop frames = 0
on_frame { frames += 1 }
every(0.05, fn () { animate(ease::linear(0.1), fn () { next x += 10 }) })
let total = 0.0
for i in 0..5000 { total += noise(i) }
draw at(x, 20, 80, 80, stack([fill("teal"), clickHandler(fn () { show("clicked") })]))
draw centered(text("Frame \\\\(frames)"))
draw::path(path::morph("M0 0 H40 V40 Z", path::circle(), follow(x, spring()) / 100))
effect::bloom()
"""

PLAY = """
import sys, threading

def no_threads(thread):
    raise RuntimeError("a thread was started")

threading.Thread.start = no_threads
sys.modules.update(dict.fromkeys(["numba", "llvmlite", "PIL"]))  # Importing one of these now fails.

import kinescript

click = {"t": 0.02, "type": "click", "x": 60, "y": 60}
player = kinescript.compile(sys.stdin.read()).play(native=False, pixels=False, events=[click])
print([text for _ in range(30) for text in player.step().shown], player.seek(7).index)
print({entry["name"]: entry["value"] for entry in player.state()})
"""


def test_a_script_plays_without_compilers_threads_or_pillow():
    result = subprocess.run([sys.executable, "-c", PLAY], input=SCRIPT, capture_output=True, text=True, timeout=60)
    assert result.stdout.splitlines() == ["['clicked'] 7", "{'frames': '8', 'x': '40'}"], result.stderr
