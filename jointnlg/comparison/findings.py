"""What a comparison can find under each realiser, and the controls that could remove it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from jointnlg.comparison import controls
from jointnlg.comparison.conditions import EXPERT, SCRIPTED
from jointnlg.comparison.gaps import (
    ALPHA,
    INCONCLUSIVE,
    INSIDE,
    OUTSIDE,
    PASSED,
    PEOPLE,
    REMOVED,
    WITHHELD,
    Gap,
    judge_control,
    judge_gaps,
    place,
)
from jointnlg.comparison.measures import MEASURES
from jointnlg.comparison.paired_results import Trials
from jointnlg.comparison.plans import Entry
from jointnlg.core.storage import Json

MARGIN = 1.0  # per cent; two conditions that are nearer than this are level
HOLDS, FAILS = "holds", "does not hold"
RULE = (
    "A finding names a range for a gap, in per cent of the second condition's mean. It holds if "
    "one-sided t-tests over the seeds put the gap inside that range, and its control's gap inside "
    "the control's range. It is removed if they put the control's gap outside, and withheld if the "
    f"control was not run. The level is {ALPHA}, with Holm's correction within each question."
)

_PRODUCT = "Does the paper's reward teach anything?"
_JOINT = "Is joint learning better than isolated learning?"
_SCRIPT = "Is learning better than a script?"
_NATURAL = "Is the wording as natural as people's?"
# For each question's first finding: how the two means of its gap, and of its control, are told.
_EVIDENCE = {
    _PRODUCT: ("trained without the product, the policy needs {:.2f} turns and not {:.2f}", ""),
    _JOINT: (
        "the isolated policy earns {:.1f} and the joint one {:.1f}",
        "when its wording is shown the same facts, it earns {:.1f} against {:.1f}",
    ),
    _SCRIPT: (
        "the plain script earns {:.1f} and the joint policy {:.1f}",
        "the expert script earns {:.1f}",
    ),
    _NATURAL: (
        "its KL ratio is {:.2f} where people get {:.2f}",
        "a classifier tells it from them with an AUC of {:.2f}, where {:.1f} is chance",
    ),
}
_ANSWERS = {
    HOLDS: "yes",
    FAILS: "no",
    REMOVED: "not once the control is run",
    INCONCLUSIVE: "these seeds cannot tell",
    WITHHELD: "no answer, since the control was not run",
}


class Finding(NamedTuple):
    question: str
    realiser: str
    text: str
    gap: Gap
    control: Gap | None = None


def _fair_joint(label: str, conditions: Sequence[Entry]) -> str:
    """Name the joint policy that learns from no pseudo-reward which only it can earn."""
    name = f"{label} {controls.NO_PENALTY}"
    return name if any(each.name == name for each in conditions) else f"{label} joint"


def isolation_control(gap: Gap, label: str, conditions: Sequence[Entry]) -> Gap:
    """Return what is left of a gap between the modes when the isolated agent is informed."""
    return gap._replace(one=f"{label} {controls.INFORMED}", other=_fair_joint(label, conditions))


def _findings(joint: Entry, conditions: Sequence[Entry]) -> Iterator[Finding]:
    label = joint.label

    def lower(measure: str, mode: str, other: str = joint.name) -> Gap:
        return Gap(measure, f"{label} {mode}", other, high=-MARGIN)

    def higher(measure: str, mode: str) -> Gap:
        return Gap(measure, f"{label} {mode}", joint.name, low=MARGIN)

    yield Finding(_PRODUCT, label, "The product saves turns", higher("turns", controls.NO_PRODUCT))
    for factor in (each for each in MEASURES if each in joint.env.reward.factors):
        text = f"{MEASURES[factor].heading} falls when it is left out"
        yield Finding(_PRODUCT, label, text, lower(factor, controls.without(factor)))

    loss = lower("reward", "isolated")
    control = isolation_control(loss, label, conditions)
    yield Finding(_JOINT, label, "Joint earns more than isolated", loss, control)
    blind = lower("reward", controls.BLIND, _fair_joint(label, conditions))
    yield Finding(_JOINT, label, "Wording gains from seeing content's decisions", blind)

    plain, expert = lower("reward", SCRIPTED), lower("reward", EXPERT)
    yield Finding(_SCRIPT, label, "Learning earns more than a script", plain, expert)

    # Real people from other buildings get an AUC of up to 0.6, which is 20% above chance.
    near, told = (Gap(m, joint.name, PEOPLE, high=x) for m, x in (("kl_ratio", 5), ("auc", 20)))
    yield Finding(_NATURAL, label, "The wording is as natural as people's", near, told)
    greedy, untrained = higher("kl_ratio", "greedy"), higher("kl_ratio", controls.UNTRAINED)
    yield Finding(_NATURAL, label, "Learning makes the wording more natural", greedy, untrained)


def judge_findings(conditions: Sequence[Entry], trials: Trials) -> list[Json]:
    """Judge every realiser's findings, question by question."""
    found = [f for c in conditions if c.mode == "joint" for f in _findings(c, conditions)]
    found.sort(key=lambda each: list(_EVIDENCE).index(each.question))
    rows = []
    for question, group in groupby(found, attrgetter("question")):
        findings = list(group)
        for each, row in zip(findings, judge_gaps([f.gap for f in findings], trials), strict=True):
            where = place(row)
            control = judge_control(each.control, trials, INSIDE if where == INSIDE else None)
            verdict = {INSIDE: HOLDS, OUTSIDE: FAILS}.get(where, INCONCLUSIVE)
            if not row["seeds"]:
                verdict = WITHHELD
            elif control["control"] not in (None, PASSED):
                verdict = control["control"]
            named = {"question": question, "realiser": each.realiser, "finding": each.text}
            rows.append(named | row | {"verdict": verdict} | control)
    return rows


def answers(findings: Sequence[Json]) -> dict[str, list[str]]:
    """Answer each question in a sentence for each realiser, from its first finding."""
    first: dict[tuple[str, str], Json] = {}
    for row in findings:
        first.setdefault((row["question"], row["realiser"]), row)
    found: dict[str, list[str]] = {}
    for (question, realiser), row in first.items():
        reasons = "; ".join(
            text.format(row[f"{side}mean"], row[f"{side}base"])
            for text, side in zip(_EVIDENCE[question], ("", "control_"), strict=True)
            if row[f"{side}seeds"]
        )
        answer = f"Under {realiser}, {_ANSWERS[row['verdict']]}"
        found.setdefault(question, []).append(f"{answer}: {reasons}." if reasons else f"{answer}.")
    return found
