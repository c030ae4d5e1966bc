"""CPU seconds of the SC-LSTM, here and in the checkout of another release.

    python benchmarks/acts_speed.py RNNLG/data/original/restaurant OTHER_CHECKOUT --out DIR

The checkouts take turns, and each time is the least of the rounds. Training and evaluating are
whole commands. Generating is a call for each of 100 validation acts, without loading.
"""

import argparse
import os
import resource
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from printing import print_table

GENERATING = """
import contextlib, json, sys, time
from jointnlg import JointNLGError, acts
model, lines = acts.load(sys.argv[1]), open(sys.argv[2], encoding="utf-8")
some, start = [*dict.fromkeys(json.loads(x)["act"] for x in lines)][:100], time.process_time()
for act in some:
    with contextlib.suppress(JointNLGError):
        model.generate(act)
print(time.process_time() - start)
"""


def python(checkout: Path, *arguments: object) -> str:
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, cwd=checkout, env=env, text=True)


def seconds(checkout: Path, *arguments: object) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = used()
    python(checkout, "-m", "jointnlg", "acts", *arguments)
    return used() - start


def trial(checkout: Path, data: Path, model: Path) -> tuple[float, float, float]:
    file = model.with_suffix(".jsonl")
    training = seconds(checkout, "train", data, "--out", model)
    evaluating = seconds(checkout, "evaluate", model, data, "--part", "valid", "--outputs", file)
    return training, float(python(checkout, "-c", GENERATING, model, file)), evaluating


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).resolve())
    parser.add_argument("other", type=Path)
    parser.add_argument("--out", type=lambda name: Path(name).resolve(), required=True)
    parser.add_argument("--rounds", type=int, default=3)
    given, times = parser.parse_args(), defaultdict(list)
    for number in range(given.rounds):
        for name, checkout in {"other": given.other, "this": Path(__file__).parents[1]}.items():
            times[name].append(trial(checkout, given.data, given.out / f"{name}-{number}"))
    table = [
        (name, *(f"{min(each):.1f} (up to {max(each):.1f})" for each in zip(*some, strict=True)))
        for name, some in times.items()
    ]
    print_table("CPU seconds", ("Checkout", "Training", "Generating", "Evaluating"), table)


if __name__ == "__main__":
    main()
