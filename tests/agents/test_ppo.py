import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import jointnlg
from jointnlg.agents.episodes import play
from jointnlg.agents.ppo import PPOAgent, PPOSettings
from jointnlg.agents.ppo_training import PPOTrainer
from jointnlg.envs.navigate import NavigateEnv, with_legal
from jointnlg.runs.folders import read_run

SMALL = {"kind": "ppo", "envs": 4, "steps": 64, "batch": 64}
TWO_ROOMS = "map:\n...#..d\n.c.+...\n^..#...\nlegend:\nc = chair\nd = desk"


def test_it_learns_and_its_run_works_like_any_other(tmp_path):
    arguments = {"agent": "ppo", "env": {"map": TWO_ROOMS}}
    run = jointnlg.train("hmm", **arguments, episodes=500, out=tmp_path / "run")
    loaded = jointnlg.load(tmp_path / "run")
    untrained = jointnlg.train("hmm", **arguments, episodes=0)
    assert loaded.evaluate(5) == run.evaluate(5)
    assert run.evaluate(60).reward > untrained.evaluate(60).reward + 10
    assert loaded.demo() == run.demo()
    assert loaded.naturalness(50).ratio > 1
    assert len(read_run(tmp_path / "run").history) == 500
    assert (tmp_path / "run/policy.safetensors").exists()


def test_the_policy_is_maskable_ppos_own_and_keeps_to_the_mask(env, monkeypatch):
    agent, step = PPOAgent(PPOSettings(**SMALL, episodes=3), env.vocabulary), type(env).step

    def checked(self, action):
        assert self.action_masks()[action]
        return step(self, action)

    monkeypatch.setattr(type(env), "step", checked)
    before, trainer = torch.get_rng_state(), PPOTrainer(agent, env, 0)
    assert sum(map(len, trainer.rounds(0))) == 3
    assert torch.equal(before, torch.get_rng_state())
    assert play(env, agent, 0, "test", 0).outcome.decisions > 10
    observation, info = env.reset(seed=0)
    for _ in range(12):
        info = with_legal(info)
        theirs = trainer.model.policy.get_distribution(
            torch.tensor(observation[None]), info["action_mask"]
        )
        expected = theirs.distribution.probs[0, list(info["legal"])].tolist()
        assert agent.probabilities(observation, info["legal"]) == pytest.approx(expected, abs=1e-5)
        observation, _, _, _, info = env.step(info["legal"][-1])


@pytest.mark.parametrize("agent", [None, SMALL], ids=["default", "ppo"])
def test_tensorboard_gets_every_episode(agent, tmp_path):
    jointnlg.train(
        "hmm", agent=agent, episodes=5, tensorboard=tmp_path / "logs", out=tmp_path / "run"
    )
    logged = EventAccumulator(str(tmp_path / "logs")).Reload().Scalars("episode/reward")
    assert np.allclose(
        [e.value for e in logged], [o.reward for o in read_run(tmp_path / "run").history]
    )


@pytest.mark.filterwarnings("ignore:.*actions were masked")
def test_it_does_not_bootstrap_where_the_turns_run_out():
    follower = {"custom": type("Deaf", (), {"react": lambda *_: ("help", "")})}
    env = NavigateEnv("hmm", {"turns_per_leg": 1, "follower": follower})
    trainer = PPOTrainer(PPOAgent(PPOSettings(envs=1, steps=8, batch=8), env.vocabulary), env, 0)
    episodes, done = trainer.model.get_env(), False
    episodes.reset()
    while not done:
        _, _, (done,), (info,) = episodes.step([0])
    assert (trainer.ended[0].success, info["TimeLimit.truncated"]) == (0, False)
