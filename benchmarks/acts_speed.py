"""CPU seconds to train and to evaluate the SC-LSTM, here and in the checkout of another release.

    python benchmarks/acts_speed.py RNNLG/data/original/restaurant OTHER_CHECKOUT --out DIR

It also says whether the two give the same sentences.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

from printing import print_table


def seconds(checkout: Path, *arguments: object) -> str:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, command = used(), [sys.executable, "-m", "jointnlg", "acts", *map(str, arguments)]
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run(command, cwd=checkout, env=env, check=True, capture_output=True)
    return f"{used() - start:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).resolve())
    parser.add_argument("other", type=Path)
    parser.add_argument("--out", type=lambda name: Path(name).resolve(), required=True)
    given, table, said = parser.parse_args(), [], []
    for name, checkout in {"other": given.other, "this": Path(__file__).parents[1]}.items():
        model, file = given.out / name, given.out / f"{name}.jsonl"
        training = seconds(checkout, "train", given.data, "--out", model)
        decoding = seconds(checkout, "evaluate", model, given.data, "--outputs", file)
        table.append((name, training, decoding))
        said.append([json.loads(line)["outputs"] for line in file.read_text("utf-8").splitlines()])
    print_table("CPU seconds", ("Checkout", "Training", "Evaluating"), table)
    print(f"{sum(x == y for x, y in zip(*said, strict=True))} of {len(said[0])} rows are the same.")


if __name__ == "__main__":
    main()
