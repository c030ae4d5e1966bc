import json
import zipfile

import osmium
import pytest
from shapely import LineString, MultiLineString, Point, Polygon, box
from tiny_plans import (
    METRES_PER_DEGREE,
    as_drawn,
    climbs,
    collection,
    corridor,
    door,
    feature,
    hallway,
    line,
    load,
    room,
    route,
    site,
)

import jointnlg
from jointnlg.core.errors import WorldError
from jointnlg.world.plans.model import Level, Projection
from jointnlg.world.plans.reading import read_plan
from jointnlg.world.plans.tags import parse_levels
from jointnlg.world.plans.walkways import build_walkways

A_TO_B = 2 + 1 + 16 + 1 + 2  # metres, from the middle of one room of the hallway to the other's


def problems(walkways):
    return [each["problem"] for each in site(walkways).summary()["problems"]]


def test_a_degree_has_its_published_length():
    projection = Projection(10, 45)
    assert projection.metres_per_degree == pytest.approx((78_847, 111_132), abs=1)
    assert projection.to_degrees(*projection.to_metres(10.01, 45.02)) == pytest.approx(
        (10.01, 45.02)
    )


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("0;1", (0, 1)),
        ("-1; 0", (-1, 0)),
        ("0-3", (0, 1, 2, 3)),
        ("-2--1", (-2, -1)),
        ("0.5", (0.5,)),
        ("1.5-3", (1.5, 2, 3)),
        ("0;1,5", (0, 1.5)),
        ("3,4,5", (3, 4, 5)),
        ("ground", None),
        ("0-999999999", None),
    ],
)
def test_levels(text, levels):
    assert parse_levels(text) == levels


def test_geojson(tmp_path):
    walkways = load(tmp_path, hallway())
    assert route(walkways, "A", "B").length == pytest.approx(A_TO_B, abs=0.05)
    expected = {"levels": [0], "rooms": 2, "doors": 2, "reachable": 1, "problems": []}
    assert site(walkways).summary() == expected


def test_a_folder_takes_missing_levels_from_its_file_names(tmp_path):
    for name in ("floor_-1", "floor-2"):
        (tmp_path / f"{name}.GeoJSON").write_text(collection(hallway(None)), "utf-8-sig")
    (tmp_path / "settings.json").write_text("[]")
    assert [level.number for level in read_plan(tmp_path).levels] == [-1, 2]


def osm_text():
    """The hallway, whose corridor is a relation of two ways with a pillar as its hole."""
    ways = {
        1: [(0, 0), (20, 0), (20, 2)],
        2: [(0, 0), (0, 2), (20, 2)],
        3: box(10, 0.1, 10.3, 0.4).exterior.coords,
        4: box(0, 2, 4, 6).exterior.coords,
        5: box(16, 2, 20, 6).exterior.coords,
    }
    points = [(2, 2), (18, 2), *dict.fromkeys(point for way in ways.values() for point in way)]
    east, north = METRES_PER_DEGREE
    text = "<osm version='0.6'>"
    for number, (x, y) in enumerate(points, 1):
        tags = "<tag k='door' v='yes'/>" * (number < 3)
        text += f"<node id='{number}' lon='{x / east:.7f}' lat='{y / north:.7f}'>{tags}</node>"
    for number, way in ways.items():
        text += f"<way id='{number}'>" + "".join(f"<nd ref='{points.index(p) + 1}'/>" for p in way)
        if name := {4: "A", 5: "B"}.get(number):
            text += f"<tag k='indoor' v='room'/><tag k='name' v='{name}'/>"
        text += "</way>"
    members = "".join(f"<member type='way' ref='{way}' role=''/>" for way in (1, 2, 3))
    tags = "<tag k='type' v='multipolygon'/><tag k='indoor' v='corridor'/>"
    return f"{text}<relation id='1'>{members}{tags}</relation></osm>"


@pytest.mark.parametrize("name", ["plan.osm", "plan.osm.pbf"])
def test_openstreetmap(tmp_path, name):
    (tmp_path / "plan.osm").write_text(osm_text())
    with osmium.SimpleWriter(tmp_path / "plan.osm.pbf") as writer:
        for element in osmium.FileProcessor(tmp_path / "plan.osm"):
            writer.add(element)
    walkways = build_walkways(read_plan(tmp_path / name))
    assert route(walkways, "A", "B").length == pytest.approx(A_TO_B, abs=0.1)
    assert [len(s.shape.interiors) for s in walkways.plan.spaces if s.kind == "corridor"] == [1]


def imdf_layers():
    def record(key, shape=None, **properties):
        geometry = shape and feature(shape)["geometry"]
        return {"id": key, "geometry": geometry, "properties": properties}

    layers = {"unit": [], "opening": [], "level": []}
    for n in (0, 1):
        on = {"level_id": f"L{n}"}
        name = {"fr": f"Étage {n + 1}", "en": f"Floor {n + 1}"}
        layers["level"].append(record(f"L{n}", ordinal=n, name=name, building_ids=["B"]))
        layers["unit"] += [
            record(f"walk{n}", box(0, 0, 20, 2), category="walkway", **on),
            record(f"shop{n}", box(0, 2, 4, 6), category="room", **on),
            record(f"up{n}", box(20, 0, 26, 2), category="escalator", **on),
            record(f"void{n}", box(8, 0, 12, 0.7), category="opentobelow", **on),
        ]
        layers["opening"].append(record(f"o{n}", LineString([(1, 2), (3, 2)]), **on))
    ends = {"origin": {"id": "up0"}, "destination": {"id": "up1"}}
    cash = {"category": "atm", "name": {"en": "Cash"}, "unit_ids": ["walk0"]}
    return layers | {
        "building": [record("B", name={"en": "Mall"})],
        "anchor": [record("a", unit_id="shop1")],
        "occupant": [record("c", anchor_id="a", name={"fr": "Librairie", "en": "Books"})],
        "amenity": [record("m", Point(5, 1), **cash)],
        "relationship": [record("r", category="escalator", direction="directed", **ends)],
    }


@pytest.mark.parametrize("name", ["venue", "venue.zip"])
def test_imdf(tmp_path, name):
    (tmp_path / "venue").mkdir()
    with zipfile.ZipFile(tmp_path / "venue.zip", "w") as archive:
        archive.writestr("__MACOSX/data/._unit.geojson", b"\0\5")
        for layer, records in imdf_layers().items():
            archive.writestr(f"data/{layer}.geojson", collection(records))
            (tmp_path / "venue" / f"{layer}.geojson").write_text(collection(records))
    walkways = build_walkways(read_plan(tmp_path / name))
    assert walkways.plan.levels == [Level(0, "Floor 1", "Mall"), Level(1, "Floor 2", "Mall")]
    assert walkways.plan.spaces[0].shape.area == pytest.approx(40 - 4 * 0.7, abs=0.01)
    assert walkways.plan.doors[0].width == pytest.approx(2)
    way = route(walkways, "atm", "librairie")
    assert (way.start.name, way.goal.name, climbs(way)) == ("Cash", "Books", ["escalator"])
    with pytest.raises(WorldError, match="against an escalator"):
        route(walkways, "books", "cash")


def test_imdf_needs_only_its_units(tmp_path):
    (tmp_path / "unit.geojson").write_text(collection(imdf_layers()["unit"][:2]))
    assert [space.kind for space in read_plan(tmp_path).spaces] == ["corridor", "room"]


BOW_TIE = Polygon([(8, 2), (12, 6), (12, 2), (8, 6)])
NO_SHAPE = {"properties": {"indoor": "room", "name": "C"}, "geometry": {"type": "Polygon"}}


@pytest.mark.parametrize(
    ("extra", "problem"),
    [
        (room("C", 8, 2, 12, 6), "C has no door"),
        (door(50, 50), "a door is in the wall of no room"),
        (room("C", 8, 2, 12, 6, level="roof"), "is on a level (roof) that is no number"),
        (room("C", 8, 2, 12, 6, indoor="rooom"), "has a tag that is unknown"),
        (room("A", 0, 2, 4, 6), "the room A is drawn twice"),
        (room("C", 9e4, 0, 9e4 + 4, 4), "lies far from all else"),
        (feature(BOW_TIE, indoor="room", name="C"), "C has no door"),
        (line((8, 2), (8, 6), (12, 6), indoor="room"), "is not a closed shape"),
        (line((8, 1), (8, -9), highway="steps", level="0;1"), "reaches no floor"),
        (NO_SHAPE, "the room C has no shape"),
    ],
)
def test_what_is_untidy_is_listed_and_spoils_nothing_else(tmp_path, extra, problem):
    walkways = load(tmp_path, [*hallway(), extra])
    [found] = problems(walkways)
    assert problem in found
    assert route(walkways, "A", "B").length == pytest.approx(A_TO_B, abs=0.05)


def reshaped(change):
    """Return the hallway, with the rings of room A changed."""
    features = json.loads(collection(hallway()))["features"]
    features[1]["geometry"]["coordinates"] = change(features[1]["geometry"]["coordinates"][0])
    return features


def packed(each):
    """Write a feature's tags as ogr2ogr does."""
    tags = ",".join(f'"{key}"=>"{value}"' for key, value in each["properties"].items())
    return each | {"properties": {"other_tags": tags}}


FLOOR, *ROOMS, DOOR_A, DOOR_B = hallway()
OUTLINE = MultiLineString([[(0, 0), (20, 0), (20, 2)], [(0, 0), (0, 2), (20, 2)]])
DRAWINGS = {
    "a door along its wall": [FLOOR, *ROOMS, DOOR_B, line((1.5, 2), (2.5, 2), door="yes")],
    "a door across its wall": [FLOOR, *ROOMS, DOOR_B, line((2, 1), (2, 5.5), door="yes")],
    "a door as a polygon": [FLOOR, *ROOMS, DOOR_B, feature(box(1.5, 1.9, 2.5, 2.1), door="yes")],
    "a gate": [FLOOR, *ROOMS, DOOR_B, feature(Point(2, 2), barrier="gate")],
    "an outline in pieces": [feature(OUTLINE, indoor="corridor"), *hallway()[1:]],
    "a highway": [feature(box(0, 0, 20, 2), highway="pedestrian", indoor="yes"), *hallway()[1:]],
    "a path on a floor": [*hallway(), line((2, 1), (18, 1), highway="corridor")],
    "some heights": reshaped(lambda ring: [[[*ring[0], 3, 0], *ring[1:]]]),
    "a hole of two points": reshaped(lambda ring: [ring, ring[:2]]),
    "packed tags": [*map(packed, hallway())],
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_other_ways_to_draw_the_same_plan(tmp_path, name):
    walkways = load(tmp_path, DRAWINGS[name])
    assert problems(walkways) == []
    assert route(walkways, "A", "B").length == pytest.approx(A_TO_B, abs=0.05)


def test_a_corridor_that_is_only_a_line_gets_a_width(tmp_path):
    path = line((2, 2), (2, 1), (18, 1), (18, 2), highway="footway", indoor="yes")
    walkways = load(tmp_path, [path, *hallway()[1:]])
    assert problems(walkways) == ["a corridor is drawn as a line, and is taken to be 2 m wide"]
    assert route(walkways, "A", "B").length == pytest.approx(A_TO_B, abs=1)


def test_rooms_without_a_corridor_are_not_called_reachable(tmp_path):
    summary = site(load(tmp_path, hallway()[1:])).summary()
    assert summary["reachable"] == 0
    assert summary["problems"][0]["problem"] == "A has no door but one to where no floor is drawn"


def test_a_door_without_a_level_belongs_to_the_room_whose_corner_it_is(tmp_path):
    upper = feature(Polygon([(0, 2), (1, 2), (4, 2), (4, 6), (0, 6)]), indoor="room", level="1")
    features = [FLOOR, *ROOMS, corridor(0, 0, 20, 2, level="1"), upper, door(1, 2, level=None)]
    assert [each.level for each in load(tmp_path, features).plan.doors] == [1]


def test_a_plan_is_known_by_its_content_and_found_in_inner_folders(tmp_path):
    (tmp_path / "export.xml").write_text(f"<?xml version='1.0'?>\n{osm_text()}")
    (tmp_path / "plan.txt").write_text(collection(hallway()), "utf-8-sig")
    (inner := tmp_path / "outer" / "a" / "b").mkdir(parents=True)
    (tmp_path / "outer" / "notes.json").write_text("{}")
    (inner / "0.geojson").write_text(collection(hallway()))
    with zipfile.ZipFile(tmp_path / "venue.imdf", "w") as archive:
        archive.writestr("manifest.json", "{broken")
        for layer, records in imdf_layers().items():
            archive.writestr(f"{layer}.geojson", collection(records))
    for name in ("export.xml", "plan.txt", "outer", "venue.imdf"):
        assert jointnlg.load_world(tmp_path / name).summary()["rooms"] == 2


def test_imdf_floors_are_never_laid_on_one_another(tmp_path):
    (tmp_path / "unit.geojson").write_text(collection(imdf_layers()["unit"]))
    with pytest.raises(WorldError, match="units on 2 levels, and no level layer"):
        read_plan(tmp_path)


def test_a_problem_has_its_place_in_degrees(tmp_path):
    summary = site(load(tmp_path, [*hallway(), room("C", 8, 2, 12, 6)])).summary()
    assert summary["reachable"] == pytest.approx(2 / 3)
    assert summary["problems"][0]["level"] == 0
    assert summary["problems"][0]["place"] == pytest.approx([10 / 111_319, 4 / 110_574], abs=1e-7)


def test_double_and_repeated_doors_are_one(tmp_path):
    walkways = load(tmp_path, [*hallway(), door(2.9, 2), door(18, 2)])
    doors = [(*as_drawn(walkways, each.point), each.width) for each in walkways.plan.doors]
    assert doors == [pytest.approx((2.45, 2, 1.8)), pytest.approx((18, 2, 0.9))]


def test_a_door_joins_its_own_room_across_a_thick_wall(tmp_path):
    rooms = [room("A", 0, 2.3, 4, 6), room("B", 4.3, 2.3, 8, 6)]
    plan = load(tmp_path, [corridor(0, 0, 20, 2), *rooms, door(3.8, 2.15)]).plan
    assert [each.spaces for each in plan.doors] == [(0, 1)]


def test_a_door_to_the_outside_does_not_lead_next_door(tmp_path):
    plan = load(tmp_path, [room("A", 0, 0, 4, 4), room("B", 4, 0, 8, 4), door(3.5, 4)]).plan
    assert [each.spaces for each in plan.doors] == [(0,)]


def test_a_room_inside_another_takes_its_floor(tmp_path):
    walkways = load(tmp_path, [*hallway(), room("Safe", 0, 4, 2, 6), door(1, 4)])
    areas = {space.name: space.shape.area for space in walkways.plan.spaces}
    assert (areas["A"], areas["Safe"]) == pytest.approx((12, 4))
    assert route(walkways, "B", "Safe").length > A_TO_B


def test_a_level_takes_the_name_of_its_outline(tmp_path):
    outline = feature(box(0, 0, 20, 6), indoor="level", name="Street level")
    assert load(tmp_path, [outline, *hallway()]).plan.levels == [Level(0, "Street level", "")]


def test_repeat_on(tmp_path):
    features = hallway()
    for each in features:
        each["properties"]["repeat_on"] = "1-2"
    summary = site(load(tmp_path, features)).summary()
    assert (summary["levels"], summary["doors"]) == ([0, 1, 2], 6)


def zipped(path, text):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("unit.geojson", text)


IN_METRES = {
    "properties": {"indoor": "room"},
    "geometry": box(4e5, 5e6, 5e5, 6e6).__geo_interface__,
}
TOWN = [room("R", x, 0, x + 4, 4) for x in range(0, 40_000, 4_000)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.geojson", "rooms", "not valid GeoJSON"),
        ("a.geojson", "[" * 100_000, "not valid GeoJSON"),
        ("a.json", json.dumps({"a": 1}), "holds no GeoJSON features"),
        ("a.geojson", collection([door(0, 0)]), "has no rooms or corridors"),
        ("a.geojson", collection([IN_METRES]), "not in longitude and latitude"),
        ("a.geojson", collection(TOWN), "more than 5,000 m"),
        ("a.geojson", collection(hallway("-150-150")), "more than 200 levels"),
        ("a.geojson", collection(hallway("0-199") * 101), "more than 100,000 spaces"),
        ("a.geojson", collection(hallway("EG")), r"a level \(EG\) that is no number"),
        ("a.pdf", "%PDF", "not a floor plan in a format that can be read"),
        ("a.zip", "PK\3\4", "not a zip archive"),
        ("a.osm", "<!DOCTYPE osm [<!ENTITY a 'b'>]><osm>&a;</osm>", "has a DOCTYPE"),
        ("a.osm", "<osm><node", "not a valid OpenStreetMap file"),
        ("a.osm.pbf", "rooms and doors", "not a valid OpenStreetMap file"),
    ],
    ids=lambda value: value[:24],
)
def test_refusals(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(WorldError, match=f"{name} .*{message}"):
        jointnlg.load_world(tmp_path / name)


def test_a_town_is_refused_before_its_shapes_are_read(tmp_path):
    (tmp_path / "a.geojson").write_text(collection([{"properties": {"a": "b"}}] * 100_001))
    with pytest.raises(WorldError, match="more than 100,000 features with tags"):
        read_plan(tmp_path / "a.geojson")


def test_an_archive_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("jointnlg.core.limits.FILE_BYTES", 10_000)
    zipped(tmp_path / "a.zip", " " * 20_000)
    with pytest.raises(WorldError, match="10,000 bytes once it is unpacked"):
        read_plan(tmp_path / "a.zip")
