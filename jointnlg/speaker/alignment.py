"""The constituent alignment score (CAS): the balance of repetition and variation."""

import math
from collections.abc import Container, Sequence


def repeated_share(words: Sequence[str], recent: Container[str]) -> float:
    return sum(map(recent.__contains__, words)) / len(words)


def cas(share: float, peak: float, width: float) -> float:
    """Return a bell curve over the share of repeated words, with a top of 1."""
    return math.exp(-(((share - peak) / width) ** 2) / 2)
