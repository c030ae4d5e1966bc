"""Which version of a task a name means, and what released settings mean in version 1."""

from pathlib import Path
from random import Random

import gymnasium as gym
import pytest

import jointnlg
from jointnlg import JointNLGError
from jointnlg.agents import settings as agents
from jointnlg.comparison.conditions import plan_conditions
from jointnlg.dialogue.settings import env_settings
from jointnlg.runs.run import agent_of
from jointnlg.world.generator import generate
from jointnlg.world.grid import position

ENVS = Path(__file__).parents[2] / "envs"
HUNTS = ["treasure-hunt", {"kind": "treasure-hunt"}, ENVS / "hard-hunt.toml", ENVS / "bank.world"]


@pytest.mark.parametrize("settings", HUNTS, ids=["name", "dictionary", "file", "world"])
@pytest.mark.parametrize(("version", "kind"), [(0, "treasure-hunt-v0"), (1, "treasure-hunt")])
def test_an_id_fixes_the_version(settings, version, kind):
    simulation = gym.make(
        f"jointnlg/FreeText-v{version}", realiser="hmm", settings=settings
    ).simulation
    assert (simulation.settings.kind, simulation.grammar.version) == (kind, version)
    assert simulation.settings.follower.compass == (version == 0)


def test_an_id_refuses_the_other_versions_name():
    with pytest.raises(JointNLGError, match="Use the id that ends in -v0"):
        gym.make("jointnlg/Navigate-v1", settings="navigate-v0")


def test_a_released_run_stays_in_its_version(run_folder):
    run = jointnlg.load(run_folder)
    for env in ("navigate", {"kind": "navigate"}, ENVS / "strangers.toml", ENVS / "museum.world"):
        assert agent_of(run, env).env.simulation.settings.kind == "navigate-v0"
    with pytest.raises(JointNLGError, match="give --env navigate-v0"):
        agent_of(run, env_settings("navigate"))


def test_a_new_run_is_of_version_1_and_can_be_scored_under_v0s_settings():
    run = jointnlg.train("hmm", episodes=30)
    assert agent_of(run, None).env.simulation.settings.kind == "navigate"
    assert agent_of(run, "navigate-v0").env.simulation.settings == env_settings("navigate-v0")
    assert run.evaluate(20, env="navigate-v0").success > 0.5


@pytest.mark.parametrize(("env", "usual"), [("navigate", 9.0), ("navigate-v0", 1.5)])
def test_an_agent_has_its_versions_defaults_and_a_users_values_win(env, usual, monkeypatch):
    monkeypatch.setitem(agents.V1, "hsmq", {"temperature": 9.0})
    for agent, temperature in (
        ("hsmq", usual),
        ({"gamma": 0.5}, usual),
        ({"temperature": 1.5}, 1.5),
    ):
        run = jointnlg.train("hmm", agent=agent, env=env, episodes=0)
        assert run._parts.settings.agent.temperature == temperature
    assert plan_conditions(["hmm"], ["ppo"], env, None, None, None)[0].agent.temperature == usual


def worlds(**settings):
    chosen = env_settings({"world": settings}).world
    return [generate(chosen, Random(seed)) for seed in range(60)]


def rooms_of(world):
    return {
        n: area for n, area in enumerate(world.areas) if area.kind == "room" and not area.hallway
    }


@pytest.mark.parametrize("count", [2, 4])
def test_a_users_number_of_rooms_lies_on_every_route(count):
    for plan in (made := worlds(rooms=[count, count])):
        world = plan.world
        cells = [plan.start, *world.descend(plan.start, world.distances([plan.goal]))]
        assert len({world.area_of[pose.cell] for pose in cells} & rooms_of(world).keys()) == count
    assert any(plan.world.connections for plan in made)


def test_a_users_size_holds_for_every_room():
    for world in (plan.world for plan in worlds(room_size=[2, 2])):
        for index in rooms_of(world):
            cells = [position(cell) for cell, at in world.area_of.items() if at == index]
            assert [max(axis) - min(axis) for axis in zip(*cells, strict=True)] == [1, 1]


def test_a_users_names_are_the_only_ones_unless_numbered_rooms_are_asked_for():
    def names(**settings):
        return {room for plan in worlds(**settings) for room in plan.world.names()[1]}

    own = {"unigram": {"ward": 1, "stairs": 1}, "bigram": {}}
    assert names(**own) == {"ward", "stairs"} < names(**own, long_corridor=0.5)
    assert not any(plan.world.connections for plan in worlds(**own))
    museum = ENVS / "museum.world"
    assert names(counted_from=[museum]) == {*env_settings(museum).plan.world.names()[1]}
