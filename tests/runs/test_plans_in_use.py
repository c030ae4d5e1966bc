"""``world``, ``instruct`` and ``guide`` in a floor plan, as an app calls them."""

import json
import math
import re
from itertools import pairwise
from random import Random

import pytest
from shapely import LineString
from tiny_plans import METRES_PER_DEGREE, collection, corridor, door, room

import jointnlg

# A ring of corridors, 60 m by 20 m. The entrance is at the west end of its south side, and the
# large hall lies east of its north-east corner. Stairs and a lift lead to a studio upstairs.
FEATURES = [
    *(
        corridor(*bounds)
        for bounds in ((0, 0, 60, 2), (0, 18, 60, 20), (0, 2, 2, 18), (58, 2, 60, 18))
    ),
    door(0, 1, entrance="main"),
    room("Hall", 60, 10, 90, 28),
    door(60, 19),
    room("7", 8, -4, 12, 0, amenity="toilets", female="yes"),
    door(10, 0),
    room("8", 48, -4, 52, 0, amenity="toilets"),
    door(50, 0),
    room(None, 18, -4, 22, 0, stairs="yes", level="0;1"),
    room(None, 29, -2, 31, 0, highway="elevator", level="0;1"),
    *(door(x, 0, level="0;1") for x in (20, 30)),
    corridor(0, 0, 40, 2, level="1"),
    room("Studio", 0, 2, 6, 6, level="1"),
    door(3, 2, level="1"),
]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    (path := tmp_path_factory.mktemp("ring") / "ring.geojson").write_text(collection(FEATURES))
    return path


@pytest.fixture(scope="module")
def world(file):
    return jointnlg.load_world(file)


@pytest.fixture(scope="module")
def run(run_folder):
    return jointnlg.load(run_folder)


def in_metres(line):
    east, north = METRES_PER_DEGREE
    return [(longitude * east, latitude * north) for longitude, latitude in line["coordinates"]]


def test_the_steps_join_up_and_are_written_and_drawn(cli, run_folder, file, tmp_path):
    outputs = "--geojson", tmp_path / "way.geojson", "--picture", tmp_path / "way.png"
    places = "--from", "exit", "--to", "STUDIO"
    _, out, _ = cli(
        "instruct", run_folder, "--world", file, *places, "--step-free", "--json", *outputs
    )
    found = json.loads(out)
    steps, lines = found["steps"], [in_metres(step["geometry"]) for step in found["steps"]]
    assert all(one[-1] == other[0] for one, other in pairwise(lines))
    assert math.dist(lines[0][0], (0, 1)) < 0.1
    assert math.dist(lines[-1][-1], (3, 3)) < 1
    assert found["distance"] == pytest.approx(30 + 2 + 2 + 27 + 2, abs=1.5)
    assert found["distance"] == pytest.approx(sum(LineString(x).length for x in lines), abs=0.1)
    assert {"type": "lift", "modifier": "up"} in [step["maneuver"] for step in steps]
    assert (steps[-1]["maneuver"]["type"], steps[-1]["level"]) == ("arrive", 1)
    written = json.loads((tmp_path / "way.geojson").read_text())["features"]
    assert [each["geometry"] for each in written] == [step["geometry"] for step in steps]
    assert (tmp_path / "way.png").read_bytes().startswith(b"\x89PNG")


def test_the_nearest_of_a_kind_is_taken_and_named(run, world):
    assert "room 7 (female toilets), the nearest of 2" in run.instruct(world, "exit", "wc").start
    assert "room 8 (toilets), the nearest of 2" in run.instruct(world, "hall", "wc").start


def test_a_long_way_is_said_in_the_units_asked_for(run, world):
    said = " ".join(
        words
        for seed in range(3)
        for words in run.instruct(world, "7", "hall", units="feet", seed=seed).instructions
    )
    assert "feet" in said
    assert "metre" not in said


def answers(guide, points, noise=0.0, seed=0):
    """Walk along a line on level 0, and give a position each metre."""
    line, rng, (east, north), kinds = LineString(points), Random(seed), METRES_PER_DEGREE, []
    for along in range(int(line.length)):
        at, onward = line.interpolate(along), line.interpolate(along + 0.5)
        bearing = math.degrees(math.atan2(onward.x - at.x, onward.y - at.y))
        x, y = rng.gauss(at.x, noise), rng.gauss(at.y, noise)
        kinds.append(guide.update((x / east, y / north, bearing, 0)).kind)
    return kinds


@pytest.mark.parametrize("seed", range(4))
def test_a_guide_is_quiet_on_the_way_despite_noise(run, world, seed):
    way = [(30, 1), (59, 1), (59, 19), (80, 19)]
    kinds = answers(run.guide(world, "hall", seed=seed), way, 1.2, seed)
    assert (kinds[0], {*kinds[-15:]}) == ("instruction", {"arrival"})
    assert "repair" not in kinds
    assert kinds.count("instruction") <= 5


def test_a_guide_goes_on_by_a_way_that_is_about_as_good(run, world):
    """From 8 m along the south side, it is 70 m by the east and 84 m by the west."""
    kinds = answers(run.guide(world, "hall"), [(8, 1), (1, 1), (1, 19), (64, 19)])
    assert ("repair" not in kinds, kinds[-1]) == (True, "arrival")


@pytest.mark.parametrize("x", [14, 17])
def test_a_guide_lets_its_user_climb_the_stairs_beside_the_lift(run, tmp_path, x):
    everywhere = [
        corridor(0, 0, 30, 2),
        room(None, 9, -2, 11, 0, highway="elevator"),
        room(None, x - 2, -6, x + 2, 0, stairs="yes"),
        *(door(at, 0) for at in (10, x)),
    ]
    for each in everywhere:
        each["properties"]["level"] = "0-6"
    top = [room("Attic", 0, 2, 4, 6, level="6"), door(2, 2, level="6")]
    (tmp_path / "tower.geojson").write_text(collection(everywhere + top))
    guide, (east, north) = run.guide(tmp_path / "tower.geojson", "attic"), METRES_PER_DEGREE
    way = [(at, 1, 90, 0) for at in range(2, x + 1)]
    way += [(x, -y, 180, level) for level in range(7) for y in (1, 3, 5, 2)]
    way += [(at, 1, 270, 6) for at in range(x, 5, -1)]
    first, *rest = (guide.update((x / east, y / north, *more)) for x, y, *more in way)
    assert "lift" in first.words
    assert {each.kind for each in rest} <= {"continue", "instruction"}
    assert not [each for each in rest if re.search("[Tt]ake the lift|to the lift", each.words)]


def test_a_guide_repairs_a_way_that_is_much_longer(run, world):
    """From 45 m along, it is 33 m by the east and 121 m by the west."""
    assert "repair" in answers(run.guide(world, "hall"), [(45, 1), (25, 1)], 1)


@pytest.mark.parametrize(
    ("pose", "told"),
    [((0, 0, 0), "four numbers"), ((0, 0, 0, 5), "no level 5"), ((1, 1, 0, 0), "longitude first")],
)
def test_a_guide_refuses_a_bad_position(run, world, pose, told):
    with pytest.raises(jointnlg.JointNLGError, match=told):
        run.guide(world, "hall").update(pose)
