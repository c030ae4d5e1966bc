"""A user's own settings keep their meaning beside the defaults."""

from pathlib import Path
from random import Random

import gymnasium as gym
import pytest

import jointnlg
from jointnlg.comparison.conditions import plan_conditions
from jointnlg.core.errors import SettingsError
from jointnlg.dialogue.settings import env_settings
from jointnlg.runs.run import agent_of, settings_of
from jointnlg.world.generator import generate
from jointnlg.world.grid import position

ENVS = Path(__file__).parents[2] / "envs"
HUNTS = ["treasure-hunt", {"kind": "treasure-hunt"}, ENVS / "hard-hunt.toml", ENVS / "bank.world"]


@pytest.mark.parametrize("settings", HUNTS, ids=["name", "dictionary", "file", "world"])
def test_the_settings_choose_the_game_of_free_text(settings):
    simulation = gym.make("jointnlg/FreeText-v1", realiser="hmm", settings=settings).simulation
    assert (simulation.settings.kind, simulation.settings.follower.compass) == (
        "treasure-hunt",
        False,
    )


def test_a_run_can_be_scored_with_a_robot_for_its_follower(run_folder):
    run, robot = jointnlg.load(run_folder), {"follower": {"compass": True, "odometer": True}}
    assert agent_of(run, None).env.simulation.settings == env_settings("navigate")
    assert agent_of(run, settings_of(run, robot)).env.simulation.settings == env_settings(robot)
    assert run.evaluate(20, env=robot).success > 0.5


def test_an_agent_has_the_defaults_and_a_users_values_win():
    for agent, temperature in ((None, 1.0), ({"gamma": 0.5}, 1.0), ({"temperature": 1.5}, 1.5)):
        run = jointnlg.train("hmm", agent=agent, episodes=0)
        assert run._parts.settings.agent.temperature == temperature
    joint = plan_conditions(["hmm"], ["ppo"], env_settings("navigate"), None, None, None)[0]
    assert joint.agent.temperature == 1.0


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


def test_rooms_are_not_counted_from_a_floor_plan():
    with pytest.raises(SettingsError, match=r"counted_from needs a drawn .* is a floor plan"):
        env_settings({"world": {"counted_from": [ENVS / "library.geojson"]}})
