"""What can truthfully be said at a pose: for each instruction type, its facts and values."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from jointnlg.envs.readings import candidates, natural_stops, rank_of
from jointnlg.envs.route import Route
from jointnlg.envs.view import DOORWAY, FORKS, Sight, View
from jointnlg.envs.world import BEARINGS, COMPASS
from jointnlg.language.commands import Target
from jointnlg.language.numbers import ORDINALS, say_number
from jointnlg.language.space import Tags
from jointnlg.language.speaking import say_steps

# What a bare instruction would leave open: nothing, or the detail that would settle it.
READINGS = ("one", "extent", "position", "order", "either", "both", "out of sight")
SEVERAL = frozenset(READINGS[1:-1])

_BACKWARDS = 3  # the most steps that anyone is asked to walk backwards
_QUARTER, _HALF = f"{say_number(90)} degrees", f"{say_number(180)} degrees"


def need_of(causes: Collection[str], familiar: bool, failed: bool, several: bool) -> str:
    """The information need, by the setting ``high_need``."""
    high = (
        (not familiar and "unfamiliar" in causes)
        or (failed and "failure" in causes)
        or (several and "readings" in causes)
    )
    return "high" if high else "low"


class Option(NamedTuple):
    """The content that an instruction of one type would have."""

    level: str  # "low" is step by step, and "high" by landmark
    facts: Tags  # what is so, and the slots that have a value
    values: Mapping[str, str]
    readings: str = "one"
    referent: Sight | None = None


def option(
    level: str,
    facts: Mapping[str, object],
    values: Mapping[str, str | None],
    readings: str = "one",
    referent: Sight | None = None,
) -> Option:
    filled = {slot: value for slot, value in values.items() if value is not None}
    true = frozenset([*filled, *(fact for fact, holds in facts.items() if holds)])
    return Option(level, true, filled, readings, referent)


class Situation:
    """The options at a pose on a route. ``again`` is the type that was last said, and its way."""

    def __init__(
        self, view: View, route: Route, goal_room: str | None, again: tuple[str, str] | None
    ) -> None:
        self.view, self.route, self._again = view, route, again
        self.bearing = BEARINGS[(route.heading - view.pose.heading) % 4]
        door = route.leg == "door"
        target = next(
            (s for s in view.sights if s.cell == route.target and (s.noun == DOORWAY) == door), None
        )
        in_view = target is not None and target in candidates(Target("to", target.noun), view)
        self.referent = target if in_view else None
        self.readings, self._facts, self._values = self._describe(self.referent)
        options = {
            "destination": self._destination(goal_room),
            "direction": self._direction(),
            "orientation": self._orientation(target),
            "path": self._doorway_path() if door else self._corridor_path(),
            "straight": self._straight(),
        }
        self.options = {name: each for name, each in options.items() if each is not None}

    def _side(self, toward: int | None) -> str | None:
        turn = 0 if toward is None else (toward - self.view.pose.heading) % 4
        return BEARINGS[turn] if turn % 2 else None

    def _describe(
        self, sight: Sight | None
    ) -> tuple[str, dict[str, object], dict[str, str | None]]:
        if sight is None:
            return "out of sight", {}, {}
        view, bare = self.view, Target("to", sight.noun)
        bearing = BEARINGS[(sight.toward - view.pose.heading) % 4]
        rivals, rank = candidates(bare, view), rank_of(sight, bare, view)
        # A person can count things that are not level with each other, and in a room only along
        # one side. The nearest needs no counting.
        counted = [s for s in rivals if s.distance <= sight.distance]
        in_line = [s for s in rivals if s.toward == sight.toward or not view.in_room]
        ordinal = len(in_line) > 1 and counted == in_line[:rank] and len(counted) <= len(ORDINALS)
        by_order = ordinal or counted == [sight]
        by_position = candidates(Target("to", sight.noun, bearing), view) == [sight]
        readings = ("both", "order", "position", "either")[2 * by_position + by_order]
        facts: dict[str, object] = {
            "can_go_on": sight.onward,
            "been_there": sight.been_there,
            "is_nearest": rank == 1,
            "is_ahead": bearing == "ahead",
            "is_behind": bearing == "behind",
        }
        values = {
            "side": self._side(sight.toward),
            "compass": COMPASS[sight.toward],
            "ordinal": ORDINALS[0] if ordinal else None,  # settled once the rest has been said
        }
        return "one" if rivals == [sight] else readings, facts, values

    def _unique(self, room: str | None) -> str | None:
        return room if sum(area.name == room for area in self.view.world.areas) == 1 else None

    def _via(self) -> Sight | None:
        """The first landmark in the corridor that the route goes past."""
        passed = (s for s in self.view.sights if s.noun not in (DOORWAY, *FORKS))
        return next((s for s in passed if s.forward < self.route.run), None)

    def _destination(self, goal_room: str | None) -> Option | None:
        view, sight = self.view, self.referent
        room = goal_room if goal_room != view.here.name else None
        if sight is not None and sight.been_there:  # "go back to" must name where one has been
            room = sight.beyond.name if sight.beyond else None
        to_end = self.bearing == "ahead" and 0 < len(view.corridor) <= self.route.run
        to_end = to_end and (sight is None or sight.onward) and not self._facts.get("been_there")
        via = self._via() if to_end else None
        values = self._values | {
            "thing": sight.noun if sight else None,
            "room": self._unique(room),
            "corridor": "corridor" if to_end else None,
            "via": via.noun if via else None,
            "via_side": self._side(via.toward) if via else None,
        }
        if to_end and values.get("side"):  # a compass point could then be the way or the wall
            values["corridor"] = None
        if not (sight or values["room"] or values["corridor"]):
            return None
        facts = self._facts | {
            "is_door": sight is not None and sight.noun == DOORWAY,
            "is_beyond": sight and sight.beyond and sight.beyond.name == room,
        }
        return option("high", facts, values, self.readings, sight)

    def _doorway_path(self) -> Option | None:
        sight, here = self.referent, self.view.here.kind
        if sight is None or sight.beyond is None:
            return None
        values = self._values | {
            "doorway": DOORWAY,
            "area": sight.beyond.kind if sight.beyond.kind != DOORWAY else None,
            "room": self._unique(sight.beyond.name),
            "here": here if here != DOORWAY else None,
        }
        facts = self._facts | {"is_like_here": sight.beyond.kind == here}
        return option("high", facts, values, self.readings, sight)

    def _corridor_path(self) -> Option | None:
        view, run = self.view, self.route.run
        if self.bearing != "ahead" or not view.corridor or view.stop_after(0) > run:
            return None
        via = self._via()
        if via is not None and view.stop_after(via.forward) > run:
            via = None
        values = {
            "corridor": "corridor",
            "distance": say_steps(min(run, len(view.corridor))),
            "compass": COMPASS[view.pose.heading],
            "via": via.noun if via else None,
            "side": self._side(via.toward) if via else None,
        }
        facts = {
            "can_go_on": 1,
            "is_ahead": 1,
            "is_nearest": 1,
            "is_end": run >= len(view.corridor),
        }
        return option("high", facts, values)

    def _direction(self) -> Option | None:
        route, sight = self.route, self.referent
        if side := self._side(route.heading):
            again = self._again == ("direction", side)
            return option("low", {"is_again": again}, {"side": side, "angle": _QUARTER})
        if route.leg == "turn" and self.bearing == "ahead" and sight and sight.forward == route.run:
            values = {"side": self._side(route.then), "angle": _QUARTER, "thing": sight.noun}
            return option("high", {"is_ahead": True}, values, self.readings)
        return None

    def _orientation(self, target: Sight | None) -> Option | None:
        if self.bearing == "ahead":
            return None
        half = self.bearing == "behind"
        faced = target is not None and target.toward == self.route.heading
        values = {
            "compass": COMPASS[self.route.heading],
            "angle": _HALF if half else _QUARTER,
            "thing": target.noun if target and faced else None,
            "side": self._side(self.route.heading),
        }
        again = self._again == ("orientation", self.bearing)
        return option("low", {"is_half_turn": half, "is_again": again}, values)

    def _straight(self) -> Option | None:
        """A step-by-step instruction is one move, so a way to the side takes a turn first."""
        view, heading, run = self.view, self.route.heading, self.route.run
        if not run or (self.bearing != "ahead" and (self.bearing != "behind" or run > _BACKWARDS)):
            return None
        cells = view.line(heading)
        reached = view.nouns_at(cells[run - 1], heading)
        passed = (
            {noun for cell in cells[: run - 1] for noun in view.nouns_at(cell, heading)}
            if reached
            else ()
        )
        values = {
            "distance": say_steps(run),
            "more": say_steps(run, more=True),
            "compass": COMPASS[heading] if self.bearing == "ahead" else None,
            "thing": next((noun for noun in reached if noun not in passed), None),
        }
        facts = {
            "can_go_on": self.bearing == "ahead",
            "is_behind": self.bearing == "behind",
            "is_end": run == len(cells),
            "is_again": self.bearing == "ahead" and self._again == ("straight", "ahead"),
        }
        stops = natural_stops(view, heading)
        return option("low", facts, values, "one" if len(stops) == 1 else "extent")
