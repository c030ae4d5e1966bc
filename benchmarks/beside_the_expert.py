"""The slower learners and tasks, each beside the expert in the same unseen worlds.

python benchmarks/beside_the_expert.py [--seeds 3] [--out DIR] [ROW ...]

The figures are for strangers, but for one column. --out keeps each row's run of seed 0.
"""

import argparse
import time
from pathlib import Path

from joblib import Parallel, delayed
from printing import print_table

import jointnlg
from jointnlg.agents.episodes import held_out_episodes, score
from jointnlg.agents.expert import Expert
from jointnlg.evaluation.statistics import estimate
from jointnlg.runs.run import agent_of

ROWS = {
    "hunt": {"realiser": "bn", "env": "treasure-hunt"},
    "ppo": {"realiser": "bn", "agent": "ppo"},
    "sclstm": {"realiser": "sclstm"},
}
WORLDS = 250
HEADER = "Row", "Success", "Turns", "Expert's", "Reward less its", "With familiar", "Seconds"


def trial(row: str, seed: int, out: Path | None) -> tuple[float, ...]:
    start = time.process_time()
    run = jointnlg.train(**ROWS[row], seed=seed, out=out / row if out and not seed else None)
    seconds, (env, learner) = time.process_time() - start, agent_of(run, None)
    (ours, expert), (ours_known, expert_known) = (
        [
            score(held_out_episodes(env, agent, WORLDS, seed, familiar=familiar))
            for agent in (learner, Expert(env.vocabulary))
        ]
        for familiar in (False, True)
    )
    leads = ours.reward - expert.reward, ours_known.reward - expert_known.reward
    return 100 * ours.success, ours.turns, expert.turns, *leads, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()
    if given.seeds < 2:
        parser.error("an interval needs at least 2 seeds")
    seeds = range(given.seeds)
    found = iter(Parallel(-1)(delayed(trial)(r, s, given.out) for r in given.rows for s in seeds))
    table = []
    for row in given.rows:
        success, *others = map(estimate, zip(*(next(found) for _ in seeds), strict=True))
        cells = ("{:.2f} [{:.2f}, {:.2f}]".format(*x) for x in (success.within(0, 100), *others))
        table.append([row, *cells])
    print_table(f"Means of {given.seeds} seeds, with 95% intervals", HEADER, table)


if __name__ == "__main__":
    main()
