"""The harness that every fuzzer shares. It checks each input's outcome, enforces a timeout, and reports findings."""

import argparse
import faulthandler
import os
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path

import kinescript as ks
from kinescript.base.diagnostics import Fault
from kinescript.machine.cache import on_compile

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests"))  # The tests' generators serve here too.

SMALL = ks.Limits(steps=20_000, events=50, coverage=200)
TIMEOUT = 10
"""One input may take this many seconds of processor time."""


class Hang(BaseException):
    """Signals a timeout. It is not an `Exception`, so that the player does not turn it into a `ScriptError`."""


class Campaign:
    """Tries inputs until the time is up. Each distinct finding is printed once, and makes the exit status 1."""

    def __init__(self, doc: str) -> None:
        parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)
        parser.add_argument("target", nargs="?", default="")
        parser.add_argument("--seconds", type=float, default=60)
        parser.add_argument("--seed", type=int, default=1)
        self.options = parser.parse_args()
        self.folder = Path(tempfile.mkdtemp(prefix="kinescript-fuzz-"))
        self._began = time.monotonic()
        self._tried = self._accepted = 0
        self._finds: set[str] = set()
        self._latest = (self.folder / "latest").open("wb", buffering=0)
        print(f"after a crash, its input is in {self._latest.name}", flush=True)
        faulthandler.enable()
        warnings.simplefilter("error", RuntimeWarning)  # NumPy's would reach an author's terminal.
        signal.signal(signal.SIGPROF, _give_up)

    def attempt(self, text: str, function: Callable[[str], object]) -> None:
        """Run one input, and report any outcome but a result or a script's error. Exit when the time is up."""
        self._tried += 1
        self._latest.seek(0)
        self._latest.truncate(self._latest.write(text.encode("utf-8", "backslashreplace")))
        signal.setitimer(signal.ITIMER_PROF, TIMEOUT)
        try:
            with on_compile(lambda: signal.setitimer(signal.ITIMER_PROF, 10 * TIMEOUT)):
                function(text)
            self._accepted += 1
        except ks.ScriptError as error:
            if error.__cause__:
                self._report(text, error.__cause__)
            elif len(str(error)) > 4000:
                self._report(text, ValueError(f"a long message: {error.message[:25]}"))
        except Fault:
            pass
        except (Exception, Hang) as error:
            self._report(text, error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if (seconds := time.monotonic() - self._began) > self.options.seconds:
            tally = f"{self._tried:,} inputs in {seconds:.0f} s, of which {self._accepted:,} gave a result"
            print(f"{tally}; {len(self._finds)} distinct findings", flush=True)
            os._exit(bool(self._finds))  # libFuzzer takes an ordinary exit for a crash.

    def _report(self, text: str, error: BaseException) -> None:
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "kinescript" in frame.filename]
        place = f"{Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else str(error)[:40]
        if (kind := f"{type(error).__name__} at {place}") not in self._finds:
            self._finds.add(kind)
            (saved := self.folder / f"find-{len(self._finds)}").write_text(text, "utf-8", "backslashreplace")
            print(f"FOUND {kind}: {str(error)[:160]!a}\n  {saved}: {text[-300:]!a}", flush=True)


def _give_up(*_: object) -> None:
    raise Hang(f"still going after {TIMEOUT} s")
