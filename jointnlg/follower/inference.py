"""Readings of commands that the lenient parser made, each with its flaws.

People leave out turns and steps, so every turn and every distance is held against the cues.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from jointnlg.follower.cues import hall_ahead, looks, misfits
from jointnlg.follower.flaws import HAND_SET, UNSEEN, Flaws
from jointnlg.follower.readings import bearing_of, natural_stops, readings
from jointnlg.language.commands import Command, Cue, Target
from jointnlg.world.grid import TURNS, Pose, World
from jointnlg.world.view import View

Flawed = tuple[str, Flaws]  # a reading's moves, and its flaws

_ENDS = ("to", "past", "before")  # roles that say where a walk stops
_NOWHERE: Flaws = (("nowhere", 1),)


class _Fit(NamedTuple):
    """How a pose fits a cue. The least and the total misfit do not depend on any weight."""

    least: float
    total: float
    flaws: Flaws


class Judge:
    """Holds cues against the poses of one world, and keeps the answers."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._fits: dict[tuple[Cue, str], dict[tuple[Pose, int | None], _Fit]] = {}

    def fits(self, cue: Cue, place: str, poses: Sequence[tuple[Pose, int | None]]) -> list[_Fit]:
        known = self._fits.setdefault((cue, place), {})
        return [known.get(at) or known.setdefault(at, self._fit(cue, place, *at)) for at in poses]

    def _fit(self, cue: Cue, place: str, pose: Pose, axis: int | None) -> _Fit:
        flaws: list[tuple[str, float]] = []
        found = misfits(cue, self.world, pose, axis)
        for word, misfit in zip(cue.features, found, strict=False):
            if misfit is None:
                flaws.append((UNSEEN, 1))
            elif misfit:
                kind = "partly" if misfit < 1 else "shape" if word.kind == "room" else word.kind
                flaws.append((f"{place}_{kind}", misfit))
        sizes = [HAND_SET[UNSEEN] if each is None else each for each in found]
        return _Fit(min(sizes, default=0), sum(sizes), tuple(flaws))


def _flaw(name: str, amount: float = 1) -> Flaws:
    return ((name, amount),) if amount else ()


def _unsaid(kind: str, quarters: int) -> Flaws:
    return _flaw(f"{kind}_about" if quarters == 2 else f"{kind}_turn", quarters > 0)


def _miscount(steps: int, count: float | None, most: int) -> Flaws:
    if count is None or steps == round(count):
        return ()
    if steps == most < count:
        return (("cut_short", 1),)
    return ("miscount", 1), ("miscount_by", abs(steps - count))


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

    def _quarters(self, unsaid: str) -> Iterator[tuple[int, Flaws]]:
        """Yield the turns to be considered. ``unsaid`` names the flaw of one that was not said."""
        way, amount = self.command.way, self.command.amount
        size = round(amount) if self.command.action == "turn" and amount is not None else None
        if way in ("left", "right"):
            quarters = (1 if way == "right" else -1) * (1 if size is None else size) % 4
            yield quarters, ()
            if self.maze and quarters % 2:
                yield quarters ^ 2, _flaw("other_side")
        elif way == "ahead":
            yield from ((quarters, _unsaid("ahead", quarters)) for quarters in range(4))
        elif way is not None and (bearing := bearing_of(way, self.view)) is not None:
            yield bearing, ()
        elif size is not None:
            yield from ((quarters, ()) for quarters in sorted({size % 4, -size % 4}))
        else:
            yield from ((quarters, _unsaid(unsaid, quarters)) for quarters in range(4))

    def _line(self, quarters: int) -> list[tuple[Pose, int | None]]:
        """Return the pose after the turn and after each step to the wall, and how each is seen."""
        cell, heading = self.view.pose.cell, (self.view.pose.heading + quarters) % 4
        return [
            (Pose(each, heading), None if steps <= self.reach else heading % 2)
            for steps, each in enumerate((cell, *self.view.world.line(cell, heading)))
        ]

    def _stops(
        self, cue: Cue, place: str, line: Sequence[tuple[Pose, int | None]]
    ) -> list[Flaws] | None:
        """Return the flaws of stopping at each pose, or None if nothing on the way fits the cue."""
        fits = self.judge.fits(cue, place, line)
        counted = range(1 if cue.rank or cue.role == "past" else 0, len(line))
        if all(fits[n].least >= 1 for n in counted):
            return None
        best = min((fits[n] for n in counted), key=lambda fit: fit.total)
        fitting = [n for n in counted if fits[n].total < best.total + 0.2]
        if cue.role in ("past", "before"):
            offset = (cue.offset or cue.rank or 1) * (1 if cue.role == "past" else -1)
            wanted = min(max(fitting[0] + offset, 0), len(line) - 1)
            if cue.role == "past" and not cue.offset:
                return [best.flaws + _flaw("not_past", n < wanted) for n in range(len(line))]
        elif cue.rank and -len(fitting) <= cue.rank <= len(fitting):
            wanted = fitting[cue.rank - (cue.rank > 0)]
        else:
            first = next((n for n in fitting if n), len(line))
            return [fit.flaws + _flaw("overshoot", n > first) for n, fit in enumerate(fits)]
        return [best.flaws + _flaw("wrong_rank", n != wanted) for n in range(len(line))]

    def _facing(
        self, cues: Sequence[Cue], place: str, at: tuple[Pose, int | None]
    ) -> tuple[Flaws, bool]:
        """Return the flaws of a pose, and whether none of the cues' features is there."""
        fits = [self.judge.fits(cue, place, [at])[0] for cue in cues]
        return sum((fit.flaws for fit in fits), ()), min((f.least for f in fits), default=0) >= 1

    def _floor_ends(self, line: Sequence[tuple[Pose, int | None]]) -> int:
        """Count the steps that stay on the floor which the words say to walk along."""
        words = [w for c in self.cues if c.role == "along" for w in c.features if w.kind == "look"]
        for steps, (pose, _) in enumerate(line if words else ()):
            if not any(looks(word, hall_ahead(self.view.world, *pose)) for word in words):
                return steps
        return len(line)

    def _walks(self) -> Iterator[Flawed]:
        """Yield the readings of a walk: a turn if one is needed, and then steps straight ahead."""
        command, view, count = self.command, self.view, self.command.amount
        ends = [cue for cue in self.cues if cue.role in _ENDS]
        others = [cue for cue in self.cues if cue.role not in _ENDS]
        aims = [replace(cue, role="to") for cue in others if cue.role == "towards"]
        if not (ends or self.maze) and count is None:
            ends = aims
        free = command.way in (None, "ahead")
        seeks = count is None and any(w.kind == "thing" for cue in ends for w in cue.features)
        unsaid = "cued" if others else "seeking" if seeks else "unsaid"
        for quarters, flaws in self._quarters(unsaid):
            if quarters and free and not (self.cues or self.maze):
                continue
            line, turn = self._line(quarters), TURNS[quarters]
            stops = [self._stops(cue, "stop", line) for cue in ends]
            steering, absent = self._facing(others, "way", line[0])
            if count is None and not any(stops) and (ends or absent):
                continue
            flaws += steering + _flaw("nowhere", stops.count(None))
            if quarters and free and unsaid == "unsaid" and view.world.step(*view.pose) is not None:
                flaws += _flaw("needless_turn")
            last, floor = len(line) - 1, self._floor_ends(line)
            if count is None and not ends and others and self.maze:  # which way, but not how far
                yield turn, flaws + _flaw("open_stay") + _flaw("blocked", not last)
                aimed = [self.judge.fits(cue, "stop", line) for cue in aims]
                for n in range(1, last + 1):
                    there = all(f[n].total < 0.2 for f in aimed) if aimed else n in (last, floor)
                    extent = _flaw("open_midway", not there) + _flaw("off_floor", n > floor)
                    yield turn + "F" * n, (*flaws, ("open_walk", 1), ("step", n), *extent)
            elif count is None and not ends:
                for n in filter(None, natural_stops(view.turned(quarters))):
                    yield turn + "F" * n, flaws + _flaw("open_midway", n < last)
            else:
                backing = command.way == "behind" and not self.cues
                for n in range(bool(quarters or count), last + 1):
                    fit = sum((each[n] for each in stops if each), _miscount(n, count, last))
                    fit += (_flaw("step", n) or _flaw("standing")) + _flaw("off_floor", n > floor)
                    yield "B" * n if backing else turn + "F" * n, flaws + fit

    def _turns(self) -> Iterator[Flawed]:
        """Yield the readings of a turn, each after the steps that lead to where it fits."""
        places = [cue for cue in self.cues if cue.role in ("at", "past", "before")]
        others = [cue for cue in self.cues if cue not in places]
        sideways = self.command.way in ("left", "right")
        for approach in range(4) if places else (0,):
            line = self._line(approach)
            stops = [self._stops(cue, "stop", line) for cue in places]
            if places and not any(stops) and (approach or not self.maze):
                continue
            walks = places or (self.maze and (sideways or others))
            for n in range(bool(approach), len(line) if walks else 1):
                way = sum((each[n] if each else _NOWHERE for each in stops), _flaw("step", n))
                way += _unsaid("unsaid", approach) + _flaw("unsaid_walk", n > 0 and not places)
                for turn, flaws in self._turns_at(line[n], others):
                    yield TURNS[approach] + "F" * n + turn, way + flaws

    def _turns_at(self, at: tuple[Pose, int | None], cues: Sequence[Cue]) -> Iterator[Flawed]:
        (cell, heading), axis = at
        way, amount = self.command.way, self.command.amount
        for quarters, flaws in self._quarters("facing"):
            turned = Pose(cell, (heading + quarters) % 4)
            steering, absent = self._facing(cues, "way", (turned, axis))
            if way is None and absent:
                continue
            if way is None and amount is None and not cues:  # the turn itself was asked for
                flaws = _flaw("no_turn", quarters % 2 == 0)
            if self.maze and self.view.world.step(*turned) is None:
                flaws += _flaw("blocked" if way in ("left", "right") or not cues else "facing_wall")
            yield TURNS[quarters], flaws + steering

    def _statements(self) -> Iterator[Flawed]:
        """Yield the readings of a statement of where one is. One moves only to make it true."""
        place = "goal" if self.command.action == "locate" else "scene"
        ends = [cue for cue in self.cues if cue.role in ("at", *_ENDS)]
        others = [cue for cue in self.cues if cue not in ends]
        for quarters in range(4) if self.maze else (0,):
            line = self._line(quarters)
            stops = [self._stops(cue, place, line) for cue in ends]
            for n, at in enumerate(line if self.maze else line[:1]):
                flaws = self._facing(others, place, at)[0]
                for cue, each in zip(ends, stops, strict=True):
                    flaws += each[n] if each else self.judge.fits(cue, place, [at])[0].flaws
                misfit = sum(HAND_SET[name] * amount for name, amount in flaws)
                if n and misfit < 0.5 * max(len(self.cues), 1):
                    effort = (f"{place}_walk", 1), ("step", n), *_unsaid("unsaid", quarters)
                    yield TURNS[quarters] + "F" * n, flaws + effort
                elif not n and (not quarters or misfit < 0.5):
                    yield TURNS[quarters], flaws + _flaw("scene_turn", quarters > 0)
