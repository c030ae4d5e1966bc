"""What someone at a pose can see or remember. It knows no goal and no route."""

from collections.abc import Set
from functools import cached_property
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from jointnlg.world.grid import DELTAS, Area, Cell, Pose, World, position
from jointnlg.world.sight import corners_ahead, in_sight, opens_at

DOORWAY = "doorway"
FORKS = ("junction", "corner")
_WIDEST = 3  # of a corridor, in cells
_DISTANCE = attrgetter("distance")


class VisibleObject(NamedTuple):
    """A doorway, a landmark, or a junction or corner of a corridor."""

    noun: str
    cell: Cell
    toward: int  # the heading in which it lies; for a doorway, the heading that leads through
    distance: int
    forward: int  # how many steps ahead it lies; negative behind
    right: int  # how many steps to the right it lies; negative to the left
    seen: bool  # False if one has to turn round to find it
    onward: bool  # it is reached by going on
    beyond: Area | None = None
    been_there: bool = False  # the area beyond has been visited
    is_inner: bool = False  # a doorway in a partition, with the same area on both sides

    @property
    def lean(self) -> str | None:
        """The side of the straight way on which it lies, or None if it lies on that way."""
        return "right" if self.right > 0 else "left" if self.right else None


class VisibleControl(NamedTuple):
    """A button or the trophy."""

    cell: Cell
    noun: str
    colour: str
    wall: int
    slant: float  # from -1 at the left edge of the field of view to 1 at the right
    beside: tuple[str, ...]  # the landmarks and the doorway that are next to it


class View:
    """A room shows what is in the line of sight, and a corridor what lies along it, ahead.

    From a doorway one sees the area that one faces.
    """

    def __init__(
        self, world: World, pose: Pose, visited: Set[int], heeded: Set[Cell] = frozenset()
    ) -> None:
        self.world, self.pose, self.visited = world, pose, visited
        self.heeded = heeded  # the alarms that one has been warned of
        self.here = world.area(pose.cell)
        self.inside = pose.cell
        if self.here.kind == DOORWAY and (faced := world.step(*pose)) is not None:
            self.inside = faced
        inside = self.here if self.inside == pose.cell else world.area(self.inside)
        self.in_room = inside.kind == "room"
        self.corridor: list[Cell] = []  # its cells ahead
        for cell in () if self.in_room else self.line(pose.heading):
            if world.area(cell).kind != "corridor":
                break
            self.corridor.append(cell)
        if inside.hallway:  # which counts as a corridor along its length, and not across
            ahead, behind = (self._within(pose.heading ^ turn) for turn in (0, 2))
            self.corridor = ahead if len(ahead) + len(behind) > _WIDEST else []
        self._sights: list[VisibleObject] | None = None

    def line(self, heading: int) -> list[Cell]:
        """Return the cells that lie in a straight line from here, up to the first wall."""
        return self.world.line(self.pose.cell, heading)

    def _within(self, heading: int) -> list[Cell]:
        area_of = self.world.area_of
        return [*takewhile(lambda cell: area_of[cell] == area_of[self.inside], self.line(heading))]

    @property
    def sights(self) -> list[VisibleObject]:
        """The doorways, landmarks and forks around, nearest first."""
        if self._sights is None:
            self._sights = self._in_room() if self.in_room else self._along_corridor()
            self._sights.sort(key=_DISTANCE)
        return self._sights

    def at(self, pose: Pose) -> "View":
        return View(self.world, pose, self.visited, self.heeded)

    def facing(self, heading: int) -> "View":
        return self.at(Pose(self.pose.cell, heading))

    @cached_property
    def corners(self) -> list[VisibleObject]:
        """The places straight ahead at which one can turn round a wall of this room."""
        world, (cell, heading) = self.world, self.pose
        if self.here.kind != "room" or world.is_rectangle(world.area_of[cell]):
            return []
        return [
            VisibleObject("corner", cell + n * DELTAS[heading], heading, n, n, 0, True, True)
            for n in corners_ahead(world, cell, heading)
        ]

    def opens(self, sight: VisibleObject, side: int) -> bool:
        """Tell whether one can turn to this heading at something that lies straight ahead."""
        if self.in_room:
            return sight.noun in FORKS and opens_at(self.world, sight.cell, self.pose.heading, side)
        after = self.world.step(sight.cell, side)
        return after is not None and after not in self.world.doorways

    @cached_property
    def alarms(self) -> frozenset[Cell]:
        """The active alarms in this area and in its doorways."""
        world, area = self.world, self.world.area_of[self.inside]
        doorways = {cell for cell, leaving in world.contents[area] if leaving is not None}
        return frozenset(c for c in world.alarms if world.area_of[c] == area or c in doorways)

    def short_of_alarms(self, moves: str) -> str:
        """Return the moves, up to the first onto an alarm that one has been warned of."""
        pose = self.pose
        for done, move in enumerate(moves if self.heeded else ""):
            if (pose := self.world.walk(pose, move)).cell in self.heeded:
                return moves[:done]
        return moves

    @cached_property
    def controls(self) -> list[VisibleControl]:
        """The controls in this area within 45 degrees of the heading, from left to right."""
        world, (here, heading), found = self.world, self.pose, []
        area = world.area_of[self.inside]
        for cell, control in world.controls.items():
            if world.area_of[cell] != area or not (self.in_room or cell in (here, *self.corridor)):
                continue
            x, y = position(2 * (cell - here) + DELTAS[control.wall])  # in half cells
            offsets = (-y, x, y, -x)
            forward, right = offsets[heading], offsets[(heading + 1) % 4]
            if forward >= abs(right) and (not self.in_room or self._shows(cell)):
                beside = {
                    DOORWAY if leaving is not None else world.landmarks[other].name
                    for other, leaving in world.contents[area]
                    if max(map(abs, position(other - cell))) == 1
                }
                found.append(VisibleControl(cell, *control, right / forward, tuple(sorted(beside))))
        return sorted(found, key=lambda sight: (sight.slant, sight.cell))

    def stop_after(self, steps: int) -> int:
        """Count the steps to the corridor's first junction, corner or end beyond so many steps."""
        ahead = self.corners if self.in_room else self.sights
        forks = (s.forward for s in ahead if s.noun in FORKS and s.forward > steps)
        return next(forks, len(self.corridor))

    def nouns_at(self, cell: Cell, heading: int) -> list[str]:
        """Name what one has reached at this cell, walking with this heading."""
        world = self.world
        nouns = [world.landmarks[cell].name] if cell in world.landmarks else []
        doorway, open_sides = cell in world.doorways, 0
        for side in (heading ^ 1, heading ^ 3):
            if (
                cell + DELTAS[side] in world.area_of
                and (after := world.step(cell, side)) is not None
            ):
                if after in world.doorways:
                    doorway = True
                else:
                    open_sides += 1
        if doorway:
            nouns.append(DOORWAY)
        if open_sides and world.area(cell).kind == "corridor":
            nouns.append(FORKS[open_sides == 1 and world.step(cell, heading) is None])
        return nouns

    def _doorway(
        self, cell: Cell, toward: int, distance: int, forward: int, right: int
    ) -> VisibleObject:
        after = self.world.step(cell, toward)
        been = after is not None and self.world.area_of[after] in self.visited
        behind = toward == self.pose.heading ^ 2
        return VisibleObject(
            DOORWAY,
            cell,
            toward,
            distance,
            forward,
            right,
            been if behind else forward >= 0,
            toward == self.pose.heading or (not self.in_room and forward > 0),
            None if after is None else self.world.area(after),
            been,
            after is not None and self.world.area_of[after] == self.world.area_of[self.pose.cell],
        )

    def _shows(self, cell: Cell, leaving: int | None = None) -> bool:
        """Tell whether a cell of this room, or the room's side of a doorway, is in sight."""
        if leaving is not None:
            cell -= DELTAS[leaving]
            x, y = position(cell - self.inside)
            if (-y, x, y, -x)[leaving] < 0:
                return False
        return in_sight(self.world, self.inside, cell)

    def _in_room(self) -> list[VisibleObject]:
        world, (here, heading), found = self.world, self.pose, []
        x, y = position(here)
        area = world.area_of[self.inside]
        plain = world.is_rectangle(area)
        for cell, leaving in world.contents[area]:
            if cell == here or not (plain or self._shows(cell, leaving)):
                continue
            there = position(cell)
            offsets = (y - there[1], there[0] - x, there[1] - y, x - there[0])
            forward, right = offsets[heading], offsets[(heading + 1) % 4]
            distance = abs(forward) + abs(right)
            if leaving is not None:
                found.append(self._doorway(cell, leaving, distance, forward, right))
                continue
            sideways = 2 * abs(right) > abs(forward)
            bearing = (1 if right > 0 else 3) if sideways else 0 if forward > 0 else 2
            name, toward = world.landmarks[cell].name, (heading + bearing) % 4
            found.append(
                VisibleObject(
                    name, cell, toward, distance, forward, right, forward >= 0, not bearing
                )
            )
        return found

    def _along_corridor(self) -> list[VisibleObject]:
        world, (here, heading), found = self.world, self.pose, []
        for steps, cell in enumerate([here, *self.corridor]):
            for turn in (0, 1, 3) if steps else range(4):
                toward = (heading + turn) % 4
                if cell + DELTAS[toward] in world.doorways and world.step(cell, toward) is not None:
                    forward, right = steps + (1, 0, -1, 0)[turn], (0, 1, 0, -1)[turn]
                    door = cell + DELTAS[toward]
                    found.append(self._doorway(door, toward, steps + 1, forward, right))
            for noun in self.nouns_at(cell, heading) if steps else ():
                if noun != DOORWAY:
                    wall = (
                        None
                        if noun in FORKS or cell not in world.landmarks
                        else world.landmarks[cell].wall
                    )
                    toward = heading if wall in (None, heading ^ 2) else int(wall or 0)
                    found.append(VisibleObject(noun, cell, toward, steps, steps, 0, True, True))
        return found
