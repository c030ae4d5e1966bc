"""Any agent from its settings, and the loop that trains it."""

from collections.abc import Iterator
from typing import Protocol

from jointnlg.agents.custom import CustomAgent, CustomSettings
from jointnlg.agents.episodes import Outcome, play
from jointnlg.agents.hierarchical import HierarchicalAgent
from jointnlg.agents.ppo import PPOAgent, PPOSettings
from jointnlg.agents.protocol import StoredAgent
from jointnlg.agents.settings import AgentSettings
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.extras import require
from jointnlg.storage import Stored


class Trainer(Protocol):
    def rounds(self, done: int) -> Iterator[list[Outcome]]:
        """Train on from so many episodes. Between two rounds, training can be stored."""

    def stored(self) -> Stored:
        """What training needs to go on, besides the agent."""

    def restore(self, stored: Stored) -> None: ...


class _Episodic:
    def __init__(self, agent: StoredAgent, seed: int, episodes: int) -> None:
        self._agent, self._seed, self._episodes = agent, seed, episodes

    def rounds(self, done: int) -> Iterator[list[Outcome]]:
        for number in range(done, self._episodes):
            yield [play(self._agent.env, self._agent, self._seed, "train", number, True).outcome]

    def stored(self) -> Stored:
        return Stored({})

    def restore(self, stored: Stored) -> None:
        """Each episode's chances follow from its number."""


def make_agent(settings: AgentSettings, env: NavigateEnv) -> StoredAgent:
    if isinstance(settings, PPOSettings):
        return PPOAgent(settings, env)
    if isinstance(settings, CustomSettings):
        return CustomAgent(settings, env)
    return HierarchicalAgent(settings, env)


def require_libraries(settings: AgentSettings) -> None:
    if isinstance(settings, PPOSettings):
        require("neural", "PPO", "torch", "sb3_contrib", "safetensors")
        settings.require_whole_batches()


def make_trainer(settings: AgentSettings, agent: StoredAgent, seed: int) -> Trainer:
    if not isinstance(agent, PPOAgent):
        return _Episodic(agent, seed, settings.episodes)
    from jointnlg.agents.ppo_training import PPOTrainer

    return PPOTrainer(agent, seed)
