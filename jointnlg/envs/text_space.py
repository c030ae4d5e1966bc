"""The Gymnasium space of all strings, and how it travels between processes."""

import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import (
    create_shared_memory,
    read_from_shared_memory,
    write_to_shared_memory,
)

_BYTES_A_CHARACTER = 4  # in UTF-8, at the most


class AnyText(Text):
    """A space that holds every string. Its samples are drawn from printable ASCII."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class _SharedTexts(Sequence[str]):
    """The texts that the workers of an asynchronous vector environment wrote last.

    Gymnasium opens the shared memory once, and hands out a deep copy after each step. Its own
    reader for ``Text`` returns strings, which would stay as they were before the first reset.
    """

    def __init__(self, buffers: Sequence[Any]) -> None:
        self._buffers = buffers

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return self._buffers[index].value.decode()

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return [ctx.Array("c", _BYTES_A_CHARACTER * space.max_length) for _ in range(n)]


@read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: Any, n: int = 1) -> Any:
    return _SharedTexts(shared_memory)


@write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: Any) -> None:
    shared_memory[index].value = value.encode()
