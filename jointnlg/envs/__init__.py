"""The game, the composer, the follower, the reward and the Gymnasium environment."""
