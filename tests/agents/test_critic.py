"""The critic, the additive tables and the effects, each against values that are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jointnlg.agents.additive import AdditiveTable, Group, Term, predict, regress
from jointnlg.agents.critic import Critic, Step, StoredCritic
from jointnlg.agents.effects import Prices


def test_the_critic_learns_the_reward_still_to_come_and_keeps_it_when_stored(env):
    critic, other = Critic(env.vocabulary), Critic(env.vocabulary)
    first, second = np.eye(len(critic.names))[:2]
    steps = [Step(first, second, 3.0), Step(second, 0 * first, 5.0)]
    for _ in range(300):
        critic.learn(steps)
    other.restore(StoredCritic.model_validate(critic.to_json()))
    assert other.weights[:3] == pytest.approx([8.0, 5.0, 0.0], abs=0.01)
    assert other.error(steps[0]._replace(reward=4.0)) == pytest.approx(1.0, abs=0.01)


def table(*places, variance=0.5):
    return AdditiveTable([Group(each, np.full((1, 1), variance, np.float32)) for each in places])


def term(of, state, feature=1.0):
    return Term(of, of.rows(state, add=True), np.array([feature], np.float32))


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(-2, 2), st.floats(-9, 9)), min_size=1, max_size=20))
def test_one_weight_is_ridge_regressions(data):
    single = table(())
    for x, y in data:
        regress([term(single, (), x)], np.array([y], np.float32))
    ridge = sum(x * y for x, y in data) / (sum(x * x for x, _ in data) + 1 / 0.5)
    assert predict(term(single, ()))[0] == pytest.approx(ridge, abs=1e-3)


def test_a_state_that_was_never_met_gets_the_sum_of_its_parts():
    summed = table((0,), (1,), variance=10)
    for _ in range(300):
        for state, value in (((0, 0), 1), ((0, 1), 3), ((1, 0), 11)):
            regress([term(summed, state)], np.array([value], np.float32))
    assert predict(term(summed, (1, 1)))[0] == pytest.approx(13, abs=0.5)


def test_forgetting_half_of_ten_observations_leaves_five():
    single = table(())
    for _ in range(10):
        regress([term(single, ())], np.ones(1, np.float32))
    single.forget(0.5)
    assert 1 / single.variance[0, 0, 0] == pytest.approx(2 + 5)


def test_failures_are_priced_by_what_they_cost_and_the_priced_effects_give_the_error():
    prices, outcomes = Prices(), [("perform", False, 10), ("help", True, -20), ("help", False, -50)]
    for reaction, caused, error in outcomes * 60:
        effects = prices.split(error, {"reaction": reaction, "caused_turn": caused, "quality": 0})
    assert prices.all()[1:3] == pytest.approx([-30, -60])
    assert prices.all() @ effects == pytest.approx(-50 - np.mean([10, -20, -50]), abs=0.01)
