"""Lines of sight inside one area, whose walls may have corners, pillars and partitions."""

from itertools import takewhile

from jointnlg.world.grid import DELTAS, Cell, Pose, World, position

_DEPTH, _REACH = 12, 60  # how far to the side and how far ahead a corner is looked for


def in_sight(world: World, cell: Cell, other: Cell) -> bool:
    """Tell whether the straight line between the middles of two cells stays inside their area.

    A line that grazes a wall's corner counts as blocked.
    """
    area_of, area = world.area_of, world.area_of[cell]
    x, y = position(other - cell)
    across, down = DELTAS[1 if x > 0 else 3], DELTAS[2 if y > 0 else 0]
    x, y, error = abs(x), abs(y), abs(x) - abs(y)
    while cell != other:
        if error == 0:
            if area_of.get(cell + across) != area or area_of.get(cell + down) != area:
                return False
            cell, error = cell + across + down, 2 * (x - y)
        elif error > 0:
            cell, error = cell + across, error - 2 * y
        else:
            cell, error = cell + down, error + 2 * x
        if area_of.get(cell) != area:
            return False
    return True


def opens_at(world: World, cell: Cell, heading: int, side: int) -> bool:
    """Tell whether a wall to one side ends just before this cell, so that one can turn round it.

    A pillar or the end of a partition, which is passed in one step, makes no such corner.
    """
    area = world.area_of[cell]

    def depth(steps_back: int) -> int:
        start = cell - steps_back * DELTAS[heading]
        line = (world.area_of.get(start + n * DELTAS[side]) for n in range(_DEPTH))
        return next((n for n, each in enumerate(line) if each != area), _DEPTH)

    return (before := depth(1)) > 0 and depth(0) >= before + 2 and depth(2) <= before


def corners_ahead(world: World, cell: Cell, heading: int) -> list[int]:
    """Return the steps to each corner of a room that lies straight ahead."""
    found, area = [], world.area_of[cell]
    for steps in range(1, _REACH):
        if world.area_of.get(cell := cell + DELTAS[heading]) != area:
            break
        if any(opens_at(world, cell, heading, heading ^ turn) for turn in (1, 3)):
            found.append(steps)
    return found


def sill_in_sight(world: World, cell: Cell, doorway: Cell, leaving: int) -> bool:
    """Tell whether the middle of a doorway's opening shows, and not only the floor before it."""
    area, before = world.area_of[cell], doorway - DELTAS[leaving]
    x, y = position(2 * (before - cell) + DELTAS[leaving])  # in half cells
    across, down = DELTAS[1 if x > 0 else 3], DELTAS[2 if y > 0 else 0]
    x, y, error = abs(x), abs(y), abs(x) - abs(y)
    while cell != before:
        cell, error = (cell + across, error - 2 * y) if error > 0 else (cell + down, error + 2 * x)
        if world.area_of.get(cell) != area:
            return False
    return True


def faces_same_arm(world: World, pose: Pose, planned: Pose) -> bool:
    """Tell whether a pose looks down the same arm of a bent room as the planned one does."""
    if pose.heading != planned.heading or world.area_of[pose.cell] != world.area_of[planned.cell]:
        return False
    ours, theirs = (
        cell + len(_run(world, cell, heading)) * DELTAS[heading]
        for cell, heading in (pose, planned)
    )
    return ours == theirs or any(ours in _run(world, theirs, pose.heading ^ n) for n in (1, 3))


def _run(world: World, cell: Cell, heading: int) -> list[Cell]:
    """Return the cells in a straight line from this one, as far as its area goes."""
    area = world.area_of[cell]
    return [*takewhile(lambda each: world.area_of[each] == area, world.line(cell, heading))]
