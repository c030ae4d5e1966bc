"""What each subtask sees, as settings, and the explanation of a decision."""

from collections import Counter
from random import Random

import pytest
from learners import TABULAR, tabular

from jointnlg.agents.episodes import play
from jointnlg.agents.settings import agent_settings
from jointnlg.agents.subtasks import subtasks
from jointnlg.core.errors import SettingsError
from jointnlg.envs.navigate import with_legal


def seen(env, **settings):
    chosen = agent_settings(settings)
    found = subtasks(env.vocabulary, chosen, more=chosen.kind == "hierarchy")
    return {subtask.name: subtask.variables for subtask in found}


def test_isolating_every_stage_is_the_isolated_mode(env):
    assert seen(env, isolate=["content", "planning", "surface"]) == seen(env, mode="isolated")


def test_one_stage_can_be_isolated_alone(env):
    joint, changed = seen(env), seen(env, isolate=["planning"])
    assert [name for name in joint if joint[name] != changed[name]] == ["planning"]
    assert {*joint["planning"]} > {*changed["planning"]}
    planning = seen(env, **TABULAR, isolate=["planning"])["planning"]
    assert planning == ("decision", "left", "join", "familiar", "legs")


def test_a_subtasks_own_entry_counts_before_its_stages(env):
    found = seen(env, mode="isolated", sees={"surface": ["need", "given"], "path": ["legs"]})
    assert found["path"] == ("decision", "legs")
    assert found["straight"] == ("decision", "given", "need")


@pytest.mark.parametrize(
    ("settings", "hint"),
    [
        ({"isolate": ["planing"]}, "'planning'"),
        ({"sees": {"surfac": []}}, "'surface'"),
        ({"sees": {"root": ["familar"]}}, "'familiar'"),
    ],
)
def test_an_unknown_name_gets_the_nearest_right_one(env, settings, hint):
    with pytest.raises(SettingsError, match=f"Did you mean {hint}"):
        seen(env, **settings)


def test_an_explanation_has_the_chances_that_are_drawn_from(env):
    agent = tabular(env)
    for number in range(30):
        play(env, agent, 0, "train", number, learning=True)
    agent.begin(Random(0), learning=False)
    observation, info = env.reset(seed=1)
    for _ in range(7):
        info = with_legal(info)
        told = agent.explain(observation, info)
        drawn = Counter(env.vocabulary.actions[agent.act(observation, info)] for _ in range(2000))
        shares = [drawn[name] / 2000 for name in told.actions]
        assert shares == pytest.approx(told.probabilities, abs=0.04)
        observation, *_, info = env.step(agent.act(observation, info))
