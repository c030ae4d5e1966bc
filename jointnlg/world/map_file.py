"""A world as a map reader or a generator gives it, and the places in it by name."""

import math
import re
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import suggest
from jointnlg.language.parsing import as_spoken
from jointnlg.world.grid import COMPASS, Cell, Pose, World, cell_at, floor_of, position
from jointnlg.world.puzzle import Puzzle

_COORDINATES = re.compile(
    r"\(?\s*(-?\d{1,4})\s*,\s*(-?\d{1,4})\s*(?:,\s*(-?\d{1,4})\s*)?\)?(?:\s+on\s+(.+))?",
    re.IGNORECASE,
)
_FACING = re.compile(rf"(.*?)[\s,]+facing\s+({'|'.join(COMPASS)})", re.IGNORECASE)


class _Place(NamedTuple):
    cell: Cell  # for a room, any of its cells
    is_room: bool = False


@dataclass(frozen=True)
class MapFile:
    """A file may leave the start and the goal open. A generator fixes both."""

    world: World
    start: Pose | None = None
    goal: Cell | None = None
    puzzle: Puzzle | None = None
    to_room: bool = False  # the destination is a room, and the goal is its middle
    name: str = ""

    @property
    def spellings(self) -> tuple[str, ...]:
        """These are the names of the landmarks and the rooms as they were typed."""
        return tuple(self.world.spelling(name) for each in self.world.names() for name in each)

    def draw(self, rng: Random) -> tuple[Pose, Cell, bool]:
        """Return a start, a goal and whether that is a room. What the map leaves open is drawn."""
        world, start, goal = self.world, self.start, self.goal
        if start is None:
            cells = sorted(world.area_of.keys() - world.doorways - {goal})
            start = Pose(rng.choice(cells), rng.randrange(4))
        if goal is None:
            goals = world.landmarks.keys() - {start.cell} or world.area_of.keys() - {start.cell}
            goal = rng.choice(sorted(goals))
        return start, goal, self.to_room

    def pose(self, place: str) -> Pose:
        """Read a place that may end in "facing east". Else one faces as at the start, or north."""
        if facing := _FACING.fullmatch(place.strip()):
            return Pose(self.cell(facing[1]), COMPASS.index(facing[2].lower()))
        cell = self.cell(place)
        return self.start if self.start and self.start.cell == cell else Pose(cell, 0)

    def cell(self, place: str) -> Cell:
        """Find a place given as "x,y", a room, a landmark, "NAME in ROOM", "start" or "goal".

        Any of them may end in "on FLOOR". "x,y,n" is on floor n, and a bare "x,y" on the lowest.
        """
        return self._cell_of(self._find(place))

    def is_room(self, place: str) -> bool:
        """Tell whether a place is a whole room, whose middle ``cell`` gives."""
        return self._find(place).is_room

    def _cell_of(self, place: _Place) -> Cell:
        return self.world.middle(self.world.area_of[place.cell]) if place.is_room else place.cell

    def _find(self, place: str) -> _Place:
        if given := _COORDINATES.fullmatch(place.strip()):
            floor = self._floor(given[4], place) if given[4] else int(given[3] or 0)
            return _Place(self._at(int(given[1]), int(given[2]), floor, place))
        places, name = self._places(), as_spoken(place)
        found = _look_up(places, name)
        if not found and self.world.floor_names and " on " in name:
            name, _, floor_name = name.rpartition(" on ")
            floor, anywhere = self._floor(floor_name, place), _look_up(places, name)
            found = [each for each in anywhere if floor_of(each.cell) == floor]
            if anywhere and not found:
                raise SettingsError(f"the world has no {place!r}. Try {self._shown(anywhere)}.")
        if not found:
            known = [each for each in places if " in " not in each or " in " in name]
            raise SettingsError(f"the world has no place {place!r}. {suggest(name, known)}")
        if len(found) > 1:
            forms = "'NAME in ROOM'" + " or 'NAME on FLOOR'" * bool(self.world.floor_names)
            raise SettingsError(
                f"{place!r} could be any of {self._shown(found)}. "
                f"Give one of those, or say {forms}."
            )
        return found[0]

    def _at(self, x: int, y: int, floor: int, place: str) -> Cell:
        world, floors = self.world, len(self.world.floor_names) or 1
        if floor not in range(floors):
            raise SettingsError(f"{place}: the floor's number must be from 0 to {floors - 1}.")
        if (cell := cell_at(x, y, floor)) not in world.area_of:
            level = (each for each in world.area_of if floor_of(each) == floor)
            nearest = min(level, key=lambda each: (math.dist(position(each), (x, y)), each))
            raise SettingsError(
                f"there is no floor at {place}, but wall. The nearest is at "
                f"{self._shown([_Place(nearest)])}. x counts columns and y rows, from 0."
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

    def _shown(self, places: list[_Place]) -> str:
        """Write the first few places in the form in which a user can give them."""
        floors = [f" on {self.world.spelling(name)}" for name in self.world.floor_names] or [""]
        cells = map(self._cell_of, places[:10])
        return "; ".join("{},{}".format(*position(c)) + floors[floor_of(c)] for c in cells)

    def _places(self) -> dict[str, list[_Place]]:
        world = self.world
        places: dict[str, list[_Place]] = {}
        for area, cells in zip(world.areas, world.cells_of, strict=False):
            if area.name:
                places.setdefault(area.name, []).append(_Place(cells[0], is_room=True))
        for cell, landmark in sorted(world.landmarks.items()):
            places.setdefault(landmark.name, []).append(_Place(cell))
            if room := world.area(cell).name:
                places.setdefault(f"{landmark.name} in {room}", []).append(_Place(cell))
        for name, marked in (("start", self.start and self.start.cell), ("goal", self.goal)):
            if marked is not None:
                places.setdefault(name, [_Place(marked)])
        return places


def _look_up(places: dict[str, list[_Place]], name: str) -> list[_Place]:
    """A name may come with "the", and a room's with "room", as in "desk in room 2.14"."""
    bare = re.sub(r"\bthe ", "", name)
    return (
        places.get(name)
        or places.get(bare)
        or places.get(re.sub(r"(^| in )room ", r"\1", bare), [])
    )
