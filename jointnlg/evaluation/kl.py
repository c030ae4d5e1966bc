"""Kullback-Leibler divergence from people's patterns, at a sample size that the corpus sets."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jointnlg.corpora.tables import Key

SMOOTHING = 0.1
SPLITS = 200
FEWEST, MOST = 10, 50  # instructions of a type in a sample

Bits = NDArray[np.float64]


def symmetric_kl(one: ArrayLike, other: ArrayLike, smoothing: float = SMOOTHING) -> Bits:
    """Return the mean of both directions, in bits, from counts of the same items in each row.

    ``smoothing`` is added to the count of every item that occurs in either sample.
    """
    counts = np.array([one, other], dtype=float)
    occurs = counts.any(axis=0)
    counts += smoothing * occurs
    p, q = shares = counts / counts.sum(axis=-1, keepdims=True)
    log_p, log_q = np.log2(np.where(occurs, shares, 1))
    bits: Bits = ((p - q) * (log_p - log_q)).sum(axis=-1) / 2
    return bits


class Reference:
    """Samples of what two halves of some speakers say, for many ways to halve the speakers.

    The speakers alone decide which types are scored and how large a sample is. So every system
    meets the same samples, and people's own divergence is the same beside each.

    Attributes:
        types: Those of which the smaller half usually has ``FEWEST`` instructions.
        size: As many as it usually has of the rarest of them, and at most ``MOST``.
        human: The divergence between the halves, by type and split.
    """

    def __init__(self, speakers: Sequence[Counter[Key]], types: Iterable[str]) -> None:
        random, everyone = np.random.default_rng(0), np.tile(range(len(speakers)), (SPLITS, 1))
        is_first = random.permuted(everyone, axis=1) < len(speakers) // 2
        said = sorted({key for each in speakers for key in each})
        self._keys = {kind: [key for key in said if key[0] == kind] for kind in types}
        halves, smaller = {}, {}
        for kind, keys in self._keys.items():
            counts = np.array([[each[key] for key in keys] for each in speakers], dtype=float)
            halves[kind] = (np.array([is_first, ~is_first]) @ counts).astype(np.int64)
            smaller[kind] = halves[kind].sum(axis=2).min(axis=0)
        usual = {kind: int(np.median(each)) for kind, each in smaller.items()}
        self.types = [kind for kind, count in usual.items() if count >= FEWEST]
        self.size = min([MOST, *(usual[kind] for kind in self.types)]) if self.types else 0
        self._full = {kind: smaller[kind] >= self.size for kind in self.types}
        self._samples = {}
        for kind in self.types:
            self._samples[kind] = np.array(
                [
                    [
                        random.multivariate_hypergeometric(row, self.size, method="count")
                        for row in half
                    ]
                    for half in halves[kind][:, self._full[kind]]
                ]
            )
        self.human = np.array(
            [self._filled(k, symmetric_kl(*self._samples[k])) for k in self.types]
        )

    def divergences(self, system: Counter[Key], seed: int) -> Bits:
        """Return the system's mean divergence from the two halves, by type and split."""
        random = np.random.default_rng([seed, 1])
        return np.array([self._divergences(system, kind, random) for kind in self.types])

    def _divergences(self, system: Counter[Key], kind: str, random: np.random.Generator) -> Bits:
        """A system gains nothing by avoiding a type.

        If it has less than a sample, what it has is drawn with replacement. If it has nothing, it
        counts as always saying one pattern that no person says.
        """
        keys, people = self._keys[kind], self._samples[kind]
        own = sorted({key for key in system if key[0] == kind}.difference(keys))
        said = np.array([*(system[key] for key in (*keys, *own)), 0])
        said[-1], splits = not said.any(), people.shape[1]
        if said.sum() >= self.size:
            samples = random.multivariate_hypergeometric(said, self.size, splits, method="count")
        else:
            samples = random.multinomial(self.size, said / said.sum(), splits)
        halves = np.pad(people, ((0, 0), (0, 0), (0, len(own) + 1)))
        return self._filled(kind, np.mean([symmetric_kl(samples, half) for half in halves], axis=0))

    def _filled(self, kind: str, found: Bits) -> Bits:
        """Give the mean of the other splits to those in which a half has too few of the type."""
        every = np.full(len(self._full[kind]), found.mean())
        every[self._full[kind]] = found
        return every
