"""Reads a world from a drawn grid and its legend, and reports each fault at its place."""

from collections.abc import Collection, Iterator

from jointnlg.core.errors import WorldError
from jointnlg.language.parsing import as_spoken
from jointnlg.world.corridors import width_of
from jointnlg.world.doubts import ask_about_floors, ask_about_legend
from jointnlg.world.grid import (
    BUTTON,
    DELTAS,
    DOWN,
    NOWHERE,
    SAFE,
    UP,
    Area,
    Cell,
    Connection,
    Control,
    Landmark,
    Pose,
    World,
    connect,
    floor_of,
    position,
)
from jointnlg.world.legend import ARROWS, DOORWAY_MARK, GOAL_MARK, Drawing, Entry, read_drawing
from jointnlg.world.map_file import Flaw, MapFile
from jointnlg.world.puzzle import Puzzle, barriers, reach

_, EAST, SOUTH, _ = DELTAS
_WIDEST_HALLWAY = 3  # cells
_HALLWAY_RATIO = 3  # the least of length to width


def read_drawn(text: str, origin: str, asks: bool = True) -> MapFile:
    """Read a drawing. With ``asks``, a line that could mean two things is refused."""
    drawing = read_drawing(text, origin)
    plan = _Reader(drawing, origin).plan()
    if asks:
        ask_about_floors(drawing)
        ask_about_legend(drawing, plan.world)
    return plan


class _Reader:
    def __init__(self, drawing: Drawing, origin: str) -> None:
        self.symbols, self.legend, self.spot = drawing.symbols, drawing.legend, drawing.spot
        self.floors, self.origin = drawing.floors, origin
        self.cells: dict[str, list[Cell]] = {}  # by symbol
        for cell, symbol in self.symbols.items():
            self.cells.setdefault(symbol, []).append(cell)

    def marked(self, symbols: Collection[str]) -> list[Cell]:
        return sorted(cell for symbol in symbols for cell in self.cells.get(symbol, ()))

    def of_kind(self, *kinds: str) -> dict[Cell, Entry]:
        cells = self.marked([each for each, entry in self.legend.items() if entry.kind in kinds])
        return {cell: self.legend[self.symbols[cell]] for cell in cells}

    def at_most_one(self, cells: Collection[Cell], what: str) -> Cell | None:
        for second in list(cells)[1:]:
            raise self.spot(second).error(f"this is a second {what}. Keep one.")
        return next(iter(cells), None)

    def plan(self) -> MapFile:
        world = self.world()
        cell = self.at_most_one(self.marked(ARROWS), "start")
        start = None if cell is None else Pose(cell, ARROWS.index(self.symbols[cell]))
        goal = self.at_most_one([*self.of_kind("safe"), *self.marked(GOAL_MARK)], "goal or safe")
        if cell is not None and goal is not None and cell not in world.distances([goal], cell):
            self.refuse_goal(world, cell, goal)
        flaws = tuple(self.flaws(world, cell))
        return MapFile(world, start, goal, self.puzzle(world, start), flaws=flaws)

    def refuse_goal(self, world: World, start: Cell, goal: Cell) -> None:
        """Stairs that are walled in are named before the goal that they cut off."""
        reached, source = world.distances([start]), self.spot(start)
        entered = {*map(floor_of, reached)}
        walled_in = (c for c in world.connections if floor_of(c) in entered and c not in reached)
        lost = next(walled_in, goal)
        what = "goal" if lost == goal else world.spelling(world.landmarks[lost].name)
        raise self.spot(lost).error(
            f"the {what} cannot be reached from line {source.line}, column {source.column}. "
            f"{_remedy(world, lost)}"
        )

    def flaws(self, world: World, start: Cell | None) -> Iterator[Flaw]:
        """Name each area outside the main part of the world: the start's, or else the largest."""
        parts: list[Collection[Cell]] = []
        seen: set[Cell] = set()
        for cell in (each for each in world.area_of if each not in seen):
            parts.append(world.distances([cell]).keys())
            seen.update(parts[-1])
        main = max(parts, key=lambda part: (start in part, len(part)))
        for area, cells in zip(world.areas, world.cells_of, strict=False):
            if cells[0] not in main:
                spot = self.spot(cells[0])
                what = world.spelling(area.name) if area.name else "the floor"
                yield Flaw(
                    f"{what} at line {spot.line}, column {spot.column} is cut off from the rest, "
                    f"and cannot be reached. {_remedy(world, cells[0])}",
                    cells[0],
                )

    def world(self) -> World:
        gaps = [cell for cell in self.of_kind("alarm") if self.is_gap_between_rooms(cell)]
        doorways = {*self.marked(DOORWAY_MARK), *self.of_kind("door"), *gaps}
        floor = self.symbols.keys() - doorways
        if len(floor) < 2:
            raise WorldError(f"{self.origin} needs at least two cells of floor. Draw them as dots.")
        for cell in sorted(doorways):
            if [cell + delta in floor for delta in DELTAS] not in ([1, 0, 1, 0], [0, 1, 0, 1]):
                raise self.spot(cell).error(
                    "a doorway needs floor on two opposite sides, and on no other."
                )
        walls = {
            (c, c + delta) for c in doorways for delta in (EAST, SOUTH) if c + delta in doorways
        }
        area_of, areas = self.areas(floor)
        rooms = {area.name for area in areas}
        landmarks = {cell: Landmark(SAFE, self.wall(cell)) for cell in self.of_kind("safe")}
        for cell, entry in self.of_kind("landmark").items():
            landmarks[cell] = Landmark(as_spoken(entry.name))
            if landmarks[cell].name in rooms:
                raise entry.spot.error(f"a room is called {entry.name!r} too. Rename one.")
        floors = [each.name for each in self.floors] if len(self.floors) > 1 else []
        typed = dict.fromkeys(entry.name for entry in self.of_kind("room", "landmark").values())
        spellings = {as_spoken(name): name for name in (*floors, *typed)}
        return World(
            area_of | dict.fromkeys(sorted(doorways), NOWHERE),
            areas,
            frozenset(doorways),
            landmarks,
            frozenset(walls),
            controls={
                cell: Control(BUTTON, entry.name, self.wall(cell))
                for cell, entry in self.of_kind("button").items()
            },
            floor_names=tuple(map(as_spoken, floors)),
            connections=self.connections(),
            spellings={name: each for name, each in spellings.items() if each != name},
        )

    def connections(self) -> dict[Cell, Connection]:
        """A symbol that stands twice on a floor joins the cells that lie one above the other."""
        found: dict[Cell, Connection] = {}
        for symbol, entry in self.legend.items():
            cells = self.cells.get(symbol, [])
            if not entry.joins or (served := len({*map(floor_of, cells)})) < 2:
                continue
            shafts: dict[tuple[int, int] | None, list[Cell]] = {}
            for cell in cells:
                shafts.setdefault(position(cell) if len(cells) > served else None, []).append(cell)
            for shaft in shafts.values():
                if len(shaft) == 1:
                    raise self.spot(shaft[0]).error(
                        f"{symbol!r} stands twice on a floor, and none is right above or below "
                        "this one. Give each staircase or lift a symbol of its own."
                    )
                found |= connect(entry.joins, shaft, _ways(entry.name))
        return found

    def is_gap_between_rooms(self, cell: Cell) -> bool:
        """An alarm in a gap of a wall lies in a doorway, and one in a corridor does not."""
        for along, across in ((EAST, SOUTH), (SOUTH, EAST)):
            ends = cell + along, cell - along
            if {*ends} <= self.symbols.keys() and self.symbols.keys().isdisjoint(
                (cell + across, cell - across)
            ):
                return any(end + side in self.symbols for end in ends for side in (across, -across))
        return False

    def areas(self, floor: set[Cell]) -> tuple[dict[Cell, int], tuple[Area, ...]]:
        """Cut the floor at walls and doorways. A narrow part without a name is a corridor."""
        bare, named = World(dict.fromkeys(floor, NOWHERE)), self.of_kind("room")
        marked = self.of_kind("corridor").keys()
        area_of: dict[Cell, int] = {}
        areas: list[Area] = []
        for seed in sorted(floor):
            if seed in area_of:
                continue
            cells, name = sorted(bare.distances([seed])), None
            for cell in (cell for cell in cells if cell in named):
                if name not in (None, here := as_spoken(named[cell].name)):
                    raise self.spot(cell).error(
                        f"the {here} is open to the {name}. Part them by a wall with a + in it."
                    )
                name = here
            wide = any({c + EAST, c + SOUTH, c + EAST + SOUTH} <= floor for c in cells)
            area_of.update(dict.fromkeys(cells, len(areas)))
            if name or wide:
                hallway = not marked.isdisjoint(cells) or (not name and _is_hallway({*cells}))
                areas.append(Area("room", name, hallway))
            else:
                areas.append(Area("corridor"))
        return area_of, tuple(areas)

    def wall(self, cell: Cell) -> int:
        for heading, delta in enumerate(DELTAS):
            if cell + delta not in self.symbols:
                return heading
        raise self.spot(cell).error("a button or a safe hangs on a wall. Draw it beside one.")

    def referred(self, entry: Entry, symbol: str, *kinds: str) -> list[Cell]:
        cells = self.marked({symbol})
        if not cells or symbol not in self.legend or self.legend[symbol].kind not in kinds:
            raise entry.spot.error(
                f"the map has no {' or '.join(kinds)} with the symbol {symbol!r}."
            )
        return cells

    def puzzle(self, world: World, start: Pose | None) -> Puzzle | None:
        if not (parts := self.of_kind("door", "alarm", "button", "safe")):
            return None
        buttons = self.of_kind("button")
        cleared = {
            entry: frozenset(
                c for s in entry.refers for c in self.referred(entry, s, "door", "alarm")
            )
            for entry in dict.fromkeys(buttons.values())
        }
        effects = {cell: cleared[entry] for cell, entry in buttons.items() if entry.refers}
        doors = frozenset(self.of_kind("door"))
        for door in sorted(doors.difference(*cleared.values())):
            raise self.spot(door).error(
                f"no button opens this door. Add one, as in '1 = red button opens "
                f"{self.symbols[door]}', or draw + for an open doorway."
            )
        if start is None or not (safes := self.of_kind("safe")):
            raise self.spot(min(parts)).error(
                "doors, alarms and buttons make a treasure hunt, which needs a start (^ > v <) and "
                "a safe, as in 'S = safe opened by 1 2 3'."
            )
        ((safe, entry),) = safes.items()
        keys = [self.referred(entry, symbol, "button") for symbol in entry.refers]
        for cells in keys:
            self.at_most_one(cells, "button with a symbol of the code")
        code, alarms = tuple(cells[0] for cells in keys), frozenset(self.of_kind("alarm"))
        puzzle = Puzzle(effects, doors, alarms, code, self.wall(safe))
        _, reached = reach(world, start.cell, puzzle, effects)
        for cell in (cell for cell in (*code, safe) if cell not in reached):
            if start.cell not in world.distances([cell]):
                raise self.spot(cell).error(f"this cannot be reached. {_remedy(world, cell)}")
            way, standing = (
                world.descend(start, world.distances([cell])),
                barriers(puzzle) - reached,
            )
            bar = self.spot(next(c for c, _ in way if c in standing))
            raise self.spot(cell).error(
                f"this cannot be reached: no button that can clears line {bar.line}, "
                f"column {bar.column}."
            )
        return puzzle


def _remedy(world: World, lost: Cell) -> str:
    if world.floor_names and floor_of(lost) not in map(floor_of, world.connections):
        return "Draw the same symbol on two floors, and explain it as in 's = stairs'."
    return "Open a wall with + or a dot."


def _ways(name: str) -> str:
    """An escalator whose name says "up" or "down" runs only that way."""
    words = as_spoken(name).split()
    ways = UP * ("up" in words) + DOWN * ("down" in words)
    return ways if ways and "escalator" in words else UP + DOWN


def _is_hallway(cells: set[Cell]) -> bool:
    """Tell whether an area is long and narrow."""
    if (width := width_of(cells)) > _WIDEST_HALLWAY:
        return False
    xs, ys = ([position(cell)[axis] for cell in cells] for axis in (0, 1))
    return 1 + max(max(xs) - min(xs), max(ys) - min(ys)) >= _HALLWAY_RATIO * width
