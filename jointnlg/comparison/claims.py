"""The claims of the 2012 paper's section 5, and the rule that judges them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointnlg.comparison.conditions import Condition
from jointnlg.comparison.paired_results import Trials, paired
from jointnlg.metrics.statistics import estimate, holm, p_above
from jointnlg.storage import Json

ALPHA = 0.05
RULE = (
    "Each claim names a range for one figure, which every seed gives once. The claim is reproduced "
    "if one-sided t-tests put the mean inside the range (for two bounds, this is the TOST "
    "equivalence test), not reproduced if they put it outside, and otherwise inconclusive. The "
    f"level is {ALPHA}, with Holm's correction over the claims. The bound for a gain or a loss of "
    "reward is half the size that the paper reports."
)


class Claim(NamedTuple):
    """The figure is the first condition's measure over the second's, in per cent of the base."""

    text: str
    paper: str
    measure: str
    one: tuple[str, str]  # the realiser's kind, and the mode
    other: tuple[str, str] | None  # None stands for people, whose KL ratio is 1
    low: float
    high: float


_BN, _HMM, _INF = ("bn", "joint"), ("hmm", "joint"), math.inf
CLAIMS = (
    Claim("Joint BN and joint HMM are level", "under 1%", "satisfaction", _BN, _HMM, -1, 1),
    Claim("Joint BN beats greedy", "+6%", "reward", _BN, ("bn", "greedy"), 3, _INF),
    Claim("Joint HMM beats greedy", "+6%", "reward", _HMM, ("hmm", "greedy"), 3, _INF),
    Claim("The BN loses nothing in isolation", "0%", "reward", ("bn", "isolated"), _BN, -2.5, _INF),
    Claim("The HMM loses in isolation", "-5%", "reward", ("hmm", "isolated"), _HMM, -_INF, -2.5),
    Claim("BN and HMM are equally natural", "+1% (2.83, 2.80)", "kl_ratio", _BN, _HMM, -5, 5),
    Claim(
        "The BN is less natural than people", "+60% (2.83, 1.77)", "kl_ratio", _BN, None, 0, _INF
    ),
    Claim(
        "The HMM is less natural than people", "+58% (2.80, 1.77)", "kl_ratio", _HMM, None, 0, _INF
    ),
)


def _figures(claim: Claim, conditions: Sequence[Condition], trials: Trials) -> NDArray[np.float64]:
    """Return the claim's figure for each seed, from the first realiser of each kind."""
    names: dict[tuple[str, str], str] = {
        (each.realiser.kind, each.mode): each.name for each in reversed(conditions)
    }
    wanted = [names.get(side, "") for side in (claim.one, claim.other) if side]
    values = paired(trials, claim.measure, *wanted)
    base = values[1] if claim.other else np.ones(values.shape[1])
    size = float(abs(base.mean())) if len(base) else 0.0
    return np.asarray(100 * (values[0] - base) / size) if size else np.array([])


def evidence(values: NDArray[np.float64], low: float, high: float) -> tuple[float, float]:
    """Return the p-values for a mean inside the range, and for one outside it."""
    sides = [(s * values, s * bound) for s, bound in ((1, low), (-1, high)) if math.isfinite(bound)]
    inside = max(p_above(each, bound) for each, bound in sides)
    outside = min(p_above(-each, -bound) for each, bound in sides)
    return inside, min(len(sides) * outside, 1.0)


def _range(claim: Claim) -> str:
    if math.isinf(claim.high):
        return f"above {claim.low:+g}%"
    return f"below {claim.high:+g}%" if math.isinf(claim.low) else f"within \u00b1{claim.high:g}%"


def judge_claims(conditions: Sequence[Condition], trials: Trials) -> list[Json]:
    figures = [_figures(claim, conditions, trials) for claim in CLAIMS]
    ps = [evidence(values, c.low, c.high) for c, values in zip(CLAIMS, figures, strict=True)]
    inside, outside = (holm(each) for each in zip(*ps, strict=True))
    rows = []
    for claim, values, p_in, p_out in zip(CLAIMS, figures, inside, outside, strict=True):
        mean, low, high = estimate(values) if len(values) else (None, None, None)
        other = " ".join(claim.other) if claim.other else "people"
        verdict = (
            "reproduced" if p_in < ALPHA else "not reproduced" if p_out < ALPHA else "inconclusive"
        )
        rows.append(
            {
                "claim": claim.text,
                "figure": f"{claim.measure}: {' '.join(claim.one)} against {other}",
                "paper": claim.paper,
                "range": _range(claim),
                "seeds": len(values),
                "percent": mean,
                "low": low,
                "high": high,
                "p_inside": p_in,
                "p_outside": p_out,
                "verdict": verdict,
            }
        )
    return rows
