"""Pseudo-rewards: terms that bring a choice's consequences forward to where its subtask ends.

They belong to the learner, and are in no reported reward.
"""

from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.storage import Json


def shaped(settings: HSMQSettings, reward: float, info: Json) -> dict[str, float]:
    """Return what each kind of subtask is paid for the step that finishes an instruction."""
    # An alarm's charge is rare and large enough to swamp the others' values, so only the warning
    # subtask answers for it. That one weighs nothing but these two terms.
    reward += info["forfeit"]
    warning = settings.warning_penalty * (info["type"] == "warn")
    blame = settings.turn_penalty * info["caused_turn"]
    progress = settings.leg_worth * info["progress"]
    return {
        "content": reward + progress - blame,
        "planning": reward + progress,
        "surface": reward - blame - settings.contradiction_penalty * info["contradiction"],
        "warning": -warning - settings.alarm_penalty * bool(info["forfeit"]),
    }


def summed(settings: HSMQSettings, info: Json) -> float:
    """Return all the terms at once. Under a critic, an instruction's subtasks share one payment."""
    return float(
        settings.leg_worth * info["progress"]
        - settings.turn_penalty * info["caused_turn"]
        - settings.contradiction_penalty * info["contradiction"]
        - settings.warning_penalty * (info["type"] == "warn")
        - settings.alarm_penalty * bool(info["forfeit"])
    )
