"""How badly a pose fits a cue, by what can be seen from it along the four headings.

A misfit runs from 0 (the feature is there) to 1 (it is not). Someone who looks along a hall sees
what stands in it and how each side hall begins, but not what lies further down a side hall.
"""

from jointnlg.language.commands import Cue
from jointnlg.language.words import Word
from jointnlg.world.grid import BEARINGS, COMPASS, Cell, Hall, Pose, World

Misfit = float | None  # None if one must go there to see

_ALIKE, _DISTANT, _SLIGHT = 0.55, 0.3, 0.1


def hall_ahead(world: World, cell: Cell, heading: int) -> Hall | None:
    after = world.step(cell, heading)
    return None if after is None else world.halls.get((min(cell, after), max(cell, after)))


def looks(word: Word, hall: Hall | None) -> bool:
    if hall is None:
        return False
    return hall.floor in word.names if word.kind == "look" else hall.picture == word.meaning


def _at(word: Word, world: World, pose: Pose) -> float:
    cell, heading = pose
    if word.kind == "thing":
        name = world.landmarks[cell].name if cell in world.landmarks else ""
        return 0 if name in word.names else _ALIKE if name in word.alike else 1
    if word.kind in ("look", "picture"):
        onward = any(looks(word, hall_ahead(world, cell, heading ^ turn)) for turn in (0, 1, 3))
        return 0 if onward else _SLIGHT if looks(word, hall_ahead(world, cell, heading ^ 2)) else 1
    if word.kind == "room":
        return world.area(cell).name != word.meaning
    ways = [world.step(cell, (heading + turn) % 4) for turn in range(4)]
    ahead, right, behind, left = (way is not None for way in ways)
    count = ahead + right + behind + left
    bends = count == 2 and ahead != behind
    match word.meaning:
        case "end" | "wall":
            return ahead
        case "dead":
            return 1 if ahead or bends else 0 if count == 1 else _ALIKE
        case "corner":
            return 0 if bends else _ALIKE if not ahead else 1
        case "winding":  # A winding hall does not end at a bend.
            return count == 2
        case "tee":
            return count != 3
        case "junction":
            return 0 if left or right else _ALIKE
        case "hall":
            return 0 if left or right else _SLIGHT
        case "doorway":
            return world.doorways.isdisjoint((cell, ways[1], ways[3]))
        case "object":
            return 0 if cell in world.landmarks else _ALIKE
        case "empty":
            return cell in world.landmarks
    return 0


def _towards(word: Word, world: World, pose: Pose, near: float, axis: int | None) -> Misfit:
    """Judge a feature by what lies ahead. A floor that begins further off misfits by ``near``."""
    closed = world.step(*pose) is None
    if word.meaning == "wall":
        return not closed
    if closed or (word.meaning == "doorway" and world.is_maze):
        return 1
    if word.kind in ("look", "picture") and looks(word, hall_ahead(world, *pose)):
        return 0
    if word.kind == "shape" and word.meaning in ("hall", "junction", "end"):
        return 0
    if axis is not None and (pose.heading % 2 != axis or word.meaning == "long"):
        return None
    cells = world.line(*pose)
    if word.meaning in ("long", "short"):
        other = len(world.line(pose.cell, pose.heading ^ 2))
        if word.meaning == "short":
            return 1 if len(cells) > other > 0 else 0 if other else _DISTANT
        longest = max(len(world.line(pose.cell, heading)) for heading in range(4))
        return 0 if len(cells) == longest else _ALIKE if len(cells) > other else 1
    further = min(_at(word, world, Pose(c, pose.heading)) + 0.01 * n for n, c in enumerate(cells))
    return min(further + near * (word.kind in ("look", "picture")), 1)


def _better(seen: Misfit, known: float) -> Misfit:
    return 0 if not known else None if seen is None else min(seen, known)


def _heading_of(word: str, heading: int) -> int | None:
    """Return the heading that a bearing or a compass point stands for, or None for a diagonal."""
    if word in BEARINGS:
        return (heading + BEARINGS.index(word)) % 4
    return COMPASS.index(word) if word in COMPASS else None


def misfits(cue: Cue, world: World, pose: Pose, axis: int | None) -> list[Misfit]:
    """Return the misfit of each of the cue's features.

    ``axis`` is None for someone who has stood at the pose. For someone who sees it from afar it is
    the heading in which they look, modulo 2.
    """
    side, near = cue.side, _DISTANT
    if cue.role == "towards":
        side, near = side or "ahead", _SLIGHT
    elif cue.role == "along":
        side, near = "ahead", 0.7
    elif cue.role in ("back", "away"):
        side = "behind"
    elif cue.role == "see" and side is None:
        return [
            _better(_towards(w, world, pose, near, axis), min(_at(w, world, pose) + near, _ALIKE))
            for w in cue.features
        ]
    toward = _heading_of(side, pose.heading) if side else None
    if toward is None:
        return [_at(word, world, pose) for word in cue.features]
    if cue.role == "back" and any(word.meaning in ("wall", "tee") for word in cue.features):
        return [world.step(pose.cell, toward) is not None for _ in cue.features[:1]]
    found = [_towards(word, world, Pose(pose.cell, toward), near, axis) for word in cue.features]
    if cue.role in ("to", "at"):  # a thing "on the left" may stand against the wall here
        here = (_at(word, world, pose) if word.kind == "thing" else 1 for word in cue.features)
        return [*map(_better, found, here)]
    return found
