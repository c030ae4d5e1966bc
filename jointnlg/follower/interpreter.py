"""The one interpreter: from any command and a view to the options that the follower weighs.

An option is a reading of the command, a look or a walk in search of what the command names, or
passing the command over.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from jointnlg.core import limits
from jointnlg.corpora.sail import sail_nouns
from jointnlg.follower.cues import misfits
from jointnlg.follower.flaws import HALF, HAND_SET, UNSEEN, Flaws, Weights, cost, flaw
from jointnlg.follower.inference import Flawed, Inference, Judge, landmarks
from jointnlg.follower.readings import readings
from jointnlg.language.commands import Command
from jointnlg.language.lenient import loosely
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import FIRST
from jointnlg.world.grid import BEARINGS, TURNS, Pose, World
from jointnlg.world.view import View

READING, SEARCH, SKIP = range(3)  # the kinds of option
TIE = 1e-6  # costs that differ by less are equal
EVERYTHING = limits.WORLD_SIDE  # the reach of someone who knows the map

_COMMANDS_KEPT = 2000


class Option(NamedTuple):
    cost: float
    moves: str
    end: Pose
    kind: int
    flaws: Flaws
    unsure: bool  # its cost rests on something that can be seen only from the way

    @property
    def searching(self) -> float:
        """How much of the flaw "search" it has, which only the first leg of a search pays."""
        return dict(self.flaws).get("search", 0) if self.kind == SEARCH else 0


def nouns_of(world: World) -> str:
    """Return the lexicon's further tables for a world. Only SAIL's mazes have any."""
    return sail_nouns() if world.halls else ""


def is_plain(command: Command, view: View) -> bool:
    """Tell whether all readings are equally good, as those of a strict command in a building."""
    return command.cues is None and not view.world.is_maze


def is_hopeless(command: Command) -> bool:
    """Tell whether a command that has no reading here would have none anywhere else either."""
    return command.action == "ask" or bool(command.until and command.until.relation == "room")


class Interpreter:
    """Finds and weighs options in one world. In a maze it keeps them, as nothing changes there."""

    def __init__(self, world: World, parser: Parser, weights: Weights, knows_names: bool) -> None:
        self.world, self.parser, self.weights, self.knows_names = (
            world,
            parser,
            weights,
            knows_names,
        )
        self._judge = Judge(world)
        self._kept: dict[Command, dict[tuple[Pose, int], list[Option]]] = {}

    def table(self, command: Command) -> dict[tuple[Pose, int], list[Option]]:
        """Return the place where this command's options are kept, by pose and reach."""
        if not self.world.is_maze:
            return {}
        if len(self._kept) > _COMMANDS_KEPT:
            self._kept, self._judge = {}, Judge(self.world)
        words = command.words if command.cues is None else ""
        return self._kept.setdefault(command._replace(words=words, length=0), {})

    def options(self, command: Command, view: View, reach: int = 0) -> list[Option]:
        """Return the options of someone who has seen the first ``reach`` steps of each."""
        table = self.table(command)
        if (view.pose, reach) not in table:
            found = self._readings(command, view, reach)
            kinds = {
                READING: found,
                SEARCH: _searches(self._loose(command) or command, view, found),
                SKIP: [("", flaw("skip", 2 if command.action == "locate" else 1))],
            }
            table[view.pose, reach] = [
                Option(
                    cost(flaws, self.weights),
                    moves,
                    self.world.walk(view.pose, moves),
                    kind,
                    flaws,
                    (UNSEEN, 1) in flaws,
                )
                for kind, flawed in kinds.items()
                for moves, flaws in flawed
            ]
        return table[view.pose, reach]

    def _readings(self, command: Command, view: View, reach: int) -> list[Flawed]:
        """In a maze a strict command is also read loosely, as people's words are loose there."""
        if command.cues is not None:
            return Inference(command, view, self._judge, reach).readings(self.knows_names)
        ways = readings(command, view, self.knows_names)
        if not self.world.is_maze:
            return [(moves, ()) for moves in ways]
        found: dict[str, Flaws] = {}
        for moves in ways:
            if command.action != "turn":
                found[moves] = flaw("miscount", _is_cut_short(command, moves))
            elif self.world.step(*self.world.walk(view.pose, moves)) is not None:
                found[moves] = ()
        if loose := self._loose(command):
            extra = flaw("not_literal", bool(found))
            for moves, flaws in self._readings(loose, view, reach):
                found.setdefault(moves, flaws + extra)
        return list(found.items())

    def _loose(self, command: Command) -> Command | None:
        """Return what the lenient parser makes of a strict command in a maze, if it is one too."""
        if command.cues is not None or not self.world.is_maze:
            return None
        again = loosely(command.words, self.parser, nouns_of(self.world))
        return again[0]._replace(join=command.join) if len(again) == 1 else None


def _is_cut_short(command: Command, moves: str) -> bool:
    return moves.count("F") + moves.count("B") < round(command.amount or 0)


def _searches(command: Command, view: View, found: list[Flawed]) -> Iterator[Flawed]:
    """Yield the moves by which one may look for what the command names.

    In a building one turns round or walks on
    along the corridor, and only if nothing fits. One tries no doorway.
    """
    world, until = view.world, command.until
    if not (until or command.cues) or command.action in ("check", "ask", "heed"):
        return
    if not world.is_maze:
        if found or is_hopeless(command):
            return
        sides = [cue.side for cue in command.cues or ()]
        if {*sides, command.way, until and until.bearing}.isdisjoint(BEARINGS):
            yield from ((turn, flaw("detour")) for turn in TURNS[1:])
        if view.corridor:
            yield view.along(view.next_fork()), flaw("unsaid_walk")
    elif command.amount is None:
        fits = any({"missing", UNSEEN}.isdisjoint(dict(flaws)) for _, flaws in found)
        yield from _legs(command, view, fits)


def _legs(command: Command, view: View, fits: bool) -> Iterator[Flawed]:
    """Yield the walks in a maze into each side hall that begins in sight.

    One follows one's own hall round a bend for any command. One tries other halls only in search
    of a landmark, if no reading ``fits`` in sight, and first those that show a part of it, such as
    its floor. Whoever is told no way sets out more readily, and at once if that is all they know.
    """
    world, (here, facing) = view.world, view.pose
    cues = command.cues or ()
    sought = landmarks(() if fits else cues)
    steered = any(cue.side or cue.role in ("along", "towards") for cue in cues)
    told_way = steered or command.way or command.action == "turn"
    search = flaw("search", 1 if told_way else HALF * (command.join != FIRST))
    for quarters, turn in enumerate(TURNS if sought.features else TURNS[:1]):
        heading = (facing + quarters) % 4
        for steps, cell in enumerate(world.line(here, heading), 1):
            ways = [n for n in (0, 1, 3) if world.step(cell, (heading + n) % 4) is not None]
            for side in filter(None, ways):
                moves, turned = turn + "F" * steps + TURNS[side], Pose(cell, (heading + side) % 4)
                if len(ways) == 1 and not quarters:
                    yield moves, flaw("detour") + flaw("step", steps)
                if sought.features:
                    shown = misfits(replace(sought, role="along"), world, turned, heading % 2)
                    yield moves, search + flaw("other_hall", HALF if 0 in shown else 1)


_last: list[Interpreter] = []


def interpreter_for(world: World, parser: Parser, weights: Weights, names: bool) -> Interpreter:
    """Return an interpreter. Followers of one maze share it, and so the options that it keeps."""
    if not world.is_maze:
        return Interpreter(world, parser, weights, names)
    for each in _last:
        if each.world is world and each.parser is parser and each.weights is weights:
            return each
    _last[:] = Interpreter(world, parser, weights, names), *_last[:2]
    return _last[0]


def best_of(options: list[Option], margin: float = TIE) -> list[Option]:
    """Return the readings that cost least, or within the margin of that."""
    found = [each for each in options if each.kind == READING]
    least = min((each.cost for each in found), default=0.0)
    return [each for each in found if each.cost < least + margin]


def best_readings(command: Command, view: View, parser: Parser, knows_names: bool) -> list[str]:
    """Return the moves of the readings that fit best, for someone who knows the map."""
    if is_plain(command, view):
        return readings(command, view, knows_names)
    interpreter = interpreter_for(view.world, parser, HAND_SET, knows_names)
    return [each.moves for each in best_of(interpreter.options(command, view, EVERYTHING))]
