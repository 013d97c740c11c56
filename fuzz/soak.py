"""Plays an interactive, animated piece that listens to sound for 100,000 frames, with input and live edits.

    python fuzz/soak.py

Once the caches have filled, memory and the time of a frame must stay flat. Every hundredth frame is drawn.
"""

import tempfile
import time
from pathlib import Path

import psutil
from calls import make_assets

import kinescript as ks

PIECE = """
canvas { width: 320, height: 180, audio: "sound.wav" }
state items = [0]
state x = 20.0
every(0.4, fn () { animate(spring(), fn () { next items = [items[length(items) - 1], $FRAME_INDEX] }) })
draw dragHandler(fn (drag) { animate(spring(), fn () { next x = drag.x }) })
for i, item in presence(items, fn (n) { return n }, ease::out(0.3)) key item.key {
    draw at(x, 20 * i, 90, 16, opacity(item.amount, text("Item \\(item.value)")))
}
for i in 0..200 { draw::circle(x + i, 90 + 40 * sin(i + $TIME_SEC), EDIT + audio::detect::get_level()) }
"""
FRAMES, INTERVAL = 100_000, 10_000


def main() -> None:
    make_assets(folder := Path(tempfile.mkdtemp(prefix="kinescript-fuzz-")))
    player = ks.compile(PIECE.replace("EDIT", "1"), folder).play()
    figures, began = [], time.process_time()
    for index in range(1, FRAMES + 1):
        frame = player.step()
        if index % 100 == 0:
            player.send({"t": frame.time, "type": "click", "x": index % 317, "y": 50})
            assert frame.pixels.any()
        if index % 250 == 0:
            player.reload(ks.compile(PIECE.replace("EDIT", str(1 + index / FRAMES)), folder))
        if index % INTERVAL == 0:
            figures.append(((time.process_time() - began) / INTERVAL * 1000, psutil.Process().memory_info().rss >> 20))
            print(f"{index:7,} frames: {figures[-1][0]:.2f} ms each, {figures[-1][1]} MB", flush=True)
            began = time.process_time()
    assert figures[-1][0] < 1.5 * figures[1][0] and figures[-1][1] < 1.2 * figures[1][1]


if __name__ == "__main__":
    main()
