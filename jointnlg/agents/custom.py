"""A user's own agent. It needs ``act``; the other methods are optional."""

import json
import operator
from contextlib import suppress
from copy import deepcopy
from random import Random

import numpy as np
from pydantic import Field

from jointnlg.core.errors import SettingsError
from jointnlg.core.plugins import Plugin
from jointnlg.core.storage import Json, Stored
from jointnlg.dialogue.decisions import State, Suggestion
from jointnlg.envs.navigate import NavigateEnv


class CustomSettings(Plugin):
    episodes: int = Field(3000, ge=0, description="of training")


class CustomAgent:
    suggest: Suggestion = None
    skips_forced = False

    def __init__(self, settings: CustomSettings, env: NavigateEnv) -> None:
        made, self.name, self.env = settings.make(env), settings.factory, env
        self._own = deepcopy(made) if settings.ready_made else made  # so that no two trials share
        if not hasattr(made, "act"):
            raise SettingsError(f"{self.name} is no agent. Give it act(observation, info).")

    def begin(self, rng: Random, learning: bool) -> None:
        if hasattr(self._own, "begin"):
            self._own.begin(rng, learning)

    def act(self, observation: State, info: Json) -> int:
        if "action_mask" in info:  # It comes from a user's own environment, through ``Run.act``.
            action = self._own.act(np.array(observation, np.int64), info)
        else:
            action = self._own.act(*self.env.as_arrays(observation, info))
        with suppress(TypeError):
            if 0 <= (number := operator.index(action)) < len(self.env.vocabulary.actions):
                return number
        raise SettingsError(f"{self.name}.act returned {action!r}. Return one of info['legal'].")

    def learn(self, reward: float, observation: State, info: Json) -> None:
        if hasattr(self._own, "learn"):
            self._own.learn(reward, *self.env.as_arrays(observation, info))

    def stored(self) -> Stored:
        if hasattr(self._own, "to_json") and hasattr(self._own, "restore"):
            try:
                return Stored(
                    {"state": json.loads(json.dumps(self._own.to_json(), allow_nan=False))}
                )
            except (TypeError, ValueError) as error:
                raise SettingsError(
                    f"{self.name}.to_json() must give plain JSON: {error}."
                ) from None
        if hasattr(self._own, "learn"):
            raise SettingsError(
                f"what {self.name} learns would be lost. Give it to_json() and restore(state)."
            )
        return Stored({})

    def restore(self, stored: Stored, partly: bool = False) -> None:
        if "state" in stored.body:
            self._own.restore(stored.body["state"])
