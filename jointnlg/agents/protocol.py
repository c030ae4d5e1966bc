"""What an agent must do."""

from random import Random
from typing import NamedTuple, Protocol

from jointnlg.dialogue.decisions import State, Suggestion
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.storage import Json, Stored


class Agent(Protocol):
    """A policy. It is given the observation and ``info``, and nothing else."""

    suggest: Suggestion  # what it wants under ``info["suggested"]``

    def begin(self, rng: Random, learning: bool) -> None:
        """Start an episode, whose randomness must all come from ``rng``."""

    def act(self, observation: State, info: Json) -> int:
        """Return one of ``info["legal"]``."""

    def learn(self, reward: float, observation: State, info: Json) -> None:
        """Learn from what followed the last action. Only training calls this."""


class StoredAgent(Agent, Protocol):
    """An agent that a run can hold."""

    def stored(self) -> Stored: ...

    def restore(self, stored: Stored, other_game: bool = False) -> None:
        """Take up a stored policy. Of one from another game, take what applies to this one."""


class Instructor(NamedTuple):
    """An agent, and the environment that it speaks in."""

    env: NavigateEnv
    agent: StoredAgent
