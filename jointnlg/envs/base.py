"""What the environments share: their arguments, their episodes and their rendering."""

from abc import ABC, abstractmethod
from copy import copy, deepcopy
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import gymnasium as gym
from pydantic import Field, InstanceOf

from jointnlg.corpora.loading import load_tables
from jointnlg.dialogue.settings import EnvSettings, env_settings
from jointnlg.dialogue.simulation import Simulation, stream
from jointnlg.errors import SettingsError
from jointnlg.follower.custom import CustomFollower
from jointnlg.follower.simulated import Follower
from jointnlg.game.hunt import new_game
from jointnlg.game.navigation import Game
from jointnlg.game.task import Task
from jointnlg.language.extending import load_grammar
from jointnlg.realisers.fitting import fit_realiser, realiser_settings
from jointnlg.render.text import Turn, draw_map, draw_turns
from jointnlg.settings import Settings, Source, suggest, validate
from jointnlg.storage import Json

Seen = TypeVar("Seen")
Done = TypeVar("Done")


class ResetOptions(Settings):
    episode: int | None = Field(None, ge=0)
    split: Literal["train", "validation", "test"] | None = None  # no two share a world
    familiar: bool | None = None
    task: InstanceOf[Task] | None = None  # in place of a generated one


_NO_OPTIONS = ResetOptions()


class GuidingEnv(gym.Env[Seen, Done], ABC):
    """``reset(seed=s)`` begins episode 0 of that seed, and a plain ``reset()`` the next episode."""

    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}
    usual = EnvSettings()

    def __init__(
        self,
        realiser: Source | object = "bn",
        settings: Source | EnvSettings | None = None,
        corpus: Path | str | None = None,
        render_mode: str | None = None,
        *,
        words: Path | str | None = None,
        simulation: Simulation | None = None,
    ) -> None:
        if render_mode not in (None, *(modes := self.metadata["render_modes"])):
            raise SettingsError(
                f"unknown render mode {render_mode!r}. {suggest(render_mode, modes)}"
            )
        self.render_mode = render_mode
        if simulation is None:
            chosen, grammar = env_settings(settings or self.usual, self.usual), load_grammar(words)
            tables = load_tables(corpus, grammar)
            fitted = fit_realiser(realiser_settings(realiser), tables, grammar)
            simulation = Simulation.fit(chosen, fitted, tables)
        self.simulation = simulation
        self._seed: int | None = None
        self._split, self._episode = "train", -1
        self._prepare()

    @abstractmethod
    def _prepare(self) -> None:
        """Set the spaces."""

    @abstractmethod
    def begin(self, game: Game, follower: Follower) -> tuple[Seen, Json]:
        """Start a dialogue in this game, as ``reset`` does in its own."""

    @abstractmethod
    def scene(self) -> tuple[Game, list[Turn]]:
        """The game, and what has been said."""

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Seen, Json]:
        simulation = self.simulation
        chosen = validate(ResetOptions, options, "reset options") if options else _NO_OPTIONS
        super().reset(seed=seed)
        if seed is not None or self._seed is None:
            self._seed = int(self.np_random.integers(2**63)) if seed is None else seed
            self._split, self._episode = "train", -1
        self._split = chosen.split or self._split
        self._episode = self._episode + 1 if chosen.episode is None else chosen.episode
        where = (self._seed, self._split, self._episode)
        task = chosen.task or simulation.task(stream(*where, "world"))
        rng, profile = stream(*where, "follower"), simulation.settings.follower
        drawn = rng.random() < profile.familiar
        familiar = drawn if chosen.familiar is None else chosen.familiar
        parser = simulation.parser_for(*task.world.names()) if chosen.task else simulation.parser
        follower = (CustomFollower if profile.custom else Follower)(
            profile, simulation.reactions, parser, familiar, rng
        )
        begun = self.begin(new_game(task, simulation.settings.turns_per_leg), follower)
        self._show()
        return begun

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """A copy shares the fitted models and what has been worked out from them."""
        simulation = self.simulation
        shared = simulation, simulation.grammar, simulation.vocabulary, simulation.parser
        memo |= {id(each): each for each in (*shared, simulation.reactions)}
        twin = memo[id(self)] = copy(self)
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        game, turns = self.scene()
        if self.render_mode == "rgb_array":
            from jointnlg.render.pictures import as_array, draw_game

            return as_array(draw_game(game, turns[-1] if turns else None))
        text = f"{draw_map(game)}\n\n{draw_turns(turns)}".rstrip()
        if self.render_mode == "human":
            print(text, end="\n\n")
        return text if self.render_mode == "ansi" else None
