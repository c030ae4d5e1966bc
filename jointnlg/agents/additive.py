"""Linear regression with very many weights, few of which bear on any one case.

Each weight has its own Kalman filter: an estimate, and a variance that says how unsure that is.
Several targets are predicted at once. This module knows nothing of navigation.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float32]
Places = NDArray[np.intp]


class Term(NamedTuple):
    """A part of a prediction: some weights, and the feature that each is multiplied by."""

    places: Places
    features: Numbers


class Weights:
    """All of a learner's weights. Each array has a row for a weight and a column for a target.

    The filter's estimates move with every case, so it is their running average that acts.
    """

    def __init__(self, targets: int) -> None:
        self.used, self.numbers = 0, np.zeros((3, 1, targets), np.float32)
        self.estimate, self.variance, self.average = self.numbers

    def add(self, variance: Numbers) -> int:
        """Add weights of 0 with these variances, and return the place of the first."""
        first, self.used = self.used, self.used + len(variance)
        if self.used > len(self.estimate):
            spare = len(variance) + self.used // 4
            self.numbers = np.pad(self.numbers, ((0, 0), (0, spare), (0, 0)))
            self.estimate, self.variance, self.average = self.numbers
        self.variance[first : self.used] = variance
        return first

    def move_average(self, step: float) -> None:
        self.average += step * (self.estimate - self.average)

    def regress(self, terms: Sequence[Term], targets: Numbers) -> None:
        """Move the sum of the terms towards the targets.

        Each weight takes a share of the error in proportion to its variance, which then shrinks.
        This is the Kalman filter without covariances, for targets whose own variance is 1.
        """
        if not terms:
            return
        places, features = map(np.concatenate, zip(*terms, strict=True))
        bears = features.nonzero()[0]
        places, features = places.take(bears), features.take(bears)
        estimate, variance = self.estimate.take(places, 0), self.variance.take(places, 0)
        error = targets - features.dot(estimate)
        covariance = variance * features[:, None]
        gain = covariance / (1 + features.dot(covariance))
        self.estimate[places] = estimate + gain * error
        self.variance[places] = variance - gain * covariance
