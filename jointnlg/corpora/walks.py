"""What people did when they followed SAIL's directions (MacMahon's first corpus).

A folder holds a file ``PERSON.traces`` for each person. Blank lines part the walks. A walk has the
text's name, a header, and a line ``x,y,heading;action;seconds;view`` for each action.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from jointnlg.core.errors import CorpusError, JointNLGError
from jointnlg.core.storage import read_text

FORWARD, LOOK, ARRIVED = "Forward", "ReDirct", "CorrTgt"  # LOOK: looked at the text again
_STOPS = (ARRIVED, "IncrTgt")
_ACTION = re.compile(r"(\d{1,3}),(\d{1,3}),(0|90|180|270);(\w+);[^;]*;\[.+\]")
_RATING = re.compile(r"\bdirectionRating=(\d)\b")
_FOUND = re.compile(r"\btargetFound=(True|False)\b")

Action = tuple[int, int, int, str]  # x, y and quarter turns before the action, and its name


@dataclass(frozen=True)
class HumanWalk:
    person: str
    text: str  # the name of the directions
    arrived: bool
    rating: int | None  # of the directions, out of 6
    actions: tuple[Action, ...]

    @property
    def stop(self) -> tuple[int, int]:
        return self.actions[-1][:2]


def _walk(person: str, record: str) -> HumanWalk | None:
    """Return None for a damaged walk: one that is cut short, or has a line that is no action."""
    name, *rest = (line.strip() for line in record.strip().splitlines())
    lines = [_ACTION.fullmatch(line) for line in rest[1:]]
    if not (lines and all(lines) and (found := _FOUND.search(rest[0]))):
        return None
    actions = tuple((int(m[1]), int(m[2]), int(m[3]) // 90, m[4]) for m in lines if m)
    if actions[-1][3] not in _STOPS:
        return None
    rating = _RATING.search(rest[0])
    return HumanWalk(person, name, found[1] == "True", int(rating[1]) if rating else None, actions)


def read_walks(folder: Path) -> tuple[list[HumanWalk], int]:
    """Return the walks in a folder or in the folders in it, and how many were damaged.

    A file that cannot be read as text counts as one damaged walk.
    """
    if not folder.is_dir():
        raise CorpusError(f"{folder} is no folder. Give the one that holds the .traces files.")
    walks: list[HumanWalk | None] = []
    for path in sorted(folder.glob("*.traces")) or sorted(folder.glob("*/*.traces")):
        try:
            records = re.split(r"\n\s*\n", read_text(path))
        except JointNLGError:
            walks.append(None)
        else:
            walks += [_walk(path.stem, record) for record in records if record.strip()]
    usable = [walk for walk in walks if walk]
    if not usable:
        raise CorpusError(
            f"{folder} has no usable walk, and {len(walks)} damaged. It needs files PERSON.traces, "
            "in which a walk is a name, a header, and lines of x,y,heading;action;seconds;view."
        )
    return usable, len(walks) - len(usable)
