"""The Dask cluster that works through a log too large for memory."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any

from surveyclv.errors import InputError, install
from surveyclv.options import option


@contextmanager
def connect(scheduler: str | None = None) -> Iterator[Any]:
    """Yield a Dask client: for the scheduler at this address, or the open one, or a local one."""
    if find_spec("distributed") is None:
        raise InputError(f"To read a log in parts, {install('dask')}")
    from distributed import Client

    with ExitStack() as stack:
        if scheduler is not None:
            try:
                client = stack.enter_context(Client(scheduler))
            except (OSError, ValueError) as error:
                raise InputError(
                    f"Cannot reach the {option('scheduler', scheduler)}: {error}"
                ) from None
        elif (client := open_client()) is None:
            cluster = stack.enter_context(_local_cluster())
            client = stack.enter_context(Client(cluster))
        yield client


def open_client() -> Any:
    """Return the Dask client that is already open, if any."""
    from distributed import default_client

    try:
        return default_client()
    except ValueError:
        return None


@contextmanager
def _local_cluster() -> Iterator[Any]:
    from distributed import LocalCluster

    # Orders spill to disk, so they get a folder that only the user can read.
    # Threads, unlike processes, need no `if __name__ == "__main__"` in the caller's script.
    with (
        TemporaryDirectory(prefix="surveyclv-") as spill,
        LocalCluster(
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # Else it takes port 8787.
            local_directory=spill,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster
