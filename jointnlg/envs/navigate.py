"""The Gymnasium adapters whose actions are decisions: Navigate and TreasureHunt."""

import operator
import warnings
from functools import lru_cache

import numpy as np
from gymnasium.error import InvalidAction
from gymnasium.spaces import Discrete, MultiDiscrete, Space
from numpy.typing import NDArray

from jointnlg.core.storage import Json
from jointnlg.dialogue.decisions import DecisionDialogue, State
from jointnlg.dialogue.settings import HUNT
from jointnlg.envs.base import GuidingEnv
from jointnlg.render.text import Turn, turns_of

Observation = NDArray[np.int64]

_BY_ACTION = ("prior", "balance")
_WATCHED = 50  # actions in a row; if most of them are masked, the agent cannot be using the mask


@lru_cache(4096)
def _spread(
    legal: tuple[int, ...], values: tuple[float, ...], size: int, kind: type[np.generic]
) -> NDArray[np.generic]:
    """Put the legal actions' values into an array over all actions."""
    found = np.zeros(size, kind)
    found.put(legal, values)
    return found


def with_legal(info: Json) -> Json:
    """Return ``info`` that Gymnasium gave in the form that agents take.

    In that form ``legal`` lists the allowed actions, and ``prior`` and ``balance`` have an entry
    for each of them.
    """
    legal = np.flatnonzero(info["action_mask"])
    kept = {key: tuple(np.asarray(info[key])[legal].tolist()) for key in _BY_ACTION}
    return info | kept | {"legal": tuple(legal.tolist())}


class NavigateEnv(GuidingEnv[Observation, np.int64, DecisionDialogue]):
    """Lead a simulated follower through a building, one decision a step.

    Actions are named in ``vocabulary.actions``, and the observed variables in
    ``vocabulary.variables``. docs/environment.md has the reward.

    The keys of ``info`` are:

    - Always: ``action_mask``, ``prior``, ``balance`` and ``masked``, which tells whether the last
      action was masked.
    - After an instruction: ``instruction``, ``type``, ``reaction``, ``turn_over`` and the factors
      ``satisfaction``, ``probability`` and ``cas``. For learners there are also ``progress``,
      ``on_plan``, ``contradiction``, ``forfeit`` and ``quality``, which is what the instruction
      does to the product's logarithm.
    - Between instructions: ``product`` (paid so far), ``product_on_arrival``, ``stake`` (that with
      the other factors at 1), ``counted`` (the instructions in the product), ``done`` and
      ``remaining``.
    - At the end: ``is_success``, ``turns``, ``legs``, ``dialogue_satisfaction``,
      ``dialogue_probability`` and ``dialogue_cas``.
    """

    driver = DecisionDialogue
    _taken, _masked, _warned = 0, 0, False

    def _spaces(self) -> tuple[Space[np.int64], Space[Observation]]:
        sizes = [len(values) for values in self.vocabulary.variables.values()]
        return Discrete(len(self.vocabulary.actions)), MultiDiscrete(sizes)

    def _first_observation(self) -> tuple[Observation, Json]:
        return self._for_gymnasium(*self.dialogue.observe())

    def _turns(self) -> list[Turn]:
        return turns_of(self.dialogue.log)

    def as_arrays(self, state: State, info: Json) -> tuple[Observation, Json]:
        """Put the engine's observation and ``info`` into the form that plug-in agents take."""
        info["action_mask"] = self.action_masks()
        self._watch(info["masked"])
        return np.array(state, np.int64), info

    def _for_gymnasium(self, state: State, info: Json) -> tuple[Observation, Json]:
        """Every key keeps one shape, since replay buffers store ``info`` in arrays."""
        observation, info = self.as_arrays(state, info)
        legal, size = info.pop("legal"), len(info["action_mask"])
        info["prior"] = _spread(legal, info["prior"], size, np.float64).copy()
        info["balance"] = _spread(legal, info["balance"], size, np.int8).copy()
        return observation, info

    def _watch(self, masked: bool) -> None:
        """Warn once if the agent ignores the mask, which nothing else would show."""
        self._taken, self._masked = self._taken + 1, self._masked + masked
        if self._taken < _WATCHED:
            return
        if 2 * self._masked > self._taken and not self._warned:
            self._warned = True
            warnings.warn(
                f"{self._masked} of the last {self._taken} actions were masked. Each costs more "
                "and stands for an arbitrary legal one, so the rewards say little about the "
                "policy. Choose among info['action_mask']. With MaskablePPO, pass action_masks to "
                "predict(), and use sb3_contrib's MaskableEvalCallback and evaluate_policy.",
                stacklevel=5,  # the caller of step()
            )
        self._taken = self._masked = 0

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, Json]:
        """Take one decision.

        Args:
            action: Any action. A masked one costs more, and stands for one of the legal ones.

        Returns:
            The observation, the reward, whether the dialogue has ended, False, and ``info``.
            Running out of turns ends it too, since its reward settles the failure.
        """
        dialogue, number = self._under_way(), operator.index(action)
        if not 0 <= number < len(self.vocabulary.actions):
            raise InvalidAction(f"action {number} is outside {self.action_space}")
        state, reward, info = dialogue.step(number)
        observation, info = self._for_gymnasium(state, info)
        if info.get("turn_over"):
            self._show()
        return observation, reward, dialogue.ended, False, info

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

    kind = HUNT
