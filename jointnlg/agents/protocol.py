"""What an agent must do."""

from random import Random
from typing import NamedTuple, Protocol

from jointnlg.core.storage import Json, Stored
from jointnlg.dialogue.decisions import State, Suggestion
from jointnlg.envs.navigate import NavigateEnv


class Agent(Protocol):
    """A policy. It is given the observation and ``info``, and nothing else."""

    suggest: Suggestion  # what it wants under ``info["suggested"]``
    skips_forced: bool  # whether it may be spared the decisions that have one legal action

    def begin(self, rng: Random, learning: bool) -> None:
        """Start an episode, whose randomness must all come from ``rng``."""

    def act(self, observation: State, info: Json) -> int:
        """Return one of ``info["legal"]``."""

    def learn(self, reward: float, observation: State, info: Json) -> None:
        """Learn from what followed the last action. Only training calls this."""


class StoredAgent(Agent, Protocol):
    """An agent that a run can hold."""

    def stored(self) -> Stored: ...

    def restore(self, stored: Stored, partly: bool = False) -> None:
        """Take up a stored policy by the names of its states and actions.

        ``partly`` allows one of another game or other rules: what this agent has no name for is
        left out, and what the policy lacks starts untrained. Otherwise either is damage.
        """


class Instructor(NamedTuple):
    """An agent, and the environment that it speaks in."""

    env: NavigateEnv
    agent: StoredAgent
