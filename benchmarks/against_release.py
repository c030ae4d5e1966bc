"""CPU time and peak memory of 1,000 training episodes, in turn with the first release's.

Run it in a clone with its history. Linux only.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from printing import print_table

RELEASE, ROUNDS, ROOT = "d144a07", 7, Path(__file__).parents[1]
TRAIN = """
import resource, sys, time, jointnlg
jointnlg.train("bn", env=sys.argv[1], episodes=0)
start = time.process_time()
jointnlg.train("bn", env=sys.argv[1], episodes=1000)
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)

        def run(source: object, task: str) -> list[float]:
            env = os.environ | {"PYTHONPATH": str(source)}
            printed = subprocess.check_output(
                [sys.executable, "-c", TRAIN, task], cwd=source, env=env
            )
            return [*map(float, printed.split())]

        rounds = [(run(old, "navigate"), run(ROOT, "navigate-v0")) for _ in range(ROUNDS)]
    rows = [
        (name, *(f"{median(each):.2f}" for each in zip(*runs, strict=True)))
        for name, runs in zip((RELEASE, "this tree"), zip(*rounds, strict=True), strict=True)
    ]
    print_table("Medians", ("Source", "CPU seconds", "Peak MB"), rows)
    print(f"The median ratio of CPU time is {median(a[0] / b[0] for a, b in rounds):.2f}.")


if __name__ == "__main__":
    main()
