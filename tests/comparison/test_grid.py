"""From --vary to the settings of each run."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointnlg.comparison.conditions import AGENT
from jointnlg.comparison.grid import plan_points, read_grid
from jointnlg.comparison.software import Software
from jointnlg.dialogue.settings import env_settings

ROOT = Path(__file__).parents[2]


def points(*vary, **sources):
    usual = {"realiser": "bn", "agent": AGENT, "env": "navigate"}
    return plan_points(read_grid(vary), usual | sources, 1, None)


SCALARS = st.integers(-99, 99) | st.floats(-9, 9) | st.booleans() | st.sampled_from(["a", "b, c"])


@given(st.lists(SCALARS | st.lists(SCALARS, max_size=2), min_size=1, max_size=3))
def test_values_are_read_as_json_writes_them(values):
    assert read_grid([f"key={json.dumps(values)[1:-1]}"]) == {"key": values}


def test_values_need_no_quotes_and_are_told_as_the_settings_hold_them():
    assert read_grid(" a = my file.toml, lm=x/y ,[p,q],[],") == {
        "a": ["my file.toml", "lm=x/y", ["p", "q"], []]
    }
    assert read_grid({"a": np.arange(2)}) == {"a": [0, 1]}
    (point,) = points("agent.temperature=.5", "env.enforce_detail=True", "agent.isolate=[planning]")
    assert list(point.values.values()) == [0.5, True, ["planning"]]


def test_a_value_has_the_effect_that_it_has_in_a_settings_file():
    file = ROOT / "envs/strangers.toml"
    (found,) = points("env.world.room_size=[4,5]", "env.reward.weight=2", env=file)
    assert found.env.follower == env_settings(file).follower != env_settings({}).follower
    assert found.env.world == env_settings({"world": {"room_size": [4, 5]}}).world
    assert found.env.reward == env_settings({"reward": {"weight": 2}}).reward
    for key in ("env", "env.kind"):
        found = [each.env for each in points(f"{key}=navigate,treasure-hunt")]
        assert found == [env_settings("navigate"), env_settings("treasure-hunt")]


def test_kinds_worlds_and_a_plug_ins_options_can_be_varied(tmp_path):
    assert [c.realiser.kind for c in points("realiser.kind=bn,hmm")] == ["bn", "hmm"]
    (museum,) = points(f"env.map={ROOT / 'envs/museum.world'}")
    assert museum.values["env.map"] == "museum.world"
    assert museum.env == env_settings(ROOT / "envs/museum.world")
    alike = [tmp_path / name / "env.toml" for name in "ab"]
    for path in alike:
        path.parent.mkdir()
        path.write_text("turns_per_leg = 4")
    labels = [each.label for each in points(f"env={alike[0]},{alike[1]}")]
    assert labels == ["env=a/env.toml", "env=b/env.toml"]
    own = {"factory": "mine:Terse", "options": {"cost": 1, "other": 5}}
    found = points("realiser.options.cost=2", "agent=ppo", realiser=own)
    assert found[0].realiser.options == {"cost": 2, "other": 5}
    assert Software.of(found).modules == [("mine", "")]
    assert "torch" in Software.of(found).libraries


def test_the_manuals_sweeps_and_the_ablations_are_valid(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    for vary in runpy.run_path(ROOT / "benchmarks/ablations.py")["SWEEPS"].values():
        assert len(points(*vary)) > 3
    assert len(points(*re.findall(r"--vary (\S+)", (ROOT / "docs/comparison.md").read_text()))) == 9


MANY = ",".join(map(str, range(1, 101)))


@pytest.mark.parametrize(
    ("vary", "told"),
    [
        (["agent.temprature=1,2"], "Did you mean 'temperature'?"),
        (["familiar=0,1"], "Did you mean 'env.follower.familiar'?"),
        (["agnet.temperature=1"], "Did you mean 'agent.temperature'?"),
        (["seed=1"], "A key begins with realiser, agent or env."),
        (["env.folower.familiar=0"], "Did you mean 'follower'?"),
        (["agent.temperature=1,-1"], "with agent.temperature=-1: "),
        (["agent.temperature.low=1"], "temperature is one value"),
        (["agent.temperature"], "Write KEY=A,B"),
        (["agent.temperature=1,,2"], "Write KEY=A,B"),
        (["agent.temperature=" + "[" * 5000], "Write KEY=A,B"),
        (["agent.temperature="], "one or more values"),
        (["agent.temperature=1,1.0"], "has agent.temperature=1.0 twice"),
        (["agent.floor=0", "agent.floor=1"], "is varied twice"),
        (["env=3"], "unknown environment '3'"),
        (["agent.episodes=99999999999"], "at most 10,000,000"),
        (["realiser=hmm", "agent.isolate=[],[planing]"], "Did you mean 'planning'?"),
        ([f"agent.temperature={MANY}", f"env.reward.weight={MANY}"], "30,000 runs, and the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gets_one_message_before_any_run(vary, told, cli, tmp_path):
    status, _, message = cli("sweep", *(f"--vary={each}" for each in vary), "--out", tmp_path / "x")
    assert (status, message.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert told in message
