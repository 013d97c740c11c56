"""An executor on a Dask cluster."""

import logging
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from kinescript.export.errors import ExportError

T = TypeVar("T")

TIMEOUT_SECONDS = 10
"""How long to wait for the scheduler, and for a worker whenever the cluster has none."""
POLL_SECONDS = 0.5


@contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """Yield an executor on the scheduler at `address`, and how many tasks its workers can run at once."""
    try:
        import distributed
    except ImportError as error:
        raise ExportError("a cluster needs Dask: pip install 'kinescript[cluster]'") from error

    dask: Any = distributed
    with _quiet(), ExitStack() as stack:
        try:
            client = stack.enter_context(dask.Client(address, timeout=TIMEOUT_SECONDS, set_as_default=False))
        except (OSError, ValueError) as error:
            raise ExportError(f"no Dask scheduler answers at {address}; start one with `dask scheduler`") from error
        except Exception as error:
            raise _not_understood(address, dask.__version__) from error
        try:
            client.wait_for_workers(1, timeout=TIMEOUT_SECONDS)
            versions, threads = client.get_versions(), sum(client.nthreads().values())
        except TimeoutError as error:
            raise ExportError(f"the cluster has no workers; start one with `dask worker {address}`") from error
        except Exception as error:
            raise _not_understood(address, dask.__version__) from error
        _check_versions(versions)
        yield stack.enter_context(_Cluster(client)), max(threads, 1)


def _not_understood(address: str, version: str) -> ExportError:
    """Dask's protocol changes between versions, and a mismatch can surface as any exception."""
    return ExportError(f"cannot talk to the scheduler at {address}; it must run the same version of Dask, {version}")


def _check_versions(versions: dict[str, Any]) -> None:
    ours = versions["client"]["packages"]["distributed"]
    others = [("the scheduler", versions["scheduler"]), *(("a worker", each) for each in versions["workers"].values())]
    for who, report in others:
        if (theirs := report["packages"]["distributed"]) != ours:
            raise ExportError(f"{who} has Dask {theirs}, but this is {ours}; install the same version everywhere")


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence Dask's tracebacks for failures that we report in a line, and its warnings about large assets."""
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            warnings.filterwarnings("ignore", "Mismatched versions")
            yield
    finally:
        logger.setLevel(level)


class _Cluster(Executor):
    """An executor that fails once its scheduler or last worker is gone. Dask's own would wait for ever."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor: Executor = client.get_executor(pure=False)
        self._lost_workers = False
        self._finished = threading.Event()
        threading.Thread(target=self._watch_workers, name="kinescript-cluster", daemon=True).start()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self._lost_workers:
            raise BrokenExecutor(f"the cluster lost its last worker, and none joined within {TIMEOUT_SECONDS} s")
        if self._client.status != "running":
            raise BrokenExecutor("the scheduler is gone")
        return self._executor.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._finished.set()

    def _watch_workers(self) -> None:
        """Close the client, which cancels its tasks, once the cluster has been without workers for too long."""
        last_seen = time.monotonic()
        while not self._lost_workers and not self._finished.wait(POLL_SECONDS):
            with suppress(Exception):  # The client itself notices a lost scheduler.
                if self._client.nthreads():
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > TIMEOUT_SECONDS:
                    self._lost_workers = True
                    self._client.close()
