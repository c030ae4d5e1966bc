"""Places that a person would call the same, though they are different cells.

A wide corridor has two or three *lanes*, which are its rows of cells from wall to wall. The guide
plans along one of them, and a person may take any.
"""

from itertools import takewhile

from jointnlg.world.grid import DELTAS, Cell, Pose, World, position

_MOST_LANES = 3


def _run(world: World, cell: Cell, heading: int) -> list[Cell]:
    """Return the cells in a straight line from this one, as far as its area goes."""
    area = world.area_of[cell]
    return [*takewhile(lambda each: world.area_of[each] == area, world.line(cell, heading))]


def _has_lane(world: World, cell: Cell, side: int, steps: int) -> bool:
    """Tell whether a corridor through this cell has a lane so many steps to the side.

    At a junction the walls are open, so the corridor is also measured a little way off.
    """
    along = (_run(world, cell, side ^ turn)[:_MOST_LANES] for turn in (1, 3))
    for at in (cell, *(each for run in along for each in run)):
        near, far = len(_run(world, at, side)), len(_run(world, at, side ^ 2))
        if steps <= near and near + far < _MOST_LANES:
            return True
    return False


def differs_by_lane(world: World, cell: Cell, planned: Cell) -> bool:
    """Tell whether a cell is level with the planned one, in any lane of a wide corridor.

    Where two wide corridors meet, that is true of every cell that they share.
    """
    if not world.area(planned).hallway or world.area_of[cell] != world.area_of[planned]:
        return False
    x, y = position(cell - planned)
    offsets = (1 if x > 0 else 3, abs(x)), (2 if y > 0 else 0, abs(y))
    return all(not steps or _has_lane(world, planned, side, steps) for side, steps in offsets)


def faces_same_arm(world: World, pose: Pose, planned: Pose) -> bool:
    """Tell whether a pose looks down the same arm of a bent room as the planned one does."""
    if pose.heading != planned.heading or world.area_of[pose.cell] != world.area_of[planned.cell]:
        return False
    ours, theirs = (
        cell + len(_run(world, cell, heading)) * DELTAS[heading]
        for cell, heading in (pose, planned)
    )
    return ours == theirs or any(ours in _run(world, theirs, pose.heading ^ n) for n in (1, 3))
