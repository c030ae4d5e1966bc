"""The independent check of the geometry: it can fail, and what the mask allows passes it."""

import pytest
from geometry import untrue
from random_speech import judged

from jointnlg.envs.navigate import NavigateEnv
from jointnlg.world.reading import read_map_file

PLAN = read_map_file(
    """
map ground floor:
.A.#.B.#.C.#.K...
#+###+###+##.....
.....p.....+...t.
#######.####...##
#######s####..d##

map first floor:
s..

legend:
A = room 1.1
B = room 1.2
C = room Ann's office
K = room kitchen
p = plant
t = table
d = desk
s = stairs
""",
    "planted",
)
BUTTONS = read_map_file(
    "map:\n...$\n1...\n....\n2...\n....\n..^.\nlegend:\n1 = red button\n2 = blue button\n"
    "$ = safe opened by 1",
    "buttons",
)
WEST_END, LAST_DOOR, UPSTAIRS = "0,2 facing east", "9,0 facing north", "0,0,1 facing east"
# The start, the end, true words, and untrue ones that differ in one reference.
PLANTED = [
    (WEST_END, "5,0", "take the second door on your left", "take the second door on your right"),
    (WEST_END, "5,0", "take the second door on the left", "take the third door on the left"),
    (WEST_END, "1,0", "take the next door on the left", "take the last door on the left"),
    (WEST_END, LAST_DOOR, "take the last door on the left", "take the nearest door"),
    (WEST_END, "12,2", "take the door at the end of the corridor", "take the door behind you"),
    (WEST_END, "5,0", "enter room 1.2", "enter ann's office"),
    (WEST_END, "5,0", "take the door into room 1.2", "take the first door into room 1.2"),
    (WEST_END, "5,0", "go through the door", "take the door at the end of the corridor"),
    (WEST_END, "5,0", "go through the door", "go through the door straight ahead"),
    (WEST_END, "5,2", "go to the plant", "go to the nearest plant"),
    (WEST_END, "3,2 facing east", "go forward three steps", "go forward four steps"),
    (WEST_END, "7,2 facing east", "go past the plant", "go forward as far as you can"),
    (WEST_END, "3,2 facing east", "follow the corridor", "go past the plant"),
    (WEST_END, "7,2 facing south", "turn right at the junction", "turn left at the junction"),
    (WEST_END, "7,2 facing south", "take the first right", "take the second right"),
    (WEST_END, "0,2 facing south", "turn right", "turn ninety degrees south"),
    ("1,0", "1,2 facing south", "leave room 1.1", "leave the kitchen"),
    ("1,0", "1,0", "you are in room 1.1", "you are in room 1.2"),
    ("1,0", "1,0 facing south", "turn around", "go and do my taxes"),
    ("16,1 facing west", "15,2", "go to the table", "go to the table on your right"),
    ("16,2 facing west", "14,4", "go forward", "go to the desk"),
    ("7,2 facing south", UPSTAIRS, "go up the stairs", "go down the stairs"),
    ("7,3", UPSTAIRS, "take the stairs to the first floor", "take the stairs to the ground floor"),
]


@pytest.mark.parametrize(("start", "end", "true", "false"), PLANTED, ids=[p[3] for p in PLANTED])
def test_the_check_flags_a_planted_falsehood_and_not_its_true_twin(start, end, true, false):
    scene = PLAN.world, PLAN.pose(start), PLAN.pose(end)
    assert not untrue(*scene, true)
    assert untrue(*scene, false)


def test_the_check_lets_only_a_familiar_follower_find_a_room_out_of_sight():
    scene = PLAN.world, PLAN.pose("1,0"), PLAN.pose("12,2"), "go to the kitchen"
    assert untrue(*scene)
    assert not untrue(*scene, familiar=True)


@pytest.mark.parametrize("place", ["on the right", "in the middle", "next to the safe"])
def test_the_check_flags_a_misplaced_button(place):
    scene = BUTTONS.world, BUTTONS.start, BUTTONS.pose("0,1 facing west")
    assert not untrue(*scene, "press the red button on the left")
    assert untrue(*scene, "press the blue button")
    assert untrue(*scene, f"press the button {place}")


def test_a_random_policy_makes_no_untrue_reference():
    envs = {kind: NavigateEnv("hmm", kind) for kind in ("navigate", "treasure-hunt")}
    found = [(said.words, faults) for seed in range(40) for _, said, faults in judged(envs, seed)]
    assert len(found) > 300
    assert not [each for each in found if each[1]]
