"""Training and `instruct` in random drawn worlds with partitions, pillars and concave rooms.

python benchmarks/drawn_worlds.py [WORLDS] [ENV] [EPISODES]
"""

import sys
import tempfile
from pathlib import Path
from random import Random

import jointnlg
from jointnlg.world.grid import position

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from random_worlds import random_world


def main(worlds: str = "1000", kind: str = "navigate", episodes: str = "1500") -> None:
    run, failures = jointnlg.train("hmm", env=kind, episodes=int(episodes)), 0
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "drawn.world")
        for seed in range(int(worlds)):
            text, plan = random_world(seed)
            file.write_text(text)
            ends = Random(seed).sample(sorted(plan.world.area_of), 2)
            start, goal = ("{},{}".format(*position(cell)) for cell in ends)
            try:
                jointnlg.train("hmm", env={"kind": kind, "map": text}, episodes=5, seed=seed)
                run.instruct(file, start, goal, familiar=seed % 2 == 1, seed=seed)
            except Exception as error:
                failures += 1
                print(f"world {seed}, from {start} to {goal}: {error!r}")
    print(f"{failures} of {worlds} worlds failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
