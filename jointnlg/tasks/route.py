"""The shortest route from a pose to the goal, cut into legs."""

from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

from jointnlg.world.grid import DELTAS, Cell, Pose, World

# A leg ends beyond a doorway, where a corridor turns, at the goal, or on another floor.
LEGS = ("door", "turn", "goal", "stairs")
_MOVES_PER_LEG = 6


class Route(NamedTuple):
    """A route's length and its first leg. A leg is what one instruction by landmark covers."""

    legs: int
    moves: int  # steps and turns, to the goal
    leg: str
    target: Cell  # the leg's doorway or stairs, or the cell at which it ends
    leg_moves: int
    effort: int  # how many step-by-step instructions the leg would take
    heading: int  # of the first step
    run: int  # how many steps keep to that heading
    then: int | None  # the heading after those
    end: Cell = 0  # of the leg

    @property
    def remaining(self) -> float:
        """How much is left to do, in legs. Moves count too, so that every right move lowers it."""
        return (self.legs + self.moves / _MOVES_PER_LEG) / 2


def plan(
    world: World, pose: Pose, distances: Mapping[Cell, int], known: dict[Pose, Route]
) -> Route:
    """Return the route from a pose, and note in ``known`` the route from each later leg."""
    legs = []
    while pose not in known and distances[pose.cell]:
        leg, end = _first_leg(world, pose, distances)
        legs.append((pose, leg, end))
        pose = end
    rest = known.get(pose) or Route(0, 0, "goal", pose.cell, 0, 0, pose.heading, 0, None)
    for start, (kind, target, moves, effort, heading, run, then), end in reversed(legs):
        if then is None and rest.legs and kind != "stairs":
            run, then = (
                (run + rest.run, rest.then) if rest.heading == heading else (run, rest.heading)
            )
        rest = known[start] = Route(
            rest.legs + 1,
            rest.moves + moves,
            kind,
            target,
            moves,
            effort,
            heading,
            run,
            then,
            end.cell,
        )
    return rest


def _first_leg(
    world: World, pose: Pose, distances: Mapping[Cell, int]
) -> tuple[tuple[str, Cell, int, int, int, int, int | None], Pose]:
    """Return the fields of Route from ``leg`` on, as if it ended there, and the pose there."""
    (cell, heading), doorways = pose, world.doorways
    if cell in world.connections and world.climb(cell, distances):
        flights, end = _climbed(world, pose, distances)
        return ("stairs", cell, flights, 1, heading, 0, None), end
    first = onward = _first_step(world, pose, distances)
    steps = moves = effort = run = 0
    then = None
    while True:
        turned, before, heading = onward != heading, cell, onward
        cell, steps = cell + DELTAS[heading], steps + 1
        moves += 1 + turned
        effort += 2 if turned else steps == 1
        if then is None:
            run, then = (steps, None) if heading == first else (run, heading)
        if steps > 1 and before in doorways:
            kind, target = "door", before
        elif not distances[cell]:
            kind, target = "goal", cell
        elif cell in world.connections and world.climb(cell, distances):
            flights, end = _climbed(world, Pose(cell, heading), distances)
            return ("stairs", cell, moves + flights, effort + 1, first, run, then), end
        elif (
            (onward := world.onward(cell, heading, distances)) != heading
            and cell + DELTAS[onward] not in doorways
            and world.area(cell).kind == "corridor"
        ):
            kind, target = "turn", cell
        else:
            continue
        return (kind, target, moves, effort, first, run, then), Pose(cell, heading)


def _first_step(world: World, pose: Pose, distances: Mapping[Cell, int]) -> int:
    """Prefer to go straight on, but in a wide corridor go along it before crossing it."""
    first, area = world.onward(*pose, distances), world.area_of[pose.cell]
    if not world.area(pose.cell).hallway:
        return first

    def run(heading: int) -> int:
        line, left = world.line(pose.cell, heading), distances[pose.cell]
        nearer = (
            world.area_of[c] == area and distances.get(c) == left - n for n, c in enumerate(line, 1)
        )
        return len([*takewhile(bool, nearer)])

    longest = max(range(4), key=run)
    return longest if run(longest) > 2 >= run(first) else first


def _climbed(world: World, pose: Pose, distances: Mapping[Cell, int]) -> tuple[int, Pose]:
    flights = 0
    while distances[pose.cell] and (move := world.climb(pose.cell, distances)):
        pose, flights = world.walk(pose, move), flights + 1
    return flights, pose
