"""The time that `instruct` takes from corner to corner, as the world grows to its limit.

python benchmarks/instruct_cost.py [RUN]
"""

import sys
import tempfile
import time
from pathlib import Path

from printing import print_table

import jointnlg

SIDES = (24, 76, 240, 500)  # A hospital ward has about 576 cells, walls included.


def hall(side: int, named: bool) -> str:
    return "\n".join(["map:", *["." * side] * side, ""])


def rooms(side: int, named: bool) -> str:
    """Draw rooms of 3 by 3 cells. Each has a door in each wall, and perhaps its own name."""
    grid = [
        [*("...#" * side)[: side - 1]] if y % 4 < 3 else [*"#+##" * side][: side - 1]
        for y in range(side - 1)
    ]
    legend = []
    for y in range(1, side - 1, 4):
        grid[y][3::4] = "+" * len(grid[y][3::4])
        for x in range(1, side - 1, 4) if named else ():
            grid[y][x] = chr(0x4E00 + len(legend))
            legend.append(f"{grid[y][x]} = room {y}.{x}")
    return "\n".join(["map:", *map("".join, grid), *["legend:"] * named, *legend, ""])


def main(folder: str = "") -> None:
    run, rows = jointnlg.load(folder) if folder else jointnlg.train(), []
    kinds = (("open hall", hall, False), ("rooms", rooms, False), ("named rooms", rooms, True))
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "drawn.world")
        for name, draw, named in kinds:
            for side in SIDES:
                file.write_text(draw(side, named), "utf-8")
                began = time.process_time()
                run.instruct(file, "0,0", f"{side - 2},{side - 2}")
                took = time.process_time() - began
                rows.append((name, side**2, f"{took:.2f}", f"{1e6 * took / side**2:.0f}"))
    print_table("instruct", ("World", "Cells", "CPU seconds", "Microseconds a cell"), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
