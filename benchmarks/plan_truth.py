"""Judges directions in a floor plan as a person who follows them would.

It is given what an app gets: each step's words, line and level. It shares no code with the
speaker or the follower. Which way the person faces is worked out from the lines, and where that
leaves a few headings (square to the door, or along the corridor), words may be true of any one.
"""

import math
import re
from typing import NamedTuple

from plan_floors import WAY, Floors, angle, bearing, moved, offset
from plan_scenes import AHEAD, AT, AT_HAND, STRAIGHT_AHEAD, TURN, Scene
from plan_words import RANKS, SIGNS, Phrase, Reader, floor_name
from shapely import LineString

from jointnlg.world.plans.model import CLIMBS

SLACK, SHARE = 1.5, 0.2  # A distance may be out by so many metres, or else by this share.
AMBIGUOUS = "ambiguous: a nearer door fits the words too"  # which is noted, and is not false


class Step(NamedTuple):
    words: str
    points: list  # in metres
    level: float  # where it ends


class Fault(NamedTuple):
    step: int
    words: str
    what: str


def steps_of(plan, directions):
    """Return what ``instruct`` gave, with its lines in the plan's metres."""
    lines = (step.geometry["coordinates"] for step in directions.steps)
    return [
        Step(step.words, [plan.projection.to_metres(*point) for point in line], step.level)
        for step, line in zip(directions.steps, lines, strict=True)
    ]


class Judge:
    def __init__(self, plan):
        self.floors, self.reader = Floors(plan), Reader(plan)

    def faults(self, steps, level, heading):
        """Return all that is false or unsaid in a route that starts on a level, with a heading."""
        found, scenes, headings = [], self.scenes(steps, level), [heading]
        for number, (step, scene) in enumerate(zip(steps, scenes, strict=True)):
            wrong = []
            if number and math.dist(steps[number - 1].points[-1], step.points[0]) > 0.1:
                wrong.append("the lines do not join")
            if scene.walk.hits_wall or scene.last.hits_wall:
                wrong.append("the line goes through a wall")
            onward = next((each.walk for each in scenes[number + 1 :] if each.moves), None)
            if scene.claim is None:
                wrong.append("the words cannot be read")
            else:
                verdicts = [list(scene.faults(heading, onward)) for heading in headings]
                wrong += min(verdicts, key=lambda each: len({*each} - {AMBIGUOUS}))
            found += [Fault(number, step.words, what) for what in dict.fromkeys(wrong)]
            headings = scene.headings_after(headings, onward)
        return found

    def scenes(self, steps, level):
        scenes, doorway, inside = [], None, None
        for step in steps:
            points = [inside if point == doorway else point for point in step.points]
            door = self.floors.door_near(step.level, points[-1])
            if door and math.dist(door.point, points[-1]) < 0.1 and len({*points}) > 1:
                # Whoever is led into a doorway is as good as through it.
                before = LineString(points).interpolate(-0.5).coords[0]
                onward = self.floors.zone_at(step.level, before).facing(door)
                doorway, inside = points[-1], moved(door.point, onward, 0.5)
                points.append(inside)
            claim = self.reader.read(step.words)
            scenes.append(JudgedScene(self.floors, claim, step._replace(points=points), level))
            scenes[-1].came_by = {
                door.point
                for each in scenes[:-1]
                for door in each.last.doors
                if door.level == level
            }
            level = step.level
        return scenes

    def mirrored(self, steps):
        """Return the steps with left and right exchanged, or None if they have neither."""
        other = {"left": "right", "right": "left"}
        pattern = r"(?<!Stop )(?<!Wait )(?<!Stand )\b(left|right)\b"
        changed = [s._replace(words=re.sub(pattern, lambda m: other[m[0]], s.words)) for s in steps]
        return changed if changed != list(steps) else None

    def without_a_turn(self, steps, level):
        """Return the steps without the first bare turn at a choice of corridors, or else None."""
        scenes = self.scenes(steps, level)
        for n in range(1, len(steps) - 1):
            before, scene, after = scenes[n - 1 : n + 2]
            is_bare = scene.claim and scene.claim.act == "turn" and not scene.moves
            if (
                is_bare
                and not (scene.claim.slight or scene.claim.barely)
                and before.moves
                and after.far > AT_HAND
            ):
                back, out = before.last.arriving[0] + 180, after.walk.setting_out[1]
                zone, point = scene.walk.zone, scene.walk.start
                in_corridor = not zone.is_room and not zone.is_wide(point)
                is_marked = 70 < abs(angle(back, out)) < 110
                if in_corridor and is_marked and zone.has_other_way(point, back, out):
                    return [*steps[:n], *steps[n + 1 :]]
        return None


class JudgedScene(Scene):
    """A step, with a check for each kind of thing that its words can claim."""

    def faults(self, heading, onward):
        """Yield what is wrong with the step, for a person who starts it with this heading."""
        claim = self.claim
        yield from self._names()
        yield from self._levels()
        yield from self._distance()
        if claim.act == "turn":
            yield from self._turn(heading, onward)
        elif claim.act == "face":
            things = [
                p for p in self._things(self.phrase) if self.walk.zone.sees(self.walk.start, p)
            ]
            if not any(self._lies(self.phrase, heading, point) for point in things):
                yield "what one is to face is not there"
        elif claim.act == "go":
            yield from self._course(heading)
        if self.moves and claim.act != "face":
            yield from self._place(self.phrase, heading)
            yield from self._unsaid(heading)

    def _names(self):
        claim, walk, last = self.claim, self.walk, self.last
        if claim.passed:
            yield from self._passed(claim.passed)
        if claim.beside and all(math.dist(p, self.target) > AT for p in self._things(claim.beside)):
            yield "it is not next to the door"
        for number, phrase in enumerate(claim.phrases):
            link = claim.then if number or (claim.then and len(claim.phrases) == 1) else claim.link
            if self.rise or claim.act == "face" or phrase.kind in ("junction", "corner"):
                continue
            elif phrase.part == "end" or phrase.kind == "far wall":
                if not self._is_at_end(walk.end):
                    yield "it is not the end"
            elif claim.act != "go" and link in ("toward", "towards", "to face"):
                if not any(walk.zone.sees(walk.end, point) for point in self._things(phrase)):
                    yield "it is not in sight"
            elif not number and (self._is_along or (claim.act == "go" and self._is_leaving)):
                if not any(self._is_in(phrase, walk.level, walk.at(far)) for far in (0, 1.5)):
                    yield "one is not in that place"
            elif phrase.kind == "door":
                is_near = any(math.dist(p, walk.end) <= AT for p in self._things(phrase))
                is_through = link in ("through", "using", "") and claim.verb != "approach"
                if not walk.doors and (is_through or not is_near):
                    yield "there is no door"
            elif not self._is_in(phrase, last.level, last.end):
                things = self._things(phrase)
                if not any(math.dist(point, last.end) <= AT for point in things):
                    yield f"it leads to no {phrase.kind or 'place of that name'}"

    def _passed(self, phrase):
        walk = self.walk
        berth = -SIGNS.get(self.claim.berth, 0)
        for point in self._things(phrase, with_rooms=True):
            far = walk.reach(point)
            _, right = offset(walk.at(far), walk.course(far - 1.5, far + 1.5), point)
            is_near = math.dist(walk.at(far), point) <= 2 * AT and 0 < far < walk.length + 0.01
            if is_near and right * (phrase.sign or berth) >= 0:
                return
        yield "no such thing is passed there"

    def _levels(self):
        claim, last = self.claim, self.last
        kinds = {phrase.kind for phrase in claim.phrases} & {*CLIMBS}
        kinds |= {"stairs"} if claim.link.endswith("stairs") else set()
        if not self.rise:
            return
        if self.link is None:
            yield "nothing leads to that level from here"
        elif self.link.kind not in kinds:
            yield "it is another way up or down"
        said = {
            claim.link.removesuffix("stairs"),
            claim.way,
            claim.verb,
            *(phrase.part for phrase in claim.phrases),
        }
        if said & ({"down", "bottom"} if self.rise > 0 else {"up", "climb", "top"}):
            yield "it leads the other way"
        here = self.floors.space_at(last.level, last.end)
        if claim.then == "to" and claim.phrases[-1].name != floor_name(here):
            yield "it leads to another floor"
        levels = {
            end.level for _, (start, _), (end, _) in self.floors.ends_of_links() if start == here
        }
        goes_on = any((level - last.level) * self.rise > 0 for level in levels)
        if goes_on and said & {"top", "bottom"}:
            yield "the stairs do not end there"
        if claim.then != "to" and goes_on and abs(self.rise) > 1:
            yield "the floor is not said"

    def _distance(self):
        walk, said = self.walk, self.claim.metres
        if said is not None:
            lengths = [walk.length, *map(walk.reach, self._spots)]
            lengths += [math.dist(walk.start, point) for point in self._spots]
            if all(abs(said - each) > max(SLACK, SHARE * each) for each in lengths):
                yield "the distance is wrong"

    def _turn(self, heading, onward):
        claim, walk = self.claim, self.walk
        if self._turns_in:
            if not self._lies(Phrase(place=f"on the {claim.side}"), heading, self.target):
                yield "the turn is not to that side"
            return
        headings = walk.arriving if self.moves else [heading]
        turned = [(old, new) for old in headings for new in self._turned(old, onward)]
        if not turned:
            yield "the way does not turn so"
        elif self.phrase.kind == "junction" and not any(
            walk.zone.has_other_way(walk.end, a + 180, b, deep=2) for a, b in turned
        ):
            yield "there is no junction"
        is_bare = not (claim.rank or claim.phrases or claim.metres or claim.passed)
        if is_bare and any(self._turnings(SIGNS[claim.side], WAY + 2)):
            yield "an earlier turning is passed"
        if claim.rank:
            counts = [sum(self._turnings(SIGNS[claim.side], deep)) for deep in (WAY + 2, WAY - 1)]
            rank = RANKS.index(claim.rank) if claim.rank in RANKS else 0
            if not min(counts) <= rank <= max(counts):
                yield "the turning has another rank"

    def _course(self, heading):
        claim, walk = self.claim, self.walk
        if not self.moves:
            if not claim.phrases:
                yield "it leads nowhere"
            return
        off = min(abs(angle(heading, each)) for each in walk.setting_out)
        is_onward = claim.course.startswith(("straight", "forward", "ahead"))
        if is_onward and off > AHEAD and walk.length > AT:
            yield "the way is not straight on"
        if claim.end and not self._is_at_end(walk.end):
            yield "it is not the end"
        if claim.side:
            bent = [angle(heading, bearing(*each)) for each in walk.up_to(walk.length)]
            if not any(each * SIGNS[claim.side] > STRAIGHT_AHEAD for each in bent):
                yield "the corridor does not bend that way"

    def _place(self, phrase, heading):
        walk = self.walk
        points = self._spots
        if math.dist(walk.start, self.target) < 0.3:
            points = [self.line.interpolate(1.5).coords[0]] if self.line.length > 0.3 else []
        points = [point for point in points if math.dist(point, walk.start) >= 0.3]
        if points and not any(self._lies(phrase, heading, point) for point in points):
            yield f"it is not {re.sub('.*(left|right)', 'on that side', phrase.place)}"
        elif phrase.order:
            yield from self._count(phrase, heading)
        elif phrase.kind == "door" and phrase.sign:
            is_bare = len(self.claim.phrases) == 1 and self.claim.metres is None
            if is_bare and self._rivals(phrase, heading)[0]:
                yield AMBIGUOUS

    def _count(self, phrase, heading):
        walk = self.walk
        if phrase.kind in ("junction", "corner"):
            most = sum(sum(self._turnings(sign, WAY - 1)) for sign in (-1, 1))
            least = max(sum(self._turnings(sign, WAY + 2)) for sign in (-1, 1))
            least, most = sorted((least * (phrase.kind == "junction"), most))
        elif phrase.order in ("nearest", "closest"):
            far = math.dist(walk.start, self.target)
            for point in self._like(phrase):
                is_rival = self._lies(phrase, heading, point) and walk.zone.sees(walk.start, point)
                if is_rival and 1.5 < math.dist(walk.start, point) < far - 1:
                    yield "another is nearer"
            return
        elif phrase.order == "last":
            if self._rivals(phrase, heading, beyond=True)[0]:
                yield "it is not the last"
            return
        else:
            least, most = self._rivals(phrase, heading)
        rank = RANKS.index(phrase.order) if phrase.order in RANKS else 0
        if not least <= rank <= most:
            yield f"it has another rank (a person counts {least + 1})"

    def _unsaid(self, heading):
        """A turn need not be said if nothing else leads on, or one walks up to what one sees."""
        walk, zone, claim = self.walk, self.walk.zone, self.claim
        if zone.is_room or (claim.course.startswith("back") and not claim.phrases):
            return
        far, bends = walk.reach(self.target), []
        out = walk.setting_out[-1]
        if abs(angle(heading, out)) >= TURN and far > 1.5 and "behind" not in self.phrase.place:
            bends.append((0, heading, out))
        for at, before, after in (*bends, *walk.bends(far)):
            point = walk.at(at)
            is_direct = far - at <= 1.1 * math.dist(point, self.target)
            is_seen = is_direct or any(zone.sees(point, spot) for spot in self._spots)
            is_shown = is_seen and self.phrase != Phrase()
            if is_shown and (far - at <= AT_HAND or zone.is_wide(point)):
                continue
            if zone.has_other_way(point, before + 180, after):
                yield "a turn is left unsaid" + ("" if at else " at the start")
