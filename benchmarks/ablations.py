"""The questions that a reviewer would ask. Each study changes one thing at a time.

    python benchmarks/ablations.py [STUDY ...] [--seeds 3] [--out DIR]

With --out, the same command goes on from its finished trials.
"""

import argparse
import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from printing import print_table

from jointnlg.agents.settings import agent_settings
from jointnlg.comparison.conditions import MODES, Condition, condition
from jointnlg.comparison.measures import MEASURES
from jointnlg.comparison.paired_results import Trials, paired
from jointnlg.comparison.report_tables import figure
from jointnlg.comparison.study import TEST_EPISODES, Study
from jointnlg.comparison.workers import workers
from jointnlg.corpora.tables import builtin_tables
from jointnlg.dialogue.reward import FACTORS
from jointnlg.dialogue.settings import env_settings
from jointnlg.language.grammar import builtin_grammar
from jointnlg.metrics.statistics import estimate
from jointnlg.realisers.fitting import realiser_settings
from jointnlg.storage import claim, fresh_folder

# A variant is a realiser's kind, and the settings that it changes by their paths.
Variant = tuple[str, Mapping[str, Any]]

BOTH = ("bn", "hmm")
ASSUMED = {
    "env.follower.familiar": 0.5,
    "env.follower.doubt": 0.5,
    "env.follower.slip_scale": 1,
    "realiser.assumed_wording": 1,
    "env.reward.weight": 8,
    "env.reward.cas_width": 0.2,
    "agent.turn_penalty": 12,
    "agent.contradiction_penalty": 6,
    "agent.leg_worth": 24,
}
WIRINGS = (
    {},
    {"agent.policy": "argmax"},
    {"agent.surface_sees_situation": True},
    {"env.enforce_detail": True},
)
# For each study: the modes that it runs, and its variants.
STUDIES: dict[str, tuple[tuple[str, ...], list[Variant]]] = {
    "temperature": (
        ("joint",),
        [(kind, {"agent.temperature": t}) for kind in BOTH for t in (0.3, 0.75, 1.5, 3, 6, 15)]
        + [("hmm", {"agent.content_temperature": t}) for t in (0.5, 1, 5)],
    ),
    "factors": (
        ("joint",),
        [("hmm", {})]
        + [("hmm", {"env.reward.factors": [f for f in FACTORS if f != cut]}) for cut in FACTORS],
    ),
    "need": (MODES, [("bn", {}), ("bn", {"realiser.parents": ["previous", "given"]})]),
    "wirings": (MODES, [(kind, changes) for changes in WIRINGS for kind in BOTH]),
    "strangers": (MODES, [(kind, {"env.follower.familiar": 0}) for kind in BOTH]),
    "budget": (MODES, [(kind, {"agent.episodes": 9000}) for kind in BOTH]),
    "assumptions": (
        MODES,
        [("hmm", {})]
        + [("hmm", {path: usual * by}) for path, usual in ASSUMED.items() for by in (0.5, 2)],
    ),
}


def describe(changes: Mapping[str, Any]) -> str:
    return (
        ", ".join(f"`{p.rsplit('.')[-1]} = {json.dumps(value)}`" for p, value in changes.items())
        or "defaults"
    )


def build(variant: Variant, mode: str) -> Condition:
    kind, changes = variant
    values: dict[str, Any] = {
        "realiser": {"kind": kind},
        "agent": {},
        "env": {"kind": "navigate-v0"},
    }
    for path, value in changes.items():
        *tables, key = path.split(".")
        place = values
        for table in tables:
            place = place.setdefault(table, {})
        place[key] = value
    realiser, agent = realiser_settings(values["realiser"]), agent_settings(values["agent"], 0)
    return condition("", mode, realiser, agent, env_settings(values["env"]))


def scores(trials: Trials, names: list[str]) -> Iterator[tuple[str, str]]:
    for measure in ("success", "turns", "kl_ratio"):
        heading, digits, *_ = MEASURES[measure]
        yield heading, f"{paired(trials, measure, names[0]).mean():.{digits}f}"
    if len(names) == 2:
        joint, other = paired(trials, "reward", *names)
        yield "Reward", f"{joint.mean():.1f}"
        yield "Turns, isolated", f"{paired(trials, 'turns', names[1]).mean():.2f}"
        loss = estimate(100 * (other - joint) / abs(joint.mean()))
        yield "Reward, isolated (%)", figure(*loss, 1, "+")


def factor_means(trials: Trials, name: str, default: str) -> Iterator[tuple[str, str]]:
    """Each factor's mean under the default, and the change in it elsewhere."""
    factors = {n: {seed: t["factors"] for seed, t in trials[n].items()} for n in (name, default)}
    for factor in FACTORS:
        ours, usual = paired(factors, factor, name, default)
        change = figure(*estimate(ours - usual), 3, "+")
        yield f"Mean {factor}", f"{usual.mean():.3f}" if name == default else change


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of {', '.join(STUDIES)}; by default all")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    if unknown := set(arguments.studies) - set(STUDIES):
        parser.error(f"unknown study {unknown.pop()}")
    chosen = {name: STUDIES[name] for name in arguments.studies or STUDIES}
    distinct: dict[str, Condition] = {}  # studies share their defaults

    def name_of(variant: Variant, mode: str) -> str:
        built = build(variant, mode)
        return distinct.setdefault(
            built.model_dump_json(), built.changed(label=str(len(distinct)))
        ).name

    names = {
        study: [[name_of(variant, mode) for mode in modes] for variant in variants]
        for study, (modes, variants) in chosen.items()
    }
    folder = arguments.out or fresh_folder("ablations")
    with claim(folder), workers(None, None) as spread:
        study = Study.of(
            "sweep", list(distinct.values()), builtin_tables(), builtin_grammar(0), TEST_EPISODES
        )
        trials, failures = study.run(
            [arguments.seeds] * len(distinct), folder, spread, progress=True
        )
    if failures:
        sys.exit(f"trials failed: {failures}")
    for title, (modes, variants) in chosen.items():
        rows = [
            {"Realiser": kind, "Change": describe(changes)}
            | dict(scores(trials, each))
            | dict(factor_means(trials, each[0], names[title][0][0]) if title == "factors" else ())
            for (kind, changes), each in zip(variants, names[title], strict=True)
        ]
        caption = f"{title}: {' against '.join(modes)}, {arguments.seeds} seeds"
        print_table(caption, list(rows[0]), [list(row.values()) for row in rows])


if __name__ == "__main__":
    main()
