"""Turns trials into means with intervals and into paired tests, with the seed as the unit."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from jointnlg.comparison.claims import judge_claims
from jointnlg.comparison.conditions import Condition
from jointnlg.comparison.paired_results import Trials, paired
from jointnlg.metrics.statistics import estimate, holm, paired_test
from jointnlg.storage import Json

TESTED = ("success", "turns", "satisfaction", "reward", "kl_ratio")
MEASURES = (*TESTED, "kl_ratio_all", "kl", "human_kl", "words_per_instruction")


def _row(condition: Condition, trials: Mapping[int, Json]) -> Json:
    row: Json = {
        "realiser": condition.label,
        "mode": condition.mode,
        "policy": condition.policy,
        "seeds": len(trials),
    }
    intervals = {}
    for measure in MEASURES:
        values = [trial[measure] for trial in trials.values() if trial[measure] is not None]
        row[measure], low, high = estimate(values) if values else (None, None, None)
        if measure == "success" and low is not None and high is not None:
            low, high = max(low, 0.0), min(high, 1.0)
        intervals[measure] = [low, high]
    by_seed = [
        {"seed": seed} | {m: trial[m] for m in (*MEASURES, "signature")}
        for seed, trial in trials.items()
    ]
    return row | {"intervals": intervals, "by_seed": by_seed}


def _tests(conditions: Sequence[Condition], trials: Trials) -> list[Json]:
    """Test each joint policy against its realiser's other conditions and other joint policies."""
    tests: list[Json] = []
    for one, other in combinations(conditions, 2):
        alike = one.label == other.label
        if one.mode != "joint" or not (alike or other.mode == "joint"):
            continue
        # Rewards under different realisers are on different scales.
        for measure in (each for each in TESTED if alike or each != "reward"):
            values = paired(trials, measure, one.name, other.name)
            if values.size:
                (mean, low, high), p, r = paired_test(*values)
                tests.append(
                    {
                        "one": one.name,
                        "other": other.name,
                        "measure": measure,
                        "seeds": values.shape[1],
                    }
                    | {"difference": mean, "low": low, "high": high, "r": r, "p": p, "p_holm": None}
                )
    tested = [test for test in tests if test["p"] is not None]
    for test, p in zip(tested, holm([test["p"] for test in tested]), strict=True):
        test["p_holm"] = p
    return tests


def analyse(conditions: Sequence[Condition], trials: Trials) -> Json:
    return {
        "conditions": [_row(each, trials[each.name]) for each in conditions if trials[each.name]],
        "tests": _tests(conditions, trials),
        "claims": judge_claims(conditions, trials),
    }
