"""World files as people type them: read as the clean file is, or refused with the cause."""

import pytest

from jointnlg.core.errors import WorldError
from jointnlg.dialogue.settings import EnvSettings, env_settings
from jointnlg.world.reading import is_world, read_map_file

CLEAN = """map:
##########
#.B..#.S.#
#o...+..h#
##########

legend:
B = room bakery
S = room store room
o = oven
h = Bo's hatstand
"""


def read(text):
    plan = read_map_file(text, "shop.world")
    return plan.world.area_of, plan.world.areas, plan.world.landmarks, plan.spellings


def test_the_clean_file_is_read_as_drawn():
    assert sorted(read(CLEAN)[-1]) == ["Bo's hatstand", "bakery", "oven", "store room"]


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("map:", "map: // street level: north is up"),
        ("map:", "MAP :  # street level"),
        ("map:", "version: 2 // the latest\nmap:"),
        ("map:", "The corner shop\n\nmap:"),
        ("map:", "# The corner shop\nmap:"),
        ("legend:", "Legend: // names"),
        ("legend:", "legend: # names\n# The rooms come first."),
        ("..h#", "..h#  // the back"),
        ("..h#", "..h#\t//back"),
        ("..h#", "..h#\n// the back wall"),
        ("= oven", "= oven // hot"),
        ("= oven", "= oven  # by the window"),
        ("= oven", "= oven #hot"),
        ("= oven", "= oven\t# 2nd hand"),
        ("= oven", "= oven,"),
        ("room bakery", "room: bakery"),
        ("room bakery", "ROOM bakery;"),
        ("room bakery", "\u201croom bakery\u201d"),
        ("Bo's hatstand", '"Bo\'s hatstand"'),
        (" = ", ": "),
        (" = ", "\t=\t"),
        (" = ", " => "),
        ("\n", "\r\n"),
        ("\n", " \t\n"),
    ],
)
def test_comments_and_ways_of_typing_change_nothing(clean, typed):
    assert read(CLEAN.replace(clean, typed)) == read(CLEAN)


def test_a_text_whose_headings_have_comments_is_a_world():
    assert is_world(CLEAN.replace(":\n", ": // a remark\n"))


@pytest.mark.parametrize("name", ["oven #2", "oven # 2", "oven #B", "C# poster", "broom"])
def test_a_name_keeps_what_belongs_to_it(name):
    assert (
        name in read(CLEAN.replace("oven", name).replace("o...", "O...").replace("o =", "O ="))[-1]
    )


def test_two_slashes_are_two_cells_where_the_legend_explains_them():
    text = CLEAN.replace("o...", "o//.").replace(".S.#", ".S.# // top") + "/ = mat"
    assert sorted(each.name for each in read(text)[2].values()).count("mat") == 2


@pytest.mark.parametrize(
    ("clean", "typed", "cause"),
    [
        ("room store room", "store room", "line 9: is 'S = store room' a room.*room store room"),
        ("room store room", "Office 2.14", "line 9: is 'S = Office 2.14' a room"),
        ("room store room", "hallway", "line 9: .*'S = corridor'"),
        ("= oven", "= wall", "line 10: .*Draw a wall as #"),
        ("= oven", "= oven ; hot", "line 10: .*// before a comment"),
        ("= oven", "= oven -- hot", "line 10: .*// before a comment"),
        ("..h#", "..h#  # back", "line 4, .*// before a comment"),
        ("..h#", "..h#\n", "line 5, .*could be a wall or nothing"),
        ("map:\n", "", "line 1, .*put a line 'map:'"),
    ],
)
def test_what_could_mean_two_things_gets_a_question(clean, typed, cause):
    with pytest.raises(WorldError, match=cause):
        read(CLEAN.replace(clean, typed))


def test_a_landmark_may_sound_like_a_room():
    said_so = CLEAN.replace("room store room", "landmark store room")
    assert "store room" in [each.name for each in read(said_so)[2].values()]
    in_a_room = CLEAN.replace("oven", "kitchen")
    assert "kitchen" in [each.name for each in read(in_a_room)[2].values()]


def test_a_stored_runs_world_opens_unasked_and_its_file_does_not(tmp_path):
    text = CLEAN.replace("room store room", "store room")
    stored = EnvSettings.model_validate({"map": text})
    assert "store room" in [each.name for each in stored.plan.world.landmarks.values()]
    (tmp_path / "shop.world").write_text(text)
    with pytest.raises(WorldError, match="a room"):
        env_settings(tmp_path / "shop.world")


def tower(lower, upper, thing="sofa"):
    return f"map {lower}:\ns.t\nmap {upper}:\ns.t\nlegend:\ns = stairs\nt = {thing}"


@pytest.mark.parametrize(
    ("lower", "upper"),
    [("ground floor", "First Floor"), ("level -1", "level 0"), ("basement", "2nd floor")],
)
def test_floors_that_are_drawn_from_the_top_get_a_question(lower, upper):
    assert read_map_file(tower(lower, upper), "tower").world.floor_names[0] == lower
    with pytest.raises(WorldError, match=r"line 3, .*lowest floor first"):
        read(tower(upper, lower))


@pytest.mark.parametrize("thing", ["patient lift", "stairs (north)", "lift east"])
def test_what_may_or_may_not_join_floors_gets_a_question(thing):
    with pytest.raises(WorldError, match=r"line 7: does .* join floors"):
        read(tower("basement 2", "basement 1", thing))
    world = read_map_file(tower("basement 2", "basement 1", f"landmark {thing}"), "tower").world
    assert len(world.connections) == 2
