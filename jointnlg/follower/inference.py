"""Readings of commands that the lenient parser made, each with its flaws.

People leave out turns and steps, so every turn and every distance is held against the cues.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from jointnlg.follower.cues import misfits
from jointnlg.follower.flaws import HALF, UNSEEN, Flaws, flaw
from jointnlg.follower.readings import bearing_of, natural_stops, readings
from jointnlg.language.commands import Command, Cue, Target
from jointnlg.world.grid import TURNS, Pose, World
from jointnlg.world.view import View

Flawed = tuple[str, Flaws]  # a reading's moves, and its flaws
# A pose, and the axis along which it is seen from afar. That is None once one has stood there.
_Seen = tuple[Pose, int | None]

_ENDS = ("to", "past", "before")  # roles that say where a walk stops
_SLIGHT = 0.1  # the share of a flaw that is left where it hardly matters
_UNSEEN_MISFIT = 0.3  # of a feature that one must go there to see
_AS_GOOD = 0.2  # the difference of two misfits that makes no difference


class _Fit(NamedTuple):
    """How a pose fits a cue. The least and the total misfit do not depend on any weight."""

    least: float
    total: float
    flaws: Flaws


class Judge:
    """Holds cues against the poses of one world, and keeps the answers."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._fits: dict[Cue, dict[_Seen, _Fit]] = {}

    def fits(self, cue: Cue, poses: Sequence[_Seen]) -> list[_Fit]:
        known = self._fits.setdefault(cue, {})
        return [known.get(at) or known.setdefault(at, self._fit(cue, *at)) for at in poses]

    def _fit(self, cue: Cue, pose: Pose, axis: int | None) -> _Fit:
        found = misfits(cue, self.world, pose, axis)
        flaws = flaw("missing", sum(filter(None, found))) + flaw(UNSEEN) * found.count(None)
        sizes = [_UNSEEN_MISFIT if each is None else each for each in found]
        return _Fit(min(sizes, default=0), sum(sizes), flaws)


def landmarks(cues: Sequence[Cue]) -> Cue:
    """Return one cue with all that one could look for by these: things, floors and pictures."""
    ends = (cue for cue in cues if cue.role in ("at", *_ENDS))
    return Cue("to", tuple(word for cue in ends for word in cue.features if word.kind != "shape"))


def _unsaid(quarters: int, share: float, ahead: bool = False) -> Flaws:
    """Return a share of the flaw of a turn that was not said. The words may even say ``ahead``."""
    size = (0, 1, 1.25, 1)[quarters]
    return flaw("unsaid_turn", share * size) + flaw("contrary", ahead and quarters > 0)


def _miscount(steps: float) -> Flaws:
    return flaw("miscount", steps != 0) + flaw("step", 2 * abs(steps))


def _fitting(fits: Sequence[_Fit], first: int) -> list[int]:
    """Return the places, from the first on, that fit about as well as the best of them."""
    if all(fit.least >= 1 for fit in fits[first:]):
        return []
    best = min(fit.total for fit in fits[first:])
    return [n for n in range(first, len(fits)) if fits[n].total < best + _AS_GOOD]


class Inference:
    """The readings of one loose command from one view.

    A reading's flaws rest on what is seen from the start, and from its first ``reach`` steps.
    """

    def __init__(self, command: Command, view: View, judge: Judge, reach: int) -> None:
        self.command, self.cues, self.view = command, command.cues or (), view
        self.judge, self.reach, self.maze = judge, reach, view.world.is_maze

    def readings(self, knows_names: bool) -> list[Flawed]:
        command, view = self.command, self.view
        if command.action == "ask":
            return []
        if (until := command.until) and until.relation == "room" and view.here.name == until.noun:
            return [("", ())]
        if command.action == "heed" or (until and not self.maze):
            return [(moves, ()) for moves in readings(command, view, knows_names)]
        if view.in_room and (found := self._in_room()):
            return [(moves, ()) for moves in found]
        if command.action == "turn":
            return list(self._turns())
        return list(self._walks() if command.action == "walk" else self._statements())

    def _in_room(self) -> list[str]:
        """Read a cue as naming something in this room, which need not lie in a straight line."""
        command = self.command
        plain = command.amount is None and command.way in (None, "ahead")
        for cue in self.cues if plain and command.action in ("walk", "turn") else ():
            for word in cue.features if cue.role in ("to", "towards", "past") else ():
                nouns = word.names if word.kind == "thing" else [word.meaning]
                relation = "past" if cue.role == "past" else "to"
                targets = (Target(relation, noun, cue.side, cue.rank) for noun in nouns)
                strict = (command._replace(type="destination", until=each) for each in targets)
                if found := [way for each in strict for way in readings(each, self.view, False)]:
                    return found
        return []

    def _quarters(self, share: float) -> Iterator[tuple[int, Flaws]]:
        """Yield the turns to be considered. One that was not said has this share of its flaw."""
        way, amount = self.command.way, self.command.amount
        size = round(amount) if self.command.action == "turn" and amount is not None else None
        if way in ("left", "right"):
            quarters = (1 if way == "right" else -1) * (1 if size is None else size) % 4
            yield quarters, ()
            if self.maze and quarters % 2:
                yield quarters ^ 2, flaw("other_side")
        elif way not in (None, "ahead") and (bearing := bearing_of(way, self.view)) is not None:
            yield bearing, ()
        elif size is not None and way != "ahead":
            yield from ((quarters, ()) for quarters in sorted({size % 4, -size % 4}))
        else:
            yield from ((n, _unsaid(n, share, way == "ahead")) for n in range(4))

    def _line(self, quarters: int) -> list[_Seen]:
        """Return the pose after the turn and after each step to the wall, and how each is seen."""
        cell, heading = self.view.pose.cell, (self.view.pose.heading + quarters) % 4
        return [
            (Pose(each, heading), None if steps <= self.reach else heading % 2)
            for steps, each in enumerate((cell, *self.view.world.line(cell, heading)))
        ]

    def _stops(self, cue: Cue, line: Sequence[_Seen]) -> list[Flaws] | None:
        """Return the flaws of stopping at each pose, or None if nothing on the way fits the cue."""
        if cue.role in ("past", "before"):
            return self._stops_near(cue, line)
        fits = self.judge.fits(cue, line)
        if not (fitting := _fitting(fits, bool(cue.rank))):
            return None
        if not cue.rank:
            return [fit.flaws for fit in fits]
        wanted = fitting[cue.rank - (cue.rank > 0) :][:1]
        return [fit.flaws + flaw("miscount", n not in wanted) for n, fit in enumerate(fits)]

    def _stops_near(self, cue: Cue, line: Sequence[_Seen]) -> list[Flaws] | None:
        """Return the same for a stop past or before something, which may lie behind already."""
        cell, heading = line[0][0]
        behind = [(Pose(c, heading), heading % 2) for c in self.view.world.line(cell, heading ^ 2)]
        fits = self.judge.fits(cue, [*reversed(behind), *line])
        if not (marks := _fitting(fits, len(behind)) or _fitting(fits, 0)):
            return None
        marks = marks[(cue.rank or 1) - 1 :] or marks
        offset = (cue.offset or 1) * (1 if cue.role == "past" else -1)
        wanted = [min(mark + offset - len(behind), len(line) - 1) for mark in marks]
        if cue.role == "past" and not cue.offset:
            wanted += range(wanted[0], len(line))
        off = (min(abs(n - each) for each in wanted) for n in range(len(line)))
        return [fits[marks[0]].flaws + _miscount(each) for each in off]

    def _stopping(self, cues: Sequence[Cue], line: Sequence[_Seen]) -> tuple[list[Flaws], bool]:
        """Return the flaws of stopping at each pose by all the cues, and whether any cue fits."""
        found = [self._stops(cue, line) for cue in cues]
        nowhere = (flaw("missing", len(landmarks([cue]).features) or 1) for cue in cues)
        stops = [each or [flaws] * len(line) for each, flaws in zip(found, nowhere, strict=True)]
        return [sum((each[n] for each in stops), ()) for n in range(len(line))], any(found)

    def _facing(self, cues: Sequence[Cue], at: _Seen) -> tuple[Flaws, bool]:
        """Return the flaws of a pose, and whether none of the cues' features is there."""
        fits = [self.judge.fits(cue, [at])[0] for cue in cues]
        return sum((fit.flaws for fit in fits), ()), min((f.least for f in fits), default=0) >= 1

    def _walks(self) -> Iterator[Flawed]:
        """Yield the readings of a walk: a turn if one is needed, and then steps straight ahead."""
        command, count = self.command, self.command.amount
        ends = [cue for cue in self.cues if cue.role in _ENDS]
        others = [cue for cue in self.cues if cue.role not in _ENDS]
        aims = [replace(cue, role="to") for cue in others if cue.role == "towards"]
        if not (ends or self.maze) and count is None:
            ends = aims
        cued = others or (count is None and landmarks(ends).features)
        for quarters, flaws in self._quarters(HALF if cued else 1):
            if quarters and command.way in (None, "ahead") and not (self.cues or self.maze):
                continue
            line, turn = self._line(quarters), TURNS[quarters]
            stops, found = self._stopping(ends, line)
            steering, absent = self._facing(others, line[0])
            if count is None and not found and (ends or absent):
                continue
            flaws, last = flaws + steering, len(line) - 1
            if count is None and not ends:  # The words say which way, but not how far.
                for n, extent in self._open_walks(quarters, aims, bool(others)):
                    yield turn + "F" * n, flaws + extent
                continue
            backing = command.way == "behind" and not self.cues
            for n in range(bool(quarters or count), last + 1):
                extent = stops[n] + (flaw("step", n) or flaw("standing"))
                if count is not None:  # A wall that cuts the walk short excuses the difference.
                    extent += flaw("miscount") if n == last < count else _miscount(n - round(count))
                yield "B" * n if backing else turn + "F" * n, flaws + extent

    def _open_walks(
        self, quarters: int, aims: Sequence[Cue], may_stay: bool
    ) -> Iterator[tuple[int, Flaws]]:
        """Yield the lengths of a walk with no end. It rather ends at its aim, or at the wall."""
        line = self._line(quarters)
        last = len(line) - 1
        if not self.maze:
            stops = filter(None, natural_stops(self.view.turned(quarters)))
            yield from ((n, flaw("midway", n < last)) for n in stops)
            return
        aimed = [self.judge.fits(cue, line) for cue in aims]
        for n in range(not may_stay, last + 1):
            there = all(fits[n].total < _AS_GOOD for fits in aimed) if aimed else n == last
            yield n, flaw("midway", not there) + flaw("blocked", not last) + flaw("step", n)

    def _turns(self) -> Iterator[Flawed]:
        """Yield the readings of a turn, each after the steps that lead to where it fits."""
        places = [cue for cue in self.cues if cue.role in ("at", "past", "before")]
        others = [cue for cue in self.cues if cue not in places]
        sideways = self.command.way in ("left", "right")
        onto = any(sideways or cue.role == "along" for cue in others)
        walks = places or (self.maze and (sideways or onto))
        unsaid = flaw("unsaid_walk", 0 if places else HALF if onto else 1)
        for approach in range(4) if places else (0,):
            line = self._line(approach)
            stops, found = self._stopping(places, line)
            if places and not found and (approach or not self.maze):
                continue
            for n in range(bool(approach), len(line) if walks else 1):
                way = stops[n] + _unsaid(approach, 1) + flaw("step", n) + unsaid * (n > 0)
                for turn, flaws in self._turns_at(line[n], others):
                    yield TURNS[approach] + "F" * n + turn, way + flaws

    def _turns_at(self, at: _Seen, cues: Sequence[Cue]) -> Iterator[Flawed]:
        (cell, heading), axis = at
        way, amount = self.command.way, self.command.amount
        for quarters, flaws in self._quarters(_SLIGHT):
            turned = Pose(cell, (heading + quarters) % 4)
            steering, absent = self._facing(cues, (turned, axis))
            if way is None and absent:
                continue
            if way is None and amount is None and not cues:  # the turn itself was asked for
                flaws = flaw("contrary", quarters % 2 == 0)
            if self.maze and self.view.world.step(*turned) is None:
                flaws += flaw("blocked", 1 if way in ("left", "right") or not cues else _SLIGHT)
            yield TURNS[quarters], flaws + steering

    def _statements(self) -> Iterator[Flawed]:
        """Yield the readings of a statement of where one is. One moves only to make it true."""
        locating, ahead = self.command.action == "locate", self.command.way == "ahead"
        ends = [cue for cue in self.cues if cue.role in ("at", *_ENDS)]
        others = [cue for cue in self.cues if cue not in ends]
        unsaid = flaw("unsaid_walk", 0 if locating and ends else HALF)
        share = HALF if locating and landmarks(ends).features else 1
        for quarters in range(4) if self.maze else (0,):
            line = self._line(quarters)[: None if self.maze else 1]
            stops, found = self._stopping(ends, line)
            for n, at in enumerate(line if found or not ends else line[:1]):
                moves, flaws = TURNS[quarters] + "F" * n, stops[n] + self._facing(others, at)[0]
                misfit = sum(amount for name, amount in flaws if name in ("missing", "miscount"))
                if moves and misfit >= HALF * (len(self.cues) if n else bool(others)):
                    continue
                flaws += flaw("step", n) + unsaid if n else flaw("standing", locating and ahead)
                yield moves, flaws + _unsaid(quarters, share, ahead)
                if locating and self.maze and not moves:
                    yield from ((way, flaws + flaw("lured")) for way in self._lures())

    def _lures(self) -> Iterator[str]:
        """Yield the walks to what is only said to be in sight from the goal.

        Told "there is a bench to your left, and this is the goal", many people walk to the bench.
        """
        for cue in self.cues:
            side = cue.side or ("ahead" if cue.role in ("see", "towards") else None)
            if side and (bearing := bearing_of(side, self.view)) is not None:
                fits = self.judge.fits(Cue("to", cue.features), self._line(bearing))
                yield from (TURNS[bearing] + "F" * n for n in _fitting(fits, 1)[:1])
