"""Builds a world as a chain of rooms and corridors, with side rooms that lead nowhere."""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from jointnlg.envs.spatial import CORRIDOR, WorldSettings
from jointnlg.envs.world import (
    DELTAS,
    NOWHERE,
    Area,
    Cell,
    Landmark,
    Pose,
    Task,
    World,
    cell_at,
    position,
)
from jointnlg.errors import SettingsError

_PLACES_TRIED = 20  # for one area, before the world is begun again
_SETBACKS = 200  # in one world


class _Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def between(cls, one: Cell, other: Cell) -> "_Box":
        (x1, y1), (x2, y2) = position(one), position(other)
        return cls(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))

    def cells(self) -> list[Cell]:
        rows = (cell_at(0, y) for y in range(self.top, self.bottom + 1))
        return [row + x for row in rows for x in range(self.left, self.right + 1)]

    def touches(self, other: "_Box") -> bool:
        """Whether there is no room for a wall between the two."""
        return (
            self.left - 1 <= other.right
            and other.left - 1 <= self.right
            and self.top - 1 <= other.bottom
            and other.top - 1 <= self.bottom
        )


class _Builder:
    def __init__(self, settings: WorldSettings, rng: Random) -> None:
        self.settings, self.rng = settings, rng
        self.areas: list[Area] = []
        self.boxes: list[list[_Box]] = []
        self.area_of: dict[Cell, int] = {}
        self.doorways: set[Cell] = set()
        self.landmarks: dict[Cell, Landmark] = {}

    def draw(self, weights: Mapping[str, float]) -> str:
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def next_area(self, before: Area | None, room_only: bool) -> Area:
        """Names are not used twice, and a room has none once they run out."""
        label = "" if before is None else before.name or before.kind
        used = {area.name for area in self.areas} | ({CORRIDOR} if room_only else set())
        weights: dict[str, float] = {}
        for row in (self.settings.unigram, self.settings.bigram.get(label, {})):
            total = sum(row.values())
            for name in row:
                if name not in used:
                    weights[name] = weights.get(name, 0) + row[name] / total
        name_drawn = self.draw(weights) if weights else None
        return Area(CORRIDOR) if name_drawn == CORRIDOR else Area("room", name_drawn)

    def shape(self, kind: str, entry: Cell, heading: int) -> list[_Box]:
        rng, ahead, across = self.rng, DELTAS[heading], DELTAS[(heading + 1) % 4]
        if kind == "room":
            width, depth = (rng.randint(*self.settings.room_size) for _ in range(2))
            corner = entry - rng.randrange(width) * across
            return [_Box.between(corner, corner + (width - 1) * across + (depth - 1) * ahead)]
        length = rng.randint(5, 9)
        if rng.random() < 0.5:  # it leads straight on from the doorway
            start, along, branch = entry, ahead, rng.choice((across, -across))
        else:  # it passes the doorway
            along, branch = rng.choice((across, -across)), ahead
            start = entry - rng.randrange(3) * along
        boxes = [_Box.between(start, start + (length - 1) * along)]
        if rng.random() < 0.6:  # a corner or a junction
            fork = start + rng.choice((length - 1, rng.randint(3, length - 1))) * along
            boxes.append(_Box.between(fork + branch, fork + rng.randint(3, 6) * branch))
        return boxes

    def add(self, area: Area, boxes: list[_Box]) -> None:
        for box in boxes:
            self.area_of.update(dict.fromkeys(box.cells(), len(self.areas)))
        self.areas.append(area)
        self.boxes.append(boxes)

    def attach(self, parent: int, area: Area, exits: list[_Box]) -> bool:
        """Put the area behind a new doorway in one of the parent's boxes, if there is space."""
        cells = [cell for box in exits for cell in box.cells()]
        for _ in range(_PLACES_TRIED):
            door, heading = self.rng.choice(cells), self.rng.randrange(4)
            while self.area_of.get(door) == parent:
                door += DELTAS[heading]
            ahead, across = DELTAS[heading], DELTAS[(heading + 1) % 4]
            if any(cell in self.area_of for cell in (door, door + across, door - across)):
                continue
            boxes = self.shape(area.kind, door + ahead, heading)
            if not any(new.touches(old) for each in self.boxes for old in each for new in boxes):
                self.add(area, boxes)
                self.area_of[door] = NOWHERE
                self.doorways.add(door)
                return True
        return False

    def lay_out(self, rooms: int) -> bool:
        first = self.next_area(None, room_only=True)
        self.add(first, self.shape("room", cell_at(0, 0), 0))
        while sum(area.kind == "room" for area in self.areas) < rooms:
            last = self.areas[-1]
            area = self.next_area(last, room_only=last.kind == CORRIDOR)
            if not self.attach(len(self.areas) - 1, area, self.boxes[-1][-1:]):
                return False
        return True

    def furnish(self, index: int) -> list[Cell]:
        area, rng = self.areas[index], self.rng
        row = self.settings.furniture.get(area.name or area.kind, self.settings.landmarks)
        cells = [cell for box in self.boxes[index] for cell in box.cells()]
        if area.kind == CORRIDOR:
            for cell in rng.sample(cells, 2):
                walls = [h for h in range(4) if cell + DELTAS[h] not in self.area_of]
                if walls in ([0, 2], [1, 3]):
                    self.landmarks[cell] = Landmark(self.draw(row), rng.choice(walls))
            return []
        names = [self.draw(row) for _ in range(rng.randint(*self.settings.landmarks_per_room))]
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
        builder.attach(parent, side, builder.boxes[parent])
    places = [builder.furnish(index) for index in range(len(builder.areas))]
    world = World(
        builder.area_of, tuple(builder.areas), frozenset(builder.doorways), builder.landmarks
    )
    start = Pose(rng.choice(builder.boxes[0][0].cells()), rng.randrange(4))
    return Task(world, start, rng.choice(places[last]))
