"""Directions for a stranger between every two rooms of a world.

python benchmarks/room_to_room.py WORLD [RUN]
"""

import re
import sys
from pathlib import Path

import jointnlg

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from geometry import ORDER
from ward_routes import routes


def main(world: str, folder: str = "") -> None:
    found = [*routes(jointnlg.load(folder) if folder else jointnlg.train(), Path(world))]
    texts = [" ".join(each.instructions) for each, _ in found]
    for text, (_, faults) in zip(texts, found, strict=True):
        if faults:
            print(f"{'; '.join(faults)}: {text}")
    ranked = sum(bool(re.search(rf"\b({ORDER}) door", text)) for text in texts)
    print(f"{sum(bool(f) for _, f in found)} of {len(found)} routes have a fault")
    print(f"{ranked} tell a door by its rank")


if __name__ == "__main__":
    main(*sys.argv[1:])
