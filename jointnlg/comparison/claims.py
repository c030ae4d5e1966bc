"""The claims of the 2012 paper's section 5, and the rule that judges them."""

from collections.abc import Sequence
from typing import NamedTuple

from jointnlg.comparison.findings import isolation_control
from jointnlg.comparison.gaps import (
    ALPHA,
    INCONCLUSIVE,
    INSIDE,
    OUTSIDE,
    PASSED,
    PEOPLE,
    WITHHELD,
    Gap,
    judge_control,
    judge_gaps,
    place,
)
from jointnlg.comparison.paired_results import Trials, scored
from jointnlg.comparison.plans import Entry
from jointnlg.core.storage import Json

RULE = (
    "Each claim names a range for one figure, which every seed gives once. The claim is reproduced "
    "if one-sided t-tests put the mean inside the range (for two bounds, this is the TOST "
    "equivalence test), not reproduced if they put it outside, and otherwise inconclusive. The "
    f"level is {ALPHA}, with Holm's correction over the claims. The bound for a gain or a loss of "
    "reward is half the size that the paper reports. A loss in isolation counts only if it remains "
    "under its control."
)
_VERDICTS = {INSIDE: "reproduced", OUTSIDE: "not reproduced"}


class Claim(NamedTuple):
    """What the paper says, its own figure, and the range in which ours must lie."""

    text: str
    paper: str
    gap: Gap
    control: Gap | None = None
    controlled: str = INSIDE  # the place of the gap that the control must confirm


def _claims(conditions: Sequence[Entry]) -> list[Claim]:
    """List the claims, which are about the first realiser of each kind."""
    labels: dict[str, str] = {each.realiser.kind: each.label for each in reversed(conditions)}
    taken = {each.label for each in conditions}  # A user's HMM may be in a file called bn.toml.
    bn, hmm = (labels.get(k, f"(no {k})" if k in taken else k) for k in ("bn", "hmm"))
    joint_bn, joint_hmm = f"{bn} joint", f"{hmm} joint"

    def greedy(name: str, label: str) -> Claim:
        gap = Gap("reward", f"{label} joint", f"{label} greedy", 3)
        return Claim(f"Joint {name} beats greedy", "+6%", gap)

    def isolated(text: str, paper: str, label: str, loss: str, **bound: float) -> Claim:
        gap = Gap("reward", f"{label} isolated", f"{label} joint", **bound)
        return Claim(text, paper, gap, isolation_control(gap, label, conditions), loss)

    def people(name: str, paper: str, joint: str) -> Claim:
        gap = Gap("kl_ratio", joint, PEOPLE, 0)
        return Claim(f"The {name} is less natural than people", paper, gap)

    level, alike = (
        Gap(measure, joint_bn, joint_hmm, -bound, bound)
        for measure, bound in (("satisfaction", 1), ("kl_ratio", 5))
    )
    return [
        Claim("Joint BN and joint HMM are level", "under 1%", level),
        greedy("BN", bn),
        greedy("HMM", hmm),
        isolated("The BN loses nothing in isolation", "0%", bn, OUTSIDE, low=-2.5),
        isolated("The HMM loses in isolation", "-5%", hmm, INSIDE, high=-2.5),
        Claim("BN and HMM are equally natural", "+1% (2.83, 2.80)", alike),
        people("BN", "+60% (2.83, 1.77)", joint_bn),
        people("HMM", "+58% (2.80, 1.77)", joint_hmm),
    ]


def judge_claims(conditions: Sequence[Entry], trials: Trials) -> list[Json]:
    """Judge each claim. One that its control does not pass is inconclusive."""
    claims, rows = _claims(conditions), []
    for claim, row in zip(claims, judge_gaps([c.gap for c in claims], trials), strict=True):
        found = place(row)
        control = judge_control(claim.control, trials, found if found == claim.controlled else None)
        own = trials.get(claim.gap.one, {})
        if claim.gap.other == PEOPLE and own and not scored(own, "people_ratio"):
            control["control"] = WITHHELD  # These trials lack the people's mark.
        stands = control["control"] in (None, PASSED)
        verdict = _VERDICTS.get(found, INCONCLUSIVE) if stands else INCONCLUSIVE
        named = {"claim": claim.text, "figure": row["figure"], "paper": claim.paper}
        rows.append(named | row | {"verdict": verdict} | control)
    return rows
