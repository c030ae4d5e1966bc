"""The simulated follower, which turns words and a view into moves."""
