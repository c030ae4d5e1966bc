"""The route from a pose to the goal, cut into legs."""

from collections.abc import Mapping
from typing import NamedTuple

from jointnlg.world.grid import Cell, Pose, World
from jointnlg.world.survey import AHEAD, QUARTERS, Turn, survey_of

# A leg ends beyond a doorway, at a junction or a corner, at the goal, or on another floor.
LEGS = ("door", "turn", "goal", "stairs")
_MOVES_PER_LEG = 6
_NEAR, _FAR_STEP = 8, 0.1  # Beyond so many steps, each adds so little to what must be said.

Distances = Mapping[Cell, float]


class Route(NamedTuple):
    """A route's length and its first leg. A leg is what one instruction by landmark covers."""

    legs: int
    moves: float  # steps and turns, to the goal
    leg: str
    target: Cell  # the leg's doorway or stairs, or the cell at which it ends
    effort: int = 0  # how many step-by-step instructions the leg would take
    turn: Turn = QUARTERS[AHEAD]  # before the first step
    run: int = 0  # how many steps go straight on after it
    then: Turn | None = None  # the turn after those
    end: Cell = 0  # of the leg

    @property
    def remaining(self) -> float:
        """How much is left to do, in legs. Moves count too, so that every right move lowers it."""
        return (self.legs + self.moves / _MOVES_PER_LEG) / 2


def plan(world: World, pose: Pose, distances: Distances, known: dict[Pose, Route]) -> Route:
    """Return the route from a pose, and note in ``known`` the route from each later leg."""
    legs = []
    while pose not in known and distances[pose.cell]:
        leg, end = _first_leg(world, pose, distances)
        legs.append((pose, leg))
        pose = end
    rest = known.get(pose) or Route(0, 0, "goal", pose.cell)
    for start, leg in reversed(legs):
        run, then = leg.run, leg.then
        if then is None and rest.legs and leg.leg != "stairs":
            goes_on = rest.turn.bearing == AHEAD
            run, then = (run + rest.run, rest.then) if goes_on else (run, rest.turn)
        whole = rest.legs + 1, rest.moves + leg.moves
        rest = known[start] = Route(
            *whole, leg.leg, leg.target, leg.effort, leg.turn, run, then, leg.end
        )
    return rest


def _first_leg(world: World, pose: Pose, distances: Distances) -> tuple[Route, Pose]:
    """Return the route as if it ended with its first leg, and the pose there."""
    survey, moves = survey_of(world), 0.0
    runs: list[tuple[Turn, int]] = []  # each turn, with the steps straight on after it
    kind, target = _ending(world, pose.cell, distances), pose.cell
    while kind is None:
        turn, steps, pose, doorway, at_fork = survey.stretch(pose, distances)
        if runs and turn.bearing == AHEAD:
            runs[-1] = runs[-1][0], runs[-1][1] + steps
        else:
            runs.append((turn, steps))
        if doorway is not None:
            kind, target = "door", doorway
        else:
            kind, target = _ending(world, pose.cell, distances), pose.cell
            kind = kind or ("turn" if at_fork else None)
    effort = len(runs) + sum(turn.bearing != AHEAD for turn, _ in runs)
    for turn, steps in runs:
        moves += (turn.bearing != AHEAD) + min(steps, _NEAR) + _FAR_STEP * max(steps - _NEAR, 0)
    while kind == "stairs" and distances[pose.cell] and (move := world.climb(pose.cell, distances)):
        pose, moves = world.walk(pose, move), moves + 1
    turn, run = runs[0] if runs else (QUARTERS[AHEAD], 0)
    then = runs[1][0] if len(runs) > 1 else None
    effort += kind == "stairs"
    return Route(1, moves, kind, target, effort, turn, run, then, pose.cell), pose


def _ending(world: World, cell: Cell, distances: Distances) -> str | None:
    if not distances[cell]:
        return "goal"
    return "stairs" if cell in world.connections and world.climb(cell, distances) else None
