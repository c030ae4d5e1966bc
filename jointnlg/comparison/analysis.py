"""Turns trials into means with intervals and into paired tests, with the seed as the unit."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product
from statistics import fmean, median

from jointnlg.comparison.claims import judge_claims
from jointnlg.comparison.findings import Finding, by_question, judge_findings
from jointnlg.comparison.measures import BY_FOLLOWER, FOLLOWERS, MEASURES
from jointnlg.comparison.paired_results import Trials, has_strangers, headline, paired, scored
from jointnlg.comparison.plans import Entry
from jointnlg.core.storage import Json
from jointnlg.evaluation.statistics import holm, paired_test

TESTED = ("success", "turns", "satisfaction", "reward", "kl", "unaided", "auc")
RANKED = {"reward": -1, "turns": 1, "success": -1, "unaided": -1, "auc": 1}  # 1 if less is better
SATURATED = 0.97  # A share is saturated when half of the conditions reach this.


def _means(trials: Mapping[int, Json], measures: Iterable[str]) -> Json:
    row: Json = {}
    intervals, nothing = {}, (None, None, None)
    for name in measures:
        values = list(scored(trials, name).values())
        row[name], *intervals[name] = MEASURES[name].estimate(values) if values else nothing
    return row | {"intervals": intervals}


def summary_of(trials: Mapping[int, Json]) -> Json:
    """Return each measure's mean over one condition's trials, with its interval and its values."""
    row = {"seeds": len(trials)} | _means(trials, MEASURES)
    for kind in FOLLOWERS:
        own = {seed: trial[kind] for seed, trial in trials.items() if trial.get(kind)}
        row[kind] = _means(own, BY_FOLLOWER) if own else None
    kept = (*MEASURES, *FOLLOWERS, "signature", "auc_signature")
    by_seed = [{"seed": seed} | {m: trial.get(m) for m in kept} for seed, trial in trials.items()]
    return row | {"by_seed": by_seed}


def rows_of(conditions: Sequence[Entry], trials: Trials) -> list[Json]:
    return [
        {"realiser": each.label, "mode": each.mode, "policy": each.policy}
        | summary_of(trials[each.name])
        for each in conditions
        if trials[each.name]
    ]


def _ranking(conditions: Sequence[Entry], trials: Trials) -> Iterator[Json]:
    """Order each realiser's modes by each measure, the best first, unless it is saturated."""
    for realiser, name in product(dict.fromkeys(each.label for each in conditions), RANKED):
        own = {c.mode: scored(trials[c.name], name) for c in conditions if c.label == realiser}
        if means := {mode: fmean(values.values()) for mode, values in own.items() if values}:
            saturated = MEASURES[name].most == 1 and median(means.values()) >= SATURATED
            order = [] if saturated else sorted(means, key=lambda mode: RANKED[name] * means[mode])
            yield {"realiser": realiser, "measure": name, "saturated": saturated, "order": order}


def _tests(conditions: Sequence[Entry], trials: Trials, findings: Sequence[Finding]) -> list[Json]:
    """Test each joint policy against its realiser's other conditions and other joint policies.

    A gap that a question asks about was chosen beforehand, so its p agrees with the interval that
    answers it. The others are there to explore, and get Holm's correction among themselves.
    """
    tests: list[Json] = []
    for one, other in combinations(conditions, 2):
        alike = one.label == other.label
        if one.mode != "joint" or not (alike or other.mode == "joint"):
            continue
        # Rewards under different realisers are on different scales.
        for measure in (each for each in TESTED if alike or each != "reward"):
            values = paired(trials, measure, one.name, other.name)
            if values.size:
                difference, p, r = paired_test(*values)
                widest = MEASURES[measure].most - MEASURES[measure].least
                mean, low, high = difference.within(-widest, widest)
                tests.append(
                    {
                        "one": one.name,
                        "other": other.name,
                        "measure": measure,
                        "seeds": values.shape[1],
                    }
                    | {"difference": mean, "low": low, "high": high, "r": r, "p": p, "p_holm": p}
                )
    asked = {frozenset(each.found.gap[:3]) for each in findings}
    tested = [
        test
        for test in tests
        if test["p"] is not None and {test["measure"], test["one"], test["other"]} not in asked
    ]
    for test, p in zip(tested, holm([test["p"] for test in tested]), strict=True):
        test["p_holm"] = p
    return tests


def analyse(conditions: Sequence[Entry], trials: Trials) -> Json:
    """Return the tables of results.json. Tests, answers and ranks go by strangers."""
    compared, main = [each for each in conditions if not each.control], headline(trials)
    findings = judge_findings(conditions, main)
    return {
        "headline": "strangers" if has_strangers(trials) else "all",
        "conditions": rows_of(compared, trials),
        "tests": _tests(compared, main, findings),
        "claims": judge_claims(conditions, findings),
        "controls": rows_of([each for each in conditions if each.control], trials),
        "findings": [each.to_json() for each in findings],
        "answers": {
            question: [f"Under {each.realiser}: {each.answer}. {each.evidence}" for each in own]
            for question, own in by_question(findings).items()
        },
        "ranking": list(_ranking(compared, main)),
    }
