import json
from random import Random

import numpy as np
import pytest
from drawn import EAST, NORTH, SOUTH, WORLD, pose, task
from random_worlds import BARE
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from jointnlg.core.errors import SettingsError
from jointnlg.dialogue.settings import EnvSettings, env_settings
from jointnlg.render.text import draw_map
from jointnlg.tasks.navigation import Game
from jointnlg.tasks.task import Task
from jointnlg.world.generator import generate
from jointnlg.world.grid import World, cell_at, position


def test_the_goal_is_reachable_never_the_start_and_several_rooms_away():
    for seed in range(300):
        drawn = Task.from_map(generate(BARE, rng := Random(seed)), rng)
        cells = {position(cell): n for n, cell in enumerate(drawn.world.area_of)}
        edges = [
            (n, cells[near])
            for (x, y), n in cells.items()
            for near in ((x + 1, y), (x, y + 1))
            if near in cells
        ]
        graph = coo_array(
            (np.ones(len(edges)), np.array(edges, dtype=np.int32).T), (len(cells),) * 2
        )
        steps = shortest_path(graph.tocsr(), directed=False, indices=cells[position(drawn.goal)])
        assert np.isfinite(steps).all()
        game = Game(drawn, 2)
        way = drawn.world.descend(drawn.start, game.distances)
        assert len(way) == steps[cells[position(drawn.start.cell)]] > 0
        areas = {drawn.world.area_of[each.cell] for each in [drawn.start, *way]} - {-1}
        assert sum(drawn.world.areas[n].kind == "room" for n in areas) >= 3


def test_the_next_area_follows_the_tables():
    settings = BARE.changed(
        rooms=(2, 2),
        side_rooms=(0, 0),
        unigram={"gym": 1, "attic": 1},
        bigram={"gym": {"cellar": 1}},
    )
    chains = [[a.name for a in generate(settings, Random(seed)).world.areas] for seed in range(900)]
    after_gym = [second for first, second in chains if first == "gym"]
    # The cellar has all of the bigram row (1), and the attic half of the unigram (1/2).
    assert after_gym.count("cellar") / len(after_gym) == pytest.approx(2 / 3, abs=0.06)
    assert {second for first, second in chains if first == "attic"} == {"gym"}


def test_tables_are_counted_from_maps():
    counted = EnvSettings().world.counted_from([WORLD])
    assert counted.unigram == {"lab": 1, "kitchen": 1, "corridor": 1, "office": 1}
    assert counted.bigram["lab"] == {"kitchen": 1, "corridor": 1}
    assert counted.furniture["lab"] == {"chair": 2}


def test_a_settings_file_counts_them_from_world_files_beside_it(tmp_path):
    drawing = "map:\nA.b+G.b\nlegend:\nA = room attic\nG = room gym\n"
    (tmp_path / "own.world").write_text(f"{drawing}b = bust")
    (tmp_path / "bare.world").write_text(drawing.replace("b", "."))
    (file := tmp_path / "env.toml").write_text('world.counted_from = ["own.world"]')
    counted = env_settings(file).world
    assert (counted.unigram, counted.landmarks) == ({"attic": 1, "gym": 1}, {"bust": 2})
    assert generate(counted, Random(0)).world.names() == (("bust",), ("attic", "gym"))
    for files, fault in (('["bare.world"]', "a landmark"), ("[]", "a named room"), ("3", "a list")):
        file.write_text(f"world.counted_from = {files}")
        with pytest.raises(SettingsError, match=fault):
            env_settings(file)


@pytest.mark.parametrize(
    ("start", "legs", "leg", "target", "run"),
    [
        ((1, 0, SOUTH), 4, "door", (1, 3), 4),  # to the corridor, its corner, the office, the desk
        ((1, 4, EAST), 3, "turn", (8, 4), 7),
        ((8, 4, SOUTH), 2, "door", (7, 6), 2),
        ((6, 6, NORTH), 1, "goal", (5, 6), 1),
    ],
)
def test_a_route_is_cut_into_legs(start, legs, leg, target, run):
    game = Game(task(*start), 2)
    route = game.route(game.pose)
    assert (route.legs, route.leg, position(route.target), route.run) == (legs, leg, target, run)
    assert game.limit == 2 * legs


def test_a_wall_between_two_cells_stops_a_step():
    one, other = cell_at(0, 0), cell_at(1, 0)
    world = World({one: -1, other: -1}, walls=frozenset({(one, other)}))
    assert world.walk(pose(0, 0, EAST), "FRRB") == pose(0, 0, 3)
    with pytest.raises(SettingsError, match="goal"):
        Game(Task(world, pose(0, 0, EAST), other), 2)


def test_a_game_round_trips_as_json():
    game = Game(Task.from_map(generate(EnvSettings().world, rng := Random(1)), rng), 2)
    game.move("FLFF")
    game.turns = 3
    again = Game.from_json(json.loads(json.dumps(game.to_json())))
    assert (again.task, again.pose, again.visited, again.turns) == (
        game.task,
        game.pose,
        game.visited,
        3,
    )


def test_the_map_shows_follower_goal_and_doorways():
    lines = draw_map(Game(task(0, 0, EAST), 2)).splitlines()
    assert lines[1].startswith("##> 1 . ##2 . . ##")
    assert lines[2].startswith("##. a . + . . . ##")
    assert "4 office" not in lines[-2]
    assert lines[-3:] == [
        "> follower, * goal (desk), + doorway",
        "1 lab, 2 kitchen, 3 office",
        "a chair, b desk, c lift",
    ]
