"""Kullback-Leibler divergence between two samples."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr

SMOOTHING = 0.1


def symmetric_kl(one: ArrayLike, other: ArrayLike, smoothing: float = SMOOTHING) -> float:
    """Return the mean of both directions, in bits, from counts of the same items.

    ``smoothing`` is added to the count of every item that occurs in either sample.
    """
    counts = np.array([one, other], dtype=float)
    counts = counts[:, counts.any(axis=0)] + smoothing
    p, q = counts / counts.sum(axis=1, keepdims=True)
    return float((rel_entr(p, q).sum() + rel_entr(q, p).sum()) / 2 / np.log(2))
