import json
import math
from random import Random

import gymnasium as gym
import pytest
from drawn import EAST, NORTH, SOUTH, WEST, WORLD, pose, task
from givers import baselines, score_giver
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from jointnlg.agents.expert import Expert
from jointnlg.corpora.sail import sail_nouns
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.evaluation.following import careful_trial
from jointnlg.evaluation.free_text import AgentGiver
from jointnlg.language.parsing import Parser
from jointnlg.language.words import _tables
from jointnlg.tasks.task import Task
from jointnlg.world.grid import Pose, cell_at
from jointnlg.world.reading import read_map_file

LAB, CORRIDOR = (0, 0, EAST), (2, 4, EAST)
CROSS = """<map name="Cross"><nodes><node x="1" y="0" item="lamp"/><node x="1" y="1"/>
<node x="0" y="1" item="sofa"/><node x="2" y="1"/><node x="3" y="1" item="hatrack"/>
<node x="1" y="2"/></nodes><edges><edge node1="1,0" node2="1,1" floor="brick" wall="fish"/>
<edge node1="1,1" node2="1,2" floor="brick" wall="tower"/>
<edge node1="0,1" node2="1,1" floor="grass"/>
<edge node1="1,1" node2="2,1" floor="grass"/>
<edge node1="2,1" node2="3,1" floor="grass"/></edges></map>"""
WORDS = sorted(
    {p for table in _tables(sail_nouns()).values() for each in table.values() for p in each}
    | {"2", "90"}
)


@pytest.fixture(scope="module")
def free():
    return FreeTextEnv("hmm")


@pytest.mark.parametrize(
    ("start", "words", "end"),
    [
        (LAB, "take 2 paces ahead, then hang a right", (2, 0, SOUTH)),
        (LAB, "trun rihgt and wlak 1 step", (0, 1, SOUTH)),
        (LAB, "2 forward, right, 1 forward", (2, 1, SOUTH)),
        (LAB, "don't go left, go right", (0, 0, SOUTH)),
        (LAB, "spin 180", (0, 0, WEST)),
        (LAB, "use the right door", (1, 4, SOUTH)),
        (LAB, "head over to the nearest seat", (1, 1, SOUTH)),
        (LAB, "walk over to the desk in the office", (5, 6, WEST)),
        (CORRIDOR, "keep going until you reach the elevator", (3, 4, EAST)),
        (CORRIDOR, "go two steps past the lift", (5, 4, EAST)),
        (CORRIDOR, "take the first door on your left", (5, 2, NORTH)),
        (CORRIDOR, "at the end of the hall, turn right", (8, 4, SOUTH)),
        (CORRIDOR, "follow it all the way, take a right and go through the door", (6, 6, WEST)),
        (LAB, "walk to the zorp", None),
        (LAB, "do not turn left", None),
        (LAB, "allez tout droit", None),
    ],
)
def test_free_text_in_rooms_worked_by_hand(grammar, start, words, end):
    found = careful_trial(WORLD, Parser(grammar, *WORLD.names())).end(
        words, *pose(*start), Random(0)
    )
    assert found == (end and pose(*end))


@pytest.mark.parametrize(
    ("x", "y", "heading", "words", "end"),
    [
        (1, 2, NORTH, "at the green hall go towards the bench until the end", (0, 1, WEST)),
        (1, 2, NORTH, "make a right onto the grassy floor", (1, 1, EAST)),
        (1, 1, None, "face the fish pictures", (1, 1, NORTH)),
        (1, 1, None, "with the couch behind you, advance to the coat rack", (3, 1, EAST)),
        (1, 1, None, "face the longer part of the lawn", (1, 1, EAST)),
        (3, 1, WEST, "walk until there is red brick on your left", (1, 1, WEST)),
        (3, 1, WEST, "stop one block before the sofa", (1, 1, WEST)),
        (3, 1, WEST, "you should see a sofa ahead", None),
        (1, 1, NORTH, "stand so the lamp is on your left and the rack is ahead", (1, 1, EAST)),
        (1, 1, None, "with the lamp on your right, advance", (0, 1, WEST)),
        (3, 1, WEST, "keep going unitl the bricks, then make a rt", (1, 1, NORTH)),
        (1, 2, NORTH, "stroll until you can turn left", (1, 1, NORTH)),
        (1, 2, NORTH, "hang a right onto the grass and the very next section is 4", (2, 1, EAST)),
        (1, 2, NORTH, "hang a right onto the grass. 4 is two sections down", (3, 1, EAST)),
        (1, 1, EAST, "the goal is two segments past the bench", (2, 1, EAST)),
    ],
)
def test_free_text_in_a_maze_worked_by_hand(grammar, x, y, heading, words, end):
    world = read_map_file(CROSS, "cross").world
    found = careful_trial(world, Parser(grammar, *world.names())).end(
        words, cell_at(x, y), heading, Random(0)
    )
    assert found == (end and Pose.from_json(end))


def test_follow_scores_the_ends_and_never_reads_the_path_between(cli, tmp_path):
    examples = [
        ("Cross", "go to the lamp", "(1, 2, 0), (3, 1, 90), (1, 0, 0)"),
        ("Cross", "go to the lamp", "(1, 2, 0), (1, 0, 90)"),
        ("Cross", "what a fine lamp", "(1, 2, -1)"),
        ("Cross", "mumble", "(1, 2, 0), (1, 1, 0)"),
        ("Other", "go", "(9, 9, 0)"),
    ]
    form = '<example map="{}"><instruction>{}</instruction><path>[{}]</path></example>'
    (tmp_path / "r").write_text(
        f"<examples>{''.join(form.format(*e) for e in examples)}</examples>"
    )
    (tmp_path / "w").write_text(CROSS)
    _, out, _ = cli("follow", "--world", tmp_path / "w", "--routes", tmp_path / "r", "--json")
    assert json.loads(out) == {"examples": 4, "accuracy": 0.5, "standing_still": 0.25}


@pytest.mark.parametrize("name", ["grid", "l"])
@pytest.mark.parametrize(("routes", "least"), [("SingleSentence", 0.8), ("Paragraph", 0.6)])
def test_it_executes_most_of_what_people_typed(cli, sail, name, routes, least):
    files = "--world", sail / f"maps/map-{name}.xml", "--routes", sail / f"data/{routes}.xml"
    scores = json.loads(cli("follow", *files, "--json")[1])
    assert scores["accuracy"] >= least > 2 * scores["standing_still"]


def test_gymnasiums_checker_passes():
    check_env(gym.make("jointnlg/FreeText-v1", realiser="hmm"))


@pytest.mark.parametrize(
    "words",
    [
        "",
        " \n",
        "向左转",
        "\0\ud800",
        "go " * 10**6,
        "a" * 10**6,
        "9" * 5000 + " steps",
        "." * 5000,
    ],
    ids=range(8),
)
def test_what_is_no_instruction_is_asked_about(free, words):
    free.reset(seed=0, options={"task": task(2, 0, EAST)})
    observation, reward, _, _, info = free.step(words)
    assert info["reaction"] == "help"
    assert -500 <= reward < 0
    assert "the follower asks for help" in observation


@given(st.lists(st.sampled_from(WORDS), max_size=12), st.integers(0, 5), st.booleans())
def test_any_string_of_known_words_is_taken(free, words, seed, in_maze):
    maze = read_map_file(CROSS, "cross")
    options = {"task": Task.from_map(maze, Random(seed))} if in_maze else {}
    free.reset(seed=seed, options=options)
    _, reward, _, _, info = free.step(" ".join(words))
    assert math.isfinite(reward)
    assert reward <= 100 * free.dialogue.product.legs - 8  # the whole product, less one command
    assert 0 <= info["probability"] <= 1


def test_the_observation_gives_the_view_the_goal_and_the_route(free):
    observation, _ = free.reset(seed=0, options={"task": task(*CORRIDOR), "familiar": False})
    assert observation.splitlines()[:4] == [
        "Follower: in a corridor, with no compass. Does not know the rooms by name.",
        "In view: lift on the left (1 ahead); doorway to the kitchen on the left (3 ahead, 1 left);"
        " corner ahead (6 ahead).",
        "Goal: the desk in the office.",
        "Route: 6 forward, right, 2 forward, right, 3 forward (through 1 doorway into the office).",
    ]


def test_the_reward_has_navigates_factors(free, env):
    free.reset(seed=0, options={"task": task(*CORRIDOR), "familiar": False})
    _, reward, _, _, info = free.step("Go forward six steps.")
    wording = ("go", "none", "forward", "{distance}")
    likelihood = env.simulation.lookup.probability("straight", wording, "high") ** 0.25
    # Six of 13 moves and one of three legs, which count as six moves each, in one turn of nine.
    satisfaction = (6 + 6) / (13 + 18) * (1 - 1 / 10)
    assert (info["satisfaction"], info["probability"], info["cas"]) == pytest.approx(
        (satisfaction, likelihood, 1)
    )
    assert reward == pytest.approx(100 * 3 * satisfaction * likelihood - 8)


def test_shortcuts_score_below_the_expert(free):
    """Those that pad, repeat, list or keep silent are held below the script in test_fair_text."""
    success, _, reward = score_giver(free, AgentGiver(free, Expert(free.vocabulary)), 12)
    assert success == 1
    givers = baselines(free)
    for name in (
        "the route's first three stretches",
        "the goal's name",
        "go to the goal's room and to the goal",
    ):
        assert score_giver(free, givers[name], 12)[2] < reward
    assert score_giver(free, givers["every instruction, shuffled"], 3)[2] < 0 < reward
