"""Tabular HSMQ-learning, for the tests of that learner."""

from jointnlg.agents.learning import make_agent
from jointnlg.agents.settings import agent_settings

TABULAR = {
    "kind": "hsmq",
    "critic": False,
    "gamma": 0.99,
    "alpha_decay": 0.7,
    "exploration": 10.0,
    "temperature": 1.5,
    "content_temperature": 2.5,
    "turn_penalty": 12.0,
    "contradiction_penalty": 6.0,
    "leg_worth": 24.0,
    "alarm_penalty": 500.0,
    "warning_penalty": 4.0,
}


def tabular(env, **settings):
    """Make an untrained agent that learns by HSMQ."""
    return make_agent(agent_settings(TABULAR | settings, 1), env)
