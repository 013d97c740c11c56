"""An executor on a Dask cluster."""

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from kinescript.export.errors import ExportError

T = TypeVar("T")

PATIENCE = 10
"""Seconds to wait for the scheduler, and then for its first worker."""


@contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on the scheduler at `address`, and how many tasks its workers can run at once."""
    try:
        import distributed
    except ImportError as error:
        raise ExportError("a cluster needs Dask: pip install 'kinescript[cluster]'") from error

    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ExportError(f"no Dask scheduler answers at {address}; start one with `dask scheduler`") from error
    with _hushed(), client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise ExportError(f"the cluster has no workers; start one with `dask worker {address}`") from error
        yield _Cluster(client), sum(client.nthreads().values())


@contextmanager
def _hushed() -> Iterator[None]:
    """Dask logs a traceback for the failures that we report in a line, and warns of the assets that we mean to send."""
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    finally:
        logger.setLevel(level)


class _Cluster(Executor):
    """Dask's own executor accepts tasks after its scheduler is gone, and never answers them."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor: Executor = client.get_executor(pure=False)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self._client.status != "running":
            raise BrokenExecutor("the scheduler is gone")
        return self._executor.submit(fn, *args, **kwargs)
