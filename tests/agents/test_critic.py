"""The critic, on a chain whose values are known."""

import numpy as np
import pytest

from jointnlg.agents.critic import Critic


def test_it_learns_the_reward_still_to_come_and_keeps_it_when_stored(env):
    critic, other = Critic(env.vocabulary), Critic(env.vocabulary)
    first, second = np.eye(len(critic.names))[:2]
    for _ in range(300):
        critic.learn([first, second, 0 * first], [3.0, 5.0])
    other.restore(critic.to_json())
    assert other.weights[:3] == pytest.approx([8.0, 5.0, 0.0], abs=0.01)
