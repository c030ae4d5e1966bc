"""What the Gymnasium adapters share: their arguments, their episodes and their rendering."""

from abc import ABC, abstractmethod
from copy import copy, deepcopy
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeVar

import gymnasium as gym
from gymnasium.error import ResetNeeded
from pydantic import Field, InstanceOf

from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import Settings, Source, suggest, validate
from jointnlg.core.storage import Json
from jointnlg.corpora.loading import load_tables
from jointnlg.dialogue.engine import Dialogue
from jointnlg.dialogue.settings import NAVIGATE, EnvSettings, env_settings
from jointnlg.dialogue.simulation import Simulation
from jointnlg.language.extending import load_grammar
from jointnlg.realisers.fitting import fit_realiser, realiser_settings
from jointnlg.render.text import Turn, draw_map, draw_turns
from jointnlg.tasks.task import Task

Obs = TypeVar("Obs")
Act = TypeVar("Act")
D = TypeVar("D", bound=Dialogue)


class ResetOptions(Settings):
    episode: int | None = Field(None, ge=0)
    split: Literal["train", "validation", "test"] | None = None  # no two share a world
    familiar: bool | None = None
    task: InstanceOf[Task] | None = None  # in place of a generated one


class GuidingEnv(gym.Env[Obs, Act], ABC, Generic[Obs, Act, D]):
    """An environment in which an instruction giver guides a simulated follower.

    Args:
        realiser: The model of wording: a name, a settings file, a dictionary or a user's class.
        settings: The game, its settings as a file or a dictionary, or a world file.
        corpus: The human data to fit on, in place of the built-in tables.
        render_mode: One of "ansi", "human" and "rgb_array", or None.
        words: A file of words to add to the grammar.
        simulation: Settings and fitted models to share, in place of all but ``render_mode``.
    """

    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}
    kind = NAVIGATE  # the game, where the settings do not say
    driver: type[D]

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
            chosen = env_settings(settings or self.kind, env_settings(self.kind))
            grammar = load_grammar(words)
            tables = load_tables(corpus, grammar)
            fitted = fit_realiser(realiser_settings(realiser), tables, grammar)
            simulation = Simulation.fit(chosen, fitted, tables)
        self.simulation, self.vocabulary = simulation, simulation.speaker.vocabulary
        self._dialogue: D | None = None
        self._seed: int | None = None
        self._split, self._episode = "train", -1
        self.action_space, self.observation_space = self._spaces()

    @abstractmethod
    def _spaces(self) -> tuple[gym.Space[Act], gym.Space[Obs]]: ...

    @abstractmethod
    def _first_observation(self) -> tuple[Obs, Json]: ...

    @abstractmethod
    def _turns(self) -> list[Turn]: ...

    @property
    def dialogue(self) -> D:
        if self._dialogue is None:
            raise ResetNeeded("call reset() first")
        return self._dialogue

    @dialogue.setter
    def dialogue(self, dialogue: D) -> None:
        self._dialogue = dialogue

    def _under_way(self) -> D:
        if self._dialogue is None or self._dialogue.ended:
            raise ResetNeeded("no dialogue is under way: call reset()")
        return self._dialogue

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Obs, Json]:
        """Begin a dialogue.

        Args:
            seed: With a seed, episode 0 of that seed begins, and without one the next episode.
            options: Any of ``episode``, ``split`` (train, validation or test) and ``familiar``.

        Returns:
            The first observation and its ``info``.
        """
        chosen = validate(ResetOptions, options or {}, "reset options")
        super().reset(seed=seed)
        if seed is not None or self._seed is None:
            self._seed = int(self.np_random.integers(2**63)) if seed is None else seed
            self._split, self._episode = "train", -1
        self._split = chosen.split or self._split
        self._episode = self._episode + 1 if chosen.episode is None else chosen.episode
        self.episode = self._seed, self._split, self._episode  # which names its random streams
        players = self.simulation.episode(*self.episode, chosen.familiar, chosen.task)
        self.dialogue = self.driver(self.simulation, *players)
        self._show()
        return self._first_observation()

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """Copy the dialogue, and share the fitted models."""
        simulation = self.simulation
        memo |= {id(each): each for each in (simulation, *vars(simulation).values())}
        memo[id(self.vocabulary)] = self.vocabulary
        twin = memo[id(self)] = copy(self)
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        """Draw the game and what has been said.

        Returns:
            Text for "ansi", an array of pixels for "rgb_array", and else None.
        """
        game, turns = self.dialogue.game, self._turns()
        if self.render_mode == "rgb_array":
            from jointnlg.render.pictures import as_array, draw_game

            return as_array(draw_game(game, turns[-1] if turns else None))
        text = f"{draw_map(game)}\n\n{draw_turns(turns)}".rstrip()
        if self.render_mode == "human":
            print(text, end="\n\n")
        return text if self.render_mode == "ansi" else None
