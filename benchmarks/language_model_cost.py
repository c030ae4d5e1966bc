"""What a language model costs as the realiser, and how well it predicts people's wording.

python benchmarks/language_model_cost.py [--episodes N] [MODEL...]

Each model trains twice, first with an empty cache. Bits are per instruction. Choose a model by
those of the fitting speakers, and report the others. Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile

from likelihoods import log_likelihood
from printing import print_table

import jointnlg
from jointnlg.realisers.sample import observed


def train(realiser: str, episodes: int | None, out: str) -> str:
    """Return the CPU seconds and the peak megabytes of one `jointnlg train`."""
    command = [sys.executable, "-m", "jointnlg", "train", "--realiser", realiser, "--out", out]
    command += [] if episodes is None else ["--episodes", str(episodes)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return f"{usage.ru_utime + usage.ru_stime:.0f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["distilbert/distilgpt2"])
    parser.add_argument("--episodes", type=int)
    arguments, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["JOINTNLG_CACHE"] = f"{scratch}/cache"
        for n, name in enumerate(["bn", *(f"lm={model}" for model in arguments.models)]):
            costs = [train(name, arguments.episodes, f"{scratch}/{n}{run}") for run in "ab"]
            run = jointnlg.load(f"{scratch}/{n}b")
            tables, realiser = run._parts.tables, run._parts.realiser
            samples = [
                observed(tables.pooled(s), realiser.grammar)
                for s in (tables.fitting, tables.held_out)
            ]
            bits = [f"{-log_likelihood(realiser, sample):.2f}" for sample in samples]
            scores = run.evaluate(200)
            rows.append([name, *costs, *bits, f"{scores.success:.1%}, {scores.turns:.2f}"])
    header = ("Realiser", "First run", "Cached", "Bits, fitting", "Held out", "Success, turns")
    print_table("CPU time and peak memory of training", header, rows)


if __name__ == "__main__":
    main()
