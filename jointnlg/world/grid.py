"""A building: cells joined by edges, with rooms, corridors, doorways, landmarks and floors."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from jointnlg.core.storage import Json
from jointnlg.language.lengths import STEP_METRES

# A cell is one integer, so that a step is one addition.
Cell = int
_STRIDE = 16779  # with a power of two, all cells of a column would collide in hash tables
_HALF = _STRIDE // 2  # x and y lie between this and its negative
_CENTRE = _HALF * _STRIDE + _HALF
_SEARCHES_KEPT = 16

COMPASS = ("north", "east", "south", "west")  # the headings 0 to 3; north is towards smaller y
BEARINGS = ("ahead", "right", "behind", "left")  # by quarter turns clockwise
DELTAS = (-_STRIDE, 1, _STRIDE, -1)
TURNS = ("", "R", "RR", "L")  # the moves for each bearing
_PREFERRED = [[(heading + turn) % 4 for turn in (0, 1, 3, 2)] for heading in range(4)]
NOWHERE = -1  # the area of a doorway, or of a cell in a world without rooms
BUTTON, SAFE, TROPHY = "button", "safe", "trophy"
USE, HEED = "U", "H"  # moves on the spot: use the control ahead, and take note of the alarms here
UP, DOWN = "A", "D"  # the moves that ascend and descend by stairs or a lift
STAIRS, LIFT, RAMP = "stairs", "lift", "ramp"
STAIRWELL, LANDING, _ = SHAFTS = ("stairwell", "landing", LIFT)  # what a plan's are called inside


def is_walk(moves: str) -> bool:
    """Tell whether moves are only steps and turns, which can be undone."""
    return {UP, DOWN, USE, HEED}.isdisjoint(moves)


def cell_at(x: int, y: int, floor: int = 0) -> Cell:
    return (floor * _STRIDE + y) * _STRIDE + x


def position(cell: Cell) -> tuple[int, int]:
    """Return x and y, whatever the floor. For a difference of cells they are the offsets."""
    y, x = divmod(cell + _CENTRE, _STRIDE)
    return x - _HALF, y % _STRIDE - _HALF


def floor_of(cell: Cell) -> int:
    """Return the number of the cell's floor, counted from 0 for the lowest."""
    return (cell + _CENTRE) // (_STRIDE * _STRIDE)


def cell_to_json(cell: Cell, *values: object) -> list[Any]:
    """Return x, y and any values that belong to the cell, and then its floor unless that is 0."""
    floor = floor_of(cell)
    return [*position(cell), *values, floor] if floor else [*position(cell), *values]


def cell_from_json(row: list[Any], values: int = 0) -> Cell:
    """Return the cell of a row that ``cell_to_json`` wrote with so many values."""
    return cell_at(*row[:2], *row[2 + values :])


class Pose(NamedTuple):
    cell: Cell
    heading: int

    def to_json(self) -> list[int]:
        return cell_to_json(self.cell, self.heading)

    @classmethod
    def from_json(cls, body: list[int]) -> "Pose":
        return cls(cell_from_json(body, 1), body[2])


class Area(NamedTuple):
    kind: str  # "room" or "corridor"
    name: str | None = None
    hallway: bool = False  # it is of kind "room", but a person would call it a corridor

    @property
    def noun(self) -> str:
        return "corridor" if self.hallway else self.kind


_DOORWAY, _OPEN = Area("doorway"), Area("corridor")


class Landmark(NamedTuple):
    name: str
    wall: int | None = None  # in a corridor, the heading of the wall that it stands against


class Hall(NamedTuple):
    """A hall is the look of an edge in a maze."""

    floor: str
    picture: str  # on its walls


class Control(NamedTuple):
    """A control is a button or the trophy. One uses it from its cell, facing its wall."""

    noun: str
    colour: str
    wall: int


class Connection(NamedTuple):
    """Stairs or a lift lead from a cell to one on the next floor that they serve, each way."""

    kind: str  # STAIRS, LIFT or RAMP. An escalator is stairs that lead one way.
    below: Cell | None
    above: Cell | None


def connect(kind: str, cells: list[Cell], ways: str = UP + DOWN) -> dict[Cell, Connection]:
    """Join cells that are on different floors, and are given lowest first."""
    below = [None, *cells] if DOWN in ways else [None] * len(cells)
    above = [*cells[1:], None] if UP in ways else [None] * len(cells)
    return {cell: Connection(kind, below[n], above[n]) for n, cell in enumerate(cells)}


@dataclass(frozen=True)
class World:
    area_of: Mapping[Cell, int]  # every cell, with its place in ``areas`` or NOWHERE
    areas: tuple[Area, ...] = ()
    doorways: frozenset[Cell] = frozenset()
    landmarks: Mapping[Cell, Landmark] = field(default_factory=dict)
    walls: frozenset[tuple[Cell, Cell]] = frozenset()  # neighbours with no edge, the lesser first
    halls: Mapping[tuple[Cell, Cell], Hall] = field(default_factory=dict)  # likewise, with one
    controls: Mapping[Cell, Control] = field(default_factory=dict)
    alarms: frozenset[Cell] = frozenset()  # that are active
    floor_names: tuple[str, ...] = ()  # lowest first, and empty if there is one floor
    connections: Mapping[Cell, Connection] = field(default_factory=dict)  # each is a landmark too
    spellings: Mapping[str, str] = field(default_factory=dict)  # of names typed otherwise

    @property
    def is_maze(self) -> bool:
        return not self.areas

    @cached_property
    def memo(self) -> dict[str, Any]:
        """What other modules have worked out about this world, which never changes."""
        return {}

    @cached_property
    def doors(self) -> Mapping[Cell, Cell]:
        """For each doorway, the first leaf of its door. A double door has two side by side."""
        first: dict[Cell, Cell] = {}
        for cell in sorted(self.doorways):
            first[cell] = cell
            for along, across in (DELTAS[1:3], DELTAS[2:0:-1]):
                if cell - along in first and all(
                    self.area_of.get(cell + side) == self.area_of.get(cell - along + side)
                    for side in (across, -across)
                ):
                    first[cell] = first[cell - along]
        return first

    def floor(self, cell: Cell) -> int:
        """Return the place of a cell's floor in ``floor_names``."""
        return floor_of(cell)

    def compass(self, pose: Pose, bearing: int) -> str | None:
        """Return the compass point that lies at a bearing from the pose, if one does."""
        return COMPASS[(pose.heading + bearing) % 4]

    def metres(self, pose: Pose, moves: str) -> float:
        """Return the length of a walk."""
        return STEP_METRES * (moves.count("F") + moves.count("B"))

    def without_steps(self) -> "World":
        """Return this world as it is for someone who cannot take stairs or escalators."""
        usable = {cell: each for cell, each in self.connections.items() if each.kind != STAIRS}
        return replace(self, connections=usable)

    def names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the names of the landmarks, and those of the rooms."""
        things = {landmark.name for landmark in self.landmarks.values()}
        return tuple(sorted(things)), tuple(sorted({a.name for a in self.areas if a.name}))

    def spelling(self, name: str) -> str:
        """Return the name of a room, a landmark or a floor as the world's file typed it."""
        return self.spellings.get(name, name)

    def middle(self, area: int) -> Cell:
        """Return the area's cell that is nearest to its centre."""
        cells = self.cells_of[area]
        x, y = (sum(each) / len(cells) for each in zip(*map(position, cells), strict=True))
        return min(cells, key=lambda cell: (math.dist(position(cell), (x, y)), cell))

    def step(self, cell: Cell, heading: int) -> Cell | None:
        """Return the cell one step away, if an edge leads there."""
        after = cell + DELTAS[heading]
        if after not in self.area_of:
            return None
        return None if self.walls and (min(cell, after), max(cell, after)) in self.walls else after

    def line(self, cell: Cell, heading: int) -> list[Cell]:
        """Return the cells that lie in a straight line from this one, up to the first wall."""
        cells, delta = [], DELTAS[heading]
        while cell + delta in self.area_of and (
            not self.walls or self.step(cell, heading) is not None
        ):
            cells.append(cell := cell + delta)
        return cells

    def area(self, cell: Cell) -> Area:
        """Outside any area, a cell counts as corridor, and a doorway as itself."""
        index = self.area_of[cell]
        if index != NOWHERE:
            return self.areas[index]
        return _DOORWAY if cell in self.doorways else _OPEN

    def walk(self, pose: Pose, moves: str) -> Pose:
        """Make the moves Forward, Back, Left, Right, UP and DOWN. A barred move does nothing."""
        cell, heading = pose
        for move in moves:
            if move in "FB":
                if (after := self.step(cell, heading if move == "F" else heading ^ 2)) is not None:
                    cell = after
            elif move in "LR":
                heading = (heading + (1 if move == "R" else 3)) % 4
            elif move in (UP, DOWN) and (link := self.connections.get(cell)):
                after = link.above if move == UP else link.below
                cell, heading = (cell, heading) if after is None else (after, self.way_out(after))
        return Pose(cell, heading)

    def stands_by(self, cell: Cell, landmark: Cell) -> bool:
        """Tell whether a cell is right beside a landmark, where a person would stop for it."""
        beside = any(self.step(cell, heading) == landmark for heading in range(4))
        return (
            beside and landmark in self.landmarks and self.area_of[cell] == self.area_of[landmark]
        )

    def way_out(self, cell: Cell) -> int:
        """Return the heading in which one steps off stairs or out of a lift: the longest view."""
        return max(range(4), key=lambda heading: len(self.line(cell, heading)))

    def distances(
        self, sources: Iterable[Cell], until: Cell | None = None, avoid: Set[Cell] = frozenset()
    ) -> Mapping[Cell, float]:
        """Count the steps to the nearest source from every cell, or from all as near as ``until``.

        The cells come nearest first. The time taken is in proportion to the cells that are reached.
        """
        steps = dict.fromkeys(sources, 0)
        layer, far = list(steps), 0
        spread = self._spread_between_walls if self.walls else self._spread
        if self.connections:
            spread = self._spread_between_floors
        steps |= (avoided := dict.fromkeys([cell for cell in avoid if cell not in steps], -1))
        while layer and (until not in steps or until in avoided):
            layer = spread(layer, steps, far := far + 1)
        for cell in avoided:
            del steps[cell]
        return steps

    def _spread(self, layer: list[Cell], steps: dict[Cell, int], far: int) -> list[Cell]:
        """Enter the layer's new neighbours in ``steps``. The loop over headings is unrolled."""
        cells, reached = self.area_of, []
        for cell in layer:
            if (after := cell - _STRIDE) not in steps and after in cells:
                steps[after] = far
                reached.append(after)
            if (after := cell + 1) not in steps and after in cells:
                steps[after] = far
                reached.append(after)
            if (after := cell + _STRIDE) not in steps and after in cells:
                steps[after] = far
                reached.append(after)
            if (after := cell - 1) not in steps and after in cells:
                steps[after] = far
                reached.append(after)
        return reached

    def _spread_between_walls(
        self, layer: list[Cell], steps: dict[Cell, int], far: int
    ) -> list[Cell]:
        onward = (self.step(cell, heading) for cell in layer for heading in range(4))
        reached = {cell: far for cell in onward if cell is not None and cell not in steps}
        steps |= reached
        return list(reached)

    def _spread_between_floors(
        self, layer: list[Cell], steps: dict[Cell, int], far: int
    ) -> list[Cell]:
        reached = (self._spread_between_walls if self.walls else self._spread)(layer, steps, far)
        for starts in filter(None, map(self._climbs_to.get, layer)):
            for start in starts:
                if start not in steps:
                    steps[start] = far
                    reached.append(start)
        return reached

    @cached_property
    def _climbs_to(self) -> dict[Cell, list[Cell]]:
        """For each cell, those on other floors from which one can come to it."""
        starts: dict[Cell, list[Cell]] = {}
        for start, (_, *ends) in sorted(self.connections.items()):
            for end in ends:
                if end is not None:
                    starts.setdefault(end, []).append(start)
        return starts

    def climb(self, cell: Cell, distances: Mapping[Cell, float]) -> str | None:
        """Return UP or DOWN if that leads nearer to distance 0 and no step on the floor does."""
        if (link := self.connections.get(cell)) is None:
            return None
        ways = [(None, self.step(cell, heading)) for heading in range(4)]
        for move, after in (*ways, (UP, link.above), (DOWN, link.below)):
            if after is not None and distances.get(after) == distances[cell] - 1:
                return move
        return None

    def onward(self, cell: Cell, heading: int, distances: Mapping[Cell, float]) -> int:
        """Return the heading of a step that leads nearer to distance 0, straight on if it does."""
        nearer = distances[cell] - 1
        for onward in _PREFERRED[heading]:
            if distances.get(cell + DELTAS[onward]) == nearer and (
                not self.walls or self.step(cell, onward) is not None
            ):
                break
        return onward

    def descend(self, pose: Pose, distances: Mapping[Cell, float]) -> list[Pose]:
        """Return the pose after each step of a shortest way to distance 0."""
        (cell, heading), way = pose, []
        while distances[cell]:
            if cell in self.connections and (move := self.climb(cell, distances)):
                cell, heading = self.walk(Pose(cell, heading), move)
            else:
                heading = self.onward(cell, heading, distances)
                cell += DELTAS[heading]
            way.append(Pose(cell, heading))
        return way

    def way(self, pose: Pose, ends: Collection[Cell], avoid: Set[Cell]) -> tuple[str, int] | None:
        """Return the moves of a shortest way to the nearest end and the heading there, or None.

        Two straight stretches that are free are as short as any way on a floor, and need no search.
        """
        if len(ends) == 1 and (found := self._elbow(pose, min(ends), avoid)):
            return found
        key = (frozenset(ends), frozenset(avoid))
        if pose.cell not in (distances := self._searched.get(key, {})):
            if len(self._searched) >= _SEARCHES_KEPT:
                self._searched.clear()
            distances = self._searched[key] = self.distances(ends, pose.cell, avoid)
        if pose.cell not in distances:
            return None
        (cell, heading), moves = pose, ""
        for after, onward in self.descend(pose, distances):
            if after == cell + DELTAS[onward]:
                moves += TURNS[(onward - heading) % 4] + "F"
            else:
                moves += UP if after > cell else DOWN
            cell, heading = after, onward
        return moves, heading

    def step_to(self, pose: Pose, neighbour: Cell) -> str | None:
        """Return the moves to a cell that one step or one climb leads to, or None if none does."""
        if neighbour - pose.cell in DELTAS:
            return TURNS[(DELTAS.index(neighbour - pose.cell) - pose.heading) % 4] + "F"
        return next((move for move in (UP, DOWN) if self.walk(pose, move).cell == neighbour), None)

    def turn_to(self, pose: Pose, heading: int) -> str:
        return TURNS[(heading - pose.heading) % 4]

    @cached_property
    def _searched(self) -> dict[object, Mapping[Cell, float]]:
        return {}

    def _elbow(self, pose: Pose, end: Cell, avoid: Set[Cell]) -> tuple[str, int] | None:
        (cell, heading), moves = pose, ""
        x, y = position(end - cell)
        offsets = (-y, x, y, -x)
        for onward in _PREFERRED[heading]:
            if (steps := offsets[onward]) > 0:
                for _ in range(steps):
                    if (after := self.step(cell, onward)) is None or after in avoid:
                        return None
                    cell = after
                moves += TURNS[(onward - heading) % 4] + "F" * steps
                heading = onward
        return (moves, heading) if cell == end else None  # else the end is on another floor

    def entrances(self, areas: Set[int]) -> set[Cell]:
        """Return the cells of these rooms by which one comes into them."""
        doors = ((c, way) for area in areas for c, way in self.contents[area] if way is not None)
        return {cell - DELTAS[way] for cell, way in doors}

    @cached_property
    def unique_rooms(self) -> Set[str]:
        """These are the names that only one room has."""
        counts = Counter(area.name for area in self.areas)
        return {name for name, count in counts.items() if name and count == 1}

    @cached_property
    def cells_of(self) -> list[list[Cell]]:
        """Each area has its cells here in reading order. Those of no area come last."""
        cells: list[list[Cell]] = [[] for _ in range(len(self.areas) + 1)]
        for cell in sorted(self.area_of):
            cells[self.area_of[cell]].append(cell)
        return cells

    def is_rectangle(self, area: int) -> bool:
        """Tell whether an area is a plain rectangle, no part of which can hide another."""
        if area not in (known := self.memo.setdefault("rectangles", {})):
            known[area] = self._fills_a_box(self.cells_of[area])
        return bool(known[area])

    def _fills_a_box(self, cells: list[Cell]) -> bool:
        width = max(position(cells[-1] - cells[0])[0] + 1, 1)
        firsts = range(cells[0], cells[-1] + 1, _STRIDE)
        lasts = range(cells[0] + width - 1, cells[-1] + 1, _STRIDE)
        return cells[::width] == [*firsts] and cells[width - 1 :: width] == [*lasts]

    @cached_property
    def contents(self) -> list[list[tuple[Cell, int | None]]]:
        """Each area has its landmarks here, and its doorways with the heading that leaves it."""
        found: list[list[tuple[Cell, int | None]]] = [[] for _ in range(len(self.areas) + 1)]
        for cell in sorted(self.landmarks):
            found[self.area_of[cell]].append((cell, None))
        for cell in sorted(self.doorways):
            for heading, delta in enumerate(DELTAS):
                if cell + delta in self.area_of and self.step(cell, heading) is not None:
                    found[self.area_of[cell + delta]].append((cell, heading ^ 2))
        return found

    def to_json(self) -> Json:
        return {
            "cells": [cell_to_json(cell, area) for cell, area in sorted(self.area_of.items())],
            "areas": [list(area if area.hallway else area[:2]) for area in self.areas],
            "doorways": cells_to_json(self.doorways),
            "landmarks": [cell_to_json(c, *each) for c, each in sorted(self.landmarks.items())],
            "walls": [cell_to_json(one, *position(other)) for one, other in sorted(self.walls)],
            "halls": [cell_to_json(a, *position(b), *hall) for (a, b), hall in self.halls.items()],
            "controls": [cell_to_json(c, *each) for c, each in sorted(self.controls.items())],
            "alarms": cells_to_json(self.alarms),
            "floor_names": list(self.floor_names),
            "connections": [
                cell_to_json(cell, kind, *(None if c is None else cell_to_json(c) for c in ends))
                for cell, (kind, *ends) in sorted(self.connections.items())
            ],
            "spellings": dict(self.spellings),
        }

    @classmethod
    def from_json(cls, body: Json) -> "World":
        """The last three keys are missing from what the first release stored."""

        def edge(row: list[Any], values: int) -> tuple[Cell, Cell]:
            return cell_from_json(row, 2 + values), cell_from_json(row[2:], values)

        return cls(
            {cell_from_json(row, 1): row[2] for row in body["cells"]},
            tuple(Area(*area) for area in body["areas"]),
            cells_from_json(body["doorways"]),
            {cell_from_json(row, 2): Landmark(*row[2:4]) for row in body["landmarks"]},
            frozenset(edge(row, 0) for row in body["walls"]),
            {edge(row, 2): Hall(*row[4:6]) for row in body["halls"]},
            {cell_from_json(row, 3): Control(*row[2:5]) for row in body["controls"]},
            cells_from_json(body["alarms"]),
            tuple(body.get("floor_names", ())),
            {
                cell_from_json(row, 3): Connection(row[2], *(c and cell_at(*c) for c in row[3:5]))
                for row in body.get("connections", ())
            },
            body.get("spellings", {}),
        )


def cells_to_json(cells: Iterable[Cell]) -> list[list[int]]:
    return [cell_to_json(cell) for cell in sorted(cells)]


def cells_from_json(listed: Iterable[list[int]]) -> frozenset[Cell]:
    return frozenset(map(cell_from_json, listed))
