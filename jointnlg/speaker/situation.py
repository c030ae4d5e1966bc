"""The speaker's situation: a pose on the route, and what the next instruction could refer to."""

from collections.abc import Mapping
from itertools import compress
from typing import NamedTuple

from jointnlg.follower.readings import candidates
from jointnlg.language.commands import Target
from jointnlg.language.grammar import Tags
from jointnlg.language.meanings import Meaning
from jointnlg.language.numbers import ORDINALS
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import BEARINGS, COMPASS
from jointnlg.world.sight import sill_in_sight
from jointnlg.world.view import DOORWAY, View, VisibleObject

# What a bare instruction would leave open: nothing, or the detail that would settle it.
READINGS = ("one", "extent", "position", "order", "either", "both", "out of sight")
SEVERAL = frozenset(READINGS[1:-1])
MOST_STEPS = 7  # that a person is asked to count
MOST_COUNTED = len(ORDINALS)  # doors or turnings


class Hearer(NamedTuple):
    """What the speaker may assume of the follower."""

    familiar: bool
    compass: bool
    odometer: bool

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


class Situation:
    """Where the follower stands on the way to the goal.

    The *target* is the object at the end of the leg in hand. It is the *referent* if the follower
    can see it, and the *rivals* are all the objects that its bare noun could mean.
    """

    def __init__(self, view: View, game: Game, hearer: Hearer, again: object) -> None:
        self.view, self.hearer, self.goal, self.task = view, hearer, game.goal, game.task
        self.route = route = game.route(view.pose)
        self.game, self.distances = game, game.distances
        self.again = again  # the type that was last said, and its bearing
        self.bearing = BEARINGS[(route.heading - view.pose.heading) % 4]
        self.hazards = view.alarms - view.heeded if view.world.alarms else frozenset()
        self.target: VisibleObject | None = None
        self.referent: VisibleObject | None = None
        self.readings, self.rivals = "out of sight", []
        for sight in view.sights:
            if sight.cell == route.target and (sight.noun == DOORWAY) == (route.leg == "door"):
                self.target = None if self._is_hidden(sight) else sight
                break
        if (target := self.target) and target.seen:
            self.rivals = candidates(Target("to", target.noun), view)
            if target in self.rivals:
                self.referent = target
                self.readings = "one" if len(self.rivals) == 1 else self._settled_by(target)
        self.room = self._room_to_name()

    def _is_hidden(self, sight: VisibleObject) -> bool:
        view = self.view
        if not (sight.noun == DOORWAY and view.in_room and sight.right and sight.forward):
            return False
        return not sill_in_sight(view.world, view.inside, sight.cell, sight.toward)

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
        signed = candidates(Target("through", DOORWAY, beyond=name), self.view)
        return name if signed[:1] == [door] and name != self.view.here.name else None

    def finds_by_name(self, door: VisibleObject | None) -> bool:
        """Tell whether a name alone leads to a doorway. A stranger needs its sign close by."""
        return door is not None and (self.hearer.familiar or door.distance <= MOST_STEPS)

    def side(self, toward: int | None) -> str | None:
        """Return left or right for a heading to the follower's side, and else None."""
        turn = 0 if toward is None else (toward - self.view.pose.heading) % 4
        return BEARINGS[turn] if turn % 2 else None

    def compass(self, heading: int) -> str | None:
        return COMPASS[heading] if self.hearer.compass else None

    def degrees(self, angle: int) -> int | None:
        return angle if self.hearer.odometer else None

    def steps(self, count: int) -> int | None:
        return count if self.hearer.odometer or count <= MOST_STEPS else None

    def row(self, sight: VisibleObject) -> list[VisibleObject]:
        """Return the rivals that stand in one row with the object, ahead of the follower.

        A row runs along one wall or along a corridor, and nothing else can be counted by a person.
        """
        if self.view.in_room and not (sight.noun == DOORWAY and self.side(sight.toward)):
            return []
        row = [s for s in self.rivals if s.toward == sight.toward and s.forward > 0]
        return row if sight in row and all(s.right == sight.right for s in row) else []

    def is_countable(self, sight: VisibleObject) -> bool:
        """Tell whether an ordinal would tell the object from its rivals beyond doubt."""
        if len(self.rivals) == 1:
            return False
        # Nobody knows whether a door beside them counts, unless they came out of it.
        row, alike = self.row(sight), [s for s in self.rivals if s.toward == sight.toward]
        doubtful = any(s.forward <= 0 and not s.been_there for s in alike)
        return sight in row[:MOST_COUNTED] and len(alike) > 1 and not doubtful

    def is_nearest(self, sight: VisibleObject) -> bool:
        """Tell whether another of its kind is in view, and none is as near on any side."""
        view, (cell, heading) = self.view, self.view.pose
        others = [s for s in view.sights if s.noun == sight.noun and s is not sight]
        if sight.forward < 0 or not any(s.seen and s.forward >= 0 for s in others):
            return False
        square = sight.forward**2 + sight.right**2
        for other in others:
            if other.distance <= sight.distance or other.forward**2 + other.right**2 <= square:
                return False
        behind = () if view.in_room else view.world.line(cell, heading ^ 2)[: sight.distance]
        return not any(sight.noun in view.nouns_at(each, heading) for each in behind)

    def _settled_by(self, sight: VisibleObject) -> str:
        """Name the detail that tells the object from its rivals."""
        alike, row = [s for s in self.rivals if s.toward == sight.toward], self.row(sight)
        if sight.toward == self.view.pose.heading:
            alike = [s for s in alike if s.lean == sight.lean]
        alone = sum([s.distance <= sight.distance for s in self.rivals]) == 1
        is_last = len(row) > 1 and row[-1] == sight
        by_order = (alone and self.is_nearest(sight)) or self.is_countable(sight) or is_last
        if len(alike) == 1:
            return "either" if by_order else "position"
        return "order" if by_order else "both"
