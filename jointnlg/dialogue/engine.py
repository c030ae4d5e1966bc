"""One dialogue: the composer speaks, the follower reacts, the game moves on and reward is due."""

from typing import NamedTuple

from jointnlg.dialogue.reward import Factors
from jointnlg.dialogue.satisfaction import Satisfaction
from jointnlg.dialogue.simulation import Simulation
from jointnlg.follower.simulated import Follower
from jointnlg.game.hunt import Hunt
from jointnlg.game.navigation import Game
from jointnlg.language.grammar import ABSENT
from jointnlg.realisers.lookup import keep
from jointnlg.speaker.composer import Composer
from jointnlg.speaker.draft import Utterance
from jointnlg.speaker.hunt import HuntComposer
from jointnlg.speaker.referring import REFER

UNHEARD = "unheard"  # the reaction to the rest of a turn, once the follower has stopped
_MOST_ACTIONS = 54  # in a turn: 3, and three instructions of 13 that each follow a warning of 4


class Exchange(NamedTuple):
    """An instruction, and what came of it."""

    turn: int
    said: Utterance
    reaction: str  # one of REACTIONS, "astray" (it performed another reading) or UNHEARD
    on_plan: bool  # the follower heard it at the pose that it was made for
    caused: bool  # it failed, and its words were unclear
    progress: float  # in legs
    factors: Factors
    moves: str = ""  # that the follower made


class Dialogue:
    def __init__(self, simulation: Simulation, game: Game, follower: Follower) -> None:
        self.simulation, self.game, self.follower = simulation, game, follower
        self.reward = simulation.settings.reward
        kind = HuntComposer if isinstance(game, Hunt) else Composer
        self.composer = kind(simulation, game, follower.familiar, follower.parser)
        self.log: list[Exchange] = []
        self.out_of_turns = False
        self.satisfaction = Satisfaction(game, self.reward)
        self.forfeit = 0.0  # the charge for setting off an alarm
        self._goal = game.goal  # when the turn began
        self._failed: Exchange | None = None  # the first in this turn
        self._listening = True

    def prior(self) -> tuple[float, ...]:
        """The realiser's probabilities of the allowed actions; even ones outside the wording."""
        composer = self.composer
        menu, draft = composer.menu, composer.draft
        if composer.point is None or len(menu.choices) == 1:
            return menu.uniform
        row = self.simulation.lookup.row(draft.type, draft.wording, composer.need)
        # Rows are shared between prefixes. An entry holds its row, so that the id stays its own.
        key = (id(row), menu.actions)
        if (found := self.simulation.priors.get(key)) is None:
            weights = [row[name] for name in menu.choices]
            total = sum(weights)
            found = keep(self.simulation.priors, key, (tuple([w / total for w in weights]), row))
        return found[0]

    def step(self, choice: str) -> tuple[float, Exchange | None]:
        """The reward for one of the menu's choices, and the exchange if it ends an instruction."""
        game, composer = self.game, self.composer
        if composer.draft.decision == "move":
            game.turns += 1
        said = composer.choose(choice)
        if said is None:
            return -self.reward.action_cost, None
        exchange = self._exchange(said)
        self.log.append(exchange)
        # A repeat is one action, but costs what the same words would as a paraphrase.
        actions = 5 + len(said.instruction.wording) if said.repair == "repeat" else 1
        reward = self.reward.earned(exchange.factors) - actions * self.reward.action_cost
        if game.tripped:
            self.forfeit = self.reward.forfeit(game, _MOST_ACTIONS)
        if game.over:
            return reward - self.forfeit, exchange
        if composer.draft.left:
            composer.continue_turn()
            return reward, exchange
        self._end_turn()
        if game.turns >= game.limit:
            self.out_of_turns = True
            reward -= self.reward.shortfall(game)
        return reward, exchange

    def _exchange(self, said: Utterance) -> Exchange:
        game, instruction = self.game, said.instruction
        likelihood = self.simulation.lookup.probability(
            instruction.type, instruction.wording, said.need
        )
        words = self.reward.word_probability(likelihood, len(instruction.wording))
        cas = self.reward.alignment(said.repeated)
        if not self._listening:
            return Exchange(game.turns, said, UNHEARD, False, False, 0.0, Factors(0.0, words, cas))
        on_plan, before = self._failed is None, game.route(game.pose).remaining
        view = self.composer.view if on_plan else game.view()
        reaction, moves, unclear = self.follower.react(said.command, view)
        game.move(moves)
        if reaction == "perform" and (game.tripped or game.pose != said.end) and not game.arrived:
            reaction = "astray"
        exchange = Exchange(
            game.turns,
            said,
            reaction,
            on_plan,
            on_plan and unclear and reaction != "perform",
            before - game.route(game.pose).remaining,
            Factors(self.satisfaction.of_leg(not self.composer.draft.left), words, cas),
            moves,
        )
        if on_plan and reaction != "perform":
            self._failed = exchange
        self._listening = reaction not in ("help", "hesitate")
        return exchange

    def _end_turn(self) -> None:
        game, failed = self.game, self._failed
        # A press fails even where the follower stands before the button.
        if failed and game.pose == self.composer.draft.pose and failed.said.level != REFER:
            failed = None
        # Once a wrong press has changed what is due, the failed words cannot be repaired.
        said = failed.said if failed and game.goal == self._goal else None
        self._failed, self._listening, self._goal = None, True, game.goal
        self.composer.begin_turn(failed.reaction if failed else ABSENT, said)

    def likeliest(self, detail: str | None = None) -> int:
        """The action that continues the likeliest wording, or the likeliest with the detail."""
        composer = self.composer
        kind, prefix = self.simulation.grammar.types[composer.draft.type], composer.draft.wording
        if self.simulation.settings.enforce_detail:
            detail = composer.draft.detail
        best = self.simulation.lookup.likeliest(
            kind, prefix, composer.need, composer.option.facts, detail
        )
        if best is None:
            raise ValueError(f"no true wording goes on from {prefix} to give the detail {detail}")
        return composer.menu.actions[composer.menu.choices.index(best[len(prefix)])]
