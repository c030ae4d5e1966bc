"""Reads pretrained word vectors."""

import math
from collections.abc import Collection
from pathlib import Path

from jointnlg.core.errors import CorpusError, StorageError
from jointnlg.core.storage import encoding_of, mark_input


def read_vectors(path: Path, words: Collection[str]) -> dict[str, list[float]]:
    """Read these words' vectors from a GloVe-format file, a line at a time since it may be huge."""
    wanted, size = set(words), 0
    found: dict[str, list[float]] = {}
    mark_input(path)
    try:
        with path.open("rb") as file:
            encoding = encoding_of(file)
        with path.open(encoding=encoding, errors="replace") as file:
            for number, line in enumerate(file, 1):
                word, *rest = line.replace("\t", " ").strip("\n \ufeff").split(" ", 1)
                if not rest or (not size and _is_heading(word, rest[0].split())):
                    continue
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


def _is_heading(word: str, cells: list[str]) -> bool:
    """Recognise word2vec's line of sizes, and a line of a banner such as RNNLG's."""
    is_banner = word.startswith("#") and not (len(cells) > 1 and all(map(_is_number, cells)))
    return is_banner or (word.isdigit() and len(cells) == 1 and cells[0].isdigit())


def _is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False


def _vector(place: str, cells: list[str], size: int) -> list[float]:
    if len(cells) != size or not all(map(_is_number, cells)):
        raise CorpusError(f"{place}: the word must be followed by {size} numbers, as the first is.")
    return [*map(float, cells)]
