"""``instruct`` and ``guide``, as a user calls them."""

import re
from itertools import pairwise
from pathlib import Path

import pytest
from ward_routes import faults_of, routes

import jointnlg
from jointnlg.runs.directions import Step
from jointnlg.world.reading import read_map_file

WING = """
map ground floor:
.A.#.B.#.C.#.D.#.K.
...#...#...#...#..t
#+###+###+###+###+#
s..................

map first floor:
s.+.O

legend:
A = room 1.1
B = room 1.2
C = room 1.3
D = room Dr Okoro's office
K = room kitchen
O = room studio
t = table
s = stairs
"""


@pytest.fixture(scope="module")
def run():
    return jointnlg.train("hmm", episodes=30)


@pytest.fixture
def wing(tmp_path):
    (tmp_path / "wing.world").write_text(WING)
    return tmp_path / "wing.world"


def test_every_route_between_rooms_is_fit_for_a_stranger(run, wing):
    found = [*routes(run, wing)]
    assert len(found) == 30
    assert not [(each.instructions, faults) for each, faults in found if faults]
    text = " ".join(words for each, _ in found for words in each.instructions)
    assert "Dr Okoro's office" in text
    assert not [each for each in ("the 1.", "the room 1", "the Dr", "backward") if each in text]


@pytest.mark.parametrize(("start", "goal"), [("1.03", "physiotherapy room"), ("1.05", "2.03")])
def test_a_far_door_that_cannot_be_counted_is_first_approached(run, start, goal):
    """A door at the follower's side makes ordinals doubtful, and the goal's sign is too far off."""
    clinic = Path(__file__).parents[2] / "envs/clinic.world"
    assert goal in run.instruct(clinic, start, goal).instructions[-1]


@pytest.mark.parametrize("words", ["Go forward nine steps.", "Go forward seven steps.", "Go east."])
def test_the_check_of_routes_can_fail(words):
    steps = [Step(words, [[x, 3] for x in range(2, 10)])]
    assert len({*faults_of(read_map_file(WING, "wing").world, "1.3", steps)}) >= 2


def test_the_steps_join_up_from_the_start_to_the_goal(run, wing):
    found = run.instruct(wing, "1.2 facing east", "studio")
    assert found.start == "Start in room 1.2, with the door on your right."
    assert (found.steps[0].cells[0], found.steps[-1].cells[-1]) == ([5, 0, 0], [3, 0, 1])
    assert all(one.cells[-1] == other.cells[0] for one, other in pairwise(found.steps))


def test_a_guide_waits_repairs_and_says_the_arrival(run, wing):
    guide = run.guide(wing, "studio")
    assert guide.update((9, 3, "west")).kind == "instruction"
    assert guide.update((9, 3, "north")).kind == "continue"  # a turn on the spot
    assert guide.update((8.0, 3.0, 3)).kind == "continue"
    wrong = guide.update("12,3 facing east")
    assert (wrong.kind, wrong.words[:22]) == ("repair", "That is the wrong way.")
    assert guide.update((1, 0, "east", 1)).kind != "repair"  # many poses are skipped
    assert guide.update((3, 0, "east", 1)).words == "You are in the studio."


def test_a_guide_goes_on_when_its_user_stops_in_a_doorway(wing):
    run, answers = jointnlg.train("hmm", episodes=0), set()  # which words a route in many ways
    for guide in (run.guide(wing, "kitchen", seed=seed) for seed in range(20)):
        poses = (1, 1, "south"), (1, 2, "south"), (1, 2, "south")
        answers.add(tuple(guide.update(pose).kind for pose in poses)[1:])
    # It goes on only where its words ended just beyond that doorway.
    assert answers - {("continue", "continue")} == {("continue", "instruction")}


@pytest.mark.parametrize(
    ("pose", "told"),
    [
        ((3, 0, 0), "nearest is at"),
        ((1.5, 0, 0), "round"),
        ((1, 0), "heading"),
        ((1, 0, 0, 5), "floor"),
    ],
)
def test_a_guide_refuses_a_bad_pose_and_goes_on(run, wing, pose, told):
    guide = run.guide(wing, "table")
    with pytest.raises(jointnlg.JointNLGError, match=told):
        guide.update(pose)
    assert guide.update((17, 1, 0)).words == "You are at the table."


def test_a_guide_works_on_one_floor_too(run, tmp_path):
    flat = tmp_path / "flat.world"
    flat.write_text(WING.replace("map first floor:\ns.+.O\n", "").replace(" ground floor", ""))
    guide = run.guide(flat, "kitchen")
    kinds = [guide.update(pose).kind for pose in ((1, 0, 0), (17, 1, 0))]
    assert kinds == ["instruction", "arrival"]


WIDE = (
    "map:\n" + ("." * 30 + "\n") * 3 + "#" * 28 + "+\n" + "#" * 28 + "K\nlegend:\nK = room kitchen"
)
RING = "\n".join(
    ["map:", "." * 21, *["." + "#" * 19 + "."] * 9, "." * 20 + "k", "legend:", "k = kiosk"]
)
HALL = "map:" + ("\n" + "." * 9) * 9
SHAFTS = (
    "".join(f"map level {n}:\nl....+{room}\ns\n\n" for n, room in enumerate("...K"))
    + "legend:\nl = lift\ns = stairs\nK = room kitchen"
)


def kinds(run, folder, drawing, goal, poses, seed=0):
    (folder / "drawn.world").write_text(drawing)
    guide = run.guide(folder / "drawn.world", goal, seed=seed)
    return [guide.update(pose).kind for pose in poses]


@pytest.mark.parametrize("seed", range(3))
def test_a_guide_blames_no_way_that_is_about_as_good(run, tmp_path, seed):
    sidestep = [(0, 2, 1), (1, 2, 1), (1, 1, 0), (1, 0, 0), (2, 0, 1)]
    assert kinds(run, tmp_path, WIDE, "kitchen", sidestep, seed)[1:] == ["continue"] * 4
    stairs = [(2, 0, 3), (1, 0, 3), (0, 0, 3), *((0, 1, 0, floor) for floor in range(4))]
    said = kinds(run, tmp_path, SHAFTS, "kitchen", stairs, seed)
    assert "repair" not in said
    assert said[-3:] == ["continue", "continue", "instruction"]
    # From 1,0 it is 29 steps by the east and 31 by the west.
    west = [(1, 0, 1), *((0, y, 2) for y in range(11)), *((x, 10, 1) for x in range(1, 20))]
    said = kinds(run, tmp_path, RING, "kiosk", west, seed)
    assert ("repair" not in said, said[-1]) == (True, "arrival")


def test_a_guide_blames_a_way_that_is_much_longer(run, tmp_path):
    """From 12,0 it is 18 steps by the east and 42 by the west."""
    assert kinds(run, tmp_path, RING, "kiosk", [(12, 0, 1), (11, 0, 3)])[-1] == "repair"
    assert "repair" in kinds(run, tmp_path, WIDE, "kitchen", [(x, 1, 3) for x in range(20, 15, -1)])


@pytest.mark.parametrize(
    ("drawing", "start", "opening"),
    [
        (WIDE, "0,1 facing east", "the longest stretch of corridor in front of you"),
        (WIDE, "3,1 facing north", "the longest stretch of corridor on your right"),
        (HALL, "0,0 facing south", "the two nearest walls on your right and behind you"),
        (HALL, "0,4 facing east", "the nearest wall behind you"),
    ],
)
def test_an_opening_needs_no_map(run, tmp_path, drawing, start, opening):
    (tmp_path / "drawn.world").write_text(drawing)
    goal = "kitchen" if drawing == WIDE else "8,8"
    assert run.instruct(tmp_path / "drawn.world", start, goal).start.endswith(f"with {opening}.")


def test_a_proper_name_keeps_its_own_article(run, tmp_path):
    (tmp_path / "drawn.world").write_text(
        "map:\nA.+.B\nlegend:\nA = room The Hub\nB = room Nut Ltd."
    )
    found = run.instruct(tmp_path / "drawn.world", "hub", "nut ltd")
    assert found.start.startswith("Start in The Hub,")
    assert not re.search(r"the Nut|\.\.", " ".join(found.instructions))


def test_one_who_gives_no_heading_starts_facing_the_way(run, wing):
    found = run.instruct(wing, "1.2", "studio")
    assert (found.facing, found.start) == (
        "south",
        "Start in room 1.2, with the door in front of you.",
    )


def test_evaluate_does_not_call_one_map_unseen_worlds(cli, run, wing, tmp_path):
    run.save(tmp_path / "run")
    said = [
        cli("evaluate", tmp_path / "run", "--episodes", 2, *env)[1] for env in ([], ["--env", wing])
    ]
    assert "In 2 unseen worlds" in said[0]
    assert "In 2 dialogues in the given world" in said[1]
