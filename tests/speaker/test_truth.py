"""What must never be said in a scene, by hand. Each case also names something that is said."""

import re
from random import Random

import pytest

from jointnlg.envs.navigate import NavigateEnv
from jointnlg.tasks.task import Task
from jointnlg.world.reading import read_map_file

DESK = "legend:\nd = desk"
L_ROOM = f"map:\n>......\n.......\n#####..\n#####..\n#####.d\n{DESK}"
OFFSET_DOOR = f"map:\n..d.\n###+\n....\n^...\n{DESK}"
DOOR_BEHIND = f"map:\n.d.\n#+#\n...\n...\n...\n.^.\n#+#\n...\n{DESK}"
CORRIDOR = f"map:\n..#.d\n+###+\n.>...\n{DESK}"
SIDE_WALL = (
    "map:\n#..$\n1...\n#...\n2...\n#...\n#.^.\n".replace("#", ".")
    + "legend:\n1 = red button\n2 = red button\n$ = safe opened by 1"
)


def first_instructions(kind, drawing, seeds=150, **options):
    env = NavigateEnv("hmm", kind)
    task, found = Task.from_map(read_map_file(drawing, "drawn"), Random(0)), set()
    for seed in range(seeds):
        rng, (_, info) = Random(seed), env.reset(seed=0, options={"task": task, **options})
        while "instruction" not in info:
            info = env.step(rng.choice(env.dialogue.composer.legal.actions))[4]
        found.add(info["instruction"])
    return found


@pytest.mark.parametrize(
    ("game", "drawing", "said", "never"),
    [
        ("navigate", L_ROOM, "forward", ["desk"]),
        ("navigate", OFFSET_DOOR, "door", ["straight ahead", "straight through", "directly"]),
        ("navigate", DOOR_BEHIND, "door", ["nearest", "closest"]),
        ("navigate", CORRIDOR, "door", ["nearest", "closest"]),
        ("treasure-hunt", SIDE_WALL, "button", ["on the right", "middle"]),
    ],
    ids=["round a corner", "beside the way", "one behind", "one passed", "along a wall"],
)
def test_an_untrue_reference_is_never_made(game, drawing, said, never):
    found = first_instructions(game, drawing)
    about = [words for words in found if said in words]
    assert about
    assert not [words for words in about if any(each in words for each in never)]
    assert said != "forward" or not any("desk" in words for words in found)


LIKE_DOORS = f"map:\n..#..#..#.d\n#+##+##+#+#\n>..........\n{DESK}"
FAR_ROOM = f"map:\n>.+..+.Md\n{DESK}\nM = room map room"


@pytest.mark.parametrize(
    ("drawing", "said", "never"),
    [
        (LIKE_DOORS, "the (fourth|last) door", r"steps|(reach|to) the door|into the door|doorway"),
        (f"map:\n>...........d\n{DESK}", "the desk", r"steps|next d|nearest|closest|first|last"),
        (f"map:\n...\n^..\n..d\n{DESK}", "turn", r"degrees|east|south|^move|rotate|backward"),
        (f"map:\n^.\n..\nd.\n{DESK}", "around", r"back|steps"),
        (f"map:\n>.+.d\n{DESK}", "the door", r"that door|through (next )?door|\bup (\w+ )?steps?"),
        (FAR_ROOM, "the door", "map room"),
    ],
    ids=["like doors", "one desk far off", "a turn", "behind", "clipped", "no sign in view"],
)
def test_a_person_is_not_spoken_to_as_a_robot(drawing, said, never):
    found = first_instructions("navigate", drawing, familiar=False)
    assert any(re.search(said, words) for words in found)
    assert not [words for words in found if re.search(never, words)]
