"""The turn engine that every environment and the browser game drive, and the reward."""
