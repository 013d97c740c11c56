"""Lets a command be interrupted at any moment, and still clean up."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import typer

from kinescript.cli.messages import SIGNALLED

STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
RETRY_SECONDS = 0.05


@contextmanager
def stoppable() -> Iterator[None]:
    """Turn Ctrl-C or a termination signal into an exception, and then exit with 128 plus the signal's number."""
    received: list[int] = []

    def stop(number: int, frame: FrameType | None) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def unraisable(problem: "sys.UnraisableHookArgs") -> None:
        # Python drops an exception that lands in a finaliser, or in one of LLVM's callbacks.
        if received and problem.exc_type is KeyboardInterrupt:
            threading.Timer(RETRY_SECONDS, _thread.interrupt_main, [received[0]]).start()
        else:
            old_hook(problem)

    # What the shell told us to ignore, as `nohup` does, stays ignored.
    old_handlers = {each: signal.signal(each, stop) for each in STOPS if signal.getsignal(each) != signal.SIG_IGN}
    old_hook, sys.unraisablehook = sys.unraisablehook, unraisable
    try:
        yield
    except BaseException:
        if not received:  # After a signal, any error is the interrupt, which a library may have wrapped.
            raise
        raise typer.Exit(SIGNALLED + received[0]) from None
    finally:
        sys.unraisablehook = old_hook
        for number, handler in old_handlers.items():
            signal.signal(number, handler)
