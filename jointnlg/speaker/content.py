"""What can truthfully be said at a pose: for each instruction type, its facts and values."""

from collections.abc import Collection, Mapping
from itertools import compress
from typing import NamedTuple

from jointnlg.follower.readings import candidates, natural_stops
from jointnlg.game.route import Route
from jointnlg.language.commands import Target
from jointnlg.language.grammar import Tags
from jointnlg.language.numbers import ORDINALS, say_number
from jointnlg.language.speaking import say_steps
from jointnlg.world.grid import BEARINGS, COMPASS
from jointnlg.world.view import DOORWAY, FORKS, View, VisibleObject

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
    values: Mapping[str, str | None]
    readings: str = "one"
    referent: VisibleObject | None = None


def option(
    level: str,
    facts: Mapping[str, object],
    values: Mapping[str, str | None],
    readings: str = "one",
    referent: VisibleObject | None = None,
) -> Option:
    true = frozenset([*compress(values, values.values()), *compress(facts, facts.values())])
    return Option(level, true, values, readings, referent)


class Situation:
    """The types on offer at a pose on a route, by level. An option is worked out when asked for.

    ``again`` is the type that was last said, and its way.
    """

    def __init__(
        self, view: View, route: Route, goal_room: str | None, again: tuple[str, str] | None
    ) -> None:
        self.view, self.route, self._again = view, route, again
        self.bearing = BEARINGS[(route.heading - view.pose.heading) % 4]
        self._target = self.referent = None
        for sight in view.sights:
            if sight.cell == route.target and (sight.noun == DOORWAY) == (route.leg == "door"):
                self._target = sight
                break
        self.readings, self._rivals = "out of sight", []
        if self._target is not None and self._target.seen:
            self._rivals = candidates(Target("to", self._target.noun), view)
            if self._target in self._rivals:
                self.referent = self._target
                self.readings = "one" if len(self._rivals) == 1 else self._settled_by(self._target)
        self._room = goal_room if goal_room != view.here.name else None
        if self.referent and self.referent.been_there:  # "go back to" names where one has been
            self._room = self.referent.beyond.name if self.referent.beyond else None
        self.levels = self._levels()
        self.options: dict[str, Option] = {}

    def _levels(self) -> dict[str, str]:
        route, sight, bearing, levels = self.route, self.referent, self.bearing, {}
        ahead = bearing == "ahead"
        if sight or self._unique(self._room) or self._runs_to_end():
            levels["destination"] = "high"
        if bearing in ("left", "right"):
            levels["direction"] = "low"
        elif route.leg == "turn" and ahead and sight and sight.forward == route.run:
            levels["direction"] = "high"
        if not ahead:
            levels["orientation"] = "low"
        if route.leg == "door":
            if sight and sight.beyond:
                levels["path"] = "high"
        elif ahead and self.view.corridor and self.view.stop_after(0) <= route.run:
            levels["path"] = "high"
        # A step-by-step instruction is one move, so a way to the side takes a turn first.
        if route.run and (ahead or (bearing == "behind" and route.run <= _BACKWARDS)):
            levels["straight"] = "low"
        return levels

    def option(self, kind: str) -> Option:
        if kind not in self.options:
            self.options[kind] = _BUILDERS[kind](self)
        return self.options[kind]

    def _side(self, toward: int | None) -> str | None:
        turn = 0 if toward is None else (toward - self.view.pose.heading) % 4
        return BEARINGS[turn] if turn % 2 else None

    def _countable(self, sight: VisibleObject) -> bool:
        """A person can count things that are not level, and in a room only along one side."""
        if len(self._rivals) == 1:
            return False
        counted = [s for s in self._rivals if s.distance <= sight.distance]
        in_line = [s for s in self._rivals if s.toward == sight.toward or not self.view.in_room]
        rank = len({s.distance for s in counted})
        return len(in_line) > 1 and counted == in_line[:rank] and len(counted) <= len(ORDINALS)

    def _settled_by(self, sight: VisibleObject) -> str:
        nearest = sum(s.distance <= sight.distance for s in self._rivals) == 1
        by_position = sum(s.toward == sight.toward for s in self._rivals) == 1
        by_order = nearest or self._countable(sight)
        return ("both", "order", "position", "either")[2 * by_position + by_order]

    def _describe(self) -> tuple[dict[str, object], dict[str, str | None]]:
        """The referent's facts and values."""
        if (sight := self.referent) is None:
            return {}, {}
        turn = (sight.toward - self.view.pose.heading) % 4
        facts: dict[str, object] = {
            "can_go_on": sight.onward,
            "been_there": sight.been_there,
            "is_nearest": sight.distance == self._rivals[0].distance,
            "is_ahead": turn == 0,
            "is_behind": turn == 2,
        }
        values = {
            "side": BEARINGS[turn] if turn % 2 else None,
            "compass": COMPASS[sight.toward],
            # It is settled once the rest has been said.
            "ordinal": ORDINALS[0] if self._countable(sight) else None,
        }
        return facts, values

    def _unique(self, room: str | None) -> str | None:
        return room if room in self.view.world.unique_rooms else None

    def _via(self) -> VisibleObject | None:
        """The first landmark in the corridor that the route goes past."""
        passed = (s for s in self.view.sights if s.noun not in (DOORWAY, *FORKS))
        return next((s for s in passed if s.forward < self.route.run), None)

    def _runs_to_end(self) -> bool:
        sight = self.referent
        to_end = self.bearing == "ahead" and 0 < len(self.view.corridor) <= self.route.run
        return to_end and (sight is None or (sight.onward and not sight.been_there))

    def _destination(self) -> Option:
        sight, (facts, values), to_end = self.referent, self._describe(), self._runs_to_end()
        values["room"] = self._unique(self._room)
        if to_end and (via := self._via()):
            values["via"], values["via_side"] = via.noun, self._side(via.toward)
        if to_end and not values.get("side"):  # a compass point could be the way or the wall
            values["corridor"] = "corridor"
        if sight:
            values["thing"], facts["is_door"] = sight.noun, sight.noun == DOORWAY
            facts["is_beyond"] = sight.beyond and sight.beyond.name == self._room
        return option("high", facts, values, self.readings, sight)

    def _path(self) -> Option:
        sight, here = self.referent, self.view.here.kind
        if self.route.leg != "door" or sight is None or sight.beyond is None:
            return self._corridor_path()
        facts, values = self._describe()
        values["doorway"], values["room"] = DOORWAY, self._unique(sight.beyond.name)
        values["area"] = sight.beyond.kind if sight.beyond.kind != DOORWAY else None
        values["here"] = here if here != DOORWAY else None
        facts["is_like_here"] = sight.beyond.kind == here
        return option("high", facts, values, self.readings, sight)

    def _corridor_path(self) -> Option:
        view, run, via = self.view, self.route.run, self._via()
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

    def _direction(self) -> Option:
        if self.bearing != "ahead" or self.referent is None:
            again = self._again == ("direction", self.bearing)
            return option("low", {"is_again": again}, {"side": self.bearing, "angle": _QUARTER})
        values = {
            "side": self._side(self.route.then),
            "angle": _QUARTER,
            "thing": self.referent.noun,
        }
        return option("high", {"is_ahead": True}, values, self.readings)

    def _orientation(self) -> Option:
        half, target = self.bearing == "behind", self._target
        values = {
            "compass": COMPASS[self.route.heading],
            "angle": _HALF if half else _QUARTER,
            "thing": target.noun if target and target.toward == self.route.heading else None,
            "side": None if half else self.bearing,
        }
        again = self._again == ("orientation", self.bearing)
        return option("low", {"is_half_turn": half, "is_again": again}, values)

    def _straight(self) -> Option:
        view, heading, run = self.view, self.route.heading, self.route.run
        cells, ahead = view.line(heading), self.bearing == "ahead"
        reached = view.nouns_at(cells[run - 1], heading)
        for cell in cells[: run - 1]:
            if reached and (passed := view.nouns_at(cell, heading)):
                reached = [noun for noun in reached if noun not in passed]
        values = {
            "distance": say_steps(run),
            "more": say_steps(run, True),
            "compass": COMPASS[heading] if ahead else None,
            "thing": reached[0] if reached else None,
        }
        facts = {
            "can_go_on": ahead,
            "is_behind": not ahead,
            "is_end": run == len(cells),
            "is_again": ahead and self._again == ("straight", "ahead"),
        }
        single = len(cells) == 1 or len(natural_stops(view, heading)) == 1
        return option("low", facts, values, "one" if single else "extent")


_BUILDERS = {
    "destination": Situation._destination,
    "direction": Situation._direction,
    "orientation": Situation._orientation,
    "path": Situation._path,
    "straight": Situation._straight,
}
