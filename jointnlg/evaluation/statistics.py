"""Statistics with the seed as the unit: each function takes one value for each seed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import DescrStatsW

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    low: float | None  # one value gives no interval
    high: float | None

    def within(self, least: float, most: float) -> "Estimate":
        """Cut off what the true mean cannot be, which leaves the interval's coverage as it is."""
        if self.low is None or self.high is None:
            return self
        return Estimate(self.mean, float(max(self.low, least)), float(min(self.high, most)))

    def text(self, digits: int, sign: str = "", unit: str = "") -> str:
        """Write the mean, and its interval in brackets if that has any width."""
        mean, low, high = (None if x is None else f"{x:{sign}z.{digits}f}{unit}" for x in self)
        return f"{mean} ({low} to {high})" if low != high else f"{mean}"


class PairedTest(NamedTuple):
    difference: Estimate
    p: float | None  # two-sided
    r: float | None  # the effect size sqrt(t^2 / (t^2 + df))


def estimate(values: ArrayLike) -> Estimate:
    """Return the mean, with Student's t interval."""
    sample = np.asarray(values, dtype=float)
    bounds = DescrStatsW(sample).tconfint_mean(1 - CONFIDENCE) if len(sample) > 1 else ()
    low, high = [float(each) for each in bounds] or (None, None)
    return Estimate(float(sample.mean()), low, high)


def paired_test(one: ArrayLike, other: ArrayLike) -> PairedTest:
    """Return Student's paired t-test of ``one - other``."""
    differences = np.subtract(one, other, dtype=float)
    if len(differences) < 2:
        return PairedTest(estimate(differences), None, None)
    with np.errstate(divide="ignore"):  # Differences that are all 0 would give NaN.
        t, p, _ = DescrStatsW(differences).ttest_mean() if differences.any() else (0, 1, 0)
    r = 1.0 if math.isinf(t) else math.sqrt(t**2 / (t**2 + len(differences) - 1))
    return PairedTest(estimate(differences), float(p), r)


def holm(ps: Sequence[float]) -> list[float]:
    """Return the p-values under Holm's correction for multiple comparisons, in the order given."""
    return multipletests(ps, method="holm")[1].tolist() if len(ps) > 1 else list(ps)


def band(curves: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the low and high ends of Student's t interval at each point, given a curve a seed."""
    ends = DescrStatsW(curves.reshape(len(curves), -1)).tconfint_mean(1 - CONFIDENCE)
    return np.reshape(ends, (2, *curves.shape[1:]))
