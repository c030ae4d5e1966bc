"""Generated worlds with floors, long corridors, halls, wings, pillars and partitions."""

import json
from collections import Counter
from random import Random

import numpy as np
import pytest
from random_worlds import BARE, CHANCES
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from jointnlg.dialogue.settings import EnvSettings
from jointnlg.tasks.task import Task
from jointnlg.world.generator import generate
from jointnlg.world.grid import DELTAS, NOWHERE, floor_of, position
from jointnlg.world.hunt_generator import HuntSettings, generate_hunt
from jointnlg.world.puzzle import solve

USUAL = EnvSettings().world
EXTREME = USUAL.changed(**dict.fromkeys(CHANCES, 0.7), room_size=(2, 6), floors=(2, 6))


def scipys_steps(world, goal):
    """Join cells that are side by side, and stairs or lifts that are one above the other."""
    places = {(*position(cell), floor_of(cell)): cell for cell in world.area_of}
    number = {cell: n for n, cell in enumerate(world.area_of)}
    edges = [
        (number[cell], number[places[near]])
        for (x, y, z), cell in places.items()
        for near in [(x + 1, y, z), (x, y + 1, z), *[(x, y, z + 1)] * (cell in world.connections)]
        if near in places
    ]
    graph = coo_array((np.ones(len(edges)), np.array(edges, dtype=np.int32).T), (len(number),) * 2)
    steps = shortest_path(graph.tocsr(), directed=False, indices=number[goal])
    return dict(zip(number, steps, strict=True))


@pytest.mark.parametrize("settings", [USUAL, EXTREME], ids=["usual", "extreme"])
def test_every_world_is_sound_and_its_ways_are_shortest(settings):
    things, rooms = map(set, settings.names())
    for seed in range(250):
        task = Task.from_map(generate(settings, rng := Random(seed)), rng)
        world, start, goal = task.world, task.start, task.goal
        steps = scipys_steps(world, goal)
        assert world.distances([goal]) == steps
        moves, heading = world.way(start, [goal], set())
        assert world.walk(start, moves) == (goal, heading)
        assert sum(move in "FAD" for move in moves) == steps[start.cell] > 0
        assert (floor_of(start.cell) != floor_of(goal)) == bool(world.floor_names)
        assert {*map(floor_of, world.area_of)} == {*range(len(world.floor_names) or 1)}
        for cell, area in world.area_of.items():
            beside = [world.area_of.get(cell + delta) for delta in DELTAS]
            if cell in world.doorways:
                assert [each is None for each in beside] in ([0, 1, 0, 1], [1, 0, 1, 0])
            else:
                assert {*beside} <= {area, NOWHERE, None}
        assert {*world.names()[0]} <= things
        assert {*world.names()[1]} == world.unique_rooms <= rooms
        assert world.landmarks.keys() <= world.area_of.keys()
        assert world.area(goal).name if task.to_room else goal in world.landmarks
        if world.connections:
            lifts = {
                c: each.name
                for c, each in world.landmarks.items()
                if each.name in ("lift", "stairs")
            }
            assert lifts == {cell: link.kind for cell, link in world.connections.items()}
        if seed < 30:
            assert Task.from_json(json.loads(json.dumps(task.to_json()))) == task


def features(plan):
    """Find each feature from the cells alone."""
    world, found = plan.world, set()
    for area, cells in zip(world.areas, world.cells_of, strict=False):
        xs, ys = zip(*map(position, cells), strict=True)
        sides = max(xs) - min(xs) + 1, max(ys) - min(ys) + 1
        own, beside = {*cells}, {cell + delta for cell in cells for delta in DELTAS}
        touching = {
            sum(c + delta in own for delta in DELTAS) for c in beside - world.area_of.keys()
        }
        if area.hallway:
            found.add("wide_corridors")
        elif area.kind == "room":
            if area.name == "foyer":
                found.add("foyers")
            elif area.name and area.name[0].isdigit():
                found.add("long_corridor")
            elif touching & {3, 4}:
                found.add("pillars" if 4 in touching else "partitions")
            elif len(cells) < sides[0] * sides[1]:
                found.add("l_shapes")
            elif min(sides) >= 7:
                found.add("halls")
    start = world.area(plan.start.cell)
    others = {
        "several_floors": world.floor_names,
        "start_in_corridor": start.hallway or start.kind == "corridor",
        "goal_is_room": plan.to_room,
    }
    return found | {name for name, present in others.items() if present}


@pytest.mark.parametrize("name", CHANCES)
def test_a_chance_brings_its_feature_and_no_other(name):
    settings = BARE.changed(**{name: 1})
    assert set().union(*(features(generate(settings, Random(n))) for n in range(20))) == {name}


def test_the_usual_mixture_has_the_shares_that_it_asks_for():
    found = [features(generate(USUAL, Random(seed))) for seed in range(500)]
    counts = Counter(name for each in found for name in each)
    for name in ("several_floors", "long_corridor", "start_in_corridor", "goal_is_room"):
        assert counts[name] / 500 == pytest.approx(getattr(USUAL, name), abs=0.06)
    assert sum(bool(each - {"start_in_corridor", "goal_is_room"}) for each in found) > 400


@pytest.mark.parametrize("settings", [USUAL, EXTREME], ids=["usual", "extreme"])
def test_hunts_can_be_won_in_these_worlds(settings):
    seen = set()
    for seed in range(60):
        plan = generate_hunt(HuntSettings(), settings, Random(seed))
        assert solve(plan.world, plan.start.cell, plan.goal, plan.puzzle) is not None
        assert plan.world.connections.keys().isdisjoint({*plan.world.controls, *plan.puzzle.alarms})
        seen |= features(plan)
    assert seen == {*CHANCES} - {"goal_is_room"}
