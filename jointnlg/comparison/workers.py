"""Spreads calls over cores with joblib, or over a cluster with dask.distributed."""

import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from joblib import Parallel, cpu_count, delayed

from jointnlg import limits
from jointnlg.arguments import require_between
from jointnlg.errors import SettingsError
from jointnlg.extras import require
from jointnlg.storage import Json

Calls = Mapping[int, Callable[[], Json]]
Results = Iterator[tuple[int, Json | str]]  # as they finish; a text says why a call failed

_CONNECT_SECONDS = 5


def _attempt(key: int, call: Callable[[], Json]) -> tuple[int, Json | str]:
    try:
        return key, call()
    except Exception as error:
        return key, f"{type(error).__name__}: {error}"


def _on_cores(jobs: int, calls: Calls) -> Results:
    """A worker that dies takes joblib's pool with it. The rest are tried again together, and
    after a second death one by one, which finds the call at fault."""
    pending, deaths = dict(calls), 0
    while pending:
        keys = list(pending)[: 1 if deaths > 1 else None]
        pool = Parallel(jobs, return_as="generator_unordered", batch_size=1)
        try:
            for key, result in pool(delayed(_attempt)(key, calls[key]) for key in keys):
                del pending[key]
                yield key, result
        except BrokenExecutor:
            if deaths > 1:
                del pending[keys[0]]
                yield keys[0], "its process died, perhaps for lack of memory"
            deaths += 1


def _on_cluster(client: Any, calls: Calls) -> Results:
    from distributed import as_completed

    if calls and not client.nthreads():
        print("The scheduler has no worker yet. Waiting for one.", file=sys.stderr)
    keys = {client.submit(_attempt, key, call, pure=False): key for key, call in calls.items()}
    for future in as_completed(keys, loop=client.loop):
        try:
            yield future.result()
        except (Exception, CancelledError) as error:
            yield keys[future], f"the cluster lost it ({type(error).__name__}: {error})"


@contextmanager
def workers(jobs: int | None, scheduler: object) -> Iterator[Callable[[Calls], Results]]:
    """Yield a function that runs calls. Without a number of jobs, it uses every core."""
    if jobs is not None:
        require_between("jobs", jobs, 1, limits.JOBS)
    if scheduler is None:
        yield partial(_on_cores, jobs or cpu_count())
        return
    require("cluster", "--scheduler", "distributed")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise SettingsError(
            f"cannot reach a Dask scheduler at {scheduler} ({error}). Start one with "
            "`dask scheduler`, and give the address that it prints."
        ) from None
    with client:
        yield partial(_on_cluster, client)
