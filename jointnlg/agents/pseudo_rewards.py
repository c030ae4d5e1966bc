"""Pseudo-rewards: terms that bring a choice's consequences forward to where its subtask ends.

They belong to the learner, and are in no reported reward.
"""

from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.storage import Json


def shaped(settings: HSMQSettings, reward: float, info: Json) -> dict[str, float]:
    """Return what each kind of subtask is paid for the step that finishes an instruction."""
    paid = reward if settings.critic else 0.0
    # An alarm's charge is rare and large enough to swamp the others' values, so only the warning
    # subtask answers for it. Without a critic, that one weighs nothing but these two terms.
    reward += info["forfeit"]
    warning = settings.warning_penalty * (info["type"] == "warn")
    blame = settings.turn_penalty * info["caused_turn"]
    progress = settings.leg_worth * info["progress"]
    return {
        "content": reward + progress - blame,
        "planning": reward + progress,
        "surface": reward - blame - settings.contradiction_penalty * info["contradiction"],
        "warning": paid - warning - settings.alarm_penalty * bool(info["forfeit"]),
    }
