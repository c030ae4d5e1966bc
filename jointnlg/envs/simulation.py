"""What all dialogues of one environment share: its settings and its fitted models."""

from collections.abc import Collection
from random import Random
from typing import Literal

from pydantic import Field

from jointnlg.corpora.tables import Tables
from jointnlg.envs.decisions import Vocabulary
from jointnlg.envs.follower import FollowerSettings
from jointnlg.envs.reactions import ReactionModel, fit_reactions
from jointnlg.envs.reward import RewardSettings
from jointnlg.envs.spatial import WorldSettings, is_speakable
from jointnlg.envs.view import FORKS
from jointnlg.errors import SettingsError
from jointnlg.language.parsing import Parser
from jointnlg.language.space import Space, builtin_space
from jointnlg.realisers.lookup import Lookup
from jointnlg.realisers.protocol import Realiser
from jointnlg.settings import Settings, Source, resolve


class EnvSettings(Settings):
    kind: Literal["navigate"] = "navigate"
    turns_per_leg: int = Field(2, ge=1, le=100, description="the turn limit, per leg of the route")
    enforce_detail: bool = Field(False, description="mask wording that contradicts the content")
    high_need: tuple[Literal["readings", "unfamiliar", "failure"], ...] = Field(
        ("readings", "unfamiliar", "failure"), description="what makes the information need high"
    )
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
        self.parser = self.parser_for(*settings.world.names())

    def parser_for(self, things: Collection[str], rooms: Collection[str]) -> Parser:
        """A parser that knows these names, if the follower could not take one for another thing."""
        nouns = self.space.nouns
        taken = {*self.space.synonyms, *nouns["area"], *FORKS}
        clashes = (taken & {*things}) | ({*taken, *nouns["thing"], *things} & {*rooms})
        for name in sorted(clashes):
            raise SettingsError(
                f"the name {name!r} already stands for a doorway, a passage or a landmark. "
                f"Give it a word more, as in 'main {name}'."
            )
        for name in (*things, *rooms):
            if not is_speakable(name):
                raise SettingsError(f"the name {name!r} must be words in lower case.")
        return Parser(self.space, things, rooms)

    @classmethod
    def fit(cls, settings: EnvSettings, realiser: Realiser, tables: Tables) -> "Simulation":
        """With the built-in space, and a follower fitted on the tables."""
        space = builtin_space()
        reactions = fit_reactions(tables, tuple(space.types), settings.follower.features)
        return cls(settings, space, realiser, reactions)
