"""A gap between two conditions, and the tests of whether it lies in a range.

Every claim and every finding is such a range. So is the control that could remove it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointnlg.comparison.measures import MEASURES
from jointnlg.comparison.paired_results import Trials, paired, scored
from jointnlg.core.storage import Json
from jointnlg.evaluation.statistics import estimate, holm, p_above

ALPHA = 0.05
PEOPLE = "people"  # as the other side of a gap in naturalness
INSIDE, OUTSIDE, UNDECIDED = "inside", "outside", "undecided"
# What a control does to a verdict.
PASSED, REMOVED, INCONCLUSIVE, WITHHELD = "passed", "removed", "inconclusive", "withheld"
_CHANCE = 0.5  # the AUC of people against people


class Gap(NamedTuple):
    """One condition's measure less another's, in per cent of the other's mean, and its range."""

    measure: str
    one: str
    other: str
    low: float = -math.inf
    high: float = math.inf

    def describe(self) -> str:
        return f"{self.measure}: {self.one} against {self.other}"

    def describe_range(self) -> str:
        if math.isinf(self.high):
            return f"above {self.low:+g}%"
        return f"below {self.high:+g}%" if math.isinf(self.low) else f"within \u00b1{self.high:g}%"


def evidence(values: NDArray[np.float64], low: float, high: float) -> tuple[float, float]:
    """Return the p-values for a mean inside the range, and for one outside it."""
    sides = [(s * values, s * bound) for s, bound in ((1, low), (-1, high)) if math.isfinite(bound)]
    inside = max(p_above(each, bound) for each, bound in sides)
    outside = min(p_above(-each, -bound) for each, bound in sides)
    return inside, min(len(sides) * outside, 1.0)


def _sides(gap: Gap, trials: Trials) -> NDArray[np.float64]:
    """Return the two sides' values, paired by seed. People's KL ratio is ``people_ratio``."""
    if gap.other != PEOPLE:
        return paired(trials, gap.measure, gap.one, gap.other)
    own = trials.get(gap.one, {})
    marks = dict.fromkeys(own, _CHANCE) if gap.measure == "auc" else scored(own, "people_ratio")
    people = {seed: {gap.measure: mark} for seed, mark in marks.items()}
    return paired({gap.one: own, PEOPLE: people}, gap.measure, gap.one, PEOPLE)


def _measured(gap: Gap, trials: Trials) -> Json:
    ours, theirs = _sides(gap, trials)
    base, measure = float(theirs.mean()) if len(theirs) else 0.0, MEASURES[gap.measure]
    values = 100 * (ours - theirs) / abs(base) if base else np.array([])
    possible = (100 * (end - base) / abs(base) for end in (measure.least, measure.most))
    percent, low, high = estimate(values).within(*possible) if base else (None, None, None)
    inside, outside = evidence(values, gap.low, gap.high)
    row = {"seeds": len(values), "percent": percent, "low": low, "high": high}
    row |= {"mean": float(ours.mean()) if base else None, "base": base or None}
    return row | {"p_inside": inside, "p_outside": outside}


def judge_gaps(gaps: Sequence[Gap], trials: Trials) -> list[Json]:
    """Measure each gap, with one-sided p-values under Holm's correction over all of them."""
    rows = [_measured(gap, trials) for gap in gaps]
    for key in ("p_inside", "p_outside"):
        for row, p in zip(rows, holm([row[key] for row in rows]), strict=True):
            row[key] = p
    return [
        {"figure": gap.describe(), "range": gap.describe_range()} | row
        for gap, row in zip(gaps, rows, strict=True)
    ]


def place(row: Json) -> str:
    """Say whether the tests put a judged gap inside its range, outside it, or neither."""
    return INSIDE if row["p_inside"] < ALPHA else OUTSIDE if row["p_outside"] < ALPHA else UNDECIDED


def judge_control(control: Gap | None, trials: Trials, wanted: str | None) -> Json:
    """Return a control's figures, and under ``control`` what it does to a verdict.

    A control can only take a verdict away, so its test needs no correction.

    Args:
        control: The gap that is left under the control, if the verdict has one.
        trials: The finished trials.
        wanted: The place in which that gap must lie, or None if there is no verdict to test.
    """
    keys = ("figure", "range", "seeds", "percent", "low", "high", "mean", "base")
    row, outcome = judge_gaps([control], trials)[0] if control else dict.fromkeys(keys), None
    if control and wanted:
        outcomes = {wanted: PASSED, UNDECIDED: INCONCLUSIVE if row["seeds"] else WITHHELD}
        outcome = outcomes.get(place(row), REMOVED)
    return {"control": outcome} | {f"control_{key}": row[key] for key in keys}
