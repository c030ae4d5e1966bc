"""Properties of all that the mask allows."""

from dataclasses import replace
from random import Random

import pytest
from random_speech import scene, speak
from shapely import LineString, Point, union_all
from tiny_plans import collection, door, feature, room

from jointnlg.envs.navigate import NavigateEnv
from jointnlg.language.lenient import understand
from jointnlg.speaker.composer import Composer
from jointnlg.tasks.navigation import Game
from jointnlg.tasks.task import Task
from jointnlg.world.grid import BEARINGS, Landmark, Pose, cell_at
from jointnlg.world.reading import read_map_file, world_text

ROBOT = {"follower": {"compass": True, "odometer": True}}
SHOWROOM = read_map_file(
    """
map ground floor:
.A.#.B.#...#.K.....
#+###+###+##.......
...p...p...+..t..t.
#.##.##.####.......
#.##.##.####.......
#.##.##.#########+#
#c##s##e####......p

map first floor:
s.....+..
#.###+#.O
#e###.#..
#######+#
#######..
#######..

legend:
A = room 1.1
B = room 1.2
K = room kitchen
O = room office
p = plant
t = table
c = chair
s = stairs
e = lift
""",
    "showroom",
)
GALLERY = read_map_file(
    "map:\n......p#K.\n..t....+..\n.......#.r\n"
    "legend:\nK = room kitchen\np = plant\nt = table\nr = rug",
    "gallery",
)
GOALS = [
    "1.2",
    "office",
    "17,2",
    "14,2",
    "7,2",
    "18,6",
    "1,6",
    "4,6",
    "7,6",
    "0,0,1",
    "9,0",
    "9,1",
    "8,5,1",
]


@pytest.mark.parametrize("settings", [None, ROBOT], ids=["person", "robot"])
def test_whatever_is_allowed_parses_back_and_leads_on(settings):
    env, count = NavigateEnv("hmm", settings), 0
    for seed in (seed for seed in range(40) if seed % 10 != 9):
        for _, said in speak(env, seed, scene(seed)[1]):  # An empty mask would raise here.
            game, count = env.dialogue.game, count + 1
            read = understand(said.words, env.dialogue.follower.parser)
            assert read == (said.command._replace(join="first"),)
            assert said.end != said.start or game.wins_at(said.end), said.words
    assert count > 200


def in_the_showroom():
    """Yield each goal's task, with every pose from which to go there."""
    world = SHOWROOM.world
    world = replace(world, landmarks={**world.landmarks, cell_at(2, 2): Landmark("chair", 0)})
    poses = [Pose(cell, heading) for cell in world.area_of for heading in range(4)]
    for goal in GOALS:
        yield Task(world, min(poses), SHOWROOM.cell(goal), None, SHOWROOM.is_room(goal)), poses


def in_the_gallery():
    """Do the same where landmarks stand in the way, beside a door and underfoot."""
    world = GALLERY.world
    poses = [Pose(cell, heading) for cell in world.area_of for heading in range(4)]
    for goal in ("rug", "7,1", "8,0"):
        yield Task(world, min(poses), GALLERY.cell(goal)), poses


def in_a_forked_corridor(folder):
    """Do the same in a plan, whose long corridor has a plain, a slight and a sharp turning."""
    arms = [(0, 0), (50, 0)], [(20, 0), (20, 8)], [(26, 0), (36, -8)], [(46, 0), (36, 8)]
    floor = union_all([LineString(arm).buffer(1, cap_style="square") for arm in arms])
    features = [feature(floor, indoor="corridor"), room("Lab", 0, 1, 4, 5), door(2, 1)]
    features += [feature(Point(1, 0), amenity="vending_machine")]
    (folder / "plan.geojson").write_text(collection(features))
    world = read_map_file(world_text(folder / "plan.geojson"), "plan").world
    poses = [Pose(cell, way.out) for cell in world.area_of for way in world.ways[cell]]
    poses += [Pose(way.to, way.arrival) for cell in world.area_of for way in world.ways[cell]]
    for goal in (cell for cell in world.area_of if len(world.ways[cell]) == 1):
        start = next(each for each in poses if world.area_of[each.cell] != world.area_of[goal])
        yield Task(world, start, goal, None, bool(world.area(goal).name)), poses


def facts_met(settings, tasks):
    """Yield each type's facts at each pose, also as if the same move had just been asked for."""
    simulation, rng = NavigateEnv("hmm", settings).simulation, Random(0)
    for task, poses in tasks:
        world, game = task.world, Game(task, 3)
        parser = simulation.parser_for(*world.names(), world)
        composer = Composer(simulation.speaker, game, True, parser)
        draft = composer.draft
        for pose in poses:
            draft.pose = pose
            draft.visited = frozenset(range(len(world.areas)) if rng.random() < 0.3 else ())
            bearing = BEARINGS[game.route(pose).turn.bearing]
            draft.again = rng.choice(["direction", "orientation", "straight", "path"]), bearing
            draft.failed = composer.silence() if rng.random() < 0.2 else None
            composer.look()
            yield from (
                (kind, composer.offer.content(kind).facts) for kind in composer.offer.levels
            )


def test_every_variant_can_be_spoken_in_some_scene(tmp_path):
    types, spoken = NavigateEnv("hmm").simulation.grammar.types, set()
    tasks = [*in_the_showroom(), *in_the_gallery(), *in_a_forked_corridor(tmp_path)]
    for kind, facts in {*facts_met(None, tasks), *facts_met(ROBOT, tasks)}:
        states = {frozenset()}
        for n, part in enumerate(types[kind].constituents):
            steps = [(tags, v) for tags in states for v in types[kind].allowed(n, tags, facts)]
            spoken |= {(kind, part.name, variant.name) for _, variant in steps}
            states = {(tags | v.gives) & types[kind].relevant[n + 1] for tags, v in steps}
        assert states, f"{kind} is offered, but has no true wording"
    every = {
        (k, p.name, v) for k, each in types.items() for p in each.constituents for v in p.variants
    }
    assert sorted(every - spoken) == []
