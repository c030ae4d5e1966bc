import json
from collections import deque
from random import Random

import gymnasium as gym
import pytest

import jointnlg
from jointnlg.agents.episodes import held_out_episodes, play, score
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.envs.navigate import TreasureHuntEnv, with_legal
from jointnlg.evaluation.samples import sample_of_dialogues
from jointnlg.follower.readings import readings
from jointnlg.follower.simulated import LIMITS_OFF
from jointnlg.language.lenient import understand
from jointnlg.tasks.hunt import Hunt
from jointnlg.tasks.task import Task
from jointnlg.world.grid import DELTAS, Pose, cell_at, position
from jointnlg.world.hunt_generator import HuntSettings, generate_hunt
from jointnlg.world.reading import read_map_file
from jointnlg.world.view import View

VAULT = """
map:
#########
#r1l2#3.4#
#....D...#
#.A..#..b#
#.^..#.$.#
##########
legend:
1 = red button opens D
2 = green button switches off A
3 = blue button
4 = blue button
b = blue button
r = red button
l = lamp
A = alarm
D = door
$ = safe opened by 3 4 3
"""
TASK = Task.from_map(read_map_file(VAULT, "vault"), Random(0))
PLACES = {
    "1": (2, 1, 0),
    "2": (4, 1, 0),
    "3": (6, 1, 0),
    "4": (8, 1, 0),
    "b": (8, 3, 1),
    "$": (7, 4, 2),
}


@pytest.fixture(scope="module")
def hunts():
    return TreasureHuntEnv("hmm", {"follower": LIMITS_OFF})


def pressed(symbols):
    game = Hunt(TASK, 2)
    for symbol in symbols:
        game.pose = Pose.from_json(PLACES[symbol])
        game.move("U")
    return game


def test_buttons_open_doors_and_switch_off_alarms():
    before, after = pressed(""), pressed("12")
    assert [game.world.step(cell_at(4, 2), 1) for game in (before, after)] == [None, cell_at(5, 2)]
    for game in (before, after):
        game.pose = TASK.start
        game.move("FF")
    assert (before.tripped, before.over, before.arrived) == ((cell_at(2, 3), 0), True, False)
    assert (after.tripped, after.pose) == (None, (cell_at(2, 2), 0))


@pytest.mark.parametrize(
    ("symbols", "won"),
    [
        ("1343$", True),
        ("134$", False),
        ("134b3$", False),
        ("13343$", True),
        ("1343b$", True),
        ("1434$", False),
    ],
)
def test_only_the_whole_code_opens_the_safe(symbols, won):
    assert pressed(symbols).arrived == won


def test_the_plan_leaves_out_a_needless_button_and_goes_back_after_a_reset():
    assert [position(cell) for cell in pressed("").stages] == [PLACES[s][:2] for s in "1343$"]
    assert [pressed(symbols).stage for symbols in ("1", "134", "134b")] == [1, 3, 1]


def test_a_hunt_round_trips_as_json():
    game = pressed("134")
    twin = Hunt.from_json(json.loads(json.dumps(game.to_json())))
    assert (twin.task, twin.world, twin.goal, twin.limit) == (
        TASK,
        game.world,
        game.goal,
        game.limit,
    )


def test_generated_hunts_are_solvable_in_about_ten_manipulations():
    lengths, idle = [], []
    for seed in range(300):
        task = Task.from_map(
            generate_hunt(HuntSettings(), EnvSettings().world, rng := Random(seed)), rng
        )
        puzzle, world = task.puzzle, task.world
        seen, queue, barred = (
            {task.start.cell},
            deque([task.start.cell]),
            {*puzzle.doors, *puzzle.alarms},
        )
        while queue:  # a flood that lifts a barrier as it meets its button
            cell = queue.popleft()
            if cleared := barred & puzzle.effects.get(cell, set()):
                barred -= cleared
                queue.extend(seen)
            above_and_below = [c for c in world.connections if position(c) == position(cell)]
            floors = above_and_below if cell in world.connections else []
            for after in (*(cell + delta for delta in DELTAS), *floors):
                if after in world.area_of and after not in seen and after not in barred:
                    seen.add(after)
                    queue.append(after)
        assert {*puzzle.code, task.goal} <= seen
        lengths.append(len(puzzle.effects) + len(puzzle.code) + 1)
        idle.append(1 - len({*puzzle.effects, *puzzle.code}) / len(world.controls))
    assert 8 <= sum(lengths) / 300 <= 12
    assert min(idle) > 0.5


@pytest.mark.parametrize(
    ("at", "words", "meant"),
    [
        ((2, 4, 0), "press the button", [(1, 1), (2, 1), (4, 1)]),
        ((2, 4, 0), "press the green button", [(4, 1)]),
        ((2, 4, 0), "push the red button", [(1, 1), (2, 1)]),
        ((2, 4, 0), "push the red button on the right", [(2, 1)]),
        ((2, 4, 0), "hit the button on the right", [(4, 1)]),
        ((2, 4, 0), "hit the button in the middle", [(2, 1)]),
        ((2, 4, 0), "press the button by the lamp", [(2, 1), (4, 1)]),
        ((2, 4, 0), "press the red button next to the lamp", [(2, 1)]),
        ((2, 4, 0), "now click on the leftmost red switch", [(1, 1)]),
        ((2, 4, 0), "press the blue button", []),
        ((2, 1, 0), "press the button", [(2, 1)]),
        ((2, 4, 2), "press the button", []),
        ((2, 4, 0), "take the trophy", []),
    ],
)
def test_references_worked_by_hand(hunts, at, words, meant):
    game, pose = pressed(""), Pose.from_json(at)
    (command,) = understand(words, hunts.simulation.parser)
    ways = readings(command, View(game.world, pose, frozenset()), False)
    assert [position(game.world.walk(pose, way).cell) for way in ways] == meant


@pytest.mark.parametrize(("warning", "lost"), [("", True), ("Keep off the alarm. ", False)])
def test_a_warned_follower_stops_short_of_an_alarm(warning, lost):
    env = gym.make("jointnlg/FreeText-v1", realiser="hmm", settings={"map": VAULT})
    env.reset(seed=1)
    _, _, terminated, _, info = env.step(f"{warning}Go forward two steps.")
    assert info["reaction"] == "perform"
    assert (terminated, info.get("is_success")) == ((True, False) if lost else (False, None))


def test_losing_early_never_pays_better_than_playing_on():
    """The same hunt, played at random with every warning and with none."""
    clumsy = {"map": VAULT, "follower": {"slip_scale": 2}}
    hunts, losses = TreasureHuntEnv("hmm", clumsy), 0
    for seed in range(40):
        totals = []
        for warned in (False, True):
            rng, (_, info), total = Random(seed), hunts.reset(seed=seed), 0
            while "is_success" not in info:
                info = with_legal(info)
                names = {hunts.vocabulary.actions[action]: action for action in info["legal"]}
                wanted = names.get("warning:warn" if warned else "warning:silent")
                _, reward, _, _, info = hunts.step(wanted or rng.choice(info["legal"]))
                total += reward
            totals.append((hunts.dialogue.game.tripped, total))
        if totals[0][0] and not totals[1][0]:
            losses += 1
            assert totals[0][1] < totals[1][1]
    assert losses > 3


def test_the_scripted_instructor_wins_and_its_own_words_stay_out_of_naturalness(hunts, grammar):
    episodes = list(held_out_episodes(hunts, ScriptedInstructor(hunts.vocabulary), 15, 0))
    said = [exchange.said for episode in episodes for exchange in episode.log]
    assert score(episodes).success > 0.9
    assert {"press", "take", "warn"} <= {each.instruction.type for each in said}
    assert all(hunts.simulation.parser.parse(each.words) for each in said)
    assert {kind for kind, _ in sample_of_dialogues(episodes).counts.lines} <= grammar.types.keys()
    assert play(hunts, ScriptedInstructor(hunts.vocabulary), 0, "test", 0) == episodes[0]


def test_the_hierarchy_learns_to_win_sooner_and_its_run_also_navigates(tmp_path, run_folder):
    short = {"kind": "treasure-hunt", "hunt": {"barriers": [1, 2], "code_length": 2}}
    jointnlg.train("hmm", env=short, episodes=100, out=tmp_path / "run")
    run = jointnlg.load(tmp_path / "run")
    after, before = run.evaluate(20), jointnlg.train("hmm", env=short, episodes=0).evaluate(20)
    assert after.success > 0.85
    assert after.turns < 0.8 * before.turns
    assert after.reward > before.reward + 100
    assert run.evaluate(20, env="navigate").success > 0.8
    with pytest.raises(jointnlg.JointNLGError, match="Train with --env treasure-hunt"):
        jointnlg.load(run_folder).evaluate(1, env="treasure-hunt")
