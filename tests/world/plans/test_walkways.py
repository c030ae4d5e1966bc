import math
from collections import Counter
from random import Random

import pytest
import shapely
from shapely import LineString, Point, affinity, box
from tiny_plans import as_drawn, corridor, door, feature, hallway, line, load, room, route

from jointnlg.core.errors import WorldError
from jointnlg.world.plans.shapes import turn


def places(walkways, kind):
    return sorted(as_drawn(walkways, node.point) for node in walkways.nodes if node.kind == kind)


def drawn_line(walkways, edges):
    return LineString([as_drawn(walkways, point) for edge in edges for point in edge.line])


@pytest.mark.parametrize("width", [1.2, 2, 4])
@pytest.mark.parametrize(("south", "arms"), [(0, 3), (-15, 4)])
def test_a_t_or_a_crossing_is_one_node_with_right_angles(tmp_path, width, south, arms):
    half = width / 2
    walkways = load(tmp_path, [corridor(-15, -half, 15, half), corridor(-half, south, half, 15)])
    [junction] = [node for node in walkways.nodes if node.kind == "junction"]
    assert as_drawn(walkways, junction.point) == pytest.approx((0, 0), abs=0.1)
    bearings = sorted(edge.bearings[0] + 45 for edge in walkways.leaving[junction.id])
    assert [angle % 90 for angle in bearings] == pytest.approx([45] * arms, abs=2)
    assert len(walkways.nodes) == arms + 1


def test_a_crossing_that_is_a_little_askew_is_one_node(tmp_path):
    arms = [corridor(-15, -1, 15, 1), corridor(-1, 1, 1, 15), corridor(0, -15, 2, -1)]
    assert len(places(load(tmp_path, arms), "junction")) == 1


def test_a_corner_is_one_bend(tmp_path):
    walkways = load(tmp_path, [corridor(0, 0, 20, 2), corridor(18, 2, 20, 20)])
    [bend] = [node for node in walkways.nodes if node.kind == "bend"]
    west, north = walkways.leaving[bend.id]
    assert abs(turn(west.bearings[0], north.bearings[0])) == pytest.approx(90, abs=3)
    assert as_drawn(walkways, bend.point) == pytest.approx((19, 1), abs=0.3)


def test_a_ring_has_four_bends(tmp_path):
    ring = feature(box(0, 0, 30, 20) - box(2, 2, 28, 18), indoor="corridor")
    walkways = load(tmp_path, [ring])
    assert Counter(node.kind for node in walkways.nodes) == {"bend": 4}
    assert sum(edge.length for edge in walkways.edges) == pytest.approx(92, abs=2)


@pytest.mark.parametrize(
    ("extra", "is_solid"),
    [
        (feature(box(9.8, 0.8, 10.2, 1.2), indoor="column"), True),
        (feature(box(9, 0, 10, 0.6), indoor="wall"), True),
        (corridor(8, -1.5, 11, 0), False),
    ],
    ids=["pillar", "pier", "alcove"],
)
def test_bumps_make_no_node(tmp_path, extra, is_solid):
    walkways = load(tmp_path, [*hallway(), extra])
    assert Counter(node.kind for node in walkways.nodes) == {"door": 2, "abreast": 2, "middle": 2}
    way = route(walkways, "A", "B")
    assert way.length == pytest.approx(22, abs=0.2)
    assert len(walkways.plan.walls) == is_solid
    for _, wall in walkways.plan.walls:
        assert not any(wall.intersects(LineString(edge.line)) for edge in way.edges)


def test_opposite_doors_share_a_node_and_neighbours_do_not(tmp_path):
    south = [room("C", 6, -4, 10, 0), door(9.5, 0), room("D", 10, -4, 14, 0), door(10.5, 0)]
    walkways = load(tmp_path, [*hallway(), room("E", 0, -4, 4, 0), door(2.6, 0), *south])
    assert [x for x, _ in places(walkways, "abreast")] == pytest.approx(
        [2.3, 9.5, 10.5, 18], abs=0.05
    )


def test_a_hall_is_crossed_straight(tmp_path):
    hall = [corridor(20, -6, 34, 8), room("C", 34, 4, 38, 8), door(34, 6)]
    walkways = load(tmp_path, hallway() + hall)
    [mouth] = places(walkways, "mouth")
    assert mouth == pytest.approx((20, 1), abs=0.5)
    assert places(walkways, "junction") == []
    assert max(edge.length for edge in route(walkways, "A", "C").edges) == pytest.approx(
        math.hypot(14, 5), abs=0.6
    )


def test_a_line_goes_round_the_corner_of_a_room(tmp_path):
    shape = box(0, 0, 10, 10) - box(2, 2, 10, 10)
    walkways = load(tmp_path, [feature(shape, indoor="room"), door(1, 10), door(10, 1)])
    [edge] = [edge for edge in walkways.edges if (edge.start, edge.end) == (0, 1)]
    assert shape.buffer(1e-6).covers(drawn_line(walkways, [edge]))
    assert edge.length == pytest.approx(2 * math.hypot(1, 8), abs=0.7)


@pytest.mark.parametrize(
    "parted",
    [
        [corridor(0, 0, 20, 2), line((10, 0), (10, 2), indoor="wall")],
        [corridor(0, 0, 10, 2), corridor(10.2, 0, 20, 2)],
        [corridor(0, 0, 10, 2), corridor(10, 0, 20, 2, indoor="room", room="corridor")],
    ],
    ids=["drawn wall", "gap", "walled corridor"],
)
def test_only_a_door_leads_through_a_wall(tmp_path, parted):
    with pytest.raises(WorldError, match="no doors or corridors join them"):
        route(load(tmp_path, parted + hallway()[1:]), "A", "B")
    walkways = load(tmp_path, [*parted, *hallway()[1:], door(10, 1)])
    assert route(walkways, "A", "B").length == pytest.approx(22, abs=0.1)


def test_a_room_round_the_end_of_a_corridor_is_not_open_to_it(tmp_path):
    around = feature(
        box(19, -3, 30, 5) - box(0, 0, 28, 2) - box(0, 2, 20, 6), indoor="room", name="C"
    )
    with pytest.raises(WorldError, match="gives C no door"):
        route(load(tmp_path, [*hallway(), corridor(20, 0, 28, 2), around]), "A", "C")


def test_a_wall_with_a_door_stays_when_there_is_also_a_way_round(tmp_path):
    halves = [corridor(0, 0, 20, 2), corridor(0, -2, 20, 0), corridor(20, -2, 22, 2), door(4, 0)]
    walkways = load(tmp_path, [*halves, *hallway()[1:], room("C", 0, -6, 4, -2), door(2, -2)])
    crossing = drawn_line(walkways, route(walkways, "A", "C").edges) & box(0, -0.01, 20, 0.01)
    assert crossing.hausdorff_distance(Point(4, 0)) < 0.1


def random_plan(seed):
    """Corridors that cross, with a hall and pillars, and rooms wherever there is space."""
    rng = Random(seed)
    half = rng.uniform(0.7, 2.5)
    open_shapes = [box(0, -half, 60, half)]
    for _ in range(3):
        x, width = rng.uniform(3, 50), rng.choice([1.5, 2, 3, 10])
        arm = box(x, -rng.choice([0, 12]), x + width, rng.uniform(8, 25))
        open_shapes.append(affinity.rotate(arm, rng.choice([0, 0, 25]), origin=(x, 0)))
    rooms, doors = [], []
    for x in range(0, 60, 4):
        for side in (-1, 1):
            shape = box(x, side * half, x + 4, side * (half + 4))
            if all(shape.distance(other) > 0.3 for other in open_shapes[1:]):
                rooms.append(shape)
                doors.append(Point(x + rng.uniform(0.6, 3.4), side * half))
    pillars = [
        Point(x + 0.1, rng.uniform(-0.1, 0.1)).buffer(0.15, 2)
        for x in rng.sample(range(3, 57, 3), 3)
    ]
    angle = rng.uniform(0, 360)
    return [
        [affinity.rotate(shape, angle, origin=(0, 0)) for shape in shapes]
        for shapes in (open_shapes, rooms, doors, pillars)
    ]


def check_random_plan(folder, seed):
    open_shapes, rooms, doors, pillars = random_plan(seed)
    features = [feature(shape, indoor="corridor") for shape in open_shapes]
    features += [feature(shape, indoor="room", name=f"R{n}") for n, shape in enumerate(rooms)]
    features += [feature(point, door="yes") for point in doors]
    features += [feature(shape, indoor="column") for shape in pillars]
    walkways = load(folder, features)
    floor = shapely.union_all([shape.buffer(0.001) for shape in open_shapes])
    walls = shapely.union_all([floor.boundary, *pillars, *(shape.boundary for shape in rooms)])
    walls -= shapely.MultiPoint(doors).buffer(0.1)
    for edge in walkways.edges:
        assert not walls.intersects(drawn_line(walkways, [edge]))
        assert (edge.line[0], edge.line[-1]) == tuple(
            walkways.nodes[node].point for node in (edge.start, edge.end)
        )
    for number in range(1, len(rooms)):
        length = route(walkways, "R0", f"R{number}").length
        assert length < 1.3 * doors[0].distance(doors[number]) + 14
    return features, walkways


@pytest.mark.parametrize("seed", [0, 1, 2, 125])  # 125 has a pillar in the mouth of its hall
def test_random_plans_are_joined_up_and_no_line_meets_a_wall(tmp_path, seed):
    features, walkways = check_random_plan(tmp_path, seed)
    assert [each.line for each in load(tmp_path, features).edges] == [
        e.line for e in walkways.edges
    ]
