"""Builds a world as a chain of rooms and corridors, with side rooms that lead nowhere."""

from collections.abc import Iterable, Mapping
from random import Random

from jointnlg.errors import SettingsError
from jointnlg.world.grid import (
    DELTAS,
    NOWHERE,
    Area,
    Cell,
    Landmark,
    Pose,
    World,
    cell_at,
    position,
)
from jointnlg.world.settings import CORRIDOR, WorldSettings
from jointnlg.world.task import Task

_PLACES_TRIED = 20  # for one area, before the world is begun again
_SETBACKS = 200  # in one world


_Box = tuple[int, int, int, int]  # left, top, right and bottom
_STEPS = [position(delta) for delta in DELTAS]


def _box(x: int, y: int, heading: int, length: int, width: int = 1) -> _Box:
    """From a cell onwards in the heading, and to the right of it."""
    dx, dy = _STEPS[heading]
    x2, y2 = x + (length - 1) * dx - (width - 1) * dy, y + (length - 1) * dy + (width - 1) * dx
    left, right = (x, x2) if x < x2 else (x2, x)
    return (left, y, right, y2) if y < y2 else (left, y2, right, y)


def _moved(x: int, y: int, heading: int, steps: int) -> tuple[int, int]:
    dx, dy = _STEPS[heading % 4]
    return x + steps * dx, y + steps * dy


def _cells(boxes: Iterable[_Box]) -> list[Cell]:
    cells: list[Cell] = []
    for left, top, right, bottom in boxes:
        for first in range(cell_at(left, top), cell_at(left, bottom + 1), DELTAS[2]):
            cells += range(first, first + right - left + 1)
    return cells


class _Builder:
    def __init__(self, settings: WorldSettings, rng: Random) -> None:
        self.settings, self.rng = settings, rng
        self.areas: list[Area] = []
        self.cells: list[list[Cell]] = []  # by area
        self.far_end: list[Cell] = []  # the last box of the last area
        self.taken: list[_Box] = []
        self.area_of: dict[Cell, int] = {}
        self.doorways: set[Cell] = set()
        self.landmarks: dict[Cell, Landmark] = {}

    def draw(self, weights: Mapping[str, float]) -> str:
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def between(self, least: int, most: int) -> int:
        return self.rng.randint(least, most)

    def next_area(self, before: Area | None, room_only: bool) -> Area:
        """Names are not used twice, and a room has none once they run out."""
        weights = self.settings.shares_after("" if before is None else before.name or before.kind)
        for name in [area.name or "" for area in self.areas] + [CORRIDOR] * room_only:
            weights.pop(name, None)
        drawn = self.draw(weights) if weights else None
        return Area(CORRIDOR) if drawn == CORRIDOR else Area("room", drawn)

    def shape(self, kind: str, entry: Cell, heading: int) -> list[_Box]:
        rng, (x, y) = self.rng, position(entry)
        if kind == "room":
            least, most = self.settings.room_size
            width, depth = self.between(least, most), self.between(least, most)
            return [_box(*_moved(x, y, heading + 3, rng.randrange(width)), heading, depth, width)]
        length, straight_on = self.between(5, 9), rng.random() < 0.5
        side = (heading + 1 + 2 * rng.randrange(2)) % 4
        along, branch = (heading, side) if straight_on else (side, heading)
        if not straight_on:  # it passes the doorway
            x, y = _moved(x, y, along + 2, rng.randrange(3))
        boxes = [_box(x, y, along, length)]
        if rng.random() < 0.6:  # a corner or a junction
            fork = _moved(x, y, along, (length - 1, self.between(3, length - 1))[rng.randrange(2)])
            boxes.append(_box(*_moved(*fork, branch, 1), branch, self.between(3, 6)))
        return boxes

    def is_free(self, boxes: list[_Box]) -> bool:
        """Whether there is room for a wall between these and every other."""
        for west, north, east, south in boxes:
            west, north, east, south = west - 2, north - 2, east + 2, south + 2
            for left, top, right, bottom in self.taken:
                if west < right and left < east and north < bottom and top < south:
                    return False
        return True

    def add(self, area: Area, boxes: list[_Box]) -> None:
        self.far_end = _cells(boxes[-1:])
        self.cells.append(_cells(boxes[:-1]) + self.far_end)
        self.area_of.update(dict.fromkeys(self.cells[-1], len(self.areas)))
        self.areas.append(area)
        self.taken += boxes

    def attach(self, parent: int, area: Area, cells: list[Cell]) -> bool:
        """Put the area behind a new doorway beyond one of these cells, if there is space."""
        rng, area_of = self.rng, self.area_of
        for _ in range(_PLACES_TRIED):
            door, heading = cells[rng.randrange(len(cells))], rng.randrange(4)
            ahead, across = DELTAS[heading], DELTAS[(heading + 1) % 4]
            while area_of.get(door) == parent:
                door += ahead
            if door in area_of or door + across in area_of or door - across in area_of:
                continue
            if self.is_free(boxes := self.shape(area.kind, door + ahead, heading)):
                self.add(area, boxes)
                area_of[door] = NOWHERE
                self.doorways.add(door)
                return True
        return False

    def lay_out(self, rooms: int) -> bool:
        self.add(self.next_area(None, room_only=True), self.shape("room", cell_at(0, 0), 0))
        while rooms > 1:
            last = self.areas[-1]
            area = self.next_area(last, room_only=last.kind == CORRIDOR)
            if not self.attach(len(self.areas) - 1, area, self.far_end):
                return False
            rooms -= area.kind == "room"
        return True

    def furnish(self, index: int) -> list[Cell]:
        area, cells, rng = self.areas[index], self.cells[index], self.rng
        row = self.settings.furniture.get(area.name or area.kind, self.settings.landmarks)
        if area.kind == CORRIDOR:
            for cell in rng.sample(cells, 2):
                walls = [h for h in range(4) if cell + DELTAS[h] not in self.area_of]
                if walls in ([0, 2], [1, 3]):
                    self.landmarks[cell] = Landmark(self.draw(row), walls[rng.randrange(2)])
            return []
        names = [self.draw(row) for _ in range(self.between(*self.settings.landmarks_per_room))]
        if rng.random() < self.settings.duplicates:
            names.append(names[0])
        places = rng.sample(cells, min(len(names), len(cells)))
        self.landmarks.update(zip(places, map(Landmark, names), strict=False))
        return places


def generate(settings: WorldSettings, rng: Random) -> Task:
    """A task that starts in the chain's first room and ends at a landmark in its last."""
    rooms = rng.randint(*settings.rooms)
    for _ in range(_SETBACKS):
        builder = _Builder(settings, rng)
        if builder.lay_out(rooms):
            break
    else:
        raise SettingsError(f"a chain of {rooms} rooms kept running into itself. Ask for fewer.")
    last = len(builder.areas) - 1
    for _ in range(rng.randint(*settings.side_rooms)):
        parent = rng.randrange(last)
        side = builder.next_area(builder.areas[parent], room_only=True)
        builder.attach(parent, side, builder.cells[parent])
    places = [builder.furnish(index) for index in range(len(builder.areas))]
    world = World(
        builder.area_of, tuple(builder.areas), frozenset(builder.doorways), builder.landmarks
    )
    start = Pose(rng.choice(builder.cells[0]), rng.randrange(4))
    return Task(world, start, rng.choice(places[last]))
