"""A gap between two conditions, and the one test of whether it lies within its bounds.

The test is the gap's 95% interval over the seeds. So what a reader sees is what decided.
"""

import math
from statistics import fmean
from typing import NamedTuple

from jointnlg.comparison.measures import MEASURES
from jointnlg.comparison.paired_results import Trials, paired, scored
from jointnlg.core.storage import Json
from jointnlg.evaluation.statistics import Estimate, estimate

INSIDE, OUTSIDE, UNDECIDED, NOT_RUN = "inside", "outside", "undecided", "not run"


class Gap(NamedTuple):
    """One condition's measure less another's, with bounds in per cent."""

    measure: str
    one: str
    other: str
    low: float = -math.inf
    high: float = math.inf


class Measured(NamedTuple):
    """A gap as the trials have it, in the units of its measure."""

    gap: Gap
    seeds: int = 0
    mean: float = math.nan
    base: float = math.nan  # the other condition's mean
    whole: float = 0.0  # what counts as 100%
    difference: Estimate = Estimate(math.nan, None, None)

    @property
    def place(self) -> str:
        """Where the whole interval lies."""
        _, low, high = self.percent
        if low is None or high is None:
            return UNDECIDED if self.seeds else NOT_RUN
        if self.gap.low < low and high < self.gap.high:
            return INSIDE
        return OUTSIDE if high <= self.gap.low or self.gap.high <= low else UNDECIDED

    @property
    def percent(self) -> list[float | None]:
        return [
            100 * x / self.whole if self.whole and x is not None else None for x in self.difference
        ]

    def to_json(self) -> Json:
        gap = self.gap
        return {
            "figure": f"{gap.measure}: {gap.one} against {gap.other}",
            "range": f"from {gap.low:g}% to {gap.high:g}%",
            "seeds": self.seeds,
            **dict(zip(("percent", "low", "high"), self.percent, strict=True)),
            "mean": self.mean if self.seeds else None,
            "base": self.base if self.seeds else None,
        }


def measured(gap: Gap, trials: Trials) -> Measured:
    """Pair the two conditions by seed. A per cent is of the other condition's mean.

    But a stranger's reward is earnings less costs of about the same size, and so lies near 0.
    A per cent of reward is therefore of the costs, of which the paper's rewards mostly consist.
    """
    ours, theirs = paired(trials, gap.measure, gap.one, gap.other)
    if not len(ours):
        return Measured(gap)
    base, measure = float(theirs.mean()), MEASURES[gap.measure]
    costs = scored(trials[gap.other], "cost").values() if gap.measure == "reward" else ()
    whole = fmean(costs) if any(costs) else abs(base)
    difference = estimate(ours - theirs).within(measure.least - base, measure.most - base)
    return Measured(gap, len(ours), float(ours.mean()), base, whole, difference)
