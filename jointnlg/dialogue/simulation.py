"""What all dialogues of one environment share: its settings and its fitted models."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from random import Random

from jointnlg.core.errors import SettingsError
from jointnlg.corpora.tables import Tables
from jointnlg.dialogue.custom import CustomFactor
from jointnlg.dialogue.settings import HUNT, EnvSettings
from jointnlg.follower.custom import CustomFollower
from jointnlg.follower.reactions import ReactionModel, fit_reactions
from jointnlg.follower.simulated import Follower
from jointnlg.language.grammar import Grammar
from jointnlg.language.parsing import Parser, name_fault
from jointnlg.realisers.lookup import Lookup, WithEvenTypes
from jointnlg.realisers.protocol import Fitted, Realiser
from jointnlg.speaker.composer import Speaker
from jointnlg.speaker.habits import Habits
from jointnlg.speaker.vocabulary import Vocabulary
from jointnlg.tasks.hunt import new_game
from jointnlg.tasks.navigation import Game
from jointnlg.tasks.task import Task
from jointnlg.world.generator import generate
from jointnlg.world.grid import SAFE, World
from jointnlg.world.hunt_generator import generate_hunt
from jointnlg.world.settings import FLOOR_NAMES

_habits = lru_cache(4)(Habits)  # since a comparison makes many simulations of one corpus


def stream(seed: int, split: str, episode: int, owner: str) -> Random:
    """Return the random stream of the world, the follower or the agent in one episode."""
    return Random(f"{seed}/{split}/{episode}/{owner}")


class Simulation:
    def __init__(
        self,
        settings: EnvSettings,
        grammar: Grammar,
        realiser: Realiser,
        reactions: ReactionModel,
        tables: Tables,
    ) -> None:
        self.habits = _habits(tables, grammar) if settings.anchor_content else None
        self.wordings = tables.fitting_counts().wordings  # how often people said each
        self.settings, self.reactions, self.plan = settings, reactions, settings.plan
        self.drawn: Mapping[tuple[int, str, int], Task] = {}  # by seed, split and episode
        things, rooms = (self.plan.world if self.plan else settings.world).names()
        if settings.kind == HUNT:
            grammar, things = grammar.for_hunts, (*things, SAFE)
            realiser = WithEvenTypes(
                realiser, {name: grammar.types[name] for name in grammar.hunt_types}
            )
        self.grammar, self.lookup = grammar, Lookup(realiser)
        self.parser = self.parser_for(things, rooms, self.plan.world if self.plan else None)
        self.own_factors = [CustomFactor(each) for each in settings.reward.custom.values()]
        self.speaker = Speaker(
            Vocabulary(grammar, settings.variables),
            settings.enforce_detail,
            settings.high_need,
            settings.reward.cas_memory,
            settings.follower.compass,
            settings.follower.odometer,
            "foot" if settings.units == "feet" else "metre",
        )

    def parser_for(
        self, things: Collection[str], rooms: Collection[str], world: World | None
    ) -> Parser:
        """Return a parser that knows these names, and refuse any that could be misunderstood."""
        if shared := {*things} & {*rooms}:
            raise SettingsError(
                f"a room and a landmark are both called {min(shared)!r}. Rename one."
            )
        if fault := next(filter(None, map(name_fault, (*things, *rooms))), None):
            raise SettingsError(fault)
        floors, spellings = (world.floor_names, world.spellings) if world else (FLOOR_NAMES, {})
        return Parser(self.grammar, things, rooms, floors, spellings)

    def task(self, rng: Random) -> Task:
        settings = self.settings
        if self.plan:
            return Task.from_map(self.plan, rng)
        if settings.kind == HUNT:
            return Task.from_map(generate_hunt(settings.hunt, settings.world, rng), rng)
        return Task.from_map(generate(settings.world, rng), rng)

    def episode(
        self,
        seed: int,
        split: str,
        number: int,
        familiar: bool | None = None,
        task: Task | None = None,
    ) -> tuple[Game, Follower]:
        """Draw an episode's game and follower, unless its task or familiarity is given."""
        parser = self.parser_for(*task.world.names(), task.world) if task else self.parser
        task = task or self.drawn.get((seed, split, number))
        task = task or self.task(stream(seed, split, number, "world"))
        rng, profile = stream(seed, split, number, "follower"), self.settings.follower
        drawn = rng.random() < profile.familiar
        follower = (CustomFollower if profile.custom else Follower)(
            profile, self.reactions, parser, drawn if familiar is None else familiar, rng
        )
        return new_game(task, self.settings.turns_per_leg), follower

    @classmethod
    def fit(cls, settings: EnvSettings, realiser: Fitted, tables: Tables) -> "Simulation":
        """Make a simulation whose follower is fitted on the tables."""
        grammar = realiser.grammar
        reactions = fit_reactions(tables, tuple(grammar.types), settings.follower.features)
        return cls(settings, grammar, realiser, reactions, tables)
