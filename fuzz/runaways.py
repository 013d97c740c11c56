"""Plays each script of runaway_scripts.py in a process of its own.

    python fuzz/runaways.py [PART_OF_A_NAME ...] [--share 0.1] [--seconds 60]

It prints the time and memory that each took to reach its end, and fails if one is past the caps. It needs POSIX.
`--share` scales the limits on steps and stored elements, for a quick look.
"""

import argparse
import os
import resource
import signal
import sys
import tempfile
from pathlib import Path

from calls import make_assets

import kinescript as ks

from runaway_scripts import DRAWN, IN_ONE_RUN, OVER_FRAMES  # isort: skip (`harness` puts tests/ on the path)

MEGABYTES = 1500


def play(text: str, folder: Path, share: float, seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    resource.setrlimit(resource.RLIMIT_DATA, (3 * MEGABYTES << 20,) * 2)
    limits = ks.Limits(steps=int(ks.Limits().steps * share), stored=int(ks.Limits().stored * share))
    try:
        audio = folder / "sound.wav" if "audio::" in text else None
        player = ks.compile(text, folder).play(pixels=text in DRAWN.values(), audio=audio, limits=limits)
        if text in DRAWN.values():
            print(f"{f'drawn, {player.step().pixels.shape}':60}", end="", flush=True)
            os._exit(0)
        while True:
            player.step()
    except ks.ScriptError as error:
        print(f"{error.message[:60]:60}", end="", flush=True)
        os._exit(error.__cause__ is not None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    folder, failures = Path(tempfile.mkdtemp(prefix="kinescript-fuzz-")), 0
    make_assets(folder)
    ks.compile("show(1)").play().step()
    for name, text in (IN_ONE_RUN | OVER_FRAMES | DRAWN).items():
        if any(part in name for part in options.names):
            print(f"{name:32}", end="", flush=True)
            if not (child := os.fork()):
                play(text, folder, options.share, options.seconds)
            _, status, usage = os.wait4(child, 0)
            megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
            failed = status != 0 or megabytes > MEGABYTES
            failures += failed
            print(f"{usage.ru_utime + usage.ru_stime:6.1f} s {megabytes:6} MB{' FAILED' * failed}", flush=True)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
