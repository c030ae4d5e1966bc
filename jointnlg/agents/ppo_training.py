"""Training with sb3-contrib's MaskablePPO, in rounds after each of which it can be resumed."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv

from jointnlg.agents.episodes import Outcome, outcome_of
from jointnlg.agents.ppo import PPOAgent
from jointnlg.core.storage import Json, Stored
from jointnlg.core.validation import Count, DamageError, Shape, expect
from jointnlg.core.weights import from_safetensors, to_safetensors
from jointnlg.envs.navigate import NavigateEnv, Observation
from jointnlg.realisers.sclstm.network import one_thread

_UPDATES_A_ROUND = 8


class _Episodes(gym.Wrapper[Observation, np.int64, Observation, np.int64]):
    """Takes the training worlds in turn with the other copies, and notes how each ends."""

    env: NavigateEnv

    def __init__(self, trainer: "PPOTrainer") -> None:
        super().__init__(NavigateEnv(simulation=trainer.simulation))
        self._trainer = trainer

    def reset(
        self, *, seed: int | None = None, options: Json | None = None
    ) -> tuple[Observation, Json]:
        self._total, trainer = 0.0, self._trainer
        trainer.begun += 1
        return self.env.reset(seed=trainer.seed, options={"episode": trainer.begun - 1})

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, Json]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._total += reward
        if terminated:
            self._trainer.ended.append(outcome_of(self.env, self._total, info))
        # The vector environment deep-copies every info, and PPO reads none.
        scaled = reward * self._trainer.agent.settings.reward_scale
        return observation, scaled, terminated, truncated, {}


class _Progress(Shape):
    begun: Count  # episodes


class PPOTrainer:
    def __init__(self, agent: PPOAgent, env: NavigateEnv, seed: int) -> None:
        self.simulation = env.simulation
        self.agent, self.seed, self.begun, settings = agent, seed, 0, agent.settings
        self.ended: list[Outcome] = []
        self._envs = DummyVecEnv([lambda: _Episodes(self)] * settings.envs)
        with _seeded(seed, -1):
            self.model = MaskablePPO(
                "MlpPolicy",
                self._envs,
                learning_rate=settings.learning_rate,
                n_steps=settings.steps,
                batch_size=settings.batch,
                n_epochs=settings.epochs,
                gamma=settings.gamma,
                gae_lambda=settings.gae_lambda,
                ent_coef=settings.entropy,
                policy_kwargs={"net_arch": [settings.hidden] * 2},
                device="cpu",
            )
        self.model.set_logger(Logger(None, []))
        if agent.arrays:
            self.model.policy.load_state_dict({n: torch.tensor(a) for n, a in agent.arrays.items()})
        self._hand_over()

    def _hand_over(self) -> None:
        self.agent.take(
            {n: each.numpy().copy() for n, each in self.model.policy.state_dict().items()}
        )

    def rounds(self, done: int) -> Iterator[list[Outcome]]:
        """A round begins with fresh dialogues and random streams, so those need not be stored."""
        settings = self.agent.settings
        while (left := settings.episodes - done) > 0:
            self.ended, updates = [], _UPDATES_A_ROUND
            self.model.set_env(self._envs, force_reset=True)
            with _seeded(self.seed, self.begun):
                while len(self.ended) < left and (updates > 0 or not self.ended):
                    self.model.learn(settings.envs * settings.steps, reset_num_timesteps=False)
                    updates -= 1
            self._hand_over()
            done += len(self.ended[:left])
            yield self.ended[:left]

    def stored(self) -> Stored:
        state: dict[int, dict[str, Any]] = self.model.policy.optimizer.state_dict()["state"]
        arrays = {f"{n}/{key}": x.numpy() for n, each in state.items() for key, x in each.items()}
        return Stored({"begun": self.begun}, to_safetensors(arrays))

    def restore(self, stored: Stored, partly: bool) -> None:
        """Adam's moments go by position, so under other rules they begin again."""
        self.begun = _Progress.model_validate(stored.body).begun
        optimiser, parameters = self.model.policy.optimizer, self.model.policy.parameters()
        arrays = {} if partly else from_safetensors(stored.weights)
        state: dict[int, dict[str, torch.Tensor]] = {}
        for number, parameter in enumerate(parameters if arrays else ()):
            for key in ("step", "exp_avg", "exp_avg_sq"):
                array = arrays.get(f"{number}/{key}")
                if array is None or array.size != (1 if key == "step" else parameter.numel()):
                    raise DamageError(f"the optimiser's {key} is incomplete")
                expect(key == "exp_avg" or (array >= 0).all(), f"the optimiser's {key} is negative")
                state.setdefault(number, {})[key] = torch.tensor(array)
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


@contextmanager
def _seeded(seed: int, begun: int) -> Iterator[None]:
    """Stable-Baselines3 draws from the global streams. The caller's are put back afterwards."""
    drawn, before = random.Random(f"{seed}/{begun}").getrandbits(32), np.random.get_state()  # noqa: NPY002
    with torch.random.fork_rng([]), one_thread():
        torch.manual_seed(drawn)
        np.random.seed(drawn)  # noqa: NPY002
        try:
            yield
        finally:
            np.random.set_state(before)  # noqa: NPY002
