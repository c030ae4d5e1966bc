"""Group commit: requests that arrive together share one write to the disk.

Making a write durable takes far longer than a move does, above all on a network disk. While one
group is being written the next one gathers, so the wait hardly grows with the number of players.
"""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from jointnlg.core.errors import StorageError
from jointnlg.studies.log import Log

T = TypeVar("T")


class GroupCommit:
    """Runs requests in one transaction of the log, and answers none before that is on the disk."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []
        self._writer: asyncio.Task[None] | None = None

    async def run(self, work: Callable[[], T]) -> T:
        """Return what ``work`` returns, or raise what it raises, once the group is stored."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((work, future))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return await future

    async def _write(self) -> None:
        while self._waiting:
            await self._commit()
            await asyncio.sleep(0)  # The answers go out before the next group's work is done.

    async def _commit(self) -> None:
        group, self._waiting = self._waiting, []
        outcomes: list[Any] = []
        try:
            with self._log.transaction() as db:
                for work, _ in group:
                    try:
                        outcomes.append(work())
                    except StorageError:  # SQLite may have undone the others' writes too.
                        raise
                    except Exception as error:
                        outcomes.append(error)
                await asyncio.to_thread(db.commit)  # Meanwhile the server reads more requests.
        except Exception as error:
            outcomes = [error] * len(group)
        for (_, future), outcome in zip(group, outcomes, strict=True):
            if future.cancelled():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)
