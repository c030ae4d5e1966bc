"""Tabular HSMQ-learning, for the tests of that learner."""

from jointnlg.agents.hsmq import HSMQAgent, HSMQSettings

TABULAR = {"kind": "hsmq"}


def tabular(env, **settings):
    """Make an untrained agent that learns by HSMQ."""
    return HSMQAgent(HSMQSettings(**settings), env.vocabulary)
