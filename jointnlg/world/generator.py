"""Builds a world as a chain of rooms and corridors, with side rooms that lead nowhere."""

from random import Random
from typing import NamedTuple

from jointnlg.core.errors import SettingsError
from jointnlg.world import shapes
from jointnlg.world.grid import (
    DELTAS,
    LIFT,
    NOWHERE,
    STAIRS,
    Area,
    Cell,
    Connection,
    Landmark,
    Pose,
    World,
    cell_at,
    connect,
    floor_of,
    position,
)
from jointnlg.world.map_file import MapFile
from jointnlg.world.settings import (
    CORRIDOR,
    FLOOR_NAMES,
    FOYER,
    PLAIN_STOREYS,
    WING_DOORS,
    WorldSettings,
    room_number,
)
from jointnlg.world.shapes import Box, happens

_PLACES_TRIED = 20  # for one area, before the world is begun again
_SETBACKS = 200  # in one world
_ROOM_LANDINGS = 0.25  # the chance that stairs or a lift lead into a room, and not a corridor
_NUMBERED_STARTS = 0.3  # the chance that the route begins in a numbered room, and ends elsewhere
_CELLS_A_LANDMARK = 20  # A corridor may have two landmarks, and one more for so many cells.
_FOYER_DOORS = (3, 6)  # to rooms off the route
_NARROW, _WIDE, _FOYER = Area(CORRIDOR), Area("room", hallway=True), Area("room", FOYER)


class _Outline(NamedTuple):
    """An outline is what is drawn before the chain, so that setbacks do not make it rarer."""

    rooms: int
    floors: int
    doors: int  # on each side of the long corridor, or 0 if there is none
    from_corridor: bool
    is_wing: bool  # the long corridor is as long as a real building's
    has_foyer: bool


class _Builder:
    def __init__(self, settings: WorldSettings, outline: _Outline, rng: Random) -> None:
        self.settings, self.outline, self.rng = settings, outline, rng
        self.areas: list[Area] = []
        self.boxes: list[list[Box]] = []  # by area
        self.cells: list[list[Cell]] = []  # likewise, without those of stairs and lifts
        self.far_end: list[Cell] = []  # the last box of the last area
        self.taken: list[Box] = []  # with the walls round them, the newest first
        self.area_of: dict[Cell, int] = {}
        self.doorways: set[Cell] = set()
        self.landmarks: dict[Cell, Landmark] = {}
        self.connections: dict[Cell, Connection] = {}
        self.numbered: list[int] = []  # the areas along the long corridor

    def corridor(self) -> Area:
        return _WIDE if happens(self.settings.wide_corridors, self.rng) else _NARROW

    def next_area(self, before: Area | None, room_only: bool) -> Area:
        """Names are not used twice, and a room has none once they run out."""
        label = (
            "" if before is None else before.name or (CORRIDOR if before.hallway else before.kind)
        )
        weights = self.settings.shares_after(label)
        for area in self.areas:
            if area.name in weights:
                del weights[area.name]
        if room_only:
            weights.pop(CORRIDOR, None)
        drawn = self.rng.choices([*weights], [*weights.values()])[0] if weights else None
        return self.corridor() if drawn == CORRIDOR else Area("room", drawn)

    def begin(self, area: Area, entry: Cell, heading: int, doors: int = 0) -> None:
        """Add the first area of a floor. A corridor has one of its ends at the entry."""
        self.add(area, self.shape(area, entry, heading, doors, from_end=True))

    def shape(
        self, area: Area, entry: Cell, heading: int, doors: int, from_end: bool = False
    ) -> list[Box]:
        if doors and self.outline.is_wing:
            return shapes.wing(self.rng, entry, heading, doors)
        if area is _NARROW or area is _WIDE:
            return shapes.corridor(self.rng, entry, heading, area.hallway, doors, from_end)
        if area is _FOYER:
            return shapes.foyer(self.rng, entry, heading)
        return shapes.room(self.settings, self.rng, entry, heading)

    def is_free(self, boxes: list[Box]) -> bool:
        """Tell whether there is space for a wall between these boxes and every other."""
        for west, north, east, south in boxes:
            for left, top, right, bottom in self.taken:
                if west <= right and left <= east and north <= bottom and top <= south:
                    return False
        return True

    def add(self, area: Area, boxes: list[Box], door: Cell | None = None) -> None:
        cells: list[Cell] = []
        area_of, index = self.area_of, len(self.areas)
        for box in boxes:
            self.taken.insert(0, (box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1))
            self.far_end = shapes.cells_in(box)
            cells += self.far_end
        for cell in cells:
            area_of[cell] = index
        if door is not None:
            area_of[door] = NOWHERE
            self.doorways.add(door)
        self.areas.append(area)
        self.boxes.append(boxes)
        self.cells.append(cells)

    def attach(self, parent: int, area: Area, cells: list[Cell], doors: int = 0) -> bool:
        """Put the area behind a new doorway beyond one of these cells, if there is space."""
        rng, area_of = self.rng, self.area_of
        for _ in range(_PLACES_TRIED):
            door, heading = rng.choice(cells), rng.randrange(4)
            ahead, across = DELTAS[heading], DELTAS[heading - 1]
            while area_of.get(door) == parent:
                door += ahead
            if door in area_of or door + across in area_of or door - across in area_of:
                continue
            boxes = self.shape(area, door + ahead, heading, doors)
            if self.is_free(boxes) and door - ahead not in self.connections:
                self.add(area, boxes, door)
                return True
        return False

    def lay_out(self) -> bool:
        """Build the chain, whose last area is the long corridor if there is one."""
        rng, (rooms, floors, doors, from_corridor, is_wing, has_foyer) = self.rng, self.outline
        first, other, crossing = 0, 0, 0  # two floors, and the rooms left on going between them
        if floors > 1:
            (first, other), crossing = rng.sample(range(floors), 2), rng.randint(2, rooms)
        area = self.corridor() if from_corridor else self.next_area(None, room_only=True)
        self.begin(area, cell_at(0, 0, first), rng.randrange(4) if from_corridor else 0)
        while rooms > 1:
            last, in_row = self.areas[-1], doors if rooms == 2 else 0
            if has_foyer and not in_row and rooms > 2:
                area, has_foyer = _FOYER, False
            elif in_row and is_wing:
                area = _WIDE
            elif in_row or (rooms == crossing and not happens(_ROOM_LANDINGS, rng)):
                area = self.corridor()
            else:
                area = self.next_area(last, room_only=last is _NARROW or last is _WIDE)
            if rooms == crossing:
                crossing = 0
                self.begin(area, self.sink_shaft(floors)[other], rng.randrange(4), in_row)
            elif not self.attach(len(self.areas) - 1, area, self.far_end, in_row):
                return False
            if in_row:
                return self.line_with_rooms(floors)
            rooms -= area is not _NARROW and area is not _WIDE
        return True

    def add_side_room(self, parent: int) -> None:
        side = self.next_area(self.areas[parent], room_only=True)
        self.attach(parent, side, self.cells[parent])

    def sink_shaft(self, floors: int) -> list[Cell]:
        """Put stairs or a lift into a far corner of the last area. Return its cell by floor."""

        def exits(cell: Cell) -> int:
            beside = [cell + delta for delta in DELTAS]
            return len(self.area_of.keys() & beside) + 4 * len(self.doorways.intersection(beside))

        corner = min(self.rng.sample(shapes.corners(self.boxes[-1][-1]), 4), key=exits)
        shaft = [cell_at(*position(corner), floor) for floor in range(floors)]
        kind = LIFT if happens(self.settings.lift_share, self.rng) else STAIRS
        self.connections = connect(kind, shaft)
        self.landmarks = dict.fromkeys(shaft, Landmark(kind))
        return shaft

    def line_with_rooms(self, floors: int) -> bool:
        """Add the numbered rooms along the last area, and tell whether several had space."""
        pitch = shapes.WING_PITCH if self.outline.is_wing else shapes.PITCH
        storey = floor_of(self.far_end[0]) if floors > 1 else self.rng.randrange(1, PLAIN_STOREYS)
        rooms = [
            (Area("room", room_number(storey, number)), [inside], door)
            for number, door, inward, inside in shapes.numbered_rooms(
                self.boxes[-1], pitch, self.rng
            )
            if self.is_free([inside]) and door - DELTAS[inward] not in self.connections
        ]
        self.numbered = [*range(len(self.areas), len(self.areas) + len(rooms))]
        for room in rooms:
            self.add(*room)
        return len(rooms) > 1

    def finish_floors(self) -> None:
        """Give each floor that the route does not use a corridor and a room."""
        for cell in self.connections:
            if cell not in self.area_of:
                self.begin(landing := self.corridor(), cell, self.rng.randrange(4))
                self.attach(len(self.areas) - 1, self.next_area(landing, True), self.far_end)
            self.cells[self.area_of[cell]].remove(cell)

    def obstruct(self) -> None:
        """Put up pillars and partitions, where they block no doorway, stairs or lift."""
        for index, area in enumerate(self.areas):
            if area is _NARROW or area is _WIDE or index in self.numbered:
                continue
            cut = shapes.obstacles(self.settings, self.rng, self.boxes[index][0])
            beside = (cell + delta for cell in cut for delta in DELTAS)
            if cut and self.doorways.isdisjoint(beside) and self.connections.keys().isdisjoint(cut):
                for cell in cut:
                    del self.area_of[cell]
                    self.cells[index].remove(cell)

    def furniture(self, label: str) -> dict[str, float]:
        """Return the landmarks of an area and their weights. No lift is there only for show."""
        row = self.settings.furniture.get(label, self.settings.landmarks)
        return {name: each for name, each in row.items() if name not in (STAIRS, LIFT)} or {**row}

    def furnish_numbered(self) -> list[list[Cell]]:
        """Put one landmark into each numbered room, and return its cell."""
        row = self.furniture("room")
        names = self.rng.choices([*row], [*row.values()], k=len(self.numbered))
        cells = [self.rng.choice(self.cells[index]) for index in self.numbered]
        self.landmarks.update(zip(cells, map(Landmark, names), strict=True))
        return [[cell] for cell in cells]

    def furnish(self, index: int) -> list[Cell]:
        """Put landmarks into an area. Return their cells, if it is a room."""
        area, cells, rng = self.areas[index], self.cells[index], self.rng
        if area is _NARROW or area is _WIDE:
            unused = self.furniture(CORRIDOR)
            for cell in rng.sample(cells, 2 + len(cells) // _CELLS_A_LANDMARK):
                walls = [h for h in range(4) if cell + DELTAS[h] not in self.area_of]
                by_wall = len(walls) == 1 if area.hallway else walls in ([0, 2], [1, 3])
                if by_wall and unused:
                    self.landmarks[cell] = Landmark(_take_one(unused, rng), rng.choice(walls))
            return []
        names, unused, label = list[str](), {}, area.name or area.kind
        for _ in range(rng.randint(*self.settings.landmarks_per_room)):
            unused = unused or self.furniture(label)
            names.append(_take_one(unused, rng))
        if rng.random() < self.settings.duplicates:
            names.append(names[0])
        places = rng.sample(cells, min(len(names), len(cells)))
        self.landmarks.update(zip(places, map(Landmark, names), strict=False))
        return places


def _take_one(unused: dict[str, float], rng: Random) -> str:
    """Draw a name by its weight, and remove it, so that the landmarks of an area differ."""
    (name,) = rng.choices([*unused], [*unused.values()])
    del unused[name]
    return name


def _draw_outline(settings: WorldSettings, rng: Random) -> _Outline:
    """A change of floors or a long corridor takes the place of a room, to keep the route short."""
    rooms = rng.randint(*settings.rooms)
    floors = rng.randint(*settings.floors) if happens(settings.several_floors, rng) else 1
    doors = rng.randint(*settings.doors_per_side) if happens(settings.long_corridor, rng) else 0
    from_corridor = happens(settings.start_in_corridor, rng)
    rooms += from_corridor if settings.exact_rooms else -(floors > 1 or doors > 0)
    if is_wing := doors > 0 and happens(settings.wings, rng):
        doors = rng.randint(*WING_DOORS)
    has_foyer = happens(settings.foyers, rng)
    return _Outline(max(2, rooms), floors, doors, from_corridor, is_wing, has_foyer)


def generate(settings: WorldSettings, rng: Random) -> MapFile:
    """The start is at one end of the chain, and the goal is a landmark or the room at the other."""
    outline = _draw_outline(settings, rng)
    for _ in range(_SETBACKS):
        builder = _Builder(settings, outline, rng)
        if builder.lay_out():
            break
    else:
        raise SettingsError(
            f"a chain of {outline.rooms} rooms kept running into itself. Ask for fewer."
        )
    first, last = 0, len(builder.areas) - len(builder.numbered) - 1
    for _ in range(rng.randint(*settings.side_rooms)):
        builder.add_side_room(rng.randrange(last))
    if _FOYER in builder.areas and outline.has_foyer:
        for _ in range(rng.randint(*_FOYER_DOORS)):
            builder.add_side_room(builder.areas.index(_FOYER))
    builder.finish_floors()
    if settings.pillars or settings.partitions:
        builder.obstruct()
    places = dict(zip(builder.numbered, builder.furnish_numbered(), strict=True))
    places |= {n: builder.furnish(n) for n in range(len(builder.areas)) if n not in places}
    world = World(
        builder.area_of,
        tuple(builder.areas),
        frozenset(builder.doorways),
        builder.landmarks,
        floor_names=FLOOR_NAMES[: len(builder.connections)],
        connections=builder.connections,
    )
    if builder.numbered:
        last = rng.choice(builder.numbered)
        if not outline.from_corridor and happens(_NUMBERED_STARTS, rng):
            first, last = last, first
    start = Pose(rng.choice(builder.cells[first]), rng.randrange(4))
    if world.areas[last].name and happens(settings.goal_is_room, rng):
        return MapFile(world, start, world.middle(last), to_room=True)
    return MapFile(world, start, rng.choice(places[last]))
