"""The Gymnasium adapters whose actions are decisions: Navigate and TreasureHunt."""

import operator

import numpy as np
from gymnasium.error import InvalidAction
from gymnasium.spaces import Discrete, MultiDiscrete, Space
from numpy.typing import NDArray

from jointnlg.dialogue.decisions import DecisionDialogue, State
from jointnlg.envs.base import GuidingEnv
from jointnlg.render.text import Turn, turns_of
from jointnlg.storage import Json

Observation = NDArray[np.int64]


class NavigateEnv(GuidingEnv[Observation, np.int64, DecisionDialogue]):
    """Lead a simulated follower through a building, one decision a step.

    Actions are named in ``vocabulary.actions``, and the observed variables in
    ``vocabulary.variables``. The words are in ``info``. docs/environment.md has the reward.
    """

    driver = DecisionDialogue

    def _spaces(self) -> tuple[Space[np.int64], Space[Observation]]:
        sizes = [len(values) for values in self.vocabulary.variables.values()]
        return Discrete(len(self.vocabulary.actions)), MultiDiscrete(sizes)

    def _first_observation(self) -> tuple[Observation, Json]:
        return self.as_arrays(*self.dialogue.observe())

    def _turns(self) -> list[Turn]:
        return turns_of(self.dialogue.log)

    def as_arrays(self, state: State, info: Json) -> tuple[Observation, Json]:
        """Put the engine's observation and ``info`` into Gymnasium's form."""
        info["action_mask"] = self.action_masks()
        return np.array(state, np.int64), info

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, Json]:
        """Take one decision.

        Args:
            action: Any action. A masked one costs more, and stands for
                ``legal[action % len(legal)]``.

        Returns:
            The observation, the reward, whether the game is won or lost, whether the turns have
            run out, and ``info``.
        """
        dialogue, number = self._under_way(), operator.index(action)
        if not 0 <= number < len(self.vocabulary.actions):
            raise InvalidAction(f"action {number} is outside {self.action_space}")
        state, reward, info = dialogue.step(number)
        observation, info = self.as_arrays(state, info)
        if info.get("turn_over"):
            self._show()
        over = dialogue.ended and dialogue.game.over
        return observation, reward, over, dialogue.ended and not over, info

    def action_masks(self) -> NDArray[np.int8]:
        """Tell which actions are grammatical and true of the scene.

        Returns:
            1 for each action that is allowed now, and 0 for the others.
        """
        return self.dialogue.composer.legal.mask.copy()


class TreasureHuntEnv(NavigateEnv):
    """GIVE's game: lead the follower to buttons, have it press the right ones, and take the trophy.

    It has the decisions of ``NavigateEnv`` and two more: whether to warn of an alarm, and how to
    refer to a button that is in view.
    """

    kind = "treasure-hunt-v0"
