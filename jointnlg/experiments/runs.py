"""A trained agent, as programs see it."""

import os
from pathlib import Path

from jointnlg.agents.hierarchical import HierarchicalAgent
from jointnlg.corpora.tables import load_tables
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.envs.reactions import fit_reactions
from jointnlg.envs.rendering import draw_dialogue, draw_map
from jointnlg.envs.simulation import Simulation, env_settings
from jointnlg.experiments.episodes import Scores, score, unseen
from jointnlg.experiments.folders import Trained, read_run, write_run
from jointnlg.experiments.naturalness import Naturalness, counts_of_dialogues, naturalness
from jointnlg.settings import Source
from jointnlg.storage import claim_empty


class Run:
    """A trained agent with all that it needs. ``train`` and ``load`` make one."""

    def __init__(self, parts: Trained) -> None:
        self._parts = parts

    def evaluate(self, episodes: int = 500, seed: int = 0, env: Source | None = None) -> Scores:
        """Scores in worlds that no training run meets, optionally under other settings."""
        agent = self._agent(env)
        return score(unseen(agent.env, agent, episodes, seed))

    def naturalness(
        self, episodes: int = 500, seed: int = 0, corpus: str | os.PathLike[str] | None = None
    ) -> Naturalness:
        """KL against the held-out speakers of the run's own corpus, or of another."""
        parts = self._parts
        tables = parts.tables if corpus is None else load_tables(Path(corpus))
        counts = counts_of_dialogues(unseen(parts.agent.env, parts.agent, episodes, seed))
        return naturalness(counts, tables, parts.realiser.space, seed)

    def demo(self, seed: int = 0) -> str:
        """The map of an unseen world, and one dialogue in it."""
        agent = self._parts.agent
        (episode,) = unseen(agent.env, agent, 1, seed)
        game = agent.env.dialogue.game
        ending = "reaches the goal" if game.arrived else "has not reached the goal"
        return (
            f"{draw_map(game.task, game.task.start)}\n\n"
            f"The follower {'knows' if episode.familiar else 'does not know'} the building.\n"
            f"{draw_dialogue(episode.log)}\n"
            f"The follower {ending} after {game.turns} of {game.limit} turns."
        )

    def _agent(self, env: Source | None) -> HierarchicalAgent:
        parts = self._parts
        if env is None:
            return parts.agent
        settings, space, reactions = (
            env_settings(env),
            parts.realiser.space,
            parts.agent.env.simulation.reactions,
        )
        if settings.follower.features != parts.settings.env.follower.features:
            reactions = fit_reactions(parts.tables, tuple(space.types), settings.follower.features)
        other = NavigateEnv(simulation=Simulation(settings, space, parts.realiser, reactions))
        agent = HierarchicalAgent(parts.settings.agent, other)
        agent.restore(parts.agent.to_json())
        return agent

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the run into a new or empty folder."""
        with claim_empty(Path(folder)):
            write_run(self._parts, Path(folder))


def load(folder: str | os.PathLike[str]) -> Run:
    """The run in a folder. Nothing is fitted again, and no code in the folder is run."""
    return Run(read_run(Path(folder)))
