"""Draws that equal those of ``random.Random``, at about a third of the cost."""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate
from random import Random


def below(rng: Random, limit: int) -> int:
    """As ``rng.randrange(limit)``, for a limit above 0."""
    bits = limit.bit_length()
    while (drawn := rng.getrandbits(bits)) >= limit:
        pass
    return drawn


def weighted(rng: Random, weights: Iterable[float]) -> int:
    """The index that ``rng.choices`` would pick."""
    totals = list(accumulate(weights))
    return bisect(totals, rng.random() * totals[-1], 0, len(totals) - 1)
