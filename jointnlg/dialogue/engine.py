"""The one turn engine: a follower acts on instructions, and the outcome is judged and rewarded.

Its drivers differ only in where the words and the moves come from: an agent's decisions
(``decisions.py``), any text (``free_text.py``), or a person in a browser (``live.py``).
"""

from collections.abc import Iterable
from typing import NamedTuple

from jointnlg.core.storage import Json
from jointnlg.dialogue.custom import Said
from jointnlg.dialogue.product import DialogueProduct
from jointnlg.dialogue.reward import Factors
from jointnlg.dialogue.simulation import Simulation
from jointnlg.follower.simulated import Follower, Listener, Response
from jointnlg.language.commands import Command
from jointnlg.language.grammar import ABSENT
from jointnlg.speaker.composer import Composer
from jointnlg.speaker.custom import Scene, scene_from
from jointnlg.speaker.draft import Utterance
from jointnlg.speaker.referring import REFER
from jointnlg.speaker.variables import ASTRAY
from jointnlg.tasks.navigation import Game, Walk

UNHEARD = "unheard"  # the reaction to the rest of a turn, once the follower has stopped listening


class Exchange(NamedTuple):
    """An instruction, and what came of it."""

    turn: int
    said: Utterance
    reaction: str  # one of REACTIONS, ASTRAY or UNHEARD
    on_plan: bool  # the follower heard it at the pose that it was made for
    caused: bool  # it failed, and its words were unclear
    progress: float  # in legs
    factors: Factors
    moves: str  # that the follower made
    earned: float  # of the product
    own_factors: tuple[float, ...] = ()  # a user's, in the order of their settings


def let_act(follower: Listener, walk: Walk, command: Command) -> Response:
    """Give the follower a command and its view, and make the moves that it answers with."""
    response = follower.react(command, walk.view())
    walk.move(response.moves)
    return response


def read_out(
    follower: Follower, walk: Walk, commands: Iterable[Command], oriented: bool = True
) -> list[Response]:
    """Let the follower act on written directions, with nobody there to repair them.

    It is ``oriented`` if the writer knew which way it would face at the start.
    """
    follower.begin_reading(oriented)
    return [let_act(follower, walk, command) for command in commands]


class Dialogue:
    """The rules of a turn: ``open_turn``, ``hear`` for each instruction, and ``close_turn``."""

    most_actions = 54  # in a turn: 3, and three instructions of 13 that each follow a warning of 4

    def __init__(self, simulation: Simulation, game: Game, follower: Follower) -> None:
        self.simulation, self.game, self.follower = simulation, game, follower
        self.reward, self.lookup = simulation.settings.reward, simulation.lookup
        self.composer = Composer(simulation.speaker, game, follower.familiar, follower.parser)
        self.product = DialogueProduct(game, self.reward)
        self.log: list[Exchange] = []
        self.ended = False
        self.forfeit = 0.0  # the charge for setting off an alarm
        self._goal = game.goal  # when the turn began
        self._failure: tuple[Utterance, str] | None = None  # the turn's first, with its reaction
        self._listening = True

    def open_turn(self) -> None:
        self.game.turns += 1

    def hear(self, said: Utterance) -> Exchange:
        """Let the follower act on an instruction, and judge it."""
        game, words = self.game, self._probability(said)
        cas = self.reward.alignment(said.repeated)
        scene = self._scene() if self.simulation.own_factors else None
        if self._listening:
            on_plan, before = self._failure is None, game.route(game.pose).remaining
            reaction, moves, unclear = self._react(said)
            if failed := on_plan and reaction != "perform":
                self._failure = said, reaction
            self._listening = reaction not in ("help", "hesitate")
            progress = before - game.route(game.pose).remaining
            outcome = reaction, on_plan, failed and unclear, progress
        else:
            outcome, moves = (UNHEARD, False, False, 0.0), ""
        own = self._own_factors(said, outcome[0], scene) if scene else ()
        self.product.note(words, cas, own)
        factors = Factors(self.product.factors().satisfaction, words, cas)
        exchange = Exchange(game.turns, said, *outcome, factors, moves, self.product.pay(), own)
        self.log.append(exchange)
        return exchange

    def _scene(self) -> Scene:
        variables = self.composer.vocabulary.describe(self.composer.state)
        return scene_from(self.game.view(), self.game.distances, variables)

    def _own_factors(self, said: Utterance, reaction: str, scene: Scene) -> tuple[float, ...]:
        judged = Said(
            said.words,
            said.instruction.type,
            said.need,
            self.follower.familiar,
            reaction,
            self.game.turns,
            scene,
            tuple(each.said.words for each in self.log),
        )
        return tuple(factor(judged) for factor in self.simulation.own_factors)

    @property
    def is_cut_short(self) -> bool:
        """Whether the game ends in mid-turn. Outside a hunt, one arrives by stopping there."""
        return bool(self.game.task.puzzle) and self.game.over

    def fail_unspoken(self) -> None:
        """Count a turn without any instruction as one that the follower asked about."""
        self._failure = self.composer.silence(), "help"

    def _react(self, said: Utterance) -> Response:
        game, response = self.game, let_act(self.follower, self.game, said.command)
        missed = (game.tripped or game.pose != said.end) and not game.arrived
        astray = missed and response.reaction == "perform"
        return response._replace(reaction=ASTRAY) if astray else response

    def _probability(self, said: Utterance) -> float:
        """Return P(words) of an instruction within the grammar."""
        kind, wording = said.instruction[:2]
        likelihood = self.lookup.probability(kind, wording, said.need)
        return self.reward.word_probability(likelihood, len(wording))

    def close_turn(self) -> float:
        """Tell the speaker what came of the turn, and return what its end is charged."""
        game = self.game
        if game.tripped:
            self.forfeit = self.reward.forfeit(game, self.most_actions)
        self.ended = game.over or game.turns >= game.limit
        charge = -self.product.pay(self.ended and not game.arrived)
        if game.over:
            return charge + self.forfeit
        said, trouble = self._failure or (None, ABSENT)
        # A slip is forgotten if the turn still ends as planned. A press must also be the right one.
        planned = game.pose == self.composer.draft.pose
        if said and planned and said.level != REFER and said.end != said.start:
            said, trouble = None, ABSENT
        # Once a wrong press has changed what is due, the failed words cannot be repaired.
        self.composer.begin_turn(trouble, said if game.goal == self._goal else None)
        self._failure, self._listening, self._goal = None, True, game.goal
        return charge + self.reward.shortfall(game) if self.ended else charge

    def ending(self) -> Json:
        """Return the keys that ``info`` gains when the dialogue has ended."""
        factors = self.product.factors(failed=not self.game.arrived)._asdict()
        return {
            "is_success": self.game.arrived,
            "turns": self.game.turns,
            "legs": self.product.legs,
            **{f"dialogue_{name}": value for name, value in factors.items()},
        }
