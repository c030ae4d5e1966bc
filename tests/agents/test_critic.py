"""The critic, the additive tables and the effects, each against values that are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jointnlg.agents.additive import Term, Weights
from jointnlg.agents.critic import Critic, Step, StoredCritic
from jointnlg.agents.effects import Prices, price_lists
from jointnlg.agents.named_table import NamedTable


def test_the_critic_learns_the_reward_still_to_come_and_keeps_it_when_stored():
    critic, other = Critic(), Critic()
    first, second = np.eye(len(critic.weights))[:2]
    steps = [Step(first, second, 3.0), Step(second, 0 * first, 5.0)]
    for _ in range(300):
        critic.learn(steps)
    other.restore(StoredCritic.model_validate(critic.to_json()))
    assert other.weights[:3] == pytest.approx([8.0, 5.0, 0.0], abs=0.01)
    assert other.error(steps[0]._replace(reward=4.0)) == pytest.approx(1.0, abs=0.01)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.floats(-2, 2), st.floats(-9, 9)), min_size=1, max_size=20),
    st.sampled_from([0.125, 0.5]),
)
def test_one_weight_is_ridge_regressions(data, variance):
    weights = Weights(1)
    place = np.array([weights.add(np.array([[variance]]))])
    for x, y in data:
        weights.regress([Term(place, np.array([x], "f4"))], np.array([y], "f4"))
    ridge = sum(x * y for x, y in data) / (sum(x * x for x, _ in data) + 1 / variance)
    assert weights.estimate[0, 0] == pytest.approx(ridge, abs=1e-3)


def test_a_state_that_was_never_met_gets_the_sum_of_its_parts(env):
    weights, names = Weights(3), ("familiar", "type")
    table = NamedTable(
        weights, env.vocabulary, names, [(name,) for name in names], {"one": (10, 10, 10)}
    )

    def rows(*values):
        state = [0] * len(env.vocabulary.variables)
        for name, value in zip(names, values, strict=True):
            state[env.vocabulary.column[name]] = value
        return table.rows(state, add=True)

    for _ in range(400):
        for state, value in (((0, 0), 1), ((0, 1), 3), ((1, 0), 11)):
            term = Term(rows(*state), np.ones(2, "f4"))
            weights.regress([term], np.full(3, value, "f4"))
    assert weights.estimate[rows(1, 1), 0].sum() == pytest.approx(13, abs=0.5)


def test_a_failure_is_priced_by_what_it_costs_and_the_priced_effects_give_the_error():
    prices, outcomes = Prices(), [("perform", 10), ("help", -20), ("astray", -50)]
    for reaction, error in outcomes * 60:
        effects = prices.split(error, {"reaction": reaction, "quality": 0})
    (own, _), mean = price_lists([prices, Prices()])
    assert prices.of_failure == pytest.approx(-35 - 10)
    assert own @ effects == pytest.approx(-50 - np.mean([10, -20, -50]), abs=0.01)
    assert mean == pytest.approx(own)  # since the other follower has heard nothing
