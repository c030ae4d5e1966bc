"""Kills training at twenty random moments, and checks that it resumes to the unbroken run's files.

Then times `corpus stats` on a corpus and on ten times as much.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from joblib import Parallel, delayed
from measuring import measure
from printing import print_table

from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.speaking import example

# With a checkpoint every 0.2 seconds, so that kills meet checkpoints and their writing.
TRAIN = """
import sys, jointnlg
from jointnlg.runs import training
training.CHECKPOINT_SECONDS = 0.2
jointnlg.train("hmm", episodes=600, out=sys.argv[1], resume=True)
"""


def files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def killed(folder: Path, seconds: float) -> tuple[str, dict[str, bytes]]:
    """How far it had come, and the files after resuming."""
    with subprocess.Popen([sys.executable, "-c", TRAIN, folder]) as process:
        time.sleep(seconds)
        process.kill()
    stages = {
        "config.toml": "finished",
        "policy.json": "writing the run",
        "checkpoint.json": "training",
    }
    stage = next((stages[name] for name in stages if (folder / name).exists()), "starting")
    measure("-c", TRAIN, folder)
    return stage, files(folder)


def main() -> None:
    rng = Random(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds = min(float(measure("-c", TRAIN, folder / each)[0]) for each in ("warm", "whole"))
        jobs = (delayed(killed)(folder / str(n), rng.uniform(0, seconds)) for n in range(20))
        results, whole = Parallel(2, prefer="threads")(jobs), files(folder / "whole")
        rows = [
            (stage, len(same), sum(same))
            for stage in sorted({stage for stage, _ in results})
            for same in [[found == whole for at, found in results if at == stage]]
        ]
        print_table("Kills", ("While", "Kills", "Resumed to the same files"), rows)
        wordings, rows = list(builtin_grammar().types["straight"].wordings()), []
        for size in (20_000, 200_000):
            lines = (example(rng.choice(wordings)) + rng.choice(("", f" {n}")) for n in range(size))
            (folder / "corpus.txt").write_text("\n".join(lines))
            rows.append(
                (size, *measure("-m", "jointnlg", "corpus", "stats", folder / "corpus.txt"))
            )
        print_table("`corpus stats` on generated lines", ("Rows", "Seconds", "Peak MB"), rows)


if __name__ == "__main__":
    main()
