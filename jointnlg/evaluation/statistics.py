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


def _t_test(sample: NDArray[np.float64], alternative: str) -> tuple[float, float]:
    """Return t and p against a mean of 0. Values that are all 0 give a t of 0, and not NaN."""
    if not sample.any():
        return 0.0, 1.0 if alternative == "two-sided" else 0.5
    with np.errstate(divide="ignore"):
        t, p, _ = DescrStatsW(sample).ttest_mean(0, alternative)
    return float(t), float(p)


def paired_test(one: ArrayLike, other: ArrayLike) -> PairedTest:
    """Return Student's paired t-test of ``one - other``."""
    differences = np.subtract(one, other, dtype=float)
    if len(differences) < 2:
        return PairedTest(estimate(differences), None, None)
    t, p = _t_test(differences, "two-sided")
    r = 1.0 if math.isinf(t) else math.sqrt(t**2 / (t**2 + len(differences) - 1))
    return PairedTest(estimate(differences), p, r)


def p_above(values: ArrayLike, bound: float) -> float:
    """Return the one-sided p for a mean above the bound. One value is no evidence, and gives 1."""
    sample = np.asarray(values, dtype=float) - bound
    return _t_test(sample, "larger")[1] if len(sample) > 1 else 1.0


def holm(ps: Sequence[float]) -> list[float]:
    """Return the p-values under Holm's correction for multiple comparisons, in the order given."""
    return multipletests(ps, method="holm")[1].tolist() if len(ps) > 1 else list(ps)


def band(curves: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the low and high ends of Student's t interval at each point, given a curve a seed."""
    ends = DescrStatsW(curves.reshape(len(curves), -1)).tconfint_mean(1 - CONFIDENCE)
    return np.reshape(ends, (2, *curves.shape[1:]))
