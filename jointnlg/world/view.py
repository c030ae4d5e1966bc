"""What someone at a pose can see or remember. It knows no goal and no route."""

from collections.abc import Sequence, Set
from functools import cached_property
from typing import NamedTuple

from jointnlg.world.grid import DELTAS, TURNS, Cell, Pose, World, position
from jointnlg.world.sight import in_sight
from jointnlg.world.survey import BEHIND, DOORWAY, QUARTERS, Turn, VisibleObject, survey_of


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
        self.survey = survey_of(world)
        self.outlook = self.survey.outlook(pose)
        self.corridor = self.outlook.corridor  # its cells ahead
        self.here, self.inside = world.area(pose.cell), self.survey.inside(pose)
        self.in_room = world.area(self.inside).noun == "room"
        self._sights: list[VisibleObject] | None = None
        self.read: tuple[object, list[str]] | None = None  # the last command, and its readings

    @property
    def sights(self) -> list[VisibleObject]:
        """The doorways, landmarks and forks around, nearest first."""
        if self._sights is None:
            area_of, visited = self.world.area_of, self.visited
            self._sights = [
                _remembered(each)
                if each.after is not None and area_of[each.after] in visited
                else each
                for each in self.outlook.sights
            ]
        return self._sights

    def at(self, pose: Pose) -> "View":
        return View(self.world, pose, self.visited, self.heeded)

    def turned(self, bearing: int) -> "View":
        return self.at(self.world.walk(self.pose, TURNS[bearing])) if bearing else self

    @cached_property
    def line(self) -> Sequence[Cell]:
        """The cells that one passes by going straight on as far as one can, doorways included."""
        return self.corridor if self.outlook.detour else self.world.line(*self.pose)

    def along(self, steps: int) -> str:
        """Return the moves for so many steps straight on, which may lead round a pillar."""
        return "".join(self.outlook.detour[:steps]) or "F" * min(steps, len(self.line))

    def turns(self, side: int, steps: int = 0) -> list[Turn]:
        """Return the ways that open to one side, here or so many steps ahead."""
        found = self.outlook.turnings.get(steps, ()) if steps else self.survey.turns(self.pose)
        return [turn for turn in found if turn.bearing == side]

    def turning(self, side: int, sharpness: str, steps: int = 0) -> list[str]:
        """Return the moves of each turn that the words could mean, here or so many steps ahead."""
        ways = self.turns(side, steps) or [QUARTERS[side]]
        fitting = [turn for turn in ways if turn.sharpness == sharpness]
        return [self.along(steps) + turn.moves for turn in fitting or ways]

    def next_fork(self) -> int:
        """Count the steps to the corridor's first junction, corner or end."""
        return min(self.outlook.turnings, default=len(self.corridor))

    def ends_at(self, sight: VisibleObject) -> bool:
        """Tell whether the corridor ends at the object, or within the width of its junction."""
        return sight.forward >= len(self.corridor) or sight.forward == self.outlook.last_fork

    def is_bent(self, sight: VisibleObject) -> bool:
        """Tell whether the corridor bends before it comes to the object."""
        return self.outlook.straight < min(sight.forward, len(self.corridor))

    def way_to(self, sight: VisibleObject) -> str:
        """Return the moves that lead to the object. There are none if alarms bar the way."""
        return self.survey.way_to(self.pose, sight, self.heeded)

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
            is_open = world.areas[area].kind == "room"  # as a wide corridor is
            if world.area_of[cell] != area or not (is_open or cell in (here, *self.line)):
                continue
            x, y = position(2 * (cell - here) + DELTAS[control.wall])  # in half cells
            offsets = (-y, x, y, -x)
            forward, right = offsets[heading], offsets[(heading + 1) % 4]
            if forward >= abs(right) and (not is_open or in_sight(world, self.inside, cell)):
                shown = {sight.cell for sight in self.sights}
                beside = {
                    DOORWAY if leaving is not None else world.landmarks[other].name
                    for other, leaving in world.contents[area]
                    if max(map(abs, position(other - cell))) == 1 and other in shown
                }
                found.append(VisibleControl(cell, *control, right / forward, tuple(sorted(beside))))
        return sorted(found, key=lambda sight: (sight.slant, sight.cell))


def _remembered(door: VisibleObject) -> VisibleObject:
    """One knows where a door leads that one has been through, even with one's back to it."""
    is_at_back = door.bearing == BEHIND and door.is_squarely_there
    return door._replace(been_there=True, seen=door.seen or is_at_back)
