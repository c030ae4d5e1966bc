"""What a sweep costs beyond its runs: starting, fitting, storing, tables and the plot.

python benchmarks/sweep_cost.py [FLAG OF SWEEP...]

By default it makes six runs in one process, and counts CPU time from that process's start.
"""

import sys
import tempfile
import time
from contextlib import redirect_stdout, suppress
from unittest.mock import patch

from jointnlg.cli import main as jointnlg
from jointnlg.comparison.trials import run_trial


def main(*flags: str) -> None:
    spent = []

    def timed(*arguments: object) -> object:
        start = time.process_time()
        result = run_trial(*arguments)
        spent.append(time.process_time() - start)
        return result

    with (
        tempfile.TemporaryDirectory() as out,
        patch("jointnlg.comparison.study.run_trial", timed),
        redirect_stdout(sys.stderr),
        suppress(SystemExit),
    ):
        jointnlg(["sweep", "--vary=agent.temperature=1,3", *flags, "--jobs=1", f"--out={out}"])
    runs, whole = sum(spent), time.process_time()
    print(
        f"{len(spent)} runs: {runs:.1f} s. The sweep: {whole:.1f} s, {whole / runs - 1:.1%} more."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
