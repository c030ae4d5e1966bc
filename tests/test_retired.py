"""What earlier releases took and this one refuses gets a message that says what to do instead."""

import gymnasium as gym
import pytest
from gymnasium.error import DeprecatedEnv

from jointnlg import JointNLGError
from jointnlg.agents.settings import agent_settings
from jointnlg.dialogue.settings import env_settings

PSEUDO_REWARDS = "turn_penalty contradiction_penalty leg_worth alarm_penalty warning_penalty"


@pytest.mark.filterwarnings("ignore:.*is out of date")
@pytest.mark.parametrize("name", ["Navigate", "TreasureHunt", "FreeText"])
def test_an_old_id_names_its_successor(name):
    with pytest.raises(DeprecatedEnv, match=f"Please use `jointnlg/{name}-v1`"):
        gym.make(f"jointnlg/{name}-v0")


@pytest.mark.parametrize("in_a_file", [False, True])
@pytest.mark.parametrize("task", ["navigate", "treasure-hunt"])
def test_an_old_task_names_its_successor(task, in_a_file, run_folder, cli, tmp_path):
    named, advice = f"{task}-v0", f"{task}-v0 is gone. Use {task}."
    if in_a_file:
        named = tmp_path / "old.toml"
        named.write_text(f'kind = "{task}-v0"\n[reward]\nper = "instruction"')
    out = ("--out", tmp_path / "out")
    for command in (["train", *out], ["evaluate", run_folder], ["compare", *out]):
        status, _, message = cli(*command, "--env", named)
        assert (status, advice in message) == (2, True), message
    with pytest.raises(JointNLGError, match=advice):
        gym.make("jointnlg/Navigate-v1", settings=named)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("kind", ["hierarchy", "hsmq"])
def test_the_setting_for_a_critic_is_refused_by_name(kind):
    with pytest.raises(JointNLGError, match=r"'critic'.*\"hierarchy\" has a critic"):
        agent_settings({"kind": kind, "critic": True})


@pytest.mark.parametrize("name", PSEUDO_REWARDS.split())
def test_only_hsmq_has_pseudo_rewards(name):
    assert getattr(agent_settings({"kind": "hsmq", name: 3}), name) == 3
    for settings in ({name: 3}, {"kind": "hierarchy", name: 3}):
        with pytest.raises(JointNLGError, match=f"'{name}'. Only kind = \"hsmq\""):
            agent_settings(settings)


@pytest.mark.parametrize("name", ["per", "unparsed_probability"])
def test_a_setting_of_the_old_reward_is_refused_by_name(name):
    with pytest.raises(JointNLGError, match=f"'{name}'.*Leave it out"):
        env_settings({"reward": {name: 0.1}})
