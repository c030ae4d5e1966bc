"""Grids are spoken of as a person sees them: in doors, corridors and metres, and not in cells."""

import re

import pytest
from random_speech import speak

import jointnlg
from jointnlg.follower.interpreter import best_readings
from jointnlg.tasks.task import Task
from jointnlg.world.reading import read_map_file

DOUBLE_DOOR = """
map:
#.A..#.B.#.C.#
###++##+###+##
>............#

legend:
A = room gym
B = room office
C = room office
"""
PILLAR = f"""
map:
A.{"#" * 38}.B
+{"#" * 40}+
{"." * 20}#{"." * 21}
{"." * 42}
{"." * 42}

legend:
A = room 7.01
B = room 7.40
"""
FAR_DOOR = f"""
map:
>{"." * 59}
{"." * 60}
{"#" * 53}+######
{"#" * 52}.B.#####

legend:
B = room archive
"""
ZIGZAG = """
map:
>..######
##..#####
###..####
####..###
#####..##
######..k

legend:
k = kettle
"""
HALL = "map:\n>" + "." * 69 + ("\n" + "." * 70) * 59
ESCALATORS = """
map street:
x.d....u.
.........

map platform:
..d....u.
........k

legend:
u = up escalator
d = down escalator
x = exit sign
k = kiosk
"""
TOWER = (
    "".join(
        f"map {name}:\ns...{end}\n\n"
        for name, end in zip(("cellar", "lobby level", "gallery", "attic"), ".k..", strict=True)
    )
    + "legend:\ns = stairs\nk = kiosk\n"
)
TURN = r"\b(turn|go|move|head|take a|make a|bear|veer)( to (the|your))? (left|right)"


@pytest.fixture(scope="module")
def directions(run_folder, tmp_path_factory):
    """Gives the steps of a route in a drawn world, for each of several seeds."""
    run, file = jointnlg.load(run_folder), tmp_path_factory.mktemp("space") / "drawn.world"

    def give(drawing, start, goal, **options):
        file.write_text(drawing)
        return [run.instruct(file, start, goal, seed=seed, **options).steps for seed in range(4)]

    return give


def words(steps):
    return " ".join(step.words for step in steps).lower()


def all_that_is_said(env, drawing, start, goal, seeds=40, most=1):
    """Return the first instructions of a random policy, which may say all that is allowed."""
    plan = read_map_file(drawing, "drawn")
    task = Task(plan.world, plan.pose(start), plan.pose(goal).cell)
    return [s.words for seed in range(seeds) for _, s in speak(env, seed, task, False, most)]


def test_a_double_door_counts_as_one(env):
    said = all_that_is_said(env, DOUBLE_DOOR, "0,2 facing east", "7,0", seeds=150)
    assert set(re.findall(r"(first|second|third|next|last) door", " ".join(said))) == {"second"}


def test_a_pillar_makes_no_turn_in_a_straight_corridor(directions):
    for steps in directions(PILLAR, "0,2 facing east", "7.40"):
        assert len(steps) <= 3
        assert not re.search("corner|junction|right", words(steps))


def test_a_far_door_is_said_with_its_distance(env):
    said = all_that_is_said(env, FAR_DOOR, "0,0 facing east", "53,3")
    to_the_door = [each for each in said if re.search(r"(through|take|enter) the door", each)]
    assert to_the_door
    assert all("about 40 metres" in each for each in to_the_door)  # 53 steps of 0.75 m


def test_a_zigzag_with_no_branch_is_one_corridor(directions):
    for steps in directions(ZIGZAG, "start", "kettle"):
        assert len(steps) <= 2
        assert not re.search(TURN, words(steps))


def test_a_big_hall_is_crossed_in_a_few_instructions(directions):
    for steps in directions(HALL, "start", "60,40"):
        assert len(steps) <= 5
        metres = sorted(map(int, re.findall(r"(\d+) metres", words(steps))))
        assert metres[-2:] == pytest.approx([30, 45], abs=5)  # 40 and 60 steps


@pytest.mark.parametrize(
    ("start", "goal", "taken", "other"),
    [("kiosk", "exit sign", "down", "up"), ("exit sign", "kiosk", "up", "down")],
)
def test_an_escalator_is_taken_in_its_own_direction(directions, start, goal, taken, other):
    """The file names the lowest floor first, and the other escalator is the nearer one."""
    for steps in directions(ESCALATORS, start, goal):
        assert f"{taken} escalator" in words(steps)
        assert not re.search(f"(take|climb|up|down) the {other} escalator", words(steps))


def test_stairs_that_go_on_are_left_at_a_floor_by_its_name(env):
    plan = read_map_file(TOWER, "drawn")
    task = Task(plan.world, plan.pose("1,0,3 facing west"), plan.pose("0,0,1").cell)
    said = [each for seed in range(40) for _, each in speak(env, seed, task, True)]
    flights = [each.words for each in said if each.end.cell == task.goal != each.start.cell]
    assert any("lobby level" in each for each in flights)
    assert not [each for each in flights if re.search("bottom|top", each)]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("Walk six metres.", 8),
        ("go forward 9 m", 12),
        ("Walk fifteen feet.", 6),
        ("Walk six steps.", 6),
    ],
)
def test_a_length_in_free_text_is_walked_in_its_own_unit(env, text, cells):
    plan = read_map_file(FAR_DOOR, "drawn")
    task = Task(plan.world, plan.start, plan.pose("53,3").cell)
    game, follower = env.simulation.episode(0, "test", 0, task=task)
    (command,) = follower.understand(text, plan.world)
    assert best_readings(command, game.view(), follower.parser, False)[0] == "F" * cells


def test_every_generated_lift_leads_to_another_floor(env):
    worlds = [env.simulation.episode(0, "train", number)[0].world for number in range(200)]
    marks = [(w, cell, mark.name) for w in worlds for cell, mark in w.landmarks.items()]
    assert len(marks) > 1000
    for world, cell, name in marks:
        assert cell in world.connections or not re.search("lift|elevator|stairs|escalator", name)
