"""Arriving from written directions alone."""

import json
from random import Random
from statistics import fmean

import pytest

import jointnlg
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.evaluation import unaided as module
from jointnlg.evaluation.unaided import unaided, written_directions
from jointnlg.follower.simulated import LIMITS_OFF


def scripted(**follower):
    env = NavigateEnv("hmm", {"follower": follower})
    return env, ScriptedInstructor(env.vocabulary)


def test_writing_the_directions_moves_nobody():
    env, agent = scripted()
    game, follower = env.simulation.episode(0, "test", 0)
    assert written_directions(env, agent, game, follower, Random(0))
    assert (game.pose, game.turns) == (game.task.start, 0)


def test_a_follower_without_limits_arrives_by_full_directions():
    assert unaided(*scripted(**LIMITS_OFF), 30, 0) >= 0.9


@pytest.mark.parametrize("spoil", [lambda said: [], lambda said: said[:1]], ids=["none", "first"])
def test_nobody_supplies_what_the_directions_lack(spoil, monkeypatch):
    monkeypatch.setattr(module, "written_directions", lambda *a: spoil(written_directions(*a)))
    assert unaided(*scripted(**LIMITS_OFF), 30, 0) <= 0.1


def test_evaluate_reports_it_and_a_seed_repeats_it():
    run = jointnlg.train("hmm", episodes=20)
    assert 0 < run.evaluate(20).unaided == run.evaluate(20).unaided <= 1


def test_evaluate_keeps_the_two_kinds_of_follower_apart(run_folder, cli, tmp_path):
    file = tmp_path / "dialogues.jsonl"
    scores = json.loads(
        cli("evaluate", run_folder, "--episodes=20", "--dialogues", file, "--json")[1]
    )
    played = [row for row in map(json.loads, file.read_text().splitlines()) if "familiar" in row]
    for kind, familiar in (("strangers", False), ("familiar", True)):
        own = [row for row in played if row["familiar"] == familiar]
        assert scores[kind]["episodes"] == len(own)
        for name in ("success", "turns", "reward"):
            assert scores[kind][name] == pytest.approx(fmean(row[name] for row in own))
    arrived = sum(scores[k]["unaided"] * scores[k]["episodes"] for k in ("strangers", "familiar"))
    assert arrived == pytest.approx(20 * scores["unaided"])
    alone = jointnlg.load(run_folder).evaluate(5, env={"follower": {"familiar": 0}})
    assert (alone.familiar, alone.strangers.reward) == (None, alone.reward)
