"""A flaw is a way in which a reading departs from the words, such as a turn that was not said.

A reading costs the sum of its flaws, each times its weight. The weights are either those set by
hand here, or those that benchmarks/fit_follower.py fitted to where people stopped on SAIL's maps.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

Flaws = tuple[tuple[str, float], ...]  # each flaw's name, and how much of it there is
Weights = Mapping[str, float]

UNSEEN = "unseen"
HALF = 0.5  # the share of a flaw that is left where the words hint at the move

HAND_SET: Weights = {
    "missing": 3.5,  # for each feature that the words name, and that is not there
    UNSEEN: 1.0,  # for each that one must go there to see
    # How far one walks:
    "step": 0.2,  # for each step, so that the nearest place that fits is taken
    "standing": 1.0,  # no step, where the words call for some
    "miscount": 3.5,  # a count or a rank is off
    "midway": 0.5,  # the words give no end, and the walk stops short of the wall
    # Which way one turns:
    "other_side": 6.0,  # left for right
    "blocked": 2.0,  # to face a wall, in a maze
    "contrary": 1.5,  # a turn where the words say "ahead", or none where they say "turn"
    # Moves that were not said:
    "unsaid_turn": 2.5,
    "unsaid_walk": 2.5,  # before a turn, to make a statement true, or to look further on
    "lured": 1.0,  # a walk to what was only said to be in sight from the goal
    "search": 3.5,  # setting out to look for something
    "other_hall": 0.5,  # for each hall that is tried in that search
    "detour": 1.0,  # following a hall round a bend, or turning to look about
    # Other departures:
    "not_literal": 3.0,  # the strict parser reads the words otherwise
    "skip": 6.0,  # the command is passed over
}


@cache
def fitted() -> Weights:
    """Return the weights that were fitted to people's walks."""
    weights: Weights = json.loads(files(__package__).joinpath("fitted.json").read_text("utf-8"))
    return weights


def flaw(name: str, amount: float = 1) -> Flaws:
    return ((name, amount),) if amount else ()


def cost(flaws: Flaws, weights: Weights) -> float:
    return sum(weights[name] * amount for name, amount in flaws)
