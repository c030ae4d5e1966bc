"""Time and peak memory of a Python command. Linux only."""

import os
import subprocess
import sys
import time


def keep_to_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def measure(*arguments: object) -> tuple[str, str]:
    """Seconds from start to exit, and peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return f"{time.perf_counter() - start:.1f}", f"{usage.ru_maxrss / 1024:.0f}"
