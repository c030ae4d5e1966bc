"""Wrong arguments and settings from Python give our own error, which names the cause."""

from pathlib import Path

import numpy as np
import pytest

import jointnlg
from jointnlg import JointNLGError

WORLD = Path(__file__).parents[1] / "envs/bank.world"


@pytest.fixture(scope="module")
def run():
    return jointnlg.train("hmm", episodes=np.int64(2), seed=np.uint8(1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.instruct(WORLD, (5, 4), "hall"), r"start must be a string, not \(5, 4\)"),
        (lambda run: run.evaluate("many"), "episodes must be a whole number"),
        (lambda run: run.naturalness(seed=None), "seed must be a whole number"),
        (lambda run: run.demo(1.5), "seed must be a whole number"),
        (lambda run: run.save(None), "folder must be a string or a path"),
        (lambda run: jointnlg.load(run), "folder must be a string or a path"),
        (lambda run: jointnlg.load("run", plugins=[1]), "plugins must be a dictionary"),
        (lambda run: jointnlg.follow(WORLD, None), "routes must be a string or a path"),
        (lambda run: jointnlg.train(corpus=5), "corpus must be"),
        (lambda run: jointnlg.train(5), "int is no realiser"),
        (lambda run: jointnlg.train(epochs=5), "unexpected keyword argument 'epochs'"),
        (lambda run: jointnlg.compare(seeds=[1, 2]), "seeds must be a whole number"),
        (lambda run: jointnlg.plot("run", "a.png"), "runs must be a list, not 'run'"),
        (lambda run: run.demo(replace="never"), "replace must be True or False"),
        (lambda run: jointnlg.acts.train(3), "data must be a string or a path, not 3"),
        (lambda run: jointnlg.acts.train("a.csv", epochs=1.5), "epochs must be a whole number"),
        (lambda run: jointnlg.acts.score("a.csv", "b.txt", part="all"), "unknown part 'all'"),
        (lambda run: run.evaluate(encoding="klingon"), "unknown encoding 'klingon'"),
    ],
)
def test_a_wrong_argument_is_named(run, call, message):
    with pytest.raises(JointNLGError, match=message):
        call(run)


def test_an_environment_is_not_taken_for_its_settings(env):
    with pytest.raises(JointNLGError, match=r"env must be .*NavigateEnv"):
        jointnlg.train(env=env)


def test_numpy_integers_count_as_the_same_numbers(run):
    assert run.evaluate(np.int32(2), np.int64(3)) == run.evaluate(2, 3)


@pytest.mark.parametrize("action", [10**6, -1, None])
def test_an_agent_that_returns_no_action_is_named(action):
    class Stubborn:
        def act(self, observation, info):
            return action

    with pytest.raises(JointNLGError, match=f"Stubborn.act returned {action}"):
        jointnlg.train("hmm", agent=Stubborn(), episodes=1)


def test_ppo_refuses_a_batch_of_one_before_it_writes(tmp_path):
    agent = {"kind": "ppo", "envs": 3, "steps": 11, "batch": 8}
    with pytest.raises(JointNLGError, match="is 33, so batches of 8 leave one"):
        jointnlg.train("hmm", agent=agent, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("realiser", "agent", "name"),
    [
        ({"kind": "hmm", "smoothing": 1e308}, {}, "smoothing"),
        ({"kind": "bn", "assumed_wording": 1e308}, {}, "assumed_wording"),
        ("hmm", {"kind": "hsmq", "leg_worth": 1e308}, "leg_worth"),
        ("hmm", {"kind": "ppo", "envs": 1, "steps": 8, "batch": 4, "entropy": 1e308}, "entropy"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_setting_that_overflows_is_named(realiser, agent, name):
    with pytest.raises(JointNLGError, match=f"{name} = 1e.308"):
        jointnlg.train(realiser, agent=agent, episodes=30)


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("compare --seeds", "10,000"),
        ("compare --episodes", "10,000,000"),
        ("compare --test-episodes", "1,000,000"),
        ("compare --jobs", "1,024"),
        ("train --episodes", "10,000,000"),
    ],
)
def test_a_count_past_its_limit_is_refused_before_anything_is_written(
    cli, tmp_path, command, limit
):
    status, _, message = cli(*command.split(), 10**8, "--out", tmp_path / "out")
    assert (status, f"at most {limit}, not" in message) == (2, True)
    assert not (tmp_path / "out").exists()
