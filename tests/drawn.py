"""A small building for cases worked by hand. The tests give cells as (x, y).

  0 1 2 3 4 5 6 7 8 9
0 L L L   K K K            L lab, K kitchen, O office, = corridor, + doorway
1 L c L + K K K            c chair, d desk, l lift (against the north wall)
2 L L c   K K K
3   +       +
4   = = l = = = = =
5                 =
6         O d O + =
"""

from jointnlg.envs.navigate import with_legal
from jointnlg.tasks.task import Task
from jointnlg.world.grid import Area, Landmark, Pose, World, cell_at

NORTH, EAST, SOUTH, WEST = range(4)
_AREAS = {
    Area("room", "lab"): [(x, y) for x in range(3) for y in range(3)],
    Area("room", "kitchen"): [(x, y) for x in range(4, 7) for y in range(3)],
    Area("corridor"): [*((x, 4) for x in range(1, 9)), (8, 5), (8, 6)],
    Area("room", "office"): [(4, 6), (5, 6), (6, 6)],
}
_DOORWAYS = frozenset(cell_at(*xy) for xy in [(3, 1), (1, 3), (5, 3), (7, 6)])
WORLD = World(
    {cell_at(*xy): n for n, cells in enumerate(_AREAS.values()) for xy in cells}
    | dict.fromkeys(_DOORWAYS, -1),
    tuple(_AREAS),
    _DOORWAYS,
    {
        cell_at(1, 1): Landmark("chair"),
        cell_at(2, 2): Landmark("chair"),
        cell_at(3, 4): Landmark("lift", NORTH),
        cell_at(5, 6): Landmark("desk"),
    },
)


def pose(x, y, heading):
    return Pose(cell_at(x, y), heading)


def task(x, y, heading):
    """From this pose to the desk."""
    return Task(WORLD, pose(x, y, heading), cell_at(5, 6))


def decide(env, *actions):
    """Takes the named actions, and gives the rewards and the last info with its legal actions."""
    steps = [env.step(env.vocabulary.action_number[name]) for name in actions]
    assert not any(step[4]["masked"] for step in steps)
    return [step[1] for step in steps], with_legal(steps[-1][4])


def say(*variants):
    return [f"say:{name}" for name in variants]
