"""Agents: the SMDP hierarchy with HSMQ-learning, and the baselines."""
