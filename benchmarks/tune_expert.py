"""Chooses the options of the expert's rules, by coordinate ascent on the reward in training worlds.

python benchmarks/tune_expert.py [--env treasure-hunt] [--dialogues 600] [--passes 1]

It prints the rules that it would change. Each option is tried on the same dialogues, under the BN
and the HMM in turn. Hunts vary so much that a smaller gain than two standard errors is mostly luck.
"""

import argparse
from collections.abc import Iterator
from itertools import islice, permutations
from statistics import fmean

from scipy.stats import sem

from jointnlg.agents.episodes import play
from jointnlg.agents.expert import Expert
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.language.grammar import CONTENTS

SEED = 1000  # no reported figure uses it
BATCH = 100
_HIGH = ("destination", "direction", "path", "stop")
_REPAIRS = ["navigate", "repeat paraphrase", "paraphrase", "switch paraphrase"]
_CHOICES = {
    "first failure": _REPAIRS,
    "later failure": _REPAIRS,
    "count": ["1", "2", "3"],
    "join": ["and then", "and sentence", "then and", "sentence", "sentence then"],
    "level": ["high", "low"],
    "synonyms": ["give the same detail", "mean the same"],
    "weight": ["0", "0.25", "0.5", "1", "2"],
    "verb after a failure": ["likeliest", "other"],
    "verb": ["likeliest", "same", "other", "balanced"],
    "type for a step": [
        " ".join(p) for p in permutations(("direction", "orientation", "straight"))
    ],
}


def options(rule: str, now: str) -> list[str]:
    """List a rule's options. In an order of preference, each choice is moved to the front."""
    for start, found in _CHOICES.items():
        if rule.startswith(start):
            return found
    names = _HIGH if rule.startswith("type") else CONTENTS
    return [" ".join(dict.fromkeys([name, *now.split()])) for name in names]


def better(tried: Iterator[float], best: list[float]) -> list[float] | None:
    """Return the rewards tried if they gain two standard errors. Give up early on a clear loss."""
    found: list[float] = []
    while batch := list(islice(tried, BATCH)):
        found += batch
        gains = [ours - theirs for ours, theirs in zip(found, best, strict=False)]
        if fmean(gains) + sem(gains) / 2 <= 0:
            return None
    return found if fmean(gains) > 2 * sem(gains) else None


def tune(envs: list[NavigateEnv], familiar: bool, dialogues: int, passes: int) -> None:
    rules = dict(Expert(envs[0].vocabulary).rules["yes" if familiar else "no"])

    def rewards(tried: dict[str, str]) -> Iterator[float]:
        experts = [(env, Expert(env.vocabulary, tried)) for env in envs]
        for n in range(dialogues):
            yield play(*experts[n % 2], SEED, "train", n, familiar=familiar).outcome.reward

    best = list(rewards(rules))
    print(f"{'familiars' if familiar else 'strangers'}: {fmean(best):.1f}", flush=True)
    for rule in list(rules) * passes:
        for option in options(rule, rules[rule]):
            if option != rules[rule] and (found := better(rewards(rules | {rule: option}), best)):
                rules[rule], best = option, found
                print(f"  {rule}: {option} -> {fmean(best):.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", default="navigate")
    parser.add_argument("--dialogues", type=int, default=600)
    parser.add_argument("--passes", type=int, default=1)
    given = parser.parse_args()
    envs = [NavigateEnv(realiser, given.env) for realiser in ("bn", "hmm")]
    for familiar in (False, True):
        tune(envs, familiar, given.dialogues, given.passes)


if __name__ == "__main__":
    main()
