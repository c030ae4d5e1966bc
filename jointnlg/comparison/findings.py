"""The questions that a comparison answers. Each has one gap, at most one control, one answer."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from jointnlg.comparison import controls
from jointnlg.comparison.conditions import EXPERT, MATCHED, MODES
from jointnlg.comparison.gaps import INSIDE, NOT_RUN, OUTSIDE, UNDECIDED, Gap, Measured, measured
from jointnlg.comparison.measures import MEASURES
from jointnlg.comparison.paired_results import Trials, learning_curve
from jointnlg.comparison.plans import Entry
from jointnlg.core.storage import Json
from jointnlg.dialogue.reward import FACTORS

HOLDS, FAILS = "holds", "does not hold"
PASSED, REMOVED, INCONCLUSIVE, WITHHELD = "passed", "removed", "inconclusive", "withheld"
_CONTROL = {INSIDE: PASSED, OUTSIDE: REMOVED, UNDECIDED: INCONCLUSIVE, NOT_RUN: WITHHELD}
_ANSWERS = {
    HOLDS: "Yes",
    FAILS: "No",
    REMOVED: "It depends",
    INCONCLUSIVE: "Unclear",
    WITHHELD: "Not checked",
}


class Question(NamedTuple):
    """A question, and the words for its gap's two means and for its control."""

    text: str
    means: str
    control: str = ""


ISOLATION = Question(
    "Is joint learning better than isolated learning?",
    "Joint earns {} and isolated {}",
    "the isolated learner's wording is told who the follower is and what is ambiguous",
)
GREEDY = Question(
    "Is learnt wording better than always the likeliest words (greedy)?",
    "Joint earns {} and greedy {}",
    "greedy gets the opposite assumption on whether it helps to repeat unclear words",
)
SCRIPT = Question("Is learning better than our best script?", "Joint earns {} and the script {}")
UNNATURAL = Question(
    "Is the learnt wording less natural than people's?",
    "Its KL distance from people is {}, and other people's is {}",
)
SETTLED = Question(
    "Had training settled?",
    "The learners earn {} at the end, and {} before the last quarter of training",
)
LEVEL = Question("Do the two realisers satisfy followers equally?", "Satisfaction is {} and {}")
ALIKE = Question("Are the two realisers equally natural?", "Their KL distances are {} and {}")
_BLIND = Question(
    "Does wording gain from seeing what content and plan decided?",
    "The learner earns {} if it sees that, and {} if not",
)
_TRAINING = Question(
    "Does training make the wording more natural?", "The KL distance is {} after it, and {} before"
)
_MATCHING = Question(
    "Is the matched learner harder to tell from people?", "Its AUC is {}, and the joint one's {}"
)
_PRODUCT = Question(
    "Does the paper's reward teach anything?",
    "A learner needs {} turns with it, and {} if it only pays for its decisions",
)
_FACTORS = {
    factor: Question(f"Does rewarding {name} raise it?", "It is {} if rewarded, and {} if not")
    for factor in FACTORS
    for name in [MEASURES[factor].heading.lower()]
}


class Finding(NamedTuple):
    """A question's evidence under one realiser, or under two if it compares them."""

    question: Question
    realiser: str
    found: Measured
    check: Measured | None = None  # the same gap under its control

    @property
    def control(self) -> str | None:
        """What the control does to a yes. It has no say in another answer."""
        return _CONTROL[self.check.place] if self.check and self.found.place == INSIDE else None

    @property
    def verdict(self) -> str:
        if self.control and self.control != PASSED:
            return self.control
        verdicts = {INSIDE: HOLDS, OUTSIDE: FAILS, UNDECIDED: INCONCLUSIVE, NOT_RUN: WITHHELD}
        return verdicts[self.found.place]

    @property
    def answer(self) -> str:
        return "One seed cannot tell" if self.found.seeds == 1 else _ANSWERS[self.verdict]

    @property
    def evidence(self) -> str:
        """The figures behind the answer, in sentences."""
        found, digits = self.found, MEASURES[self.found.gap.measure].digits
        means = self.question.means.format(*(f"{x:.{digits}f}" for x in (found.mean, found.base)))
        low, high = (f"{x * found.whole / 100:.{digits}f}" for x in (found.gap.low, found.gap.high))
        if math.isinf(found.gap.high):
            needed = f"above {low}"
        else:
            needed = f"below {high}" if math.isinf(found.gap.low) else f"between {low} and {high}"
        text = f"{means}. The gap is {_difference(found)}, and a yes needs it {needed}."
        if self.control == WITHHELD:
            return f"{text} The control that could overturn this was not run."
        if self.check and self.control:
            return f"{text} If {self.question.control}, the gap is {_difference(self.check)}."
        return text

    def to_json(self) -> Json:
        row = self.found.to_json()
        check = self.check.to_json() if self.check else dict.fromkeys(row)
        return (
            {"question": self.question.text, "realiser": self.realiser, **row}
            | {"verdict": self.verdict, "control": self.control}
            | {f"control_{key}": value for key, value in check.items()}
        )


def _difference(found: Measured) -> str:
    return found.difference.text(MEASURES[found.gap.measure].digits, "+")


def paper_realisers(conditions: Sequence[Entry]) -> tuple[str, str]:
    """Return the labels of the first BN and the first HMM. One that is missing has none."""
    labels = {each.realiser.kind: each.label for each in reversed(conditions)}
    return labels.get("bn", ""), labels.get("hmm", "")


def _marks(label: str, trials: Trials) -> Trials:
    """Return what some gaps have in place of a condition: people, and two moments of training."""
    joint, isolated = (trials.get(f"{label} {mode}", {}) for mode in MODES)
    marks: dict[str, dict[int, Json]] = {"people": {}, "at the end": {}, "earlier": {}}
    for seed, trial in joint.items():
        if trial.get("people_ratio"):
            marks["people"][seed] = {"kl": trial["people_ratio"] * trial["human_kl"]}
        curves = [learning_curve(each[seed]) for each in (joint, isolated) if seed in each]
        for name, share in (("at the end", 1), ("earlier", 0.75)) if len(curves[0]) > 3 else ():
            nearest = (min(c, key=lambda point: abs(point[0] - share * c[-1][0])) for c in curves)
            marks[name][seed] = {"reward": fmean(r for _, r in nearest), "cost": trial.get("cost")}
    return {f"{label} {name}": own for name, own in marks.items()}


def _findings(label: str, trials: Trials) -> Iterator[Finding]:
    """The bounds of the first two are half of the gains that the paper reports."""
    trials = {**trials, **_marks(label, trials)}

    def gap(measure: str, one: str, other: str, **bounds: float) -> Measured:
        return measured(Gap(measure, f"{label} {one}", f"{label} {other}", **bounds), trials)

    # The controls of isolation lack any pseudo-reward that only a joint learner can earn.
    fair = controls.NO_PENALTY if f"{label} {controls.NO_PENALTY}" in trials else "joint"
    informed = gap("reward", fair, controls.INFORMED, low=2.5)
    yield Finding(ISOLATION, label, gap("reward", "joint", "isolated", low=2.5), informed)
    reheard = gap("reward", "joint", controls.REHEARD, low=3)
    yield Finding(GREEDY, label, gap("reward", "joint", "greedy", low=3), reheard)
    yield Finding(SCRIPT, label, gap("reward", "joint", EXPERT, low=0))
    yield Finding(UNNATURAL, label, gap("kl", "joint", "people", low=0))
    yield Finding(SETTLED, label, gap("reward", "at the end", "earlier", low=-5, high=5))
    yield Finding(_MATCHING, label, gap("auc", MATCHED, "joint", high=0))
    yield Finding(_TRAINING, label, gap("kl", "joint", controls.UNTRAINED, high=0))
    yield Finding(_BLIND, label, gap("reward", fair, controls.BLIND, low=0))
    yield Finding(_PRODUCT, label, gap("turns", "joint", controls.NO_PRODUCT, high=0))
    for factor, question in _FACTORS.items():
        yield Finding(question, label, gap(factor, "joint", controls.without(factor), low=0))


def judge_findings(conditions: Sequence[Entry], trials: Trials) -> list[Finding]:
    """Answer each question under each realiser, and then those that compare the paper's two."""
    each_realiser = (_findings(c.label, trials) for c in conditions if c.mode == "joint")
    findings = [each for alike in zip(*each_realiser, strict=True) for each in alike]
    bn, hmm = paper_realisers(conditions)
    for question, measure, bound in ((LEVEL, "satisfaction", 1), (ALIKE, "kl", 5)):
        gap = Gap(measure, f"{bn} joint", f"{hmm} joint", -bound, bound)
        findings.append(Finding(question, f"{bn} and {hmm}", measured(gap, trials)))
    return findings


def by_question(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    """Group the findings that have any trials behind them."""
    groups: dict[str, list[Finding]] = {}
    for each in findings:
        if each.found.seeds:
            groups.setdefault(each.question.text, []).append(each)
    return groups
