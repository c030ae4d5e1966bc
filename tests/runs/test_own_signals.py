"""A user's own reward factor and state variable."""

import copy
import json
import math
import pickle
import sys
from pathlib import Path
from statistics import fmean

import gymnasium as gym
import pytest

import jointnlg
from jointnlg import JointNLGError
from jointnlg.agents.episodes import held_out_episodes
from jointnlg.dialogue.settings import env_settings
from jointnlg.runs.run import agent_of

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.usefixtures("plain_curves")
ROW = "map:\n>..t.c*\nlegend:\nt = table\nc = chair"


class Far:
    values = ("near", "far")

    def read(self, scene):
        return "far" if scene.steps_left > 3 else "near"


class Constant:
    def __init__(self, value=0.5):
        self.value = value

    def score(self, said):
        return self.value


def dialogues(count=8, **env):
    run = jointnlg.train("hmm", env=env, episodes=0)
    return list(held_out_episodes(*agent_of(run, None), count, 0))


def test_constant_factors_are_worth_a_smaller_weight():
    quarter = {"factory": lambda value: Constant(value), "options": {"value": 0.25}}
    own = dialogues(reward={"custom": {"half": Constant, "quarter": quarter}})
    rewards = [each.outcome.reward for each in dialogues(reward={"weight": 8 / 8})]
    assert [each.outcome.reward for each in own] == pytest.approx(rewards)


def test_a_factor_is_averaged_over_a_dialogue_and_a_wasted_instruction_cannot_raise_it():
    def paid(*turns, **reward):
        follower = {"slip_scale": 0, "doubt": 0}
        settings = {"map": ROW, "follower": follower, "reward": {"action_cost": 0, **reward}}
        env = gym.make("jointnlg/FreeText-v1", realiser="hmm", settings=settings)
        env.reset(seed=0)
        return sum(env.step(turn)[1] for turn in turns)

    worth = {"go to the table": 0.2, "go to the chair": 0.6, "turn left": 1.0, "turn right": 1.0}
    custom = {"mine": lambda said: worth[said.words]}
    for turns, mean in (
        (["Go to the table.", "Go to the chair."], 0.4),
        (["Go to the table.", "Turn left. Turn right."], 0.2),
    ):
        assert paid(*turns, custom=custom) == pytest.approx(mean * paid(*turns))
        assert paid(*turns) > 0


def test_the_brevity_example_shortens_what_is_learnt():
    """A heavy weight shows the effect after few dialogues."""
    custom = env_settings(ROOT / "envs/brevity.toml").reward.custom
    usual, brief = (
        jointnlg.train("hmm", env={"reward": reward}, episodes=300)
        .evaluate(40)
        .words_per_instruction
        for reward in ({"weight": 100}, {"weight": 100, "custom": custom})
    )
    assert brief < usual - 0.4


def test_a_variable_is_observed_last_and_sees_the_scene():
    scenes = []

    class Watching(Far):
        def read(self, scene):
            scenes.append(scene)
            return super().read(scene)

    settings = {"map": ROW, "variables": {"far": Watching}}
    env = gym.make("jointnlg/Navigate-v1", realiser="hmm", settings=settings).unwrapped
    observation, _ = env.reset(seed=0)
    assert env.observation_space.contains(observation)
    described = env.vocabulary.describe(observation)
    assert described.popitem() == ("far", "far")
    assert (scenes[0].steps_left, scenes[0].variables) == (6, described)
    assert {("table", "ahead", 3), ("chair", "ahead", 5)} <= {*scenes[0].sights}
    assert copy.deepcopy(env).reset(seed=0)[0][-1] == 1


def test_a_subtask_learns_by_a_variable_in_any_environment(tmp_path):
    agent, env = {"sees": {"navigation": ["far"]}}, {"variables": {"far": Far}}
    run = jointnlg.train("hmm", agent=agent, env=env, episodes=10, out=tmp_path)
    table = json.loads((tmp_path / "policy.json").read_text())["subtasks"]["navigation"]
    assert {row.get("far") for row in table["decisions"]["level"]["rows"]} == {None, "near", "far"}
    loaded = jointnlg.load(tmp_path, plugins={"far": Far()})
    assert loaded.evaluate(5, env="navigate") == run.evaluate(5)
    vocabulary = agent_of(run, None).env.vocabulary
    assert pickle.loads(pickle.dumps(vocabulary)).variables == vocabulary.variables


@pytest.mark.parametrize(
    ("module", "files"),
    [
        ("brevity", {"env": "envs/brevity.toml"}),
        ("clutter", {"env": "examples/clutter.toml", "agent": "examples/sees-clutter.toml"}),
    ],
)
def test_a_run_imports_them_only_when_asked(module, files, cli, tmp_path, monkeypatch):
    run = jointnlg.train("hmm", **{k: ROOT / v for k, v in files.items()}, episodes=3, out=tmp_path)
    monkeypatch.delitem(sys.modules, module)
    for command in (["evaluate", tmp_path], ["train", "--resume", "--out", tmp_path]):
        status, _, err = cli(*command)
        assert (status, module in sys.modules, "--allow-import" in err) == (2, False, True)
    _, out, _ = cli("evaluate", tmp_path, "--episodes", 3, "--allow-import", "--json")
    assert json.loads(out)["reward"] == run.evaluate(3).reward


def variable(read, values=Far.values):
    return {"variables": {"far": type("Mine", (), {"values": values, "read": read})}}


def factor(mine):
    return {"reward": {"custom": {"mine": mine}}}


@pytest.mark.parametrize(
    ("env", "message"),
    [
        *((factor(Constant(x)), "from 0 to 1") for x in (math.nan, -0.1, 1.5, None, "1", [1])),
        (factor(lambda said: 1 / 0), r"raised ZeroDivisionError.*test_own_signals\.py, line \d"),
        (factor(lambda said: said.text), "raised AttributeError"),
        (factor(lambda said, other: 1), "raised TypeError.*'other'"),
        (factor(lambda: fmean([])), "raised StatisticsError"),
        (factor(Far), "is no reward factor"),
        (factor(0.5), "is no reward factor"),
        (factor("statistics:fmaen"), "Did you mean 'fmean'"),
        ({"reward": {"factors": ["probabilty"]}}, "Did you mean 'probability'"),
        ({"reward": {"custom": {"cas": Constant}}}, "'cas' is taken"),
        ({"variables": {"need": Far}}, "'need' is taken"),
        (variable(lambda self, scene: "fat"), "returned 'fat'.*Did you mean 'far'"),
        (variable(lambda self, scene: ["far"]), "not among its values"),
        (variable(lambda self, scene: scene.variables["legz"]), r"raised KeyError\('legz'\)"),
        *((variable(Far.read, x), "is no state variable") for x in ((), "ab", (0, 1), ["a", "a"])),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_faulty_one_gets_one_message(env, message):
    with pytest.raises(JointNLGError, match=message):
        jointnlg.train("hmm", env=env, episodes=1)


def test_a_misspelt_variable_gets_the_nearest_name():
    agent, env = {"sees": {"low": ["farr"]}}, {"variables": {"far": Far}}
    with pytest.raises(JointNLGError, match=r"unknown variable 'farr'\. Did you mean 'far'"):
        jointnlg.train("hmm", agent=agent, env=env, episodes=1)


def test_a_factor_sees_the_scene_before_the_move_and_the_earlier_words():
    heard = []

    def factor(said):
        heard.append((said.scene.steps_left, [*said.scene.sights], said.earlier))
        return 1.0

    follower = {"slip_scale": 0, "doubt": 0}
    settings = {"map": ROW, "follower": follower, "reward": {"custom": {"own": factor}}}
    env = gym.make("jointnlg/FreeText-v1", realiser="hmm", settings=settings)
    env.reset(seed=0)
    env.step("go to the table")
    env.step("go to the chair")
    assert heard == [
        (6, [("table", "ahead", 3), ("chair", "ahead", 5)], ()),
        (3, [("chair", "ahead", 2)], ("go to the table",)),
    ]
