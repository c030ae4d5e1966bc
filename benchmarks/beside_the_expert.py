"""The slower learners and tasks, each beside the expert in the same unseen worlds.

python benchmarks/beside_the_expert.py [--seeds 3] [--out DIR] [ROW ...]

With --out, each row's run of seed 0 is kept there.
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
WORLDS = 500
HEADER = "Row", "Success", "Turns", "Reward", "Expert's turns", "Reward less its", "auc", "Seconds"


def trial(row: str, seed: int, out: Path | None) -> tuple[float, ...]:
    start = time.process_time()
    run = jointnlg.train(**ROWS[row], seed=seed, out=out / row if out and not seed else None)
    seconds, env = time.process_time() - start, agent_of(run, None).env
    ours = score(held_out_episodes(*agent_of(run, None), WORLDS, seed))
    expert = score(held_out_episodes(env, Expert(env.vocabulary), WORLDS, seed))
    auc = run.naturalness(episodes=WORLDS, seed=seed).auc
    lead = ours.reward - expert.reward
    return 100 * ours.success, ours.turns, ours.reward, expert.turns, lead, auc, seconds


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
