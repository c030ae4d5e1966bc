"""What the game's page is shown, in cases worked by hand. Places are (ahead, to the right)."""

from itertools import product

from jointnlg.studies.scene import seen
from jointnlg.world.grid import Pose, cell_at
from jointnlg.world.reading import read_map_file
from jointnlg.world.view import View

WORLD = read_map_file(
    """
map:
###.K.######
###...######
###++#######
............
.........p..
............
#######+####
######...###
######.L.###

legend:
K = room kitchen
L = room lab
p = plant
""",
    "wide",
).world
NORTH, EAST = 0, 1


def shown(x, y, heading):
    scene = seen(View(WORLD, Pose(cell_at(x, y), heading), frozenset()), False)
    return {tuple(cell["at"]): cell for cell in scene["cells"]}, scene["things"]


def test_a_wide_corridor_shows_every_lane_and_both_leaves_of_a_door():
    cells, things = shown(0, 3, EAST)
    floor = {at for at, cell in cells.items() if cell["kind"] == "corridor"}
    assert floor == {*product(range(12), range(3))}
    doors = {at: cell.get("sign") for at, cell in cells.items() if cell["kind"] == "doorway"}
    assert doors == {(3, -1): "kitchen", (4, -1): None, (7, 3): "lab"}
    assert [(thing["name"], thing["at"]) for thing in things] == [("plant", [9, 1])]


def test_facing_across_it_one_sees_the_doors_in_the_wall_opposite():
    cells, things = shown(6, 5, NORTH)
    assert cells[3, -3]["sign"] == "kitchen"
    assert [thing["at"] for thing in things] == [[1, 3]]
