"""The benchmark's suites: fixed worlds and followers in FreeText-v1, and their signatures.

A released suite never changes. Other worlds or rules get the next version, and the old one retires.
"""

import hashlib
import json
from typing import NamedTuple

from jointnlg.core.cache import installed
from jointnlg.core.errors import SettingsError
from jointnlg.core.retired import RETIRED_SUITES
from jointnlg.core.settings import suggest
from jointnlg.core.storage import Json
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.evaluation.free_text import converse

SEED = 1  # of the worlds. `evaluate` and `compare` begin at 0.
_PROBED, _PROBE_TURNS = 10, 6  # dialogues, and turns of each, that the rules' digest covers


class Suite(NamedTuple):
    """The first dialogues of the test split, under settings that differ so from the defaults."""

    name: str
    dialogues: int
    settings: Json

    def environment(self) -> FreeTextEnv:
        """Make the suite's environment, whose judge is the Bayesian network fitted on R2R."""
        return FreeTextEnv("bn", self.settings, "r2r")


_LARGE = {"rooms": [5, 8], "side_rooms": [5, 8], "several_floors": 1.0}
SUITES = (
    Suite("small-v2", 300, {"world": {"several_floors": 0.0}}),
    Suite("large-v2", 200, {"world": _LARGE}),
    Suite("hunts-v2", 50, {"kind": "treasure-hunt"}),
)


def suite_named(name: str) -> Suite:
    """Find a suite. A name without a version means the latest one."""
    if advice := RETIRED_SUITES.get(name.lower()):
        raise SettingsError(f"the suite {name} is retired. {advice}")
    known = {key: each for each in SUITES for key in (each.name.rpartition("-")[0], each.name)}
    if (suite := known.get(name.lower())) is None:
        raise SettingsError(f"unknown suite {name!r}. {suggest(name, known)}")
    return suite


def worlds_digest(env: FreeTextEnv, dialogues: int) -> str:
    """Return a checksum of the suite's first tasks, and of which followers know the place."""
    players = (env.simulation.episode(SEED, "test", n) for n in range(dialogues))
    return _digest([[game.task.to_json(), follower.familiar] for game, follower in players])


def rules_digest(env: FreeTextEnv) -> str:
    """Return a checksum of the grammar and of what a fixed giver observes, causes and earns.

    So it changes with the follower, the reward and the observation, in code as in settings.
    """
    played = (converse(env, _probe, SEED, n, _PROBE_TURNS) for n in range(_PROBED))
    turns = [turn | {"reward": round(turn["reward"], 2) + 0.0} for t in played for turn in t.turns]
    return _digest([env.simulation.grammar.checksum, turns])


def signature(suite: Suite, env: FreeTextEnv, dialogues: int) -> str:
    """Return all that a score depends on besides the giver. Compare only under equal ones."""
    parts = {
        "suite": suite.name,
        "dialogues": dialogues,
        "worlds": worlds_digest(env, dialogues),
        "rules": rules_digest(env),
        "version": installed("jointnlg"),
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def _probe(observation: str, info: Json) -> str:
    """Word the route's first moves, inside the grammar and outside it by turns."""
    scene = info["scene"]
    verb = ("walk", "stroll")[scene.turns_left % 2]
    words = [
        f"{verb} forward {move.count} steps" if move.count else f"turn {move.way}"
        for move in scene.route[:2]
    ]
    last = "go through the door" if scene.action == "reach" else "press the button"
    return ", then ".join([*words, last])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
