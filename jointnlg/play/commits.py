"""Group commit: requests that arrive together share one write to the disk.

Making a write durable takes far longer than a move does, above all on a network disk. While one
group is being written the next one gathers, so the wait hardly grows with the number of players.
"""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from jointnlg.errors import StorageError
from jointnlg.play.log import Log

T = TypeVar("T")


class GroupCommit:
    """Runs requests in one transaction of the log, and answers none before that is on the disk."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []

    async def run(self, work: Callable[[], T]) -> T:
        """Return what ``work`` returns, or raise what it raises, once the group is stored."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._commit)
        future: asyncio.Future[T] = loop.create_future()
        self._waiting.append((work, future))
        return await future

    def _commit(self) -> None:
        group, self._waiting = self._waiting, []
        outcomes: list[Any] = []
        try:
            with self._log.transaction():
                for work, _ in group:
                    try:
                        outcomes.append(work())
                    except StorageError:  # SQLite may have undone the others' writes too.
                        raise
                    except Exception as error:
                        outcomes.append(error)
        except Exception as error:
            outcomes = [error] * len(group)
        for (_, future), outcome in zip(group, outcomes, strict=True):
            if future.cancelled():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)
