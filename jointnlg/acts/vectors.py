"""Pretrained word vectors, from a text file in GloVe's format."""

import math
from collections.abc import Collection
from pathlib import Path

from jointnlg.errors import CorpusError, StorageError


def read_vectors(path: Path, words: Collection[str]) -> dict[str, list[float]]:
    """The vectors of these words. The file is read a line at a time, since it may be huge."""
    wanted, size = set(words), 0
    found: dict[str, list[float]] = {}
    try:
        with path.open("rb") as file:
            wide = file.read(2) in (b"\xff\xfe", b"\xfe\xff")
        with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                word, *rest = line.replace("\t", " ").strip("\n ").split(" ", 1)
                if not rest or (not size and word.isdigit() and rest[0].isdigit()):
                    continue  # an empty line, or word2vec's header
                size = size or len(rest[0].split())
                if word in wanted and word not in found:
                    cells = rest[0].split()
                    if len(cells) <= size or _is_number(cells[0]):  # else the word has a space
                        found[word] = _vector(f"{path}, line {number}", cells, size)
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}. Check `vectors`.") from None
    if not found:
        raise CorpusError(
            f"{path} has a vector for no word of the corpus. "
            "Give a text file with a word and its numbers on each line."
        )
    return found


def _is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False


def _vector(place: str, cells: list[str], size: int) -> list[float]:
    if len(cells) != size or not all(map(_is_number, cells)):
        raise CorpusError(f"{place}: the word must be followed by {size} numbers, as in line 1.")
    return [*map(float, cells)]
