"""Properties of all that the mask allows."""

from dataclasses import replace
from random import Random

import pytest
from random_speech import scene, speak

from jointnlg.envs.navigate import NavigateEnv
from jointnlg.language.lenient import understand
from jointnlg.speaker.composer import Composer
from jointnlg.tasks.navigation import Game
from jointnlg.tasks.task import Task
from jointnlg.world.grid import BEARINGS, Landmark, Pose, cell_at
from jointnlg.world.reading import read_map_file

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


def facts_met(settings):
    """Yield each type's facts at each pose, also as if the same move had just been asked for."""
    simulation, world = NavigateEnv("hmm", settings).simulation, SHOWROOM.world
    world = replace(world, landmarks={**world.landmarks, cell_at(2, 2): Landmark("chair", 0)})
    parser, rng = simulation.parser_for(*world.names(), world), Random(0)
    for goal in GOALS:
        task = Task(world, Pose(min(world.area_of), 0), SHOWROOM.cell(goal))
        game = Game(Task(world, task.start, task.goal, None, SHOWROOM.is_room(goal)), 3)
        composer = Composer(simulation.speaker, game, True, parser)
        draft = composer.draft
        for pose in (Pose(cell, heading) for cell in world.area_of for heading in range(4)):
            draft.pose = pose
            draft.visited = frozenset(range(len(world.areas)) if rng.random() < 0.3 else ())
            bearing = BEARINGS[(game.route(pose).heading - pose.heading) % 4]
            draft.again = rng.choice(["direction", "orientation", "straight"]), bearing
            composer.look()
            yield from (
                (kind, composer.offer.content(kind).facts) for kind in composer.offer.levels
            )


def test_every_variant_can_be_spoken_in_some_scene():
    types, spoken = NavigateEnv("hmm").simulation.grammar.types, set()
    for kind, facts in {*facts_met(None), *facts_met(ROBOT)}:
        states = {frozenset()}
        for n, part in enumerate(types[kind].constituents):
            steps = [(tags, v) for tags in states for v in types[kind].allowed(n, tags, facts)]
            spoken |= {(kind, part.name, variant.name) for _, variant in steps}
            states = {(tags | v.gives) & types[kind].relevant[n + 1] for tags, v in steps}
        assert states, f"{kind} is offered, but has no true wording"
    every = {
        (k, p.name, v) for k, each in types.items() for p in each.constituents for v in p.variants
    }
    assert not sorted(every - spoken)
