"""The survey of a floor plan: its corridors by their centrelines, and its rooms door to door."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import takewhile

from jointnlg.language.lengths import STEP_METRES
from jointnlg.world.grid import NOWHERE, Cell, Pose
from jointnlg.world.plans.model import XY
from jointnlg.world.plans.shapes import bearing, turn
from jointnlg.world.plans.world import PlanWorld, Way, angle_to
from jointnlg.world.survey import (
    AHEAD,
    BEHIND,
    CORNER,
    DOORWAY,
    JUNCTION,
    LEFT,
    OPENING,
    QUARTERS,
    RIGHT,
    SLIGHT,
    Outlook,
    Stretch,
    Survey,
    Turn,
    VisibleObject,
    make_survey,
)

_BACK = 155  # degrees, beyond which an arm of a corridor leads back
_BEND = 25  # degrees, by which a corridor may curve and still be straight
_ON_THE_LINE = 12  # degrees, within which a thing in a room is straight ahead, if no other is
_ASIDE = 1.3  # metres from the straight line, within which it is so in any case
_IN_VIEW = 100  # degrees to either side
_RECESS = 4  # steps, within which a side arm or a corridor's far end is no way
_HALF_WIDTH = 2  # steps from a corridor's centreline to its wall
_OFF_CENTRE = 0.7  # metres from a centreline, beyond which a thing is on one side of it


def _quarter(angle: float) -> int:
    return round(angle / 90) % 4


class PlanSurvey(Survey):
    world: PlanWorld
    abreast = 1

    def turns(self, pose: Pose) -> Sequence[Turn]:
        """At a junction a plain turn takes an arm, so a door's side is a further way to turn to."""
        arms = list(self._arms(pose).values())
        if all(arm.bearing == BEHIND for arm in arms):
            return arms
        doors = (way for way in self.world.ways[pose.cell] if way.kind == "door")
        sides = {_quarter(angle_to(way, pose.heading)) for way in doors} - {AHEAD}
        sides -= {arm.bearing for arm in arms if arm.sharpness == "plain" or arm.bearing == BEHIND}
        return [*arms, *(self._squarely(pose, side) for side in sorted(sides))]

    def _squarely(self, pose: Pose, side: int) -> Turn:
        moves = self.world.turn_to(pose, (pose.heading + 90 * side) % 360)
        return QUARTERS[side]._replace(moves=moves)

    def _arms(self, pose: Pose) -> dict[Cell, Turn]:
        """Return the turn into each arm of a corridor but the one ahead, by the arm's first cell.

        Only one arm leads back, and of a fork's two, one is to the left and the other to the right.
        """
        world, arms = self.world, sorted(self.world.beside(pose))
        sides = {way.to: RIGHT if angle > 0 else LEFT for angle, way in arms}
        back = max(arms, key=lambda arm: abs(arm[0]), default=None)
        if back and abs(back[0]) > _BACK:
            sides[back[1].to] = BEHIND
        fork = [way.to for angle, way in arms if abs(angle) < SLIGHT]
        if len(fork) == 2 and world.ahead(*pose) is None:
            sides |= zip(fork, (LEFT, RIGHT), strict=True)
        return {w.to: Turn(sides[w.to], angle, world.turn_to(pose, w.out)) for angle, w in arms}

    def _look(self, pose: Pose) -> Outlook:
        if self.inside(pose) in self.world.doorways:  # One faces the doorway's frame.
            return Outlook(())
        if self._is_followed(pose):
            return self._along(pose)
        inside = self.world.walk(pose, "F") if pose.cell in self.world.doorways else pose
        return Outlook(_nearest_first(self._in_room(inside)))

    def _is_followed(self, pose: Pose) -> bool:
        """Tell whether one is on a centreline. A stub of a corridor has none, and is crossed."""
        return any(way.kind == "along" for way in self.world.ways[self.inside(pose)])

    def _along(self, pose: Pose) -> Outlook:
        world = self.world
        area = world.area_of[self.inside(pose)]
        ahead = [*takewhile(lambda p: world.area_of[p.cell] == area, world.straight_on(pose))]
        sights: list[VisibleObject] = []
        turnings = {}
        for steps, at in enumerate([pose, *ahead]):
            if at.cell in world.doorways:
                continue
            here = list(self._doors_at(at, steps, is_last=steps == len(ahead)))
            if steps and at.cell in world.landmarks:
                side = self._side_of(at, world.marks[at.cell])
                here.append(
                    VisibleObject(world.landmarks[at.cell].name, at.cell, side, steps, steps, 0)
                )
            arms = [each for each in self._arms(at).values() if each.bearing != BEHIND]
            if steps and arms:
                ways = sum(self._leads_on(world.walk(at, arm.moves)) for arm in arms)
                noun = JUNCTION if ways + self._leads_on(at) > 1 else CORNER
                here.append(VisibleObject(noun, at.cell, AHEAD, steps, steps, 0))
                turnings[steps] = arms
            sights += here
        bends = (n for n, at in enumerate(ahead) if abs(turn(ahead[0].heading, at.heading)) > _BEND)
        cells = [each.cell for each in ahead]
        return Outlook(_nearest_first(sights), cells, next(bends, len(ahead)), turnings)

    def _leads_on(self, pose: Pose) -> bool:
        """Tell whether the corridor ahead is a way that one could choose, and no mere recess."""
        world, area = self.world, self.world.area_of[pose.cell]
        for _ in range(_RECESS):
            if (way := world.ahead(*pose)) is None or world.area_of[way.to] != area:
                return False
            pose = Pose(way.to, way.arrival)
        return True

    def _side_of(self, at: Pose, point: XY) -> int:
        _, right = _offset(self.world.points[at.cell], at.heading, point)
        return AHEAD if abs(right) < _OFF_CENTRE else RIGHT if right > 0 else LEFT

    def _doors_at(self, at: Pose, steps: int, is_last: bool) -> Iterator[VisibleObject]:
        """Yield the doors at one station. Only the last has any ahead, and the first behind."""
        ways = [way for way in self.world.ways[at.cell] if way.kind == "door"]
        for way in ways:
            onward = (each for each in self.world.ways[way.to] if each.to != at.cell)
            angle, through = angle_to(way, at.heading), angle_to(next(onward, way), at.heading)
            if is_last and way.to in self.world.openings:  # A mouth lies where it leads.
                angle = through
            side = _quarter(angle)
            if (side == AHEAD and not is_last) or (side == BEHIND and steps):
                side = RIGHT if angle > 0 else LEFT
            forward, right = steps + (1, 0, -1, 0)[side], (0, 1, 0, -1)[side]
            if _quarter(through) != side:  # It is in the side of a recess, and out of the row.
                right *= 2
            if side == AHEAD:
                forward = steps + max(round(way.length / STEP_METRES), 1)
            if side == AHEAD and sum(_quarter(angle_to(w, at.heading)) == AHEAD for w in ways) > 1:
                right = (0, 1, 0, -1)[self._side_of(at, self.world.points[way.to])]
            place = side, steps + 1, forward, right, side != BEHIND, forward > 0
            door, *shafts = self._through(VisibleObject(DOORWAY, way.to, *place), at.cell)
            yield door
            depth = max(round(way.length / STEP_METRES) - _HALF_WIDTH, 1)  # of a lift's recess
            yield from (each._replace(right=right * depth) for each in shafts)

    def _through(self, door: VisibleObject, near: Cell) -> Iterator[VisibleObject]:
        """Yield a door with what lies beyond it, and the stairs or the lift that it leads to."""
        world = self.world
        after = next((way.to for way in world.ways[door.cell] if way.to != near), None)
        if after is None:  # It leads out of the plan.
            yield door
            return
        area = world.area_of[after]
        noun = OPENING if door.cell in world.openings else DOORWAY
        is_inner = area == world.area_of[near]
        yield door._replace(noun=noun, after=after, beyond=world.area(after), is_inner=is_inner)
        for cell in world.cells_of[area] if area in world.shafts else ():
            if cell in world.connections:
                yield door._replace(noun=world.landmarks[cell].name, cell=cell)

    def _in_room(self, pose: Pose) -> Iterator[VisibleObject]:
        world = self.world
        for way in world.ways[pose.cell]:
            if way.kind == "door":  # One stands right by it.
                side = _quarter(angle_to(way, pose.heading))
                place = side, 1, (1, 0, -1, 0)[side], (0, 1, 0, -1)[side], side != BEHIND, not side
                yield from self._through(VisibleObject(DOORWAY, way.to, *place), pose.cell)
            elif way.kind == "across":
                yield from self._across(pose, way)

    def _across(self, pose: Pose, way: Way) -> Iterator[VisibleObject]:
        """Yield what is at the far end of a straight way through a room."""
        world, angle = self.world, angle_to(way, pose.heading)
        metres = _offset(world.points[pose.cell], pose.heading, world.points[way.to])
        forward, right = (round(each / STEP_METRES) for each in metres)
        angles = (angle_to(w, pose.heading) for w in world.ways[pose.cell] if w.kind == "across")
        is_alone = [each for each in angles if abs(each) < _ON_THE_LINE] == [angle]
        if is_alone or (abs(angle) < 2 * _ON_THE_LINE and abs(metres[1]) < _ASIDE):
            right = 0
        side, steps = _quarter(angle), max(round(way.length / STEP_METRES), 1)
        sight = VisibleObject(
            CORNER, way.to, side, steps, forward, right, abs(angle) <= _IN_VIEW, not side
        )
        door = next((each for each in world.ways[way.to] if each.kind == "door"), None)
        if way.to in world.landmarks:
            yield sight._replace(noun=world.landmarks[way.to].name)
        if door:  # A door in a side wall is on that side, however far ahead it is.
            wall = _quarter(angle_to(door, pose.heading))
            if side == AHEAD and right and wall == (RIGHT if right > 0 else LEFT):
                sight = sight._replace(bearing=wall, onward=False)
            yield from self._through(sight._replace(noun=DOORWAY, cell=door.to), way.to)
        elif way.to in world.corners:
            yield sight

    def way_to(self, pose: Pose, sight: VisibleObject, avoid: Set[Cell]) -> str:
        world, approach = self.world, ""
        areas = {NOWHERE, world.area_of[self.inside(pose)], world.area_of[sight.cell]}
        if self._is_followed(pose):
            is_aside = world.area_of[sight.cell] != world.area_of[self.inside(pose)]
            approach = "F" * (sight.distance - is_aside)
        start = world.walk(pose, approach)
        paths: dict[Cell, list[Cell]] = {start.cell: []}
        for cell in (queue := [start.cell]):
            if cell == sight.cell:
                return approach + world.moves_through(start, paths[cell])
            for way in world.ways[cell]:
                if way.kind != "along" and way.to not in paths and world.area_of[way.to] in areas:
                    paths[way.to] = [*paths[cell], way.to]
                    queue.append(way.to)
        return ""

    def stretch(self, pose: Pose, distances: Mapping[Cell, float]) -> Stretch:
        world, way = self.world, self.world.best_way(pose.cell, distances)
        if way is world.ahead(*pose):
            first = QUARTERS[AHEAD]
        elif way.kind == "along":
            first = self._arms(pose)[way.to]
        else:
            side = _quarter(angle_to(way, pose.heading))
            plain = (t for t in self.turns(pose) if t.bearing == side and t.sharpness == "plain")
            first = next(plain, QUARTERS[side])
        end, steps = Pose(way.to, way.arrival), 1
        if way.kind == "across":
            steps = max(round(way.length / STEP_METRES), 1)
            return Stretch(first, steps, end, at_fork=end.cell in world.corners)
        if end.cell in world.doorways and distances[end.cell]:
            return self._pass(first, end.cell, distances)
        while way.kind == "along" and distances[end.cell]:
            way = world.best_way(end.cell, distances)
            if way.kind != "along" or way is not world.ahead(*end):
                return Stretch(first, steps, end, at_fork=way.kind == "along")
            end, steps = Pose(way.to, way.arrival), steps + 1
        return Stretch(first, steps, end)

    def _pass(self, first: Turn, door: Cell, distances: Mapping[Cell, float]) -> Stretch:
        """Go through a door. If it leads to stairs or a lift that the route takes, go on to it."""
        world = self.world
        way = beyond = world.best_way(door, distances)
        area = world.area_of[way.to]
        while area in world.shafts and world.area_of[way.to] == area and distances[way.to]:
            if world.climb(way.to, distances):
                return Stretch(first, 2, Pose(way.to, way.arrival))
            way = world.best_way(way.to, distances)
        return Stretch(first, 2, Pose(beyond.to, beyond.arrival), door)


def _offset(origin: XY, heading: int, point: XY) -> XY:
    """Return how many metres ahead and to the right a point lies."""
    angle, metres = math.radians(turn(heading, bearing(origin, point))), math.dist(origin, point)
    return metres * math.cos(angle), metres * math.sin(angle)


def _nearest_first(sights: Iterator[VisibleObject] | list[VisibleObject]) -> list[VisibleObject]:
    """Sort what is seen. Stairs with two doors are one thing."""
    found: dict[tuple[str, Cell, Cell | None], VisibleObject] = {}
    for sight in sorted(sights, key=lambda each: (not each.seen, each.distance)):
        found.setdefault((sight.noun, sight.cell, sight.after), sight)
    return sorted(found.values(), key=lambda each: each.distance)


make_survey.register(PlanWorld, PlanSurvey)
