"""Drawn worlds with floors, wide corridors and names as they were typed."""

import json
from pathlib import Path
from random import Random

import pytest

from jointnlg import JointNLGError
from jointnlg.tasks.task import Task
from jointnlg.world.grid import DOWN, UP, Area, Pose, World, cell_at, floor_of, position
from jointnlg.world.puzzle import solve
from jointnlg.world.reading import is_world, read_map_file

NORTH, EAST, SOUTH, WEST = range(4)
# The stairs shift by a cell on each floor, and the lift does not stop on the first.
TOWER = """map Ground floor:
s....l+Kt

map the first floor:  // no lift
.s...

map B2:
..s..l+Xt

legend:
s = North stairs
l = lift
K = room kitchen
X = room 2.14
t = TV
"""
PLAN = read_map_file(TOWER, "tower")
WORLD = PLAN.world


@pytest.mark.parametrize("place", [(0, 0, 0), (-3, -7, 0), (499, -499, 1), (-1, 499, 99)])
def test_a_cell_gives_back_its_coordinates_and_differences_give_offsets(place):
    x, y, floor = place
    cell = cell_at(*place)
    assert (position(cell), floor_of(cell)) == ((x, y), floor)
    assert position(cell - cell_at(2, 5, 3)) == (x - 2, y - 5)


def test_a_symbol_joins_the_floors_on_which_it_stands():
    stairs, lift = [cell_at(n, 0, n) for n in range(3)], [cell_at(5, 0), cell_at(5, 0, 2)]
    assert is_world(TOWER.partition("legend")[0])
    assert WORLD.floor_names == ("ground floor", "first floor", "b2")
    assert WORLD.connections == {
        stairs[0]: ("stairs", None, stairs[1]),
        stairs[1]: ("stairs", stairs[0], stairs[2]),
        stairs[2]: ("stairs", stairs[1], None),
        lift[0]: ("lift", None, lift[1]),
        lift[1]: ("lift", lift[0], None),
    }
    assert {WORLD.landmarks[cell].name for cell in WORLD.connections} == {"north stairs", "lift"}
    assert [*map(WORLD.spelling, ("tv", "b2", "kitchen"))] == ["TV", "B2", "kitchen"]


def test_a_symbol_that_stands_twice_joins_cells_above_each_other():
    text = "map a:\ns.s.p\nmap b:\ns.s.p\nlegend:\ns = stairs\np = landmark patient lift"
    links = read_map_file(text, "two").world.connections
    assert {cell: link.above for cell, link in links.items() if link.above} == {
        cell_at(x, 0): cell_at(x, 0, 1) for x in (0, 2)
    }


def test_stairs_on_one_floor_are_a_landmark_and_a_row_may_look_like_a_heading():
    text = "map:\n.s....\nmap a:\nlegend:\ns = stairs\nm = mat\na = ash\np = pot\n: = rug"
    world = read_map_file(text, "old").world
    assert (world.floor_names, world.connections, len(world.landmarks)) == ((), {}, 6)


def test_moves_go_up_and_down_only_where_they_can():
    start = Pose(cell_at(0, 0), EAST)
    assert WORLD.walk(start, DOWN) == start
    assert WORLD.walk(start, UP * 3) == (cell_at(2, 0, 2), EAST)
    assert WORLD.walk(start, f"F{UP}") == (cell_at(1, 0), EAST)
    # One comes out facing the longest view, which from the lift is the five cells to the west.
    assert WORLD.walk(start, f"{UP * 2}FFF{DOWN}") == (cell_at(5, 0), WEST)


def test_ways_take_the_stairs_or_the_lift_whichever_is_shorter():
    top, lift = cell_at(8, 0, 2), cell_at(5, 0)
    assert WORLD.way(Pose(cell_at(0, 0), EAST), [top], set()) == ("AAFFFFFF", EAST)
    assert WORLD.way(Pose(cell_at(4, 0), WEST), [top], set()) == ("RRFARRFFF", EAST)
    assert WORLD.way(Pose(cell_at(8, 0), WEST), [top], set()) == ("FFFARRFFF", EAST)
    assert WORLD.way(Pose(top, WEST), [cell_at(4, 0)], {lift}) == ("FFFFFFDDFFFF", EAST)
    distances = WORLD.distances([top])
    climbs = {cell: WORLD.climb(cell, distances) for cell in WORLD.area_of}
    assert {c for c, move in climbs.items() if move} == {cell_at(0, 0), cell_at(1, 0, 1), lift}
    assert {*climbs.values()} == {UP, None}


def test_a_step_on_the_floor_is_preferred_to_a_climb_that_is_as_good():
    world = read_map_file("map a:\nsl\nmap b:\nsl\nlegend:\ns = stairs\nl = lift", "tie").world
    distances = world.distances([cell_at(1, 0)])
    assert [world.climb(cell_at(x, 0, 1), distances) for x in (0, 1)] == [None, DOWN]


@pytest.mark.parametrize(
    ("place", "cell", "is_room"),
    [
        ("2,0", (2, 0, 0), False),
        ("(2, 0, 1)", (2, 0, 1), False),
        ("2,0 on the First Floor", (2, 0, 1), False),
        ("TV on ground", (8, 0, 0), False),
        ("the lift on floor B2", (5, 0, 2), False),
        ("TV in room 2.14", (8, 0, 2), False),
        ("room 2.14 on B2", (7, 0, 2), True),
        ("kitchen", (7, 0, 0), True),
    ],
)
def test_a_place_may_name_its_floor(place, cell, is_room):
    assert (PLAN.cell(place), PLAN.is_room(place)) == (cell_at(*cell), is_room)
    assert PLAN.pose(f"{place} facing west") == (cell_at(*cell), WEST)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("lift", "any of 5,0 on Ground floor; 5,0 on B2"),
        ("lift on first floor", "It has: lift on Ground floor; lift on B2"),
        ("7,0,1", "no floor at 7,0,1, but wall. The nearest is at 4,0 on first floor"),
        ("1,0,3", "from 0 to 2"),
        ("TV on frist floor", "It has: TV on Ground floor in kitchen; TV on B2"),
    ],
)
def test_a_place_that_is_not_one_gets_its_remedy(place, message):
    with pytest.raises(JointNLGError, match=message):
        PLAN.cell(place)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".s...", ".s..s", "line 2, column 1: 's' stands twice on a floor"),
        (".s...", ".s..?", "line 5, column 5: unknown symbol"),
        ("s....l+Kt", "^.#s.l+K*", "line 2, column 4: the North stairs cannot be reached"),
        ("map B2", "map First Floor", "line 7, column 1: line 4 already begins 'First Floor'"),
        ("map B2", "map", "line 7, column 1: this is a second map, and where there are several"),
        ("map Ground floor", "map", "line 4, column 1: this is a second map"),
        ("legend:", "".join(f"map f{n}:\n" for n in range(98)), "at most 100 floors"),
    ],
    ids=range(7),
)
def test_a_fault_in_the_floors_is_given_its_place(old, new, message):
    with pytest.raises(JointNLGError) as error:
        read_map_file(TOWER.replace(old, new), "tower")
    assert message in str(error.value)


@pytest.mark.parametrize(("new", "place"), [(".....", "line 5, column 1"), (".s.#.", "column 5")])
def test_a_part_that_is_cut_off_is_noted_and_the_rest_still_serves(new, place):
    (flaw,) = read_map_file(TOWER.replace(".s...", new), "tower").flaws
    assert f"{place} is cut off from the rest" in flaw.text


def test_a_hunt_crosses_floors_and_round_trips_as_json():
    text = (
        "map cellar:\n$.Ds\nmap attic:\n>1.s2\nlegend:\ns = stairs\nD = door\n"
        "1 = red button\n2 = blue button opens D\n$ = safe opened by 1"
    )
    task = Task.from_map(read_map_file(text, "hunt"), Random(0))
    assert solve(task.world, task.start.cell, task.goal, task.puzzle) == [cell_at(4, 0, 1)]
    assert Task.from_json(json.loads(json.dumps(task.to_json()))) == task


def test_the_clinic_has_three_floors_that_stairs_and_a_lift_both_serve():
    world = read_map_file((Path(__file__).parents[2] / "envs/clinic.world").read_text(), "").world
    served = sorted((link.kind, floor_of(cell)) for cell, link in world.connections.items())
    assert served == [(kind, floor) for kind in ("lift", "stairs") for floor in range(3)]
    assert World.from_json(json.loads(json.dumps(world.to_json()))) == world


@pytest.mark.parametrize(
    ("rows", "area"),
    [
        (["." * 6] * 2, Area("room", None, True)),
        (["." * 5] * 2, Area("room")),
        (["." * 9] * 3, Area("room", None, True)),
        (["." * 20] * 4, Area("room")),
        (["." * 9] * 2 + [".."] * 5, Area("room", None, True)),
        (["." * 9] * 2 + ["..#####.."] * 4 + ["." * 9] * 2, Area("room", None, True)),
        (["." * 15] * 2 + ["...#...#...#..."] + ["." * 15] * 2, Area("room")),
        (["C...", "....", "....", "...."], Area("room", None, True)),
        (["K.......", "........"], Area("room", "gallery")),
        (["K......C", "........"], Area("room", "gallery", True)),
        (["C...."], Area("corridor")),
    ],
    ids=range(11),
)
def test_a_long_narrow_or_marked_area_is_a_hallway(rows, area):
    text = "\n".join(["map:", *rows, "legend:", "C = corridor", "K = room gallery"])
    assert read_map_file(text, "area").world.areas == (area,)
