"""The simulated follower. It gets the words and its view, never the meaning, route or goal."""

from random import Random
from typing import Literal, NamedTuple, Protocol

from pydantic import Field

from jointnlg.corpora.annotation import features
from jointnlg.corpora.records import REACTIONS
from jointnlg.follower.inference import best_readings
from jointnlg.follower.reactions import ReactionModel
from jointnlg.language.commands import Command
from jointnlg.language.parsing import Parser
from jointnlg.plugins import Plugin
from jointnlg.settings import Settings
from jointnlg.world.view import View

_SLIPS = ("L", "R", "RR", "F", "FF", "B")  # what an undesired action may be


class FollowerSettings(Settings):
    familiar: float = Field(0.5, ge=0, le=1, description="share of followers who know the place")
    doubt: float = Field(
        0.5, ge=0, le=1, description="chance that a bare instruction is too little for the others"
    )
    slip_scale: float = Field(
        1.0, ge=0, le=100, description="scales the odds of an undesired action and of hesitating"
    )
    features: tuple[Literal["type", "specified", "length", "place"], ...] = Field(
        ("type", "specified"), min_length=1, description="what the Naive Bayes model looks at"
    )
    compass: bool = Field(True, description="it knows the compass points, as a robot does")
    odometer: bool = Field(True, description="it measures degrees, and counts above seven")
    custom: Plugin | None = Field(
        None, description="a follower of your own, in place of that model"
    )


class Response(NamedTuple):
    reaction: str  # one of REACTIONS
    moves: str
    unclear: bool  # the words had no reading, several, or too little detail for this follower


class Listener(Protocol):
    """Anything that acts on instructions."""

    def react(self, command: Command, view: View) -> Response: ...


class Follower:
    """Finds a command's readings, and draws its reaction from the Naive Bayes model."""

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

    def react(self, command: Command, view: View) -> Response:
        ways = best_readings(command, view, self.parser, self.familiar)
        if not ways:
            return Response("help", "", True)
        stays = command.until and command.until.stay and ways == [""]
        if stays or command.action in ("heed", "check", "locate"):
            return Response("perform", ways[0], False)
        drawn = self._draw(command, view, ways)
        return drawn._replace(moves=view.short_of_alarms(drawn.moves)) if view.heeded else drawn

    def odds(self, key: tuple[str, ...]) -> tuple[float, ...]:
        """Return the odds of each of REACTIONS, for an instruction with these features."""
        (perform, undesired, hesitate, ask), scale = self.model.table[key], self.settings.slip_scale
        return perform, scale * undesired, scale * hesitate, ask

    def _draw(self, command: Command, view: View, ways: list[str]) -> Response:
        doubtful = not self.familiar and command.bare and self.rng.random() < self.settings.doubt
        unclear = len(ways) > 1 or doubtful
        reaction = self.rng.choices(REACTIONS, self.odds(features(command, unclear)))[0]
        if reaction == "perform":
            return Response(reaction, self.rng.choice(ways), unclear)
        if reaction == "undesired":
            right = {view.pose, *(view.world.walk(view.pose, way) for way in ways)}
            wrong = [slip for slip in _SLIPS if view.world.walk(view.pose, slip) not in right]
            return Response(reaction, self.rng.choice(wrong or [""]), unclear)
        return Response(reaction, "", unclear)
