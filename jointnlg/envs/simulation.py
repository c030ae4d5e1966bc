"""What all dialogues of one environment share: its settings and its fitted models."""

from random import Random
from typing import Literal

from pydantic import Field

from jointnlg.corpora.tables import Tables
from jointnlg.envs.decisions import Vocabulary
from jointnlg.envs.follower import FollowerSettings
from jointnlg.envs.reactions import ReactionModel, fit_reactions
from jointnlg.envs.reward import RewardSettings
from jointnlg.envs.spatial import WorldSettings
from jointnlg.language.parsing import Parser
from jointnlg.language.space import Space, builtin_space
from jointnlg.realisers.lookup import Lookup
from jointnlg.realisers.protocol import Realiser
from jointnlg.settings import Settings, Source, resolve

SPLITS = ("train", "validation", "test")  # no two share a world


class EnvSettings(Settings):
    kind: Literal["navigate"] = "navigate"
    turns_per_leg: int = Field(2, ge=1, le=100, description="the turn limit, per leg of the route")
    enforce_detail: bool = Field(False, description="mask wording that contradicts the content")
    world: WorldSettings = WorldSettings()
    follower: FollowerSettings = FollowerSettings()
    reward: RewardSettings = RewardSettings()


def env_settings(source: Source | EnvSettings) -> EnvSettings:
    return resolve(source, {"navigate": EnvSettings}, "environment")


def stream(seed: int, split: str, episode: int, owner: str) -> Random:
    """A random stream of its own for the world, the follower or the agent of one episode."""
    return Random(f"{seed}/{split}/{episode}/{owner}")


class Simulation:
    def __init__(
        self, settings: EnvSettings, space: Space, realiser: Realiser, reactions: ReactionModel
    ) -> None:
        self.settings, self.space, self.reactions = settings, space, reactions
        self.lookup = Lookup(realiser)
        self.vocabulary = Vocabulary(space)
        self.parser = Parser(space, *settings.world.names())

    @classmethod
    def fit(cls, settings: EnvSettings, realiser: Realiser, tables: Tables) -> "Simulation":
        """With the built-in space, and a follower fitted on the tables."""
        space = builtin_space()
        reactions = fit_reactions(tables, tuple(space.types), settings.follower.features)
        return cls(settings, space, realiser, reactions)
