"""The route to the goal, and the rules of navigation and of the treasure hunt."""
