"""One step of directions as a person meets it: the walk, what it leads to, and how things lie."""

import math
import re
from dataclasses import replace
from functools import cached_property

import numpy as np
from plan_floors import WAY, angle, bearing, moved, offset
from plan_words import SIGNS, Phrase, names_of
from shapely import LineString, Point
from shapely.ops import substring

from jointnlg.world.plans.model import CIRCULATION, CLIMBS

TURN = 55  # degrees, from which a change of direction must be said if there is a choice
AHEAD, STRAIGHT_AHEAD, ASIDE = 50, 25, 12  # degrees off the heading
AT = 3.5  # metres, within which one is at a thing, or at the end of a corridor
AT_HAND = 5.0  # metres, within which a thing in sight needs no turn to be said
_BROAD = ("corridor", "room", "open area")


class Walk:
    """A line on one level."""

    def __init__(self, floors, level, line):
        self.floors, self.level = floors, level
        self.line = line if line.length else LineString([line.coords[0]] * 2)
        self.length, self.start, self.end = line.length, line.coords[0], line.coords[-1]
        self.doors, self.hits_wall = floors.crossings(level, self.line)
        self.zone = floors.zone_at(level, self.start)

    def at(self, far):
        return self.line.interpolate(max(far, 0)).coords[0]

    def reach(self, point):
        return self.line.project(Point(point))

    def course(self, start, end):
        return bearing(self.at(start), self.at(end))

    def up_to(self, far):
        """Return the straight stretches of the line's first metres, each as a pair of points."""
        points = substring(self.line, 0, far).simplify(0.4).coords
        return [(points[n - 1], points[n]) for n in range(1, len(points))]

    @cached_property
    def setting_out(self):
        """The bearings in which it may be said to begin."""
        far = self.reach(self.doors[0].point) if self.doors else self.length
        return [self.course(0, min(each, max(far, 1))) for each in (1.5, 3, 6)]

    @cached_property
    def arriving(self):
        """The headings that one may have at its end."""
        zone, last = self.floors.zone_at(self.level, self.end), self.length
        if self.doors and last - (far := self.reach(self.doors[-1].point)) < AT:
            square = zone.facing(self.doors[-1]) + 180
            if abs(angle(square, self.course(far - 0.5, far + 0.5))) > 120:
                square += 180  # The zone lies on both sides of the wall.
            aslant = angle(square, self.course(max(far, last - 1.5), last))
            if abs(aslant) < 60 or last - far < 1.5:  # or else the door is in a corner
                aslant = max(-20, min(20, aslant))
            if last - far < 0.7 and abs(angle(square, self.course(far - 2, far))) < 60:
                aslant = angle(square, self.course(far - 2, far))  # One is still in the doorway.
            return [square, square + aslant, zone.deepest(self.end, square, 21)]
        headings = [self.course(last - 1.5, last), self.course(last - 4, last)]
        return [*headings, zone.deepest(self.end, headings[0], 39)]

    def bends(self, far):
        """Yield how far along each marked change of direction is, with the bearings in and out."""
        spots = [
            (each, self.course(each - 2.5, each), self.course(each, min(each + 2.5, far)))
            for each in np.arange(1.5, far - 1.5, 0.25)
        ]
        spots = [spot for spot in spots if abs(angle(*spot[1:])) >= TURN]
        while spots:
            yield (most := max(spots, key=lambda spot: abs(angle(*spot[1:]))))
            spots = [spot for spot in spots if abs(spot[0] - most[0]) > 3]


class Scene:
    """One step: what it claims, and the walk that it stands for.

    On a change of level, ``walk`` leads to the stairs or the lift, and ``last`` away from them.
    """

    def __init__(self, floors, claim, step, level):
        self.floors, self.claim, self.rise = floors, claim, step.level - level
        self.line = line = LineString([step.points[0], *step.points])
        self.moves, self.link = line.length > 0.3 or bool(self.rise), None
        self.came_by = set()  # where the doors are that one has been through, and does not count
        if not self.rise:
            self.walk = self.last = Walk(floors, level, line)
            return
        self.link, foot = self._flight(line, level, 0)
        _, head = self._flight(line.reverse(), step.level, 1)
        self.walk = Walk(floors, level, substring(line, 0, foot))
        self.last = Walk(floors, step.level, substring(line, line.length - head, line.length))

    def _flight(self, line, level, end):
        """Return the link that a line takes from or to a level, and how far along it is met."""
        options = [
            (line.distance(Point(ends[end][1])), link, *ends[end])
            for link, *ends in self.floors.ends_of_links()
            if ends[end][0].level == level and (ends[1][0].level - ends[0][0].level) * self.rise > 0
        ]
        far, link, space, point = min(options, key=lambda each: each[0], default=(math.inf,) * 4)
        if far > AT and not (options and space.kind in CLIMBS and space.shape.intersects(line)):
            return None, 0
        if space.kind in CLIMBS:
            for far in np.arange(0, line.length, 0.1):
                if space.shape.contains(line.interpolate(far)):
                    return link, far
        return link, line.project(Point(point))

    def headings_after(self, headings, onward):
        claim, last = self.claim, self.last
        if self.rise and not last.doors:
            # A plan does not say how the flights of a stairwell run. One faces a way out.
            space = self.floors.space_at(last.level, last.end)
            ways_out = [door for door in self.floors.plan.doors if space.id in door.spaces]
            if space.kind in CLIMBS and ways_out:
                zone = self.floors.zone_of[space.id]
                squares = [zone.facing(door) for door in ways_out if door in zone.doors]
                return [*squares, *(bearing(last.end, door.point) for door in ways_out)]
            return Walk(self.floors, last.level, self.line).arriving
        if self.moves:
            headings = last.arriving
            if claim and claim.enters_corridor and not last.doors:  # One then looks along it.
                headings = [*headings, last.zone.deepest(last.end, headings[0], 80)]
        if claim and claim.act == "about":
            return [heading + 180 for heading in headings]
        if claim and claim.act == "face" and (things := self._things(claim.phrases[0])):
            seen = [point for point in things if last.zone.sees(last.end, point)]
            return [bearing(last.end, point) for point in seen] or headings
        if claim and claim.act == "turn" and not self._turns_in:
            turned = [new for old in headings for new in self._turned(old, onward)]
            return list({round(each) for each in turned}) or (
                onward.setting_out if onward else headings
            )
        return headings

    @property
    def _turns_in(self):
        """Whether the turn is one through a door, which the line itself shows."""
        return self.claim.link in ("into", "to enter", "through") and self.moves

    def _turned(self, heading, onward):
        """Return the headings that the turn can leave one with. It must lead somewhere."""
        claim, point = self.claim, self.last.end
        zone, sign = self.floors.zone_at(self.last.level, point), SIGNS[claim.side]
        least, usual, most = (10, 40, 70) if claim.slight or claim.barely else (35, 90, 150)
        if claim.sharp:
            least, usual, most = 100, 135, 175
        options = list(onward.setting_out) if onward else []
        stretches = onward.up_to(onward.length) if onward else []
        far = math.dist(*stretches[0]) if stretches else 0
        aside = sign * angle(heading, bearing(*stretches[0])) if far else 0
        is_roomy = zone.is_room or zone.is_wide(point)
        is_against = far > 0.7 and -150 < aside < -30 and not is_roomy
        if aside > ASIDE or (far <= AT_HAND and not is_against):
            square = heading + sign * usual
            has_door = any(
                math.dist(point, door.point) < AT
                and abs(angle(square, bearing(point, door.point))) < 45
                for door in zone.doors
            )
            if has_door or is_roomy or zone.depth(point, zone.deepest(point, square, 30)) > 2:
                options += [square, zone.deepest(point, square, 30)]
        return [each for each in options if least <= sign * angle(heading, each) <= most]

    @cached_property
    def phrase(self):
        """The phrase for what the step leads to or through."""
        claim = self.claim
        if claim.then in ("through", "using", "out"):
            return claim.phrases[-1]
        if (
            claim.then.startswith("to")
            and (self._is_along or not self.walk.doors)
            and not self.rise
        ):
            return claim.phrases[-1]
        if self._is_along or not claim.phrases or claim.link.endswith("stairs"):
            return Phrase()
        return Phrase("door") if self._is_leaving else claim.phrases[0]

    @property
    def _is_along(self):
        claim = self.claim
        is_along = claim.verb == "follow" or claim.link in ("along", "down", "up")
        return is_along and bool(claim.phrases) and claim.phrases[0].kind == "corridor"

    @property
    def _is_leaving(self):
        claim = self.claim
        is_out = claim.verb in ("exit", "leave", "cross") or claim.link in (
            "out",
            "out of",
            "across",
        )
        is_inward = claim.link in ("into", "out into") or not claim.phrases
        return (is_out or claim.link == "through") and not is_inward and self._first != "door"

    @property
    def _first(self):
        return self.claim.phrases[0].kind

    @cached_property
    def target(self):
        """What the phrase points to: the first door on the way, a thing, or the line's end."""
        walk, phrase = self.walk, self.phrase
        if walk.doors:
            return walk.doors[0].point
        things = [point for point in self._things(phrase) if math.dist(point, walk.end) <= AT]
        return (
            walk.end
            if self.rise
            else min(things, key=lambda p: math.dist(p, walk.end), default=walk.end)
        )

    @property
    def far(self):
        """How far along the line the target is."""
        return self.walk.reach(self.target) if self.claim else 0

    @cached_property
    def _spots(self):
        """The target. Open stairs, a hall and a mouth are broad, and have several."""
        walk = self.walk
        if walk.doors or not (self.rise or self.phrase.name or self.phrase.kind in _BROAD):
            return [self.target]
        spots = [
            self.target,
            *(walk.at(walk.length - d) for d in (1.5, 3, 4.5) if walk.length > 2 * d),
        ]
        if self.rise:
            flight = self.floors.space_at(walk.level, walk.end)
            spots += flight.shape.centroid.coords if flight.kind in CLIMBS else []
        return spots

    def _things(self, phrase, with_rooms=False):
        """Return the places of all that goes by a noun."""
        floors, walk = self.floors, self.walk
        if phrase.kind == "door":
            return [door.point for door in walk.zone.doors]
        marks = [mark for mark in floors.plan.landmarks if mark.level == walk.level]
        points = [mark.point for mark in marks if (phrase.name or phrase.kind) in names_of(mark)]
        if phrase.name:  # A room is met at its doors.
            rooms = {each.id for each in floors.plan.spaces if phrase.name in names_of(each)}
            doors = [door for door in floors.plan.doors if rooms.intersection(door.spaces)]
            points += [door.point for door in doors if door.level == walk.level] * with_rooms
        if phrase.kind in CLIMBS:
            shafts = {each.id for each in floors.plan.spaces if each.kind == phrase.kind}
            doors = [door for door in floors.plan.doors if shafts.intersection(door.spaces)]
            points += [door.point for door in doors if door.level == walk.level]
            for link, *ends in floors.ends_of_links():
                points += [
                    p for at, p in ends if link.kind == phrase.kind and at.level == walk.level
                ]
        return list(dict.fromkeys(points))

    def _is_in(self, phrase, level, point):
        space = self.floors.space_at(level, point)
        zone = self.floors.zone_of[space.id]
        if phrase.name:  # The edge of an open space is not marked on the floor.
            near = [each for each in zone.spaces if each.shape.dwithin(Point(point), 10)]
            return any(phrase.name in names_of(each) for each in near)
        if phrase.kind == "corridor":
            return space.kind in CIRCULATION or not zone.is_room
        if phrase.kind in ("room", "open area"):
            return zone.is_wide(point) or (phrase.kind == "room" and space.walled)
        if phrase.kind == "landing":
            return space.kind in CLIMBS or self._is_in(Phrase("stairs"), level, point)
        return any(e.kind == phrase.kind and e.shape.dwithin(Point(point), 1) for e in zone.spaces)

    def _is_at_end(self, point):
        """Tell whether the corridor that one walks goes no further, or opens on a hall."""
        walk = self.walk
        start, end = self._approach or (walk.start, walk.end)
        heading = bearing(start, end)
        abreast = moved(start, heading, max(offset(start, heading, point)[0] - 1, 0))
        if not walk.zone.shape.contains(Point(abreast)):
            return True
        is_hall = walk.zone.is_wide(moved(abreast, heading, AT))
        return is_hall or walk.zone.depth(abreast, heading) <= AT + 1

    @cached_property
    def _approach(self):
        """The last long stretch before the target, if there is one."""
        walk, far = self.walk, self.walk.reach(self.target)
        long = [each for each in walk.up_to(far) if math.dist(*each) > AT]
        if long and far - walk.reach(long[-1][1]) > AT_HAND:  # The corridor curves.
            return walk.at(far - 6), walk.at(far - 2.5)
        return long[-1] if long else None

    @cached_property
    def _in_corridor(self):
        if self.walk.zone.is_room or not self._approach:
            return False
        return not self.walk.zone.is_wide(LineString(self._approach).interpolate(-3).coords[0])

    def _turnings(self, sign, deep):
        """Yield a 1 for each opening on one side that is passed before the end."""
        walk = self.walk
        spots = np.arange(0, walk.length, 0.25)
        is_open = [
            walk.zone.depth(walk.at(far), walk.course(far - 2, far + 2) + 90 * sign) > deep
            for far in spots
        ]
        marks = "".join("o" if each else "#" for each in is_open)
        for found in re.finditer(r"(?<=#)o{3,}(?=#)", marks):
            if spots[found.end()] < walk.length - 2:
                yield 1

    def _lies(self, phrase, heading, point):
        walk, place = self.walk, phrase.place
        ahead, right = offset(walk.start, heading, point)
        off = math.degrees(math.atan2(right, ahead))
        if phrase.sign:
            if place.startswith("ahead") and ahead < 0:
                return False
            if (is_so := self._is_passed_on(phrase.sign, point)) is not None:
                return is_so
            if walk.doors and ahead > 0 and right * phrase.sign > 0.7 and not self._in_corridor:
                wall = angle(heading, walk.zone.facing(walk.doors[0])) * phrase.sign
                if 45 < wall < 135:
                    return True
            is_clear = off * phrase.sign >= ASIDE or (right * phrase.sign > 1 and abs(off) > 5)
            return is_clear and (abs(off) <= 135 or ahead > -1.5)
        if place.startswith("at the end"):
            return not walk.zone.is_room and self._is_at_end(point)
        if place.startswith("behind"):
            return abs(off) >= 180 - TURN
        if place.startswith(("straight", "directly")) and not self._in_corridor:
            return abs(off) <= STRAIGHT_AHEAD or (ahead > 0 and abs(right) <= 1)
        return not place or abs(off) <= AHEAD or (ahead > 0 and abs(right) <= 1)

    def _is_passed_on(self, sign, point):
        """Tell whether one comes up to a thing on this side, or None if that does not settle it."""
        walk = self.walk
        if walk.zone.is_room or not self._approach:
            return None
        start, end = self._approach
        course = bearing(start, end)
        beside = offset(start, course, point)[1] * sign
        wall = angle(course, walk.zone.facing(walk.doors[0])) * sign if walk.doors else 0
        if 45 < wall < 135 and (self._in_corridor or math.dist(end, point) > 1):
            return True
        if self._in_corridor and (beside > 0.4 or beside < -0.9 or -135 < wall < -45):
            return beside > 0.4
        return None

    def _like(self, phrase):
        return self._things(phrase) or self._things(replace(phrase, kind="door"))

    def _rivals(self, phrase, heading, beyond=False):
        """Return the least and the most like things that a person counts before the target.

        People differ over a door that is level with them or with the target, lies in a recess,
        has no leaf, or is a lift's.
        """
        walk, plan = self.walk, self.floors.plan
        stretches = [(walk.start, moved(walk.start, heading, 0.1))]
        if self._in_corridor:
            stretches = walk.up_to(walk.reach(self._approach[1]))
        start, end = stretches[-1]
        last = bearing(start, end)
        end = moved(start, last, walk.zone.depth(start, last) + 0.5)
        lane = LineString([*(each[0] for each in stretches), end])
        goal, least, most = lane.project(Point(self.target)), 0, 0
        doors = {door.point: door for door in walk.zone.doors}
        for point in self._like(phrase):
            far = lane.project(Point(point))
            foot, before, after = (lane.interpolate(max(far + d, 0)).coords[0] for d in (0, -1, 1))
            course = bearing(before, after)
            ahead, right = offset(foot, course, point)
            lead = far - goal if beyond else goal - far
            is_aside = right * phrase.sign > 0.2 or not phrase.sign
            if point in (self.target, *self.came_by) or lead < -0.5 or ahead < -0.8 or not is_aside:
                continue
            if not any(walk.zone.sees(eye, point) for eye in (foot, before, after)):
                continue
            door, wall = doors.get(point), walk.zone.clearance(foot)
            most += abs(right) < wall + WAY or not self._in_corridor
            if door and door.has_leaf and phrase.kind == "door" and lead > 0.5 and far > 1:
                is_lift = any(plan.spaces[each].kind == "lift" for each in door.spaces)
                is_in_side_wall = 45 < abs(angle(course, walk.zone.facing(door))) < 135
                least += is_in_side_wall and not is_lift and abs(right) < wall + 1
        return least, most
