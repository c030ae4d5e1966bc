"""Builds a world as a chain of rooms and corridors, with side rooms that lead nowhere."""

from random import Random

from jointnlg.errors import SettingsError
from jointnlg.world.grid import DELTAS, NOWHERE, Area, Cell, Landmark, Pose, World, position
from jointnlg.world.map_file import MapFile
from jointnlg.world.settings import CORRIDOR, WorldSettings

_PLACES_TRIED = 20  # for one area, before the world is begun again
_SETBACKS = 200  # in one world

_Box = tuple[int, int, int, int]  # left, top, right and bottom
_ROW = DELTAS[2]


def _box(corner: Cell, heading: int, length: int, width: int = 1) -> _Box:
    """Return the box that reaches from a corner onwards in the heading, and to the right of it."""
    (x, y), ahead, right = position(corner), length - 1, width - 1
    if heading < 2:
        return (x, y, x + ahead, y + right) if heading else (x, y - ahead, x + right, y)
    return (x - right, y, x, y + ahead) if heading == 2 else (x - ahead, y - right, x, y)


class _Builder:
    def __init__(self, settings: WorldSettings, rng: Random) -> None:
        self.settings, self.rng = settings, rng
        self.areas: list[Area] = []
        self.cells: list[list[Cell]] = []  # by area
        self.far_end: list[Cell] = []  # the last box of the last area
        self.taken: list[_Box] = []  # with the walls round them, the newest first
        self.area_of: dict[Cell, int] = {}
        self.doorways: set[Cell] = set()
        self.landmarks: dict[Cell, Landmark] = {}

    def next_area(self, before: Area | None, room_only: bool) -> Area:
        """Names are not used twice, and a room has none once they run out."""
        weights = self.settings.shares_after("" if before is None else before.name or before.kind)
        for _, name in self.areas:
            if name in weights:
                del weights[name]
        if room_only:
            weights.pop(CORRIDOR, None)
        drawn = self.rng.choices([*weights], [*weights.values()])[0] if weights else None
        return Area(CORRIDOR) if drawn == CORRIDOR else Area("room", drawn)

    def shape(self, kind: str, entry: Cell, heading: int) -> list[_Box]:
        """Draw the boxes of an area that one enters at this cell, with this heading."""
        rng, below = self.rng, self.rng.randrange
        if kind == "room":
            least, most = self.settings.room_size
            width, depth = least + below(most - least + 1), least + below(most - least + 1)
            return [_box(entry + below(width) * DELTAS[heading - 1], heading, depth, width)]
        length, straight_on = 5 + below(5), rng.random() < 0.5
        side = (heading + 1 + 2 * below(2)) % 4
        along, branch = (heading, side) if straight_on else (side, heading)
        if not straight_on:  # it passes the doorway
            entry -= below(3) * DELTAS[along]
        boxes = [_box(entry, along, length)]
        if rng.random() < 0.6:  # a corner or a junction
            fork = entry + (length - 1, 3 + below(length - 3))[below(2)] * DELTAS[along]
            boxes.append(_box(fork + DELTAS[branch], branch, 3 + below(4)))
        return boxes

    def is_free(self, boxes: list[_Box]) -> bool:
        """Tell whether there is space for a wall between these boxes and every other."""
        for west, north, east, south in boxes:
            for left, top, right, bottom in self.taken:
                if west <= right and left <= east and north <= bottom and top <= south:
                    return False
        return True

    def add(self, area: Area, boxes: list[_Box]) -> None:
        cells: list[Cell] = []
        area_of, index = self.area_of, len(self.areas)
        for left, top, right, bottom in boxes:
            self.taken.insert(0, (left - 1, top - 1, right + 1, bottom + 1))
            columns, rows = range(left, right + 1), range(top * _ROW, bottom * _ROW + 1, _ROW)
            self.far_end = [row + x for row in rows for x in columns]
            cells += self.far_end
        for cell in cells:
            area_of[cell] = index
        self.cells.append(cells)
        self.areas.append(area)

    def attach(self, parent: int, area: Area, cells: list[Cell]) -> bool:
        """Put the area behind a new doorway beyond one of these cells, if there is space."""
        rng, area_of = self.rng, self.area_of
        for _ in range(_PLACES_TRIED):
            door, heading = rng.choice(cells), rng.randrange(4)
            ahead, across = DELTAS[heading], DELTAS[heading - 1]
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
        self.add(self.next_area(None, room_only=True), self.shape("room", 0, 0))
        while rooms > 1:
            last = self.areas[-1]
            area = self.next_area(last, room_only=last.kind == CORRIDOR)
            if not self.attach(len(self.areas) - 1, area, self.far_end):
                return False
            rooms -= area.kind == "room"
        return True

    def furnish(self, index: int) -> list[Cell]:
        """Put landmarks into an area. Return their cells, if it is a room."""
        area, cells, rng = self.areas[index], self.cells[index], self.rng
        row = self.settings.furniture.get(area.name or area.kind, self.settings.landmarks)
        things, weights = [*row], [*row.values()]
        if area.kind == CORRIDOR:
            for cell in rng.sample(cells, 2):
                walls = [h for h in range(4) if cell + DELTAS[h] not in self.area_of]
                if walls in ([0, 2], [1, 3]):
                    name = rng.choices(things, weights)[0]
                    self.landmarks[cell] = Landmark(name, rng.choice(walls))
            return []
        names = rng.choices(things, weights, k=rng.randint(*self.settings.landmarks_per_room))
        if rng.random() < self.settings.duplicates:
            names.append(names[0])
        places = rng.sample(cells, min(len(names), len(cells)))
        self.landmarks.update(zip(places, map(Landmark, names), strict=False))
        return places


def generate(settings: WorldSettings, rng: Random) -> MapFile:
    """The start is in the chain's first room, and the goal is a landmark in its last."""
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
    return MapFile(world, start, rng.choice(places[last]))
