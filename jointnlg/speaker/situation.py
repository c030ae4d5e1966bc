"""The speaker's situation: a pose on the route, and what the next instruction could refer to."""

from collections.abc import Mapping
from itertools import compress
from typing import NamedTuple

from jointnlg.follower.readings import candidates
from jointnlg.game.route import Route
from jointnlg.language.commands import Target
from jointnlg.language.grammar import Tags
from jointnlg.language.meanings import Meaning
from jointnlg.language.numbers import ORDINALS
from jointnlg.world.grid import BEARINGS, Cell
from jointnlg.world.view import DOORWAY, View, VisibleObject

# What a bare instruction would leave open: nothing, or the detail that would settle it.
READINGS = ("one", "extent", "position", "order", "either", "both", "out of sight")
SEVERAL = frozenset(READINGS[1:-1])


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

    def __init__(self, view: View, route: Route, goal: Cell, again: tuple[str, str] | None) -> None:
        self.view, self.route, self.goal = view, route, goal
        self.again = again  # the type that was last said, and its bearing
        self.bearing = BEARINGS[(route.heading - view.pose.heading) % 4]
        self.hazards = view.alarms - view.heeded if view.world.alarms else frozenset()
        self.target: VisibleObject | None = None
        self.referent: VisibleObject | None = None
        self.readings, self.rivals = "out of sight", []
        for sight in view.sights:
            if sight.cell == route.target and (sight.noun == DOORWAY) == (route.leg == "door"):
                self.target = sight
                break
        if (target := self.target) and target.seen:
            self.rivals = candidates(Target("to", target.noun), view)
            if target in self.rivals:
                self.referent = target
                self.readings = "one" if len(self.rivals) == 1 else self._settled_by(target)
        self.room = self._room_to_name()

    def _room_to_name(self) -> str | None:
        """Name the goal's room, or the next one if "go back to" fits it."""
        view, sight = self.view, self.referent
        if sight and sight.been_there:
            return self.nameable(sight.beyond and sight.beyond.name)
        return self.nameable(view.world.area(self.goal).name)

    def nameable(self, room: str | None) -> str | None:
        """Return the name if it can only mean one room, and the follower is not in that one."""
        view = self.view
        return room if room in view.world.unique_rooms and room != view.here.name else None

    def side(self, toward: int | None) -> str | None:
        """Return left or right for a heading to the follower's side, and else None."""
        turn = 0 if toward is None else (toward - self.view.pose.heading) % 4
        return BEARINGS[turn] if turn % 2 else None

    def is_countable(self, sight: VisibleObject) -> bool:
        """A person can count things that are not level, and in a room only along one side."""
        if len(self.rivals) == 1:
            return False
        counted = [s for s in self.rivals if s.distance <= sight.distance]
        in_line = [s for s in self.rivals if s.toward == sight.toward or not self.view.in_room]
        rank = len({s.distance for s in counted})
        return len(in_line) > 1 and counted == in_line[:rank] and len(counted) <= len(ORDINALS)

    def is_nearest(self, sight: VisibleObject) -> bool:
        """Tell whether nothing of its kind is nearer on any side, and it needs no turning round."""
        view, (cell, heading) = self.view, self.view.pose
        if sight.forward < 0:
            return False
        square = sight.forward**2 + sight.right**2
        for other in view.sights:
            nearer = other.distance < sight.distance or other.forward**2 + other.right**2 < square
            if nearer and other.noun == sight.noun:
                return False
        behind = () if view.in_room else view.world.line(cell, heading ^ 2)[: sight.distance - 1]
        return not any(sight.noun in view.nouns_at(each, heading) for each in behind)

    def _settled_by(self, sight: VisibleObject) -> str:
        alone = sum([s.distance <= sight.distance for s in self.rivals]) == 1
        by_position = sum([s.toward == sight.toward for s in self.rivals]) == 1
        by_order = (alone and self.is_nearest(sight)) or self.is_countable(sight)
        return ("both", "order", "position", "either")[2 * by_position + by_order]
