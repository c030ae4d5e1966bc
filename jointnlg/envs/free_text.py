"""``jointnlg/FreeText-v0``."""

import string
from collections import deque
from statistics import fmean
from typing import Any

from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.spaces import Text

from jointnlg.dialogue.reward import FACTORS, Factors
from jointnlg.dialogue.satisfaction import Satisfaction
from jointnlg.envs.base import GuidingEnv
from jointnlg.follower.inference import weigh
from jointnlg.follower.simulated import Follower
from jointnlg.game.navigation import Game
from jointnlg.language.commands import Command
from jointnlg.language.lenient import understand
from jointnlg.language.parsing import normalise
from jointnlg.metrics.alignment import repeated_share
from jointnlg.render.text import Turn
from jointnlg.render.text_observation import text_observation
from jointnlg.speaker.content import need_of
from jointnlg.storage import Json

SPAN = 6  # commands that the follower keeps in mind
HEARD = 1000  # characters that it listens to
_LEAST_COST = 8  # of a command, as of the shortest instruction in Navigate
_MOST_COST = HEARD // 2  # of a turn


class AnyText(Text):
    """Every string belongs to it. Samples are drawn from printable ASCII."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class FreeTextEnv(GuidingEnv[str, str]):
    """Lead the same follower through the same worlds in any words, one turn a step.

    Actions: any string. The follower carries out its first ``SPAN`` commands in order, and stops
    at one that it cannot understand or cannot do.

    Observations: the follower's place and view, the goal and the route, as text.

    Rewards: -1 a word, but at least -8 a command, and weight x satisfaction x P(words) x CAS for
    each command that is heard.

    Endings: as in ``NavigateEnv``.
    """

    def _prepare(self) -> None:
        self.action_space, self.observation_space = AnyText(HEARD), AnyText(4096)
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise ResetNeeded("call reset() first")
        return self._game

    def scene(self) -> tuple[Game, list[Turn]]:
        return self.game, self._turns

    def begin(self, game: Game, follower: Follower) -> tuple[str, Json]:
        self._game, self.follower, reward = game, follower, self.simulation.settings.reward
        self._turns: list[Turn] = []
        self._satisfaction = Satisfaction(game, reward)
        self._recent: deque[list[str]] = deque(maxlen=reward.cas_memory)
        return text_observation(game, follower.familiar, ""), {"familiar": follower.familiar}

    def step(self, action: str) -> tuple[str, float, bool, bool, Json]:
        game, settings = self.game, self.simulation.settings.reward
        if game.over or game.turns >= game.limit:
            raise ResetNeeded("the dialogue is over: call reset()")
        if not isinstance(action, str):
            raise InvalidAction(f"an action is a string, and not {type(action).__name__}")
        game.turns += 1
        text = action[:HEARD].encode(errors="replace").decode()
        commands = understand(text, self.follower.parser)
        reactions, factors = self._hear(commands)
        self._turns.append(turn := Turn(" ".join(text.split()), reactions))
        cost = max(len(action.split(maxsplit=_MOST_COST)), _LEAST_COST * max(len(commands), 1))
        reward = sum(map(settings.earned, factors)) - settings.action_cost * min(cost, _MOST_COST)
        truncated = not game.over and game.turns >= game.limit
        if game.tripped or truncated:
            reward -= (
                settings.forfeit(game, _MOST_COST) if game.tripped else settings.shortfall(game)
            )
        info: Json = {
            "familiar": self.follower.familiar,
            "reaction": reactions[-1],
            "understood": sum(each.action != "ask" for each in commands),
            "performed": reactions.count("perform"),
            **{n: fmean([getattr(each, n) for each in factors] or [0.0]) for n in FACTORS},
        }
        if game.over or truncated:
            info["is_success"], info["turns"] = game.arrived, game.turns
            info["dialogue_satisfaction"] = self._satisfaction.of_dialogue()
        self._show()
        return (
            text_observation(game, self.follower.familiar, turn.outcome),
            reward,
            game.over,
            truncated,
            info,
        )

    def _hear(self, commands: tuple[Command, ...]) -> tuple[list[str], list[Factors]]:
        game, settings = self.game, self.simulation.settings.reward
        reactions: list[str] = []
        factors: list[Factors] = []
        # A statement alone tells the follower nothing to do.
        heard = commands[:SPAN] if any(each.action != "check" for each in commands) else ()
        for number, command in enumerate(heard, 1):
            probability = self._probability(command)
            reaction, moves, _ = self.follower.react(command, game.view())
            game.move(moves)
            reactions.append(reaction)
            last = number == len(heard) or game.over or reaction in ("help", "hesitate")
            said = normalise(command.words).split() or [""]
            repeated = repeated_share(said, {w for each in self._recent for w in each})
            cas = settings.alignment(repeated if self._recent else None)
            factors.append(Factors(self._satisfaction.of_leg(last), probability, cas))
            self._recent.append(said)
            if last:
                break
        return reactions or ["help"], factors

    def _probability(self, command: Command) -> float:
        """P(words), which the realiser can give only within the generation space."""
        simulation, follower = self.simulation, self.follower
        if not (parsed := command.cues is None and follower.parser.parse(command.words)):
            return simulation.settings.reward.unparsed_probability
        several = len(weigh(command, self.game.view(), follower.parser, True)) > 1
        failed = bool(self._turns) and {*self._turns[-1].reactions} != {"perform"}
        need = need_of(simulation.settings.high_need, follower.familiar, failed, several)
        kind, wording = parsed[0].type, parsed[0].wording
        likelihood = simulation.lookup.probability(kind, wording, need)
        return simulation.settings.reward.word_probability(likelihood, len(wording))
