"""Searching, going back, and people's limits."""

from dataclasses import replace
from itertools import accumulate, pairwise
from random import Random
from statistics import fmean, pstdev

import pytest
from drawn import EAST, NORTH, SOUTH, WEST, WORLD, pose

from jointnlg.core import limits
from jointnlg.dialogue.engine import let_act, read_out
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.flaws import HAND_SET, fitted
from jointnlg.follower.reactions import ReactionModel
from jointnlg.follower.simulated import LIMITS_OFF, Follower
from jointnlg.language.parsing import Parser
from jointnlg.tasks.navigation import Walk
from jointnlg.world.grid import DELTAS, NOWHERE, Hall, Landmark, World, cell_at

PEOPLE = dict(EnvSettings().follower)  # with all their limits
FLOORS, THINGS = ("blue", "grass", "wood"), ("lamp", "easel", "sofa")
SENTENCES = (
    "Walk on until there is a lamp on your left.",
    "Turn right at the grassy hall.",
    "Find the easel.",
    "Go forward two steps.",
    "Turn left.",
    "Face the longer hall.",
    "You should see a sofa to your right.",
    "Take the blue hall to the second junction.",
    "Turn so that the easel is behind you.",
    "Go to the corner.",
    "The goal is at the sofa on the wooden floor.",
)


def maze(edges, things):
    """``edges`` gives the Hall between each two cells, the lesser first."""
    cells = dict.fromkeys(sorted({cell for edge in edges for cell in edge}), NOWHERE)
    beside = {(c, c + delta) for c in cells for delta in DELTAS[1:3] if c + delta in cells}
    landmarks = {cell: Landmark(name) for cell, name in things.items()}
    return World(cells, landmarks=landmarks, walls=frozenset(beside - edges.keys()), halls=edges)


# A hall runs east from (0, 2) to (4, 2). Halls lead north from x = 1 to a sofa, and from x = 3 to
# a lamp.
_EDGES = [((x, 2), (x + 1, 2)) for x in range(4)]
_EDGES += [((x, y), (x, y + 1)) for x in (1, 3) for y in (0, 1)]
COMB = maze(
    {(cell_at(*a), cell_at(*b)): Hall("blue", "") for a, b in _EDGES},
    {cell_at(1, 0): "sofa", cell_at(3, 0): "lamp"},
)


@pytest.fixture(scope="module")
def make(env, grammar):
    """Makes a follower with its limits off, who always performs unless it is given a model."""
    parser = Parser(grammar, THINGS)
    willing = ReactionModel(
        [1, 0, 0, 0], dict.fromkeys(env.simulation.reactions.table, (1, 0, 0, 0))
    )

    def follower(seed=0, model=willing, **changes):
        settings = EnvSettings().follower.changed(**LIMITS_OFF | changes)
        return Follower(settings, model, parser, False, Random(seed))

    return follower


def read(follower, world, start, text, oriented=True):
    walk = Walk(world, start)
    responses = read_out(follower, walk, follower.understand(text, world), oriented)
    return walk.pose, [each.moves for each in responses]


def tell(follower, world, start, text):
    walk = Walk(world, start)
    return [let_act(follower, walk, each) for each in follower.understand(text, world)], walk.pose


@pytest.mark.parametrize(
    "changes", [{}, {"weights": "hand-set", "patience": 0}], ids=["searching", "not searching"]
)
def test_it_walks_on_to_look_down_the_side_halls(make, changes):
    words = "walk on until there is a lamp on your left"
    assert read(make(**changes), COMB, pose(0, 2, EAST), words) == (pose(3, 2, EAST), ["FFF"])


def test_it_searches_a_maze_for_what_is_out_of_sight(make):
    assert read(make(), COMB, pose(0, 2, EAST), "find the lamp")[0].cell == cell_at(3, 0)
    assert read(make(patience=0), COMB, pose(0, 2, EAST), "find the lamp")[1] == [""]


def staircase(bends):
    """Return a hall that leads east and south by turns, with a lamp at its end, and that cell."""
    cells = [cell_at((n + 1) // 2, n // 2) for n in range(bends + 2)]
    return maze(dict.fromkeys(pairwise(cells), Hall("wood", "")), {cells[-1]: "lamp"}), cells[-1]


@pytest.mark.parametrize(
    "words",
    ["go all the way down the winding hall", "follow it around to the dead end", "go to the lamp"],
)
def test_it_follows_a_hall_round_its_bends(make, words):
    world, end = staircase(2)
    assert read(make(), world, pose(0, 0, EAST), words)[0].cell == end


def test_a_search_that_has_begun_goes_on_through_many_halls(make):
    world, end = staircase(5)
    assert read(make(), world, pose(0, 0, EAST), "the goal is at the lamp")[0].cell == end


def test_some_walk_on_to_what_is_only_said_to_be_in_sight(make):
    text, start = "Go forward one step. There is a sofa to your left.", pose(0, 2, EAST)
    assert read(make(), COMB, start, text)[0] == pose(1, 2, EAST)
    ends = [read(make(n, **PEOPLE), COMB, start, text)[0].cell for n in range(200)]
    assert ends.count(cell_at(1, 2)) > ends.count(cell_at(1, 0)) > 20


def test_it_walks_back_when_the_words_stop_fitting(make):
    """The lab has two doorways, and only from beyond the southern one is a lift in sight."""
    text, start, detours = "Go through the doorway. Go to the lift.", pose(0, 0, EAST), 0
    for seed in range(8):
        end, moves = read(make(seed), WORLD, start, text)
        assert end.cell == cell_at(3, 4)
        if WORLD.walk(start, moves[0]) == pose(4, 1, EAST):
            detours += 1
            assert moves[1].count("F") == 10  # four back the way it came, four south, two east
            assert read(make(seed, patience=0), WORLD, start, text)[0] == pose(4, 1, EAST)
    assert 0 < detours < 8


def test_it_looks_about_but_not_for_something_on_one_side(make):
    responses, end = tell(make(), WORLD, pose(0, 0, WEST), "go to the nearest chair")
    assert (responses[0].reaction, end.cell) == ("perform", cell_at(1, 1))
    responses, end = tell(make(), WORLD, pose(0, 0, EAST), "go through the doorway on your left")
    assert (responses[0].reaction, end) == ("help", pose(0, 0, EAST))


@pytest.mark.parametrize("words", ["go to the desk", "go to the office", "go and do my taxes"])
def test_it_tries_no_doorway_to_find_a_goal(make, words):
    assert tell(make(), WORLD, pose(0, 0, EAST), words)[0] == [("help", "", True)]


@pytest.mark.parametrize("heading", [NORTH, EAST, SOUTH, WEST])
def test_later_words_settle_the_first_heading(make, heading):
    text = "Go forward two steps. Turn left. Go to the lamp."
    assert read(make(), COMB, pose(1, 2, heading), text, oriented=False)[0] == pose(3, 0, NORTH)


def random_parts(rng):
    cells = [cell_at(x, y) for x in range(6) for y in range(6)]
    pairs = [(c, c + delta) for c in cells for delta in DELTAS[1:3] if c + delta in cells]
    edges = {pair: Hall(rng.choice(FLOORS), "") for pair in pairs if rng.random() < 0.65}
    return edges, {cell: rng.choice(THINGS) for cell in cells if rng.random() < 0.2}


def test_what_it_has_not_seen_has_no_bearing_on_its_moves(make):
    changed = 0
    for seed in range(60):
        rng = Random(seed)
        (edges, things), (other_edges, other_things) = random_parts(rng), random_parts(rng)
        world, text = maze(edges, things), " ".join(rng.choices(SENTENCES, k=3))
        start = pose(0, 0, seed % 4)._replace(cell=rng.choice([*world.area_of]))
        people = PEOPLE | {"patience": 8}
        moves = read(make(seed, **people), world, start, text, seed % 2)[1]
        stood = {each.cell for each in accumulate("".join(moves), world.walk, initial=start)}
        seen = stood | {c for cell in stood for way in range(4) for c in world.line(cell, way)}
        other = maze(
            {pair: hall for pair, hall in edges.items() if seen & {*pair}}
            | {pair: hall for pair, hall in other_edges.items() if not seen & {*pair}},
            {cell: name for cell, name in things.items() if cell in seen}
            | {cell: name for cell, name in other_things.items() if cell not in seen},
        )
        changed += other != world
        assert read(make(seed, **people), other, start, text, seed % 2)[1] == moves
    assert changed > 50


def test_readings_are_drawn_in_proportion_to_exp_of_minus_cost_over_temperature(make):
    """One step is worth 1 here, and nothing else tells the two junctions apart."""
    ends, weights = [], dict.fromkeys(HAND_SET, 100.0) | {"step": 1.0}
    for seed in range(1500):
        follower = make(seed, temperature=2.0, patience=0)
        follower.weights = weights
        ends.append(read(follower, COMB, pose(0, 2, EAST), "stroll to a junction")[1][0])
    assert {*ends} == {"F", "FFF"}
    assert fmean(each == "F" for each in ends) == pytest.approx(1 / (1 + 2.718**-1), abs=0.03)


def test_it_holds_two_moves_of_a_spoken_turn_and_all_of_a_written_text(make):
    text, start = "Turn left. Turn right. Turn left.", pose(0, 0, EAST)
    turns = [tell(make(seed, span=2, recall=0.7), WORLD, start, text)[0] for seed in range(600)]
    held = [fmean(turn[n].reaction == "perform" for turn in turns) for n in range(3)]
    assert held == [1, 1, pytest.approx(0.7, abs=0.05)]
    forgetful = make(span=2, recall=0)
    for _ in range(2):  # each turn begins afresh
        assert [each.moves for each in tell(forgetful, WORLD, start, text)[0]] == ["L", "R", ""]
    assert read(forgetful, WORLD, start, text)[1] == ["L", "R", "L"]


def test_it_loses_count_only_above_seven(make):
    hall = replace(
        WORLD, area_of={cell_at(x, 0): 2 for x in range(40)}, landmarks={}, doorways=frozenset()
    )

    def steps(count):
        words, start = f"go forward {count} steps", pose(0, 0, EAST)
        return [len(read(make(n, miscount=0.15), hall, start, words)[1][0]) for n in range(400)]

    assert {*steps(7)} == {7}
    assert (fmean(steps(20)), pstdev(steps(20))) == pytest.approx((20, 3), abs=0.4)


@pytest.mark.parametrize("fresh", [False, True])
def test_unclear_words_said_again_gain_nothing(make, env, fresh):
    def answers(words):
        follower = make(model=env.simulation.reactions, fresh_hearing=fresh)
        return {tell(follower, WORLD, pose(0, 0, EAST), words)[0][0] for _ in range(200)}

    assert (len(answers("go through the doorway")) > 1) == fresh
    assert len(answers("go through the doorway on your right")) > 1  # clear words get a new try


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\0\ud800",
        "go " * 10**6,
        "find the easel. " * 10**5,
        "go 1" + "0" * 400 + " steps ahead",
    ],
    ids=range(5),
)
def test_any_text_ends_within_the_bound(make, text):
    follower = make(**PEOPLE)
    moves = read(follower, COMB, pose(0, 2, EAST), text, oriented=False)[1]
    assert len(moves) <= limits.COMMANDS
    steps = "".join(moves).count("F")
    assert steps <= follower.settings.patience + (len(moves) + 3) * len(COMB.area_of)


def test_every_flaw_has_a_fitted_weight():
    assert fitted().keys() == HAND_SET.keys()
    assert min(fitted().values()) >= 0


@pytest.mark.parametrize("kind", ["navigate", "treasure-hunt"])
def test_dialogues_with_people_end(kind):
    rng = Random(0)
    decided, free = NavigateEnv("hmm", kind), FreeTextEnv("hmm", kind)
    words = (*SENTENCES, "Go through the doorway.", "Press the red button.", "Keep off the alarm.")
    for seed in range(10):
        info = decided.reset(seed=seed)[1]
        while "is_success" not in info:
            info = decided.step(rng.choices(range(decided.action_space.n), info["prior"])[0])[4]
        info = free.reset(seed=seed)[1]
        while "is_success" not in info:
            info = free.step(" ".join(rng.choices(words, k=4)))[4]
        assert info["turns"] <= free.dialogue.game.limit
