"""The independent check of the geometry, over what a random policy says in random worlds.

python benchmarks/true_references.py [WORLDS] [FIRST_SEED]
"""

import sys
from pathlib import Path

from jointnlg.envs.navigate import NavigateEnv

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from random_speech import judged


def main(worlds: str = "1000", first: str = "0") -> None:
    envs = {kind: NavigateEnv("hmm", kind) for kind in ("navigate", "treasure-hunt")}
    count = wrong = 0
    for seed in range(int(first), int(first) + int(worlds)):
        for _, said, faults in judged(envs, seed):
            count += 1
            if faults:
                wrong += 1
                print(f"world {seed}, at {said.start.to_json()}: {said.words}: {faults[0]}")
    print(f"{wrong} of {count} instructions in {worlds} worlds have an untrue reference")


if __name__ == "__main__":
    main(*sys.argv[1:])
