"""Statistics with the seed as the unit: each function takes one value for each seed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    low: float | None  # one value gives no interval
    high: float | None


class PairedTest(NamedTuple):
    difference: Estimate
    p: float | None  # two-sided
    r: float | None  # the effect size sqrt(t^2 / (t^2 + df))


def estimate(values: ArrayLike) -> Estimate:
    """The mean, with Student's t interval."""
    sample = np.asarray(values, dtype=float)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Estimate(mean, None, None)
    half = float(
        stats.t.ppf((1 + CONFIDENCE) / 2, len(sample) - 1) * sample.std(ddof=1)
    ) / math.sqrt(len(sample))
    return Estimate(mean, mean - half, mean + half)


def _t(sample: NDArray[np.float64]) -> float:
    """Against a mean of 0. Values that are all alike give 0 or infinity, not NaN."""
    mean, error = float(sample.mean()), float(sample.std(ddof=1)) / math.sqrt(len(sample))
    return mean / error if error else math.copysign(math.inf, mean) if mean else 0.0


def paired_test(one: ArrayLike, other: ArrayLike) -> PairedTest:
    """Student's paired t-test of ``one - other``."""
    differences = np.subtract(one, other, dtype=float)
    freedom = len(differences) - 1
    if not freedom:
        return PairedTest(estimate(differences), None, None)
    t = _t(differences)
    r = 1.0 if math.isinf(t) else math.sqrt(t**2 / (t**2 + freedom))
    return PairedTest(estimate(differences), float(2 * stats.t.sf(abs(t), freedom)), r)


def p_above(values: ArrayLike, bound: float) -> float:
    """One-sided p for a mean above the bound. With one value there is no evidence, so it is 1."""
    sample = np.asarray(values, dtype=float) - bound
    return float(stats.t.sf(_t(sample), len(sample) - 1)) if len(sample) > 1 else 1.0


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's step-down correction for multiple comparisons, in the order given."""
    corrected, highest = [0.0] * len(ps), 0.0
    for rank, index in enumerate(np.argsort(ps, kind="stable")):
        highest = corrected[index] = max(highest, min((len(ps) - rank) * ps[index], 1.0))
    return corrected


def bootstrap_band(
    curves: NDArray[np.float64], rng: np.random.Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The percentile interval of the mean curve, from a row for each seed."""
    means = curves[rng.integers(len(curves), size=(2000, len(curves)))].mean(axis=1)
    low, high = np.quantile(means, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
    return low, high
