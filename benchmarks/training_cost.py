"""Time and peak memory of `jointnlg train` on one core, beside tabular Q-learning on Taxi.

    python benchmarks/training_cost.py [ENV]

The peer takes as many steps as the longest of the trainings. Linux only.
"""

import csv
import sys
import tempfile
from pathlib import Path

from measuring import keep_to_one_core, measure
from printing import print_table

PEER = """
import sys, gymnasium as gym, numpy as np
env = gym.make(max(name for name in gym.registry if name.startswith("Taxi-")))
q, rng = np.zeros((env.observation_space.n, env.action_space.n)), np.random.default_rng(0)
state, _ = env.reset(seed=0)
for _ in range(int(sys.argv[1])):
    action = int(rng.integers(q.shape[1]) if rng.random() < 0.1 else q[state].argmax())
    after, reward, ended, cut, _ = env.step(action)
    q[state, action] += 0.1 * (reward + 0.99 * q[after].max() * (not ended) - q[state, action])
    state = env.reset()[0] if ended or cut else after
"""


def main(task: str = "navigate-v0") -> None:
    keep_to_one_core()
    rows, most = [], 0
    for realiser in ("bn", "hmm", "sclstm"):
        with tempfile.TemporaryDirectory() as out:
            command = f"jointnlg train --env {task} --realiser {realiser}"
            cost = measure("-m", *command.split(), "--out", out)
            lines = Path(out, "progress.csv").read_text().splitlines()
        steps = sum(int(row["decisions"]) for row in csv.DictReader(lines))
        rows.append((f"`{command}`", steps, *cost))
        most = max(most, steps)
    rows.append(("Q-learning on Taxi", most, *measure("-c", PEER, most)))
    print_table("Cost on one core", ("Command", "Steps", "Seconds", "Peak MB"), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
