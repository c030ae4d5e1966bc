"""A world as a map reader or a generator gives it, and the places in it by name."""

import re
from dataclasses import dataclass

from jointnlg.errors import SettingsError
from jointnlg.language.parsing import as_spoken
from jointnlg.settings import suggest
from jointnlg.world.grid import COMPASS, Cell, Pose, World, cell_at, position
from jointnlg.world.puzzle import Puzzle

_COORDINATES = re.compile(r"\(?\s*(-?\d{1,4})\s*,\s*(-?\d{1,4})\s*\)?")
_FACING = re.compile(rf"(.*?)[\s,]+facing\s+({'|'.join(COMPASS)})", re.IGNORECASE)


@dataclass(frozen=True)
class MapFile:
    """A file may leave the start and the goal open. A generator fixes both."""

    world: World
    start: Pose | None = None
    goal: Cell | None = None
    puzzle: Puzzle | None = None
    spellings: tuple[str, ...] = ()  # the names as they were typed
    name: str = ""

    def pose(self, place: str) -> Pose:
        """Read a place that may end in "facing east". Else one faces as at the start, or north."""
        if facing := _FACING.fullmatch(place.strip()):
            return Pose(self.cell(facing[1]), COMPASS.index(facing[2].lower()))
        cell = self.cell(place)
        return self.start if self.start and self.start.cell == cell else Pose(cell, 0)

    def cell(self, place: str) -> Cell:
        """Find a place given as "x,y", a room, a landmark, "NAME in ROOM", "start" or "goal"."""
        world = self.world
        if found := _COORDINATES.fullmatch(place.strip()):
            if (cell := cell_at(int(found[1]), int(found[2]))) not in world.area_of:
                raise SettingsError(f"there is no floor at {place}. x counts columns, and y rows.")
            return cell
        places, name = self._places(), as_spoken(place)
        cells = places.get(name) or places.get(re.sub(r"\bthe ", "", name))
        if cells is None:
            known = [each for each in places if " in " not in each or " in " in name]
            raise SettingsError(f"the world has no place {place!r}. {suggest(name, known)}")
        if len(cells) > 1:
            shown = "; ".join("{},{}".format(*position(cell)) for cell in cells[:10])
            raise SettingsError(
                f"{place!r} could be any of {shown}. Give one of those, or say 'NAME in ROOM'."
            )
        return cells[0]

    def _places(self) -> dict[str, list[Cell]]:
        world = self.world
        places: dict[str, list[Cell]] = {}
        for index, area in enumerate(world.areas):
            if area.name:
                places.setdefault(area.name, []).append(world.middle(index))
        for cell, landmark in sorted(world.landmarks.items()):
            places.setdefault(landmark.name, []).append(cell)
            if room := world.area(cell).name:
                places.setdefault(f"{landmark.name} in {room}", []).append(cell)
        for name, marked in (("start", self.start and self.start.cell), ("goal", self.goal)):
            if marked is not None:
                places.setdefault(name, [marked])
        return places
