"""A world as a map reader or a generator gives it: its places by name, and its measures."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile
from random import Random
from statistics import mode
from typing import NamedTuple, Self

from jointnlg.core.errors import SettingsError, WorldError
from jointnlg.core.settings import suggest
from jointnlg.core.storage import Json
from jointnlg.language.lengths import STEP_METRES
from jointnlg.language.parsing import as_spoken
from jointnlg.world.grid import COMPASS, STAIRS, Cell, Pose, World, cell_at, floor_of, position
from jointnlg.world.places import Place, find_places, plain_words
from jointnlg.world.puzzle import Puzzle

XY = tuple[float, float]  # metres to the east and to the north

_COORDINATES = re.compile(
    r"\(?\s*(-?\d{1,4})\s*,\s*(-?\d{1,4})\s*(?:,\s*(-?\d{1,4})\s*)?\)?(?:\s+on\s+(.+))?",
    re.IGNORECASE,
)
_FACING = re.compile(rf"(.*?)[\s,]+facing\s+({'|'.join(COMPASS)})", re.IGNORECASE)
_GLANCE = 8  # steps of a way that decide how one faces at its start
_DRAWS = 1000  # of a start and a goal, before a world counts as having no way at all


class Stride(NamedTuple):
    """A move from one cell to the next, which may be on another floor."""

    start: Cell
    end: Cell
    line: Sequence[XY]
    metres: float


class Flaw(NamedTuple):
    """A part of a drawn world that no way leads to."""

    text: str
    cell: Cell


def split_facing(text: str) -> tuple[str, int | None]:
    """Split "hall facing east" into the place and the quarter turns clockwise from north."""
    facing = _FACING.fullmatch(text.strip())
    return (facing[1], COMPASS.index(facing[2].lower())) if facing else (text, None)


@dataclass(frozen=True)
class MapFile:
    """A file may leave the start and the goal open. A generator fixes both.

    This class is a grid's. A floor plan's is derived from it.
    """

    world: World
    start: Pose | None = None
    goal: Cell | None = None
    puzzle: Puzzle | None = None
    to_room: bool = False  # the destination is a room, and the goal is its middle
    name: str = ""
    flaws: tuple[Flaw, ...] = ()

    is_grid = True

    @property
    def spellings(self) -> tuple[str, ...]:
        """These are the names of the landmarks and the rooms as they were typed."""
        return tuple(self.world.spelling(name) for each in self.world.names() for name in each)

    @cached_property
    def step_free(self) -> Self:
        return replace(self, world=self.world.without_steps())

    def require_grid(self, purpose: str) -> None:
        if not self.is_grid:
            raise SettingsError(
                f"{purpose} needs a drawn or a generated world, and {self.name} is a floor plan. "
                "Use `instruct`, `guide`, `train` or `evaluate` with it."
            )

    def draw(self, rng: Random) -> tuple[Pose, Cell, bool]:
        """Return a start, a goal and whether that is a room. What the map leaves open is drawn."""
        world = self.world
        for _ in range(_DRAWS):
            start, goal = self.start, self.goal
            if start is None:
                cells = sorted(world.area_of.keys() - world.doorways - {goal})
                start = Pose(rng.choice(cells), rng.randrange(4))
            if goal is None:
                goals = world.landmarks.keys() - {start.cell} or world.area_of.keys() - {start.cell}
                goal = rng.choice(sorted(goals))
            if (self.start and self.goal is not None) or start.cell in world.distances(
                [goal], start.cell
            ):
                return start, goal, self.to_room
        raise WorldError("no way leads to a goal in this world. `jointnlg world` says why.")

    def summary(self) -> Json:
        """Describe the world as plain data: what it holds, and what is wrong with it."""
        world = self.world
        rooms = [n for n, area in enumerate(world.areas) if area.noun == "room"]
        named = {n for n in rooms if world.areas[n].name}
        lost = {world.area_of[flaw.cell] for flaw in self.flaws}
        return {
            "levels": list(range(len(world.floor_names) or 1)),
            "rooms": len(rooms),
            "doors": len(set(world.doors.values())),
            "reachable": len(named - lost) / len(named) if named else None,
            "problems": [
                {"problem": text, "level": floor_of(cell), "place": list(position(cell))}
                for text, cell in self.flaws
            ],
        }

    def point(self, cell: Cell) -> XY:
        x, y = position(cell)
        return x * STEP_METRES, -y * STEP_METRES

    def spot(self, cell: Cell) -> XY:
        """Return where the landmark or the door of a cell really stands."""
        return self.point(cell)

    def coordinates(self, point: XY) -> list[float]:
        """Return a point as the file has it."""
        return [round(point[0] / STEP_METRES), round(-point[1] / STEP_METRES)]

    def level(self, cell: Cell) -> float:
        return floor_of(cell)

    def degrees(self, heading: int) -> int:
        return 90 * heading

    def strides(self, pose: Pose, moves: str) -> Iterator[Stride]:
        for move in moves:
            before, pose = pose, self.world.walk(pose, move)
            if pose.cell != before.cell:
                line = self.point(before.cell), self.point(pose.cell)
                yield Stride(before.cell, pose.cell, line, self.world.metres(before, move))

    def find(self, text: str) -> list[Place]:
        """Return the places that "x,y", a name, a kind, "start" or "goal" can mean.

        Any of them may end in "on FLOOR". "x,y,n" is on floor n, and a bare "x,y" on the lowest.
        """
        if given := _COORDINATES.fullmatch(text.strip()):
            floor = self._floor(given[4], text) if given[4] else int(given[3] or 0)
            return [Place(self._at(int(given[1]), int(given[2]), floor, text))]
        return find_places(self.places, text, "the world")

    def only(self, text: str) -> Place:
        """Return the one place that a text means. A whole name goes before a kind."""
        found = self.find(text)
        found = [each for each in found if as_spoken(each.name) == as_spoken(text)] or found
        if len(found) > 1:
            forms = "'NAME in ROOM'" + " or 'NAME on FLOOR'" * bool(self.world.floor_names)
            raise SettingsError(
                f"{text!r} could be any of {self._shown([*map(self.middle, found[:10])])}. "
                f"Give one of those, or say {forms}."
            )
        return found[0]

    def cell(self, text: str) -> Cell:
        return self.middle(self.only(text))

    def is_room(self, text: str) -> bool:
        """Tell whether a place is a whole room, whose middle ``cell`` gives."""
        return self.only(text).is_room

    def pose(self, text: str) -> Pose:
        """Read a place that may end in "facing east". Else one faces as at the start, or north."""
        name, heading = split_facing(text)
        cell = self.cell(name)
        if heading is None and self.start and self.start.cell == cell:
            return self.start
        return Pose(cell, heading or 0)

    def facing_the_way(
        self, start: Cell, goals: Sequence[Cell], bearing: float | None = None
    ) -> Pose:
        """Face the way to the goals: along a corridor, or where most of a room is crossed."""
        world = self.world
        way = world.descend(Pose(start, 0), world.distances(goals, start))
        if world.area(start).kind != "room":
            return Pose(start, way[0].heading)
        within = takewhile(lambda pose: world.area_of[pose.cell] == world.area_of[start], way)
        headings = [pose.heading for pose in way[: min(len([*within]) + 1, _GLANCE)]]
        return Pose(start, mode(headings))

    def middle(self, place: Place) -> Cell:
        return self.world.middle(self.world.area_of[place.cell]) if place.is_room else place.cell

    def cells(self, place: Place) -> Sequence[Cell]:
        """Return the cells in which one has reached a place."""
        world = self.world
        return world.cells_of[world.area_of[place.cell]] if place.is_room else [place.cell]

    def nearest(self, start: Cell, goals: Sequence[Place]) -> tuple[float, Place] | None:
        """Return the goal that is nearest by the route, after how far it is, if one is reached."""
        owners = {cell: goal for goal in goals for cell in self.cells(goal)}
        if start not in (distances := self.world.distances(owners, start)):
            return None
        way = [Pose(start, 0), *self.world.descend(Pose(start, 0), distances)]
        return distances[start], owners[way[-1].cell]

    def aimed_at(self, start: Cell, goal: Place) -> tuple[Self, Place]:
        """Return this map and the goal, in a form in which words can lead there."""
        return self, goal

    def why_not(self, start: Cell, goal: Place) -> str:
        """Say why no way leads to a goal."""
        if goal.cell in self.world.distances([start]):
            return "it would go against an escalator"
        if floor_of(start) != floor_of(goal.cell):
            return "no doorways, stairs or lifts join them"
        return "no doorways join them"

    def barrier(self, start: Cell, goal: Place) -> str:
        """Name the first thing on the way to a goal that a wheelchair cannot pass."""
        world = self.world
        way = [Pose(start, 0), *world.descend(Pose(start, 0), world.distances([goal.cell]))]
        climbs = (a.cell for a, b in pairwise(way) if floor_of(a.cell) != floor_of(b.cell))
        cell = next(each for each in climbs if world.connections[each].kind == STAIRS)
        return f"the {world.spelling(world.landmarks[cell].name)} at {self._shown([cell])}"

    @cached_property
    def places(self) -> Sequence[Place]:
        world = self.world

        def place(cell: Cell, name: str, is_room: bool) -> Place:
            typed, words = world.spelling(name), plain_words(name)
            floor = world.floor_names[floor_of(cell)] if world.floor_names else ""
            room = "" if is_room else world.area(cell).name or ""
            kind = " ".join(words) if words[-1:] in (["toilets"], ["lift"], ["stairs"]) else ""
            where = world.spelling(floor), floor_of(cell), world.spelling(room)
            return Place(cell, is_room, typed, (typed,), kind, *where)

        areas = zip(world.areas, world.cells_of, strict=False)
        found = [place(cells[0], area.name, True) for area, cells in areas if area.name]
        found += (place(cell, each.name, False) for cell, each in sorted(world.landmarks.items()))
        taken = {as_spoken(each.name) for each in found}
        for name, marked in (("start", self.start and self.start.cell), ("goal", self.goal)):
            if marked is not None and name not in taken:
                found.append(replace(place(marked, name, False), name=""))
        return found

    def _at(self, x: int, y: int, floor: int, place: str) -> Cell:
        world, floors = self.world, len(self.world.floor_names) or 1
        if floor not in range(floors):
            raise SettingsError(f"{place}: the floor's number must be from 0 to {floors - 1}.")
        if (cell := cell_at(x, y, floor)) not in world.area_of:
            level = (each for each in world.area_of if floor_of(each) == floor)
            nearest = min(level, key=lambda each: (math.dist(position(each), (x, y)), each))
            raise SettingsError(
                f"there is no floor at {place}, but wall. The nearest is at "
                f"{self._shown([nearest])}. x counts columns and y rows, from 0."
            )
        return cell

    def _floor(self, typed: str, place: str) -> int:
        """Return the number of a floor, whose name may be typed with or without "the floor"."""
        names, name = self.world.floor_names, as_spoken(typed)
        if not names:
            raise SettingsError(f"{place!r}: the world has one floor. Leave out 'on {typed}'.")
        if name in names:
            return names.index(name)
        *short, wanted = ({*each.split()} - {"the", "floor", "level"} for each in (*names, name))
        if short.count(wanted) != 1:
            raise SettingsError(f"{place!r}: no floor has that name. {suggest(name, names)}")
        return short.index(wanted)

    def _shown(self, cells: list[Cell]) -> str:
        """Write cells in the form in which a user can give them."""
        floors = [f" on {self.world.spelling(name)}" for name in self.world.floor_names] or [""]
        return "; ".join("{},{}".format(*position(c)) + floors[floor_of(c)] for c in cells)
