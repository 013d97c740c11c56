"""An executor on a Dask cluster."""

import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from kinescript.export.errors import ExportError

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
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # Assets are meant to travel with a task.
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise ExportError(f"the cluster has no workers; start one with `dask worker {address}`") from error
        yield client.get_executor(pure=False), sum(client.nthreads().values())
