"""CPU time and peak memory of 3,000 training episodes, in turn with the last release's.

Run it in a clone with its history. Linux only.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from printing import print_table

RELEASE, ROUNDS, ROOT = "af1f6a7", 3, Path(__file__).parents[1]
TRAIN = """
import resource, time, jointnlg
jointnlg.train("bn", episodes=0)
start = time.process_time()
jointnlg.train("bn", episodes=3000)
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)

        def run(source: object) -> list[float]:
            env = os.environ | {"PYTHONPATH": str(source)}
            printed = subprocess.check_output([sys.executable, "-c", TRAIN], cwd=source, env=env)
            return [*map(float, printed.split())]

        rounds = [(run(old), run(ROOT)) for _ in range(ROUNDS)]
    rows = [
        (name, *(f"{median(each):.2f}" for each in zip(*runs, strict=True)))
        for name, runs in zip((RELEASE, "this tree"), zip(*rounds, strict=True), strict=True)
    ]
    print_table("Medians", ("Source", "CPU seconds", "Peak MB"), rows)
    print(f"Ours over the release's CPU time: {median(b[0] / a[0] for a, b in rounds):.2f}.")


if __name__ == "__main__":
    main()
