import re
from random import Random

from random_worlds import random_world

from jointnlg.tasks.task import Task
from jointnlg.world.reading import read_map_file

SCREENED = "map:\n.....\n.D#..\n^.+.t\n..#..\nlegend:\nD = room den\nt = table"


def utterances(env, task, seed):
    rng, (_, info) = Random(seed), env.reset(seed=seed, options={"task": task})
    while "is_success" not in info:
        info = env.step(rng.choice(env.dialogue.composer.legal.actions))[4]
    return [exchange.said for exchange in env.dialogue.log]


def test_a_doorway_in_a_partition_neither_leaves_nor_enters_a_room(env):
    task = Task.from_map(read_map_file(SCREENED, "screened"), Random(0))
    said = [each for seed in range(60) for each in utterances(env, task, seed)]
    words = {each.words for each in said if each.start.cell not in task.world.doorways}
    assert any("through" in each for each in words)
    crossing = r"\b(enter|into|exit|leave|out of|out|through|to) the (den|room)"
    assert not [each for each in words if re.search(crossing, each)]


def test_whatever_is_said_in_a_random_world_has_a_reading(env):
    for seed in range(80):
        task = Task.from_map(random_world(seed)[1], Random(seed))
        for said in utterances(env, task, seed):
            assert said.end != said.start or env.dialogue.game.wins_at(said.end), said.words
