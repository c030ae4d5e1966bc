from itertools import pairwise
from pathlib import Path

import pytest
from conftest import shared
from shapely import LineString, Point, STRtree
from tiny_plans import climbs, corridor, door, feature, hallway, line, load, room, route, site

from jointnlg.core.errors import JointNLGError, WorldError
from jointnlg.core.plotting import image
from jointnlg.render.plans import draw_plan
from jointnlg.world.plans.reading import read_plan
from jointnlg.world.plans.walkways import build_walkways

TWO_FLOORS = hallway("0", "AB") + hallway("1", "CD")
STAIRWELL = [room("S", 4, 2, 7, 6, stairs="yes", level="0;1"), door(5, 2, level="0;1")]
LIFT = [room("L", 13, 2, 15, 4, highway="elevator", level="0-1"), door(14, 2, repeat_on="1")]


@pytest.fixture(scope="module")
def library():
    return build_walkways(read_plan(Path(__file__).parents[3] / "envs" / "library.geojson"))


@pytest.mark.parametrize(
    ("between", "kind"),
    [
        (STAIRWELL, "stairs"),
        (LIFT, "lift"),
        ([room("S", 8, 2, 11, 6, type="strairwell", level=n) for n in "01"], "stairs"),
        ([feature(Point(10, 1), highway="elevator", level="0;1")], "lift"),
        (
            [
                room("", 9, 2, 11, 4, level="0;1"),
                door(10, 2, level="0;1"),
                feature(Point(10, 3), highway="elevator", level="0;1"),
            ],
            "lift",
        ),
        ([line((8, 1), (12, 1), highway="steps", level="0;1", incline="up")], "stairs"),
        ([line((4, 1), (16, 1), highway="footway", level="0;1", incline="6%")], "ramp"),
        ([corridor(8, 0, 13, 0.8, indoor=None, highway="steps", level="0;1")], "stairs"),
    ],
)
def test_each_way_to_draw_a_change_of_level(tmp_path, between, kind):
    walkways = load(tmp_path, TWO_FLOORS + between)
    way = route(walkways, "A", "D")
    assert climbs(way) == [kind]
    assert all(a.line[-1] == b.line[0] for a, b in pairwise(way.edges))
    if kind == "stairs":
        with pytest.raises(WorldError, match=r"no step-free way from A to D .* takes the stairs"):
            route(walkways, "A", "D", step_free=True)
    else:
        assert climbs(route(walkways, "D", "A", step_free=True)) == [kind]


def test_step_free_takes_the_lift_unless_its_door_is_too_narrow(tmp_path):
    walkways = load(tmp_path, TWO_FLOORS + STAIRWELL + LIFT)
    assert climbs(route(walkways, "A", "C")) == ["stairs"]
    assert climbs(route(walkways, "A", "C", step_free=True)) == ["lift"]
    narrow = door(14, 2, level="0;1", wheelchair="no")
    with pytest.raises(WorldError, match="no step-free way"):
        route(load(tmp_path, [*TWO_FLOORS, LIFT[0], narrow]), "A", "C", step_free=True)


def test_steps_within_a_level_are_not_step_free(tmp_path):
    walkways = load(tmp_path, [*hallway(), corridor(9, 0, 11, 2, indoor="area", stairs="yes")])
    assert route(walkways, "A", "B").length == pytest.approx(22, abs=0.1)
    with pytest.raises(WorldError, match="takes the stairs on level 0"):
        route(walkways, "A", "B", step_free=True)


def test_a_lift_does_not_stop_where_it_has_no_door(tmp_path):
    with pytest.raises(WorldError, match="from level 0 to 1"):
        route(load(tmp_path, [*TWO_FLOORS, LIFT[0], door(14, 2)]), "A", "C")


def test_a_stairwell_serves_a_half_level(tmp_path):
    half = [room("M", 4, 6, 7, 9, level="0.5"), door(5, 6, level="0.5")]
    way = route(load(tmp_path, TWO_FLOORS + STAIRWELL + half), "A", "M")
    assert way.climbs == [("stairs", 0.5)]


@pytest.mark.parametrize(
    ("conveying", "incline", "start", "goal"),
    [("forward", "up", "A", "C"), ("forward", "down", "C", "A"), ("backward", "up", "C", "A")],
)
def test_an_escalator_runs_one_way(tmp_path, conveying, incline, start, goal):
    tags = {"highway": "steps", "level": "0;1", "conveying": conveying, "incline": incline}
    walkways = load(tmp_path, [*TWO_FLOORS, line((8, 1), (12, 1), **tags)])
    assert climbs(route(walkways, start, goal)) == ["escalator"]
    with pytest.raises(WorldError, match="against an escalator"):
        route(walkways, goal, start)


@pytest.mark.parametrize(
    "short_cut",
    [
        [room("Office", 4, 2, 16, 6), door(4, 4), door(16, 4)],
        [corridor(4, 3, 16, 5), door(4, 4, access="private"), door(16, 4)],
        [corridor(4, 3, 16, 5, access="private"), door(4, 4), door(16, 4)],
    ],
)
def test_what_is_private_is_the_last_resort(tmp_path, short_cut):
    assert route(load(tmp_path, hallway() + short_cut), "A", "B").length == pytest.approx(
        22, abs=0.1
    )
    only_way = load(tmp_path, hallway()[1:] + short_cut)
    assert route(only_way, "A", "B").length == pytest.approx(16, abs=0.1)


def test_places(tmp_path):
    tags = [
        {"name": "X-4.16/17"},
        {"name": "Café, Süd", "ref": "12"},
        {"amenity": "toilets", "female": "yes"},
        {"type": "toilet-male"},
        {"name": "Store"},
    ]
    rooms = [room(None, 4 * n, 2, 4 * n + 4, 6) for n in range(5)]
    for each, own in zip(rooms, tags, strict=True):
        each["properties"] |= own
    walkways = load(tmp_path, [*rooms, room("Store", 0, 2, 4, 6, level="1")])

    plan = site(walkways)

    def spaces(text):
        return [plan.building.cells.spaces[place.cell].id for place in plan.find(text)]

    assert spaces("x-4.17") == spaces("X 4.16") == spaces("X-4.16/17") == [0]
    assert spaces("CAFE SUD") == spaces("room 12") == spaces("süd") == [1]
    assert spaces("toilet") == spaces("the nearest WC") == [2, 3]
    assert (spaces("women's restroom"), spaces("male toilets")) == ([2], [3])
    assert (spaces("store"), spaces("store on level 1")) == ([4, 5], [5])
    assert all(plan.find(place.full_name) == [place] for place in plan.places)
    with pytest.raises(JointNLGError, match=r"no place 'Stor'\. Did you mean 'Store'"):
        spaces("Stor")
    with pytest.raises(JointNLGError, match="It has: Store on level 0; Store on level 1"):
        spaces("Store, level 7")


@pytest.mark.parametrize("text", ["A-1.2", "Lab 7"])
def test_a_room_that_is_missing_is_not_taken_for_a_like_one(tmp_path, text):
    with pytest.raises(JointNLGError, match="no place"):
        site(load(tmp_path, hallway(names=["B-1.2", "Lab 7a"]))).find(text)


def test_buildings_with_the_same_names(tmp_path):
    annex = [room("A", 50, 0, 54, 4), room("Z", 54, 0, 58, 4), door(54, 2)]
    for features, building in ((main := hallway(), "Main"), (annex, "Annex")):
        for each in features:
            each["properties"]["building"] = building
    walkways = load(tmp_path, main + annex)
    assert site(walkways).summary()["reachable"] == 1
    assert route(walkways, "A", "Z").start.within == "Annex"
    with pytest.raises(WorldError, match="does not join Main to Annex"):
        route(walkways, "A in Main", "Z")


def test_the_library(library):
    summary = site(library).summary()
    assert (summary["levels"], summary["reachable"], summary["problems"]) == ([0, 1], 1, [])
    assert [level.name for level in library.plan.levels] == ["Ground floor", "First floor"]
    assert route(library, "Map room", "toilet").goal.level == 1
    assert climbs(route(library, "main entrance", "Map room", step_free=True)) == ["lift"]


def test_a_picture_shows_the_levels_of_its_route(library):
    assert len(draw_plan(library.plan).axes) == 2
    lines = [(1, edge.line) for edge in route(library, "101", "Map room").edges]
    figure = draw_plan(library.plan, lines, {"1": (1, lines[0][1][0]), "2": (1, lines[1][1][0])})
    [axes] = figure.axes
    assert axes.get_title() == "First floor"
    assert {"Map room", "1", "2"} <= {text.get_text() for text in axes.texts}
    assert image(figure, "svg").startswith(b"<?xml")


@pytest.mark.parametrize(
    "name",
    [
        "hpi-main",
        "hpi-abc",
        "dresden-pfitzmann.geojson",
        "dresden-lecture-halls.geojson",
        "spbstu/IMDFData.zip",
    ],
)
def test_real_buildings(name):
    walkways = build_walkways(read_plan(shared("plans") / name))
    assert site(walkways).summary()["reachable"] >= 0.9
    rooms = [space for space in walkways.plan.spaces if space.kind == "room"]
    for level in {space.level for space in rooms}:
        here = [space for space in rooms if space.level == level]
        insides = STRtree([space.shape.buffer(-0.1) for space in here])
        for edge in walkways.edges:
            if edge.level == level and not edge.rise:
                entered = insides.query(LineString(edge.line), "intersects")
                assert {here[each].id for each in entered} <= {edge.space}
