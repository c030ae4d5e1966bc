"""Spreads calls over cores with joblib, or over a cluster with dask.distributed."""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from joblib import Parallel, cpu_count, delayed

from jointnlg.comparison.portable import without_folders
from jointnlg.comparison.software import Software
from jointnlg.core import limits
from jointnlg.core.arguments import require_between
from jointnlg.core.errors import JointNLGError, SettingsError
from jointnlg.core.extras import require
from jointnlg.core.storage import Json

Calls = Mapping[int, Callable[[], Json]]
Results = Iterator[tuple[int, Json | str]]  # as they finish; a text says why a call failed

_CONNECT_SECONDS = 5
# PPO and plug-ins draw from a process's global random streams, so its threads take turns.
_ONE_AT_A_TIME = threading.Lock()
_REMEDY = "Install the same on every machine, and restart the workers."


def _attempt(key: int, call: Callable[[], Json]) -> tuple[int, Json | str]:
    try:
        with _ONE_AT_A_TIME:
            return key, call()
    except JointNLGError as error:
        return key, without_folders(str(error))
    except Exception as error:
        return key, without_folders(f"{type(error).__name__}: {error}")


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


def _refuse_other_software(client: Any, software: Software) -> None:
    try:
        found = client.run(software.differences, software.versions())
    except Exception as error:  # such as an import that its jointnlg lacks
        raise SettingsError(
            f"a worker cannot run this jointnlg ({error!r:.200}). {_REMEDY}"
        ) from None
    for address, differences in found.items():
        if differences:
            raise SettingsError(f"the worker {address} differs: {differences}. {_REMEDY}")


def _if_alike(software: Software, wanted: dict[str, str], call: Callable[[], Json]) -> Json:
    """Make the call unless this worker differs, as one that has joined since the start may."""
    if differences := software.differences(wanted):
        raise SettingsError(f"a worker differs: {differences}. {_REMEDY}")
    return call()


def _on_cluster(client: Any, software: Software, calls: Calls) -> Results:
    from distributed import as_completed

    threads = client.nthreads()
    if calls and not threads:
        print("The scheduler has no worker yet. Waiting for one.", file=sys.stderr)
    if calls and any(each > 1 for each in threads.values()):
        print(
            "A worker has several threads, but runs one trial at a time. To use every core, start "
            "it with --nworkers=CORES --nthreads=1.",
            file=sys.stderr,
        )
    alike = partial(_if_alike, software, software.versions())
    keys = {
        client.submit(_attempt, key, partial(alike, call), pure=False): key
        for key, call in calls.items()
    }
    for future in as_completed(keys, loop=client.loop):
        try:
            yield future.result()
        except (Exception, CancelledError) as error:
            yield keys[future], f"the cluster lost it ({type(error).__name__}: {error})"


@contextmanager
def workers(
    jobs: int | None, scheduler: object, software: Software
) -> Iterator[Callable[[Calls], Results]]:
    """Yield a function that runs calls. Without a number of jobs, it uses every core.

    A cluster is refused if a worker has other versions of the software than this process.
    """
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
        _refuse_other_software(client, software)
        yield partial(_on_cluster, client, software)
