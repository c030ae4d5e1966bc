"""Takes each device and each group of constants out of the default learner, in turn.

    python benchmarks/ablate_learner.py [NAME ...] [--seeds 2] [--jobs 2]

Each variant trains once for each seed under the BN and the HMM, and is scored in validation worlds.
The table gives its change from the whole learner, ± the standard error over those runs.
"""

import argparse
import gc
from collections.abc import Callable
from contextlib import AbstractContextManager
from multiprocessing import get_context
from statistics import fmean
from typing import Any
from unittest.mock import patch

from printing import print_table
from scipy.stats import sem

from jointnlg.agents import advantages
from jointnlg.agents.effects import Prices
from jointnlg.agents.episodes import held_out_episodes, play, score
from jointnlg.agents.learning import make_agent
from jointnlg.agents.settings import agent_settings
from jointnlg.dialogue.simulation import stream
from jointnlg.envs.navigate import NavigateEnv

FIRST_SEED = 1000  # no reported comparison uses it
EPISODES, STRANGERS, FAMILIAR = 3000, 700, 400
Change = Callable[[], AbstractContextManager[object]]
_split, _options = Prices.split, advantages.Advantages.options


def setting(name: str, value: object) -> Change:
    return lambda: patch(f"jointnlg.agents.{name}", value)


def blind_prices(**told: object) -> Change:
    """Hide something from the prices, so that its effect falls to the rest."""
    return setting(
        "effects.Prices.split", lambda self, error, info: _split(self, error, info | told)
    )


def blind_features(key: str, value: int) -> Change:
    """Give every action the same value of a feature."""

    def options(self: Any, observation: Any, info: Any, add: bool) -> Any:
        return _options(self, observation, info | {key: (value,) * len(info[key])}, add)

    return setting("advantages.Advantages.options", options)


def own_settings(**values: object) -> Change:
    return lambda: patch.dict(SETTINGS, values)


SETTINGS: dict[str, object] = {"episodes": EPISODES}
VARIANTS: dict[str, Change] = {
    "whole": own_settings(),
    "critic": setting("critic.Critic.learn", lambda self, steps: None),
    "words' effect": blind_prices(quality=0.0),
    "failure's effect": blind_prices(reaction="perform"),
    "running average": setting("actor_critic.RECENCY", 1e9),
    "errors after the turn": setting("actor_critic.LAMBDA", 0.0),
    "exploration": own_settings(exploration=0.0),
    "exploring when stuck": setting("actor_critic.WHEN_STUCK", 0.0),
    "further variables": setting("subtasks._MORE", {}),
    "groups of wording": setting("advantages.WORDING_GROUPS", ((),)),
    "narrow rows' variance": setting("named_table.NARROW_SHARE", 1.0),
    "features' own variances": setting(
        "advantages.VARIANCES", dict.fromkeys(advantages.VARIANCES, (0.05, 0.01, 0.01))
    ),
    "warm-up": setting("actor_critic.WARM_UP", 0),
    "balance": blind_features("balance", 0),
    "log prior": blind_features("prior", 1),
}
ENVS: dict[str, NavigateEnv] = {}


def trial(name: str, realiser: str, seed: int) -> tuple[float, float, float]:
    """Return the reward with strangers and with familiar followers, and how many were lost."""
    env = ENVS[realiser]
    with VARIANTS[name]():
        agent = make_agent(agent_settings(SETTINGS), env)
        for number in range(EPISODES):
            play(env, agent, seed, "train", number, True)
        strangers, familiar = (
            score(held_out_episodes(env, agent, count, FIRST_SEED, "validation", knows))
            for count, knows in ((STRANGERS, False), (FAMILIAR, True))
        )
    lost = sum(each.episodes * (1 - each.success) for each in (strangers, familiar))
    return strangers.reward, familiar.reward, lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(VARIANTS)}")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    if unknown := set(given.names) - set(VARIANTS):
        parser.error(f"unknown variant {unknown.pop()}")
    names = list(dict.fromkeys(["whole", *(given.names or VARIANTS)]))
    seeds = range(FIRST_SEED, FIRST_SEED + given.seeds)
    ENVS.update({name: NavigateEnv(name) for name in ("bn", "hmm")})
    episodes = [(seed, "train", n) for seed in seeds for n in range(EPISODES)]
    episodes += [(FIRST_SEED, "validation", n) for n in range(STRANGERS)]
    drawn = {each: ENVS["bn"].simulation.task(stream(*each, "world")) for each in episodes}
    for env in ENVS.values():
        env.simulation.drawn = drawn
    gc.freeze()
    runs, rows = [(realiser, seed) for seed in seeds for realiser in ENVS], []
    with get_context("fork").Pool(given.jobs) as pool:
        pending = [pool.starmap_async(trial, [(name, *run) for run in runs], 1) for name in names]
        whole = list(zip(*pending[0].get(), strict=True))
        rows.append(("Whole", *(f"{fmean(each):.1f} ± {sem(each):.1f}" for each in whole)))
        for name, found in zip(names[1:], pending[1:], strict=True):
            pairs = zip(zip(*found.get(), strict=True), whole, strict=True)
            gaps = [[a - b for a, b in zip(*pair, strict=True)] for pair in pairs]
            rows.append((name, *(f"{fmean(each):+.1f} ± {sem(each):.1f}" for each in gaps)))
            print(*rows[-1], flush=True)
    print_table("Changes", ("Without", "Reward, strangers", "Reward, familiar", "Lost"), rows)


if __name__ == "__main__":
    main()
