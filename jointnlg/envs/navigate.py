"""``jointnlg/Navigate-v0`` and ``jointnlg/TreasureHunt-v0``."""

import operator

import gymnasium as gym
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from numpy.typing import NDArray

from jointnlg.dialogue.engine import Dialogue, Exchange
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.envs.base import GuidingEnv
from jointnlg.follower.simulated import Follower
from jointnlg.game.navigation import Game
from jointnlg.render.text import Turn, turns_of
from jointnlg.storage import Json

Observation = NDArray[np.int64]


class NavigateEnv(GuidingEnv[Observation, np.int64]):
    """Lead a simulated follower through a generated building, one decision a step.

    Actions: ``Discrete``, named in ``vocabulary.actions``. ``info["action_mask"]`` and
    ``action_masks()`` give those that are grammatical and true. A masked action costs
    ``masked_cost`` more and stands for the allowed action ``legal[action % len(legal)]``.

    Observations: ``MultiDiscrete``, named in ``vocabulary.variables``. Words are in ``info``.

    Rewards: -1 an action, and weight x satisfaction x P(words) x CAS a finished instruction.

    Endings: terminated at the goal; truncated, with a charge, when the turns run out.
    """

    def _prepare(self) -> None:
        self.vocabulary = self.simulation.vocabulary
        self.action_space = gym.spaces.Discrete(len(self.vocabulary.actions))
        sizes = [len(values) for values in self.vocabulary.variables.values()]
        self.observation_space = gym.spaces.MultiDiscrete(sizes)
        self._dialogue: Dialogue | None = None
        self._over = True

    @property
    def dialogue(self) -> Dialogue:
        if self._dialogue is None:
            raise ResetNeeded("call reset() first")
        return self._dialogue

    def scene(self) -> tuple[Game, list[Turn]]:
        return self.dialogue.game, turns_of(self.dialogue.log)

    def begin(self, game: Game, follower: Follower) -> tuple[Observation, Json]:
        return self.take_up(Dialogue(self.simulation, game, follower))

    def take_up(self, dialogue: Dialogue) -> tuple[Observation, Json]:
        self._dialogue, self._over = dialogue, False
        return self._offer(dialogue, dialogue.prior())

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, Json]:
        dialogue, number = self._dialogue, operator.index(action)
        if self._over or dialogue is None:
            raise ResetNeeded("no dialogue is under way: call reset()")
        menu = dialogue.composer.menu
        if masked := number not in menu.choice_of:
            if not 0 <= number < len(menu.mask):
                raise InvalidAction(f"action {number} is outside {self.action_space}")
            number = menu.actions[number % len(menu.actions)]
        reward, exchange = dialogue.step(menu.choice_of[number])
        # At the end there is nothing left to describe, so the last observation stands.
        ended = exchange is not None and dialogue.game.over
        observation, info = self._offer(dialogue, menu.uniform if ended else dialogue.prior())
        if masked:
            reward -= dialogue.reward.masked_cost
            info["masked"] = True
        if exchange is not None:
            self._over = ended or dialogue.out_of_turns
            self._report(dialogue, exchange, info)
        return observation, reward, ended, dialogue.out_of_turns, info

    def _offer(self, dialogue: Dialogue, prior: tuple[float, ...]) -> tuple[Observation, Json]:
        menu = dialogue.composer.menu
        info = {
            "action_mask": menu.mask.copy(),
            "legal": menu.actions,
            "prior": prior,
            "masked": False,
        }
        return dialogue.composer.state.copy(), info

    def _report(self, dialogue: Dialogue, exchange: Exchange, info: Json) -> None:
        _, said, info["reaction"], info["on_plan"], info["caused_turn"], progress, factors, _ = (
            exchange
        )
        info["instruction"], info["type"] = said.words, said.instruction.type
        info["satisfaction"], info["probability"], info["cas"] = factors
        info["progress"], info["forfeit"] = progress, dialogue.forfeit
        info["contradiction"] = said.detail not in said.given
        info["turn_over"] = self._over or dialogue.composer.draft.decision == "move"
        if self._over:
            info["is_success"], info["turns"] = dialogue.game.arrived, dialogue.game.turns
            info["dialogue_satisfaction"] = dialogue.satisfaction.of_dialogue()
        if info["turn_over"]:
            self._show()

    def action_masks(self) -> NDArray[np.int8]:
        return self.dialogue.composer.menu.mask.copy()


class TreasureHuntEnv(NavigateEnv):
    """GIVE's game: lead the follower to buttons, have it press the right ones, and take the trophy.

    It has the decisions of ``NavigateEnv`` and two more: whether to warn of an alarm, and how to
    refer to a button that is in view. It terminates with the trophy or with an alarm, which is
    charged all that playing on could have cost.
    """

    usual = EnvSettings(kind="treasure-hunt")
