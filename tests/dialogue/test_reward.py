import math
from statistics import fmean

import pytest
from drawn import EAST, SOUTH, decide, say, task
from hypothesis import given
from hypothesis import strategies as st

from jointnlg.agents.episodes import play
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.dialogue.reward import Factors, RewardSettings
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.simulated import Response
from jointnlg.realisers.protocol import Context

REWARD = RewardSettings()
TURN = [
    "level:low",
    "type:direction",
    "detail:none",
    *say("turn", "none", "{side}", "none", "none"),
]
WALK = [
    "level:low",
    "type:straight",
    "detail:extent",
    *say("go", "{distance}", "to the {compass}", "none"),
]


def test_two_instructions_worked_by_hand(env):
    env.reset(seed=0, options={"task": task(2, 4, SOUTH), "familiar": True})
    first, info = decide(env, "move:navigate", "count:2", *TURN)
    assert info["reaction"] == "perform"
    realiser = env.simulation.lookup.realiser
    words = realiser.probability(
        "direction", ("turn", "none", "{side}", "none", "none"), Context()
    ) ** (1 / 5)
    satisfaction = 0.6 * 0.5 * (1 / 7) + 0.4 * (1 - 1 / 2)  # one of the leg's seven moves
    assert (info["satisfaction"], info["probability"], info["cas"]) == pytest.approx(
        (satisfaction, words, 1)
    )
    assert first == pytest.approx([-1] * 9 + [8 * satisfaction * words - 1])
    _, info = decide(env, "join:and", *WALK)
    assert (info["instruction"], info["reaction"]) == ("go six steps to the east", "perform")
    assert info["satisfaction"] == pytest.approx(0.6 + 0.4 * (1 - 1 / 2))
    assert info["cas"] == pytest.approx(math.exp(-(0.5**2) / (2 * 0.2**2)))  # no word is repeated


@given(
    st.booleans(),
    st.floats(-3, 3),
    st.integers(1, 50),
    st.integers(1, 20),
    st.floats(0, 1),
    st.floats(1e-9, 0.5),
)
def test_likelier_wording_never_earns_less(reached, share, turns, limit, repeated, probability):
    satisfaction, cas = (
        REWARD.satisfaction(reached, share, turns, limit),
        REWARD.alignment(repeated),
    )
    rare, common = (
        Factors(satisfaction, REWARD.word_probability(p, 5), cas)
        for p in (probability, 2 * probability)
    )
    assert all(0 <= factor <= 1 for factor in (*rare, *common))
    assert 0 <= REWARD.earned(rare) <= REWARD.earned(common)


def test_options_change_the_product():
    assert REWARD.earned(Factors(0.5, 0.25, 0.1)) == pytest.approx(8 * 0.0125)
    assert RewardSettings(factors=("cas",), weight=1).earned(Factors(0.5, 0.25, 0.1)) == 0.1
    assert RewardSettings(probability="raw").word_probability(0.01, 2) == 0.01
    assert REWARD.word_probability(0.01, 2) == pytest.approx(0.1)


def test_no_instruction_pays_for_itself_so_dawdling_never_pays(grammar):
    # A join or a count, the level, the type, the detail and the constituents.
    cheapest = 4 + min(len(kind.constituents) for kind in grammar.types.values())
    assert REWARD.earned(Factors(1, 1, 1)) <= cheapest * REWARD.action_cost


def stuck(env):
    """A follower who never moves, and the cheapest possible turns, to the end."""
    env.dialogue.follower.react = lambda *_: Response("help", "", False)
    total, info = 0.0, env.step(0)[4]
    while "is_success" not in info:
        names = [env.vocabulary.actions[action] for action in info["legal"]]
        cheap = ("move:navigate", "count:1", "level:low", "type:orientation", "type:straight")
        _, reward, _, _, info = env.step(
            info["legal"][next((names.index(n) for n in cheap if n in names), 0)]
        )
        total += reward
    return total


def test_a_failure_is_charged_for_the_turns_that_its_route_still_needs():
    totals = []
    for cost in (0, 12):
        env = NavigateEnv("hmm", {"reward": {"turn_cost": cost}})
        env.reset(seed=0, options={"task": task(2, 4, EAST)})
        totals.append(stuck(env))
    assert totals[0] - totals[1] == pytest.approx(12 * 2 * 3)


def test_arriving_pays_better_than_the_cheapest_failure(env):
    arriving, failing = [], []
    for seed in range(40):
        arriving.append(
            play(env, ScriptedInstructor(env.vocabulary), seed, "train", 0).outcome.reward
        )
        env.reset(seed=seed)
        failing.append(stuck(env))
    assert fmean(arriving) > 0.6 * fmean(failing)
    assert all(one > other for one, other in zip(arriving, failing, strict=True))


def test_a_repeat_costs_as_much_as_saying_it_afresh(env):
    totals = []
    for second in (
        ["move:repair", "repair:paraphrase", "count:1", *TURN],
        ["move:repair", "repair:repeat"],
    ):
        env.reset(seed=0, options={"task": task(2, 4, SOUTH), "familiar": False})
        env.dialogue.follower.react = lambda *_: Response("help", "", False)
        decide(env, "move:navigate", "count:1", *TURN)
        rewards, info = decide(env, *second)
        assert info["instruction"] == "turn left"
        totals.append(sum(rewards))
    assert totals[0] == pytest.approx(totals[1])
