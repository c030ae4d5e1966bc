"""The independent check of directions in plans: it can fail, and the library's routes pass it."""

from pathlib import Path
from random import Random

import pytest
from plan_truth import AMBIGUOUS, Judge, Step, steps_of
from tiny_plans import collection, corridor, door, room

import jointnlg
from jointnlg.world.plans.reading import read_plan

# A corridor runs 40 m east, with a branch south at 30 m. Rooms A to D are north of it, and B has a
# double door. The stairs are at its east end.
FEATURES = [
    corridor(0, 0, 40, 2),
    corridor(29, -15, 31, 0),
    corridor(30, 0, 40, 2, level="1"),
    *(room(name, 6 * n, 2, 6 * n + 6, 6) for n, name in enumerate("ABCD")),
    *(door(x, 2) for x in (3, 8.5, 9.5, 15, 21)),
    room("E", 27, -19, 33, -15),
    door(30, -15),
    room(None, 40, -1, 44, 3, stairs="yes", level="0;1"),
    door(40, 1, level="0;1"),
]
OUT = ("Leave room A.", [(3, 4), (3, 1)])
LEFT = ("Turn left.", [(3, 1)] * 2)
TO_C, TO_FORK = [(3, 1), (15, 1), (15, 3)], [(3, 1), (30, 1)]
TO_E, UPSTAIRS = [(30, 1), (30, -16)], [(3, 1), (42, 1)]
# The line after the first turn, true words, and false ones.
PLANTED = [
    (TO_C, "Take the second door on your left.", "Take the third door on your left."),
    (TO_C, "Enter room C on the left.", "Enter room C on the right."),
    (TO_C, "Enter room C.", "Enter room D."),
    (TO_C, "Enter room C, about 12 metres away.", "Enter room C, about 20 metres away."),
    (TO_C, "Enter room C, about 40 feet away.", "Enter room C, about 12 feet away."),
    (TO_C, "Go through the door into room C.", "Take the door at the end of the corridor."),
    (TO_C, "Go through the door into room C.", "Take the last door on your left."),
    (TO_C, "Go through the door into room C.", "Sidle into room C."),
    ([(3, 1), (7.5, 1)], "Walk six steps.", "Walk three steps."),
    ([(3, 1), (10.5, 1)], "Walk about 8 metres.", "Walk 10 steps."),
    (TO_FORK, "Follow the corridor for about 25 metres.", "Follow the corridor to the end."),
    (TO_FORK, "Take the first right.", "Take the second right."),
    (TO_FORK, "Turn right at the junction.", "Turn left at the junction."),
]


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    file = tmp_path_factory.mktemp("plan") / "plan.geojson"
    file.write_text(collection(FEATURES))
    return Judge(read_plan(file))


def placed(judge, points):
    """Move points from the drawing's own metres to the plan's, whose origin is its middle."""
    east, north = judge.floors.plan.projection.to_metres(0, 0)
    return [(x + east, y + north) for x, y in points]


def faults(judge, *steps, level=0):
    levels = [0] * (len(steps) - 1) + [level]
    route = [Step(w, placed(judge, line), n) for (w, line), n in zip(steps, levels, strict=True)]
    return [fault.what for fault in judge.faults(route, 0, 180)]


@pytest.mark.parametrize(("line", "true", "false"), PLANTED, ids=[each[2] for each in PLANTED])
def test_a_planted_falsehood_is_found_and_its_true_twin_is_not(judge, line, true, false):
    assert faults(judge, OUT, LEFT, (true, line)) == []
    assert faults(judge, OUT, LEFT, (false, line))


def test_a_line_through_a_wall_is_found(judge):
    through = ("Enter room C.", [(3, 1), (13, 1), (13, 3)])
    assert faults(judge, OUT, LEFT, through) == ["the line goes through a wall"]


def test_a_turn_at_a_choice_must_be_said(judge):
    turn, enter = ("Turn right at the junction.", TO_FORK), "Enter room E."
    assert faults(judge, OUT, LEFT, turn, (enter, TO_E)) == []
    assert faults(judge, OUT, LEFT, (enter, [*TO_FORK, *TO_E])) == ["a turn is left unsaid"]


def test_a_door_that_is_not_told_from_a_nearer_one_is_noted(judge):
    assert faults(judge, OUT, LEFT, ("Take the door on your left.", TO_C)) == [AMBIGUOUS]


@pytest.mark.parametrize(
    ("words", "wrong"),
    [
        ("Go up the stairs to level 1.", []),
        ("Go down the stairs.", ["it leads the other way"]),
        ("Take the stairs to level 0.", ["it leads to another floor"]),
        ("Take the lift to level 1.", ["it is another way up or down"]),
    ],
)
def test_floors(judge, words, wrong):
    assert faults(judge, OUT, LEFT, (words, UPSTAIRS), level=1) == wrong


def test_the_shortest_way_cuts_its_corners(judge):
    """From A's door to the branch's inner corner, and on to E's door."""
    start, goal = placed(judge, [(3, 4), (30, -16)])
    by_hand = 2 + (26**2 + 2**2) ** 0.5 + (1**2 + 15**2) ** 0.5 + 1
    assert judge.floors.shortest((0, start), (0, goal)) == pytest.approx(by_hand, abs=0.2)


def test_the_librarys_routes_pass_and_fail_when_mirrored_or_without_a_turn(run_folder):
    world = jointnlg.load_world(Path(__file__).parents[2] / "envs" / "library.geojson")
    run, judge, spoilt = jointnlg.load(run_folder), Judge(world.plan), [0, 0]
    rooms = [room for room in world.plan.spaces if room.kind == "room" and room.name]
    rooms = [room for room in rooms if len(world.find(room.name)) == 1]

    def wrong(steps):
        return [f for f in judge.faults(steps, start.level, found.bearing) if f.what != AMBIGUOUS]

    for seed in range(15):
        start, goal = Random(seed).sample(rooms, 2)
        found = run.instruct(world, start.name, goal.name, seed=seed)
        steps = steps_of(world.plan, found)
        assert not wrong(steps)
        for n, control in enumerate(
            (judge.mirrored(steps), judge.without_a_turn(steps, start.level))
        ):
            if control:
                assert wrong(control), [step.words for step in control]
                spoilt[n] += 1
    assert min(spoilt) >= 3
