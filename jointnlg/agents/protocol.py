"""What an agent must do."""

from random import Random
from typing import Protocol

from jointnlg.envs.navigate import NavigateEnv, Observation
from jointnlg.storage import Json, Stored


class Agent(Protocol):
    def begin(self, rng: Random, learning: bool) -> None:
        """An episode starts. All of its randomness comes from ``rng``."""

    def act(self, observation: Observation, info: Json) -> int:
        """One of ``info["legal"]``."""

    def learn(self, reward: float, observation: Observation, info: Json) -> None:
        """What followed the last action. It is called only in an episode of learning."""


class StoredAgent(Agent, Protocol):
    """One that a run can hold."""

    env: NavigateEnv

    def stored(self) -> Stored: ...

    def restore(self, stored: Stored, other_game: bool = False) -> None:
        """From ``other_game``, it takes what applies to this one."""
