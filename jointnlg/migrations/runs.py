"""Runs and their checkpoints.

Format 1 knew only a task for a robot, and the paper's Q-learning. Format 2 had that task, with
``-v0`` after its name, beside today's, and called both learners ``hsmq``. Neither names its rules.
"""

from typing import Any

from jointnlg.core.retired import PSEUDO_REWARDS
from jointnlg.core.storage import Json
from jointnlg.core.validation import Shape
from jointnlg.migrations import policies, tables
from jointnlg.migrations.grammar import space_of

VERSION = 3
UNNAMED_RULES = "before 0.3.0"

# The values under which format 1 was trained. It did not store them, since they were no settings.
_FIRST_WORLD = {
    "exact_rooms": False,
    "several_floors": 0.0,
    "long_corridor": 0.0,
    "wide_corridors": 0.0,
    "halls": 0.0,
    "l_shapes": 0.0,
    "pillars": 0.0,
    "partitions": 0.0,
    "start_in_corridor": 0.0,
    "goal_is_room": 0.0,
}
_SECOND_WORLD = {"wings": 0.0, "foyers": 0.0}  # which neither format had
_FIRST_FOLLOWER = {
    "compass": True,
    "odometer": True,
    "weights": "hand-set",
    "temperature": 0.0,
    "patience": 0,
    "tolerance": 0.0,
    "span": 0,
    "recall": 1.0,
    "miscount": 0.0,
    "fresh_hearing": True,
}


class _Env(Shape):
    kind: str
    world: Json
    follower: Json
    reward: Json


class _Settings(Shape):
    agent: Json
    env: _Env


class _Agent(Shape):
    body: Json


class _Checkpoint(Shape):
    settings: Json
    agent: _Agent
    tables: Json
    space: Json


def upgrade_config(body: Json, version: int) -> Json:
    """Return the body of a run's ``config.toml`` in today's format."""
    if version == VERSION:
        return body
    return _settings(body, version) | {"rules": [UNNAMED_RULES]}


def upgrade_space(body: Json, version: int) -> Json:
    return body if version == VERSION else space_of(body)


def upgrade_checkpoint(body: Json, version: int) -> Json:
    if version == VERSION:
        return body
    old = _Checkpoint.model_validate(body)
    return body | {
        "settings": _settings(old.settings, version),
        "rules": [UNNAMED_RULES],
        "agent": body["agent"] | {"body": policies.upgrade(old.agent.body, version)},
        "tables": tables.upgrade(old.tables, version),
        "space": space_of(old.space),
    }


def _settings(stored: Json, version: int) -> Json:
    old = _Settings.model_validate(stored)
    env = stored["env"] | {
        "kind": old.env.kind.removesuffix("-v0"),
        "world": _SECOND_WORLD | old.env.world,
        "reward": _without(old.env.reward, "per", "unparsed_probability"),
    }
    if version == 1:
        env |= {
            "anchor_content": False,
            "world": _FIRST_WORLD | env["world"],
            "follower": _FIRST_FOLLOWER | old.env.follower,
        }
    agent = _without(old.agent, "critic")
    if old.agent.get("critic"):
        agent = _without(agent, "alpha_decay", *PSEUDO_REWARDS) | {"kind": "hierarchy"}
    return stored | {"env": env, "agent": agent}


def _without(values: dict[str, Any], *names: str) -> Json:
    return {name: value for name, value in values.items() if name not in names}
