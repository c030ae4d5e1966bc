"""A building: cells joined by edges, with rooms, corridors, doorways and landmarks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from jointnlg.storage import Json

# A cell is one integer, so that a step is one addition.
Cell = int
_STRIDE = 1 << 14

COMPASS = ("north", "east", "south", "west")  # the headings 0 to 3; north is towards smaller y
BEARINGS = ("ahead", "right", "behind", "left")  # by quarter turns clockwise
DELTAS = (-_STRIDE, 1, _STRIDE, -1)
NOWHERE = -1  # the area of a doorway, or of a cell in a world without rooms


def cell_at(x: int, y: int) -> Cell:
    return y * _STRIDE + x


def position(cell: Cell) -> tuple[int, int]:
    y, x = divmod(cell + _STRIDE // 2, _STRIDE)
    return x - _STRIDE // 2, y


class Pose(NamedTuple):
    cell: Cell
    heading: int


class Area(NamedTuple):
    kind: str  # "room" or "corridor"
    name: str | None = None


class Landmark(NamedTuple):
    name: str
    wall: int | None = None  # in a corridor, the heading of the wall that it stands against


@dataclass(frozen=True)
class World:
    area_of: Mapping[Cell, int]  # every cell, with its place in ``areas`` or NOWHERE
    areas: tuple[Area, ...] = ()
    doorways: frozenset[Cell] = frozenset()
    landmarks: Mapping[Cell, Landmark] = field(default_factory=dict)
    walls: frozenset[tuple[Cell, Cell]] = frozenset()  # neighbours with no edge, the lesser first

    def step(self, cell: Cell, heading: int) -> Cell | None:
        """The cell one step away, if an edge leads there."""
        after = cell + DELTAS[heading]
        if after not in self.area_of:
            return None
        return None if self.walls and (min(cell, after), max(cell, after)) in self.walls else after

    def area(self, cell: Cell) -> Area:
        """Outside any area, a cell counts as corridor, and a doorway as itself."""
        index = self.area_of[cell]
        if index != NOWHERE:
            return self.areas[index]
        return Area("doorway" if cell in self.doorways else "corridor")

    def walk(self, pose: Pose, moves: str) -> Pose:
        """The pose after moves Forward, Back, Left and Right. A step into a wall does nothing."""
        cell, heading = pose
        for move in moves:
            if move in "LR":
                heading = (heading + (1 if move == "R" else 3)) % 4
            elif (after := self.step(cell, heading if move == "F" else heading ^ 2)) is not None:
                cell = after
        return Pose(cell, heading)

    def distances(self, sources: Iterable[Cell], until: Cell | None = None) -> dict[Cell, int]:
        """Steps from the nearest source to every cell, or to all as near as ``until``."""
        steps = dict.fromkeys(sources, 0)
        queue, cells, walls = list(steps), self.area_of, self.walls
        for cell in queue:
            if cell == until:
                break
            for heading, delta in enumerate(DELTAS):
                after = cell + delta
                if after in steps or after not in cells:
                    continue
                if not walls or self.step(cell, heading) is not None:
                    steps[after] = steps[cell] + 1
                    queue.append(after)
        return steps

    def descend(self, pose: Pose, distances: Mapping[Cell, int]) -> list[Pose]:
        """The pose after each step of a shortest way to distance 0, going straight if it can."""
        cell, heading = pose
        way = []
        for left in reversed(range(distances[cell])):
            for turn in (0, 1, 3, 2):
                onward = (heading + turn) % 4
                if (
                    distances.get(cell + DELTAS[onward]) == left
                    and self.step(cell, onward) is not None
                ):
                    break
            cell, heading = cell + DELTAS[onward], onward
            way.append(Pose(cell, heading))
        return way

    @cached_property
    def contents(self) -> Mapping[int, list[tuple[Cell, int | None]]]:
        """For each area its landmarks, and its doorways with the heading that leaves by them."""
        found: dict[int, list[tuple[Cell, int | None]]] = {
            n: [] for n in range(-1, len(self.areas))
        }
        for cell in sorted(self.landmarks):
            found[self.area_of[cell]].append((cell, None))
        for cell in sorted(self.doorways):
            for heading in range(4):
                if (inside := self.step(cell, heading)) is not None:
                    found[self.area_of[inside]].append((cell, heading ^ 2))
        return found

    def to_json(self) -> Json:
        return {
            "cells": [[*position(cell), area] for cell, area in sorted(self.area_of.items())],
            "areas": [list(area) for area in self.areas],
            "doorways": [list(position(cell)) for cell in sorted(self.doorways)],
            "landmarks": [
                [*position(cell), *each] for cell, each in sorted(self.landmarks.items())
            ],
            "walls": [[*position(one), *position(other)] for one, other in sorted(self.walls)],
        }

    @classmethod
    def from_json(cls, body: Json) -> "World":
        return cls(
            {cell_at(x, y): area for x, y, area in body["cells"]},
            tuple(Area(*area) for area in body["areas"]),
            frozenset(cell_at(x, y) for x, y in body["doorways"]),
            {cell_at(x, y): Landmark(*rest) for x, y, *rest in body["landmarks"]},
            frozenset((cell_at(*ends[:2]), cell_at(*ends[2:])) for ends in body["walls"]),
        )


@dataclass(frozen=True)
class Task:
    """Where the follower starts, and the cell that it must be led to."""

    world: World
    start: Pose
    goal: Cell


TURNS = ("", "R", "RR", "L")  # the moves for each bearing


def moves_along(heading: int, way: Iterable[Pose]) -> str:
    """The moves that take a follower with this heading along a way."""
    moves = []
    for _, onward in way:
        moves.append(TURNS[(onward - heading) % 4] + "F")
        heading = onward
    return "".join(moves)
