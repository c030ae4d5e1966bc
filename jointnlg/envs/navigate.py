"""``jointnlg/Navigate-v0`` and ``jointnlg/TreasureHunt-v0``."""

import operator

import gymnasium as gym
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from numpy.typing import NDArray

from jointnlg.envs.base import GuidingEnv
from jointnlg.envs.dialogue import Dialogue, Exchange
from jointnlg.envs.follower import Follower
from jointnlg.envs.game import Game
from jointnlg.envs.rendering import Turn, turns_of
from jointnlg.envs.settings import EnvSettings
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
        self._numbers = list(self.vocabulary.value_number.values())
        self._dialogue: Dialogue | None = None
        self._last: list[int] = []

    @property
    def dialogue(self) -> Dialogue:
        if self._dialogue is None:
            raise ResetNeeded("call reset() first")
        return self._dialogue

    def scene(self) -> tuple[Game, list[Turn]]:
        return self.dialogue.game, turns_of(self.dialogue.log)

    def begin(self, game: Game, follower: Follower) -> tuple[Observation, Json]:
        self._dialogue = Dialogue(self.simulation, game, follower)
        return self._observe(), self._menu()

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, Json]:
        dialogue, number = self.dialogue, operator.index(action)
        if dialogue.out_of_turns or dialogue.game.over:
            raise ResetNeeded("the dialogue is over: call reset()")
        menu = dialogue.composer.menu
        masked = number not in menu.actions
        if masked and not 0 <= number < len(menu.mask):
            raise InvalidAction(f"action {number} is outside {self.action_space}")
        index = number % len(menu.actions) if masked else menu.actions.index(number)
        reward, exchange = dialogue.step(menu.choices[index])
        ended = exchange is not None and dialogue.game.over
        # At the end there is nothing left to describe, so the last observation stands.
        info = self._menu(ended)
        observation = np.array(self._last, dtype=np.int64) if ended else self._observe()
        if masked:
            reward -= dialogue.reward.masked_cost
            info["masked"] = True
        if exchange is not None:
            info |= self._report(exchange)
        return observation, reward, ended, dialogue.out_of_turns, info

    def _observe(self) -> Observation:
        numbers = map(operator.getitem, self._numbers, self.dialogue.composer.observe())
        self._last = list(numbers)
        return np.array(self._last, dtype=np.int64)

    def _menu(self, over: bool = False) -> Json:
        menu = self.dialogue.composer.menu
        prior = menu.uniform if over else self.dialogue.prior()
        return {
            "action_mask": menu.mask.copy(),
            "legal": menu.actions,
            "prior": prior,
            "masked": False,
        }

    def _report(self, exchange: Exchange) -> Json:
        dialogue, said = self.dialogue, exchange.said
        over = dialogue.game.over or dialogue.out_of_turns
        info = {
            "instruction": said.words,
            "type": said.instruction.type,
            "forfeit": dialogue.forfeit,
            "reaction": exchange.reaction,
            **exchange.factors._asdict(),
            "progress": exchange.progress,
            "on_plan": exchange.on_plan,
            "caused_turn": exchange.caused,
            "contradiction": said.detail not in said.given,
            "turn_over": over or dialogue.composer.draft.decision == "move",
        }
        if over:
            info["is_success"] = dialogue.game.arrived
            info["turns"] = dialogue.game.turns
            info["dialogue_satisfaction"] = dialogue.satisfaction.of_dialogue()
        if info["turn_over"]:
            self._show()
        return info

    def action_masks(self) -> NDArray[np.int8]:
        return self.dialogue.composer.menu.mask.copy()


class TreasureHuntEnv(NavigateEnv):
    """GIVE's game: lead the follower to buttons, have it press the right ones, and take the trophy.

    It has the decisions of ``NavigateEnv`` and two more: whether to warn of an alarm, and how to
    refer to a button that is in view. It terminates with the trophy or with an alarm, which is
    charged all that playing on could have cost.
    """

    usual = EnvSettings(kind="treasure-hunt")
