import math

import pytest
from drawn import SOUTH, decide, say, task
from hypothesis import given
from hypothesis import strategies as st

from jointnlg.agents.episodes import play
from jointnlg.agents.expert import Expert
from jointnlg.dialogue.reward import Factors
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.envs.navigate import NavigateEnv, with_legal
from jointnlg.follower.simulated import Response
from jointnlg.realisers.protocol import Context

REWARD = EnvSettings().reward
TURN = [
    "level:low",
    "type:direction",
    "detail:none",
    *say("turn", "none", "{side}", "none", "none", "none"),
]
WALK = [
    "level:low",
    "type:straight",
    "detail:extent",
    *say("go", "none", "forward", "{distance}"),
]


def test_two_instructions_worked_by_hand(env):
    """The route has three legs, and so nine turns. The first leg is a turn and six steps.

    In the share of the way that is done, a leg counts as six moves beside its own. The route's 14
    moves and three legs make 32.
    """

    def likelihood(kind, *wording):
        realiser = env.simulation.lookup.realiser
        return realiser.probability(kind, wording, Context()) ** (1 / len(wording))

    env.reset(seed=0, options={"task": task(2, 4, SOUTH), "familiar": True})
    first, info = decide(env, "move:navigate", "count:2", *TURN)
    assert (info["instruction"], info["reaction"]) == ("turn left", "perform")
    turning = likelihood("direction", "turn", "none", "{side}", "none", "none", "none")
    satisfaction = 1 / 32 * (1 - 1 / 10)
    assert (info["satisfaction"], info["probability"], info["cas"]) == pytest.approx(
        (satisfaction, turning, 1)
    )
    paid = 100 * 3 * satisfaction * turning
    assert first == pytest.approx([-1] * 10 + [paid - 1])

    second, info = decide(env, "join:and", *WALK)
    assert (info["instruction"], info["reaction"]) == ("go forward six steps", "perform")
    walking = likelihood("straight", "go", "none", "forward", "{distance}")
    satisfaction = (7 + 6) / 32 * (1 - 1 / 10)
    cas = math.exp(-(0.5**2) / (2 * 0.2**2))  # No word is repeated.
    assert (info["satisfaction"], info["probability"], info["cas"]) == pytest.approx(
        (satisfaction, walking, cas)
    )
    product = 100 * 3 * satisfaction * math.sqrt(turning * walking) * (1 + cas) / 2
    assert second == pytest.approx([-1] * 7 + [product - paid - 1])


@given(st.floats(0, 1), st.floats(0, 1), st.floats(1e-9, 0.5))
def test_likelier_wording_never_earns_less(satisfaction, repeated, probability):
    rare, common = (
        Factors(satisfaction, REWARD.word_probability(p, 5), REWARD.alignment(repeated))
        for p in (probability, 2 * probability)
    )
    assert all(0 <= factor <= 1 for factor in (*rare, *common))
    assert 0 <= REWARD.earned(rare) <= REWARD.earned(common)


def test_options_change_the_product():
    assert REWARD.earned(Factors(0.5, 0.25, 0.1)) == pytest.approx(8 * 0.0125)
    assert REWARD.changed(factors=("cas",), weight=1).earned(Factors(0.5, 0.25, 0.1)) == 0.1
    assert REWARD.changed(probability="raw").word_probability(0.01, 2) == 0.01
    assert REWARD.word_probability(0.01, 2) == pytest.approx(0.1)


def stuck(env):
    """A follower who never moves, and the cheapest possible turns, to the end."""
    env.dialogue.follower.react = lambda *_: Response("help", "", False)
    total, info = 0.0, env.step(0)[4]
    while "is_success" not in info:
        info = with_legal(info)
        names = [env.vocabulary.actions[action] for action in info["legal"]]
        cheap = ("move:navigate", "count:1", "level:low", "type:orientation", "type:straight")
        _, reward, _, _, info = env.step(
            info["legal"][next((names.index(n) for n in cheap if n in names), 0)]
        )
        total += reward
    return total


def test_the_experts_arrival_pays_better_than_the_cheapest_failure(env):
    """One in a hundred arrives so late, after so many repairs, that it does not."""
    better = []
    for seed in range(60):
        outcome = play(env, Expert(env.vocabulary), seed, "train", 0).outcome
        env.reset(seed=seed)
        if outcome.success:
            better.append(outcome.reward > stuck(env))
    assert len(better) >= 56
    assert better.count(False) <= 2


def test_a_repeat_costs_as_much_as_saying_it_afresh(env):
    totals = []
    for second in (
        ["move:repair", "repair:paraphrase", "count:1", *TURN],
        ["move:repair", "repair:repeat"],
    ):
        env.reset(seed=0, options={"task": task(2, 4, SOUTH), "familiar": False})
        env.dialogue.follower.react = lambda *_: Response("hesitate", "", False)
        decide(env, "move:navigate", "count:1", *TURN)
        rewards, info = decide(env, *second)
        assert info["instruction"] == "turn left"
        totals.append(sum(rewards))
    assert totals[0] == pytest.approx(totals[1])


def test_failure_costs_each_turn_that_the_rest_of_the_route_is_allowed():
    """The follower never moves, so all three legs are left, and each is allowed three turns."""
    totals = []
    for cost in (0, 5):
        env = NavigateEnv("hmm", {"reward": {"turn_cost": cost}})
        env.reset(seed=0, options={"task": task(2, 4, SOUTH), "familiar": True})
        totals.append(stuck(env))
    assert totals[1] == pytest.approx(totals[0] - 5 * 3 * 3)
