"""The simulated follower. It gets the words and its view, never the meaning, route or goal."""

from random import Random
from typing import Literal, NamedTuple, Protocol

from pydantic import Field

from jointnlg.core import limits
from jointnlg.core.plugins import Plugin
from jointnlg.core.settings import Settings
from jointnlg.core.storage import Json
from jointnlg.corpora.annotation import features
from jointnlg.corpora.records import REACTIONS
from jointnlg.follower import flaws
from jointnlg.follower.interpreter import (
    TIE,
    Interpreter,
    best_of,
    interpreter_for,
    is_hopeless,
    is_plain,
    nouns_of,
)
from jointnlg.follower.reactions import ReactionModel
from jointnlg.follower.readings import readings, stays
from jointnlg.follower.search import Manner, Search
from jointnlg.language.commands import Command
from jointnlg.language.lenient import understand
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import FIRST
from jointnlg.world.grid import COMPASS, Pose, World, is_walk
from jointnlg.world.view import View

_SLIPS = ("L", "R", "RR", "F", "FF", "B")  # what an undesired action may be
_SURE_COUNT = 7  # SAIL has counts up to this, and shows no loss in them


class FollowerSettings(Settings):
    """A follower with people's limits. docs/data.md gives the source of each default."""

    familiar: float = Field(0.5, ge=0, le=1, description="share of followers who know the place")
    doubt: float = Field(
        0.5, ge=0, le=1, description="chance that a bare instruction is too little for the others"
    )
    slip_scale: float = Field(
        0.5, ge=0, le=100, description="scales the odds of an undesired action and of hesitating"
    )
    features: tuple[Literal["type", "specified", "length", "place"], ...] = Field(
        ("type", "specified"), min_length=1, description="what the Naive Bayes model looks at"
    )
    compass: bool = Field(False, description="it knows the compass points, as a robot does")
    odometer: bool = Field(False, description="it measures degrees, and counts above seven")
    custom: Plugin | None = Field(
        None, description="a follower of your own, in place of that model"
    )
    weights: Literal["hand-set", "fitted"] = Field(
        "fitted", description="of a reading's flaws; `fitted` to people's walks in SAIL"
    )
    temperature: float = Field(
        0.25, ge=0, le=100, description="of the draw among readings; at 0 it takes a best one"
    )
    patience: int = Field(
        120, ge=0, le=10_000, description="steps of searching and going back, in one turn or text"
    )
    tolerance: float = Field(
        0.5, ge=0, le=100, description="the cost per command that it bears before it goes back"
    )
    span: int = Field(
        2, ge=0, le=1000, description="moves of a spoken turn that it is sure to hold; 0 is all"
    )
    recall: float = Field(0.7, ge=0, le=1, description="chance that it holds each further move")
    miscount: float = Field(
        0.15, ge=0, le=1, description="standard deviation of a long count or a distance, as a share"
    )
    fresh_hearing: bool = Field(
        False, description="unclear words get a new reaction when they are said again"
    )


# What changes when its limits are off: it neither slips nor forgets, and takes the best reading.
LIMITS_OFF: Json = {
    "temperature": 0.0,
    "tolerance": 0.0,
    "patience": 200,
    "doubt": 0.0,
    "slip_scale": 0.0,
    "span": 0,
    "miscount": 0.0,
    "fresh_hearing": True,
}


class Response(NamedTuple):
    reaction: str  # one of REACTIONS
    moves: str
    unclear: bool  # the words had no reading, several, or too little detail for this follower


class Listener(Protocol):
    """Anything that acts on instructions."""

    def react(self, command: Command, view: View) -> Response: ...


class Follower:
    """Weighs a command's readings, and draws its reaction from the Naive Bayes model.

    It takes commands as speech, in which a command whose join is FIRST opens a turn, until it is
    told to ``begin_reading``.
    """

    def __init__(
        self,
        settings: FollowerSettings,
        model: ReactionModel,
        parser: Parser,
        familiar: bool,
        rng: Random,
    ) -> None:
        self.settings, self.model, self.parser = settings, model, parser
        self.familiar, self.rng = familiar, rng
        self.weights = flaws.fitted() if settings.weights == "fitted" else flaws.HAND_SET
        self._written, self._oriented, self._held = False, True, 0
        # Most turns need no search, so what is done waits here until one does.
        self._search: Search | None = None
        self._done: list[tuple[Command, View, str]] = []
        self._unclear: dict[tuple[str, str, str | None, Pose], tuple[Response, World]] = {}

    def understand(self, text: str, world: World) -> tuple[Command, ...]:
        """Return the commands in a text, up to the limits of what the follower takes in."""
        found = understand(text[: limits.LINE_CHARACTERS], self.parser, nouns_of(world))
        return found[: limits.COMMANDS]

    def begin_reading(self, oriented: bool = True) -> None:
        """Take the commands that follow as one written text.

        The follower can look at it again, so it forgets nothing. It has nobody to ask, so it
        guesses. Unless it is ``oriented``, it must also work out which way to face at the start.
        """
        self._written, self._oriented, self._search, self._done = True, oriented, None, []

    def react(self, command: Command, view: View) -> Response:
        settings = self.settings
        if self._written:
            return self._act(command, view)
        if command.join == FIRST:
            self._held, self._search, self._done = 0, None, []
        if settings.span and command.action in ("turn", "walk", "use") and not stays(command, view):
            self._held += 1
            if self._held > settings.span and self.rng.random() >= settings.recall:
                return Response("help", "", False)
        if settings.fresh_hearing:
            return self._act(command, view)
        heard = command.words, command.action, command.way, view.pose
        if (before := self._unclear.get(heard)) and before[1] is view.world:
            self._search, self._done = None, []
            return before[0]._replace(moves=view.short_of_alarms(before[0].moves))
        if (response := self._act(command, view)).unclear:
            self._unclear[heard] = response, view.world
        return response

    def odds(self, key: tuple[str, ...]) -> tuple[float, ...]:
        """Return the odds of each of REACTIONS, for an instruction with these features."""
        (perform, undesired, hesitate, ask), scale = self.model.table[key], self.settings.slip_scale
        return perform, scale * undesired, scale * hesitate, ask

    def _act(self, command: Command, view: View) -> Response:
        settings = self.settings
        if settings.miscount and command.action == "walk" and (command.amount or 0) > _SURE_COUNT:
            share = self.rng.gauss(1, settings.miscount)
            command = command._replace(
                amount=max(_SURE_COUNT, round((command.amount or 0) * share))
            )
        if settings.miscount and (until := command.until) and until.range:
            judged = until.range * max(self.rng.gauss(1, settings.miscount), 0.1)
            command = command._replace(until=until._replace(range=judged))
        points = command.way, command.until and command.until.bearing
        if not (settings.compass or {*COMPASS}.isdisjoint(points)):
            return Response("help", "", True)
        ways, settled = self._ways(command, view)
        if settled and not ways:
            return Response("help", "", True)
        is_there = command.until and command.until.stay and ways == [""]
        if stating := is_there or command.action in ("heed", "check", "locate"):
            reaction, unclear = "perform", False
        else:
            reaction, unclear = self._draw(command, ways)
        if reaction in ("help", "hesitate") and not self._written:
            return Response(reaction, "", unclear)
        if reaction == "undesired" and self._oriented:
            moves = self._slip(view, ways)
        elif settled:
            reaction, moves = "perform", ways[0] if stating else self.rng.choice(ways)
        else:
            moves, understood = self._caught_up(view).follow(command)
            self._oriented = True
            if not is_walk(moves):
                self._search = None
            return Response("perform" if understood else "help", moves, unclear or not understood)
        if view.heeded:
            moves = view.short_of_alarms(moves)
        if not settings.patience or not is_walk(moves):  # there is no going back on a press
            self._search, self._done = None, []
        else:
            self._done.append((command, view, moves))
        return Response(reaction, moves, unclear)

    def _ways(self, command: Command, view: View) -> tuple[list[str], bool]:
        """Return the best readings from here, and whether there is nothing to search for."""
        settings = self.settings
        if is_plain(command, view):
            ways = readings(command, view, self.familiar)
            searches = bool(settings.patience and not ways)
        else:
            options = self._interpreter(view).options(command, view)
            best = best_of(options, settings.temperature + TIE)
            ways, unsure = [each.moves for each in best], any(each.unsure for each in best)
            searches = bool(settings.patience or settings.temperature or unsure)
        if not ways and is_hopeless(command):
            return ways, True
        return ways, self._oriented and not searches

    def _draw(self, command: Command, ways: list[str]) -> tuple[str, bool]:
        doubtful = not self.familiar and command.bare and self.rng.random() < self.settings.doubt
        unclear = len(ways) != 1 or doubtful
        return self.rng.choices(REACTIONS, self.odds(features(command, unclear)))[0], unclear

    def _slip(self, view: View, ways: list[str]) -> str:
        right = {view.pose, *(view.world.walk(view.pose, way) for way in ways)}
        wrong = [slip for slip in _SLIPS if view.world.walk(view.pose, slip) not in right]
        return self.rng.choice(wrong or [""])

    def _interpreter(self, view: View) -> Interpreter:
        return interpreter_for(view.world, self.parser, self.weights, self.familiar)

    def _caught_up(self, view: View) -> Search:
        """Return the search, once it knows of all that has been done since it was last needed."""
        search, settings = self._search, self.settings
        manner = Manner(settings.temperature, settings.tolerance, settings.patience)
        for command, seen, moves in (*self._done, (None, view, "")):
            if not (search and search.trail.world is seen.world and search.trail.pose == seen.pose):
                search = Search(self._interpreter(seen), manner, self.rng, seen, self._oriented)
            if command:
                search.note(command, moves)
        assert search is not None
        self._search, self._done = search, []
        return search
