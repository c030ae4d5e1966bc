"""The shortest route from a pose to the goal, cut into legs."""

from collections.abc import Mapping
from typing import NamedTuple

from jointnlg.envs.world import Cell, Pose, World

LEGS = ("door", "turn", "goal")  # a leg ends beyond a doorway, where a corridor turns, or there
_MOVES_PER_LEG = 6


class Route(NamedTuple):
    """A leg is what one instruction by landmark covers. The first is the leg in hand."""

    legs: int
    moves: int  # steps and turns, to the goal
    leg: str
    target: Cell  # the leg's doorway, or the cell at which it ends
    leg_moves: int
    effort: int  # how many step-by-step instructions the leg would take
    heading: int  # of the first step
    run: int  # how many steps keep to that heading
    then: int | None  # the heading after those

    @property
    def remaining(self) -> float:
        """How much is left to do, in legs. Moves count too, so that every right move lowers it."""
        return (self.legs + self.moves / _MOVES_PER_LEG) / 2


def plan(world: World, pose: Pose, distances: Mapping[Cell, int]) -> Route:
    way = world.descend(pose, distances)
    if not way:
        return Route(0, 0, "goal", pose.cell, 0, 0, pose.heading, 0, None)
    ends: list[tuple[str, Cell, int, int]] = []
    moves, effort, before = 0, 0, pose
    for steps, (cell, heading) in enumerate(way, 1):
        turned = heading != before.heading
        moves += 1 + turned
        effort += 2 if turned else steps == 1
        if steps == len(way) and not (steps > 1 and before.cell in world.doorways):
            ends.append(("goal", cell, moves, effort))
        elif steps > 1 and before.cell in world.doorways:
            ends.append(("door", before.cell, moves, effort))
        elif (
            way[steps].heading != heading
            and way[steps].cell not in world.doorways
            and world.area(cell).kind == "corridor"
        ):
            ends.append(("turn", cell, moves, effort))
        before = way[steps - 1]
    first = way[0].heading
    run = next((n for n, step in enumerate(way) if step.heading != first), len(way))
    then = way[run].heading if run < len(way) else None
    return Route(len(ends), moves, *ends[0], first, run, then)
