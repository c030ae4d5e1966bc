"""MaskablePPO beside the hierarchy, by decisions and by seconds of training on one core.

python benchmarks/ppo_and_hierarchy.py [--seeds N] [--split validation] [AGENT ...]
"""

import argparse
import time
from statistics import fmean

from joblib import Parallel, delayed
from printing import print_table

from jointnlg.agents.episodes import held_out_episodes, score
from jointnlg.agents.learning import make_agent, make_trainer
from jointnlg.agents.protocol import Instructor
from jointnlg.agents.settings import agent_settings
from jointnlg.corpora.tables import builtin_tables
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.evaluation.naturalness import counts_of_dialogues, naturalness

DECISIONS = (30_000, 100_000, 250_000, None)  # and at the end


def trial(source: str, seed: int, split: str) -> list[tuple[float, ...]]:
    settings, env = agent_settings(source, 0), NavigateEnv()
    agent, rows = make_agent(settings, env), []
    rounds, decisions, seconds = (
        make_trainer(settings, Instructor(env, agent), seed).rounds(0),
        0,
        0.0,
    )
    for wanted in DECISIONS:
        start = time.process_time()
        for outcomes in rounds:
            decisions += sum(each.decisions for each in outcomes)
            if wanted and decisions >= wanted:
                break
        seconds += time.process_time() - start
        episodes = list(held_out_episodes(env, agent, 500, seed, split))
        natural = naturalness(
            counts_of_dialogues(episodes), builtin_tables(), env.simulation.grammar
        )
        scores = score(episodes)
        rows.append(
            (decisions, seconds, scores.success, scores.turns, scores.reward, natural.ratio)
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=["hsmq", "ppo"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", default="test")
    given = parser.parse_args()
    jobs = (
        delayed(trial)(a, seed, given.split) for a in given.agents for seed in range(given.seeds)
    )
    results, table = iter(Parallel(-1)(jobs)), []
    for agent in given.agents:
        for rows in zip(*(next(results) for _ in range(given.seeds)), strict=True):
            means = (fmean(column) for column in zip(*rows, strict=True))
            forms = ",.0f", ".0f", ".1%", ".2f", ".1f", ".2f"
            table.append([agent, *map(format, means, forms)])
    header = "Agent", "Decisions", "Seconds", "Success", "Turns", "Reward", "KL ratio"
    print_table(f"Means of {given.seeds} seeds, in 500 {given.split} worlds", header, table)


if __name__ == "__main__":
    main()
