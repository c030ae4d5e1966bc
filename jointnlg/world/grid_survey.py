"""The survey of a grid: its rooms by their lines of sight, and its corridors station by station."""

from collections.abc import Iterator, Mapping, Set

from jointnlg.world.corridors import Corridors
from jointnlg.world.grid import DELTAS, TURNS, Cell, Pose, World, position
from jointnlg.world.sight import corners_ahead, in_sight, opens_at, sill_in_sight
from jointnlg.world.survey import (
    AHEAD,
    BEHIND,
    CORNER,
    DOORWAY,
    FORKS,
    LEFT,
    QUARTERS,
    RIGHT,
    Outlook,
    Stretch,
    Survey,
    VisibleObject,
    make_survey,
)

Distances = Mapping[Cell, float]


class GridSurvey(Survey):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.corridors = Corridors(world)

    def _look(self, pose: Pose) -> Outlook:
        world, inside = self.world, self.inside(pose)
        noun = world.area(inside).noun
        if noun == "corridor":
            return self.corridors.outlook(pose, inside)
        if noun == DOORWAY:  # One stands in a doorway, and faces its frame.
            return Outlook(())
        sights = sorted(self.in_line_of_sight(pose, inside), key=lambda sight: sight.distance)
        if world.is_rectangle(area := world.area_of[inside]):
            return Outlook(sights)
        turnings, hidden, seen = {}, set(), {pose.cell, *(sight.cell for sight in sights)}
        for cell, leaving in world.contents[area]:
            if leaving is None and cell not in seen:
                hidden.add(world.landmarks[cell].name)
            elif leaving is not None and world.doors[cell] not in seen:
                hidden.add(world.area(world.walk(Pose(cell, leaving), "F").cell).name or "")
        if pose.cell == inside:
            cell, heading = pose
            for steps in corners_ahead(world, cell, heading):
                corner = cell + steps * DELTAS[heading]
                sides = (
                    n for n in (LEFT, RIGHT) if opens_at(world, corner, heading, (heading + n) % 4)
                )
                turnings[steps] = [QUARTERS[side] for side in sides]
                sights.append(VisibleObject(CORNER, corner, AHEAD, steps, steps, 0))
        return Outlook(sights, turnings=turnings, hidden=hidden)

    def in_line_of_sight(self, pose: Pose, inside: Cell) -> Iterator[VisibleObject]:
        """Yield the doorways and landmarks of an area that no wall hides."""
        world, (here, heading) = self.world, pose
        area = world.area_of[inside]
        is_open = world.is_rectangle(area)
        for cell, leaving in world.contents[area]:
            if cell == here or not (is_open or self.shows(inside, cell, leaving)):
                continue
            x, y = position(cell - here)
            offsets = (-y, x, y, -x)
            forward, right = offsets[heading], offsets[(heading + 1) % 4]
            place = abs(forward) + abs(right), forward, right
            if leaving is None:
                sideways = 2 * abs(right) > abs(forward)
                bearing = (
                    (RIGHT if right > 0 else LEFT) if sideways else AHEAD if forward > 0 else BEHIND
                )
                name = world.landmarks[cell].name
                yield VisibleObject(name, cell, bearing, *place, forward >= 0, bearing == AHEAD)
            elif world.doors[cell] == cell and (after := world.step(cell, leaving)) is not None:
                bearing = (leaving - heading) % 4
                seen, onward = forward >= 0 and bearing != BEHIND, bearing == AHEAD
                fields = cell, bearing, *place, seen, onward, after, world.area(after)
                yield VisibleObject(DOORWAY, *fields, is_inner=world.area_of[after] == area)

    def shows(self, inside: Cell, cell: Cell, leaving: int | None = None) -> bool:
        """Tell whether a cell of a room, or the middle of a doorway in its wall, is in sight."""
        if leaving is None:
            return in_sight(self.world, inside, cell)
        before = cell - DELTAS[leaving]
        x, y = position(before - inside)
        if (-y, x, y, -x)[leaving] < 0 or not in_sight(self.world, inside, before):
            return False
        return not (x and y) or sill_in_sight(self.world, inside, cell, leaving)

    def way_to(self, pose: Pose, sight: VisibleObject, avoid: Set[Cell]) -> str:
        if sight.after is None:
            return (self.world.way(pose, [sight.cell], avoid) or ("",))[0]
        through = DELTAS.index(sight.after - sight.cell)
        if (found := self.world.way(pose, [sight.cell - DELTAS[through]], avoid)) is None:
            return ""
        return found[0] + TURNS[(through - found[1]) % 4] + "F"

    def stretch(self, pose: Pose, distances: Distances) -> Stretch:
        world = self.world
        if world.area(pose.cell).noun == "corridor" and (found := self._along(pose, distances)):
            return found
        cell, steps = pose.cell, 0
        heading = world.onward(cell, pose.heading, distances)
        turn = QUARTERS[(heading - pose.heading) % 4]
        while True:
            before, cell, steps = cell, cell + DELTAS[heading], steps + 1
            if steps > 1 and before in world.doorways:
                return Stretch(turn, steps, Pose(cell, heading), world.doors[before])
            if self._is_end(cell, distances) or world.onward(cell, heading, distances) != heading:
                return Stretch(turn, steps, Pose(cell, heading))
            if before in world.doorways:  # The area that one has entered has its own way on.
                return Stretch(turn, steps, Pose(cell, heading))

    def _is_end(self, cell: Cell, distances: Distances) -> bool:
        """Tell whether the way ends here, or goes on to another floor."""
        world = self.world
        return not distances[cell] or (
            cell in world.connections and bool(world.climb(cell, distances))
        )

    def _along(self, pose: Pose, distances: Distances) -> Stretch | None:
        """Go along the arm of a corridor that gains most ground. Lanes are changed last."""
        (cell, heading), here = pose, distances[pose.cell]
        best, most = None, 0.0
        for turn in (QUARTERS[n] for n in (AHEAD, RIGHT, LEFT, BEHIND)):
            facing = Pose(cell, (heading + turn.bearing) % 4)
            first = self.world.step(*facing)
            if first is not None and distances.get(first, here) >= here:
                continue
            outlook, steps, left = self.outlook(facing), 0, here
            for number, station in enumerate(outlook.corridor):
                is_aside = outlook.detour and outlook.detour[number] != "F"
                nearer = distances.get(station, here + 1)
                if nearer > left or (nearer == left and not is_aside):
                    break
                if nearer < left:
                    steps, left = number + 1, nearer
                if self._is_end(station, distances):
                    break
            if here - left > most:
                best, most = (turn, facing, outlook, steps), here - left
                if most > self.corridors.width(cell):
                    break
        if best is None:
            return None
        turn, facing, outlook, steps = best
        fork = self._fork_near(outlook, steps, distances, self.corridors.width(cell))
        if fork and distances.get(fork.cell, here) < here:
            return Stretch(turn, fork.forward, Pose(fork.cell, facing.heading), at_fork=True)
        return Stretch(turn, steps, Pose(outlook.corridor[steps - 1], facing.heading))

    def _fork_near(
        self, outlook: Outlook, steps: int, distances: Distances, width: int
    ) -> VisibleObject | None:
        """Find the fork at which a way leaves the corridor, unless a door or the goal is there."""
        station = outlook.corridor[steps - 1]
        if self._is_end(station, distances):
            return None
        for sight in outlook.sights:
            is_level = sight.forward - (sight.bearing == AHEAD and sight.noun == DOORWAY) == steps
            is_on = is_level and distances.get(sight.cell, distances[station]) < distances[station]
            if is_on and (sight.noun == DOORWAY or self._is_end(sight.cell, distances)):
                return None
        forks = (s for s in outlook.sights if s.noun in FORKS and abs(s.forward - steps) < width)
        return min(forks, key=lambda fork: abs(fork.forward - steps), default=None)


make_survey.register(World, GridSurvey)
