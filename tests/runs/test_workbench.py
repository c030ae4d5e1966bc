"""``demo --explain``, ``evaluate --dialogues`` and ``run.act``."""

import json
from collections import Counter
from dataclasses import asdict
from statistics import fmean

import gymnasium as gym
import numpy as np
import pytest
from scipy.stats import binomtest

import jointnlg
from jointnlg import JointNLGError


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    jointnlg.train("hmm", episodes=80, out=(out := tmp_path_factory.mktemp("run")))
    return out


@pytest.fixture(scope="module")
def run(folder):
    return jointnlg.load(folder)


def played(run, env, seed, **options):
    observation, info = env.reset(seed=seed, options=options)
    steps = []
    while "is_success" not in info:
        steps.append(action := run.act(observation, info, seed=None if steps else seed))
        observation, _, _, _, info = env.step(action)
        assert not info["masked"]
    return steps


def test_explained_probabilities_are_those_of_counted_draws(run, cli, folder):
    """The demo's dialogue is replayed in Gymnasium, and each decision is drawn 1,000 times."""
    shown = json.loads(cli("demo", folder, "--seed", 3, "--explain", "--json")[1])
    env = run.make_env()
    observation, info = env.reset(seed=3, options={"split": "test"})
    p_values, p_values_of_the_prior = [], []
    for each in shown["decisions"][:25]:
        assert each["state"].items() <= env.vocabulary.describe(observation).items()
        draws = 1000 if len(each["actions"]) > 1 else 1
        counts = Counter(env.vocabulary.actions[run.act(observation, info)] for _ in range(draws))
        assert counts.keys() <= {*each["actions"]}
        for action, p in zip(each["actions"], each["probabilities"], strict=True):
            p_values.append(binomtest(counts[action], draws, p).pvalue)
        p_values_of_the_prior += [binomtest(counts[each["actions"][0]], draws, each["prior"][0])]
        observation, *_, info = env.step(env.vocabulary.actions.index(each["chosen"]))
        assert info.get("instruction", each["words"]) == each["words"]
    assert len(p_values) > 20
    assert min(p_values) > 0.001 / len(p_values) > min(t.pvalue for t in p_values_of_the_prior)


def test_the_explanation_follows_the_same_dialogue(run, cli, folder):
    out, decisions = cli("demo", folder, "--seed", 5, "--explain")[1], run.explain(5)
    assert out.startswith(run.demo(5))
    assert all(each.words in run.demo(5).lower() for each in decisions)
    marked = [line[6:47].strip() for line in out.splitlines() if line.startswith("    * ")]
    assert marked == [each.chosen for each in decisions if len(each.actions) > 1]


def test_the_dialogues_add_up_to_the_scores(run, cli, folder, tmp_path):
    flags = "--episodes", 6, "--seed", 2, "--dialogues", tmp_path / "out.jsonl", "--json"
    assert cli("evaluate", folder, *flags[2:], "--episodes", 1)[0] == 0  # which is written over
    scores = json.loads(cli("evaluate", folder, *flags)[1])
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert scores == asdict(run.evaluate(6, 2))
    assert [row["episode"] for row in rows] == [*range(6)]
    for name in ("success", "turns", "reward", "satisfaction"):
        assert fmean(row[name] for row in rows) == scores[name]
    assert all(len(row["text"]) == row["turns"] == row["said"][-1]["turn"] for row in rows)
    assert all(turn in run.demo(2) for turn in rows[0]["text"])


def test_a_failed_evaluation_keeps_the_earlier_dialogues(run, tmp_path):
    own = {"reward": {"custom": {"half": lambda said: 0.5}}}
    run.evaluate(1, env=own, dialogues=(path := tmp_path / "out.jsonl"))
    assert json.loads(before := path.read_text())["said"][0]["factors"]["half"] == 0.5
    with pytest.raises(JointNLGError, match="from 0 to 1"):
        run.evaluate(1, env={"reward": {"custom": {"bad": lambda said: 2}}}, dialogues=path)
    assert [each.read_text() for each in tmp_path.iterdir()] == [before]


def test_a_run_acts_alike_in_its_own_and_the_registered_environment(run):
    steps = played(run, run.make_env(), 1)
    run.evaluate(1)
    assert played(run, gym.make("jointnlg/Navigate-v1", realiser="hmm"), 1) == steps
    assert played(run, run.make_env(), 2) != steps


def test_other_agents_act_too_but_are_not_explained():
    begun = []

    class Last:
        def __init__(self, env):
            pass

        def begin(self, rng, learning):
            begun.append(learning)

        def act(self, observation, info):
            assert observation.dtype == np.int64
            assert len(info["legal"]) == len(info["prior"]) == info["action_mask"].sum()
            return info["legal"][-1]

    run = jointnlg.train("hmm", agent=Last, episodes=0)
    assert all(played(run, run.make_env(), seed) for seed in (0, 1))
    assert begun == [False] * 2
    with pytest.raises(JointNLGError, match="no subtasks"):
        run.explain()


def test_what_another_environment_gives_is_refused(run):
    hunts = gym.make("jointnlg/TreasureHunt-v1", realiser="hmm")
    observation, info = run.make_env().reset(seed=0)
    wrong = [hunts.reset(seed=0), (observation, {}), (observation + 99, info), ("Go.", None)]
    for arguments in wrong:
        with pytest.raises(JointNLGError, match="make_env"):
            run.act(*arguments)
    greedy = jointnlg.train("hmm", policy="greedy", episodes=0)
    with pytest.raises(JointNLGError, match="greedy"):
        greedy.act(observation, info)
