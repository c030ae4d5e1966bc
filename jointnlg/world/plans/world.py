"""A floor plan as a world to walk in.

Its cells are places on the walkways: one for each step along a corridor, one in each doorway, and
in a room one inside each door and at each thing. A heading is in degrees clockwise from north.
The moves are a grid's. Forward takes the way that one faces, and Left and Right turn to the way
that opens on that side, or else by a right angle. Any other heading has a letter of its own.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from jointnlg.world.grid import COMPASS, DOWN, TURNS, UP, Cell, Connection, Pose, World
from jointnlg.world.plans.model import XY
from jointnlg.world.plans.shapes import turn

_FACE = (
    0x100  # the letter that turns one to the north. The next 359 turn one to the other headings.
)
_STRAIGHT_ON = 30  # degrees, within which an arm of a junction is the way ahead
_FORK = 25  # degrees by which any other arm must lie further off
_DOOR_AHEAD = 45
_BACK = 155  # degrees, beyond which a way is behind one and to neither side
_ON_THE_COMPASS = 20


class Way(NamedTuple):
    """What leads from a cell to a neighbour."""

    kind: Literal["along", "door", "across", "climb"]
    to: Cell
    out: int  # the heading in which one sets out
    arrival: int
    line: tuple[XY, ...]
    length: float  # in metres
    cost: float  # in metres of corridor
    step_free: bool = True


def angle_to(way: Way, heading: int) -> int:
    return round(turn(heading, way.out))


@dataclass(frozen=True, eq=False)
class PlanWorld(World):
    ways: Sequence[Sequence[Way]] = ()  # from each cell
    points: Sequence[XY] = ()  # of each cell, in metres
    floors: Sequence[int] = ()  # of each cell, as a place in ``floor_names`` and ``levels``
    levels: Sequence[float] = ()  # the plan's own number of each floor
    marks: Mapping[Cell, XY] = field(default_factory=dict)  # where each landmark really stands
    shafts: Set[int] = frozenset()  # the areas that are stairwells, lifts and the like
    openings: Set[Cell] = frozenset()  # the doorways that have no door
    corners: Set[Cell] = frozenset()  # of walls, round which ways through a room lead
    step_free: bool = False

    def floor(self, cell: Cell) -> int:
        return self.floors[cell]

    def names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """A lift is both a thing and a room, and counts as a room."""
        things, rooms = super().names()
        return tuple(name for name in things if name not in rooms), rooms

    def compass(self, pose: Pose, bearing: int) -> str | None:
        heading = self.walk(pose, TURNS[bearing]).heading
        quarter = round(heading / 90)
        return COMPASS[quarter % 4] if abs(heading - 90 * quarter) <= _ON_THE_COMPASS else None

    def without_steps(self) -> "PlanWorld":
        def usable(cell: Cell, end: Cell | None) -> Cell | None:
            return end if any(w.to == end and w.step_free for w in self.ways[cell]) else None

        links = {
            cell: Connection(kind, usable(cell, below), usable(cell, above))
            for cell, (kind, below, above) in self.connections.items()
        }
        return replace(self, step_free=True, connections=links)

    @cached_property
    def doors(self) -> Mapping[Cell, Cell]:
        return {cell: cell for cell in self.doorways}

    def entrances(self, areas: Set[int]) -> set[Cell]:
        return {cell for area in areas for cell in self.cells_of[area]}

    def ahead(self, cell: Cell, heading: int) -> Way | None:
        """Return the way that one faces. Between the arms of a fork, one faces none."""
        arms: list[tuple[int, Way]] = []  # each with its angle
        doors: list[tuple[int, Way]] = []
        for way in self.ways[cell]:
            if way.out == heading and way.kind != "climb":
                return way
            if way.kind in ("along", "door"):
                (arms if way.kind == "along" else doors).append((abs(angle_to(way, heading)), way))
        arms.sort()
        if arms and arms[0][0] <= _STRAIGHT_ON:
            is_fork = len(arms) > 1 and arms[1][0] < arms[0][0] + _FORK
            return None if is_fork else arms[0][1]
        return min(doors)[1] if doors and min(doors)[0] <= _DOOR_AHEAD else None

    def beside(self, pose: Pose) -> Iterator[tuple[int, Way]]:
        """Yield the other arms of a corridor with their angles, the way back included."""
        ahead = self.ahead(*pose)
        for way in self.ways[pose.cell]:
            if way.kind == "along" and way is not ahead:
                yield angle_to(way, pose.heading), way

    def _turned(self, pose: Pose, sign: int) -> int:
        arms = [(abs(a - 90 * sign), w.out) for a, w in self.beside(pose) if 0 < a * sign <= _BACK]
        return min(arms)[1] if arms else (pose.heading + 90 * sign) % 360

    def _taken(self, pose: Pose, move: str) -> Way | None:
        if move in "FB":
            return self.ahead(pose.cell, (pose.heading + 180 * (move == "B")) % 360)
        if move in (UP, DOWN) and (link := self.connections.get(pose.cell)):
            end = link.above if move == UP else link.below
            return next((way for way in self.ways[pose.cell] if way.to == end), None)
        return None

    def trace(self, pose: Pose, moves: str) -> Iterator[tuple[Pose, Way | None]]:
        """Yield the pose after each move, with the way that it took, if it took one."""
        for move in moves:
            if way := self._taken(pose, move):
                pose = Pose(way.to, (way.arrival + 180 * (move == "B")) % 360)
            elif move in "LR":
                pose = Pose(pose.cell, self._turned(pose, 1 if move == "R" else -1))
            elif ord(move) >= _FACE:
                pose = Pose(pose.cell, (ord(move) - _FACE) % 360)
            yield pose, way

    def walk(self, pose: Pose, moves: str) -> Pose:
        return [pose, *(after for after, _ in self.trace(pose, moves))][-1]

    def metres(self, pose: Pose, moves: str) -> float:
        return sum(way.length for _, way in self.trace(pose, moves) if way)

    def step(self, cell: Cell, heading: int) -> Cell | None:
        way = self.ahead(cell, heading)
        return way and way.to

    def straight_on(self, pose: Pose) -> list[Pose]:
        """Return the pose after each step along corridors and through doors, up to any turn."""
        poses, met = [], {pose.cell}
        while (way := self.ahead(*pose)) and way.kind != "across" and way.to not in met:
            poses.append(pose := Pose(way.to, way.arrival))
            met.add(way.to)
        return poses

    def line(self, cell: Cell, heading: int) -> list[Cell]:
        return [pose.cell for pose in self.straight_on(Pose(cell, heading))]

    def turn_to(self, pose: Pose, heading: int) -> str:
        usual = (moves for moves in TURNS if self.walk(pose, moves).heading == heading)
        return next(usual, chr(_FACE + heading))

    def step_to(self, pose: Pose, neighbour: Cell) -> str | None:
        way = next((each for each in self.ways[pose.cell] if each.to == neighbour), None)
        if way is None or way.kind == "climb":
            return next(
                (move for move in (UP, DOWN) if way and self._taken(pose, move) is way), None
            )
        return "F" if self.ahead(*pose) is way else self.turn_to(pose, way.out) + "F"

    def _usable(self, cell: Cell) -> Iterator[Way]:
        return (
            way
            for way in self.ways[cell]
            if (way.step_free or not self.step_free) and way.cost < math.inf
        )

    @cached_property
    def backwards(self) -> Any:
        """The cost of each way, as a sparse matrix from its end to its start."""
        rows = [(w.cost, w.to, cell) for cell in range(len(self.ways)) for w in self._usable(cell)]
        costs, ends, starts = zip(*rows, strict=True) if rows else ((), (), ())
        return csr_array((costs, (ends, starts)), shape=(len(self.ways),) * 2)

    def distances(
        self, sources: Iterable[Cell], until: Cell | None = None, avoid: Set[Cell] = frozenset()
    ) -> Mapping[Cell, float]:
        """Return the cost of the best way to the nearest source, from every cell that has one."""
        if not (ends := list(sources)):
            return {}
        costs = dijkstra(self.backwards, indices=ends, min_only=True)
        reached = np.flatnonzero(np.isfinite(costs))
        return dict(zip(reached.tolist(), costs[reached].tolist(), strict=True))

    def best_way(self, cell: Cell, distances: Mapping[Cell, float]) -> Way:
        onward = (way for way in self._usable(cell) if way.to in distances)
        return min(onward, key=lambda way: way.cost + distances[way.to])

    def climb(self, cell: Cell, distances: Mapping[Cell, float]) -> str | None:
        if cell not in self.connections or not distances[cell]:
            return None
        way = self.best_way(cell, distances)
        return self.step_to(Pose(cell, 0), way.to) if way.kind == "climb" else None

    def descend(self, pose: Pose, distances: Mapping[Cell, float]) -> list[Pose]:
        poses = []
        while distances[pose.cell]:
            way = self.best_way(pose.cell, distances)
            poses.append(pose := Pose(way.to, way.arrival))
        return poses

    def way(self, pose: Pose, ends: Collection[Cell], avoid: Set[Cell]) -> tuple[str, int] | None:
        if (key := frozenset(ends)) not in self._searched:
            self._searched.clear()
            self._searched[key] = self.distances(ends)
        if pose.cell not in (distances := self._searched[key]):
            return None
        poses = [pose, *self.descend(pose, distances)]
        return self.moves_through(pose, [each.cell for each in poses[1:]]), poses[-1].heading

    def moves_through(self, pose: Pose, cells: Iterable[Cell]) -> str:
        """Return the moves through cells of which each is a neighbour of the one before."""
        moves = ""
        for cell in cells:
            moves += (step := self.step_to(pose, cell) or "")
            pose = self.walk(pose, step)
        return moves
