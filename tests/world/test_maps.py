import json
from pathlib import Path
from random import Random

import pytest
from drawn import WORLD
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import jointnlg
from jointnlg import JointNLGError
from jointnlg.dialogue.settings import env_settings
from jointnlg.evaluation.following import careful_trial
from jointnlg.language.parsing import Parser
from jointnlg.tasks.hunt import new_game
from jointnlg.tasks.task import Task
from jointnlg.world.grid import World, cell_at
from jointnlg.world.reading import read_map_file

EXAMPLES = Path(__file__).parents[2] / "envs"
CLEAN = """map:
L..#K..##
.c.+...##
..c#...##
#+###+###
#..l.....
########.
####Od.+.

legend:
L = room Lab
K = room kitchen
O = room the office
c = chair
d = desk
l = landmark lift
"""
MAZE = """<?xml version="1.0"?><map name="Tee"><nodes>
<node x="0" y="0" item="easel"/><node x="1" y="0" item=""/><node x="0" y="1" item=""/>
<node x="1" y="1" item="sofa"/></nodes><edges>
<edge node1="0,0" node2="1,0" wall="fish" floor="blue"/>
<edge node1="1,1" node2="1,0" wall="tower" floor="grass"/>
<edge node1="0,1" node2="1,1" wall="tower" floor="wood"/></edges></map>"""


def plan_of(tmp_path, content):
    path = tmp_path / "my.world"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return env_settings(path).plan


def test_a_drawing_gives_the_world_that_was_built_by_hand(tmp_path):
    world = plan_of(tmp_path, CLEAN).world
    assert {c: world.area(c) for c in world.area_of} == {c: WORLD.area(c) for c in WORLD.area_of}
    assert (world.doorways, world.names()) == (WORLD.doorways, WORLD.names())
    assert World.from_json(json.loads(json.dumps(world.to_json()))) == world


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("##\n", "\n"),
        CLEAN.replace("\n", "\t \n\t"),
        CLEAN.replace(" = ", "\t=\t").replace("#", " "),
        "// a comment\nVersion: 1\n\n"
        + CLEAN.replace("map:", "MAP :").replace("desk", "desk // oak"),
    ],
    ids=range(6),
)
def test_a_world_is_the_same_however_it_was_saved(tmp_path, content):
    assert plan_of(tmp_path, content).world == plan_of(tmp_path, CLEAN).world


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".c.+", ".c?+", "line 3, column 3: unknown symbol '?'"),
        ("####Od.+.", "*###Od.+.", "line 8, column 1: the goal cannot be reached"),
        (".c.+...##\n", ".c.+...#.\n", "line 3, column 9: this floor cannot be reached"),
        ("d = desk", "d = door", "line 8, column 6: no button opens this door"),
        ("#..l", "\t..l", "line 6, column 1: a tab could stand for"),
        (".c.+", ".c..", "line 2, column 5: the kitchen is open to the lab"),
        ("..c#", "+.c#", "line 4, column 1: a doorway needs floor on two opposite sides"),
        ("L..#K..", "L^.#K.^", "line 2, column 7: this is a second start"),
        ("d = desk", "c = desk", "line 15, column 1: line 14 already explains 'c'"),
        ("d = desk", "d = Junction", "line 15, column 5: the name 'junction' already stands for"),
        ("d = desk", "d = kitchen", "line 15, column 1: a room is called 'kitchen' too"),
        (
            "d = desk",
            "d = red button",
            "line 8, column 6: doors, alarms and buttons make a treasure hunt",
        ),
        ("d = desk", "d = red button opens Q", "line 15, column 1: the map has no door or alarm"),
        ("#+###+###", "   ", "line 5, column 1: this line inside the grid"),
        ("d = desk", "desk", "line 15, column 1: write a line of the legend"),
        ("map:", "version: 3\nmap:", "line 1, column 1: this release reads versions 1 to 2"),
        ("map:\n", "", "line 1, column 1: put a line 'map:' above the grid"),
    ],
)
def test_a_fault_is_given_its_line_and_column(tmp_path, old, new, message):
    with pytest.raises(JointNLGError) as error:
        plan_of(tmp_path, CLEAN.replace(old, new))
    assert f"my.world, {message}" in str(error.value)


def test_a_button_behind_its_own_door_is_found_out(tmp_path):
    text = "map:\n^.D1$\nlegend:\nD = door\n1 = red button opens D\n$ = safe opened by 1"
    with pytest.raises(JointNLGError, match=r"column 4: this cannot be reached.*line 2, column 3"):
        plan_of(tmp_path, text)


@given(st.lists(st.text("#....+^*DA1$K ", min_size=1, max_size=6), max_size=4))
def test_any_drawing_gives_a_playable_world_or_our_error(env, lines):
    legend = (
        "\nlegend:\nD = door\nA = alarm\n1 = red button opens D\n$ = safe opened by 1\nK = room den"
    )
    try:
        plan = read_map_file("map:\n" + "\n".join(lines) + legend, "any")
    except JointNLGError:
        return
    assert new_game(task := Task.from_map(plan, Random(0)), 2).limit > 0
    if not plan.puzzle:
        assert env.reset(seed=0, options={"task": task})[1]["action_mask"].any()


def test_a_sail_map_has_walls_where_it_has_no_edges(tmp_path):
    world = plan_of(tmp_path, MAZE).world
    assert world.distances([cell_at(0, 0)])[cell_at(0, 1)] == 3
    assert world.halls[cell_at(1, 0), cell_at(1, 1)] == ("grass", "tower")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</map>", "", "not well-formed XML"),
        ('node2="1,0" wall="fish"', 'node2="1,1"', "must join two neighbours"),
        ('x="0" y="0"', 'x="a" y="0"', "two whole numbers"),
        ("<map ", '<!DOCTYPE map [<!ENTITY a "b">]><map ', "entities"),
    ],
)
def test_a_faulty_sail_map_is_refused(tmp_path, old, new, message):
    with pytest.raises(JointNLGError, match=message):
        plan_of(tmp_path, MAZE.replace(old, new))


@pytest.mark.parametrize("name", ["institute.world", "museum.world"])
def test_a_policy_from_generated_worlds_works_in_the_examples(run_folder, name):
    assert jointnlg.load(run_folder).evaluate(100, env=EXAMPLES / name).success >= 0.9


@pytest.mark.parametrize("name", ["map-grid.xml", "map-l.xml"])
def test_and_on_sails_maps(run_folder, sail, name):
    assert jointnlg.load(run_folder).evaluate(100, env=sail / "maps" / name).success >= 0.9


def test_a_run_keeps_its_world(tmp_path):
    (tmp_path / "bank.world").write_text((EXAMPLES / "bank.world").read_text())
    (tmp_path / "my.toml").write_text("map = 'bank.world'\n[follower]\nfamiliar = 0")
    run = jointnlg.train("hmm", env=tmp_path / "my.toml", episodes=3, out=tmp_path / "run")
    (tmp_path / "bank.world").unlink()
    assert "manager's office" in run.demo() == jointnlg.load(tmp_path / "run").demo()


@pytest.mark.parametrize("familiar", ["--familiar", "--unfamiliar"])
@pytest.mark.parametrize("seed", range(3))
def test_directions_lead_to_the_place(run_folder, cli, grammar, familiar, seed):
    path = EXAMPLES / "museum.world"
    places = "--from", "The Gift Shop facing east", "--to", "mummy", "--seed", seed
    _, out, _ = cli("instruct", run_folder, "--world", path, *places, familiar, "--json")
    words, plan = " ".join(json.loads(out)["instructions"]), env_settings(path).plan
    start = plan.pose("gift shop facing east")
    end = careful_trial(plan.world, Parser(grammar, *plan.world.names())).end(
        words, *start, Random(0)
    )
    assert "back" in words or end.cell == cell_at(3, 1)  # "back" needs the follower's memory
    assert "egyptian" not in words


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("kichen", "Did you mean 'kitchen'"),
        ("chair", "any of 1,1; 2,2"),
        ("3,0", "no floor at 3,0"),
        ("5,6", "same place"),
    ],
)
def test_a_place_that_is_not_one_is_named(run_folder, cli, tmp_path, start, message):
    (tmp_path / "w").write_text(CLEAN)
    status, _, err = cli(
        "instruct", run_folder, "--world", tmp_path / "w", "--from", start, "--to", "desk"
    )
    assert status == 2
    assert message in err


def test_pictures_show_the_way_and_the_moves(run_folder, cli, tmp_path):
    (tmp_path / "w.xml").write_text(MAZE)
    found = jointnlg.load(run_folder).instruct(
        tmp_path / "w.xml", "easel", "0,1", picture=tmp_path / "p"
    )
    assert found.map.splitlines()[1:4] == ["##>   o ##", "######  ##", "##*   b ##"]
    assert Image.open(tmp_path / "p").size == (800, 560)
    assert cli("demo", run_folder, "--gif", tmp_path / "d.gif")[0] == 0
    assert Image.open(tmp_path / "d.gif").n_frames > 10
