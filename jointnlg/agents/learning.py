"""Any agent from its settings, and the loop that trains it."""

from collections.abc import Iterator
from typing import Protocol

from jointnlg.agents.actor_critic import ActorCriticAgent
from jointnlg.agents.custom import CustomAgent, CustomSettings
from jointnlg.agents.episodes import Outcome, play
from jointnlg.agents.hsmq import HSMQAgent, HSMQSettings
from jointnlg.agents.matching import Matching
from jointnlg.agents.ppo import PPOAgent, PPOSettings
from jointnlg.agents.protocol import Instructor, StoredAgent
from jointnlg.agents.settings import AgentSettings
from jointnlg.core.extras import require
from jointnlg.core.storage import Stored
from jointnlg.envs.navigate import NavigateEnv


class Trainer(Protocol):
    def rounds(self, done: int) -> Iterator[list[Outcome]]:
        """Train on from so many episodes. Between two rounds, training can be stored."""

    def stored(self) -> Stored:
        """Return what training needs to go on, besides the agent."""

    def restore(self, stored: Stored, partly: bool) -> None: ...


class _Episodic:
    def __init__(self, instructor: Instructor, seed: int, episodes: int) -> None:
        self._instructor, self._seed, self._episodes = instructor, seed, episodes

    def rounds(self, done: int) -> Iterator[list[Outcome]]:
        for number in range(done, self._episodes):
            yield [play(*self._instructor, self._seed, "train", number, True).outcome]

    def stored(self) -> Stored:
        return Stored({})

    def restore(self, stored: Stored, partly: bool) -> None:
        """Nothing is needed, since each episode's chances follow from its number."""


def make_agent(settings: AgentSettings, env: NavigateEnv) -> StoredAgent:
    """Make an untrained agent. Only a user's own is given the environment."""
    if isinstance(settings, PPOSettings):
        return PPOAgent(settings, env.vocabulary)
    if isinstance(settings, CustomSettings):
        return CustomAgent(settings, env)
    matching = None
    if settings.policy == "matched":
        matching = Matching(env.simulation.wordings, env.vocabulary)
    if isinstance(settings, HSMQSettings):
        return HSMQAgent(settings, env.vocabulary, matching)
    return ActorCriticAgent(settings, env.vocabulary, matching)


def require_libraries(settings: AgentSettings) -> None:
    if isinstance(settings, PPOSettings):
        require("neural", "PPO", "torch", "sb3_contrib", "safetensors")
        settings.require_whole_batches()


def make_trainer(settings: AgentSettings, instructor: Instructor, seed: int) -> Trainer:
    env, agent = instructor
    if not isinstance(agent, PPOAgent):
        return _Episodic(instructor, seed, settings.episodes)
    from jointnlg.agents.ppo_training import PPOTrainer

    return PPOTrainer(agent, env, seed)
