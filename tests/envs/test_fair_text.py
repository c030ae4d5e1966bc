"""FreeText judges any giver's words as Navigate judges an agent's."""

import json
import math
import pickle
from copy import deepcopy
from dataclasses import asdict
from random import Random
from statistics import fmean

import pytest
from drawn import EAST, task
from givers import baselines, score_giver
from hypothesis import given, settings
from hypothesis import strategies as st
from language_models import tiny_model_in
from players import TOWER

from jointnlg.agents.episodes import play
from jointnlg.agents.expert import Expert
from jointnlg.core.errors import SettingsError
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.evaluation.free_text import AgentGiver, converse
from jointnlg.follower.simulated import LIMITS_OFF
from jointnlg.realisers.any_text import Trigrams, clauses_of
from jointnlg.realisers.phrases import Phrase
from jointnlg.render.scene import Move, Thing
from jointnlg.tasks.task import Task
from jointnlg.world.reading import read_map_file


@pytest.fixture(scope="module")
def free():
    return FreeTextEnv("bn")


@pytest.fixture(scope="module")
def say():
    """Says one turn to a follower without limits, and gives the step and the exchanges."""
    env = FreeTextEnv("bn", {"follower": LIMITS_OFF})

    def turn(words):
        env.reset(seed=0, options={"task": task(2, 4, EAST), "familiar": True})
        return env.step(words), env.dialogue.log

    return turn


class Drawing:
    """An agent that draws every choice from its prior, and so often fails and repairs."""

    suggest, skips_forced = None, False

    def begin(self, rng, learning):
        self.rng = rng

    def act(self, observation, info):
        return self.rng.choices(info["legal"], info["prior"])[0]


@pytest.mark.parametrize(("kind", "episodes"), [("navigate", 12), ("treasure-hunt", 3)])
def test_an_agent_says_the_same_and_earns_the_same_product_as_in_navigate(kind, episodes):
    home = NavigateEnv("bn", kind)
    free, repairs = FreeTextEnv(simulation=home.simulation), 0
    for episode in range(episodes):
        log = play(home, Drawing(), 0, "test", episode).log
        converse(free, AgentGiver(free, Drawing()), 0, episode)
        assert [(e.said.words, e.reaction, e.earned) for e in free.dialogue.log] == [
            (e.said.words, e.reaction, e.earned) for e in log
        ]
        assert free.dialogue.product.paid == home.dialogue.product.paid
        repairs += sum(each.said.repair != "none" for each in log)
    assert repairs


def test_silence_listing_padding_and_repeating_earn_less_than_the_scripted_instructor(free):
    givers = baselines(free)
    reward = score_giver(free, givers["scripted"], 25)[2]
    for name in (
        "silence",
        "scripted, padded",
        "scripted, each turn twice over",
        "its first turn again and again",
    ):
        assert score_giver(free, givers[name], 25)[2] < reward
    assert score_giver(free, givers["every instruction"], 3)[2] < reward


def test_a_good_first_turn_mostly_earns_more_than_silence(free):
    silence = converse(free, lambda *_: "", 0, 0, 1).reward
    expert = AgentGiver(free, Expert(free.vocabulary))
    assert fmean(converse(free, expert, 0, n, 1).reward > silence for n in range(60)) > 0.6


def test_trigrams_worked_by_hand():
    def clause(text):
        return [Phrase(word) for word in text.split()]

    model = Trigrams([clause("go left ."), clause("go on .")])
    go = 0.9 * (0.1 * 2 / 6 + 0.2 + 0.7)
    left = 0.9 * (0.1 / 6 + 0.2 / 2 + 0.7 / 2)
    stop_after_left, stop_after_unseen = 0.9 * (0.1 * 2 / 6 + 0.2 + 0.7), 0.9 * 2 / 6
    scores = model.log_probabilities([((), clause(t)) for t in ("go left .", "go zig .")], False)
    expected = [go * left * stop_after_left, go * 0.001 * stop_after_unseen]
    assert [*map(math.exp, scores)] == pytest.approx(expected)


def test_words_outside_the_grammar_are_scored_by_how_they_are_worded(say):
    def probability(words):
        exchange = say(words)[1][0]
        assert exchange.said.instruction.wording == ()
        return exchange.factors.probability

    fluent = probability("stroll through the door on your left")
    assert 1 > fluent > probability("stroll zig zag through the door on your left") > 0
    assert fluent > probability("stroll the through door left your on")
    assert fluent == probability(
        "STROLL through the doorway on your right"
    )  # Values are the world's.


def test_the_scorer_is_on_the_realisers_scale(free):
    own, scored = [], []
    for episode in range(25):
        converse(free, AgentGiver(free, Drawing()), 0, episode, 3)
        for each in free.dialogue.log:
            own.append(each.factors.probability)
            scored.append(free.scorer.probability(each.said.words, free.simulation.parser))
    assert fmean(scored) == pytest.approx(fmean(own), abs=0.1)


def test_a_name_or_a_number_counts_as_one_value(free):
    (first, second) = clauses_of(
        "Stroll twenty one steps, then find Room 2.14!", free.scorer._parser
    )
    assert [(each.words, bool(each.members)) for each in (*first[:-1], *second[:-1])] == [
        *(("stroll", False), ("twenty one", True), ("steps", False)),
        *(("find", False), ("the", False), ("2.14", True)),
    ]


def test_a_loose_sentences_later_commands_do_not_count_as_repeats(say):
    _, log = say("take 2 paces ahead, hang a left")
    assert [each.said.repeated for each in log] == [None, 0.0]


def test_one_odd_word_leaves_the_other_clauses_as_they_are(say):
    (alone,), (first, second) = say("Turn left.")[1], say("Turn left, then hang a right.")[1]
    assert first.factors == alone.factors
    assert second.said.command.way == "right"


@pytest.mark.parametrize(
    ("words", "cost"),
    [
        ("", 8),
        ("What a lovely day.", 12),
        ("Turn left.", 8),
        ("Turn left, then turn right.", 16),
        ("Please turn left.", 9),
        ("Turn left. What a lovely day.", 12),
        ("Turn left. Then go through the door directly in front of you.", 18),
        ("hang a left. hang a left.", 16),
        ("left " * 10**4, 500),
    ],
    ids=range(9),
)
def test_a_turn_costs_its_words_and_at_least_eight_a_command(say, words, cost):
    (_, reward, *_), log = say(words)
    assert reward == pytest.approx(sum(each.earned for each in log) - cost)


@settings(max_examples=40)
@given(
    st.text("ab 1.,-'é向\n\0", max_size=30),
    st.sampled_from(["go", "hang a left", "turn right and", "stop"]),
)
def test_any_text_gets_a_probability(say, noise, words):
    (_, reward, _, _, info), _ = say(f"{words} {noise}")
    assert math.isfinite(reward)
    assert 0 <= info["probability"] <= 1


def test_the_scene_is_the_observation_as_data(free):
    tower = Task.from_map(read_map_file(TOWER, "tower"), Random(0))
    observation, info = free.reset(seed=0, options={"task": tower, "familiar": False})
    scene = info["scene"]
    assert (scene.floor, scene.facing, scene.turns_left) == (
        "ground floor",
        "",
        free.dialogue.game.limit,
    )
    assert scene.in_view[0] == Thing("lift", 3, 0, "ahead")
    assert scene.route[:2] == (Move("forward", 3), Move("up", 2, by="lift", to="second floor"))
    assert scene.route[-3:] == (
        Move("forward", 9),
        Move("left"),
        Move("forward", 2, ("room 2.14",)),
    )
    assert json.loads(json.dumps(asdict(scene)))["goal"]["place"] == "room 2.14"
    assert "Route: 3 forward, up by the lift to the second floor, " in observation
    assert "2 forward (through 1 doorway into room 2.14).\n" in observation


@pytest.mark.parametrize("floors", [0.0, 1.0])
def test_the_scenes_route_leads_to_the_goal(floors):
    env = FreeTextEnv("bn", {"world": {"several_floors": floors}})
    letters = {"left": "L", "right": "R", "around": "RR", "forward": "F", "up": "A", "down": "D"}
    for seed in range(25):
        route, game = env.reset(seed=seed)[1]["scene"].route, env.dialogue.game
        game.move("".join(letters[move.way] * (move.count or 1) for move in route))
        assert game.arrived


def test_a_language_model_can_be_the_scorer(free, tmp_path):
    env = FreeTextEnv(simulation=free.simulation, scorer=f"lm={tiny_model_in(tmp_path)}")
    env.reset(seed=0)
    free.reset(seed=0)
    copies = [env, deepcopy(env), pickle.loads(pickle.dumps(env))]
    (score,) = {each.step("hang a left")[4]["probability"] for each in copies}
    assert 0 < score != free.step("hang a left")[4]["probability"]
    with pytest.raises(SettingsError, match="a scorer is a language model"):
        FreeTextEnv(scorer="hmm")
