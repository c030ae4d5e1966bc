"""A flaw is a way in which a reading departs from the words, such as a turn that was not said.

A reading costs the sum of its flaws, each times its weight. The weights are either those set by
hand here, or those that benchmarks/fit_follower.py fitted to where people stopped on SAIL's Grid.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

Flaws = tuple[tuple[str, float], ...]  # each flaw's name, and how much of it there is
Weights = Mapping[str, float]

UNSEEN = "unseen"  # a feature that one must go there to see

HAND_SET: Weights = {
    # A feature that is missing or partly there: where a walk stops, along the way that is taken,
    # in a statement of what one sees, and in a statement of where the goal is.
    **{
        f"{place}_{feature}": 1.0
        for place in ("stop", "way", "scene", "goal")
        for feature in ("thing", "look", "picture", "shape", "partly")
    },
    UNSEEN: 0.3,
    "nowhere": 1.0,  # nothing on the way fits a cue
    "wrong_rank": 1.0,
    "not_past": 1.0,
    "overshoot": 0.0,  # for each place that fits as well and is passed
    "off_floor": 0.0,  # the walk leaves the floor that was named
    "step": 0.02,  # so that the nearest place that fits is taken
    "standing": 0.45,  # where one was told to walk
    "miscount": 1.2,
    "miscount_by": 0.1,
    "cut_short": 0.7,  # by a wall
    "open_walk": 0.3,  # steps where the words said which way, but not how far
    "open_stay": 0.0,  # no steps there
    "open_midway": 0.0,  # they end before the wall, and not at what was named
    "blocked": 0.8,  # to end a turn facing a wall, in a maze
    "facing_wall": 0.02,  # the same, where the words said what to face
    "other_side": 2.0,  # left for right
    "no_turn": 0.8,  # told just to turn, it goes straight on or back
    # Turns that were not said: the words say "ahead", name a way, name a thing, or do none of it.
    "ahead_turn": 0.525,
    "ahead_about": 0.9,
    "cued_turn": 0.35,
    "cued_about": 0.6,
    "seeking_turn": 0.35,
    "seeking_about": 0.6,
    "unsaid_turn": 0.35,
    "unsaid_about": 0.6,
    "facing_turn": 0.035,  # the same, where the words say what to face
    "facing_about": 0.06,
    "needless_turn": 0.0,  # in a walk that names neither, though the way ahead was open
    "unsaid_walk": 0.3,  # before a turn
    "scene_walk": 0.85,  # to make a statement true
    "scene_turn": 1.2,
    "goal_walk": 0.25,
    "not_literal": 1.0,  # the strict parser reads the words otherwise
    "start_blocked": 0.05,  # people begin with a way ahead and a wall behind
    "start_open_behind": 0.02,
    "look_about": 0.3,
    "search_goal": 0.4,  # for each hall that is walked in search of something
    "search_place": 0.6,
    "search_way": 0.8,
    "skip_turn": 2.0,  # the command is passed over
    "skip_walk": 2.0,
    "skip_locate": 3.0,
    "skip_other": 2.0,
}


@cache
def fitted() -> Weights:
    """Return the weights that were fitted to people's walks."""
    weights: Weights = json.loads(files(__package__).joinpath("fitted.json").read_text("utf-8"))
    return weights


def cost(flaws: Flaws, weights: Weights) -> float:
    return sum(weights[name] * amount for name, amount in flaws)
