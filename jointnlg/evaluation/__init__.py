"""Measures of a policy, of its wording and of the follower."""
