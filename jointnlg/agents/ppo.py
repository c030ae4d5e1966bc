"""A policy that MaskablePPO has learnt, run in numpy from its ``state_dict``."""

from random import Random
from typing import Literal

import numpy as np
from pydantic import Field

from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import Settings
from jointnlg.core.storage import Json, Stored
from jointnlg.core.validation import Shape, expect
from jointnlg.core.weights import Arrays, from_safetensors, to_safetensors
from jointnlg.dialogue.decisions import State, Suggestion
from jointnlg.speaker.vocabulary import Vocabulary

_NAMED_AXES = {  # the arrays with an axis that runs over inputs or actions
    "mlp_extractor.policy_net.0.weight": ("inputs", 1),
    "mlp_extractor.value_net.0.weight": ("inputs", 1),
    "action_net.weight": ("actions", 0),
    "action_net.bias": ("actions", 0),
}


class PPOSettings(Settings):
    kind: Literal["ppo"] = "ppo"
    episodes: int = Field(6000, ge=0, description="of training")
    hidden: int = Field(64, ge=1, le=4096, description="units in each of two layers")
    envs: int = Field(16, ge=1, le=1024, description="dialogues that go on side by side")
    steps: int = Field(256, ge=2, description="decisions of each, between two updates")
    batch: int = Field(512, ge=2, description="decisions in a gradient step")
    epochs: int = Field(4, ge=1, description="passes over them in an update")
    learning_rate: float = Field(0.002, gt=0, description="Adam's")
    gamma: float = Field(0.99, gt=0, le=1, description="the discount for each decision")
    gae_lambda: float = Field(0.95, ge=0, le=1, description="of the advantage's estimate")
    entropy: float = Field(0.01, ge=0, description="the weight of the entropy bonus")
    reward_scale: float = Field(0.05, gt=0, description="the learner sees rewards times this")

    def require_whole_batches(self) -> None:
        if self.episodes and self.envs * self.steps % self.batch == 1:
            raise SettingsError(
                f"envs x steps is {self.envs * self.steps}, so batches of {self.batch} leave one "
                "decision over, whose advantage PPO cannot normalise. Change one of the three."
            )


class _Names(Shape):
    inputs: list[list[str]]  # each a variable and a value
    actions: list[str]


class PPOAgent:
    """The agent draws each action from its network's softmax over the legal actions."""

    suggest: Suggestion = None
    skips_forced = True

    def __init__(self, settings: PPOSettings, vocabulary: Vocabulary) -> None:
        self.settings, self._actions = settings, vocabulary.actions
        self._inputs = [
            [name, value] for name, each in vocabulary.variables.items() for value in each
        ]
        self._offsets = np.cumsum([0, *map(len, vocabulary.variables.values())])[:-1]
        self.arrays: Arrays = {}
        self._rng = Random(0)

    def take(self, arrays: Arrays) -> None:
        self.arrays = arrays
        names = ("mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2", "action_net")
        self._layers = [(arrays[f"{name}.weight"], arrays[f"{name}.bias"]) for name in names]

    def begin(self, rng: Random, learning: bool) -> None:
        self._rng = rng

    def learn(self, reward: float, observation: State, info: Json) -> None:
        """Stable-Baselines3 has a loop of its own for learning."""

    def probabilities(self, observation: State, legal: tuple[int, ...]) -> list[float]:
        (first, bias), (second, second_bias), (last, last_bias) = self._layers
        hidden = np.tanh(first[:, self._offsets + observation].sum(axis=1) + bias)
        logits = (last.dot(np.tanh(second.dot(hidden) + second_bias)) + last_bias)[list(legal)]
        odds = np.exp(logits - logits.max())
        return list((odds / odds.sum()).tolist())

    def act(self, observation: State, info: Json) -> int:
        legal: tuple[int, ...] = info["legal"]
        if len(legal) == 1:
            return legal[0]
        return self._rng.choices(legal, self.probabilities(observation, legal))[0]

    def _names(self) -> Json:
        return {"inputs": self._inputs, "actions": list(self._actions)}

    def stored(self) -> Stored:
        return Stored(self._names(), to_safetensors(self.arrays))

    def restore(self, stored: Stored, partly: bool = False) -> None:
        """Inputs and actions go by name. One that the stored network lacks gets no weight."""
        arrays, had = from_safetensors(stored.weights), _Names.model_validate(stored.body)
        hidden, inputs, actions = self.settings.hidden, len(had.inputs), len(had.actions)
        layers = {"action_net": (actions, hidden), "value_net": (1, hidden)}
        for net in ("policy_net", "value_net"):
            layers[f"mlp_extractor.{net}.0"] = hidden, inputs
            layers[f"mlp_extractor.{net}.2"] = hidden, hidden
        shapes: dict[str, tuple[int, ...]] = {
            f"{name}.weight": shape for name, shape in layers.items()
        }
        shapes |= {f"{name}.bias": shape[:1] for name, shape in layers.items()}
        found = {name: each.shape for name, each in arrays.items()}
        expect(found == shapes, f"the weights are not those of two layers of {hidden} units")
        for name, (key, axis) in _NAMED_AXES.items():
            names = getattr(had, key)
            places = [names.index(each) if each in names else -1 for each in self._names()[key]]
            arrays[name] = np.insert(arrays[name], len(names), 0, axis).take(places, axis)
        self.take(arrays)
