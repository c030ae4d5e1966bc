"""The corridors of a grid, as a person sees them.

A corridor of any width is one way. Its *stations* are the steps along it, and each stands for the
whole *section* from wall to wall. One steps round a pillar, a pier or a jog without calling it a
turn. A side opens where the wall falls back by two cells or more, and makes a junction or a corner.
"""

from collections.abc import Iterator
from itertools import groupby
from statistics import median_low
from typing import NamedTuple

from jointnlg.world.grid import DELTAS, TURNS, Cell, Pose, World, position
from jointnlg.world.survey import (
    AHEAD,
    BEHIND,
    CORNER,
    DOORWAY,
    JUNCTION,
    LEFT,
    QUARTERS,
    RIGHT,
    Outlook,
    Turn,
    VisibleObject,
)

_, _EAST, _SOUTH, _ = DELTAS
_WIDEST_MEASURED = 12  # cells
_PILLAR = 2  # cells across, at most
_BRANCH = 2  # cells by which a wall must fall back to open a side


def width_of(cells: set[Cell]) -> int:
    """Return the side of the largest square in an area. A pillar does not make it narrower."""
    beyond = {cell + _EAST for cell in cells} - cells
    corners = cells | {c for c in beyond if all(c + delta in cells for delta in DELTAS)}
    width = 1  # of the squares that fit into the area, whose top left corners are ``corners``
    while width < _WIDEST_MEASURED:
        corners = {c for c in corners if c + _EAST in corners}
        if not (corners := {c for c in corners if c + _SOUTH in corners}):
            break
        width += 1
    return width


class _Station(NamedTuple):
    cell: Cell
    lane: int  # how far to the right of the first station it lies
    left: int  # cells of floor to that side
    right: int
    moves: str  # from the station before

    @property
    def span(self) -> int:
        return self.left + self.right + 1


class Corridors:
    """Measures the corridors of one grid."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._widths: dict[int, int] = {}
        self._sections: tuple[dict[Cell, tuple[Cell, Cell]], ...] = {}, {}  # across each axis

    def width(self, cell: Cell) -> int:
        world, area = self.world, self.world.area_of[cell]
        if area not in self._widths:
            cells = set(world.cells_of[area]) if world.area(cell).hallway else set()
            self._widths[area] = width_of(cells)
        return self._widths[area]

    def section(self, cell: Cell, heading: int) -> tuple[Cell, Cell]:
        """Return the first and the last cell from wall to wall, across this heading."""
        known = self._sections[heading % 2]
        if cell not in known:
            delta = _SOUTH if heading % 2 else _EAST
            first, last = self._wall(cell, -delta), self._wall(cell, delta)
            known.update(dict.fromkeys(range(first, last + 1, delta), (first, last)))
        return known[cell]

    def _wall(self, cell: Cell, delta: int) -> Cell:
        """Return the last cell of floor in a direction, looking past pillars."""
        area_of, area = self.world.area_of, self.world.area_of[cell]
        while True:
            while area_of.get(cell + delta) == area:
                cell += delta
            goes_on = area in (area_of.get(cell + 2 * delta), area_of.get(cell + 3 * delta))
            is_wide = goes_on and self.world.area(cell).hallway
            if not (is_wide and (size := self._pillar(cell, delta))):
                return cell
            cell += (size + 1) * delta

    def _pillar(self, cell: Cell, delta: int) -> int:
        """Return the size of the pillar next to a cell, or 0 if that is a wall."""
        area_of, area = self.world.area_of, self.world.area_of[cell]

        def gap(start: Cell, step: int) -> int:
            for size in range(1, _PILLAR + 1):
                if area_of.get(start + size * step) == area:
                    return size
            return 0

        first, other = cell + delta, _EAST if abs(delta) == _SOUTH else _SOUTH
        size = gap(first, delta)
        return size if size and gap(first, other) and gap(first, -other) else 0

    def _station(self, cell: Cell, heading: int, lane: int, moves: str) -> _Station:
        if self.world.is_maze:  # whose every side passage is a branch, however short
            left, right = (bool(self.world.line(cell, (heading + n) % 4)) for n in (LEFT, RIGHT))
            return _Station(cell, lane, _BRANCH * left, _BRANCH * right, moves)
        first, last = self.section(cell, heading)
        delta = DELTAS[(heading + 1) % 4]
        if delta < 0:
            first, last = last, first
        return _Station(cell, lane, (cell - first) // delta, (last - cell) // delta, moves)

    def _stations(self, pose: Pose, inside: Cell) -> list[_Station]:
        """Follow the corridor from a pose until it ends or turns."""
        world, (cell, heading), width = self.world, pose, self.width(inside)
        area_of, area, delta = world.area_of, world.area_of[inside], DELTAS[heading]
        first = (
            self._station(cell, heading, 0, "") if cell == inside else _Station(cell, 0, 0, 0, "")
        )
        stations = [last := first]
        while True:
            after = world.step(last.cell, heading) if world.is_maze else last.cell + delta
            if after is not None and area_of.get(after) == area:
                last = self._station(after, heading, last.lane, "F")
            elif not world.is_maze and (aside := self._sidestep(last, heading, width)):
                last = aside
            else:
                return stations
            stations.append(last)

    def _sidestep(self, last: _Station, heading: int, width: int) -> _Station | None:
        """Find the nearest lane in which the corridor goes on. No branch counts as one."""
        area_of, across = self.world.area_of, DELTAS[(heading + 1) % 4]
        area, reach = area_of[last.cell], width if last.span <= width + 1 else width - 1
        sides = [side for side, depth in ((RIGHT, last.right), (LEFT, last.left)) if depth]
        for steps in range(1, reach + 1):
            for side in list(sides):
                offset = steps if side == RIGHT else -steps
                beside = last.cell + offset * across
                if area_of.get(beside) != area:
                    sides.remove(side)
                elif area_of.get(after := beside + DELTAS[heading]) == area:
                    moves = TURNS[side] + "F" * steps + TURNS[-side] + "F"
                    station = self._station(after, heading, last.lane + offset, moves)
                    if station.span <= width + 1:
                        return station
        return None

    def outlook(self, pose: Pose, inside: Cell) -> Outlook:
        """Return what lies along the corridor. One who faces across it sees the wall opposite."""
        stations, width = self._stations(pose, inside), self.width(inside)
        own = stations[pose.cell != inside :]
        if width > 1:  # A narrow part of a wide corridor goes by its own width.
            width = min(width, median_low([each.span for each in own]))
        is_along = self.world.is_maze or any(each.span <= width + 1 for each in own)
        reaches = self._reaches(stations, width, is_along)
        turnings = self._turnings(stations, reaches) if is_along else {}
        sights = list(self._sights(pose.heading, stations, reaches))
        has_door_ahead = any(s.forward == len(stations) for s in sights)
        for steps, (turns, last) in turnings.items():
            is_corner = len(turns) == 1 and last == len(stations) - 1 and not has_door_ahead
            noun = CORNER if is_corner else JUNCTION
            sights.append(VisibleObject(noun, stations[steps].cell, AHEAD, steps, steps, 0))
        sights.sort(key=lambda sight: sight.distance)
        if not is_along:
            return Outlook(sights)
        ahead = stations[1:]
        bends = (n for n, each in enumerate(ahead) if abs(each.lane) > width)
        is_plain = all(each.moves == "F" for each in ahead)
        return Outlook(
            sights,
            [each.cell for each in ahead],
            next(bends, len(ahead)),
            {steps: turns for steps, (turns, _) in turnings.items()},
            () if is_plain else [each.moves for each in ahead],
            next((steps for steps, (_, last) in turnings.items() if last == len(ahead)), None),
        )

    def _reaches(
        self, stations: list[_Station], width: int, is_along: bool
    ) -> list[tuple[int, int]]:
        """Return how far the corridor itself reaches to the left and right of each station."""
        if self.world.is_maze or not is_along:
            return [(0, 0)] * len(stations)
        plain = [each for each in stations if each.span <= width + 1]
        usual, reaches = plain[len(plain) > 1 and plain[0].cell in self.world.doorways], []
        for each in stations:
            if each.span <= width + 1:
                usual = each
                reaches.append((each.left, each.right))
                continue
            shift = each.lane - usual.lane
            left, right = max(usual.left + shift, 0), max(usual.right - shift, 0)
            reaches.append(
                (
                    left if each.left >= left + _BRANCH else each.left,
                    right if each.right >= right + _BRANCH else each.right,
                )
            )
        return reaches

    def _turnings(
        self, stations: list[_Station], reaches: list[tuple[int, int]]
    ) -> dict[int, tuple[list[Turn], int]]:
        """Find the middle of each junction, with its turns and the last station that it covers."""
        runs: list[tuple[range, Turn]] = []
        for side, turn in enumerate((QUARTERS[LEFT], QUARTERS[RIGHT])):
            depths = (each.left if turn.bearing == LEFT else each.right for each in stations)
            opens = [depth > reach[side] for depth, reach in zip(depths, reaches, strict=True)]
            for is_open, group in groupby(range(len(opens)), opens.__getitem__):
                if is_open and self.world.is_maze:
                    runs += [(range(n, n + 1), turn) for n in group if n]
                elif is_open and (steps := list(group))[0]:  # One is not in it already.
                    runs.append((range(steps[0], steps[-1] + 1), turn))
        found: dict[int, tuple[list[Turn], int]] = {}
        for run, turn in sorted(runs, key=lambda each: each[0].start):
            middle = next((n for n in found if n in run), run[(len(run) - 1) // 2])
            turns, last = found.get(middle, ([], 0))
            found[middle] = [*turns, turn], max(last, run[-1])
        return dict(sorted(found.items()))

    def _sights(
        self, heading: int, stations: list[_Station], reaches: list[tuple[int, int]]
    ) -> Iterator[VisibleObject]:
        """Yield the doors in the corridor's walls, and the landmarks between them."""
        world, across, delta = self.world, DELTAS[(heading + 1) % 4], DELTAS[heading]
        doorways, landmarks, met = world.doorways, world.landmarks, set()
        for steps, (station, (left, right)) in enumerate(zip(stations, reaches, strict=True)):
            here = station.cell
            doors = [(here + (right + 1) * across, RIGHT, steps, 1)]
            doors.append((here - (left + 1) * across, LEFT, steps, -1))
            if not steps:
                doors.append((here - delta, BEHIND, -1, 0))
            for offset in range(-left, right + 1):
                cell = here + offset * across
                if cell + delta in doorways:
                    doors.append((cell + delta, AHEAD, steps + 1, offset))
                if cell in landmarks and (steps or offset):
                    yield _landmark(world, Pose(cell, heading), steps, offset)
            for cell, bearing, forward, aside in doors:
                if cell in doorways and (door := world.doors[cell]) not in met:
                    through = (heading + bearing) % 4
                    if (after := world.step(door, through)) is not None:
                        met.add(door)
                        onward = forward > 0
                        fields = bearing, steps + 1, forward, aside, bearing != BEHIND, onward
                        yield VisibleObject(DOORWAY, door, *fields, after, world.area(after))

    def are_abreast(self, cell: Cell, other: Cell) -> bool:
        """Tell whether two cells of a corridor differ only by the lane that they are in."""
        world = self.world
        if not world.area(cell).hallway or world.area_of[other] != world.area_of[cell]:
            return False
        x, y = map(abs, position(other - cell))
        if max(x, y) >= (width := self.width(cell)):
            return False
        spans, others = (
            [self._station(each, heading, 0, "").span for heading in (0, 1)]
            for each in (cell, other)
        )
        if min(spans) > width + 1:  # At a junction, every cell of it will do.
            return min(others) > width + 1
        return not (y if spans[0] < spans[1] else x)


def _landmark(world: World, at: Pose, steps: int, offset: int) -> VisibleObject:
    """A landmark is on the side of the wall that it stands against, or else of its lane."""
    name, wall = world.landmarks[at.cell]
    bearing = AHEAD if wall is None else (wall - at.heading) % 4
    if bearing in (AHEAD, BEHIND) or not steps:
        bearing = RIGHT if offset > 0 else LEFT if offset else AHEAD
    return VisibleObject(
        name, at.cell, bearing, steps + (not steps), steps, offset, True, steps > 0
    )
