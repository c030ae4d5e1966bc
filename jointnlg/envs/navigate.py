"""``jointnlg/Navigate-v0``."""

import operator
from pathlib import Path
from typing import Any, Literal

import gymnasium as gym
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from numpy.typing import NDArray
from pydantic import Field, InstanceOf

from jointnlg.corpora.tables import load_tables
from jointnlg.envs.dialogue import Dialogue, Exchange
from jointnlg.envs.follower import Follower
from jointnlg.envs.game import Game
from jointnlg.envs.generator import generate
from jointnlg.envs.rendering import draw_dialogue, draw_map
from jointnlg.envs.simulation import EnvSettings, Simulation, env_settings, stream
from jointnlg.envs.world import Task
from jointnlg.errors import SettingsError
from jointnlg.language.parsing import Parser
from jointnlg.language.space import builtin_space
from jointnlg.realisers.fitting import RealiserSettings, fit_realiser, realiser_settings
from jointnlg.realisers.protocol import Realiser
from jointnlg.settings import Settings, Source, validate
from jointnlg.storage import Json

Observation = NDArray[np.int64]


class ResetOptions(Settings):
    episode: int | None = Field(None, ge=0)
    split: Literal["train", "validation", "test"] | None = None  # no two share a world
    familiar: bool | None = None
    task: InstanceOf[Task] | None = None  # in place of a generated one


class NavigateEnv(gym.Env[Observation, np.int64]):
    """Lead a simulated follower through a generated building, one decision a step.

    Actions: ``Discrete``, named in ``vocabulary.actions``. ``info["action_mask"]`` and
    ``action_masks()`` give those that are grammatical and true. A masked action costs
    ``masked_cost`` more and stands for the allowed action ``legal[action % len(legal)]``.

    Observations: ``MultiDiscrete``, named in ``vocabulary.variables``. Words are in ``info``.

    Rewards: -1 an action, and weight x satisfaction x P(words) x CAS a finished instruction.

    Endings: terminated at the goal; truncated, with a charge, when the turns run out.

    ``reset(seed=s)`` begins episode 0 of that seed, and a plain ``reset()`` the next episode.
    ``ResetOptions`` has its options.
    """

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}

    def __init__(
        self,
        realiser: Source | RealiserSettings | Realiser = "bn",
        settings: Source | EnvSettings = "navigate",
        corpus: Path | str | None = None,
        render_mode: str | None = None,
        *,
        simulation: Simulation | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise SettingsError(f"unknown render mode {render_mode!r}. Choose from: ansi, human.")
        self.render_mode = render_mode
        if simulation is None:
            tables, chosen = load_tables(corpus), env_settings(settings)
            if not isinstance(realiser, Realiser):
                realiser = fit_realiser(realiser_settings(realiser), tables, builtin_space())
            simulation = Simulation.fit(chosen, realiser, tables)
        self.simulation = simulation
        self.vocabulary = self.simulation.vocabulary
        self.action_space = gym.spaces.Discrete(len(self.vocabulary.actions))
        sizes = [len(values) for values in self.vocabulary.variables.values()]
        self.observation_space = gym.spaces.MultiDiscrete(sizes)
        self._numbers = list(self.vocabulary.value_number.values())
        self._dialogue: Dialogue | None = None
        self._last: list[int] = []
        self._seed: int | None = None
        self._split, self._episode = "train", -1

    @property
    def dialogue(self) -> Dialogue:
        if self._dialogue is None:
            raise ResetNeeded("call reset() first")
        return self._dialogue

    def reset(
        self, *, seed: int | None = None, options: Json | None = None
    ) -> tuple[Observation, Json]:
        chosen, simulation = validate(ResetOptions, options or {}, "reset options"), self.simulation
        super().reset(seed=seed)
        if seed is not None or self._seed is None:
            self._seed = int(self.np_random.integers(2**63)) if seed is None else seed
            self._split, self._episode = "train", -1
        self._split = chosen.split or self._split
        self._episode = self._episode + 1 if chosen.episode is None else chosen.episode
        where = (self._seed, self._split, self._episode)
        task = chosen.task or generate(simulation.settings.world, stream(*where, "world"))
        rng, profile = stream(*where, "follower"), simulation.settings.follower
        drawn = rng.random() < profile.familiar
        familiar = drawn if chosen.familiar is None else chosen.familiar
        parser = self._parser_for(task) if chosen.task else simulation.parser
        follower = Follower(profile, simulation.reactions, parser, familiar, rng)
        self._dialogue = Dialogue(
            simulation, Game(task, simulation.settings.turns_per_leg), follower
        )
        if self.render_mode == "human":
            self.render()
        return self._observe(), self._menu()

    def _parser_for(self, task: Task) -> Parser:
        things = [landmark.name for landmark in task.world.landmarks.values()]
        return self.simulation.parser_for(things, [a.name for a in task.world.areas if a.name])

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, Json]:
        dialogue, number = self.dialogue, operator.index(action)
        if dialogue.out_of_turns or dialogue.game.arrived:
            raise ResetNeeded("the dialogue is over: call reset()")
        menu = dialogue.composer.menu
        masked = number not in menu.actions
        if masked and not 0 <= number < len(menu.mask):
            raise InvalidAction(f"action {number} is outside {self.action_space}")
        index = number % len(menu.actions) if masked else menu.actions.index(number)
        reward, exchange = dialogue.step(menu.choices[index])
        arrived = exchange is not None and dialogue.game.arrived
        # At the goal there is nothing left to describe, so the last observation stands.
        info = self._menu(arrived)
        observation = np.array(self._last, dtype=np.int64) if arrived else self._observe()
        if masked:
            reward -= dialogue.reward.masked_cost
            info["masked"] = True
        if exchange is not None:
            info |= self._report(exchange)
        return observation, reward, arrived, dialogue.out_of_turns, info

    def _observe(self) -> Observation:
        numbers = map(operator.getitem, self._numbers, self.dialogue.composer.observe())
        self._last = list(numbers)
        return np.array(self._last, dtype=np.int64)

    def _menu(self, over: bool = False) -> Json:
        menu = self.dialogue.composer.menu
        prior = menu.uniform if over else self.dialogue.prior()
        return {
            "action_mask": menu.mask.copy(),
            "legal": menu.actions,
            "prior": prior,
            "masked": False,
        }

    def _report(self, exchange: Exchange) -> Json:
        dialogue, said = self.dialogue, exchange.said
        over = dialogue.game.arrived or dialogue.out_of_turns
        info = {
            "instruction": said.words,
            "reaction": exchange.reaction,
            **exchange.factors._asdict(),
            "progress": exchange.progress,
            "on_plan": exchange.on_plan,
            "caused_turn": exchange.caused,
            "contradiction": said.detail not in said.given,
            "turn_over": over or dialogue.composer.draft.decision == "move",
        }
        if over:
            info["is_success"] = dialogue.game.arrived
            info["turns"] = dialogue.game.turns
            info["dialogue_satisfaction"] = dialogue.satisfaction()
        if self.render_mode == "human" and info["turn_over"]:
            self.render()
        return info

    def action_masks(self) -> NDArray[np.int8]:
        return self.dialogue.composer.menu.mask.copy()

    def render(self) -> Any:
        game = self.dialogue.game
        text = f"{draw_map(game.task, game.pose)}\n\n{draw_dialogue(self.dialogue.log)}".rstrip()
        if self.render_mode == "human":
            print(text, end="\n\n")
        return text if self.render_mode == "ansi" else None
