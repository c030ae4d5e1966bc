"""The checksum by which a log knows a system again: its policy, its worlds and their seed."""

import json
from pathlib import Path
from typing import Any

from jointnlg.dialogue.settings import EnvSettings
from jointnlg.storage import checksum_of

# The settings of the first release, whose logs hold a checksum of exactly these. It never grows.
_RELEASED: dict[str, Any] = {
    **dict.fromkeys(("kind", "turns_per_leg", "enforce_detail", "high_need", "map"), True),
    "world": {
        *("rooms", "side_rooms", "room_size", "landmarks_per_room", "duplicates"),
        *("unigram", "bigram", "landmarks", "furniture"),
    },
    "hunt": {"barriers", "alarm_share", "stray_alarms", "code_length", "distractors", "colours"},
    "follower": {"familiar", "doubt", "slip_scale", "features", "custom"},
    "reward": {
        *("action_cost", "weight", "factors", "probability", "unparsed_probability"),
        *("success_weight", "partial_success", "cas_peak", "cas_width", "cas_memory"),
        *("turn_cost", "masked_cost"),
    },
}


def system_checksum(run: Path, settings: EnvSettings, seed: int) -> str:
    """Later settings count only where they differ from v0's values, so new ones change nothing."""
    kind = f"{settings.game}-v{settings.version}" if settings.version else settings.game
    text = settings.model_copy(update={"kind": kind}).model_dump_json(include=_RELEASED)
    rest = settings.model_dump(mode="json", exclude=_RELEASED, exclude_defaults=True)
    if later := {name: value for name, value in rest.items() if value != {}}:
        text += json.dumps(later, sort_keys=True)
    return checksum_of(sorted(run.glob("policy.*")), f"{seed} {text}")
