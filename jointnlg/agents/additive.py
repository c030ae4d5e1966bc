"""Values that are sums over a few small tables, learnt by a Kalman filter for each weight.

One table over all of a subtask's variables has more states than training ever meets. Here each
*group* of variables has a row of weights for each of its states, and an action is described by
*features*. Its value is the sum of the state's rows, times its features. So what is learnt in one
state carries over to all that share a row with it. This module knows nothing of navigation.
"""

import binascii
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointnlg.core.validation import DamageError, expect

Numbers = NDArray[np.float32]
Rows = NDArray[np.intp]
RowKey = tuple[int, ...]  # a group's number, and the values of its variables


class Group(NamedTuple):
    places: tuple[int, ...]  # of its variables in the state
    variance: Numbers  # of its weights before any data, by target and feature; the noise's is 1


class AdditiveTable:
    """Predicts several targets at once. Each array is indexed by row, target and feature."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self.groups, self.keys = groups, dict[RowKey, int]()
        self._rows: dict[tuple[int, ...], Rows] = {}  # by state
        self._numbers = np.zeros((3, 1, *groups[0].variance.shape), np.float32)
        # The filter's estimates move with every dialogue. Their running average is what acts.
        self.estimate, self.variance, self.average = self._numbers

    def rows(self, state: tuple[int, ...], add: bool) -> Rows:
        """Return the state's rows. One that has never been met is added, or else left out."""
        found = self._rows.get(state)
        if found is None:
            keys = [(n, *[state[at] for at in g.places]) for n, g in enumerate(self.groups)]
            found = np.array([self._row(k) for k in keys if add or k in self.keys], np.intp)
            if len(found) == len(keys):
                self._rows[state] = found
        return found

    def _row(self, key: RowKey) -> int:
        if key not in self.keys:
            row = self.keys[key] = len(self.keys)
            if row == len(self.estimate):
                self._numbers = np.concatenate([self._numbers, np.zeros_like(self._numbers)], 1)
                self.estimate, self.variance, self.average = self._numbers
            self.variance[row] = self.groups[key[0]].variance
        return self.keys[key]

    def move_average(self, step: float) -> None:
        self.average += step * (self.estimate - self.average)

    def forget(self, kept: float) -> None:
        """Keep only this share of the evidence, so that newer dialogues count for more."""
        if used := len(self.keys):
            first, now = np.array([self.groups[k[0]].variance for k in self.keys]), self.variance
            now[:used] *= first / np.maximum(kept * first + (1 - kept) * now[:used], 1e-12)

    def numbers(self) -> str:
        """Return the three arrays as text: little-endian 32-bit floats, deflated, in base 64."""
        used = self._numbers[:, : len(self.keys)].astype("<f4")
        return b64encode(zlib.compress(used.tobytes(), 1)).decode()

    def read(self, text: str, rows: int, features: int) -> Numbers:
        """Return the arrays of a stored table that has so many rows and features."""
        shape = 3, rows, self.estimate.shape[1], features
        size = 4 * int(np.prod(shape))
        try:
            data = zlib.decompressobj().decompress(b64decode(text.encode()), size + 1)
        except (binascii.Error, zlib.error) as error:
            raise DamageError(f"a table's numbers cannot be read: {error}") from None
        expect(len(data) == size, "a table's numbers are incomplete")
        found = np.frombuffer(data, "<f4").reshape(shape)
        expect(np.isfinite(found).all(), "a weight is not finite")
        expect((found[1] >= 0).all(), "a weight's variance is negative")
        return found

    def put(self, key: RowKey, features: Sequence[int], numbers: Numbers) -> None:
        """Set the estimate, variance and average of these features in one row."""
        row = self._row(key)
        self._numbers[:, row][..., features] = numbers


class Term(NamedTuple):
    """One decision's part in a prediction."""

    table: AdditiveTable
    rows: Rows
    features: Numbers


@cache
def _ones(count: int) -> Numbers:
    return np.ones(count, np.float32)


def total(rows: Numbers) -> Numbers:
    """Add rows up. For so few, a product with ones is several times as fast as ``sum``."""
    count, targets, features = rows.shape
    found: Numbers = _ones(count).dot(rows.reshape(count, targets * features))
    return found.reshape(targets, features)


def predict(term: Term) -> Numbers:
    found: Numbers = total(term.table.estimate.take(term.rows, 0)).dot(term.features)
    return found


def regress(terms: Sequence[Term], targets: Numbers) -> Numbers:
    """Move the sum of the terms towards the targets, and return the error before the move.

    Each weight takes a share of the error in proportion to its variance, which then shrinks. This
    is the Kalman filter without the covariances between weights.
    """
    error, spread, taken = targets, _ones(len(targets)), []
    for table, rows, features in terms:
        estimate, variance = table.estimate.take(rows, 0), table.variance.take(rows, 0)
        squares = features * features
        error, spread = error - total(estimate).dot(features), spread + total(variance).dot(squares)
        taken.append((estimate, variance, squares))
    step, shrink = (error / spread)[:, None], (1 / spread)[:, None]
    for (table, rows, features), (estimate, variance, squares) in zip(terms, taken, strict=True):
        estimate += variance * (step * features)
        variance -= variance * variance * (shrink * squares)
        table.estimate[rows], table.variance[rows] = estimate, variance
    return error
