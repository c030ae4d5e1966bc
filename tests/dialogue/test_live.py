"""How a person's trail is judged, in cases worked by hand."""

import pytest

from jointnlg.dialogue.live import LiveDialogue
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.readings import readings
from jointnlg.language.lenient import understand
from jointnlg.studies.feedback import steps_walked
from jointnlg.tasks.task import Task
from jointnlg.world.grid import Pose, cell_at
from jointnlg.world.reading import read_map_file

MAP = """
map ground floor:
.H.c.#K..
.....#...
>..d.+...
.....#...
...c.#...
##+######
..l......

map first floor:
..l..

map second floor:
..l.t

legend:
H = room hall
K = room kitchen
c = chair
d = desk
t = table
l = lift
"""
DESK, KITCHEN, TABLE = cell_at(3, 2), cell_at(7, 2), cell_at(4, 0, 2)
OK, WRONG = "perform", "undesired"


@pytest.fixture(scope="module")
def simulation():
    return NavigateEnv("hmm", {"map": MAP}).simulation


def judge(simulation, goal, words, moves, start=(0, 2, 1), ending="done", world=None):
    """Say the words as one turn, and give the reactions to these moves and the game after them."""
    live = walked(simulation, goal, words, moves, start, world)
    return [each.reaction for each in live.finish_turn(ending)], live.game


def walked(simulation, goal, words, moves, start=(0, 2, 1), world=None):
    pose = Pose(cell_at(*start[:2]), start[2])
    task = Task(world or simulation.plan.world, pose, goal, to_room=goal == KITCHEN)
    live = LiveDialogue(simulation, *simulation.episode(0, "test", 0, False, task))
    live.turn, live.ways, live.trail = [], [], [pose]
    live.open_turn()
    for command in understand(words, live.follower.parser):
        assert command.cues is None  # it is within the grammar
        live.composer.look()
        live.ways.append(readings(command, live.composer.view, False))
        live.turn.append(live.composer.adopt(command))
    assert all(live.ways)
    for move in moves:
        live.move(move)
    return live


@pytest.mark.parametrize("facing", ["", "L", "RR", "R"])
@pytest.mark.parametrize(
    ("goal", "words", "moves"),
    [
        (DESK, "go to the desk", "FF"),
        (DESK, "go to the desk", "FFFF"),
        (DESK, "stop at the desk", "FFRFLF"),
        (DESK, "go to the desk. stop at the desk", "FF"),
        (DESK, "walk forward three steps, then stop at the desk", "FF"),
        (KITCHEN, "enter the kitchen", "FFFFF"),
        (KITCHEN, "go through the door ahead. you are in the kitchen", "FFFFF"),
        (KITCHEN, "go through the door ahead. you are in the kitchen", "FFFFFFFFLFF"),
        (KITCHEN, "walk forward six steps. stop", "FFFFFFF"),
    ],
)
def test_near_enough_is_arrival_whatever_way_one_faces(simulation, goal, words, moves, facing):
    reactions, game = judge(simulation, goal, words, moves + facing)
    assert (set(reactions), game.arrived) == ({OK}, True)


@pytest.mark.parametrize(
    ("words", "moves", "reactions", "end"),
    [
        ("go to the desk", "F", [WRONG], (1, 2, 1)),
        ("go to the desk", "FFLF", [WRONG], (2, 1, 0)),  # at its corner
        ("walk forward three steps", "FF", [WRONG], (2, 2, 1)),  # the desk was not named
        ("walk forward six steps", "FFFFF", [WRONG], (5, 2, 1)),  # nor the door
        ("go to the desk and turn left", "FFL", [OK, OK], (3, 2, 0)),
        ("go to the desk and turn left", "FFR", [OK, WRONG], (3, 2, 2)),
        ("go to the desk. turn left. walk forward two steps", "FFLFRFLF", [OK] * 3, (3, 0, 0)),
        ("enter the kitchen", "FFFF", [WRONG], (4, 2, 1)),
        ("enter the kitchen", "FFFFFR", [OK], (6, 2, 2)),
        ("enter the kitchen", "FFFFFFFLF", [OK], (7, 1, 0)),
        ("enter the kitchen", "FFRFFF", [WRONG], (2, 5, 2)),  # in the other doorway
        ("go to the chair", "FFLFF", ["astray"], (2, 0, 0)),
        ("go to the chair", "FFRFF", [OK], (3, 4, 2)),
    ],
)
def test_on_the_way_a_step_short_is_made_up(simulation, words, moves, reactions, end):
    found, game = judge(simulation, TABLE, words, moves)
    assert (found, game.pose) == (reactions, Pose(cell_at(*end[:2]), end[2]))


@pytest.mark.parametrize(
    ("moves", "reaction", "end"),
    [
        ("FFAA", OK, (2, 0, 2)),
        ("FFAADA", OK, (2, 0, 2)),
        ("FFAAF", OK, (3, 0, 2)),  # stepped out
        ("FFA", WRONG, (2, 0, 1)),
        ("FFAF", WRONG, (3, 0, 1)),
        ("FAA", WRONG, (1, 6, 0)),  # not yet in the lift
    ],
)
def test_a_lift_must_be_left_on_the_floor_that_was_named(simulation, moves, reaction, end):
    words = "take the lift to the second floor"
    found, game = judge(simulation, TABLE, words, moves, (0, 6, 1))
    assert (found, game.pose.cell) == ([reaction], cell_at(*end))


@pytest.mark.parametrize(
    ("words", "start", "ending", "reaction"),
    [
        ("stop at the desk", (2, 2, 1), "done", OK),
        ("stop at the desk", (2, 2, 1), "help", "help"),
        ("enter the kitchen", (4, 2, 1), "done", "hesitate"),
        ("walk forward one step", (2, 2, 1), "done", "hesitate"),
    ],
)
def test_someone_who_does_not_move(simulation, words, start, ending, reaction):
    found, game = judge(simulation, DESK, words, "", start, ending)
    assert (found, game.arrived) == ([reaction], reaction == OK)


def test_a_question_after_the_walk_is_about_the_closing_words(simulation):
    words = "go to the desk. stop at the desk"
    assert judge(simulation, DESK, words, "FFF", ending="help")[0] == [OK, "help"]


# Two corridors, three and two cells wide, and a room that is bent but too wide to be one.
WIDE = read_map_file("map:\n" + "#########..\n" * 6 + "...........\n" * 3, "wide").world
BENT = read_map_file("map:\n" + "#####....\n" * 4 + ".........\n" * 4, "bent").world


@pytest.mark.parametrize(
    ("words", "moves", "reactions"),
    [
        ("turn left at the corner", "F" * 9 + "L", [OK]),
        ("turn left at the corner", "F" * 10 + "L", [OK]),  # into the far lane
        ("turn left at the corner", "RFL" + "F" * 9 + "L", [OK]),  # from the right lane
        ("turn left at the corner", "LFR" + "F" * 10 + "L", [OK]),
        ("turn left at the corner", "F" * 8 + "L", [WRONG]),  # at the wall
        ("turn left at the corner", "F" * 10 + "R", [WRONG]),
        ("turn left at the corner", "F" * 9 + "LFF", [WRONG]),  # and on, unasked
        ("turn left at the corner. walk forward three steps", "RFL" + "F" * 10 + "LFFF", [OK, OK]),
        ("turn left at the corner. walk forward three steps", "F" * 10 + "LFFF", [OK, OK]),
        ("turn left at the corner. walk forward three steps", "F" * 10 + "LFF", [OK, WRONG]),
        ("walk forward four steps. turn left", "FFRFLFFL", [OK, OK]),
        ("walk forward four steps", "FFRFLF", [WRONG]),
        ("turn left. walk forward one step", "L", [OK, "hesitate"]),  # across the corridor
    ],
)
def test_any_lane_of_a_wide_corridor_will_do(simulation, words, moves, reactions):
    assert judge(simulation, cell_at(9, 0), words, moves, (0, 7, 1), world=WIDE)[0] == reactions


def test_the_lane_beside_the_goal_is_arrival(simulation):
    words, start = "walk forward four steps", (0, 6, 1)
    found, game = judge(simulation, cell_at(4, 6), words, "RFFLFFFF", start, world=WIDE)
    assert (found, game.arrived) == ([OK], True)


@pytest.mark.parametrize(("steps", "reaction"), [(4, WRONG), (5, OK), (7, OK)])
def test_a_rooms_corner_may_be_rounded_at_a_distance(simulation, steps, reaction):
    words, moves = "turn left at the corner", "F" * steps + "L"
    assert judge(simulation, cell_at(6, 0), words, moves, (0, 5, 1), world=BENT)[0] == [reaction]


def test_the_step_counter_runs_on_from_one_walk_into_the_next(simulation):
    words = "go to the desk. walk forward two steps"
    counts = [steps_walked(walked(simulation, TABLE, words, "F" * n)) for n in range(1, 6)]
    assert counts == [1, 2, 3, 4, 5]
