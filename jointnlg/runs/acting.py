"""A run's policy, acting in a Gymnasium environment that the user drives."""

from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np

from jointnlg.agents.protocol import Instructor
from jointnlg.core.errors import SettingsError
from jointnlg.envs.navigate import with_legal


class Actor:
    """Checks what the user's environment gave, and hands it to an agent of its own."""

    def __init__(self, instructor: Instructor) -> None:
        self._vocabulary, self._agent = instructor.env.vocabulary, instructor.agent
        self._sizes = [len(values) for values in self._vocabulary.variables.values()]
        self._rng, self._begun = Random(0), False

    def act(self, observation: Any, info: Mapping[str, Any], seed: int | None) -> int:
        state, given = self._checked(observation, info)
        if seed is not None:
            self._rng.seed(seed)
        # Only the first step of a dialogue begins a turn without following an instruction.
        due = self._vocabulary.variables["decision"][state[0]]
        if not self._begun or (due == "move" and "instruction" not in info):
            self._agent.begin(self._rng, False)
            self._begun = True
        return int(self._agent.act(state, given))

    def _checked(self, observation: Any, info: Mapping[str, Any]) -> tuple[list[int], Any]:
        remedy = "Pass on what reset() or step() gave, in an environment like run.make_env()."
        try:
            state, mask = np.asarray(observation), np.asarray(info["action_mask"])
            fits = (
                state.shape == (len(self._sizes),)
                and mask.shape == (len(self._vocabulary.actions),)
                and state.dtype.kind in "iu"
                and bool(((state >= 0) & (state < self._sizes)).all())
            )
            given = with_legal(dict(info))
            fits = fits and 0 < len(given["legal"]) == len(given["prior"])
        except (LookupError, TypeError, ValueError):
            fits = False
        if not fits:
            raise SettingsError(
                f"this run acts on {len(self._sizes)} variables, and an info with a prior and an "
                f"action_mask over {len(self._vocabulary.actions)} actions. {remedy}"
            )
        if self._agent.suggest and "suggested" not in info:
            raise SettingsError(
                "the baseline `greedy` needs the likeliest wording, which Gymnasium's info lacks. "
                "Use run.evaluate(), or train with another --policy."
            )
        return state.tolist(), given
