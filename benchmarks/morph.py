"""Times a frame in a morph of 2,000 glyphs against a still frame of the same text, and the start of that morph.

    python benchmarks/morph.py

The still frame's background changes, so that it is drawn whole, as the moving one has to be.
"""

from random import Random
from statistics import median
from time import process_time

from measuring import at_most, figure, print_header, print_row

import kinescript as ks

GLYPHS, FRAMES, ROUNDS = 2000, 40, 5
TARGET = 2
SCRIPT = """
canvas {{ width: 1920, height: 1080, fps: 60 }}
state words = "{old}"
draw::background($FRAME_INDEX % 2 == 0 ? "ivory" : "white")
draw inset(60, multiline(words, size: 32))
timeline {{ wait(1) play(1) {{ next words = "{new}" }} }}
"""


def changes() -> dict[str, tuple[list[str], list[str]]]:
    random = Random(1)

    def word() -> str:
        return "".join(random.choices("etaoinshrdlucmfw", k=random.randint(2, 8)))

    old = [word() for _ in range(GLYPHS // 5)]
    return {
        "a word is added": (old, ["first", *old]),
        "one word in five changes": (old, [word() if random.random() < 0.2 else each for each in old]),
        "all words change": (old, [word() for _ in old]),
        "all words are shuffled": (old, random.sample(old, len(old))),
    }


def milliseconds(player: ks.Player, first: int, count: int) -> float:
    """Return the median CPU time of some frames, with their pixels."""
    player.seek(first - 1)
    times = []
    for _ in range(count):
        began = process_time()
        assert player.step().pixels.size
        times.append(process_time() - began)
    return 1000 * median(times)


def main() -> None:
    print_header("", "still, ms", "in flight, ms", "ratio", "first frame, ms")
    for title, (old, new) in changes().items():
        sketch = ks.compile(SCRIPT.format(old=" ".join(old), new=" ".join(new)))
        rounds = []
        for _ in range(ROUNDS):
            player = sketch.play(threads=1)
            rounds.append([milliseconds(player, *frames) for frames in ((10, FRAMES), (60, 1), (70, FRAMES))])
        still, first, moving = map(min, zip(*rounds, strict=True))
        print_row(title, figure(still), figure(moving), at_most(moving / still, TARGET, ""), figure(first))


if __name__ == "__main__":
    main()
