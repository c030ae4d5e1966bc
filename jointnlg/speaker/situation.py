"""The speaker's situation: a pose on the route, and what the next instruction could refer to."""

from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate, compress, pairwise
from typing import NamedTuple

from jointnlg.follower.readings import about_as_far, candidates, sign_of
from jointnlg.language.commands import Target
from jointnlg.language.grammar import Tags
from jointnlg.language.lengths import MOST_STEPS, Length, finely, rounded
from jointnlg.language.meanings import Meaning
from jointnlg.language.numbers import ORDINALS
from jointnlg.speaker.draft import Draft
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import BEARINGS, LANDING, LIFT, STAIRWELL, Cell, position
from jointnlg.world.survey import AHEAD, BEHIND, DOORWAY, FORKS, OPENING, VisibleObject
from jointnlg.world.view import View

# What a bare instruction would leave open: nothing, or the detail that would settle it.
READINGS = ("one", "extent", "position", "order", "either", "both", "out of sight")
SEVERAL = frozenset(READINGS[1:-1])
LOW, HIGH = "low", "high"  # the levels of navigation: step by step, and by landmark
AT_HAND = 2  # the most steps to a doorway that one is told to turn or step into
_FAR = 20  # steps, or 15 metres, beyond which a thing is named only with its distance
_CLOSE = 3  # steps, within which no distance is given
_IN_SIGHT = 40  # steps, beyond which nobody makes a landmark out
_OFF_THE_WAY = 2  # steps, beyond which no slip leads onto an alarm
MOST_COUNTED = len(ORDINALS)  # doors or turnings


class Hearer(NamedTuple):
    """What the speaker may assume of the follower."""

    familiar: bool
    compass: bool
    odometer: bool
    unit: str  # of the lengths that are too long to count in steps: metre or foot

    @property
    def is_robot(self) -> bool:
        return self.compass and self.odometer


class Content(NamedTuple):
    """What an instruction of one type could truthfully say in a situation."""

    facts: Tags  # what is so, and the slots that have a value
    meaning: Meaning
    readings: str = "one"
    referent: VisibleObject | None = None


def content(
    facts: Mapping[str, object],
    meaning: Meaning,
    readings: str = "one",
    referent: VisibleObject | None = None,
) -> Content:
    """Build content from the facts that hold and the slots that have a value."""
    true = frozenset([*compress(meaning, meaning.values()), *compress(facts, facts.values())])
    return Content(true, meaning, readings, referent)


def _are_level(one: VisibleObject, other: VisibleObject) -> bool:
    return (one.forward, one.bearing, one.lean) == (other.forward, other.bearing, other.lean)


def landmarks_in(view: View) -> list[VisibleObject]:
    """Return the things and named rooms in view that nothing else here is called, nearest first.

    A room's number is no landmark, since it is too easily taken for another.
    """
    found: dict[str, VisibleObject | None] = dict.fromkeys(view.outlook.hidden)
    if underfoot := view.world.landmarks.get(view.pose.cell):
        found[underfoot.name] = None
    for sight in view.sights:
        name = sign_of(sight)
        if sight.noun != OPENING and name not in (DOORWAY, *FORKS, STAIRWELL, LANDING):
            first = found.setdefault(name, sight)  # A lift and its door are one landmark.
            if first and first is not sight and not (name == LIFT and _are_level(first, sight)):
                found[name] = None
    return [
        sight
        for name, sight in found.items()
        if sight
        and sight.seen
        and sight.range <= _IN_SIGHT
        and not (sight.been_there or view.is_bent(sight) or name == view.here.name)
        and not (sight.beyond and any(map(str.isdigit, name)))
    ]


class Situation:
    """Where the follower stands on the way to the goal.

    The *target* is the object at the end of the leg in hand. It is the *referent* if the follower
    can see it, and the *rivals* are all the objects that its bare noun could mean.
    """

    def __init__(self, view: View, game: Game, hearer: Hearer, draft: Draft) -> None:
        self.view, self.hearer, self.goal, self.task = view, hearer, game.goal, game.task
        self.route = route = game.route(view.pose)
        self.game, self.distances = game, game.distances
        self.again, self.told, self.opened = draft.again, draft.told, draft.opened
        self.is_repair = draft.failed is not None
        self.has_turned = draft.again is not None and draft.again[0] in ("direction", "orientation")
        self.bearing = BEARINGS[route.turn.bearing]
        self.hazards = self._hazards() if view.world.alarms else frozenset()
        self.target = target = next(filter(self._is_target, view.sights), None)
        self.referent: VisibleObject | None = None
        self.readings, self.rivals = "out of sight", []
        if target and target.seen:
            described = Target("to", target.noun)
            if target.noun == OPENING and target.beyond:  # It is known by where it leads.
                described = Target("into", target.beyond.noun)
            self.rivals = candidates(described, view)
            if target in self.rivals:
                self.referent = target
                self.readings = "one" if len(self.rivals) == 1 else self._settled_by(target)
        self.is_far = self.referent is not None and self.referent.range > _FAR
        self.is_vague = self._is_vague()
        if self.readings == "both" and view.corridor and not self._is_found_by_range():
            self.referent, self.readings = None, "out of sight"  # One is first led nearer.
            self.is_far = self.is_vague = False
        self.room = self._room_to_name()

    @cached_property
    def landmarks(self) -> list[VisibleObject]:
        """The landmarks in view, but for the place to which the leg leads."""
        end = self.target
        return [each for each in landmarks_in(self.view) if not (end and _are_level(each, end))]

    def _hazards(self) -> frozenset[Cell]:
        """Return the alarms that the follower has not heard of, if one is near the leg's way."""
        view = self.view
        if not (unheard := view.alarms - view.heeded):
            return unheard
        moves, _ = view.world.way(
            view.pose, [self.route.end if self.route.legs else self.goal], view.heeded
        ) or ("", 0)
        way = {pose.cell for pose in accumulate(moves, view.world.walk, initial=view.pose)}
        gaps = (sum(map(abs, position(alarm - cell))) for alarm in unheard for cell in way)
        return unheard if min(gaps) <= _OFF_THE_WAY else frozenset()

    def _is_vague(self) -> bool:
        """Tell whether the referent must have more than a side: its sign, count or distance."""
        if self.referent and self.readings == "both":
            return self.referent.range >= _CLOSE or self.needs_name()
        if self.readings != "order":
            return False
        is_unsigned = self.route.leg == "door" and not self.name_beyond(self.referent)
        return self.route.leg == "stairs" or (is_unsigned and bool(self.view.corridor))

    def _is_target(self, sight: VisibleObject) -> bool:
        if sight.cell != self.route.target:
            return False
        kind = "door" if sight.beyond else "turn" if sight.noun in FORKS else None
        return kind == self.route.leg or (kind is None and self.route.leg in ("goal", "stairs"))

    def _room_to_name(self) -> str | None:
        """Name the goal's room, or the next one if "go back to" fits it or only a sign can help."""
        sight = self.referent
        if not self.hearer.familiar or (sight and sight.been_there):
            return self.name_beyond(sight) if self.finds_by_name(sight) else None
        return self.nameable(self.view.world.area(self.goal).name)

    def nameable(self, room: str | None) -> str | None:
        """Return the name if it can only mean one room, and the follower is not in that one."""
        view = self.view
        return room if room in view.world.unique_rooms and room != view.here.name else None

    def name_beyond(self, door: VisibleObject | None) -> str | None:
        """Return the name of the room behind a doorway in view, if it singles that doorway out."""
        name = door.beyond.name if door and door.beyond else None
        if not (door and name):
            return self.nameable(name)
        view = self.view
        signed = candidates(Target("room", name), view)
        if signed[:1] != [door] or name == view.here.name:
            return None
        rooms = {view.world.area_of[s.after] for s in signed if s.after is not None}
        return name if len(rooms) == 1 else None

    def finds_by_name(self, door: VisibleObject | None) -> bool:
        """Tell whether a name alone leads to a doorway. A stranger needs its sign close by."""
        if door is None:
            return False
        legible = MOST_STEPS if door.forward > 1 else _CLOSE + 1
        return self.hearer.familiar or door.distance <= legible or door.noun == OPENING

    def content(
        self,
        facts: Mapping[str, object],
        meaning: Meaning,
        readings: str = "one",
        referent: VisibleObject | None = None,
    ) -> Content:
        """Build content, with the facts about the follower that every type of navigation tests."""
        own = {"is_robot": self.hearer.is_robot, "is_repair": self.is_repair}
        return content({**facts, **own}, meaning, readings, referent)

    def side(self, bearing: int) -> str | None:
        """Return left or right for a bearing to the follower's side, and else None."""
        return BEARINGS[bearing] if bearing % 2 else None

    def compass(self, bearing: int) -> str | None:
        return self.view.world.compass(self.view.pose, bearing) if self.hearer.compass else None

    def degrees(self, angle: int) -> int | None:
        return abs(angle) if self.hearer.odometer else None

    def length(self, steps: int) -> Length:
        """Say how far to walk: a count of steps, or else a round length that is no longer."""
        if self.hearer.odometer or steps <= MOST_STEPS:
            return Length(steps)
        return rounded(steps, self.hearer.unit, down=True)

    def range(self) -> Length | None:
        """Say how far away the referent is: if it is far or vague, or to help after a failure.

        The length is round, unless that would fit another object better.
        """
        sight, unit = self.referent, self.hearer.unit
        if not (
            sight and (self.is_far or self.is_vague or (self.is_repair and sight.range >= _CLOSE))
        ):
            return None
        return (rounded if self._is_found_by_range() else finely)(sight.range, unit)

    def _is_found_by_range(self) -> bool:
        """Tell whether a round distance singles the referent out, with its sign if it has one."""
        sight = self.referent
        assert sight is not None
        steps = rounded(sight.range, self.hearer.unit).steps
        return self.needs_name() or about_as_far(self.alike(sight), steps) == [sight]

    def needs_name(self) -> bool:
        """Tell whether the referent is one door of several in a row, and has a sign of its own."""
        sight = self.referent
        return bool(sight and len(self.alike(sight)) > 1 and self.name_beyond(sight))

    def alike(self, sight: VisibleObject) -> list[VisibleObject]:
        """Return the rivals that are on the object's side, the object included."""
        alike = [s for s in self.rivals if s.bearing == sight.bearing]
        return [s for s in alike if s.lean == sight.lean] if sight.bearing == AHEAD else alike

    def row(self, sight: VisibleObject) -> list[VisibleObject]:
        """Return the rivals that stand in one row with the object, ahead of the follower.

        A row runs along one wall or along a corridor, and nothing else can be counted by a person.
        """
        at_side = sight.noun == DOORWAY and self.side(sight.bearing)
        if sight.noun == OPENING or (self.view.in_room and not at_side):
            return []
        row = [s for s in self.rivals if s.bearing == sight.bearing and s.forward > 0]
        so_far = [s for s in row if s.forward <= sight.forward or not self.view.corridor]
        if sight not in row or any(s.right != sight.right for s in so_far):
            return []
        if any(one.forward == other.forward for one, other in pairwise(so_far)):
            return []
        # Nobody knows whether to count a door beside them, an opening, a lift's door, or a door
        # in the wall ahead that is far to that side.
        for other in self.rivals if self.view.in_room else ():
            is_aside = other.lean == at_side and other.forward <= 2 * abs(other.right)
            if other.bearing == AHEAD and is_aside:
                return []
        for other in self.view.sights:
            if at_side and other.bearing == sight.bearing and other.forward < sight.forward:
                is_level = other.forward <= self.view.survey.abreast
                is_beside = other.noun == DOORWAY and is_level and not other.been_there
                is_odd = other.noun in (OPENING, LIFT)
                if is_beside or is_odd:
                    return []
        return row

    def is_countable(self, sight: VisibleObject) -> bool:
        """Tell whether an ordinal would tell the object from its rivals beyond doubt."""
        alike = [s for s in self.rivals if s.bearing == sight.bearing]
        return len(alike) > 1 and sight in self.row(sight)[:MOST_COUNTED]

    def is_nearest(self, sight: VisibleObject) -> bool:
        """Tell whether another of its kind is in view, and none is as near on any side."""
        view = self.view
        others = [s for s in view.sights if s.noun == sight.noun and s is not sight]
        if sight.noun == DOORWAY and sight.distance > MOST_STEPS:
            return False
        if sight.forward < 0 or not any(s.seen and s.forward >= 0 for s in others):
            return False
        if any(s.distance <= sight.distance or s.range <= sight.range for s in others):
            return False
        behind = () if view.in_room else view.turned(BEHIND).sights
        return not any(s.noun == sight.noun and s.forward <= sight.distance for s in behind)

    def _settled_by(self, sight: VisibleObject) -> str:
        """Name the detail that tells the object from its rivals."""
        alike, row = self.alike(sight), self.row(sight)
        alone = sum([s.distance <= sight.distance for s in self.rivals]) == 1
        is_last = len(row) > 1 and row[-1] == sight
        by_order = is_last or self.is_countable(sight) or (alone and self.is_nearest(sight))
        by_order = by_order and sight.noun != OPENING
        if len(alike) == 1:
            return "either" if by_order else "position"
        return "order" if by_order else "both"
